package dev.dibs.bench.scenario;

import static dev.dibs.bench.contender.JobTables.QUEUE;
import static dev.dibs.bench.report.Results.RATE;
import static dev.dibs.bench.scenario.QueueScenarios.BATCH_WORKERS;

import dev.dibs.bench.BenchEnvironment;
import dev.dibs.bench.Db;
import dev.dibs.bench.Load;
import dev.dibs.bench.contender.Contender;
import dev.dibs.bench.contender.DibsServer;
import dev.dibs.bench.contender.Worker;
import dev.dibs.bench.report.Results;
import dev.dibs.bench.report.Target;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** Whether speed holds as tables grow and time passes. */
public final class GrowthScenarios {
  private static final String BATCHES = "a job in batches of 100, among ";
  private static final String SINGLY = "a job in a call of its own, among ";
  private static final String SCHEMA_BYTES =
      "select sum(pg_total_relation_size(oid)) from pg_class"
          + " where relnamespace = 'dibs'::regnamespace and relkind = 'r'";

  private GrowthScenarios() {}

  public static void largeTables(BenchEnvironment bench) throws Exception {
    int jobs = bench.size(10_000, 500);
    // Each of these drains is over in a moment, so the median takes more of them.
    int rounds = 2 * bench.options().runs();
    int million = Math.max(bench.size(1_000_000, 500), rounds * jobs);
    try (DibsServer small = bench.freshDibs(Map.of());
        DibsServer large = bench.freshDibs(Map.of())) {
      fillLarge(large.db(), million);
      for (int round = 0; round < rounds; round++) {
        QueueScenarios.prepare(small, jobs);
        drainBothWays(bench, small, jobs, "10,000");
        drainBothWays(bench, large, jobs, "7,000,000");
        Load.expect("unfinished jobs", 0, small.unfinished());
      }
      Load.expect(
          "completed jobs", 5L * million + (long) rounds * jobs, large.tables().completed(QUEUE));
    }
    for (String way : List.of(BATCHES, SINGLY)) {
      bench
          .results()
          .between(way + "7,000,000", way + "10,000", bench.subject(), Target.atMost(1.3));
    }
  }

  /** Enqueues and drains as fast as it can for ten minutes, while the tick prunes. */
  public static void steadyLoad(BenchEnvironment bench) throws Exception {
    int tenthSeconds = bench.size(60, 1);
    var running = new AtomicBoolean(true);
    var completed = new AtomicLong();
    try (DibsServer dibs = bench.freshDibs(Map.of())) {
      dibs.setQueue(QUEUE, "\"retention\":\"" + Math.max(1, tenthSeconds / 6) + "s\"");
      Load.inParallel(
          3,
          role -> {
            if (role > 0) {
              churn(dibs, role, running, completed);
              return;
            }
            for (int minute = 1; minute <= 10; minute++) {
              sampleMinute(bench, dibs, minute, tenthSeconds, completed);
            }
            running.set(false);
          });
      long left =
          dibs.db().number("select count(*) from dibs.ready")
              + dibs.db().number("select count(*) from dibs.claim");
      Load.expect("jobs left over", 0, left);
    }
    Results results = bench.results();
    results.between(rate("8 to 10"), rate("3 to 5"), bench.subject(), Target.atLeast(0.9));
    results.between(size("8 to 10"), size("3 to 5"), bench.subject(), Target.atMost(1.2));
  }

  /** Seven times so many jobs: five of them finished, one due and one in the future. */
  static void fillLarge(Db large, int million) throws Exception {
    var values = Map.<String, Object>of("million", million, "payload", Contender.PAYLOAD);
    List<String> scripts = List.of("large-jobs.sql", "large-states.sql");
    Load.inParallel(
        scripts.size(),
        index -> {
          try (var session = new Db(large.url())) {
            session.script(scripts.get(index), values);
          }
        });
    large.execute("vacuum analyze");
  }

  private static void drainBothWays(BenchEnvironment bench, DibsServer dibs, int jobs, String among)
      throws Exception {
    double batched = dibs.drain(jobs * 9 / 10, 100, BATCH_WORKERS).rate();
    double singly = dibs.drain(jobs / 10, 1, 8).rate();
    bench.results().add(BATCHES + among, "µs", dibs.name(), 1e6 / batched);
    bench.results().add(SINGLY + among, "µs", dibs.name(), 1e6 / singly);
  }

  private static void churn(
      DibsServer dibs, int number, AtomicBoolean running, AtomicLong completed) throws Exception {
    String batch = DibsServer.batchOf(100);
    try (var http = dibs.connect();
        Worker worker = dibs.worker(number)) {
      while (running.get() && !Thread.currentThread().isInterrupted()) {
        http.call("enqueue-batch", batch);
        for (int owed = 100; owed > 0 && !Thread.currentThread().isInterrupted(); ) {
          List<String> held = worker.claim(owed);
          if (!held.isEmpty()) {
            worker.complete(held, 0);
          }
          owed -= held.size();
        }
        completed.addAndGet(100);
      }
    }
  }

  /** The first two minutes are not compared: until the first vacuums, the tables must grow. */
  private static void sampleMinute(
      BenchEnvironment bench, DibsServer dibs, int minute, int seconds, AtomicLong completed)
      throws Exception {
    long before = completed.get();
    long began = System.nanoTime();
    // Each vacuum cuts the tables back, so one look a minute would measure where in its cycle it
    // fell.
    long mostBytes = 0;
    for (int look = 0; look < 20; look++) {
      Thread.sleep(seconds * 50L);
      mostBytes = Math.max(mostBytes, dibs.db().number(SCHEMA_BYTES));
    }
    double rate = (completed.get() - before) / Load.secondsSince(began);
    String period =
        minute <= 2 ? "1 to 2" : minute <= 5 ? "3 to 5" : minute <= 7 ? "6 to 7" : "8 to 10";
    bench.results().add(rate(period), RATE, dibs.name(), rate);
    bench.results().add(size(period), "MB", dibs.name(), mostBytes / 1e6);
  }

  private static String rate(String minutes) {
    return "steady load, minutes " + minutes;
  }

  private static String size(String minutes) {
    return "tables' size, minutes " + minutes;
  }
}
