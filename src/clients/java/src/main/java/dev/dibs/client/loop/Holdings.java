package dev.dibs.client.loop;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The jobs that a worker holds, and the room that it has for more. Each is ready, running, or
 * finished and not yet reported. Room is reserved before a call asks for it, so that calls that
 * overlap cannot overfill the worker.
 */
final class Holdings {
  /**
   * Room set aside for one call.
   *
   * @param jobs how many it may claim
   * @param completing how many of the held jobs it completes
   * @param wasIdle whether nothing at all was held or on its way
   */
  record Room(int jobs, int completing, boolean wasIdle) {}

  private final int concurrency;
  private final Prefetch prefetch;
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition roomMade = lock.newCondition();
  private final Condition worthALook = lock.newCondition();
  private final Set<HeldJob> held = new LinkedHashSet<>();
  private final Deque<HeldJob> ready = new ArrayDeque<>();
  private int running;
  private int reserved;
  private int completing;
  private boolean closed;

  Holdings(Settings settings) {
    concurrency = settings.concurrency();
    prefetch = new Prefetch(concurrency, settings.prefetch());
  }

  /** Waits for free slots, and reserves them. Returns null once the worker is stopping. */
  @Nullable Room awaitFreeSlots() {
    lock.lock();
    try {
      while (!closed && freeSlots() <= 0) {
        roomMade.awaitUninterruptibly();
      }
      return closed ? null : reserve(freeSlots(), 0);
    } finally {
      lock.unlock();
    }
  }

  /** Reserves the room that there will be once so many jobs have been completed. */
  Room reserveAfterCompleting(int jobs) {
    return locked(() -> reserve(closed ? 0 : Math.max(0, room() + jobs), jobs));
  }

  /**
   * Ends a reservation: the reported jobs go, and the claimed ones come. {@code telling} is whether
   * a short claim shows that fetching ahead is not worth it.
   */
  void settle(Room room, List<HeldJob> reported, List<HeldJob> claimed, boolean telling) {
    change(
        () -> {
          boolean wasEmpty = held.isEmpty();
          reserved -= room.jobs();
          completing -= room.completing();
          reported.forEach(held::remove);
          held.addAll(claimed);
          ready.addAll(claimed);
          if (telling && claimed.size() < room.jobs()) {
            prefetch.cameShort(claimed.size());
          }
          if (closed || (wasEmpty && !held.isEmpty())) {
            worthALook.signal();
          }
          if (freeSlots() > 0) {
            roomMade.signal();
          }
        });
  }

  void forget(HeldJob job) {
    settle(new Room(0, 0, false), List.of(job), List.of(), false);
  }

  /** Gives a slot to the first ready job, if there is one of each. */
  @Nullable HeldJob start() {
    lock.lock();
    try {
      if (closed || running == concurrency || ready.isEmpty()) {
        return null;
      }
      running++;
      return ready.remove();
    } finally {
      lock.unlock();
    }
  }

  /** Frees a slot, and gives it to the first ready job if there is one. */
  @Nullable HeldJob finishAndStart(Duration took) {
    lock.lock();
    try {
      running--;
      prefetch.finished(took);
      return start();
    } finally {
      lock.unlock();
    }
  }

  /** Removes the ready jobs that have waited this long, or all once the worker is stopping. */
  List<HeldJob> takeUnbegun(Duration age) {
    return locked(
        () -> {
          List<HeldJob> taken = new ArrayList<>();
          while (!ready.isEmpty() && (closed || ready.element().heldFor().compareTo(age) >= 0)) {
            taken.add(ready.remove());
            prefetch.cameShort(0);
          }
          return taken;
        });
  }

  List<HeldJob> all() {
    return locked(() -> List.copyOf(held));
  }

  boolean hasReady() {
    return locked(() -> !ready.isEmpty());
  }

  boolean isIdle() {
    return locked(() -> held.isEmpty() && reserved == 0);
  }

  void close() {
    change(
        () -> {
          closed = true;
          roomMade.signal();
          worthALook.signal();
        });
  }

  /** Waits for the shorter time if there is anything to watch over, else up to the longer. */
  void awaitLook(Duration whenBusy, Duration whenIdle) throws InterruptedException {
    lock.lock();
    try {
      awaitOnce(worthALook, held.isEmpty() && !closed ? whenIdle : whenBusy);
    } finally {
      lock.unlock();
    }
  }

  /** After an empty claim: waits for the time, or less if a job's end may have made work. */
  void awaitChange(Room room, Duration time) throws InterruptedException {
    lock.lock();
    try {
      if (!closed && (room.wasIdle() || !held.isEmpty())) {
        awaitOnce(roomMade, time);
      }
    } finally {
      lock.unlock();
    }
  }

  @SuppressWarnings("WaitNotInLoop") // Its callers look at the state afresh, however early it ends.
  private static void awaitOnce(Condition condition, Duration time) throws InterruptedException {
    condition.await(time.toMillis(), TimeUnit.MILLISECONDS);
  }

  private Room reserve(int jobs, int completed) {
    Room room =
        new Room(Math.min(jobs, Settings.MOST_JOBS), completed, held.isEmpty() && reserved == 0);
    reserved += room.jobs();
    completing += completed;
    return room;
  }

  private int room() {
    return concurrency + prefetch.jobs() - (held.size() - completing) - reserved;
  }

  /** A plain claim may wait for long, so it asks for no jobs that could not start at once. */
  private int freeSlots() {
    return Math.min(room(), concurrency - running - ready.size() - reserved);
  }

  private void change(Runnable action) {
    lock.lock();
    try {
      action.run();
    } finally {
      lock.unlock();
    }
  }

  private <V> V locked(Supplier<V> action) {
    lock.lock();
    try {
      return action.get();
    } finally {
      lock.unlock();
    }
  }
}
