package dev.dibs.commit;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.dibs.api.ErrorCode;
import dev.dibs.api.auth.Caller;
import dev.dibs.api.auth.Requires;
import dev.dibs.api.auth.Scope;
import dev.dibs.api.json.Json;
import dev.dibs.api.json.Wire;
import dev.dibs.db.Sql;
import dev.dibs.job.JobState;
import dev.dibs.job.Receipt;
import dev.dibs.job.claim.ClaimSpec;
import dev.dibs.job.claim.ClaimedJob;
import dev.dibs.job.ending.Endings;
import io.quarkus.funqy.Context;
import io.quarkus.funqy.Funq;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** complete-batch. */
@Singleton
public class CompleteBatchFunction {
  /** One job to complete. */
  public record JobResult(String receipt, @Nullable Json result) {}

  /** Jobs to complete, and a claim to make in the same commit. */
  public record CompleteBatchRequest(List<JobResult> jobs, @Nullable ClaimSpec next) {}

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

  private final Endings endings;

  CompleteBatchFunction(Endings endings) {
    this.endings = endings;
  }

  @Funq("complete-batch")
  @Requires(Scope.WORK)
  public Uni<CompletedBatch> completeBatch(CompleteBatchRequest request, @Context Caller caller) {
    List<Receipt> receipts =
        request.jobs().stream().map(job -> Receipt.parse(job.receipt())).toList();
    return endings
        .complete(
            receipts,
            Sql.column(request.jobs(), String[]::new, job -> Json.textOf(job.result())),
            request.next(),
            caller)
        .map(
            done ->
                new CompletedBatch(
                    IntStream.range(0, receipts.size())
                        .mapToObj(i -> reply(receipts.get(i), done.outcomes().get(i)))
                        .toList(),
                    done.next()));
  }

  private static CompletedOrLost reply(Receipt receipt, Endings.Completion outcome) {
    if (outcome == Endings.Completion.LOST) {
      return new CompletedOrLost(null, null, null, null, null, Wire.nameOf(ErrorCode.CLAIM_LOST));
    }
    boolean replayed = outcome == Endings.Completion.REPLAYED;
    return new CompletedOrLost(
        String.valueOf(receipt.jobId()), JobState.COMPLETED, replayed, List.of(), List.of(), null);
  }
}
