package dev.dibs.cli.process;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.Terminal.count;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.dibs.cli.call.CallFailure;
import dev.dibs.cli.call.Client;
import dev.dibs.cli.call.Pause;
import dev.dibs.cli.output.Exit;
import dev.dibs.cli.output.Failure;
import dev.dibs.cli.output.Terminal;
import dev.dibs.client.api.DibsException;
import dev.dibs.client.api.StopReason;
import dev.dibs.client.loop.HeldJob;
import dev.dibs.client.loop.Outcome;
import dev.dibs.client.loop.PatientCalls;
import dev.dibs.client.loop.Runner;
import dev.dibs.client.loop.Settings;
import dev.dibs.client.loop.WorkLoop;
import dev.dibs.client.wire.Json;
import dev.dibs.client.wire.Threads;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;

/** The client's worker loop, with a command to run for each job. */
public final class CommandWorker implements Runner {
  private static final Duration CHECK_INTERVAL = Duration.ofMillis(50);

  /** How long after a command the worker may hear of a signal that went to both. */
  private static final Duration SIGNAL_DELAY = Duration.ofSeconds(1);

  /** A process that SIGHUP, SIGINT or SIGTERM ended. */
  private static final Set<Integer> SIGNALLED = Set.of(129, 130, 143);

  /**
   * How a worker runs its command.
   *
   * @param killAfter the time between SIGTERM and SIGKILL
   * @param finalExitCodes the exit codes that fail a job for good
   */
  public record WorkOptions(
      List<String> command, Duration killAfter, Set<Integer> finalExitCodes) {}

  private final WorkOptions options;
  private final String url;
  private final Terminal terminal;
  private final BiConsumer<HeldJob, Ending> endings;
  private final WorkLoop loop;
  private final GroupWitness witness = new GroupWitness();
  private final Executor threads = Threads.unbounded("dibs-work");

  public CommandWorker(
      Settings settings,
      WorkOptions options,
      Client client,
      Terminal terminal,
      BiConsumer<HeldJob, Ending> endings) {
    this.options = options;
    this.url = client.url();
    this.terminal = terminal;
    this.endings = endings;
    PatientCalls calls =
        new PatientCalls(client.sender(), message -> terminal.note("dibs: " + message), false);
    this.loop = new WorkLoop(settings, calls, this);
  }

  /** Works until it is stopped or has drained its queues, and returns once it holds nothing. */
  public void work(boolean drain) {
    witness.watch();
    try (witness) {
      loop.run(drain, null);
    } catch (DibsException failure) {
      throw new CallFailure(failure);
    } catch (IllegalStateException failure) {
      throw new Failure(Exit.REFUSED, String.valueOf(failure.getMessage()));
    }
  }

  /** Ends claiming. Running commands get the grace period, and then their jobs are released. */
  public void stop() {
    loop.stop();
    long running = loop.running();
    if (running > 0) {
      terminal.note("dibs: stopping; waiting for " + count(running, "job"));
    }
  }

  @Override
  public List<Outcome> run(List<HeldJob> jobs) {
    return jobs.stream().map(this::runCommand).toList();
  }

  private Outcome runCommand(HeldJob job) {
    Child child;
    try {
      child = Child.start(options.command(), job.json(), url, terminal.err(), threads);
    } catch (IOException e) {
      // The fault is this worker's, so it must not use up the attempts of every job in the queue.
      loop.fail(Failure.badInput(String.valueOf(e.getMessage())));
      return Outcome.unstarted();
    }
    try (child) {
      return supervise(job, child);
    }
  }

  @Override
  public void ended(HeldJob job, Ending ending) {
    endings.accept(job, ending);
  }

  private Outcome supervise(HeldJob job, Child child) {
    while (!child.awaitExit(CHECK_INTERVAL)) {
      StopReason reason = job.stopReason();
      if (reason != null) {
        // A command that was stopped has not done its job, even if it exits 0, as many do.
        child.stop(options.killAfter());
        child.finish();
        return reason == StopReason.TIMED_OUT
            ? fail(child, "stopped because it ran past --timeout", true)
            : Outcome.stopped(job, reason, child.endOfErrors());
      }
    }
    boolean groupSignalled = witness.sawSignal();
    int exitCode = child.finish();
    if ((groupSignalled || SIGNALLED.contains(exitCode)) && awaitStopping()) {
      return Outcome.stopped(job, StopReason.STOPPING, child.endOfErrors());
    } else if (groupSignalled) {
      // The worker got no signal, so something else ended the witness.
      witness.watch();
    }
    if (exitCode != 0) {
      return fail(child, "exit code " + exitCode, !options.finalExitCodes().contains(exitCode));
    } else if (!child.outputFits()) {
      return Outcome.notStored("the result", "the command's output is over 1 MiB");
    }
    try {
      return completeWith(child.output());
    } catch (CharacterCodingException e) {
      return Outcome.notStored("the result", "the command's output is not UTF-8");
    }
  }

  /** The result is the output as JSON if it is JSON, else as text without its last line break. */
  private static Outcome completeWith(String output) {
    Outcome asText =
        Outcome.complete(
            object("result", output.isBlank() ? null : output.replaceFirst("\\r?\\n\\z", "")),
            refused -> Outcome.refused("the result", refused));
    try {
      // Parsing only checks it. It travels as it was printed, on one line, with every digit.
      Json.parse(output);
      var json = Json.raw(output.strip().replaceAll("[\\r\\n]\\s*", ""));
      // JSON that the server refuses, as for its depth, may still fit as a string.
      return Outcome.complete(object("result", json), refused -> asText);
    } catch (JsonProcessingException notJson) {
      return asText;
    }
  }

  private boolean awaitStopping() {
    long began = System.nanoTime();
    while (!loop.isStopping() && System.nanoTime() - began < SIGNAL_DELAY.toNanos()) {
      Pause.sleep(CHECK_INTERVAL);
    }
    return loop.isStopping();
  }

  private static Outcome fail(Child child, String cause, boolean retry) {
    return Outcome.fail((cause + "\n" + child.endOfErrors()).strip(), retry);
  }
}
