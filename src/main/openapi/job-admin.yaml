functions:
  get-job:
    description: Reads one job with its attempts, by `id`, or by `queue` and `key`.
    errors: [not_found]
    request: {id: "17"}
  list-jobs:
    description: Lists jobs, newest first.
    request: {queue: emails, state: completed}
  list-executors:
    description: Lists the executors that hold jobs, by name.
  get-activity:
    description: Counts completions and failed attempts in each recent minute.
    request: {queue: emails, minutes: 1}
  cancel-job:
    description: Ends a waiting or failed job, and asks a running one to stop.
    errors: [not_found, wrong_state]
    reply: {id: "17", state: cancelled}
  retry-job:
    description: Gives a failed or cancelled job a fresh allowance of attempts.
    errors: [not_found, wrong_state]
  retry-failed:
    description: Retries up to 1,000 of a queue's failed jobs.
  get-queue:
    description: Reads a queue's policy and counts.
    errors: [not_found]
  list-queues:
    description: Lists the queues by name, with their policies and counts.

schemas:
  JobIdRequest:
    id: ["The job's id.", "17"]
  GetJobRequest:
    id: ["The job's id. Not with `queue` and `key`.", "17"]
    queue: ["The queue in which to look for `key`.", emails]
    key: ["The job's key. With `oncePer`, it finds the latest period's job.", order-17]
  ListJobsRequest:
    $like: [PageRequest]
    queue: ["Only this queue's jobs.", emails]
    state: ["Only jobs in this state.", failed]
    group: ["Only this group's jobs.", customer-1]
    executor: ["Only the jobs that this executor holds.", worker-1]
  JobList:
    $like: [PageReply]
    jobs: ["The jobs, newest first, without their `attempts`."]
  Job:
    $like: [ClaimedJob]
    state: ["The job's state.", completed]
    priority: ["Higher goes first.", 0]
    attempt: ["The number of the latest attempt, or 0 before the first.", 1]
    createdAt: ["When it was enqueued.", "2027-01-04T09:30:00Z"]
    runAt: ["When it falls or fell due.", "2027-01-04T09:30:00Z"]
    executor: ["The executor that claimed it, or null.", worker-1]
    leaseUntil: ["The end of its lease while it runs, else null.", null]
    cancelRequested: ["Whether it has been asked to stop.", false]
    endedAt: ["When it ended, or null.", "2027-01-04T09:30:01Z"]
    result: ["What `complete` stored, or null.", {sent: true}]
    error: ["The latest error, or null.", null]
    attempts: ["Its attempts. Only `get-job` has them."]
  Attempt:
    attempt: ["The attempt's number, from 1.", 1]
    executor: ["The executor that claimed it.", worker-1]
    startedAt: ["When it was claimed.", "2027-01-04T09:30:00Z"]
    endedAt: ["When it ended. Null while it runs.", "2027-01-04T09:30:01Z"]
    outcome: ["How it ended. Null while it runs.", failed]
    error: ["Why it failed, or null.", connection refused]
  ListExecutorsRequest:
    $like: [PageRequest]
  ExecutorList:
    $like: [PageReply]
    executors: ["The executors, by name."]
  Executor:
    executor: ["The executor's name.", worker-1]
    running: ["The number of jobs that it holds.", 8]
    queueCount: ["The number of queues that those are in.", 2]
    oldestStartedAt: ["When its oldest claim was made.", "2027-01-04T09:30:00Z"]
    firstLeaseUntil: ["When the first of its leases runs out.", "2027-01-04T09:40:00Z"]
  GetActivityRequest:
    queue: ["Only this queue. By default, all together.", emails]
    minutes: ["How many minutes to cover. By default, and at most, 60.", 15]
  Activity:
    minutes: ["The minutes, oldest first."]
  Minute:
    start: ["When the minute began.", "2027-01-04T09:30:00Z"]
    completed: ["The jobs completed in it.", 420]
    failed: ["The attempts that failed or timed out in it.", 3]
  RetryFailedRequest:
    queue: ["The queue whose failed jobs to retry.", emails]
  Retried:
    retried: ["The number of jobs retried.", 12]
    more: ["Whether to call again.", false]
  GetQueueRequest:
    queue: ["The queue's name.", emails]
  ListQueuesRequest:
    $like: [PageRequest]
  QueueList:
    $like: [PageReply]
    queues: ["The queues, by name."]
