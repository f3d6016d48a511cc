package dev.dibs.job.ending;

import dev.dibs.api.auth.Caller;
import dev.dibs.api.auth.Requires;
import dev.dibs.api.auth.Scope;
import dev.dibs.job.JobStatus;
import dev.dibs.job.claim.ClaimRequest;
import dev.dibs.job.claim.ClaimSpec;
import dev.dibs.job.claim.ClaimedJob;
import dev.dibs.job.claim.Claims;
import dev.dibs.job.claim.WaitingClaims;
import dev.dibs.job.claim.WorkerBatcher;
import io.quarkus.funqy.Context;
import io.quarkus.funqy.Funq;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** claim, fail and release. */
@Singleton
public class WorkFunctions {
  /** In the queue's order. */
  public record Claimed(List<ClaimedJob> jobs) {}

  /** An attempt that failed. */
  public record FailRequest(
      String receipt,
      @Nullable String error,
      @Nullable Boolean retry,
      @Nullable Duration retryIn,
      @Nullable Boolean noEffect) {}

  /** A job that is given back without using an attempt. */
  public record ReleaseRequest(String receipt, @Nullable Duration delay) {}

  private final Claims claims;
  private final WorkerBatcher shared;
  private final WaitingClaims waiting;
  private final Endings endings;

  WorkFunctions(Claims claims, WorkerBatcher shared, WaitingClaims waiting, Endings endings) {
    this.claims = claims;
    this.shared = shared;
    this.waiting = waiting;
    this.endings = endings;
  }

  @Funq("claim")
  @Requires(Scope.WORK)
  public Uni<Claimed> claim(ClaimRequest request, @Context Caller caller) {
    ClaimSpec claim = request.withoutWait();
    long untilNanos =
        System.nanoTime() + (request.patience() == null ? 0 : request.patience().toNanos());
    return shared
        .run(
            new WorkerBatcher.Call(null, null, claim, caller),
            jobs -> jobs,
            () -> claims.claim(claim, caller))
        .chain(
            jobs -> {
              long leftNanos = untilNanos - System.nanoTime();
              return jobs.isEmpty() && leftNanos > 0
                  ? waiting.await(claim, caller, TimeUnit.NANOSECONDS.toMillis(leftNanos) + 1)
                  : Uni.createFrom().item(jobs);
            })
        .map(Claimed::new);
  }

  @Funq("fail")
  @Requires(Scope.WORK)
  public Uni<Endings.Failed> fail(FailRequest request) {
    return endings.fail(
        request.receipt(),
        request.error(),
        !Boolean.FALSE.equals(request.retry()),
        request.retryIn(),
        Boolean.TRUE.equals(request.noEffect()));
  }

  @Funq("release")
  @Requires(Scope.WORK)
  public Uni<JobStatus> release(ReleaseRequest request) {
    return endings.release(request.receipt(), request.delay());
  }
}
