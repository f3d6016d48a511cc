package dev.dibs.schedule.timing;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Random;

/** A random five-field expression together with the values it stands for, known without parsing. */
record RandomCron(Field minute, Field hour, Field day, Field month, Field weekday) {
  record Field(String text, BitSet values) {
    boolean isStar() {
      return text.equals("*");
    }
  }

  static RandomCron onAnyDays(Random random) {
    return new RandomCron(
        field(random, 0, 59),
        field(random, 0, 23),
        field(random, 1, 31),
        field(random, 1, 12),
        field(random, 0, 7));
  }

  static RandomCron onEveryDay(Random random) {
    return new RandomCron(
        field(random, 0, 59),
        field(random, 0, random.nextBoolean() ? 23 : 4),
        star(1, 31),
        star(1, 12),
        star(0, 7));
  }

  String text() {
    return String.join(" ", minute.text, hour.text, day.text, month.text, weekday.text);
  }

  boolean matches(LocalDateTime time) {
    return minute.values.get(time.getMinute())
        && hour.values.get(time.getHour())
        && matches(time.toLocalDate());
  }

  boolean matches(LocalDate date) {
    int dayOfWeek = date.getDayOfWeek().getValue();
    boolean byWeek = weekday.values.get(dayOfWeek) || weekday.values.get(dayOfWeek % 7);
    boolean byMonth = day.values.get(date.getDayOfMonth());
    return month.values.get(date.getMonthValue())
        && (day.isStar() || weekday.isStar() ? byWeek && byMonth : byWeek || byMonth);
  }

  private static Field star(int min, int max) {
    BitSet values = new BitSet();
    values.set(min, max + 1);
    return new Field("*", values);
  }

  /** A {@code max} of 4 is an hour field that keeps to the night, when clocks change. */
  private static Field field(Random random, int min, int max) {
    boolean whole = max != 4;
    if (whole && random.nextInt(3) == 0) {
      return star(min, max);
    }
    BitSet values = new BitSet();
    List<String> items = new ArrayList<>();
    do {
      int from = random.nextInt(min, max + 1);
      int to = random.nextInt(from, max + 1);
      int step = random.nextInt(2, max == 7 ? 7 : max + 1);
      items.add(
          switch (random.nextInt(whole ? 5 : 3)) {
            case 0 -> item(values, from, from, 1, Integer.toString(from));
            case 1 -> item(values, from, to, 1, from + "-" + to);
            case 2 -> item(values, from, to, step, from + "-" + to + "/" + step);
            case 3 -> item(values, from, max, step, from + "/" + step);
            default -> item(values, min, max, step, "*/" + step);
          });
    } while (random.nextInt(3) == 0);
    return new Field(String.join(",", items), values);
  }

  private static String item(BitSet values, int from, int to, int step, String text) {
    for (int value = from; value <= to; value += step) {
      values.set(value);
    }
    return text;
  }
}
