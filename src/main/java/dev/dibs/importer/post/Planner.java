package dev.dibs.importer.post;

import static dev.dibs.cli.output.Terminal.quote;

import dev.dibs.importer.cell.BadRow;
import dev.dibs.importer.cell.Cells;
import dev.dibs.importer.cell.Currencies;
import dev.dibs.importer.read.Findings;
import dev.dibs.importer.read.SheetReader;
import dev.dibs.importer.read.Trade;
import dev.dibs.importer.read.Trade.Labels;
import dev.dibs.importer.read.Trade.Position;
import dev.dibs.importer.read.Trade.Side;
import dev.dibs.importer.read.Trade.Terms;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Plays new trades, oldest first, against what the ledger holds. So what the server would refuse
 * half-way through is found before anything is posted.
 */
final class Planner {
  private final History history;
  private final PostOptions options;
  private final Corrections corrections;
  private final boolean ordered;
  private final SheetReader reader;
  private final Findings findings;
  private final Map<Position, Holding> holdings = new LinkedHashMap<>();
  private final Map<Position, String> fileSpellings = new HashMap<>();

  private @Nullable Holding sender;

  /** The file is {@code ordered} if it is known which way it runs. */
  Planner(
      History history,
      PostOptions options,
      Corrections corrections,
      boolean ordered,
      SheetReader reader,
      Findings findings) {
    this.history = history;
    this.options = options;
    this.corrections = corrections;
    this.ordered = ordered;
    this.reader = reader;
    this.findings = findings;
  }

  /** Takes a step for a trade and passes on what it gives, unless its position is refused. */
  void attempt(Trade trade, Function<Trade, @Nullable Trade> step, Consumer<Trade> next) {
    boolean first = !holdings.containsKey(trade.position());
    Holding holding =
        holdings.computeIfAbsent(trade.position(), p -> new Holding(p, history.of(p)));
    try {
      if (first) {
        checkSpelling(holding.position);
      }
      Optional.ofNullable(holding.refused ? null : step.apply(trade)).ifPresent(next);
    } catch (BadRow e) {
      holding.refused = true;
      findings.fault(trade.row(), e.reason());
    }
  }

  /** Returns a keyed trade as it is to be posted. */
  Trade play(Trade trade) {
    Holding holding = Objects.requireNonNull(holdings.get(trade.position()));
    LocalDate date = trade.date();
    boolean corrected = corrections.rows.containsKey(holding.position);
    // A trade that is posted anew in place of one that is voided may go before later ones.
    String reason = options.backdate == null && corrected ? options.correct : options.backdate;
    if (holding.lastNew == null) {
      start(holding, date, corrected, reason);
    } else if (!holding.isTied(trade)) {
      checkOrder(holding);
    }
    holding.advanceTo(date);
    String currency = currencyOf(holding, trade);
    holding.check(trade, history.isKnown(), findings);
    holding.add(trade);
    // With no journal to read, any trade may be an older one.
    String merged = reason != null && (holding.isBefore(date) || !history.isKnown()) ? reason : "";
    Labels given = trade.labels();
    Labels labels =
        new Labels(
            currency, given.localCurrency(), given.memo(), Cells.firstOf(given.reason(), merged));
    return trade.with(trade.key(), labels);
  }

  /** Plays what the ledger has after the file's last trades, and returns every position. */
  Collection<Holding> finish() {
    StringBuilder openings = new StringBuilder();
    for (Holding holding : holdings.values()) {
      Trade last = holding.lastNew;
      long row = last != null ? last.row() : corrections.rows.getOrDefault(holding.position, 0L);
      try {
        if (last == null && row != 0) {
          rewind(holding, LocalDate.MIN);
        }
        if (!holding.refused) {
          checkOrder(holding);
          holding.advanceTo(LocalDate.MAX);
        }
      } catch (BadRow e) {
        findings.fault(row, e.reason());
      }
      if (!holding.shortfall.isEmpty()) {
        findings.shownFault(holding.shortfall);
        openings.append("\n  ").append(holding.opening());
      }
    }
    if (!openings.isEmpty()) {
      String order = ordered ? "" : "\nIf the file lists the newest row first, use --newest-first.";
      findings.advise(
          "Import the earlier trades first, or post these openings, each with what it cost:"
              + openings
              + order);
    }
    return holdings.values();
  }

