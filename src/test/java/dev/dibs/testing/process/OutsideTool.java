package dev.dibs.testing.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Assumptions;

/**
 * A program that some tests need beyond the JDK. Where it is missing the test says so and is
 * skipped; with DIBS_TEST_TOOLS=required, as in CI, it fails.
 */
public enum OutsideTool {
  NODE(
      "Node.js 20 and `npm ci --prefix src/test/tools`",
      "node",
      "-e",
      "require('./src/test/tools/node_modules/cloudevents')"),
  PYTHON(
      "python3 with aws-sam-translator and pyyaml", "python3", "-c", "import samtranslator, yaml"),
  COMPOSE("docker-compose", "docker-compose", "version");

  private final String needs;
  private final String[] probe;

  OutsideTool(String needs, String... probe) {
    this.needs = needs;
    this.probe = probe;
  }

  /** Skips the calling test, or fails it, unless the tool is installed. */
  public OutsideTool require(String forWhat) {
    if (!isInstalled()) {
      String message = "Left out: " + forWhat + ", which needs " + needs;
      assertThat(System.getenv("DIBS_TEST_TOOLS")).as(message).isNotEqualTo("required");
      System.out.println(message);
      Assumptions.abort(message);
    }
    return this;
  }

  /** Runs it in the project's root. */
  public Program.Run run(String... arguments) {
    return run(Map.of(), arguments);
  }

  public Program.Run run(Map<String, String> environment, String... arguments) {
    List<String> command = new ArrayList<>(List.of(probe[0]));
    command.addAll(List.of(arguments));
    return execute(command, environment);
  }

  private boolean isInstalled() {
    try {
      return execute(List.of(probe), Map.of()).exitCode() == 0;
    } catch (UncheckedIOException e) {
      if (e.getCause().getMessage().startsWith("Cannot run program")) {
        return false;
      }
      throw e;
    }
  }

  private static Program.Run execute(List<String> command, Map<String, String> environment) {
    Path folder = Program.newFolder("tool-");
    Path out = folder.resolve("out");
    Path err = folder.resolve("err");
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectOutput(out.toFile()).redirectError(err.toFile());
    builder.environment().putAll(environment);
    int exitCode =
        Program.spawn(builder).onExit().orTimeout(2, TimeUnit.MINUTES).join().exitValue();
    return new Program.Run(exitCode, Program.read(out), Program.read(err));
  }
}
