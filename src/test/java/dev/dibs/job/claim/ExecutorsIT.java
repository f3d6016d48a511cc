package dev.dibs.job.claim;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.job.SlowClaims;
import dev.dibs.testing.Background;
import dev.dibs.testing.Metrics;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ExecutorsIT {
  private final TestQueue queue = TestQueue.create();

  @Test
  void reapExecutorEndsItsClaimsAndNoOthers() {
    queue.fill(2);
    queue.enqueue("maxAttempts", 1);
    queue.enqueue();
    List<JsonNode> gone = queue.claim("limit", 3);
    JsonNode kept = queue.claimOne("executor", Shared.name("other"));

    assertThat(Shared.a().call("reap-executor", "executor", queue.executor()))
        .isEqualTo(obj("reaped", 3, "more", false));
    assertThat(ids(gone)).map(queue::state).containsExactly("waiting", "waiting", "failed");
    assertThat(queue.job(text(gone.get(0), "id")).at("/attempts/0/outcome").asText())
        .isEqualTo("timed_out");
    queue.send("complete", gone.get(0)).assertProblem(409, "claim_lost");
    queue.complete(kept);
    queue.fail(queue.claimOne());

    Metrics metrics = Metrics.of(Shared.a());
    assertThat(
            Stream.of("timed_out", "completed", "failed")
                .map(
                    outcome ->
                        metrics.value(
                            "dibs_attempts_total", "queue", queue.name(), "outcome", outcome)))
        .containsExactly(3.0, 1.0, 1.0);
  }

  /** A claim of 200 jobs always leaves a mark, from which later claims count. */
  @Test
  void claimsFromBeforeAMarkStillCountAndAreStillRepeated() {
    queue.fill(900);
    JsonNode old = queue.claimOne("requestId", "old");
    List<JsonNode> many = queue.claim("limit", 200, "maxHeld", 300);
    assertThat(
            Shared.database()
                .number("select count(*) from dibs.claim_mark where holder = ?", queue.executor()))
        .isOne();
    many.subList(0, 10).forEach(queue::release);

    assertThat(queue.claim("limit", 1000, "maxHeld", 900)).hasSize(709);
    assertThat(queue.claimOne("requestId", "old")).isEqualTo(old);
    queue.fill(5);
    assertThat(queue.claim("limit", 5, "maxHeld", 902)).hasSize(2);
  }

  @Test
  void aMarkMissesNoClaimThatWasStillUncommitted() {
    TestQueue slow = TestQueue.create();
    slow.fill(10);
    queue.fill(300);
    SlowClaims.during(
        slow,
        () -> {
          var uncapped =
              Background.supply(() -> slow.claim("executor", queue.executor(), "limit", 10));
          eventually()
              .until(
                  () ->
                      uncapped.isDone()
                          || Shared.database()
                                  .number(
                                      "select count(*) from pg_stat_activity where wait_event = 'PgSleep'")
                              > 0);
          assertThat(queue.via(1).claim("limit", 200, "maxHeld", 500)).hasSize(200);
          assertThat(uncapped.join()).hasSize(10);
        });
    assertThat(queue.claim("limit", 50, "maxHeld", 215)).hasSize(5);
  }

  @Test
  void aDueJobIsFoundBelowThousandsOfPrioritiesThatAreNotDue() {
    queue.fill(1500, i -> obj("priority", i + 1, "delay", "1h", "group", i % 2 == 0 ? "g" : null));
    String low = queue.enqueue();
    String middle = queue.enqueue("priority", 1200);
    assertThat(ids(queue.claim("limit", 9))).containsExactly(middle, low);
  }
}