  /** At a position's first new trade, which is its oldest. */
  private void start(Holding holding, LocalDate date, boolean corrected, @Nullable String reason) {
    String token = holding.position.token();
    if (holding.isBefore(date) && reason == null) {
      throw new BadRow(
          "it is dated %s and is not in the ledger, where %s already has trades up to %s. To merge it into that history, use --backdate REASON"
              .formatted(date, token, holding.past.latest));
    } else if (holding.isBefore(date) || corrected) {
      rewind(holding, date);
    }
    if (holding.lastFixedSplit.isAfter(date)) {
      throw new BadRow(
          "it comes before the split of %s on %s, whose ratio the ledger does not know. First give that its ratio with correct-transaction"
              .formatted(token, holding.lastFixedSplit));
    }
  }

  /** Goes back to before the first transaction. The days up to {@code from} are kept as one. */
  private void rewind(Holding holding, LocalDate from) {
    holding.amount = BigDecimal.ZERO;
    history.forEach(
        holding.position,
        posted -> {
          Terms terms = corrections.termsOf(posted);
          LocalDate date = posted.date();
          if (terms != null) {
            holding.expect(date.isBefore(from) ? from : date, terms);
          }
        });
  }

  /** The currency to post; may be empty. A sign such as $ is checked, but names none. */
  private String currencyOf(Holding holding, Trade trade) {
    Side side = trade.side();
    String currency =
        side == Side.TRANSFER_IN && sender != null
            ? sender.currency
            : Currencies.code(trade.labels().currency());
    sender = side == Side.TRANSFER_OUT ? holding : null;
    if (options.currencies.size() == 1 && side.isPriced()) {
      currency =
          Objects.requireNonNullElse(
              Currencies.common(currency, options.currencies.get(0)), currency);
    }
    String held = holding.currency;
    String common = Currencies.common(held, currency);
    boolean named = !currency.isEmpty() && !Currencies.isSign(currency);
    // A bare $ beside Canadian dollars may well be American ones.
    if (common == null
        || ((currency.equals("$") || held.equals("$"))
            && !common.equals("$")
            && !common.contains("USD"))) {
      String advice =
          common == null
              ? "Import it into another --account, or convert it: --ignore-currencies is only for two names of the same money"
              : "If they are the same, use --currency " + common;
      throw new BadRow(
          "it is in %s, but %s is kept in %s, and a position has one currency. %s"
              .formatted(quote(currency), trade.token(), quote(held), advice));
    } else if (named
        && holding.past.currency.isEmpty()
        && holding.past.hasMoney
        && !options.currencies.contains(currency)) {
      throw new BadRow(
          "it is in %s, and the ledger has trades of %s with no currency. If those were in %1$s too, say so with --currency %1$s"
              .formatted(currency, trade.token()));
    } else if (side.isPriced()
        && !currency.equals(held)
        && !reader.isMoney(currency)
        && !currency.equalsIgnoreCase(trade.token())
        && history.spellingOf(new Position(holding.position.account(), currency)) != null) {
      throw new BadRow(
          "it is paid in %s, of which the account keeps a position that this would not change. If it is your money, add --cash %1$s"
              .formatted(currency));
    }
    holding.currency = common;
    return named && side.isPriced() ? currency : "";
  }

  private void checkOrder(Holding holding) {
    Trade doubtful = ordered ? null : holding.doubtful();
    if (doubtful != null && !holding.refused) {
      holding.refused = true;
      findings.fault(
          doubtful.row(),
          "it has the same time as another trade of %s, one buys and one does not, and the file does not show which came first. Say so with --oldest-first or --newest-first"
              .formatted(holding.position.token()));
    }
  }

  private void checkSpelling(Position position) {
    String held = history.spellingOf(position);
    String token = position.token();
    Position folded = new Position(position.account(), History.fold(token));
    String other = held == null ? fileSpellings.computeIfAbsent(folded, first -> token) : held;
    if (!other.equals(token)) {
      throw new BadRow(
          "the token %s differs only in letter case or a dash from %s in the %s. Use --upper-case, or a format with the line: token %s = %s"
              .formatted(
                  quote(token), quote(other), held == null ? "file" : "ledger", token, other));
    }
  }
}
