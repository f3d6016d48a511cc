package dev.dibs.job.queue;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.json;
import static dev.dibs.testing.Trees.list;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.testing.Race;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.Sql;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PolicyChangeIT {
  private final TestQueue queue = TestQueue.create();

  @ParameterizedTest
  @ValueSource(strings = {"concurrency", "executorConcurrency", "groupConcurrency"})
  void aCapThatIsSetChangedOrRemovedBindsTheNextClaim(String cap) {
    queue.fill(20, i -> obj("group", "g"));
    TestQueue elsewhere = queue.via(1);
    List<JsonNode> held = elsewhere.claim("limit", 3);

    queue.set(cap, 2);
    queue.complete(held.get(0));
    assertThat(elsewhere.claim("limit", 20)).isEmpty();
    queue.set(cap, 5);
    assertThat(elsewhere.claim("limit", 20)).hasSize(3);
    queue.set(cap, null);
    assertThat(elsewhere.claim("limit", 20)).hasSize(14);
  }

  @Test
  void fifoThatIsSetWhileJobsRunWaitsForThemAll() {
    List<String> ids = queue.fill(5, i -> obj("group", "g"));
    List<JsonNode> held = queue.claim("limit", 2);
    queue.set("fifo", true);

    queue.complete(held.get(0));
    assertThat(queue.claim("limit", 10)).isEmpty();
    queue.complete(held.get(1));
    assertThat(ids(queue.claim("limit", 10))).containsExactly(ids.get(2));
    queue.set("fifo", false);
    assertThat(ids(queue.claim("limit", 10))).isEqualTo(ids.subList(3, 5));
  }

  @Test
  void fifoThatIsSetAfterAFailureHoldsThatGroup() {
    queue.fill(2, i -> obj("group", "g"));
    queue.fail(queue.claimOne(), "retry", false);
    queue.set("fifo", true);
    assertThat(queue.claim()).isEmpty();
    assertThat(text(queue.listed(), "heldGroups")).isEqualTo("1");
  }

  @Test
  void aJobWhoseTransactionSpansThePolicyChangeIsNotStranded() {
    try (Sql producer = Shared.database().begin()) {
      producer.execute(
          "select dibs.enqueue(?, '{}', group_name => 'g') from generate_series(1, 3)",
          queue.name());
      queue.set("groupConcurrency", 2);
      assertThat(queue.claim()).isEmpty();
      producer.commit();
    }
    assertThat(queue.claim("limit", 10)).hasSize(2);
  }

  @Test
  void aCapThatIsSetAmidClaimsIsNeverExceededByLaterOnes() {
    for (int round = 0; round < 10; round++) {
      TestQueue busy = TestQueue.create();
      busy.fill(100);
      Race.run(
          9,
          i -> {
            if (i == 4) {
              busy.set("concurrency", 12);
            } else {
              busy.via(i).claim();
            }
          });
      Race.run(16, i -> busy.via(i).claim());
      assertThat(busy.jobs("state", "running")).hasSize(12);
    }
  }

  @Test
  void policiesThatKeepChangingUnderProducersAndWorkersStrandNoJob() {
    List<JsonNode> policies =
        list(
            json(
                """
            [{groupConcurrency: 2}, {fifo: true}, {order: 'newest'}, {fifo: false},
             {groupConcurrency: null}, {concurrency: 5}, {fifo: true}, {order: 'oldest'},
             {fifo: null, concurrency: null}]
            """));
    AtomicInteger unfinished = new AtomicInteger(400);
    Race.run(
        9,
        caller -> {
          TestQueue mine = queue.via(caller);
          Random random = new Random(caller);
          for (int batch = 0; caller < 2 && batch < 40; batch++) {
            mine.fill(
                5, i -> obj("group", i == 0 ? null : "g" + random.nextInt(9), "maxAttempts", 99));
          }
          for (int turn = 0;
              unfinished.get() > 0 && !Thread.currentThread().isInterrupted();
              turn++) {
            if (caller == 2) {
              ObjectNode policy = policies.get(turn % policies.size()).deepCopy();
              mine.server().call("set-queue", policy.put("queue", queue.name()));
            }
            for (JsonNode job : mine.claim("limit", 3, "wait", "20ms")) {
              if (random.nextInt(6) == 0) {
                mine.fail(job, "retryIn", 0);
              } else {
                mine.complete(job);
                unfinished.decrementAndGet();
              }
            }
          }
        });
    assertThat(queue.listed().at("/counts/completed").asInt()).isEqualTo(400);
  }
}
