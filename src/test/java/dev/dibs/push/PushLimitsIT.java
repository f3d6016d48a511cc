package dev.dibs.push;

import static dev.dibs.push.Pushing.A;
import static dev.dibs.push.Pushing.B;
import static dev.dibs.push.Pushing.queue;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.dibs.push.Receiver.Delivery;
import dev.dibs.testing.Race;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The queue's caps and Dibs' own bounds, with two instances pushing at once. */
class PushLimitsIT {
  private static final int PER_INSTANCE = 32;

  @Test
  void eachJobIsDeliveredOnceWhenBothInstancesPush() throws Exception {
    PushQueue queue = queue("{}");
    Race.run(20, i -> on(i, queue).enqueue(10));

    for (int i = 0; i < 200; i++) {
      queue.next().reply(200, "");
    }

    queue.awaitCount("completed", 200);
    assertThat(queue.endpoint().all())
        .extracting(delivery -> delivery.header("webhook-id"))
        .hasSize(200)
        .doesNotHaveDuplicates();
  }

  @Test
  void theReceiverNeverHasMoreRequestsOpenThanTheQueuesConcurrency() throws Exception {
    PushQueue queue = queue("{concurrency: 3, push: {timeout: '5m'}}");
    Race.run(10, i -> on(i, queue).enqueue(3));

    Deque<Delivery> open = new ArrayDeque<>();
    for (int answered = 0; answered < 30; answered++) {
      while (open.size() < Math.min(3, 30 - answered)) {
        open.add(queue.next());
      }
      on(answered, queue).dibs().call("tick");
      assertThat(queue.endpoint().all()).hasSize(answered + open.size());
      open.remove().reply(200, "");
    }

    queue.awaitCount("completed", 30);
  }

  @Test
  void aFifoGroupArrivesInOrderEvenWhenAttemptsFail() throws Exception {
    PushQueue queue = queue("{fifo: true, backoff: {initial: '20ms', max: '20ms'}}");
    on(1, queue).enqueue(16, i -> obj("group", "g" + i % 2, "payload", i / 2, "priority", i));

    // Each job fails once, so it arrives twice before the next of its group.
    for (int i = 0; i < 32; i++) {
      Delivery delivery = queue.next();
      delivery.reply(delivery.job().get("attempt").asInt() == 1 ? 500 : 200, "");
    }

    queue.awaitCount("completed", 16);
    for (String group : List.of("g0", "g1")) {
      assertThat(queue.endpoint().all())
          .filteredOn(delivery -> text(delivery.job(), "group").equals(group))
          .extracting(delivery -> delivery.job().get("payload").asInt())
          .isEqualTo(IntStream.range(0, 16).map(i -> i / 2).boxed().toList());
    }
  }

  @Test
  void noWindowHasMoreDeliveriesThanTheRateLimit() throws Exception {
    PushQueue queue = queue("{rateLimit: {count: 4, per: '700ms'}}");
    Race.run(4, i -> on(i, queue).enqueue(4));

    // Every lease is as long, so their ends are as far apart as the claims were.
    List<Instant> leaseEnds = new ArrayList<>();
    for (int i = 0; i < 16; i++) {
      Delivery delivery = queue.next();
      leaseEnds.add(Instant.parse(text(delivery.job(), "leaseUntil")));
      delivery.reply(200, "");
    }

    leaseEnds.sort(null);
    for (int i = 4; i < 16; i++) {
      assertThat(Duration.between(leaseEnds.get(i - 4), leaseEnds.get(i)))
          .isGreaterThanOrEqualTo(Duration.ofMillis(699));
    }
  }

  @Test
  void aGroupsRateIsKeptAndAJobThatExpiresMeanwhileIsNotDelivered() throws Exception {
    PushQueue queue = queue("{groupRateLimit: {count: 1, per: '700ms'}}");
    queue.enqueue(3, i -> obj("payload", i, "group", "g", "expiresIn", i == 1 ? "300ms" : "1h"));

    Delivery first = queue.next();
    first.reply(200, "");
    Delivery second = queue.next();
    second.reply(200, "");

    assertThat(second.job().get("payload").asInt()).isEqualTo(2);
    assertThat(Instant.parse(text(second.job(), "leaseUntil")))
        .isAfter(Instant.parse(text(first.job(), "leaseUntil")).plusMillis(699));
    queue.awaitCount("cancelled", 1);
  }

  @Test
  void aHangingReceiverIsBoundedAndDelaysNeitherOtherQueuesNorReaping() throws Exception {
    List<PushQueue> hanging = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      hanging.add(queue("{maxAttempts: 1, push: {timeout: '5m'}}"));
      hanging.get(i).enqueue(70);
      if (i == 0) {
        hanging.get(0).awaitCount("running", 2 * PER_INSTANCE);
      }
    }
    await()
        .atMost(PushQueue.PATIENCE)
        .until(() -> hanging.stream().mapToInt(queue -> queue.count("running")).sum() >= 256);

    PushQueue healthy = queue("{}");
    String pushed = healthy.enqueue();
    healthy.next().reply(200, "");
    healthy.awaitState(pushed, "completed");
    String pulled = text(A.call("enqueue", "queue", "abandoned", "maxAttempts", 1), "id");
    A.call("claim", "queue", "abandoned", "executor", "gone", "lease", "100ms");
    healthy.awaitState(pulled, "failed");
    B.call("tick");

    assertThat(hanging.get(0).endpoint().all()).hasSize(2 * PER_INSTANCE);
    assertThat(hanging.stream().mapToInt(queue -> queue.count("running")).sum())
        .as("half the slots of each instance, and one more for a queue that had none")
        .isLessThanOrEqualTo(2 * (128 + hanging.size()));
    Race.run(
        hanging.size(),
        i -> {
          for (int job = 0; job < 70; job++) {
            // Beyond 200 idle connections, the JDK's server drops them without saying so.
            hanging.get(i).next().withHeader("Connection", "close").reply(200, "");
          }
        });
    hanging.forEach(queue -> queue.awaitCount("completed", 70));
  }

  @Test
  void largeJobsAndLargeRepliesAllPassThroughASmallHeap() throws Exception {
    String large = "x".repeat(1_000_000);
    PushQueue queue = queue("{paused: true, maxAttempts: 1, push: {timeout: '2m'}}");
    queue.enqueue(64);
    for (int i = 0; i < 24; i++) {
      queue.enqueue(1, unused -> obj("payload", large));
    }
    A.call("set-queue", "queue", queue.name(), "paused", false);

    List<Delivery> open = new ArrayList<>();
    while (open.size() < 64) {
      open.add(queue.next());
    }
    Race.run(88, i -> (i < 64 ? open.get(i) : queue.next()).reply(200, '"' + large + '"'));

    queue.awaitCount("completed", 88);
    assertThat(text(queue.job(open.get(0).header("webhook-id")), "result")).isEqualTo(large);
    assertThat(A.log() + B.log()).doesNotContain("OutOfMemoryError");
  }

  /** The same queue, through each instance in turn. */
  private static PushQueue on(int caller, PushQueue queue) {
    return new PushQueue(caller % 2 == 0 ? A : B, queue.name(), queue.endpoint());
  }
}
