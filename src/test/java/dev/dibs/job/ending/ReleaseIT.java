package dev.dibs.job.ending;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Race;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReleaseIT {
  private final TestQueue queue = TestQueue.create();

  @Test
  void aJobThatNeverBeganKeepsItsPlaceOnABusyQueue() {
    List<String> ids = queue.fill(400);
    List<JsonNode> ahead = queue.claim("limit", 200);
    queue.claim("limit", 100);
    queue.release(ahead.get(7), "unstarted", true);
    queue.release(ahead.get(5));
    queue.release(ahead.get(3), "unstarted", true);
    assertThat(TestQueue.ids(queue.claim("limit", 3)))
        .containsExactly(ids.get(3), ids.get(7), ids.get(300));
  }

  @Test
  void itUsesNoneOfARateLimit() {
    queue.set("rateLimit", obj("count", 4, "per", "1h"));
    queue.fill(10);
    List<JsonNode> first = queue.claim("limit", 3);
    JsonNode second = queue.claimOne("limit", 3);
    queue.release(first.get(0), "unstarted", true);
    queue.release(second, "unstarted", true);
    queue.release(first.get(1));
    assertThat(queue.claim("limit", 10)).hasSize(2);
  }

  @Test
  void refundsThatRaceWithClaimsLeaveTheRateLimitExact() {
    queue.set("rateLimit", obj("count", 40, "per", "1h"));
    queue.fill(100);
    Race.run(
        8,
        caller -> {
          for (int round = 0; round < 15; round++) {
            TestQueue via = queue.via(caller);
            via.claim("limit", 3).forEach(job -> via.release(job, "unstarted", true));
          }
        });
    assertThat(queue.claim("limit", 100)).hasSize(40);
  }

  @Test
  void aRateLimitedQueueGivesNothingToFetchAheadAndSaysWhenItHoldsJobsBack() {
    queue.set("rateLimit", obj("count", 3, "per", "1h"));
    assertThat(Shared.a().call("claim", queue.claimRequest("ahead", 0)).has("heldBack")).isFalse();
    queue.fill(5);
    assertThat(queue.claim("limit", 5, "ahead", 3)).hasSize(2);
    assertThat(queue.claim("limit", 5, "ahead", 0)).hasSize(1);
    assertThat(Shared.a().call("claim", queue.claimRequest("ahead", 0)))
        .isEqualTo(obj("jobs", arr(), "heldBack", true));
    Shared.a().send("claim", queue.claimRequest("ahead", 2)).assertInvalid("ahead");
  }

  @Test
  void runsThatWereCutShortAreOnRecordAndUseNoAttempt() {
    String id = queue.enqueue("maxAttempts", 2);
    queue.release(queue.claimOne(), "error", "first stop");
    queue.release(queue.claimOne(), "delay", 0);
    queue.release(queue.claimOne(), "error", "second stop");
    queue.fail(queue.claimOne(), "error", "boom", "retryIn", 0);
    queue.release(queue.claimOne(), "error", "third stop");
    assertThat(text(queue.job(id), "error")).isEqualTo("boom");
    queue.complete(queue.claimOne());
    assertThat(list(queue.job(id).get("attempts")))
        .extracting(run -> run.get("attempt") + " " + text(run, "outcome"))
        .containsExactly("1 released", "1 released", "1 failed", "2 released", "2 completed");
  }

  @Test
  void aCancelledJobThatNeverBeganShowsNoRun() {
    String id = queue.enqueue();
    JsonNode job = queue.claimOne();
    Shared.a().call("cancel-job", "id", id);
    queue.send("release", job, "unstarted", true, "error", "x").assertInvalid("error");
    assertThat(text(queue.release(job, "unstarted", true), "state")).isEqualTo("cancelled");
    assertThat(queue.job(id).get("attempts")).isEmpty();
  }

  @Test
  void aFailureWithTheWordsOfAReleaseIsStillAFailureAfterARetry() {
    String id = queue.enqueue();
    JsonNode job = queue.claimOne();
    Shared.a().call("cancel-job", "id", id);
    queue.fail(job, "error", "released after it was cancelled", "noEffect", true);
    Shared.a().call("retry-job", "id", id);
    assertThat(queue.claimOne().get("attempt").asInt()).isEqualTo(2);
  }
}
