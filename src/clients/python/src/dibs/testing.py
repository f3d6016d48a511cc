"""Runs a handler on a made-up job, with no server."""

import asyncio
import contextvars
import json
import uuid
from collections.abc import Callable, Coroutine, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from ._errors import StopReason
from ._job import Job
from ._loop.attempt import Attempt
from ._loop.outcome import Outcome
from ._loop.route import Batching, Middleware, Route, chained
from ._wire.retries import Reply
from ._wire.values import from_wire, to_json, to_wire

__all__ = ["HandlerRun", "run_handler"]

_OUTCOMES = {"complete": "completed", "fail": "failed", "release": "released", "lost": "lost"}


class _Checkpoints(dict[str, Any]):
    """The steps' values. As in Dibs, what the steps enqueued, posted and spawned is kept apart from them."""

    requests: tuple[dict[str, Any], ...] = ()


@dataclass(frozen=True)
class HandlerRun:
    """What a worker would have told Dibs."""

    outcome: str
    """completed, failed, released or lost."""
    result: Any
    error: str | None
    retry: bool
    """False if the job failed for good."""
    no_effect: bool
    delay: float | None
    """Of a snooze or a sleep, in seconds. A sleep is over by the run that gets these checkpoints."""
    enqueued: list[dict[str, Any]]
    """As `posted` and `spawned`, what the completion makes: that of earlier runs' steps too, and none on a failure."""
    posted: list[dict[str, Any]]
    spawned: list[dict[str, Any]]
    progress: list[Any]
    checkpoints: dict[str, Any]
    """Give them to the next run, to test a retry."""


def _on_new_loop(handling: Coroutine[Any, Any, Any], _withdraw: object) -> Any:
    # The test's own thread may already have an event loop.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(contextvars.copy_context().run, asyncio.run, handling).result()


def run_handler(
    handler: Callable[[Job[Any]], object] | Callable[[list[Job[Any]]], object],
    payload: object = None,
    *,
    parse: Callable[[Any], object] | None = None,
    batch: bool = False,
    middleware: Sequence[Middleware] = (),
    checkpoints: Mapping[str, object] | None = None,
    stop_reason: StopReason | None = None,
    **fields: object,
) -> HandlerRun:
    """Runs a plain or async handler once as a worker would. Values pass through JSON as they do in earnest.

    `checkpoints` is what earlier attempts stored. With `stop_reason`, the job has already been asked to stop. The
    other fields are the job's, such as `attempt` or `workflow`. A transaction in which the handler completes the job
    is taken to commit. With `batch`, the handler gets a batch of one.
    """
    progress = []
    stored = list(checkpoints.requests) if isinstance(checkpoints, _Checkpoints) else []

    def send(name: str, body: bytes, _timeout: float) -> Reply:
        request = json.loads(body)
        if name == "set-progress":
            progress.append(request["progress"])
        else:
            stored.append(request)
        return {**request, "cancelRequested": False}

    defaults = {"id": "1", "uid": uuid.uuid4(), "queue": "test", "attempt": 1, "max_attempts": 5, "receipt": "test"}
    claimed = to_wire("", {**defaults, **fields, "payload": payload, "checkpoints": checkpoints})
    attempt = Attempt(json.loads(to_json(claimed)), send)
    if stop_reason:
        attempt.stop(stop_reason)
    route = Route(handler, parse, None, [chained(each) for each in middleware], Batching(1) if batch else None)
    outcome = contextvars.copy_context().run(route.run, [attempt], _on_new_loop)[attempt]
    if outcome.only_if_held:
        outcome = Outcome("complete")
    request = json.loads(b"{%s}" % outcome.fields(attempt.receipt))
    values = _Checkpoints(attempt.checkpoints)
    values.requests = tuple(stored)

    def made(field: str, record: str) -> Any:
        requests = [*stored, request] if outcome.kind == "complete" else []
        return from_wire(record, [effect for each in requests for effect in each.get(field, ())])

    return HandlerRun(
        outcome=_OUTCOMES[outcome.kind],
        result=request.get("result"),
        error=request.get("error"),
        retry=outcome.retry,
        no_effect=outcome.no_effect,
        delay=request.get("delay"),
        enqueued=made("enqueue", "EnqueueRequest"),
        posted=made("post", "PostRequest"),
        spawned=made("spawn", "StepRequest"),
        progress=progress,
        checkpoints=values,
    )
