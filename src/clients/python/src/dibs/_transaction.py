from __future__ import annotations

import datetime as dt
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypedDict, cast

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
    """A DB-API connection whose placeholder is %s, as psycopg's and Django's are."""

    def cursor(self) -> Any: ...


class InTransaction:
    """Calls inside the application's transaction. They never commit, and a refusal aborts it like any SQL error."""

    def __init__(self, connection: Connection) -> None:
        self._connection = _not_a_pool(connection)

    def enqueue(self, queue: str, payload: object = None, **options: Unpack[api.EnqueueOptions]) -> str:
        """Enqueues a job, and returns its id. SQL has no `unique`: give a key."""
        return self._select(_enqueue(queue, payload, options))

    def post(self, **transaction: Unpack[api.PostRequest]) -> PostedInTransaction:
        """Posts to the ledger. The position stays locked until the transaction ends. SQL cannot backdate."""
        return _posted(self._select(_post(transaction)))

    def complete(self, job: Job[Any], result: object = None) -> None:
        """Completes the handler's job, so that the transaction's other writes commit exactly once.

        It raises claim_lost unless this very call completes the job. The worker then leaves the completion to the
        transaction: if that has not committed when the handler ends, the attempt fails.
        """
        self._require_transaction("complete")
        with job._attempt.completing_in_transaction(result) as text:
            self._select(_complete(job, text))

    def checkpoint(self, job: Job[Any], name: str, value: object = None) -> bool:
        """Stores a checkpoint, and returns whether this call made it. Do the step's writes only if it did."""
        self._require_transaction("checkpoint")
        return self._select(_checkpoint(job, name, value)) == "true"

    def _require_transaction(self, call: str) -> None:
        with self._cursor() as cursor:
            # Behind a wrapper such as Django's or SQLAlchemy's, the cursor knows the driver's own connection.
            _require_transaction(getattr(cursor, "connection", self._connection), call)

    def _cursor(self) -> closing[Any]:
        cursor = self._connection.cursor()
        if hasattr(cursor, "__aenter__"):
            raise TypeError("within() of Dibs needs a blocking connection; for an async one, use AsyncDibs")
        return closing(cursor)

    def _select(self, call: _Call) -> str:
        with self._cursor() as cursor, _selecting(cursor):
            cursor.execute(call.query, call.values)
            return _value_of(cursor.fetchone())


class AsyncInTransaction:
    """`InTransaction`, for psycopg's async connection."""

    def __init__(self, connection: Connection) -> None:
        self._connection = _not_a_pool(connection)
        if not hasattr(connection, "__aenter__"):
            raise TypeError("within() of AsyncDibs needs an async connection; for a blocking one, use Dibs")

    async def enqueue(self, queue: str, payload: object = None, **options: Unpack[api.EnqueueOptions]) -> str:
        return await self._select(_enqueue(queue, payload, options))

    async def post(self, **transaction: Unpack[api.PostRequest]) -> PostedInTransaction:
        return _posted(await self._select(_post(transaction)))

    async def complete(self, job: Job[Any], result: object = None) -> None:
        _require_transaction(self._connection, "complete")
        with job._attempt.completing_in_transaction(result) as text:
            await self._select(_complete(job, text))

    async def checkpoint(self, job: Job[Any], name: str, value: object = None) -> bool:
        _require_transaction(self._connection, "checkpoint")
        return await self._select(_checkpoint(job, name, value)) == "true"

    async def _select(self, call: _Call) -> str:
        async with self._connection.cursor() as cursor:
            with _selecting(cursor):
                await cursor.execute(call.query, call.values)
                return _value_of(await cursor.fetchone())


class _Call(NamedTuple):
    expression: str
    values: list[object]

    @property
    def query(self) -> str:
        return f"select {self.expression}::text as value"


def _enqueue(queue: str, payload: object, options: api.EnqueueOptions) -> _Call:
    fields = {"traceparent": current_traceparent(), **options, "queue": queue, "payload": _json(payload)}
    arguments, values = _by_name(fields, _ENQUEUE_TYPES, lambda field: "group_name" if field == "group" else field)
    return _Call(f"dibs.enqueue_keyed({arguments})", values)


def _post(transaction: api.PostRequest) -> _Call:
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
    return _Call(f"(select id || ' ' || created from dibs.post_transaction({arguments}))", values)


def _posted(value: str) -> PostedInTransaction:
    id_, created = value.split()
    return {"id": id_, "created": created == "true"}


def _complete(job: Job[Any], result: str | None) -> _Call:
    return _Call("dibs.complete(%s::text, %s::text)", [job.receipt, result])


def _checkpoint(job: Job[Any], name: str, value: object) -> _Call:
    job._attempt.steps.own_checkpoints.add(name)
    return _Call("dibs.checkpoint(%s::text, %s::text, %s::text)", [job.receipt, name, _json(value)])


def _not_a_pool(connection: Connection) -> Connection:
    if not hasattr(connection, "cursor"):
        raise TypeError("within() needs the connection that holds the transaction, and not a pool")
    return connection


def _require_transaction(driver: object, call: str) -> None:
    """Without autocommit, the driver opens a transaction at the first statement. With it, only the caller can."""
    is_open = getattr(getattr(driver, "info", None), "transaction_status", 0) != 0
    if getattr(driver, "autocommit", False) and not is_open:
        raise RuntimeError(
            f"{call} needs an open transaction, or it would commit apart from the handler's writes: "
            "call it inside `with connection.transaction()` or Django's `atomic()`"
        )


@contextmanager
def _selecting(cursor: Any) -> Iterator[None]:
    """Makes the cursor give plain rows, and turns a refusal by Dibs into a DibsError."""
    # A psycopg 3 connection's row factory could turn the row into anything.
    if hasattr(cursor, "pgresult"):
        cursor.row_factory = lambda _: tuple
    try:
        yield
    except Exception as error:
        # Dibs raises with the SQLSTATE DB and an HTTP status, and a message that starts with a code.
        diagnostic = getattr(error, "diag", None) or getattr(error.__cause__, "diag", None)
        text = f"{diagnostic.sqlstate} {diagnostic.message_primary}" if diagnostic else ""
        if refusal := re.match(r"DB(\d{3}) ([a-z_]+): (.*)", text, re.DOTALL):
            raise DibsError(int(refusal[1]), refusal[2], refusal[3]) from error
        raise


def _value_of(row: Any) -> str:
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
