package dev.dibs.job.claim;

import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.db.embedded.EmbeddedPostgres;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

/** The poll is made blind here, so only a notification can wake a claim. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class QueueWatchIT {
  private static final String WATCHER =
      """
      select coalesce(min(pid), 0) from pg_locks
      where locktype = 'advisory' and mode = 'ExclusiveLock' and (classid::bigint << 32 | objid::bigint) = dibs.watch_key(?)
        and database = (select oid from pg_database where datname = current_database())
      """;

  private final TestDatabase database = TestDatabase.create();

  // Past any pooler that the other tests use.
  private final Instance instance =
      Program.on(database).env("DATABASE_URL", database.url()).start();

  QueueWatchIT() {
    database.execute(
        """
        create or replace function dibs.claims_to_try(p_queues text[], p_executors text[], p_max_helds integer[])
        returns table (places integer[], jobs integer) language sql as 'select null::integer[], 0 where false'
        """);
  }

  @AfterAll
  void stop() {
    instance.close();
    database.close();
  }

  @Test
  void anEnqueueInSqlWakesAClaimAlsoAfterTheListenerWasCutOff() {
    TestQueue queue = TestQueue.on(instance);
    var waiting = queue.claimWaiting();
    long first = eventually().until(() -> watcher(queue), pid -> pid != 0);
    database.execute("select pg_terminate_backend(?::integer)", first);
    eventually().until(() -> watcher(queue), pid -> pid != 0 && pid != first);

    String id = database.text("select dibs.enqueue(?)", queue.name());
    assertThat(TestQueue.ids(waiting.join())).containsExactly(id);
  }

  @Test
  void onlyAJobThatSomeoneElseWaitsForIsAnnounced() throws SQLException {
    TestQueue watched = TestQueue.on(instance);
    TestQueue other =
        eventually().until(() -> TestQueue.on(instance), it -> !sharesALock(it, watched));
    eventually().until(() -> watcher(other) == 0);
    try (Sql ear = listen()) {
      CompletableFuture<List<JsonNode>> waiting = watched.claimWaiting();
      eventually().until(() -> watcher(watched) != 0);
      database.execute("select dibs.enqueue(?)", other.name());
      watched.enqueue();
      assertThat(waiting.join()).hasSize(1);
      assertThat(heard(ear)).isEmpty();

      waiting = watched.claimWaiting();
      eventually().until(() -> watcher(watched) != 0);
      database.execute("select dibs.enqueue_many(?, array[1, 2, 3])", watched.name());
      assertThat(heard(ear)).containsExactly(watched.name());
      assertThat(waiting.join()).hasSize(1);
    }
  }

  @Test
  void aFloodOfNotificationsIsStopped() {
    TestQueue queue = TestQueue.on(instance);
    var waiting = queue.claimWaiting();
    eventually().until(() -> watcher(queue) != 0);
    eventually()
        .until(
            () -> {
              database.execute(
                  "select pg_notify('dibs_work', n::text) from generate_series(1, 200) n");
              return watcher(queue) == 0;
            });
    assertThat(waiting).isNotDone();
    queue.enqueue();
    assertThat(waiting.join()).hasSize(1);
  }

  @Test
  void withListeningOffThePollFindsTheJob() {
    try (TestDatabase own = TestDatabase.create();
        Instance deaf =
            Program.on(own).env("DATABASE_URL", own.url()).env("DIBS_LISTEN", "off").start()) {
      TestQueue queue = TestQueue.on(deaf);
      var waiting = queue.claimWaiting();
      own.execute("select dibs.enqueue(?, delay => '500 ms')", queue.name());
      assertThat(waiting.join()).hasSize(1);
      assertThat(own.number(WATCHER, queue.name())).isZero();
    }
  }

  @Test
  void anEnqueueCanStillBePreparedForATwoPhaseCommit() {
    try (EmbeddedPostgres server =
            EmbeddedPostgres.start(
                Program.newFolder("prepared-"), Map.of("max_prepared_transactions", "2"));
        Instance own = Program.withoutDatabase().env("DATABASE_URL", server.url()).start();
        Sql sql = new Sql(TestDatabase.connect(server.url()))) {
      TestQueue queue = TestQueue.on(own);
      var waiting = queue.claimWaiting();
      String watchers =
          "select count(*) from pg_stat_activity where state = 'idle' and query like 'select dibs.watch_queues%'";
      eventually().until(() -> sql.number(watchers) == 1);

      sql.execute("begin");
      sql.execute("select dibs.enqueue(?)", queue.name());
      sql.execute("prepare transaction 'order'");
      sql.execute("commit prepared 'order'");
      assertThat(waiting.join()).hasSize(1);
    }
  }

  private long watcher(TestQueue queue) {
    return database.number(WATCHER, queue.name());
  }

  private boolean sharesALock(TestQueue one, TestQueue other) {
    return database.number("select dibs.watch_key(?) # dibs.watch_key(?)", one.name(), other.name())
        == 0;
  }

  private Sql listen() {
    Sql sql = new Sql(database.connect());
    sql.execute("listen dibs_work");
    return sql;
  }

  /** Notifications come in the order of their commits, so none can follow the marker. */
  private List<String> heard(Sql ear) throws SQLException {
    database.execute("notify dibs_work, 'marker'");
    List<String> queues = new ArrayList<>();
    while (!queues.remove("marker")) {
      for (PGNotification heard : ear.connection().unwrap(PGConnection.class).getNotifications(0)) {
        queues.add(heard.getParameter());
      }
    }
    return queues;
  }
}
