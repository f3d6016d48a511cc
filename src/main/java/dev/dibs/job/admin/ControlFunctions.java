package dev.dibs.job.admin;

import dev.dibs.api.Ids;
import dev.dibs.api.auth.Requires;
import dev.dibs.api.auth.Scope;
import dev.dibs.api.json.Durations;
import dev.dibs.db.Database;
import dev.dibs.db.Sql;
import dev.dibs.job.JobState;
import dev.dibs.job.JobStatus;
import dev.dibs.job.Wakeups;
import io.quarkus.funqy.Funq;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import jakarta.inject.Singleton;
import org.jspecify.annotations.Nullable;

/** cancel-job, retry-job and update-job. */
@Singleton
public class ControlFunctions {
  /** One job. */
  public record JobIdRequest(String id) {}

  /** With {@code fresh}, the job's checkpoints are forgotten. */
  public record RetryJobRequest(String id, @Nullable Boolean fresh) {}

  private final Database database;
  private final Wakeups wakeups;

  ControlFunctions(Database database, Wakeups wakeups) {
    this.database = database;
    this.wakeups = wakeups;
  }

  @Funq("cancel-job")
  @Requires(Scope.MANAGE)
  public Uni<JobStatus> cancel(JobIdRequest request) {
    return call("select dibs.cancel_job($1)", Ids.parse(request.id(), "job"))
        .map(row -> new JobStatus(request.id(), JobState.of(row.getString(0))));
  }

  @Funq("retry-job")
  @Requires(Scope.MANAGE)
  public Uni<JobStatus> retry(RetryJobRequest request) {
    String sql =
        Boolean.TRUE.equals(request.fresh())
            ? "select 1 from dibs.retry_job_afresh($1)"
            : "select 1 from dibs.retry_job($1)";
    return call(sql, Ids.parse(request.id(), "job"))
        .map(row -> new JobStatus(request.id(), JobState.WAITING));
  }

  @Funq("update-job")
  @Requires(Scope.MANAGE)
  public Uni<JobStatus> update(UpdateJobRequest request) {
    Tuple arguments =
        Tuple.tuple()
            .addLong(Ids.parse(request.id(), "job"))
            .addString(request.payloadText())
            .addInteger(request.priority())
            .addInteger(request.maxAttempts())
            .addOffsetDateTime(Sql.timestamp(request.runAt()))
            .addLong(Durations.toMillis(request.delay()));
    return database
        .callOne("select * from dibs.update_job($1, $2, $3, $4, $5, $6)", arguments)
        .invoke(row -> wakeups.jumpedAhead(row.getString("queue")))
        .map(row -> new JobStatus(request.id(), JobState.of(row.getString("state"))));
  }

  private Uni<Row> call(String sql, Object argument) {
    return database.callOne(sql, Tuple.of(argument)).invoke(wakeups::somethingChanged);
  }
}
