package dev.dibs.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.db.schema.Schema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * An instance migrates only when its revision is above the database's, so a changed script with the
 * same revision would never reach a database that exists. Each revision has a file of its scripts'
 * checksums, which is written once and never again.
 */
class SchemaRevisionTest {
  @BeforeAll
  static void recordANewRevisionWhenAsked() throws IOException {
    if (Scripts.writing() && !Files.exists(fileOf(Schema.REVISION))) {
      Files.write(
          fileOf(Schema.REVISION),
          Scripts.checksums().entrySet().stream()
              .map(script -> script.getValue() + "  " + script.getKey())
              .toList());
    }
  }

  @Test
  void noScriptChangesWithoutANewRevision() throws IOException {
    assertThat(Scripts.checksums())
        .as("SQL changed: raise Schema.REVISION, then run the tests with -Ddibs.schema.write")
        .containsExactlyInAnyOrderEntriesOf(recorded(Schema.REVISION));
    assertThat(fileOf(Schema.REVISION + 1)).as("Schema.REVISION never goes down").doesNotExist();
  }

  @Test
  void aReleasedMigrationIsNeverEditedRenamedOrRemoved() throws IOException {
    Map<String, String> current = Scripts.checksums();
    for (int revision = 1; revision <= Schema.REVISION; revision++) {
      Map<String, String> released = recorded(revision);
      released.keySet().removeIf(script -> !Scripts.isMigration(script));
      assertThat(current)
          .as("revision %d has run these migrations: put the change in a new one", revision)
          .containsAllEntriesOf(released);
    }
  }

  private static Map<String, String> recorded(int revision) throws IOException {
    assertThat(fileOf(revision)).as("record a new revision with -Ddibs.schema.write").exists();
    Map<String, String> checksums = new TreeMap<>();
    for (String line : Files.readAllLines(fileOf(revision))) {
      String[] checksumAndName = line.split(" +", 2);
      checksums.put(checksumAndName[1], checksumAndName[0]);
    }
    return checksums;
  }

  private static Path fileOf(int revision) {
    return Scripts.RECORDS.resolve("revision-" + revision + ".txt");
  }
}
