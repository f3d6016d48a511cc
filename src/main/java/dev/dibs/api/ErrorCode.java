package dev.dibs.api;

/** Every `code` that an error can have, with its HTTP status and that status's title. */
public enum ErrorCode {
  INVALID_REQUEST(400, "Bad Request"),
  UNAUTHENTICATED(401, "Unauthorized"),
  FORBIDDEN(403, "Forbidden"),
  NOT_FOUND(404, "Not Found"),
  METHOD_NOT_ALLOWED(405, "Method Not Allowed"),
  CLAIM_LOST(409, "Conflict"),
  WRONG_STATE(409, "Conflict"),
  BACKDATED(409, "Conflict"),
  INSUFFICIENT_BALANCE(409, "Conflict"),
  KEY_REUSED(409, "Conflict"),
  CURRENCY_MISMATCH(409, "Conflict"),
  TOO_LARGE(413, "Content Too Large"),
  /** A fault in Dibs. The log has the cause. */
  INTERNAL(500, "Internal Server Error"),
  TIMEOUT(503, "Service Unavailable"),
  OVERLOADED(503, "Service Unavailable"),
  UNAVAILABLE(503, "Service Unavailable");

  private final int status;
  private final String title;

  ErrorCode(int status, String title) {
    this.status = status;
    this.title = title;
  }

  public int status() {
    return status;
  }

  public String title() {
    return title;
  }
}
