package dev.dibs.upgrade;

import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.db.schema.Schema;
import dev.dibs.environment.Environment;
import dev.dibs.environment.Login;
import dev.dibs.testing.DocsPage;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** This build, and databases that are older and newer than it. */
class UpgradeIT {
  private static final Path DUMP = Scripts.RECORDS.resolve("schema.txt");

  @AutoClose private final TestDatabase database = TestDatabase.create();

  @Test
  void theSchemaIsAsTheCommittedDumpSays() throws IOException {
    String actual = String.join("\n", dump(NewDatabase.get())) + "\n";
    if (Scripts.writing()) {
      Files.writeString(DUMP, actual);
    }

    assertThat(DUMP)
        .as("if the change is meant, write the dump again with -Ddibs.schema.write")
        .hasContent(actual);
  }

  /** Each migration has a page in upgrade/ with rows to fill in, and calls that must find them. */
  @ParameterizedTest
  @MethodSource("dev.dibs.upgrade.Scripts#migrations")
  void aDatabaseFilledAtAnEarlierMigrationKeepsItsDataAndEndsUpLikeANewOne(String last)
      throws IOException {
    List<String> pages = new ArrayList<>();
    for (String migration : Scripts.migrations()) {
      if (Scripts.versionOf(migration) <= Scripts.versionOf(last)) {
        Path page = Scripts.RECORDS.resolve("upgrade").resolve(migration.replace(".sql", ".md"));
        assertThat(page).as("every migration needs one").exists();
        pages.add(Scripts.read(page));
        migrateTablesTo(Scripts.versionOf(migration));
        database.execute(Scripts.read(page).replaceAll("(?s).*?```sql\n(.*?)```.*", "$1"));
      }
    }
    setRevision(Schema.REVISION - 1, Schema.REVISION - 1);

    try (Instance latest = Instance.start(database, "DIBS_TICK", "off")) {
      pages.forEach(page -> DocsPage.of(page).run(latest, database));
    }

    NewDatabase.assertSameSchema(database);
    assertThat(database.number("select revision from dibs.revision")).isEqualTo(Schema.REVISION);
  }

  @Test
  void anOlderBuildServesANewerSchemaOrStopsButNeverMigratesIt() throws IOException {
    Program.on(database).start().close();
    // What a later release would leave: a new column, a changed function, and their history.
    database.execute(
        """
        alter table dibs.job add column added_later text;
        alter function dibs.check_name set work_mem = '5MB';
        update dibs.flyway_schema_history set checksum = 0 where version is null
        """);
    setRevision(Schema.REVISION + 1, Schema.REVISION);
    List<Object> newer = schemaAndHistory();

    try (Instance older = Program.on(database).start()) {
      String id = text(older.call("enqueue", "queue", "q"), "id");
      assertThat(text(older.call("get-job", "id", id), "state")).isEqualTo("waiting");
    }
    assertThat(Program.on(database).run("migrate").exitCode()).isZero();
    assertThat(schemaAndHistory()).isEqualTo(newer);

    setRevision(Schema.REVISION + 1, Schema.REVISION + 1);
    List<Object> tooNew = schemaAndHistory();
    try (Instance tooOld = Program.on(database).launch()) {
      assertThat(tooOld.awaitExit()).isNotZero();
      assertThat(tooOld.log())
          .contains("revision " + (Schema.REVISION + 1), "Upgrade Dibs")
          .doesNotContain("\tat ");
    }
    assertThat(schemaAndHistory()).isEqualTo(tooNew);
  }

  @Test
  void aMigrationThatFailsLeavesNothingBehindAndNamesTheCause() throws IOException {
    migrateTablesTo(1);
    database.execute("create table dibs.workflow (in_the_way integer)");
    List<Object> before = schemaAndHistory();

    Program.Run migrate = Program.on(database).run("migrate");

    assertThat(migrate.exitCode()).isNotZero();
    assertThat(migrate.err()).contains("\"workflow\" already exists");
    assertThat(schemaAndHistory()).isEqualTo(before);
  }

  /** Without the repeatable scripts: today's functions may need tables that came later. */
  private void migrateTablesTo(int version) {
    Login login = Login.parse(database.url());
    if (Environment.asOwner()) {
      login = Environment.ownerOf(login);
    }
    Flyway.configure()
        .dataSource(login.jdbcUrl(), login.user(), login.password())
        .schemas("dibs")
        .locations("filesystem:" + Scripts.FOLDER.resolve("migration"))
        .placeholderReplacement(false)
        .target(Integer.toString(version))
        .load()
        .migrate();
  }

  private void setRevision(int revision, int oldestBuild) {
    database.execute("delete from dibs.revision");
    database.execute(
        "insert into dibs.revision (revision, oldest_build) values (?, ?)", revision, oldestBuild);
  }

  private List<Object> schemaAndHistory() throws IOException {
    return List.of(
        dump(database),
        database.rows("select * from dibs.revision"),
        database.rows("select * from dibs.flyway_schema_history order by installed_rank"));
  }

  private static List<String> dump(TestDatabase of) throws IOException {
    return of.column(Scripts.read(Scripts.RECORDS.resolve("describe.sql")));
  }
}
