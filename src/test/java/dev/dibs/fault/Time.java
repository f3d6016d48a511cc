package dev.dibs.fault;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** The one monotonic clock of a run, in nanoseconds. */
public final class Time {
  private static final long START = System.nanoTime();

  private Time() {}

  static long now() {
    return System.nanoTime() - START;
  }

  /** For the length of a fault or of a job's work. Nothing that is checked depends on it. */
  public static void pass(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  /** Says whether the condition came true in time. */
  public static boolean await(Duration patience, BooleanSupplier condition) {
    long deadline = now() + patience.toNanos();
    while (!condition.getAsBoolean()) {
      if (now() > deadline) {
        return false;
      }
      pass(20);
    }
    return true;
  }
}
