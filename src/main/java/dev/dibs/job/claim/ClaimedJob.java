package dev.dibs.job.claim;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.dibs.api.json.Json;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A job as its executor gets it. */
public record ClaimedJob(
    String id,
    String queue,
    Json payload,
    int attempt,
    int maxAttempts,
    String receipt,
    Instant leaseUntil,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String key,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String group,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Instant scheduledFor,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Json workflow,
    String uid,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String parentId,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String traceparent,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Json progress,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Json checkpoints,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Boolean tentative,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Boolean alone) {
  /** Leaves the receipt out, so that it cannot reach a log. */
  @Override
  public String toString() {
    return "attempt " + attempt + " of job " + id;
  }
}
