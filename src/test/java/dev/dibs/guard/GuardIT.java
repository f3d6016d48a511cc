package dev.dibs.guard;

import static dev.dibs.guard.Guarded.has;
import static dev.dibs.guard.Guarded.patiently;
import static dev.dibs.guard.Guarded.says;
import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.obj;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.guard.Guarded.Session;
import dev.dibs.testing.Background;
import dev.dibs.testing.Race;
import dev.dibs.testing.Reply;
import dev.dibs.testing.database.TestDatabase;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.postgresql.PGConnection;

/** Findings inside one database, caused for real, with DIBS_GUARD_TERMINATE at its default. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class GuardIT {
  private static final int POOL_SIZE = 8;

  private final TestDatabase database = TestDatabase.create();
  private final Guarded guard = Guarded.start(database.url(), "DIBS_POOL_SIZE", "" + POOL_SIZE);

  @AfterAll
  void stop() {
    guard.close();
    database.close();
  }

  @Test
  void anIdleInstanceDoesNotTakeItsOwnTickForACrowdedPool() {
    try (TestDatabase own = TestDatabase.create();
        Guarded idle = Guarded.start(own.url(), "DIBS_TICK", "1s")) {
      patiently()
          .during(Duration.ofSeconds(4))
          .until(
              () ->
                  idle.metric("dibs_guard_findings", "kind", "pool_usage", "severity", "warning")
                      == 0);
    }
  }

  @Test
  void anIdleTransactionBecomesAnAlertAndAStrangersIsLeftAlone() {
    try (Session session = guard.begin("billing")) {
      session.sql().execute("select 'a-secret', pg_current_xact_id()");

      JsonNode finding =
          guard.awaitFinding(
              "long_transaction", has("pid", session.pid()).and(has("severity", "alert")));
      guard.round();
      guard.tickUntilLogged("Process " + session.pid() + " ");

      Reply report = guard.dibs().send("check-database");
      assertThat(report.ok().get("status").asText()).isEqualTo("alert");
      assertThat(report.ok().get("notes")).isEmpty();
      assertThat(report.body() + guard.dibs().log()).doesNotContain("a-secret");
      assertThat(finding.get("detail").asText()).contains("billing", "idle", "holds vacuum back");
      assertThat(finding.get("advice").asText()).contains("pg_terminate_backend");
      assertThat(
              guard.metric("dibs_guard_findings", "kind", "long_transaction", "severity", "alert"))
          .isPositive();
      assertThat(guard.metric("dibs_guard_oldest_transaction_seconds")).isGreaterThan(2);
      assertThat(session.sql().number("select 1")).isOne();

      session.sql().commit();
      guard.awaitNoFinding("long_transaction", has("pid", session.pid()));
    }
  }

  @Test
  void dibsOwnConnectionsAreEndedWhetherIdleOrStuckSendingAReply() throws SQLException {
    double before = guard.metric("dibs_guard_terminations_total");
    try (Session migration = guard.begin("dibs-migrate");
        Session idle = guard.begin("dibs");
        Session stuck = guard.begin("dibs")) {
      stuck
          .sql()
          .connection()
          .unwrap(PGConnection.class)
          .getCopyAPI()
          .copyOut("copy (select repeat('x', 100000) from generate_series(1, 10000)) to stdout");
      guard.awaitFinding("long_transaction", has("pid", stuck.pid()).and(says("not reading")));

      guard.tickUntilEnded(idle);
      guard.tickUntilEnded(stuck);

      assertThat(guard.isConnected(migration)).isTrue();
      assertThat(guard.metric("dibs_guard_terminations_total")).isGreaterThanOrEqualTo(before + 2);
    }
  }

  @Test
  void aBackendThatHasMovedOnSinceItWasSeenIsLeft() {
    String times = "select backend_start, xact_start from pg_stat_activity where pid = ?";
    String terminate = "select dibs.guard_terminate(?, ?, ?, ?)";
    try (Session session = guard.begin("dibs")) {
      int pid = session.pid();
      List<String> seen = database.rows(times, pid).get(0);
      session.sql().commit();
      session.sql().execute("select 1");
      List<String> now = database.rows(times, pid).get(0);

      assertThat(guard.text(terminate, pid, seen.get(0), seen.get(1), "own")).isEqualTo("left");
      assertThat(guard.text(terminate, pid, "2020-01-01", now.get(1), "own")).isEqualTo("left");
      assertThat(guard.text(terminate, pid, now.get(0), now.get(1), "off")).isEqualTo("left");
      assertThat(guard.isConnected(session)).isTrue();
      assertThat(guard.text(terminate, pid, now.get(0), now.get(1), "own")).isEqualTo("ended");
    }
  }

  @Test
  void aLockWaitNamesItsBlockerAndItsTable() {
    guard.execute("create table \"Stock\" as select 1 as amount");
    try (Session waiter = guard.begin("shop");
        Session blocker = guard.begin("report")) {
      blocker.sql().execute("update \"Stock\" set amount = 2");
      CompletableFuture<Void> waiting =
          Background.run(() -> waiter.sql().execute("update \"Stock\" set amount = 3"));

      JsonNode finding = guard.awaitFinding("lock_wait", has("pid", waiter.pid()));
      guard.tickUntilLogged("blocked by process " + blocker.pid());
      blocker.sql().rollback();
      waiting.join();

      assertThat(finding.get("blockedBy")).isEqualTo(arr(blocker.pid()));
      assertThat(finding.get("table").asText()).isEqualTo("public.\"Stock\"");
      assertThat(guard.findings("lock_wait")).isEmpty();
    }
  }

  @Test
  void aCallOfDibsNamesItsBlockerLongBeforeAnyWaitIsLong() {
    try (Guarded patient = Guarded.start(database.url(), "DIBS_GUARD_LOCK_WAIT", "1h");
        Session blocker = patient.begin("report")) {
      blocker.sql().execute("lock table dibs.job in share mode");
      JsonNode finding =
          Guarded.patiently()
              .until(
                  () -> {
                    var call = Background.run(() -> patient.dibs().send("enqueue", "queue", "q"));
                    var waits = patient.findings("lock_wait");
                    while (waits.isEmpty() && !call.isDone()) {
                      waits = patient.findings("lock_wait");
                    }
                    call.join();
                    return waits;
                  },
                  waits -> !waits.isEmpty())
              .get(0);

      assertThat(finding.get("blockedBy")).isEqualTo(arr(blocker.pid()));
      assertThat(finding.get("detail").asText()).contains("a call of Dibs");
    }
  }

  @Test
  void deadTuplesCountOverBothThresholdsAndOnlyDibsTablesAreVacuumed() {
    churn("few", 900, 900);
    churn("thin", 20_000, 2_000);
    churn("some", 3_000, 2_000);
    churn("many", 11_000, 11_000);

    JsonNode many = guard.awaitFinding("dead_tuples", has("table", "public.churn_many"));
    JsonNode some = guard.awaitFinding("dead_tuples", has("table", "public.churn_some"));
    guard.round();
    guard.round();

    assertThat(many.get("severity").asText()).isEqualTo("alert");
    assertThat(some.get("severity").asText()).isEqualTo("warning");
    assertThat(guard.findings("dead_tuples"))
        .noneMatch(has("table", "public.churn_few").or(has("table", "public.churn_thin")));
    assertThat(vacuums("public.churn_many")).isZero();
    guard.execute("drop table churn_few, churn_thin, churn_some, churn_many");
  }

  @Test
  void dibsOwnTableIsVacuumedButNotWhileAnOldSnapshotMakesThatUseless() {
    guard.execute("alter table dibs.ready set (autovacuum_enabled = false)");
    try (Session snapshot = guard.begin("report")) {
      snapshot.sql().execute("select pg_current_xact_id()");
      guard.awaitFinding("long_transaction", has("pid", snapshot.pid()));
      guard.execute(
          "select dibs.cancel_jobs((dibs.add_jobs(array_fill('q'::text, '{2000}'))).ids)");

      JsonNode finding = guard.awaitFinding("dead_tuples", has("table", "dibs.ready"));
      guard.round();
      guard.round();

      assertThat(finding.get("advice").asText()).contains("process " + snapshot.pid());
      assertThat(guard.dibs().log()).doesNotContain("Vacuuming");
      assertThat(vacuums("dibs.ready")).isZero();
    }

    patiently().until(() -> guard.dibs().send("tick").status() == 200 && vacuums("dibs.ready") > 0);
    guard.awaitNoFinding("dead_tuples", has("table", "dibs.ready"));
    patiently().until(() -> guard.metric("dibs_guard_vacuums_total") > 0);
  }

  @Test
  void aFullPoolIsReportedEvenWhenItLeavesNoConnectionToLookWith() {
    guard.execute(
        """
        create table gate ();
        create function wait_at_gate() returns trigger language plpgsql as $$
        begin
          while not exists (select from public.gate) loop
            perform pg_sleep(0.05);
          end loop;
          return null;
        end $$;
        create trigger gate after insert on dibs.schedule execute function wait_at_gate()
        """);
    List<CompletableFuture<Reply>> calls = new ArrayList<>();
    try {
      for (int i = 0; i < POOL_SIZE; i++) {
        JsonNode slow = obj("name", "s" + i, "every", "3650d", "job", obj("queue", "q"));
        calls.add(guard.dibs().sendAsync("set-schedule", slow));
      }

      guard.awaitFinding("pool_usage", says("This instance's pool"));
    } finally {
      guard.execute("insert into gate default values");
      calls.forEach(CompletableFuture::join);
    }
    guard.awaitNoFinding("pool_usage", says("This instance's pool"));
  }

  @Test
  void ofManyCallersAtOnceOneTakesTheTurn() {
    for (int round = 0; round < 3; round++) {
      guard.execute("delete from dibs.guard_round");

      List<String> taken =
          Race.of(8, i -> guard.text("select taken from dibs.guard_take_turn(3600000, 1000, 20)"));

      assertThat(taken).containsOnlyOnce("t");
    }
  }

  private void churn(String name, int rows, int deleted) {
    guard.execute(
        """
        create table churn_%1$s with (autovacuum_enabled = false) as select generate_series(1, %2$d) n;
        delete from churn_%1$s where n <= %3$d
        """
            .formatted(name, rows, deleted));
  }

  private long vacuums(String table) {
    return database.number("select pg_stat_get_vacuum_count(?::regclass)", table);
  }
}
