package dev.dibs.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** The functions and columns that the last release's manual offered to SQL callers. */
class ReleasedSqlIT {
  private final List<String> current = NewDatabase.get().column(Released.offered("interface.sql"));
  private final List<String> released = Released.offeredLines("sql.txt");

  @Test
  void eachKeepsItsNameArgumentsAndResult() {
    assertThat(released.stream().filter(fact -> !current.contains(fact)))
        .as("gone or changed")
        .isEmpty();
  }

  /**
   * An instance of revision 2 looks at the revision only when it is probed or finds a function
   * gone. Until then it would misread these or send them the wrong encoding. Its tick calls the
   * last.
   */
  @Test
  void whatARunningInstanceOfRevisionTwoWouldMisuseIsGone() {
    assertThat(current)
        .map(fact -> fact.split(" ", 3)[1])
        .contains("enqueue")
        .doesNotContain(
            "claim_next",
            "complete_together",
            "complete_with_effects",
            "apply_effects",
            "reap_claims");
  }

  /** Callers leave their arguments' types to PostgreSQL, which must have no choice. */
  @Test
  void noFunctionIsOverloaded() {
    for (String fact : released.stream().filter(f -> f.contains(" returns ")).toList()) {
      String start = fact.substring(0, fact.indexOf(" returns ")) + " returns ";
      assertThat(current).filteredOn(now -> now.startsWith(start)).hasSize(1);
    }
  }
}
