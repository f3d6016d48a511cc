package dev.dibs.bench.scenario;

import static dev.dibs.bench.report.Results.RATE;

import dev.dibs.bench.BenchEnvironment;
import dev.dibs.bench.Load;
import dev.dibs.bench.contender.Contender;
import dev.dibs.bench.contender.DibsServer;
import dev.dibs.bench.report.Target;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finding, cancelling and retrying jobs in a large queue. */
public final class OperatingScenarios {
  private static final String CANCEL = "jobs cancelled by cancel-jobs";
  private static final String RETRY = "jobs retried by retry-failed";
  private static final String SEARCH = "a search through a million jobs, ";
  private static final String RARE = "a list of 10 failed jobs with no queue, among ";
  private static final int RARE_JOBS = 10;

  private static final Pattern CURSOR = Pattern.compile("\"cursor\":(\"[^\"]+\")");
  private static final Pattern COUNT = Pattern.compile("\"(?:cancelled|retried)\":(\\d+)|\"uid\":");

  /** The calls that follow one cursor to its end. */
  private record Walk(int jobs, double seconds, double slowestMillis) {}

  private OperatingScenarios() {}

  public static void bulkActions(BenchEnvironment bench) throws Exception {
    int jobs = bench.size(50_000, 500);
    try (DibsServer dibs = bench.freshDibs(Map.of())) {
      for (int run = 0; run < bench.options().runs(); run++) {
        dibs.clear();
        addEnded(dibs, jobs, jobs);
        Walk retry = walk(dibs, "retry-failed", "\"queue\":\"bench\",\"search\":\"refused\"");
        Walk cancel = walk(dibs, "cancel-jobs", "\"queue\":\"bench\",\"search\":\"refused\"");
        Load.expect("retried jobs", jobs, retry.jobs());
        Load.expect("cancelled jobs", jobs, cancel.jobs());
        bench.results().add(RETRY, RATE, dibs.name(), jobs / retry.seconds());
        bench.results().add(CANCEL, RATE, dibs.name(), jobs / cancel.seconds());
      }
    }
    bench.results().limit(RETRY, bench.subject(), Target.atLeast(10_000));
    bench.results().limit(CANCEL, bench.subject(), Target.atLeast(10_000));
  }

  public static void findingJobs(BenchEnvironment bench) throws Exception {
    try (DibsServer dibs = bench.freshDibs(Map.of())) {
      addEnded(dibs, 1000, RARE_JOBS);
      listRareState(bench, dibs, "1,000");
      dibs.clear();
      addEnded(dibs, bench.size(1_000_000, 1000), RARE_JOBS);
      listRareState(bench, dibs, "1,000,000");

      Walk search = walk(dibs, "list-jobs", "\"queue\":\"bench\",\"search\":\"refused\"");
      Load.expect("jobs found", RARE_JOBS, search.jobs());
      bench.results().add(SEARCH + "all calls", "s", dibs.name(), search.seconds());
      bench.results().add(SEARCH + "slowest call", "ms", dibs.name(), search.slowestMillis());
    }
    bench.results().limit(SEARCH + "slowest call", bench.subject(), Target.atMost(1000));
    bench.results().between(RARE + "1,000,000", RARE + "1,000", bench.subject(), Target.atMost(2));
  }

  private static void listRareState(BenchEnvironment bench, DibsServer dibs, String among)
      throws IOException {
    double[] millis = new double[100];
    for (int i = 0; i < millis.length; i++) {
      Walk list = walk(dibs, "list-jobs", "\"state\":\"failed\"");
      Load.expect("failed jobs", RARE_JOBS, list.jobs());
      millis[i] = list.slowestMillis();
    }
    bench.results().add(RARE + among, "ms", dibs.name(), Load.percentile(millis, 50));
  }

  private static Walk walk(DibsServer dibs, String function, String fields) throws IOException {
    int jobs = 0;
    double slowest = 0;
    long began = System.nanoTime();
    try (var http = dibs.connect()) {
      String cursor = "null";
      do {
        long sent = System.nanoTime();
        String reply = http.call(function, "{" + fields + ",\"cursor\":" + cursor + "}");
        slowest = Math.max(slowest, 1000 * Load.secondsSince(sent));
        jobs +=
            COUNT
                .matcher(reply)
                .results()
                .mapToInt(count -> count.group(1) == null ? 1 : Integer.parseInt(count.group(1)))
                .sum();
        Matcher next = CURSOR.matcher(reply);
        cursor = next.find() ? next.group(1) : "null";
      } while (!cursor.equals("null"));
    }
    return new Walk(jobs, Load.secondsSince(began), slowest);
  }

  /** The oldest have failed, and the rest have completed. */
  private static void addEnded(DibsServer dibs, int jobs, int failed) throws SQLException {
    dibs.db()
        .execute(
            """
            insert into dibs.job (id, created_at, run_at, priority, size_bytes, queue, payload)
            select n, now(), now(), 0, 100, 'bench', ? from generate_series(1, ?) n
            """,
            Contender.PAYLOAD,
            jobs);
    dibs.db()
        .execute(
            """
            insert into dibs.ended (job_id, ended_at, attempts_used, state, queue)
            select n, clock_timestamp(), 1, case when n <= ? then 'failed' else 'completed' end, 'bench'
            from generate_series(1, ?) n
            """,
            failed,
            jobs);
    dibs.db()
        .execute(
            """
            insert into dibs.attempt (
              job_id, started_at, ended_at, attempt, token, no_effect, outcome, queue, executor, error, next_state)
            select n, now(), now(), 1, gen_random_uuid(), false, 'failed', 'bench', 'worker-0', 'Connection refused', 'failed'
            from generate_series(1, ?) n
            """,
            failed);
    dibs.db().execute("vacuum analyze");
  }
}
