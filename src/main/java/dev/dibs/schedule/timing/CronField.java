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
 * reads as Unix cron does: it would refuse SUN-TUE and read 7/2 as 0/2.
 */
enum CronField {
  SECOND(0, 59, ""),
  MINUTE(0, 59, ""),
  HOUR(0, 23, ""),
  DAY_OF_MONTH(1, 31, ""),
  MONTH(1, 12, "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"),
  DAY_OF_WEEK(0, 7, "SUN MON TUE WED THU FRI SAT");

  static final String LAST_DAY = "L";
  static final String LAST_WEEKDAY = "LW";

  private static final String YEAR_HINT =
      "; with six fields the first is seconds, so if the last is a year, leave it out";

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
    if (field.equals("?")) {
      throw invalid(text, "is only for the day fields" + YEAR_HINT);
    }
    if (this == DAY_OF_WEEK && field.matches("(19|2\\d)\\d\\d([-,/].*)?")) {
      throw invalid(text, "is no weekday" + YEAR_HINT);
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
    if (this == DAY_OF_MONTH && (item.equals(LAST_DAY) || item.equals(LAST_WEEKDAY))) {
      return item;
    }
    refuseOtherDialects(item, text);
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

  private void refuseOtherDialects(String item, String text) {
    if (this == DAY_OF_MONTH && item.matches("\\d+W")) {
      throw invalid(
          text,
          "asks for the nearest weekday, which Dibs lacks; write the day and those beside it,"
              + " like 14-16, and have the job skip the wrong ones");
    } else if (this == DAY_OF_MONTH && item.matches("L-\\d+")) {
      throw invalid(
          text,
          "counts back from the last day, which Dibs lacks; write L, or the days that it can be,"
              + " like 25-28, and have the job skip the wrong ones");
    } else if (this == DAY_OF_WEEK && item.equals("L")) {
      throw invalid(text, "needs a weekday before the L, like FRIL; for every Saturday write SAT");
    } else if (this == DAY_OF_WEEK && NTH_WEEKDAY.matcher(item).matches()) {
      throw invalid(text, "has " + item + " in a list; give each a schedule of its own");
    } else if (item.matches("H(\\(.*\\))?(/\\d+)?|\\w*~\\w*(/\\d+)?")) {
      throw invalid(text, "asks for a random value, which Dibs lacks; choose a number");
    }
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
