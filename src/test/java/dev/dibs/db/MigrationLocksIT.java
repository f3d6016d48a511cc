package dev.dibs.db;

import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.db.schema.Schema;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** A migration beside an instance that serves, and a user's long transaction. */
class MigrationLocksIT {
  private static final String MIGRATION_WAITS =
      "select count(*) from pg_locks where not granted and pg_backend_pid() = any (pg_blocking_pids(pid))";

  @Test
  void aMigrationHoldsUpNoCallAndLosesNoDeadlockWhileItWaitsForALongTransaction() {
    try (TestDatabase database = TestDatabase.create();
        Instance serving = Instance.start(database, "DIBS_TICK", "off");
        Sql user = database.begin()) {
      String id = text(serving.call("enqueue", "queue", "q"), "id");
      database.execute("update dibs.revision set revision = revision - 1");
      // The migration replaces the views of jobs first, and holds them while it waits for this one.
      user.execute("select from dibs.workflow_step_status");

      try (Instance upgrading = Program.on(database).launch()) {
        eventually().atMost(Duration.ofMinutes(3)).until(() -> user.number(MIGRATION_WAITS) > 0);
        user.execute("select from dibs.job_status");

        eventually()
            .until(
                () -> {
                  serving.call("get-job", "id", id);
                  return upgrading.log().contains("waits for another transaction");
                });
        upgrading
            .awaitLive()
            .send("enqueue", "queue", "q")
            .assertProblem(503, "unavailable", "migration waits");
        eventually().until(() -> user.number(MIGRATION_WAITS) > 0);
        serving.call("get-job", "id", id);

        user.commit();
        upgrading.awaitReady().call("get-job", "id", id);
        assertThat(database.number("select revision from dibs.revision"))
            .isEqualTo(Schema.REVISION);
      }
    }
  }
}
