package dev.dibs.importer.post;

import static dev.dibs.cli.output.JsonTrees.object;
import static dev.dibs.cli.output.JsonTrees.text;
import static dev.dibs.cli.output.Terminal.quote;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.importer.cell.Cells;
import dev.dibs.importer.read.Findings;
import dev.dibs.importer.read.Trade;
import dev.dibs.importer.read.Trade.Position;
import dev.dibs.importer.read.Trade.Role;
import dev.dibs.importer.read.Trade.Side;
import dev.dibs.importer.read.Trade.Terms;
import dev.dibs.importer.read.TradeSpool;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds rows that the ledger has under another key, because an earlier import read them in another
 * way or from another export. Such a transaction has the key of no row, and is like one of them.
 */
final class Lookalikes {
  /** The journal is read again for each so many rows that may be in it. */
  static final int SUSPECTS_AT_ONCE = 10_000;

  private static final List<String> COMPARED =
      Cells.list(
          "token date side quantity ratio unitPrice total fee localUnitPrice localTotal localFee");

  private record Suspect(int place, Trade trade, Set<Long> minutes, String tag) {}

  /** How sure it is that a row is a transaction. */
  private enum Fit {
    NONE,
    /** Its order, in another state. */
    ORDER,
    OTHER_TIME,
    SAME
  }

  final Corrections corrections = new Corrections();

  /** The places, among the trades that it was given, of those that need no post. */
  final BitSet present = new BitSet();

  private final History history;
  private final PostOptions options;
  private final String layout;
  private final boolean namesFromPatterns;
  private final Findings findings;
  private final Map<Position, Long> rowsOfPairs = new LinkedHashMap<>();
  private final Map<Position, Map<Long, List<Suspect>>> suspects = new LinkedHashMap<>();
  private final Set<Position> signed = new HashSet<>();
  private final Map<Long, Integer> signatures = Keys.newTally();

  private final BitSet found = new BitSet();
  private int waiting;

  Lookalikes(History history, PostOptions options, String layout, ImportReport report) {
    this.history = history;
    this.options = options;
    this.layout = layout;
    findings = report.findings;
    namesFromPatterns = report.format.value("token").contains(" ~ ");
  }

  /** Takes the trades whose keys the ledger lacks, once all keys have been matched. */
  void find(TradeSpool trades) {
    trades.forEach(this::suspect);
    examine();
    // All likenesses of the amounts are settled before any that rests on less.
    Orders orders = new Orders(history, layout, this::settleOrder);
    trades.forEach(
        (trade, place) -> {
          if (!found.get(place)) {
            orders.see(trade, place);
          }
        });
    orders.examine();
    rowsOfPairs.keySet().removeIf(pair -> history.of(pair).unmatched == 0);
    String fault =
        "the ledger has trades of the pair %s as if it were a token. To go on so, use --no-pairs. To move them to the token, import a file that has them all with --correct REASON, and void any that no file has";
    rowsOfPairs.forEach((pair, row) -> findings.fault(row, fault.formatted(quote(pair.token()))));
  }

  private void suspect(Trade trade, int place) {
    List<Position> positions =
        namesakesOf(trade).stream().filter(p -> history.of(p).unmatched > 0).toList();
    if (positions.isEmpty()) {
      return;
    }
    Readings readings = new Readings(trade);
    String tag = Keys.tagOf(layout, trade.origin().id());
    Suspect suspect = null;
    for (Position position : positions) {
      Set<Long> all = readings.signatures(position, history);

      all.removeIf(signature -> !isUnmatched(position, signature));
      for (long signature : all) {
        suspect = suspect == null ? new Suspect(place, trade, readings.minutes(), tag) : suspect;
        suspects
            .computeIfAbsent(position, p -> new HashMap<>())
            .computeIfAbsent(signature, s -> new ArrayList<>())
            .add(suspect);
      }
    }
    if (suspect != null && ++waiting % SUSPECTS_AT_ONCE == 0) {
      examine();
    }
  }

  /** A position's signatures are read only once a new row has one of its days. */
  private boolean isUnmatched(Position position, long signature) {
    if (signed.add(position)) {
      history.forEach(position, posted -> signaturesOf(posted).forEach(s -> signatures.put(s, 1)));
    }
    return signatures.containsKey(signature);
  }

