package dev.dibs.job.enqueue;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.arrayOf;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Trees.texts;
import static dev.dibs.testing.database.DatabaseClock.instant;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.DatabaseClock;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EnqueueIT {
  private final Client server = Shared.a();
  private final TestQueue queue = TestQueue.create();

  @Test
  void aJobEnqueuedOnOneInstanceIsClaimedOnTheOtherWithItsFields() {
    JsonNode request =
        queue.request("payload", obj("to", "a@example.com"), "key", "k", "group", "g");
    JsonNode reply = server.call("enqueue", request);
    assertThat(reply).isEqualTo(obj("id", text(reply, "id"), "created", true, "state", "waiting"));

    JsonNode job = queue.via(1).claimOne();
    assertThat(job.get("id")).isEqualTo(reply.get("id"));
    for (String field : List.of("queue", "payload", "key", "group")) {
      assertThat(job.get(field)).isEqualTo(request.get(field));
    }
    assertThat(job.path("attempt").asInt()).isEqualTo(1);
    assertThat(job.path("maxAttempts").asInt()).isEqualTo(5);
    assertThat(queue.state(text(job, "id"))).isEqualTo("running");
  }

  @Test
  void aJobNeedsOnlyAQueue() {
    queue.enqueue();
    JsonNode job = queue.claimOne();
    assertThat(text(job, "payload")).isEqualTo("null");
    assertThat(List.of("key", "group", "scheduledFor", "workflow")).noneMatch(job::hasNonNull);
  }

  @Test
  void aBatchRepliesInRequestOrderAcrossQueues() {
    TestQueue other = TestQueue.create();
    JsonNode jobs = arrayOf(1000, i -> (i % 3 == 0 ? other : queue).request("payload", i));
    List<String> ids = texts(server.call("enqueue-batch", "jobs", jobs).path("jobs"), "id");

    assertThat(Stream.of(queue, other).flatMap(each -> each.claim("limit", 1000).stream()))
        .hasSize(1000)
        .allSatisfy(
            job -> assertThat(text(job, "id")).isEqualTo(ids.get(job.get("payload").asInt())));
  }

  @Test
  void aBatchWithOneBadItemWritesNothingAndNamesTheItem() {
    JsonNode jobs = arrayOf(5, i -> queue.request("delay", i == 3 ? "soon" : "1s"));
    server.send("enqueue-batch", "jobs", jobs).assertInvalid("jobs[3].delay");
    assertThat(queue.jobs()).isEmpty();
  }

  @Test
  void aDelayedJobIsNotClaimedBeforeItIsDue() {
    queue.enqueue("delay", "1h", "priority", 9);
    queue.enqueue("runAt", "2999-01-01T00:00:00+02:00", "priority", 9);
    String past = queue.enqueue("runAt", "2001-01-01T00:00:00Z");
    assertThat(ids(queue.claim("limit", 10))).containsExactly(past);
  }

  @Test
  void aDelayCountsFromTheDatabasesTimeAndRunAtComesBackInUtc() {
    DatabaseClock.shared()
        .assertAhead(
            Duration.ofMinutes(90), "runAt", () -> queue.job(queue.enqueue("delay", "1h30m")));
    JsonNode job = queue.job(queue.enqueue("runAt", "2999-01-01T02:00:00+02:00"));
    assertThat(text(job, "runAt")).endsWith("Z");
    assertThat(instant(job, "runAt")).isEqualTo("2999-01-01T00:00:00Z");
  }

  @Test
  void aJobsOwnMaxAttemptsOverridesItsQueues() {
    queue.set("maxAttempts", 7);
    queue.enqueue();
    queue.enqueue("maxAttempts", 2);
    assertThat(queue.claim("limit", 2))
        .map(job -> job.path("maxAttempts").asInt())
        .containsExactly(7, 2);
  }
}
