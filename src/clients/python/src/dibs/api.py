# Generated from the OpenAPI document by `node src/clients/generate.mjs`. Do not edit.
"""The requests and replies of Dibs' functions."""

from __future__ import annotations

import datetime as dt
from collections import abc
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict

if TYPE_CHECKING:
    from typing_extensions import NotRequired

Duration: TypeAlias = dt.timedelta | str | float
"""A timedelta, a number of seconds, or text such as "500ms", "1h30m" or "7d"."""


class Account(TypedDict):
    account: str
    tokens: int


class Accounts(TypedDict):
    accounts: list[Account]
    cursor: str | None


class Activity(TypedDict):
    minutes: list[Minute]


class Attempt(TypedDict):
    attempt: int
    executor: str
    started_at: dt.datetime
    ended_at: dt.datetime | None
    outcome: str | None
    error: str | None


class Backoff(TypedDict):
    initial: str | None
    max: str | None


class BackoffInput(TypedDict):
    initial: NotRequired[Duration | None]
    """A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds."""
    max: NotRequired[Duration | None]
    """A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds."""


class Balance(TypedDict):
    account: str
    token: str
    date: dt.date | None
    amount: Decimal
    mean_price: Decimal
    cost: Decimal
    realized_gain: Decimal
    local_mean_price: Decimal | None
    local_cost: Decimal | None
    local_realized_gain: Decimal | None


class Balances(TypedDict):
    balances: list[Balance]
    cursor: str | None


class CancelWorkflowRequest(TypedDict):
    id: str


class ClaimRequest(TypedDict):
    queue: str
    executor: str
    limit: NotRequired[int | None]
    max_held: NotRequired[int | None]
    lease: NotRequired[Duration | None]
    """A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds."""
    wait: NotRequired[Duration | None]
    """A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds."""
    request_id: NotRequired[str | None]


class Claimed(TypedDict):
    jobs: list[ClaimedJob]


class ClaimedJob(TypedDict):
    id: str
    queue: str
    payload: Any
    """Any JSON."""
    attempt: int
    max_attempts: int
    receipt: str
    lease_until: dt.datetime
    key: NotRequired[str]
    group: NotRequired[str]
    scheduled_for: NotRequired[dt.datetime]
    workflow: NotRequired[Any]
    """Any JSON."""


class CompleteBatchRequest(TypedDict):
    jobs: abc.Sequence[JobResultInput]
    next: NotRequired[NextRequest | None]


class CompleteRequest(TypedDict):
    receipt: str
    result: NotRequired[Any]
    """Any JSON."""
    enqueue: NotRequired[abc.Sequence[EnqueueRequest] | None]
    post: NotRequired[abc.Sequence[PostRequest] | None]
    next: NotRequired[NextRequest | None]


class Completed(TypedDict):
    id: str
    state: str
    replayed: bool
    enqueued: list[str]
    posted: list[str]
    next: NotRequired[list[ClaimedJob]]


class CompletedBatch(TypedDict):
    jobs: list[CompletedOrLost]
    next: NotRequired[list[ClaimedJob]]


class CompletedOrLost(TypedDict):
    id: NotRequired[str]
    state: NotRequired[str]
    replayed: NotRequired[bool]
    enqueued: NotRequired[list[str]]
    posted: NotRequired[list[str]]
    code: NotRequired[str]


class CorrectRequest(TypedDict):
    id: str
    reason: str
    void: NotRequired[bool | None]
    side: NotRequired[Literal["buy", "sell"] | None]
    quantity: NotRequired[Decimal | int | str | None]
    """A decimal with up to 24 digits on each side of the point."""
    unit_price: NotRequired[Decimal | int | str | None]
    """A decimal with up to 24 digits on each side of the point."""
    local_unit_price: NotRequired[Decimal | int | str | None]
    """A decimal with up to 24 digits on each side of the point."""
    fee: NotRequired[Decimal | int | str | None]
    """A decimal with up to 24 digits on each side of the point."""
    local_fee: NotRequired[Decimal | int | str | None]
    """A decimal with up to 24 digits on each side of the point."""


class Corrected(TypedDict):
    balance: Balance


class Correction(TypedDict):
    reason: str
    corrected_at: dt.datetime
    voided: bool
    side: str
    quantity: Decimal
    unit_price: Decimal
    local_unit_price: Decimal | None
    fee: Decimal
    local_fee: Decimal | None


class Counts(TypedDict):
    waiting: int
    running: int
    completed: int
    failed: int
    cancelled: int


class DatabaseCheck(TypedDict):
    status: str
    findings: list[Finding]
    notes: list[str]


