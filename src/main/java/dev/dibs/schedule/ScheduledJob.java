package dev.dibs.schedule;

import dev.dibs.api.Limits;
import dev.dibs.api.json.Check;
import dev.dibs.api.json.Json;
import org.jspecify.annotations.Nullable;

/** The job that each occurrence of a schedule enqueues. */
public record ScheduledJob(
    String queue,
    @Nullable Json payload,
    @Nullable Integer priority,
    @Nullable Integer maxAttempts,
    @Nullable String group) {
  public ScheduledJob {
    Check.name("queue", queue);
    Check.name("group", group);
    Check.range("maxAttempts", maxAttempts, 1, Limits.ATTEMPTS);
    priority = priority == null ? 0 : priority;
  }
}
