from __future__ import annotations

import os
import socket
import time
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, cast

from . import api
from ._errors import DibsError
from ._functions import RECORDS, Functions
from ._loop.holdings import Settings
from ._repeatable import is_repeatable
from ._transaction import Connection, InTransaction
from ._wire.retries import is_passing, retrying
from ._wire.tracing import current_traceparent
from ._wire.transport import Transport
from ._wire.values import from_wire, request_to_wire, seconds, to_json
from ._worker import Worker

if TYPE_CHECKING:
    from typing_extensions import Unpack

# Longer than any call may wait at the server.
CALL_TIMEOUT = 45


class BaseClient:
    """What the blocking and the async client have in common."""

    def __init__(self, url: str | None = None, *, api_key: str | None = None, retry_for: api.Duration = "10s") -> None:
        key = os.environ.get("DIBS_API_KEY", "") if api_key is None else api_key
        self._transport = Transport(url or os.environ.get("DIBS_URL") or "http://127.0.0.1:8080", key.strip())
        self._retry_for = seconds("retry_for", retry_for)

    def worker(
        self,
        *,
        concurrency: int = 1,
        lease: api.Duration = "30s",
        prefetch: int = 1000,
        timeout: api.Duration | None = None,
        grace: api.Duration = "20s",
        executor: str | None = None,
        max_held: int | None = None,
    ) -> Worker:
        """Makes a worker.

        Args:
            concurrency: How many handlers run at once.
            lease: How soon the jobs of a dead worker run again.
            prefetch: The most jobs to fetch ahead, within about 100 ms of work. 0 turns it off.
            timeout: How long a handler may run before it is asked to stop, and its attempt fails.
            grace: How long a stop waits for running handlers, and how long one past its timeout keeps its claim.
            executor: The worker's name in Dibs. By default its host and process id.
            max_held: The most jobs that this executor may hold, over all its workers.
        """
        if concurrency < 1 or prefetch < 0:
            raise ValueError("concurrency must be at least 1, and prefetch at least 0")
        settings = Settings(
            concurrency=concurrency,
            prefetch=prefetch,
            lease=seconds("lease", lease),
            grace=seconds("grace", grace),
            # Asked at each run, since a worker may be made before a fork.
            executor=lambda: executor or f"{socket.gethostname()}-{os.getpid()}",
            max_held=max_held,
        )
        return Worker(self._transport, settings, timeout)

    def _repeats(self, name: str, request: Mapping[str, object]) -> Callable[[DibsError], bool]:
        """For a call that begins now, tells after which errors it is made again."""
        deadline = time.monotonic() + self._retry_for
        return lambda error: (
            is_passing(error)
            and time.monotonic() + error.retry_after < deadline
            and (not error.outcome_unknown or is_repeatable(name, request))
        )


class Dibs(BaseClient, Functions):
    """A client of one Dibs deployment. Threads may share it, and it needs no closing.

    The defaults are DIBS_URL, or else http://127.0.0.1:8080, and DIBS_API_KEY. A call is repeated through an outage
    for `retry_for`, where that is safe.
    """

    def enqueue(self, queue: str, payload: object = None, **options: Unpack[api.EnqueueOptions]) -> api.Enqueued:
        """Enqueues a job. Give it a `key`, and the call is repeated if its reply is lost."""
        request = {**options, "queue": queue, "payload": payload}
        return cast("api.Enqueued", self._typed("enqueue", request))

    def call(self, name: str, request: Mapping[str, object] | None = None) -> dict[str, Any]:
        """Calls any function by its name, such as list-jobs. Fields are named and valued as on the wire."""
        body, traceparent = to_json(request or {}), current_traceparent()
        again = self._repeats(name, request or {})
        return retrying(lambda: self._transport.send(name, body, CALL_TIMEOUT, traceparent=traceparent), again)

    def within(self, connection: Connection) -> InTransaction:
        """Calls that join the open transaction of a psycopg connection to Dibs' database."""
        return InTransaction(connection)

    def _typed(self, name: str, request: Mapping[str, object]) -> Any:
        return from_wire(RECORDS[name][1], self.call(name, request_to_wire(name, request)))

    def _items(self, name: str, field: str, request: Mapping[str, object]) -> Iterator[Any]:
        while True:
            page = self._typed(name, request)
            yield from page[field]
            if page.get("cursor") is None:
                return
            request = {**request, "cursor": page["cursor"]}