class EnqueueBatchRequest(TypedDict):
    jobs: abc.Sequence[EnqueueRequest]


class EnqueueRequest(TypedDict):
    queue: str
    payload: NotRequired[Any]
    """Any JSON."""
    priority: NotRequired[int | None]
    delay: NotRequired[Duration | None]
    """A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds."""
    run_at: NotRequired[dt.datetime | str | None]
    max_attempts: NotRequired[int | None]
    group: NotRequired[str | None]
    key: NotRequired[str | None]
    unique: NotRequired[bool | None]
    once_per: NotRequired[Duration | None]
    """A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds."""


class Enqueued(TypedDict):
    id: str
    created: bool
    state: str


class EnqueuedBatch(TypedDict):
    jobs: list[Enqueued]


class Executor(TypedDict):
    executor: str
    running: int
    queue_count: int
    oldest_started_at: dt.datetime
    first_lease_until: dt.datetime


class ExecutorList(TypedDict):
    executors: list[Executor]
    cursor: str | None


class FailRequest(TypedDict):
    receipt: str
    error: NotRequired[str | None]
    retry: NotRequired[bool | None]
    retry_in: NotRequired[Duration | None]
    """A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds."""
    no_effect: NotRequired[bool | None]


class Failed(TypedDict):
    id: str
    state: str
    run_at: NotRequired[dt.datetime]
    replayed: bool


class Field(TypedDict):
    field: str
    stored: str | None
    expected: str | None


class Finding(TypedDict):
    kind: str
    severity: str
    detail: str
    advice: str
    pid: NotRequired[int]
    blocked_by: NotRequired[list[int]]
    table: NotRequired[str]
    slot: NotRequired[str]


class GetActivityRequest(TypedDict):
    queue: NotRequired[str | None]
    minutes: NotRequired[int | None]


class GetBalanceRequest(TypedDict):
    account: NotRequired[str | None]
    token: str
    date: NotRequired[dt.date | str | None]


class GetJobRequest(TypedDict):
    id: NotRequired[str | None]
    queue: NotRequired[str | None]
    key: NotRequired[str | None]


class GetQueueRequest(TypedDict):
    queue: str


class GetWorkflowRequest(TypedDict):
    id: NotRequired[str | None]
    name: NotRequired[str | None]
    key: NotRequired[str | None]


class Heartbeat(TypedDict):
    claims: list[Held]


class HeartbeatRequest(TypedDict):
    receipts: abc.Sequence[str]
    lease: NotRequired[Duration | None]
    """A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds."""


class Held(TypedDict):
    held: bool
    lease_until: NotRequired[dt.datetime]
    cancel_requested: NotRequired[bool]


class Job(TypedDict):
    id: str
    queue: str
    state: str
    payload: Any
    """Any JSON."""
    priority: int
    attempt: int
    max_attempts: int
    created_at: dt.datetime
    run_at: dt.datetime
    key: NotRequired[str]
    group: NotRequired[str]
    scheduled_for: NotRequired[dt.datetime]
    workflow: NotRequired[Any]
    """Any JSON."""
    executor: str | None
    lease_until: dt.datetime | None
    cancel_requested: bool
    ended_at: dt.datetime | None
    result: Any
    """Any JSON."""
    error: str | None
    attempts: NotRequired[list[Attempt]]


class JobIdRequest(TypedDict):
    id: str


class JobList(TypedDict):
    jobs: list[Job]
    cursor: str | None


class JobResultInput(TypedDict):
    receipt: str
    result: NotRequired[Any]
    """Any JSON."""


class JobStatus(TypedDict):
    id: str
    state: str


class ListAccountsRequest(TypedDict):
    limit: NotRequired[int | None]
    cursor: NotRequired[str | None]


class ListBalancesRequest(TypedDict):
    account: NotRequired[str | None]
    date: NotRequired[dt.date | str | None]
    limit: NotRequired[int | None]
    cursor: NotRequired[str | None]


class ListExecutorsRequest(TypedDict):
    limit: NotRequired[int | None]
    cursor: NotRequired[str | None]


class ListJobsRequest(TypedDict):
    queue: NotRequired[str | None]
    state: NotRequired[Literal["waiting", "running", "completed", "failed", "cancelled"] | None]
    group: NotRequired[str | None]
    executor: NotRequired[str | None]
    limit: NotRequired[int | None]
    cursor: NotRequired[str | None]


class ListQueuesRequest(TypedDict):
    limit: NotRequired[int | None]
    cursor: NotRequired[str | None]


class ListSchedulesRequest(TypedDict):
    limit: NotRequired[int | None]
    cursor: NotRequired[str | None]


