package dev.dibs.db;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dibs.db.embedded.EmbeddedPostgres;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Cleanup;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIf;
import org.junit.jupiter.api.condition.EnabledIf;

class EmbeddedServerIT {
  private static final String NATIVE = "dev.dibs.testing.process.Program#isNative";

  @Test
  @DisabledIf(value = NATIVE, disabledReason = "only the jar carries PostgreSQL")
  void theJarKeepsItsJobsInItsWorkingFolderThroughAStopAndAKill() throws IOException {
    Path folder = Program.newFolder("a user's folder ");
    Path data = folder.resolve(".dibs");
    Cleanup.atExit(() -> EmbeddedPostgres.start(data).close());
    Program program = Program.withoutDatabase().in(folder);

    Instance first = program.start();
    first.call("enqueue", "queue", "kept", "payload", "before the stop");
    assertDurableAndPrivate(data);
    assertASecondStartIsRefused(data);
    first.call("enqueue", "queue", "kept", "payload", "after the refusal");
    first.stop();
    assertThat(data.resolve("data/postmaster.pid")).doesNotExist();

    Instance second = program.start();
    second.call("enqueue", "queue", "kept", "payload", "before the kill");
    second.kill();

    Instance third = program.start();
    var claimed = third.call("claim", "queue", "kept", "executor", "e", "limit", 10);
    assertThat(claimed.findValuesAsText("payload"))
        .containsExactly("before the stop", "after the refusal", "before the kill");
    third.stop();
    assertThat(data.resolve("data/postmaster.pid")).doesNotExist();
  }

  @Test
  @EnabledIf(value = NATIVE, disabledReason = "the jar carries PostgreSQL")
  void theNativeBinarySaysToSetDatabaseUrl() {
    Path folder = Program.newFolder("no-database-");
    Instance instance = Program.withoutDatabase().in(folder).launch();

    assertThat(instance.awaitExit()).isNotZero();
    assertThat(instance.log()).contains("DATABASE_URL").doesNotContain("\tat ");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aStalePidFileAndLogsInUseNeitherBlockTheStartNorEndTheProcessThatNowHasTheId()
      throws IOException {
    Path data = Program.newFolder("stale-pid-");
    try (var server = EmbeddedPostgres.start(data)) {
      try (var sql = new Sql(TestDatabase.connect(server.url()))) {
        sql.execute("create table kept as select 17 as n");
      }
      server.stopImmediately();
    }
    // Windows neither deletes nor replaces a file that is open. Here, a full folder stands for one.
    for (String heldOpen : List.of("command.log", "postgres.log.old")) {
      Files.deleteIfExists(data.resolve(heldOpen));
      Files.createDirectories(data.resolve(heldOpen).resolve("in-use"));
    }
    Process bystander = Program.spawn(new ProcessBuilder("sleep", "600"));
    Files.writeString(data.resolve("data/postmaster.pid"), bystander.pid() + "\n");

    try (var server = EmbeddedPostgres.start(data);
        var sql = new Sql(TestDatabase.connect(server.url()))) {
      assertThat(sql.text("select n from kept")).isEqualTo("17");
      assertThat(bystander.isAlive()).isTrue();
    } finally {
      bystander.destroy();
    }
  }

  private static void assertDurableAndPrivate(Path data) throws IOException {
    String url = Files.readString(data.resolve("database-url")).strip();
    try (var sql = new Sql(TestDatabase.connect(url))) {
      assertThat(sql.rows("select name, setting from pg_settings"))
          .contains(
              List.of("fsync", "on"),
              List.of("synchronous_commit", "on"),
              List.of("full_page_writes", "on"),
              List.of("listen_addresses", "127.0.0.1"),
              List.of("server_encoding", "UTF8"));
    }
    assertThatThrownBy(() -> TestDatabase.connect(url.replace("@", "0@")))
        .hasMessageContaining("password authentication failed");
    for (String secret : List.of("password", "database-url")) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(data.resolve(secret))))
          .isEqualTo("rw-------");
    }
  }

  private static void assertASecondStartIsRefused(Path data) {
    Instance refused = Program.withoutDatabase().env("DIBS_DATA", data.toString()).launch();
    assertThat(refused.awaitExit()).isNotZero();
    assertThat(refused.log()).contains("is in use by another Dibs").doesNotContain("\tat ");
  }
}
