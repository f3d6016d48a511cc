package dev.dibs.cli.call;

import dev.dibs.cli.output.Exit;
import dev.dibs.cli.output.Failure;

/** A call that got a problem for an answer, or no answer. */
public final class CallFailure extends Failure {
  private static final long serialVersionUID = 1;

  /** The code of a call that was never sent, because there was no connection. */
  static final String UNREACHABLE = "unreachable";

  /** The code of a call that may have arrived, but got no reply from Dibs. */
  static final String NO_REPLY = "no_reply";

  private final int status;
  private final String code;
  private final String detail;

  /** The status is 0 when there was no HTTP reply. */
  CallFailure(int status, String code, String detail) {
    super(exitFor(status), describe(status, code, detail));
    this.status = status;
    this.code = code;
    this.detail = detail;
  }

  public int status() {
    return status;
  }

  public String code() {
    return code;
  }

  public String detail() {
    return detail;
  }

  /** Whether the same call may succeed later. */
  public boolean isPassing() {
    return exit() == Exit.UNAVAILABLE;
  }

  /** Whether the call may have taken effect all the same. */
  public boolean isOutcomeUnknown() {
    return isPassing() && !isBusy() && !code.equals(UNREACHABLE);
  }

  boolean isBusy() {
    return code.equals("timeout") || code.equals("overloaded");
  }

  private static Exit exitFor(int status) {
    if (status == 401 || status == 403) {
      return Exit.DENIED;
    }
    boolean passing = status == 0 || status == 408 || status == 429 || status >= 502;
    return passing ? Exit.UNAVAILABLE : Exit.REFUSED;
  }

  private static String describe(int status, String code, String detail) {
    if (status == 401) {
      return detail + " (" + code + "). The command sends the key in DIBS_API_KEY.";
    }
    return status == 0 ? detail : detail + " (" + code + ")";
  }
}
