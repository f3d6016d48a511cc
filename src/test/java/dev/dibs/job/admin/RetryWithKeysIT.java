package dev.dibs.job.admin;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.assertStillWaiting;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.testing.Client;
import dev.dibs.testing.Race;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.Sql;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Under `keyUntil: ended` one job of a key is unfinished at a time, whoever retries what. */
class RetryWithKeysIT {
  private final Client server = Shared.a();
  private final TestQueue queue = TestQueue.create();

  @Test
  void ofFailedJobsWithOneKeyABulkRetryTakesOneAtATime() {
    List<String> same = failedJobs(5, "k");
    String other = failedJobs(1, "other").get(0);

    assertThat(retryFailed("dryRun", true)).isEqualTo(2);
    assertThat(retryFailed()).isEqualTo(2);
    assertThat(retryFailed("dryRun", true)).isZero();
    assertThat(retryFailed()).isZero();
    var held = queue.claim("limit", 9);
    assertThat(ids(held)).containsExactlyInAnyOrder(same.get(0), other);
    server
        .send("retry-job", "id", same.get(4))
        .assertProblem(409, "wrong_state", "job " + same.get(0), "key");

    held.forEach(queue::complete);
    assertThat(retryFailed()).isEqualTo(1);
    assertThat(ids(queue.claim("limit", 9))).containsExactly(same.get(1));
  }

  @Test
  void jobsThatAreLeftOutDoNotFillAPage() {
    Shared.database()
        .execute(
            """
        do $$ begin for i in 1..1100 loop
          perform dibs.cancel_job(dibs.enqueue_keyed('%s', key => 'k', key_until => 'ended')::bigint);
        end loop; end $$"""
                .formatted(queue.name()));
    enqueue("k");

    assertThat(server.call("retry-failed", queue.request("state", "cancelled")))
        .isEqualTo(obj("retried", 0, "more", false, "cursor", null));
  }

  @Test
  void anEnqueueWaitsForTheHoldersRetryAndIsAbsorbed() {
    String id = failedJobs(1, "k").get(0);
    try (Sql open = Shared.database().begin()) {
      open.execute("select dibs.retry_job(?::bigint)", id);
      var enqueue = server.sendAsync("enqueue", queue.request("key", "k", "keyUntil", "ended"));
      assertStillWaiting(enqueue);
      open.commit();
      assertThat(text(enqueue.join().ok(), "id")).isEqualTo(id);
    }
  }

  @Test
  void anEnqueueThatHadFoundTheHolderFailedLooksAgainAfterItsRetry() {
    String id = failedJobs(1, "k").get(0);
    queue.enqueue("key", "a", "keyUntil", "started");
    try (Sql blocker = Shared.database().begin();
        Sql retry = Shared.database().begin()) {
      // The batch reads who has both keys, and is then held up on the first while the retry begins.
      blocker.execute("select dibs.enqueue(?, key => 'a')", queue.name());
      var jobs = arr(queue.request("key", "a", "replace", true), queue.request("key", "k"));
      var batch = server.sendAsync("enqueue-batch", obj("jobs", jobs));
      awaitBlockedBy(blocker);
      retry.execute("select dibs.retry_job(?::bigint)", id);
      blocker.commit();
      awaitBlockedBy(retry);
      retry.commit();
      assertThat(batch.join().ok().at("/jobs/1/id").asText()).isEqualTo(id);
    }
  }

  @Test
  void aRetryWaitsForAnEnqueueThatTookTheKeyAndIsRefused() {
    String id = failedJobs(1, "k").get(0);
    try (Sql open = Shared.database().begin()) {
      open.execute("select dibs.enqueue_keyed(?, key => 'k', key_until => 'ended')", queue.name());
      var retry = server.sendAsync("retry-job", obj("id", id));
      assertStillWaiting(retry);
      open.commit();
      retry.join().assertProblem(409, "wrong_state", "key");
    }
  }

  @Test
  void racingRetriesAndEnqueuesLeaveOneJobUnfinished() {
    List<String> failed = failedJobs(4, "k");
    for (int round = 0; round < 20; round++) {
      Race.run(
          7,
          i -> {
            Client via = Shared.instance(i);
            if (i < 4) {
              assertThat(via.send("retry-job", "id", failed.get(i)).status()).isIn(200, 409);
            } else if (i == 4) {
              via.call("retry-failed", queue.request());
            } else {
              queue.via(i).enqueue("key", "k", "keyUntil", "ended");
            }
          });
      queue.fail(queue.claimOne("limit", 9), "retry", false);
    }
  }

  private static void awaitBlockedBy(Sql session) {
    String blocked =
        "select count(*) from pg_locks where not granted and pg_backend_pid() = any (pg_blocking_pids(pid))";
    eventually().until(() -> session.number(blocked) > 0);
  }

  private String enqueue(String key) {
    return queue.enqueue("key", key, "keyUntil", "ended");
  }

  private List<String> failedJobs(int count, String key) {
    return IntStream.range(0, count)
        .mapToObj(
            i -> {
              enqueue(key);
              return text(queue.fail(queue.claimOne(), "retry", false), "id");
            })
        .toList();
  }

  private int retryFailed(Object... fields) {
    return Pages.total(server, "retry-failed", queue.request(fields));
  }
}
