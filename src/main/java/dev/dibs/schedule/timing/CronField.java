package dev.dibs.schedule.timing;

import dev.dibs.api.Problem;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The fields of a cron expression, in order. Each passes on to cron-utils only the forms that it
 * reads as Unix cron does: it would refuse SUN-TUE, read 7/2 as 0/2, and drop the L of 15,L.
 */
enum CronField {
  SECOND(0, 59, ""),
  MINUTE(0, 59, ""),
  HOUR(0, 23, ""),
  DAY_OF_MONTH(1, 31, ""),
  MONTH(1, 12, "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"),
  DAY_OF_WEEK(0, 7, "SUN MON TUE WED THU FRI SAT");

  private static final Pattern ITEM =
      Pattern.compile("(?:\\*|(?<from>\\w+)(?:-(?<to>\\w+))?)(?:/(?<step>[0-9]{1,9}))?");
  private static final Pattern NTH_WEEKDAY = Pattern.compile("(?<day>[0-7]|[A-Z]{3})(L|#[1-5])");
  private static final int SUNDAY_AT_END = 7;

  private final int min;
  private final int max;
  private final String names;

  CronField(int min, int max, String names) {
    this.min = min;
    this.max = max;
    this.names = names;
  }

  /** The field with numbers for names, or a problem that says what is wrong with it. */
  String normalize(String text) {
    String field = text.toUpperCase(Locale.ROOT);
    if (field.equals("?") && (this == DAY_OF_MONTH || this == DAY_OF_WEEK)) {
      return "*";
    }
    if (field.equals("L") && this == DAY_OF_MONTH) {
      return field;
    }
    Matcher nth = NTH_WEEKDAY.matcher(field);
    if (this == DAY_OF_WEEK && nth.matches()) {
      return value(nth.group("day"), text) % SUNDAY_AT_END + nth.group(2);
    }
    return Arrays.stream(field.split(",", -1))
        .map(item -> normalizeItem(item, text))
        .collect(Collectors.joining(","));
  }

  private String normalizeItem(String item, String text) {
    Matcher parts = ITEM.matcher(item);
    if (!parts.matches()) {
      throw invalid(text, "is not a list of values, ranges and steps, like 1,10-20,*/15");
    }
    String step = parts.group("step") == null ? "" : "/" + step(parts.group("step"), text);
    if (parts.group("from") == null) {
      return "*" + step;
    }
    int from = value(parts.group("from"), text);
    int to = step.isEmpty() ? from : max;
    if (parts.group("to") != null) {
      to = value(parts.group("to"), text);
    }
    if (this == DAY_OF_WEEK && to == 0 && from > 0) {
      to = SUNDAY_AT_END;
    }
    if (from > to) {
      throw invalid(text, "has a range that runs backwards; write it as two ranges");
    }
    return from == to ? Integer.toString(from) : from + "-" + to + step;
  }

  private int step(String digits, String text) {
    int step = Integer.parseInt(digits);
    int longest = this == DAY_OF_WEEK ? max - 1 : max;
    if (step < 1 || step > longest) {
      throw invalid(text, "needs a step from 1 to " + longest + "; for other periods use every");
    }
    return step;
  }

  private int value(String word, String text) {
    int named = List.of(names.split(" ", -1)).indexOf(word);
    if (named >= 0) {
      return min + named;
    }
    int number = word.matches("[0-9]{1,9}") ? Integer.parseInt(word) : -1;
    if (number < min || number > max) {
      String orNames = names.isEmpty() ? "" : ", or the names " + names;
      throw invalid(text, "takes values from " + min + " to " + max + orNames);
    }
    return number;
  }

  private Problem invalid(String text, String reason) {
    String field = name().toLowerCase(Locale.ROOT).replace('_', '-');
    return Problem.invalid("cron", "has a bad " + field + " field: \"" + text + "\" " + reason);
  }
}
