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
import org.jspecify.annotations.Nullable;

/** Claims jobs, alone or in the transaction of another call. */
@Singleton
public class Claims {
  /**
   * How long a claim goes on bringing a queue's lanes up to date before it takes what they offer.
   */
  private static final Duration CATCH_UP = Duration.ofSeconds(4);

  private static final String CLAIM =
      "select * from dibs.claim_jobs($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)";

  private final Database database;
  private final ClaimedJobs claimedJobs;
  private final Hints hints;
  private final Reaper reaper;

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

  /** Runs a statement that ends in a claim, whose arguments follow the given ones. */
  public Uni<WithNext> callThenClaim(
      String sql, Tuple arguments, @Nullable String contention, ClaimSpec next, Caller caller) {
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
