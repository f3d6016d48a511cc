package dev.dibs.importer.read;

import dev.dibs.importer.format.Format;
import dev.dibs.importer.read.Trade.Position;
import dev.dibs.importer.read.Trade.Role;
import dev.dibs.importer.read.Trade.Side;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which way a file runs. Trades are sorted by time, so this matters only among those with the same
 * time; but a buy and a sale on one day give another gain in the other order.
 */
public final class FileOrder {

  private final Map<Position, Long> lastOfPosition = new HashMap<>();
  private final Set<Integer> stepsWithinPositions = new HashSet<>();
  private final Set<Integer> steps = new HashSet<>();
  private @Nullable Long last;

  public void see(Trade trade) {
    if (trade.side() != Side.CHARGE) {
      long now = trade.when().micros();
      step(stepsWithinPositions, lastOfPosition.put(trade.position(), now), now);
      step(steps, last, now);
      last = now;
    }
  }

  /** 1 for oldest first, -1 for newest first, and 0 if nothing tells, as for what a flag says. */
  public int direction(int byFlag, Format format) {
    if (byFlag != 0) {
      return byFlag;
    } else if (stepsWithinPositions.size() == 1) {
      // A file that is grouped by token runs one way only within each group.
      return stepsWithinPositions.iterator().next();
    } else if (format.says("order")) {
      return format.is("order", "oldest-first") ? 1 : -1;
    }
    return stepsWithinPositions.isEmpty() && steps.size() == 1 ? steps.iterator().next() : 0;
  }

  /** Oldest first, for a file that runs this way. */
  static Comparator<Trade> byTime(boolean newestFirst) {
    int sign = newestFirst ? -1 : 1;
    return Comparator.comparing(Trade::date)
        .thenComparingLong(trade -> trade.when().micros())
        .thenComparingLong(trade -> sign * trade.row())
        .thenComparing(trade -> trade.origin().role() == Role.TOKEN_FEE);
  }

  private static void step(Set<Integer> seen, @Nullable Long before, long now) {
    if (before != null && before != now) {
      seen.add(Long.compare(now, before));
    }
  }
}
