functions:
  set-schedule:
    description: Creates or replaces a schedule, which enqueues one job for each occurrence. Setting it again unchanged keeps its position.
    request: {name: sync-prices, cron: "30 2 * * *", job: {queue: prices}}
  set-schedules:
    description: Sets these schedules and deletes the others whose names start with the prefix, in one commit. One that is unchanged keeps its position.
    request: {prefix: shop/, version: 7, schedules: [{name: shop/prices, cron: "30 2 * * *", job: {queue: shop/prices}}]}
  get-schedule:
    description: Reads a schedule.
    errors: [not_found]
  list-schedules:
    description: Lists the schedules by name.
  pause-schedule:
    description: Stops a schedule from making jobs.
    errors: [not_found]
    reply: {name: sync-prices, paused: true, nextRunAt: null}
  resume-schedule:
    description: Starts a paused schedule again from now. The pause gets no jobs.
    errors: [not_found]
  run-schedule:
    description: Makes a schedule's job now, whatever `paused` and `overlap` say. Its next occurrence stays as it is.
    errors: [not_found]
  delete-schedule:
    description: Deletes a schedule. Its jobs stay.
  preview-schedule:
    description: Lists the next occurrences of an expression or a period, and stores nothing.
    request: {cron: "30 2 * * *", from: "2027-01-04T09:30:00Z", count: 2}

schemas:
  SetScheduleRequest:
    name: ["The schedule's name.", sync-prices]
    cron: ["Five fields, six with seconds first, or a nickname such as `@daily`. Not with `every`.", "30 2 * * *"]
    every: ["A period from 100ms to 3650d, counted from the Unix epoch. Not with `cron`.", 45m]
    timeZone: ["For `cron`: an IANA name, or an offset such as `+05:30`. By default UTC.", UTC]
    job: ["The job that each occurrence makes."]
    missed: ["After a time with no tick: a job for the `latest` missed occurrence, which is the default, or for `all`.", latest]
    overlap: ["With `skip`, an occurrence makes no job while the last job is waiting or running. By default `allow`.", allow]
    paused: ["By default it stays as it is, and is false for a new schedule.", false]
  SetSchedulesRequest:
    prefix: ["What each name starts with. Not empty.", shop/]
    schedules: ["Up to 1,000. With none, all of the prefix's schedules are deleted."]
    version: ["A call whose version is below the prefix's last changes nothing. A call without one always applies.", 7]
  SchedulesSet:
    set: ["The names given, sorted. Empty if the version was outdated.", [shop/prices]]
    deleted: ["The names of the schedules that it deleted, sorted.", [shop/report]]
  ScheduledJobInput:
    $like: [EnqueueRequest]
    queue: ["The job's queue.", prices]
    payload: ["What the worker gets.", {market: spot}]
    expiresIn: ["No attempt begins once this long has passed since the occurrence.", 10m]
  ScheduledJob:
    $like: [ScheduledJobInput]
  Schedule:
    $like: [SetScheduleRequest]
    cron: ["Its expression, or null if it has a period.", "30 2 * * *"]
    every: ["Its period, or null if it has an expression.", null]
    paused: ["While true, it makes no jobs.", false]
    nextRunAt: ["Its next occurrence. Null while paused, and in the past while it is behind.", "2027-01-05T02:30:00Z"]
    lastRunAt: ["The last occurrence or `run-schedule` that made a job, or null.", "2027-01-04T02:30:00Z"]
    lastJobId: ["That job's id, or null.", "17"]
    skipped: ["The occurrences that made no job because of `overlap`.", 0]
    error: ["Why the last try to fire it failed, or null.", null]
  ScheduleNameInput:
    $like: [Schedule]
  SchedulePause:
    $like: [Schedule]
  ScheduleRun:
    id: ["The id of the job.", "17"]
  ScheduleDeleted:
    deleted: ["False if there was no such schedule.", true]
  ListSchedulesRequest:
    $like: [PageRequest]
    prefix: ["Only the schedules whose names start with this.", sync-]
  ScheduleList:
    $like: [PageReply]
    schedules: ["The schedules, by name."]
  PreviewScheduleRequest:
    $like: [SetScheduleRequest]
    from: ["List the occurrences after this. By default, now.", "2027-01-04T09:30:00Z"]
    count: ["How many, up to 1,000. By default 5.", 2]
  SchedulePreview:
    runs: ["The occurrences, in order.", ["2027-01-05T02:30:00Z", "2027-01-06T02:30:00Z"]]
