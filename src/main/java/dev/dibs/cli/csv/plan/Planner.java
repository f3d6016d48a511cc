package dev.dibs.cli.csv.plan;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.cli.csv.plan.FileOrder.Direction;
import dev.dibs.cli.csv.plan.Trade.Position;
import dev.dibs.cli.csv.plan.Trade.Role;
import dev.dibs.cli.csv.plan.Trade.Side;
import dev.dibs.cli.csv.plan.Trade.Terms;
import dev.dibs.cli.csv.sheet.BadRow;
import dev.dibs.cli.csv.sheet.BadRows;
import dev.dibs.cli.csv.sheet.ImportOptions;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes trades oldest first, gives each its key, and plays them against what the ledger holds. So
 * what the server would refuse half-way through is found before anything is posted.
 */
public final class Planner {
  private final History history;
  private final Lookalikes lookalikes;
  private final ImportOptions options;
  private final Direction direction;
  private final Remarks remarks;
  private final BadRows badRows;
  private final Keys keys = new Keys();
  private final Map<Position, Holding> holdings = new LinkedHashMap<>();
  private final Map<Position, String> fileSpellings = new HashMap<>();
  private final HashTally keysInFile = new HashTally();

  /** After one refusal, a position's later trades cannot be judged. */
  private final Set<Position> refused = new HashSet<>();

  public Planner(
      History history,
      Lookalikes lookalikes,
      ImportOptions options,
      Direction direction,
      Remarks remarks,
      BadRows badRows) {
    this.history = history;
    this.lookalikes = lookalikes;
    this.options = options;
    this.direction = direction;
    this.remarks = remarks;
    this.badRows = badRows;
  }

  /** Returns the trade with its key, unless the ledger has that key or the trade is refused. */
  public @Nullable Trade key(Trade unkeyed) {
    Position position = unkeyed.position();
    if (refused.contains(position)) {
      return null;
    }
    try {
      if (!holdings.containsKey(position)) {
        checkSpelling(position);
        holdings.put(position, new Holding(position, history.of(position)));
      }
      Trade trade = keyed(unkeyed);
      return history.match(trade, !unkeyed.key().isEmpty()) ? null : trade;
    } catch (BadRow e) {
      refuse(position, unkeyed.row(), e);
      return null;
    }
  }

  /** Returns a keyed trade as it is to be posted, unless it is refused. */
  public @Nullable Trade play(Trade trade) {
    Holding holding = holdings.get(trade.position());
    if (holding == null || refused.contains(trade.position())) {
      return null;
    }
    try {
      boolean backdated = holding.isBackdated(trade);
      if (holding.lastNew() == null) {
        start(holding, trade, backdated);
      }
      holding.advanceTo(trade.when().date());
      checkOrder(holding.rivalOf(trade));
      holding.check(trade, history.isKnown(), orderHint());
      remarkOn(holding, trade);
      holding.add(trade);
      // With no journal to read, any trade may be an older one.
      boolean merged = (backdated || !history.isKnown()) && trade.origin().reason().isEmpty();
      return trade.toPost(
          merged && options.backdate != null ? options.backdate : trade.origin().reason());
    } catch (BadRow e) {
      refuse(trade.position(), trade.row(), e);
      return null;
    }
  }

  /** Plays what the ledger has after the file's last trades, and returns every position. */
  public Collection<Holding> finish() {
    for (Holding holding : holdings.values()) {
      Trade last = holding.lastNew();
      if (refused.contains(holding.position())) {
        continue;
      } else if (last == null && lookalikes.corrects(holding.position())) {
        rewind(holding, LocalDate.MIN);
      }
      try {
        holding.advanceTo(LocalDate.MAX);
      } catch (BadRow e) {
        refuse(
            holding.position(),
            last == null ? lookalikes.rowCorrecting(holding.position()) : last.row(),
            e);
      }
    }
    return holdings.values();
  }

  private void refuse(Position position, long row, BadRow fault) {
    refused.add(position);
    badRows.add(row, fault.reason());
  }

