package dev.dibs.importer.post;

import dev.dibs.importer.cell.Cells;
import dev.dibs.importer.cell.DateCell;
import dev.dibs.importer.cell.NumberCell;
import dev.dibs.importer.cell.Zones;
import dev.dibs.importer.read.Trade;
import dev.dibs.importer.read.Trade.Position;
import dev.dibs.importer.read.Trade.Price;
import dev.dibs.importer.read.Trade.Terms;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The ways in which other flags could have read a row: any of its dates, and any two of its numbers
 * as the quantity and the price. A signature is a hash of a position, a day and two such numbers.
 */
final class Readings {
  private static final int MINUTES_A_DAY = 24 * 60;
  private static final long NO_PRICE = Keys.hash("0");

  private final Trade trade;
  private final List<DateCell> dates = new ArrayList<>();

  Readings(Trade trade) {
    this.trade = trade;
    for (String cell : trade.origin().cells()) {
      DateCell date = cell.length() >= 5 && Cells.hasDigit(cell) ? DateCell.parse(cell) : null;
      if (date != null) {
        dates.add(date);
      }
    }
  }

  static long dayOf(Position position, LocalDate date) {
    return Keys.mix(Keys.hash(position, ""), date.toEpochDay());
  }

  /** A total may stand in the file with its fee or without it, and a price only nearly there. */
  static List<Long> signaturesOf(Position position, LocalDate date, Terms terms) {
    long start = Keys.mix(dayOf(position, date), Keys.hash(terms.quantity().replace("-", "")));
    if (terms.price().isNone()) {
      return List.of(Keys.mix(start, NO_PRICE));
    }
    Price price = terms.price();
    return Stream.of(
            Keys.hash(price.value()),
            price.total() ? hash(terms.money()) : near(terms, 0, false),
            near(terms, 0, price.total()))
        .distinct()
        .map(end -> Keys.mix(start, end))
        .toList();
  }

  /** Its signatures in this position, on the days that the ledger has. */
  Set<Long> signatures(Position position, History history) {
    Set<LocalDate> days = new HashSet<>();
    dates.forEach(date -> days.addAll(date.readings().values()));
    // Another --time-zone moves a trade by a day at most.
    Stream.of(-1, 0, 1).forEach(step -> days.add(trade.when().date().plusDays(step)));
    days.removeIf(day -> !history.hasDay(position, day));
    Set<Long> found = new HashSet<>();
    for (long[] pair : days.isEmpty() ? List.<long[]>of() : pairs()) {
      days.forEach(day -> found.add(Keys.mix(Keys.mix(dayOf(position, day), pair[0]), pair[1])));
    }
    return found;
  }

  /** The times that its key could have been made from. */
  Set<Long> minutes() {
    long own = trade.when().minute();
    Set<Long> minutes = new HashSet<>(Set.of(own));
    Set<LocalTime> times = new HashSet<>(Set.of(LocalTime.MIDNIGHT));
    for (String cell : trade.origin().cells()) {
      DateCell clock = cell.contains(":") ? DateCell.parse("2000-01-01 " + cell) : null;
      if (clock != null && clock.time() != null) {
        times.add(clock.time());
      }
    }
    for (DateCell date : dates) {
      ZoneId zone = Zones.parse(date.zone());
      for (LocalDate day : date.readings().values()) {
        minutes.add(own + (day.toEpochDay() - trade.when().date().toEpochDay()) * MINUTES_A_DAY);
        times.forEach(time -> minutes.add(minuteOf(day.atTime(time), ZoneOffset.UTC)));
        if (date.time() != null) {
          minutes.add(minuteOf(day.atTime(date.time()), zone == null ? ZoneOffset.UTC : zone));
        }
      }
    }
    return minutes;
  }

  /** The hashes of each quantity and price that the row may have been posted with. */
  private List<long[]> pairs() {
    Terms terms = trade.terms();
    long own = Keys.hash(terms.quantity().replace("-", ""));
    List<long[]> pairs =
        new ArrayList<>(
            List.of(
                new long[] {own, NO_PRICE}, new long[] {own, Keys.hash(terms.price().value())}));
    // A total and a rounded price are only near each other. Two prices are the same or not.
    for (int step = -1; step <= 1 && terms.side().isPriced(); step++) {
      pairs.add(new long[] {own, near(terms, step, true)});
      pairs.add(new long[] {own, near(terms, step, !terms.price().total())});
    }
    List<NumberCell> numbers =
        trade.origin().cells().stream()
            .filter(Cells::hasDigit)
            .map(NumberCell::parse)
            .filter(n -> n != null && !n.isZero())
            .toList();
    for (int q = 0; q < numbers.size(); q++) {
      for (int p = 0; p < numbers.size(); p++) {
        for (BigDecimal quantity : q == p ? List.<BigDecimal>of() : sizesOf(numbers.get(q))) {
          for (BigDecimal price : sizesOf(numbers.get(p))) {
            pairs.add(new long[] {hash(quantity), hash(price)});
            // Pence may have been posted as pounds.
            pairs.add(new long[] {hash(quantity), hash(price.movePointLeft(2))});
          }
        }
      }
    }
    return pairs;
  }

  private static List<BigDecimal> sizesOf(NumberCell number) {
    return Stream.concat(
            Stream.ofNullable(number.withPoint()), Stream.ofNullable(number.withComma()))
        .distinct()
        .toList();
  }

  /**
   * Stands for the money of a trade to within two parts in a hundred, or for a step beside that.
   */
  private static long near(Terms terms, int step, boolean ofTotal) {
    return Keys.mix(
        Math.round(50 * Math.log(terms.money().doubleValue())) + step,
        ofTotal ? Long.MIN_VALUE / 3 : 0);
  }

  private static long minuteOf(LocalDateTime time, ZoneId zone) {
    return Math.floorDiv(time.atZone(zone).toEpochSecond(), 60);
  }

  private static long hash(BigDecimal number) {
    return Keys.hash(Trade.plain(number));
  }
}
