functions:
  complete:
    description: Completes a job, in one commit with its follow-ups, its ledger posts and the next claim. If any part is refused, the job stays claimed.
    errors: [claim_lost, backdated, insufficient_balance, key_reused, currency_mismatch, wrong_state]
    request: {receipt: "17.5f0c6e1ab3d94c7e8a21f4d07b9c3e56", result: {sent: true}}
  complete-batch:
    description: Completes up to 1,000 jobs. A lost claim is reported in its place, and does not stop the others.
  checkpoint:
    description: Stores the value of a step that is done, so that a later attempt can skip it. The first value under a name stands.
    errors: [claim_lost]

schemas:
  CheckpointRequest:
    receipt: ["The claim's receipt.", "17.5f0c6e1ab3d94c7e8a21f4d07b9c3e56"]
    name: ["The step's name. A job keeps at most 1,000.", charged]
    value: ["Any JSON. A job's checkpoints can be 1 MiB together, with what they make.", {id: ch-1}]
    enqueue: ["Jobs to enqueue in the commit that completes this job, whichever attempt that is."]
    post: ["Ledger transactions to post in that commit."]
    spawn: ["Workflow steps to add in that commit."]
  Checkpoint:
    value: ["The first value that was stored under the name.", {id: ch-1}]
    created: ["Whether this call stored it.", true]
  CompleteRequest:
    receipt: ["The claim's receipt.", "17.5f0c6e1ab3d94c7e8a21f4d07b9c3e56"]
    result: ["Stored with the job. Up to 1 MiB.", {sent: true}]
    enqueue: ["Jobs to add in the same commit. Needs the scope `enqueue`.", [{queue: receipts, payload: {order: 17}}]]
    post: ["Ledger transactions to post in the same commit. Needs the scope `ledger`."]
    spawn: ["Steps, as in `start-workflow`, that join the job's workflow in the same commit. Needs the scope `enqueue`."]
    next: ["A claim to make in the same commit. It can use the slots just freed."]
  Completed:
    id: ["The job's id.", "17"]
    state: ["The job's state after the call.", completed]
    replayed: ["True if an earlier call with this receipt completed the job.", false]
    enqueued: ["The ids of the jobs in `enqueue`, then those of the posts' jobs.", []]
    posted: ["The ids of the transactions in `post`.", []]
    next: ["The jobs that `next` claimed, if it was given."]
  CompleteBatchRequest:
    $like: [CompleteRequest]
    jobs: ["The jobs to complete."]
  JobResultInput:
    $like: [CompleteRequest]
  CompletedBatch:
    $like: [Completed]
    jobs:
      - An outcome for each job, in request order.
      - [{id: "17", state: completed, replayed: false, enqueued: [], posted: []}, {code: claim_lost}]
  CompletedOrLost:
    $like: [Completed]
    code: ["`claim_lost`, with no other field, if the receipt no longer holds its job.", claim_lost]
