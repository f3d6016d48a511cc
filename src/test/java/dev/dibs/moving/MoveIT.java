package dev.dibs.moving;

import static dev.dibs.testing.Trees.text;
import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dibs.fault.Deployment;
import dev.dibs.fault.Node;
import dev.dibs.fault.Run;
import dev.dibs.testing.Background;
import dev.dibs.testing.TestQueue;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The runbook in docs/operating/moving.md, between two versions of PostgreSQL. */
class MoveIT {
  private static final Duration PROMISED_PAUSE = Duration.ofSeconds(2);
  private static final int JOBS_A_ROUND = 200;
  private static final String ORDER =
      "insert into \"Shop\".orders (job) values (dibs.enqueue('orders', '1')) returning id";

  private static Servers servers;

  private final Move move = servers.newMove();
  private final Database old = move.from();
  private final Database fresh = move.to();

  private record Deployed(Move move, List<Node> nodes) implements Deployment {
    @Override
    public Sql connect() {
      return (move.from().acceptsWrites() ? move.from() : move.to()).connect();
    }
  }

  @BeforeAll
  static void startServers() throws IOException {
    servers = new Servers();
  }

  @AfterAll
  static void stopServers() {
    if (servers != null) {
      servers.close();
    }
  }

  @Test
  void underLoadWritesPauseBrieflyNothingIsLostAndTheOldSideNeverWritesAgain() {
    long seed = Long.getLong("fault.seed", new Random().nextInt(1_000_000));
    List<Node> nodes = new CopyOnWriteArrayList<>(List.of(new Node(Database.dibsOn(old))));
    try (Instance leftBehind = nodes.get(0).awaitStarted();
        Run run = new Run(new Deployed(move, nodes), "moving", seed)) {
      TestQueue kept = TestQueue.on(leftBehind, "lease", "10m");
      String keyed = kept.enqueue("key", "once");
      JsonNode held = kept.claimOne();
      leftBehind.call("set-queue", "queue", "probe", "groupConcurrency", 1);
      underLoad(run, () -> move.succeeds("copy"));

      // The new host is listed first, and must still be passed over.
      nodes.add(new Node(Database.dibsOn(fresh, old)));
      try (Instance dibs = nodes.get(1).awaitStarted();
          Sql connected = old.connectAs("shop")) {
        long lastOrder = order(old);
        underLoad(run, () -> assertShortPause(dibs));
        List<List<String>> rowsAtCutOver = rowsOf(old);
        kept.send("complete", held).assertProblem(503, "overloaded");
        leftBehind.send("get-job", "id", keyed).assertProblem(503, "overloaded");
        assertThatThrownBy(() -> connected.execute(ORDER)).isInstanceOf(Sql.Failure.class);
        assertRefusesWrites(old);
        nodes.remove(0);

        try (Instance restarted = Database.dibsOn(old).launch();
            Instance withBoth = Database.dibsOn(old, fresh).launch()) {
          run.round(JOBS_A_ROUND, () -> {});
          run.drain();
          restarted.awaitLive().send("enqueue", "queue", "late").assertProblem(503, "overloaded");
          assertThat(restarted.get("/q/health/ready").status()).isEqualTo(503);

          TestQueue moved = new TestQueue(kept.name(), withBoth.awaitReady());
          assertThat(moved.enqueue("key", "once")).isEqualTo(keyed);
          assertThat(text(moved.job(keyed), "uid")).isEqualTo(text(held, "uid"));
          moved.complete(held);
          assertThat(moved.state(keyed)).isEqualTo("completed");
        }
        assertThat(run.check().stream().limit(20)).as("violations with seed %d", seed).isEmpty();
        assertThat(run.history().answers()).containsKey("503 unavailable");
        assertThat(order(fresh)).isEqualTo(lastOrder + 1);
        assertThat(rowsOf(old)).isEqualTo(rowsAtCutOver);
      }
    }
  }

