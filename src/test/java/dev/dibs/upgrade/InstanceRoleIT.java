package dev.dibs.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Program;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

/** The owner migrates, while instances connect as a role that has only grants. */
class InstanceRoleIT {
  private static final String OUT_OF_REACH =
      """
      select relname from pg_class where relnamespace = 'dibs'::regnamespace and case
        when relkind = 'S' then not has_sequence_privilege(?::name, oid, 'usage')
        when relkind in ('r', 'v') then not has_table_privilege(?::name, oid, 'select') end
      """;

  @Test
  void aRoleThatCouldServeStillCanAndAReaderGainsNothing() throws SQLException {
    try (TestDatabase database = Released.database()) {
      String serving = database.name() + "_serving";
      String reader = database.name() + "_reader";
      database.execute(
          """
          create role %1$s;
          create role %2$s;
          grant usage on schema dibs to %1$s, %2$s;
          grant select, insert, update, delete on all tables in schema dibs to %1$s;
          grant usage on all sequences in schema dibs to %1$s;
          grant select on all tables in schema dibs to %2$s
          """
              .formatted(serving, reader));
      try {
        assertThat(Program.on(database).run("migrate").exitCode()).isZero();

        TestDatabase instance = database.asRole(serving);
        instance.execute("select dibs.add_jobs('{granted}')");
        assertThat(
                instance.number(
                    "select cardinality(ids) from dibs.claim_next('granted', 'e', 1, 2)"))
            .isOne();
        assertThat(database.column(OUT_OF_REACH, serving, serving)).isEmpty();
        assertThat(database.column(OUT_OF_REACH, reader, reader))
            .contains("checkpoint", "claim_serial");
      } finally {
        database.execute(
            "drop owned by %1$s, %2$s; drop role %1$s, %2$s".formatted(serving, reader));
      }
    }
  }
}
