package dev.dibs.testing.process;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** Closes what the tests left open when their JVM exits, the newest first. */
public final class Cleanup {
  private static final Deque<AutoCloseable> OPEN = new ConcurrentLinkedDeque<>();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(Cleanup::closeAll, "test-cleanup"));
  }

  private Cleanup() {}

  /** The resource may have been closed by then, so closing it twice must be harmless. */
  public static <T extends AutoCloseable> T atExit(T resource) {
    OPEN.push(resource);
    return resource;
  }

  private static void closeAll() {
    for (AutoCloseable resource : OPEN) {
      try {
        resource.close();
      } catch (Exception e) {
        System.err.println("Could not close " + resource + ": " + e);
      }
    }
  }
}
