package dev.dibs.failover;

import static dev.dibs.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dibs.fault.Deployment;
import dev.dibs.fault.Node;
import dev.dibs.fault.Run;
import dev.dibs.testing.Background;
import dev.dibs.testing.database.Sql;
import dev.dibs.testing.process.Instance;
import dev.dibs.testing.process.Program;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** The fault test's workload and checker, on real Patroni, while the primary changes twice. */
class FailoverIT {
  private static final Duration PROMISED_RECOVERY = Duration.ofSeconds(5);
  private static final int JOBS_A_ROUND = 200;

  private record Deployed(PatroniCluster cluster, List<Node> nodes)
      implements Deployment, AutoCloseable {
    @Override
    public Sql connect() {
      return cluster.awaitPrimary().connect("dibs");
    }

    List<Instance> instances() {
      return nodes.stream().map(Node::awaitStarted).toList();
    }

    @Override
    public void close() {
      instances().forEach(Instance::close);
    }
  }

  @Test
  void nothingIsLostOrDoubledThroughAKilledPrimaryItsReturnAndASwitchover() throws IOException {
    PatroniCluster.assumeInstalled();
    long seed = Long.getLong("fault.seed", new Random().nextInt(1_000_000));
    try (PatroniCluster cluster = new PatroniCluster();
        Deployed dibs = deploy(cluster);
        Run run = new Run(dibs, "failover", seed)) {
      Member standby = cluster.awaitSynchronousStandby();
      Member first = cluster.awaitPrimary();
      eventually().until(() -> !warnsOfLoss(dibs));

      underLoad(
          run,
          () -> {
            first.kill();
            for (Instance instance : dibs.instances()) {
              assertThat(instance.get("/q/health/ready").status()).isEqualTo(503);
              instance.send("enqueue", "queue", "probe").assertProblem(503, "unavailable");
            }
            assertCallsSucceedSoonAfterPromotion(standby, dibs);
          });
      assertThat(warnsOfLoss(dibs)).as("a warning while there is no standby").isTrue();

      first.start();
      run.round(JOBS_A_ROUND, () -> {});
      assertThat(cluster.awaitSynchronousStandby()).isSameAs(first);
      eventually().until(() -> !warnsOfLoss(dibs));

      underLoad(
          run,
          () -> {
            var switchover = Background.run(() -> standby.switchOverTo(first));
            assertCallsSucceedSoonAfterPromotion(first, dibs);
            switchover.join();
          });

      run.round(JOBS_A_ROUND, () -> {});
      run.drain();
      assertThat(run.check().stream().limit(20)).as("violations with seed %d", seed).isEmpty();
      assertThat(run.history().jobs()).hasSizeGreaterThan(4 * JOBS_A_ROUND);
      assertThat(run.history().answers()).containsKey("503 unavailable");
      System.out.printf(
          "Failover test: %d jobs, answers %s%n",
          run.history().jobs().size(), run.history().answers());
    }
  }

  /** The standby is listed first, so the migration too has to find the primary. */
  private static Deployed deploy(PatroniCluster cluster) {
    cluster.members().get(1).start();
    try (Sql sql = cluster.awaitPrimary().connect("postgres")) {
      cluster.members().get(0).start();
      sql.execute("create role dibs login password '" + cluster.password + "'");
      sql.execute("create database dibs owner dibs");
    }
    String hosts = cluster.members().stream().map(Member::address).collect(Collectors.joining(","));
    Program program =
        Program.withoutDatabase()
            .env("DATABASE_URL", "postgres://dibs:" + cluster.password + "@" + hosts + "/dibs");
    Deployed deployed = new Deployed(cluster, List.of(new Node(program), new Node(program)));
    deployed.nodes().forEach(Node::awaitStarted);
    return deployed;
  }

  /** The fault strikes once work is flowing, and more work keeps coming until it is over. */
  private static void underLoad(Run run, Runnable fault) {
    int flowing = run.history().jobs().size() + 3 * JOBS_A_ROUND / 2;
    CompletableFuture<Void> striking =
        Background.run(
            () -> {
              eventually().until(() -> run.history().jobs().size() > flowing);
              fault.run();
            });
    while (!striking.isDone()) {
      run.round(JOBS_A_ROUND, () -> {});
    }
    striking.join();
  }

  private static void assertCallsSucceedSoonAfterPromotion(Member promoted, Deployed dibs) {
    eventually().pollInterval(Duration.ofMillis(200)).until(promoted::isPrimary);
    long promotion = System.nanoTime();
    for (Instance instance : dibs.instances()) {
      eventually().until(() -> instance.send("enqueue", "queue", "probe").status() == 200);
    }
    Duration recovery = Duration.ofNanos(System.nanoTime() - promotion);
    System.out.printf("Calls succeeded again %d ms after the promotion%n", recovery.toMillis());
    assertThat(recovery).isLessThan(PROMISED_RECOVERY);
  }

  private static boolean warnsOfLoss(Deployed dibs) {
    Instance instance = dibs.instances().get(0);
    return eventually()
        .until(() -> instance.send("check-database"), reply -> reply.status() == 200)
        .body()
        .contains("failover_risk");
  }
}
