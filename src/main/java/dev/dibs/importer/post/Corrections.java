package dev.dibs.importer.post;

import static dev.dibs.cli.output.JsonTrees.object;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dibs.importer.read.Trade;
import dev.dibs.importer.read.Trade.Position;
import dev.dibs.importer.read.Trade.Side;
import dev.dibs.importer.read.Trade.Terms;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What --correct will do to posted transactions, so that they are as the file now reads. */
final class Corrections {
  /** New terms for a transaction, or with none, its voiding. */
  record Correction(long row, String id, @Nullable Terms terms, boolean afterPosts) {
    ObjectNode toRequest(@Nullable String reason) {
      ObjectNode request = object("id", id, "reason", reason);
      return terms == null ? request.put("void", true) : terms.addTo(request);
    }
  }

  /** The first row that corrects each position. */
  final Map<Position, Long> rows = new HashMap<>();

  private final Set<Long> rowsBeforeVoids = new HashSet<>();
  private final Map<String, Correction> byId = new LinkedHashMap<>();

  /** Returns false if it is voided and the trade is to be posted anew, as another day needs. */
  boolean add(Trade trade, Posted posted) {
    Terms now = posted.terms();
    boolean localsFit = now.local().isNone() == trade.terms().local().isNone();
    boolean inPlace =
        posted.isInPlaceOf(trade)
            && localsFit
            && !now.side().isTransfer()
            && (now.side() == trade.side() || (now.side().isPriced() && trade.side().isPriced()));
    // Later sales may draw on a buy, so it is voided only once it stands on its new day.
    boolean late =
        !inPlace
            && localsFit
            && now.side() == Side.BUY
            && trade.side() == Side.BUY
            && posted.position().equals(trade.position())
            && Keys.isImported(trade.key());
    if (late && !trade.key().contains("@")) {
      rowsBeforeVoids.add(trade.row());
    }

    byId.put(
        posted.id(),
        new Correction(trade.row(), posted.id(), inPlace ? trade.terms() : null, late));
    rows.putIfAbsent(posted.position(), trade.row());
    return inPlace;
  }

  /**
   * A buy that is posted before the one it replaces is voided says so in its key, for a run that is
   * cut off.
   */
  Trade keyed(Trade trade) {
    boolean replaces = trade.side() == Side.BUY && rowsBeforeVoids.contains(trade.row());
    return replaces ? trade.withKey(Keys.redated(trade)) : trade;
  }

  /** The terms that a transaction will have; null if it will be voided. */
  @Nullable Terms termsOf(Posted posted) {
    Correction correction = byId.get(posted.id());
    return correction == null ? posted.terms() : correction.terms();
  }

  /** In the order in which the ledger can take them: a sale is voided before the buy it drew on. */
  List<Correction> inOrder() {
    List<Correction> all = new ArrayList<>(byId.values());
    all.removeIf(correction -> correction.terms != null);
    Collections.reverse(all);
    all.addAll(0, byId.values().stream().filter(correction -> correction.terms != null).toList());
    return all;
  }
}
