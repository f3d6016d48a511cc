package dev.dibs.client;

import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.client.api.DibsException;
import dev.dibs.client.api.Enqueue;
import dev.dibs.client.api.Jobs;
import dev.dibs.client.api.StopReason;
import dev.dibs.client.api.Workflows;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import io.opentelemetry.api.GlobalOpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.trace.ReadableSpan;
import java.io.IOException;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What a handler can do beyond returning: steps, transactions, traces and several queues. */
@Timeout(120)
class HandlersIT {
  private final Dibs dibs = Dibs.builder().url(Shared.a().url()).build();
  private final TestQueue queue = TestQueue.create("backoff", obj("initial", "1ms", "max", "1ms"));
  private final Queue<Integer> numbers = dibs.queue(queue.name(), Integer.class);

  @Test
  void aRetriedJobSkipsTheStepsThatItHasDone() {
    String id = numbers.enqueue(1).id();
    AtomicInteger charges = new AtomicInteger();
    List<JsonNode> progress = new CopyOnWriteArrayList<>();
    Worker worker =
        dibs.worker()
            .handle(
                numbers,
                job -> {
                  int charge = job.step("charge", Integer.class, charges::incrementAndGet);
                  job.step("mail", charges::incrementAndGet);
                  job.progress(job.attempt());
                  progress.add(dibs.getJob(id).progress());
                  if (job.attempt() == 1) {
                    throw new IOException("the courier is away");
                  }
                  return charge + " " + job.uid();
                });

    eventually().until(() -> worker.drain() >= 0 && queue.state(id).equals("completed"));

    assertThat(charges).hasValue(2);
    assertThat(progress).map(JsonNode::asInt).containsExactly(1, 2);
    assertThat(dibs.getJob(id).result().asText()).isEqualTo("1 " + dibs.getJob(id).uid());
  }

  @Test
  void aStepSpawnsOthersWithItsCompletion() {
    var steps =
        List.of(
            new Workflows.Step("find", queue.name()).payload(2),
            new Workflows.Step("sum", queue.name()).payload(0));
    String id = dibs.startWorkflow(new Workflows.StartWorkflow(queue.name(), steps)).id();

    dibs.worker()
        .concurrency(4)
        .handle(
            numbers,
            job -> {
              for (int i = 0; i < job.payload(); i++) {
                job.spawn(new Workflows.Step("item-" + i, queue.name()).payload(0));
              }
              return job.workflow().orElseThrow().path("results").size();
            })
        .drain();

    Workflows.Workflow workflow = dibs.getWorkflow(new Workflows.GetWorkflow().id(id));
    assertThat(workflow.state()).isEqualTo(Workflows.WorkflowState.COMPLETED);
    assertThat(workflow.steps())
        .map(step -> step.name() + " " + step.result())
        .contains("sum 3", "item-1 1");
  }

  @Test
  void aBacklogInOneQueueStarvesNoOther() {
    TestQueue small = TestQueue.create();
    queue.fill(1000);
    CompletableFuture<Boolean> reached = new CompletableFuture<>();
    AtomicInteger done = new AtomicInteger();
    Worker worker = dibs.worker().concurrency(2);
    IntStream.range(0, 48).forEach(i -> worker.consume(dibs.queue(Shared.name("idle")), job -> {}));
    worker
        .consume(
            numbers,
            job -> {
              if (done.incrementAndGet() == 20) {
                small.enqueue();
              }
              Thread.sleep(reached.isDone() ? 0 : 20);
            })
        .consume(dibs.queue(small.name()), job -> reached.complete(done.get() < 900))
        .drain();

    assertThat(reached).isCompletedWithValue(true);
    assertThat(done).hasValue(1000);
  }

