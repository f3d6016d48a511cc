package dev.dibs.job.ending;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.raw;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.eventually;
import static dev.dibs.testing.database.DatabaseClock.instant;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Race;
import dev.dibs.testing.Reply;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.DatabaseClock;
import dev.dibs.testing.database.Sql;
import java.util.List;
import org.junit.jupiter.api.Test;

class CheckpointsIT {
  private final TestQueue queue = TestQueue.create();

  @Test
  void theFirstValueStandsAndReachesTheNextAttempt() {
    queue.enqueue();
    JsonNode first = queue.claimOne();
    assertThat(first.has("checkpoints")).isFalse();
    assertThat(save(first, "a\"", raw("1.50")).body())
        .isEqualTo("{\"value\":1.50,\"created\":true}");
    assertThat(save(first, "a\"", 2).body()).isEqualTo("{\"value\":1.50,\"created\":false}");
    assertThat(save(first, "b", null).ok()).isEqualTo(obj("value", null, "created", true));
    queue.fail(first, "retryIn", 0);

    save(first, "c", 3).assertProblem(409, "claim_lost");
    queue.enqueue();
    assertThat(text(queue.claim("limit", 2).get(0), "checkpoints"))
        .isEqualTo("{\"a\\\"\":1.50,\"b\":null}");
  }

  @Test
  void aJobKeepsAThousandOfOneMebibyteTogether() {
    queue.fill(2);
    JsonNode many = queue.claimOne();
    Shared.database()
        .execute(
            "select dibs.checkpoint(?, 'n' || n) from generate_series(1, 1000) n",
            text(many, "receipt"));
    save(many, "more", 1).assertProblem(413, "too_large", "1000");
    save(many, "n7", 1).ok();

    JsonNode large = queue.claimOne();
    save(large, "a", "x".repeat(600_000)).ok();
    save(large, "b", "x".repeat(600_000)).assertProblem(413, "too_large", "1 MiB");
  }

  @Test
  void theyCountTowardAClaimsReply() {
    queue.fill(7);
    for (JsonNode job : queue.claim("limit", 7)) {
      save(job, "a", "x".repeat(1_000_000)).ok();
      queue.release(job);
    }
    assertThat(queue.claim("limit", 7)).hasSize(4);
  }

  @Test
  void anOpenOneHoldsOffAReapButNoHeartbeat() {
    String id = queue.enqueue();
    JsonNode job = queue.claimOne();
    try (Sql open = Shared.database().begin()) {
      assertThat(open.text("select dibs.checkpoint(?, 'a', 1)", text(job, "receipt")))
          .isEqualTo("t");
      JsonNode shortened = queue.heartbeat(job, "lease", "100ms");
      assertThat(instant(shortened, "leaseUntil")).isBefore(instant(job, "leaseUntil"));
      DatabaseClock.shared().awaitExpiry(shortened);
      Shared.a().call("reap");
      assertThat(queue.state(id)).isEqualTo("running");
      open.commit();
    }
    assertThat(queue.claimOne().get("checkpoints")).isEqualTo(obj("a", 1));
  }

  @Test
  void oneThatRacesAReapIsSeenByTheNextAttemptOrRefused() {
    for (int round = 0; round < 20; round++) {
      queue.enqueue();
      JsonNode job = queue.claimOne();
      List<Object> outcomes =
          Race.of(
              3,
              caller -> {
                if (caller > 0) {
                  Reply reply = queue.via(caller).send("checkpoint", job, "name", "a");
                  return reply.status() == 200 ? text(reply.json(), "created") : reply.code();
                }
                eventually()
                    .until(
                        () ->
                            !Shared.a()
                                .call("reap-executor", "executor", queue.executor())
                                .get("more")
                                .asBoolean());
                return queue.claimOne();
              });
      JsonNode next = (JsonNode) outcomes.get(0);
      assertThat(outcomes.subList(1, 3))
          .isSubsetOf("true", "false", "claim_lost")
          .filteredOn("true"::equals)
          .hasSize(next.path("checkpoints").size());
      queue.complete(next);
    }
  }

  @Test
  void progressIsKeptForTheAttemptAndTellsOfACancel() {
    String id = queue.enqueue();
    JsonNode job = queue.claimOne("requestId", "r");
    assertThat(queue.send("set-progress", job, "progress", obj("rows", 5)).ok())
        .isEqualTo(obj("cancelRequested", false));
    assertThat(queue.claimOne("requestId", "r").get("progress")).isEqualTo(obj("rows", 5));
    queue.send("set-progress", job).assertInvalid("progress is required");
    queue
        .send("set-progress", job, "progress", "x".repeat(4095))
        .assertProblem(413, "too_large", "progress");
    Shared.a().call("cancel-job", "id", id);
    assertThat(queue.send("set-progress", job, "progress", 1).ok())
        .isEqualTo(obj("cancelRequested", true));
    queue.complete(job);
    queue.send("set-progress", job, "progress", 2).assertProblem(409, "claim_lost");
  }

  private Reply save(JsonNode job, String name, Object value) {
    return queue.send("checkpoint", job, "name", name, "value", value);
  }
}
