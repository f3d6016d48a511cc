from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from .._errors import StopReason
from .._wire.values import to_json

# The server keeps no more of an error, and refuses a request of megabytes.
_LONGEST_ERROR = 64 * 1024


class Outcome(NamedTuple):
    """What to tell the server about a job. Each kind but `lost` is the name of a function."""

    kind: Literal["complete", "fail", "release", "lost"]
    result: bytes = b""
    """As JSON, written once, when the handler returns."""
    effects: bytes = b""
    """More fields of complete, each after a comma."""
    error: str = ""
    retry: bool = True
    delay: float = 0

    def fields(self, receipt: str) -> bytes:
        """The request's fields as JSON, without the braces."""
        fields = b'"receipt":' + to_json(receipt)
        if self.kind == "fail":
            return b'%s,"error":%s,"retry":%s' % (fields, to_json(self.error), to_json(self.retry))
        if self.delay:
            return b'%s,"delay":%.3f' % (fields, self.delay)
        return fields + (self.result and b',"result":' + self.result) + self.effects

    @property
    def is_refusable(self) -> bool:
        """Whether the server could refuse it for what the handler put in it."""
        return self.kind == "complete" or self.delay > 0

    def refused(self, why: str) -> Outcome:
        return not_stored(why) if self.kind == "complete" else failure(f"the job could not be snoozed: {why}")


RELEASE = Outcome("release")


def failure(error: str, retry: bool = True) -> Outcome:
    return Outcome("fail", error=error[:_LONGEST_ERROR].strip(), retry=retry)


def not_stored(why: str) -> Outcome:
    return failure(f"the result could not be stored: {why}")


def stopped(job: Mapping[str, Any], reason: StopReason, detail: str) -> Outcome:
    """For a job that had begun when it was stopped."""
    match reason:
        case "claim_lost":
            return Outcome("lost")
        case "cancelled":
            return failure(f"stopped because the job was cancelled\n{detail}")
        case "timed_out":
            return failure(f"stopped because it ran past its timeout\n{detail}")
        case "stopping":
            # A release leaves no attempt behind, and a workflow undoes only the steps that have one.
            is_step = job.get("workflow") and not job["workflow"].get("undo")
            return failure(f"stopped because its worker was stopping\n{detail}") if is_step else RELEASE
