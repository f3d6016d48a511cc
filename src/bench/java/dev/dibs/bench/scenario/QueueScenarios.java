package dev.dibs.bench.scenario;

import static dev.dibs.bench.report.Results.RATE;

import dev.dibs.bench.BenchEnvironment;
import dev.dibs.bench.Db;
import dev.dibs.bench.Load;
import dev.dibs.bench.contender.Contender;
import dev.dibs.bench.contender.DibsServer;
import dev.dibs.bench.contender.JobTables;
import dev.dibs.bench.contender.Peer;
import dev.dibs.bench.contender.Tenths;
import dev.dibs.bench.report.Target;
import java.util.List;

/** The work that Dibs and its peers do side by side. Within each run they take turns. */
public final class QueueScenarios {
  static final int BATCH_WORKERS = 4;
  private static final int SINGLE_WORKERS = 8;
  private static final List<String> NODE_PEERS = List.of("pg-boss", "graphile");

  /** A JVM takes about this long to reach its speed on a small machine. */
  private static final int WARM_UP_SECONDS = 8;

  private interface Timed {
    double rate(Contender contender) throws Exception;
  }

  private QueueScenarios() {}

  public static void drainInBatches(BenchEnvironment bench) throws Exception {
    String work = "claim and complete, batches of 500";
    // db-scheduler cannot complete in batches.
    var contenders = bench.withDibs("pgbench", "pg-boss", "graphile");
    drains(bench, work, contenders, 100_000, 500, BATCH_WORKERS);
    bench.results().beat(work, bench.subject(), Peer.NAMES, 1.75);
    bench.results().versus(work, bench.subject(), "pgbench", Target.atLeast(1 / 3.0));
  }

  public static void drainSingly(BenchEnvironment bench) throws Exception {
    String work = "claim and complete, one job a call";
    drains(bench, work, everyone(bench), 6_000, 1, SINGLE_WORKERS);
    bench.results().beat(work, bench.subject(), Peer.NAMES, 1.0);
  }

  public static void enqueueSingly(BenchEnvironment bench) throws Exception {
    enqueues(bench, "enqueue, one a call", 6_000, 1, SINGLE_WORKERS, 2.0);
  }

  public static void enqueueInBatches(BenchEnvironment bench) throws Exception {
    enqueues(bench, "enqueue, batches of 1,000", 100_000, 1000, BATCH_WORKERS, 1.0);
  }

  public static void enqueueInSql(BenchEnvironment bench) throws Exception {
    String sql = "one caller fills a queue with dibs.enqueue_many";
    String http = "one caller fills a queue with enqueue-batch";
    DibsServer dibs = bench.dibs();
    int jobs = bench.size(100_000, 1000);
    for (int run = 0; run < bench.options().runs(); run++) {
      prepare(dibs, 0);
      bench.results().add(http, RATE, dibs.name(), jobs / dibs.enqueue(jobs, 1000, 1));
      prepare(dibs, 0);
      long began = System.nanoTime();
      dibs.db()
          .execute(
              "select cardinality(dibs.enqueue_many(?, array_agg(?::text))) from generate_series(1, ?)",
              JobTables.QUEUE,
              Contender.PAYLOAD,
              jobs);
      bench.results().add(sql, RATE, dibs.name(), jobs / Load.secondsSince(began));
      expectUnfinished(dibs, jobs);
    }
    dibs.clear();
    bench.results().between(sql, http, dibs.name(), Target.atLeast(0.5));
  }

  public static void drainUnderOldSnapshot(BenchEnvironment bench) throws Exception {
    String first = "old snapshot held, first tenth";
    String last = "old snapshot held, last tenth";
    int jobs = bench.size(200_000, 4000);
    var contenders = bench.withDibs("pg-boss", "graphile");
    for (int run = 0; run < bench.options().runs(); run++) {
      for (Contender contender : contenders) {
        if (run == 0) {
          // A cold first tenth would flatter the last.
          prepare(contender, bench.size(20_000, 4000));
          contender.drain(bench.size(20_000, 4000), 100, BATCH_WORKERS);
        }
        prepare(contender, jobs);
        try (var reader = new Db(contender.db().url())) {
          reader.execute("begin isolation level repeatable read");
          reader.execute("select count(*) from pg_class");
          Tenths tenths = contender.drain(jobs, 100, BATCH_WORKERS);
          // This fails if anything ended the reader early.
          reader.execute("commit");
          bench.results().add(first, RATE, contender.name(), tenths.firstTenthRate());
          bench.results().add(last, RATE, contender.name(), tenths.lastTenthRate());
        }
        expectUnfinished(contender, 0);
        contender.clear();
      }
    }
    bench.results().between(last, first, bench.subject(), Target.atLeast(0.7));
    bench.results().beat(last, bench.subject(), Peer.NAMES, 5);
    bench.results().versus(last, "native", "jar", Target.atLeast(0.9));
  }

