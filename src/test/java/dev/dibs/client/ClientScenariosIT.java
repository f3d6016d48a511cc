package dev.dibs.client;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Ports;
import dev.dibs.testing.process.Program;
import java.io.File;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Starts the suite in src/clients/scenarios, which drives all three libraries' workers. */
class ClientScenariosIT {
  private static final String KEY = "a-key-for-the-client-scenarios";

  @BeforeAll
  static void requireNodeAndPython() {
    if (!hasTools()) {
      String message =
          "Left out: the client libraries' scenarios, which need Python 3.10, Node.js 20 and"
              + " `npm ci --prefix src/clients/typescript`";
      assertThat(System.getenv("DIBS_TEST_TOOLS")).as(message).isNotEqualTo("required");
      System.out.println(message);
      Assumptions.abort(message);
    }
  }

  @Test
  void theTypesAndMethodsAreThoseOfTheOpenApiDocument() {
    succeed(Map.of(), "node", "src/clients/generate.mjs", "--check");
  }

  @Test
  void everyWorkerPassesEveryScenario() {
    succeed(Map.of(), "npm", "run", "build", "--prefix", "src/clients/typescript");
    String pushPort = Integer.toString(Ports.free());
    try (TestDatabase database = TestDatabase.create();
        Instance instance =
            Program.on(database)
                .env("DIBS_API_KEYS", KEY + ":admin")
                .env("DIBS_PUSH_ALLOW", "http://127.0.0.1:" + pushPort + "/")
                .env("DIBS_TICK", "1s")
                .start()) {
      Map<String, String> environment =
          Map.ofEntries(
              Map.entry("DIBS_URL", instance.url()),
              Map.entry("DIBS_API_KEY", KEY),
              Map.entry("DIBS_PUSH_PORT", pushPort),
              Map.entry("DIBS_CLIENT_CLASSPATH", classPath()),
              Map.entry("JAVA_HOME", System.getProperty("java.home")));
      assertThat(
              succeed(environment, "node", "--test-reporter=tap", "src/clients/scenarios/run.js"))
          .contains("- java: ", "- typescript: ", "- python: ", "# fail 0");
    }
  }

  /** The client and Jackson alone, as an application would have them. */
  private static String classPath() {
    return Stream.of(Dibs.class, ObjectMapper.class, JsonParser.class, JsonProperty.class)
        .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
        .map(location -> Path.of(URI.create(location.toString())).toString())
        .collect(Collectors.joining(File.pathSeparator));
  }

  private static boolean hasTools() {
    String oldNode = "process.exit(Number(parseInt(process.versions.node) < 20))";
    String oldPython = "import sys; sys.exit(sys.version_info < (3, 10))";
    try {
      return Files.exists(Path.of("src/clients/typescript/node_modules/typescript"))
          && run(Map.of(), "node", "-e", oldNode).exitCode() == 0
          && run(Map.of(), "python3", "-c", oldPython).exitCode() == 0;
    } catch (UncheckedIOException notInstalled) {
      return false;
    }
  }

  private static String succeed(Map<String, String> environment, String... command) {
    Program.Run run = run(environment, command);
    assertThat(run.exitCode()).as(run.out()).isZero();
    return run.out();
  }

  private static Program.Run run(Map<String, String> environment, String... command) {
    Path output = Program.newFolder("scenarios-").resolve("output.log");
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile());
    builder.environment().putAll(environment);
    Process ended = Program.spawn(builder).onExit().orTimeout(8, TimeUnit.MINUTES).join();
    return new Program.Run(ended.exitValue(), Program.read(output), "");
  }
}
