from __future__ import annotations

import datetime as dt
import inspect
import math
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, Generic, NoReturn, TypeVar, cast

from . import api
from ._errors import JobStopped, StopReason
from ._loop.attempt import Attempt
from ._loop.steps import Scope
from ._loop.threads import in_thread, to_the_end
from ._wire.values import instant, request_to_wire, seconds, to_json, to_wire

if TYPE_CHECKING:
    from typing_extensions import Unpack

Payload = TypeVar("Payload", covariant=True)
Value = TypeVar("Value")


class Job(Generic[Payload]):
    """One attempt at a job, as its handler sees it."""

    def __init__(self, attempt: Attempt, payload: Payload) -> None:
        claimed = attempt.claimed
        self._attempt = attempt
        self.payload = payload
        self.id: str = claimed["id"]
        self.uid: str = claimed.get("uid", "")
        """No other job has it, in any database: the idempotency key for outside effects."""
        self.queue: str = claimed["queue"]
        self.attempt: int = claimed["attempt"]
        """From 1."""
        self.max_attempts: int = claimed["maxAttempts"]
        self.receipt: str = claimed["receipt"]
        self.key: str | None = claimed.get("key")
        self.group: str | None = claimed.get("group")
        self.parent_id: str | None = claimed.get("parentId")
        self.traceparent: str | None = claimed.get("traceparent")
        self.scheduled_for: dt.datetime | None = instant(at) if (at := claimed.get("scheduledFor")) else None
        self.workflow: dict[str, Any] | None = claimed.get("workflow")

    def __repr__(self) -> str:
        return f"<Job {self.id} in {self.queue}, attempt {self.attempt}>"

    @property
    def stop_reason(self) -> StopReason | None:
        """Why the handler should stop, if it should. An async handler is also cancelled."""
        return self._attempt.stop_reason

    def raise_if_stopped(self) -> None:
        if reason := self.stop_reason:
            raise JobStopped(reason)

    def sleep(self, duration: api.Duration) -> None:
        """Blocks for the duration, and raises JobStopped as soon as the handler should stop."""
        self._attempt.sleep(seconds("the duration", duration))
        self.raise_if_stopped()

    def step(self, name: str, step: Callable[[], Value]) -> Value:
        """Runs `step` unless a checkpoint has its value. Returns the value as stored, so after a trip through JSON.

        A name that is used again is another step, `send#2`, and a step inside a step is `outer/inner`. What the step
        enqueues, posts or spawns is kept with its checkpoint, and made in the commit that completes the job.
        """
        with self._attempt.steps.call(name) as call:
            if self._must_run(call):
                value = step()
                if inspect.iscoroutine(value):
                    value.close()
                    raise TypeError(f"the step {name} is async: use `await job.astep(...)`")
                self._attempt.store(call, value)
            return cast("Value", self._attempt.checkpoints[call.name])

    async def astep(self, name: str, step: Callable[[], Awaitable[Value]]) -> Value:
        """`step`, for async handlers."""
        with self._attempt.steps.call(name) as call:
            if self._must_run(call):
                value = await step()
                await to_the_end(in_thread(lambda: self._attempt.store(call, value)))
            return cast("Value", self._attempt.checkpoints[call.name])

    def progress(self, value: object) -> None:
        """Stores up to 4 KiB for readers of the job. It is dropped if Dibs is away."""
        self._attempt.progress(value)

    async def aprogress(self, value: object) -> None:
        """`progress`, for async handlers."""
        await in_thread(lambda: self._attempt.progress(value))

    def enqueue(self, queue: str, payload: object = None, **options: Unpack[api.EnqueueOptions]) -> None:
        """Enqueues a job in the commit that completes this one."""
        self._add_effect("enqueue", request_to_wire("enqueue", {**options, "queue": queue, "payload": payload}))

    def post(self, **transaction: Unpack[api.PostRequest]) -> None:
        """Posts to the ledger in the commit that completes this job."""
        self._add_effect("post", request_to_wire("post-transaction", transaction))

    def spawn(self, **step: Unpack[api.StepRequest]) -> None:
        """Adds a step to this job's workflow in the commit that completes it."""
        self._add_effect("spawn", to_wire("StepRequest", step))

    def snooze(self, delay: api.Duration) -> NoReturn:
        """Ends the handler, and gives the job back until after the delay. It uses no attempt."""
        self._attempt.snooze(seconds("the delay", delay))

    def sleep_for(self, name: str, duration: api.Duration) -> None:
        """Gives the job back for the duration. The handler then runs again from its start, and goes on past this call.

        It is named as a step is, uses no attempt and holds no slot.
        """
        length, rest = seconds("the duration", duration), 0.0

        def wake_time() -> str:
            nonlocal rest
            rest = length
            wake = dt.datetime.fromtimestamp((self._attempt.now() or time.time()) + length, dt.timezone.utc)
            return wake.isoformat(timespec="milliseconds").replace("+00:00", "Z")

        wakes_at = self.step(name, wake_time)
        # A test has no clock, and there a sleep is over by the next run.
        if now := self._attempt.now():
            rest = instant(wakes_at).timestamp() - now
        if rest > 0:
            self._attempt.snooze(math.ceil(rest * 1000) / 1000)

    async def asleep_for(self, name: str, duration: api.Duration) -> None:
        """`sleep_for`, for async handlers."""
        await to_the_end(in_thread(lambda: self.sleep_for(name, duration)))

    def _must_run(self, step: Scope) -> bool:
        if step.name in self._attempt.checkpoints:
            return False
        self.raise_if_stopped()
        self._attempt.raise_if_unstored()
        self._attempt.raise_if_over(step)
        return True

    def _add_effect(self, field: str, request: object) -> None:
        self._attempt.steps.add_effect(field, to_json(request))
