package dev.dibs.job.admin;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Race;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.DatabaseClock;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CancelAndRetryIT {
  private final Client server = Shared.a();
  private final TestQueue queue = TestQueue.create();

  @Test
  void cancelEndsAWaitingOrFailedJobAndCanBeRepeated() {
    String failed = failedJob();
    for (String id : List.of(queue.enqueue(), queue.enqueue("delay", "1h"), failed, failed)) {
      assertThat(server.call("cancel-job", "id", id))
          .isEqualTo(obj("id", id, "state", "cancelled"));
      assertThat(queue.state(id)).isEqualTo("cancelled");
    }
    assertThat(queue.claim()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"complete,completed", "fail,cancelled", "release,cancelled", "expire,cancelled"})
  void aRunningJobIsAskedToStopAndOnlyCompleteStillWins(String ending, String state) {
    String id = queue.enqueue();
    JsonNode job = queue.claimOne();
    assertThat(text(server.call("cancel-job", "id", id), "state")).isEqualTo("running");
    JsonNode claim = queue.heartbeat(job, "lease", "100ms");
    assertThat(text(claim, "cancelRequested")).isEqualTo("true");

    if (ending.equals("expire")) {
      DatabaseClock.shared().awaitExpiry(claim);
    } else {
      assertThat(text(queue.send(ending, job).ok(), "state")).isEqualTo(state);
    }
    assertThat(queue.claim()).isEmpty();
    assertThat(queue.state(id)).isEqualTo(state);
  }

  @Test
  void cancelLeavesACompletedJobCompleted() {
    String id = queue.enqueue();
    queue.complete(queue.claimOne());
    server.send("cancel-job", "id", id).assertProblem(409, "wrong_state", "completed");
    assertThat(queue.state(id)).isEqualTo("completed");
  }

  @Test
  void aCancelThatRacesAClaimIsNeverLost() {
    for (int round = 0; round < 60; round++) {
      String id = queue.enqueue();
      List<JsonNode> replies =
          Race.of(
              2,
              i ->
                  i == 0
                      ? server.call("cancel-job", "id", id)
                      : Shared.b().call("claim", queue.claimRequest()));
      List<JsonNode> claimed = list(replies.get(1).path("jobs"));
      assertThat(text(replies.get(0), "state"))
          .isEqualTo(claimed.isEmpty() ? "cancelled" : "running");
      claimed.forEach(queue::release);
      assertThat(queue.state(id)).isEqualTo("cancelled");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"fail", "release"})
  void aCancelThatRacesAnEndingIsNeverLost(String ending) {
    queue.fill(50);
    for (JsonNode job : queue.claim("limit", 50)) {
      Race.of(
          2,
          i ->
              i == 0
                  ? server.call("cancel-job", "id", job.get("id"))
                  : queue.via(1).send(ending, job).ok());
    }
    assertThat(queue.jobs("state", "cancelled")).hasSize(50);
  }

  @Test
  void aRetriedJobGetsAFreshAllowanceWhileItsAttemptsKeepCounting() {
    String id = queue.enqueue("maxAttempts", 2);
    List<String> history = new ArrayList<>();
    for (int allowance = 0; allowance < 2; allowance++) {
      for (int attempt = 0; attempt < 2; attempt++) {
        JsonNode job = queue.claimOne();
        history.add(text(job, "attempt") + " " + text(queue.fail(job, "retryIn", 0), "state"));
      }
      assertThat(server.call("retry-job", "id", id)).isEqualTo(obj("id", id, "state", "waiting"));
    }
    assertThat(history).containsExactly("1 waiting", "2 failed", "3 waiting", "4 failed");
  }

  @Test
  void aRetriedJobKeepsItsAllowanceHoweverItEnds() {
    List<String> ids = queue.fill(4, i -> obj("maxAttempts", 3));
    queue.claim("limit", 4).forEach(job -> queue.fail(job, "retry", false));
    server.call("retry-failed", "queue", queue.name());

    List<JsonNode> held = queue.claim("limit", 3);
    queue.complete(held.get(0));
    queue.fail(held.get(1), "retry", false);
    queue.release(held.get(2), "delay", "1h");
    server.call("cancel-job", "id", text(held.get(2), "id"));

    assertThat(ids).map(id -> text(queue.job(id), "maxAttempts")).containsOnly("4");
  }

  @Test
  void aCancelledJobFallsDueWhenItWouldHaveOrElseNow() {
    String snoozed = queue.enqueue();
    queue.release(queue.claimOne(), "delay", "10d");
    String stopping = queue.enqueue();
    JsonNode held = queue.claimOne();
    String later = queue.enqueue("delay", "30d");
    String due = queue.enqueue();
    List<JsonNode> dueAt = List.of(queue.job(snoozed).get("runAt"), queue.job(later).get("runAt"));
    server.call("cancel-jobs", queue.request());
    queue.release(held, "delay", "5d");

    server.call("retry-job", "id", later);
    server.call("retry-failed", queue.request("state", "cancelled"));

    assertThat(List.of(snoozed, later)).map(id -> queue.job(id).get("runAt")).isEqualTo(dueAt);
    assertThat(queue.state(stopping)).isEqualTo("waiting");
    assertThat(ids(queue.claim("limit", 9))).containsExactly(due);
  }

  @Test
  void aRetriedJobForgetsThatItWasAskedToStop() {
    String id = queue.enqueue();
    JsonNode job = queue.claimOne();
    server.call("cancel-job", "id", id);
    queue.release(job);
    server.call("retry-job", "id", id);

    JsonNode again = queue.claimOne();
    assertThat(again.get("attempt").asInt()).isEqualTo(1);
    assertThat(text(queue.heartbeat(again), "cancelRequested")).isEqualTo("false");
  }

  @Test
  void onlyAFailedOrCancelledJobCanBeRetried() {
    String id = queue.enqueue();
    server.send("retry-job", "id", id).assertProblem(409, "wrong_state", "waiting");
    JsonNode job = queue.claimOne();
    server.send("retry-job", "id", id).assertProblem(409, "wrong_state", "running");
    queue.complete(job);
    server.send("retry-job", "id", id).assertProblem(409, "wrong_state", "completed");
  }

  @Test
  void ofRacingRetriesOneCounts() {
    String id = failedJob();
    List<Reply> replies = Race.of(20, i -> Shared.instance(i).send("retry-job", "id", id));
    assertThat(replies)
        .filteredOn(reply -> !reply.code().equals("wrong_state"))
        .map(Reply::status)
        .containsExactly(200);
    assertThat(ids(queue.claim("limit", 10))).containsExactly(id);
  }

  @Test
  void retryFailedTakesOnlyItsQueuesFailedJobsABoundedNumberACall() {
    TestQueue other = TestQueue.create();
    String elsewhere = other.enqueue();
    other.fail(other.claimOne(), "retry", false);
    String cancelled = queue.enqueue();
    server.call("cancel-job", "id", cancelled);
    queue.fill(1200, i -> obj("maxAttempts", 1));
    queue.claim("limit", 1000, "lease", "100ms");
    queue.claim("limit", 1000, "lease", "100ms");
    eventually()
        .until(
            () -> queue.claim().isEmpty() && queue.listed().at("/counts/failed").asInt() == 1200);

    JsonNode first = server.call("retry-failed", queue.request());
    assertThat(first)
        .isEqualTo(obj("retried", 1000, "more", true, "cursor", first.get("cursor").asText()));
    assertThat(server.call("retry-failed", queue.request()))
        .isEqualTo(obj("retried", 200, "more", false, "cursor", null));
    assertThat(queue.listed().at("/counts/waiting").asInt()).isEqualTo(1200);
    assertThat(queue.state(cancelled)).isEqualTo("cancelled");
    assertThat(queue.state(elsewhere)).isEqualTo("failed");
  }

  @ParameterizedTest
  @ValueSource(strings = {"999999999999", "99999999999999999999999", "-1", "nonsense", "1.5", "'"})
  void aMadeUpIdIsNotFound(String id) {
    for (String function : List.of("get-job", "cancel-job", "retry-job")) {
      server.send(function, "id", id).assertProblem(404, "not_found");
    }
  }

  private String failedJob() {
    queue.enqueue();
    return text(queue.fail(queue.claimOne(), "retry", false), "id");
  }
}
