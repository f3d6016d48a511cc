package dev.dibs.api.auth;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** What to take back if one call's reply never leaves Dibs, such as the jobs that it claimed. */
public final class Undelivered implements Runnable {
  /** For callers that outlive a call. It keeps nothing. */
  static final Undelivered IGNORED = new Undelivered();

  private final AtomicReference<@Nullable Runnable> action = new AtomicReference<>();

  /** The action must return at once. */
  public void then(Runnable takeBack) {
    if (this != IGNORED) {
      action.set(takeBack);
    }
  }

  @Override
  public void run() {
    Runnable takeBack = action.getAndSet(null);
    if (takeBack != null) {
      takeBack.run();
    }
  }
}
