package dev.dibs.job.claim;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Trees.texts;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Race;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.DatabaseClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LeaseIT {
  private final Client server = Shared.a();
  private final DatabaseClock clock = DatabaseClock.shared();
  private final TestQueue queue = TestQueue.create();

  @Test
  void theLeaseIsTheClaimsOwnOrElseTheQueuesOrElseTenMinutes() {
    queue.fill(3);
    clock.assertAhead(Duration.ofMinutes(10), "leaseUntil", queue::claimOne);
    queue.set("lease", "1h");
    clock.assertAhead(Duration.ofHours(1), "leaseUntil", queue::claimOne);
    clock.assertAhead(Duration.ofMinutes(5), "leaseUntil", () -> queue.claimOne("lease", "5m"));
  }

  @Test
  void aHeartbeatRenewsByTheLeaseGivenOrElseTheClaimsOwn() {
    queue.enqueue();
    JsonNode job = queue.claimOne("lease", "5m");
    clock.assertAhead(Duration.ofMinutes(5), "leaseUntil", () -> queue.heartbeat(job));
    clock.assertAhead(Duration.ofHours(2), "leaseUntil", () -> queue.heartbeat(job, "lease", "2h"));
  }

  @Test
  void aHeartbeatAnswersForEachReceiptInRequestOrder() {
    queue.fill(3);
    List<JsonNode> jobs = queue.claim("limit", 3);
    queue.complete(jobs.get(1));
    server.call("cancel-job", "id", jobs.get(2).get("id"));
    List<String> receipts = Stream.of(2, 1, 0, 2).map(i -> text(jobs.get(i), "receipt")).toList();

    JsonNode claims = server.call("heartbeat", "receipts", receipts).path("claims");
    assertThat(texts(claims, "held")).containsExactly("true", "false", "true", "true");
    assertThat(list(claims))
        .map(claim -> claim.path("cancelRequested").asText())
        .containsExactly("true", "", "false", "true");
  }

  @Test
  void aRenewedClaimIsNotReaped() {
    String id = queue.enqueue();
    JsonNode job = queue.claimOne("lease", "100ms");
    queue.heartbeat(job, "lease", "1h");
    clock.awaitExpiry(job);
    reapAll();
    assertThat(queue.claim()).isEmpty();
    assertThat(queue.state(id)).isEqualTo("running");
  }

  @Test
  void aLateCompletionIsAcceptedWhileTheClaimIsUnreaped() {
    queue.enqueue();
    JsonNode job = queue.claimOne("lease", "100ms");
    clock.awaitExpiry(job);
    assertThat(text(queue.complete(job), "state")).isEqualTo("completed");
  }

  @Test
  void anOldReceiptIsLostEvenWhenTheSameExecutorHasTheJobAgain() {
    String id = queue.enqueue();
    JsonNode old = queue.claimOne("lease", "100ms");
    clock.awaitExpiry(old);
    JsonNode fresh = queue.claimOne();
    assertThat(fresh.get("attempt").asInt()).isEqualTo(2);
    JsonNode before = queue.job(id);

    for (String function : List.of("complete", "fail", "release")) {
      queue.send(function, old).assertProblem(409, "claim_lost");
    }
    assertThat(text(queue.heartbeat(old), "held")).isEqualTo("false");
    assertThat(queue.job(id)).isEqualTo(before);

    queue.complete(fresh);
    queue.send("complete", old).assertProblem(409, "claim_lost");
    assertThat(texts(queue.job(id).path("attempts"), "outcome"))
        .containsExactly("timed_out", "completed");
  }

  @Test
  void noCompletionThatRacedAReapAndWasAcceptedIsDeliveredAgain() {
    List<String> all = queue.fill(500);
    List<JsonNode> jobs = queue.claim("limit", 500);
    Set<String> accepted = ConcurrentHashMap.newKeySet();
    // They expire twenty at a time, or the first reap would leave nothing to race for.
    for (int first = 0; first < jobs.size(); first += 20) {
      List<JsonNode> round = jobs.subList(first, first + 20);
      List<String> receipts = round.stream().map(job -> text(job, "receipt")).toList();
      clock.awaitExpiry(
          server.call("heartbeat", "receipts", receipts, "lease", "100ms").at("/claims/19"));
      Race.run(
          22,
          i -> {
            if (i % 11 == 10) {
              Shared.instance(i).call("reap");
              return;
            }
            JsonNode job = round.get(i - i / 11);
            Reply reply = queue.via(i).send("complete", job);
            if (reply.status() == 200) {
              accepted.add(text(job, "id"));
            } else {
              reply.assertProblem(409, "claim_lost");
            }
          });
    }

    List<String> outcomes = new ArrayList<>(accepted);
    outcomes.addAll(ids(queue.claim("limit", 1000)));
    assertThat(outcomes).containsExactlyInAnyOrderElementsOf(all);
    assertThat(ids(queue.jobs("state", "completed"))).containsExactlyInAnyOrderElementsOf(accepted);
  }

  @ParameterizedTest
  @ValueSource(strings = {"claim", "reap", "tick"})
  void anAbandonedJobIsDeliveredMaxAttemptsTimesAndThenFails(String reaper) {
    String id = queue.enqueue("maxAttempts", 3);
    for (int attempt = 1; attempt <= 3; attempt++) {
      JsonNode job = queue.claimOne("lease", "100ms");
      assertThat(job.get("attempt").asInt()).isEqualTo(attempt);
      clock.awaitExpiry(job);
      assertThat(queue.state(id)).isEqualTo("running");
      if (!reaper.equals("claim")) {
        assertThat(server.call(reaper).get("reaped").asInt()).isPositive();
        assertThat(queue.state(id)).isEqualTo(attempt < 3 ? "waiting" : "failed");
      }
    }
    assertThat(queue.claim()).isEmpty();
    JsonNode job = queue.job(id);
    assertThat(text(job, "state")).isEqualTo("failed");
    assertThat(texts(job.path("attempts"), "outcome"))
        .containsExactly("timed_out", "timed_out", "timed_out");
  }

  @Test
  void aClaimAtItsCapReapsItsExecutorsExpiredClaimsInOtherQueues() {
    TestQueue other = TestQueue.create();
    String abandoned = other.enqueue();
    clock.awaitExpiry(other.claimOne("executor", queue.executor(), "lease", "100ms"));
    String id = queue.enqueue();

    assertThat(ids(queue.claim("maxHeld", 1))).containsExactly(id);
    assertThat(other.state(abandoned)).isEqualTo("waiting");
  }

  @Test
  void racingReapsUseUpEachAttemptOnce() {
    reapAll();
    queue.fill(3000);
    List<JsonNode> jobs = new ArrayList<>();
    for (int batch = 0; batch < 3; batch++) {
      jobs.addAll(queue.claim("limit", 1000, "lease", "100ms"));
    }
    clock.awaitExpiry(jobs.get(2999));

    Race.run(6, i -> reapAll());
    for (int batch = 0; batch < 3; batch++) {
      assertThat(queue.claim("limit", 1000))
          .hasSize(1000)
          .allMatch(job -> job.get("attempt").asInt() == 2);
    }
  }

  private void reapAll() {
    eventually().until(() -> !server.call("reap").get("more").asBoolean());
  }
}
