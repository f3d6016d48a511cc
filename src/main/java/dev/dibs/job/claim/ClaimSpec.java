package dev.dibs.job.claim;

import dev.dibs.api.Limits;
import dev.dibs.api.auth.Caller;
import dev.dibs.api.json.Check;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A claim that does not wait. */
public record ClaimSpec(
    String queue,
    String executor,
    @Nullable Integer limit,
    @Nullable Integer maxHeld,
    @Nullable Duration lease,
    @Nullable String requestId) {
  public ClaimSpec {
    check(queue, executor, limit, maxHeld, lease, requestId);
  }

  int wanted() {
    return limit == null ? 1 : limit;
  }

  @Nullable Integer leaseMs() {
    return lease == null ? null : (int) lease.toMillis();
  }

  /** What a repeat of this call is known by, if anything. */
  @Nullable String nameFor(Caller caller) {
    return requestId == null ? null : caller.keyId() + ":" + requestId;
  }

  static void check(
      String queue,
      String executor,
      @Nullable Integer limit,
      @Nullable Integer maxHeld,
      @Nullable Duration lease,
      @Nullable String requestId) {
    Check.name("queue", queue);
    Check.name("executor", executor);
    Check.range("limit", limit, 1, Limits.BATCH_ITEMS);
    Check.range("maxHeld", maxHeld, 1, Integer.MAX_VALUE);
    checkLease(lease);
    Check.name("requestId", requestId);
  }

  public static void checkLease(@Nullable Duration lease) {
    Check.range("lease", lease, Duration.ofMillis(100), Duration.ofHours(24));
  }
}
