package dev.dibs.cli.command.queue;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.JsonTrees.text;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.cli.command.Session;
import dev.dibs.cli.command.Subcommand;
import dev.dibs.cli.output.Show;
import dev.dibs.cli.output.Table;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "queues",
    description = "List queues, with their counts and policies.",
    footer = {"  dibs queues", "  dibs call set-queue '{\"queue\": \"emails\", \"paused\": true}'"})
public final class QueuesCommand implements Subcommand {
  @Option(names = "--prefix", paramLabel = "TEXT", description = "Only names that start with this.")
  @Nullable String prefix;

  private final Session session;

  public QueuesCommand(Session session) {
    this.session = session;
  }

  @Override
  public void run() {
    session.showList(
        session.list("list-queues", object("prefix", prefix), "queues", Integer.MAX_VALUE),
        "queues",
        new Table(
            "QUEUE",
            ">WAITING",
            ">RUNNING",
            ">COMPLETED",
            ">FAILED",
            ">CANCELLED",
            ">DUE",
            "OLDEST DUE",
            "POLICY"),
        queue -> {
          JsonNode counts = queue.path("counts");
          return new String[] {
            text(queue, "queue"),
            text(counts, "waiting"),
            text(counts, "running"),
            text(counts, "completed"),
            text(counts, "failed"),
            text(counts, "cancelled"),
            text(queue, "due"),
            Show.time(queue, "oldestDueAt"),
            policy(queue)
          };
        });
  }

  /** The settings that decide whether a due job can be claimed. */
  private static String policy(JsonNode queue) {
    List<String> parts = new ArrayList<>();
    for (String flag : List.of("paused", "fifo")) {
      if (queue.path(flag).asBoolean()) {
        parts.add(flag);
      }
    }
    if (text(queue, "order").equals("fair")) {
      parts.add("fair");
    }
    for (String cap : List.of("concurrency", "executorConcurrency", "groupConcurrency")) {
      if (queue.hasNonNull(cap)) {
        parts.add(cap + " " + text(queue, cap));
      }
    }
    if (queue.hasNonNull("rateLimit")) {
      JsonNode rate = queue.path("rateLimit");
      parts.add(text(rate, "count") + " per " + text(rate, "per"));
    }
    if (queue.hasNonNull("groupRateLimit")) {
      JsonNode rate = queue.path("groupRateLimit");
      parts.add(text(rate, "count") + " per " + text(rate, "per") + " for each group");
    }
    if (queue.hasNonNull("push")) {
      parts.add("push");
    }
    return String.join(", ", parts);
  }
}
