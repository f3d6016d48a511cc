package dev.dibs.workflow.read;

import dev.dibs.api.json.Json;
import dev.dibs.workflow.WorkflowState;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A workflow with its graph.
 *
 * @param failedStep the step whose ending began the undoing
 * @param omitted the steps whose results did not fit the reply
 */
public record Workflow(
    String id,
    String name,
    @Nullable String key,
    WorkflowState state,
    @Nullable String failedStep,
    Instant createdAt,
    @Nullable Instant endedAt,
    Json input,
    List<Step> steps,
    List<String> omitted) {

  /** One step. Its `needs` are null only where the graph is too large for a reply. */
  public record Step(
      String name,
      String queue,
      @Nullable List<String> needs,
      StepState state,
      @Nullable String jobId,
      @Nullable Json result,
      @Nullable Undo undo,
      @Nullable String undoJobId) {}

  /** A step's undo. */
  public record Undo(String queue, StepState state) {}
}
