package dev.dibs.importer.post;

import static dev.dibs.cli.output.JsonTrees.text;
import static java.util.function.BinaryOperator.minBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.cli.input.ScratchFile;
import dev.dibs.importer.cell.Cells;
import dev.dibs.importer.read.Trade;
import dev.dibs.importer.read.Trade.Position;
import dev.dibs.importer.read.Trade.Side;
import dev.dibs.importer.read.Trade.Terms;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * What the ledger has of a file's positions. Each journal is read once, and kept on disk, with a
 * few bytes in memory for each transaction.
 */
final class History implements Closeable {
  // In place of a fingerprint or a reason's hash, which are odd.
  private static final int IN_FILE = 2;
  private static final int EDITED = 4;

  /** One position. */
  static final class Past {
    BigDecimal amount = BigDecimal.ZERO;
    @Nullable LocalDate latest;
    @Nullable Boolean hasLocalPrices;
    String currency = "";
    boolean hasMoney;

    /** Its transactions that count, and that no row of the file has the key of. */
    long unmatched;

    // Where its transactions that count are in the copy.
    private long offset;
    private long count;
  }

  private final @Nullable Journal journal;

  private final ScratchFile copy = new ScratchFile();
  private final DataOutputStream out = new DataOutputStream(copy.out());
  private final Map<String, LocalDate> firstInFile = new HashMap<>();
  private final Set<Position> dated = new HashSet<>();
  private final Map<Position, Past> pasts = new HashMap<>();
  private final Map<String, Map<String, String>> spellings = new HashMap<>();
  private final Map<Long, Integer> fingerprints = Keys.newTally();

  /** The days of each position, the brokers' ids in its keys, and the days of some keys. */
  private final Map<Long, Integer> marks = Keys.newTally();

  /** Marks what may no longer be as a file says, and has the reason's hash for what is voided. */
  private final Map<Long, Integer> edits = Keys.newTally();

  /** With no journal, nothing is known. */
  History(@Nullable Journal journal) throws IOException {
    this.journal = journal;
  }

  boolean isKnown() {
    return journal != null;
  }

  boolean hasAccount(String account) {
    return !spellingsIn(account).isEmpty();
  }

  /** How the account spells this token, however it is spelt here. */
  @Nullable String spellingOf(Position position) {
    return spellingsIn(position.account()).get(fold(position.token()));
  }

  Collection<String> tokensOf(String account) {
    return spellingsIn(account).values();
  }

  Past of(Position position) {
    return pasts.computeIfAbsent(position, this::load);
  }

  boolean hasKey(Position position, String key) {
    return of(position).latest != null && fingerprints.containsKey(Keys.hash(position, key));
  }

  /** Whether the transaction with the trade's key was posted with another date or other terms. */
  boolean differs(Trade trade) {
    int posted = fingerprints.getOrDefault(Keys.hash(trade.position(), trade.key()), 0);
    // An export writes a transfer's side as a trade if the other side is not in it.
    Side side = trade.side() == Side.BUY ? Side.TRANSFER_IN : Side.TRANSFER_OUT;
    return posted != fingerprint(trade.date(), trade.terms())
        && posted != fingerprint(trade.date(), Terms.moving(side, trade.terms().quantity()));
  }

  /** Few imports ask this, so a position's keys are marked with their days only then. */
  boolean hasKeyOnItsDay(Trade trade) {
    if (dated.add(trade.position())) {
      forEach(
          trade.position(), p -> marks.put(Keys.hash(p.position(), p.key() + "@" + p.date()), 1));
    }
    return marks.containsKey(Keys.hash(trade.position(), Keys.redated(trade)));
  }

  boolean isEdited(Trade trade) {
    return edits.containsKey(Keys.hash(trade.position(), trade.key()));
  }

  /** With a null reason, for any. */
  boolean isVoided(Trade trade, @Nullable String reason) {
    int edit = edits.getOrDefault(Keys.hash(trade.position(), trade.key()), 0);
    return reason == null ? (edit & 1) == 1 : edit == (reason.hashCode() | 1);
  }

