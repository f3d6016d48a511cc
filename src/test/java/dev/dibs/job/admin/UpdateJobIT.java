package dev.dibs.job.admin;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.assertStillWaiting;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Race;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.Sql;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** update-job, and what retry-job keeps. */
class UpdateJobIT {
  private final Client server = Shared.a();
  private final TestQueue queue = TestQueue.create();

  @Test
  void aChangeHoldsForThisAttemptAndTheNextAndLeavesTheRest() {
    queue.set("groupConcurrency", 1);
    String other = queue.enqueue("group", "other");
    String id = queue.enqueue("group", "g", "delay", "1h", "payload", 1);
    assertThat(ids(queue.claim("limit", 2))).containsExactly(other);
    queue.enqueue();

    assertThat(update(id, "priority", 5, "maxAttempts", 2).ok())
        .isEqualTo(obj("id", id, "state", "waiting"));
    assertThat(text(queue.job(id), "payload")).isEqualTo("1");
    update(id, "delay", 0, "payload", null).ok();
    for (String after : List.of("waiting", "failed")) {
      JsonNode job = queue.claim("limit", 2).get(0);
      assertThat(text(job, "id")).isEqualTo(id);
      assertThat(job.get("payload").isNull()).isTrue();
      assertThat(text(queue.fail(job, "retryIn", 0), "state")).isEqualTo(after);
      queue.enqueue();
    }
  }

  @Test
  void maxAttemptsIsTheTotalAfterARetryToo() {
    String id = queue.enqueue("maxAttempts", 1);
    queue.fail(queue.claimOne());
    server.call("retry-job", "id", id);
    update(id, "maxAttempts", 1, "payload", 1).assertInvalid("maxAttempts", "at least 2");
    assertThat(text(queue.job(id), "payload")).isEqualTo("null");

    update(id, "maxAttempts", 3).ok();
    assertThat(queue.job(id).get("maxAttempts").asInt()).isEqualTo(3);
    assertThat(text(queue.fail(queue.claimOne(), "retryIn", 0), "state")).isEqualTo("waiting");
    assertThat(text(queue.fail(queue.claimOne(), "retryIn", 0), "state")).isEqualTo("failed");
  }

