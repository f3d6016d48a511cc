"""Calls a queue's handler on one job. Workers, push applications and the test helper all go through here."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Coroutine
from typing import Any, NamedTuple, TypeAlias

from .._job import Job
from .._wire.tracing import continuing_trace
from .attempt import Attempt, describe
from .outcome import Outcome, cut_short, failure

Await: TypeAlias = Callable[[Coroutine[Any, Any, Any], Callable[[], bool]], Any]
"""Runs a coroutine on some event loop, and blocks until it has ended.

If the loop keeps it waiting, this may call the second argument to withdraw it. If that returns True, this returns None.
"""


class Route(NamedTuple):
    handler: Callable[[Job[Any]], object]
    parse: Callable[[Any], object] | None = None
    timeout: float | None = None

    def run(self, attempt: Attempt, wait_for: Await) -> Outcome:
        """Runs the handler on this thread, and what it returns on an event loop if that is awaitable.

        Call it in a `contextvars.Context` of its own, so that nothing that a handler sets reaches the next job.
        """
        attempt.begin(self.timeout)
        attempt.steps.enter_body()
        try:
            payload = attempt.claimed.get("payload")
            job = Job(attempt, self.parse(payload) if self.parse else payload)
        except Exception as misfit:
            return failure(f"the payload does not fit: {describe(misfit, brief=True)}")
        result, raised = None, None
        try:
            with continuing_trace(attempt.claimed):
                result = self.handler(job)
                if inspect.isawaitable(result):
                    # An async handler begins, and its time runs, only once the event loop gets to it.
                    attempt.has_begun, attempt.times_out_at = False, math.inf
                    handling = attempt.on_event_loop(result, self.timeout)
                    result, raised = wait_for(handling, attempt.withdraw) or (None, None)
                    if raised is not None:
                        raise raised
        except BaseException as error:
            raised = error
        if not attempt.has_begun and raised is None and not inspect.iscoroutinefunction(self.handler):
            # A plain function made the awaitable, so some of the handler's code has run after all.
            return cut_short("stopped because the event loop did not get to it")
        return attempt.end(result, raised)
