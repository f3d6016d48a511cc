package dev.dibs.cli.process;

import dev.dibs.cli.call.Pause;
import dev.dibs.cli.output.Failure;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** Whether a worker has been told to stop, since when, and why. */
final class StopSignal {
  private final CountDownLatch ending = new CountDownLatch(1);
  private long endingSinceNanos;
  private @Nullable Failure failure;

  synchronized void end() {
    if (!isEnding()) {
      endingSinceNanos = System.nanoTime();
      ending.countDown();
    }
  }

  /** Ends it for a reason that the worker reports as it exits. The first reason stands. */
  synchronized void fail(Failure cause) {
    if (failure == null) {
      failure = cause;
    }
    end();
  }

  boolean isEnding() {
    return ending.getCount() == 0;
  }

  synchronized boolean hasBeenEndingFor(Duration time) {
    return isEnding() && System.nanoTime() - endingSinceNanos >= time.toNanos();
  }

  /** Waits for the time, or less if it is ending, and returns whether it is. */
  boolean awaitEnding(Duration time) {
    return Pause.until(ending, time);
  }

  synchronized @Nullable Failure failure() {
    return failure;
  }
}
