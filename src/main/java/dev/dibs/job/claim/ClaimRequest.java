package dev.dibs.job.claim;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.dibs.api.json.Check;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A claim, which may wait. */
public record ClaimRequest(
    @Nullable String queue,
    @Nullable List<String> queues,
    String executor,
    @Nullable Integer limit,
    @Nullable Integer maxHeld,
    @Nullable Duration lease,
    @JsonProperty("wait") @Nullable Duration patience,
    @Nullable String requestId,
    @Nullable Integer ahead) {
  public ClaimRequest {
    // Checked while the request is being read.
    var unused = new ClaimSpec(queue, queues, executor, limit, maxHeld, lease, requestId, ahead);
    Check.range("wait", patience, Duration.ZERO, Duration.ofSeconds(25));
  }

  public ClaimSpec withoutWait() {
    return new ClaimSpec(queue, queues, executor, limit, maxHeld, lease, requestId, ahead);
  }
}
