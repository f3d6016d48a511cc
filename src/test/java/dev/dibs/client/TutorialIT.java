package dev.dibs.client;

import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

/** Follows the tutorial with its own programs, and expects the output that it shows. */
class TutorialIT {
  private final Path folder = Program.newFolder("tutorial-");
  private final Path output = folder.resolve("output");

  @Test
  void theCustomerIsChargedOnce() throws Exception {
    Assumptions.assumeTrue(ScriptTools.arePresentFor("the tutorial"));
    for (String code : blocks("python")) {
      Files.writeString(folder.resolve(code.substring(2, code.indexOf('\n'))), code);
    }
    try (TestDatabase database = TestDatabase.create();
        Instance dibs = Program.on(database).start()) {
      for (String expected : List.of("created\n", "already there\n")) {
        assertThat(python("order.py", dibs).waitFor()).isZero();
        assertThat(Program.read(output)).isEqualTo(expected);
      }
      for (String shown : blocks("text")) {
        Process worker = python("worker.py", dibs);
        eventually().untilAsserted(() -> assertThat(Program.read(output)).isEqualTo(shown));
        worker.destroyForcibly().waitFor();
      }
      assertThat(dibs.call("list-jobs", "queue", "receipts").get("jobs")).hasSize(1);
    }
  }

  private Process python(String file, Instance dibs) {
    ProcessBuilder builder =
        new ProcessBuilder("python3", "-B", file)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    builder.environment().put("DIBS_URL", dibs.url());
    builder
        .environment()
        .put("PYTHONPATH", Path.of("src/clients/python/src").toAbsolutePath().toString());
    return Program.spawn(builder);
  }

  private static List<String> blocks(String language) throws IOException {
    return Pattern.compile("^```" + language + "\n(.*?)^```$", Pattern.MULTILINE | Pattern.DOTALL)
        .matcher(Files.readString(Path.of("docs/start/tutorial.md")))
        .results()
        .map(block -> block.group(1))
        .toList();
  }
}
