package dev.dibs.commit;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.dibs.job.JobState;
import dev.dibs.job.claim.ClaimedJob;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A completed job, and the ids of what was committed with it. */
public record Completed(
    String id,
    JobState state,
    boolean replayed,
    List<String> enqueued,
    List<String> posted,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<ClaimedJob> next) {
  static Completed of(Completions.Done done) {
    Completions.Outcome job = done.outcomes().get(0);
    return new Completed(
        job.id(), JobState.COMPLETED, job.replayed(), job.enqueued(), job.posted(), done.next());
  }
}
