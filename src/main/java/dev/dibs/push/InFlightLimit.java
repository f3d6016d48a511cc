package dev.dibs.push;

import java.util.HashMap;
import java.util.Map;

/**
 * Bounds the deliveries in flight on one instance, by number and by size. Queues share one half of
 * each bound. The other half is for queues that have nothing in flight, so that hanging receivers
 * can slow another queue but not stop it.
 */
final class InFlightLimit {
  static final int SHARED_SLOTS = 128;
  static final long SHARED_BYTES = 12L << 20;
  static final long BYTES_PER_QUEUE = 4L << 20;

  private record Use(int slots, long bytes) {
    static final Use NONE = new Use(0, 0);

    Use plus(int moreSlots, long moreBytes) {
      return new Use(slots + moreSlots, bytes + moreBytes);
    }
  }

  private final int slotsPerQueue;
  private final Map<String, Use> byQueue = new HashMap<>();
  private Use total = Use.NONE;

  InFlightLimit(int slotsPerQueue) {
    this.slotsPerQueue = slotsPerQueue;
  }

  /** How many more jobs the queue may claim. Sizes are known only afterwards, so may overshoot. */
  int freeFor(String queue) {
    Use own = byQueue.getOrDefault(queue, Use.NONE);
    if (total.slots() >= SHARED_SLOTS || total.bytes() >= SHARED_BYTES) {
      boolean reserveLeft = total.slots() < 2 * SHARED_SLOTS && total.bytes() < 2 * SHARED_BYTES;
      return own.slots() == 0 && reserveLeft ? 1 : 0;
    }
    if (own.bytes() >= BYTES_PER_QUEUE) {
      return 0;
    }
    return Math.min(slotsPerQueue - own.slots(), SHARED_SLOTS - total.slots());
  }

  int slotsOf(String queue) {
    return byQueue.getOrDefault(queue, Use.NONE).slots();
  }

  boolean isEmpty() {
    return byQueue.isEmpty();
  }

  void take(String queue, int slots, long bytes) {
    total = total.plus(slots, bytes);
    Use own = byQueue.getOrDefault(queue, Use.NONE).plus(slots, bytes);
    if (own.slots() == 0) {
      byQueue.remove(queue);
    } else {
      byQueue.put(queue, own);
    }
  }

  void give(String queue, int slots, long bytes) {
    take(queue, -slots, -bytes);
  }
}
