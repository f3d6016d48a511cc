package dev.dibs.cli.command.job;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.JsonTrees.text;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.cli.command.Session;
import dev.dibs.cli.command.Subcommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "cancel",
    description = "Cancel a job or a workflow. A running job is asked to stop.",
    footer = {"  dibs cancel 42", "  dibs cancel --workflow 7"})
public final class CancelCommand implements Subcommand {
  @Parameters(paramLabel = "ID", description = "The id of the job or workflow.")
  String id = "";

  @Option(names = "--workflow", description = "The id is a workflow's. Its steps are undone.")
  boolean workflow;

  private final Session session;

  public CancelCommand(Session session) {
    this.session = session;
  }

  @Override
  public void run() {
    JsonNode reply =
        session.client().call(workflow ? "cancel-workflow" : "cancel-job", object("id", id));
    String state = text(reply, "state");
    String news = state.equals("running") ? "running, and has been asked to stop" : state;
    session.show(
        reply, (workflow ? "Workflow " : "Job ") + text(reply, "id") + " is " + news + ".");
  }
}
