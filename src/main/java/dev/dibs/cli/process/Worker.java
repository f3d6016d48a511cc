package dev.dibs.cli.process;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.JsonTrees.text;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.cli.call.CallFailure;
import dev.dibs.cli.call.Client;
import dev.dibs.cli.call.Pause;
import dev.dibs.cli.output.Exit;
import dev.dibs.cli.output.Failure;
import dev.dibs.cli.output.Terminal;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Claims jobs for its free slots, and runs the command once for each. */
public final class Worker {
  /** Short, because a claim in flight has to be awaited before the worker can stop. */
  private static final String CLAIM_WAIT = "2s";

  private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

  /** How one attempt ended: completed, failed, cancelled, released or lost. */
  public record Ending(String id, long attempt, String outcome, long millis) {}

  private final WorkOptions options;
  private final Terminal terminal;
  private final Consumer<Ending> endings;
  private final RetryingCalls calls;
  private final StopSignal stopSignal = new StopSignal();
  private final Set<JobRun> running = ConcurrentHashMap.newKeySet();
  private final Semaphore freeSlots;
  private final Heartbeats heartbeats;
  private final ExecutorService threads = Executors.newCachedThreadPool(Worker::daemon);

  public Worker(WorkOptions options, Client client, Terminal terminal, Consumer<Ending> endings) {
    this.options = options;
    this.terminal = terminal;
    this.endings = endings;
    this.calls = new RetryingCalls(client, terminal);
    this.freeSlots = new Semaphore(options.concurrency());
    this.heartbeats = new Heartbeats(running, options.lease(), calls, stopSignal);
  }

  /** Works until it is stopped or has drained the queue, and returns once it holds nothing. */
  public void run() {
    threads.execute(heartbeats);
    try {
      claimUntilEnd();
    } catch (CallFailure failure) {
      if (!(failure.isPassing() && stopSignal.isEnding())) {
        stopSignal.fail(failure);
      }
    } finally {
      stopSignal.end();
      freeSlots.acquireUninterruptibly(options.concurrency());
      heartbeats.stop();
      threads.shutdown();
    }
    Failure failure = stopSignal.failure();
    if (failure != null) {
      throw failure;
    }
  }

  /** Ends claiming. Running commands get the grace period, and then their jobs are released. */
  public void stop() {
    stopSignal.end();
    if (!running.isEmpty()) {
      terminal.note("dibs: stopping; waiting for " + Terminal.count(running.size(), "job"));
    }
  }

  private void claimUntilEnd() {
    while (!stopSignal.isEnding()) {
      int slots = takeFreeSlots();
      if (slots == 0) {
        continue;
      }
      int started = claimAndStart(slots);
      if (started == 0) {
        // A job that ended during the claim may have made more work, so it takes a claim with
        // every slot free to show that there is none.
        if (options.drain() && slots == options.concurrency() && !isHeldBack()) {
          return;
        }
        stopSignal.awaitEnding(options.drain() ? POLL_INTERVAL : Duration.ofMillis(10));
      }
    }
  }

  private int takeFreeSlots() {
    try {
      boolean any = freeSlots.tryAcquire(POLL_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
      return any ? 1 + freeSlots.drainPermits() : 0;
    } catch (InterruptedException e) {
      throw Pause.interrupted();
    }
  }

  private int claimAndStart(int slots) {
    int started = 0;
    try {
      if (!stopSignal.isEnding()) {
        for (JsonNode job :
            calls.insist("claim", claimOf(slots), stopSignal::isEnding).path("jobs")) {
          heartbeats.paceFor(job);
          JobRun run = new JobRun(job, options, calls, stopSignal);
          running.add(run);
          threads.execute(() -> runToEnd(run));
          started++;
        }
      }
      return started;
    } finally {
      freeSlots.release(slots - started);
    }
  }

  /** With a request id, repeating a claim whose reply was lost returns the same jobs. */
  private ObjectNode claimOf(int slots) {
    return object(
        "queue", options.queue(),
        "executor", options.executor(),
        "limit", slots,
        "maxHeld", options.maxHeld(),
        "lease", options.lease(),
        "wait", options.drain() ? null : CLAIM_WAIT,
        "requestId", UUID.randomUUID());
  }

  private void runToEnd(JobRun run) {
    long started = System.nanoTime();
    String id = text(run.job(), "id");
    try {
      String outcome = run.run(terminal.err(), threads);
      long millis = Duration.ofNanos(System.nanoTime() - started).toMillis();
      endings.accept(new Ending(id, run.job().path("attempt").asLong(), outcome, millis));
    } catch (Failure failure) {
      String reason = "could not report on job " + id + ", so it will run again after its lease: ";
      stopSignal.fail(new Failure(failure.exit(), reason + failure.reason()));
    } catch (IOException | RuntimeException e) {
      stopSignal.fail(new Failure(Exit.REFUSED, "job " + id + ": " + e));
    } finally {
      running.remove(run);
      freeSlots.release();
    }
  }

  /** Whether due jobs remain that a rate limit or a cap will let through later. */
  private boolean isHeldBack() {
    JsonNode queue;
    try {
      queue = calls.insist("get-queue", object("queue", options.queue()), stopSignal::isEnding);
    } catch (CallFailure failure) {
      // A key with only the work scope cannot ask.
      if (failure.exit() == Exit.DENIED || failure.code().equals("not_found")) {
        return false;
      }
      throw failure;
    }
    boolean rationed = queue.hasNonNull("rateLimit") && queue.path("heldGroups").asLong() == 0;
    return queue.hasNonNull("oldestDueAt")
        && !queue.path("paused").asBoolean()
        && (rationed || queue.path("counts").path("running").asLong() > 0);
  }

  private static Thread daemon(Runnable task) {
    Thread thread = new Thread(task, "dibs-work");
    thread.setDaemon(true);
    return thread;
  }
}
