package dev.dibs.client.loop;

import dev.dibs.client.api.DibsException;
import dev.dibs.client.api.StopReason;
import dev.dibs.client.wire.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One run of a worker. The {@link Claimer} brings jobs into the {@link Holdings}, where they wait
 * for a slot. The {@link Runner} calls their handlers, and the {@link Reporter} tells the server
 * how they ended. Each of these has threads of its own.
 *
 * <p>The thread that calls {@link #run} is the watcher. While jobs are held it looks at them every
 * 25 ms, and applies every rule that depends on time: timeouts, heartbeats and the grace period.
 */
public final class WorkLoop {
  private static final long LOOK_NANOS = Duration.ofMillis(25).toNanos();
  private static final long IDLE_LOOK_NANOS = Duration.ofMinutes(1).toNanos();

  /** If the watcher wakes this much too late, the whole process must have stood still. */
  private static final long STALL_NANOS = Duration.ofSeconds(1).toNanos();

  /** A job fetched ahead that has not begun by then is better off with another worker. */
  private static final Duration LONGEST_READY = Duration.ofSeconds(1);

  /**
   * How long a job that must run alone waits for the running handlers to end, before it is given
   * back. The worker claims nothing meanwhile.
   */
  private static final Duration FIRST_PATIENCE = Duration.ofSeconds(30);

  /** How long after the grace period a stopping worker still tries to reach the server. */
  private static final Duration LAST_CALLS = Duration.ofSeconds(3);

  private final Settings settings;
  private final PatientCalls calls;
  private final Runner runner;
  private final Holdings holdings;
  private final StopSignal stopSignal;
  private final Claimer claimer;
  private final Reporter reporter;
  private final Heartbeats heartbeats;
  private final ExecutorService threads;
  private final Duration longestStop;

  /**
   * That wait doubles whenever it runs out, so that such a job gets its turn even where handlers
   * always run for longer.
   */
  private volatile Duration patience = FIRST_PATIENCE;

  /** When a run with a limit stops, by {@link System#nanoTime}. */
  private volatile @Nullable Long stopsAt;

  public WorkLoop(Settings settings, PatientCalls calls, Runner runner) {
    this.settings = settings;
    this.calls = calls;
    this.runner = runner;
    longestStop = settings.grace().plus(settings.windDown()).plus(LAST_CALLS);
    holdings = new Holdings(settings);
    stopSignal = new StopSignal(holdings);
    threads = Executors.newCachedThreadPool(Threads.daemons("dibs-worker", stopSignal));
    heartbeats = new Heartbeats(settings, calls, stopSignal, threads);
    claimer = new Claimer(settings, calls, holdings, stopSignal, this::startReady);
    reporter =
        new Reporter(calls, holdings, claimer, heartbeats, stopSignal, runner, this::startReady);
  }

  /**
   * Works until it is stopped, and returns once it holds nothing. An interrupt stops it too. If it
   * could not go on, it throws the {@link #failure}.
   *
   * @param drain whether to stop once no job is due
   * @param limit how long to go on claiming; null for no limit
   */
  public void run(boolean drain, @Nullable Duration limit) {
    holdings.watchedBy(Thread.currentThread());
    stopsAt = limit == null ? null : System.nanoTime() + limit.toNanos();
    Thread claiming = Threads.daemons("dibs-claim", stopSignal).newThread(() -> claimer.run(drain));
    claiming.start();
    boolean interrupted = watch(claiming);
    RuntimeException failure = failure();
    reporter.close();
    threads.shutdown();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    if (failure != null) {
      throw failure;
    }
  }

  /** Ends claiming. Running jobs get the grace period, and the others are given back. */
  public void stop() {
    stopSignal.stop();
  }

  /** Stops, and makes {@link #run} throw this. */
  public void fail(RuntimeException reason) {
    stopSignal.fail(reason);
  }

  public boolean isStopping() {
    return stopSignal.isStopping();
  }

  public @Nullable RuntimeException failure() {
    return stopSignal.failure();
  }

  public long running() {
    return holdings.all().stream().filter(HeldJob::isRunning).count();
  }

  /** Watches until the run is over, and returns whether this thread was interrupted. */
  private boolean watch(Thread claiming) {
    long nextLook = System.nanoTime();
    boolean interrupted = false;
    while (claiming.isAlive() || !holdings.isEmpty()) {
      long left = nanosLeft();
      interrupted |= Thread.interrupted();
      if (interrupted || left <= 0) {
        stop();
      }
      try {
        if (isStopping()) {
          claimer.abortWait(claiming);
        }
        List<HeldJob> held = holdings.all();
        if (givesUpOnReports(held)) {
          break;
        }
        look(held, System.nanoTime() - nextLook > STALL_NANOS);
        long pause = held.isEmpty() && !isStopping() ? Math.min(left, IDLE_LOOK_NANOS) : LOOK_NANOS;
        nextLook = System.nanoTime() + pause;
        // The holdings unpark this thread when a job arrives, but waiting for a lock can use that
        // signal up. So check for news once more before a long pause.
        LockSupport.parkNanos(pause > LOOK_NANOS && hasNews() ? 0 : pause);
      } catch (RuntimeException | Error failure) {
        // Most likely the heap is full. Memory may come back in time for an orderly stop.
        stopSignal.die(failure);
        if (stopSignal.hasBeenStoppingFor(longestStop)) {
          break;
        }
        LockSupport.parkNanos(LOOK_NANOS);
      }
    }
    return interrupted;
  }

  private long nanosLeft() {
    Long end = stopsAt;
    return end == null ? Long.MAX_VALUE : end - System.nanoTime();
  }

  private boolean hasNews() {
    return isStopping() || !holdings.all().isEmpty();
  }

  private void look(List<HeldJob> held, boolean stalled) {
    HeldJob keptWaiting = holdings.takeOverdueAlone(patience);
    if (keptWaiting != null) {
      patience = patience.multipliedBy(2);
      reporter.report(keptWaiting, Outcome.unstarted(FIRST_PATIENCE));
    }
    holdings.takeOverdue(LONGEST_READY).forEach(job -> reporter.report(job, Outcome.unstarted()));
    heartbeats.renewIfDue(held);
    boolean graceIsOver = stopSignal.hasBeenStoppingFor(settings.grace());
    for (HeldJob job : held) {
      if (job.isRunning()) {
        applyDeadlines(job, graceIsOver, stalled);
      }
    }
  }

  private void applyDeadlines(HeldJob job, boolean graceIsOver, boolean stalled) {
    long now = System.nanoTime();
    long windDown = settings.windDown().toNanos();
    Duration timeout = settings.timeouts().get(job.queue());
    if (job.abandonAt == null && timeout != null && job.runningNanos() >= timeout.toNanos()) {
      if (stalled) {
        job.markStarved();
      }
      job.stop(StopReason.TIMED_OUT);
      job.abandonAt = now + Math.max(settings.grace().toNanos(), windDown);
    }
    if (graceIsOver && (job.abandonAt == null || job.abandonAt - now > windDown)) {
      job.stop(StopReason.STOPPING);
      job.abandonAt = now + windDown;
    }
    if (job.abandonAt != null && now - job.abandonAt >= 0 && holdings.abandon(job)) {
      reportAbandoned(job);
    }
  }

  /** Java cannot kill a thread. The handler keeps its slot, and whatever it returns is dropped. */
  private void reportAbandoned(HeldJob job) {
    if (!isStopping() && (job.runsAlone() || holdings.isEverySlotStuck())) {
      fail(
          new IllegalStateException(
              "the worker cannot go on: the handler of job %s is stuck past its timeout and grace"
                  .formatted(job.id())));
    }
    StopReason reason = Objects.requireNonNull(job.stopReason());
    reporter.report(job, Outcome.stopped(job, reason, "The handler did not end when asked."));
  }

  /**
   * Whether a stopping worker should end with jobs unreported. It does so once the grace period is
   * over and its reports have ceased to get through.
   */
  private boolean givesUpOnReports(List<HeldJob> held) {
    if (!stopSignal.hasBeenStoppingFor(settings.grace().plus(LAST_CALLS))
        || held.stream().anyMatch(HeldJob::isRunning)) {
      return false;
    }
    DibsException outage = calls.outage();
    boolean hopeless = outage != null || stopSignal.hasFailed();
    if (!holdings.hasStoodStillFor(hopeless ? LAST_CALLS : PatientCalls.REPLY_TIMEOUT)) {
      return false;
    } else if (held.isEmpty()) {
      // Only the claimer's last call can be under way, and that ends by itself.
      return stopSignal.hasFailed() && stopSignal.hasBeenStoppingFor(longestStop);
    }
    DibsException cause =
        outage != null ? outage : new DibsException(0, "unavailable", "the call did not end");
    fail(Reporter.couldNotReport(held.get(0), cause));
    return true;
  }

  private void startReady() {
    for (Slot slot = holdings.takeSlot(); slot != null; slot = holdings.takeSlot()) {
      Slot first = slot;
      threads.execute(() -> work(first));
    }
  }

  /** Runs one ready job after another, which saves a busy worker a switch of threads for each. */
  private void work(Slot first) {
    for (Slot slot = first; slot != null; ) {
      long began = System.nanoTime();
      if (slot.size > 1) {
        // A batch that waited until the limit would be given back, and so never run.
        Duration half = Duration.ofNanos(nanosLeft() / 2);
        claimer.fill(slot, Collections.min(List.of(slot.patience, half)));
      }
      List<HeldJob> jobs = begin(slot.jobs);
      List<Outcome> outcomes = jobs.isEmpty() ? List.of() : outcomesOf(jobs);
      jobs.forEach(HeldJob::end);
      slot = holdings.passSlot(slot, System.nanoTime() - began, !jobs.isEmpty());
      for (int i = 0; i < jobs.size(); i++) {
        if (!jobs.get(i).isAbandoned()) {
          reporter.report(jobs.get(i), outcomes.get(i));
        }
      }
    }
  }

  /** Returns the jobs that may begin, and reports the others. */
  private List<HeldJob> begin(List<HeldJob> jobs) {
    boolean confirmed = !needConfirming(jobs) || heartbeats.confirm(jobs);
    List<HeldJob> begun = new ArrayList<>(jobs.size());
    for (HeldJob job : jobs) {
      if (confirmed && job.stopReason() == null && !isStopping()) {
        if (job.runsAlone()) {
          patience = FIRST_PATIENCE;
        }
        job.begin();
        begun.add(job);
      } else {
        job.end();
        boolean lost = job.stopReason() == StopReason.CLAIM_LOST;
        reporter.report(job, lost ? Outcome.lost() : Outcome.unstarted());
      }
    }
    return begun;
  }

  /**
   * Whether to ask the server before these jobs begin. A tentative job always needs that. So does
   * one that has been held for long, since its lease may have run out in an outage or while this
   * process stood still, and another worker may be running it.
   */
  private boolean needConfirming(List<HeldJob> jobs) {
    for (HeldJob job : jobs) {
      if (job.isTentative() || job.heldFor().compareTo(LONGEST_READY) > 0) {
        return true;
      }
    }
    return false;
  }

  private List<Outcome> outcomesOf(List<HeldJob> jobs) {
    try {
      return runner.run(jobs);
    } catch (RuntimeException | Error fault) {
      // A runner turns what a handler throws into an outcome, so this is the worker's own fault.
      stopSignal.die(fault);
      Outcome crash = Outcome.fail("its worker failed: " + fault, true).flag("crashed", true);
      return Collections.nCopies(jobs.size(), crash);
    }
  }
}
