package dev.dibs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dibs.testing.DocsPage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DocsIT {
  @ParameterizedTest
  @ValueSource(strings = {"README.md", "docs/guides/recipes.md", "docs/reference/managing-jobs.md"})
  void aPagesCommandsGiveTheOutputShown(String page) {
    assertThat(DocsPage.read(page).run()).hasSizeGreaterThanOrEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"docs/reference/calls.md", "docs/reference/jobs.md"})
  void aReferencePagesExamplesGiveTheOutputShown(String page) {
    assertThat(DocsPage.read(page).run()).isNotEmpty();
  }

  @Test
  void aPageThatShowsTheWrongOutputFails() {
    DocsPage page =
        DocsPage.of(
            """
            ```console
            $ curl localhost:8080/enqueue -d '{"queue": "wrongly-documented"}'
            {"state": "running"}
            ```
            """);
    assertThatThrownBy(page::run).hasMessageContaining("the page shows state");
  }
}
