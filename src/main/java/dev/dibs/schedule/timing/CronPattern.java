package dev.dibs.schedule.timing;

import static java.util.Objects.requireNonNull;

import com.cronutils.model.definition.CronDefinition;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import dev.dibs.api.Problem;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAdjusters;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The calendar dates and times that a cron expression matches. It knows no time zone. */
public final class CronPattern {
  private static final int MAX_LENGTH = 1000;
  private static final Pattern ZONE_PREFIX =
      Pattern.compile("(?i)(?:CRON_)?TZ=(?<zone>\\S*) ?(?<rest>.*)");
  private static final LocalDateTime SOME_MIDNIGHT = LocalDateTime.of(2000, 1, 1, 0, 0);

  /** Some of the pattern's times: those that cron-utils finds, on the days that pass a test. */
  private record Part(ExecutionTime times, Predicate<LocalDate> days) {
    Optional<LocalDateTime> next(LocalDateTime time) {
      Optional<LocalDateTime> match = after(times, time);
      while (match.isPresent() && !days.test(match.get().toLocalDate())) {
        match = after(times, match.get().with(LocalTime.MAX));
      }
      return match;
    }
  }

  private final List<Part> parts;
  private final boolean everyHour;

  private CronPattern(List<Part> parts, boolean everyHour) {
    this.parts = parts;
    this.everyHour = everyHour;
  }

  /** Fails with a problem that says which part is wrong. */
  static CronPattern parse(String expression) {
    Iterator<String> texts = fields(expression).iterator();
    Map<CronField, String> fields = new EnumMap<>(CronField.class);
    for (CronField field : CronField.values()) {
      fields.put(field, field.normalize(texts.next()));
    }
    List<Part> parts = parts(fields);
    if (first(parts, SOME_MIDNIGHT).isEmpty()) {
      throw Problem.invalid("cron", "never fires: its day-of-month is in none of its months");
    }
    return new CronPattern(parts, coversAllHours(requireNonNull(fields.get(CronField.HOUR))));
  }

  /** The expression with single spaces, as it is stored and compared. */
  public static String tidy(String expression) {
    return expression.strip().replaceAll("\\s+", " ");
  }

  /** The first match strictly after this time. */
  LocalDateTime next(LocalDateTime time) {
    return first(parts, time).orElseThrow();
  }

  boolean matchesEveryHour() {
    return everyHour;
  }

  /** cron-utils drops the L of 15,L, so the days that count from the month's end go apart. */
  private static List<Part> parts(Map<CronField, String> fields) {
    String weekdays = requireNonNull(fields.get(CronField.DAY_OF_WEEK));
    List<String> days =
        new ArrayList<>(List.of(requireNonNull(fields.get(CronField.DAY_OF_MONTH)).split(",", -1)));
    List<Part> parts = new ArrayList<>();
    if (days.removeIf(CronField.LAST_DAY::equals)) {
      parts.add(new Part(compile(fields, "L", weekdays), day -> true));
    }
    if (days.removeIf(CronField.LAST_WEEKDAY::equals)) {
      parts.add(new Part(compile(fields, "26-31", "*"), CronPattern::isLastWeekday));
      if (!weekdays.equals("*")) {
        parts.add(new Part(compile(fields, "*", weekdays), day -> true));
      }
    }
    if (!days.isEmpty()) {
      parts.add(new Part(compile(fields, String.join(",", days), weekdays), day -> true));
    }
    return parts;
  }

  private static boolean isLastWeekday(LocalDate day) {
    LocalDate last = day.with(TemporalAdjusters.lastDayOfMonth());
    return day.equals(
        switch (last.getDayOfWeek()) {
          case SATURDAY -> last.minusDays(1);
          case SUNDAY -> last.minusDays(2);
          default -> last;
        });
  }

  private static Optional<LocalDateTime> first(List<Part> parts, LocalDateTime time) {
    return parts.stream().flatMap(part -> part.next(time).stream()).min(Comparator.naturalOrder());
  }

