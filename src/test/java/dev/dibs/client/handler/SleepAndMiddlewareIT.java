package dev.dibs.client.handler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.client.Dibs;
import dev.dibs.client.Handler;
import dev.dibs.client.PermanentError;
import dev.dibs.client.Queue;
import dev.dibs.client.TestJob;
import dev.dibs.client.Worker;
import dev.dibs.client.api.Enqueue;
import dev.dibs.testing.Shared;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.Waits;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.slf4j.MDC;

@Timeout(120)
class SleepAndMiddlewareIT {
  private static final Duration DAY = Duration.ofDays(1);

  private final Dibs dibs = Dibs.builder().url(Shared.a().url()).build();
  private final TestQueue queue = TestQueue.create();
  private final Queue<Integer> numbers = dibs.queue(queue.name(), Integer.class);
  private final List<String> seen = new CopyOnWriteArrayList<>();

  @Test
  void aJobGoesOnAfterEachSleepWithItsOnlyAttemptAndItsEffectsOnce() {
    TestQueue later = TestQueue.create();
    String id = dibs.enqueue(new Enqueue(queue.name()).payload(1).maxAttempts(1)).id();
    Handler<Integer> handler =
        job -> {
          seen.add("run " + job.attempt());
          for (int i = 0; i < 2; i++) {
            job.step("send", () -> job.enqueue(new Enqueue(later.name())));
            job.sleepFor("nap", Duration.ofMillis(300));
          }
          return "awake";
        };
    Instant began = Instant.now();

    try (Worker worker = dibs.worker().handle(numbers, handler)) {
      worker.start();
      Waits.eventually().until(() -> queue.state(id).equals("completed"));
    }

    assertThat(Instant.now()).isAfter(began.plusMillis(600));
    assertThat(seen).containsExactly("run 1", "run 1", "run 1");
    assertThat(dibs.getQueue(later.name()).counts().waiting()).isEqualTo(2);
  }

  @Test
  void aJobThatComesBackEarlySleepsTheRestEvenIfItsHandlerCatchesTheSleep() {
    String id = numbers.enqueue(1).id();
    var claim = dibs.call("claim", Map.of("queue", queue.name(), "executor", "dying"));
    String receipt = claim.at("/jobs/0/receipt").asText();
    Instant wake = Instant.now().plus(Duration.ofHours(3));
    dibs.call("checkpoint", Map.of("receipt", receipt, "name", "nap", "value", wake.toString()));
    dibs.call("release", Map.of("receipt", receipt));

    dibs.worker()
        .consume(
            numbers,
            job -> {
              try {
                job.sleepFor("nap", DAY);
              } catch (RuntimeException caught) {
                seen.add("caught");
              }
              job.step("remind", () -> seen.add("reminded"));
            })
        .drain();

    assertThat(seen).containsExactly("caught");
    assertThat(dibs.getJob(id).attempt()).isZero();
    assertThat(dibs.getJob(id).runAt()).isBetween(wake.minusMillis(1), wake.plusSeconds(60));
  }

  @Test
  void middlewareWrapsInOrderInsideTheLogContextAndItsAnswerIsTheHandlers() {
    String good = numbers.enqueue(1).id();
    String bad = numbers.enqueue(2).id();

    dibs.worker()
        .use((job, next) -> "outer " + next.call())
        .handle(numbers, job -> logContext())
        .use(
            (job, next) -> {
              if (job.id().equals(bad)) {
                throw new PermanentError("barred in " + logContext());
              }
              return "inner " + next.call();
            })
        .drain();

    assertThat(dibs.getJob(good).result().asText())
        .isEqualTo("outer inner " + good + " " + queue.name() + " 1");
    assertThat(queue.state(bad)).isEqualTo("failed");
    assertThat(dibs.getJob(bad).error()).contains("barred in " + bad);
  }

  @Test
  void aTestJobSleepsAndTakesMiddleware() throws Exception {
    Handler<Integer> handler =
        job -> {
          job.sleepFor("nap", DAY);
          throw new IOException(logContext());
        };
    Handler.Middleware forgiving =
        (job, next) -> {
          try {
            return next.call();
          } catch (IOException failure) {
            return failure.getMessage();
          }
        };

    assertThat(TestJob.of(1).use(forgiving).run(handler).snoozedFor()).isEqualTo(DAY);
    var awake = TestJob.of(1).use(forgiving).checkpoint("nap", null).run(handler);
    assertThat(awake.result().asText()).isEqualTo("1 test 1");
    assertThat(logContext()).isEqualTo("null null null");
  }

  private static String logContext() {
    return MDC.get("dibs.job.id")
        + " "
        + MDC.get("dibs.job.queue")
        + " "
        + MDC.get("dibs.job.attempt");
  }
}
