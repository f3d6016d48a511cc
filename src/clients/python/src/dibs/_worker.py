from __future__ import annotations

import asyncio
import contextlib
import math
import signal
import threading
from collections.abc import Callable, Coroutine, Iterator
from typing import Any, TypeVar

from ._job import Job
from ._loop.attempt import Route, await_on
from ._loop.holdings import Settings
from ._loop.threads import in_thread, spawn
from ._loop.work_loop import WorkLoop
from ._push import AsgiApp, PushReceiver, WsgiApp
from ._wire.transport import Transport
from ._wire.values import seconds
from .api import Duration

_MOST_QUEUES = 50

Handler = TypeVar("Handler", bound=Callable[[Job[Any]], object])


class Worker:
    """Runs a handler for each of its queues. Get one from `dibs.worker()`."""

    def __init__(self, transport: Transport, settings: Settings, timeout: Duration | None) -> None:
        self._transport = transport
        self._settings = settings
        self._timeout = timeout
        self._routes: dict[str, Route] = {}
        self._running = threading.Lock()
        self._loop: WorkLoop | None = None
        self._stop_first_run = False

    def handle(
        self, queue: str, *, parse: Callable[[Any], object] | None = None, timeout: Duration | None = None
    ) -> Callable[[Handler], Handler]:
        """Decorates a queue's handler, a plain or async function of a Job.

        What it returns is the job's result, and what it raises fails the attempt. `parse` turns the payload's JSON
        value into what the handler gets; if it raises, the attempt fails. `timeout` takes the place of the worker's.
        """
        chosen = self._timeout if timeout is None else timeout
        limit = None if chosen is None else seconds("timeout", chosen)
        if limit == 0:
            raise ValueError("timeout must be more than 0")

        def register(handler: Handler) -> Handler:
            if self._running.locked():
                raise RuntimeError("handlers cannot be added while the worker runs")
            if queue in self._routes:
                raise ValueError(f"the queue {queue} already has a handler")
            if len(self._routes) == _MOST_QUEUES:
                raise ValueError(f"a worker serves at most {_MOST_QUEUES} queues")
            self._routes[queue] = Route(handler, parse, limit)
            return handler

        return register

    def run(self) -> None:
        """Works until `stop()`, or on the main thread SIGTERM or SIGINT, and outlasts outages.

        It raises DibsError if Dibs refuses the worker, as for a wrong key.
        """
        with self._new_loop() as loop, _stop_on_signals(loop), _EventLoopThread() as wait_for:
            loop.run(wait_for, drain=False, limit=math.inf)

    def drain(self, limit: Duration | None = None) -> int:
        """Works until no job is due, or for the limit, after which it stops as `stop()` does. Returns the attempts."""
        with self._new_loop() as loop, _EventLoopThread() as wait_for:
            return loop.run(wait_for, drain=True, limit=_seconds_or_ever(limit))

    async def arun(self) -> None:
        """`run`, with async handlers on the caller's event loop. Cancel it to stop; it leaves signals alone."""
        await self._work_on_this_loop(drain=False, limit=math.inf)

    async def adrain(self, limit: Duration | None = None) -> int:
        """`drain`, with async handlers on the caller's event loop."""
        return await self._work_on_this_loop(drain=True, limit=_seconds_or_ever(limit))

    def stop(self) -> None:
        """Claims no more, releases what has not begun, and gives the rest the grace period. It does not wait."""
        # The thread that is to run the worker may not have got that far.
        self._stop_first_run = True
        if loop := self._loop:
            loop.stop()

    def wsgi_app(self, *secrets: str) -> WsgiApp:
        """Runs the handlers on pushed jobs. Any of the secrets may have signed a job."""
        return PushReceiver(secrets, self._routes, self._transport.send).wsgi

    def asgi_app(self, *secrets: str) -> AsgiApp:
        """`wsgi_app`, with async handlers on the server's event loop."""
        return PushReceiver(secrets, self._routes, self._transport.send)

    async def _work_on_this_loop(self, drain: bool, limit: float) -> int:
        wait_for = await_on(asyncio.get_running_loop())
        with self._new_loop() as loop:
            working = in_thread(lambda: loop.run(wait_for, drain, limit))
            try:
                return await asyncio.shield(working)
            except asyncio.CancelledError:
                loop.stop()
                await working
                raise

    @contextlib.contextmanager
    def _new_loop(self) -> Iterator[WorkLoop]:
        if not self._routes:
            raise RuntimeError("the worker has no handler")
        if not self._running.acquire(blocking=False):
            raise RuntimeError("the worker is already running")
        try:
            is_first = self._loop is None
            self._loop = WorkLoop(self._transport, self._settings, self._routes)
            if is_first and self._stop_first_run:
                self._loop.stop()
            yield self._loop
        finally:
            self._running.release()


def _seconds_or_ever(limit: Duration | None) -> float:
    return math.inf if limit is None else seconds("the limit", limit)


@contextlib.contextmanager
def _stop_on_signals(loop: WorkLoop) -> Iterator[None]:
    on_main_thread = threading.current_thread() is threading.main_thread()
    before = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGINT) if on_main_thread}

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler or signal.SIG_DFL)

    def stop(*_: object) -> None:
        # A second signal does what it did before, which is to end the process.
        restore()
        loop.stop()

    for number in before:
        signal.signal(number, stop)
    try:
        yield
    finally:
        restore()


class _EventLoopThread(contextlib.AbstractContextManager["_EventLoopThread"]):
    """The one event loop that a run's async handlers share. It starts when the first is awaited."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._loop: asyncio.AbstractEventLoop | None = None

    def __call__(self, coroutine: Coroutine[Any, Any, Any]) -> Any:
        with self._lock:
            if not self._loop:
                self._loop = loop = asyncio.new_event_loop()
                spawn("dibs-asyncio", lambda: self._serve(loop))
        return await_on(self._loop)(coroutine)

    def __exit__(self, *_: object) -> None:
        if self._loop:
            self._loop.call_soon_threadsafe(self._loop.stop)

    @staticmethod
    def _serve(loop: asyncio.AbstractEventLoop) -> None:
        with contextlib.closing(loop):
            loop.run_forever()
