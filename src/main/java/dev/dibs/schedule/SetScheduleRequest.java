package dev.dibs.schedule;

import dev.dibs.api.json.Check;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A schedule's whole definition. Only {@code paused} keeps its stored value when left out. */
public record SetScheduleRequest(
    String name,
    @Nullable String cron,
    @Nullable Duration every,
    @Nullable String timeZone,
    ScheduledJob job,
    @Nullable Missed missed,
    @Nullable Overlap overlap,
    @Nullable Boolean paused) {
  public SetScheduleRequest {
    Check.name("name", name);
  }
}
