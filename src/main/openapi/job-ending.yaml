functions:
  fail:
    description: Fails an attempt. The job is retried after its backoff while it has attempts left.
    errors: [claim_lost]
    request: {receipt: "17.5f0c6e1ab3d94c7e8a21f4d07b9c3e56", error: connection refused}
    reply: {id: "17", state: waiting, runAt: "2027-01-04T09:30:02Z", replayed: false}
  release:
    description: Gives a job back without using an attempt.
    errors: [claim_lost]
  fail-batch:
    description: Fails up to 1,000 attempts in one commit. A lost claim is reported in its place, and does not stop the others.
  release-batch:
    description: Gives back up to 1,000 jobs in one commit. A lost claim is reported in its place, and does not stop the others.
  set-progress:
    description: Stores how far the attempt has got, for whoever reads the job.
    errors: [claim_lost]
    request: {receipt: "17.5f0c6e1ab3d94c7e8a21f4d07b9c3e56", progress: {rows: 500}}

schemas:
  SetProgressRequest:
    receipt: ["The claim's receipt.", "17.5f0c6e1ab3d94c7e8a21f4d07b9c3e56"]
    progress: ["Required. Any JSON, up to 4 KiB.", {rows: 500}]
  ProgressSet:
    cancelRequested: ["Whether the job has been asked to stop.", false]
  FailRequest:
    receipt: ["The claim's receipt.", "17.5f0c6e1ab3d94c7e8a21f4d07b9c3e56"]
    error: ["What went wrong. It is cut at 64 KiB.", connection refused]
    retry: ["False fails the job for good. By default true.", false]
    retryIn: ["The delay before the next attempt, in place of the queue's backoff.", 1m]
    noEffect: ["Says that the attempt changed nothing. A workflow does not undo a step whose every attempt says so.", true]
    crashed: ["Says that the whole worker was stuck or out of memory, so another job may be the cause. It counts as an expired lease does towards running `alone`.", false]
  Failed:
    $like: [JobStatus]
    runAt: ["When the job is due again, if it is waiting.", "2027-01-04T09:30:02Z"]
    replayed: ["True if an earlier call with this receipt failed the attempt.", false]
  ReleaseRequest:
    receipt: ["The claim's receipt.", "17.5f0c6e1ab3d94c7e8a21f4d07b9c3e56"]
    delay: ["How long until the job is due again. By default it is due at once.", 30s]
    unstarted: ["Says that the worker never began the job. It keeps its due time, and uses none of a rate limit. Otherwise a workflow's step counts as having run.", false]
    error: ["Why the run was cut short. With it, `get-job` shows the run with the outcome `released`.", the worker stopped]
  JobStatus:
    id: ["The job's id.", "17"]
    state: ["The job's state after the call.", waiting]
  FailBatchRequest:
    jobs: ["Each as a request of `fail`."]
  ReleaseBatchRequest:
    jobs: ["Each as a request of `release`."]
  EndedBatch:
    jobs: ["An answer for each job, in request order."]
  EndedOrLost:
    $like: [Failed, JobStatus]
    code: ["`claim_lost`, in place of all else, if the receipt no longer holds its job.", claim_lost]
