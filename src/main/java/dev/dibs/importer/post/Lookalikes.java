package dev.dibs.importer.post;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.JsonTrees.text;
import static dev.dibs.cli.output.Terminal.quote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.importer.cell.BadRows;
import dev.dibs.importer.cell.Cells;
import dev.dibs.importer.format.Format;
import dev.dibs.importer.read.Remarks;
import dev.dibs.importer.read.Trade;
import dev.dibs.importer.read.Trade.Position;
import dev.dibs.importer.read.Trade.Role;
import dev.dibs.importer.read.Trade.Side;
import dev.dibs.importer.read.Trade.Terms;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds rows that the ledger has under another key, because an earlier import read them in another
 * way or from another layout. Such a transaction has the key of no row, and is like one of them.
 */
final class Lookalikes {
  /** The journal is read again for each so many rows that may be in it. */
  private static final int SUSPECTS_AT_ONCE = 10_000;

  private static final List<String> COMPARED =
      Cells.list(
          "token date side quantity ratio unitPrice total fee localUnitPrice localTotal localFee");

  /** New terms for a transaction, or with none, its voiding. */
  record Correction(long row, String id, @Nullable Terms terms, boolean afterPosts) {
    ObjectNode toRequest(String reason) {
      ObjectNode request = object("id", id, "reason", reason);
      return terms == null ? request.put("void", true) : terms.addTo(request);
    }
  }

  private record Suspect(int place, Trade trade, Set<Long> minutes, String tag) {}

  /** How sure it is that a row is a transaction, the surest last. */
  private enum Fit {
    NONE,
    OTHER_TIME,
    SAME
  }

  private final History history;
  private final PostOptions options;
  private final String layout;
  private final boolean namesFromPatterns;
  private final Remarks remarks;
  private final BadRows badRows;
  private final Keys keys = new Keys();
  private final Map<Position, Long> rowsOfPairs = new LinkedHashMap<>();
  private final Map<Long, List<Suspect>> suspects = new HashMap<>();
  private final Set<Position> suspectPositions = new LinkedHashSet<>();
  private final Set<Position> signed = new HashSet<>();
  private final HashTally signatures = new HashTally();
  private final HashTally explained = new HashTally();
  private final BitSet found = new BitSet();
  private final BitSet present = new BitSet();
  private final Map<String, Correction> corrections = new LinkedHashMap<>();
  private final Map<Position, Long> corrected = new HashMap<>();
  private int place;
  private int waiting;
  private boolean refused;

  Lookalikes(
      History history,
      PostOptions options,
      String layout,
      Format format,
      Remarks remarks,
      BadRows badRows) {
    namesFromPatterns = format.value("token").contains(" ~ ");
    this.history = history;
    this.options = options;
    this.layout = layout;
    this.remarks = remarks;
    this.badRows = badRows;
  }

  /** Takes the trades whose keys the ledger lacks, once all keys have been matched. */
  void find(TradeSpool trades) throws IOException {
    trades.forEach(this::suspect);
    examine();
    if (refused) {
      badRows.advise(
          "An earlier import read these rows in another way, and posting them again would double them. Use --correct REASON to give the posted trades this reading, or --as-new if they are other trades.");
    }
    rowsOfPairs.forEach(
        (pair, row) -> {
          if (history.of(pair).unmatched > 0) {
            badRows.add(
                row,
                "the ledger has trades of the pair %s as if it were a token. To go on so, use --no-pairs. To move them to the token, import a file that has them all with --correct REASON, and void any that no file has"
                    .formatted(quote(pair.token())));
          }
        });
  }

  /** Those of the same trades that the ledger does not have, even once it is corrected. */
  void forEachAbsent(TradeSpool trades, Consumer<Trade> visitor) throws IOException {
    place = 0;
    trades.forEach(
        trade -> {
          if (!present.get(place++)) {
            visitor.accept(trade);
          }
        });
  }

  Collection<Correction> corrections() {
    return corrections.values();
  }

  boolean corrects(Position position) {
    return corrected.containsKey(position);
  }

  long rowCorrecting(Position position) {
    return corrected.getOrDefault(position, 0L);
  }

