package dev.dibs.job.admin;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.arrayOf;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.testing.Client;
import dev.dibs.testing.Race;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.DatabaseClock;
import java.util.List;
import org.junit.jupiter.api.Test;

class PruneIT {
  private final Client server = Shared.a();
  private final DatabaseClock clock = DatabaseClock.shared();
  private final TestQueue queue = TestQueue.create("retention", "1s");

  @Test
  void completedAndCancelledJobsGoAfterTheRetentionAndTheRestStay() {
    List<String> ids = queue.fill(5);
    List<JsonNode> held = queue.claim("limit", 3);
    queue.complete(held.get(0));
    queue.fail(held.get(1), "retry", false);
    server.call("cancel-job", "id", ids.get(3));
    TestQueue longer = TestQueue.create("retention", "1h");
    longer.enqueue();
    longer.complete(longer.claimOne());

    pruneAfterTheRetention();
    assertThat(ids(queue.jobs())).containsExactly(ids.get(4), ids.get(2), ids.get(1));
    assertThat(longer.jobs()).hasSize(1);
    server.send("get-job", "id", ids.get(0)).assertProblem(404, "not_found");
    queue.send("complete", held.get(0)).assertProblem(409, "claim_lost");
  }

  @Test
  void pruningFreesAKeyButNotBeforeItsPeriodEnds() {
    String keyed = queue.enqueue("key", "k");
    String periodic = queue.enqueue("oncePer", "3000d");
    queue.fail(queue.claimOne(), "retryIn", 0);
    queue.claim("limit", 2).forEach(queue::complete);

    pruneAfterTheRetention();
    assertThat(queue.enqueue("key", "k")).isNotEqualTo(keyed);
    assertThat(queue.enqueue("oncePer", "3000d")).isEqualTo(periodic);
    assertThat(
            Shared.database().number("select count(*) from dibs.attempt where job_id = ?", keyed))
        .isZero();
  }

  @Test
  void aKeyWhoseJobIsBeingPrunedStillGivesExactlyOneJob() {
    queue.fill(1000, i -> obj("key", "k" + i));
    List<JsonNode> held = queue.claim("limit", 1000);
    server.call(
        "complete-batch", "jobs", arrayOf(1000, i -> obj("receipt", held.get(i).get("receipt"))));
    clock.awaitPast(clock.now().plusSeconds(1));

    Race.run(
        6,
        i -> {
          if (i % 3 == 0) {
            Shared.instance(i).call("tick");
          } else {
            queue.via(i).fill(1000, n -> obj("key", "k" + n));
          }
        });
    pruneAfterTheRetention();
    List<String> ids = queue.fill(1000, i -> obj("key", "k" + i));
    assertThat(ids(queue.jobs("state", "waiting")).stream().sorted().toList())
        .isEqualTo(ids.stream().sorted().toList());
  }

  private void pruneAfterTheRetention() {
    clock.awaitPast(clock.now().plusSeconds(1));
    eventually().until(() -> !server.call("tick").get("more").asBoolean());
  }
}
