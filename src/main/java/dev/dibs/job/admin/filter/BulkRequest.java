package dev.dibs.job.admin.filter;

import dev.dibs.api.json.Check;
import dev.dibs.job.JobState;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The next page of a queue's jobs that match every filter given. */
public interface BulkRequest {
  /** Of waiting, running and failed jobs. */
  record CancelJobsRequest(
      String queue,
      @Nullable JobState state,
      @Nullable String group,
      @Nullable String search,
      @Nullable Boolean retrying,
      @Nullable Instant createdAfter,
      @Nullable Instant createdBefore,
      @Nullable String reason,
      @Nullable Boolean dryRun,
      @Nullable String cursor)
      implements BulkRequest {
    public CancelJobsRequest {
      Check.name("queue", queue);
      Check.note("reason", reason);
    }

    @Override
    public JobFilter filter() {
      return new JobFilter(state, group, search, retrying, createdAfter, createdBefore);
    }
  }

  /** Of failed jobs, or of those that are cancelled or retrying if the filter says so. */
  record RetryFailedRequest(
      String queue,
      @Nullable JobState state,
      @Nullable String group,
      @Nullable String search,
      @Nullable Boolean retrying,
      @Nullable Instant createdAfter,
      @Nullable Instant createdBefore,
      @Nullable Boolean fresh,
      @Nullable Boolean dryRun,
      @Nullable String cursor)
      implements BulkRequest {
    public RetryFailedRequest {
      Check.name("queue", queue);
    }

    @Override
    public JobFilter filter() {
      return new JobFilter(state, group, search, retrying, createdAfter, createdBefore);
    }
  }

  String queue();

  JobFilter filter();

  @Nullable Boolean dryRun();

  default boolean onlyCounts() {
    return Boolean.TRUE.equals(dryRun());
  }
}
