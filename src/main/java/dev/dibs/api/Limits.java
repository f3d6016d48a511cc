package dev.dibs.api;

import java.time.Duration;

/** The sizes that the API allows. */
public final class Limits {
  public static final int REQUEST_BYTES = 5 << 20;
  public static final int PAYLOAD_BYTES = 1 << 20;
  public static final int ERROR_BYTES = 64 << 10;
  public static final int PAYLOAD_DEPTH = 100;
  public static final int BATCH_ITEMS = 1000;
  public static final int NAME_CHARACTERS = 200;
  public static final int NOTE_CHARACTERS = 1000;
  public static final int ATTEMPTS = 10_000;
  public static final Duration DURATION = Duration.ofDays(36_500);

  /** Calls that may wait for the database at once. */
  public static final int WAITING_CALLS = 4096;

  private Limits() {}

  public static Problem overloaded() {
    return new Problem(
        ErrorCode.OVERLOADED, "every database connection is busy; nothing was written");
  }

  public static Problem requestTooLarge() {
    return new Problem(ErrorCode.TOO_LARGE, "the request is over 5 MiB");
  }
}
