package dev.dibs.client;

import static dev.dibs.testing.Trees.arr;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.client.StubServer.Answer;
import dev.dibs.client.api.Enqueue;
import dev.dibs.client.api.Ledger;
import dev.dibs.client.api.Queues;
import dev.dibs.client.api.StopReason;
import dev.dibs.client.api.Workflows;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The worker in this process, against a real server. */
@Timeout(120)
class WorkerIT {
  record Sum(int a, BigDecimal b) {}

  private final Dibs dibs = Dibs.builder().url(Shared.a().url()).build();
  private final TestQueue queue = TestQueue.create("backoff", obj("initial", "1h"));
  private final Queue<Integer> numbers = dibs.queue(queue.name(), Integer.class);

  @Test
  void aTypedPayloadGoesInAndAnExactResultComesOut() {
    Queue<Sum> sums = dibs.queue(queue.name(), Sum.class);
    String good = sums.enqueue(new Sum(1, new BigDecimal("0.100000000000000000000010"))).id();
    String misfit = queue.enqueue("payload", obj("a", "one"));
    String empty = queue.enqueue();

    long attempts =
        dibs.worker()
            .handle(sums, job -> job.payload().b().add(BigDecimal.valueOf(job.payload().a())))
            .drain();

    assertThat(attempts).isEqualTo(3);
    assertThat(dibs.getJob(good).result().asText()).isEqualTo("1.100000000000000000000010");
    assertThat(List.of(misfit, empty))
        .allSatisfy(
            id -> assertThat(dibs.getJob(id).error()).contains("the payload does not fit", "Sum"));
  }

  @Test
  void eachWayOfEndingReachesOnlyItsOwnJob() {
    List<String> ids = queue.fill(300);
    List<Object> cycle = new ArrayList<>();
    cycle.add(cycle);
    dibs.worker()
        .concurrency(16)
        .handle(
            numbers,
            job ->
                switch (job.payload()) {
                  case 200 -> throw new IOException("the disk is full");
                  case 201 -> throw new PermanentError("no such user");
                  case 202 -> throw new StackOverflowError("x".repeat(6 << 20));
                  case 203 -> "x".repeat(1_100_000);
                  case 204 -> Double.NaN;
                  case 205 -> cycle;
                  case 206 -> job.snooze(Duration.ofHours(1));
                  default -> job.payload();
                })
        .drain();

    assertThat(queue.jobs("state", "completed"))
        .hasSize(293)
        .allSatisfy(job -> assertThat(job.path("result")).isEqualTo(job.path("payload")));
    assertThat(dibs.getJob(ids.get(200)).error())
        .contains("the disk is full", "at dev.dibs.client.WorkerIT");
    assertThat(ids.subList(200, 203))
        .map(queue::state)
        .containsExactly("waiting", "failed", "waiting");
    assertThat(ids.subList(203, 206))
        .map(id -> queue.state(id) + ": " + dibs.getJob(id).error())
        .allMatch(text -> text.startsWith("failed: the result could not be stored: "));
    assertThat(dibs.getJob(ids.get(206)).attempt()).isZero();
    assertThat(dibs.getJob(ids.get(206)).runAt()).isAfter(Instant.now().plusSeconds(3000));
  }

  @Test
  void quickJobsGoInBatchesAndLostRepliesRunNoneTwice() throws IOException {
    queue.fill(2000);
    List<Integer> ran = new CopyOnWriteArrayList<>();
    try (var proxy =
        new StubServer(
            (call, number) -> {
              Answer answer = number % 7 == 0 ? Answer.LOST : StubServer.forward(call);
              return number % 7 == 3 ? Answer.LOST : answer;
            })) {
      proxy
          .client()
          .build()
          .worker()
          .concurrency(8)
          .consume(numbers, job -> ran.add(job.payload()))
          .drain();
      assertThat(proxy.requestsTo("complete-batch"))
          .anyMatch(batch -> batch.path("jobs").size() > 8 && batch.has("next"));
    }
    assertThat(ran).hasSize(2000).doesNotHaveDuplicates();
    assertThat(dibs.getQueue(queue.name()).counts()).isEqualTo(new Queues.Counts(0, 0, 2000, 0, 0));
  }

  @Test
  void withNoPrefetchItNeverHoldsMoreThanItsConcurrency() {
    queue.fill(150);
    AtomicLong most = new AtomicLong();
    dibs.worker()
        .concurrency(3)
        .prefetch(0)
        .consume(
            numbers,
            job -> most.accumulateAndGet(dibs.getQueue(queue.name()).counts().running(), Math::max))
        .drain();
    assertThat(most.get()).isBetween(1L, 3L);
    assertThat(queue.jobs("state", "completed")).hasSize(150);
  }

