functions:
  claim:
    description: Hands due jobs to a worker for the length of a lease, within every cap and rate limit.
    request: {queue: emails, executor: worker-1, limit: 10, wait: 20s}
  heartbeat:
    description: Extends leases, and says which jobs have been asked to stop.
    reply: {claims: [{held: true, leaseUntil: "2027-01-04T09:40:00Z", cancelRequested: false}]}
  reap:
    description: Ends up to 1,000 claims whose leases have run out. Each uses up its attempt.

schemas:
  ClaimRequest:
    queue: ["The queue to claim from.", emails]
    executor: ["The worker's name. Processes that share a name share its caps.", worker-1]
    limit: ["The most jobs to take, up to 1,000. By default 1.", 10]
    maxHeld: ["The most jobs that this executor may hold afterwards, over all queues.", 2]
    lease: ["How long the claim lasts without a heartbeat, from 100ms to 24h. By default, the queue's.", 30s]
    wait: ["How long to wait for work, up to 25s. By default, not at all.", 20s]
    requestId: ["A repeat with the same API key, queue and executor returns the jobs of that claim that are still held.", worker-1-0042]
  NextRequest:
    $like: [ClaimRequest]
  Claimed:
    jobs: ["The jobs claimed, in the queue's order. Empty if there is none to take."]
  ClaimedJob:
    id: ["The job's id, the same on every attempt.", "17"]
    queue: ["The job's queue.", emails]
    payload: ["As it was enqueued.", {to: a@example.com}]
    attempt: ["The number of this attempt, from 1.", 1]
    maxAttempts: ["The job fails for good when the attempt with this number does.", 5]
    receipt: ["The secret that proves this claim.", "17.5f0c6e1ab3d94c7e8a21f4d07b9c3e56"]
    leaseUntil: ["When the claim can be reaped, unless a heartbeat extends it.", "2027-01-04T09:40:00Z"]
    key: ["The job's key, if it has one.", order-17]
    group: ["The job's group, if it has one.", customer-1]
    scheduledFor: ["The schedule's occurrence, or the start of the `oncePer` period.", "2027-01-04T09:30:00Z"]
    workflow:
      - "For a workflow's job: its `id`, `name`, `step` and `input`, with a step's `results`, or an undo's `undo`, `result` and `outcome`."
      - {id: "3", name: order, step: ship, input: {order: o-17}, results: {stock: {units: 2}}}
  HeartbeatRequest:
    receipts: ["The claims to extend, up to 1,000.", ["17.5f0c6e1ab3d94c7e8a21f4d07b9c3e56"]]
    lease: ["How long they last from now. By default, each claim's own lease.", 30s]
  Heartbeat:
    claims: ["An answer for each receipt, in request order."]
  Held:
    held: ["False if the receipt no longer holds its job.", true]
    leaseUntil: ["The lease's new end, if held.", "2027-01-04T09:40:00Z"]
    cancelRequested: ["Whether the job has been asked to stop, if held.", false]
  Reaped:
    reaped: ["The number of claims ended.", 2]
    more: ["Whether to call again.", false]
