"""A client and a worker for Dibs, a job queue and ledger on PostgreSQL."""

from . import api
from ._client import Dibs
from ._errors import DibsError, JobStopped, PermanentError, Snoozed, StopReason
from ._job import Job
from ._transaction import InTransaction, PostedInTransaction
from ._worker import Worker, WorkerState

__all__ = [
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
