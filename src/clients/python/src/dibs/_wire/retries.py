"""Which errors are worth another try, and how long to leave between tries."""

import random
import time
from collections.abc import Callable
from typing import Any, NoReturn, TypeAlias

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


class Backoff:
    """The failed tries of one call."""

    def __init__(self) -> None:
        self._may_have_written = False
        self._span = 0.05

    def after(self, error: DibsError) -> float:
        """Notes a failed try, and returns the pause before the next."""
        self._may_have_written |= error.outcome_unknown
        span, self._span = self._span, min(1, self._span * 2)
        # The jitter keeps a fleet from coming back all at once.
        return min(max(span, error.retry_after), 3600) + random.uniform(0, span)

    def give_up(self, error: DibsError) -> NoReturn:
        # A later try that wrote nothing says nothing of an earlier one that may have.
        if self._may_have_written and not error.outcome_unknown and is_passing(error):
            raise DibsError(error.status, "unavailable", error.detail, outcome_unknown=True) from error
        raise error


def retrying(
    call: Callable[[], Reply], again: Callable[[DibsError], bool], pause: Callable[[float], bool | None] = time.sleep
) -> Reply:
    """Makes the call until it succeeds, `again` says no, or a pause returns True."""
    backoff = Backoff()
    while True:
        try:
            return call()
        except DibsError as error:
            delay = backoff.after(error)
            if not again(error) or pause(delay):
                backoff.give_up(error)
