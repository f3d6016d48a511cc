package dev.dibs.api.json;

import dev.dibs.api.Problem;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Reads the API's scalar values from their text. A problem names no field; the caller adds it. */
public final class Values {
  private static final Pattern DECIMAL =
      Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?");
  private static final Pattern INSTANT =
      Pattern.compile(
          "(?i)\\d{4}-\\d\\d-\\d\\d[T ]\\d\\d:\\d\\d(:\\d\\d(\\.\\d{1,9})?)?(Z|[+-]\\d\\d:\\d\\d)");
  private static final int DIGITS = 24;

  private Values() {}

  public static BigDecimal decimal(String text) {
    // The length comes first, since parsing a long number takes more than linear time.
    if (text.length() > 200) {
      throw tooManyDigits();
    }
    if (!DECIMAL.matcher(text).matches()) {
      throw Problem.invalid("", "must be a decimal such as 12.50, with a point and no separators");
    }
    try {
      BigDecimal value = new BigDecimal(text).stripTrailingZeros();
      if (value.scale() > DIGITS || (long) value.precision() - value.scale() > DIGITS) {
        throw tooManyDigits();
      }
      return value.scale() < 0 ? value.setScale(0) : value;
    } catch (NumberFormatException | ArithmeticException hugeExponent) {
      throw tooManyDigits();
    }
  }

  public static Instant instant(String text) {
    Problem malformed =
        Problem.invalid(
            "", "must be an RFC 3339 time with an offset, such as 2027-01-31T09:30:00Z");
    if (!INSTANT.matcher(text).matches()) {
      throw malformed;
    }
    try {
      OffsetDateTime time =
          OffsetDateTime.parse(text.replace(' ', 'T')).withOffsetSameInstant(ZoneOffset.UTC);
      if (time.getYear() < 1 || time.getYear() > 9999) {
        throw Problem.invalid("", "must be in the years 1 to 9999");
      }
      return time.toInstant();
    } catch (DateTimeException e) {
      throw malformed;
    }
  }

  public static LocalDate date(String text) {
    Problem malformed = Problem.invalid("", "must be a date that exists, as YYYY-MM-DD");
    if (text.length() != "YYYY-MM-DD".length() || text.startsWith("0000")) {
      throw malformed;
    }
    try {
      return LocalDate.parse(text);
    } catch (DateTimeException e) {
      throw malformed;
    }
  }

  public static <T> T constant(Class<T> enumType, String text) {
    List<String> names = new ArrayList<>();
    for (T constant : enumType.getEnumConstants()) {
      String name = Wire.nameOf((Enum<?>) constant);
      if (name.equalsIgnoreCase(text)) {
        return constant;
      }
      names.add(name);
    }
    throw Problem.invalid("", "must be one of " + String.join(", ", names));
  }

  private static Problem tooManyDigits() {
    return Problem.invalid("", "must have at most " + DIGITS + " digits on each side of the point");
  }
}