  /** The terms that a transaction will have; null if it will be voided. */
  @Nullable Terms termsOf(JsonNode posted) {
    Correction correction = corrections.get(text(posted, "id"));
    return correction == null ? Terms.of(posted) : correction.terms();
  }

  private void suspect(Trade trade) {
    int here = place++;
    Readings readings = null;
    Suspect suspect = null;
    for (Position position : namesakesOf(trade)) {
      if (history.of(position).unmatched > 0) {
        readings = readings == null ? new Readings(trade) : readings;
        for (long signature : readings.signatures(position, history)) {
          if (isUnmatched(position, signature)) {
            suspect =
                suspect == null
                    ? new Suspect(
                        here, trade, readings.minutes(), keys.tagOf(layout, trade.origin().id()))
                    : suspect;
            suspects.computeIfAbsent(signature, unused -> new ArrayList<>()).add(suspect);
            suspectPositions.add(position);
          }
        }
      }
    }
    if (suspect != null && ++waiting == SUSPECTS_AT_ONCE) {
      examine();
    }
  }

  /** A position's signatures are read only once a new row falls on one of its days. */
  private boolean isUnmatched(Position position, long signature) {
    if (signed.add(position)) {
      history.forEach(
          position, posted -> signaturesOf(position, posted).forEach(s -> signatures.put(s, 1)));
    }
    return signatures.get(signature) != 0;
  }

  private List<Long> signaturesOf(Position position, JsonNode posted) {
    return history.isInFile(position, posted)
        ? List.of()
        : Readings.signaturesOf(position, History.dateOf(posted), History.firstTermsOf(posted));
  }

  /** The trade's position, and those that other cells of its row name, such as its pair or ISIN. */
  private Set<Position> namesakesOf(Trade trade) {
    Set<Position> positions = new LinkedHashSet<>(List.of(trade.position()));
    String account = trade.position().account();
    if (namesFromPatterns && history.of(trade.position()).latest == null) {
      // With no column of its own, the token may have been given any name with --token.
      history.tokensOf(account).forEach(token -> positions.add(new Position(account, token)));
    }
    for (String cell : trade.origin().cells()) {
      String token = history.spellingOf(new Position(account, cell));
      if (token != null) {
        positions.add(new Position(account, token));
      }
      if (token != null
          && cell.equals(trade.origin().pair())
          && !token.equals(trade.position().token())) {
        rowsOfPairs.putIfAbsent(new Position(account, token), trade.row());
      }
    }
    return positions;
  }

  private void examine() {
    suspectPositions.forEach(
        position -> history.forEach(position, posted -> examine(position, posted)));
    suspects.clear();
    suspectPositions.clear();
    waiting = 0;
  }

  private void examine(Position position, JsonNode posted) {
    long id = Keys.hash(text(posted, "id"));
    Suspect best = null;
    int bestScore = 0;
    for (long signature :
        explained.get(id) == 0 ? signaturesOf(position, posted) : List.<Long>of()) {
      for (Suspect suspect : suspects.getOrDefault(signature, List.of())) {
        Fit fit = found.get(suspect.place()) ? Fit.NONE : fit(suspect, posted);
        Terms now = Terms.of(posted);
        Terms row = suspect.trade().terms();
        int score =
            fit == Fit.NONE
                ? 0
                : (fit == Fit.SAME ? 4 : 1)
                    + (agree(row, now) ? 2 : row.side() == now.side() ? 1 : 0);
        best = score > bestScore ? suspect : best;
        bestScore = Math.max(score, bestScore);
      }
    }
    if (best != null) {
      found.set(best.place());
      explained.put(id, 1);
      history.of(position).unmatched--;
      settle(best, position, posted, fit(best, posted));
    }
  }

