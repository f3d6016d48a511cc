package dev.dibs.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dibs.cli.Dibs;
import dev.dibs.environment.Login;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What other roles, and users' own objects, have of Dibs after an upgrade. */
class UpgradeAccessIT {
  private static final String OUT_OF_REACH =
      """
      select relname from pg_class where relnamespace = 'dibs'::regnamespace and case
        when relkind = 'S' then not has_sequence_privilege(?::name, oid, 'usage')
        when relkind in ('r', 'v') then not has_table_privilege(?::name, oid, 'select') end
      """;
  private static final String POST = "select dibs.post_transaction('a', 'ETH', 'buy', 2, 10)";

  private final List<String> roles = new ArrayList<>();
  private TestDatabase database;

  @AfterEach
  void dropRoles() {
    roles.forEach(
        role -> database.execute("drop owned by %1$s cascade; drop role %1$s".formatted(role)));
    database.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aRoleThatCouldServeStillCanAndAReaderGainsNothing(int revision) throws SQLException {
    database = new Released(revision).database();
    String serving = role("serving");
    String reader = role("reader");
    database.execute(
        """
        alter role %1$s login password 'secret';
        grant select, insert, update, delete on all tables in schema dibs to %1$s;
        grant usage on all sequences in schema dibs to %1$s;
        grant execute on all functions in schema dibs to %1$s;
        grant select on all tables in schema dibs to %2$s
        """
            .formatted(serving, reader));

    migrate();

    assertThat(database.column(OUT_OF_REACH, serving, serving)).isEmpty();
    assertThat(database.column(OUT_OF_REACH, reader, reader))
        .contains("claim_serial")
        .doesNotContain("job_status", "corrected_transaction");
    assertDenied(reader, "select dibs.enqueue('q')");
    assertDenied(reader, POST);
    Login owner = Login.parse(database.url());
    String url =
        "postgres://%s:secret@%s:%d/%s"
            .formatted(serving, owner.host(), owner.port(), owner.database());
    try (Instance instance = Instance.start(database, "DATABASE_URL", url, "DIBS_TICK", "off")) {
      Transcript.replay(new Released(revision), "work.jsonl", instance);
      instance.call("tick");
      assertThat(instance.log()).doesNotContain("permission denied");
    }
  }

  @Test
  void whatRightsOnTablesAllowedInRevisionOneIsKeptAndNobodyGetsMore() throws SQLException {
    database = new Released(1).database();
    String writers = role("writers");
    String member = role("member");
    String reader = role("reader");
    database.execute(
        """
        grant %1$s to %2$s;
        grant select, insert on dibs.job, dibs.ready to %1$s;
        grant usage on dibs.job_id to %1$s;
        grant select on all tables in schema dibs to %3$s;
        grant execute on all functions in schema dibs to %3$s
        """
            .formatted(writers, member, reader));

    migrate();

    assertThat(database.asRole(member).text("select dibs.enqueue('q')")).matches("\\d+");
    assertDenied(member, "select dibs.complete('1.0')");
    assertDenied(reader, "select dibs.enqueue('q')");
    assertDenied(reader, POST);
    database.execute("revoke " + writers + " from " + member);
    assertDenied(member, "select dibs.enqueue('q')");
  }

  @Test
  void anApplicationKeepsExactlyWhatItWasGranted() throws SQLException {
    database = new Released(2).database();
    String app = role("app");
    String onlyEnqueues = role("enqueues");
    String other = role("other");
    database.execute("select dibs.grant_access(?), dibs.grant_access(?)", app, onlyEnqueues);
    database.execute(
        """
        revoke execute on function dibs.post_transaction, dibs.complete_text from %s;
        alter default privileges in schema dibs grant execute on functions to %s
        """
            .formatted(onlyEnqueues, other));

    migrate();

    database
        .asRole(app)
        .execute(
            """
            select dibs.enqueue('q'), dibs.enqueue_keyed('q', key => 'k'), dibs.enqueue_many('q', array['1']);
            select dibs.correct_transaction(id, 'typo', p_quantity => 3) from dibs.post_transaction('a', 'ETH', 'buy', 2, 10);
            insert into dibs.transaction (account, token, side, quantity, unit_price) values ('a', 'ETH', 'buy', 1, 1);
            select dibs.post_transfer('a', 'ETH', 'b', 'ETH', 1);
            select from dibs.corrected_transaction, dibs.balance
            """);
    assertThatThrownBy(() -> database.asRole(app).execute("select dibs.complete('nonsense')"))
        .hasMessageContaining("claim_lost");
    assertDenied(app, "select from dibs.job_status");
    database.asRole(onlyEnqueues).execute("select dibs.enqueue('q')");
    assertDenied(onlyEnqueues, POST);
    assertDenied(onlyEnqueues, "select dibs.post_transfer('a', 'ETH', 'b', 'ETH', 1)");
    assertDenied(onlyEnqueues, "select dibs.complete('nonsense')");
    assertDenied(other, "select dibs.enqueue('q')");
    assertDenied(other, POST);
  }

  @Test
  void aSuperuserWhoMigratesDoesNotComeToOwnTheEntryPoints() throws SQLException {
    database = new Released(2).database();
    String owner = role("owner");
    database.execute("grant create on schema dibs to " + owner);
    database.execute("alter function dibs.enqueue_text owner to " + owner);
    database.execute("alter function dibs.enqueue owner to " + owner);

    Dibs.succeeded(Program.on(database).env("DATABASE_URL", database.url()).run("migrate"));

    assertThat(
            database.column(
                "select pg_get_userbyid(proowner) from pg_proc where proname in ('enqueue_text', 'post_transfer')"))
        .containsExactly(owner, owner);
  }

  @Test
  void ownObjectsOnTheDocumentedOnesGoOnWorking() throws SQLException {
    database = new Released(2).database();
    String app = role("app");
    database.execute("select dibs.grant_access(?)", app);
    database.execute(
        """
        create schema shop authorization %1$s;
        grant trigger on dibs.transaction to %1$s;
        set role %1$s;
        create view shop.trades as select *, dibs.position_name(account, token) from dibs.corrected_transaction;
        create view shop.holdings as select * from dibs.balance;
        create function shop.mend(id bigint) returns numeric
          return (dibs.correct_transaction(id, 'typo', p_quantity => 3)).amount;
        create function shop.note() returns trigger language plpgsql as $$
          begin perform dibs.enqueue('noted'); return null; end $$;
        create trigger note after insert on dibs.transaction for each row execute function shop.note();
        create function shop.buy() returns bigint begin atomic
          select dibs.enqueue('bought', '1'::text), dibs.enqueue_keyed('bought', '2'::text, 'key');
          select id from dibs.post_transaction('shop', 'ETH', 'buy', 2, 10);
        end
        """
            .formatted(app));

    migrate();

    TestDatabase shop = database.asRole(app);
    assertThat(shop.text("select shop.mend(shop.buy())")).isEqualTo("3");
    assertThat(shop.text("select quantity from shop.trades where account = 'shop'")).isEqualTo("3");
    assertThat(shop.text("select amount from shop.holdings where account = 'shop'")).isEqualTo("3");
    assertThat(database.column("select queue from dibs.job where queue in ('bought', 'noted')"))
        .containsExactlyInAnyOrder("bought", "bought", "noted");
  }

  @Test
  void anOwnObjectOnAnInternalOneStopsTheUpgradeAndIsNotDropped() throws SQLException {
    database = new Released(2).database();
    database.execute("create view public.backlog as select name, waiting from dibs.queue_status");

    Program.Run migrate = Program.on(database).run("migrate");

    assertThat(migrate.exitCode()).isNotZero();
    assertThat(migrate.err()).contains("Objects of your own", "backlog");
    assertThat(database.number("select revision from dibs.revision")).isEqualTo(2);
    assertThat(database.column("select name from public.backlog")).contains("mail");
  }

  @Test
  void ownObjectsInDibsSchemaOutlastTheUpgrade() throws SQLException {
    database = new Released(2).database();
    database.execute(
        """
        create table dibs.my_log (queue text);
        create view dibs.my_queues as select queue from dibs.my_log;
        create function dibs.my_note() returns trigger language plpgsql
          as $$ begin insert into dibs.my_log values (new.queue); return new; end $$;
        create trigger my_note after insert on dibs.job for each row execute function dibs.my_note()
        """);

    migrate();

    database.execute("select dibs.enqueue('noted')");
    assertThat(database.column("select queue from dibs.my_queues")).containsExactly("noted");
  }

  private void migrate() {
    Dibs.succeeded(Program.on(database).run("migrate"));
  }

  private void assertDenied(String role, String statement) {
    assertThatThrownBy(() -> database.asRole(role).execute(statement), "%s", statement)
        .hasMessageContaining("permission denied");
  }

  /** Roles belong to the server, so their names start with this database's. */
  private String role(String purpose) {
    String role = database.name() + "_" + purpose;
    database.execute("create role %1$s; grant usage on schema dibs to %1$s".formatted(role));
    roles.add(role);
    return role;
  }
}
