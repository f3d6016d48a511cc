package dev.dibs.job;

import java.util.Locale;

/** Where a job stands. */
public enum JobState {
  WAITING,
  RUNNING,
  COMPLETED,
  FAILED,
  CANCELLED;

  public static JobState of(String stored) {
    return stored.equals("waiting") ? WAITING : valueOf(stored.toUpperCase(Locale.ROOT));
  }
}
