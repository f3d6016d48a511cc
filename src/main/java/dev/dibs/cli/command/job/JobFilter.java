package dev.dibs.cli.command.job;

import static dev.dibs.cli.output.JsonTrees.object;

import com.fasterxml.jackson.databind.node.ObjectNode;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that pick jobs, for listing, retrying and cancelling alike. */
final class JobFilter {
  @Option(
      names = "--state",
      paramLabel = "STATE",
      description = "waiting, running, completed, failed or cancelled.")
  @Nullable String state;

  @Option(names = "--group", paramLabel = "NAME", description = "Only this group.")
  @Nullable String group;

  @Option(
      names = "--search",
      paramLabel = "TEXT",
      description = "Text in the payload, key or latest error, in any letter case.")
  @Nullable String search;

  @Option(names = "--retrying", description = "Only jobs that wait after a failed attempt.")
  boolean retrying;

  @Option(
      names = "--created-after",
      paramLabel = "INSTANT",
      description = "Such as 2026-01-15T09:00:00Z.")
  @Nullable String createdAfter;

  @Option(names = "--created-before", paramLabel = "INSTANT", description = "In the same form.")
  @Nullable String createdBefore;

  boolean isEmpty() {
    return request(null).isEmpty();
  }

  ObjectNode request(@Nullable String queue) {
    return object(
        "queue", queue,
        "state", state,
        "group", group,
        "search", search,
        "retrying", retrying ? Boolean.TRUE : null,
        "createdAfter", createdAfter,
        "createdBefore", createdBefore);
  }
}
