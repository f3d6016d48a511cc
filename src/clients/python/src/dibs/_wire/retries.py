"""Which calls may be repeated, and how long to leave between tries."""

import random
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from .._errors import DibsError

Reply: TypeAlias = dict[str, Any]
Send: TypeAlias = Callable[[str, bytes, float], Reply]
"""Makes one try at a function, with a request in JSON and a timeout."""

REPLY_TIMEOUT = 20

_ALWAYS_REPEATABLE = {
    *("preview-schedule", "verify-ledger", "check-database", "tick", "reap"),
    *("fail", "heartbeat", "checkpoint", "set-progress", "signal-workflow"),
    *("set-queue", "set-schedule", "pause-schedule", "resume-schedule", "cancel-job", "cancel-workflow"),
}


def is_passing(error: DibsError) -> bool:
    """Whether the same call may succeed later."""
    return error.code == "unavailable" or error.status in (408, 429) or error.status >= 502


def is_outage(error: DibsError) -> bool:
    """A worker also waits out a fault inside Dibs, which a client's call passes on to its caller."""
    return is_passing(error) or error.status >= 500


def retrying(
    call: Callable[[], Reply], again: Callable[[DibsError], bool], pause: Callable[[float], bool | None] = time.sleep
) -> Reply:
    """Makes the call until it succeeds, `again` says no, or a pause returns True."""
    may_have_written = False
    backoff = 0.1
    while True:
        try:
            return call()
        except DibsError as error:
            # A later try that wrote nothing says nothing of an earlier one that may have.
            hides_a_write = may_have_written and not error.outcome_unknown and is_passing(error)
            may_have_written |= error.outcome_unknown
            # The jitter keeps a fleet from coming back all at once.
            delay = min(max(backoff / 2, error.retry_after), 3600) + random.uniform(0, backoff / 2)
            if not again(error) or pause(delay):
                if hides_a_write:
                    raise DibsError(error.status, "unavailable", error.detail, outcome_unknown=True) from error
                raise
        backoff = min(2, backoff * 2)


def is_repeatable(name: str, request: Mapping[str, Any]) -> bool:
    """Whether the call has its effect once, however often it is made."""
    match name:
        case "enqueue":
            return _holds_its_key(request)
        case "enqueue-batch":
            return all(map(_holds_its_key, request.get("jobs", ())))
        case "post-transaction" | "post-transfer" | "start-workflow":
            return request.get("key") is not None
        case "post-transaction-batch":
            return all(post.get("key") is not None for post in request.get("transactions", ()))
        case "claim":
            return request.get("requestId") is not None
        case "complete" | "complete-batch":
            return request.get("next") is None or request["next"].get("requestId") is not None
        case _:
            return name.startswith(("get-", "list-")) or name in _ALWAYS_REPEATABLE


def _holds_its_key(job: Mapping[str, Any]) -> bool:
    # A key that lets go may be free again by the time of the repeat, which would make a second job.
    has_key = bool(job.get("key") or job.get("unique") or job.get("oncePer"))
    return has_key and not job.get("replace") and str(job.get("keyUntil") or "pruned").lower() == "pruned"
