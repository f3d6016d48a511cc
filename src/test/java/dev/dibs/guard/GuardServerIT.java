package dev.dibs.guard;

import static dev.dibs.guard.Guarded.has;
import static dev.dibs.guard.Guarded.patiently;
import static dev.dibs.guard.Guarded.says;
import static dev.dibs.testing.Trees.json;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.db.embedded.EmbeddedPostgres;
import dev.dibs.guard.Guarded.Session;
import dev.dibs.testing.DocsPage;
import dev.dibs.testing.Shared;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Cleanup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Findings about a whole server, caused on one of the test's own, with termination off. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class GuardServerIT {
  private Path standbyFolder;
  private EmbeddedPostgres primary;
  private Guarded guard;

  @BeforeAll
  void start(@TempDir Path primaryFolder, @TempDir Path standbyFolder) throws IOException {
    this.standbyFolder = standbyFolder;
    EmbeddedPostgres.start(primaryFolder, settings()).close();
    copy(primaryFolder, standbyFolder);
    Files.createFile(standbyFolder.resolve("data/standby.signal"));
    primary = Cleanup.atExit(EmbeddedPostgres.start(primaryFolder, settings()));
    guard = Guarded.start(primary.url(), "DIBS_GUARD_TERMINATE", "OFF");
    guard.execute("create table traffic ()");
  }

  @AfterAll
  void stop() {
    guard.close();
    primary.close();
  }

  @AfterEach
  void withTheCauseGoneAllIsWell() {
    JsonNode healthy = json("{status: 'ok', findings: [], notes: []}");
    patiently().until(() -> guard.dibs().call("check-database"), healthy::equals);
  }

  @Test
  void aStandbyWithReplayPausedFallsBehindAndThenHoldsVacuumBackWithAnOldSnapshot() {
    guard.execute("select pg_create_physical_replication_slot('reports', true)");
    String connection = primary.url() + "?application_name=reporting";
    Map<String, String> following = settings();
    following.put("primary_conninfo", connection);
    following.put("primary_slot_name", "reports");
    following.put("hot_standby_feedback", "on");
    following.put("wal_receiver_status_interval", "1s");
    try (EmbeddedPostgres standby = EmbeddedPostgres.start(standbyFolder, following);
        Sql onStandby = new Sql(TestDatabase.connect(standby.url()))) {
      patiently().until(() -> onStandby.text("select to_regclass('traffic')").equals("traffic"));
      assertThat(guard.dibs().call("check-database").get("notes").toString())
          .contains("A failover could lose", "synchronous_standby_names");
      assertThat(guard.findings("failover_risk")).isEmpty();
      onStandby.execute("select pg_wal_replay_pause()");
      patiently()
          .until(() -> onStandby.text("select pg_get_wal_replay_pause_state()").equals("paused"));
      write();

      JsonNode paused = guard.awaitFinding("replication_lag", says("bytes behind"));
      guard.tickUntilLogged("the standby \"reporting\"");
      assertThat(paused.get("detail").asText()).contains("the standby \"reporting\"");
      assertThat(paused.get("slot").asText()).isEqualTo("reports");
      assertThat(paused.get("severity").asText()).isEqualTo("warning");
      assertThat(guard.dibs().call("check-database").get("status").asText()).isEqualTo("warning");
      assertThat(guard.metric("dibs_guard_replication_lag_seconds")).isGreaterThan(2);

      onStandby.execute("select pg_wal_replay_resume()");
      guard.awaitNoFinding("replication_lag", has("slot", "reports"));

      onStandby.begin().execute("set transaction isolation level repeatable read");
      onStandby.execute("select from traffic");
      write();
      guard.awaitFinding("replication_lag", says("reports holds vacuum back"));
    }

    JsonNode abandoned = guard.awaitFinding("replication_lag", says("to the slot reports"));
    assertThat(abandoned.get("detail").asText()).contains("holds vacuum back");
    patiently().ignoreExceptions().until(() -> dropSlot("reports"));
  }

  @Test
  void aCommitWhoseWaitForTheStandbyIsCancelledIsNotAcknowledged() {
    String cancel =
        "select count(pg_cancel_backend(pid)) from pg_stat_activity where wait_event = 'SyncRep'";
    guard.execute("alter system set synchronous_standby_names = 'absent'");
    guard.execute("select pg_reload_conf()");
    try {
      // The setting takes a moment to reach every process.
      patiently()
          .until(
              () -> {
                var call = guard.dibs().sendAsync("enqueue", json("{queue: 'unconfirmed'}"));
                patiently().until(() -> call.isDone() || guard.text(cancel).equals("1"));
                return call.join().code().equals("unavailable")
                    && call.join().body().contains("no standby has confirmed");
              });
    } finally {
      guard.execute("alter system reset synchronous_standby_names");
      guard.execute("select pg_reload_conf()");
    }
  }

  @Test
  void aSlotThatNobodyReadsGoesStale() {
    guard.execute("select pg_create_logical_replication_slot('feed', 'pgoutput')");
    write();

    JsonNode finding = guard.awaitFinding("replication_lag", has("slot", "feed"));

    assertThat(finding.get("detail").asText()).contains("behind");
    assertThat(finding.get("advice").asText()).contains("pg_drop_replication_slot");
    dropSlot("feed");
  }

  @Test
  void aServerThatIsRunningOutOfConnectionsIsReported() {
    List<Sql> crowd = new ArrayList<>();
    String clients = "select count(*) from pg_stat_activity where backend_type = 'client backend'";
    try {
      do {
        crowd.add(new Sql(TestDatabase.connect(primary.url())));
      } while (crowd.get(0).number(clients) < 42);

      guard.awaitFinding("pool_usage", says("Of the 50 connections that the server allows"));
      guard.tickUntilLogged("that the server allows");
      assertThat(guard.metric("dibs_guard_connections_ratio")).isGreaterThan(0.8);
    } finally {
      crowd.forEach(Sql::close);
    }
  }

  @Test
  void aForgottenPreparedTransactionIsALongOne() {
    guard.execute("begin; insert into traffic default values; prepare transaction 'order-17'");

    guard.awaitFinding("long_transaction", says("prepared transaction"));

    guard.execute("rollback prepared 'order-17'");
  }

  @Test
  void withTerminationOffEvenDibsOwnConnectionsAreLeft() {
    try (Session own = guard.begin("dibs")) {
      guard.awaitFinding("long_transaction", has("pid", own.pid()).and(has("severity", "alert")));

      guard.round();
      guard.round();

      assertThat(own.sql().number("select 1")).isOne();
    }
  }

  @Test
  void thePagesExampleRuns() {
    assertThat(DocsPage.read("docs/operating/guard.md").run(guard.dibs(), Shared.database()))
        .hasSize(1);
  }

  private void write() {
    guard.execute("insert into traffic default values");
  }

  private boolean dropSlot(String name) {
    guard.execute("select pg_drop_replication_slot('" + name + "')");
    return true;
  }

  /** A standby needs limits at least as high as its primary's. Three connections are reserved. */
  private static Map<String, String> settings() {
    return new HashMap<>(
        Map.of("max_connections", "53", "max_prepared_transactions", "1", "wal_level", "logical"));
  }

  /** The embedded programs have no pg_basebackup, and a stopped server's folder serves as well. */
  private static void copy(Path from, Path to) throws IOException {
    try (Stream<Path> paths = Files.walk(from)) {
      for (Path path : paths.skip(1).toList()) {
        Files.copy(path, to.resolve(from.relativize(path)), COPY_ATTRIBUTES, NOFOLLOW_LINKS);
      }
    }
  }
}
