package dev.dibs.push;

import java.util.HashMap;
import java.util.Map;

/**
 * Bounds the deliveries in flight on one instance, by number and by size. Queues share one half of
 * each bound. The other half is for queues that have nothing in flight, so that hanging receivers
 * can slow another queue but not stop it.
 */
final class InFlightLimit {
  static final int SHARED_PLACES = 128;
  static final long SHARED_BYTES = 12L << 20;
  static final long BYTES_PER_QUEUE = 4L << 20;

  private record Use(int places, long bytes) {
    static final Use NONE = new Use(0, 0);

    Use plus(int morePlaces, long moreBytes) {
      return new Use(places + morePlaces, bytes + moreBytes);
    }
  }

  private final int placesPerQueue;
  private final Map<String, Use> byQueue = new HashMap<>();
  private Use total = Use.NONE;

  InFlightLimit(int placesPerQueue) {
    this.placesPerQueue = placesPerQueue;
  }

  /** How many more jobs the queue may claim. Sizes are known only afterwards, so may overshoot. */
  int freeFor(String queue) {
    Use own = byQueue.getOrDefault(queue, Use.NONE);
    if (total.places() >= SHARED_PLACES || total.bytes() >= SHARED_BYTES) {
      boolean reserveLeft = total.places() < 2 * SHARED_PLACES && total.bytes() < 2 * SHARED_BYTES;
      return own.places() == 0 && reserveLeft ? 1 : 0;
    }
    if (own.bytes() >= BYTES_PER_QUEUE) {
      return 0;
    }
    return Math.min(placesPerQueue - own.places(), SHARED_PLACES - total.places());
  }

  int placesOf(String queue) {
    return byQueue.getOrDefault(queue, Use.NONE).places();
  }

  boolean isEmpty() {
    return byQueue.isEmpty();
  }

  void take(String queue, int places, long bytes) {
    total = total.plus(places, bytes);
    Use own = byQueue.getOrDefault(queue, Use.NONE).plus(places, bytes);
    if (own.places() == 0) {
      byQueue.remove(queue);
    } else {
      byQueue.put(queue, own);
    }
  }

  void give(String queue, int places, long bytes) {
    take(queue, -places, -bytes);
  }
}
