package dev.dibs.cli.csv.plan;

import dev.dibs.cli.csv.plan.Trade.Position;
import dev.dibs.cli.csv.plan.Trade.Side;
import dev.dibs.cli.csv.plan.Trade.Terms;
import dev.dibs.cli.csv.sheet.Cells;
import dev.dibs.cli.csv.sheet.DateCell;
import dev.dibs.cli.csv.sheet.NumberCell;
import dev.dibs.cli.csv.sheet.Zones;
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
import java.util.function.LongPredicate;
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

  /** A total may stand in the file with its fee or without it. */
  static List<Long> signaturesOf(Position position, LocalDate date, Terms terms) {
    long start = Keys.mix(dayOf(position, date), Keys.hash(terms.quantity().replace("-", "")));
    long plain =
        Keys.mix(start, terms.price().isNone() ? NO_PRICE : Keys.hash(terms.price().value()));
    if (!terms.price().total() || terms.fee().equals("0")) {
      return List.of(plain);
    }
    BigDecimal fee = new BigDecimal(terms.fee());
    BigDecimal net =
        new BigDecimal(terms.price().value()).add(terms.side() == Side.BUY ? fee : fee.negate());
    return List.of(plain, Keys.mix(start, hash(net)));
  }

  /** Those of its signatures in this position that the ledger has. */
  Set<Long> signatures(Position position, LongPredicate inLedger) {
    Set<LocalDate> days = new HashSet<>();
    dates.forEach(date -> days.addAll(date.readings().values()));
    // Another --time-zone moves a trade by a day at most.
    Stream.of(-1, 0, 1).forEach(step -> days.add(trade.when().date().plusDays(step)));
    List<Long> known = days.stream().map(d -> dayOf(position, d)).filter(inLedger::test).toList();
    Set<Long> found = new HashSet<>();
    if (known.isEmpty()) {
      return found;
    }
    Terms terms = trade.terms();
    long ownQuantity = Keys.hash(terms.quantity().replace("-", ""));
    List<long[]> pairs = new ArrayList<>();
    pairs.add(new long[] {ownQuantity, NO_PRICE});
    pairs.add(new long[] {ownQuantity, Keys.hash(terms.price().value())});
    addPairsOfCells(pairs);
    for (long day : known) {
      for (long[] pair : pairs) {
        long signature = Keys.mix(Keys.mix(day, pair[0]), pair[1]);
        if (inLedger.test(signature)) {
          found.add(signature);
        }
      }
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

  private void addPairsOfCells(List<long[]> pairs) {
    List<List<BigDecimal>> numbers = new ArrayList<>();
    for (String cell : trade.origin().cells()) {
      NumberCell number = Cells.hasDigit(cell) ? NumberCell.parse(cell) : null;
      if (number != null && !number.isZero()) {
        numbers.add(
            Stream.concat(
                    Stream.ofNullable(number.withPoint()), Stream.ofNullable(number.withComma()))
                .distinct()
                .toList());
      }
    }
    List<List<Long>> quantities = new ArrayList<>();
    List<List<Long>> prices = new ArrayList<>();
    for (List<BigDecimal> sizes : numbers) {
      quantities.add(sizes.stream().map(Readings::hash).toList());
      // Pence may have been posted as pounds.
      prices.add(
          sizes.stream().flatMap(s -> Stream.of(hash(s), hash(s.movePointLeft(2)))).toList());
    }
    for (int q = 0; q < numbers.size(); q++) {
      for (int p = 0; p < numbers.size(); p++) {
        for (long quantity : q == p ? List.<Long>of() : quantities.get(q)) {
          prices.get(p).forEach(price -> pairs.add(new long[] {quantity, price}));
        }
      }
    }
  }

  private static long minuteOf(LocalDateTime time, ZoneId zone) {
    return Math.floorDiv(time.atZone(zone).toEpochSecond(), 60);
  }

  private static long hash(BigDecimal number) {
    return Keys.hash(Trade.plain(number));
  }
}
