package dev.dibs.fault;

import dev.dibs.fault.CuttingProxy.Moment;
import dev.dibs.fault.check.History;
import dev.dibs.testing.database.Sql;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;

/** Deals faults from a shuffled deck, so that any six rounds from the start have every kind. */
final class Nemesis {
  enum Fault {
    KILL_INSTANCE,
    FREEZE_INSTANCE,
    CRASH_POSTGRES,
    TERMINATE_BACKENDS,
    CUT_BEFORE_COMMIT,
    CUT_AFTER_COMMIT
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
      case CUT_BEFORE_COMMIT -> cut(Moment.BEFORE_COMMIT);
      case CUT_AFTER_COMMIT -> cut(Moment.AFTER_COMMIT);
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

  private void cut(Moment moment) {
    CuttingProxy proxy = cluster.proxy();
    int target = proxy.cuts().size() + CUTS_A_FAULT;
    Random dice = new Random(random.nextLong());
    proxy.cutWhen(() -> dice.nextInt(4) == 0 ? Optional.of(moment) : Optional.empty());
    boolean done = Time.await(Duration.ofMinutes(2), () -> proxy.cuts().size() >= target);
    proxy.cutWhen(Optional::empty);
    if (!done) {
      throw new AssertionError("the proxy saw too few commits to cut");
    }
  }
}
