package dev.dibs.commit;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.dibs.api.ErrorCode;
import dev.dibs.api.auth.Caller;
import dev.dibs.api.auth.Requires;
import dev.dibs.api.auth.Scope;
import dev.dibs.api.json.Wire;
import dev.dibs.job.JobState;
import dev.dibs.job.claim.ClaimSpec;
import dev.dibs.job.claim.ClaimedJob;
import io.quarkus.funqy.Context;
import io.quarkus.funqy.Funq;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** complete and complete-batch. */
@Singleton
public class CompleteFunctions {
  /** Jobs to complete, and a claim to make in the same commit. */
  public record CompleteBatchRequest(List<Completions.JobResult> jobs, @Nullable ClaimSpec next) {}

  /** As the reply of complete, or only a code. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record CompletedOrLost(
      @Nullable String id,
      @Nullable JobState state,
      @Nullable Boolean replayed,
      @Nullable List<String> enqueued,
      @Nullable List<String> posted,
      @Nullable String code) {}

  /** In request order. */
  public record CompletedBatch(
      List<CompletedOrLost> jobs,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<ClaimedJob> next) {}

  private final Completions completions;

  CompleteFunctions(Completions completions) {
    this.completions = completions;
  }

  @Funq("complete")
  @Requires(Scope.WORK)
  public Uni<Completed> complete(CompleteRequest request, @Context Caller caller) {
    return completions.one(request, caller);
  }

  @Funq("complete-batch")
  @Requires(Scope.WORK)
  public Uni<CompletedBatch> completeBatch(CompleteBatchRequest request, @Context Caller caller) {
    return completions
        .batch(request.jobs(), request.next(), caller)
        .map(
            done ->
                new CompletedBatch(
                    done.outcomes().stream().map(CompleteFunctions::reply).toList(), done.next()));
  }

  private static CompletedOrLost reply(Completions.Outcome job) {
    return job.lost()
        ? new CompletedOrLost(null, null, null, null, null, Wire.nameOf(ErrorCode.CLAIM_LOST))
        : new CompletedOrLost(
            job.id(), JobState.COMPLETED, job.replayed(), job.enqueued(), job.posted(), null);
  }
}