  /** A key is a hash, so its time is tested by making it again from each time that the row has. */
  private Fit fit(Suspect suspect, JsonNode posted) {
    Trade trade = suspect.trade();
    Terms first = History.firstTermsOf(posted);
    String key = keys.of(posted);
    String tag = Keys.tagIn(key);
    boolean sameLayout = !suspect.tag().isEmpty() && tag.startsWith(layout);
    if ((sameLayout && !tag.equals(suspect.tag()))
        || (trade.origin().role() == Role.TOKEN_FEE && first.side() != Side.WITHDRAWAL)) {
      return Fit.NONE;
    } else if (trade.origin().cells().contains(key)
        || suspect.minutes().stream()
            .anyMatch(minute -> key.startsWith(keys.stemOf(minute, first)))) {
      return Fit.SAME;
    } else if (!Keys.isImported(key) || first.side() != trade.terms().side()) {
      return Fit.NONE;
    }
    // Another layout may have no times, or those of another zone.
    boolean sameDay = History.dateOf(posted).equals(trade.when().date());
    if ((sameDay && !trade.when().timed()) || (!sameLayout && Keys.haveOneId(tag, suspect.tag()))) {
      return Fit.SAME;
    }
    return sameDay && !sameLayout && !(tag + suspect.tag()).isEmpty() ? Fit.OTHER_TIME : Fit.NONE;
  }

  /** Whether they give the same books, though one may have a price where the other has a total. */
  private static boolean agree(Terms one, Terms other) {
    return one.equals(other)
        || (one.side().isPriced()
            && one.side() == other.side()
            && one.quantity().equals(other.quantity())
            && one.money().compareTo(other.money()) == 0
            && one.local().equals(other.local())
            && one.localFee().equals(other.localFee()));
  }

  private void settle(Suspect suspect, Position position, JsonNode posted, Fit fit) {
    Trade trade = suspect.trade();
    Terms now = Terms.of(posted);
    boolean samePlace =
        position.equals(trade.position()) && History.dateOf(posted).equals(trade.when().date());
    boolean same = samePlace && agree(now, trade.terms()) && fit == Fit.SAME;
    boolean correctedSince = samePlace && !posted.path("corrections").isEmpty();
    boolean redated = trade.key().equals(Keys.redated(trade.withKey(keys.of(posted))));
    if (options.asNew && !correctedSince && !redated) {
      return;
    } else if (same || (correctedSince && options.correct == null)) {
      present.set(suspect.place());
      if (!agree(now, trade.terms())) {
        remarks.note(
            "Some rows differ from trades that were corrected since their import. The corrections stand, unless you use --correct REASON.");
      } else if (!correctedSince) {
        remarks.note(
            "Some rows are in the ledger from another reading or layout. If they are other trades, use --as-new.");
      }
    } else if (options.correct == null) {
      refused = true;
      badRows.add(trade.row(), describe(trade, position, posted));
    } else {
      // A correction keeps the token and the date, so for another one the trade is posted anew.
      boolean inPlace =
          samePlace
              && now.local().isNone() == trade.terms().local().isNone()
              && !now.side().isTransfer()
              && (now.side() == trade.terms().side()
                  || (now.side().isPriced() && trade.terms().side().isPriced()));
      // Later sales may draw on a buy, so it is voided only once it stands on its new day.
      String id = text(posted, "id");
      corrections.put(
          id,
          new Correction(
              trade.row(), id, inPlace ? trade.terms() : null, redated && now.side() == Side.BUY));
      corrected.putIfAbsent(position, trade.row());
      present.set(suspect.place(), inPlace);
    }
  }

  private static String describe(Trade trade, Position position, JsonNode posted) {
    ObjectNode old =
        Terms.of(posted).addTo(object("token", position.token(), "date", text(posted, "date")));
    ObjectNode row = trade.toRequest();
    String differences =
        COMPARED.stream()
            .filter(field -> !text(old, field).equals(text(row, field)))
            .map(
                f ->
                    "%s (%s, not %s)"
                        .formatted(f, old.path(f).asText("none"), row.path(f).asText("none")))
            .collect(Collectors.joining(" and "));
    return "the ledger has it as transaction %s, which differs only in its %s%s"
        .formatted(
            text(posted, "id"),
            Cells.firstOf(differences, "time of day"),
            differences.matches("date \\([^)]*\\)")
                ? ". To keep it, give the --time-zone that dated it, such as UTC"
                : "");
  }
}
