package dev.dibs.cli.command.job;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.JsonTrees.text;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.cli.command.Session;
import dev.dibs.cli.command.Subcommand;
import dev.dibs.cli.output.Failure;
import dev.dibs.cli.output.Show;
import dev.dibs.cli.output.Table;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "job",
    description = "Show a job, with its result and attempts.",
    footer = {"  dibs job 42", "  dibs job --queue emails --key order-17"})
public final class JobCommand implements Subcommand {
  @Parameters(arity = "0..1", paramLabel = "ID", description = "The job's id.")
  @Nullable String id;

  @Option(names = "--queue", paramLabel = "QUEUE", description = "With --key, instead of an id.")
  @Nullable String queue;

  @Option(names = "--key", paramLabel = "KEY", description = "The job's key in that queue.")
  @Nullable String key;

  private final Session session;

  public JobCommand(Session session) {
    this.session = session;
  }

  @Override
  public void run() {
    if (id == null ? queue == null || key == null : queue != null || key != null) {
      throw Failure.badInput("give a job's ID, or --queue and --key");
    }
    JsonNode job = session.client().call("get-job", object("id", id, "queue", queue, "key", key));
    session.show(job, details(job) + attempts(job.path("attempts")));
  }

  private static String details(JsonNode job) {
    boolean stopping = job.path("cancelRequested").asBoolean();
    return Show.details(
        "Job",
        text(job, "id"),
        "Queue",
        text(job, "queue"),
        "State",
        text(job, "state") + (stopping ? " (asked to stop)" : ""),
        "Cancel reason",
        text(job, "cancelReason"),
        "Attempts",
        text(job, "attempt") + " of " + text(job, "maxAttempts"),
        "Priority",
        text(job, "priority"),
        "Key",
        text(job, "key"),
        "Group",
        text(job, "group"),
        "Parent",
        text(job, "parentId"),
        "Workflow",
        text(job.path("workflow"), "id"),
        "Step",
        text(job.path("workflow"), "step"),
        "Created",
        Show.time(job, "createdAt"),
        "Due",
        Show.time(job, "runAt"),
        job.has("expired") ? "Expired" : "Expires",
        Show.time(job, "expiresAt"),
        "Scheduled for",
        Show.time(job, "scheduledFor"),
        "Executor",
        text(job, "executor"),
        "Lease until",
        Show.time(job, "leaseUntil"),
        "Ended",
        Show.time(job, "endedAt"),
        "Payload",
        Show.json(job, "payload"),
        "Progress",
        Show.json(job, "progress"),
        "Checkpoints",
        Show.brief(Show.json(job, "checkpoints")),
        "Trace",
        text(job, "traceparent"),
        "Result",
        Show.json(job, "result"),
        "Error",
        text(job, "error"));
  }

  private static String attempts(JsonNode attempts) {
    Table table = new Table(">ATTEMPT", "EXECUTOR", "STARTED", "ENDED", "OUTCOME", "ERROR");
    for (JsonNode attempt : attempts) {
      table.add(
          text(attempt, "attempt"),
          text(attempt, "executor"),
          Show.time(attempt, "startedAt"),
          Show.time(attempt, "endedAt"),
          text(attempt, "outcome"),
          Show.brief(text(attempt, "error")));
    }
    return attempts.isEmpty() ? "" : "\n\n" + table.render();
  }
}
