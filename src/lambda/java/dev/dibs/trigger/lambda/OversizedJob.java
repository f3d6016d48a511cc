package dev.dibs.trigger.lambda;

import dev.dibs.api.ErrorCode;
import dev.dibs.api.Problem;
import dev.dibs.api.auth.Caller;
import dev.dibs.api.json.RawJson;
import dev.dibs.api.json.Wire;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A claimed job that alone makes its reply too large. Given back, it would stay at the head of its
 * queue and refuse every later claim, so its attempt fails instead.
 */
record OversizedJob(String id, String receipt) {
  /** The job of a reply that claimed exactly one, whether in an event's data or a call's next. */
  static Optional<OversizedJob> in(byte[] reply) {
    RawJson.Members whole = RawJson.parse("the reply", reply).members();
    RawJson.Members answer = whole.has("data") ? whole.required("data").members() : whole;
    List<RawJson> jobs = answer.required(answer.has("next") ? "next" : "jobs").items();
    return jobs.size() != 1
        ? Optional.empty()
        : Optional.of(jobs.get(0).members())
            .map(
                job ->
                    new OversizedJob(
                        job.required("id").string(), job.required("receipt").string()));
  }

  /** Returns what to answer, which makes a worker repeat its call and so reach the next job. */
  Problem fail(String cause, Invocation invocation) {
    String error = "the job could not be delivered: " + cause;
    try {
      invocation.call(
          "fail",
          Wire.write(Map.of("receipt", receipt, "error", error, "noEffect", true)),
          Caller.TRUSTED);
    } catch (Problem notFailed) {
      // It is still claimed, so the repeated call meets it again.
      error += "; " + notFailed.detail();
    }
    return new Problem(
        ErrorCode.UNAVAILABLE,
        "job " + id + ": " + error + ". Repeat the call with the same receipt or requestId");
  }
}
