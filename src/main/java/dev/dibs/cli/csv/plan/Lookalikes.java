package dev.dibs.cli.csv.plan;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.JsonTrees.text;
import static dev.dibs.cli.output.Terminal.quote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.cli.csv.plan.Trade.Position;
import dev.dibs.cli.csv.plan.Trade.Role;
import dev.dibs.cli.csv.plan.Trade.Side;
import dev.dibs.cli.csv.plan.Trade.Terms;
import dev.dibs.cli.csv.sheet.BadRows;
import dev.dibs.cli.csv.sheet.ImportOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds rows that the ledger has under another key, because an earlier import read them with other
 * flags. Such a transaction has the key of no row, and its key can be made again from its own terms
 * and one of the row's times.
 */
public final class Lookalikes {
  /** The journal is read again for each so many rows that may be in it. */
  private static final int SUSPECTS_AT_ONCE = 10_000;

  /** New terms for a transaction, or with none, its voiding. */
  public record Correction(long row, String id, @Nullable Terms terms) {
    public ObjectNode toRequest(String reason) {
      ObjectNode request = object("id", id, "reason", reason);
      return terms == null ? request.put("void", true) : terms.addTo(request);
    }
  }

  private record Suspect(int place, Trade trade, Set<Long> minutes) {}

  private final History history;
  private final ImportOptions options;
  private final Remarks remarks;
  private final BadRows badRows;
  private final Keys keys = new Keys();

  private final Map<Position, Long> rowsOfPairs = new LinkedHashMap<>();
  private final Map<Long, List<Suspect>> suspects = new HashMap<>();
  private final Set<Position> suspectPositions = new LinkedHashSet<>();
  private final HashTally explained = new HashTally();
  private final BitSet found = new BitSet();
  private final BitSet present = new BitSet();
  private final Map<String, Correction> corrections = new LinkedHashMap<>();
  private final Map<Position, Long> corrected = new HashMap<>();
  private int place;
  private int waiting;
  private boolean refused;

  public Lookalikes(History history, ImportOptions options, Remarks remarks, BadRows badRows) {
    this.history = history;
    this.options = options;
    this.remarks = remarks;
    this.badRows = badRows;
  }

  /** Takes the trades whose keys the ledger lacks, once all keys have been matched. */
  public void find(TradeSpool trades) throws IOException {
    trades.forEachBatch(SUSPECTS_AT_ONCE, batch -> batch.forEach(this::suspect));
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

  /** Whether the ledger has the trade at this place in the spool, or will once it is corrected. */
  public boolean isPresent(int placeInSpool) {
    return present.get(placeInSpool);
  }

  public Collection<Correction> corrections() {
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
      if (history.of(position).unmatched == 0) {
        continue;
      }
      readings = readings == null ? new Readings(trade) : readings;
      for (long signature : readings.signatures(position, history::has)) {
        suspect = suspect == null ? new Suspect(here, trade, readings.minutes()) : suspect;
        suspects.computeIfAbsent(signature, unused -> new ArrayList<>()).add(suspect);
        suspectPositions.add(position);
      }
    }
    if (suspect != null && ++waiting == SUSPECTS_AT_ONCE) {
      examine();
    }
  }

  /** The trade's position, and those that other cells of its row name, such as its pair or ISIN. */
  private List<Position> namesakesOf(Trade trade) {
    Set<Position> positions = new LinkedHashSet<>(List.of(trade.position()));
    String account = trade.position().account();
    for (String cell : trade.origin().cells()) {
      String token = history.spellingOf(new Position(account, cell));
      if (token != null) {
        positions.add(new Position(account, token));
        if (cell.equals(trade.origin().pair())) {
          rowsOfPairs.putIfAbsent(new Position(account, token), trade.row());
        }
      }
    }
    return List.copyOf(positions);
  }

  private void examine() {
    for (Position position : suspectPositions) {
      history.forEach(position, posted -> examine(position, posted));
    }
    suspects.clear();
    suspectPositions.clear();
    waiting = 0;
  }

