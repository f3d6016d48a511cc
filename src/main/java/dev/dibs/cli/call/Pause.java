package dev.dibs.cli.call;

import dev.dibs.cli.output.Exit;
import dev.dibs.cli.output.Failure;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Waiting. Nothing interrupts a command's threads on purpose, so an interrupt ends the command. */
public final class Pause {
  private Pause() {}

  public static void sleep(Duration time) {
    try {
      TimeUnit.MILLISECONDS.sleep(time.toMillis());
    } catch (InterruptedException e) {
      throw interrupted();
    }
  }

  /** Returns whether the signal came within the time. */
  public static boolean until(CountDownLatch signal, Duration time) {
    try {
      return signal.await(time.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      throw interrupted();
    }
  }

  public static Failure interrupted() {
    Thread.currentThread().interrupt();
    return new Failure(Exit.REFUSED, "interrupted");
  }
}
