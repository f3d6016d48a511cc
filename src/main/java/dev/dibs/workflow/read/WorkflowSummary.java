package dev.dibs.workflow.read;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.dibs.workflow.WorkflowState;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A workflow as a list shows it, without its input and steps. */
public record WorkflowSummary(
    String id,
    String name,
    @Nullable String key,
    WorkflowState state,
    @Nullable String failedStep,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String holdingStep,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Boolean timedOut,
    int stepCount,
    Instant createdAt,
    @Nullable Instant endedAt) {}
