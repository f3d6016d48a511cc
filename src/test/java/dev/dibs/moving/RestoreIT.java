package dev.dibs.moving;

import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What docs/operating/upgrades.md says of a restore, with the page's own commands. */
class RestoreIT {
  /** More than the 32 values that a sequence may skip in a recovery, so that ids come again. */
  private static final int LATER_JOBS = 50;

  private static InstalledPostgres server;

  /** A job that was running at the backup, one that was waiting, and those made afterwards. */
  private record Past(String queue, JsonNode running, String waiting, List<JsonNode> later) {}

  @BeforeAll
  static void startServer() throws IOException {
    InstalledPostgres.programs();
    server =
        new InstalledPostgres(
            "fsync = off", "archive_mode = on", "archive_command = 'cp %p ../%f'");
    for (String role : List.of("dibs", "shop", "stranger")) {
      new Database(server.url())
          .execute("create role " + role + " login password '" + Database.ROLES_PASSWORD + "'");
    }
  }

  @AfterAll
  static void stopServer() {
    if (server != null) {
      server.close();
    }
  }

  @Test
  void afterADumpIsRestoredDibsServesAndOldReceiptsAndUidsStayWithTheirJobs() {
    Database dumped = Database.create(server.url(), "dumped", "template0");
    Past past = workAround(dumped, () -> runFromThePage("pg_dump", dumped));

    Database restored = Database.create(server.url(), "restored", "template0");
    runFromThePage("pg_restore", restored);

    assertThat(dumped.text("select count(*) > 0 from dibs.guard_mark")).isEqualTo("t");
    assertThat(restored.text("select count(*) from dibs.guard_mark")).isEqualTo("0");
    assertIsBackAtTheBackup(restored, past);
  }

  @Test
  void afterRecoveryToAnEarlierPointDibsServesAndOldReceiptsAndUidsStayWithTheirJobs()
      throws IOException {
    Database database = Database.create(server.url(), "recovered", "template0");
    server.run(
        "pg_basebackup", "--dbname=" + server.url(), "--pgdata=base", "--checkpoint=fast", "-N");
    Past past =
        workAround(database, () -> database.execute("select pg_create_restore_point('earlier')"));
    String lastLog = database.text("select pg_walfile_name(pg_switch_wal())");
    eventually()
        .until(
            () -> database.text("select coalesce(last_archived_wal, '') from pg_stat_archiver"),
            archived -> archived.compareTo(lastLog) >= 0);

    server.recoverFrom(
        "base",
        "restore_command = 'cp ../%f %p'",
        "recovery_target_name = earlier",
        "recovery_target_action = promote");
    eventually().ignoreExceptions().until(database::acceptsWrites);

    assertIsBackAtTheBackup(database, past);
  }

  private static Past workAround(Database database, Runnable backup) {
    try (Instance dibs = Database.dibsOn(database).start()) {
      database.execute("select dibs.grant_access('shop'); grant usage on schema dibs to stranger");
      dibs.call("check-database");
      TestQueue queue = TestQueue.on(dibs, "lease", "10m");
      queue.enqueue();
      JsonNode running = queue.claimOne();
      String waiting = queue.enqueue("key", "before");
      assertThat(buy(dibs, "before")).isEqualTo("1");

      backup.run();

      queue.complete(running);
      queue.enqueue("key", "after");
      queue.fill(LATER_JOBS);
      assertThat(buy(dibs, "after")).isEqualTo("2");
      return new Past(queue.name(), running, waiting, queue.claim("limit", 1000));
    }
  }

  private static void assertIsBackAtTheBackup(Database database, Past past) {
    try (Instance dibs = Database.dibsOn(database).start()) {
      TestQueue queue = new TestQueue(past.queue(), dibs);
      String running = text(past.running(), "id");
      assertThat(TestQueue.ids(queue.jobs())).containsExactlyInAnyOrder(running, past.waiting());
      assertThat(queue.state(running)).isEqualTo("running");
      assertThat(queue.enqueue("key", "before")).isEqualTo(past.waiting());
      assertThat(dibs.call("enqueue", queue.request("key", "after")).get("created").asBoolean())
          .isTrue();

      queue.fill(LATER_JOBS);
      List<JsonNode> anew = queue.claim("limit", 1000);
      assertThat(text(anew.get(0), "uid")).isEqualTo(text(past.later().get(0), "uid"));
      List<JsonNode> made = anew.subList(1, anew.size());
      List<JsonNode> lost = past.later().subList(1, past.later().size());
      assertThat(TestQueue.ids(made))
          .as("ids come again")
          .containsAnyElementsOf(TestQueue.ids(lost));
      assertThat(uids(made)).hasSize(LATER_JOBS + 1).doesNotContainAnyElementsOf(uids(lost));

      List<String> endings = List.of("complete", "fail", "release");
      IntStream.range(0, past.later().size())
          .forEach(
              i ->
                  queue
                      .send(endings.get(i % endings.size()), past.later().get(i))
                      .assertProblem(409, "claim_lost"));
      assertThat(queue.jobs("state", "running")).hasSize(anew.size() + 1);
      queue.complete(past.running());
      queue.complete(anew.get(anew.size() - 1));

      assertThat(buy(dibs, "before")).isEqualTo("1");
      assertThat(buy(dibs, "another")).isEqualTo("2");
      assertThat(buy(dibs, "after")).isEqualTo("3");
      Program.Run doctor = Program.withoutDatabase().env("DIBS_URL", dibs.url()).run("doctor");
      assertThat(doctor.exitCode()).as("%s", doctor).isZero();
    }
    assertKeepsItsGrants(database);
  }

  private static void assertKeepsItsGrants(Database database) {
    try (Sql shop = database.connectAs("shop");
        Sql stranger = database.connectAs("stranger")) {
      assertThat(shop.number("select dibs.enqueue('orders', '1')")).isPositive();
      assertThatThrownBy(() -> stranger.execute("select dibs.enqueue('orders', '1')"))
          .hasMessageContaining("permission denied");
    }
  }

  private static List<String> uids(List<JsonNode> jobs) {
    return jobs.stream().map(job -> text(job, "uid")).toList();
  }

  /** Buys one more, unless the key is known, and returns the amount that is held. */
  private static String buy(Client dibs, String key) {
    return dibs.call(
            "post-transaction",
            "token",
            "T",
            "side",
            "buy",
            "quantity",
            1,
            "unitPrice",
            5,
            "key",
            key)
        .at("/balance/amount")
        .asText();
  }

  private static void runFromThePage(String program, Database database) {
    String line =
        Program.read(Path.of("docs/operating/upgrades.md"))
            .lines()
            .filter(it -> it.startsWith(program + " "))
            .findFirst()
            .orElseThrow();
    server.run(
        program,
        line.substring(program.length() + 1)
            .replace("$DATABASE_URL", database.urlOf("dibs"))
            .replaceAll("[\"']", "")
            .split(" ", -1));
  }
}
