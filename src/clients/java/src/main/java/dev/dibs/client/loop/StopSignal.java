package dev.dibs.client.loop;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Whether a worker has been told to stop, since when, and why. */
final class StopSignal {
  private final Runnable onStop;
  private volatile boolean stopping;
  private volatile long since;
  private @Nullable RuntimeException failure;

  StopSignal(Runnable onStop) {
    this.onStop = onStop;
  }

  synchronized void stop() {
    if (!stopping) {
      since = System.nanoTime();
      stopping = true;
      onStop.run();
    }
  }

  /** Stops for a reason that the worker throws as it ends. The first reason stands. */
  synchronized void fail(RuntimeException cause) {
    if (failure == null) {
      failure = cause;
    }
    stop();
  }

  boolean isStopping() {
    return stopping;
  }

  boolean hasBeenStoppingFor(Duration time) {
    return stopping && Duration.ofNanos(System.nanoTime() - since).compareTo(time) >= 0;
  }

  synchronized void throwFailure() {
    if (failure != null) {
      throw failure;
    }
  }
}
