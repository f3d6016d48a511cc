package dev.dibs.cli;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.parse;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import dev.dibs.testing.process.Program.Run;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The commands that look at a whole server, on one of their own that has keys. */
class OperatorCommandsIT {
  private static final String ADMIN = "admin-key-0123456789";
  private static final String POSTER = "poster-key-0123456789";

  private static TestDatabase database;
  private static Instance server;

  @BeforeAll
  static void migrateAndRunTheDemo() {
    database = TestDatabase.create();
    // As in the container image, and with no keys: a migration serves nobody.
    Program inImage = Program.on(database).env("DIBS_HOST", "0.0.0.0");
    assertThat(Dibs.succeeded(inImage.run("migrate"))).contains("Migrated");
    server =
        Instance.start(
            database,
            "DIBS_MIGRATE",
            "off",
            "DIBS_TICK",
            "off",
            "DIBS_API_KEYS",
            ADMIN + ":admin," + POSTER + ":ledger");
    assertThat(ok("demo")).contains("100 claims raced for one executor's 2 slots, and got 2 jobs.");
  }

  @AfterAll
  static void stop() {
    if (server != null) {
      server.close();
    }
    database.close();
  }

  @Test
  void theDemoLeavesSomethingForEveryList() {
    assertThat(ok("queues"))
        .containsPattern("demo-webhooks +0 +0 +0 +[12] +0")
        .contains("concurrency 10");
    assertThat(ok("schedules"))
        .containsPattern("demo-report +0 7 \\* \\* 1-5 +Europe/Paris +demo-reports +20");
    String undone = ok("workflows", "--state", "undone").lines().toList().get(1).strip();
    assertThat(undone).contains("demo-order");
    assertThat(ok("workflows", undone.split(" ")[0])).contains("take-stock", "{\"reserved\":2}");
    assertThat(ok("export", "--token", "SOL"))
        .hasLineCount(4)
        .contains(",demo,SOL,sell,40,149.1,5.96,");
  }

  @Test
  void theDemoCanRunAgain() {
    assertThat(parse(ok("demo", "--json")).path("claimed").asInt()).isEqualTo(2);
    assertThat(text(admin().call("get-balance", "account", "demo", "token", "BTC"), "amount"))
        .isEqualTo("0.25");
  }

  @Test
  void tickReapsAndCancelUndoes() {
    TestQueue queue = TestQueue.on(admin());
    JsonNode steps = arr(obj("name", "only", "queue", queue.name()));
    String workflow = text(admin().call("start-workflow", "name", "w", "steps", steps), "id");
    queue.claimOne();
    database.execute(
        "update dibs.claim set lease_until = now() - interval '1s' where queue = ?", queue.name());

    assertThat(ok("tick")).startsWith("Reaped 1, ");
    assertThat(ok("cancel", "--workflow", workflow))
        .contains("Workflow " + workflow + " is undone");
  }

  @Test
  void doctorFindsABalanceThatWasTamperedWith() {
    admin()
        .call(
            "post-transaction",
            "account",
            "tampered",
            "token",
            "T",
            "side",
            "buy",
            "quantity",
            1,
            "unitPrice",
            1);
    assertThat(parse(run(ADMIN, "", "doctor", "--json").out()).at("/ledger/mismatchCount").asText())
        .isEqualTo("0");
    database.execute(
        "set session_replication_role = replica; update dibs.balance set amount = 5 where account ="
            + " 'tampered'; reset session_replication_role");

    Run run = run(ADMIN, "", "doctor");

    assertThat(run.exitCode()).isEqualTo(5);
    assertThat(run.out())
        .contains("Database: ", "Ledger: 1 mismatch", "T in tampered", "amount is 5, not 1");
  }

  @Test
  void aMissingKeyOrScopeExits4() {
    Run keyless = run("", "", "queues");
    assertThat(keyless.exitCode()).isEqualTo(4);
    assertThat(keyless.err()).contains("DIBS_API_KEY");
    Run worker = run(POSTER, "", "work", "q", "--", "true");
    assertThat(worker.exitCode()).isEqualTo(4);
    assertThat(worker.err()).contains("forbidden").doesNotContain(POSTER);
  }

  @Test
  void aKeyThatMayOnlyPostImportsOnceAndHearsOfRefusalsByRow() {
    String file = "date,token,side,qty,price\n2024-01-15,P,buy,1,1\n";
    assertThat(run(POSTER, file, "import", "-").out())
        .contains("not checked against the ledger", "Posted 1 trade.");
    Run oversold = run(POSTER, file + "2024-01-16,P,sell,2,1\n", "import", "-");
    assertThat(oversold.exitCode()).isEqualTo(1);
    assertThat(oversold.err())
        .contains("row 3: ", "insufficient_balance", "after posting 0 trades");
  }

  private static Client admin() {
    return server.withKey(ADMIN);
  }

  private static String ok(String... arguments) {
    return Dibs.succeeded(run(ADMIN, "", arguments));
  }

  private static Run run(String key, String input, String... arguments) {
    return new Dibs(server).program().env("DIBS_API_KEY", key).input(input).run(arguments);
  }
}
