package dev.dibs.workflow.read;

import dev.dibs.api.json.Values;

/**
 * The state of a step's or an undo's job; with no job, pending if one may still come, or skipped.
 */
public enum StepState {
  PENDING,
  WAITING,
  RUNNING,
  COMPLETED,
  FAILED,
  CANCELLED,
  SKIPPED;

  static StepState of(String stored) {
    return Values.constant(StepState.class, stored);
  }
}
