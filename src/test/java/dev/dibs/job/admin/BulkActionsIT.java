package dev.dibs.job.admin;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.arrayOf;
import static dev.dibs.testing.Trees.json;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.assertStillWaiting;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.DocsPage;
import dev.dibs.testing.Race;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.Sql;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class BulkActionsIT {
  private final Client server = Shared.a();
  private final TestQueue queue = TestQueue.create();

  @Test
  void theRecipeCleansUpAfterABadDeploy() {
    assertThat(DocsPage.read("docs/guides/clean-up.md").run()).hasSizeGreaterThan(5);
  }

  @Test
  void cancelEndsWaitingAndFailedJobsAndAsksRunningOnesOnce() {
    List<String> ids = queue.fill(4);
    String elsewhere = TestQueue.create().enqueue();
    List<JsonNode> held = queue.claim("limit", 3);
    queue.complete(held.get(0));
    queue.fail(held.get(1), "retry", false);

    assertThat(cancel("dryRun", true)).isEqualTo(3);
    assertThat(cancel("state", "completed")).isZero();
    assertThat(ids).map(queue::state).containsExactly("completed", "failed", "running", "waiting");
    assertThat(server.call("cancel-jobs", queue.request()))
        .isEqualTo(json("{cancelled: 3, cursor: null}"));
    assertThat(cancel()).isZero();
    assertThat(ids)
        .map(queue::state)
        .containsExactly("completed", "cancelled", "running", "cancelled");
    assertThat(queue.heartbeat(held.get(2)).get("cancelRequested").asBoolean()).isTrue();
    assertThat(queue.state(elsewhere)).isEqualTo("waiting");
  }

  @Test
  void retryTakesTheFailedJobsThatMatchOrOnRequestTheCancelledOnes() {
    List<String> ids = queue.fill(3);
    List<JsonNode> held = queue.claim("limit", 2);
    queue.fail(held.get(0), "error", "Timeout", "retry", false);
    queue.fail(held.get(1), "error", "bad address", "retry", false);
    cancel("state", "waiting");

    assertThat(retry("dryRun", true)).isEqualTo(2);
    assertThat(retry("search", "timeout")).isEqualTo(1);
    assertThat(retry("state", "waiting")).isZero();
    assertThat(ids).map(queue::state).containsExactly("waiting", "failed", "cancelled");
    assertThat(retry("state", "cancelled")).isEqualTo(1);
    assertThat(ids).map(queue::state).containsExactly("waiting", "failed", "waiting");
  }

  @Test
  void aWalkRetriesEachJobOnceThoughSomeFailAgainMeanwhile() {
    queue.set("maxAttempts", 1);
    queue.fill(1200);
    failAllWaiting();
    JsonNode first = server.call("retry-failed", queue.request());
    assertThat(first.get("retried").asInt()).isEqualTo(1000);
    assertThat(first.get("more").asBoolean()).isTrue();

    failAllWaiting();
    assertThat(server.call("retry-failed", queue.request("cursor", first.get("cursor"))))
        .isEqualTo(json("{retried: 200, more: false, cursor: null}"));
    failAllWaiting();
    assertThat(retry("state", "failed")).isEqualTo(1200);
    assertThat(cancel()).isEqualTo(1200);
  }

  @Test
  void cancellingStepsUndoesTheirWorkflowAndTheyAreNotRetried() {
    JsonNode steps = arr(queue.request("name", "a"), queue.request("name", "b", "needs", arr()));
    String id = text(server.call("start-workflow", "name", queue.name(), "steps", steps), "id");
    assertThat(cancel()).isEqualTo(2);
    assertThat(text(server.call("get-workflow", "id", id), "state")).isEqualTo("undone");
    assertThat(retry("state", "cancelled")).isZero();
  }

  @Test
  void aJobThatATransactionHoldsKeepsNoOtherAndTheCursorComesBackToIt() {
    List<String> ids = queue.fill(3, i -> obj("key", "k" + i, "keyUntil", "started"));
    try (Sql caller = Shared.database().begin()) {
      caller.execute("select dibs.enqueue(?, key => 'k1')", queue.name());
      JsonNode first = server.call("cancel-jobs", queue.request());
      assertThat(first.get("cancelled").asInt()).isEqualTo(2);

      var rest = server.sendAsync("cancel-jobs", queue.request("cursor", first.get("cursor")));
      assertStillWaiting(rest);
      caller.commit();
      assertThat(rest.join().ok()).isEqualTo(json("{cancelled: 1, cursor: null}"));
    }
    assertThat(ids).map(queue::state).containsOnly("cancelled");
  }

  @Test
  void aJobThatIsClaimedWhileTheCallIsUnderWayNoLongerCountsAsWaiting() {
    for (int round = 0; round < 3; round++) {
      String id = queue.enqueue();
      try (Sql worker = Shared.database().begin()) {
        worker.execute("select dibs.claim_ready(?, ?, 1)", queue.name(), queue.executor());
        var cancel = server.sendAsync("cancel-jobs", queue.request("state", "waiting"));
        assertStillWaiting(cancel);
        worker.commit();
        assertThat(cancel.join().ok().get("cancelled").asInt()).isZero();
      }
      assertThat(queue.job(id).get("cancelRequested").asBoolean()).isFalse();
    }
  }

  /** Every call must succeed, and every job that one side counts must be counted by no other. */
  @Test
  void bulkActionsRaceWithWorkersAndLoseNothingAndBreakNoCap() {
    int jobs = 400;
    queue.set("groupConcurrency", 4);
    List<String> ids = queue.fill(jobs, i -> obj("group", "g" + i % 10));
    AtomicInteger operators = new AtomicInteger(4);
    AtomicInteger stopped = new AtomicInteger();
    AtomicInteger retried = new AtomicInteger();
    Set<String> completed = ConcurrentHashMap.newKeySet();

    Race.run(
        8,
        i -> {
          TestQueue via = queue.via(i);
          if (i < 4) {
            for (int round = 0; round < 12; round++) {
              String group = "g" + (round + i / 2) % 10;
              stopped.addAndGet(
                  Pages.total(
                      via.server(),
                      "cancel-jobs",
                      via.request("state", "waiting", "group", round % 3 == 0 ? null : group)));
              retried.addAndGet(
                  Pages.total(via.server(), "retry-failed", via.request("state", "cancelled")));
              retried.addAndGet(Pages.total(via.server(), "retry-failed", via.request()));
            }
            operators.decrementAndGet();
            return;
          }
          while (operators.get() > 0) {
            List<JsonNode> held = via.claim("limit", 10);
            assertThat(runningByGroup()).allMatch(count -> count <= 4);
            if (held.size() > 1) {
              via.fail(held.remove(0), "retry", false);
              stopped.incrementAndGet();
            }
            completeAll(via, held, completed);
          }
        });

    retried.addAndGet(retry("state", "cancelled") + retry());
    assertThat(retried).hasValue(stopped.get());
    assertThat(queue.jobs()).noneMatch(job -> job.get("cancelRequested").asBoolean());
    eventually()
        .until(
            () -> {
              completeAll(queue, queue.claim("limit", 30), completed);
              return completed.size() == jobs;
            });
    assertThat(ids(queue.jobs("state", "completed"))).containsExactlyInAnyOrderElementsOf(ids);
  }

  private static void completeAll(TestQueue via, List<JsonNode> held, Set<String> completed) {
    if (!held.isEmpty()) {
      via.server()
          .call(
              "complete-batch",
              "jobs",
              arrayOf(held.size(), n -> obj("receipt", text(held.get(n), "receipt"))));
      ids(held)
          .forEach(id -> assertThat(completed.add(id)).as("job %s completes once", id).isTrue());
    }
  }

  private List<Integer> runningByGroup() {
    return Shared.database()
        .column("select count(*) from dibs.claim where queue = ? group by lane", queue.name())
        .stream()
        .map(Integer::valueOf)
        .toList();
  }

  private void failAllWaiting() {
    while (!queue.claim("limit", 1000).isEmpty()) {
      server.call("reap-executor", "executor", queue.executor());
    }
  }

  private int cancel(Object... filter) {
    return Pages.total(server, "cancel-jobs", queue.request(filter));
  }

  private int retry(Object... filter) {
    return Pages.total(server, "retry-failed", queue.request(filter));
  }
}
