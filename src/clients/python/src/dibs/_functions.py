# Generated from the OpenAPI document by `node src/clients/generate.mjs`. Do not edit.
from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, cast

from . import api

if TYPE_CHECKING:
    from typing_extensions import Unpack

# The records of each function's request and reply.
RECORDS = {
    "cancel-job": ("JobIdRequest", "JobStatus"),
    "cancel-workflow": ("CancelWorkflowRequest", "WorkflowStatus"),
    "check-database": ("NoFieldsInput", "DatabaseCheck"),
    "claim": ("ClaimRequest", "Claimed"),
    "complete": ("CompleteRequest", "Completed"),
    "complete-batch": ("CompleteBatchRequest", "CompletedBatch"),
    "correct-transaction": ("CorrectRequest", "Corrected"),
    "delete-schedule": ("ScheduleNameInput", "ScheduleDeleted"),
    "enqueue": ("EnqueueRequest", "Enqueued"),
    "enqueue-batch": ("EnqueueBatchRequest", "EnqueuedBatch"),
    "fail": ("FailRequest", "Failed"),
    "get-activity": ("GetActivityRequest", "Activity"),
    "get-balance": ("GetBalanceRequest", "Balance"),
    "get-job": ("GetJobRequest", "Job"),
    "get-queue": ("GetQueueRequest", "Queue"),
    "get-schedule": ("ScheduleNameInput", "Schedule"),
    "get-workflow": ("GetWorkflowRequest", "Workflow"),
    "heartbeat": ("HeartbeatRequest", "Heartbeat"),
    "list-accounts": ("ListAccountsRequest", "Accounts"),
    "list-balances": ("ListBalancesRequest", "Balances"),
    "list-executors": ("ListExecutorsRequest", "ExecutorList"),
    "list-jobs": ("ListJobsRequest", "JobList"),
    "list-queues": ("ListQueuesRequest", "QueueList"),
    "list-schedules": ("ListSchedulesRequest", "ScheduleList"),
    "list-snapshots": ("ListSnapshotsRequest", "Balances"),
    "list-transactions": ("ListTransactionsRequest", "Transactions"),
    "list-workflows": ("ListWorkflowsRequest", "WorkflowList"),
    "pause-schedule": ("ScheduleNameInput", "SchedulePause"),
    "post-transaction": ("PostRequest", "Posted"),
    "post-transaction-batch": ("PostBatchRequest", "PostedBatch"),
    "preview-schedule": ("PreviewScheduleRequest", "SchedulePreview"),
    "reap": ("NoFieldsInput", "Reaped"),
    "release": ("ReleaseRequest", "JobStatus"),
    "resume-schedule": ("ScheduleNameInput", "SchedulePause"),
    "retry-failed": ("RetryFailedRequest", "Retried"),
    "retry-job": ("JobIdRequest", "JobStatus"),
    "set-queue": ("SetQueueRequest", "Queue"),
    "set-schedule": ("SetScheduleRequest", "Schedule"),
    "start-workflow": ("StartWorkflowRequest", "WorkflowStarted"),
    "tick": ("NoFieldsInput", "Report"),
    "verify-ledger": ("VerifyRequest", "Verified"),
}

