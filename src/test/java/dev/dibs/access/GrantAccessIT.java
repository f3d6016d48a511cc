package dev.dibs.access;

import static dev.dibs.testing.Trees.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dibs.testing.DocsPage;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** An application's own role, which has nothing of Dibs but dibs.grant_access. */
class GrantAccessIT {
  private static final Pattern OWN_OBJECTS =
      Pattern.compile("(?s)```sql\n(create (?:schema|table) .*?)```");
  private static final List<String> ROLES = new ArrayList<>();
  private static final TestDatabase DATABASE = TestDatabase.create();
  private static final Instance SERVER = Instance.start(DATABASE);
  private static final String APP = role("app");

  static {
    DATABASE.execute("select dibs.grant_access(?)", APP);
    // For the application's own tables.
    DATABASE.execute("grant create on database " + DATABASE.name() + " to " + APP);
    DATABASE.execute("grant usage, create on schema public to " + APP);
  }

  private final TestDatabase app = DATABASE.asRole(APP);
  private final TestQueue queue = TestQueue.on(SERVER);

  @AfterAll
  static void dropRoles() {
    SERVER.close();
    ROLES.forEach(
        role -> DATABASE.execute("drop owned by " + role + " cascade; drop role " + role));
    DATABASE.close();
  }

  static List<Path> pagesWithSql() throws IOException {
    try (Stream<Path> guides = Files.list(Path.of("docs/guides"));
        Stream<Path> reference = Files.list(Path.of("docs/reference"))) {
      return Stream.concat(guides, reference)
          .filter(page -> page.toString().endsWith(".md") && Program.read(page).contains("$ psql"))
          .sorted()
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("pagesWithSql")
  void theRoleCanFollowEachRecipe(Path page) {
    assertThat(app.text("select current_user")).isEqualTo(APP);
    OWN_OBJECTS.matcher(Program.read(page)).results().forEach(block -> app.execute(block.group(1)));
    DocsPage.read(page.toString()).run(SERVER, app);
  }

  @Test
  void theRoleCanCallEveryFunctionForJobs() {
    queue.set("fifo", true, "onFailed", queue.name() + "-dead");
    String first =
        app.text(
            "select dibs.enqueue(?, '{}'::jsonb, key => 'k', group_name => 'g')", queue.name());
    assertThat(
            app.text(
                "select dibs.enqueue_keyed(?, '2', key => 'k', replace => true)", queue.name()))
        .isEqualTo(first);
    String second = app.text("select (dibs.enqueue_many(?, array[3]))[1]", queue.name());

    String receipt = text(queue.claimOne(), "receipt");
    assertThat(app.text("select dibs.checkpoint(?, 'a', 1)", receipt)).isEqualTo("t");
    app.execute("select dibs.complete(?, '{}')", receipt);
    app.execute("select dibs.fail(?, 'no', retry => false)", text(queue.claimOne(), "receipt"));

    assertThat(List.of(first, second)).map(queue::state).containsExactly("completed", "failed");
    assertThat(new TestQueue(queue.name() + "-dead", SERVER).jobs()).hasSize(1);
  }

  @Test
  void theRoleCanPostAndCorrect() {
    app.execute("select dibs.post_transaction('granted', 'ETH', 'buy', 2, 10)");
    app.execute(
        "select dibs.post_transaction('sends', 'A', 'buy', 2, p_total => 9, p_currency => 'usd')");
    app.execute("select dibs.post_transfer('sends', 'A', 'sends', 'B', 1)");
    assertThat(
            app.text(
                "select cost || currency from dibs.corrected_transaction where account = 'sends' and token = 'B'"))
        .isEqualTo("4.5USD");
    String id = app.text("select id from dibs.corrected_transaction where account = 'granted'");
    app.execute("select dibs.correct_transaction(?, 'typo', p_quantity => 3)", id);
    assertThat(app.text("select amount from dibs.balance where account = 'granted'"))
        .isEqualTo("3");
  }

  @Test
  void theRoleCanChangeNoTableInAnyOtherWay() {
    assertThat(
            DATABASE.column(
                """
                select c.relname || ' ' || lower(a.privilege_type) from pg_class c, aclexplode(c.relacl) a
                where c.relnamespace = 'dibs'::regnamespace and a.grantee in (0, ?::regrole::oid)
                """,
                APP))
        .containsExactlyInAnyOrder(
            "transaction insert",
            "transaction select",
            "corrected_transaction select",
            "balance select");
    String id = queue.enqueue();
    for (String statement :
        List.of(
            "delete from dibs.ready",
            "select push_secret from dibs.queue",
            "select dibs.cancel_job(" + id + ")",
            "select dibs.set_queue('q', '{}')",
            "select dibs.add_jobs(array['q'])",
            "select dibs.lock_position('a', 'b')",
            "select dibs.grant_access(current_user::text)",
            """
            create table own (like dibs.transaction);
            create trigger borrowed after insert on own for each row execute function dibs.after_transaction()
            """)) {
      assertDenied(app, statement);
    }
    assertThat(queue.state(id)).isEqualTo("waiting");
  }

  @Test
  void aCastOfTheRolesOwnRunsWithTheRolesRights() {
    app.execute(
        """
        create type mood as enum ('calm');
        create function mood_json(mood) returns text language sql as 'select to_json(current_user)::text';
        create cast (mood as text) with function mood_json(mood)
        """);
    String id = app.text("select dibs.enqueue_keyed(?, 'calm'::mood)", queue.name());
    assertThat(text(queue.job(id), "payload")).isEqualTo(APP);
    assertThat(
            DATABASE.column(
                """
                select p.proname from pg_proc p
                where p.pronamespace = 'dibs'::regnamespace and p.prosecdef and (
                  exists (select from pg_type t where t.oid = any (p.proargtypes::oid[]) and t.typtype = 'p')
                  or 'search_path=pg_catalog, pg_temp' <> all (p.proconfig)
                  or has_function_privilege('public', p.oid, 'execute'))
                """))
        .isEmpty();
  }

  @Test
  void aRoleThatDoesNotExistIsNamed() {
    assertThatThrownBy(() -> DATABASE.execute("select dibs.grant_access('x\"; select')"))
        .hasMessageContaining("invalid_request: role 'x\"; select' does not exist");
  }

  private static void assertDenied(TestDatabase caller, String statement) {
    assertThatThrownBy(() -> caller.execute(statement), "%s", statement)
        .isInstanceOfSatisfying(
            Sql.Failure.class,
            failure -> assertThat(failure.sqlState()).as("%s", failure).isEqualTo("42501"));
  }

  /** Roles belong to the server, so their names start with this database's. */
  private static String role(String purpose) {
    String role = DATABASE.name() + "_" + purpose;
    DATABASE.execute("create role " + role);
    ROLES.add(role);
    return role;
  }
}