  @Test
  void aFailedJobsNewTotalHoldsThroughItsRetry() {
    String id = queue.enqueue("maxAttempts", 1);
    queue.fail(queue.claimOne());
    update(id, "maxAttempts", 2).ok();
    assertThat(text(queue.job(id), "maxAttempts")).isEqualTo("2");

    server.call("retry-job", "id", id);
    assertThat(text(queue.job(id), "maxAttempts")).isEqualTo("2");
    assertThat(text(queue.fail(queue.claimOne(), "retryIn", 0), "state")).isEqualTo("failed");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aNewPayloadNeedsAChoiceAboutCheckpoints(boolean waiting) {
    String id = queue.enqueue("payload", "old");
    JsonNode job = queue.claimOne();
    queue.send("checkpoint", job, "name", "charged", "enqueue", arr(queue.request())).ok();
    queue.fail(job, "retry", waiting, "retryIn", 0);

    update(id, "payload", "new").assertInvalid("fresh", "checkpoints");
    update(id, "payload", "old", "priority", 1).ok();
    update(id, "payload", "newer", "fresh", false).ok();
    assertThat(queue.job(id).has("checkpoints")).isTrue();
    update(id, "payload", "newest", "fresh", true).ok();
    if (!waiting) {
      server.call("retry-job", "id", id);
    }

    JsonNode again = queue.claimOne();
    assertThat(text(again, "payload")).isEqualTo("newest");
    assertThat(again.has("checkpoints")).isFalse();
    queue.complete(again);
    assertThat(ids(queue.jobs())).as("the step's follow-up went with it").containsExactly(id);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void retryFailedForgetsCheckpointsIfItIsFresh(boolean fresh) {
    queue.enqueue();
    JsonNode job = queue.claimOne();
    queue.send("checkpoint", job, "name", "charged").ok();
    queue.fail(job, "retry", false);

    server.call("retry-failed", queue.request("fresh", true, "dryRun", true));
    server.call("retry-failed", queue.request("fresh", fresh));
    assertThat(queue.claimOne().has("checkpoints")).isEqualTo(!fresh);
  }

  @Test
  void aFailedJobStaysFailedAndIsRetriedAsChanged() {
    String id = queue.enqueue("payload", "wrong");
    queue.fail(queue.claimOne(), "retry", false);
    assertThat(text(update(id, "payload", "right", "runAt", "2999-01-01T00:00:00Z").ok(), "state"))
        .isEqualTo("failed");

    server.call("retry-job", "id", id);
    assertThat(text(queue.job(id), "runAt")).isEqualTo("2999-01-01T00:00:00Z");
    assertThat(queue.claim()).isEmpty();
    update(id, "delay", 0).ok();
    assertThat(text(queue.claimOne(), "payload")).isEqualTo("right");
  }

  @Test
  void jobsThatHaveGrownStillFitAClaimsReply() {
    List<String> ids = queue.fill(6);
    ids.forEach(id -> update(id, "payload", "x".repeat(1_000_000)).ok());
    Reply claim = server.send("claim", queue.claimRequest("limit", 6));
    assertThat(claim.body().getBytes(UTF_8).length).isBetween(1_000_000, 5 << 20);
  }

  @Test
  void otherJobsAndBadChangesAreRefused() {
    String id = queue.enqueue();
    update(id).assertInvalid("payload", "priority");
    update(id, "delay", 0, "runAt", "2027-01-01T00:00:00Z").assertInvalid("delay");
    update(id, "maxAttempts", 0).assertInvalid("maxAttempts");
    update("999999999999", "priority", 1).assertProblem(404, "not_found");
    JsonNode job = queue.claimOne();
    update(id, "priority", 1).assertProblem(409, "wrong_state", "running");
    queue.complete(job);
    update(id, "priority", 1).assertProblem(409, "wrong_state", "completed");

    server.call("start-workflow", "name", queue.name(), "steps", arr(queue.request("name", "a")));
    update(ids(queue.jobs()).get(0), "priority", 1).assertProblem(409, "wrong_state", "workflow");
  }

  @Test
  void aChangeThatWaitedForADebounceAppliesToItsResult() {
    String id = queue.enqueue("key", "k", "keyUntil", "started");
    try (Sql caller = Shared.database().begin()) {
      caller.execute(
          "select dibs.enqueue_keyed(?, '2', key => 'k', replace => true)", queue.name());
      var change = server.sendAsync("update-job", obj("id", id, "priority", 9));
      assertStillWaiting(change);
      caller.commit();
      change.join().ok();
    }
    assertThat(text(queue.job(id), "priority")).isEqualTo("9");
    assertThat(text(queue.claimOne("limit", 2), "payload")).isEqualTo("2");
  }

  @Test
  void aChangeThatRacesAClaimIsSeenByItOrRefused() {
    for (int round = 0; round < 25; round++) {
      String id = queue.enqueue("payload", "old");
      List<Reply> replies =
          Race.of(
              2,
              i ->
                  i == 0
                      ? update(id, "payload", "new")
                      : Shared.b().send("claim", queue.claimRequest()));
      JsonNode claimed = replies.get(1).ok().at("/jobs/0");
      JsonNode job = claimed.isMissingNode() ? queue.claimOne() : claimed;
      assertThat(replies.get(0).status()).isIn(200, 409);
      assertThat(text(job, "payload")).isEqualTo(replies.get(0).status() == 200 ? "new" : "old");
    }
  }

  @Test
  void aRetryKeepsCheckpointsUnlessItIsFreshAndOnlyGetJobShowsThem() {
    String id = queue.enqueue();
    JsonNode job = queue.claimOne();
    queue.send("checkpoint", job, "name", "charged", "value", 7).ok();
    queue.send("set-progress", job, "progress", obj("done", 1)).ok();
    assertThat(queue.jobs().get(0).get("progress")).isEqualTo(obj("done", 1));
    assertThat(queue.jobs().get(0).has("checkpoints")).isFalse();
    server.send("retry-job", "id", id, "fresh", true).assertProblem(409, "wrong_state");
    queue.fail(job, "retry", false);

    server.call("retry-job", "id", id);
    assertThat(queue.job(id).get("checkpoints")).isEqualTo(obj("charged", 7));
    assertThat(queue.job(id).get("progress")).isEqualTo(obj("done", 1));
    JsonNode second = queue.claimOne();
    assertThat(queue.job(id).has("progress")).isFalse();
    queue.fail(second, "retry", false);
    server.call("retry-job", "id", id, "fresh", true);
    assertThat(queue.job(id).has("checkpoints")).isFalse();
    assertThat(queue.claimOne().has("checkpoints")).isFalse();
  }

  @Test
  void aRetriedJobTakesItsKeyBackOnceTheNewerHolderHasLetGo() {
    String older = queue.enqueue("key", "k", "keyUntil", "ended");
    queue.fail(queue.claimOne(), "retry", false);
    String newer = queue.enqueue("key", "k", "keyUntil", "ended");
    queue.complete(queue.claimOne());

    server.call("retry-failed", queue.request("search", "k"));
    assertThat(queue.enqueue("key", "k")).isEqualTo(older).isNotEqualTo(newer);
  }

  private Reply update(String id, @Nullable Object... fields) {
    return server.send("update-job", obj(fields).put("id", id));
  }
}
