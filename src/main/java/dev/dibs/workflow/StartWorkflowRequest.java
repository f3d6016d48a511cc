package dev.dibs.workflow;

import dev.dibs.api.Limits;
import dev.dibs.api.Problem;
import dev.dibs.api.json.Check;
import dev.dibs.api.json.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A workflow to start. */
public record StartWorkflowRequest(
    String name, @Nullable String key, @Nullable Json input, List<StepRequest> steps) {
  public StartWorkflowRequest {
    Check.name("name", name);
    Check.name("key", key);
    if (steps.isEmpty()) {
      throw Problem.invalid("steps", "must have at least one step");
    }
  }

  /** One step. Without `needs`, it needs the step before it. */
  public record StepRequest(
      String name,
      String queue,
      @Nullable Json payload,
      @Nullable Integer priority,
      @Nullable Integer maxAttempts,
      @Nullable String group,
      @Nullable List<String> needs,
      @Nullable UndoRequest undo) {
    public StepRequest {
      Check.name("name", name);
      Check.name("queue", queue);
      Check.name("group", group);
      Check.range("maxAttempts", maxAttempts, 1, Limits.ATTEMPTS);
    }
  }

  /** The job that takes back what a step did. */
  public record UndoRequest(String queue, @Nullable Json payload, @Nullable Integer maxAttempts) {
    public UndoRequest {
      Check.name("queue", queue);
      Check.range("maxAttempts", maxAttempts, 1, Limits.ATTEMPTS);
    }
  }
}
