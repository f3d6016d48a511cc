package dev.dibs.cli.command.job;

import static dev.dibs.cli.output.JsonTrees.object;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.cli.call.Client;
import dev.dibs.cli.command.Session;
import dev.dibs.cli.output.Exit;
import dev.dibs.cli.output.Failure;
import dev.dibs.cli.output.JsonTrees;
import dev.dibs.cli.output.Terminal;
import dev.dibs.cli.process.WorkOptions;
import dev.dibs.cli.process.Worker;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "work",
    customSynopsis = "dibs work [OPTIONS] QUEUE -- COMMAND...",
    description = {
      "Make any program a worker.",
      "The command gets the payload on standard input, and DIBS_JOB_ID and DIBS_JOB_ATTEMPT in its"
          + " environment. Exit 0 completes the job with the command's output. Any other exit"
          + " fails the attempt with the end of its error output."
    },
    footer = {
      "  dibs work emails --concurrency 2 -- ./send-email.sh",
      "  dibs work sums --drain -- jq '.a + .b'"
    })
public final class WorkCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "QUEUE", description = "The queue.")
  String queue = "";

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "COMMAND",
      description = "The program and its arguments. No shell reads them.")
  List<String> command = new ArrayList<>();

  @Option(
      names = {"-c", "--concurrency"},
      paramLabel = "N",
      description = "How many jobs to run at once. Default: 1.")
  int concurrency = 1;

  @Option(names = "--drain", description = "Exit once no job is due and none is running here.")
  boolean drain;

  @Option(names = "--executor", paramLabel = "NAME", description = "Default: HOST-PID.")
  @Nullable String executor;

  @Option(
      names = "--max-held",
      paramLabel = "N",
      description = "An exact cap on the jobs of all workers with this --executor.")
  @Nullable Integer maxHeld;

  @Option(
      names = "--lease",
      paramLabel = "TIME",
      description = "How long a job waits if this worker dies. Default: the queue's lease.")
  @Nullable Duration lease;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "Stop a command that runs this long, and fail the attempt.")
  @Nullable Duration timeout;

  @Option(
      names = "--no-retry-on",
      paramLabel = "CODE",
      split = ",",
      description = "Exit codes that fail the job for good.")
  List<Integer> finalExitCodes = new ArrayList<>();

  @Option(
      names = "--grace",
      paramLabel = "TIME",
      description = "On SIGTERM, how long jobs may run before they are released. Default: 20s.")
  Duration grace = Duration.ofSeconds(20);

  @Option(
      names = "--kill-after",
      paramLabel = "TIME",
      description = "How long a stopped command has between SIGTERM and SIGKILL. Default: 5s.")
  Duration killAfter = Duration.ofSeconds(5);

  private final Session session;

  public WorkCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() {
    if (concurrency < 1 || concurrency > Client.PAGE_SIZE) {
      throw Failure.badInput("--concurrency must be from 1 to 1000");
    }
    WorkOptions options =
        new WorkOptions(
            queue,
            command,
            executor == null ? hostName() + "-" + ProcessHandle.current().pid() : executor,
            concurrency,
            maxHeld,
            lease,
            timeout,
            grace,
            killAfter,
            Set.copyOf(finalExitCodes),
            drain);
    Terminal terminal = session.terminal();
    Worker worker = new Worker(options, session.client(), terminal, this::print);
    CompletableFuture<Exit> ended = new CompletableFuture<>();
    Thread onSignal = new Thread(() -> stopAndExit(worker, ended));
    Runtime.getRuntime().addShutdownHook(onSignal);
    terminal.note("dibs: working on " + queue + " as " + options.executor());
    Exit exit = Exit.REFUSED;
    try {
      worker.run();
      exit = Exit.OK;
    } catch (Failure failure) {
      // Reported here, since after a signal the process ends as soon as the code is known.
      terminal.note("dibs: " + failure.reason());
      exit = failure.exit();
    } finally {
      ended.complete(exit);
      removeHook(onSignal);
    }
    return exit.code();
  }

  /** Halting is the only way for a shutdown hook to set the exit code, which would be 143. */
  private static void stopAndExit(Worker worker, CompletableFuture<Exit> ended) {
    worker.stop();
    Runtime.getRuntime().halt(ended.join().code());
  }

  private static void removeHook(Thread hook) {
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException alreadyRunning) {
      // The hook ends the process.
    }
  }

  private void print(Worker.Ending ending) {
    JsonNode line =
        object(
            "id", ending.id(),
            "attempt", ending.attempt(),
            "outcome", ending.outcome(),
            "millis", ending.millis());
    session
        .terminal()
        .print(
            session.json
                ? JsonTrees.compact(line)
                : "job "
                    + ending.id()
                    + ", attempt "
                    + ending.attempt()
                    + ": "
                    + ending.outcome()
                    + " after "
                    + ending.millis()
                    + " ms");
  }

  private static String hostName() {
    try {
      return Terminal.shorten(InetAddress.getLocalHost().getHostName(), 150);
    } catch (UnknownHostException e) {
      return "worker-" + UUID.randomUUID();
    }
  }
}
