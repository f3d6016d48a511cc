package dev.dibs.client;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dibs.client.api.DibsException;
import dev.dibs.client.api.Enqueue;
import dev.dibs.client.wire.Sender;
import dev.dibs.client.wire.Tracing;
import dev.dibs.client.wire.Transport;
import dev.dibs.client.wire.Values;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
class BatchHandlerIT {
  private final Dibs dibs = Dibs.builder().url(Shared.a().url()).build();
  private final Sender server = new Transport(Shared.a().url(), null, Optional::empty);
  private final TestQueue queue = TestQueue.create("backoff", obj("initial", "1h", "max", "1h"));
  private final Queue<Integer> numbers = dibs.queue(queue.name(), Integer.class);
  private final List<String> calls = new CopyOnWriteArrayList<>();
  private final List<Integer> sizes = new CopyOnWriteArrayList<>();
  private final Worker worker =
      through(
          (function, request, timeout) -> {
            calls.add(function);
            return server.send(function, request, timeout);
          });

  @ParameterizedTest
  @CsvSource({"0, 5", "1000, 1"})
  void fullBatchesRunSideBySideAndEachJobGetsItsResult(int prefetch, int maxAttempts) {
    List<String> ids = enqueue(700, maxAttempts);
    CountDownLatch together = new CountDownLatch(3);
    BatchHandler<Integer> doubling =
        jobs -> {
          sizes.add(jobs.size());
          together.countDown();
          together.await();
          return jobs.stream().map(job -> 2 * job.payload()).toList();
        };

    worker.concurrency(4).prefetch(prefetch).handleBatch(numbers, doubling, 333);

    assertThat(worker.drain()).isEqualTo(700);
    assertThat(sizes).containsExactlyInAnyOrder(333, 333, 34);
    assertThat(dibs.getQueue(queue.name()).counts().completed()).isEqualTo(700);
    assertThat(dibs.getJob(ids.get(500)).result().asInt()).isEqualTo(1000);
    assertThat(calls).hasSizeLessThan(100);
  }

