package dev.dibs.job.admin;

import dev.dibs.api.Ids;
import dev.dibs.api.auth.Requires;
import dev.dibs.api.auth.Scope;
import dev.dibs.api.json.Check;
import dev.dibs.db.Database;
import dev.dibs.job.JobState;
import dev.dibs.job.JobStatus;
import dev.dibs.job.Wakeups;
import io.quarkus.funqy.Funq;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.Tuple;
import jakarta.inject.Singleton;

/** cancel-job, retry-job and retry-failed. */
@Singleton
public class ControlFunctions {
  /** One job. */
  public record JobIdRequest(String id) {}

  /** The queue whose failed jobs to retry. */
  public record RetryFailedRequest(String queue) {
    public RetryFailedRequest {
      Check.name("queue", queue);
    }
  }

  /** How many were retried, and whether failed jobs are left. */
  public record Retried(int retried, boolean more) {}

  private final Database database;
  private final Wakeups wakeups;

  ControlFunctions(Database database, Wakeups wakeups) {
    this.database = database;
    this.wakeups = wakeups;
  }

  @Funq("cancel-job")
  @Requires(Scope.ADMIN)
  public Uni<JobStatus> cancel(JobIdRequest request) {
    return call("select dibs.cancel_job($1)", Ids.parse(request.id(), "job"))
        .map(row -> new JobStatus(request.id(), JobState.of(row.getString(0))));
  }

  @Funq("retry-job")
  @Requires(Scope.ADMIN)
  public Uni<JobStatus> retry(JobIdRequest request) {
    return call("select 1 from dibs.retry_job($1)", Ids.parse(request.id(), "job"))
        .map(row -> new JobStatus(request.id(), JobState.WAITING));
  }

  @Funq("retry-failed")
  @Requires(Scope.ADMIN)
  public Uni<Retried> retryFailed(RetryFailedRequest request) {
    return call("select * from dibs.retry_failed($1)", request.queue())
        .map(row -> new Retried(row.getInteger("retried"), row.getBoolean("more")));
  }

  private Uni<Row> call(String sql, Object argument) {
    return database.callOne(sql, Tuple.of(argument)).invoke(wakeups::somethingChanged);
  }
}
