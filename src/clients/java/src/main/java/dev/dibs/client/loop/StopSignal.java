package dev.dibs.client.loop;

import java.lang.Thread.UncaughtExceptionHandler;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Whether a worker has been told to stop, since when, and why. Setting it takes no memory, so a
 * thread that dies of a full heap can still end the worker.
 */
final class StopSignal implements UncaughtExceptionHandler {
  private final Holdings holdings;
  private volatile boolean stopping;
  private volatile long since;
  private volatile @Nullable Throwable failure;

  StopSignal(Holdings holdings) {
    this.holdings = holdings;
  }

  synchronized void stop() {
    if (!stopping) {
      since = System.nanoTime();
      stopping = true;
      holdings.close();
    }
  }

  /** Stops for a reason that the worker throws as it ends. The first reason stands. */
  synchronized void fail(Throwable cause) {
    if (failure == null) {
      failure = cause;
    }
    stop();
  }

  /** A worker that went on without one of its threads would hold jobs that it never ends. */
  @Override
  public void uncaughtException(Thread thread, Throwable cause) {
    fail(cause);
  }

  boolean isStopping() {
    return stopping;
  }

  boolean hasBeenStoppingFor(Duration time) {
    return stopping && System.nanoTime() - since >= time.toNanos();
  }

  boolean hasFailed() {
    return failure != null;
  }

  synchronized @Nullable RuntimeException failure() {
    if (failure != null && !(failure instanceof RuntimeException)) {
      failure = new IllegalStateException("a thread of the worker died: " + failure, failure);
    }
    return (RuntimeException) failure;
  }
}
