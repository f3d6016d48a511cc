package dev.dibs.client.api;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The requests and replies of the functions for workflows. */
public final class Workflows {
  private Workflows() {}

  /** A workflow's state. */
  public enum WorkflowState {
    RUNNING,
    HELD,
    COMPLETED,
    UNDOING,
    UNDONE,
    STUCK,
    UNKNOWN
  }

  /** The state of a step, or of its undo. */
  public enum StepState {
    PENDING,
    WAITING,
    RUNNING,
    COMPLETED,
    FAILED,
    CANCELLED,
    SKIPPED,
    UNKNOWN
  }

  /** What a step that fails for good does to its workflow. */
  public enum OnFailure {
    UNDO,
    HOLD,
    UNKNOWN
  }

  /** A graph of steps. */
  public static final class StartWorkflow extends Request<StartWorkflow> {
    public StartWorkflow(String name, List<Step> steps) {
      with("name", name);
      with("steps", steps);
    }

    public StartWorkflow key(String key) {
      return with("key", key);
    }

    public StartWorkflow input(@Nullable Object input) {
      return withJson("input", input);
    }

    public StartWorkflow onFailure(OnFailure onFailure) {
      return with("onFailure", onFailure);
    }

    public StartWorkflow traceparent(String traceparent) {
      return with("traceparent", traceparent);
    }
  }

  /** A step. One with no queue needs {@code signal(true)}. */
  public static final class Step extends Request<Step> {
    public Step(String name, String queue) {
      with("name", name);
      with("queue", queue);
    }

    public Step(String name) {
      with("name", name);
    }

    public Step payload(@Nullable Object payload) {
      return withJson("payload", payload);
    }

    public Step priority(int priority) {
      return with("priority", priority);
    }

    public Step maxAttempts(int maxAttempts) {
      return with("maxAttempts", maxAttempts);
    }

    public Step group(String group) {
      return with("group", group);
    }

    /** By default the step before. With no names, it starts at once. */
    public Step needs(String... needs) {
      return with("needs", List.of(needs));
    }

    public Step undo(Undo undo) {
      return with("undo", undo);
    }

    public Step delay(Duration delay) {
      return with("delay", delay);
    }

    public Step signal(boolean signal) {
      return with("signal", signal);
    }

    public Step timeout(Duration timeout) {
      return with("timeout", timeout);
    }
  }

  /** The job that undoes a step. */
  public static final class Undo extends Request<Undo> {
    public Undo(String queue) {
      with("queue", queue);
    }

    public Undo payload(@Nullable Object payload) {
      return withJson("payload", payload);
    }

    public Undo maxAttempts(int maxAttempts) {
      return with("maxAttempts", maxAttempts);
    }
  }

  /** Names a workflow by its id, or by its name and key. */
  public static final class GetWorkflow extends Request<GetWorkflow> {
    public GetWorkflow id(String id) {
      return with("id", id);
    }

    public GetWorkflow name(String name) {
      return with("name", name);
    }

    public GetWorkflow key(String key) {
      return with("key", key);
    }

    public GetWorkflow waitUpTo(Duration wait) {
      return with("wait", wait);
    }
  }

  /** A signal step's result or error. Give the workflow's id, or its name and key. */
  public static final class SignalWorkflow extends Request<SignalWorkflow> {
    public SignalWorkflow(String step) {
      with("step", step);
    }

    public SignalWorkflow id(String id) {
      return with("id", id);
    }

    public SignalWorkflow name(String name) {
      return with("name", name);
    }

    public SignalWorkflow key(String key) {
      return with("key", key);
    }

    public SignalWorkflow result(@Nullable Object result) {
      return withJson("result", result);
    }

    public SignalWorkflow error(String error) {
      return with("error", error);
    }
  }

  /** Which workflows to list. */
  public static final class ListWorkflows extends Request<ListWorkflows> {
    public ListWorkflows name(String name) {
      return with("name", name);
    }

    public ListWorkflows key(String key) {
      return with("key", key);
    }

    public ListWorkflows state(WorkflowState state) {
      return with("state", state);
    }

    public ListWorkflows limit(int limit) {
      return with("limit", limit);
    }

    public ListWorkflows cursor(@Nullable String cursor) {
      return with("cursor", cursor);
    }
  }

  /** The workflow that was started, or that already had the key. */
  public record WorkflowStarted(String id, boolean created, WorkflowState state) {}

  /** A workflow's state after a change. */
  public record WorkflowStatus(String id, WorkflowState state) {}

  /** Whether this signal is the one that stands, and the workflow's state. */
  public record Signalled(boolean accepted, WorkflowState state) {}

  /** A workflow with its steps. */
  public record Workflow(
      String id,
      String name,
      @Nullable String key,
      WorkflowState state,
      @Nullable String failedStep,
      Instant createdAt,
      @Nullable Instant endedAt,
      OnFailure onFailure,
      @Nullable String traceparent,
      JsonNode input,
      List<StepStatus> steps,
      List<String> omitted) {}

  /** A step as it stands. */
  public record StepStatus(
      String name,
      @Nullable String queue,
      List<String> needs,
      StepState state,
      @Nullable String jobId,
      JsonNode result,
      @Nullable String error,
      @Nullable Instant endedAt,
      @Nullable Instant timeoutAt,
      @Nullable UndoStatus undo,
      @Nullable String undoJobId) {}

  /** A step's undo as it stands. */
  public record UndoStatus(String queue, StepState state) {}

  /** A workflow in a list. */
  public record WorkflowSummary(
      String id,
      String name,
      @Nullable String key,
      WorkflowState state,
      @Nullable String failedStep,
      int stepCount,
      Instant createdAt,
      @Nullable Instant endedAt) {}
}
