package dev.dibs.schedule;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A schedule as callers see it.
 *
 * @param nextRunAt the first occurrence that has no job yet; null while paused
 * @param error why the last try to fire it failed
 */
public record Schedule(
    String name,
    @Nullable String cron,
    @Nullable Duration every,
    String timeZone,
    ScheduledJob job,
    Missed missed,
    boolean paused,
    @Nullable Instant nextRunAt,
    @Nullable Instant lastRunAt,
    @Nullable String lastJobId,
    @Nullable String error) {}
