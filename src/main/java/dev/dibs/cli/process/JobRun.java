package dev.dibs.cli.process;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.JsonTrees.text;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.cli.call.CallFailure;
import dev.dibs.cli.output.Exit;
import dev.dibs.cli.output.Failure;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** One claimed job: runs the command, stops it if need be, and tells the server how it ended. */
final class JobRun {
  private static final Duration CHECK_INTERVAL = Duration.ofMillis(50);
  private static final Duration LAST_CALLS = Duration.ofSeconds(3);

  /** A process that SIGHUP, SIGINT or SIGTERM ended. */
  private static final Set<Integer> SIGNALLED = Set.of(129, 130, 143);

  /** Why the worker stopped a command. */
  enum Stop {
    CANCELLED,
    CLAIM_LOST,
    TIMED_OUT,
    WORKER_STOPPING
  }

  private final JsonNode job;
  private final WorkOptions options;
  private final RetryingCalls calls;
  private final StopSignal stopSignal;
  private volatile @Nullable Stop requested;

  JobRun(JsonNode job, WorkOptions options, RetryingCalls calls, StopSignal stopSignal) {
    this.job = job;
    this.options = options;
    this.calls = calls;
    this.stopSignal = stopSignal;
  }

  JsonNode job() {
    return job;
  }

  String receipt() {
    return text(job, "receipt");
  }

  void stop(Stop reason) {
    requested = reason;
  }

  /** Returns the outcome: completed, failed, cancelled, released or lost. */
  String run(OutputStream errorEcho, Executor threads) throws IOException {
    try {
      return stopSignal.isEnding() ? release() : runCommand(errorEcho, threads);
    } catch (CallFailure failure) {
      if (failure.code().equals("claim_lost")) {
        return "lost";
      }
      throw failure;
    }
  }

  private String runCommand(OutputStream errorEcho, Executor threads) throws IOException {
    Child child;
    try {
      child = Child.start(options.command(), job, errorEcho, threads);
    } catch (IOException e) {
      // The fault is this worker's, so it must not use up the attempts of every job in the queue.
      stopSignal.fail(new Failure(Exit.BAD_INPUT, String.valueOf(e.getMessage())));
      return release();
    }
    try (child) {
      Stop stop = supervise(child);
      return report(child, child.finish(), stop);
    }
  }

  private @Nullable Stop supervise(Child child) {
    long started = System.nanoTime();
    while (!child.awaitExit(CHECK_INTERVAL)) {
      Stop stop = reasonToStop(Duration.ofNanos(System.nanoTime() - started));
      if (stop != null) {
        child.stop(options.killAfter());
        return stop;
      }
    }
    return null;
  }

  private @Nullable Stop reasonToStop(Duration elapsed) {
    Duration timeout = options.timeout();
    if (timeout != null && elapsed.compareTo(timeout) >= 0) {
      return Stop.TIMED_OUT;
    }
    return stopSignal.hasBeenEndingFor(options.grace()) ? Stop.WORKER_STOPPING : requested;
  }

  /**
   * A command that was stopped has not done its job, even if it exits 0, as many programs do on
   * SIGTERM.
   */
  private String report(Child child, int exitCode, @Nullable Stop stop) {
    if (stop != null) {
      return switch (stop) {
        case CLAIM_LOST -> "lost";
        case WORKER_STOPPING -> giveUp(child);
        case CANCELLED -> fail(child, "stopped because the job was cancelled", true);
        case TIMED_OUT -> fail(child, "stopped because it ran past --timeout", true);
      };
    }
    if (exitCode == 0) {
      return complete(child);
    }
    // Ctrl-C and service managers signal the whole group, and the command may go first.
    if (SIGNALLED.contains(exitCode) && stopSignal.awaitEnding(Duration.ofSeconds(1))) {
      return giveUp(child);
    }
    return fail(child, "exit code " + exitCode, !options.finalExitCodes().contains(exitCode));
  }

  /** A release leaves no attempt behind, and a workflow undoes only the steps that have one. */
  private String giveUp(Child child) {
    boolean step = job.hasNonNull("workflow") && !job.at("/workflow/undo").asBoolean();
    return step ? fail(child, "stopped because its worker was stopping", true) : release();
  }

  private String complete(Child child) {
    try {
      send("complete", object("receipt", receipt(), "result", child.result()));
    } catch (CallFailure refused) {
      if (refused.status() != 400 && refused.status() != 413) {
        throw refused;
      }
      send("complete", object("receipt", receipt(), "result", child.resultAsText()));
    }
    return "completed";
  }

  private String fail(Child child, String cause, boolean retry) {
    String error = (cause + "\n" + child.endOfErrors()).strip();
    JsonNode reply = send("fail", object("receipt", receipt(), "error", error, "retry", retry));
    return text(reply, "state").equals("cancelled") ? "cancelled" : "failed";
  }

  private String release() {
    JsonNode reply = send("release", object("receipt", receipt()));
    return text(reply, "state").equals("cancelled") ? "cancelled" : "released";
  }

  private JsonNode send(String function, JsonNode request) {
    Duration patience = options.grace().plus(LAST_CALLS);
    return calls.insist(function, request, () -> stopSignal.hasBeenEndingFor(patience));
  }
}
