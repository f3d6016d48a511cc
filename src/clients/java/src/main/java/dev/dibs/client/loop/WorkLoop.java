package dev.dibs.client.loop;

import dev.dibs.client.api.StopReason;
import dev.dibs.client.wire.Threads;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * One run of a worker. Handlers have threads of their own, and the thread that calls {@link #run}
 * watches over them: it starts heartbeats, and applies timeouts and the grace period.
 */
public final class WorkLoop {
  private static final Duration LOOK_INTERVAL = Duration.ofMillis(25);
  private static final Duration IDLE_INTERVAL = Duration.ofMinutes(1);

  /** A job fetched ahead that has not begun by then is better off with another worker. */
  private static final Duration LONGEST_READY = Duration.ofSeconds(1);

  private final Settings settings;
  private final Runner runner;
  private final Holdings holdings;
  private final StopSignal stopSignal;
  private final Claimer claimer;
  private final Reporter reporter;
  private final Heartbeats heartbeats;
  private final ExecutorService threads = Threads.unbounded("dibs-worker");

  public WorkLoop(Settings settings, PatientCalls calls, Runner runner) {
    this.settings = settings;
    this.runner = runner;
    holdings = new Holdings(settings);
    stopSignal = new StopSignal(holdings::close);
    claimer = new Claimer(settings, calls, holdings, stopSignal, this::startReady);
    reporter = new Reporter(settings, calls, holdings, claimer, stopSignal, runner);
    heartbeats = new Heartbeats(settings, calls, stopSignal, threads);
  }

  /**
   * Works until it is stopped, and returns once it holds nothing. An interrupt stops it too. It
   * throws what made it stop, if the server refused it.
   *
   * @param drain whether to stop once no job is due
   * @param limit how long to go on claiming; null for no limit
   */
  public void run(boolean drain, @Nullable Duration limit) {
    long began = System.nanoTime();
    boolean interrupted = false;
    Thread claiming = Threads.daemons("dibs-claim").newThread(() -> claimer.run(drain, runner));
    claiming.start();
    while (claiming.isAlive() || !holdings.isIdle()) {
      Duration left = limit == null ? IDLE_INTERVAL : limit.minusNanos(System.nanoTime() - began);
      if (left.toMillis() <= 0) {
        stop();
      }
      if (stopSignal.isStopping()) {
        claimer.abortWait(claiming);
      }
      lookOver();
      try {
        holdings.awaitLook(LOOK_INTERVAL, left);
      } catch (InterruptedException e) {
        interrupted = true;
        stop();
      }
    }
    reporter.close();
    threads.shutdown();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    stopSignal.throwFailure();
  }

  /** Ends claiming. Running jobs get the grace period, and the others are released. */
  public void stop() {
    stopSignal.stop();
  }

  /** Stops, and makes {@link #run} throw this. */
  public void fail(RuntimeException cause) {
    stopSignal.fail(cause);
  }

  public boolean isStopping() {
    return stopSignal.isStopping();
  }

  public long running() {
    return holdings.all().stream().filter(HeldJob::isRunning).count();
  }

  private void lookOver() {
    holdings.takeUnbegun(LONGEST_READY).forEach(job -> reporter.report(job, Outcome.release()));
    List<HeldJob> held = holdings.all();
    heartbeats.renewIfDue(held);
    boolean graceIsOver = stopSignal.hasBeenStoppingFor(settings.grace());
    for (HeldJob job : held) {
      if (!job.isRunning()) {
        continue;
      }
      Duration timeout = settings.timeouts().get(job.queue());
      if (timeout != null && job.runningFor().compareTo(timeout) >= 0) {
        job.stop(StopReason.TIMED_OUT);
      } else if (graceIsOver) {
        job.stop(StopReason.STOPPING);
      }
      StopReason reason = job.stopReason();
      if (reason != null && job.hasBeenCutOffFor(settings.windDown())) {
        // Java cannot kill a thread. It is left behind, and whatever it returns is dropped.
        start(finish(job, Outcome.stopped(job, reason, "The handler did not end when asked.")));
      }
    }
  }

  private void startReady() {
    for (HeldJob job = holdings.start(); job != null; job = holdings.start()) {
      start(job);
    }
  }

  /** A thread goes from one ready job to the next, so that a busy worker hands nothing over. */
  private void start(@Nullable HeldJob first) {
    if (first != null) {
      threads.execute(
          () -> {
            HeldJob job = first;
            while (job != null) {
              job = finish(job, outcomeOf(job));
            }
          });
    }
  }

  private Outcome outcomeOf(HeldJob job) {
    job.begin();
    if (job.stopReason() != null) {
      return Outcome.release();
    }
    try {
      return runner.run(job);
    } catch (RuntimeException | Error fault) {
      stopSignal.fail(new IllegalStateException("job " + job.id() + ": " + fault, fault));
      return Outcome.fail("its worker failed: " + fault, true);
    }
  }

  /** Returns the job that takes over the slot, if any. */
  private @Nullable HeldJob finish(HeldJob job, Outcome outcome) {
    if (!job.finish()) {
      return null;
    }
    HeldJob next = holdings.finishAndStart(job.runningFor());
    reporter.report(job, outcome);
    return next;
  }
}
