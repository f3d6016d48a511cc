package dev.dibs.job.ending;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Trees.texts;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Race;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.DatabaseClock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OnFailedIT {
  private final TestQueue dead = TestQueue.create();
  private final TestQueue queue = TestQueue.create("onFailed", dead.name(), "maxAttempts", 1);

  @ParameterizedTest
  @ValueSource(strings = {"fail", "sql", "reap", "reap-executor"})
  void everyWayToFailForGoodEnqueuesOneJob(String way) {
    String id = queue.enqueue("key", "k\"");
    JsonNode job = queue.claimOne("lease", "100ms");
    switch (way) {
      case "fail" ->
          Race.run(4, caller -> queue.via(caller).send("fail", job, "error", "bad \"news\""));
      case "sql" -> Shared.database().execute("select dibs.fail(?, 'bad')", text(job, "receipt"));
      default -> {
        DatabaseClock.shared().awaitExpiry(job);
        Race.run(
            4,
            caller ->
                Shared.instance(caller)
                    .call(way, way.equals("reap") ? obj() : obj("executor", queue.executor())));
      }
    }
    assertThat(dead.claim("limit", 9))
        .map(hook -> hook.get("payload"))
        .containsExactly(
            obj(
                "id",
                id,
                "queue",
                queue.name(),
                "key",
                "k\"",
                "attempt",
                1,
                "error",
                queue.job(id).get("error")));
  }

  @Test
  void aRetryACancelAndTheHooksOwnFailureEnqueueNone() {
    queue.set("onFailed", queue.name());
    String id = queue.enqueue("maxAttempts", 5);
    queue.fail(queue.claimOne(), "retryIn", 0);
    JsonNode running = queue.claimOne();
    Shared.a().call("cancel-job", "id", id);
    queue.fail(running, "retry", false);
    assertThat(queue.jobs()).hasSize(1);

    queue.enqueue();
    queue.fail(queue.claimOne());
    queue.fail(queue.claimOne());
    assertThat(queue.jobs())
        .map(job -> text(job, "state"))
        .containsExactly("failed", "failed", "cancelled");
  }

  @Test
  void sqlFailRaisesUnlessItEndsTheAttemptAndCutsItsError() {
    String id = queue.enqueue("maxAttempts", 2);
    String receipt = text(queue.claimOne(), "receipt");
    String fail = "select dibs.fail(?, repeat('€', 70000), retry_in => '1 hour')";
    assertThat(Shared.database().text(fail, receipt)).isEqualTo(id);
    assertThat(text(queue.job(id), "error")).isEqualTo("€".repeat(65536 / 3));
    assertThat(queue.claim()).isEmpty();
    assertThatThrownBy(() -> Shared.database().text(fail, receipt))
        .hasMessageContaining("claim_lost");
  }

  @Test
  void failedRetentionSparesAJobThatHoldsAFifoGroup() {
    queue.set("failedRetention", "1s", "fifo", true);
    String holding = queue.enqueue("group", "g");
    String plain = queue.enqueue();
    queue.claim("limit", 2).forEach(queue::fail);
    awaitPruned(plain);
    assertThat(queue.state(holding)).isEqualTo("failed");
    queue.set("fifoOnFailure", "skip");
    awaitPruned(holding);
  }

  @Test
  void aRunThatWasCancelledAndThenReleasedShowsItsAttempt() {
    String id = queue.enqueue();
    JsonNode job = queue.claimOne();
    Shared.a().call("cancel-job", "id", id);
    assertThat(text(queue.release(job), "state")).isEqualTo("cancelled");
    assertThat(texts(queue.job(id).get("attempts"), "executor")).containsExactly(queue.executor());
    assertThat(dead.jobs()).isEmpty();
  }

  private void awaitPruned(String id) {
    eventually()
        .until(
            () -> {
              Shared.a().call("tick");
              return Shared.a().send("get-job", "id", id).status() == 404;
            });
  }
}
