package dev.dibs.job.queue;

import dev.dibs.api.json.Values;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.time.Duration;
import java.time.Instant;
import org.hibernate.annotations.Immutable;
import org.jspecify.annotations.Nullable;

/** A row of the view dibs.queue_status. */
@Entity
@Immutable
@Table(name = "queue_status")
public class QueueRow {
  @Id String name;
  long leaseMs;
  int maxAttempts;
  long backoffInitialMs;
  long backoffMaxMs;
  String jobOrder;
  boolean paused;
  @Nullable Integer concurrency;
  @Nullable Integer executorConcurrency;
  @Nullable Integer groupConcurrency;
  boolean fifo;
  String fifoOnFailure;
  @Nullable Integer rateCount;
  @Nullable Long ratePerMs;
  @Nullable Integer groupRateCount;
  @Nullable Long groupRatePerMs;
  long retentionMs;
  @Nullable String pushUrl;
  @Nullable Long pushTimeoutMs;
  @Nullable String pushAck;
  @Nullable Instant oldestDueAt;
  Instant readAt;
  int waiting;
  int running;
  int completed;
  int failed;
  int cancelled;
  int heldGroups;
  int due;
  int retrying;
  boolean throttled;
  @Nullable String onFailed;
  @Nullable Long failedRetentionMs;

  private static Queue.@Nullable RateLimit rateLimit(
      @Nullable Integer count, @Nullable Long perMs) {
    return count == null || perMs == null
        ? null
        : new Queue.RateLimit(count, Duration.ofMillis(perMs));
  }

  Queue toQueue() {
    return new Queue(
        name,
        Duration.ofMillis(leaseMs),
        maxAttempts,
        new Queue.Backoff(Duration.ofMillis(backoffInitialMs), Duration.ofMillis(backoffMaxMs)),
        Values.constant(Queue.Order.class, jobOrder),
        paused,
        concurrency,
        executorConcurrency,
        groupConcurrency,
        fifo,
        Values.constant(Queue.FifoOnFailure.class, fifoOnFailure),
        rateLimit(rateCount, ratePerMs),
        rateLimit(groupRateCount, groupRatePerMs),
        Duration.ofMillis(retentionMs),
        pushUrl == null || pushTimeoutMs == null || pushAck == null
            ? null
            : new Queue.Push(
                pushUrl,
                Duration.ofMillis(pushTimeoutMs),
                Values.constant(Queue.Ack.class, pushAck)),
        oldestDueAt,
        new Queue.Counts(waiting, running, completed, failed, cancelled),
        heldGroups,
        due,
        retrying,
        throttled,
        onFailed,
        failedRetentionMs == null ? null : Duration.ofMillis(failedRetentionMs));
  }
}
