"""Runs the handlers of one run, and watches over their timeouts and the stop."""

import asyncio
import contextlib
import logging
import math
import queue
import threading
import time
from collections.abc import Mapping
from contextvars import Context
from functools import partial

from .._errors import DibsError
from .._wire.transport import Transport
from .attempt import Attempt
from .claimer import Claimer
from .holdings import Settings
from .leases import Leases
from .outcome import Outcome
from .reporter import UNREPORTED, Reporter
from .route import Route
from .shared import LAST_CALLS, Shared
from .stalls import EventLoop, StallMeter
from .threads import Pool, spawn

# How long a handler has to end once a stop's grace period is over.
_WIND_DOWN = 1
_LOOK_INTERVAL = 0.025
# On Windows, Ctrl-C does not interrupt a wait, so even an idle worker's waits are short.
_IDLE_LOOK_INTERVAL = 0.2

log = logging.getLogger("dibs")


class WorkLoop:
    """The thread that calls `run` does the watching. Handlers and calls to Dibs are on other threads."""

    def __init__(
        self,
        transport: Transport,
        settings: Settings,
        routes: Mapping[str, Route],
        drain: bool,
        waits_for_key: bool,
        event_loop: asyncio.AbstractEventLoop | None,
    ) -> None:
        sizes = {queue: route.batching.size if route.batching else 1 for queue, route in routes.items()}
        self.shared = shared = Shared(transport, settings, sizes, self._hand_to_thread, waits_for_key)
        self._routes = routes
        self._claimer = Claimer(shared, drain)
        self._leases = Leases(shared)
        self._reporter = Reporter(shared)
        # This pool needs no limit of its own, since only a job with a slot is given to it.
        self._handlers = Pool("dibs-handler", math.inf, shared.fail)
        self._event_loop = EventLoop(event_loop, shared.fail)
        # The watching thread is late when some handler keeps hold of the GIL.
        self._own_stalls = StallMeter()
        self._attempts = 0
        self._stops_at = math.inf

    def run(self, limit: float = math.inf) -> int:
        """Works until it is stopped or drained, or for the limit. Returns the number of attempts."""
        shared = self.shared
        self._stops_at = time.monotonic() + limit
        try:
            claiming = spawn("dibs-claim", self._claimer.run, shared.fail)
            spawn("dibs-heartbeat", self._leases.renew_until_done, shared.fail)
            while not self._is_over(claiming):
                try:
                    self._watch()
                except BaseException as fault:
                    # A second Ctrl-C, or a second fault of this thread, ends the run without waiting any longer.
                    if shared.is_stopping:
                        raise
                    shared.fail(fault)
        except BaseException as fault:
            shared.fail(fault)
            raise
        finally:
            shared.done.set()
            self._reporter.close()
            self._handlers.close()
            self._event_loop.close()
        if shared.failure:
            raise shared.failure
        return self._attempts

    def _is_over(self, claiming: threading.Thread) -> bool:
        shared = self.shared
        if not shared.is_stopping:
            return False
        with shared.lock:
            if not claiming.is_alive() and shared.holdings.is_idle and not self._reporter.locked:
                return True
            # A stopping worker goes on for as long as its reports get through, and gives up when they do not.
            if time.monotonic() < max(shared.grace_ends_at + _WIND_DOWN, shared.settled_at) + LAST_CALLS:
                return False
            if shared.holdings.running:
                return False
            for job in shared.holdings.held:
                log.warning(UNREPORTED, job)
            if shared.holdings.held:
                shared.fail(shared.outage or TimeoutError("the worker ended before it could report all of its jobs"))
            return True

    def _watch(self) -> None:
        shared, holdings = self.shared, self.shared.holdings
        if time.monotonic() >= self._stops_at and not shared.is_stopping:
            shared.stop()
        is_blocked = self._event_loop.is_blocked()
        with shared.lock:
            holdings.is_blocked = is_blocked
            if shared.is_stopping:
                self._claimer.interrupt()
            for job, outcome in holdings.take_overdue(everything=shared.is_stopping):
                self._reporter.report(job, outcome)
            now = time.monotonic()
            for job in list(holdings.running):
                self._watch_handler(job, now)
            shared.fill_slots()
            pause = _LOOK_INTERVAL if holdings.held or is_blocked or shared.is_stopping else _IDLE_LOOK_INTERVAL
        self._own_stalls.expect(pause)
        with contextlib.suppress(queue.Empty):
            shared.wake_up.get(timeout=pause)

    def _watch_handler(self, job: Attempt, now: float) -> None:
        shared, holdings = self.shared, self.shared.holdings
        batch = job, *job.riders
        times_out_at = min(each.times_out_at for each in batch)
        if now >= min(times_out_at, shared.grace_ends_at):
            for each in batch:
                each.stop("timed_out" if now >= times_out_at else "stopping")
        if now < min(times_out_at + max(shared.settings.grace, _WIND_DOWN), shared.grace_ends_at + _WIND_DOWN):
            return
        # Python cannot end a thread. So the handler keeps its slot, and whatever it returns is dropped.
        holdings.stuck.add(job)
        holdings.close_batch(job)
        self._finish(job, {each: each.abandon() for each in batch})
        is_useless = job.alone or holdings.is_blocked or len(holdings.stuck) >= shared.settings.concurrency
        if is_useless and not shared.is_stopping:
            shared.fail(TimeoutError(f"the worker cannot go on: {job} is stuck past its timeout and the grace period"))

    def _hand_to_thread(self, job: Attempt) -> None:
        self._handlers.submit(partial(self._work, job))

    def _work(self, job: Attempt | None) -> None:
        """Runs one ready job after another, which saves a busy worker a switch of threads for each."""
        shared, holdings = self.shared, self.shared.holdings
        while job:
            outcomes = self._attempt(job)
            with shared.lock:
                if job in holdings.running:
                    self._finish(job, outcomes)
                else:
                    holdings.stuck.remove(job)
                job = None if shared.is_stopping else holdings.start()

    def _attempt(self, first: Attempt) -> dict[Attempt, Outcome]:
        """Runs the job that has got a slot, with the rest of its batch."""
        route = self._routes[first.queue]
        may_begin = not route.batching or self._gather(first, route.batching.wait)
        batch = first, *first.riders
        if may_begin and (tentative := [job for job in batch if job.tentative]):
            may_begin = self._leases.confirm(tentative)
        outcomes = {job: job.abandon() for job in batch if job.stop_reason or not may_begin}
        if route.timeout:
            first.stalled_before = self._stalled()
        beginning = [job for job in batch if job not in outcomes] if outcomes else batch
        return outcomes | Context().run(route.run, beginning, self._event_loop.wait_for)

    def _gather(self, first: Attempt, wait: float) -> bool:
        """Fills the batch that begins with this job. Returns whether it may still begin."""
        try:
            # A batch that waited until the limit would be given back, and so never run.
            self._claimer.fill(first, min(wait, (self._stops_at - time.monotonic()) / 2))
        except DibsError as error:
            self.shared.fail(error)
        with self.shared.lock:
            self.shared.holdings.close_batch(first)
        return not self.shared.is_stopping

    def _finish(self, first: Attempt, outcomes: dict[Attempt, Outcome]) -> None:
        self.shared.holdings.finish(first)
        for job, outcome in outcomes.items():
            if job.stop_reason == "timed_out" and outcome.kind == "fail" and self._was_held_up(first):
                note = "A handler blocked the event loop or held the GIL meanwhile, maybe another job's."
                outcome = outcome._replace(error=f"{outcome.error}\n{note}", crashed=True)
            self._attempts += job.has_begun
            self._reporter.report(job, outcome)

    def _was_held_up(self, job: Attempt) -> bool:
        """Whether stalls took much of the job's time. Dibs then runs the suspects alone, to find the one at fault."""
        return self._stalled() - job.stalled_before >= min(5, (self._routes[job.queue].timeout or math.inf) / 2)

    def _stalled(self) -> float:
        return self._own_stalls.total + self._event_loop.stalls.total
