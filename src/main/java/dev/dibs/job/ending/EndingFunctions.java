package dev.dibs.job.ending;

import dev.dibs.api.Problem;
import dev.dibs.api.auth.Requires;
import dev.dibs.api.auth.Scope;
import dev.dibs.job.JobStatus;
import io.quarkus.funqy.Funq;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** fail and release. */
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
}