# The fields that hold records, decimals, instants or dates. All others pass as they are.
FIELDS = {
    "Accounts": {"accounts": "Account"},
    "Activity": {"minutes": "Minute"},
    "Attempt": {"startedAt": "instant", "endedAt": "instant"},
    "Balance": {"date": "date", "amount": "decimal", "meanPrice": "decimal", "cost": "decimal", "realizedGain": "decimal", "localMeanPrice": "decimal", "localCost": "decimal", "localRealizedGain": "decimal"},
    "Balances": {"balances": "Balance"},
    "Claimed": {"jobs": "ClaimedJob"},
    "ClaimedJob": {"leaseUntil": "instant", "scheduledFor": "instant"},
    "CompleteBatchRequest": {"jobs": "JobResultInput", "next": "NextRequest"},
    "CompleteRequest": {"enqueue": "EnqueueRequest", "post": "PostRequest", "next": "NextRequest"},
    "Completed": {"next": "ClaimedJob"},
    "CompletedBatch": {"jobs": "CompletedOrLost", "next": "ClaimedJob"},
    "CorrectRequest": {"quantity": "decimal", "unitPrice": "decimal", "localUnitPrice": "decimal", "fee": "decimal", "localFee": "decimal"},
    "Corrected": {"balance": "Balance"},
    "Correction": {"correctedAt": "instant", "quantity": "decimal", "unitPrice": "decimal", "localUnitPrice": "decimal", "fee": "decimal", "localFee": "decimal"},
    "DatabaseCheck": {"findings": "Finding"},
    "EnqueueBatchRequest": {"jobs": "EnqueueRequest"},
    "EnqueueRequest": {"runAt": "instant"},
    "EnqueuedBatch": {"jobs": "Enqueued"},
    "Executor": {"oldestStartedAt": "instant", "firstLeaseUntil": "instant"},
    "ExecutorList": {"executors": "Executor"},
    "Failed": {"runAt": "instant"},
    "GetBalanceRequest": {"date": "date"},
    "Heartbeat": {"claims": "Held"},
    "Held": {"leaseUntil": "instant"},
    "Job": {"createdAt": "instant", "runAt": "instant", "scheduledFor": "instant", "leaseUntil": "instant", "endedAt": "instant", "attempts": "Attempt"},
    "JobList": {"jobs": "Job"},
    "ListBalancesRequest": {"date": "date"},
    "ListSnapshotsRequest": {"from": "date", "to": "date"},
    "Minute": {"start": "instant"},
    "Mismatch": {"date": "date", "fields": "Field"},
    "Original": {"quantity": "decimal", "unitPrice": "decimal", "localUnitPrice": "decimal", "fee": "decimal", "localFee": "decimal"},
    "PostBatchRequest": {"transactions": "PostRequest"},
    "PostRequest": {"quantity": "decimal", "unitPrice": "decimal", "localUnitPrice": "decimal", "fee": "decimal", "localFee": "decimal", "date": "date", "enqueue": "EnqueueRequest"},
    "Posted": {"balance": "Balance"},
    "PostedBatch": {"transactions": "Posted"},
    "PreviewScheduleRequest": {"from": "instant"},
    "Queue": {"backoff": "Backoff", "rateLimit": "RateLimit", "push": "Push", "oldestDueAt": "instant", "counts": "Counts"},
    "QueueList": {"queues": "Queue"},
    "Report": {"nextDueAt": "instant"},
    "Schedule": {"job": "ScheduledJob", "nextRunAt": "instant", "lastRunAt": "instant"},
    "ScheduleList": {"schedules": "Schedule"},
    "SchedulePause": {"nextRunAt": "instant"},
    "SchedulePreview": {"runs": "instant"},
    "SetQueueRequest": {"backoff": "BackoffInput", "rateLimit": "RateLimitInput", "push": "PushSettingsInput"},
    "SetScheduleRequest": {"job": "ScheduledJobInput"},
    "StartWorkflowRequest": {"steps": "StepRequest"},
    "Step": {"undo": "Undo"},
    "StepRequest": {"undo": "UndoRequest"},
    "Transaction": {"quantity": "decimal", "unitPrice": "decimal", "localUnitPrice": "decimal", "fee": "decimal", "localFee": "decimal", "date": "date", "postedAt": "instant", "corrections": "Correction", "original": "Original"},
    "Transactions": {"transactions": "Transaction"},
    "Verified": {"mismatches": "Mismatch"},
    "Workflow": {"createdAt": "instant", "endedAt": "instant", "steps": "Step"},
    "WorkflowList": {"workflows": "WorkflowSummary"},
    "WorkflowSummary": {"createdAt": "instant", "endedAt": "instant"},
}


