package dev.dibs.schedule;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.dibs.api.Limits;
import dev.dibs.api.json.Check;
import dev.dibs.api.json.Json;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The job that each occurrence of a schedule enqueues. */
public record ScheduledJob(
    String queue,
    @Nullable Json payload,
    @Nullable Integer priority,
    @Nullable Integer maxAttempts,
    @Nullable String group,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Duration expiresIn) {
  public ScheduledJob {
    Check.name("queue", queue);
    Check.name("group", group);
    Check.range("maxAttempts", maxAttempts, 1, Limits.ATTEMPTS);
    Check.atLeast("expiresIn", expiresIn, Duration.ofMillis(1));
    priority = priority == null ? 0 : priority;
  }
}
