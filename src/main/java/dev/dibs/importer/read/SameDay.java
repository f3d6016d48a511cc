package dev.dibs.importer.read;

import dev.dibs.importer.cell.BadRows;
import dev.dibs.importer.cell.Cells;
import dev.dibs.importer.cell.Currencies;
import dev.dibs.importer.read.Trade.Origin;
import dev.dibs.importer.read.Trade.Position;
import dev.dibs.importer.read.Trade.Role;
import dev.dibs.importer.read.Trade.Side;
import dev.dibs.importer.read.Trade.Terms;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Joins rows of one day that are one event: a trade and its fee, the two rows of a split, a
 * quantity and the money for it, or the two sides of a transfer.
 */
public final class SameDay {
  private record Day(Position position, LocalDate date) {}

  private final Remarks remarks;
  private final BadRows badRows;
  private final Set<Day> daysWithParts = new HashSet<>();
  private final Map<Day, List<Trade>> waiting = new LinkedHashMap<>();
  private LocalDate today = LocalDate.MIN;

  public SameDay(Remarks remarks, BadRows badRows) {
    this.remarks = remarks;
    this.badRows = badRows;
  }

  /** Takes every trade, in any order, before the first is passed. */
  public void see(Trade trade) {
    Side side = trade.terms().side();
    if (side == Side.CHARGE || side.isTransfer() || isLeg(trade) || isHalf(trade)) {
      daysWithParts.add(new Day(trade.position(), trade.when().date()));
    }
  }

  /** Takes trades oldest first. Only the days that have parts are held back. */
  public void pass(Trade trade, Consumer<Trade> next) {
    if (!trade.when().date().equals(today)) {
      flush(next);
      today = trade.when().date();
    }
    Day day = new Day(trade.position(), today);
    if (daysWithParts.contains(day)) {
      waiting.computeIfAbsent(day, unused -> new ArrayList<>()).add(trade);
    } else {
      next.accept(trade);
    }
  }

  public void flush(Consumer<Trade> next) {
    List<List<Trade>> days = new ArrayList<>();
    for (List<Trade> day : waiting.values()) {
      joinHalves(day);
      joinLegs(day);
      days.add(withFees(day));
    }
    new Transfers(days, remarks, badRows).forEach(next);
    waiting.clear();
  }

  private void joinHalves(List<Trade> day) {
    List<Trade> halves = day.stream().filter(SameDay::isHalf).toList();
    List<Trade> counts = halves.stream().filter(half -> half.terms().price().isNone()).toList();
    List<Trade> sums = halves.stream().filter(half -> !half.terms().price().isNone()).toList();
    if (counts.size() == 1 && sums.size() == 1) {
      Trade count = counts.get(0);
      Terms sum = sums.get(0).terms();
      if (sum.side() == count.terms().side() && sum.price().total()) {
        Terms whole =
            new Terms(
                sum.side(),
                count.terms().quantity(),
                sum.price(),
                sum.fee(),
                sum.local(),
                sum.localFee());
        day.set(
            day.indexOf(count),
            count.with(whole.plusFee(count.terms().fee()), sums.get(0).labels(), count.origin()));
        day.remove(sums.get(0));
        return;
      }
    }
    for (Trade half : halves) {
      String flag = "--side " + Cells.argument(half.origin().kind());
      badRows.add(
          half.row(),
          !half.terms().price().isNone()
              ? "the quantity is empty, and no one row of that day has it"
              : "the price is empty. If no money moved, use "
                  + flag
                  + (half.terms().side() == Side.BUY ? "=free" : "=withdrawal"));
    }
    day.removeIf(SameDay::isHalf);
  }

