"""FLINT's process-wide settings, borrowed under a lock and put back."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from flint import arb, ctx

from exactdice.errors import UndecidedError

_MOST_BITS = 2**22
_LOCK = threading.RLock()
_BORROWED: list[list[int]] = []  # the settings to put back, outermost first
_THREADED_BITS = 200_000  # below this, starting threads costs more than they save
_THREADS = min(8, os.cpu_count() or 1)


@contextmanager
def precision(bits: int, *, terms: int | None = None) -> Iterator[None]:
    """Do ball arithmetic with this many bits, and power series with this many terms.

    Long numbers get threads. Never yield from inside: the lock would stay with the generator.
    """
    with _LOCK:
        saved = [ctx.prec, ctx.cap, ctx.threads]
        depth = len(_BORROWED)
        try:
            _BORROWED.append(saved)
            ctx.prec = max(2, int(bits))
            ctx.cap = terms or ctx.cap
            if bits >= _THREADED_BITS and ctx.threads < _THREADS:
                ctx.threads = _THREADS
            yield
        finally:
            # An interrupt can leave this generator to be closed long after an outer one has put
            # the settings back. Then what it saved is stale.
            if _BORROWED[depth:] and _BORROWED[depth] is saved:
                del _BORROWED[depth:]
                ctx.prec, ctx.cap = saved[:2]
                if ctx.threads != saved[2]:
                    ctx.threads = saved[2]


def doublings(bits: int, subject: str) -> Iterator[int]:
    """Yield bits, twice that, and so on, for a check that passes once they are enough.

    Raise UndecidedError if it never does.
    """
    most = max(_MOST_BITS, 16 * bits)
    while bits <= most:
        yield bits
        bits *= 2
    raise UndecidedError(f"{most:,} bits of precision did not settle {subject}")


def is_below(ball: arb, exponent: int) -> bool:
    """Tell whether all of the ball lies strictly within 2**exponent of zero."""
    return bool(ball.is_finite() and ball.abs_upper() < arb((1, int(exponent))))


def magnitude(ball: arb) -> int:
    """Return an e with |x| < 2**e for each x in a finite ball."""
    mantissa, exponent = ball.abs_upper().man_exp()
    return int(mantissa.bit_length() + exponent)
