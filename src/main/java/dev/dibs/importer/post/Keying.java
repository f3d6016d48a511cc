package dev.dibs.importer.post;

import dev.dibs.importer.cell.BadRow;
import dev.dibs.importer.read.Trade;
import dev.dibs.importer.read.Trade.Position;
import dev.dibs.importer.read.Trade.Side;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes trades oldest first, gives each its key, and drops those whose key the ledger has. */
final class Keying {
  private final History history;
  private final PostOptions options;
  private final ImportReport report;
  private final boolean skipsRepeats;
  private final Map<Long, Integer> counts = Keys.newTally();

  /** The side of a transfer that leaves, until its arrival comes. Null if that side was refused. */
  private @Nullable Trade leaving;

  private boolean transferIsNew;

  Keying(History history, PostOptions options, ImportReport report) {
    this.history = history;
    this.options = options;
    this.report = report;
    skipsRepeats = report.format.is("repeats", "skip");
  }

  /** Returns the trade with its key, unless the ledger has it. */
  @Nullable Trade key(Trade trade, String layout) {
    if (trade.side() == Side.TRANSFER_IN) {
      Trade out = leaving;
      leaving = null;
      return out == null ? null : arrival(trade, out.key());
    }
    leaving = null;
    Trade keyed = trade.key().isEmpty() ? withMadeKey(trade, layout) : withOwnKey(trade);
    Trade fresh = keyed == null ? null : unlessPresent(keyed, trade.key().isEmpty());
    if (keyed != null) {
      report.trades++;
      leaving = trade.side() != Side.TRANSFER_OUT ? null : fresh == null ? keyed : fresh;
      transferIsNew = fresh != null;
    }
    return fresh;
  }

  private @Nullable Trade unlessPresent(Trade trade, boolean made) {
    Trade redated = trade.withKey(Keys.redated(trade));
    boolean moved = made && history.hasKey(trade.position(), redated.key());
    if (moved) {
      history.match(redated);
    }
    if (!history.hasKey(trade.position(), trade.key())) {
      // The trade that it replaces may not be voided yet, so the search for that goes on.
      return moved ? redated : trade;
    } else if (!made) {
      refuseIfChanged(trade);
    } else if (history.differs(trade) && !history.hasKeyOnItsDay(trade)) {
      // On its own day it was corrected, in the ledger that it was exported from. A voided key
      // stays taken.
      boolean halfMoved =
          !moved && options.correct != null && history.isVoided(trade, options.correct);
      if (halfMoved || !history.isVoided(trade, null)) {
        return redated;
      }
    }
    history.match(trade);
    return null;
  }

  private void refuseIfChanged(Trade trade) {
    if (history.differs(trade) && !history.isEdited(trade)) {
      throw BadRow.of(
          "key",
          trade.key(),
          "is in the ledger with other values. To change a trade, call correct-transaction");
    }
  }

  /** Both sides of a transfer have the key of the side that leaves. */
  private @Nullable Trade arrival(Trade trade, String keyOfTransfer) {
    Trade in = history.hasKey(trade.position(), trade.key()) ? trade : trade.withKey(keyOfTransfer);
    boolean present = history.hasKey(in.position(), in.key());
    if (present == transferIsNew && !in.key().contains("@")) {
      throw new BadRow(
          "the ledger has only one side of this transfer. Void that, and give the rows another key");
    } else if (!transferIsNew) {
      if (!trade.key().isEmpty()) {
        refuseIfChanged(in);
      }
      history.match(in);
    }
    return transferIsNew ? in : null;
  }

  private Trade withOwnKey(Trade trade) {
    if (count(Keys.hash(trade.position(), trade.key())) > 1) {
      throw BadRow.of(
          "key",
          trade.key(),
          "is also in another row. Clear one, or ignore keys with --column key=");
    } else if (!history.isKnown() && Keys.isStandIn(trade.key())) {
      throw new BadRow(
          "it was exported from a ledger, and only reading this one can tell whether it is there");
    }
    return trade;
  }

  /** The id goes into the key, unless the ledger has the row from before ids were read. */
  private @Nullable Trade withMadeKey(Trade trade, String layout) {
    Position position = trade.position();
    // Two transfers may arrive in one position, so they are counted together.
    Position among = trade.side().isTransfer() ? new Position("", "") : position;
    String stem = Keys.stemOf(trade.when().minute(), trade.terms());
    String tag = Keys.tagOf(layout, trade.origin().id());
    int count = count(Keys.hash(among, stem + tag));
    if (count > 1 && skipsRepeats && !tag.isEmpty()) {
      report.findings.skip(trade.row(), "a repeat of " + trade.origin().id());
      return null;
    } else if (tag.isEmpty()
        || history.of(position).latest == null
        || history.hasKey(position, stem + count + tag)) {
      return trade.withKey(stem + count + tag);
    }
    String untagged = stem + count(Keys.hash(among, stem));
    return trade.withKey(history.hasKey(position, untagged) ? untagged : stem + count + tag);
  }

  /** Counts one more, and returns the count. */
  private int count(long hash) {
    return counts.merge(hash, 1, Integer::sum);
  }
}
