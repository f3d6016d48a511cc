package dev.dibs.client;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A middleware's {@code next}. A second call is a retry: it replays the steps of the first, and
 * replaces its effects and its snooze.
 */
final class Next<T> implements Callable<@Nullable Object> {
  private final Route.Call<T> inner;
  private final List<Job<T>> jobs;
  private final AtomicBoolean running = new AtomicBoolean();
  private final List<Runnable> takeBacks = new ArrayList<>();

  Next(Route.Call<T> inner, List<Job<T>> jobs) {
    this.inner = inner;
    this.jobs = jobs;
  }

  @Override
  public @Nullable Object call() throws Exception {
    if (!running.compareAndSet(false, true)) {
      throw new IllegalStateException("calls of next overlap: wait for the first");
    }
    takeBacks.forEach(Runnable::run);
    takeBacks.clear();
    List<Supplier<Runnable>> recordings = new ArrayList<>();
    for (Job<T> job : jobs) {
      takeBacks.add(job.underWay()::forgetSnooze);
      recordings.add(job.underWay().recording());
    }
    try {
      return inner.on(jobs);
    } finally {
      for (Supplier<Runnable> recording : recordings) {
        takeBacks.add(recording.get());
      }
      running.set(false);
    }
  }
}
