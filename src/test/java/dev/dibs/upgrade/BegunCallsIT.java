package dev.dibs.upgrade;

import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.testing.Background;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Program;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A call that waits for the migration goes on in the function bodies of revision 1. */
class BegunCallsIT {
  private static final String FUNCTIONS =
      "select oid || ' ' || oid::regprocedure from pg_proc where pronamespace = 'dibs'::regnamespace";
  private static final String POST =
      "select id from dibs.post_transaction('begun', '%s', 'buy', 2, 3, p_key => '%s')";
  private static final String START =
      """
      select id from dibs.start_workflow('begun', '%s', null, '{a,b}', '{"{}","{1}"}', '{"{2}","{}"}',
        '{%1$s,%1$s}', '{1,2}', '{0,0}', null, null, null, null, null)
      """;

  @AutoClose private final TestDatabase database = Released.database();

  BegunCallsIT() throws SQLException {}

  @Test
  void noFunctionThatItCouldCallIsDropped() {
    List<String> released = database.column(FUNCTIONS);

    assertThat(Program.on(database).run("migrate").exitCode()).isZero();

    assertThat(database.column(FUNCTIONS)).containsAll(released);
  }

  @Test
  void eachEndsAsItWouldHaveOrIsToldToRunAgain() {
    database.execute("select dibs.set_queue('lanes', '{\"fifo\": true}')");
    database.execute(
        "select dibs.enqueue('lanes', group_name => g) from unnest('{a,a,b}'::text[]) g");
    database.execute("select dibs.enqueue('several') from generate_series(1, 3)");
    String repeated = database.text(POST.formatted("R", "r"));
    String corrected = database.text(POST.formatted("C", "c"));
    String cancelled = database.text(START.formatted("cancelled"));
    database.execute(START.formatted("advanced"));
    List<String> step =
        database.rows("select ids, tokens from dibs.claim_jobs('advanced', 'a', 1)").get(0);

    Map<String, String> answers =
        acrossTheMigration(
            Map.of(
                "claim in groups",
                "select cardinality(ids) from dibs.claim_jobs('lanes', 'b', 9)",
                "claim several",
                "select cardinality(ids) from dibs.claim_jobs('several', 'c', 9)",
                "enqueue in a group",
                "select dibs.enqueue('grouped', group_name => 'g') is not null",
                "complete a step",
                "select dibs.complete_jobs('%s', '%s')".formatted(step.get(0), step.get(1)),
                "start",
                "select id > 0 from (%s) started".formatted(START.formatted("started")),
                "cancel",
                "select dibs.cancel_workflow(%s)".formatted(cancelled),
                "post",
                "select id > 0 from (%s) posted".formatted(POST.formatted("N", "n")),
                "post again",
                POST.formatted("R", "r"),
                "correct",
                "select count(*) from dibs.correct_transaction(%s, 'typo', p_quantity => 5)"
                    .formatted(corrected)));

    assertThat(answers)
        .isEqualTo(
            Map.of(
                "claim in groups", "2",
                "claim several", "3",
                "enqueue in a group", "t",
                "complete a step", "{completed}",
                "start", "t",
                "cancel", "undone",
                "post", "t",
                "post again", repeated,
                "correct", "1"));
    assertThat(
            database.column(
                "select token || ' ' || cost::integer from dibs.balance where account = 'begun' order by 1"))
        .containsExactly("C 15", "N 6", "R 6");
    assertThat(
            database.column(
                "select queue from dibs.job_status where state = 'waiting'"
                    + " and queue in ('advanced', 'cancelled', 'grouped', 'started') order by 1"))
        .containsExactly("advanced", "grouped", "started");
  }

  /** Holds the migration at its last statement until every call waits for it. */
  private Map<String, String> acrossTheMigration(Map<String, String> calls) {
    database.execute(
        """
        create function dibs.pause() returns trigger language plpgsql as $$
        begin
          while not pg_try_advisory_xact_lock(1) loop
            perform pg_sleep(0.01);
          end loop;
          return null;
        end $$;
        create trigger pause after update on dibs.revision execute function dibs.pause()
        """);
    Map<String, CompletableFuture<String>> begun = new TreeMap<>();
    CompletableFuture<Program.Run> migration;
    try (Sql holder = database.begin()) {
      holder.execute("select pg_advisory_xact_lock(1)");
      migration = Background.supply(() -> Program.on(database).run("migrate"));
      eventually().until(() -> backendsThatWait("wait_event = 'PgSleep'") == 1);
      calls.forEach((name, sql) -> begun.put(name, Background.supply(() -> answer(sql))));
      eventually().until(() -> backendsThatWait("wait_event_type = 'Lock'") == calls.size());
    }
    assertThat(migration.join().exitCode()).isZero();
    Map<String, String> answers = new TreeMap<>();
    begun.forEach((name, call) -> answers.put(name, call.join()));
    return answers;
  }

  private String answer(String sql) {
    try (Sql session = new Sql(database.connect())) {
      try {
        return session.text(sql);
      } catch (Sql.Failure failure) {
        return failure.sqlState().equals("40001") ? session.text(sql) : failure.getMessage();
      }
    }
  }

  private long backendsThatWait(String condition) {
    return database.number(
        "select count(*) from pg_stat_activity where datname = current_database() and "
            + condition);
  }
}
