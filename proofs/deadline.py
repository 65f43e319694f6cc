"""Give up on work that takes too long. sympy has no way of its own to do so."""

import ctypes
import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


class _TimeIsUp(BaseException):
    """It is no Exception, so that sympy does not catch it."""


def within(seconds: float, work: Callable[[], T]) -> T | None:
    """Return the result of the work, or None if it is not done in time.

    A timer raises in this thread, which needs no signal and so works in any thread.
    """
    thread, done, lock = ctypes.c_ulong(threading.get_ident()), threading.Event(), threading.Lock()

    def watch() -> None:
        wait = seconds
        while not done.wait(wait):
            with lock:
                if not done.is_set():
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(_TimeIsUp))
            wait = 1  # once more, in case it was swallowed

    threading.Thread(target=watch, daemon=True).start()
    try:
        try:
            return work()
        finally:
            with lock:
                done.set()
    except _TimeIsUp:
        return None
    finally:
        done.set()
