package dev.dibs.job.claim;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.dibs.api.json.Check;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A claim, which may wait. */
public record ClaimRequest(
    String queue,
    String executor,
    @Nullable Integer limit,
    @Nullable Integer maxHeld,
    @Nullable Duration lease,
    @JsonProperty("wait") @Nullable Duration patience,
    @Nullable String requestId) {
  public ClaimRequest {
    ClaimSpec.check(queue, executor, limit, maxHeld, lease, requestId);
    Check.range("wait", patience, Duration.ZERO, Duration.ofSeconds(25));
  }

  public ClaimSpec withoutWait() {
    return new ClaimSpec(queue, executor, limit, maxHeld, lease, requestId);
  }
}
