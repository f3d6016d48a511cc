package dev.dibs.job.ending;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.dibs.api.ErrorCode;
import dev.dibs.api.Problem;
import dev.dibs.api.auth.Requires;
import dev.dibs.api.auth.Scope;
import dev.dibs.api.json.Wire;
import dev.dibs.job.JobState;
import dev.dibs.job.JobStatus;
import dev.dibs.job.ending.Endings.Ending;
import io.quarkus.funqy.Funq;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** fail and release, for one job or for many. */
@Singleton
public class EndingFunctions {
  /** An attempt that failed. */
  public record FailRequest(
      String receipt,
      @Nullable String error,
      @Nullable Boolean retry,
      @Nullable Duration retryIn,
      @Nullable Boolean noEffect,
      @Nullable Boolean crashed) {}

  /** A job that is given back without using an attempt. */
  public record ReleaseRequest(
      String receipt,
      @Nullable Duration delay,
      @Nullable Boolean unstarted,
      @Nullable String error) {
    public ReleaseRequest {
      if (Boolean.TRUE.equals(unstarted) && error != null) {
        throw Problem.invalid("error", "cannot be given with unstarted, since there was no run");
      }
    }
  }

  /** Attempts that failed. */
  public record FailBatchRequest(List<FailRequest> jobs) {}

  /** Jobs to give back. */
  public record ReleaseBatchRequest(List<ReleaseRequest> jobs) {}

  /** As the reply of fail, or only a code. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record EndedOrLost(
      @Nullable String id,
      @Nullable JobState state,
      @Nullable Instant runAt,
      @Nullable Boolean replayed,
      @Nullable String code) {
    static final EndedOrLost LOST =
        new EndedOrLost(null, null, null, null, Wire.nameOf(ErrorCode.CLAIM_LOST));

    static EndedOrLost of(Endings.Failed job) {
      return new EndedOrLost(job.id(), job.state(), job.runAt(), job.replayed(), null);
    }
  }

  /** In request order. */
  public record EndedBatch(List<EndedOrLost> jobs) {}

  private final Endings endings;

  EndingFunctions(Endings endings) {
    this.endings = endings;
  }

  @Funq("fail")
  @Requires(Scope.WORK)
  public Uni<Endings.Failed> fail(FailRequest request) {
    return endings.fail(request);
  }

  @Funq("release")
  @Requires(Scope.WORK)
  public Uni<JobStatus> release(ReleaseRequest request) {
    return endings.release(request);
  }

  @Funq("fail-batch")
  @Requires(Scope.WORK)
  public Uni<EndedBatch> failBatch(FailBatchRequest request) {
    return endAll(request.jobs().stream().map(Ending::of).toList());
  }

  @Funq("release-batch")
  @Requires(Scope.WORK)
  public Uni<EndedBatch> releaseBatch(ReleaseBatchRequest request) {
    return endAll(request.jobs().stream().map(Ending::of).toList());
  }

  private Uni<EndedBatch> endAll(List<Ending> all) {
    return endings
        .endAll(all)
        .map(
            jobs ->
                new EndedBatch(
                    jobs.stream()
                        .map(job -> job.map(EndedOrLost::of).orElse(EndedOrLost.LOST))
                        .toList()));
  }
}
