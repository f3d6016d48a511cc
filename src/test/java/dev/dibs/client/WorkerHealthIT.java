package dev.dibs.client;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dibs.client.StubServer.Answer;
import dev.dibs.client.Worker.State;
import dev.dibs.client.wire.Sender;
import dev.dibs.client.wire.Tracing;
import dev.dibs.client.wire.Transport;
import dev.dibs.client.wire.Values;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A worker that cannot work, for a while or for good, and what its state says of that. */
@Timeout(120)
class WorkerHealthIT {
  private final Dibs dibs = Dibs.builder().url(Shared.a().url()).build();
  private final TestQueue queue = TestQueue.create("backoff", obj("initial", "1h"));
  private final Queue<Integer> numbers = dibs.queue(queue.name(), Integer.class);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          401 | {"code":"unauthenticated","detail":"no"}
          403 | {"code":"forbidden","detail":"no"}
          404 | page not found
          200 | {"status":"down for maintenance"}
          """)
  void whileItIsAwayItKeepsItsResultAndThenGoesOn(int status, String body) throws IOException {
    List<String> ids = queue.fill(2);
    AtomicBoolean refusing = new AtomicBoolean();
    AtomicInteger runs = new AtomicInteger();
    try (var proxy =
        new StubServer(
            (call, number) ->
                refusing.get() ? new Answer(status, body) : StubServer.forward(call))) {
      Worker worker = proxy.client().build().worker();
      worker.consume(numbers, job -> refusing.set(runs.incrementAndGet() == 1));
      assertThat(worker.state()).isEqualTo(State.NEW);
      try (worker) {
        worker.start();
        eventually().until(() -> worker.state() == State.AWAY);
        assertThat(worker.failure()).isPresent();
        refusing.set(false);
        eventually().until(() -> queue.jobs("state", "completed").size() == ids.size());
        assertThat(worker.state()).isEqualTo(State.RUNNING);
        assertThat(worker.failure()).isEmpty();
      }
      assertThat(worker.state()).isEqualTo(State.STOPPED);
    }
    assertThat(runs).hasValue(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"claim", "heartbeat", "complete", "fail"})
  void aThreadThatDiesEndsTheWholeWorker(String fatalCall) {
    assertDies(
        fatalCall,
        () -> {
          throw new InternalError("in " + fatalCall);
        });
  }

  /** A full heap can look so, when a resource's close throws the same error as its use did. */
  @ParameterizedTest
  @ValueSource(strings = {"claim", "heartbeat", "complete", "fail"})
  void aThreadThatDiesOfAnExceptionIsReportedAsDeadToo(String fatalCall) {
    assertDies(
        fatalCall,
        () -> {
          throw new IllegalArgumentException("in " + fatalCall);
        });
  }

  private void assertDies(String fatalCall, Runnable death) {
    queue.fill(1);
    Transport real = new Transport(Shared.a().url(), null, Optional::empty);
    CompletableFuture<Boolean> died = new CompletableFuture<>();
    Sender sender =
        (function, request, timeout) -> {
          if (function.equals(fatalCall) && died.complete(true)) {
            death.run();
          }
          return real.send(function, request, timeout);
        };
    Worker worker = new Worker(sender, new Values(null), new Tracing(null)).grace(Duration.ZERO);
    worker.handle(
        numbers,
        job ->
            switch (fatalCall) {
              case "heartbeat" -> died.join();
              case "fail" -> throw new IOException("an ordinary failure");
              default -> null;
            });

    assertThatThrownBy(worker::run)
        .isInstanceOf(IllegalStateException.class)
        .hasRootCauseMessage("in " + fatalCall);
    assertThat(worker.state()).isEqualTo(State.FAILED);
    assertThat(worker.failure().orElseThrow()).hasMessageContaining("a thread of the worker died");
  }

  @Test
  void aStuckHandlerKeepsItsSlotAndEverySlotStuckEndsTheWorker() {
    List<String> ids = queue.fill(2);
    CompletableFuture<Boolean> never = new CompletableFuture<>();
    Worker worker = dibs.worker().timeout(Duration.ofMillis(200)).grace(Duration.ZERO);
    worker.handle(numbers, job -> never.join());
    try {
      assertThatThrownBy(worker::drain).hasMessageContaining("job " + ids.get(0) + " is stuck");
    } finally {
      never.complete(true);
    }
    assertThat(worker.state()).isEqualTo(State.FAILED);
    assertThat(dibs.getJob(ids.get(0)).error()).contains("ran past its timeout");
    assertThat(dibs.getJob(ids.get(1)).attempt()).isZero();
  }

  @Test
  void aStuckSlotServesAgainOnceItsHandlerEnds() {
    List<String> ids = queue.fill(1);
    CompletableFuture<Boolean> unstuck = new CompletableFuture<>();
    Worker worker = dibs.worker().concurrency(2).grace(Duration.ZERO);
    Queue<Integer> others = dibs.queue(TestQueue.create().name(), Integer.class);
    CompletableFuture<Boolean> secondBegan = new CompletableFuture<>();
    worker.timeout(numbers, Duration.ofMillis(200)).handle(numbers, job -> unstuck.join());
    worker.handle(
        others, job -> job.payload() == 1 ? secondBegan.get() : secondBegan.complete(true));
    try (worker) {
      worker.start();
      eventually().until(() -> dibs.getJob(ids.get(0)).error() != null);
      String first = others.enqueue(1).id();
      eventually().until(() -> queue.state(first).equals("running"));
      String second = others.enqueue(2).id();
      assertThat(queue.state(second)).isEqualTo("waiting");
      unstuck.complete(true);
      eventually().until(() -> queue.state(first).equals("completed"));
    }
  }

  @Test
  void aFullHeapEndsTheWorkerOrPassesAndFailsNoHealthyJob() {
    queue.set("maxAttempts", 2, "backoff", obj("initial", "1ms", "max", "1ms"));
    queue.fill(60);

    String printed = ClientProgram.run(List.of("-Xmx64m"), "heap", Shared.a().url(), queue.name());

    assertThat(printed).containsPattern("ended as (STOPPED|FAILED)");
    assertThat(queue.jobs("state", "failed")).isEmpty();
    if (printed.contains("STOPPED")) {
      assertThat(queue.jobs("state", "completed")).hasSizeGreaterThanOrEqualTo(56);
    }
  }

  @Test
  void aClaimThatIsTooLargeForAGatewayEndsNoWorker() throws IOException {
    queue.fill(3);
    try (var proxy =
        new StubServer(
            (call, number) ->
                call.function().equals("claim") && call.request().path("limit").asInt() > 1
                    ? new Answer(413, "too large")
                    : StubServer.forward(call))) {
      Worker worker = proxy.client().build().worker().concurrency(2).consume(numbers, job -> {});
      assertThat(worker.drain()).isEqualTo(3);
    }
  }
}
