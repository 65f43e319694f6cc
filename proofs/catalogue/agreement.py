"""Tell whether the library's answers about a wait agree with its tail, given as plain fractions.

The tail sf(0), sf(1), ... fixes all of them:

    pmf(n) = sf(n - 1) - sf(n)     E[T] = sum of sf(n)     E[T**2] = sum of (2n + 1) sf(n)
"""

import itertools
from collections.abc import Sequence
from fractions import Fraction
from typing import TypeAlias

from exactdice.arith.types import Rational
from exactdice.reals import Real
from exactdice.waiting import WaitingTime

_Wait: TypeAlias = WaitingTime[Rational | Real]

_LEVELS = [Fraction(1, 20), Fraction(1, 2), Fraction(19, 20)]
_LISTED = 40  # first chances, which are also asked for in a row


def is_near(answer: Real | Rational | float, value: Fraction, bits: int = 100) -> bool:
    """Tell whether the enclosure of an answer has the value in it, or within 2**-bits of it."""
    low, high = Real(answer).enclose(bits + 20)
    slack = Fraction(1, 2**bits)
    return low - slack <= value <= high + slack


def drops(tails: Sequence[Fraction]) -> list[Fraction]:
    """Return pmf(0), pmf(1), ... ."""
    return [before - after for before, after in itertools.pairwise([Fraction(1), *tails])]


def has_tail(wait: _Wait, tails: Sequence[Fraction], places: Sequence[int] = ()) -> bool:
    """Tell whether a wait has this tail by each of its public ways, at these places or at all."""
    chances = drops(tails)
    for n in places or range(len(tails)):
        if wait.sf(n) != tails[n] or 1 - wait.cdf(n) != tails[n] or wait.pmf(n) != chances[n]:
            return False
        if not is_near(wait.certified.sf(n), tails[n]):
            return False
        if not is_near(wait.certified.pmf(n), chances[n]):
            return False
    listed = chances[:_LISTED]
    if list(itertools.islice(wait.pmfs(), len(listed))) != listed:
        return False
    for level in (*_LEVELS, Fraction(1)):
        least = quantile(tails, level)
        if least is not None and wait.quantile(level) != least:
            return False
    return True


def quantile(tails: Sequence[Fraction], level: Fraction) -> int | None:
    """Return the least n with cdf(n) >= level; None if the tail does not go so far."""
    for n, tail in enumerate(tails):
        if tail <= 1 - level:
            return n
    return None


def has_moments(wait: _Wait, tails: Sequence[Fraction]) -> bool:
    """Tell whether the moments are the sums of a tail that has ended, or is below 2**-130."""
    mean = sum(tails, Fraction(0))
    variance = sum((2 * n + 1) * tail for n, tail in enumerate(tails)) - mean**2
    return (
        is_near(wait.mean, mean)
        and is_near(wait.certified.mean, mean)
        and is_near(wait.variance, variance)
        and is_near(wait.certified.variance, variance)
    )
