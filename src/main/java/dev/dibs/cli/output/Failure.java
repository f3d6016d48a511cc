package dev.dibs.cli.output;

/** Ends a command with a message for the user and an exit code, and no stack trace. */
public class Failure extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final Exit exit;
  private final String reason;

  public Failure(Exit exit, String reason) {
    super(reason, null, false, false);
    this.exit = exit;
    this.reason = reason;
  }

  public static Failure badInput(String reason) {
    return new Failure(Exit.BAD_INPUT, reason);
  }

  public Exit exit() {
    return exit;
  }

  public String reason() {
    return reason;
  }
}
