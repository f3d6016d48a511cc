"""Turns SIGTERM and SIGINT into a stop, in this process only."""

import contextlib
import os
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any

_SIGNALS = signal.SIGTERM, signal.SIGINT

_replaced: dict[int, Any] = {}
"""The handlers that the signals had before a worker took them over."""
_forking = threading.local()


@contextlib.contextmanager
def stop_on_signals(stop: Callable[[], None]) -> Iterator[None]:
    """It does nothing off the main thread, where Python lets no signal handler be set."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def on_signal(*_: object) -> None:
        # A second signal does what it did before, which is to end the process.
        _restore()
        stop()

    for number in _SIGNALS:
        _replaced[number] = signal.getsignal(number)
        signal.signal(number, on_signal)
    try:
        yield
    finally:
        _restore()


def _restore() -> None:
    for number in _SIGNALS:
        if number in _replaced:
            signal.signal(number, _replaced.pop(number) or signal.SIG_DFL)


# A forked child inherits the worker's signal handler, and would ignore the SIGTERM with which multiprocessing ends it.
# So the child gets the earlier handlers back. The signals are held over the fork, since one may come before that.
def _before_fork() -> None:
    _forking.mask = signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS) if _replaced else None


def _after_fork() -> None:
    if _forking.mask is not None:
        signal.pthread_sigmask(signal.SIG_SETMASK, _forking.mask)


def _after_fork_in_child() -> None:
    _restore()
    _after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork_in_child)
