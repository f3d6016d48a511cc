package dev.dibs.client.handler;

import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.client.Dibs;
import dev.dibs.testing.DocsPage;
import dev.dibs.testing.Shared;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the programs of the recipes. */
class HandlerRecipesIT {
  private static final String PAGE = "docs/guides/recipes.md";

  private final Dibs dibs = Dibs.builder().url(Shared.a().url()).build();
  @TempDir Path folder;

  @Test
  void rowsAreLookedUpInBatches() throws IOException {
    DocsPage.read(PAGE).section("333 rows").run();

    List<String> printed =
        run(
            source("Lookups"),
            () -> {
              var counts = dibs.getQueue("lookups").counts();
              return counts.completed() == 699 && counts.failed() == 1;
            });

    assertThat(printed).containsExactly("333 rows", "333 rows", "34 rows");
  }

  @Test
  void aReminderFollowsOneWelcome() throws IOException {
    String id = dibs.queue("onboarding", String.class).enqueue("Ada").id();
    String shortened = source("Reminders").replace("ofDays(1)", "ofSeconds(1)");

    List<String> printed = run(shortened, () -> dibs.getJob(id).state().name().equals("COMPLETED"));

    assertThat(printed).containsExactly("Welcome, Ada", "Still there, Ada?");
    assertThat(dibs.getJob(id).attempt()).isEqualTo(1);
  }

  private static String source(String name) {
    String page = Program.read(Path.of(PAGE));
    int start = page.indexOf("// " + name + ".java");
    return page.substring(start, page.indexOf("```", start));
  }

  private List<String> run(String source, BooleanSupplier done) throws IOException {
    Path output = folder.resolve("output.log");
    ProcessBuilder builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Files.writeString(folder.resolve("Recipe.java"), source).toString())
            .redirectError(Program.newFolder("recipe-").resolve("errors.log").toFile())
            .redirectOutput(output.toFile());
    builder.environment().put("DIBS_URL", Shared.a().url());
    Process process = Program.spawn(builder);
    try {
      eventually().until(done::getAsBoolean);
    } finally {
      process.destroyForcibly();
    }
    return Files.readAllLines(output);
  }
}
