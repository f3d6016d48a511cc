package dev.dibs.job.ending;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.dibs.api.Text;
import dev.dibs.api.auth.Caller;
import dev.dibs.api.json.Durations;
import dev.dibs.api.json.Json;
import dev.dibs.db.Database;
import dev.dibs.db.Sql;
import dev.dibs.job.JobState;
import dev.dibs.job.JobStatus;
import dev.dibs.job.Receipt;
import dev.dibs.job.Wakeups;
import dev.dibs.job.claim.ClaimSpec;
import dev.dibs.job.claim.ClaimedJob;
import dev.dibs.job.claim.Claims;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Tuple;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The ways to end a claim. Each fails with claim_lost unless the receipt holds its job. */
@Singleton
public class Endings {
  /** What became of a job whose attempt failed. */
  public record Failed(
      String id,
      JobState state,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Instant runAt,
      boolean replayed) {}

  /** What a completion did. */
  public enum Completion {
    COMPLETED,
    REPLAYED,
    LOST
  }

  /** For each receipt, in order; and the jobs claimed next, if any were asked for. */
  public record Completions(List<Completion> outcomes, @Nullable List<ClaimedJob> next) {}

  private final Database database;
  private final Claims claims;
  private final Wakeups wakeups;

  Endings(Database database, Claims claims, Wakeups wakeups) {
    this.database = database;
    this.claims = claims;
    this.wakeups = wakeups;
  }

  /** Completes what it can: a lost claim is an outcome here, and no failure. */
  public Uni<Completions> complete(
      List<Receipt> receipts,
      @Nullable String @Nullable [] results,
      @Nullable ClaimSpec next,
      Caller caller) {
    Tuple arguments = Receipt.columns(receipts).addValue(results);
    return claims
        .callThenClaim("dibs.complete_jobs($1, $2, $3) outcomes", arguments, null, next, caller)
        .map(
            done -> {
              wakeups.somethingChanged();
              String[] outcomes = done.row().getArrayOfStrings("outcomes");
              return new Completions(
                  Arrays.stream(outcomes).map(Endings::completion).toList(), done.next());
            });
  }

  public Uni<Completion> complete(String receipt, @Nullable Json result) {
    return complete(
            List.of(Receipt.parse(receipt)),
            new String[] {Json.textOf(result)},
            null,
            Caller.TRUSTED)
        .map(done -> done.outcomes().get(0));
  }

  public Uni<Failed> fail(
      String receipt,
      @Nullable String error,
      boolean retry,
      @Nullable Duration retryIn,
      boolean noEffect) {
    return endAttempt(Receipt.parse(receipt), "failed", error, retry, retryIn, noEffect);
  }

  /** Ends the attempt as timed out, ahead of its lease. The job is retried after its backoff. */
  public Uni<Failed> timeOut(String receipt, String error) {
    return endAttempt(Receipt.parse(receipt), "timed_out", error, true, null, false);
  }

  public Uni<JobStatus> release(String receipt, @Nullable Duration delay) {
    Receipt held = Receipt.parse(receipt);
    return database
        .callOne(
            "select dibs.release_job($1, $2, $3)",
            Tuple.of(held.jobId(), held.token(), Durations.toMillis(delay)))
        .invoke(wakeups::somethingChanged)
        .map(row -> new JobStatus(String.valueOf(held.jobId()), JobState.of(row.getString(0))));
  }

  private Uni<Failed> endAttempt(
      Receipt receipt,
      String outcome,
      @Nullable String error,
      boolean retry,
      @Nullable Duration retryIn,
      boolean noEffect) {
    Tuple arguments =
        Tuple.of(receipt.jobId(), receipt.token(), outcome)
            .addString(error == null ? null : Text.storable(error))
            .addBoolean(retry)
            .addLong(Durations.toMillis(retryIn))
            .addBoolean(noEffect);
    return database
        .callOne("select * from dibs.fail_job($1, $2, $3, $4, $5, $6, $7)", arguments)
        .invoke(wakeups::somethingChanged)
        .map(
            row ->
                new Failed(
                    String.valueOf(receipt.jobId()),
                    JobState.of(row.getString("state")),
                    Sql.instant(row.getOffsetDateTime("run_at")),
                    row.getBoolean("replayed")));
  }

  private static Completion completion(String outcome) {
    return switch (outcome) {
      case "completed" -> Completion.COMPLETED;
      case "replayed" -> Completion.REPLAYED;
      default -> Completion.LOST;
    };
  }
}