  public static void latency(BenchEnvironment bench) throws Exception {
    String work = "enqueue to a waiting worker";
    int samples = bench.size(200, 20);
    for (int run = -1; run < bench.options().runs(); run++) {
      for (Contender contender : bench.withDibs("pg-boss", "graphile", "db-scheduler")) {
        contender.clear();
        double[] millis =
            ((Contender.Service) contender).wakeMillis(run < 0 ? samples / 2 : samples);
        expectUnfinished(contender, 0);
        if (run >= 0) {
          percentiles(bench, work, contender.name(), millis);
        }
      }
    }
    bench.results().beat(work + ", p50", bench.subject(), Peer.NAMES, 1.0);
    bench.results().beat(work + ", p50", bench.subject(), List.of("graphile"), 1.0);
    bench.results().beat(work + ", p99", bench.subject(), Peer.NAMES, 1.0);

    DibsServer dibs = bench.dibs();
    String across = work + " across two instances";
    String fromSql = work + " from SQL";
    try (DibsServer other = bench.secondInstance(dibs.db());
        var http = other.connect()) {
      for (int run = 0; run < bench.options().runs(); run++) {
        double[] millis =
            dibs.wakeMillis(samples / 2, 15, () -> http.call("enqueue", DibsServer.JOB));
        percentiles(bench, across, dibs.name(), millis);
        millis =
            dibs.wakeMillis(
                samples / 2,
                15,
                () ->
                    dibs.db()
                        .number("select dibs.enqueue(?, ?)", JobTables.QUEUE, Contender.PAYLOAD));
        percentiles(bench, fromSql, dibs.name(), millis);
      }
    }
    for (String way : List.of(across, fromSql)) {
      bench.results().between(way + ", p50", work + ", p50", dibs.name(), Target.atMost(2));
    }
  }

  /** Leaves exactly so many jobs waiting, with fresh statistics and no checkpoint due. */
  static void prepare(Contender contender, int jobs) throws Exception {
    contender.clear();
    contender.db().execute("checkpoint");
    if (jobs > 0) {
      contender.fill(jobs);
      contender.db().execute("vacuum analyze");
    }
  }

  private static void drains(
      BenchEnvironment bench,
      String work,
      List<Contender> contenders,
      int fullSize,
      int batch,
      int workers)
      throws Exception {
    int jobs = bench.size(fullSize, Math.max(40, batch * workers));
    inTurn(bench, work, contenders, jobs, jobs, it -> it.drain(jobs, batch, workers).rate());
  }

  private static void enqueues(
      BenchEnvironment bench, String work, int fullSize, int batch, int producers, double factor)
      throws Exception {
    int jobs = bench.size(fullSize, batch * producers);
    inTurn(bench, work, everyone(bench), jobs, 0, it -> jobs / it.enqueue(jobs, batch, producers));
    bench.results().beat(work, bench.subject(), Peer.NAMES, factor);
    bench.results().beat(work, bench.subject(), NODE_PEERS, factor);
  }

  /** Warms each contender up, and then records their runs. */
  private static void inTurn(
      BenchEnvironment bench,
      String work,
      List<Contender> contenders,
      int jobs,
      int waiting,
      Timed timed)
      throws Exception {
    for (Contender contender : contenders) {
      long began = System.nanoTime();
      while (Load.secondsSince(began) < WARM_UP_SECONDS * bench.options().scale()) {
        prepare(contender, waiting);
        timed.rate(contender);
      }
      contender.clear();
    }
    for (int run = 0; run < bench.options().runs(); run++) {
      for (Contender contender : contenders) {
        prepare(contender, waiting);
        long wal = contender.db().walBytes();
        double rate = timed.rate(contender);
        record(bench, work, contender, rate, (contender.db().walBytes() - wal) / jobs);
        expectUnfinished(contender, jobs - waiting);
        // Left full, its tables would be vacuumed in the next contender's time.
        contender.clear();
      }
    }
    bench.results().versus(work, "native", "jar", Target.atLeast(0.9));
  }

  private static void record(
      BenchEnvironment bench, String work, Contender contender, double rate, long walBytesEach) {
    bench.results().add(work, RATE, contender.name(), rate);
    bench.results().add(work + ": WAL a job", "bytes", contender.name(), (double) walBytesEach);
  }

  private static void percentiles(
      BenchEnvironment bench, String work, String name, double[] millis) {
    bench.results().add(work + ", p50", "ms", name, Load.percentile(millis, 50));
    bench.results().add(work + ", p99", "ms", name, Load.percentile(millis, 99));
  }

  private static List<Contender> everyone(BenchEnvironment bench) throws Exception {
    return bench.withDibs("pgbench", "pg-boss", "graphile", "db-scheduler");
  }

  private static void expectUnfinished(Contender contender, int jobs) throws Exception {
    Load.expect("unfinished jobs of " + contender.name(), jobs, contender.unfinished());
  }
}
