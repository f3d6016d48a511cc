package dev.dibs.push.exchange;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * Lets only a few deliveries hold a large reply at a time. The rest leave theirs in the socket
 * until it is their turn. Used on the pusher's event loop only.
 */
public final class LargeReplies {
  /** A reply up to this size needs no turn. */
  static final int SMALL_BYTES = 16 * 1024;

  private static final int TURNS = 12;

  /** Less than all, so that one receiver that trickles its replies cannot stop the others. */
  private static final int TURNS_PER_QUEUE = 4;

  private final Set<Reader> reading = new HashSet<>();
  private final Map<Reader, Runnable> waiting = new LinkedHashMap<>();

  /** One delivery's place in the line. */
  public final class Reader {
    private final String queue;

    private Reader(String queue) {
      this.queue = queue;
    }

    /** Runs the action, now or later, when this delivery may read on. */
    public void awaitTurn(Runnable readOn) {
      waiting.put(this, readOn);
      admitOne();
    }

    /** Gives up the turn, or the place in the line. */
    public void leave() {
      waiting.remove(this);
      if (reading.remove(this)) {
        admitOne();
      }
    }

    private boolean fits() {
      return reading.size() < TURNS
          && reading.stream().filter(other -> other.queue.equals(queue)).count() < TURNS_PER_QUEUE;
    }
  }

  public Reader readerFor(String queue) {
    return new Reader(queue);
  }

  private void admitOne() {
    for (Map.Entry<Reader, Runnable> next : waiting.entrySet()) {
      Reader reader = next.getKey();
      if (reader.fits()) {
        Runnable readOn = next.getValue();
        waiting.remove(reader);
        reading.add(reader);
        readOn.run();
        return;
      }
    }
  }
}
