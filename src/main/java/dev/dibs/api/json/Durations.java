package dev.dibs.api.json;

import dev.dibs.api.Limits;
import dev.dibs.api.Problem;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Durations as the API and the settings spell them. They count whole milliseconds. */
public final class Durations {
  private static final Pattern PART = Pattern.compile("(\\d+(?:\\.\\d+)?)\\s*(ms|s|m|h|d)\\s*");
  private static final Pattern SECONDS = Pattern.compile("-?\\d+(\\.\\d+)?(e[+-]?\\d{1,3})?");
  private static final List<String> UNITS = List.of("d", "h", "m", "s", "ms");
  private static final List<Long> UNIT_MILLIS =
      List.of(86_400_000L, 3_600_000L, 60_000L, 1000L, 1L);

  private Durations() {}

  public static Duration parse(String text) {
    if (text.isBlank() || text.length() > 64) {
      throw malformed();
    }
    BigDecimal millis = millis(text.strip().toLowerCase(Locale.ROOT));
    if (millis.signum() < 0
        || millis.compareTo(BigDecimal.valueOf(Limits.DURATION.toMillis())) > 0) {
      throw Problem.invalid("", "must not be negative, nor over " + format(Limits.DURATION));
    }
    return Duration.ofMillis(millis.setScale(0, RoundingMode.HALF_UP).longValueExact());
  }

  /** Reads a setting, and stops the start with its name if it is no positive duration. */
  public static Duration setting(String name, String text) {
    try {
      Duration duration = parse(text);
      Check.range("", duration, Duration.ofMillis(1), Duration.ofDays(24));
      return duration;
    } catch (Problem problem) {
      throw new ConfigurationException(name + " " + problem.detail());
    }
  }

  public static String format(Duration duration) {
    long rest = duration.toMillis();
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < UNITS.size(); i++) {
      if (rest >= UNIT_MILLIS.get(i)) {
        text.append(rest / UNIT_MILLIS.get(i)).append(UNITS.get(i));
        rest %= UNIT_MILLIS.get(i);
      }
    }
    return text.isEmpty() ? "0s" : text.toString();
  }

  public static @Nullable Long toMillis(@Nullable Duration duration) {
    return duration == null ? null : duration.toMillis();
  }

  private static BigDecimal millis(String text) {
    if (SECONDS.matcher(text).matches()) {
      return new BigDecimal(text).movePointRight(3);
    }
    if (text.startsWith("p")) {
      try {
        return BigDecimal.valueOf(Duration.parse(text).toMillis());
      } catch (DateTimeException | ArithmeticException e) {
        throw malformed();
      }
    }
    BigDecimal total = BigDecimal.ZERO;
    Matcher part = PART.matcher(text);
    for (int at = 0; at < text.length(); at = part.end()) {
      if (!part.region(at, text.length()).lookingAt()) {
        throw malformed();
      }
      long unit = UNIT_MILLIS.get(UNITS.indexOf(part.group(2)));
      total = total.add(new BigDecimal(part.group(1)).multiply(BigDecimal.valueOf(unit)));
    }
    return total;
  }

  private static Problem malformed() {
    return Problem.invalid(
        "", "must be a duration such as 500ms, 30s, 1h30m, 7d or PT10M, or a number of seconds");
  }
}
