package dev.dibs.importer.post;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.importer.cell.BadRow;
import dev.dibs.importer.cell.BadRows;
import dev.dibs.importer.cell.Cells;
import dev.dibs.importer.cell.Currencies;
import dev.dibs.importer.post.History.Past;
import dev.dibs.importer.read.Remarks;
import dev.dibs.importer.read.Trade;
import dev.dibs.importer.read.Trade.Labels;
import dev.dibs.importer.read.Trade.Origin;
import dev.dibs.importer.read.Trade.Position;
import dev.dibs.importer.read.Trade.Role;
import dev.dibs.importer.read.Trade.Side;
import dev.dibs.importer.read.Trade.Terms;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Plays new trades, oldest first, against what the ledger holds. So what the server would refuse
 * half-way through is found before anything is posted.
 */
final class Planner {
  private final History history;
  private final Lookalikes lookalikes;
  private final PostOptions options;
  private final boolean ordered;
  private final Predicate<String> isMoney;
  private final Remarks remarks;
  private final BadRows badRows;
  private final Map<Position, Holding> holdings = new LinkedHashMap<>();
  private final Map<Position, String> fileSpellings = new HashMap<>();

  /** After one refusal, a position's later trades cannot be judged. */
  private final Set<Position> refused = new HashSet<>();

  private @Nullable Holding sender;

  /** The file is {@code ordered} if it is known which way it runs. */
  Planner(
      History history,
      Lookalikes lookalikes,
      PostOptions options,
      boolean ordered,
      Predicate<String> isMoney,
      Remarks remarks,
      BadRows badRows) {
    this.history = history;
    this.lookalikes = lookalikes;
    this.options = options;
    this.ordered = ordered;
    this.isMoney = isMoney;
    this.remarks = remarks;
    this.badRows = badRows;
  }

  /** Takes a step for a trade's position, unless that has been refused or is by this step. */
  @Nullable Trade attempt(Trade trade, Function<Trade, @Nullable Trade> step) {
    Position position = trade.position();
    try {
      if (!holdings.containsKey(position)) {
        holdings.put(position, new Holding(position, history.of(position)));
        checkSpelling(position);
      }
      return refused.contains(position) ? null : step.apply(trade);
    } catch (BadRow e) {
      refused.add(position);
      badRows.add(trade.row(), e.reason());
      return null;
    }
  }

  /** Returns a keyed trade as it is to be posted. */
  Trade play(Trade trade) {
    Holding holding = Objects.requireNonNull(holdings.get(trade.position()));
    LocalDate date = trade.when().date();
    // A trade that is posted anew in place of one that is voided may go before later ones.
    String reason =
        options.backdate == null && lookalikes.corrects(holding.position)
            ? options.correct
            : options.backdate;
    if (holding.lastNew == null) {
      start(holding, trade, reason);
    } else if (!holding.isTied(trade)) {
      checkOrder(holding);
    }
    holding.advanceTo(date);
    String currency = currencyOf(holding, trade);
    check(holding, trade);
    holding.add(trade);
    // With no journal to read, any trade may be an older one.
    boolean merged = (holding.isBefore(date) || !history.isKnown()) && reason != null;
    Labels labels = trade.labels();
    return trade.with(
        trade.terms(),
        new Labels(
            currency,
            labels.localCurrency(),
            labels.memo(),
            Cells.firstOf(labels.reason(), merged ? Objects.requireNonNull(reason) : "")),
        Origin.NONE);
  }

  /** Plays what the ledger has after the file's last trades, and returns every position. */
  Collection<Holding> finish() {
    List<String> shortfalls = new ArrayList<>();
    List<String> openings = new ArrayList<>();
    for (Holding holding : holdings.values()) {
      Trade last = holding.lastNew;

      try {
        if (last == null && lookalikes.corrects(holding.position)) {
          rewind(holding, LocalDate.MIN);
        }
        if (!refused.contains(holding.position)) {
          checkOrder(holding);
          holding.advanceTo(LocalDate.MAX);
        }
      } catch (BadRow e) {
        badRows.add(
            last == null ? lookalikes.rowCorrecting(holding.position) : last.row(), e.reason());
      }
      if (!holding.shortfall.isEmpty()) {
        shortfalls.add("  " + holding.shortfall);
        openings.add("\n  " + holding.opening(Objects.requireNonNull(holding.firstNew)));
      }
    }
    if (!shortfalls.isEmpty()) {
      badRows.addAll(shortfalls.size(), String.join("\n", shortfalls));
      badRows.advise(
          "Import the earlier trades first, or post these openings, each with what it cost:"
              + String.join("", openings)
              + (ordered ? "" : "\nIf the file lists the newest row first, use --newest-first."));
    }
    return holdings.values();
  }

  /** At a position's first new trade, which is its oldest. */
  private void start(Holding holding, Trade trade, @Nullable String reason) {
    Position position = holding.position;
    LocalDate date = trade.when().date();
    if (holding.isBefore(date) && reason == null) {
      throw new BadRow(
          "it is dated %s and is not in the ledger, where %s already has trades up to %s. To merge it into that history, use --backdate REASON"
              .formatted(date, position.token(), history.of(position).latest));
    } else if (holding.isBefore(date) || lookalikes.corrects(position)) {
      rewind(holding, date);
    }
    if (holding.lastFixedSplit != null && holding.lastFixedSplit.isAfter(date)) {
      throw new BadRow(
          "it comes before the split of %s on %s, whose ratio the ledger does not know. First give that its ratio with correct-transaction"
              .formatted(position.token(), holding.lastFixedSplit));
    }
  }

