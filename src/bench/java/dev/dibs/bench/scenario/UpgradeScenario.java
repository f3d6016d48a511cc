package dev.dibs.bench.scenario;

import dev.dibs.bench.BenchEnvironment;
import dev.dibs.bench.Db;
import dev.dibs.bench.Load;
import dev.dibs.bench.contender.DibsServer;
import dev.dibs.bench.report.Target;
import java.util.Map;

/**
 * How long this build takes to open a large database of the last release. Nobody serves meanwhile.
 */
public final class UpgradeScenario {
  private UpgradeScenario() {}

  public static void run(BenchEnvironment bench) throws Exception {
    String work = "an upgrade of 5,000,000 jobs";
    try (Db db = bench.newDatabase()) {
      db.execute("create schema dibs");
      db.script("../../test/resources/released/2/database.sql", Map.of());
      db.execute("truncate dibs.job, dibs.ready, dibs.claim, dibs.ended");
      int million = bench.size(5_000_000 / 7 + 1, 1);
      GrowthScenarios.fillLarge(db, million);

      long began = System.nanoTime();
      try (DibsServer upgraded = bench.instance(db, Map.of("DIBS_TICK", "off"))) {
        bench.results().add(work, "ms", bench.subject(), 1000 * Load.secondsSince(began));
        Load.expect("jobs", 7L * million, upgraded.db().number("select count(*) from dibs.job"));
      }
      bench.results().limit(work, bench.subject(), Target.atMost(5000));
    }
  }
}
