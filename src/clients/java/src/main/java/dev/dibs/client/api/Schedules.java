package dev.dibs.client.api;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The requests and replies of the functions for schedules. */
public final class Schedules {
  private Schedules() {}

  /** Which missed occurrences make a job. */
  public enum Missed {
    LATEST,
    ALL,
    UNKNOWN
  }

  /** Whether an occurrence makes a job while the last one has not ended. */
  public enum Overlap {
    ALLOW,
    SKIP,
    UNKNOWN
  }

  /** A schedule, with either {@code cron} or {@code every}. */
  public static final class SetSchedule extends Request<SetSchedule> {
    public SetSchedule(String name, JobTemplate job) {
      with("name", name);
      with("job", job);
    }

    public SetSchedule cron(String cron) {
      return with("cron", cron);
    }

    public SetSchedule every(Duration every) {
      return with("every", every);
    }

    public SetSchedule timeZone(ZoneId timeZone) {
      return with("timeZone", timeZone);
    }

    public SetSchedule missed(Missed missed) {
      return with("missed", missed);
    }

    public SetSchedule overlap(Overlap overlap) {
      return with("overlap", overlap);
    }

    public SetSchedule paused(boolean paused) {
      return with("paused", paused);
    }
  }

  /** The job that each occurrence makes. */
  public static final class JobTemplate extends Request<JobTemplate> {
    public JobTemplate(String queue) {
      with("queue", queue);
    }

    public JobTemplate payload(@Nullable Object payload) {
      return withJson("payload", payload);
    }

    public JobTemplate priority(int priority) {
      return with("priority", priority);
    }

    public JobTemplate maxAttempts(int maxAttempts) {
      return with("maxAttempts", maxAttempts);
    }

    public JobTemplate group(String group) {
      return with("group", group);
    }
  }

  /** A timing whose next runs are wanted. */
  public static final class PreviewSchedule extends Request<PreviewSchedule> {
    public PreviewSchedule cron(String cron) {
      return with("cron", cron);
    }

    public PreviewSchedule every(Duration every) {
      return with("every", every);
    }

    public PreviewSchedule timeZone(ZoneId timeZone) {
      return with("timeZone", timeZone);
    }

    public PreviewSchedule from(Instant from) {
      return with("from", from);
    }

    public PreviewSchedule count(int count) {
      return with("count", count);
    }
  }

  /** Which page of schedules to list. */
  public static final class ListSchedules extends Request<ListSchedules> {
    public ListSchedules limit(int limit) {
      return with("limit", limit);
    }

    public ListSchedules cursor(@Nullable String cursor) {
      return with("cursor", cursor);
    }
  }

  /** A schedule as it is stored. */
  public record Schedule(
      String name,
      @Nullable String cron,
      @Nullable Duration every,
      String timeZone,
      ScheduledJob job,
      Missed missed,
      Overlap overlap,
      long skipped,
      boolean paused,
      @Nullable Instant nextRunAt,
      @Nullable Instant lastRunAt,
      @Nullable String lastJobId,
      @Nullable String error) {}

  /** The job that each occurrence makes. */
  public record ScheduledJob(
      String queue,
      JsonNode payload,
      @Nullable Integer priority,
      @Nullable Integer maxAttempts,
      @Nullable String group) {}

  /** A schedule after it was paused or resumed. */
  public record SchedulePause(String name, boolean paused, @Nullable Instant nextRunAt) {}

  /** Whether there was such a schedule. */
  public record ScheduleDeleted(boolean deleted) {}

  /** Soonest first. */
  public record SchedulePreview(List<Instant> runs) {}

  /** The id of the job that was made. */
  public record ScheduleRun(String id) {}
}
