from typing import Literal, TypeAlias

StopReason: TypeAlias = Literal["cancelled", "claim_lost", "timed_out", "stopping"]


class DibsError(Exception):
    """A call that Dibs refused, or that got no answer."""

    def __init__(
        self, status: int, code: str, detail: str, outcome_unknown: bool = False, retry_after: float = 0
    ) -> None:
        super().__init__(status, code, detail)
        self.status = status
        """The HTTP status, or 0 if there was no reply."""
        self.code = code
        """Such as invalid_request, not_found, claim_lost or unavailable."""
        self.detail = detail
        self.outcome_unknown = outcome_unknown
        """Whether the call may have taken effect."""
        self.retry_after = retry_after
        """For how many seconds the server asked callers to stay away."""

    def __str__(self) -> str:
        return f"{self.code}: {self.detail}"


class PermanentError(Exception):
    """Raised by a handler, it fails the job for good, whatever attempts are left.

    `no_effect` says that the attempt changed nothing. A workflow does not undo a step whose every attempt says so.
    """

    no_effect = False

    def __init__(self, *args: object, no_effect: bool = False) -> None:
        super().__init__(*args)
        self.no_effect = no_effect


class Snoozed(BaseException):
    """How a snooze or a sleep ends its handler. It is no Exception, so that it passes an `except Exception`."""


class JobStopped(Exception):
    """Raised in a handler whose job was asked to stop."""

    def __init__(self, reason: StopReason) -> None:
        super().__init__(reason)
        self.reason = reason