  @Test
  void killedAtEachStepItGoesOnWhenRunAgainAndNeverOpensBothSides() {
    long orders = order(old);
    for (String step : List.of("Closing", "Making the replication", "Copying", "Waiting")) {
      move.isKilledAt("copy", step);
      orders = order(old);
    }
    move.succeeds("copy");
    assertRefusesWrites(fresh);

    // A signal, and then the loss of the new side, each with the fence up.
    assertThat(move.interrupt("cut-over", "Handing over", "kill -TERM $$").exitCode()).isNotZero();
    assertThat(order(old)).isEqualTo(++orders);
    Program.Run cutOff = move.interrupt("cut-over", "Handing over", "kill ${session_pid[new]}");
    assertThat(cutOff.out()).contains("The fence is lifted");
    assertThat(order(old)).isEqualTo(++orders);

    // A transaction that is open when the fence goes up must not commit behind it.
    move.isKilledAt("cut-over", "Fencing");
    try (Sql open = old.connectAs("shop")) {
      open.execute("set default_transaction_read_only = off");
      open.begin().execute(ORDER);
      move.isKilledAt("cut-over", "Handing over");
      assertThatThrownBy(open::commit).isInstanceOf(Sql.Failure.class);
    }
    for (String step : List.of("Making the fence final", "Opening")) {
      move.isKilledAt("cut-over", step);
      assertRefusesWrites(old);
      assertRefusesWrites(fresh);
    }
    assertThat(move.fails("abort")).contains("cannot be undone");
    move.isKilledAt("cut-over", "The new database accepts writes");
    long next = order(fresh);
    assertThat(move.succeeds("cut-over")).contains("The move is done");

    assertThat(order(fresh)).as("a repeat leaves the sequences alone").isEqualTo(next + 1);
    assertThat(
            fresh.text(
                "select count(*) from \"Shop\".orders o join dibs.job j on j.id::text = o.job"))
        .isEqualTo(Long.toString(orders + 2));
    assertRefusesWrites(old);
    assertNoTraceOfReplication();
    assertThat(fresh.text("select to_regnamespace('dibs_move')")).isEqualTo("null");
  }

  @Test
  void aCopyThatDiffersIsNotCutOverAndCanBeGivenUp() {
    order(old);
    assertThat(move.fails("cut-over")).contains("run copy first");
    move.succeeds("copy");
    assertThat(move.succeeds("compare")).contains("Every row is the same");
    assertThat(new Move(old, servers.newMove().to()).fails("copy")).contains("to another");

    old.execute("alter function dibs.check_name set work_mem = '5MB'");
    assertThat(move.fails("cut-over")).contains("schema or grants have changed");
    old.execute("alter function dibs.check_name reset work_mem");

    tamper(fresh, "update dibs.job set payload = '2'");
    assertThat(move.fails("cut-over")).contains("differ", "old: dibs.job: 1", "new: dibs.job: 1");
    assertThat(order(old)).isEqualTo(2);

    tamper(fresh, "update dibs.job set payload = '1'");
    move.isKilledAt("cut-over", "Handing over");
    assertRefusesWrites(old);
    move.succeeds("abort");
    assertThat(order(old)).isEqualTo(3);
    assertRefusesWrites(fresh);
    assertNoTraceOfReplication();
    assertThat(old.text("select to_regnamespace('dibs_move')")).isEqualTo("null");
  }

  @Test
  void aFenceThatIsNotFinalIsLiftedWithoutTheNewSide() {
    move.succeeds("copy");
    move.isKilledAt("cut-over", "Making the fence final");
    assertRefusesWrites(old);

    new Move(old, new Database(fresh.url() + "_gone")).succeeds("abort");

    assertThat(order(old)).isOne();
    assertThat(old.text("select count(*) from pg_publication")).isEqualTo("0");
    assertRefusesWrites(fresh);
    // Or it would keep trying beside the other tests.
    tamper(fresh, "alter subscription dibs_move disable");
  }

  @Test
  void eachObstacleIsNamedBeforeAnythingChanges() {
    assertThat(move.succeeds("check")).contains("Nothing stands in the way");
    assertThat(new Move(new Database(old.urlOf("dibs")), fresh).fails("copy"))
        .contains("does not name a superuser");
    assertThat(new Move(fresh, old).fails("copy")).contains("old: it has no schema dibs");

    old.execute(
        """
        create table keyless (n integer);
        create unlogged table scratch (n integer primary key);
        create materialized view totals as select 1;
        select lo_create(0);
        alter table dibs.transaction enable always trigger move_balance;
        create role auditor;
        grant select on keyless to auditor;
        do $$ begin
          execute format('alter database %I set work_mem = 9000', current_database());
          execute format('alter role shop in database %I set default_transaction_read_only = off',
            current_database());
        end $$
        """);
    fresh.execute("create table in_the_way (n integer)");

    assertThat(move.fails("copy"))
        .contains(
            "public.keyless has no replica identity",
            "public.scratch is unlogged",
            "materialized view public.totals",
            "large objects",
            "trigger move_balance on dibs.transaction",
            "shop sets default_transaction_read_only",
            "lacks the role auditor",
            "lacks the setting work_mem=9000",
            "not empty: it has public.in_the_way");
    assertThat(fresh.acceptsWrites()).isTrue();
    assertNoTraceOfReplication();
  }

