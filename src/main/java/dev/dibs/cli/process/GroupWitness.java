package dev.dibs.cli.process;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a signal went to the worker's whole process group, as Ctrl-C does. The commands
 * then got it too, and their exit codes say nothing of their jobs. Java learns neither whom a
 * signal was for, nor of the signal itself before a command can have exited on it. So a {@code cat}
 * stands in the group, and once it has been signalled it cannot echo.
 */
final class GroupWitness implements AutoCloseable {
  private @Nullable Process cat;

  /** Starts afresh. Where there is no cat, no signal is ever seen. */
  synchronized void watch() {
    close();
    try {
      cat = new ProcessBuilder("cat").redirectError(ProcessBuilder.Redirect.DISCARD).start();
      if (sawSignal()) {
        close();
      }
    } catch (IOException noCat) {
      cat = null;
    }
  }

  synchronized boolean sawSignal() {
    if (cat == null) {
      return false;
    }
    try {
      cat.getOutputStream().write('\n');
      cat.getOutputStream().flush();
      return cat.getInputStream().read() < 0;
    } catch (IOException dead) {
      return true;
    }
  }

  @Override
  public synchronized void close() {
    if (cat != null) {
      cat.destroyForcibly();
      cat = null;
    }
  }
}
