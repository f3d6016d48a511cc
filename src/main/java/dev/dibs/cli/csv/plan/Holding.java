package dev.dibs.cli.csv.plan;

import static dev.dibs.cli.output.JsonTrees.object;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.cli.csv.plan.History.Past;
import dev.dibs.cli.csv.plan.Trade.Before;
import dev.dibs.cli.csv.plan.Trade.Position;
import dev.dibs.cli.csv.plan.Trade.Role;
import dev.dibs.cli.csv.plan.Trade.Side;
import dev.dibs.cli.csv.plan.Trade.Terms;
import dev.dibs.cli.csv.sheet.BadRow;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.EnumMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One position, as the ledger has it and as the file's new trades will move it. */
public final class Holding {
  /** What a day of the ledger adds, and the lowest that it goes on the way. */
  private record Day(BigDecimal net, BigDecimal lowest, boolean splits) {
    Day then(Day next) {
      return new Day(net.add(next.net), lowest.min(net.add(next.lowest)), splits || next.splits);
    }
  }

  private final Position position;
  private final @Nullable LocalDate latestInLedger;
  private final TreeMap<LocalDate, Day> ahead = new TreeMap<>();
  private final Map<Side, Long> counts = new EnumMap<>(Side.class);
  private BigDecimal amount;
  private @Nullable Boolean hasLocalPrices;
  private @Nullable Trade lastNew;

  Holding(Position position, Past past) {
    this.position = position;
    this.latestInLedger = past.latest;
    this.amount = past.amount;
    this.hasLocalPrices = past.hasLocalPrices;
  }

  Position position() {
    return position;
  }

  BigDecimal amount() {
    return amount;
  }

  @Nullable Trade lastNew() {
    return lastNew;
  }

  boolean isBackdated(Trade trade) {
    return latestInLedger != null && trade.when().date().isBefore(latestInLedger);
  }

  /** Goes back to before the first transaction. Each is then given to {@link #expect}. */
  void rewind() {
    amount = BigDecimal.ZERO;
    ahead.clear();
  }

  void expect(LocalDate date, Terms terms) {
    BigDecimal change = terms.change();
    ahead.merge(date, new Day(change, change, terms.side() == Side.SPLIT), Day::then);
  }

  boolean hasSplitAhead() {
    return ahead.values().stream().anyMatch(Day::splits);
  }

  /** Plays the ledger's own days up to this one. A new trade counts after the others of its day. */
  void advanceTo(LocalDate date) {
    while (!ahead.isEmpty() && !ahead.firstKey().isAfter(date)) {
      Map.Entry<LocalDate, Day> day = ahead.pollFirstEntry();
      BigDecimal lowest = amount.add(day.getValue().lowest());
      if (lowest.signum() < 0) {
        throw new BadRow(
            "with the file merged in, the ledger's trades up to %s would leave %s %s"
                .formatted(day.getKey(), Trade.plain(lowest), position.token()));
      }
      amount = amount.add(day.getValue().net());
    }
  }

  void add(Trade trade) {
    Terms terms = trade.terms();
    amount = amount.add(terms.change());
    counts.merge(terms.side(), 1L, Long::sum);
    if (terms.side().isPriced()) {
      hasLocalPrices = !terms.local().isNone();
    }
    if (lastNew == null || trade.origin().role() != Role.TOKEN_FEE) {
      lastNew = trade;
    }
  }

  /** The new trade just before this one, if only the file's order says which came first. */
  @Nullable Trade rivalOf(Trade trade) {
    Trade last = lastNew;
    return last != null
            && trade.origin().role() != Role.TOKEN_FEE
            && last.when().micros() == trade.when().micros()
            && (last.terms().side() == Side.BUY) != (trade.terms().side() == Side.BUY)
        ? last
        : null;
  }

  /** Refuses what the ledger would refuse. */
  void check(Trade trade, boolean amountIsKnown, String orderHint) {
    Terms terms = trade.terms();
    if (terms.side().isPriced()
        && hasLocalPrices != null
        && hasLocalPrices == terms.local().isNone()) {
      throw new BadRow(
          "either every trade of %s has a local price or none has, and the earlier ones %s"
              .formatted(position.token(), hasLocalPrices ? "do" : "do not"));
    }
    if (terms.side() == Side.SPLIT) {
      checkSplit(trade, amountIsKnown, orderHint);
    } else if (amountIsKnown && amount.add(terms.change()).signum() < 0) {
      throw new BadRow(
          "it %s %s %s on %s, when only %s are held%s"
              .formatted(
                  terms.side() == Side.SELL ? "sells" : "withdraws",
                  terms.quantity(),
                  position.token(),
                  trade.when().date(),
                  Trade.plain(amount),
                  orderHint));
    }
  }

  private void checkSplit(Trade trade, boolean amountIsKnown, String orderHint) {
    Before before = trade.origin().before();
    BigDecimal change = trade.terms().change();
    if (!before.equals(Before.UNSAID)
        && (!amountIsKnown
            || change.signum() == 0
            || !before.amount().equals(Trade.plain(amount)))) {
      throw new BadRow(
          "it and row %d split %s, but are not the old amount%s and then the new. Put a minus before the quantity that leaves, or make them one row with the change"
              .formatted(
                  before.otherRow(),
                  position.token(),
                  amountIsKnown ? " of " + Trade.plain(amount) : " as far as is known"));
    } else if (amountIsKnown && (amount.signum() <= 0 || amount.add(change).signum() <= 0)) {
      throw new BadRow(
          "its split takes %s from %s to %s on %s, and both must be above zero%s"
              .formatted(
                  position.token(),
                  Trade.plain(amount),
                  Trade.plain(amount.add(change)),
                  trade.when().date(),
                  orderHint));
    }
  }

  public ObjectNode summary(boolean amountIsKnown) {
    Trade last = lastNew;
    return object(
        "account", position.account(),
        "token", position.token(),
        "buys", counts.getOrDefault(Side.BUY, 0L),
        "sales", counts.getOrDefault(Side.SELL, 0L),
        "withdrawals", counts.getOrDefault(Side.WITHDRAWAL, 0L),
        "splits", counts.getOrDefault(Side.SPLIT, 0L),
        "latest", last == null || isBackdated(last) ? latestInLedger : last.when().date(),
        "amount", amountIsKnown ? Trade.plain(amount) : null);
  }
}
