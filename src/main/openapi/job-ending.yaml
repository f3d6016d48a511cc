functions:
  fail:
    description: Fails an attempt. The job is retried after its backoff while it has attempts left.
    errors: [claim_lost]
    request: {receipt: "17.5f0c6e1ab3d94c7e8a21f4d07b9c3e56", error: connection refused}
    reply: {id: "17", state: waiting, runAt: "2027-01-04T09:30:02Z", replayed: false}
  release:
    description: Gives a job back without using an attempt.
    errors: [claim_lost]
  set-progress:
    description: Stores how far the attempt has got, for whoever reads the job.
    errors: [claim_lost]
    request: {receipt: "17.5f0c6e1ab3d94c7e8a21f4d07b9c3e56", progress: {rows: 500}}
  checkpoint:
    description: Stores the value of a step that is done, so that a later attempt can skip it. The first value under a name stands.
    errors: [claim_lost]

schemas:
  SetProgressRequest:
    receipt: ["The claim's receipt.", "17.5f0c6e1ab3d94c7e8a21f4d07b9c3e56"]
    progress: ["Required. Any JSON, up to 4 KiB.", {rows: 500}]
  ProgressSet:
    cancelRequested: ["Whether the job has been asked to stop.", false]
  CheckpointRequest:
    receipt: ["The claim's receipt.", "17.5f0c6e1ab3d94c7e8a21f4d07b9c3e56"]
    name: ["The step's name. A job keeps at most 1,000.", charged]
    value: ["Any JSON. A job's values can be 1 MiB together.", {id: ch-1}]
  Checkpoint:
    value: ["The first value that was stored under the name.", {id: ch-1}]
    created: ["Whether this call stored it.", true]
  FailRequest:
    receipt: ["The claim's receipt.", "17.5f0c6e1ab3d94c7e8a21f4d07b9c3e56"]
    error: ["What went wrong. It is cut at 64 KiB.", connection refused]
    retry: ["False fails the job for good. By default true.", false]
    retryIn: ["The delay before the next attempt, in place of the queue's backoff.", 1m]
    noEffect: ["Says that the attempt changed nothing. A workflow does not undo a step whose every attempt says so.", true]
  Failed:
    $like: [JobStatus]
    runAt: ["When the job is due again, if it is waiting.", "2027-01-04T09:30:02Z"]
    replayed: ["True if an earlier call with this receipt failed the attempt.", false]
  ReleaseRequest:
    receipt: ["The claim's receipt.", "17.5f0c6e1ab3d94c7e8a21f4d07b9c3e56"]
    delay: ["How long until the job is due again. By default it is due at once.", 30s]
  JobStatus:
    id: ["The job's id.", "17"]
    state: ["The job's state after the call.", waiting]
