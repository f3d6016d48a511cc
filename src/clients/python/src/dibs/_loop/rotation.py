import time
from collections.abc import Iterable

_LOOK_AROUND = 0.25


class Rotation:
    """Which queue to ask next, so that none starves. Its user holds the shared lock.

    A plain claim names all queues, with the one served longest ago first. The claim in a completion tries only one, so
    it takes turns among the busy queues, which are those known to have work. Now and then a completion claims nothing,
    so that a slot falls free and a plain claim looks at the quiet queues.
    """

    def __init__(self, queues: Iterable[str]) -> None:
        self._by_last_served = dict.fromkeys(queues)
        self._busy: dict[str, None] = {}
        self._looked_around_at = time.monotonic()
        self._looking = False

    def start_plain_claim(self) -> list[str]:
        self._looking = True
        return list(self._by_last_served)

    def end_plain_claim(self, served: str | None) -> None:
        self._looking = False
        # If it found work in a quiet queue, other quiet queues may have some too, so the next look stays due.
        if served is None or served in self._busy:
            self._looked_around_at = time.monotonic()
        if served is not None:
            self._serve(served)

    def for_completion(self) -> str | None:
        """The queue for the claim in a completion, if it should make one."""
        if len(self._by_last_served) == 1:
            return next(iter(self._by_last_served))
        has_quiet = len(self._busy) < len(self._by_last_served)
        must_look = has_quiet and not self._looking and time.monotonic() - self._looked_around_at > _LOOK_AROUND
        if must_look or not self._busy:
            return None
        queue = next(iter(self._busy))
        self._serve(queue)
        return queue

    def found_empty(self, queue: str) -> None:
        self._busy.pop(queue, None)

    def _serve(self, queue: str) -> None:
        for queues in self._busy, self._by_last_served:
            queues.pop(queue, None)
            queues[queue] = None
