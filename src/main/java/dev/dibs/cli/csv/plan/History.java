package dev.dibs.cli.csv.plan;

import static dev.dibs.cli.output.JsonTrees.text;
import static dev.dibs.cli.output.Terminal.quote;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.cli.csv.plan.Trade.Position;
import dev.dibs.cli.csv.plan.Trade.Terms;
import dev.dibs.cli.csv.sheet.BadRow;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the ledger has of a file's positions, in a few bytes for each transaction. */
public final class History {
  // In place of a fingerprint, which is odd.
  private static final int CORRECTED = 2;
  private static final int IN_FILE = 4;

  /** One position. */
  static final class Past {
    BigDecimal amount = BigDecimal.ZERO;
    @Nullable LocalDate latest;
    @Nullable Boolean hasLocalPrices;
    @Nullable Terms lastPriced;

    /** Its transactions that count, and that no row of the file has the key of. */
    long unmatched;
  }

  private final @Nullable Journal journal;
  private final Keys keys = new Keys();
  private final Map<Position, Past> pasts = new HashMap<>();
  private final Map<String, Map<String, String>> spellings = new HashMap<>();
  private final HashTally fingerprints = new HashTally();
  private final HashTally signatures = new HashTally();
  private final HashTally voided = new HashTally();

  /** With no journal, nothing is known. */
  public History(@Nullable Journal journal) {
    this.journal = journal;
  }

  public boolean isKnown() {
    return journal != null;
  }

  public boolean hasAccount(String account) {
    return !spellingsIn(account).isEmpty();
  }

  /** How the account spells this token, in whatever letter case it is given. */
  @Nullable String spellingOf(Position position) {
    return spellingsIn(position.account()).get(fold(position.token()));
  }

  Past of(Position position) {
    return pasts.computeIfAbsent(position, this::load);
  }

  /** Whether the ledger has the trade's key. Each key may be asked for once. */
  boolean match(Trade trade, boolean keyIsFromFile) {
    Past past = of(trade.position());
    if (past.latest == null) {
      return false;
    }
    long key = Keys.hash(trade.position(), trade.key());
    int known = fingerprints.get(key);
    if (known == 0) {
      return false;
    } else if (keyIsFromFile
        && known != CORRECTED
        && known != fingerprint(trade.when().date(), trade.terms())) {
      throw new BadRow(
          "the ledger has the key %s with other values. To change a trade, call correct-transaction"
              .formatted(quote(trade.key())));
    }
    fingerprints.put(key, IN_FILE);
    past.unmatched -= voided.get(key) == 0 ? 1 : 0;
    return true;
  }

  /** Whether a loaded transaction has this {@link Readings} signature. */
  boolean has(long signature) {
    return signatures.get(signature) != 0;
  }

  /** Reads the position's transactions again, without the voided ones. */
  void forEach(Position position, Consumer<JsonNode> visitor) {
    if (journal != null && of(position).latest != null) {
      journal.forEachTransaction(
          position.account(),
          position.token(),
          posted -> {
            if (!posted.path("voided").asBoolean()) {
              visitor.accept(posted);
            }
          });
    }
  }

  boolean isInFile(Position position, JsonNode posted) {
    return fingerprints.get(Keys.hash(position, keys.of(posted))) == IN_FILE;
  }

  static LocalDate dateOf(JsonNode posted) {
    return LocalDate.parse(text(posted, "date"));
  }

  /** The terms that its key was made from. */
  static Terms firstTermsOf(JsonNode posted) {
    return Terms.of(posted.hasNonNull("original") ? posted.path("original") : posted);
  }

  public static String fold(String name) {
    return name.toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
  }

  private Map<String, String> spellingsIn(String account) {
    return spellings.computeIfAbsent(
        account,
        unused -> {
          Map<String, String> tokens = new HashMap<>();
          if (journal != null) {
            journal.tokensOf(account).forEach(token -> tokens.put(fold(token), token));
          }
          return tokens;
        });
  }

  private Past load(Position position) {
    Past past = new Past();
    if (journal != null && spellingOf(position) != null) {
      journal.forEachTransaction(
          position.account(), position.token(), posted -> remember(position, past, posted));
    }
    return past;
  }

  /** A voided transaction moves nothing, but keeps its date and its key. */
  private void remember(Position position, Past past, JsonNode posted) {
    LocalDate date = dateOf(posted);
    Terms terms = Terms.of(posted);
    long key = Keys.hash(position, keys.of(posted));
    boolean counts = !posted.path("voided").asBoolean();
    boolean corrected = !counts || !posted.path("corrections").isEmpty();
    fingerprints.put(key, corrected ? CORRECTED : fingerprint(date, terms));
    past.latest = date;
    if (terms.side().isPriced()) {
      past.hasLocalPrices = !terms.local().isNone();
      past.lastPriced = counts ? terms : past.lastPriced;
    }
    if (counts) {
      past.amount = past.amount.add(terms.change());
      past.unmatched++;
      signatures.put(Readings.dayOf(position, date), 1);
      Readings.signaturesOf(position, date, firstTermsOf(posted))
          .forEach(s -> signatures.put(s, 1));
    } else {
      voided.put(key, 1);
    }
  }

  private static int fingerprint(LocalDate date, Terms terms) {
    return Long.hashCode(Keys.mix(Keys.hash(terms.canonical()), date.toEpochDay())) | 1;
  }
}
