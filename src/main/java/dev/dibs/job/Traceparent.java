package dev.dibs.job;

import dev.dibs.api.Problem;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A W3C trace context, as a field of a request. */
public final class Traceparent {
  private static final Pattern FORM =
      Pattern.compile("(?!ff)[0-9a-f]{2}-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}");

  private Traceparent() {}

  public static void check(String field, @Nullable String value) {
    if (value != null && !FORM.matcher(value).matches()) {
      throw Problem.invalid(
          field,
          "must be a W3C traceparent, such as 00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01");
    }
  }
}
