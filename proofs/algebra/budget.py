"""Give up on work that is too large, at places of our own choosing.

Nothing interrupts sympy. Our loops look at the clock between steps, and `sizes` keeps each step
short.
"""

from collections.abc import Callable
from contextvars import ContextVar, copy_context
from time import monotonic
from typing import TypeVar

import sympy

T = TypeVar("T")

_DEADLINE: ContextVar[float | None] = ContextVar("deadline", default=None)


class OutOfReach(Exception):
    """One value is too large to work out, or cannot be told. Another may do."""


class _TimeIsUp(Exception):
    """All of the work must stop."""


# The ways in which one calculation gives no answer, sympy's among them.
NO_ANSWER = (
    OutOfReach,
    ArithmeticError,
    AttributeError,
    NotImplementedError,
    RecursionError,
    TypeError,
    ValueError,
    sympy.polys.polyerrors.BasePolynomialError,
)


def within(seconds: float, work: Callable[[], T]) -> T | None:
    """Return the result of the work, or None if it gives up."""
    # The deadline is set in a copy of the context, so no exception can leave it behind.
    context = copy_context()
    context.run(_DEADLINE.set, monotonic() + seconds)
    try:
        return context.run(work)
    except (_TimeIsUp, OutOfReach):
        return None


def is_bounded() -> bool:
    """Tell whether the caller runs inside `within`."""
    return _DEADLINE.get() is not None


def check_time() -> None:
    """Leave `within` if its time has passed."""
    deadline = _DEADLINE.get()
    if deadline is not None and monotonic() > deadline:
        raise _TimeIsUp
