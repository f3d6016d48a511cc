import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from .attempt import Attempt

MOST_JOBS = 1000
"""The most jobs that one call may claim or complete."""

_PREFETCH_HORIZON = 0.1


class Settings(NamedTuple):
    concurrency: int
    prefetch: int
    lease: float
    grace: float
    executor: Callable[[], str]
    max_held: int | None


class Room(NamedTuple):
    """Room set aside for one call."""

    jobs: int = 0
    """How many jobs it may claim."""
    completing: int = 0
    """How many of the held jobs it completes."""
    was_idle: bool = False
    """Whether nothing at all was held or on its way."""


class Holdings:
    """The jobs that a worker holds, and the room that it has for more. Its user holds the loop's lock.

    Each job is ready, running, or finished and not yet reported. Room is reserved before a call asks for it, so that
    calls that overlap cannot overfill the worker.
    """

    def __init__(self, settings: Settings) -> None:
        self.held: set[Attempt] = set()
        self.ready: deque[Attempt] = deque()
        self.running: dict[Attempt, float] = {}
        """When each began."""
        self._settings = settings
        self._reserved = 0
        self._completing = 0
        self._mean: float | None = None
        # The right to fetch ahead is earned one job at a time and lost in a lull, since the next jobs may be slow.
        self._earned = 0

    @property
    def is_idle(self) -> bool:
        return not self.held and not self._reserved

    @property
    def free_slots(self) -> int:
        """A plain claim may wait for long, so it asks for no jobs that could not start at once."""
        return min(self.room, self._settings.concurrency - len(self.running) - len(self.ready) - self._reserved)

    @property
    def room(self) -> int:
        slots = self._settings.concurrency
        ahead = int(min(self._earned, slots * _PREFETCH_HORIZON / (self._mean or 1e-9)))
        return slots + ahead - (len(self.held) - self._completing) - self._reserved

    def reserve(self, jobs: int, completing: int = 0) -> Room:
        room = Room(max(0, min(jobs, MOST_JOBS)), completing, self.is_idle)
        self._reserved += room.jobs
        self._completing += completing
        return room

    def settle(self, room: Room, reported: Iterable[Attempt], claimed: Sequence[Attempt]) -> None:
        """Ends a reservation: the reported jobs go, and the claimed ones come."""
        self._reserved -= room.jobs
        self._completing -= room.completing
        self.held.difference_update(reported)
        self.held.update(claimed)
        self.ready.extend(claimed)

    def came_short(self, received: int) -> None:
        """Either the queue has no more jobs, or they filled the reply; so this also bounds the memory of large jobs."""
        self._earned = min(self._earned, received)

    def start(self) -> Attempt | None:
        """Gives a slot to the first ready job, if there is one of each."""
        if not self.ready or len(self.running) >= self._settings.concurrency:
            return None
        job = self.ready.popleft()
        self.running[job] = time.monotonic()
        return job

    def finish(self, job: Attempt) -> None:
        took = time.monotonic() - self.running.pop(job)
        self._mean = took if self._mean is None else self._mean + (took - self._mean) / 8
        self._earned = min(self._settings.prefetch, self._earned + 1)

    def take_unbegun(self, age: float) -> list[Attempt]:
        """Removes the ready jobs that have waited this long."""
        taken = []
        while self.ready and time.monotonic() - self.ready[0].claimed_at >= age:
            taken.append(self.ready.popleft())
            self.came_short(0)
        return taken