  @Test
  void slowJobsAreNotHoarded() throws InterruptedException {
    queue.fill(20);
    CountDownLatch allRunning = new CountDownLatch(20);
    Handler.NoResult<Integer> slow =
        job -> {
          allRunning.countDown();
          allRunning.await();
        };
    List<Worker> workers =
        IntStream.range(0, 10)
            .mapToObj(i -> dibs.worker().concurrency(2).consume(numbers, slow).start())
            .toList();
    try {
      assertThat(allRunning.await(60, TimeUnit.SECONDS)).isTrue();
    } finally {
      workers.forEach(Worker::stop);
      workers.forEach(Worker::close);
    }
    assertThat(queue.jobs("state", "completed")).hasSize(20);
  }

  @Test
  void jobsFetchedAheadOfOneThatTurnsOutSlowGoBack() throws IOException {
    queue.fill(400);
    CountDownLatch go = new CountDownLatch(1);
    try (var proxy = new StubServer((call, number) -> StubServer.forward(call));
        Worker worker = proxy.client().build().worker()) {
      AtomicInteger begun = new AtomicInteger();
      worker
          .consume(
              numbers,
              job -> {
                if (begun.incrementAndGet() == 100) {
                  go.await();
                }
              })
          .start();
      eventually()
          .until(
              () ->
                  begun.get() == 100
                      && !proxy.requestsTo("release-batch").isEmpty()
                      && queue.jobs("state", "running").size() == 1);
      go.countDown();
      eventually().until(() -> queue.jobs("state", "completed").size() == 400);
      assertThat(queue.jobs()).allMatch(job -> job.path("attempt").asInt() == 1);
    }
  }

  @Test
  void aHandlerThatIgnoresItsTimeoutKeepsItsSlotAndItsJobUntilItEnds() {
    List<String> ids = queue.fill(2);
    List<String> seen = new CopyOnWriteArrayList<>();
    dibs.worker()
        .timeout(numbers, Duration.ofMillis(700))
        .consume(
            numbers,
            job -> {
              if (job.payload() == 0) {
                CompletableFuture.runAsync(
                        () -> ids.forEach(id -> seen.add(queue.state(id))),
                        CompletableFuture.delayedExecutor(2500, TimeUnit.MILLISECONDS))
                    .join();
              }
            })
        .drain();
    assertThat(seen).containsExactly("running", "waiting");
    assertThat(ids).map(queue::state).containsExactly("waiting", "completed");
    assertThat(dibs.getJob(ids.get(0)).error()).contains("timeout");
  }

  @Test
  void timesAndDecimalsComeBackAsTheyWent() {
    record Times(
        Instant at,
        OffsetDateTime offset,
        ZonedDateTime zoned,
        LocalDate day,
        Duration length,
        Optional<String> note,
        Map<String, Object> loose) {}
    Times sent =
        new Times(
            Instant.parse("2025-03-01T10:00:00.123456789Z"),
            OffsetDateTime.parse("2025-03-01T10:00:00+05:30"),
            ZonedDateTime.parse("2025-03-01T10:00:00+01:00[Europe/Paris]"),
            LocalDate.parse("2025-03-01"),
            Duration.ofMinutes(90),
            Optional.of("a note"),
            Map.of("price", new BigDecimal("0.100000000000000000000010")));
    Queue<Times> times = dibs.queue(queue.name(), Times.class);
    String id = times.enqueue(sent).id();

    dibs.worker()
        .handle(times, job -> job.step("s", Times.class, job::payload).equals(sent))
        .drain();

    assertThat(queue.job(id).path("result").asBoolean()).isTrue();
    assertThat(queue.job(id).path("payload").toString())
        .contains("\"2025-03-01T10:00:00.123456789Z\"", "\"2025-03-01\"", "\"PT1H30M\"");
  }

  @Test
  void aPermanentErrorWithNoEffectLeavesItsStepNothingToUndo() {
    TestQueue undos = TestQueue.create();
    for (int noEffect = 0; noEffect < 2; noEffect++) {
      var step = queue.request("name", "a", "payload", noEffect, "undo", undos.request());
      queue.server().call("start-workflow", "name", queue.name(), "steps", arr(step));
    }
    dibs.worker()
        .consume(
            numbers,
            job -> {
              PermanentError error = new PermanentError("declined");
              throw job.payload() == 1 ? error.noEffect() : error;
            })
        .drain();
    assertThat(queue.jobs("state", "failed")).hasSize(2);
    assertThat(undos.jobs()).hasSize(1);
  }

