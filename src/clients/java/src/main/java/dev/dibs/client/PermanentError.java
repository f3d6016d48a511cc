package dev.dibs.client;

/** Thrown by a handler to fail its job for good, whatever attempts it has left. */
public class PermanentError extends RuntimeException {
  private static final long serialVersionUID = 1;

  private boolean noEffect;

  public PermanentError(String message) {
    super(message);
  }

  public PermanentError(String message, Throwable cause) {
    super(message, cause);
  }

  /** Says that a workflow's step changed nothing, and so needs no undoing. Returns this error. */
  public PermanentError noEffect() {
    noEffect = true;
    return this;
  }

  public boolean hadNoEffect() {
    return noEffect;
  }
}
