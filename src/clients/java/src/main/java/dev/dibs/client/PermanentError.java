package dev.dibs.client;

/** Thrown by a handler to fail its job for good, whatever attempts it has left. */
public class PermanentError extends RuntimeException {
  private static final long serialVersionUID = 1;

  public PermanentError(String message) {
    super(message);
  }

  public PermanentError(String message, Throwable cause) {
    super(message, cause);
  }
}
