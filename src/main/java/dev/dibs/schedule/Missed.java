package dev.dibs.schedule;

/** Which occurrences get a job after a time in which nothing ticked. */
public enum Missed {
  LATEST,
  ALL
}
