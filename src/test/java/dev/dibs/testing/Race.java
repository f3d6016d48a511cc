package dev.dibs.testing;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionService;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Runs callers on threads of their own, all released at the same moment. */
public final class Race {
  /** One caller, given its index. */
  public interface Caller<T> {
    T call(int index) throws Exception;
  }

  /** One caller that has no result. */
  public interface Action {
    void run(int index) throws Exception;
  }

  private Race() {}

  /** Returns each caller's result, by index. Fails if any caller does. */
  public static <T> List<T> of(int callers, Caller<T> caller) {
    CyclicBarrier gate = new CyclicBarrier(callers);
    ExecutorService threads = Executors.newFixedThreadPool(callers);
    try {
      CompletionService<T> endings = new ExecutorCompletionService<>(threads);
      List<Future<T>> running = new ArrayList<>();
      for (int i = 0; i < callers; i++) {
        int index = i;
        running.add(
            endings.submit(
                () -> {
                  gate.await();
                  return caller.call(index);
                }));
      }
      // In the order that they end, since the others may wait for ever on one that has failed.
      for (int i = 0; i < callers; i++) {
        Future<T> ended = endings.poll(5, TimeUnit.MINUTES);
        if (ended == null) {
          throw new AssertionError("a caller never finished");
        }
        ended.get();
      }
      List<T> results = new ArrayList<>();
      for (Future<T> one : running) {
        results.add(one.get());
      }
      return results;
    } catch (ExecutionException e) {
      throw new AssertionError("a caller failed: " + e.getCause(), e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    } finally {
      threads.shutdownNow();
    }
  }

  public static void run(int callers, Action action) {
    of(
        callers,
        index -> {
          action.run(index);
          return index;
        });
  }
}
