package dev.dibs.testing.process;

import static org.awaitility.Awaitility.await;

import dev.dibs.testing.Client;
import dev.dibs.testing.database.TestDatabase;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** A running server, in its own process. {@link Program} starts one with other settings. */
public final class Instance extends Client implements AutoCloseable {
  private static final Duration START_PATIENCE = Duration.ofMinutes(3);

  private final Process process;
  private final Path log;

  Instance(Process process, int port, Path log) {
    super(port);
    this.process = process;
    this.log = log;
  }

  /** Starts a ready server, with settings as names and values in turn. */
  public static Instance start(TestDatabase database, String... settings) {
    Program program = Program.on(database);
    for (int i = 0; i < settings.length; i += 2) {
      program.env(settings[i], settings[i + 1]);
    }
    return program.start();
  }

  public Instance awaitReady() {
    return awaitHealthy("/q/health/ready");
  }

  public Instance awaitLive() {
    return awaitHealthy("/q/health/live");
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** All that it has printed so far. */
  public String log() {
    return Program.read(log);
  }

  /** kill -9, of this process alone. */
  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  /** SIGSTOP. */
  public void freeze() {
    signal("STOP");
  }

  /** SIGCONT. */
  public void thaw() {
    signal("CONT");
  }

  /** SIGTERM, without waiting for the exit. */
  public void terminate() {
    process.destroy();
  }

  /** Stops it gracefully and returns its exit code. */
  public int stop() {
    terminate();
    return awaitExit();
  }

  public int awaitExit() {
    process.onExit().completeOnTimeout(process, 2, TimeUnit.MINUTES).join();
    if (process.isAlive()) {
      throw new AssertionError("the server is still running:\n" + log());
    }
    return process.exitValue();
  }

  /** Kills it and any process that it started. */
  @Override
  public void close() {
    Program.destroyTree(process);
  }

  private Instance awaitHealthy(String path) {
    await(path + " (see " + log + ")")
        .atMost(START_PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .until(() -> answers(path));
    return this;
  }

  private boolean answers(String path) {
    if (!process.isAlive()) {
      throw new AssertionError("the server exited with " + process.exitValue() + ":\n" + log());
    }
    try {
      return get(path).status() == 200;
    } catch (UncheckedIOException notListeningYet) {
      return false;
    }
  }

  private void signal(String name) {
    Process kill = Program.spawn(new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid()));
    if (kill.onExit().join().exitValue() != 0) {
      throw new AssertionError("could not send SIG" + name + " to " + pid());
    }
  }
}
