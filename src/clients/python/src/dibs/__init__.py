"""A client and a worker for Dibs, a job queue and ledger on PostgreSQL."""

from . import api
from ._client import Dibs
from ._errors import DibsError, JobStopped, PermanentError, StopReason
from ._job import Job
from ._transaction import InTransaction
from ._worker import Worker

__all__ = ["Dibs", "DibsError", "InTransaction", "Job", "JobStopped", "PermanentError", "StopReason", "Worker", "api"]