  private static List<String> fields(String expression) {
    if (expression.length() > MAX_LENGTH) {
      throw Problem.invalid("cron", "must have at most " + MAX_LENGTH + " characters");
    }
    String text = tidy(expression);
    Matcher zoned = ZONE_PREFIX.matcher(text);
    if (zoned.matches()) {
      throw Problem.invalid(
          "cron",
          "cannot name a time zone; write cron \"%s\" and timeZone \"%s\""
              .formatted(zoned.group("rest"), zoned.group("zone")));
    }
    List<String> fields =
        new ArrayList<>(List.of((text.startsWith("@") ? nickname(text) : text).split(" ", -1)));
    if (fields.size() == 5) {
      fields.add(0, "0");
    } else if (fields.size() == 7) {
      throw Problem.invalid(
          "cron",
          "has 7 fields, but Dibs has none for the year; write \""
              + String.join(" ", fields.subList(0, 6))
              + "\", with weekdays by name since Quartz counts Sunday as 1."
              + " For a single run, enqueue with runAt");
    } else if (fields.size() != 6) {
      throw Problem.invalid(
          "cron",
          "needs 5 fields (minute hour day-of-month month day-of-week), or 6 with seconds first,"
              + " but has "
              + (text.isEmpty() ? 0 : fields.size()));
    }
    return fields;
  }

  private static String nickname(String name) {
    return switch (name.toLowerCase(Locale.ROOT)) {
      case "@yearly", "@annually" -> "0 0 1 1 *";
      case "@monthly" -> "0 0 1 * *";
      case "@weekly" -> "0 0 * * 0";
      case "@daily", "@midnight" -> "0 0 * * *";
      case "@hourly" -> "0 * * * *";
      default ->
          throw Problem.invalid(
              "cron",
              "\""
                  + name
                  + "\" is none of @hourly, @daily, @midnight, @weekly, @monthly, @yearly and"
                  + " @annually");
    };
  }

  private static boolean coversAllHours(String hourField) {
    if (hourField.equals("*")) {
      return true;
    }
    ExecutionTime hours = compile("0 0 " + hourField + " * * *");
    for (int hour = 1; hour <= 24; hour++) {
      LocalDateTime wanted = SOME_MIDNIGHT.plusHours(hour);
      if (!after(hours, wanted.minusSeconds(1)).orElseThrow().equals(wanted)) {
        return false;
      }
    }
    return true;
  }

  /** Asks in UTC, where no time is skipped or repeated. */
  private static Optional<LocalDateTime> after(ExecutionTime matches, LocalDateTime time) {
    return matches
        .nextExecution(time.truncatedTo(ChronoUnit.SECONDS).atZone(ZoneOffset.UTC))
        .map(ZonedDateTime::toLocalDateTime);
  }

  private static ExecutionTime compile(
      Map<CronField, String> fields, String days, String weekdays) {
    Map<CronField, String> changed = new EnumMap<>(fields);
    changed.put(CronField.DAY_OF_MONTH, days);
    changed.put(CronField.DAY_OF_WEEK, weekdays);
    return compile(String.join(" ", changed.values()));
  }

  private static ExecutionTime compile(String sixFields) {
    return ExecutionTime.forCron(new CronParser(unixWithSeconds()).parse(sixFields));
  }

  private static CronDefinition unixWithSeconds() {
    CronDefinitionBuilder cron = CronDefinitionBuilder.defineCron();
    cron.withSeconds().withValidRange(0, 59).and();
    cron.withMinutes().withValidRange(0, 59).and();
    cron.withHours().withValidRange(0, 23).and();
    cron.withDayOfMonth().withValidRange(1, 31).supportsL().and();
    cron.withMonth().withValidRange(1, 12).and();
    cron.withDayOfWeek()
        .withValidRange(0, 7)
        .withMondayDoWValue(1)
        .withIntMapping(7, 0)
        .supportsL()
        .supportsHash()
        .and();
    return cron.instance();
  }
}
