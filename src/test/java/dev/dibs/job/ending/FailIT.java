package dev.dibs.job.ending;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.raw;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Trees.texts;
import static dev.dibs.testing.database.DatabaseClock.instant;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.DatabaseClock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FailIT {
  private final DatabaseClock clock = DatabaseClock.shared();
  private final TestQueue queue = TestQueue.create();

  @Test
  void aJobIsRetriedUntilItsAttemptsRunOutAndKeepsEachError() {
    String id = queue.enqueue("maxAttempts", 3);
    for (int attempt = 1; attempt <= 3; attempt++) {
      JsonNode job = queue.claimOne();
      assertThat(job.get("attempt").asInt()).isEqualTo(attempt);
      JsonNode reply = queue.fail(job, "error", "error " + attempt, "retryIn", 0);
      assertThat(text(reply, "state")).isEqualTo(attempt < 3 ? "waiting" : "failed");
      assertThat(reply.hasNonNull("runAt")).isEqualTo(attempt < 3);
    }
    assertThat(queue.claim()).isEmpty();
    JsonNode job = queue.job(id);
    assertThat(text(job, "error")).isEqualTo("error 3");
    assertThat(texts(job.path("attempts"), "error"))
        .containsExactly("error 1", "error 2", "error 3");
    assertThat(texts(job.path("attempts"), "outcome")).containsOnly("failed");
  }

  @Test
  void retryFalseFailsTheJobAtOnce() {
    String id = queue.enqueue();
    assertThat(text(queue.fail(queue.claimOne(), "retry", false), "state")).isEqualTo("failed");
    assertThat(queue.state(id)).isEqualTo("failed");
  }

  @Test
  void retryInOverridesTheBackoffAndItsMax() {
    queue.enqueue();
    JsonNode job = queue.claimOne();
    clock.assertAhead(Duration.ofHours(3), "runAt", () -> queue.fail(job, "retryIn", "3h"));
    assertThat(queue.claim()).isEmpty();
  }

  @Test
  void theBackoffDoublesWithJitterUpToItsMax() {
    queue.set("maxAttempts", 10, "backoff", obj("initial", "1h", "max", "20h"));
    for (int attempt : List.of(1, 2, 4, 8)) {
      long nominal = Math.min(20, 1L << (attempt - 1)) * 3600;
      List<Long> delays = new ArrayList<>();
      for (int sample = 0; sample < 6; sample++) {
        queue.enqueue();
        delays.add(delayAfter(failUntilAttempt(attempt)).toSeconds());
      }
      assertThat(delays)
          .allSatisfy(
              delay ->
                  assertThat(delay).isBetween(nominal / 2, Math.min(20 * 3600, nominal * 3 / 2)));
      if (attempt < 8) {
        assertThat(Set.copyOf(delays)).as("jitter").hasSizeGreaterThan(1);
      }
    }
  }

  @Test
  void attempt1100HasADelayWithinTheMax() {
    queue.set("maxAttempts", 10_000, "backoff", obj("initial", "1s", "max", "1h"));
    String id = queue.enqueue();
    Shared.database().execute("update dibs.ready set attempts_used = 1097 where job_id = ?", id);
    assertThat(delayAfter(failUntilAttempt(1100)))
        .isBetween(Duration.ofMinutes(30), Duration.ofHours(1));
  }

  @Test
  void aRepeatIsReplayedAndChangesNothing() {
    String id = queue.enqueue();
    JsonNode job = queue.claimOne();
    ObjectNode first = queue.fail(job, "error", "first", "retryIn", "1h").deepCopy();
    JsonNode stored = queue.job(id);

    assertThat(text(first, "replayed")).isEqualTo("false");
    assertThat(queue.fail(job, "error", "second", "retry", false))
        .isEqualTo(first.put("replayed", true));
    assertThat(queue.job(id)).isEqualTo(stored);
    queue.send("complete", job).assertProblem(409, "claim_lost");
  }

  @Test
  void aLateRepeatDoesNotTouchTheNextAttempt() {
    queue.enqueue();
    JsonNode first = queue.claimOne();
    queue.fail(first, "retryIn", 0);
    JsonNode second = queue.claimOne();

    assertThat(text(queue.fail(first), "replayed")).isEqualTo("true");
    assertThat(text(queue.complete(second), "replayed")).isEqualTo("false");
    queue.send("complete", first).assertProblem(409, "claim_lost");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\\u0000", "\\ud800", "\\udc00"})
  void anUnstorableCharacterInTheErrorIsReplaced(String escape) {
    String id = queue.enqueue();
    queue.fail(queue.claimOne(), "retry", false, "error", raw("\"a" + escape + "b😀\""));
    assertThat(queue.state(id)).isEqualTo("failed");
    assertThat(text(queue.job(id), "error")).isEqualTo("a\uFFFDb😀");
  }

  @Test
  void aLongErrorIsCutAt64KiBBetweenCharacters() {
    String id = queue.enqueue();
    queue.fail(queue.claimOne(), "error", "x" + "😀".repeat(500_000));
    String stored = text(queue.job(id), "error");
    assertThat(stored.getBytes(UTF_8).length).isBetween(65_000, 65_536);
    assertThat(stored).startsWith("x😀").endsWith("😀");
  }

  @Test
  void releaseGivesTheJobBackWithoutUsingAnAttempt() {
    String id = queue.enqueue("maxAttempts", 1);
    JsonNode first = queue.claimOne();
    assertThat(queue.release(first)).isEqualTo(obj("id", id, "state", "waiting"));

    JsonNode second = queue.claimOne();
    assertThat(second.get("attempt").asInt()).isEqualTo(1);
    queue.send("release", first).assertProblem(409, "claim_lost");
    queue.send("complete", first).assertProblem(409, "claim_lost");

    clock.assertAhead(
        Duration.ofHours(1),
        "runAt",
        () -> queue.job(text(queue.release(second, "delay", "1h"), "id")));
    assertThat(queue.claim()).isEmpty();
    assertThat(queue.job(id).path("attempts")).isEmpty();
  }

  private JsonNode failUntilAttempt(int attempt) {
    JsonNode job = queue.claimOne();
    while (job.get("attempt").asInt() < attempt) {
      queue.fail(job, "retryIn", 0);
      job = queue.claimOne();
    }
    return job;
  }

  private Duration delayAfter(JsonNode claimed) {
    Instant runAt = instant(queue.fail(claimed), "runAt");
    JsonNode attempts = queue.job(text(claimed, "id")).path("attempts");
    return Duration.between(instant(attempts.get(attempts.size() - 1), "endedAt"), runAt);
  }
}
