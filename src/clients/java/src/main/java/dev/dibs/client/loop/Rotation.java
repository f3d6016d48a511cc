package dev.dibs.client.loop;

import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which queue to ask next, so that none starves. A plain claim, which is a call of its own, names
 * all queues, with the one served longest ago first. The claim that travels with a completion can
 * try only one queue, so it takes turns among those that are known to have work. Four times a
 * second it is left out, so that a plain claim gets the free slot and finds work in the others.
 */
final class Rotation {
  private static final long LOOK_AROUND_NANOS = Duration.ofMillis(250).toNanos();

  private final Set<String> byLastServed;
  private final Set<String> busy = new LinkedHashSet<>();
  private long lookedAroundAt = System.nanoTime();
  private boolean looking;

  Rotation(List<String> queues) {
    byLastServed = new LinkedHashSet<>(queues);
  }

  synchronized List<String> startPlainClaim() {
    looking = true;
    return List.copyOf(byLastServed);
  }

  /** The queue is null if the claim got nothing. */
  synchronized void endPlainClaim(@Nullable String queue) {
    looking = false;
    // Having found work in a quiet queue, it looks again: there may be more of those.
    if (queue == null || !busy.add(queue)) {
      lookedAroundAt = System.nanoTime();
    }
    if (queue != null) {
      moveToBack(byLastServed, queue);
    }
  }

  /** The queue for the claim in a completion, or null if it should make none. */
  synchronized @Nullable String forCompletion() {
    if (byLastServed.size() == 1) {
      return byLastServed.iterator().next();
    }
    boolean mustLook =
        !looking
            && busy.size() < byLastServed.size()
            && System.nanoTime() - lookedAroundAt > LOOK_AROUND_NANOS;
    if (mustLook || busy.isEmpty()) {
      return null;
    }
    String queue = busy.iterator().next();
    moveToBack(busy, queue);
    moveToBack(byLastServed, queue);
    return queue;
  }

  synchronized void foundEmpty(String queue) {
    busy.remove(queue);
  }

  private static void moveToBack(Set<String> queues, String queue) {
    queues.remove(queue);
    queues.add(queue);
  }
}
