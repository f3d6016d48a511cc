package dev.dibs.job;

import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Tells whoever waits in this instance that a claim may now succeed. It only shortens waits: work
 * that comes through another instance or through SQL is found by looking.
 */
@Singleton
public class Wakeups {
  private final Hints hints;
  private final List<Consumer<@Nullable String>> listeners = new CopyOnWriteArrayList<>();

  Wakeups(Hints hints) {
    this.hints = hints;
  }

  /** The listener gets the queue, or null if it could be any. It must return at once. */
  public void listen(Consumer<@Nullable String> listener) {
    listeners.add(listener);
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
