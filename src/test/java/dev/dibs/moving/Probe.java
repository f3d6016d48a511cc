package dev.dibs.moving;

import static dev.dibs.testing.Waits.eventually;

import dev.dibs.testing.Background;
import dev.dibs.testing.Client;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Writes through one instance again and again, and times the longest gap between two successes. */
final class Probe implements AutoCloseable {
  private final AtomicInteger successes = new AtomicInteger();
  private final CompletableFuture<Duration> longest;
  private volatile boolean stopping;

  Probe(Client instance) {
    longest = Background.supply(() -> write(instance));
    awaitSuccesses();
  }

  /** Stops, once writes have succeeded again. */
  Duration longestPause() {
    awaitSuccesses();
    close();
    return longest.join();
  }

  private void awaitSuccesses() {
    int before = successes.get();
    eventually().until(() -> successes.get() > before + 1);
  }

  private Duration write(Client instance) {
    long last = System.nanoTime();
    long gap = 0;
    while (!stopping) {
      // In a group, so that it leaves a row in the one table that has no key.
      if (instance.send("enqueue", "queue", "probe", "group", "g").status() == 200) {
        long now = System.nanoTime();
        gap = successes.getAndIncrement() == 0 ? 0 : Math.max(gap, now - last);
        last = now;
      }
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
    }
    return Duration.ofNanos(gap);
  }

  @Override
  public void close() {
    stopping = true;
  }
}