  private List<Long> signaturesOf(Posted posted) {
    return history.isInFile(posted)
        ? List.of()
        : Readings.signaturesOf(posted.position(), posted.date(), posted.first());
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
      if (token != null && !token.equals(trade.token())) {
        positions.add(new Position(account, token));
        if (cell.equals(trade.origin().pair())) {
          rowsOfPairs.putIfAbsent(new Position(account, token), trade.row());
        }
      }
    }
    return positions;
  }

  private void examine() {
    suspects.forEach(
        (position, rows) -> history.forEach(position, posted -> examine(posted, rows)));
    suspects.clear();
  }

  private void examine(Posted posted, Map<Long, List<Suspect>> rows) {
    Suspect best = null;
    int bestScore = 0;
    for (long signature : signaturesOf(posted)) {
      for (Suspect suspect : rows.getOrDefault(signature, List.of())) {
        Fit fit = found.get(suspect.place) ? Fit.NONE : fit(suspect, posted);
        Terms row = suspect.trade.terms();
        int score =
            (fit == Fit.SAME ? 4 : 1)
                + (posted.agreesWith(row) ? 2 : row.side() == posted.terms().side() ? 1 : 0);
        if (fit != Fit.NONE && score > bestScore) {
          best = suspect;
          bestScore = score;
        }
      }
    }
    if (best != null) {
      found.set(best.place);
      present.set(best.place, settle(best.trade, posted, fit(best, posted)));
    }
  }

  private Fit fit(Suspect suspect, Posted posted) {
    Trade trade = suspect.trade;
    Terms first = posted.first();
    String key = posted.key();
    String tag = Keys.tagIn(key);
    boolean sameLayout = !suspect.tag.isEmpty() && tag.startsWith(layout);
    if ((sameLayout && !tag.equals(suspect.tag))
        || (trade.origin().role() == Role.TOKEN_FEE && first.side() != Side.WITHDRAWAL)) {
      return Fit.NONE;
    } else if (trade.origin().cells().contains(key)
        || suspect.minutes.stream().anyMatch(posted::wasAt)) {
      return Fit.SAME;
    } else if (!Keys.isImported(key) || first.side() != trade.side()) {
      return Fit.NONE;
    }
    // Another layout may have no times, or those of another zone.
    boolean sameDay = posted.date().equals(trade.date());
    boolean sameId = !tag.isEmpty() && Keys.idIn(tag).equals(Keys.idIn(suspect.tag));
    if ((sameDay && !trade.when().timed()) || (!sameLayout && sameId)) {
      return Fit.SAME;
    }
    return sameDay && !sameLayout && !(tag + suspect.tag).isEmpty() ? Fit.OTHER_TIME : Fit.NONE;
  }

  private void settleOrder(Orders.Match match) {
    Trade trade = match.row().trade();
    if (match.rival().isEmpty() || options.asNew) {
      present.set(match.row().place(), settle(trade, match.posted(), Fit.ORDER));
    } else {
      findings.fault(
          trade.row(),
          "it may be the order of transactions %s and %s, which the file does not have. Post it with --as-new, and void any transaction that it includes"
              .formatted(match.posted().id(), match.rival()));
    }
  }

  /** Returns whether the transaction stands for the trade, as it is or once it is corrected. */
  private boolean settle(Trade trade, Posted posted, Fit fit) {
    history.match(posted.position(), posted.key(), trade);
    boolean agrees = posted.isInPlaceOf(trade) && posted.agreesWith(trade.terms());
    // A correction answers for the row that it was made to, and not for a later state of its order.
    boolean corrected =
        posted.isInPlaceOf(trade) && posted.corrected() && (agrees || fit != Fit.ORDER);
    boolean redated = trade.key().equals(Keys.redated(trade.withKey(posted.key())));
    if (options.asNew && !corrected && !redated) {
      return false;
    } else if (agrees && corrected) {
      return true;
    } else if (agrees && fit == Fit.SAME) {
      findings.note(
          "Some rows are in the ledger from another reading or layout. If they are other trades, use --as-new.");
    } else if (options.correct != null) {
      if (fit == Fit.ORDER) {
        findings.note(
            "Row %d takes the place of transaction %s, as the same order."
                .formatted(trade.row(), posted.id()));
      }
      return corrections.add(trade, posted);
    } else if (corrected) {
      findings.note(
          "Some rows differ from trades that were corrected since their import. The corrections stand, unless you use --correct REASON.");
    } else {
      findings.fault(trade.row(), describe(trade, posted, fit));
      findings.advise(
          fit == Fit.ORDER
              ? "An earlier import seems to have posted the same order with other figures. If it has been filled further, and its row here has the whole of it, use --correct REASON. If the row is one more fill or another order, use --as-new."
              : "An earlier import read these rows in another way, and posting them again would double them. Use --correct REASON to give the posted trades this reading, or --as-new if they are other trades.");
    }
    return true;
  }

  private static String describe(Trade trade, Posted posted, Fit fit) {
    ObjectNode old =
        posted.terms().addTo(object("token", posted.position().token(), "date", posted.date()));
    ObjectNode row = trade.toRequest();
    String differences =
        COMPARED.stream()
            .filter(field -> !text(old, field).equals(text(row, field)))
            .map(
                f ->
                    "%s (%s, not %s)"
                        .formatted(f, old.path(f).asText("none"), row.path(f).asText("none")))
            .collect(Collectors.joining(" and "));
    String advice =
        differences.matches("date \\([^)]*\\)")
            ? ". To keep it, give the --time-zone that dated it, such as UTC"
            : "";
    return "the ledger %s as transaction %s, which differs only in its %s%s"
        .formatted(
            fit == Fit.ORDER ? "may have its order" : "has it",
            posted.id(),
            Cells.firstOf(differences, "time of day"),
            advice);
  }
}
