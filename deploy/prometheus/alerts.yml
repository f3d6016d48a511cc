# Alert rules for Dibs. docs/operating/guard.md says what each finding means.
#
# Every instance reports the same database and the same queues, so those rules take the maximum over a
# job's instances. They assume one scrape job for each database.
groups:
  - name: dibs-database
    rules:
      - alert: DibsDatabaseAlert
        expr: max by (job, kind) (dibs_guard_findings{severity="alert"}) > 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "The database guard has a {{ $labels.kind }} alert"
          description: Call check-database for the cause and its remedy.

      - alert: DibsDatabaseWarning
        expr: max by (job, kind) (dibs_guard_findings{severity="warning"}) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The database guard has had a {{ $labels.kind }} warning for 10 minutes"
          description: Call check-database for the cause and its remedy.

      - alert: DibsGuardEndedTransaction
        expr: sum by (job) (increase(dibs_guard_terminations_total[15m])) > 0
        labels:
          severity: warning
        annotations:
          summary: The database guard ended a long transaction
          description: The instance's log names the process, its role and its application.

      - alert: DibsGuardSilent
        expr: time() - max by (job) (dibs_guard_observed_timestamp_seconds) > 300
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: No instance has looked at the database lately
          description: Nothing calls tick, or the database is out of reach. Schedules stand still too.

  - name: dibs-instances
    rules:
      - alert: DibsPoolNearlyFull
        expr: dibs_pool_in_use / dibs_pool_size > 0.8
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} uses {{ $value | humanizePercentage }} of its connections"
          description: Look for slow calls and lock waits before raising DIBS_POOL_SIZE.

      - alert: DibsCallsFailing
        expr: |
          sum by (job, code) (rate(dibs_errors_total{code=~"timeout|overloaded|unavailable"}[5m]))
            / on (job) group_left sum by (job) (rate(dibs_calls_seconds_count[5m])) > 0.01
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls fail with {{ $labels.code }}"
          description: Call check-database, and look at the database's load.

      - alert: DibsCallsSlow
        # Left out: the functions that may wait on purpose, and the tick, which is many transactions.
        expr: |
          sum by (job, function) (rate(dibs_calls_seconds_sum{function!~"claim|get-job|get-workflow|tick"}[5m]))
            / sum by (job, function) (rate(dibs_calls_seconds_count{function!~"claim|get-job|get-workflow|tick"}[5m])) > 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.function }} takes {{ $value | humanizeDuration }} on average"
          description: Call check-database, and look at the database's load.

  - name: dibs-work
    rules:
      - alert: DibsQueueFallingBehind
        expr: max by (job, queue) (dibs_queue_oldest_due_seconds) > 600
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "A job in {{ $labels.queue }} has been due for {{ $value | humanizeDuration }}"
          description: The queue has too few workers, or is paused, capped or rate-limited.

      - alert: DibsJobsFailed
        expr: max by (job, queue) (dibs_queue_jobs{state="failed"}) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.queue }} has {{ $value }} jobs that are out of attempts"
          description: They stay until they are retried (retry-job, retry-failed) or cancelled.

      - alert: DibsGroupsHeld
        expr: max by (job, queue) (dibs_queue_held_groups) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "Failed jobs hold {{ $value }} FIFO groups in {{ $labels.queue }}"
          description: Nothing behind such a job runs until it is retried or cancelled.

      - alert: DibsWorkflowsStuck
        expr: max by (job) (dibs_workflows_stuck) > 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value }} workflows are only partly undone"
          description: Find them with list-workflows, mend the cause, and call retry-job on the undo job.

      - alert: DibsWorkflowsHeld
        expr: max by (job) (dibs_workflows_held) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} workflows wait on a failed step"
          description: Find them with list-workflows, mend the cause, and call retry-job on the step's job, or cancel-workflow.

      - alert: DibsScheduleFailing
        expr: sum by (job) (increase(dibs_schedule_failures_total[5m])) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A schedule cannot fire
          description: list-schedules gives the reason in its error field.
