package dev.dibs.bench.scenario;

import static dev.dibs.bench.report.Results.RATE;
import dev.dibs.bench.BenchEnvironment;
import dev.dibs.bench.Db;
import dev.dibs.bench.Load;
import dev.dibs.bench.contender.Contender;
import dev.dibs.bench.contender.DibsServer;
import dev.dibs.bench.contender.Peer;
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

  public static void drainInBatches(BenchEnvironment arena) throws Exception {
    String work = "claim and complete, batches of 500";
    // db-scheduler cannot complete in batches.
    var contenders = arena.withDibs("pgbench", "pg-boss", "graphile");
    drains(arena, work, contenders, 100_000, 500, BATCH_WORKERS);
    arena.results().beat(work, arena.subject(), Peer.NAMES, 1.5);
    arena.results().versus(work, arena.subject(), "pgbench", Target.atLeast(1 / 3.0));
  }

  public static void drainSingly(BenchEnvironment arena) throws Exception {
    String work = "claim and complete, one job a call";
    drains(arena, work, everyone(arena), 6_000, 1, SINGLE_WORKERS);
    arena.results().beat(work, arena.subject(), Peer.NAMES, 1.0);
  }

  public static void enqueueSingly(BenchEnvironment arena) throws Exception {
    enqueues(arena, "enqueue, one a call", 6_000, 1, SINGLE_WORKERS, 2.0);
  }

  public static void enqueueInBatches(BenchEnvironment arena) throws Exception {
    enqueues(arena, "enqueue, batches of 1,000", 100_000, 1000, BATCH_WORKERS, 1.2);
  }

  public static void drainUnderOldSnapshot(BenchEnvironment arena) throws Exception {
    String first = "old snapshot held, first tenth";
    String last = "old snapshot held, last tenth";
    int jobs = arena.size(200_000, 4000);
    var contenders = arena.withDibs("pg-boss", "graphile");
    for (int run = 0; run < arena.options().runs(); run++) {
      for (Contender contender : contenders) {
        if (run == 0) {
          // A cold first tenth would flatter the last.
          prepare(contender, arena.size(20_000, 4000));
          contender.drain(arena.size(20_000, 4000), 100, BATCH_WORKERS);
        }
        prepare(contender, jobs);
        try (var reader = new Db(contender.db().url())) {
          reader.execute("begin isolation level repeatable read");
          reader.execute("select count(*) from pg_class");
          Tenths tenths = contender.drain(jobs, 100, BATCH_WORKERS);
          // This fails if anything ended the reader early.
          reader.execute("commit");
          arena.results().add(first, RATE, contender.name(), tenths.firstTenthRate());
          arena.results().add(last, RATE, contender.name(), tenths.lastTenthRate());
        }
        expectUnfinished(contender, 0);
        contender.clear();
      }
    }
    arena.results().between(last, first, arena.subject(), Target.atLeast(0.7));
    arena.results().beat(last, arena.subject(), Peer.NAMES, 5);
  }

  public static void latency(BenchEnvironment arena) throws Exception {
    String work = "enqueue to a waiting worker";
    int samples = arena.size(200, 20);
    for (int run = -1; run < arena.options().runs(); run++) {
      for (Contender contender : arena.withDibs("pg-boss", "graphile", "db-scheduler")) {
        contender.clear();
        double[] millis =
            ((Contender.Service) contender).wakeMillis(run < 0 ? samples / 2 : samples);
        expectUnfinished(contender, 0);
        if (run >= 0) {
          percentiles(arena, work, contender.name(), millis);
        }
      }
    }
    arena.results().beat(work + ", p50", arena.subject(), Peer.NAMES, 1.0);
    arena.results().beat(work + ", p99", arena.subject(), Peer.NAMES, 1.0);

    try (DibsServer other = arena.secondInstance(arena.dibs().db())) {
      for (int run = 0; run < arena.options().runs(); run++) {
        double[] millis = arena.dibs().wakeMillis(samples / 4, other, 50);
        percentiles(arena, work + " across two instances", arena.subject(), millis);
      }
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
      BenchEnvironment arena, String work, List<Contender> contenders, int fullSize, int batch, int workers)
      throws Exception {
    int jobs = arena.size(fullSize, Math.max(40, batch * workers));
    inTurn(arena, work, contenders, jobs, jobs, it -> it.drain(jobs, batch, workers).rate());
  }

  private static void enqueues(
      BenchEnvironment arena, String work, int fullSize, int batch, int producers, double factor)
      throws Exception {
    int jobs = arena.size(fullSize, batch * producers);
    inTurn(arena, work, everyone(arena), jobs, 0, it -> jobs / it.enqueue(jobs, batch, producers));
    arena.results().beat(work, arena.subject(), Peer.NAMES, factor);
    arena.results().beat(work, arena.subject(), NODE_PEERS, factor);
  }

  /** Warms each contender up, and then records their runs. */
  private static void inTurn(
      BenchEnvironment arena, String work, List<Contender> contenders, int jobs, int waiting, Timed timed)
      throws Exception {
    for (Contender contender : contenders) {
      long began = System.nanoTime();
      while (Load.secondsSince(began) < WARM_UP_SECONDS * arena.options().scale()) {
        prepare(contender, waiting);
        timed.rate(contender);
      }
      contender.clear();
    }
    for (int run = 0; run < arena.options().runs(); run++) {
      for (Contender contender : contenders) {
        prepare(contender, waiting);
        long wal = contender.db().walBytes();
        double rate = timed.rate(contender);
        record(arena, work, contender, rate, (contender.db().walBytes() - wal) / jobs);
        expectUnfinished(contender, jobs - waiting);
        // Left full, its tables would be vacuumed in the next contender's time.
        contender.clear();
      }
    }
  }

  private static void record(
      BenchEnvironment arena, String work, Contender contender, double rate, long walBytesEach) {
    arena.results().add(work, RATE, contender.name(), rate);
    arena.results().add(work + ": WAL a job", "bytes", contender.name(), (double) walBytesEach);
  }

  private static void percentiles(BenchEnvironment arena, String work, String name, double[] millis) {
    arena.results().add(work + ", p50", "ms", name, Load.percentile(millis, 50));
    arena.results().add(work + ", p99", "ms", name, Load.percentile(millis, 99));
  }

  private static List<Contender> everyone(BenchEnvironment arena) throws Exception {
    return arena.withDibs("pgbench", "pg-boss", "graphile", "db-scheduler");
  }

  private static void expectUnfinished(Contender contender, int jobs) throws Exception {
    Load.expect("unfinished jobs of " + contender.name(), jobs, contender.unfinished());
  }
}
