package dev.dibs.cli.call;

import dev.dibs.cli.output.Exit;
import dev.dibs.cli.output.Failure;
import dev.dibs.client.api.DibsException;
import dev.dibs.client.wire.Retries;

/** A failed call, with the exit code and the words that a command gives it. */
public final class CallFailure extends Failure {
  private static final long serialVersionUID = 1;

  private final DibsException failure;

  public CallFailure(DibsException failure) {
    super(exitFor(failure), describe(failure));
    this.failure = failure;
  }

  /** The HTTP status, or 0 if there was no reply. */
  public int status() {
    return failure.status();
  }

  public String code() {
    return failure.code();
  }

  public String detail() {
    return failure.detail();
  }

  /** Whether the same call may succeed later. */
  public boolean isPassing() {
    return Retries.isPassing(failure);
  }

  /** Whether the call may have taken effect all the same. */
  public boolean isOutcomeUnknown() {
    return isPassing() && failure.outcomeUnknown();
  }

  private static Exit exitFor(DibsException failure) {
    if (failure.status() == 401 || failure.status() == 403) {
      return Exit.DENIED;
    }
    return Retries.isPassing(failure) ? Exit.UNAVAILABLE : Exit.REFUSED;
  }

  private static String describe(DibsException failure) {
    String message = failure.detail() + " (" + failure.code() + ")";
    return switch (failure.status()) {
      case 0 -> failure.detail();
      case 401 -> message + ". The command sends the key in DIBS_API_KEY.";
      default -> message;
    };
  }
}
