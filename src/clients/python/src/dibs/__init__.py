"""A client and a worker for Dibs, a job queue and ledger on PostgreSQL."""

from . import api
from ._async_client import AsyncDibs
from ._client import Dibs
from ._errors import DibsError, JobStopped, PermanentError, Snoozed, StopReason
from ._job import Job
from ._transaction import AsyncInTransaction, InTransaction, PostedInTransaction
from ._worker import Worker, WorkerState

__all__ = [
    "AsyncDibs",
    "AsyncInTransaction",
    "Dibs",
    "DibsError",
    "InTransaction",
    "Job",
    "JobStopped",
    "PermanentError",
    "PostedInTransaction",
    "Snoozed",
    "StopReason",
    "Worker",
    "WorkerState",
    "api",
]
