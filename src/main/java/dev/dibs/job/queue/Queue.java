package dev.dibs.job.queue;

import dev.dibs.api.Problem;
import dev.dibs.api.json.Check;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A queue's policy with its defaults filled in, and how it stands.
 *
 * @param oldestDueAt since when a due job has waited; null if none is due
 * @param heldGroups how many groups a failed job holds
 * @param due how many of the waiting jobs are due
 * @param retrying how many of the waiting jobs have had a failed attempt
 * @param throttled whether it has a rate limit, and a job that a claim can take once that allows
 */
public record Queue(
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
    @Nullable RateLimit groupRateLimit,
    Duration retention,
    @Nullable Push push,
    @Nullable Instant oldestDueAt,
    Counts counts,
    int heldGroups,
    int due,
    int retrying,
    boolean throttled,
    @Nullable String onFailed,
    @Nullable Duration failedRetention) {

  /** Which of the due jobs of one priority goes first. */
  public enum Order {
    OLDEST,
    NEWEST,
    FAIR
  }

  /** What a failed job does to its group. */
  public enum FifoOnFailure {
    HOLD,
    SKIP
  }

  /** What ends a pushed job. */
  public enum Ack {
    REPLY,
    RECEIPT
  }

  /** The delay after a failed attempt. */
  public record Backoff(@Nullable Duration initial, @Nullable Duration max) {
    public Backoff {
      Check.atLeast("initial", initial, Duration.ofMillis(1));
      Check.atLeast("max", max, Duration.ofMillis(1));
      if (initial != null && max != null && initial.compareTo(max) > 0) {
        throw Problem.invalid("initial", "must not be longer than backoff.max");
      }
    }
  }

  /** No window of length `per` has more than `count` jobs claimed. */
  public record RateLimit(int count, Duration per) {
    public RateLimit {
      Check.range("count", count, 1, Integer.MAX_VALUE);
      Check.atLeast("per", per, Duration.ofMillis(1));
    }
  }

  /** Where jobs are pushed. The secret is never returned. */
  public record Push(String url, Duration timeout, Ack ack) {}

  /** Each exact up to 100,000. */
  public record Counts(int waiting, int running, int completed, int failed, int cancelled) {}
}