class ListSnapshotsRequest(TypedDict):
    account: NotRequired[str | None]
    token: str
    from_: NotRequired[dt.date | str | None]
    to: NotRequired[dt.date | str | None]
    limit: NotRequired[int | None]
    cursor: NotRequired[str | None]


class ListTransactionsRequest(TypedDict):
    account: NotRequired[str | None]
    token: NotRequired[str | None]
    limit: NotRequired[int | None]
    cursor: NotRequired[str | None]


class ListWorkflowsRequest(TypedDict):
    name: NotRequired[str | None]
    state: NotRequired[Literal["running", "completed", "undoing", "undone", "stuck"] | None]
    limit: NotRequired[int | None]
    cursor: NotRequired[str | None]


class Minute(TypedDict):
    start: dt.datetime
    completed: int
    failed: int


class Mismatch(TypedDict):
    account: str
    token: str
    date: dt.date
    kind: str
    fields: list[Field]


class NextRequest(TypedDict):
    queue: str
    executor: str
    limit: NotRequired[int | None]
    max_held: NotRequired[int | None]
    lease: NotRequired[Duration | None]
    """A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds."""
    request_id: NotRequired[str | None]


class NoFieldsInput(TypedDict):
    pass


class Original(TypedDict):
    side: str
    quantity: Decimal
    unit_price: Decimal
    local_unit_price: Decimal | None
    fee: Decimal
    local_fee: Decimal | None


class PostBatchRequest(TypedDict):
    transactions: abc.Sequence[PostRequest]


class PostRequest(TypedDict):
    account: NotRequired[str | None]
    token: str
    side: Literal["buy", "sell"]
    quantity: Decimal | int | str
    """A decimal with up to 24 digits on each side of the point."""
    unit_price: Decimal | int | str
    """A decimal with up to 24 digits on each side of the point."""
    local_unit_price: NotRequired[Decimal | int | str | None]
    """A decimal with up to 24 digits on each side of the point."""
    fee: NotRequired[Decimal | int | str | None]
    """A decimal with up to 24 digits on each side of the point."""
    local_fee: NotRequired[Decimal | int | str | None]
    """A decimal with up to 24 digits on each side of the point."""
    date: NotRequired[dt.date | str | None]
    key: NotRequired[str | None]
    enqueue: NotRequired[abc.Sequence[EnqueueRequest] | None]


class Posted(TypedDict):
    id: str
    created: bool
    voided: bool
    balance: Balance
    enqueued: list[str]


class PostedBatch(TypedDict):
    transactions: list[Posted]


class PreviewScheduleRequest(TypedDict):
    cron: NotRequired[str | None]
    every: NotRequired[Duration | None]
    """A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds."""
    time_zone: NotRequired[str | None]
    from_: NotRequired[dt.datetime | str | None]
    count: NotRequired[int | None]


class Push(TypedDict):
    url: str
    timeout: str
    ack: str


class PushSettingsInput(TypedDict):
    url: str
    secret: str
    timeout: NotRequired[Duration | None]
    """A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds."""
    ack: NotRequired[Literal["reply", "receipt"] | None]


class Queue(TypedDict):
    queue: str
    lease: str
    max_attempts: int
    backoff: Backoff
    order: str
    paused: bool
    concurrency: int | None
    executor_concurrency: int | None
    group_concurrency: int | None
    fifo: bool
    fifo_on_failure: str
    rate_limit: RateLimit | None
    retention: str
    push: Push | None
    oldest_due_at: dt.datetime | None
    counts: Counts
    held_groups: int


class QueueList(TypedDict):
    queues: list[Queue]
    cursor: str | None


class RateLimit(TypedDict):
    count: int
    per: str


class RateLimitInput(TypedDict):
    count: int
    per: Duration
    """A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds."""


class Reaped(TypedDict):
    reaped: int
    more: bool


class ReleaseRequest(TypedDict):
    receipt: str
    delay: NotRequired[Duration | None]
    """A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds."""


class Report(TypedDict):
    reaped: int
    fired: int
    pruned: int
    more: bool
    next_due_at: dt.datetime | None


class Retried(TypedDict):
    retried: int
    more: bool


class RetryFailedRequest(TypedDict):
    queue: str


class Schedule(TypedDict):
    name: str
    cron: str | None
    every: str | None
    time_zone: str
    job: ScheduledJob
    missed: str
    paused: bool
    next_run_at: dt.datetime | None
    last_run_at: dt.datetime | None
    last_job_id: str | None
    error: str | None


class ScheduleDeleted(TypedDict):
    deleted: bool


class ScheduleList(TypedDict):
    schedules: list[Schedule]
    cursor: str | None


class ScheduleNameInput(TypedDict):
    name: str


