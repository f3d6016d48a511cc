package dev.dibs.testing.process;

import dev.dibs.testing.database.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Assumptions;

/**
 * The last release: the jar or binary that {@code dibs.released} names, or that .ci/released made.
 */
public record ReleasedProgram(Path path) {
  /** Skips the calling test where there is none, in CI too: a shallow clone cannot build it. */
  public static ReleasedProgram require(String forWhat) {
    Path path = Path.of(System.getProperty("dibs.released", "target/released/dibs.jar"));
    if (!Files.isRegularFile(path)) {
      String message = "Left out: " + forWhat + ", which needs " + path + " from .ci/released";
      System.out.println(message);
      Assumptions.abort(message);
    }
    return new ReleasedProgram(path.toAbsolutePath());
  }

  /** Starts a server and waits until it is ready. */
  public Instance start(TestDatabase database, Map<String, String> settings) {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    int port = Ports.free();
    Path log = Program.newFolder("released-" + port + "-").resolve("output.log");
    ProcessBuilder builder = Program.on(database).env("PORT", Integer.toString(port)).builder();
    builder.environment().putAll(settings);
    builder
        .command(
            path.toString().endsWith(".jar")
                ? List.of(
                    java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", path.toString())
                : List.of(path.toString()))
        .redirectErrorStream(true)
        .redirectOutput(log.toFile());
    return Cleanup.atExit(new Instance(Program.spawn(builder), port, log)).awaitReady();
  }
}
