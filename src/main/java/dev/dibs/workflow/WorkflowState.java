package dev.dibs.workflow;

import dev.dibs.api.json.Values;

/** Where a workflow stands. */
public enum WorkflowState {
  RUNNING,
  HELD,
  COMPLETED,
  UNDOING,
  UNDONE,
  STUCK;

  public static WorkflowState of(String stored) {
    return Values.constant(WorkflowState.class, stored);
  }
}