  /** At a position's first new trade, which is its oldest. */
  private void start(Holding holding, Trade trade, boolean backdated) {
    Position position = trade.position();
    if (backdated && options.backdate == null) {
      throw new BadRow(
          "it is dated %s and is not in the ledger, where %s already has trades up to %s. To merge it into that history, use --backdate REASON"
              .formatted(trade.when().date(), position.token(), history.of(position).latest));
    }
    if (backdated || lookalikes.corrects(position)) {
      rewind(holding, trade.when().date());
      holding.advanceTo(trade.when().date());
      if (holding.hasSplitAhead()) {
        remarks.note(
            "The ledger has a split of %s after some of these trades. It adds a fixed quantity, so their own share needs a split too."
                .formatted(position.token()));
      }
    }
    if (trade.origin().role() == Role.PENCE && !lookalikes.corrects(position)) {
      checkPence(trade);
    }
  }

  /** The days up to {@code from} are kept as one. */
  private void rewind(Holding holding, LocalDate from) {
    holding.rewind();
    history.forEach(
        holding.position(),
        posted -> {
          Terms terms = lookalikes.termsOf(posted);
          LocalDate date = History.dateOf(posted);
          if (terms != null) {
            holding.expect(date.isBefore(from) ? from : date, terms);
          }
        });
  }

  /** The ledger keeps no currencies, so only the size of its prices shows pence or pounds. */
  private void checkPence(Trade trade) {
    Terms last = history.of(trade.position()).lastPriced;
    if (last == null || options.ignoreCurrencies) {
      return;
    }
    double ratio = unitPriceOf(trade.terms()) / unitPriceOf(last);
    if (Double.isFinite(ratio) && ratio > 0 && (ratio > 20 || ratio < 0.05)) {
      throw new BadRow(
          "its price is written in pence, and would be posted %s than the last of %s in the ledger, as if one were in pence and one in pounds. Convert the file. If the price did move so far, use --ignore-currencies"
              .formatted(ratio > 1 ? "far higher" : "far lower", trade.position().token()));
    }
  }

  private static double unitPriceOf(Terms terms) {
    double price = Double.parseDouble(terms.price().value());
    return terms.price().total() ? price / Double.parseDouble(terms.quantity()) : price;
  }

  /** A file may give the new amount in place of the change, so the reader is shown both. */
  private void remarkOn(Holding holding, Trade trade) {
    if (trade.terms().side() == Side.SPLIT
        && trade.origin().role() != Role.PLAIN
        && history.isKnown()) {
      BigDecimal after = holding.amount().add(trade.terms().change());
      remarks.note(
          "The split in row %d takes %s from %s to %s."
              .formatted(
                  trade.row(),
                  trade.position().token(),
                  Trade.plain(holding.amount()),
                  Trade.plain(after)));
    }
  }

  private Trade keyed(Trade trade) {
    String stem = trade.key().isEmpty() ? keys.stemOf(trade) : trade.key();
    int occurrence = keysInFile.increment(Keys.hash(trade.position(), stem));
    if (trade.key().isEmpty()) {
      return trade.withKey(stem + occurrence);
    } else if (occurrence > 1) {
      throw new BadRow(
          "another row has the key %s. Clear one, or ignore keys with --column key="
              .formatted(quote(stem)));
    } else if (!history.isKnown() && Keys.isStandIn(stem)) {
      throw new BadRow(
          "it was exported from a ledger, and only reading this one can tell whether it is there");
    }
    return trade;
  }

  private void checkOrder(@Nullable Trade rival) {
    if (rival != null && direction == Direction.UNSORTED) {
      throw new BadRow(
          "it has the same time as row %d, one buys and one does not, and the file is not sorted. Say which came first with --oldest-first or --newest-first"
              .formatted(rival.row()));
    } else if (rival != null && direction == Direction.UNTOLD) {
      remarks.note(
          "The dates do not show which way the file runs, so it was read oldest first."
              + " --newest-first reads it the other way.");
    }
  }

  private String orderHint() {
    return direction == Direction.UNTOLD || direction == Direction.UNSORTED
        ? ". If the file lists the newest row first, use --newest-first"
        : "";
  }

  private void checkSpelling(Position position) {
    String held = history.spellingOf(position);
    String first =
        fileSpellings.computeIfAbsent(
            new Position(position.account(), History.fold(position.token())),
            unused -> position.token());
    String other = held == null ? first : held;
    if (!other.equals(position.token())) {
      throw new BadRow(
          "the token %s differs only in letter case from %s in the %s. Respell it, or use --upper-case"
              .formatted(quote(position.token()), quote(other), held == null ? "file" : "ledger"));
    }
  }
}
