package dev.dibs.fault;

import dev.dibs.fault.network.SilentNetwork;
import dev.dibs.testing.Background;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** One of the cluster's places for an instance, and what the test has done to it. */
public final class Node {
  private final Program program;
  private final Optional<SilentNetwork> network;
  private final Set<Instance> killed = ConcurrentHashMap.newKeySet();
  private volatile CompletableFuture<Instance> started;
  private volatile boolean frozen;

  /** One whose way to the database never falls silent. */
  public Node(Program program) {
    this(program, Optional.empty());
  }

  Node(Program program, Optional<SilentNetwork> network) {
    this.network = network;
    this.program = program;
    started = startUp(program.launch());
  }

  /** The instance, unless it is still starting. */
  Optional<Instance> instance() {
    CompletableFuture<Instance> current = started;
    return current.isDone() ? Optional.of(current.join()) : Optional.empty();
  }

  public Instance awaitStarted() {
    return started.join();
  }

  SilentNetwork network() {
    return network.orElseThrow();
  }

  /** Whether a call to it may go unanswered for longer than a client cares to wait. */
  boolean isStalled() {
    return frozen || network.filter(it -> it.isSilent() || it.isAwaited()).isPresent();
  }

  /** Whether a load balancer would by now have taken it out, for what a silence left behind. */
  boolean isAvoided() {
    return network.filter(it -> it.isAwaited() && !it.isSilent()).isPresent();
  }

  void close() throws IOException {
    awaitStarted().close();
    network().close();
  }

  /** Whether the test has killed this process, which excuses a broken connection to it. */
  boolean wasKilled(Instance called) {
    return killed.contains(called);
  }

  /** kill -9. Its successor starts in the background. */
  void killAndReplace() {
    Instance victim = awaitStarted();
    killed.add(victim);
    victim.kill();
    started = startUp(program.launch());
  }

  void freeze() {
    frozen = true;
    awaitStarted().freeze();
  }

  void thaw() {
    awaitStarted().thaw();
    frozen = false;
  }

  private static CompletableFuture<Instance> startUp(Instance launched) {
    return Background.supply(launched::awaitReady);
  }
}