  @Test
  void aTableWhoseRowsReplicationCouldNotFindIsRefused() {
    for (Database side : List.of(old, fresh)) {
      side.execute(
          """
          create table documents (bodies json[]);
          create table keyed (id integer primary key, body json);
          create table plain (n integer, body jsonb);
          create table doubled (n integer, twice integer generated always as (2 * n) stored);
          create table derived (n integer, id integer generated always as (2 * n) stored primary key);
          create table sound (id integer primary key, twice integer generated always as (2 * id) stored);
          alter table documents replica identity full;
          alter table keyed replica identity full;
          alter table plain replica identity full;
          alter table doubled replica identity full
          """);
    }

    for (Move either : List.of(move, new Move(fresh, old))) {
      String refusal = either.fails("check");
      assertThat(refusal)
          .contains(
              "public.documents has REPLICA IDENTITY FULL",
              "public.derived has the generated column id")
          .doesNotContain("table public.keyed", "table public.plain", "table public.sound");
      assertThat(refusal.contains("public.doubled has the generated column twice"))
          .isEqualTo(Integer.parseInt(either.from().text("show server_version_num")) >= 180_000);
    }
  }

  @Test
  void itsSessionsHaveNoTransactionTimeout() {
    assumeTrue(Integer.parseInt(fresh.text("show server_version_num")) >= 170_000);
    fresh.execute(
        "do $$ begin execute format('alter database %I set transaction_timeout = 60000', current_database()); end $$");

    Program.Run run =
        move.interrupt(
            "check", "Checking", "builtin echo limit=$(ask new 'show transaction_timeout')");

    assertThat(run.out()).contains("limit=0");
  }

  @Test
  void aServerThatCannotPublishIsRefused() throws IOException {
    try (InstalledPostgres plain = new InstalledPostgres("max_replication_slots = 1")) {
      assertThat(new Move(new Database(plain.url()), fresh).fails("copy"))
          .contains("old: wal_level is replica", "old: max_replication_slots leaves room for 1");
    }
  }

  @Test
  void noPasswordReachesACommandLine() {
    Program.Run run =
        move.interrupt(
            "check", "Checking", "for pid in ${session_pid[@]}; do cat /proc/$pid/cmdline; done");

    assertThat(run.out())
        .contains("--dbname=postgres://postgres@127.0.0.1")
        .doesNotContainPattern("postgres:[^/]*@");
  }

  private void assertShortPause(Instance dibs) {
    try (Probe probe = new Probe(dibs)) {
      assertThat(move.succeeds("cut-over")).contains("The move is done");
      Duration pause = probe.longestPause();
      System.out.printf(
          "Move test: writes paused for %d ms, from PostgreSQL %s to %s%n",
          pause.toMillis(), old.text("show server_version"), fresh.text("show server_version"));
      assertThat(pause).isLessThan(PROMISED_PAUSE);
    }
  }

  /** The step starts once work is flowing, and more work keeps coming until it is over. */
  private static void underLoad(Run run, Runnable step) {
    CompletableFuture<Void> stepping =
        Background.run(
            () -> {
              eventually().until(() -> run.history().jobs().size() > 3 * JOBS_A_ROUND / 2);
              step.run();
            });
    while (!stepping.isDone()) {
      run.round(JOBS_A_ROUND, () -> {});
    }
    stepping.join();
  }

  /** The application writes a row of its own and a job together. Returns the row's id. */
  private static long order(Database database) {
    try (Sql sql = database.connectAs("shop")) {
      return sql.number(ORDER);
    }
  }

  /** Passes the new side's fence as replication does. */
  private static void tamper(Database database, String write) {
    try (Sql sql = database.connect()) {
      sql.execute("set default_transaction_read_only = off");
      sql.execute("set session_replication_role = replica; " + write);
    }
  }

  private static void assertRefusesWrites(Database database) {
    assertThat(database.acceptsWrites()).isFalse();
    try (Sql sql = database.connect()) {
      sql.execute("set default_transaction_read_only = off");
      for (String write :
          List.of(
              "select dibs.enqueue('orders', '1')",
              "select dibs.complete('1.5f0c6e1ab3d94c7e8a21f4d07b9c3e56')",
              "delete from \"Shop\".orders",
              "truncate \"Shop\".orders")) {
        assertThatThrownBy(() -> sql.execute(write))
            .isInstanceOfSatisfying(
                Sql.Failure.class, it -> assertThat(it.sqlState()).as(write).isEqualTo("25006"));
      }
    }
  }

  private void assertNoTraceOfReplication() {
    assertThat(
            old.text(
                "select count(*) from pg_replication_slots where database = current_database()"))
        .isEqualTo("0");
    assertThat(old.text("select count(*) from pg_publication")).isEqualTo("0");
    assertThat(fresh.text("select count(*) from pg_subscription_rel")).isEqualTo("0");
  }

  /** A hash of each of Dibs' tables. */
  private static List<List<String>> rowsOf(Database database) {
    try (Sql sql = database.connect()) {
      return sql.rows(
          """
          select tablename, md5(query_to_xml(
            format('select t::text from dibs.%I t order by 1', tablename), true, false, '')::text)
          from pg_tables where schemaname = 'dibs' order by 1
          """);
    }
  }
}
