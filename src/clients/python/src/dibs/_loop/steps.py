"""Names an attempt's steps, and decides which step each `job.enqueue`, `job.post` and `job.spawn` belongs to."""

from __future__ import annotations

import contextlib
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import TypeAlias

_VALID_NAME = re.compile(r"[^\x00-\x1f\x7f-\x9f]{1,200}")
_NOT_BOTH = "job.enqueue, job.post and job.spawn cannot commit with a job that is completed in a transaction"

_Path: TypeAlias = tuple[tuple[str, int], ...]
"""From the outermost step inwards: the name that the handler gave to each, and which use of that name it is."""


class Scope:
    """The body of a handler, or one call of a step."""

    def __init__(self, path: _Path = (), follows_handler: bool = True) -> None:
        self.path = path
        self.follows_handler = follows_handler
        """False on a thread that the handler started without passing on its context."""
        self.is_open = True
        self.effects: dict[str, list[bytes]] = {}
        # Each call counts its own inner steps, so that a replayed or repeated outer step shifts no other step's name.
        self.finished: dict[str, int] = {}

    @property
    def name(self) -> str:
        """The name of the step's checkpoint, such as `send`, `send#2` or `outer/inner`."""
        return "/".join(name if use == 1 else f"{name}#{use}" for name, use in self.path)


# A context variable follows each thread and each asyncio task, so steps that run side by side are told apart.
# It has a scope for each job of a batch.
_current: ContextVar[dict[Steps, Scope] | None] = ContextVar("dibs_step", default=None)


def enter_bodies(batch: Iterable[Steps]) -> None:
    _current.set({steps: steps.body for steps in batch})


class Steps:
    """The scopes of one attempt. The handler's threads and tasks may share it."""

    def __init__(self) -> None:
        self.body = Scope()
        self.in_transaction = False
        """Whether the handler has called `complete` in a transaction of its own."""
        self.own_checkpoints: set[str] = set()
        """The names that the handler has checkpointed in a transaction of its own."""
        self._lock = threading.Lock()
        self._calls: dict[_Path, Scope] = {}
        self._paths: dict[str, _Path] = {}

    @contextlib.contextmanager
    def call(self, name: str) -> Iterator[Scope]:
        """One call of a step. If the block raises, its effects are dropped and the next call is the same step."""
        known = self._known_scope()
        outer = known or self.body
        with self._lock:
            use = outer.finished.get(name, 0) + 1
            step = Scope((*outer.path, (name, use)), known is not None and known.follows_handler)
            if not name or not _VALID_NAME.fullmatch(step.name):
                raise ValueError(f"a step's name needs 1 to 200 characters and no control character: {step.name!r}")
            if step.path in self._calls:
                raise RuntimeError(f'calls of the step "{name}" overlap: give each a name of its own')
            if self._paths.setdefault(step.name, step.path) != step.path:
                raise ValueError(f'two different steps would both be stored as "{step.name}": rename one')
            self._calls[step.path] = step
        token = _current.set({**(_current.get() or {}), self: step})
        try:
            yield step
            outer.finished[name] = use
        finally:
            with self._lock:
                step.is_open = False
                del self._calls[step.path]
            # The garbage collector closes an abandoned coroutine in some other context, which has nothing to reset.
            with contextlib.suppress(ValueError):
                _current.reset(token)

    @property
    def is_busy(self) -> bool:
        return bool(self._calls)

    @contextlib.contextmanager
    def recording(self, take_backs: list[Callable[[], None]]) -> Iterator[None]:
        """Adds to the list a call that drops the block's effects, and makes the same calls replay its steps."""
        scope = self._known_scope() or self.body
        finished, before = dict(scope.finished), {field: len(each) for field, each in scope.effects.items()}
        try:
            yield
        finally:
            made = {field: slice(before.get(field, 0), len(each)) for field, each in scope.effects.items()}
            uses = {name: finished.get(name, 0) for name, use in scope.finished.items() if use != finished.get(name)}

            def take_back() -> None:
                with self._lock:
                    scope.finished.update(uses)
                    for field, part in made.items():
                        del scope.effects[field][part]
                    scope.effects = {field: each for field, each in scope.effects.items() if each}

            take_backs.append(take_back)

    def add_effect(self, field: str, request: bytes) -> None:
        known = self._known_scope()
        scope = known or self.body
        with self._lock:
            if self.in_transaction:
                raise RuntimeError(_NOT_BOTH)
            if not (scope.is_open and self.body.is_open):
                raise RuntimeError(f"job.{field} was called after its {'step' if scope.path else 'handler'} had ended")
            # A wrong guess would lose the effect on a retry, or make it twice.
            if not known and any(step.follows_handler for step in self._calls.values()):
                raise RuntimeError(
                    f"job.{field} was called on another thread during a step, and may or may not belong to the step: "
                    "run that thread's work with contextvars.copy_context().run"
                )
            scope.effects.setdefault(field, []).append(request)

    def close(self, scope: Scope) -> bytes:
        """Returns the scope's effects as fields of a request, each after a comma. It then takes no more."""
        with self._lock:
            scope.is_open = False
        if not scope.effects:
            return b""
        return b"".join(b',"%s":[%s]' % (field.encode(), b",".join(each)) for field, each in scope.effects.items())

    def complete_in_transaction(self) -> None:
        """The SQL function makes the effects of finished steps, but cannot know those that are still held here."""
        with self._lock:
            if any(scope.effects for scope in (self.body, *self._calls.values())):
                raise RuntimeError(_NOT_BOTH)
            self.in_transaction = True

    def _known_scope(self) -> Scope | None:
        current = _current.get()
        return current.get(self) if current else None
