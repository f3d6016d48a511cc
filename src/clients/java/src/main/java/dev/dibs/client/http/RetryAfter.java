package dev.dibs.client.http;

import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the Retry-After header: whole seconds, or an HTTP date. */
public final class RetryAfter {
  private RetryAfter() {}

  /**
   * The wait that the header asks for; empty if it is missing or unreadable.
   *
   * @param longest limits the harm of a slip, such as a timestamp sent as seconds
   */
  public static Optional<Duration> parse(@Nullable String header, Instant now, Duration longest) {
    String value = header == null ? "" : header.strip();
    double millis;
    try {
      millis =
          value.matches("[0-9]+")
              ? Double.parseDouble(value) * 1000
              : (double) now.until(date(value), ChronoUnit.MILLIS);
    } catch (DateTimeParseException unreadable) {
      return Optional.empty();
    }
    return Optional.of(Duration.ofMillis(Math.max(0, Math.min((long) millis, longest.toMillis()))));
  }

  private static Instant date(String value) {
    return DateTimeFormatter.RFC_1123_DATE_TIME.parse(value, Instant::from);
  }
}