  private void examine(Position position, JsonNode posted) {
    long id = Keys.hash(text(posted, "id"));
    if (history.isInFile(position, posted) || explained.get(id) != 0) {
      return;
    }
    Terms first = History.firstTermsOf(posted);
    Terms now = Terms.of(posted);
    String key = keys.of(posted);
    Map<Long, Boolean> fits = new HashMap<>();
    Suspect best = null;
    for (long signature : Readings.signaturesOf(position, History.dateOf(posted), first)) {
      for (Suspect suspect : suspects.getOrDefault(signature, List.of())) {
        Trade trade = suspect.trade();
        if (!found.get(suspect.place())
            && (best == null || likeness(trade, now) > likeness(best.trade(), now))
            && (trade.origin().role() != Role.TOKEN_FEE || first.side() == Side.WITHDRAWAL)
            && (trade.origin().cells().contains(key)
                || suspect.minutes().stream()
                    .anyMatch(
                        m ->
                            fits.computeIfAbsent(
                                m, at -> key.startsWith(keys.stemOf(at, first)))))) {
          best = suspect;
        }
      }
    }
    if (best != null) {
      found.set(best.place());
      explained.put(id, 1);
      history.of(position).unmatched--;
      boolean sameTime =
          History.dateOf(posted).equals(best.trade().when().date())
              || key.startsWith(keys.stemOf(best.trade().when().minute(), first));
      settle(best, position, posted, sameTime && position.equals(best.trade().position()));
    }
  }

  private static int likeness(Trade trade, Terms posted) {
    return trade.terms().equals(posted) ? 2 : trade.terms().side() == posted.side() ? 1 : 0;
  }

  private void settle(Suspect suspect, Position position, JsonNode posted, boolean samePlace) {
    Trade trade = suspect.trade();
    Terms now = Terms.of(posted);
    boolean same = samePlace && now.equals(trade.terms());
    boolean correctedSince = !posted.path("corrections").isEmpty();
    if (options.asNew && !(samePlace && correctedSince)) {
      return;
    }
    if (same || (samePlace && correctedSince && options.correct == null)) {
      present.set(suspect.place());
      if (!same) {
        remarks.note(
            "Some rows differ from trades that were corrected since their import. The corrections"
                + " stand, unless you use --correct REASON.");
      } else if (!correctedSince) {
        remarks.note(
            "Some rows are in the ledger from a file with no times, or with other keys. If they are"
                + " other trades, use --as-new.");
      }
    } else if (options.correct == null) {
      refused = true;
      badRows.add(trade.row(), describe(trade, position, posted));
    } else {
      // A correction keeps the token and the date, so for another one the trade is posted anew.
      boolean inPlace =
          samePlace
              && now.local().isNone() == trade.terms().local().isNone()
              && (now.side() == trade.terms().side()
                  || (now.side().isPriced() && trade.terms().side().isPriced()));
      String id = text(posted, "id");
      corrections.put(id, new Correction(trade.row(), id, inPlace ? trade.terms() : null));
      corrected.putIfAbsent(position, trade.row());
      present.set(suspect.place(), inPlace);
    }
  }

  private static String describe(Trade trade, Position position, JsonNode posted) {
    ObjectNode old = object("token", position.token(), "date", text(posted, "date"));
    Terms.of(posted).addTo(old);
    ObjectNode row = trade.toRequest();
    List<String> differences =
        Stream.of(
                "token",
                "date",
                "side",
                "quantity",
                "unitPrice",
                "total",
                "fee",
                "localUnitPrice",
                "localTotal",
                "localFee")
            .filter(field -> !text(old, field).equals(text(row, field)))
            .map(
                f ->
                    "%s (%s, not %s)"
                        .formatted(f, old.path(f).asText("none"), row.path(f).asText("none")))
            .toList();
    return "the ledger has it as transaction %s, which differs only in its %s"
        .formatted(text(posted, "id"), String.join(" and ", differences));
  }
}