  @Test
  void eachJobEndsInItsOwnWay() {
    String misfit = dibs.enqueue(new Enqueue(queue.name()).payload("seven")).id();
    List<String> ids = enqueue(5, 5);
    TestQueue later = TestQueue.create();
    BatchHandler<Integer> handler =
        jobs -> {
          jobs.get(0).step("send", () -> jobs.get(0).enqueue(new Enqueue(later.name())));
          jobs.get(1).enqueue(new Enqueue(later.name()));
          dibs.cancelJob(jobs.get(3).id());
          while (jobs.get(3).stopReason().isEmpty()) {
            Thread.sleep(20);
          }
          Thread.sleep(20); // An interrupt would fail them all.
          var cancelled = new InterruptedException();
          return Arrays.asList("a", new IOException("b"), new PermanentError("c"), cancelled, null);
        };

    worker.handleBatch(numbers, handler, 10).drain();

    assertThat(ids)
        .map(queue::state)
        .containsExactly("completed", "waiting", "failed", "cancelled", "completed");
    assertThat(dibs.getJob(misfit).error()).contains("does not fit");
    assertThat(dibs.getQueue(later.name()).counts().waiting()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({
    "throw, the API is down",
    "few, returned 1 results for a batch of 333",
    "hang, timeout"
  })
  void aBatchFailsAsAWholeInAFewCalls(String how, String error) {
    List<String> ids = enqueue(333, 1);
    BatchHandler<Integer> handler =
        jobs -> {
          if (how.equals("throw")) {
            throw new IOException("the API is down");
          }
          Thread.sleep(how.equals("hang") ? 100_000 : 0);
          return List.of(1);
        };
    Duration timeout = Duration.ofMillis(how.equals("hang") ? 100 : 100_000);

    worker.timeout(timeout).handleBatch(numbers, handler, 333).drain();

    assertThat(dibs.getQueue(queue.name()).counts().failed()).isEqualTo(333);
    assertThat(dibs.getJob(ids.get(332)).error()).contains(error);
    assertThat(calls).hasSizeLessThan(100);
  }

  @Test
  void oneJobsSleepCostsTheOthersNoAttempt() {
    List<String> ids = enqueue(3, 1);
    BatchHandler<Integer> handler =
        jobs -> {
          for (Job<Integer> job : jobs) {
            job.sleepFor("nap", Duration.ofDays(job.payload() % 2));
          }
          return null;
        };

    worker.handleBatch(numbers, handler, 3).drain();

    assertThat(ids).map(queue::state).containsExactly("completed", "waiting", "completed");
  }

  @Test
  void aBatchWaitsUntilItIsFullAndAStopGivesBackOneThatIsNot() {
    enqueue(2, 5);
    try (worker) {
      worker.concurrency(2).handleBatch(numbers, this::noteSize, 3, Duration.ofHours(1)).start();
      eventually().until(() -> dibs.getQueue(queue.name()).counts().running() == 2);
      enqueue(3, 5);
      eventually().until(() -> dibs.getQueue(queue.name()).counts().completed() == 3);
      eventually().until(() -> dibs.getQueue(queue.name()).counts().running() == 2);
    }

    assertThat(sizes).containsExactly(3);
    assertThat(dibs.getQueue(queue.name()).counts().waiting()).isEqualTo(2);
  }

  @Test
  void aJobSuspectedOfCrashesIsABatchOfOne() {
    enqueue(1, 5);
    for (int crash = 0; crash < 2; crash++) {
      var claim = dibs.call("claim", Map.of("queue", queue.name(), "executor", "dying"));
      String receipt = claim.at("/jobs/0/receipt").asText();
      dibs.call("fail", Map.of("receipt", receipt, "crashed", true, "retryIn", 0));
    }
    enqueue(4, 5);

    worker.handleBatch(numbers, this::noteSize, 10).drain();

    assertThat(sizes).containsExactlyInAnyOrder(1, 4);
  }

  @Test
  void aStuckBatchTakesOnlyOneSlot() {
    List<String> stuck = enqueue(3, 1);
    CompletableFuture<Boolean> freed = new CompletableFuture<>();
    worker.concurrency(2).timeout(Duration.ofMillis(100)).grace(Duration.ZERO);
    try (worker) {
      worker.handleBatch(numbers, jobs -> List.of(freed.join()), 3).start();
      eventually().until(() -> stuck.stream().allMatch(id -> queue.state(id).equals("failed")));
      assertThat(worker.failure()).isEmpty();
      freed.complete(true);
    }
  }

  @Test
  void aJobThatWasLostUnnoticedWhileItWaitedDoesNotBegin() {
    String id = enqueue(1, 5).get(0);
    Sender unrenewing =
        (function, request, timeout) -> {
          if (function.equals("heartbeat") && !request.has("begin")) {
            throw new DibsException(503, "unavailable", "away");
          }
          var reply = server.send(function, request, timeout);
          if (function.equals("claim") && reply.at("/jobs/0/receipt").isTextual()) {
            dibs.call("complete", Map.of("receipt", reply.at("/jobs/0/receipt").asText()));
          }
          return reply;
        };

    through(unrenewing).handleBatch(numbers, this::noteSize, 2, Duration.ofMillis(1100)).drain();

    assertThat(queue.state(id)).isEqualTo("completed");
    assertThat(sizes).isEmpty();
  }

  @Test
  void aTestJobIsABatchOfOne() throws Exception {
    assertThat(TestJob.of(7).runBatch(this::noteSize).result().asInt()).isEqualTo(7);
    assertThatThrownBy(() -> TestJob.of(7).runBatch(jobs -> List.of(new IOException("no"))))
        .isInstanceOf(IOException.class);
    assertThatThrownBy(() -> worker.handleBatch(numbers, this::noteSize, 1001))
        .hasMessageContaining("1,000");
  }

  private List<Integer> noteSize(List<Job<Integer>> jobs) {
    sizes.add(jobs.size());
    return jobs.stream().map(Job::payload).toList();
  }

  private List<String> enqueue(int count, int maxAttempts) {
    var jobs =
        IntStream.range(0, count)
            .mapToObj(n -> Map.of("queue", queue.name(), "payload", n, "maxAttempts", maxAttempts))
            .toList();
    return dibs.call("enqueue-batch", Map.of("jobs", jobs)).findValuesAsText("id");
  }

  private static Worker through(Sender sender) {
    return new Worker(sender, new Values(null), new Tracing(null));
  }
}