  @Test
  void heartbeatsKeepAHandlerAliveAndBringItsCancel() {
    String id = queue.enqueue("payload", 1);
    CompletableFuture<Optional<StopReason>> heard = new CompletableFuture<>();
    Handler.NoResult<Integer> sleeper =
        job -> {
          try {
            Thread.sleep(100_000);
          } finally {
            heard.complete(job.stopReason());
          }
        };
    try (Worker worker = dibs.worker().consume(numbers, sleeper).start()) {
      eventually().until(() -> queue.state(id).equals("running"));
      Instant firstLease = dibs.getJob(id).leaseUntil();
      eventually().until(() -> dibs.getJob(id).leaseUntil().isAfter(firstLease));
      dibs.cancelJob(id);
      assertThat(heard.join()).contains(StopReason.CANCELLED);
    }
    assertThat(queue.state(id)).isEqualTo("cancelled");
  }

  @Test
  void atItsDeadlineItReleasesAJobAndAStepEvenIfTheyReturn() {
    String plain = queue.enqueue("payload", 1);
    var steps = List.of(new Workflows.Step("a", queue.name()).payload(2));
    String workflow = dibs.startWorkflow(new Workflows.StartWorkflow(queue.name(), steps)).id();

    dibs.worker()
        .concurrency(2)
        .grace(Duration.ZERO)
        .consume(
            numbers,
            job -> {
              while (job.stopReason().isEmpty()) {
                LockSupport.parkNanos(10_000_000);
              }
            })
        .drain(Duration.ofSeconds(2));

    assertThat(queue.state(plain)).isEqualTo("waiting");
    assertThat(dibs.getJob(plain).attempt()).isZero();
    String step = dibs.getWorkflow(new Workflows.GetWorkflow().id(workflow)).steps().get(0).jobId();
    assertThat(List.of(plain, step))
        .map(id -> queue.job(id).at("/attempts/0"))
        .allSatisfy(run -> assertThat(text(run, "outcome")).isEqualTo("released"))
        .allSatisfy(run -> assertThat(text(run, "error")).contains("its worker was stopping"));
  }

  @Test
  void aClaimThatAStopCutsOffLosesNoJob() throws IOException {
    String id = queue.enqueue("payload", 1);
    CompletableFuture<Boolean> claimed = new CompletableFuture<>();
    CompletableFuture<Answer> late = new CompletableFuture<>();
    try (var proxy =
        new StubServer(
            (call, number) -> {
              Answer answer = StubServer.forward(call);
              return claimed.complete(true) ? late.join() : answer;
            })) {
      try (Worker worker = proxy.client().build().worker().consume(numbers, job -> {}).start()) {
        claimed.join();
      }
      late.complete(Answer.LOST);
      assertThat(text(proxy.calls.get(0).request(), "wait")).isEqualTo("PT25S");
    }
    assertThat(queue.state(id)).isEqualTo("waiting");
    assertThat(queue.claimOne().path("attempt").asInt()).isEqualTo(1);
  }

  @Test
  void followUpsAndPostsCommitWithTheCompletionOrNotAtAll() {
    List<String> ids = queue.fill(2);
    TestQueue later = TestQueue.create();
    String account = Shared.name("account");
    dibs.worker()
        .consume(
            numbers,
            job -> {
              job.enqueue(new Enqueue(later.name()).payload(job.payload()));
              Ledger.Side side = job.payload() == 0 ? Ledger.Side.BUY : Ledger.Side.SELL;
              BigDecimal quantity = new BigDecimal("0.1").add(BigDecimal.valueOf(job.payload()));
              job.post(
                  new Ledger.Post("BTC", side, quantity)
                      .account(account)
                      .unitPrice(new BigDecimal("3")));
            })
        .drain();

    assertThat(ids).map(queue::state).containsExactly("completed", "waiting");
    assertThat(dibs.getJob(ids.get(1)).error()).startsWith("insufficient_balance: ");
    assertThat(later.jobs()).map(job -> job.path("payload").asInt()).containsExactly(0);
    assertThat(dibs.getBalance(new Ledger.GetBalance("BTC").account(account)).cost())
        .isEqualTo(new BigDecimal("0.3"));
  }
}
