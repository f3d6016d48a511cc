package dev.dibs.client.api;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The requests and replies of the functions that read and manage jobs. */
public final class Jobs {
  private Jobs() {}

  /** A job's state. */
  public enum State {
    WAITING,
    RUNNING,
    COMPLETED,
    FAILED,
    CANCELLED,
    UNKNOWN
  }

  /** How long a job holds its key. */
  public enum KeyUntil {
    PRUNED,
    STARTED,
    ENDED,
    UNKNOWN
  }

  /** How an attempt ended. */
  public enum AttemptOutcome {
    COMPLETED,
    FAILED,
    TIMED_OUT,
    UNKNOWN
  }

  /** Names a job by its id, or by its queue and key. */
  public static final class GetJob extends Request<GetJob> {
    public GetJob id(String id) {
      return with("id", id);
    }

    public GetJob queue(String queue) {
      return with("queue", queue);
    }

    public GetJob key(String key) {
      return with("key", key);
    }

    public GetJob waitUpTo(Duration wait) {
      return with("wait", wait);
    }
  }

  /** Picks jobs. A call looks at a bounded number of them, and its cursor goes on. */
  public abstract static class Filter<R extends Filter<R>> extends Request<R> {
    Filter() {}

    public R state(State state) {
      return with("state", state);
    }

    public R group(String group) {
      return with("group", group);
    }

    public R search(String search) {
      return with("search", search);
    }

    public R retrying(boolean retrying) {
      return with("retrying", retrying);
    }

    public R createdAfter(Instant createdAfter) {
      return with("createdAfter", createdAfter);
    }

    public R createdBefore(Instant createdBefore) {
      return with("createdBefore", createdBefore);
    }

    public R cursor(@Nullable String cursor) {
      return with("cursor", cursor);
    }
  }

  /** Which jobs to list. */
  public static final class ListJobs extends Filter<ListJobs> {
    public ListJobs queue(String queue) {
      return with("queue", queue);
    }

    public ListJobs executor(String executor) {
      return with("executor", executor);
    }

    public ListJobs parentId(String parentId) {
      return with("parentId", parentId);
    }

    public ListJobs limit(int limit) {
      return with("limit", limit);
    }
  }

  /** Which jobs of a queue to cancel. */
  public static final class CancelJobs extends Filter<CancelJobs> {
    public CancelJobs(String queue) {
      with("queue", queue);
    }

    public CancelJobs dryRun(boolean dryRun) {
      return with("dryRun", dryRun);
    }
  }

  /** Which failed jobs of a queue to retry. */
  public static final class RetryFailed extends Filter<RetryFailed> {
    public RetryFailed(String queue) {
      with("queue", queue);
    }

    public RetryFailed dryRun(boolean dryRun) {
      return with("dryRun", dryRun);
    }
  }

  /** Changes to a waiting or failed job. */
  public static final class UpdateJob extends Request<UpdateJob> {
    public UpdateJob(String id) {
      with("id", id);
    }

    public UpdateJob payload(@Nullable Object payload) {
      return withJson("payload", payload);
    }

    public UpdateJob priority(int priority) {
      return with("priority", priority);
    }

    public UpdateJob maxAttempts(int maxAttempts) {
      return with("maxAttempts", maxAttempts);
    }

    public UpdateJob runAt(Instant runAt) {
      return with("runAt", runAt);
    }

    public UpdateJob delay(Duration delay) {
      return with("delay", delay);
    }
  }

  /** Which page of executors to list. */
  public static final class ListExecutors extends Request<ListExecutors> {
    public ListExecutors limit(int limit) {
      return with("limit", limit);
    }

    public ListExecutors cursor(@Nullable String cursor) {
      return with("cursor", cursor);
    }
  }

  /** Which activity to count. */
  public static final class GetActivity extends Request<GetActivity> {
    public GetActivity queue(String queue) {
      return with("queue", queue);
    }

    public GetActivity minutes(int minutes) {
      return with("minutes", minutes);
    }
  }

  /** The job that a request made, or that already held its key. */
  public record Enqueued(String id, boolean created, State state, boolean replaced) {}

  /** In request order. */
  public record EnqueuedBatch(List<Enqueued> jobs) {}

  /** A job as it is stored. A list leaves out its attempts and checkpoints. */
  public record StoredJob(
      String id,
      String uid,
      String queue,
      State state,
      JsonNode payload,
      int priority,
      int attempt,
      int maxAttempts,
      Instant createdAt,
      Instant runAt,
      @Nullable String key,
      @Nullable String group,
      @Nullable Instant scheduledFor,
      @Nullable JsonNode workflow,
      @Nullable String parentId,
      @Nullable String traceparent,
      @Nullable JsonNode progress,
      @Nullable JsonNode checkpoints,
      @Nullable String executor,
      @Nullable Instant leaseUntil,
      boolean cancelRequested,
      @Nullable Instant endedAt,
      JsonNode result,
      @Nullable String error,
      List<Attempt> attempts) {}

  /** One run of a job. */
  public record Attempt(
      int attempt,
      String executor,
      Instant startedAt,
      @Nullable Instant endedAt,
      @Nullable AttemptOutcome outcome,
      @Nullable String error) {}

  /** A job's state after a change. */
  public record JobStatus(String id, State state) {}

  /** There are more to look at while there is a cursor. */
  public record Cancelled(int cancelled, @Nullable String cursor) {}

  /** How many failed jobs wait again. */
  public record Retried(int retried, boolean more, @Nullable String cursor) {}

  /** An executor that holds jobs. */
  public record Executor(
      String executor,
      int running,
      int queueCount,
      Instant oldestStartedAt,
      Instant firstLeaseUntil) {}

  /** Oldest first. */
  public record Activity(List<Minute> minutes) {}

  /** The jobs completed, and the attempts failed, in one minute. */
  public record Minute(Instant start, long completed, long failed) {}
}
