package dev.dibs.commit;

import dev.dibs.api.json.Json;
import dev.dibs.job.claim.ClaimSpec;
import dev.dibs.job.enqueue.EnqueueRequest;
import dev.dibs.workflow.StepRequest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A job's result, with what must commit together with it. */
public record CompleteRequest(
    String receipt,
    @Nullable Json result,
    @Nullable List<EnqueueRequest> enqueue,
    @Nullable List<PostRequest> post,
    @Nullable List<StepRequest> spawn,
    @Nullable ClaimSpec next)
    implements Effects.Request {
  public static CompleteRequest of(String receipt, @Nullable Json result) {
    return new CompleteRequest(receipt, result, null, null, null, null);
  }

  public CompleteRequest {
    Effects.checkCount(post, enqueue);
  }
}
