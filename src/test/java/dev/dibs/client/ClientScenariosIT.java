package dev.dibs.client;

import static dev.dibs.client.ScriptTools.succeed;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Ports;
import dev.dibs.testing.process.Program;
import java.io.File;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.postgresql.Driver;

/** Starts the suite in src/clients/scenarios, which drives all three libraries' workers. */
class ClientScenariosIT {
  private static final String KEY = "a-key-for-the-client-scenarios";

  @BeforeAll
  static void requireNodeAndPython() {
    Assumptions.assumeTrue(ScriptTools.arePresentFor("the client libraries' scenarios", "psycopg"));
  }

  @Test
  void theTypesAndMethodsAreThoseOfTheOpenApiDocument() {
    succeed(Map.of(), "node", "src/clients/generate.mjs", "--check");
  }

  @Test
  void everyWorkerPassesEveryScenario() {
    ScriptTools.buildTypeScript();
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
              Map.entry("DATABASE_URL", database.url()),
              Map.entry("DIBS_PUSH_PORT", pushPort),
              Map.entry("DIBS_CLIENT_CLASSPATH", classPath()),
              Map.entry("JAVA_HOME", System.getProperty("java.home")));
      // This reporter ends with the failures, where a log that is cut short still has them.
      assertThat(
              succeed(environment, "node", "--test-reporter=spec", "src/clients/scenarios/run.js"))
          .contains(" java: ", " typescript: ", " python: ", " fail 0");
    }
  }

  /** The client, Jackson and the driver alone, as an application would have them. */
  private static String classPath() {
    return Stream.of(
            Dibs.class,
            ObjectMapper.class,
            JsonParser.class,
            JsonProperty.class,
            JavaTimeModule.class,
            Driver.class)
        .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
        .map(location -> Path.of(URI.create(location.toString())).toString())
        .collect(Collectors.joining(File.pathSeparator));
  }
}
