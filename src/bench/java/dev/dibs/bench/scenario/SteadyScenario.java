package dev.dibs.bench.scenario;

import static dev.dibs.bench.contender.JobTables.QUEUE;
import static dev.dibs.bench.report.Results.RATE;

import dev.dibs.bench.BenchEnvironment;
import dev.dibs.bench.Load;
import dev.dibs.bench.contender.DibsServer;
import dev.dibs.bench.contender.Worker;
import dev.dibs.bench.report.Results;
import dev.dibs.bench.report.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** An hour at full speed with pruning on, and an old snapshot held for twenty minutes of it. */
public final class SteadyScenario {
  private static final int SNAPSHOT_FROM = 15;
  private static final int SNAPSHOT_UNTIL = 35;
  private static final int MINUTES = 60;
  private static final int LOOKS_A_MINUTE = 20;
  private static final String SCHEMA_BYTES =
      "select sum(pg_total_relation_size(oid)) from pg_class"
          + " where relnamespace = 'dibs'::regnamespace and relkind = 'r'";

  private record Minute(double rate, double megabytes) {}

  private final DibsServer dibs;
  private final int minuteMillis;
  private final AtomicLong completed = new AtomicLong();
  private final List<Minute> minutes = new ArrayList<>();
  private volatile boolean running = true;

  private SteadyScenario(DibsServer dibs, int minuteMillis) {
    this.dibs = dibs;
    this.minuteMillis = minuteMillis;
  }

  public static void run(BenchEnvironment bench) throws Exception {
    try (DibsServer dibs = bench.freshDibs(Map.of())) {
      dibs.setQueue(QUEUE, "\"retention\":\"" + bench.size(10, 1) + "s\"");
      var steady = new SteadyScenario(dibs, bench.size(60_000, LOOKS_A_MINUTE));
      Load.inParallel(
          3,
          role -> {
            if (role == 0) {
              steady.watch();
            } else {
              steady.churn(role);
            }
          });
      long left =
          dibs.db().number("select count(*) from dibs.ready")
              + dibs.db().number("select count(*) from dibs.claim");
      Load.expect("jobs left over", 0, left);
      steady.report(bench.results());
    }
  }

  private void churn(int number) throws Exception {
    String batch = DibsServer.batchOf(100);
    try (var http = dibs.connect();
        Worker worker = dibs.worker(number)) {
      while (running && !Thread.currentThread().isInterrupted()) {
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

  private void watch() throws Exception {
    sampleUntil(SNAPSHOT_FROM, "");
    try (var unused = dibs.db().holdSnapshot()) {
      sampleUntil(SNAPSHOT_UNTIL, ", old snapshot held");
    }
    sampleUntil(MINUTES, "");
    running = false;
  }

  /** Each vacuum cuts the tables back, so a minute's size is the largest of many looks. */
  private void sampleUntil(int last, String note) throws Exception {
    while (minutes.size() < last) {
      long before = completed.get();
      long began = System.nanoTime();
      long mostBytes = 0;
      for (int look = 0; look < LOOKS_A_MINUTE; look++) {
        Thread.sleep(minuteMillis / LOOKS_A_MINUTE);
        mostBytes = Math.max(mostBytes, dibs.db().number(SCHEMA_BYTES));
      }
      var minute =
          new Minute((completed.get() - before) / Load.secondsSince(began), mostBytes / 1e6);
      minutes.add(minute);
      System.err.printf(
          "minute %d: %,.0f jobs a second, %,.0f MB%s%n",
          minutes.size(), minute.rate(), minute.megabytes(), note);
    }
  }

  /** The first five minutes are no baseline: until the first vacuums, the tables must grow. */
  private void report(Results results) {
    String before = "steady load, before the snapshot";
    String lowest = "steady load, the slowest minute since";
    minutes
        .subList(5, SNAPSHOT_FROM)
        .forEach(it -> results.add(before, RATE, dibs.name(), it.rate()));
    var since = minutes.subList(SNAPSHOT_FROM, MINUTES).stream().mapToDouble(Minute::rate);
    results.add(lowest, RATE, dibs.name(), since.min().orElseThrow());
    int settled = SNAPSHOT_UNTIL + 5;
    results.between(lowest, before, dibs.name(), Target.atLeast(0.7));
    String atFirst = addLargestSize(results, SNAPSHOT_UNTIL, settled);
    String later = addLargestSize(results, settled, MINUTES);
    results.between(later, atFirst, dibs.name(), Target.atMost(1.02));
  }

  /** Returns the name of the row. */
  private String addLargestSize(Results results, int after, int until) {
    String row = "tables' largest size, minutes " + (after + 1) + " to " + until;
    var sizes = minutes.subList(after, until).stream().mapToDouble(Minute::megabytes);
    results.add(row, "MB", dibs.name(), sizes.max().orElseThrow());
    return row;
  }
}