  @Test
  void anEnqueueCommitsOrRollsBackWithTheCallersTransaction() throws Exception {
    try (Connection connection = Shared.database().connect()) {
      connection.setAutoCommit(false);
      dibs.in(connection).enqueue(numbers.job(1));
      connection.rollback();
      Enqueue debounced =
          numbers
              .job(2)
              .key("k")
              .keyUntil(Jobs.KeyUntil.STARTED)
              .replace(true)
              .delay(Duration.ofHours(1))
              .maxDelay(Duration.ofDays(2))
              .expiresIn(Duration.ofDays(3))
              .priority(3)
              .group("g")
              .maxAttempts(4);
      String id = dibs.in(connection).enqueue(debounced);
      assertThat(queue.jobs()).isEmpty();
      connection.commit();

      assertThat(TestQueue.ids(queue.jobs())).containsExactly(id);
      Jobs.StoredJob job = dibs.getJob(id);
      assertThat(job.payload() + " " + job.priority() + job.group() + job.maxAttempts())
          .isEqualTo("2 3g4");
      assertThat(job.runAt()).isAfter(job.createdAt().plusSeconds(3500));
      assertThat(job.expiresAt()).isAfter(job.createdAt().plus(Duration.ofHours(71)));
      DibsException refusal =
          catchThrowableOfType(
              DibsException.class,
              () -> dibs.in(connection).enqueue(numbers.job(3).maxAttempts(0)));
      assertThat(refusal.status() + " " + refusal.code()).isEqualTo("400 invalid_request");
    }
  }

  @Test
  void aHandlersOwnWritesCommitOnce() {
    String id = numbers.enqueue(1).id();
    TestQueue writes = TestQueue.create();
    List<Optional<StopReason>> afterCommit = new CopyOnWriteArrayList<>();
    Worker worker =
        dibs.worker()
            .consume(
                numbers,
                job -> {
                  try (Connection connection = Shared.database().connect()) {
                    connection.setAutoCommit(false);
                    InTransaction transaction = dibs.in(connection);
                    if (transaction.checkpoint(job, "first", null)) {
                      transaction.enqueue(new Enqueue(writes.name()).payload("first"));
                    }
                    connection.commit();
                    transaction.complete(job, "in SQL");
                    transaction.enqueue(new Enqueue(writes.name()).payload("last"));
                    if (job.attempt() == 1) {
                      throw new IOException("it died before its commit");
                    }
                    connection.commit();
                    // Long enough for a heartbeat to find the claim gone.
                    Thread.sleep(1300);
                    afterCommit.add(job.stopReason());
                  }
                });

    eventually().until(() -> worker.drain() >= 0 && queue.state(id).equals("completed"));

    assertThat(writes.jobs()).map(job -> text(job, "payload")).containsExactly("last", "first");
    assertThat(dibs.getJob(id).result().asText()).isEqualTo("in SQL");
    assertThat(afterCommit).containsExactly(Optional.empty());
  }

  @Test
  void aHandlersSpanContinuesTheTraceOfItsEnqueueOnceThereIsAnSdk() {
    GlobalOpenTelemetry.resetForTest();
    try (OpenTelemetrySdk sdk = OpenTelemetrySdk.builder().build()) {
      Span request = sdk.getTracer("test").spanBuilder("request").startSpan();
      String trace = request.getSpanContext().getTraceId();
      Dibs given = Dibs.builder().url(Shared.a().url()).openTelemetry(sdk).build();

      assertThat(tracesContinuedBy(given, request)).containsExactly(trace);
      assertThat(tracesContinuedBy(dibs, request)).isEmpty();
      GlobalOpenTelemetry.set(sdk);
      assertThat(tracesContinuedBy(dibs, request)).containsExactly(trace);
    } finally {
      GlobalOpenTelemetry.resetForTest();
    }
  }

  private List<String> tracesContinuedBy(Dibs client, Span request) {
    try (var scope = request.makeCurrent()) {
      numbers.enqueue(1);
    }
    List<String> traces = new CopyOnWriteArrayList<>();
    Handler.NoResult<Integer> handler =
        job -> {
          if (Span.current() instanceof ReadableSpan span) {
            traces.add(span.getParentSpanContext().getTraceId());
          }
        };
    assertThat(client.worker().consume(numbers, handler).drain()).isEqualTo(1);
    return traces;
  }
}
