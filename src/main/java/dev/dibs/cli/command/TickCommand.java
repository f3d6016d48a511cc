package dev.dibs.cli.command;

import static dev.dibs.cli.output.JsonTrees.object;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.cli.output.Show;
import picocli.CommandLine.Command;

@Command(
    name = "tick",
    description = "Reap expired claims, fire schedules and prune, until nothing more is due.",
    footer = "  * * * * * dibs tick        (in a crontab, for a server that scales to zero)")
public final class TickCommand implements Subcommand {
  /** So that a timer's runs cannot pile up behind a backlog that keeps growing. */
  private static final int MOST_ROUNDS = 1000;

  private final Session session;

  public TickCommand(Session session) {
    this.session = session;
  }

  @Override
  public void run() {
    long reaped = 0;
    long fired = 0;
    long pruned = 0;
    int rounds = 0;
    JsonNode reply;
    do {
      reply = session.client().call("tick", object());
      reaped += reply.path("reaped").asLong();
      fired += reply.path("fired").asLong();
      pruned += reply.path("pruned").asLong();
    } while (reply.path("more").asBoolean() && ++rounds < MOST_ROUNDS);
    String next =
        reply.hasNonNull("nextDueAt")
            ? "Next due at " + Show.time(reply, "nextDueAt")
            : "Nothing more is due";
    session.show(
        object(
            "reaped", reaped,
            "fired", fired,
            "pruned", pruned,
            "more", reply.path("more"),
            "nextDueAt", reply.path("nextDueAt")),
        "Reaped " + reaped + ", fired " + fired + ", pruned " + pruned + ". " + next + ".");
  }
}
