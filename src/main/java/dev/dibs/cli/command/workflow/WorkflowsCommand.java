package dev.dibs.cli.command.workflow;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.JsonTrees.text;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.cli.command.Session;
import dev.dibs.cli.command.Subcommand;
import dev.dibs.cli.output.Show;
import dev.dibs.cli.output.Table;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "workflows",
    description = "List workflows, or show one with its steps.",
    footer = {"  dibs workflows --state stuck", "  dibs workflows 7"})
public final class WorkflowsCommand implements Subcommand {
  @Parameters(arity = "0..1", paramLabel = "ID", description = "Show this workflow.")
  @Nullable String id;

  @Option(names = "--name", paramLabel = "NAME", description = "Only those with this name.")
  @Nullable String name;

  @Option(names = "--key", paramLabel = "KEY", description = "Only those with this key.")
  @Nullable String key;

  @Option(
      names = "--state",
      paramLabel = "STATE",
      description = "running, held, completed, undoing, undone or stuck.")
  @Nullable String state;

  @Option(names = "--limit", paramLabel = "N", description = "How many at most. Default: 50.")
  int limit = 50;

  private final Session session;

  public WorkflowsCommand(Session session) {
    this.session = session;
  }

  @Override
  public void run() {
    if (id != null) {
      JsonNode workflow = session.client().call("get-workflow", object("id", id));
      session.show(workflow, describe(workflow));
      return;
    }
    session.showList(
        session.list(
            "list-workflows", object("name", name, "key", key, "state", state), "workflows", limit),
        "workflows",
        new Table(">ID", "NAME", "STATE", "KEY", "CREATED"),
        workflow ->
            new String[] {
              text(workflow, "id"),
              text(workflow, "name"),
              text(workflow, "state"),
              text(workflow, "key"),
              Show.time(workflow, "createdAt")
            });
  }

  static String describe(JsonNode workflow) {
    Table steps = new Table("STEP", "STATE", ">JOB", ">UNDO JOB", "RESULT", "ERROR");
    for (JsonNode step : workflow.path("steps")) {
      steps.add(
          text(step, "name"),
          text(step, "state"),
          text(step, "jobId"),
          text(step, "undoJobId"),
          Show.brief(Show.json(step, "result")),
          Show.brief(text(step, "error")));
    }
    return Show.details(
            "Workflow",
            text(workflow, "id"),
            "Name",
            text(workflow, "name"),
            "State",
            text(workflow, "state") + (workflow.has("timedOut") ? " (timed out)" : ""),
            "Cancel reason",
            text(workflow, "cancelReason"),
            "Key",
            text(workflow, "key"),
            "Input",
            Show.json(workflow, "input"))
        + "\n\n"
        + steps.render();
  }
}
