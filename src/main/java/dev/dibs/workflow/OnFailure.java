package dev.dibs.workflow;

/** What a step whose job fails for good does to its workflow. */
public enum OnFailure {
  UNDO,
  HOLD
}
