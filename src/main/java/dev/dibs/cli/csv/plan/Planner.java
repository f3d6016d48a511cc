package dev.dibs.cli.csv.plan;

import static dev.dibs.cli.output.JsonTrees.text;
import static dev.dibs.cli.output.Terminal.quote;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.cli.csv.plan.FileOrder.Direction;
import dev.dibs.cli.csv.plan.Trade.Position;
import dev.dibs.cli.csv.plan.Trade.Terms;
import dev.dibs.cli.csv.sheet.BadRow;
import java.time.LocalDate;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Takes trades oldest first, gives each its key, and plays them against what the ledger holds. So
 * what the server would refuse half-way through is found before anything is posted.
 */
public final class Planner {
  /** In place of a fingerprint, which is odd: any values match a transaction that was corrected. */
  private static final int CORRECTED = 2;

  private final @Nullable Journal journal;
  private final Direction direction;
  private final Keys keys = new Keys();
  private final Map<Position, Holding> holdings = new LinkedHashMap<>();
  private final Map<String, Map<String, String>> ledgerSpellings = new HashMap<>();
  private final Map<Position, String> fileSpellings = new HashMap<>();
  private final HashTally fingerprintsInLedger = new HashTally();
  private final HashTally keysInFile = new HashTally();
  private boolean assumedOrder;

  /** With no journal, only the file can be checked. */
  public Planner(@Nullable Journal journal, Direction direction) {
    this.journal = journal;
    this.direction = direction;
  }

  /** Returns the trade with its key if it is to be posted. */
  public @Nullable Trade plan(Trade unkeyed) {
    Holding holding = holdings.computeIfAbsent(unkeyed.position(), this::load);
    if (holding.isRefused()) {
      return null;
    }
    try {
      checkSpelling(unkeyed.position());
      Trade trade = keyed(unkeyed);
      if (isInLedger(trade, !unkeyed.key().isEmpty())) {
        return null;
      }
      checkOrder(holding.rivalOf(trade));
      holding.check(trade, journal != null, orderHint());
      holding.add(trade);
      return trade;
    } catch (BadRow e) {
      holding.markRefused();
      throw e;
    }
  }

  public Collection<Holding> holdings() {
    return holdings.values();
  }

  /** Whether the result depends on an order that the file does not show. */
  public boolean hasAssumedOrder() {
    return assumedOrder;
  }

  private Trade keyed(Trade trade) {
    String stem = trade.key().isEmpty() ? keys.stemOf(trade) : trade.key();
    int occurrence = keysInFile.increment(keys.hash(trade.position(), stem));
    if (trade.key().isEmpty()) {
      return trade.withKey(stem + occurrence);
    } else if (occurrence > 1) {
      throw new BadRow(
          "another row has the key %s. Clear one, or ignore keys with --column key="
              .formatted(quote(stem)));
    } else if (journal == null && Keys.isStandIn(stem)) {
      throw new BadRow(
          "it was exported from a ledger, and only reading this one can tell whether it is there");
    }
    return trade;
  }

  private boolean isInLedger(Trade trade, boolean keyIsFromFile) {
    int known = fingerprintsInLedger.get(keys.hash(trade.position(), trade.key()));
    if (keyIsFromFile
        && known != 0
        && known != CORRECTED
        && known != fingerprint(trade.when().date(), trade.terms())) {
      throw new BadRow(
          "the ledger has the key %s with other values. To change a trade, call correct-transaction"
              .formatted(quote(trade.key())));
    }
    return known != 0;
  }

  private void checkOrder(@Nullable Trade rival) {
    if (rival != null && direction == Direction.UNSORTED) {
      throw new BadRow(
          "it has the same time as row %d, one buys and one sells, and the file is not sorted. Say which came first with --oldest-first or --newest-first"
              .formatted(rival.row()));
    }
    assumedOrder |= rival != null && direction == Direction.UNTOLD;
  }

  private String orderHint() {
    return direction == Direction.UNTOLD || direction == Direction.UNSORTED
        ? ". If the file lists the newest row first, use --newest-first"
        : "";
  }

  private void checkSpelling(Position position) {
    String folded = fold(position.token());
    String held = spellingsInLedger(position.account()).get(folded);
    String first =
        fileSpellings.computeIfAbsent(
            new Position(position.account(), folded), unused -> position.token());
    String other = held == null ? first : held;
    if (!other.equals(position.token())) {
      throw new BadRow(
          "the token %s differs only in letter case from %s in the %s. Respell it, or use --upper-case"
              .formatted(quote(position.token()), quote(other), held == null ? "file" : "ledger"));
    }
  }

  private Map<String, String> spellingsInLedger(String account) {
    return ledgerSpellings.computeIfAbsent(
        account,
        unused -> {
          Map<String, String> spellings = new HashMap<>();
          if (journal != null) {
            journal.tokensOf(account).forEach(token -> spellings.put(fold(token), token));
          }
          return spellings;
        });
  }

  private Holding load(Position position) {
    Holding holding = new Holding(position);
    if (journal != null
        && spellingsInLedger(position.account()).containsKey(fold(position.token()))) {
      journal.forEachTransaction(
          position.account(), position.token(), posted -> remember(position, holding, posted));
    }
    return holding;
  }

  private void remember(Position position, Holding holding, JsonNode posted) {
    LocalDate date = LocalDate.parse(text(posted, "date"));
    Terms terms = Terms.of(posted);
    boolean voided = posted.path("voided").asBoolean();
    holding.apply(date, terms, voided);
    boolean corrected = voided || !posted.path("corrections").isEmpty();
    fingerprintsInLedger.put(
        keys.hash(position, keys.of(posted)), corrected ? CORRECTED : fingerprint(date, terms));
  }

  private int fingerprint(LocalDate date, Terms terms) {
    return Long.hashCode(keys.hash(date + "|" + terms.canonical())) | 1;
  }

  private static String fold(String token) {
    return token.toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
  }
}
