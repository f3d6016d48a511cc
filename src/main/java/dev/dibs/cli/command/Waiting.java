package dev.dibs.cli.command;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.JsonTrees.text;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.cli.call.Client;
import dev.dibs.cli.call.Pause;
import dev.dibs.cli.output.Exit;
import dev.dibs.cli.output.Failure;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a command that can wait for what it has started to end. */
public final class Waiting {
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(25);
  private static final Duration PAUSE = Duration.ofMillis(100);
  private static final Set<String> UNDER_WAY = Set.of("waiting", "running", "undoing");

  @Option(
      names = "--wait",
      description = "Wait for its end, and print it. Exit 1 unless it completed.")
  boolean wanted;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "With --wait: give up after this long.")
  @Nullable Duration timeout;

  /** Whether to wait. Ask before writing anything, since it refuses options that do not fit. */
  public boolean isWanted() {
    if (timeout != null && !wanted) {
      throw Failure.badInput("--timeout goes with --wait");
    }
    return wanted;
  }

  /** Reads a job or workflow until it goes no further by itself, or the time is up. */
  public JsonNode await(Client client, String function, String id) {
    long began = System.nanoTime();
    while (true) {
      Duration left =
          timeout == null ? LONGEST_WAIT : timeout.minusNanos(System.nanoTime() - began);
      boolean last = left.compareTo(PAUSE) < 0;
      Duration wait = last ? null : left.compareTo(LONGEST_WAIT) < 0 ? left : LONGEST_WAIT;
      JsonNode reply = client.callRepeatable(function, object("id", id, "wait", wait));
      if (last || !UNDER_WAY.contains(text(reply, "state"))) {
        return reply;
      }
      // A server that is stopping or crowded answers early.
      Pause.sleep(PAUSE);
    }
  }

  /** Fails the command unless what {@link #await} returned has completed. */
  public static void expectCompleted(String noun, JsonNode reply) {
    String state = text(reply, "state");
    if (!state.equals("completed")) {
      String news = (UNDER_WAY.contains(state) ? " is still " : " is ") + state;
      String reason = noun + " " + text(reply, "id") + news + "\n" + text(reply, "error");
      throw new Failure(Exit.REFUSED, reason.strip());
    }
  }
}
