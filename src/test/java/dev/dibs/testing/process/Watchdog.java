package dev.dibs.testing.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Kills the tests' processes if their JVM dies without running its shutdown hooks. A shell keeps
 * the latest list of process ids that it was sent, and acts when its input closes.
 */
final class Watchdog {
  private static final String SCRIPT =
      "trap '' HUP INT TERM; while read -r line; do living=$line; done; kill -9 $living";
  private static final Set<String> LIVING = new TreeSet<>();
  private static @Nullable Process shell;

  private Watchdog() {}

  static synchronized void watch(Process process) {
    String pid = Long.toString(process.pid());
    LIVING.add(pid);
    report();
    var unused = process.onExit().thenRun(() -> forget(pid));
  }

  private static synchronized void forget(String pid) {
    LIVING.remove(pid);
    report();
  }

  private static void report() {
    try {
      if (shell == null) {
        shell =
            new ProcessBuilder("sh", "-c", SCRIPT)
                .redirectOutput(Redirect.DISCARD)
                .redirectError(Redirect.DISCARD)
                .start();
      }
      shell.getOutputStream().write((String.join(" ", LIVING) + "\n").getBytes(UTF_8));
      shell.getOutputStream().flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
