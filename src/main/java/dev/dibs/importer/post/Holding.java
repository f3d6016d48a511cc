package dev.dibs.importer.post;

import static dev.dibs.cli.output.JsonTrees.object;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.cli.output.JsonTrees;
import dev.dibs.importer.cell.BadRow;
import dev.dibs.importer.cell.Cells;
import dev.dibs.importer.cell.Currencies;
import dev.dibs.importer.post.History.Past;
import dev.dibs.importer.read.Findings;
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
  final Past past;
  private final Deque<Step> ahead = new ArrayDeque<>();
  private final Map<Side, Long> counts = new EnumMap<>(Side.class);
  BigDecimal amount;
  String currency;
  private @Nullable Boolean hasLocalPrices;
  LocalDate lastFixedSplit = LocalDate.MIN;
  private LocalDate firstNew = LocalDate.MAX;
  @Nullable Trade lastNew;

  /** After one refusal, its later trades cannot be judged. */
  boolean refused;

  /** What would have to be held before the first new trade, and the first trade that needs it. */
  private BigDecimal missing = BigDecimal.ZERO;

  String shortfall = "";
  private BigDecimal splitFactor = BigDecimal.ONE;

  // Of the trades with the latest time: what was held before them, the lowest that they would go
  // if the file ran the other way, and the first that goes against the one before it.
  private BigDecimal beforeTie = BigDecimal.ZERO;
  private BigDecimal lowestReversed = BigDecimal.ZERO;
  private @Nullable Trade rival;

  Holding(Position position, Past past) {
    this.position = position;
    this.past = past;
    amount = past.amount;
    currency = past.currency;
    hasLocalPrices = past.hasLocalPrices;
  }

  boolean isBefore(LocalDate date) {
    return past.latest != null && date.isBefore(past.latest);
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

  /** Refuses what the ledger would refuse. A shortfall is noted, so that one run finds them all. */
  void check(Trade trade, boolean amountIsKnown, Findings findings) {
    Terms terms = trade.terms();
    Role role = trade.origin().role();
    String before =
        terms.side() == Side.SPLIT && role != Role.PLAIN
            ? Cells.firstOf(trade.origin().link(), "0")
            : "0";
    if (terms.side().isPriced()
        && hasLocalPrices != null
        && hasLocalPrices == terms.local().isNone()) {
      throw new BadRow(
          "either every trade of %s has a local price or none has, and the earlier ones %s"
              .formatted(trade.token(), hasLocalPrices ? "do" : "do not"));
    } else if (role == Role.OLD_AND_NEW
        && (!amountIsKnown
            || terms.quantity().equals("0")
            || !before.equals(Trade.plain(amount)))) {
      throw new BadRow(
          "it and another row split %s, but are not the old amount of %s and then the new. Give the one that leaves the meaning split_out, or a minus"
              .formatted(trade.token(), Trade.plain(amount)));
    } else if (!amountIsKnown) {
      return;
    }
    boolean split = terms.side() == Side.SPLIT;
    BigDecimal needed = split ? new BigDecimal(before) : terms.after(BigDecimal.ZERO).negate();
    if (amount.compareTo(needed) < 0 || (split && amount.signum() == 0)) {
      String does =
          split
              ? "splits"
              : (trade.side() == Side.SELL ? "sells " : "takes out ") + terms.quantity();
      shortfall =
          !shortfall.isEmpty()
              ? shortfall
              : "row %d: it %s %s on %s, when only %s are held"
                  .formatted(trade.row(), does, trade.token(), trade.date(), Trade.plain(amount));
      // It goes on as if an opening had brought the amount up to what is needed.
      missing = missing.add(needed.subtract(amount).divide(splitFactor, 24, RoundingMode.UP));
      amount = needed;
    }
    if (split && amount.signum() != 0) {
      String takes =
          "takes %s from %s to %s"
              .formatted(trade.token(), Trade.plain(amount), Trade.plain(terms.after(amount)));
      if (terms.after(amount).signum() <= 0) {
        throw new BadRow("its split " + takes + ", and both must be above zero");
      }
      String given = terms.isRatio() ? trade.origin().link() : "";
      if (!given.isEmpty()
          && !given.equals(Trade.plain(terms.after(amount).subtract(amount).abs()))) {
        throw new BadRow(
            "its ratio %s, but its quantity is a change of %s. If several accounts' rows are merged, post their quantities with --column ratio=. If the ratio is for all that is held, clear the quantity"
                .formatted(takes, given));
      }
      findings.note("The split in row " + trade.row() + " " + takes + ".");
    }
  }

  void add(Trade trade) {
    Terms terms = trade.terms();
    BigDecimal before = amount;
    amount = terms.after(amount);
    splitFactor = terms.isRatio() ? terms.after(splitFactor) : splitFactor;
    counts.merge(terms.side(), 1L, Long::sum);
    hasLocalPrices =
        terms.side().isPriced() ? Boolean.valueOf(!terms.local().isNone()) : hasLocalPrices;
    firstNew = lastNew == null ? trade.date() : firstNew;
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
        "latest", last == null || isBefore(last.date()) ? past.latest : last.date(),
        "amount", amountIsKnown ? Trade.plain(amount) : null,
        "currency", currency.isEmpty() ? null : currency);
  }

  /** The call that posts what is missing. The date is the day before the file's first trade. */
  String opening() {
    LocalDate date = firstNew.minusDays(1);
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
    return trade.side() == Side.BUY || trade.side() == Side.TRANSFER_IN;
  }
}
