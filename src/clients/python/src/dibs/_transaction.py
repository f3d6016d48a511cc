from __future__ import annotations

import datetime as dt
import re
from collections.abc import Mapping
from contextlib import closing
from typing import TYPE_CHECKING, Any, Protocol, cast

from . import api
from ._errors import DibsError
from ._job import Job
from ._wire.tracing import current_traceparent
from ._wire.values import seconds, to_json

if TYPE_CHECKING:
    from typing_extensions import Unpack

_SQL_TYPES = {
    **dict.fromkeys(("queue", "payload", "key", "group", "key_until", "traceparent"), "text"),
    **dict.fromkeys(("delay", "once_per", "max_delay"), "interval"),
    **dict.fromkeys(("priority", "max_attempts"), "integer"),
    "run_at": "timestamptz",
    "replace": "boolean",
}


class Connection(Protocol):
    """A blocking DB-API connection whose placeholder is %s, as psycopg's and Django's are."""

    def cursor(self) -> Any: ...


class InTransaction:
    """Calls inside the application's transaction. They never commit, and a refusal aborts it like any SQL error."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def enqueue(self, queue: str, payload: object = None, **options: Unpack[api.EnqueueOptions]) -> str:
        """Enqueues a job, and returns its id. SQL has no `unique`: give a key."""
        fields = {"traceparent": current_traceparent(), **options, "queue": queue, "payload": _json(payload)}
        arguments, values = [], []
        for field, value in fields.items():
            if value is None or value is False:
                continue
            if field not in _SQL_TYPES:
                raise TypeError(f"{field} cannot be used in a transaction")
            if isinstance(value, dt.datetime) and value.utcoffset() is None:
                raise ValueError(f"{field} needs a time zone")
            if _SQL_TYPES[field] == "interval":
                value = f"{seconds(field, cast('api.Duration', value)):.3f} seconds"
            arguments.append(f"{'group_name' if field == 'group' else field} => %s::{_SQL_TYPES[field]}")
            values.append(value)
        return self._select(f"dibs.enqueue_keyed({', '.join(arguments)})", *values)

    def complete(self, job: Job[Any], result: object = None) -> None:
        """Completes the handler's job, so that the transaction's other writes commit exactly once.

        It raises claim_lost unless this very call completes the job. Commit before the handler returns; if that
        fails, let the handler raise.
        """
        text = _json(result)
        job._attempt.end_elsewhere()
        self._select("dibs.complete(%s::text, %s::text)", job.receipt, text)

    def checkpoint(self, job: Job[Any], name: str, value: object = None) -> bool:
        """Stores a checkpoint, and returns whether this call made it. Do the step's writes only if it did."""
        return self._select("dibs.checkpoint(%s::text, %s::text, %s::text)", job.receipt, name, _json(value)) == "true"

    def _select(self, call: str, *values: object) -> str:
        cursor = self._connection.cursor()
        if hasattr(cursor, "__aenter__"):
            raise TypeError("within() needs a blocking connection; on an async one, call Dibs' SQL functions")
        with closing(cursor):
            try:
                cursor.execute(f"select {call}::text as value", values)
            except Exception as error:
                # Dibs raises with the SQLSTATE DB and an HTTP status, and a message that starts with a code.
                diagnostic = getattr(error, "diag", None) or getattr(error.__cause__, "diag", None)
                text = f"{diagnostic.sqlstate} {diagnostic.message_primary}" if diagnostic else ""
                if refusal := re.match(r"DB(\d{3}) ([a-z_]+): (.*)", text, re.DOTALL):
                    raise DibsError(int(refusal[1]), refusal[2], refusal[3]) from error
                raise
            row = cursor.fetchone()
        return str(row["value"] if isinstance(row, Mapping) else row[0])


def _json(value: object) -> str | None:
    return None if value is None else to_json(value).decode()
