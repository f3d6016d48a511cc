package dev.dibs.job.claim;

import dev.dibs.api.auth.Caller;
import dev.dibs.api.auth.Requires;
import dev.dibs.api.auth.Scope;
import io.quarkus.funqy.Context;
import io.quarkus.funqy.Funq;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** claim. */
@Singleton
public class ClaimFunction {
  /** In the queue's order. */
  public record Claimed(List<ClaimedJob> jobs) {}

  private final WorkerBatcher shared;
  private final WaitingClaims waiting;

  ClaimFunction(WorkerBatcher shared, WaitingClaims waiting) {

    this.shared = shared;
    this.waiting = waiting;
  }

  @Funq("claim")
  @Requires(Scope.WORK)
  public Uni<Claimed> claim(ClaimRequest request, @Context Caller caller) {
    ClaimSpec claim = request.withoutWait();
    long untilNanos =
        System.nanoTime() + (request.patience() == null ? 0 : request.patience().toNanos());
    return shared
        .claim(claim, caller)
        .chain(
            jobs -> {
              long leftNanos = untilNanos - System.nanoTime();
              return jobs.isEmpty() && leftNanos > 0
                  ? waiting.await(claim, caller, TimeUnit.NANOSECONDS.toMillis(leftNanos) + 1)
                  : Uni.createFrom().item(jobs);
            })
        .map(Claimed::new);
  }
}
