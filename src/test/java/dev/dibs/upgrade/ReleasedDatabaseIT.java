package dev.dibs.upgrade;

import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Trees.texts;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.cli.Dibs;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * This build opens a database that a released build left in March 2024, and goes on as that one
 * would.
 */
@ParameterizedClass
@ValueSource(ints = {1, 2})
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ReleasedDatabaseIT {
  private static TestDatabase database;
  private static Instance server;

  private final Released released;

  ReleasedDatabaseIT(int revision) {
    released = new Released(revision);
  }

  @BeforeParameterizedClassInvocation
  static void upgrade(int revision) throws SQLException {
    database = new Released(revision).database();
    server = Instance.start(database, "DIBS_TICK", "off");
  }

  @AfterParameterizedClassInvocation
  static void stop() {
    server.close();
    database.close();
  }

  @Test
  @Order(1)
  void itsSchemaEndsUpTheSameAsANewOne() throws IOException {
    NewDatabase.assertSameSchema(database);
  }

  @Test
  @Order(2)
  void everythingReadsBackAsItDid() {
    Transcript.replay(released, "reads.jsonl", server);
  }

  @Test
  @Order(3)
  void importingTheSameFilesPostsNothingAndAnExportOnlyGainsColumns() {
    Dibs dibs = new Dibs(server);
    long posted = database.number("select count(*) from dibs.transaction");

    assertThat(
            dibs.ok(
                "import", file("broker.csv"), "--account", "savings", "--encoding", "windows-1252"))
        .contains("Posted 0");
    assertThat(dibs.ok("import", file("exchange.csv"), "--account", "coins", "--time-zone", "UTC"))
        .contains("Posted 0");
    assertThat(dibs.ok("import", file("export-savings.csv"))).contains("Posted 0");
    if (released.revision() > 1) {
      // The release posted a rounded price where the total now counts.
      assertThat(dibs.program().run("import", file("wallet.csv"), "--account", "wallet").err())
          .contains("1 problem", "row 3", "--correct");
      assertThat(dibs.ok("import", file("wallet.csv"), "--account", "wallet", "--column", "total="))
          .contains("Posted 0");
      assertThat(dibs.ok("import", file("export-shares.csv"))).contains("Posted 0");
    }

    assertThat(database.number("select count(*) from dibs.transaction")).isEqualTo(posted);
    assertThat(dibs.ok("export", "--account", "fund").lines().toList())
        .zipSatisfy(
            released.lines("export-fund.csv"),
            (now, then) -> assertThat(now + ",").startsWith(then + ","));
  }

  /** Old receipts, keys and caps hold, and each unfinished workflow takes the same course. */
  @Test
  @Order(4)
  void itsWorkIsFinishedAsTheReleasedBuildFinishedIt() {
    Transcript.replay(released, "work.jsonl", server);

    assertThat(texts(server.call("list-workflows", "name", "order").get("workflows"), "state"))
        .containsExactly("undone", "undone", "undone", "undone", "completed", "completed");
  }

  @Test
  @Order(5)
  void schedulesCatchUpAndOnlyWhatHasOutlivedItsRetentionIsPruned() {
    int kept = jobsOf("mail").size();

    eventually().until(() -> !server.call("tick").get("more").asBoolean());

    int year = (int) database.number("select extract(year from now() at time zone 'UTC')");
    assertThat(jobsOf("yearly"))
        .map(job -> text(job, "scheduledFor"))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.rangeClosed(2025, year).mapToObj(y -> y + "-01-01T00:00:00Z").toList());
    assertThat(jobsOf("nightly"))
        .singleElement()
        .extracting(
            job -> text(job, "payload"), job -> text(job, "group"), job -> text(job, "priority"))
        .containsExactly("{\"report\":1}", "g", "2");
    assertThat(jobsOf("resting")).hasSize(1);
    assertThat(jobsOf("mail")).hasSize(kept);
    assertThat(jobsOf("short-lived")).isEmpty();
    assertThat(server.call("enqueue", "queue", "short-lived", "key", "old").get("created"))
        .hasToString("true");
    assertThat(texts(server.call("list-workflows", "name", "order").get("workflows"), "key"))
        .containsExactly("cancelled", "stuck", "undoing", "running");
  }

  /** As if the release had other text in pin_plans, and so in all that it is called for. */
  @Test
  @Order(6)
  void aChangeToWhatScriptsShareReachesEveryFunction() throws SQLException, IOException {
    try (TestDatabase other = released.database()) {
      other.execute(
          """
          create or replace procedure dibs.pin_plans(variadic p_functions text[])
          language plpgsql as $$ begin end $$;
          do $$ declare f regprocedure; begin
            for f in select oid from pg_proc where pronamespace = 'dibs'::regnamespace and proconfig is not null
            loop
              execute format('alter function %s reset all set work_mem = 64', f);
            end loop;
          end $$
          """);

      Dibs.succeeded(Program.on(other).run("migrate"));

      NewDatabase.assertSameSchema(other);
    }
  }

  private static List<JsonNode> jobsOf(String queue) {
    return list(server.call("list-jobs", "queue", queue, "limit", 1000).get("jobs"));
  }

  private String file(String name) {
    return released.path(name).toString();
  }
}
