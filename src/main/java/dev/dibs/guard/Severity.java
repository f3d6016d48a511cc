package dev.dibs.guard;

/** How bad things are, mildest first. No finding is {@code OK}; only a status can be. */
public enum Severity {
  OK,
  WARNING,
  ALERT
}
