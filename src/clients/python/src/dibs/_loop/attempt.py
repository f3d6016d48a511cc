from __future__ import annotations

import asyncio
import contextlib
import inspect
import math
import threading
import time
import traceback
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, NamedTuple, NoReturn, TypeAlias

from .._errors import DibsError, PermanentError, StopReason
from .._job import Job
from .._wire.retries import REPLY_TIMEOUT, Reply, Send, is_outage, retrying
from .._wire.tracing import continuing_trace
from .._wire.values import to_json
from .outcome import Outcome, failure, not_stored, stopped

_NOT_BOTH = "job.enqueue, job.post and job.spawn cannot commit with a job that is completed in a transaction"

Await: TypeAlias = Callable[[Coroutine[Any, Any, Any]], Any]
"""Runs a coroutine on some event loop, and blocks until it has ended."""


def await_on(loop: asyncio.AbstractEventLoop) -> Await:
    return lambda coroutine: asyncio.run_coroutine_threadsafe(coroutine, loop).result()


class Route(NamedTuple):
    handler: Callable[[Job[Any]], object]
    parse: Callable[[Any], object] | None = None
    timeout: float | None = None


class _Snoozed(BaseException):
    """Not an Exception, so that it passes a handler's `except Exception` and is no error of its span."""


class Attempt:
    """A claimed job: what its handler has done so far, and how that becomes an outcome."""

    def __init__(self, claimed: dict[str, Any], send: Send, patience: float = math.inf) -> None:
        """The patience is how long a checkpoint waits out an outage."""
        self.claimed = claimed
        self.receipt: str = claimed["receipt"]
        self.queue: str = claimed["queue"]
        self.checkpoints: dict[str, Any] = claimed.get("checkpoints") or {}
        self.claimed_at = time.monotonic()
        self.cut_off_at = math.inf
        self.stop_reason: StopReason | None = None
        self.stopped = threading.Event()
        self._send = send
        self._patience = patience
        self._lock = threading.Lock()
        self._effects: dict[str, list[bytes]] = {}
        self._snoozed_for: float | None = None
        self._ends_elsewhere = False
        self._ended = False
        self._task: asyncio.Task[Any] | None = None

    def __str__(self) -> str:
        return f"job {self.claimed['id']} in {self.queue}"

    def stop(self, reason: StopReason) -> None:
        """A lost claim outweighs every other reason, and a cancel gives way to every other."""
        with self._lock:
            if self._ended or (reason == "claim_lost" and self._ends_elsewhere):
                return
            if reason in ("timed_out", "stopping"):
                self.cut_off_at = min(self.cut_off_at, time.monotonic())
            if reason != self.stop_reason and (self.stop_reason in (None, "cancelled") or reason == "claim_lost"):
                self.stop_reason = reason
                self.stopped.set()
                if task := self._task:
                    with contextlib.suppress(RuntimeError):  # The application has closed its loop.
                        task.get_loop().call_soon_threadsafe(task.cancel)

    def run(self, route: Route, wait_for: Await) -> Outcome:
        """Runs the handler on this thread, and what it returns on an event loop if that is awaitable."""
        try:
            payload = self.claimed.get("payload")
            job = Job(self, route.parse(payload) if route.parse else payload)
        except Exception as misfit:
            return failure(f"the payload does not fit: {_describe(misfit, brief=True)}")
        result, raised = None, None
        try:
            with continuing_trace(self.claimed):
                result = route.handler(job)
                if inspect.isawaitable(result):
                    result, raised = wait_for(self._cancellable(result))
                    if raised is not None:
                        raise raised
        except BaseException as error:
            raised = error
        with self._lock:
            self._ended = True
        return self._outcome(result, raised)

    def checkpoint(self, name: str, value: object) -> None:
        body = to_json({"receipt": self.receipt, "name": name, "value": value})
        deadline = time.monotonic() + self._patience
        self.checkpoints[name] = retrying(
            lambda: self._call("checkpoint", body, REPLY_TIMEOUT),
            lambda error: is_outage(error) and not self.stop_reason and not self._ended and time.monotonic() < deadline,
        ).get("value")

    def progress(self, value: object) -> None:
        try:
            if self._call("set-progress", to_json({"receipt": self.receipt, "progress": value}), 5)["cancelRequested"]:
                self.stop("cancelled")
        except DibsError as error:
            if not is_outage(error) and error.code != "claim_lost":
                raise

    def add_effect(self, field: str, request: object) -> None:
        if self._ends_elsewhere or self._ended:
            raise RuntimeError(f"job.{field} was called after its handler had ended" if self._ended else _NOT_BOTH)
        text = to_json(request)
        self._effects.setdefault(field, []).append(text)

    def snooze(self, delay: float) -> NoReturn:
        self._snoozed_for = delay
        raise _Snoozed

    def end_elsewhere(self) -> None:
        """The handler completes the job in a transaction of its own, so the claim's end is no loss."""
        if self._effects:
            raise RuntimeError(_NOT_BOTH)
        self._ends_elsewhere = True

    async def _cancellable(self, handling: Awaitable[object]) -> tuple[object, BaseException | None]:
        """What is raised comes back as a value, since a SystemExit would end the event loop."""
        with self._lock:
            self._task = asyncio.current_task()
            if self._task and self.stop_reason:
                self._task.cancel()
        try:
            return await handling, None
        except BaseException as raised:
            return None, raised
        finally:
            self._task = None

    def _outcome(self, result: object, raised: BaseException | None) -> Outcome:
        # A handler that returns early because it was asked to has not done its job. Only a cancel leaves the choice
        # to the handler, since it may be too late to leave the work undone.
        if self._snoozed_for is not None:
            raised = None
        if self.stop_reason and (self.stop_reason != "cancelled" or raised is not None):
            return stopped(self.claimed, self.stop_reason, "" if raised is None else _describe(raised))
        if self._snoozed_for is not None:
            return Outcome("release", delay=self._snoozed_for)
        if raised is not None:
            return failure(_describe(raised), retry=not isinstance(raised, PermanentError))
        effects = b"".join(b',"%s":[%s]' % (field.encode(), b",".join(each)) for field, each in self._effects.items())
        try:
            return Outcome("complete", b"" if result is None else to_json(result), effects)
        except Exception as unwritable:
            return not_stored(_describe(unwritable, brief=True))

    def _call(self, name: str, body: bytes, timeout: float) -> Reply:
        try:
            return self._send(name, body, timeout)
        except DibsError as error:
            if error.code == "claim_lost":
                self.stop("claim_lost")
            raise


def _describe(error: BaseException, brief: bool = False) -> str:
    """The message comes first, since lists show only the start of an error."""
    try:
        message = "".join(traceback.format_exception_only(error))
        return message if brief else message + "".join(traceback.format_exception(error))
    except Exception:
        return f"{type(error).__name__}, whose message could not be read"