  /** Goes back to before the first transaction. The days up to {@code from} are kept as one. */
  private void rewind(Holding holding, LocalDate from) {
    holding.amount = BigDecimal.ZERO;
    history.forEach(
        holding.position,
        posted -> {
          Terms terms = lookalikes.termsOf(posted);
          LocalDate date = History.dateOf(posted);
          if (terms != null) {
            holding.expect(date.isBefore(from) ? from : date, terms);
          }
        });
  }

  /** The currency to post; may be empty. A sign such as $ is checked, but names none. */
  private String currencyOf(Holding holding, Trade trade) {
    Side side = trade.terms().side();
    String written =
        side == Side.TRANSFER_IN && sender != null
            ? sender.currency
            : Currencies.code(trade.labels().currency());
    sender = side == Side.TRANSFER_OUT ? holding : null;
    String given =
        options.currencies.size() == 1 && side.isPriced()
            ? Currencies.common(written, options.currencies.get(0))
            : null;
    String currency = given == null ? written : given;
    String common = Currencies.common(holding.currency, currency);
    Past past = history.of(holding.position);
    boolean sign = Currencies.isSign(currency);
    // A bare $ beside Canadian dollars may well be American ones.
    boolean otherDollar =
        common != null
            && !common.equals("$")
            && !common.contains("USD")
            && (currency.equals("$") || holding.currency.equals("$"));
    if (common == null || otherDollar) {
      throw new BadRow(
          "it is in %s, but %s is kept in %s, and a position has one currency. %s"
              .formatted(
                  quote(currency),
                  holding.position.token(),
                  quote(holding.currency),
                  otherDollar
                      ? "If they are the same, use --currency " + common
                      : "Import it into another --account, or convert it: --ignore-currencies is only for two names of the same money"));
    } else if (!currency.isEmpty()
        && !sign
        && past.currency.isEmpty()
        && past.hasMoney
        && !options.currencies.contains(currency)) {
      throw new BadRow(
          "it is in %s, and the ledger has trades of %s with no currency. If those were in %1$s too, say so with --currency %1$s"
              .formatted(currency, holding.position.token()));
    } else if (side.isPriced()
        && !currency.equals(holding.currency)
        && !isMoney.test(currency)
        && !currency.equalsIgnoreCase(holding.position.token())
        && history.spellingOf(new Position(holding.position.account(), currency)) != null) {
      throw new BadRow(
          "it is paid in %s, of which the account keeps a position that this would not change. If it is your money, add --cash %1$s"
              .formatted(currency));
    }
    holding.currency = common;
    return sign || !side.isPriced() ? "" : currency;
  }

  /** Refuses what the ledger would refuse. A shortfall is noted, so that one run finds them all. */
  private void check(Holding holding, Trade trade) {
    Terms terms = trade.terms();
    String token = holding.position.token();
    String before = terms.side() == Side.SPLIT ? trade.origin().link() : "";
    if (terms.side().isPriced()
        && holding.hasLocalPrices != null
        && holding.hasLocalPrices == terms.local().isNone()) {
      throw new BadRow(
          "either every trade of %s has a local price or none has, and the earlier ones %s"
              .formatted(token, holding.hasLocalPrices ? "do" : "do not"));
    } else if (trade.origin().role() == Role.OLD_AND_NEW
        && (!history.isKnown()
            || terms.quantity().equals("0")
            || !before.equals(Trade.plain(holding.amount)))) {
      throw new BadRow(
          "it and another row split %s, but are not the old amount of %s and then the new. Give the one that leaves the meaning split_out, or a minus"
              .formatted(token, Trade.plain(holding.amount)));
    } else if (!history.isKnown()) {
      return;
    } else if (terms.side() != Side.SPLIT) {
      holding.require(terms.after(BigDecimal.ZERO).negate(), trade);
      return;
    }
    holding.require(
        new BigDecimal(trade.origin().role() == Role.LEG ? Cells.firstOf(before, "0") : "0"),
        trade);
    BigDecimal after = terms.after(holding.amount);
    if (holding.amount.signum() == 0) {
      holding.noteShortfall(trade);
    } else if (after.signum() <= 0) {
      throw new BadRow(
          "its split takes %s from %s to %s, and both must be above zero"
              .formatted(token, Trade.plain(holding.amount), Trade.plain(after)));
    } else {
      remarks.note(
          "The split in row %d takes %s from %s to %s."
              .formatted(trade.row(), token, Trade.plain(holding.amount), Trade.plain(after)));
    }
  }

  private void checkOrder(Holding holding) {
    Trade doubtful = ordered ? null : holding.doubtful();
    if (doubtful != null && refused.add(holding.position)) {
      badRows.add(
          doubtful.row(),
          "it has the same time as another trade of %s, one buys and one does not, and the file does not show which came first. Say so with --oldest-first or --newest-first"
              .formatted(holding.position.token()));
    }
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
          "the token %s differs only in letter case or a dash from %s in the %s. Use --upper-case, or a format with the line: token %s = %s"
              .formatted(
                  quote(position.token()),
                  quote(other),
                  held == null ? "file" : "ledger",
                  position.token(),
                  other));
    }
  }
}
