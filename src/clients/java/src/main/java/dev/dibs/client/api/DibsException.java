package dev.dibs.client.api;

import java.time.Duration;

/** A call that Dibs refused, or that got no answer. */
public final class DibsException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int status;
  private final String code;
  private final String detail;
  private final boolean outcomeUnknown;
  private final Duration retryAfter;

  public DibsException(int status, String code, String detail) {
    this(status, code, detail, false, Duration.ZERO);
  }

  public DibsException(
      int status, String code, String detail, boolean outcomeUnknown, Duration retryAfter) {
    super(detail + " (" + code + ")");
    this.status = status;
    this.code = code;
    this.detail = detail;
    this.outcomeUnknown = outcomeUnknown;
    this.retryAfter = retryAfter;
  }

  /** The HTTP status, or 0 if there was no reply. */
  public int status() {
    return status;
  }

  /**
   * The server's code, such as {@code not_found}. Where it gave none: {@code unavailable} if Dibs
   * could not be reached or did not reply, {@code no_reply} if something else answered, and {@code
   * interrupted} if the calling thread was.
   */
  public String code() {
    return code;
  }

  /** Names the field or the cause. */
  public String detail() {
    return detail;
  }

  /** Whether the call may have taken effect all the same. If not, nothing was written. */
  public boolean outcomeUnknown() {
    return outcomeUnknown;
  }

  /** How long the server asked to be left alone; zero if it did not. */
  public Duration retryAfter() {
    return retryAfter;
  }
}
