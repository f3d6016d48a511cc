package dev.dibs.cli.csv.plan;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.cli.csv.plan.Trade.Before;
import dev.dibs.cli.csv.plan.Trade.Position;
import dev.dibs.cli.csv.plan.Trade.Role;
import dev.dibs.cli.csv.plan.Trade.Side;
import dev.dibs.cli.csv.plan.Trade.Terms;
import dev.dibs.cli.csv.sheet.BadRows;
import dev.dibs.cli.csv.sheet.Cells;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Joins rows of one token and day that are one event: a trade and its fee, the two rows of a split,
 * or a quantity and the money for it.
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
    if (trade.terms().side() == Side.CHARGE || isLeg(trade) || isHalf(trade)) {
      daysWithParts.add(dayOf(trade));
    }
  }

  /** Takes trades oldest first. Only the days that have parts are held back. */
  public void pass(Trade trade, Consumer<Trade> next) {
    if (!trade.when().date().equals(today)) {
      flush(next);
      today = trade.when().date();
    }
    if (daysWithParts.remove(dayOf(trade)) || waiting.containsKey(dayOf(trade))) {
      waiting.computeIfAbsent(dayOf(trade), day -> new ArrayList<>()).add(trade);
    } else {
      next.accept(trade);
    }
  }

  public void flush(Consumer<Trade> next) {
    for (List<Trade> day : waiting.values()) {
      joinHalves(day);
      joinLegs(day);
      withFees(day).forEach(next);
    }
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
        day.set(day.indexOf(count), count.with(whole.plusFee(count.terms().fee()), count.origin()));
        day.remove(sums.get(0));
        return;
      }
    }
    for (Trade half : halves) {
      String flag = "--side " + Cells.argument(half.origin().word());
      badRows.add(
          half.row(),
          !half.terms().price().isNone()
              ? "the quantity is empty, and no one row of that day has it"
              : half.terms().side() == Side.BUY
                  ? "the price is empty. If the tokens came at no cost, use " + flag + "=free"
                  : "the price is empty. If the tokens left for nothing, use "
                      + flag
                      + "=withdrawal");
    }
    day.removeIf(SameDay::isHalf);
  }

  private void joinLegs(List<Trade> day) {
    List<Trade> legs = day.stream().filter(SameDay::isLeg).toList();
    if (legs.isEmpty()) {
      return;
    }
    Trade first = legs.get(0);
    List<BigDecimal> changes = legs.stream().map(leg -> leg.terms().change()).toList();
    BigDecimal change = changes.stream().reduce(BigDecimal.ZERO, BigDecimal::add);
    Before before = Before.UNSAID;
    if (legs.size() > 1 && changes.stream().allMatch(size -> size.signum() > 0)) {
      // The old shares and then the new, which only the amount held can confirm.
      before = new Before(first.terms().quantity(), legs.get(1).row());
      change = change.subtract(changes.get(0)).subtract(changes.get(0));
    }
    int place = day.indexOf(first);
    day.removeIf(SameDay::isLeg);
    if (first.origin().role() == Role.REVERSE_LEG && change.signum() > 0) {
      badRows.add(
          first.row(),
          "a reverse split cannot add to the amount. Write its quantity as the change, with a minus");
    } else if (change.signum() != 0 || !before.equals(Before.UNSAID)) {
      Terms split = Terms.moving(Side.SPLIT, Trade.plain(change));
      day.add(place, first.with(split, first.origin().after(before)));
    }
  }

  /** A file puts each fee below its trade, or each above it. The day's first row shows which. */
  private List<Trade> withFees(List<Trade> day) {
    TreeMap<Long, Trade> trades = new TreeMap<>();
    day.stream().filter(t -> t.terms().side().isPriced()).forEach(t -> trades.put(t.row(), t));
    List<Trade> fees =
        day.stream()
            .filter(trade -> trade.terms().side() == Side.CHARGE)
            .sorted(Comparator.comparingLong(Trade::row))
            .toList();
    boolean bothSides = trades.values().stream().map(t -> t.terms().side()).distinct().count() > 1;
    Set<Long> charged = new HashSet<>();
    boolean doubled = false;
    for (Trade fee : fees) {
      if (isUnsettled(fee, !trades.isEmpty())) {
        continue;
      }
      Long above = trades.floorKey(fee.row());
      Long below = trades.ceilingKey(fee.row());
      boolean feesLead = fees.get(0).row() < trades.firstKey();
      Long owner = above == null || (feesLead && below != null) ? below : above;
      doubled |= !charged.add(owner);
      trades.computeIfPresent(
          owner, (row, t) -> t.with(t.terms().plusFee(fee.terms().fee()), t.origin()));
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
        .map(t -> t.terms().side().isPriced() ? trades.getOrDefault(t.row(), t) : t)
        .toList();
  }

  private boolean isUnsettled(Trade fee, boolean hasTrades) {
    String word = fee.origin().word();
    String token = fee.position().token();
    boolean tax = fee.origin().role() == Role.TAX;
    if (tax && !hasTrades) {
      remarks.skipped(fee.row(), word);
    } else if (tax) {
      badRows.add(
          fee.row(),
          "%s is a tax for %s, on a day with a trade of it. Use --side %s=fee if it is a cost of that trade, or =skip"
              .formatted(quote(word), token, Cells.argument(word)));
    } else if (!hasTrades) {
      badRows.add(
          fee.row(),
          "%s is a fee for %s, which has no trade that day. If it is no cost of a trade, add --skip-rows %d, or for all like it --side %s=skip"
              .formatted(quote(word), token, fee.row(), Cells.argument(word)));
    }
    return tax || !hasTrades;
  }

  private static boolean isLeg(Trade trade) {
    return trade.origin().role() == Role.LEG || trade.origin().role() == Role.REVERSE_LEG;
  }

  private static boolean isHalf(Trade trade) {
    Terms terms = trade.terms();
    return terms.side().isPriced() && (terms.quantity().isEmpty() || terms.price().isNone());
  }

  private static Day dayOf(Trade trade) {
    return new Day(trade.position(), trade.when().date());
  }
}
