package dev.dibs.cli.command.job;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.JsonTrees.text;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.cli.command.Session;
import dev.dibs.cli.command.Subcommand;
import dev.dibs.cli.output.Show;
import dev.dibs.cli.output.Table;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "jobs",
    description = "List jobs, newest first.",
    footer = {
      "  dibs jobs emails --state failed",
      "  dibs jobs emails --search 'timed out' --retrying",
      "  dibs jobs --limit 1000 --json"
    })
public final class JobsCommand implements Subcommand {
  @Parameters(arity = "0..1", paramLabel = "QUEUE", description = "Default: all queues.")
  @Nullable String queue;

  @Option(names = "--queue", paramLabel = "QUEUE", description = "The same as QUEUE.")
  @Nullable String queueOption;

  @Mixin JobFilter filter;

  @Option(names = "--parent", paramLabel = "ID", description = "Only the follow-ups of this job.")
  @Nullable String parentId;

  @Option(names = "--limit", paramLabel = "N", description = "How many at most. Default: 50.")
  int limit = 50;

  private final Session session;

  public JobsCommand(Session session) {
    this.session = session;
  }

  @Override
  public void run() {
    ObjectNode request =
        filter.request(queue == null ? queueOption : queue).setAll(object("parentId", parentId));
    session.showList(
        session.list("list-jobs", request, "jobs", limit),
        "jobs",
        new Table(">ID", "QUEUE", "STATE", "ATTEMPTS", "GROUP", "CREATED", "PAYLOAD", "ERROR"),
        job ->
            new String[] {
              text(job, "id"),
              text(job, "queue"),
              text(job, "state"),
              text(job, "attempt") + "/" + text(job, "maxAttempts"),
              text(job, "group"),
              Show.time(job, "createdAt"),
              Show.brief(Show.json(job, "payload")),
              Show.brief(text(job, "error"))
            });
  }
}