  /** Notes that the transaction with the trade's key is this row's. */
  void match(Trade trade) {
    match(trade.position(), trade.key(), trade);
  }

  /** Notes that the transaction with this key is the row's. */
  void match(Position position, String key, Trade trade) {
    long hash = Keys.hash(position, key);
    fingerprints.put(hash, IN_FILE);
    of(position).unmatched -= edits.getOrDefault(hash, EDITED) == EDITED ? 1 : 0;
    firstInFile.merge(trade.position().account(), trade.date(), minBy(LocalDate::compareTo));
  }

  /**
   * The first day of the account that the file and the ledger share a trade of, or the last of all
   * days.
   */
  LocalDate overlapFrom(Position position) {
    return firstInFile.getOrDefault(position.account(), LocalDate.MAX);
  }

  boolean hasDay(Position position, LocalDate date) {
    return marks.containsKey(Keys.hash(position, date));
  }

  boolean hasId(Position position, String id) {
    return !id.isEmpty() && marks.containsKey(Keys.hash(position, id));
  }

  /** Gives the position's transactions, oldest first, without the voided ones. */
  void forEach(Position position, Consumer<Posted> visitor) {
    Past past = of(position);
    DataInputStream in = new DataInputStream(Uncheck.apply(copy::readFrom, past.offset));
    for (long i = 0; i < past.count; i++) {
      visitor.accept(Uncheck.apply(Posted::read, position, in));
    }
  }

  boolean isInFile(Posted posted) {
    return fingerprints.getOrDefault(Keys.hash(posted.position(), posted.key()), 0) == IN_FILE;
  }

  @Override
  public void close() throws IOException {
    copy.close();
  }

  /** Without the differences that are slips: letter case, and the kind of dash or space. */
  static String fold(String name) {
    String lower = name.toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
    return lower.replace('–', '-').replace('—', '-').replace('\u00A0', ' ');
  }

  private Map<String, String> spellingsIn(String account) {
    if (spellings.putIfAbsent(account, new HashMap<>()) == null && journal != null) {
      journal.tokensOf(account).forEach(token -> spellingsIn(account).put(fold(token), token));
    }
    return Objects.requireNonNull(spellings.get(account));
  }

  private Past load(Position position) {
    Past past = new Past();
    if (journal != null && spellingOf(position) != null) {
      past.offset = Uncheck.get(copy::size);
      journal.forEachTransaction(
          position.account(), position.token(), listed -> remember(position, past, listed));
    }
    return past;
  }

  /** A voided transaction moves nothing, but keeps its date and its key. */
  private void remember(Position position, Past past, JsonNode listed) {
    Posted posted = Posted.of(position, listed);
    Terms terms = posted.terms();
    long key = Keys.hash(position, posted.key());
    JsonNode corrections = listed.path("corrections");
    fingerprints.put(key, fingerprint(posted.date(), posted.first()));

    past.latest = posted.date();
    past.currency = Cells.firstOf(text(listed, "currency"), past.currency);
    if (terms.side().isPriced()) {
      past.hasLocalPrices = !terms.local().isNone();
    }
    if (listed.path("voided").asBoolean()) {
      edits.put(key, text(corrections.path(corrections.size() - 1), "reason").hashCode() | 1);
      return;
    } else if (posted.corrected()) {
      edits.put(key, EDITED);
    }
    Terms change = terms.isRatio() ? Terms.moving(Side.SPLIT, text(listed, "quantity")) : terms;
    past.amount = change.after(past.amount);
    past.hasMoney =
        past.hasMoney
            || terms.side() == Side.TRANSFER_IN
            || (terms.side().isPriced() && terms.money().signum() != 0);
    past.unmatched++;
    past.count++;
    Uncheck.accept(posted::write, out);
    marks.put(Keys.hash(position, posted.date()), 1);
    marks.put(Keys.hash(position, Keys.idIn(Keys.tagIn(posted.key()))), 1);
  }

  private static int fingerprint(LocalDate date, Terms terms) {
    return Long.hashCode(Keys.mix(Keys.hash(terms.canonical()), date.toEpochDay())) | 1;
  }
}
