package dev.dibs.workflow;

import dev.dibs.api.Limits;
import dev.dibs.api.Problem;
import dev.dibs.api.json.Check;
import dev.dibs.api.json.Json;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One step: a job on a queue, or a wait for a signal. */
public record StepRequest(
    String name,
    @Nullable String queue,
    @Nullable Json payload,
    @Nullable Integer priority,
    @Nullable Integer maxAttempts,
    @Nullable String group,
    @Nullable Duration delay,
    @Nullable Boolean signal,
    @Nullable Duration timeout,
    @Nullable List<String> needs,
    @Nullable Boolean optional,
    @Nullable UndoRequest undo) {
  public StepRequest {
    Check.name("name", name);
    Check.name("queue", queue);
    Check.name("group", group);
    Check.range("maxAttempts", maxAttempts, 1, Limits.ATTEMPTS);
    Check.atLeast("timeout", timeout, Duration.ofMillis(1));
    if (Boolean.TRUE.equals(signal)) {
      refuseForSignal("queue", queue);
      refuseForSignal("payload", payload);
      refuseForSignal("priority", priority);
      refuseForSignal("maxAttempts", maxAttempts);
      refuseForSignal("group", group);
      refuseForSignal("delay", delay);
      refuseForSignal("undo", undo);
    } else if (queue == null) {
      throw Problem.invalid("queue", "is required, unless the step has signal: true");
    } else if (timeout != null) {
      throw Problem.invalid("timeout", "needs signal: true; a job's time is bounded by its lease");
    }
  }

  private static void refuseForSignal(String field, @Nullable Object value) {
    if (value != null) {
      throw Problem.invalid(field, "cannot be given with signal, since a signal step has no job");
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
