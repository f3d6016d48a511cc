"""Which errors are worth another try, and how long to leave between tries."""

import random
import time
from collections.abc import Callable
from typing import Any, TypeAlias

from .._errors import DibsError

Reply: TypeAlias = dict[str, Any]
Send: TypeAlias = Callable[[str, bytes, float], Reply]
"""Makes one try at a function, with a request in JSON and a timeout."""

REPLY_TIMEOUT = 20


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