  private void joinLegs(List<Trade> day) {
    List<Trade> legs = day.stream().filter(SameDay::isLeg).toList();
    if (legs.isEmpty()) {
      return;
    }
    Trade first = legs.get(0);
    List<BigDecimal> changes =
        legs.stream().map(leg -> leg.terms().after(BigDecimal.ZERO)).toList();
    BigDecimal lowest = Collections.min(changes);
    BigDecimal change = changes.stream().reduce(BigDecimal.ZERO, BigDecimal::add);
    boolean unsigned = legs.size() > 1 && lowest.signum() > 0;
    change = unsigned ? change.subtract(changes.get(0)).subtract(changes.get(0)) : change;
    String before =
        unsigned ? first.terms().quantity() : legs.size() > 1 ? Trade.plain(lowest.negate()) : "";
    int place = day.indexOf(first);
    day.removeIf(SameDay::isLeg);
    Origin origin = first.origin();
    if (change.signum() > 0 && Cells.words(origin.kind()).contains("reverse")) {
      badRows.add(
          first.row(),
          "a reverse split cannot add to the amount. Write its quantity as the change, with a minus");
    } else if (change.signum() != 0 || unsigned) {
      day.add(
          place,
          first.with(
              Terms.moving(Side.SPLIT, Trade.plain(change)),
              first.labels(),
              new Origin(
                  unsigned ? Role.OLD_AND_NEW : Role.LEG,
                  origin.kind(),
                  origin.pair(),
                  origin.id(),
                  before,
                  origin.cells())));
    }
  }

  /** A file puts each fee below its trade, or each above it. The day's first row shows which. */
  private List<Trade> withFees(List<Trade> day) {
    TreeMap<Long, Trade> trades = new TreeMap<>();
    day.stream().filter(t -> t.terms().side().isPriced()).forEach(t -> trades.put(t.row(), t));
    List<Trade> fees =
        day.stream()
            .filter(t -> t.terms().side() == Side.CHARGE)
            .sorted(Comparator.comparingLong(Trade::row))
            .toList();
    boolean bothSides = trades.values().stream().map(t -> t.terms().side()).distinct().count() > 1;
    Set<Long> charged = new HashSet<>();
    boolean doubled = false;
    for (Trade fee : fees) {
      if (trades.isEmpty()) {
        badRows.add(
            fee.row(),
            "it is a fee for %s, which has no trade that day. If it is no cost of a trade, add --skip-rows %d, or for all like it --side %s=skip"
                .formatted(fee.position().token(), fee.row(), Cells.argument(fee.origin().kind())));
        continue;
      }
      Map.Entry<Long, Trade> above = trades.floorEntry(fee.row());
      Map.Entry<Long, Trade> below = trades.ceilingEntry(fee.row());
      boolean feesLead = fees.get(0).row() < trades.firstKey();
      Trade owner =
          Objects.requireNonNull(above == null || (feesLead && below != null) ? below : above)
              .getValue();
      if (Currencies.common(owner.labels().currency(), fee.labels().currency()) == null) {
        badRows.add(
            fee.row(),
            "the fee is in %s and its trade in %s. Convert it"
                .formatted(fee.labels().currency(), owner.labels().currency()));
      }
      doubled |= !charged.add(owner.row());
      trades.put(
          owner.row(),
          owner.with(owner.terms().plusFee(fee.terms().fee()), owner.labels(), owner.origin()));
      remarks.note("Fees in rows of their own were added to their token's trades of that day.");
    }
    if (bothSides && doubled && charged.size() < trades.size()) {
      badRows.add(
          fees.get(0).row(),
          "that day has buys, sales and fees of %s, and their order does not show which fee is whose. Put each fee below its trade"
              .formatted(fees.get(0).position().token()));
    }
    return day.stream()
        .filter(trade -> trade.terms().side() != Side.CHARGE)
        .map(
            t ->
                t.terms().side().isPriced() && !fees.isEmpty()
                    ? trades.getOrDefault(t.row(), t)
                    : t)
        .toList();
  }

  private static boolean isLeg(Trade trade) {
    return trade.origin().role() == Role.LEG;
  }

  private static boolean isHalf(Trade trade) {
    Terms terms = trade.terms();
    return terms.side().isPriced() && (terms.quantity().isEmpty() || terms.price().isNone());
  }
}
