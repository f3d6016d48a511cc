# The writes that have their effect once, however often they are made, so that a client may repeat one whose reply it
# lost. A function that any key or the scope `read` may call writes nothing, and need not be listed.
#   with:   one of these fields must be given, and not be false
#   unless: none of these fields may have one of these values
#   each:   the rule is about the record or records in this field, if there are any
repeatable:
  # A key that lets go may be free again by the time of the repeat, which would make a second job.
  enqueue: {with: [key, unique, oncePer], unless: {replace: ["true"], keyUntil: [started, ended]}}
  enqueue-batch: {each: jobs, with: [key, unique, oncePer], unless: {replace: ["true"], keyUntil: [started, ended]}}
  cancel-job: {}

  claim: {with: [requestId]}
  complete: {each: next, with: [requestId]}
  complete-batch: {each: next, with: [requestId]}
  fail: {}
  fail-batch: {}
  heartbeat: {}
  checkpoint: {}
  set-progress: {}

  start-workflow: {with: [key]}
  signal-workflow: {}
  cancel-workflow: {}

  post-transaction: {with: [key]}
  post-transaction-batch: {each: transactions, with: [key]}
  post-transfer: {with: [key]}

  set-queue: {}
  set-schedule: {}
  set-schedules: {}
  pause-schedule: {}
  resume-schedule: {}

  tick: {}
  reap: {}
