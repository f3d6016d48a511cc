package dev.dibs.fault;

import dev.dibs.fault.check.History;
import dev.dibs.fault.network.CuttingProxy;
import dev.dibs.fault.network.CuttingProxy.Cut;
import dev.dibs.fault.network.CuttingProxy.Moment;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.database.TestDatabase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Predicate;

/** Deals faults from a shuffled deck, so that every kind comes equally often. */
final class Nemesis {
  enum Fault {
    KILL_INSTANCE,
    FREEZE_INSTANCE,
    CRASH_POSTGRES,
    TERMINATE_BACKENDS,
    CUT_BEFORE_COMMIT,
    CUT_AFTER_COMMIT,
    CUT_SHARED_STATEMENTS,
    SILENT_NETWORK,
    FULL_CONNECTION_LIMIT,
    RESTART_POSTGRES,
    /** Only in the first deck, since there is one standby. */
    FAIL_OVER
  }

  private static final int CUTS_A_FAULT = 8;

  private final Cluster cluster;
  private final History history;
  private final Random random;
  private final List<Fault> deck = new ArrayList<>();
  private final Map<Fault, Integer> dealt = new EnumMap<>(Fault.class);

  Nemesis(Cluster cluster, History history, long seed) {
    this.cluster = cluster;
    this.history = history;
    this.random = new Random(seed);
  }

  Map<Fault, Integer> dealt() {
    return dealt;
  }

  void strike() {
    if (deck.isEmpty()) {
      deck.addAll(List.of(Fault.values()));
      deck.removeIf(fault -> fault == Fault.FAIL_OVER && dealt.containsKey(fault));
      Collections.shuffle(deck, random);
    }
    Fault fault = deck.remove(deck.size() - 1);
    Node node = cluster.nodes().get(random.nextInt(cluster.nodes().size()));
    Time.pass(random.nextInt(150));
    switch (fault) {
      case KILL_INSTANCE -> kill(node);
      case FREEZE_INSTANCE -> freeze(node);
      case CRASH_POSTGRES -> crashPostgres();
      case TERMINATE_BACKENDS -> terminateBackends();
      case CUT_BEFORE_COMMIT -> cut(Moment.BEFORE_COMMIT, cut -> !cut.isShared());
      case CUT_AFTER_COMMIT -> cut(Moment.AFTER_COMMIT, cut -> !cut.isShared());
      case CUT_SHARED_STATEMENTS -> List.of(Moment.values()).forEach(at -> cut(at, Cut::isShared));
      case SILENT_NETWORK -> silence(node);
      case FULL_CONNECTION_LIMIT -> takeEveryConnection();
      case RESTART_POSTGRES -> cluster.postgres().restart();
      case FAIL_OVER -> cluster.failOver();
    }
    dealt.merge(fault, 1, Integer::sum);
  }

  /** Asked before each kill too, since a new process would hide one that had not recovered. */
  void requireRecovery(Node node) {
    if (!cluster.recovers(node)) {
      history.violation("no recovery: an instance died or stayed unavailable");
    }
  }

  private void kill(Node node) {
    requireRecovery(node);
    node.killAndReplace();
  }

  /** One freeze in four outlasts a lease. */
  private void freeze(Node node) {
    node.freeze();
    Time.pass(random.nextInt(4) == 0 ? Worker.LEASE.toMillis() + 200 : 200 + random.nextInt(400));
    node.thaw();
  }

  private void crashPostgres() {
    cluster.postgres().stopImmediately();
    cluster.postgres().restart();
  }

  /** Goes on until it has caught some in the middle of a statement. */
  private void terminateBackends() {
    String terminate =
        """
        select count(*) filter (where pg_terminate_backend(pid)) from pg_stat_activity
        where backend_type = 'client backend' and pid <> pg_backend_pid() and state like ?
        """;
    try (Sql sql = cluster.connect()) {
      Time.await(Duration.ofSeconds(1), () -> sql.number(terminate, "active") > 0);
      sql.number(terminate, "%");
    }
  }

  /** It lasts until the instance has sent something into it. The run goes on while that waits. */
  private void silence(Node node) {
    node.awaitStarted();
    node.network().fallSilent();
    Time.pass(500);
    boolean noticed = Time.await(Duration.ofMinutes(1), node.network()::isAwaited);
    node.network().comeBack();
    if (!noticed) {
      throw new AssertionError("the instance sent nothing while its network was silent");
    }
  }

  /** Takes the free slots, and then those of the instances, as another application would. */
  private void takeEveryConnection() {
    List<Sql> taken = new ArrayList<>();
    try (Sql sql = cluster.connect()) {
      takeFreeConnections(taken);
      for (int pass = 0; pass < 3; pass++) {
        sql.execute(
            """
            select pg_terminate_backend(pid) from pg_stat_activity
            where backend_type = 'client backend' and pid <> pg_backend_pid() and application_name <> 'greedy'
            """);
        takeFreeConnections(taken);
        Time.pass(200);
      }
    } finally {
      taken.forEach(Sql::close);
    }
  }

  private void takeFreeConnections(List<Sql> taken) {
    String url = cluster.postgres().url() + "?sslmode=disable&ApplicationName=greedy";
    try {
      while (true) {
        taken.add(new Sql(TestDatabase.connect(url)));
      }
    } catch (Sql.Failure refusal) {
      if (!refusal.sqlState().equals("53300")) {
        throw refusal;
      }
    }
  }

  private void cut(Moment moment, Predicate<Cut> wanted) {
    CuttingProxy proxy = cluster.proxy();
    int target = proxy.cuts().size() + CUTS_A_FAULT;
    Random dice = new Random(random.nextLong());
    proxy.cutWhen(
        function ->
            Optional.of(new Cut(moment, function))
                .filter(cut -> wanted.test(cut) && dice.nextInt(4) == 0));
    boolean done = Time.await(Duration.ofMinutes(2), () -> proxy.cuts().size() >= target);
    proxy.cutWhen(function -> Optional.empty());
    if (!done) {
      throw new AssertionError("the proxy saw too few commits to cut");
    }
  }
}
