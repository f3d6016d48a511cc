package dev.dibs.client.wire;

import java.lang.Thread.UncaughtExceptionHandler;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Threads that never keep the JVM alive. */
public final class Threads {
  private Threads() {}

  /** A pool that grows as needed, and whose threads end when they are idle. */
  public static ExecutorService unbounded(String name) {
    return Executors.newCachedThreadPool(daemons(name, null));
  }

  /** The handler hears of each thread that dies; with null, the JVM's own does. */
  public static ThreadFactory daemons(String name, @Nullable UncaughtExceptionHandler onDeath) {
    AtomicInteger count = new AtomicInteger();
    return task -> {
      Thread thread = new Thread(task, name + "-" + count.incrementAndGet());
      thread.setDaemon(true);
      thread.setUncaughtExceptionHandler(onDeath);
      return thread;
    };
  }
}
