package dev.dibs.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A database that this build has just made, once for the whole run. Tests commit nothing to it. */
public final class NewDatabase {
  private static @Nullable TestDatabase database;

  private NewDatabase() {}

  public static synchronized TestDatabase get() {
    if (database == null) {
      TestDatabase empty = TestDatabase.create();
      Program.Run migrate = Program.on(empty).run("migrate");
      assertThat(migrate.exitCode()).as("%s", migrate).isZero();
      database = empty;
    }
    return database;
  }

  /** Asserts the same tables, and the same text, settings and grants of each function and view. */
  static void assertSameSchema(TestDatabase upgraded) throws IOException {
    List<String> expected = definitions(get());
    List<String> actual = definitions(upgraded);
    assertThat(actual.stream().filter(fact -> !expected.contains(fact)))
        .as("only in the upgraded database: drop it in a migration")
        .isEmpty();
    assertThat(expected.stream().filter(fact -> !actual.contains(fact)))
        .as("only in a new database")
        .isEmpty();
    assertThat(actual).isEqualTo(expected);
  }

  private static List<String> definitions(TestDatabase of) throws IOException {
    List<String> facts = new ArrayList<>();
    for (String query : List.of("describe.sql", "bodies.sql")) {
      facts.addAll(of.column(Scripts.read(Scripts.RECORDS.resolve(query))));
    }
    return facts;
  }
}
