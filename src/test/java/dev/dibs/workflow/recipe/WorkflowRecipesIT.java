package dev.dibs.workflow.recipe;

import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.testing.Background;
import dev.dibs.testing.DocsPage;
import dev.dibs.testing.Shared;
import dev.dibs.testing.process.Program;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WorkflowRecipesIT {
  private static final String PAGE = "docs/guides/workflow-recipes.md";

  @Test
  void anOrderWaitsForPaymentAndIsUndoneAfterATimeout() {
    var page = Background.supply(() -> DocsPage.read(PAGE).section("An order").run());
    // The shared instances do not tick by themselves.
    eventually()
        .pollInterval(Duration.ofMillis(200))
        .until(
            () -> {
              Shared.b().call("tick");
              return page.isDone();
            });
    assertThat(page.join()).hasSize(13);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Map and reduce", "An approval"})
  void thePageShowsWhatHappens(String recipe) {
    assertThat(DocsPage.read(PAGE).section(recipe).run()).hasSizeGreaterThan(5);
  }

  @Test
  void aLongImportResumes() {
    Shared.database()
        .execute(
            Program.read(Path.of(PAGE))
                .replaceAll("(?s).*```sql\\R(create schema crm.*?)```.*", "$1"));
    assertThat(DocsPage.read(PAGE).section("A long import").run()).endsWith("2500|2500");
  }
}
