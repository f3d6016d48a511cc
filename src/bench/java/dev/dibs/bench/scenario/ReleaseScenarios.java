package dev.dibs.bench.scenario;

import static dev.dibs.bench.report.Results.RATE;

import dev.dibs.bench.BenchEnvironment;
import dev.dibs.bench.Load;
import dev.dibs.bench.contender.DibsServer;
import dev.dibs.bench.report.Target;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a queue that uses none of the newer features keeps of the last release's rates. */
public final class ReleaseScenarios {
  private static final int TURNS = 12;

  private interface Slice {
    double seconds(DibsServer dibs, int jobs) throws Exception;
  }

  private ReleaseScenarios() {}

  public static void besideReleased(BenchEnvironment bench) throws Exception {
    Optional<DibsServer> released = bench.released();
    if (released.isEmpty()) {
      return;
    }
    try (DibsServer before = released.get();
        DibsServer now = bench.freshDibs(Map.of())) {
      List<DibsServer> both = List.of(now, before);
      inTurns(
          bench,
          both,
          "drain in batches",
          bench.size(12_000, 2000),
          true,
          (dibs, jobs) -> jobs / dibs.drain(jobs, 500, 4).rate());
      inTurns(
          bench,
          both,
          "drain, one job a call",
          bench.size(1200, 40),
          true,
          (dibs, jobs) -> jobs / dibs.drain(jobs, 1, 8).rate());
      inTurns(
          bench,
          both,
          "enqueue in batches",
          bench.size(16_000, 4000),
          false,
          (dibs, jobs) -> dibs.enqueue(jobs, 1000, 4));
      inTurns(
          bench,
          both,
          "enqueue, one a call",
          bench.size(1600, 8),
          false,
          (dibs, jobs) -> dibs.enqueue(jobs, 1, 8));
    }
  }

  /** Many short turns, since a shared machine's speed drifts by more than the 5% in question. */
  private static void inTurns(
      BenchEnvironment bench,
      List<DibsServer> both,
      String name,
      int jobs,
      boolean drains,
      Slice slice)
      throws Exception {
    String work = "beside the last release: " + name;
    for (int run = 0; run < bench.options().runs(); run++) {
      double[] seconds = new double[2];
      for (DibsServer dibs : both) {
        QueueScenarios.prepare(dibs, drains ? (TURNS + 1) * jobs : 0);
        slice.seconds(dibs, jobs);
      }
      for (int turn = 0; turn < 2 * TURNS; turn++) {
        int server = (turn + turn / 2) % 2;
        seconds[server] += slice.seconds(both.get(server), jobs);
      }
      for (int server = 0; server < 2; server++) {
        Load.expect(
            "unfinished jobs", drains ? 0 : (TURNS + 1L) * jobs, both.get(server).unfinished());
        bench.results().add(work, RATE, both.get(server).name(), TURNS * jobs / seconds[server]);
      }
    }
    bench.results().versus(work, bench.subject(), "released", Target.atLeast(0.95));
  }
}
