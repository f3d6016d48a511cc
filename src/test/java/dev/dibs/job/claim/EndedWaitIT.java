package dev.dibs.job.claim;

import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** A worker behind a gateway cannot end its waiting claim by hanging up. */
class EndedWaitIT {
  private final TestQueue queue = TestQueue.create();

  @Test
  void aRepeatWithNoWaitEndsTheWaitingClaimOnAnotherInstance() throws Exception {
    var waiting = waitingClaim("stop");
    var other = waitingClaim("other");
    assertThat(queue.via(1).claim("requestId", "stop")).isEmpty();
    assertThat(waiting.get(10, TimeUnit.SECONDS)).isEmpty();
    String id = queue.enqueue();
    assertThat(TestQueue.ids(other.get(10, TimeUnit.SECONDS))).containsExactly(id);
  }

  @Test
  void theEndedClaimTakesNoJobThatComesAtOnce() throws Exception {
    for (int round = 0; round < 15; round++) {
      var waiting = waitingClaim("stop " + round);
      queue.via(1).claim("requestId", "stop " + round);
      queue.enqueue();
      assertThat(waiting.get(10, TimeUnit.SECONDS)).isEmpty();
      queue.complete(queue.claimOne());
    }
  }

  @Test
  void aNameThatWasEndedCanWaitAgain() throws Exception {
    var first = waitingClaim("name");
    queue.claim("requestId", "name");
    assertThat(first.get(10, TimeUnit.SECONDS)).isEmpty();
    var again = waitingClaim("name");
    queue.enqueue();
    assertThat(again.get(10, TimeUnit.SECONDS)).hasSize(1);
  }

  private CompletableFuture<List<JsonNode>> waitingClaim(String requestId) {
    var claim = queue.claimWaiting("requestId", requestId);
    String waits =
        "select count(*) from dibs.waiting_claim where executor = ? and request like ? and not ended";
    eventually()
        .until(() -> Shared.database().number(waits, queue.executor(), "%:" + requestId) > 0);
    return claim;
  }
}
