package dev.dibs.importer.post;

import static dev.dibs.cli.output.JsonTrees.object;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.cli.output.JsonTrees;
import dev.dibs.importer.cell.BadRow;
import dev.dibs.importer.cell.Cells;
import dev.dibs.importer.cell.Currencies;
import dev.dibs.importer.post.History.Past;
import dev.dibs.importer.read.Trade;
import dev.dibs.importer.read.Trade.Position;
import dev.dibs.importer.read.Trade.Role;
import dev.dibs.importer.read.Trade.Side;
import dev.dibs.importer.read.Trade.Terms;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One position, as the ledger has it and as the file's new trades will move it. */
final class Holding {
  /** What a stretch of the ledger's day adds, and the lowest that it goes; or a split by ratio. */
  private record Step(LocalDate date, BigDecimal net, BigDecimal lowest, @Nullable Terms ratio) {}

  final Position position;
  private final @Nullable LocalDate latestInLedger;
  private final Deque<Step> ahead = new ArrayDeque<>();
  private final Map<Side, Long> counts = new EnumMap<>(Side.class);
  BigDecimal amount;
  String currency;
  @Nullable Boolean hasLocalPrices;
  @Nullable LocalDate lastFixedSplit;
  @Nullable Trade firstNew;
  @Nullable Trade lastNew;

  /** What would have to be held before the first new trade, and the first trade that needs it. */
  BigDecimal missing = BigDecimal.ZERO;

  String shortfall = "";
  private BigDecimal splitFactor = BigDecimal.ONE;

  // Of the trades with the latest time: what was held before them, the lowest that they would go
  // if the file ran the other way, and the first that goes against the one before it.
  private BigDecimal beforeTie = BigDecimal.ZERO;
  private BigDecimal lowestReversed = BigDecimal.ZERO;
  private @Nullable Trade rival;

  Holding(Position position, Past past) {
    this.position = position;
    latestInLedger = past.latest;
    amount = past.amount;
    currency = past.currency;
    hasLocalPrices = past.hasLocalPrices;
  }

  boolean isBefore(LocalDate date) {
    return latestInLedger != null && date.isBefore(latestInLedger);
  }

  void expect(LocalDate date, Terms terms) {
    Step last = ahead.peekLast();
    BigDecimal change = terms.after(BigDecimal.ZERO);
    lastFixedSplit = terms.side() == Side.SPLIT && !terms.isRatio() ? date : lastFixedSplit;
    if (terms.isRatio() || last == null || last.ratio() != null || !last.date().equals(date)) {
      ahead.add(new Step(date, change, change, terms.isRatio() ? terms : null));
    } else {
      ahead.removeLast();
      ahead.add(
          new Step(date, last.net().add(change), last.lowest().min(last.net().add(change)), null));
    }
  }

  /** Plays the ledger's own days up to this one. A new trade counts after the others of its day. */
  void advanceTo(LocalDate date) {
    while (!ahead.isEmpty() && !ahead.element().date().isAfter(date)) {
      Step step = ahead.remove();
      if (amount.add(step.lowest()).signum() < 0) {
        throw new BadRow(
            "with the file merged in, the ledger's trades up to %s would leave %s %s"
                .formatted(step.date(), Trade.plain(amount.add(step.lowest())), position.token()));
      }
      amount = step.ratio() == null ? amount.add(step.net()) : step.ratio().after(amount);
    }
  }

  /** Goes on as if an opening had brought the amount up to this. */
  void require(BigDecimal needed, Trade trade) {
    if (amount.compareTo(needed) < 0) {
      missing = missing.add(needed.subtract(amount).divide(splitFactor, 24, RoundingMode.UP));
      noteShortfall(trade);
      amount = needed;
    }
  }

  void noteShortfall(Trade trade) {
    Side side = trade.terms().side();
    String does =
        side == Side.SPLIT
            ? "splits"
            : (side == Side.SELL ? "sells " : "takes out ") + trade.terms().quantity();
    shortfall =
        Cells.firstOf(
            shortfall,
            "row %d: it %s %s on %s, when only %s are held"
                .formatted(
                    trade.row(), does, position.token(), trade.when().date(), Trade.plain(amount)));
  }

  void add(Trade trade) {
    Terms terms = trade.terms();
    BigDecimal before = amount;
    amount = terms.after(amount);
    splitFactor = terms.isRatio() ? terms.after(splitFactor) : splitFactor;
    counts.merge(terms.side(), 1L, Long::sum);
    hasLocalPrices =
        terms.side().isPriced() ? Boolean.valueOf(!terms.local().isNone()) : hasLocalPrices;
    firstNew = firstNew == null ? trade : firstNew;
    if (lastNew == null || trade.origin().role() != Role.TOKEN_FEE) {
      if (!isTied(trade)) {
        beforeTie = before;
        lowestReversed = BigDecimal.ZERO;
        rival = null;
      } else if (rival == null && lastNew != null && adds(lastNew) != adds(trade)) {
        rival = trade;
      }
      lowestReversed = amount.subtract(before).add(lowestReversed.min(BigDecimal.ZERO));
      lastNew = trade;
    }
  }

  boolean isTied(Trade trade) {
    return lastNew != null && lastNew.when().micros() == trade.when().micros();
  }

  /** A trade of the latest time, if those would give other books, and as valid, the other way. */
  @Nullable Trade doubtful() {
    return rival != null && beforeTie.add(lowestReversed).signum() >= 0 ? rival : null;
  }

  ObjectNode summary(boolean amountIsKnown) {
    Trade last = lastNew;
    return object(
        "account", position.account(),
        "token", position.token(),
        "buys", counts.getOrDefault(Side.BUY, 0L),
        "sales", counts.getOrDefault(Side.SELL, 0L),
        "withdrawals", counts.getOrDefault(Side.WITHDRAWAL, 0L),
        "splits", counts.getOrDefault(Side.SPLIT, 0L),
        "latest",
            last == null || isBefore(last.when().date()) ? latestInLedger : last.when().date(),
        "amount", amountIsKnown ? Trade.plain(amount) : null,
        "currency", currency.isEmpty() ? null : currency);
  }

  /** The call that posts what is missing. The date is the day before the file's first trade. */
  String opening(Trade first) {
    LocalDate date = first.when().date().minusDays(1);
    ObjectNode post =
        object(
            "account",
            position.account(),
            "token",
            position.token(),
            "side",
            "buy",
            "quantity",
            missing.signum() == 0 ? "QUANTITY" : Trade.plain(missing),
            "total",
            "COST",
            "date",
            date,
            "currency",
            currency.isEmpty() || Currencies.isSign(currency) ? null : currency);
    if (isBefore(date)) {
      post.put("backdate", true).put("reason", "opening balance");
    }
    return "dibs call post-transaction '" + JsonTrees.compact(post).replace("'", "'\\''") + "'";
  }

  private static boolean adds(Trade trade) {
    return trade.terms().side() == Side.BUY || trade.terms().side() == Side.TRANSFER_IN;
  }
}
