package dev.dibs.job.claim;

import static dev.dibs.testing.TestQueue.ids;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.job.Slots;
import dev.dibs.job.SlowClaims;
import dev.dibs.testing.Race;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.DatabaseClock;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CapsIT {
  private final TestQueue queue = TestQueue.create();

  @Test
  void aHundredSimultaneousClaimsByANewExecutorGetExactlyItsTwoJobs() {
    queue.fill(1000);
    for (int round = 0; round < 4; round++) {
      SlowClaims.during(queue, this::raceAsANewExecutor);
    }
  }

  private void raceAsANewExecutor() {
    String executor = Shared.name("executor");
    IntFunction<List<JsonNode>> claim = i -> queue.via(i).claim("executor", executor, "maxHeld", 2);
    List<JsonNode> held = race(100, claim);
    assertThat(held).hasSize(2);

    queue.complete(held.get(0));
    assertThat(race(100, claim)).hasSize(1);
  }

  @Test
  void maxHeldCountsOverAllQueuesAndInsideOneBatch() {
    List<TestQueue> queues = Stream.generate(TestQueue::create).limit(5).toList();
    queues.forEach(each -> each.fill(100));
    for (int round = 0; round < 5; round++) {
      String executor = Shared.name("executor");
      assertThat(
              race(
                  40,
                  i ->
                      queues
                          .get(i % 5)
                          .via(i)
                          .claim("executor", executor, "maxHeld", 7, "limit", 3)))
          .hasSize(7);
    }
  }

  @Test
  void maxHeldCountsJobsThatWereClaimedWithoutIt() {
    queue.fill(10);
    queue.claim("limit", 3);
    assertThat(queue.claim("limit", 10, "maxHeld", 2)).isEmpty();
    assertThat(queue.claim("limit", 10, "maxHeld", 4)).hasSize(1);
  }

  @Test
  void racingClaimsFillAQueuesConcurrencyExactly() {
    queue.set("concurrency", 7);
    queue.fill(500);
    for (int round = 0; round < 8; round++) {
      List<JsonNode> held = race(40, i -> queue.via(i).claim("executor", executor(i), "limit", 3));
      assertThat(held).hasSize(7);
      held.forEach(queue::complete);
    }
  }

  @Test
  void racingClaimsFillEachExecutorsShareExactly() {
    queue.set("executorConcurrency", 3);
    queue.fill(500);
    TestQueue other = TestQueue.create();
    other.fill(5);
    other.claim("executor", executor(0), "limit", 5);
    for (int round = 0; round < 5; round++) {
      List<List<JsonNode>> replies =
          Race.of(45, i -> queue.via(i).claim("executor", executor(i % 3), "limit", 2));
      int[] held = new int[3];
      for (int i = 0; i < replies.size(); i++) {
        held[i % 3] += replies.get(i).size();
        replies.get(i).forEach(queue::complete);
      }
      assertThat(held).containsExactly(3, 3, 3);
    }
  }

  @Test
  void racingClaimsFillEachGroupExactly() {
    queue.set("groupConcurrency", 2);
    queue.fill(200, i -> obj("group", "g" + i / 50));
    for (int round = 0; round < 8; round++) {
      List<JsonNode> held = race(40, i -> queue.via(i).claim("executor", executor(i), "limit", 3));
      assertThat(held)
          .map(job -> text(job, "group"))
          .containsExactlyInAnyOrder("g0", "g0", "g1", "g1", "g2", "g2", "g3", "g3");
      held.forEach(queue::complete);
    }
  }

  /** Each claim sees another job at the group's front, so no row lock keeps them apart. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void urgentJobsThatArriveAmidClaimsDoNotOverfillTheirGroup(int cap) {
    queue.set("groupConcurrency", cap);
    AtomicInteger priority = new AtomicInteger();
    IntFunction<List<JsonNode>> enqueueAndClaim =
        i -> {
          queue.via(i).enqueue("group", "g", "priority", priority.incrementAndGet());
          return queue.via(i).claim();
        };
    for (int round = 0; round < 3; round++) {
      List<JsonNode> held = new ArrayList<>();
      SlowClaims.during(queue, () -> held.addAll(race(20, enqueueAndClaim)));
      assertThat(held).hasSize(cap);
      held.forEach(queue::complete);
    }
  }

  @Test
  void oneBatchTakesEachGroupsBestJobsInOrderAndAllThatHaveNoGroup() {
    queue.set("groupConcurrency", 2);
    List<String> a = queue.fill(4, i -> obj("group", "a", "priority", i == 3 ? 1 : 0));
    List<String> free = queue.fill(3);
    List<String> b = queue.fill(4, i -> obj("group", "b", "delay", i == 0 ? 3600 : 0));
    assertThat(ids(queue.claim("limit", 100)))
        .containsExactly(
            a.get(3), a.get(0), free.get(0), free.get(1), free.get(2), b.get(1), b.get(2));
  }

  @Test
  void groupsFollowTheQueuesOrder() {
    queue.set("groupConcurrency", 1, "order", "newest");
    List<String> ids =
        queue.fill(4, i -> obj("group", "g" + i % 2, "runAt", "200" + i + "-01-01T00:00:00Z"));
    assertThat(ids(queue.claim("limit", 10))).containsExactly(ids.get(3), ids.get(2));
  }

  @Test
  void aGroupBelongsToItsQueue() {
    TestQueue other = TestQueue.create("groupConcurrency", 1);
    other.enqueue("group", "g");
    other.claimOne();
    queue.set("groupConcurrency", 1);
    queue.enqueue("group", "g");
    assertThat(queue.claim()).hasSize(1);
  }

  @Test
  void theTightestOfCombinedCapsBinds() {
    queue.set("concurrency", 6, "executorConcurrency", 3, "groupConcurrency", 2);
    queue.fill(10, i -> obj("group", "a"));
    assertThat(queue.claim("executor", executor(0), "limit", 10)).as("group").hasSize(2);
    queue.fill(10, i -> obj("group", "g" + i));
    assertThat(queue.claim("executor", executor(0), "limit", 10)).as("executor").hasSize(1);
    assertThat(queue.claim("executor", executor(1), "limit", 10, "maxHeld", 1))
        .as("maxHeld")
        .hasSize(1);
    assertThat(queue.claim("executor", executor(2), "limit", 10)).as("queue").hasSize(2);
  }

  static Stream<Arguments> capsAndEndings() {
    return Stream.of("maxHeld", "concurrency", "executorConcurrency", "groupConcurrency")
        .flatMap(
            cap ->
                Stream.of("complete", "retry", "fail", "release", "expire", "cancel", "sql")
                    .map(ending -> arguments(cap, ending)));
  }

  @ParameterizedTest
  @MethodSource("capsAndEndings")
  void aHeartbeatKeepsASlotTakenAndEveryEndingFreesIt(String cap, String ending) {
    int maxHeld = cap.equals("maxHeld") ? 1 : 100;
    if (maxHeld > 1) {
      queue.set(cap, 1);
    }
    queue.fill(3, i -> obj("group", "g"));
    JsonNode job = queue.claimOne("limit", 3, "maxHeld", maxHeld, "lease", "100ms");
    queue.heartbeat(job, "lease", "1h");
    if (ending.equals("expire")) {
      DatabaseClock.shared().awaitExpiry(job);
    } else if (ending.equals("cancel")) {
      queue.server().call("cancel-job", "id", job.get("id"));
    }
    assertThat(queue.via(1).claim("maxHeld", maxHeld)).isEmpty();

    switch (ending) {
      case "complete" -> queue.complete(job);
      case "retry", "cancel" -> queue.fail(job, "retryIn", "1h");
      case "fail" -> queue.fail(job, "retry", false);
      case "release" -> queue.release(job, "delay", "1h");
      case "expire" -> DatabaseClock.shared().awaitExpiry(queue.heartbeat(job, "lease", "100ms"));
      default -> Shared.database().execute("select dibs.complete(?)", text(job, "receipt"));
    }
    assertThat(queue.via(1).claim("limit", 3, "maxHeld", maxHeld)).hasSize(1);
  }

  @Test
  void busyWorkersNeverExceedAnyCapAndFinishEveryJob() {
    queue.set("concurrency", 9, "executorConcurrency", 4, "groupConcurrency", 2);
    queue.fill(600, i -> obj("group", i % 10 == 0 ? null : "g" + i % 7));
    Slots slots = new Slots();
    AtomicInteger unfinished = new AtomicInteger(600);

    Race.run(
        12,
        worker -> {
          TestQueue mine = queue.via(worker);
          String executor = executor(worker % 3);
          Random random = new Random(worker);
          while (unfinished.get() > 0 && !Thread.currentThread().isInterrupted()) {
            List<JsonNode> jobs = mine.claim("executor", executor, "limit", 3, "wait", "100ms");
            for (JsonNode job : jobs) {
              slots.take("queue", 9);
              slots.take(executor, 4);
              slots.take(groupOf(job), 2);
            }
            for (JsonNode job : jobs) {
              slots.free("queue", executor, groupOf(job));
              if (random.nextInt(8) == 0) {
                mine.release(job);
              } else {
                mine.complete(job);
                unfinished.decrementAndGet();
              }
            }
          }
        });
    assertThat(queue.listed().at("/counts/completed").asInt()).isEqualTo(600);
  }

  private static String groupOf(JsonNode job) {
    return job.hasNonNull("group") ? text(job, "group") : text(job, "id");
  }

  private String executor(int index) {
    return queue.executor() + "-" + index;
  }

  private static List<JsonNode> race(int callers, IntFunction<List<JsonNode>> claim) {
    return Race.of(callers, claim::apply).stream().flatMap(List::stream).toList();
  }
}
