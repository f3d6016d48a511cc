package dev.dibs.environment;

import static dev.dibs.environment.LoginProxy.PASS;
import static dev.dibs.environment.LoginProxy.fatal;
import static dev.dibs.testing.Trees.obj;
import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.db.schema.Schema;
import dev.dibs.testing.Race;
import dev.dibs.testing.Reply;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.database.TestDatabase;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One instance meets each kind of trouble, says the truth about it, and recovers by itself. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class DatabaseTroubleIT {
  private static final String POOLER = "behind a pooler";

  private final TestDatabase database = TestDatabase.create();
  private final LoginProxy proxy = new LoginProxy(Environment.ownerOf(Login.parse(database.url())));
  private final Instance dibs =
      Program.withoutDatabase()
          .env("DATABASE_URL", proxy.url())
          .env("DIBS_TICK", "off")
          .env("DIBS_POOL_SIZE", "4")
          .start();

  @AfterEach
  void itRecoversWithNoRestart() {
    proxy.answer(startUp -> PASS);
    dibs.awaitReady();
    dibs.call("get-job", "id", text(dibs.call("enqueue", "queue", "q"), "id"));
    assertThat(dibs.log()).doesNotContain("failed unexpectedly");
  }

  @AfterAll
  void stop() throws IOException {
    dibs.close();
    proxy.close();
    database.close();
  }

  @ParameterizedTest
  @CsvSource({
    "57P03, the database system is in recovery mode, unavailable",
    "XX000, Couldn't connect to compute node, unavailable",
    "XX000, Max client connections reached, overloaded",
    "08P01, no more connections allowed (max_client_conn), overloaded",
    "53300, too many clients already, overloaded",
    "28P01, password authentication failed, unavailable",
    "3D000, database does not exist, unavailable",
    "57014, canceling authentication due to timeout, unavailable",
    "DB409, a code that no one foresaw, unavailable"
  })
  void aRefusedLoginIsA503WhateverItsCode(String state, String text, String code)
      throws IOException {
    proxy.become(fatal(state, text));

    assertCallsGet(code);
    assertThat(dibs.log()).doesNotContain(POOLER);
  }

  @ParameterizedTest
  @CsvSource({"''", "HTTP/1.1 400 Bad Request"})
  void soIsAServerThatIsNoDatabase(String says) throws IOException {
    proxy.become(new LoginProxy.Say(says, true));

    assertCallsGet("unavailable");
  }

  @Test
  void aServerThatNeverFinishesTheLoginKeepsNoPlaceInThePool() throws IOException {
    AtomicInteger logins = new AtomicInteger();
    proxy.become(LoginProxy.SILENCE);
    proxy.answer(
        startUp ->
            logins.incrementAndGet() % 2 == 0
                ? LoginProxy.SILENCE
                : LoginProxy.SILENCE_AFTER_LOGIN);

    for (Reply reply : Race.of(8, i -> dibs.send("list-jobs"))) {
      assertThat(reply.status()).isEqualTo(503);
    }
    proxy.answer(startUp -> PASS);
    assertThat(logins).hasValueGreaterThanOrEqualTo(4);
    // The silent sockets stay open from the server's side, so only Dibs can have freed their
    // places.
  }

  @Test
  void atTheConnectionLimitCallsShareTheConnectionsThatAreOpen() throws IOException {
    proxy.become(PASS);
    eventually().until(() -> dibs.send("list-jobs").status() == 200);
    database.execute("alter database " + database.name() + " connection limit 0");
    try {
      List<Reply> replies =
          Race.of(
              120,
              i ->
                  i % 2 == 0
                      ? dibs.send("enqueue", "queue", "full", "key", "k" + i)
                      : dibs.send("list-jobs", "limit", 1));

      replies.stream()
          .filter(reply -> reply.status() != 200)
          .forEach(reply -> reply.assertProblem(503, "overloaded"));
      long written = replies.stream().filter(reply -> reply.json().has("id")).count();
      assertThat(database.number("select count(*) from dibs.job where queue = 'full'"))
          .isEqualTo(written)
          .isPositive();

      proxy.become(PASS);
      assertCallsGet("overloaded");
    } finally {
      database.execute("alter database " + database.name() + " connection limit -1");
    }
  }

  @Test
  void aReadOnlyDatabaseServesReadsButIsNotReady() throws IOException {
    proxy.become(LoginProxy.READ_ONLY);

    assertNotReady("read-only");
    dibs.send("enqueue", "queue", "q").assertProblem(503, "unavailable", "read-only");
    Race.run(8, i -> dibs.call("list-jobs"));

    // The pool now holds sessions that will stay read-only.
    proxy.answer(startUp -> PASS);
  }

  @Test
  void aSchemaThatIsGoneIsNotMadeAnewAndIsServedOnceItIsBack() {
    database.execute("alter schema dibs rename to away");
    try {
      dibs.send("enqueue", "queue", "q").assertProblem(503, "unavailable");
      dibs.send("list-jobs").assertProblem(503, "unavailable", "schema is gone");
      assertNotReady("dibs migrate");
      assertThat(database.text("select to_regnamespace('dibs')")).isEqualTo("null");
    } finally {
      database.execute("alter schema away rename to dibs");
    }
  }

  @Test
  void aSchemaOfAnotherRevisionIsNoticed() {
    String set = "update dibs.revision set revision = ?, oldest_build = ?";
    database.execute(set, Schema.REVISION + 1, Schema.REVISION + 1);
    assertNotReady("no schema that this build can serve");
    dibs.send("enqueue", "queue", "q").assertProblem(503, "unavailable");

    database.execute(set, Schema.REVISION - 1, 1);
    dibs.awaitReady();
    assertThat(database.number("select revision from dibs.revision")).isEqualTo(Schema.REVISION);
  }

  @ParameterizedTest
  @CsvSource({
    "DB409, closed for the night, 409, wrong_state, closed for the night",
    "DB409, policy: no such customer, 409, wrong_state, policy: no such customer",
    "DB409, key_reused: by our rule, 409, key_reused, by our rule",
    "DB400, '', 400, invalid_request, refused",
    "DB999, 'internal: ', 409, wrong_state, internal",
    "XX001, bad page, 503, unavailable, failed",
    "53100, disk full, 503, unavailable, failed",
    "42501, permission denied, 503, unavailable, right"
  })
  void whateverATriggerRaisesIsAnswered(
      String state, String message, int status, String code, String words) {
    database.execute(
        """
        create function public.object() returns trigger language plpgsql
          as $$ begin raise exception using errcode = '%s', message = '%s'; end $$;
        create trigger object before insert on dibs.job for each row execute function public.object()
        """
            .formatted(state, message));
    try {
      dibs.send("enqueue", obj("queue", "q")).assertProblem(status, code, words);
    } finally {
      database.execute("drop function public.object cascade");
    }
  }

  /** Last, since an instance that has found a pooler goes on treating it as one. */
  @Test
  @Order(Integer.MAX_VALUE)
  void aProxyThatRefusesStartUpSettingsIsUsedWithoutThemAndTimeoutsHold() throws IOException {
    proxy.become(PASS);
    proxy.answer(
        startUp ->
            startUp.contains("_timeout")
                ? fatal("0A000", "Feature not supported: RDS Proxy")
                : PASS);

    eventually().until(() -> dibs.send("enqueue", "queue", "q").status() == 200);
    assertThat(dibs.log()).contains(POOLER);
    try (Sql blocker = database.begin()) {
      blocker.execute("lock table dibs.job");
      dibs.send("enqueue", "queue", "q").assertProblem(503, "timeout", "DIBS_LOCK_TIMEOUT");
    }
  }

  /** A call may first meet a connection that has just been cut. */
  private void assertCallsGet(String code) {
    for (String function : List.of("enqueue", "list-jobs")) {
      eventually()
          .until(
              () -> {
                Reply reply = dibs.send(function, "queue", "q");
                assertThat(reply.status()).as("%s", reply).isEqualTo(503);
                return reply.code().equals(code);
              });
    }
    assertThat(dibs.get("/q/health/ready").status()).isEqualTo(503);
  }

  private void assertNotReady(String reason) {
    eventually()
        .until(
            () -> {
              Reply ready = dibs.get("/q/health/ready");
              assertThat(ready.status()).isEqualTo(503);
              return ready.body().contains(reason);
            });
  }
}
