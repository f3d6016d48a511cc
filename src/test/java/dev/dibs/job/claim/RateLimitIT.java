package dev.dibs.job.claim;

import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.database.DatabaseClock.instant;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Race;
import dev.dibs.testing.TestQueue;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class RateLimitIT {
  private final TestQueue queue = TestQueue.create();

  @Test
  void sixteenGreedyWorkersNeverExceedAWindowAndGetNineTenthsOfTheAllowance() {
    queue.set("rateLimit", obj("count", 20, "per", "1s"));
    queue.fill(1000);
    Duration lease = Duration.ofHours(1);
    List<Instant> claimedAt = new CopyOnWriteArrayList<>();

    Race.run(
        16,
        worker -> {
          while (span(claimedAt).toSeconds() < 10 && !Thread.currentThread().isInterrupted()) {
            for (JsonNode job :
                queue
                    .via(worker)
                    .claim("limit", 3, "lease", lease, "wait", worker % 4 == 0 ? "20ms" : "1s")) {
              claimedAt.add(instant(job, "leaseUntil").minus(lease));
            }
          }
        });

    List<Instant> times = claimedAt.stream().sorted().toList();
    for (int i = 20; i < times.size(); i++) {
      assertThat(Duration.between(times.get(i - 20), times.get(i)))
          .isGreaterThanOrEqualTo(Duration.ofSeconds(1));
    }
    Instant end = times.get(0).plusSeconds(10);
    assertThat(times).filteredOn(end::isAfter).hasSizeBetween(180, 200);
  }

  @Test
  void racingClaimsGetExactlyTheAllowance() {
    for (int round = 0; round < 5; round++) {
      TestQueue limited = TestQueue.create("rateLimit", obj("count", 10, "per", "1h"));
      limited.fill(200);
      assertThat(Race.of(40, i -> limited.via(i).claim("limit", 3)))
          .flatMap(jobs -> jobs)
          .hasSize(10);
    }
  }

  @Test
  void everyClaimCountsHoweverItEndsAndEmptyOnesDoNot() {
    queue.set("rateLimit", obj("count", 3, "per", "1h"));
    assertThat(queue.claim("limit", 10)).isEmpty();
    queue.enqueue();
    queue.release(queue.claimOne("limit", 10));
    queue.fail(queue.claimOne("limit", 10), "retryIn", 0);
    queue.fill(5);
    JsonNode reply = queue.complete(queue.claimOne("limit", 10), "next", queue.claimRequest());
    assertThat(list(reply.path("next"))).isEmpty();
  }

  @Test
  void aRepeatedRequestIdCostsNoAllowance() {
    queue.set("rateLimit", obj("count", 2, "per", "1h"));
    queue.fill(5);
    assertThat(queue.claimOne("requestId", "r")).isEqualTo(queue.claimOne("requestId", "r"));
    assertThat(queue.claim("limit", 10)).hasSize(1);
  }

  @Test
  void aChangedLimitCountsTheClaimsAlreadyInTheWindow() {
    queue.set("rateLimit", obj("count", 3, "per", "1h"));
    queue.fill(20);
    assertThat(queue.claim("limit", 10)).hasSize(3);
    queue.set("rateLimit", obj("count", 5, "per", "1h"));
    assertThat(queue.claim("limit", 10)).hasSize(2);
    queue.set("rateLimit", obj("count", 4, "per", "2h"));
    assertThat(queue.claim("limit", 10)).isEmpty();
    queue.set("rateLimit", null);
    assertThat(queue.claim("limit", 10)).hasSize(10);
  }

  @Test
  void aTickDoesNotPruneTheWindowAway() {
    queue.set("rateLimit", obj("count", 2, "per", "1h"));
    queue.fill(5);
    queue.complete(queue.claimOne());
    queue.complete(queue.claimOne());
    queue.server().call("tick");
    assertThat(queue.claim()).isEmpty();
  }

  private static Duration span(List<Instant> times) {
    return times.isEmpty()
        ? Duration.ZERO
        : Duration.between(times.get(0), times.get(times.size() - 1));
  }
}