class Functions(ABC):
    """A method for each function of Dibs."""

    @abstractmethod
    def _typed(self, name: str, request: Mapping[str, object]) -> Any: ...

    @abstractmethod
    def _items(self, name: str, field: str, request: Mapping[str, object]) -> Iterator[Any]: ...

    def cancel_job(self, **request: Unpack[api.JobIdRequest]) -> api.JobStatus:
        return cast("api.JobStatus", self._typed("cancel-job", request))

    def cancel_workflow(self, **request: Unpack[api.CancelWorkflowRequest]) -> api.WorkflowStatus:
        return cast("api.WorkflowStatus", self._typed("cancel-workflow", request))

    def check_database(self) -> api.DatabaseCheck:
        return cast("api.DatabaseCheck", self._typed("check-database", {}))

    def claim(self, **request: Unpack[api.ClaimRequest]) -> api.Claimed:
        return cast("api.Claimed", self._typed("claim", request))

    def complete(self, **request: Unpack[api.CompleteRequest]) -> api.Completed:
        return cast("api.Completed", self._typed("complete", request))

    def complete_batch(self, **request: Unpack[api.CompleteBatchRequest]) -> api.CompletedBatch:
        return cast("api.CompletedBatch", self._typed("complete-batch", request))

    def correct_transaction(self, **request: Unpack[api.CorrectRequest]) -> api.Corrected:
        return cast("api.Corrected", self._typed("correct-transaction", request))

    def delete_schedule(self, **request: Unpack[api.ScheduleNameInput]) -> api.ScheduleDeleted:
        return cast("api.ScheduleDeleted", self._typed("delete-schedule", request))

    def enqueue_batch(self, **request: Unpack[api.EnqueueBatchRequest]) -> api.EnqueuedBatch:
        return cast("api.EnqueuedBatch", self._typed("enqueue-batch", request))

    def fail(self, **request: Unpack[api.FailRequest]) -> api.Failed:
        return cast("api.Failed", self._typed("fail", request))

    def get_activity(self, **request: Unpack[api.GetActivityRequest]) -> api.Activity:
        return cast("api.Activity", self._typed("get-activity", request))

    def get_balance(self, **request: Unpack[api.GetBalanceRequest]) -> api.Balance:
        return cast("api.Balance", self._typed("get-balance", request))

    def get_job(self, **request: Unpack[api.GetJobRequest]) -> api.Job:
        return cast("api.Job", self._typed("get-job", request))

    def get_queue(self, **request: Unpack[api.GetQueueRequest]) -> api.Queue:
        return cast("api.Queue", self._typed("get-queue", request))

    def get_schedule(self, **request: Unpack[api.ScheduleNameInput]) -> api.Schedule:
        return cast("api.Schedule", self._typed("get-schedule", request))

    def get_workflow(self, **request: Unpack[api.GetWorkflowRequest]) -> api.Workflow:
        return cast("api.Workflow", self._typed("get-workflow", request))

    def heartbeat(self, **request: Unpack[api.HeartbeatRequest]) -> api.Heartbeat:
        return cast("api.Heartbeat", self._typed("heartbeat", request))

    def list_accounts(self, **request: Unpack[api.ListAccountsRequest]) -> api.Accounts:
        return cast("api.Accounts", self._typed("list-accounts", request))

    def iter_accounts(self, **request: Unpack[api.ListAccountsRequest]) -> Iterator[api.Account]:
        """Every item of `list_accounts`, fetched a page at a time."""
        return self._items("list-accounts", "accounts", request)

    def list_balances(self, **request: Unpack[api.ListBalancesRequest]) -> api.Balances:
        return cast("api.Balances", self._typed("list-balances", request))

    def iter_balances(self, **request: Unpack[api.ListBalancesRequest]) -> Iterator[api.Balance]:
        """Every item of `list_balances`, fetched a page at a time."""
        return self._items("list-balances", "balances", request)

    def list_executors(self, **request: Unpack[api.ListExecutorsRequest]) -> api.ExecutorList:
        return cast("api.ExecutorList", self._typed("list-executors", request))

    def iter_executors(self, **request: Unpack[api.ListExecutorsRequest]) -> Iterator[api.Executor]:
        """Every item of `list_executors`, fetched a page at a time."""
        return self._items("list-executors", "executors", request)

    def list_jobs(self, **request: Unpack[api.ListJobsRequest]) -> api.JobList:
        return cast("api.JobList", self._typed("list-jobs", request))

    def iter_jobs(self, **request: Unpack[api.ListJobsRequest]) -> Iterator[api.Job]:
        """Every item of `list_jobs`, fetched a page at a time."""
        return self._items("list-jobs", "jobs", request)

    def list_queues(self, **request: Unpack[api.ListQueuesRequest]) -> api.QueueList:
        return cast("api.QueueList", self._typed("list-queues", request))

    def iter_queues(self, **request: Unpack[api.ListQueuesRequest]) -> Iterator[api.Queue]:
        """Every item of `list_queues`, fetched a page at a time."""
        return self._items("list-queues", "queues", request)

    def list_schedules(self, **request: Unpack[api.ListSchedulesRequest]) -> api.ScheduleList:
        return cast("api.ScheduleList", self._typed("list-schedules", request))

    def iter_schedules(self, **request: Unpack[api.ListSchedulesRequest]) -> Iterator[api.Schedule]:
        """Every item of `list_schedules`, fetched a page at a time."""
        return self._items("list-schedules", "schedules", request)

    def list_snapshots(self, **request: Unpack[api.ListSnapshotsRequest]) -> api.Balances:
        return cast("api.Balances", self._typed("list-snapshots", request))

    def iter_snapshots(self, **request: Unpack[api.ListSnapshotsRequest]) -> Iterator[api.Balance]:
        """Every item of `list_snapshots`, fetched a page at a time."""
        return self._items("list-snapshots", "balances", request)

    def list_transactions(self, **request: Unpack[api.ListTransactionsRequest]) -> api.Transactions:
        return cast("api.Transactions", self._typed("list-transactions", request))

    def iter_transactions(self, **request: Unpack[api.ListTransactionsRequest]) -> Iterator[api.Transaction]:
        """Every item of `list_transactions`, fetched a page at a time."""
        return self._items("list-transactions", "transactions", request)

    def list_workflows(self, **request: Unpack[api.ListWorkflowsRequest]) -> api.WorkflowList:
        return cast("api.WorkflowList", self._typed("list-workflows", request))

    def iter_workflows(self, **request: Unpack[api.ListWorkflowsRequest]) -> Iterator[api.WorkflowSummary]:
        """Every item of `list_workflows`, fetched a page at a time."""
        return self._items("list-workflows", "workflows", request)

    def pause_schedule(self, **request: Unpack[api.ScheduleNameInput]) -> api.SchedulePause:
        return cast("api.SchedulePause", self._typed("pause-schedule", request))

    def post_transaction(self, **request: Unpack[api.PostRequest]) -> api.Posted:
        return cast("api.Posted", self._typed("post-transaction", request))

    def post_transaction_batch(self, **request: Unpack[api.PostBatchRequest]) -> api.PostedBatch:
        return cast("api.PostedBatch", self._typed("post-transaction-batch", request))

    def preview_schedule(self, **request: Unpack[api.PreviewScheduleRequest]) -> api.SchedulePreview:
        return cast("api.SchedulePreview", self._typed("preview-schedule", request))

    def reap(self) -> api.Reaped:
        return cast("api.Reaped", self._typed("reap", {}))

    def release(self, **request: Unpack[api.ReleaseRequest]) -> api.JobStatus:
        return cast("api.JobStatus", self._typed("release", request))

    def resume_schedule(self, **request: Unpack[api.ScheduleNameInput]) -> api.SchedulePause:
        return cast("api.SchedulePause", self._typed("resume-schedule", request))

    def retry_failed(self, **request: Unpack[api.RetryFailedRequest]) -> api.Retried:
        return cast("api.Retried", self._typed("retry-failed", request))

    def retry_job(self, **request: Unpack[api.JobIdRequest]) -> api.JobStatus:
        return cast("api.JobStatus", self._typed("retry-job", request))

    def set_queue(self, **request: Unpack[api.SetQueueRequest]) -> api.Queue:
        return cast("api.Queue", self._typed("set-queue", request))

    def set_schedule(self, **request: Unpack[api.SetScheduleRequest]) -> api.Schedule:
        return cast("api.Schedule", self._typed("set-schedule", request))

    def start_workflow(self, **request: Unpack[api.StartWorkflowRequest]) -> api.WorkflowStarted:
        return cast("api.WorkflowStarted", self._typed("start-workflow", request))

    def tick(self) -> api.Report:
        return cast("api.Report", self._typed("tick", {}))

    def verify_ledger(self, **request: Unpack[api.VerifyRequest]) -> api.Verified:
        return cast("api.Verified", self._typed("verify-ledger", request))
