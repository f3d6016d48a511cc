package dev.dibs.job;

import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Tells whoever waits in this instance that a claim may now succeed. It only shortens waits: work
 * that nobody announces is found by looking.
 */
@Singleton
public class Wakeups {
  private final Hints hints;
  private final List<Consumer<@Nullable String>> listeners = new CopyOnWriteArrayList<>();

  private volatile Predicate<String> awaited = queue -> false;

  Wakeups(Hints hints) {
    this.hints = hints;
  }

  /** The listener gets the queue, or null if it could be any. It must return at once. */
  public void listen(Consumer<@Nullable String> listener) {
    listeners.add(listener);
  }

  public void claimsWaitOn(Predicate<String> queues) {
    awaited = queues;
  }

  /** Whether a claim in this instance waits on the queue. */
  public boolean isAwaited(String queue) {
    return awaited.test(queue);
  }

  public void workArrived(String queue) {
    listeners.forEach(listener -> listener.accept(queue));
  }

  /** A job ended or came back, which may have freed a slot or started a step in any queue. */
  public void somethingChanged() {
    listeners.forEach(listener -> listener.accept(null));
  }

  /** As workArrived, where the work may sort before jobs that were already claimed. */
  public void jumpedAhead(String queue) {
    hints.forget(queue);
    workArrived(queue);
  }
}
