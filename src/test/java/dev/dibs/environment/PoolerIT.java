package dev.dibs.environment;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Race;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Ports;
import dev.dibs.testing.process.Program;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Dibs behind PgBouncer in transaction mode, as an ordinary role, with no setting changed. */
class PoolerIT {
  private static final int CALLERS = 300;

  /** The first pooler refuses a timeout given at connection time. The second silently drops it. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "options,statement_timeout,lock_timeout,"
            + "idle_in_transaction_session_timeout,default_transaction_isolation,tcp_user_timeout"
      })
  void behindAPoolerEachCallGetsItsOwnAnswerAndTimeoutsHold(String ignoredParameters) {
    PgBouncer.assumeInstalled();
    try (TestDatabase database = TestDatabase.create()) {
      Login owner = Environment.ownerOf(Login.parse(database.url()));
      // Fewer server connections than Dibs has in its pool, so each is used by many.
      try (PgBouncer pooler = PgBouncer.start(owner, 3, ignoredParameters);
          Instance dibs =
              Program.withoutDatabase()
                  .env("DATABASE_URL", pooler.inFrontOf(owner).url())
                  .start()) {
        eachCallerGetsItsOwnAnswers(dibs);
        aSlowStatementIsEndedByTheDatabase(dibs, database);
        aReadBehindALockTimesOut(dibs, database);
        nothingIsLeftOnTheServerConnections(pooler.inFrontOf(owner));
      }
    }
  }

  @Test
  void aWrongPasswordStopsTheStartThoughThePoolerCallsItAProtocolViolation() {
    PgBouncer.assumeInstalled();
    Login known = new Login("app", "right", "127.0.0.1", Ports.free(), "app");
    try (PgBouncer pooler = PgBouncer.start(known, 1, "");
        Instance dibs =
            Program.withoutDatabase()
                .env("DATABASE_URL", pooler.inFrontOf(known).url().replace(":right@", ":wrong@"))
                .launch()) {
      assertThat(dibs.awaitExit()).isNotZero();
      assertThat(dibs.log()).contains("DATABASE_URL", "authentication failed");
    }
  }

  @Test
  void threeHundredConcurrentCallersEachGetTheirOwnAnswers() {
    eachCallerGetsItsOwnAnswers(Shared.a());
  }

  /** Callers start at different steps, so that many kinds of statement are in flight at once. */
  private static void eachCallerGetsItsOwnAnswers(Client dibs) {
    String prefix = Shared.name("own-answer");
    Race.run(
        CALLERS,
        caller -> {
          String queue = prefix + "-" + caller;
          if (caller % 2 == 0) {
            JsonNode set = call(dibs, "set-queue", "queue", queue, "maxAttempts", caller + 1);
            assertThat(set.get("maxAttempts").asInt()).isEqualTo(caller + 1);
          }
          if (caller % 3 == 0) {
            assertThat(call(dibs, "list-jobs", "queue", queue).get("jobs")).isEmpty();
          }
          String id = text(call(dibs, "enqueue", "queue", queue, "payload", caller), "id");
          JsonNode job = call(dibs, "claim", "queue", queue, "executor", queue).at("/jobs/0");
          assertThat(List.of(text(job, "id"), text(job, "payload")))
              .containsExactly(id, "" + caller);
          JsonNode done = call(dibs, "complete", "receipt", job.get("receipt"), "result", queue);
          assertThat(text(done, "id")).isEqualTo(id);
          assertThat(text(call(dibs, "get-job", "id", id), "result")).isEqualTo(queue);
        });
  }

  /** On a busy machine a call may be turned away, and then it is safe to make again. */
  private static JsonNode call(Client dibs, String function, Object... namesAndValues) {
    Reply reply = dibs.send(function, namesAndValues);
    for (int retries = 0; retries < 10 && mayRepeat(function, reply); retries++) {
      reply = dibs.send(function, namesAndValues);
    }
    return reply.ok();
  }

  private static boolean mayRepeat(String function, Reply reply) {
    return reply.code().equals("overloaded")
        || (function.equals("set-queue") && reply.status() == 503);
  }

  /** A sleep waits for no lock, so only the statement timeout can end it. */
  private static void aSlowStatementIsEndedByTheDatabase(Client dibs, TestDatabase database) {
    database.execute(
        """
        create function dibs.test_stall() returns trigger language plpgsql
          as 'begin perform pg_sleep(60); return new; end';
        create trigger stall before insert on dibs.job
          for each row when (new.queue = 'stalled') execute function dibs.test_stall()
        """);

    dibs.send("enqueue", obj("queue", "stalled")).assertProblem(503, "timeout");

    assertThat(
            database.number(
                "select count(*) from pg_stat_activity"
                    + " where datname = current_database() and wait_event = 'PgSleep'"))
        .isZero();
    assertThat(dibs.call("list-jobs", "queue", "stalled").get("jobs")).isEmpty();
  }

  private static void aReadBehindALockTimesOut(Client dibs, TestDatabase database) {
    try (Sql blocker = database.begin()) {
      blocker.execute("lock table dibs.job");
      dibs.send("list-jobs").assertProblem(503, "timeout");
    }
    dibs.call("list-jobs", "limit", 1);
  }

  /** Other applications may share the pooler, and get the very connections that Dibs has used. */
  private static void nothingIsLeftOnTheServerConnections(Login pooled) {
    String leftovers =
        """
        select name || ' = ' || setting from pg_settings
        where source = 'session' and setting <> reset_val and name not in
          ('application_name', 'client_encoding', 'DateStyle', 'TimeZone', 'extra_float_digits')
        union all select name from pg_prepared_statements
        union all select 'advisory lock' from pg_locks
          where locktype = 'advisory' and pid = pg_backend_pid()
        """;
    try (Sql neighbour = new Sql(TestDatabase.connect(pooled.url() + "?prepareThreshold=0"))) {
      for (int turn = 0; turn < 12; turn++) {
        assertThat(neighbour.rows(leftovers)).isEmpty();
      }
    }
  }
}
