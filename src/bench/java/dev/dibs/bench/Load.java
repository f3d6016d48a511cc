package dev.dibs.bench;

import java.util.Arrays;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** Threads, clocks and checks that every scenario uses. */
public final class Load {
  public interface Task {
    void run(int index) throws Exception;
  }

  private Load() {}

  /** Runs the task once on each of so many threads. The first failure interrupts the rest. */
  public static void inParallel(int threads, Task task) throws Exception {
    var pool = Executors.newFixedThreadPool(threads);
    var finished = new ExecutorCompletionService<Integer>(pool);
    try {
      for (int i = 0; i < threads; i++) {
        int index = i;
        finished.submit(
            () -> {
              task.run(index);
              return index;
            });
      }
      for (int i = 0; i < threads; i++) {
        finished.take().get();
      }
    } finally {
      pool.shutdownNow();
    }
  }

  /** Takes up to {@code most} from what is left, and returns how many that was. */
  public static int take(AtomicInteger left, int most) {
    return Math.min(most, left.getAndUpdate(it -> Math.max(0, it - most)));
  }

  public static double secondsSince(long nanos) {
    return (System.nanoTime() - nanos) / 1e9;
  }

  /** The nearest-rank percentile. */
  public static double percentile(double[] values, int percent) {
    double[] sorted = Arrays.stream(values).sorted().toArray();
    return sorted[(int) Math.ceil(sorted.length * percent / 100.0) - 1];
  }

  public static void expect(String what, long expected, long found) {
    if (expected != found) {
      throw new IllegalStateException(what + ": expected " + expected + ", found " + found);
    }
  }
}
