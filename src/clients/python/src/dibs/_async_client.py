from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Mapping
from typing import TYPE_CHECKING, Any, cast

from . import api
from ._async_functions import AsyncFunctions
from ._client import CALL_TIMEOUT, BaseClient
from ._errors import DibsError
from ._functions import RECORDS
from ._transaction import AsyncInTransaction, Connection
from ._wire.async_transport import AsyncTransport
from ._wire.retries import Backoff
from ._wire.tracing import current_traceparent
from ._wire.values import from_wire, request_to_wire, to_json

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


class AsyncDibs(BaseClient, AsyncFunctions):
    """`Dibs`, with coroutines for methods. It needs the extra `dibs-client[async]`.

    Use it on one event loop, and close it with `aclose()` or `async with`.
    """

    def __init__(self, url: str | None = None, *, api_key: str | None = None, retry_for: api.Duration = "10s") -> None:
        super().__init__(url, api_key=api_key, retry_for=retry_for)
        self._async_transport = AsyncTransport(self._transport)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._async_transport.aclose()

    async def enqueue(self, queue: str, payload: object = None, **options: Unpack[api.EnqueueOptions]) -> api.Enqueued:
        """Enqueues a job. Give it a `key`, and the call is repeated if its reply is lost."""
        return cast("api.Enqueued", await self._typed("enqueue", {**options, "queue": queue, "payload": payload}))

    async def call(self, name: str, request: Mapping[str, object] | None = None) -> dict[str, Any]:
        """Calls any function by its name, such as list-jobs. Fields are named and valued as on the wire."""
        body, traceparent = to_json(request or {}), current_traceparent()
        again, backoff = self._repeats(name, request or {}), Backoff()
        while True:
            try:
                return await self._async_transport.send(name, body, CALL_TIMEOUT, traceparent)
            except DibsError as error:
                delay = backoff.after(error)
                if not again(error):
                    backoff.give_up(error)
            await asyncio.sleep(delay)

    def within(self, connection: Connection) -> AsyncInTransaction:
        """Calls that join the open transaction of psycopg's async connection to Dibs' database."""
        return AsyncInTransaction(connection)

    async def _typed(self, name: str, request: Mapping[str, object]) -> Any:
        return from_wire(RECORDS[name][1], await self.call(name, request_to_wire(name, request)))

    async def _items(self, name: str, field: str, request: Mapping[str, object]) -> AsyncIterator[Any]:
        while True:
            page = await self._typed(name, request)
            for item in page[field]:
                yield item
            if page.get("cursor") is None:
                return
            request = {**request, "cursor": page["cursor"]}
