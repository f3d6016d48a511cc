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
import dev.dibs.job.ending.EndingFunctions.FailRequest;
import dev.dibs.job.ending.EndingFunctions.ReleaseRequest;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Tuple;
import jakarta.inject.Singleton;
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

  public Uni<Failed> fail(FailRequest request) {
    return endAttempt("failed", request);
  }

  /** Ends the attempt as timed out, ahead of its lease. The job is retried after its backoff. */
  public Uni<Failed> timeOut(String receipt, String error) {
    return endAttempt("timed_out", new FailRequest(receipt, error, null, null, null, null));
  }

  public Uni<JobStatus> release(ReleaseRequest request) {
    Receipt held = Receipt.parse(request.receipt());
    boolean unstarted = Boolean.TRUE.equals(request.unstarted());
    Tuple arguments =
        Tuple.of(held.jobId(), held.token(), Durations.toMillis(request.delay()), unstarted)
            .addString(storable(request.error()));
    return database
        .callOne("select * from dibs.release_job($1, $2, $3, $4, $5)", arguments)
        .invoke(
            row -> {
              if (unstarted) {
                // The job is back at its old due time, which claims have passed.
                wakeups.jumpedAhead(row.getString("queue"));
              }
              wakeups.somethingChanged();
            })
        .map(
            row ->
                new JobStatus(String.valueOf(held.jobId()), JobState.of(row.getString("state"))));
  }

  private static @Nullable String storable(@Nullable String error) {
    return error == null ? null : Text.storable(error);
  }

  private Uni<Failed> endAttempt(String outcome, FailRequest request) {
    Receipt receipt = Receipt.parse(request.receipt());
    Tuple arguments =
        Tuple.of(receipt.jobId(), receipt.token(), outcome)
            .addString(storable(request.error()))
            .addBoolean(!Boolean.FALSE.equals(request.retry()))
            .addLong(Durations.toMillis(request.retryIn()))
            .addBoolean(Boolean.TRUE.equals(request.noEffect()))
            .addBoolean(Boolean.TRUE.equals(request.crashed()));
    return database
        .callOne("select * from dibs.end_attempt($1, $2, $3, $4, $5, $6, $7, $8)", arguments)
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
