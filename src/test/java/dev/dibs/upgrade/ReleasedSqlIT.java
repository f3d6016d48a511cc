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
    assertThat(current).containsAll(released);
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
