package dev.dibs.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.testing.DocsPage;
import dev.dibs.testing.Shared;
import org.junit.jupiter.api.Test;

class LedgerDocsIT {
  @Test
  void thePageShowsWhatItsCommandsPrint() {
    DocsPage.read("docs/guides/ledger.md").run();
    assertThat(new Account(Shared.a(), "savings").mismatches()).isEmpty();
  }
}
