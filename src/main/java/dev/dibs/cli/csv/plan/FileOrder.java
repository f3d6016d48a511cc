package dev.dibs.cli.csv.plan;

import dev.dibs.cli.csv.plan.Trade.Position;
import dev.dibs.cli.csv.sheet.ImportOptions;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which way a file runs. Trades are sorted by time, so this matters only among those with the same
 * time; but a buy and a sale on one day give another mean price in the other order.
 */
public final class FileOrder {
  enum Direction {
    OLDEST_FIRST,
    NEWEST_FIRST,
    /** All rows have the same time. */
    UNTOLD,
    UNSORTED
  }

  private static final class Steps {
    private boolean forward;
    private boolean back;

    void see(@Nullable Long before, long now) {
      forward |= before != null && now > before;
      back |= before != null && now < before;
    }

    Direction direction() {
      if (forward == back) {
        return forward ? Direction.UNSORTED : Direction.UNTOLD;
      }
      return forward ? Direction.OLDEST_FIRST : Direction.NEWEST_FIRST;
    }
  }

  private final ImportOptions options;
  private final Map<Position, Long> lastOfPosition = new HashMap<>();
  private final Steps withinPositions = new Steps();
  private final Steps overall = new Steps();
  private @Nullable Long last;
  private boolean fromExport;

  public FileOrder(ImportOptions options) {
    this.options = options;
  }

  public void see(Trade trade) {
    if (trade.terms().side() == Trade.Side.CHARGE) {
      return;
    }
    long now = trade.when().micros();
    withinPositions.see(lastOfPosition.put(trade.position(), now), now);
    overall.see(last, now);
    last = now;
    fromExport |= Keys.isFromDibs(trade.key());
  }

  /** A file that is grouped by token runs one way only within each group. */
  public Direction direction() {
    if (options.oldestFirst || options.newestFirst) {
      return options.oldestFirst ? Direction.OLDEST_FIRST : Direction.NEWEST_FIRST;
    } else if (withinPositions.direction() != Direction.UNTOLD) {
      return withinPositions.direction();
    } else if (fromExport) {
      return Direction.OLDEST_FIRST;
    }
    return overall.direction() == Direction.UNSORTED ? Direction.UNTOLD : overall.direction();
  }

  public Comparator<Trade> oldestFirst() {
    int sign = direction() == Direction.NEWEST_FIRST ? -1 : 1;
    return Comparator.<Trade>comparingLong(trade -> trade.when().micros())
        .thenComparingLong(trade -> sign * trade.row())
        .thenComparing(trade -> trade.origin().role() == Trade.Role.TOKEN_FEE);
  }
}
