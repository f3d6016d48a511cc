package dev.dibs.bench.scenario;

import dev.dibs.bench.BenchEnvironment;
import dev.dibs.bench.Load;
import dev.dibs.bench.contender.DibsServer;
import dev.dibs.bench.contender.Worker;
import dev.dibs.bench.report.Target;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.DoubleAccumulator;

/** How long the last release's calls are held up while this build migrates their large database. */
public final class UpgradeScenario {
  private static final int WORKERS = 4;

  private UpgradeScenario() {}

  public static void run(BenchEnvironment bench) throws Exception {
    Optional<DibsServer> released = bench.released();
    if (released.isEmpty()) {
      return;
    }
    String work = "the longest pause in an upgrade of 5,000,000 jobs";
    try (DibsServer before = released.get()) {
      GrowthScenarios.fillLarge(before, bench.size(5_000_000 / 7 + 1, 1));
      var upgrading = new AtomicBoolean(true);
      var longest = new DoubleAccumulator(Math::max, 0);
      Load.inParallel(
          WORKERS + 1,
          role -> {
            if (role < WORKERS) {
              while (upgrading.get()) {
                longest.accumulate(secondsForOneJob(before, role));
              }
              return;
            }
            Thread.sleep(1000);
            try (DibsServer now = bench.instance(before.db(), Map.of())) {
              Load.expect("the revision", 2, now.db().number("select revision from dibs.revision"));
              Thread.sleep(1000);
            } finally {
              upgrading.set(false);
            }
          });
      bench.results().add(work, "ms", bench.subject(), 1000 * longest.get());
      bench.results().limit(work, bench.subject(), Target.atMost(5000));
    }
  }

  /** Enqueues, claims and completes, and starts again after a 503. */
  private static double secondsForOneJob(DibsServer dibs, int number) throws Exception {
    long began = System.nanoTime();
    while (true) {
      try (Worker worker = dibs.worker(number)) {
        dibs.call("enqueue-batch", DibsServer.batchOf(1));
        List<String> held = worker.claim(1);
        worker.complete(held, 0);
        return Load.secondsSince(began);
      } catch (IllegalStateException refused) {
        if (!String.valueOf(refused.getMessage()).contains("HTTP/1.1 503")) {
          throw refused;
        }
      }
    }
  }
}
