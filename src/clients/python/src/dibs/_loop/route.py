"""Calls a queue's handler on a job or a batch. Workers, push applications and the test helper all go through here."""

from __future__ import annotations

import inspect
import logging
import math
import threading
from collections.abc import Callable, Coroutine, Sequence
from contextlib import ExitStack
from contextvars import ContextVar
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from .._job import Job
from .attempt import Attempt, describe
from .outcome import Outcome, cut_short, failure
from .steps import enter_bodies
from .threads import in_thread

Await: TypeAlias = Callable[[Coroutine[Any, Any, Any], Callable[[], bool]], Any]
"""Runs a coroutine on some event loop, and blocks until it has ended.

If the loop keeps it waiting, this may call the second argument to withdraw it. If that returns True, this returns None.
"""
Middleware: TypeAlias = Callable[[Job[Any], Callable[[], Any]], object]
"""Gets a job, or a batch's first, and `next`, which calls the handler. An async one awaits what `next` returns."""
_Ending: TypeAlias = tuple[object, BaseException | None]
"""What a call returned, and what it raised."""

_current_job: ContextVar[Job[Any] | None] = ContextVar("dibs_job", default=None)
_plain_record = logging.getLogRecordFactory()


def _record_with_job(*arguments: Any, **named: Any) -> logging.LogRecord:
    """Outside a handler the attributes are None, so that one format serves the whole application."""
    record, job = _plain_record(*arguments, **named), _current_job.get()
    vars(record).update(
        dibs_job_id=job and job.id, dibs_job_queue=job and job.queue, dibs_job_attempt=job and job.attempt
    )
    return record


logging.setLogRecordFactory(_record_with_job)


class Batching(NamedTuple):
    size: int
    wait: float = 0


class Route(NamedTuple):
    handler: Callable[[Any], object]
    parse: Callable[[Any], object] | None = None
    timeout: float | None = None
    middleware: Sequence[Middleware | AsyncMiddleware] = ()
    """The outermost comes first."""
    batching: Batching | None = None
    """With this, the handler takes a list of jobs."""

    def run(self, attempts: Sequence[Attempt], wait_for: Await) -> dict[Attempt, Outcome]:
        """Runs the handler on this thread, and what it returns on an event loop if that is awaitable.

        Call it in a `contextvars.Context` of its own, so that nothing that a handler sets reaches the next job.
        """
        outcomes, jobs, fitting = {}, [], []
        for attempt in attempts:
            attempt.begin(self.timeout)
            try:
                payload = attempt.claimed.get("payload")
                jobs.append(Job(attempt, self.parse(payload) if self.parse else payload))
                fitting.append(attempt)
            except BaseException as misfit:
                attempt.times_out_at = math.inf
                outcomes[attempt] = failure(f"the payload does not fit: {describe(misfit, brief=True)}")
        if not jobs:
            return outcomes
        enter_bodies(attempt.steps for attempt in fitting)
        _current_job.set(jobs[0])
        result, raised = _caught(partial(self._call, 0, jobs, fitting, wait_for))
        if not fitting[0].has_begun and raised is None:
            # A plain function may have made the awaitable, and then some of the handler's code has run after all.
            is_untouched = inspect.iscoroutinefunction(self.handler)
            late = cut_short("stopped because the event loop did not get to it")
            return outcomes | {attempt: attempt.abandon() if is_untouched else late for attempt in fitting}
        endings = _split(result, len(jobs)) if self.batching and raised is None else [(result, raised)] * len(jobs)
        for attempt, ending in zip(fitting, endings, strict=True):
            outcomes[attempt] = attempt.end(*ending)
        return outcomes

    def _call(self, depth: int, jobs: list[Job[Any]], attempts: list[Attempt], wait_for: Await) -> object:
        """Calls the middleware from this depth inwards, and then the handler. It blocks until they have ended."""
        if depth < len(self.middleware):
            wrap = self.middleware[depth]
            inner = _repeatable(attempts, partial(self._call, depth + 1, jobs, attempts, wait_for))
            if not isinstance(wrap, AsyncMiddleware):
                return wrap(jobs[0], inner)
            return _passed_on(wait_for(wrap.around(jobs[0], inner), lambda: False))
        result = self.handler(list(jobs) if self.batching else jobs[0])
        if not inspect.isawaitable(result):
            return result
        # An async handler begins, and its time runs, only once the event loop gets to it.
        for attempt in attempts:
            attempt.has_begun, attempt.times_out_at = False, math.inf
        first = attempts[0]
        return _passed_on(wait_for(first.on_event_loop(result, self.timeout, attempts), first.withdraw))


class AsyncMiddleware(NamedTuple):
    """Runs on the event loop. What it wraps gets a thread, since that may be a plain handler."""

    wrap: Callable[[Job[Any], Callable[[], Any]], Any]

    async def around(self, job: Job[Any], inner: Callable[[], object]) -> _Ending:
        async def call_inner() -> object:
            return _passed_on(await in_thread(partial(_caught, inner)))

        try:
            return await self.wrap(job, call_inner), None
        except BaseException as raised:
            return None, raised


def chained(middleware: Middleware) -> Middleware | AsyncMiddleware:
    """The middleware as a route holds it."""
    is_async = inspect.iscoroutinefunction(middleware) or inspect.iscoroutinefunction(type(middleware).__call__)
    return AsyncMiddleware(middleware) if is_async else middleware


def _repeatable(attempts: list[Attempt], inner: Callable[[], object]) -> Callable[[], object]:
    """A middleware's `next`. A second call is a retry: it replays the steps of the first, and replaces its effects."""
    take_backs: list[Callable[[], None]] = []
    running = threading.Lock()

    def call() -> object:
        if not running.acquire(blocking=False):
            raise RuntimeError("calls of next overlap: wait for the first")
        with ExitStack() as stack:
            stack.callback(running.release)
            while take_backs:
                take_backs.pop()()
            for attempt in attempts:
                take_backs.append(attempt.forget_snooze)
                stack.enter_context(attempt.steps.recording(take_backs))
            return inner()

    return call


def _caught(call: Callable[[], object]) -> _Ending:
    try:
        return call(), None
    except BaseException as raised:
        return None, raised


def _passed_on(ending: _Ending | None) -> object:
    result, raised = ending or (None, None)
    if raised is not None:
        raise raised
    return result


def _split(results: object, jobs: int) -> list[_Ending]:
    """Each job's part of what a batch handler returned."""
    if results is None:
        return [(None, None)] * jobs
    if isinstance(results, list | tuple) and len(results) == jobs:
        return [(None, each) if isinstance(each, BaseException) else (each, None) for each in results]
    what = f"a list of {len(results)}" if isinstance(results, list | tuple) else "no list"
    message = f"a batch handler must return one result for each job, or nothing: it returned {what} for {jobs} jobs"
    return [(None, ValueError(message))] * jobs
