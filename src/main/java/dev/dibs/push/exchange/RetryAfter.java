package dev.dibs.push.exchange;

import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import org.jspecify.annotations.Nullable;

/** Reads the Retry-After header: a number of seconds, or an HTTP date. */
final class RetryAfter {
  /** A receiver's slip, such as a timestamp sent as seconds, must not park a job for decades. */
  static final Duration LONGEST = Duration.ofDays(7);

  private RetryAfter() {}

  /** The wait that the header asks for, or null if it is missing or unreadable. */
  static @Nullable Duration parse(@Nullable String header, Instant now) {
    if (header == null) {
      return null;
    }
    String value = header.strip();
    if (value.matches("[0-9]+")) {
      BigInteger longest = BigInteger.valueOf(LONGEST.toSeconds());
      return Duration.ofSeconds(new BigInteger(value).min(longest).longValueExact());
    }
    try {
      Instant at = DateTimeFormatter.RFC_1123_DATE_TIME.parse(value, Instant::from);
      Duration wait = Duration.between(now, at);
      if (wait.isNegative()) {
        return Duration.ZERO;
      }
      return wait.compareTo(LONGEST) > 0 ? LONGEST : wait;
    } catch (DateTimeParseException unreadable) {
      return null;
    }
  }
}
