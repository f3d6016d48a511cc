from __future__ import annotations

import logging
import math
import time
from collections import deque
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from .._errors import DibsError
from .._wire.retries import REPLY_TIMEOUT, Reply, is_outage, is_passing, retrying
from .._wire.values import to_json
from .attempt import Attempt
from .holdings import MOST_JOBS, Room
from .outcome import Outcome
from .threads import Pool

if TYPE_CHECKING:
    from .work_loop import WorkLoop

LAST_CALLS = 3
"""For how many seconds after its grace period a worker tries to reach the server."""

_BATCHES_AT_ONCE = 2
_SINGLES_AT_ONCE = 16
_BATCH_BYTES = 4 << 20
_UNSPLIT_JOBS = 100
_LINGER_MILLIS = 5
# A call that the server fails at this often is taken to be at fault itself.
_MOST_FAULTS = 5
_LOST = "%s lost its claim, so this attempt's outcome was dropped"

log = logging.getLogger("dibs")


class _Report(NamedTuple):
    job: Attempt
    outcome: Outcome


class Reporter:
    """Tells the server how jobs ended. Completions go in batches, each with the next claim."""

    def __init__(self, loop: WorkLoop) -> None:
        self._loop = loop
        self._batches = Pool("dibs-complete", _BATCHES_AT_ONCE, loop.fail)
        self._singles = Pool("dibs-report", _SINGLES_AT_ONCE, loop.fail)
        self._batchable: deque[_Report] = deque()
        self._batch_senders = 0
        # Once one call has run out of time at a stop, the rest do not each wait for a reply.
        self._gave_up: DibsError | None = None

    def report(self, job: Attempt, outcome: Outcome) -> None:
        """Its caller holds the loop's lock."""
        report = _Report(job, outcome)
        if outcome.kind != "complete":
            self._singles.submit(partial(self._send_alone, report))
        elif outcome.effects:
            self._singles.submit(partial(self._complete_and_claim, [report]))
        else:
            self._batchable.append(report)
            if self._batch_senders < _BATCHES_AT_ONCE:
                self._batch_senders += 1
                self._batches.submit(self._send_batches)

    def close(self) -> None:
        self._batches.close()
        self._singles.close()

    def _send_batches(self) -> None:
        while batch := self._take_batch_or_end():
            self._complete_and_claim(batch)

    def _take_batch_or_end(self) -> list[_Report]:
        # While the handlers have work in hand, a moment's wait costs nothing and fills the batch.
        for _ in range(_LINGER_MILLIS):
            if self._loop.holdings.ready:
                time.sleep(0.001)
        batch: list[_Report] = []
        size = 0
        with self._loop.lock:
            # A large holding goes in two halves, so that the server works on one while the handlers work on the other.
            most = min(MOST_JOBS, max(_UNSPLIT_JOBS, math.ceil(len(self._loop.holdings.held) / _BATCHES_AT_ONCE)))
            while self._batchable and len(batch) < most:
                size += len(self._batchable[0].outcome.result)
                if batch and size > _BATCH_BYTES:
                    break
                batch.append(self._batchable.popleft())
            if not batch:
                self._batch_senders -= 1
        return batch

    def _complete_and_claim(self, batch: list[_Report]) -> None:
        loop = self._loop
        with loop.lock:
            room = loop.holdings.reserve(0 if loop.is_stopping else loop.holdings.room + len(batch), len(batch))
            queue = loop.rotation.for_completion() if room.jobs else None
        claim = b',"next":' + to_json(loop.claim_request([queue], room.jobs)) if queue else b""
        jobs = b"},{".join(outcome.fields(job.receipt) for job, outcome in batch)
        try:
            if len(batch) == 1:
                reply = self._send("complete", b"{%s%s}" % (jobs, claim), has_another_way=True)
            else:
                reply = self._send("complete-batch", b'{"jobs":[{%s}]%s}' % (jobs, claim), has_another_way=True)
        except Exception:
            # One job can sink a call, so each gets its own, and its own answer.
            with loop.lock:
                loop.holdings.came_short(0)
            loop.settle(room, [], [])
            for report in batch:
                self._singles.submit(partial(self._send_alone, report))
            return
        for report, ending in zip(batch, reply.get("jobs", ()), strict=False):
            if ending.get("code"):
                log.warning(_LOST, report.job)
        claimed = reply.get("next") or []
        with loop.lock:
            if queue and not claimed:
                loop.rotation.found_empty(queue)
            if queue and len(claimed) < room.jobs:
                loop.holdings.came_short(len(claimed))
        loop.settle(room, [job for job, _ in batch], claimed)

    def _send_alone(self, report: _Report) -> None:
        try:
            self._end(*report)
        except Exception as error:
            log.warning("%s could not be reported, so it will run again after its lease", report.job)
            self._loop.fail(error)
        self._loop.settle(Room(), [report.job], [])

    def _end(self, job: Attempt, outcome: Outcome) -> None:
        if outcome.kind == "lost":
            log.warning(_LOST, job)
            return
        if outcome.kind == "fail":
            log.warning("%s failed: %s", job, outcome.error)
        try:
            self._send(outcome.kind, b"{%s}" % outcome.fields(job.receipt), has_another_way=outcome.is_refusable)
        except DibsError as error:
            if error.code == "claim_lost":
                # A repeated release finds its claim gone, which is what it asked for.
                if outcome.kind != "release":
                    log.warning(_LOST, job)
            elif outcome.is_refusable and error.status != 401 and not is_passing(error.status):
                self._end(job, outcome.refused(error.detail))
            else:
                raise

    def _send(self, name: str, body: bytes, *, has_another_way: bool) -> Reply:
        """Outlasts any outage while the worker runs. With another way open, it minds faults too."""
        if self._gave_up:
            raise self._gave_up
        loop = self._loop
        faults = 0

        def again(error: DibsError) -> bool:
            nonlocal faults
            if is_outage(error) and time.monotonic() > loop.grace_ends_at + LAST_CALLS:
                self._gave_up = error
                return False
            # A batch may be too much for the statement timeout where its jobs are not.
            faults += error.code == "internal" or (error.code == "timeout" and name == "complete-batch")
            return is_outage(error) and not (has_another_way and faults >= _MOST_FAULTS)

        return retrying(lambda: loop.send(name, body, LAST_CALLS if loop.is_stopping else REPLY_TIMEOUT), again)
