package dev.dibs.cli.command.job;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.JsonTrees.text;
import static dev.dibs.cli.output.Terminal.count;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.cli.command.Session;
import dev.dibs.cli.command.Subcommand;
import dev.dibs.cli.output.Failure;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "retry",
    description = "Run a failed or cancelled job again, or all failed jobs of a queue.",
    footer = {"  dibs retry 42", "  dibs retry --queue emails"})
public final class RetryCommand implements Subcommand {
  @Parameters(arity = "0..1", paramLabel = "ID", description = "The job's id.")
  @Nullable String id;

  @Option(names = "--queue", paramLabel = "QUEUE", description = "Retry its failed jobs.")
  @Nullable String queue;

  private final Session session;

  public RetryCommand(Session session) {
    this.session = session;
  }

  @Override
  public void run() {
    if ((id == null) == (queue == null)) {
      throw Failure.badInput("give a job's ID or --queue");
    } else if (id != null) {
      JsonNode job = session.client().call("retry-job", object("id", id));
      session.show(job, "Job " + text(job, "id") + " is " + text(job, "state") + ".");
      return;
    }
    long retried = 0;
    JsonNode reply;
    do {
      reply = session.client().call("retry-failed", object("queue", queue));
      retried += reply.path("retried").asLong();
    } while (reply.path("more").asBoolean() && reply.path("retried").asLong() > 0);
    session.show(object("retried", retried), "Retried " + count(retried, "job") + ".");
  }
}
