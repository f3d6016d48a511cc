package dev.dibs.job.claim;

import dev.dibs.api.auth.Caller;
import dev.dibs.db.Database;
import dev.dibs.job.Hints;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Claims jobs, alone or in the transaction of another call. */
@Singleton
public class Claims {
  /**
   * How long a claim goes on bringing a queue's lanes up to date before it takes what they offer.
   */
  private static final Duration CATCH_UP = Duration.ofSeconds(4);

  private static final String CLAIM = "select * from " + claimCall("$1", 1);

  private final Database database;
  private final ClaimedJobs claimedJobs;
  private final Hints hints;
  private final Reaper reaper;
  private final Map<String, String> withClaim = new ConcurrentHashMap<>();

  Claims(Database database, ClaimedJobs claimedJobs, Hints hints, Reaper reaper) {
    this.database = database;
    this.claimedJobs = claimedJobs;
    this.hints = hints;
    this.reaper = reaper;
  }

  /** What a call returned, and the jobs that were claimed after it if any were asked for. */
  public record WithNext(Row row, @Nullable List<ClaimedJob> next) {}

  public Uni<List<ClaimedJob>> claim(ClaimSpec request, Caller caller) {
    return attempt(request, caller, System.nanoTime() + CATCH_UP.toNanos(), true);
  }

  /**
   * Runs a call and then, in the same transaction, the claim.
   *
   * @param function a call of a SQL function that returns one row, with the name of its result
   */
  public Uni<WithNext> callThenClaim(
      String function,
      Tuple arguments,
      @Nullable String contention,
      @Nullable ClaimSpec next,
      Caller caller) {
    if (next == null) {
      return database
          .callOne("select * from " + function, arguments, contention)
          .map(row -> new WithNext(row, null));
    }
    String sql = withClaim.computeIfAbsent(function, call -> thenClaim(call, arguments.size() + 1));
    Hints.Scan scan = hints.begin(next.queue());
    return database
        .callOne(sql, addClaim(arguments, next, caller, true, scan), contention)
        .chain(row -> finish(row, next, caller, scan, true).map(jobs -> new WithNext(row, jobs)));
  }

  /**
   * The jobs of a claim that was made in one statement with something else.
   *
   * @param mustAnswer whether the caller has a commit to hear of, whatever happens now
   */
  Uni<List<ClaimedJob>> finish(
      Row claim, ClaimSpec request, Caller caller, Hints.Scan scan, boolean mustAnswer) {
    if (claim.getValue("ids") != null) {
      return jobsOf(claim, request.queue(), scan);
    }
    return followUp(claim, request, caller, System.nanoTime() + CATCH_UP.toNanos(), true)
        .onFailure(failure -> mustAnswer)
        .recoverWithItem(List.of());
  }

  private Uni<List<ClaimedJob>> attempt(
      ClaimSpec request, Caller caller, long untilNanos, boolean mayReap) {
    Hints.Scan scan = hints.begin(request.queue());
    boolean patient = System.nanoTime() - untilNanos < 0;
    String contention = request.maxHeld() == null ? null : "executor " + request.executor();
    return database
        .callOne(CLAIM, addClaim(Tuple.tuple(), request, caller, patient, scan), contention)
        .chain(
            row ->
                row.getValue("ids") != null
                    ? jobsOf(row, request.queue(), scan)
                    : patient
                        ? followUp(row, request, caller, untilNanos, mayReap)
                        : Uni.createFrom().item(List.of()));
  }

  /** After a claim that got nothing: removes what stood in its way, if anything did. */
  private Uni<List<ClaimedJob>> followUp(
      Row row, ClaimSpec request, Caller caller, long untilNanos, boolean mayReap) {
    if (row.getBoolean("again")) {
      return attempt(request, caller, untilNanos, mayReap);
    }
    if (mayReap && row.getBoolean("reap_first")) {
      return reaper
          .reapFor(request.queue(), request.executor())
          .chain(reaped -> attempt(request, caller, untilNanos, reaped.more()));
    }
    return Uni.createFrom().item(List.of());
  }

  private static String thenClaim(String function, int firstParameter) {
    // The queue's name is made to depend on the first call's result, which fixes their order.
    String queue = "case when num_nulls(done) = 0 then $" + firstParameter + " end";
    return "select * from (select * from "
        + function
        + " offset 0) done, "
        + claimCall(queue, firstParameter);
  }

  private static String claimCall(String queue, int firstParameter) {
    return IntStream.range(firstParameter + 1, firstParameter + 10)
        .mapToObj(number -> ", $" + number)
        .collect(Collectors.joining("", "dibs.claim_jobs(" + queue, ")"));
  }

  private static Tuple addClaim(
      Tuple arguments, ClaimSpec request, Caller caller, boolean patient, Hints.Scan scan) {
    return scan.addHint(
        arguments
            .addString(request.queue())
            .addString(request.executor())
            .addInteger(request.wanted())
            .addInteger(request.maxHeld())
            .addInteger(request.leaseMs())
            .addString(request.nameFor(caller))
            .addBoolean(patient));
  }

  private Uni<List<ClaimedJob>> jobsOf(Row claim, String queue, Hints.Scan scan) {
    scan.reached(claim);
    return claimedJobs.read(claim, queue);
  }
}
