package dev.dibs.moving;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.db.embedded.EmbeddedPostgres;
import dev.dibs.testing.Background;
import dev.dibs.testing.process.Cleanup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Debian's PostgreSQL and the embedded one. A move goes from the older version to the newer. */
final class Servers implements AutoCloseable {
  private final Path folder;
  private final InstalledPostgres installed;
  private final EmbeddedPostgres embedded;
  private final List<String> oldAndNew;
  private int moves;

  Servers() throws IOException {
    InstalledPostgres.programs();
    folder = Files.createTempDirectory("dibs-moving-");
    // By default a new subscription may wait 5 seconds for its worker.
    Map<String, String> settings =
        Map.of("wal_level", "logical", "wal_retrieve_retry_interval", "50ms");
    var starting =
        Background.supply(() -> Cleanup.atExit(EmbeddedPostgres.start(folder, settings)));
    installed = new InstalledPostgres("wal_level = logical", "wal_retrieve_retry_interval = 50ms");
    embedded = starting.join();
    oldAndNew =
        Stream.of(installed.url(), embedded.url())
            .sorted(Comparator.comparing(url -> new Database(url).text("show server_version_num")))
            .toList();
    for (String url : oldAndNew) {
      for (String role : List.of("dibs", "shop")) {
        new Database(url)
            .execute("create role " + role + " login password '" + Database.ROLES_PASSWORD + "'");
      }
    }
    createTemplate();
  }

  /** Dibs' schema beside an application's own table, and an empty database to take them. */
  Move newMove() {
    String name = "move_" + ++moves;
    return new Move(
        Database.create(oldAndNew.get(0), name, "migrated"),
        Database.create(oldAndNew.get(1), name, "template0"));
  }

  private void createTemplate() {
    Database template = Database.create(oldAndNew.get(0), "migrated", "template0");
    assertThat(Database.dibsOn(template).run("migrate").exitCode()).isZero();
    template.execute(
        """
        select dibs.grant_access('shop');
        create schema "Shop" authorization shop;
        create table "Shop".orders (id bigint generated always as identity primary key, job text);
        alter table "Shop".orders owner to shop
        """);
  }

  @Override
  public void close() {
    embedded.stopImmediately();
    embedded.close();
    installed.close();
    Folders.deleteInBackground(folder);
  }
}
