package dev.dibs.importer.cell;

import static java.util.Map.entry;

import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Time zones as exports name them. */
public final class Zones {
  private static final Pattern OFFSET =
      Pattern.compile("(?:UTC|GMT)? ?([-+])(\\d{1,2})(?::?(\\d\\d))?(?: ?[\\[(].*| [A-Z]+)?");

  /** CST, IST and BST are left out: each is used for more than one zone. */
  private static final Map<String, Integer> HOURS_OF_ABBREVIATION =
      Map.ofEntries(
          entry("Z", 0),
          entry("UTC", 0),
          entry("GMT", 0),
          entry("WET", 0),
          entry("WEST", 1),
          entry("CET", 1),
          entry("CEST", 2),
          entry("EET", 2),
          entry("EEST", 3),
          entry("MSK", 3),
          entry("SGT", 8),
          entry("HKT", 8),
          entry("JST", 9),
          entry("KST", 9),
          entry("AEST", 10),
          entry("AEDT", 11),
          entry("NZST", 12),
          entry("NZDT", 13),
          entry("EDT", -4),
          entry("EST", -5),
          entry("CDT", -5),
          entry("MDT", -6),
          entry("MST", -7),
          entry("PDT", -7),
          entry("PST", -8),
          entry("HST", -10));

  private static final Map<String, String> REGION_OF_ABBREVIATION =
      Map.of("ET", "America/New_York", "CT", "America/Chicago", "PT", "America/Los_Angeles");

  private Zones() {}

  /** Returns null for a name that is unknown or that means several zones. */
  public static @Nullable ZoneId parse(String text) {
    String name = text.toUpperCase(Locale.ROOT).replace('−', '-');
    Integer hours = HOURS_OF_ABBREVIATION.get(name);
    if (hours != null) {
      return ZoneOffset.ofHours(hours);
    }
    try {
      Matcher offset = OFFSET.matcher(name);
      if (offset.matches()) {
        int sign = offset.group(1).equals("-") ? -1 : 1;
        int minutes = offset.group(3) == null ? 0 : Integer.parseInt(offset.group(3));
        return ZoneOffset.ofHoursMinutes(sign * Integer.parseInt(offset.group(2)), sign * minutes);
      }
      String region = REGION_OF_ABBREVIATION.getOrDefault(name, text);
      return region.contains("/") ? ZoneId.of(region) : null;
    } catch (DateTimeException unknown) {
      return null;
    }
  }
}
