package dev.dibs.client.loop;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.client.api.DibsException;
import dev.dibs.client.wire.Json;
import dev.dibs.client.wire.Retries;
import dev.dibs.client.wire.Threads;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Tells the server how jobs ended. Completions go in batches, each with the next claim. */
final class Reporter {
  private static final int BATCHES_AT_ONCE = 2;
  private static final int SINGLES_AT_ONCE = 16;
  private static final long BATCH_BYTES = 4 << 20;
  private static final int LINGER_MILLIS = 5;
  private static final Duration LAST_CALLS = Duration.ofSeconds(3);

  /** A call that the server fails at this often is taken to be at fault itself. */
  private static final int MOST_FAULTS = 5;

  private record Report(HeldJob job, Outcome outcome) {}

  private final PatientCalls calls;
  private final Holdings holdings;
  private final Claimer claimer;
  private final StopSignal stopSignal;
  private final Runner runner;
  private final Duration patience;
  private final ExecutorService batchThreads = Threads.atMost(BATCHES_AT_ONCE, "dibs-complete");
  private final ExecutorService singleThreads = Threads.atMost(SINGLES_AT_ONCE, "dibs-report");
  private final Deque<Report> waiting = new ArrayDeque<>();
  private int batchesUnderWay;

  /** Once one call has run out of time at a stop, the rest do not each wait for a reply. */
  private volatile @Nullable DibsException gaveUp;

  Reporter(
      Settings settings,
      PatientCalls calls,
      Holdings holdings,
      Claimer claimer,
      StopSignal stopSignal,
      Runner runner) {
    this.calls = calls;
    this.holdings = holdings;
    this.claimer = claimer;
    this.stopSignal = stopSignal;
    this.runner = runner;
    this.patience = settings.grace().plus(LAST_CALLS);
  }

  void report(HeldJob job, Outcome outcome) {
    Report report = new Report(job, outcome);
    if (outcome.isPlainCompletion()) {
      if (addAndShouldSend(report)) {
        batchThreads.execute(this::sendBatches);
      }
    } else if (outcome.kind() == Outcome.Kind.COMPLETE) {
      singleThreads.execute(() -> completeAndClaim(List.of(report)));
    } else {
      singleThreads.execute(() -> sendAlone(report));
    }
  }

  void close() {
    batchThreads.shutdown();
    singleThreads.shutdown();
  }

  private void sendBatches() {
    while (true) {
      // While the handlers have work in hand, a moment's wait costs nothing and fills the batch.
      for (int i = 0; i < LINGER_MILLIS && holdings.hasReady(); i++) {
        LockSupport.parkNanos(1_000_000);
      }
      List<Report> batch = takeBatchOrEnd();
      if (batch.isEmpty()) {
        return;
      }
      completeAndClaim(batch);
    }
  }

  private void completeAndClaim(List<Report> batch) {
    Holdings.Room room = holdings.reserveAfterCompleting(batch.size());
    boolean single = batch.size() == 1;
    ObjectNode request = single ? requestOf(batch.get(0)) : Json.object();
    if (!single) {
      request.putArray("jobs").addAll(batch.stream().map(Reporter::requestOf).toList());
    }
    ObjectNode next = claimer.next(room);
    if (next != null) {
      request.set("next", next);
    }
    JsonNode reply;
    try {
      reply = send(single ? "complete" : "complete-batch", request, true);
    } catch (RuntimeException | Error failure) {
      // One job can sink a call, so each gets its own, and its own answer.
      holdings.settle(room, List.of(), List.of(), true);
      batch.forEach(report -> singleThreads.execute(() -> sendAlone(report)));
      return;
    }
    for (int i = 0; i < batch.size(); i++) {
      boolean lost = reply.path("jobs").path(i).hasNonNull("code");
      announce(batch.get(i).job(), lost ? Ending.LOST : Ending.COMPLETED);
    }
    List<HeldJob> reported = batch.stream().map(Report::job).toList();
    claimer.receive(room, reported, request.path("next"), reply.path("next"));
  }

  private void sendAlone(Report report) {
    HeldJob job = report.job();
    try {
      announce(job, end(job, report.outcome()));
    } catch (DibsException failure) {
      String reason =
          "could not report on job " + job.id() + ", so it will run again after its lease: ";
      stopSignal.fail(
          new DibsException(
              failure.status(),
              failure.code(),
              reason + failure.detail(),
              failure.outcomeUnknown(),
              failure.retryAfter()));
    } catch (RuntimeException | Error failure) {
      stopSignal.fail(new IllegalStateException("could not report on job " + job.id(), failure));
    } finally {
      holdings.forget(job);
    }
  }

  private Ending end(HeldJob job, Outcome outcome) {
    if (outcome.kind() == Outcome.Kind.LOST) {
      return Ending.LOST;
    }
    Function<DibsException, Outcome> ifRefused = outcome.ifRefused();
    try {
      JsonNode reply = send(outcome.function(), outcome.request(job), ifRefused != null);
      if (reply.path("state").asText().equals("cancelled")) {
        return Ending.CANCELLED;
      }
      return switch (outcome.kind()) {
        case COMPLETE -> Ending.COMPLETED;
        case FAIL -> Ending.FAILED;
        case RELEASE, LOST -> Ending.RELEASED;
      };
    } catch (DibsException failure) {
      if (PatientCalls.isClaimLost(failure)) {
        return Ending.LOST;
      } else if (ifRefused == null || failure.status() == 401 || Retries.isPassing(failure)) {
        throw failure;
      }
      return end(job, ifRefused.apply(failure));
    }
  }

  /** Outlasts any outage while the worker runs. With another way open, it minds faults too. */
  private JsonNode send(String function, JsonNode request, boolean hasAnotherWay) {
    DibsException earlier = gaveUp;
    if (earlier != null) {
      throw earlier;
    }
    AtomicInteger faults = new AtomicInteger();
    return calls.insist(
        function,
        request,
        failure -> {
          if (stopSignal.hasBeenStoppingFor(patience)) {
            gaveUp = failure;
            return true;
          }
          // A batch may be too much for the statement timeout where its jobs are not.
          boolean fault =
              failure.code().equals("internal")
                  || (failure.code().equals("timeout") && request.has("jobs"));
          return hasAnotherWay && fault && faults.incrementAndGet() >= MOST_FAULTS;
        });
  }

  private void announce(HeldJob job, Ending ending) {
    try {
      runner.ended(job, ending);
    } catch (RuntimeException failure) {
      stopSignal.fail(failure);
    }
  }

  private synchronized boolean addAndShouldSend(Report report) {
    waiting.add(report);
    if (batchesUnderWay == BATCHES_AT_ONCE) {
      return false;
    }
    batchesUnderWay++;
    return true;
  }

  private synchronized List<Report> takeBatchOrEnd() {
    List<Report> batch = new ArrayList<>();
    long bytes = 0;
    while (!waiting.isEmpty() && batch.size() < Settings.MOST_JOBS) {
      bytes += waiting.element().outcome().bytes();
      if (bytes > BATCH_BYTES && !batch.isEmpty()) {
        break;
      }
      batch.add(waiting.remove());
    }
    if (batch.isEmpty()) {
      batchesUnderWay--;
    }
    return batch;
  }

  private static ObjectNode requestOf(Report report) {
    return report.outcome().request(report.job());
  }
}
