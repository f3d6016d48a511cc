package dev.dibs.cli.command.queue;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.JsonTrees.text;

import dev.dibs.cli.command.Session;
import dev.dibs.cli.command.Subcommand;
import dev.dibs.cli.output.Show;
import dev.dibs.cli.output.Table;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "schedules",
    description = "List schedules, with their next runs.",
    footer = {"  dibs schedules", "  dibs call delete-schedule '{\"name\": \"nightly\"}'"})
public final class SchedulesCommand implements Subcommand {
  @Option(names = "--prefix", paramLabel = "TEXT", description = "Only names that start with this.")
  @Nullable String prefix;

  private final Session session;

  public SchedulesCommand(Session session) {
    this.session = session;
  }

  @Override
  public void run() {
    session.showList(
        session.list(
            "list-schedules", object().put("prefix", prefix), "schedules", Integer.MAX_VALUE),
        "schedules",
        new Table("SCHEDULE", "WHEN", "ZONE", "QUEUE", "NEXT RUN"),
        schedule ->
            new String[] {
              text(schedule, "name"),
              schedule.hasNonNull("cron")
                  ? text(schedule, "cron")
                  : "every " + text(schedule, "every"),
              text(schedule, "timeZone"),
              text(schedule.path("job"), "queue"),
              schedule.path("paused").asBoolean() ? "paused" : Show.time(schedule, "nextRunAt")
            });
  }
}
