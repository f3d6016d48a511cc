package dev.dibs.job.ending;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.dibs.api.Text;
import dev.dibs.api.json.Durations;
import dev.dibs.db.Database;
import dev.dibs.db.Sql;
import dev.dibs.job.AttemptCounts;
import dev.dibs.job.JobState;
import dev.dibs.job.JobStatus;
import dev.dibs.job.Receipt;
import dev.dibs.job.Wakeups;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Tuple;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The ways to end a claim short of completing it. Each needs the receipt that holds the job. */
@Singleton
public class Endings {
  /** What became of a job whose attempt failed. */
  public record Failed(
      String id,
      JobState state,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Instant runAt,
      boolean replayed) {}

  private final Database database;

  private final Wakeups wakeups;
  private final AttemptCounts attempts;

  Endings(Database database, Wakeups wakeups, AttemptCounts attempts) {
    this.database = database;

    this.wakeups = wakeups;
    this.attempts = attempts;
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
        .callOne("select * from dibs.end_attempt($1, $2, $3, $4, $5, $6, $7)", arguments)
        .invoke(
            row -> {
              if (!row.getBoolean("replayed")) {
                attempts.count(outcome, row.getString("queue"));
              }
            })
        .invoke(wakeups::somethingChanged)
        .map(
            row ->
                new Failed(
                    String.valueOf(receipt.jobId()),
                    JobState.of(row.getString("state")),
                    Sql.instant(row.getOffsetDateTime("run_at")),
                    row.getBoolean("replayed")));
  }
}
