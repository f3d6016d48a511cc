package dev.dibs.client.api;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The requests and replies of the functions that a worker calls. */
public final class Claims {
  private Claims() {}

  /** What a claim and the claim after a completion share. */
  public abstract static class ClaimOptions<R extends ClaimOptions<R>> extends Request<R> {
    ClaimOptions() {}

    public R limit(int limit) {
      return with("limit", limit);
    }

    public R maxHeld(int maxHeld) {
      return with("maxHeld", maxHeld);
    }

    public R lease(Duration lease) {
      return with("lease", lease);
    }

    public R requestId(String requestId) {
      return with("requestId", requestId);
    }
  }

  /** Takes jobs from a queue, or from the first of several that has any. */
  public static final class Claim extends ClaimOptions<Claim> {
    public Claim(String queue, String executor) {
      with("queue", queue);
      with("executor", executor);
    }

    public Claim(List<String> queues, String executor) {
      with("queues", queues);
      with("executor", executor);
    }

    public Claim waitUpTo(Duration wait) {
      return with("wait", wait);
    }
  }

  /** A claim in the commit of a completion. */
  public static final class Next extends ClaimOptions<Next> {
    public Next(String queue, String executor) {
      with("queue", queue);
      with("executor", executor);
    }

    public Next(List<String> queues, String executor) {
      with("queues", queues);
      with("executor", executor);
    }
  }

  /** A job's result, and what commits with it. */
  public static final class Complete extends Request<Complete> {
    public Complete(String receipt) {
      with("receipt", receipt);
    }

    public Complete result(@Nullable Object result) {
      return withJson("result", result);
    }

    public Complete enqueue(List<Enqueue> enqueue) {
      return with("enqueue", enqueue);
    }

    public Complete post(List<Ledger.Post> post) {
      return with("post", post);
    }

    public Complete spawn(List<Workflows.Step> spawn) {
      return with("spawn", spawn);
    }

    public Complete next(Next next) {
      return with("next", next);
    }
  }

  /** One job of a batch. */
  public static final class JobResult extends Request<JobResult> {
    public JobResult(String receipt) {
      with("receipt", receipt);
    }

    public JobResult result(@Nullable Object result) {
      return withJson("result", result);
    }
  }

  /** Jobs to complete in one commit. */
  public static final class CompleteBatch extends Request<CompleteBatch> {
    public CompleteBatch(List<JobResult> jobs) {
      with("jobs", jobs);
    }

    public CompleteBatch next(Next next) {
      return with("next", next);
    }
  }

  /** A failed attempt. */
  public static final class Fail extends Request<Fail> {
    public Fail(String receipt) {
      with("receipt", receipt);
    }

    public Fail error(String error) {
      return with("error", error);
    }

    public Fail retry(boolean retry) {
      return with("retry", retry);
    }

    public Fail retryIn(Duration retryIn) {
      return with("retryIn", retryIn);
    }

    public Fail noEffect(boolean noEffect) {
      return with("noEffect", noEffect);
    }
  }

  /** In the queue's order. */
  public record Claimed(List<ClaimedJob> jobs) {}

  /** A job, and the receipt that holds it. */
  public record ClaimedJob(
      String id,
      String uid,
      String queue,
      JsonNode payload,
      int attempt,
      int maxAttempts,
      String receipt,
      Instant leaseUntil,
      @Nullable String key,
      @Nullable String group,
      @Nullable Instant scheduledFor,
      @Nullable JsonNode workflow,
      @Nullable String parentId,
      @Nullable String traceparent,
      @Nullable JsonNode progress,
      @Nullable JsonNode checkpoints) {}

  /** A completed job, and the ids of what was committed with it. */
  public record Completed(
      String id,
      Jobs.State state,
      boolean replayed,
      List<String> enqueued,
      List<String> posted,
      List<ClaimedJob> next) {}

  /** A completed job, or only the code {@code claim_lost}. */
  public record CompletedOrLost(
      @Nullable String id,
      Jobs.@Nullable State state,
      boolean replayed,
      List<String> enqueued,
      List<String> posted,
      @Nullable String code) {}

  /** In request order. */
  public record CompletedBatch(List<CompletedOrLost> jobs, List<ClaimedJob> next) {}

  /** A job after a failed attempt. */
  public record Failed(String id, Jobs.State state, @Nullable Instant runAt, boolean replayed) {}

  /** In request order. */
  public record Heartbeat(List<Held> claims) {}

  /** Whether a receipt still holds its job. */
  public record Held(boolean held, @Nullable Instant leaseUntil, boolean cancelRequested) {}

  /** Whether the job has been asked to stop. */
  public record ProgressSet(boolean cancelRequested) {}

  /** The value that stands under the name. */
  public record Checkpoint(JsonNode value, boolean created) {}
}
