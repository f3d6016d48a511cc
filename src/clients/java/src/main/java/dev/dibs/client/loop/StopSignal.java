package dev.dibs.client.loop;

import dev.dibs.client.api.DibsException;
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
  private volatile @Nullable RuntimeException failure;
  private volatile @Nullable Throwable death;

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
  synchronized void fail(RuntimeException reason) {
    if (!hasFailed()) {
      failure = reason;
    }
    stop();
  }

  /** Stops for something that a thread did not expect. Its message is made later. */
  synchronized void die(Throwable cause) {
    if (!hasFailed()) {
      death = cause;
    }
    stop();
  }

  /** A worker that went on without one of its threads would hold jobs that it never ends. */
  @Override
  public void uncaughtException(Thread thread, Throwable cause) {
    die(cause);
  }

  boolean isStopping() {
    return stopping;
  }

  boolean hasBeenStoppingFor(Duration time) {
    return stopping && System.nanoTime() - since >= time.toNanos();
  }

  boolean hasFailed() {
    return failure != null || death != null;
  }

  synchronized @Nullable RuntimeException failure() {
    if (failure == null && death != null) {
      failure =
          death instanceof DibsException refusal
              ? refusal
              : new IllegalStateException("a thread of the worker died: " + death, death);
    }
    return failure;
  }
}
