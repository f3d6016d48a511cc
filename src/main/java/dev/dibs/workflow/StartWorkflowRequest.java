package dev.dibs.workflow;

import dev.dibs.api.Problem;
import dev.dibs.api.json.Check;
import dev.dibs.api.json.Json;
import dev.dibs.job.Traceparent;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A workflow to start. */
public record StartWorkflowRequest(
    String name,
    @Nullable String key,
    @Nullable Json input,
    List<StepRequest> steps,
    @Nullable OnFailure onFailure,
    @Nullable Duration timeout,
    @Nullable String traceparent) {
  public StartWorkflowRequest {
    Check.name("name", name);
    Check.name("key", key);
    Check.atLeast("timeout", timeout, Duration.ofMillis(1));
    Traceparent.check("traceparent", traceparent);
    if (steps.isEmpty()) {
      throw Problem.invalid("steps", "must have at least one step");
    }
  }
}
