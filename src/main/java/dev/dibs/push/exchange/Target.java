package dev.dibs.push.exchange;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A queue that pushes, as just read, with a URL that the allow-list has just admitted.
 *
 * @param receiverFinishes whether its ack is "receipt"
 * @param due whether a claim is worth trying now
 * @param nextDueAt when time alone gives it more work
 * @param readAt the database's time
 */
public record Target(
    String queue,
    String url,
    Address address,
    Signer signer,
    Duration timeout,
    boolean receiverFinishes,
    boolean due,
    @Nullable Instant nextDueAt,
    Instant readAt) {
  /** Of this, a second is for storing the outcome, and the rest allows for a slow claim. */
  private static final Duration LEASE_BEYOND_TIMEOUT = Duration.ofSeconds(5);

  /** Just over the timeout, so that a dead instance's jobs soon return. Null is the queue's own. */
  public @Nullable Duration lease() {
    return receiverFinishes ? null : timeout.plus(LEASE_BEYOND_TIMEOUT);
  }

  /** A request must not outlast its lease, or the job could be at the receiver twice at once. */
  public Duration timeoutAfter(Duration claimTook) {
    Duration overdrawn = claimTook.plusSeconds(1).minus(LEASE_BEYOND_TIMEOUT);
    return overdrawn.isNegative() ? timeout : timeout.minus(overdrawn);
  }

  /** Leaves the URL out, since it may hold a token. */
  @Override
  public String toString() {
    return "the receiver of " + queue;
  }
}
