package dev.dibs.schedule;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A schedule as callers see it.
 *
 * @param nextRunAt the first occurrence that has no job yet; null while paused
 * @param skipped how many occurrences made no job because of {@code overlap}
 * @param error why the last try to fire it failed
 */
public record Schedule(
    String name,
    @Nullable String cron,
    @Nullable Duration every,
    String timeZone,
    ScheduledJob job,
    Missed missed,
    Overlap overlap,
    boolean paused,
    @Nullable Instant nextRunAt,
    @Nullable Instant lastRunAt,
    @Nullable String lastJobId,
    long skipped,
    @Nullable String error) {}
