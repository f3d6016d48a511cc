package dev.dibs.job.admin;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.assertStillWaiting;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class WaitingReadIT {
  private static final Duration BEFORE_THE_WAIT_IS_OVER = Duration.ofSeconds(20);

  private final TestQueue queue = TestQueue.create();

  @Test
  void aReadWaitsThroughAFailedAttemptAndAnswersWhenTheJobEndsElsewhere() {
    queue.enqueue("key", "k");
    var read = Shared.b().sendAsync("get-job", queue.request("key", "k", "wait", "25s"));
    queue.fail(queue.claimOne(), "retryIn", 0);
    String receipt = text(queue.claimOne(), "receipt");
    assertStillWaiting(read);

    Shared.database().execute("select dibs.complete(?, '42')", receipt);
    assertThat(read).succeedsWithin(BEFORE_THE_WAIT_IS_OVER);
    assertThat(text(read.join().ok(), "result")).isEqualTo("42");
  }

  @Test
  void farMoreReadsWaitThanThereAreConnectionsAndEachGetsItsOwnJob() {
    List<String> ids = queue.fill(100);
    List<CompletableFuture<Reply>> reads = ids.stream().map(WaitingReadIT::waitFor).toList();
    List<JsonNode> jobs = queue.claim("limit", 99);
    for (JsonNode job : jobs) {
      queue.complete(job, "result", job.get("payload"));
    }
    for (int i = 0; i < 99; i++) {
      assertThat(reads.get(i).join().ok().get("result").asInt(-1)).isEqualTo(i);
    }

    assertStillWaiting(reads.get(99));
    Shared.b().call("cancel-job", "id", ids.get(99));
    assertThat(text(reads.get(99).join().ok(), "state")).isEqualTo("cancelled");
    assertThat(waitFor(ids.get(99))).succeedsWithin(BEFORE_THE_WAIT_IS_OVER);
  }

  @Test
  void whenTheWaitIsOverTheJobComesAsItIs() {
    String id = queue.enqueue();
    long start = System.nanoTime();
    JsonNode job = Shared.a().call("get-job", "id", id, "wait", "200ms");
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(190));
    assertThat(text(job, "state")).isEqualTo("waiting");

    Shared.a().send("get-job", "id", id, "wait", "26s").assertInvalid("wait");
    Shared.a().send("get-job", "id", "999999999999", "wait", "25s").assertProblem(404, "not_found");
  }

  private static CompletableFuture<Reply> waitFor(String id) {
    return Shared.a().sendAsync("get-job", obj("id", id, "wait", "25s"));
  }
}
