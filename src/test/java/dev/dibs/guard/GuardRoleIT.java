package dev.dibs.guard;

import static dev.dibs.guard.Guarded.has;
import static dev.dibs.guard.Guarded.says;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.guard.Guarded.Session;
import dev.dibs.testing.Background;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Program;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The guard as an ordinary role, with DIBS_GUARD_TERMINATE=database, on a database of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class GuardRoleIT {
  private final TestDatabase database = TestDatabase.create();
  private final TestDatabase otherDatabase = TestDatabase.create();
  private final String role = "role_" + database.name();
  private final Guarded guard = Guarded.start(createRole(), "DIBS_GUARD_TERMINATE", "database");

  @AfterAll
  void stop() {
    guard.close();
    database.close();
    otherDatabase.execute("drop role " + role);
    otherDatabase.close();
  }

  @Test
  void anyClientOfThisDatabaseIsEndedButThoseThatAreSpared() {
    guard.execute("create schema shop; create table shop.stock ()");
    List<Session> spared = new ArrayList<>();
    try (Session holder = guard.begin("Flyway by Redgate")) {
      for (String application : List.of("dibs-migrate", "pg_dump", "Debezium General")) {
        spared.add(guard.begin(application));
      }
      Session schemaChange = guard.begin("deploy");
      schemaChange.sql().execute("/* v2 */ create table shop.price ()");
      spared.add(schemaChange);
      spared.add(
          Session.begin(
              guard.url().replace("/" + database.name(), "/" + otherDatabase.name()), "shop"));
      holder.sql().execute("lock table shop.stock");
      CompletableFuture<Void> vacuuming = Background.run(() -> guard.execute("vacuum shop.stock"));
      int vacuumPid =
          guard.awaitFinding("lock_wait", has("table", "shop.stock")).get("pid").asInt();

      // Each of the others is older, so its turn would have come first.
      try (Session client = guard.begin("shop")) {
        guard.tickUntilEnded(client);
      }

      assertThat(spared).allMatch(guard::isConnected);
      assertThat(
              guard.awaitFinding("long_transaction", has("pid", vacuumPid)).get("advice").asText())
          .contains("a vacuum");
      holder.sql().rollback();
      vacuuming.join();
    } finally {
      spared.forEach(Session::close);
    }
  }

  @Test
  void itSaysWhatItCannotSeeAndStillFindsAnotherRolesTransaction() {
    try (Session stranger = Session.begin(database.url(), "admin")) {
      stranger.sql().execute("select pg_current_xact_id()");
      var alert = has("pid", stranger.pid()).and(has("severity", "alert"));

      JsonNode hidden = guard.awaitFinding("long_transaction", alert);
      guard.round();
      assertThat(hidden.get("detail").asText()).contains("at least");
      assertThat(notes()).contains(role, "pg_monitor");
      assertThat(Program.withoutDatabase().env("DIBS_URL", guard.dibs().url()).run("doctor").out())
          .contains("note: ", "pg_monitor");

      database.execute("grant pg_monitor to " + role);
      guard.awaitFinding("long_transaction", alert.and(says("idle")));
      guard.tickUntilLogged("May not end process " + stranger.pid());
      assertThat(notes()).isEqualTo("[]");
      assertThat(guard.isConnected(stranger)).isTrue();
    } finally {
      database.execute("revoke pg_monitor from " + role);
    }
  }

  @Test
  void aServerThatWithholdsItsLogPositionStillGetsTheOtherFindings() {
    database.execute("revoke execute on function pg_current_wal_flush_lsn from public");
    try (Session session = guard.begin("shop")) {
      guard.awaitFinding("long_transaction", has("pid", session.pid()));
    } finally {
      database.execute("grant execute on function pg_current_wal_flush_lsn to public");
    }
  }

  private String notes() {
    return guard.dibs().call("check-database").get("notes").toString();
  }

  /** Returns the role's URL. */
  private String createRole() {
    String password = UUID.randomUUID().toString();
    database.execute("create role " + role + " login password '" + password + "'");
    database.execute("grant create on database " + database.name() + " to " + role);
    return database.url().replaceFirst("//([^/@]*@)?", "//" + role + ":" + password + "@");
  }
}
