package dev.dibs.client.api;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The requests and replies of the functions for queues. */
public final class Queues {
  private Queues() {}

  /** Which job of a priority goes first. */
  public enum Order {
    OLDEST,
    NEWEST,
    FAIR,
    UNKNOWN
  }

  /** What a job that failed for good does to its group. */
  public enum FifoOnFailure {
    HOLD,
    SKIP,
    UNKNOWN
  }

  /** What completes a pushed job. */
  public enum Ack {
    REPLY,
    RECEIPT,
    UNKNOWN
  }

  /** Changes the settings that are given. Null restores a setting's default. */
  public static final class SetQueue extends Request<SetQueue> {
    public SetQueue(String queue) {
      with("queue", queue);
    }

    public SetQueue lease(@Nullable Duration lease) {
      return with("lease", lease);
    }

    public SetQueue maxAttempts(@Nullable Integer maxAttempts) {
      return with("maxAttempts", maxAttempts);
    }

    public SetQueue backoff(@Nullable SetBackoff backoff) {
      return with("backoff", backoff);
    }

    public SetQueue order(@Nullable Order order) {
      return with("order", order);
    }

    public SetQueue paused(@Nullable Boolean paused) {
      return with("paused", paused);
    }

    public SetQueue concurrency(@Nullable Integer concurrency) {
      return with("concurrency", concurrency);
    }

    public SetQueue executorConcurrency(@Nullable Integer executorConcurrency) {
      return with("executorConcurrency", executorConcurrency);
    }

    public SetQueue groupConcurrency(@Nullable Integer groupConcurrency) {
      return with("groupConcurrency", groupConcurrency);
    }

    public SetQueue fifo(@Nullable Boolean fifo) {
      return with("fifo", fifo);
    }

    public SetQueue fifoOnFailure(@Nullable FifoOnFailure fifoOnFailure) {
      return with("fifoOnFailure", fifoOnFailure);
    }

    public SetQueue rateLimit(@Nullable SetRateLimit rateLimit) {
      return with("rateLimit", rateLimit);
    }

    public SetQueue retention(@Nullable Duration retention) {
      return with("retention", retention);
    }

    public SetQueue failedRetention(@Nullable Duration failedRetention) {
      return with("failedRetention", failedRetention);
    }

    public SetQueue onFailed(@Nullable String onFailed) {
      return with("onFailed", onFailed);
    }

    public SetQueue push(@Nullable SetPush push) {
      return with("push", push);
    }
  }

  /** The delay after a failed attempt. */
  public static final class SetBackoff extends Request<SetBackoff> {
    public SetBackoff initial(Duration initial) {
      return with("initial", initial);
    }

    public SetBackoff max(Duration max) {
      return with("max", max);
    }
  }

  /** At most this many jobs are claimed in any window of this length. */
  public static final class SetRateLimit extends Request<SetRateLimit> {
    public SetRateLimit(int count, Duration per) {
      with("count", count);
      with("per", per);
    }
  }

  /** Where Dibs sends the jobs. */
  public static final class SetPush extends Request<SetPush> {
    public SetPush(String url, String secret) {
      with("url", url);
      with("secret", secret);
    }

    public SetPush timeout(Duration timeout) {
      return with("timeout", timeout);
    }

    public SetPush ack(Ack ack) {
      return with("ack", ack);
    }
  }

  /** Which queues to list. */
  public static final class ListQueues extends Request<ListQueues> {
    public ListQueues prefix(String prefix) {
      return with("prefix", prefix);
    }

    public ListQueues limit(int limit) {
      return with("limit", limit);
    }

    public ListQueues cursor(@Nullable String cursor) {
      return with("cursor", cursor);
    }
  }

  /** A queue's settings and counts. */
  public record QueueStatus(
      String queue,
      Duration lease,
      int maxAttempts,
      Backoff backoff,
      Order order,
      boolean paused,
      @Nullable Integer concurrency,
      @Nullable Integer executorConcurrency,
      @Nullable Integer groupConcurrency,
      boolean fifo,
      FifoOnFailure fifoOnFailure,
      @Nullable RateLimit rateLimit,
      Duration retention,
      @Nullable Duration failedRetention,
      @Nullable String onFailed,
      @Nullable Push push,
      @Nullable Instant oldestDueAt,
      Counts counts,
      int retrying,
      int heldGroups,
      boolean throttled) {}

  /** The first and the longest delay after a failed attempt. */
  public record Backoff(@Nullable Duration initial, @Nullable Duration max) {}

  /** The most jobs claimed in any window of this length. */
  public record RateLimit(int count, Duration per) {}

  /** The secret is never returned. */
  public record Push(String url, Duration timeout, Ack ack) {}

  /** Jobs by state. Each count stops at 100,000. */
  public record Counts(int waiting, int running, int completed, int failed, int cancelled) {}

  /** Call again while there is more. */
  public record QueueDeleted(int deleted, boolean more) {}
}
