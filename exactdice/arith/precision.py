"""FLINT's process-wide settings, borrowed under a lock and put back."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from flint import arb, ctx

from exactdice.errors import UndecidedError

_MOST_BITS = 2**22
_LOCK = threading.RLock()
_BORROWED: list["_Settings"] = []  # the settings to put back, outermost first
_THREADED_BITS = 200_000  # below this, starting threads costs more than they save
_THREADS = min(8, os.cpu_count() or 1)


class _Settings(NamedTuple):
    bits: int
    terms: int
    threads: int


@contextmanager
def precision(bits: int, *, terms: int | None = None) -> Iterator[None]:
    """Do ball arithmetic with this many bits, and power series with this many terms.

    Long numbers get threads. Never yield from inside: the lock would stay with the generator.
    """
    with _LOCK:
        saved = _Settings(ctx.prec, ctx.cap, ctx.threads)
        depth = len(_BORROWED)
        try:
            _BORROWED.append(saved)
            ctx.prec = max(2, int(bits))
            if terms:
                ctx.cap = terms
            if bits >= _THREADED_BITS and ctx.threads < _THREADS:
                ctx.threads = _THREADS
            yield
        finally:
            # An interrupt can leave this generator to be closed long after an outer one has put
            # the settings back. Then what it saved is stale.
            if _BORROWED[depth:] and _BORROWED[depth] is saved:
                del _BORROWED[depth:]
                ctx.prec = saved.bits
                ctx.cap = saved.terms
                if ctx.threads != saved.threads:
                    ctx.threads = saved.threads


def doublings(bits: int, subject: str) -> Iterator[int]:
    """Yield bits, twice that, and so on, for a check that passes once they are enough.

    Raise UndecidedError if it never does.
    """
    most = max(_MOST_BITS, 16 * bits)
    while bits <= most:
        yield bits
        bits *= 2
    raise UndecidedError(f"{most:,} bits of precision did not settle {subject}")


def cached_precision(bits: int, least: int = 1) -> int:
    """Round a precision up to a power of two, or to `least`, so that what is cached is reused.

    >>> cached_precision(200), cached_precision(256), cached_precision(53, least=192)
    (256, 256, 192)
    """
    return max(least, 1 << (bits - 1).bit_length())


def is_below(ball: arb, exponent: int) -> bool:
    """Tell whether all of the ball lies strictly within 2**exponent of zero."""
    return bool(ball.is_finite() and ball.abs_upper() < arb((1, int(exponent))))


def magnitude(ball: arb) -> int:
    """Return an e with |x| < 2**e for each x in a finite ball."""
    mantissa, exponent = ball.abs_upper().man_exp()
    return int(mantissa.bit_length() + exponent)
