package dev.dibs.commit;


import dev.dibs.api.Ids;
import dev.dibs.api.auth.Caller;
import dev.dibs.api.auth.Requires;
import dev.dibs.api.auth.Scope;
import dev.dibs.api.json.Json;
import dev.dibs.job.JobState;
import dev.dibs.job.Receipt;
import dev.dibs.job.Wakeups;
import dev.dibs.job.claim.ClaimedJob;
import dev.dibs.job.claim.Claims;
import dev.dibs.job.claim.WorkerBatcher;
import dev.dibs.job.enqueue.EnqueueRequest;
import dev.dibs.job.enqueue.NewJobs;
import io.quarkus.funqy.Context;
import io.quarkus.funqy.Funq;
import io.smallrye.mutiny.Uni;
import io.vertx.sqlclient.Tuple;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** complete. */
@Singleton
public class CompleteFunction {
  private static final String SETTLE =
      "dibs.settle($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)";
  private static final String SETTLE_WITH_POSTS =
      "dibs.settle_with_posts($1, $2, $3, " + Effects.placeholders(4) + ")";

  private final Claims claims;
  private final WorkerBatcher shared;
  private final Wakeups wakeups;

  CompleteFunction(Claims claims, WorkerBatcher shared, Wakeups wakeups) {
    this.claims = claims;
    this.shared = shared;
    this.wakeups = wakeups;
  }

  @Funq("complete")
  @Requires(Scope.WORK)
  public Uni<Completed> complete(CompleteRequest request, @Context Caller caller) {
    Receipt receipt = Receipt.parse(request.receipt());
    List<EnqueueRequest> jobs = Objects.requireNonNullElse(request.enqueue(), List.of());
    List<PostRequest> posts = request.post();
    if (posts != null && !posts.isEmpty()) {
      Effects effects = Effects.of(posts, jobs, caller);
      return settle(
          receipt,
          request,
          SETTLE_WITH_POSTS,
          effects::addTo,
          effects.jobs(),
          effects.posts().contention());
    }
    NewJobs followUps = new NewJobs(jobs, caller);
    Supplier<Uni<Completed>> alone =
        () -> settle(receipt, request, SETTLE, followUps::addTo, followUps, null);
    if (!jobs.isEmpty()) {
      caller.require(Scope.ENQUEUE);
      return alone.get();
    }
    return shared.run(
        new WorkerBatcher.Call(receipt, request.result(), request.next(), caller),
        next ->
            completed(receipt, false, List.of(), List.of(), request.next() == null ? null : next),
        alone);
  }

  private Uni<Completed> settle(
      Receipt receipt,
      CompleteRequest request,
      String function,
      UnaryOperator<Tuple> addEffects,
      NewJobs followUps,
      @Nullable String contention) {
    Tuple arguments =
        addEffects.apply(Tuple.of(receipt.jobId(), receipt.token(), Json.textOf(request.result())));
    return claims
        .callThenClaim(function, arguments, contention, request.next(), followUps.caller())
        .map(
            done -> {
              followUps.announce(wakeups);
              return completed(
                  receipt,
                  done.row().getBoolean("replayed"),
                  Ids.format(done.row().getArrayOfLongs("enqueued")),
                  Ids.format(done.row().getArrayOfLongs("posted")),
                  done.next());
            });
  }

  /** After the commit: wakes whoever waits for the slot, and makes the reply. */
  private Completed completed(
      Receipt receipt,
      boolean replayed,
      List<String> enqueued,
      List<String> posted,
      @Nullable List<ClaimedJob> next) {
    wakeups.somethingChanged();
    return new Completed(
        String.valueOf(receipt.jobId()), JobState.COMPLETED, replayed, enqueued, posted, next);
  }
}
