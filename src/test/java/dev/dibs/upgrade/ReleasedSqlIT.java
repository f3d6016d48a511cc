package dev.dibs.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** The functions and columns that an instance of revision 1 uses, or that its docs offered. */
class ReleasedSqlIT {
  private final List<String> current = NewDatabase.get().column(Released.text("interface.sql"));
  private final List<String> released = Released.lines("sql.txt");

  @Test
  void eachKeepsItsNameArgumentsAndResult() {
    assertThat(released.stream().filter(fact -> !current.contains(fact)))
        .as("gone or changed: give the new function another name, and keep this in db/released")
        .isEmpty();
  }

  /** The released build leaves its arguments' types to PostgreSQL, which must have no choice. */
  @Test
  void noFunctionIsOverloaded() {
    for (String function : released.stream().filter(f -> f.startsWith("function ")).toList()) {
      String name = function.substring(0, function.indexOf('(') + 1);
      assertThat(current).filteredOn(fact -> fact.startsWith(name)).hasSize(1);
    }
  }
}
