package dev.dibs.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs each line of the recipes in a shell. A line's comment is something that it must print. */
class RecipesIT {
  // The ledger's guide posts to the same account as a recipe does, on the shared instances.
  @AutoClose private static final TestDatabase DATABASE = TestDatabase.create();

  @AutoClose private static final Instance SERVER = Instance.start(DATABASE, "DIBS_TICK", "off");

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"docs/reference/cli.md", "docs/guides/import.md"})
  void aRecipeDoesWhatItsPageSays(String page) throws Exception {
    String recipe = Files.readString(Path.of(page)).split("\n## Recipe")[1].split("\n## ")[0];
    if (recipe.contains("```csv")) {
      Files.writeString(folder.resolve("broker.csv"), block(recipe, "csv"));
    }
    List<String> lines = block(recipe, "sh").lines().toList();
    assertThat(lines).anyMatch(line -> line.contains(" # "));
    for (String line : lines) {
      String[] commandAndOutput = (line + " # ").split(" # ", -1);
      ProcessBuilder builder = new Dibs(SERVER).program().in(folder).builder();
      String script = "\"$@\" " + commandAndOutput[0].substring("dibs ".length());
      builder.command().addAll(0, List.of("sh", "-c", script, "sh"));
      Path log = folder.resolve("output");
      builder.redirectErrorStream(true).redirectOutput(log.toFile());
      try (var command = new Dibs.Started(Program.spawn(builder), log)) {
        assertThat(command.awaitExit()).as("%s: %s", line, command.output()).isZero();
        assertThat(command.output()).as(line).contains(commandAndOutput[1]);
      }
    }
  }

  private static String block(String markdown, String language) {
    return markdown.split("```" + language + "\n")[1].split("```")[0];
  }
}
