package dev.dibs.job.admin;

import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Race;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The reason of a cancel, and retry-failed for jobs that await a retry. */
class ReasonsAndHasteningIT {
  private final Client dibs = Shared.a();
  private final TestQueue queue = TestQueue.create();

  @Test
  void aRunningJobKeepsTheFirstReasonThroughItsEndUntilItIsRetried() {
    String id = queue.enqueue();
    JsonNode held = queue.claimOne();
    dibs.call("cancel-job", "id", id, "reason", "first");
    assertThat(text(queue.job(id), "cancelReason")).isEqualTo("first");
    queue.release(held);
    dibs.call("cancel-job", "id", id, "reason", "second");
    assertThat(text(queue.job(id), "cancelReason")).isEqualTo("first");

    dibs.call("retry-job", "id", id);
    assertThat(queue.job(id).has("cancelReason")).isFalse();
  }

  @Test
  void aBulkCancelGivesItsReasonToWaitingRunningAndFailedJobs() {
    queue.fill(4);
    queue.complete(queue.claimOne());
    queue.fail(queue.claimOne(), "retry", false);
    queue.claimOne();

    dibs.call("cancel-jobs", queue.request("reason", "bad 'deploy'"));

    assertThat(queue.jobs())
        .extracting(job -> job.path("cancelReason").asText())
        .containsExactly("bad 'deploy'", "bad 'deploy'", "bad 'deploy'", "");
    dibs.send("cancel-jobs", queue.request("reason", "x".repeat(1001))).assertInvalid("reason");
    dibs.send("cancel-job", "id", "1", "reason", "\0").assertInvalid("reason");
  }

  @Test
  void aCancelThatRacesAClaimAndItsReleaseKeepsItsReason() {
    for (int round = 0; round < 20; round++) {
      String id = queue.enqueue();
      Race.run(
          2,
          i -> {
            if (i == 0) {
              queue.claim().forEach(queue::release);
            } else {
              Shared.b().call("cancel-job", "id", id, "reason", "raced");
            }
          });
      assertThat(queue.state(id)).isEqualTo("cancelled");
      assertThat(text(queue.job(id), "cancelReason")).isEqualTo("raced");
    }
  }

  @Test
  void onlyTheMatchingJobsThatAwaitARetryFallDue() {
    queue.set("fifo", true);
    String wanted = failOnce("a", "down", "1h");
    failOnce("b", "other", "1h");
    failOnce("c", "down", "0s");
    queue.release(queue.claimOne(), "delay", "1d");
    queue.enqueue("delay", "1h", "payload", "down");
    queue.enqueue();
    queue.fail(queue.claimOne(), "error", "down", "retry", false);
    ObjectNode request = queue.request("retrying", true, "search", "down");

    assertThat(retried(request.deepCopy().put("dryRun", true))).isOne();
    assertThat(queue.claim()).isEmpty();
    assertThat(retried(request)).isOne();
    assertThat(retried(request)).isZero();

    List<JsonNode> claimed = queue.claim("limit", 10);
    assertThat(TestQueue.ids(claimed)).containsExactly(wanted);
    assertThat(claimed.get(0).get("attempt").asInt()).isEqualTo(2);
  }

  @Test
  void freshForgetsTheirCheckpoints() {
    queue.enqueue();
    JsonNode held = queue.claimOne();
    queue.send("checkpoint", held, "name", "done").ok();
    queue.fail(held, "retryIn", "1h");

    assertThat(retried(queue.request("retrying", true, "fresh", true))).isOne();

    assertThat(queue.claimOne().has("checkpoints")).isFalse();
  }

  private String failOnce(String group, String error, String retryIn) {
    String id = queue.enqueue("group", group);
    queue.fail(queue.claimOne(), "error", error, "retryIn", retryIn);
    return id;
  }

  private int retried(JsonNode request) {
    return dibs.call("retry-failed", request).get("retried").asInt();
  }
}
