from __future__ import annotations

import datetime as dt
import re
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import TYPE_CHECKING, Any, Protocol, TypedDict, cast

from . import api
from ._errors import DibsError
from ._job import Job
from ._wire.tracing import current_traceparent
from ._wire.values import request_to_wire, seconds, to_json

if TYPE_CHECKING:
    from typing_extensions import Unpack

_ENQUEUE_TYPES = {
    **dict.fromkeys(("queue", "payload", "key", "group", "key_until", "traceparent"), "text"),
    **dict.fromkeys(("delay", "once_per", "max_delay", "expires_in"), "interval"),
    **dict.fromkeys(("priority", "max_attempts"), "integer"),
    **dict.fromkeys(("run_at", "expires_at"), "timestamptz"),
    "replace": "boolean",
}
_POST_TYPES = {
    **dict.fromkeys(("account", "token", "side", "key", "currency", "local_currency", "ratio", "memo"), "text"),
    **dict.fromkeys(("quantity", "unit_price", "total", "fee"), "numeric"),
    **dict.fromkeys(("local_unit_price", "local_total", "local_fee"), "numeric"),
    "date": "date",
}


class PostedInTransaction(TypedDict):
    id: str
    """The ledger transaction's id."""
    created: bool
    """False if a transaction already had the key."""


class Connection(Protocol):
    """A blocking DB-API connection whose placeholder is %s, as psycopg's and Django's are."""

    def cursor(self) -> Any: ...


class InTransaction:
    """Calls inside the application's transaction. They never commit, and a refusal aborts it like any SQL error."""

    def __init__(self, connection: Connection) -> None:
        if not hasattr(connection, "cursor"):
            raise TypeError("within() needs the connection that holds the transaction, and not a pool")
        self._connection = connection

    def enqueue(self, queue: str, payload: object = None, **options: Unpack[api.EnqueueOptions]) -> str:
        """Enqueues a job, and returns its id. SQL has no `unique`: give a key."""
        fields = {"traceparent": current_traceparent(), **options, "queue": queue, "payload": _json(payload)}
        arguments, values = _by_name(fields, _ENQUEUE_TYPES, lambda field: "group_name" if field == "group" else field)
        return self._select(f"dibs.enqueue_keyed({arguments})", *values)

    def post(self, **transaction: Unpack[api.PostRequest]) -> PostedInTransaction:
        """Posts to the ledger. The position stays locked until the transaction ends. SQL cannot backdate."""
        request_to_wire("post-transaction", transaction)  # This refuses a float.
        if transaction.get("token") is None or transaction.get("side") is None:
            raise TypeError("a post needs a token and a side")
        account = transaction.get("account")
        fields = {
            **transaction,
            "account": "default" if account is None else account,
            "side": transaction["side"].lower(),
        }
        arguments, values = _by_name(fields, _POST_TYPES, lambda field: f"p_{field}")
        posted = self._select(f"(select id || ' ' || created from dibs.post_transaction({arguments}))", *values).split()
        return {"id": posted[0], "created": posted[1] == "true"}

    def complete(self, job: Job[Any], result: object = None) -> None:
        """Completes the handler's job, so that the transaction's other writes commit exactly once.

        It raises claim_lost unless this very call completes the job. The worker then leaves the completion to the
        transaction: if that has not committed when the handler ends, the attempt fails.
        """
        self._require_transaction("complete")
        job._attempt.complete_in_transaction(
            result, lambda text: self._select("dibs.complete(%s::text, %s::text)", job.receipt, text)
        )

    def checkpoint(self, job: Job[Any], name: str, value: object = None) -> bool:
        """Stores a checkpoint, and returns whether this call made it. Do the step's writes only if it did."""
        self._require_transaction("checkpoint")
        return self._select("dibs.checkpoint(%s::text, %s::text, %s::text)", job.receipt, name, _json(value)) == "true"

    def _require_transaction(self, call: str) -> None:
        """Without autocommit, the driver opens a transaction at the first statement. With it, only the caller can."""
        with self._cursor() as cursor:
            # Behind a wrapper such as Django's or SQLAlchemy's, the cursor knows the driver's own connection.
            driver = getattr(cursor, "connection", self._connection)
        is_open = getattr(getattr(driver, "info", None), "transaction_status", 0) != 0
        if getattr(driver, "autocommit", False) and not is_open:
            raise RuntimeError(
                f"{call} needs an open transaction, or it would commit apart from the handler's writes: "
                "call it inside `with connection.transaction()` or Django's `atomic()`"
            )

    def _cursor(self) -> closing[Any]:
        cursor = self._connection.cursor()
        if hasattr(cursor, "__aenter__"):
            raise TypeError("within() needs a blocking connection; on an async one, call Dibs' SQL functions")
        return closing(cursor)

    def _select(self, expression: str, *values: object) -> str:
        with self._cursor() as cursor:
            # A psycopg 3 connection's row factory could turn the row into anything.
            if hasattr(cursor, "pgresult"):
                cursor.row_factory = lambda _: tuple
            try:
                cursor.execute(f"select {expression}::text as value", values)
            except Exception as error:
                # Dibs raises with the SQLSTATE DB and an HTTP status, and a message that starts with a code.
                diagnostic = getattr(error, "diag", None) or getattr(error.__cause__, "diag", None)
                text = f"{diagnostic.sqlstate} {diagnostic.message_primary}" if diagnostic else ""
                if refusal := re.match(r"DB(\d{3}) ([a-z_]+): (.*)", text, re.DOTALL):
                    raise DibsError(int(refusal[1]), refusal[2], refusal[3]) from error
                raise
            row = cursor.fetchone()
        return str(row["value"] if isinstance(row, Mapping) else row[0])


def _by_name(
    fields: Mapping[str, object], types: Mapping[str, str], sql_name: Callable[[str], str]
) -> tuple[str, list[object]]:
    """The named arguments of a SQL function with their placeholders, and the values for those."""
    arguments, values = [], []
    for field, value in fields.items():
        if value is None or value is False:
            continue
        if field not in types:
            raise TypeError(f"{field} cannot be used in a transaction")
        if isinstance(value, dt.datetime) and types[field] == "date":
            raise TypeError(f"{field} must be a date, with no time")
        if isinstance(value, dt.datetime) and value.utcoffset() is None:
            raise ValueError(f"{field} needs a time zone")
        if types[field] == "interval":
            value = f"{seconds(field, cast('api.Duration', value)):.3f} seconds"
        arguments.append(f"{sql_name(field)} => %s::{types[field]}")
        values.append(value)
    return ", ".join(arguments), values


def _json(value: object) -> str | None:
    return None if value is None else to_json(value).decode()
