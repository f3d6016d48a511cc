package dev.dibs.db;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.texts;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Reply;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class TimeoutsIT {
  private static final TestDatabase DATABASE = TestDatabase.create();
  private static final Instance SERVER =
      Instance.start(
          DATABASE,
          "DIBS_TICK",
          "off",
          "DIBS_STATEMENT_TIMEOUT",
          "1500ms",
          "DIBS_LOCK_TIMEOUT",
          "1s",
          "DIBS_POOL_SIZE",
          "4");
  private static final String SLEEPING =
      "select count(*) from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'";

  private final TestQueue queue = TestQueue.on(SERVER);

  @AfterAll
  static void stop() {
    SERVER.close();
    DATABASE.close();
  }

  @Test
  void aWritePastTheTimeoutIsCancelledAndWroteNothing() {
    DATABASE.execute(
        """
        create function public.stall() returns trigger language plpgsql
          as 'begin perform pg_sleep(600); return null; end';
        create trigger stall after insert on dibs.ready
          for each row when (new.priority = 13) execute function public.stall()
        """);
    assertTimedOut(
        SERVER.send("enqueue-batch", "jobs", arr(queue.request(), queue.request("priority", 13))));
    assertThat(queue.jobs()).isEmpty();

    String id = queue.enqueue();
    JsonNode job = queue.claimOne();
    assertTimedOut(queue.send("complete", job, "enqueue", arr(queue.request("priority", 13))));
    assertThat(queue.state(id)).isEqualTo("running");
  }

  @Test
  void aReadPastTheTimeoutIsCancelled() {
    String id = queue.enqueue();
    String view = DATABASE.text("select pg_get_viewdef('dibs.job_status')").replace(";", "");
    DATABASE.execute(
        "create or replace view dibs.job_status as select * from ("
            + view
            + ") v where (select pg_sleep(600) is not null)");
    try {
      assertTimedOut(SERVER.send("get-job", "id", id));
      assertTimedOut(SERVER.send("list-jobs", queue.request()));
    } finally {
      DATABASE.execute("create or replace view dibs.job_status as " + view);
    }
    assertThat(queue.state(id)).isEqualTo("waiting");
  }

  @Test
  void callsStuckOnOneLockTimeOutWithoutStarvingTheRest() {
    TestQueue other = TestQueue.on(SERVER);
    other.enqueue();
    try (Sql blocker = DATABASE.begin()) {
      blocker.text("select dibs.enqueue(?, key => 'k')", queue.name());
      List<CompletableFuture<Reply>> stuck =
          Stream.generate(() -> SERVER.sendAsync("enqueue", queue.request("key", "k")))
              .limit(40)
              .toList();

      do {
        other.complete(other.claimOne(), "enqueue", arr(other.request()));
      } while (!stuck.stream().allMatch(CompletableFuture::isDone));
      stuck.forEach(call -> assertTimedOut(call.join()));
    }
    assertThat(queue.jobs()).isEmpty();
  }

  @Test
  void aCallThatLosesADeadlockWithASqlCallerIsRetried() {
    try (Sql caller = DATABASE.begin()) {
      caller.execute("set local deadlock_timeout = '1min'");
      String b = caller.text("select dibs.enqueue(?, key => 'b')", queue.name());
      JsonNode jobs = arr(queue.request("key", "a"), queue.request("key", "b"));
      CompletableFuture<Reply> batch = SERVER.sendAsync("enqueue-batch", obj("jobs", jobs));
      eventually()
          .until(
              () ->
                  caller.number(
                          "select count(*) from pg_locks where not granted and pg_backend_pid() = any (pg_blocking_pids(pid))")
                      > 0);
      String a = caller.text("select dibs.enqueue(?, key => 'a')", queue.name());
      caller.commit();
      assertThat(texts(batch.join().ok().path("jobs"), "id")).containsExactly(a, b);
    }
  }

  private static void assertTimedOut(Reply reply) {
    assertThat(reply.assertProblem(503, "timeout")).doesNotContain("select", "dibs.");
    assertThat(reply.header("Retry-After")).matches("\\d+");
    assertThat(DATABASE.number(SLEEPING)).isZero();
  }
}
