package dev.dibs.fault;

import dev.dibs.db.embedded.EmbeddedPostgres;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A synchronous standby, made from a copy of the stopped primary's folder. */
record Standby(EmbeddedPostgres postgres, Path folder) {
  static Standby of(EmbeddedPostgres primary, Path primaryFolder) throws IOException {
    Map<String, String> settings = new HashMap<>();
    try (Sql sql = connect(primary)) {
      for (String name : List.of("ssl", "ssl_cert_file", "ssl_key_file", "hba_file")) {
        settings.put(name, sql.text("show " + name));
      }
      sql.execute("alter system set synchronous_standby_names = '*'");
      sql.execute("alter system set wal_keep_size = '1GB'");
    }
    settings.put("primary_conninfo", primary.url());
    settings.put("wal_retrieve_retry_interval", "50ms");

    primary.stopImmediately();
    Path folder = Program.newFolder("standby-");
    for (String part : List.of("data", "password")) {
      try (Stream<Path> paths = Files.walk(primaryFolder.resolve(part))) {
        for (Path path : paths.toList()) {
          Path copy = folder.resolve(primaryFolder.relativize(path));
          Files.copy(path, copy, StandardCopyOption.COPY_ATTRIBUTES);
        }
      }
    }
    Files.createFile(folder.resolve("data/standby.signal"));
    primary.restart();
    return new Standby(EmbeddedPostgres.start(folder, settings), folder);
  }

  /** It then has no standby of its own to wait for. */
  void promote() {
    try (Sql sql = connect(postgres)) {
      sql.execute("alter system reset synchronous_standby_names");
      sql.execute("select pg_reload_conf(), pg_promote()");
    }
  }

  private static Sql connect(EmbeddedPostgres server) {
    return new Sql(TestDatabase.connect(server.url()));
  }
}
