import contextlib
import logging
import math
import queue
import threading
import time
import uuid
from collections.abc import Mapping
from functools import partial
from typing import Any

from .._errors import DibsError
from .._wire.retries import REPLY_TIMEOUT, Reply, is_outage, retrying
from .._wire.transport import Abort, Transport
from .._wire.values import to_json
from .attempt import Attempt, Await, Route
from .holdings import MOST_JOBS, Holdings, Room, Settings
from .outcome import RELEASE, Outcome, stopped
from .reporter import LAST_CALLS, Reporter
from .rotation import Rotation
from .threads import Pool, spawn

# The longest that the server allows, so that an idle worker costs next to nothing.
_WAIT = 25
_PAUSE_WHEN_EMPTY = 0.25
# By then the server has the claim, and a repeat cannot overtake it.
_ABORT_AFTER = 0.5
# A job fetched ahead that has not begun by then is better off with another worker.
_LONGEST_READY = 1
# How long a handler has to end once it has been cut off.
_WIND_DOWN = 1
_LOOK_INTERVAL = 0.025

log = logging.getLogger("dibs")


class WorkLoop:
    """One run of a worker. The thread that calls `run` watches over the others: timeouts, grace and the end."""

    def __init__(self, transport: Transport, settings: Settings, routes: Mapping[str, Route]) -> None:
        self.lock = threading.Lock()
        self.holdings = Holdings(settings)
        self.rotation = Rotation(routes)
        self.grace_ends_at = math.inf
        self._transport = transport
        self._settings = settings
        self._routes = routes
        self._executor = settings.executor()
        self._reporter = Reporter(self)
        # Unbounded, because a thread whose handler hangs is left behind.
        self._handlers = Pool("dibs-handler", math.inf, self.fail)
        self._room_made = threading.Condition(self.lock)
        self._worth_a_look: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._stop_seen = threading.Event()
        self._done = threading.Event()
        self._abort_claim = Abort()
        self._failure: BaseException | None = None
        self._asked_at = -math.inf
        self._is_down = False
        self._attempts = 0

    @property
    def is_stopping(self) -> bool:
        return self.grace_ends_at < math.inf

    def run(self, wait_for: Await, drain: bool, limit: float) -> int:
        """Works until it is stopped, or drained. Returns the number of attempts, once it holds nothing."""
        self._wait_for = wait_for
        deadline = time.monotonic() + limit
        claimer = spawn("dibs-claim", partial(self._claim_until_stopped, drain))
        spawn("dibs-heartbeat", self._renew_leases)
        while claimer.is_alive() or not self._is_idle():
            try:
                left = deadline - time.monotonic()
                if left <= 0 and not self.is_stopping:
                    self.stop()
                self._look_over()
                # On Windows a wait is not interrupted by Ctrl-C, so none is long.
                pause = _LOOK_INTERVAL if self.holdings.held or self.is_stopping else 1
                with contextlib.suppress(queue.Empty):
                    self._worth_a_look.get(timeout=min(pause, left) if left > 0 else pause)
            except KeyboardInterrupt as interrupt:
                if self.is_stopping:
                    raise
                self.fail(interrupt)
        self._done.set()
        self._reporter.close()
        self._handlers.close()
        if self._failure:
            raise self._failure
        return self._attempts

    def stop(self) -> None:
        """It takes no lock, so a signal handler may call it."""
        self.grace_ends_at = min(self.grace_ends_at, time.monotonic() + self._settings.grace)
        self._worth_a_look.put(None)

    def fail(self, error: BaseException) -> None:
        """Stops, and makes `run` raise this."""
        self._failure = self._failure or error
        self.stop()

    def send(self, name: str, body: bytes, timeout: float, abort: Abort | None = None) -> Reply:
        """An outage is logged once, however many calls meet it."""
        try:
            reply = self._transport.send(name, body, timeout, abort=abort)
        except DibsError as error:
            if is_outage(error) and not self._is_down and not (abort and abort.requested):
                self._is_down = True
                log.warning("will keep trying: %s", error)
            raise
        if self._is_down:
            self._is_down = False
            log.warning("the server is answering again")
        return reply

    def claim_request(self, queues: list[str], limit: int) -> dict[str, object]:
        """With a request id, repeating a claim whose reply was lost returns the same jobs."""
        return {
            **({"queue": queues[0]} if len(queues) == 1 else {"queues": queues}),
            "executor": self._executor,
            "limit": limit,
            "maxHeld": self._settings.max_held,
            "lease": f"{round(self._settings.lease * 1000)}ms",
            "requestId": str(uuid.uuid4()),
        }

    def settle(self, room: Room, reported: list[Attempt], claimed: list[dict[str, Any]]) -> None:
        """Ends a call's reservation, and starts what it claimed."""
        jobs = [Attempt(job, self.send) for job in claimed]
        with self.lock:
            if jobs and not self.holdings.held:
                self._worth_a_look.put(None)
            self.holdings.settle(room, reported, jobs)
            while not self.is_stopping and (job := self.holdings.start()):
                self._handlers.submit(partial(self._work, job))
            if self.holdings.free_slots > 0:
                self._room_made.notify()

    def _is_idle(self) -> bool:
        with self.lock:
            return self.holdings.is_idle

    def _work(self, job: Attempt | None) -> None:
        """A thread goes from one ready job to the next, so that a busy worker hands nothing over."""
        while job:
            begins = job.stop_reason is None
            outcome = job.run(self._routes[job.queue], self._wait_for) if begins else RELEASE
            with self.lock:
                if job not in self.holdings.running:
                    return
                self._attempts += begins
                job = self._finish(job, outcome)

    def _finish(self, job: Attempt, outcome: Outcome) -> Attempt | None:
        """Returns the job that takes over the slot, if any."""
        self.holdings.finish(job)
        self._reporter.report(job, outcome)
        return None if self.is_stopping else self.holdings.start()

    def _look_over(self) -> None:
        now = time.monotonic()
        with self.lock:
            if self.is_stopping:
                self._stop_seen.set()
                self._room_made.notify()
                if now - self._asked_at > _ABORT_AFTER:
                    self._abort_claim()
            for job in self.holdings.take_unbegun(0 if self.is_stopping else _LONGEST_READY):
                self._reporter.report(job, RELEASE)
            for job, began in list(self.holdings.running.items()):
                if now - began >= (self._routes[job.queue].timeout or math.inf):
                    job.stop("timed_out")
                elif now >= self.grace_ends_at:
                    job.stop("stopping")
                if job.stop_reason and now - job.cut_off_at >= _WIND_DOWN:
                    # Python cannot kill a thread. It is left behind, and whatever it returns is dropped.
                    self._attempts += 1
                    outcome = stopped(job.claimed, job.stop_reason, "The handler did not end when asked.")
                    if successor := self._finish(job, outcome):
                        self._handlers.submit(partial(self._work, successor))

    def _claim_until_stopped(self, drain: bool) -> None:
        try:
            while self._claim_for_free_slots(drain):
                pass
        except Exception as error:
            if not (self.is_stopping and isinstance(error, DibsError) and is_outage(error)):
                self.fail(error)
        self.stop()

    def _claim_for_free_slots(self, drain: bool) -> bool:
        """Claims for the slots that no completion has refilled. Returns whether to go on."""
        with self.lock:
            self._room_made.wait_for(lambda: self.is_stopping or self.holdings.free_slots > 0)
            if self.is_stopping:
                return False
            room = self.holdings.reserve(self.holdings.free_slots)
            queues = self.rotation.start_plain_claim()
            self._asked_at = time.monotonic()
        jobs = []
        try:
            jobs = self._claim(self.claim_request(queues, room.jobs), wait=0 if drain else _WAIT)["jobs"]
        finally:
            with self.lock:
                self.rotation.end_plain_claim(jobs[0]["queue"] if jobs else None)
            self.settle(room, [], jobs)
        if jobs:
            return True
        with self.lock:
            self.holdings.came_short(0)
            # A claim that has waited is made again at once, so that no job arrives unseen.
            if self.holdings.held if drain else time.monotonic() - self._asked_at < _WAIT / 2:
                self._room_made.wait(_PAUSE_WHEN_EMPTY)
        # A job that ended during the claim may have made more work, so only a claim with nothing held shows that
        # there is none.
        return not (drain and room.was_idle)

    def _claim(self, request: dict[str, object], wait: int) -> Reply:
        def ask() -> Reply:
            self._asked_at = time.monotonic()
            return self.send("claim", to_json({**request, "wait": wait}), REPLY_TIMEOUT + wait, self._abort_claim)

        try:
            return retrying(ask, lambda error: is_outage(error) and not self.is_stopping, self._stop_seen.wait)
        except DibsError as error:
            if not (self.is_stopping and error.outcome_unknown):
                raise
        # The claim may have got jobs just as it was cut off. The same request id fetches them, to be given back.
        return self.send("claim", to_json(request), LAST_CALLS)

    def _renew_leases(self) -> None:
        lease = self._settings.lease
        # Even a long lease is renewed every second, because the reply is how a cancel arrives.
        pause = interval = min(1, lease / 3)
        while not self._done.wait(pause):
            began = time.monotonic()
            with self.lock:
                # Jobs that come and go quickly never need a heartbeat.
                due = [job for job in self.holdings.held if began - job.claimed_at >= interval / 2]
            pause = 0
            try:
                for start in range(0, len(due), MOST_JOBS):
                    self._beat(due[start : start + MOST_JOBS], timeout=min(5, max(1, lease / 2)))
            except DibsError as error:
                # After any other failure, the next beat is the retry.
                if error.status in (401, 403):
                    self.fail(error)
                pause = min(error.retry_after, lease / 3)
            pause = max(pause, began + interval - time.monotonic())

    def _beat(self, jobs: list[Attempt], timeout: float) -> None:
        reply = self.send("heartbeat", to_json({"receipts": [job.receipt for job in jobs]}), timeout)
        for job, claim in zip(jobs, reply.get("claims", ()), strict=False):
            if not claim["held"]:
                job.stop("claim_lost")
            elif claim.get("cancelRequested"):
                job.stop("cancelled")
