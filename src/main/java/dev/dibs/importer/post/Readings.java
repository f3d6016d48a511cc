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
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The ways in which other flags could have read a row: any of its dates, and any two of its numbers
 * as the quantity and the price. A signature is a hash of a position, a day and two such numbers.
 */
final class Readings {
  static final int MINUTES_A_DAY = 24 * 60;

  private final Trade trade;
  private final List<DateCell> dates;

  Readings(Trade trade) {
    this.trade = trade;
    dates = parsed(DateCell::parse);
  }

  /** A total may stand in the file with its fee or without it, and a price only nearly there. */
  static List<Long> signaturesOf(Position position, LocalDate date, Terms terms) {
    Price price = terms.price();
    Stream<String> prices =
        price.isNone()
            ? Stream.of("0")
            : Stream.of(
                price.value(),
                price.total() ? Trade.plain(terms.money()) : price.value(),
                near(terms, 0, price.total()));
    long day = Keys.hash(position, date);
    return prices.distinct().map(p -> Keys.mix(day, Keys.hash(sizeOf(terms), p))).toList();
  }

  /** Its signatures in this position, on the days that the ledger has. */
  Set<Long> signatures(Position position, History history) {
    // Another --time-zone moves a trade by a day at most.
    LocalDate own = trade.date();
    Set<LocalDate> days = new HashSet<>(List.of(own.minusDays(1), own, own.plusDays(1)));
    dates.forEach(date -> days.addAll(date.readings().values()));
    days.removeIf(day -> !history.hasDay(position, day));
    Set<Long> found = new HashSet<>();
    for (long pair : days.isEmpty() ? List.<Long>of() : pairs()) {
      days.forEach(day -> found.add(Keys.mix(Keys.hash(position, day), pair)));
    }
    return found;
  }

  /** The times that its key could have been made from. */
  Set<Long> minutes() {
    long own = trade.when().minute();
    Set<Long> minutes = new HashSet<>(Set.of(own));
    Set<LocalTime> times = new HashSet<>(Set.of(LocalTime.MIDNIGHT));
    parsed(cell -> DateCell.parse("2000-01-01 " + cell))
        .forEach(clock -> times.add(Objects.requireNonNullElse(clock.time(), LocalTime.MIDNIGHT)));
    for (DateCell date : dates) {

      for (LocalDate day : date.readings().values()) {
        minutes.add(own + (day.toEpochDay() - trade.date().toEpochDay()) * MINUTES_A_DAY);
        times.forEach(time -> minutes.add(minuteOf(day.atTime(time), ZoneOffset.UTC)));
        minutes.add(minuteOf(day, date));
      }
    }
    return minutes;
  }

  /** Its own minute, and any other time in its row, such as when its order was placed. */
  Set<Long> times() {
    Set<Long> minutes = new HashSet<>(List.of(trade.when().minute()));
    for (DateCell date : dates) {
      Collection<LocalDate> days = date.readings().values();
      for (LocalDate day : days.contains(trade.date()) ? List.of(trade.date()) : days) {
        minutes.add(minuteOf(day, date));
      }
    }
    return minutes;
  }

  /** The hash of each quantity and price that the row may have been posted with. */
  private List<Long> pairs() {
    Terms terms = trade.terms();
    List<String> prices = new ArrayList<>(List.of("0", terms.price().value()));
    // A total and a rounded price are only near each other. Two prices are the same or not.
    for (int step = -1; step <= 1 && terms.side().isPriced(); step++) {
      Collections.addAll(
          prices, near(terms, step, true), near(terms, step, !terms.price().total()));
    }
    List<Long> pairs = new ArrayList<>();
    prices.forEach(price -> pairs.add(Keys.hash(sizeOf(terms), price)));
    List<BigDecimal> numbers = new ArrayList<>();
    for (NumberCell number : parsed(NumberCell::parse)) {
      Stream.of(number.withPoint(), number.withComma())
          .distinct()
          .filter(size -> size != null && size.signum() != 0)
          .forEach(numbers::add);
    }
    for (int q = 0; q < numbers.size(); q++) {
      String quantity = Trade.plain(numbers.get(q));
      for (int p = 0; p < numbers.size(); p++) {
        if (p != q) {
          pairs.add(Keys.hash(quantity, Trade.plain(numbers.get(p))));
          // Pence may have been posted as pounds.
          pairs.add(Keys.hash(quantity, Trade.plain(numbers.get(p).movePointLeft(2))));
        }
      }
    }
    return pairs;
  }

  private <T> List<T> parsed(Function<String, @Nullable T> parser) {
    return trade.origin().cells().stream()
        .filter(Cells::hasDigit)
        .map(parser)
        .filter(Objects::nonNull)
        .toList();
  }

  private static String sizeOf(Terms terms) {
    return terms.quantity().replace("-", "");
  }

  /** Stands for a trade's money to within two parts in a hundred, or for a step beside that. */
  private static String near(Terms terms, int step, boolean ofTotal) {
    return (ofTotal ? "total " : "price ")
        + (Math.round(50 * Math.log(terms.money().doubleValue())) + step);
  }

  /** A cell with no time stands for the start of its day. */
  private static long minuteOf(LocalDate day, DateCell date) {
    ZoneId zone = Objects.requireNonNullElse(Zones.parse(date.zone()), ZoneOffset.UTC);
    return minuteOf(day.atTime(Objects.requireNonNullElse(date.time(), LocalTime.MIDNIGHT)), zone);
  }

  private static long minuteOf(LocalDateTime time, ZoneId zone) {
    return Math.floorDiv(time.atZone(zone).toEpochSecond(), 60);
  }
}
