package dev.dibs.cli.output;

/** The exit codes, which scripts rely on. */
public enum Exit {
  OK(0, "Done."),
  REFUSED(1, "The server refused the request, or the command could not finish."),
  BAD_INPUT(2, "The arguments or the input file are wrong. Nothing was written."),
  UNAVAILABLE(3, "The server or its database is out of reach or too busy."),
  DENIED(4, "The API key is missing, wrong or lacks a scope."),
  UNHEALTHY(5, "doctor found an alert or a ledger mismatch.");

  private final int code;
  private final String meaning;

  Exit(int code, String meaning) {
    this.code = code;
    this.meaning = meaning;
  }

  public int code() {
    return code;
  }

  public String meaning() {
    return meaning;
  }
}