class SchedulePause(TypedDict):
    name: str
    paused: bool
    next_run_at: dt.datetime | None


class SchedulePreview(TypedDict):
    runs: list[dt.datetime]


class ScheduledJob(TypedDict):
    queue: str
    payload: Any
    """Any JSON."""
    priority: int | None
    max_attempts: int | None
    group: str | None


class ScheduledJobInput(TypedDict):
    queue: str
    payload: NotRequired[Any]
    """Any JSON."""
    priority: NotRequired[int | None]
    max_attempts: NotRequired[int | None]
    group: NotRequired[str | None]


class SetQueueRequest(TypedDict):
    queue: str
    lease: NotRequired[Duration | None]
    """A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds."""
    max_attempts: NotRequired[int | None]
    backoff: NotRequired[BackoffInput | None]
    order: NotRequired[Literal["oldest", "newest"] | None]
    paused: NotRequired[bool | None]
    concurrency: NotRequired[int | None]
    executor_concurrency: NotRequired[int | None]
    group_concurrency: NotRequired[int | None]
    fifo: NotRequired[bool | None]
    fifo_on_failure: NotRequired[Literal["hold", "skip"] | None]
    rate_limit: NotRequired[RateLimitInput | None]
    retention: NotRequired[Duration | None]
    """A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds."""
    push: NotRequired[PushSettingsInput | None]


class SetScheduleRequest(TypedDict):
    name: str
    cron: NotRequired[str | None]
    every: NotRequired[Duration | None]
    """A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds."""
    time_zone: NotRequired[str | None]
    job: ScheduledJobInput
    missed: NotRequired[Literal["latest", "all"] | None]
    paused: NotRequired[bool | None]


class StartWorkflowRequest(TypedDict):
    name: str
    key: NotRequired[str | None]
    input: NotRequired[Any]
    """Any JSON."""
    steps: abc.Sequence[StepRequest]


class Step(TypedDict):
    name: str
    queue: str
    needs: list[str] | None
    state: str
    job_id: str | None
    result: Any
    """Any JSON."""
    undo: Undo | None
    undo_job_id: str | None


class StepRequest(TypedDict):
    name: str
    queue: str
    payload: NotRequired[Any]
    """Any JSON."""
    priority: NotRequired[int | None]
    max_attempts: NotRequired[int | None]
    group: NotRequired[str | None]
    needs: NotRequired[abc.Sequence[str] | None]
    undo: NotRequired[UndoRequest | None]


class Transaction(TypedDict):
    id: str
    account: str
    token: str
    side: str
    quantity: Decimal
    unit_price: Decimal
    local_unit_price: Decimal | None
    fee: Decimal
    local_fee: Decimal | None
    date: dt.date
    key: str | None
    posted_at: dt.datetime
    voided: bool
    correction_count: int
    corrections: list[Correction]
    original: NotRequired[Original]


class Transactions(TypedDict):
    transactions: list[Transaction]
    cursor: str | None


class Undo(TypedDict):
    queue: str
    state: str


class UndoRequest(TypedDict):
    queue: str
    payload: NotRequired[Any]
    """Any JSON."""
    max_attempts: NotRequired[int | None]


class Verified(TypedDict):
    checked: int
    mismatches: list[Mismatch]
    cursor: str | None


class VerifyRequest(TypedDict):
    account: NotRequired[str | None]
    token: NotRequired[str | None]
    cursor: NotRequired[str | None]


class Workflow(TypedDict):
    id: str
    name: str
    key: str | None
    state: str
    failed_step: str | None
    created_at: dt.datetime
    ended_at: dt.datetime | None
    input: Any
    """Any JSON."""
    steps: list[Step]
    omitted: list[str]


class WorkflowList(TypedDict):
    workflows: list[WorkflowSummary]
    cursor: str | None


class WorkflowStarted(TypedDict):
    id: str
    created: bool
    state: str


class WorkflowStatus(TypedDict):
    id: str
    state: str


class WorkflowSummary(TypedDict):
    id: str
    name: str
    key: str | None
    state: str
    failed_step: str | None
    step_count: int
    created_at: dt.datetime
    ended_at: dt.datetime | None


class EnqueueOptions(TypedDict):
    priority: NotRequired[int | None]
    delay: NotRequired[Duration | None]
    """A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds."""
    run_at: NotRequired[dt.datetime | str | None]
    max_attempts: NotRequired[int | None]
    group: NotRequired[str | None]
    key: NotRequired[str | None]
    unique: NotRequired[bool | None]
    once_per: NotRequired[Duration | None]
    """A duration such as 500ms, 1h30m, 7d or PT10M, or a number of seconds."""
