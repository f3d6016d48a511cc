package dev.dibs.importer.cell;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A date, and perhaps a time, as people write them.
 *
 * @param readings the day under each order of day, month and year that makes it a real one
 * @param dotted written as 03.04.2026, which puts the day first wherever it is the custom
 * @param zone the zone as written; may be empty
 */
public record DateCell(
    Map<DateOrder, LocalDate> readings, boolean dotted, @Nullable LocalTime time, String zone) {
  private static final int LONGEST = 120;
  private static final String ISO_SHAPE = "0000-00-00T00:00:00Z";
  private static final LocalDateTime UNIX_EPOCH = LocalDate.of(1970, 1, 1).atStartOfDay();
  private static final LocalDateTime SPREADSHEET_EPOCH = LocalDate.of(1899, 12, 30).atStartOfDay();

  private static final Pattern NUMERIC =
      Pattern.compile("(\\d{1,4})([-/.年 ]) ?(\\d{1,2})[-/.月 ] ?(\\d{1,4})[.日]?(?:Z| UTC)?");
  private static final Pattern COMPACT = Pattern.compile("((?:19|20)\\d\\d)(\\d\\d)(\\d\\d)");
  private static final Pattern COMPACT_WITH_TIME =
      Pattern.compile("((?:19|20)\\d{6})[T ;-]?(\\d\\d)(\\d\\d)(\\d\\d)(Z?)");
  private static final Pattern COUNT =
      Pattern.compile("(\\d{5}|\\d{9,10}|\\d{13}|\\d{16})([.,]\\d+)?");
  private static final Pattern DAY_OR_YEAR = Pattern.compile("(\\d{1,4})(?:st|nd|rd|th)?");
  private static final Pattern LETTER_AFTER_DIGIT = Pattern.compile("^(\\d\\d?)(\\p{L}{3})(\\d+)$");
  private static final Pattern TIME =
      Pattern.compile(
          "(?:T|[ ,;_]+(?:at )?)(\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d{1,9}))?)?"
              + "(?: ?([ap])\\.?m\\b\\.?)? *([-+−(\\p{L}].*)?$",
          Pattern.CASE_INSENSITIVE);

  private static final Pattern TIME_FIRST =
      Pattern.compile("(\\d\\d?:[\\d:.]+(?: ?[AaPp][Mm])?),? +(.*\\d.*)");

  /** The months whose names in other languages of Europe do not start as the English ones do. */
  private static final Map<String, String> FOREIGN_MONTHS =
      Map.of(
          "mär", "mar", "märz", "mar", "mrz", "mar", "mrt", "mar", "mai", "may", "mei", "may",
          "maj", "may", "okt", "oct", "dez", "dec");

  public enum DateOrder {
    DMY,
    MDY,
    YMD;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** A date, with the time from its own column if it has one. */
  public static String joined(String date, String time) {
    if (time.isEmpty() || date.contains(":")) {
      return date;
    }
    return time.contains(":") && parse(time) != null ? time : date + " " + time;
  }

  /** The day, if every order that fits gives the same one. */
  public @Nullable LocalDate onlyDay() {
    LocalDate day = null;
    for (LocalDate reading : readings.values()) {
      if (day != null && !day.equals(reading)) {
        return null;
      }
      day = reading;
    }
    return day;
  }

  /** Returns null if the text does not fit the pattern. */
  public static @Nullable DateCell parse(String cell, DateTimeFormatter pattern) {
    try {
      TemporalAccessor parsed = pattern.parse(cell);
      ZoneId zone = parsed.query(TemporalQueries.zone());
      return new DateCell(
          inEveryOrder(LocalDate.from(parsed)),
          false,
          parsed.query(TemporalQueries.localTime()),
          zone == null ? "" : zone.getId());
    } catch (DateTimeException doesNotFit) {
      return null;
    }
  }

  /** Returns null if the text is no date in any order. */
  public static @Nullable DateCell parse(String cell) {
    if (cell.length() > LONGEST) {
      return null;
    }
    String text = Cells.plain(cell);
    try {
      DateCell iso = parseIso(text);
      if (iso != null) {
        return iso;
      }
      if (text.indexOf(':') >= 0) {
        Matcher first = TIME_FIRST.matcher(text);
        text = first.matches() ? first.group(2) + " " + first.group(1) : text;
        Matcher time = TIME.matcher(text);
        return time.find() ? of(text.substring(0, time.start()), timeOf(time), zoneOf(time)) : null;
      }
      Matcher compact = COMPACT_WITH_TIME.matcher(text);
      if (compact.matches()) {
        LocalTime time = LocalTime.of(number(compact, 2), number(compact, 3), number(compact, 4));
        return of(compact.group(1), time, compact.group(5));
      }
      Matcher count = COUNT.matcher(text);
      return count.matches() ? ofCount(count) : of(text, null, "");
    } catch (DateTimeException noSuchTime) {
      return null;
    }
  }

  /** A shortcut for the usual cell: 2026-04-03, and perhaps 14:30:15 and a Z. */
  private static @Nullable DateCell parseIso(String text) {
    int length = text.length();
    if (length != 10 && length != 19 && length != 20) {
      return null;
    }
    for (int i = 0; i < length; i++) {
      char c = text.charAt(i);
      char wanted = ISO_SHAPE.charAt(i);
      if (wanted == '0' ? c < '0' || c > '9' : c != wanted && (i != 10 || c != ' ')) {
        return null;
      }
    }
    LocalDate day = date(text.substring(0, 4), twoDigits(text, 5), twoDigits(text, 8));
    LocalTime time =
        length == 10
            ? null
            : LocalTime.of(twoDigits(text, 11), twoDigits(text, 14), twoDigits(text, 17));
    return day == null
        ? null
        : new DateCell(inEveryOrder(day), false, time, length == 20 ? "Z" : "");
  }

  private static int twoDigits(String text, int start) {
    return Integer.parseInt(text, start, start + 2, 10);
  }

  /** A spreadsheet's days since 1900, or Unix time in seconds, milliseconds or microseconds. */
  private static DateCell ofCount(Matcher count) {
    BigDecimal value = new BigDecimal(count.group().replace(',', '.'));
    int digits = count.group(1).length();
    if (digits == 5) {
      BigDecimal seconds = value.multiply(BigDecimal.valueOf(86_400));
      LocalDateTime moment =
          SPREADSHEET_EPOCH.plusSeconds(seconds.setScale(0, RoundingMode.HALF_UP).longValue());
      LocalTime time = count.group(2) == null ? null : moment.toLocalTime();
      return new DateCell(inEveryOrder(moment.toLocalDate()), false, time, "");
    }
    long micros = value.movePointRight(16 - Math.max(digits, 10)).longValue();
    LocalDateTime moment = UNIX_EPOCH.plus(micros, ChronoUnit.MICROS);
    return new DateCell(inEveryOrder(moment.toLocalDate()), false, moment.toLocalTime(), "UTC");
  }

  private static @Nullable DateCell of(String day, @Nullable LocalTime time, String zone) {
    Matcher numeric = NUMERIC.matcher(day);
    boolean isNumeric = numeric.matches();
    Map<DateOrder, LocalDate> readings =
        isNumeric ? readingsOf(numeric) : inEveryOrder(spelledOut(day));
    boolean dotted = isNumeric && numeric.group(2).equals(".");
    return readings.isEmpty() ? null : new DateCell(readings, dotted, time, zone);
  }

  private static Map<DateOrder, LocalDate> readingsOf(Matcher numeric) {
    String first = numeric.group(1);
    String last = numeric.group(4);
    int middle = number(numeric, 3);
    if (first.length() > 2) {
      return inEveryOrder(date(first, middle, number(numeric, 4)));
    }
    Map<DateOrder, LocalDate> readings = new EnumMap<>(DateOrder.class);
    add(readings, DateOrder.DMY, date(last, middle, number(numeric, 1)));
    add(readings, DateOrder.MDY, date(last, number(numeric, 1), middle));
    if (last.length() <= 2) {
      add(readings, DateOrder.YMD, date(first, middle, number(numeric, 4)));
    }
    return readings;
  }

  /** 20260403, or a month's English name with a day and a year around it. */
  private static @Nullable LocalDate spelledOut(String text) {
    Matcher compact = COMPACT.matcher(text);
    if (compact.matches()) {
      return date(compact.group(1), number(compact, 2), number(compact, 3));
    }
    List<String> numbers = new ArrayList<>();
    List<Month> months = new ArrayList<>();
    for (String word : Cells.words(LETTER_AFTER_DIGIT.matcher(text).replaceAll("$1 $2 $3"))) {
      Matcher number = DAY_OR_YEAR.matcher(word);
      if (number.matches()) {
        numbers.add(number.group(1));
      } else if (!months.addAll(named(Month.values(), FOREIGN_MONTHS.getOrDefault(word, word)))
          && named(DayOfWeek.values(), word).isEmpty()) {
        return null;
      }
    }
    if (months.size() != 1 || numbers.size() != 2) {
      return null;
    }
    int year = numbers.get(0).length() == 4 ? 0 : 1;
    return date(
        numbers.get(year), months.get(0).getValue(), Integer.parseInt(numbers.get(1 - year)));
  }

  private static <E extends Enum<E>> List<E> named(E[] values, String word) {
    String start = word.toUpperCase(Locale.ROOT);
    return Arrays.stream(values)
        .filter(value -> start.length() >= 3 && value.name().startsWith(start))
        .toList();
  }

  private static @Nullable LocalDate date(String yearDigits, int month, int day) {
    int year = Integer.parseInt(yearDigits);
    if (yearDigits.length() == 2) {
      year += year < 70 ? 2000 : 1900;
    } else if (yearDigits.length() != 4) {
      return null;
    }
    boolean real =
        year > 0
            && month >= 1
            && month <= 12
            && day >= 1
            && day <= LocalDate.of(year, month, 1).lengthOfMonth();
    return real ? LocalDate.of(year, month, day) : null;
  }

  private static LocalTime timeOf(Matcher time) {
    int hour = number(time, 1);
    if (time.group(5) != null && hour <= 12) {
      hour = hour % 12 + (time.group(5).equalsIgnoreCase("p") ? 12 : 0);
    }
    String nanos = ((time.group(4) == null ? "" : time.group(4)) + "000000000").substring(0, 9);
    return LocalTime.of(hour, number(time, 2), number(time, 3), Integer.parseInt(nanos));
  }

  private static String zoneOf(Matcher time) {
    String zone = time.group(6) == null ? "" : time.group(6).strip();
    return zone.startsWith("(") && zone.endsWith(")") ? zone.substring(1, zone.length() - 1) : zone;
  }

  private static int number(Matcher matcher, int group) {
    return matcher.group(group) == null ? 0 : Integer.parseInt(matcher.group(group));
  }

  private static Map<DateOrder, LocalDate> inEveryOrder(@Nullable LocalDate date) {
    return date == null
        ? Map.of()
        : Map.of(DateOrder.DMY, date, DateOrder.MDY, date, DateOrder.YMD, date);
  }

  private static void add(
      Map<DateOrder, LocalDate> readings, DateOrder order, @Nullable LocalDate date) {
    if (date != null) {
      readings.put(order, date);
    }
  }
}
