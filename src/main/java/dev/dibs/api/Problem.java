package dev.dibs.api;

import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jboss.logging.Logger;

/** An error that the caller is told about, as an RFC 9457 problem. */
public final class Problem extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final ErrorCode code;
  private final String field;
  private final String complaint;

  public Problem(ErrorCode code, String detail) {
    this(code, "", detail);
  }

  /** A problem whose detail is the field's path, then the complaint. */
  public Problem(ErrorCode code, String field, String complaint) {
    super(field.isEmpty() ? complaint : field + " " + complaint, null, false, false);
    this.code = code;
    this.field = field;
    this.complaint = complaint;
  }

  public static Problem invalid(String field, String complaint) {
    return new Problem(ErrorCode.INVALID_REQUEST, field, complaint);
  }

  public static Problem notFound(String detail) {
    return new Problem(ErrorCode.NOT_FOUND, detail);
  }

  /** The problem itself or, for anything unforeseen, a logged internal error that shows nothing. */
  public static Problem from(Throwable failure) {
    // Bounded, since causes can form a ring.
    Throwable cause = failure;
    for (int depth = 0; cause != null && depth < 100; depth++, cause = cause.getCause()) {
      if (cause instanceof Problem problem) {
        return problem;
      }
    }
    Logger.getLogger(Problem.class).error("A call failed unexpectedly", failure);
    return new Problem(ErrorCode.INTERNAL, "Dibs failed unexpectedly; its log has the cause");
  }

  /** The same problem as seen from the enclosing field, such as "jobs" or "[3]". */
  public Problem under(String parent) {
    String separator = field.isEmpty() || field.startsWith("[") ? "" : ".";
    return new Problem(code, parent + separator + field, complaint);
  }

  public ErrorCode code() {
    return code;
  }

  public int status() {
    return code.status();
  }

  public String detail() {
    return String.valueOf(getMessage());
  }

  /** The HTTP headers that go with it. */
  public Map<String, String> headers() {
    Map<String, String> headers = new LinkedHashMap<>();
    headers.put("Content-Type", "application/problem+json");
    switch (code) {
      case UNAUTHENTICATED -> headers.put("WWW-Authenticate", "Bearer");
      case METHOD_NOT_ALLOWED -> headers.put("Allow", "POST");
      case TIMEOUT, OVERLOADED, UNAVAILABLE -> headers.put("Retry-After", "1");
      default -> {}
    }
    return headers;
  }

  /** The fields of its JSON. */
  public Map<String, Object> body() {
    return body(code);
  }

  /** With the status and title of another code, for a way in that must answer with that status. */
  public Map<String, Object> body(ErrorCode answeredAs) {
    Map<String, Object> body = new LinkedHashMap<>();
    body.put("status", answeredAs.status());
    body.put("title", answeredAs.title());
    body.put("code", code.name().toLowerCase(Locale.ROOT));
    body.put("detail", Text.storable(detail()));
    return body;
  }
}
