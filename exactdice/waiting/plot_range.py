"""Choose the values of a wait that a picture or a table shows: those where the chance lies."""

import itertools
import math
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from gmpy2 import mpq

from exactdice.arith.convert import public
from exactdice.arith.search import least
from exactdice.arith.text import brief
from exactdice.display import BARS, Axes, check_kind, decimal_text, draw, html_table
from exactdice.errors import DiceError, LimitError
from exactdice.reals import Real, plainest, resolved
from exactdice.waiting.lattice import plain_point
from exactdice.waiting.law import Chance, Law, Moment, as_point, at_least, certified_at_least

_ROWS = 13
_SKIPPED = 20  # fewer unlikely values than this at the start are listed too
_LONGEST_GAP = 50  # between two listed values of a long tail
_LAST_FRACTION = 2000  # up to this n, a table tries for the fraction
_PERCENTILES = (1, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 99)


def plot(law: Law, ax: Axes | None, unit: str, name: str, label: object, kind: str) -> Axes:
    """Draw the wait."""
    check_kind(kind)
    law.check_numeric()
    values = _plotted_values(law)
    if kind == "pmf":
        heights = [law.certified_pmf(n) for n in values]
    elif kind == "sf":
        heights = [law.certified_sf(n) for n in values]
    elif kind == "at-least":
        heights = [certified_at_least(law, mpq(n)) for n in values]
    else:
        heights = [1 - law.certified_sf(n) for n in values]
    title = f"The distribution of the {unit}"
    return draw(ax, values, heights, unit=unit, name=name, title=title, label=label, kind=kind)


def _plotted_values(law: Law) -> list[int]:
    if law.has_long_tail:
        # Without a mean, the last of the chance lies so far out that the rest would be one bar.
        share = mpq(3, 4)
    else:
        share = mpq(199, 200)
    first, last = _quantiles(law, [mpq(1, 20_000), share])
    if law.is_total:  # its chance may lie in spikes, which a thinned row of values would miss
        likely = likely_values(law, 5 * BARS)
        if likely and likely[-1] >= last > BARS:
            return [value for value in likely if value <= last]
    if law.is_count and last <= BARS:
        first = 0
        last = max(last, min(law.last() or 0, 30))
    return law.values(first, last, 2 * BARS)


def _quantiles(law: Law, shares: list[mpq]) -> list[int]:
    """Return the quantiles among the plays that end, which are finite."""
    ends = 1 - law.plausible_never()
    return [as_point(law.quantile(ends * share)) for share in shares]


def first_values(law: Law, count: int) -> list[int]:
    """Return the least values that can occur."""
    wait, offset, stride = law.lattice()
    return [plain_point(offset + stride * n) for n in itertools.islice(_possible(wait, 0), count)]


def likely_values(law: Law, most: int) -> list[int]:
    """Return all of few values, or else those where the chance lies, but at most so many."""
    wait, offset, stride = law.lattice()
    last = wait.last()
    if last is not None and last < most:
        return first_values(law, most)
    if law.is_symbolic:
        return first_values(law, _ROWS)
    share = mpq(999, 1000)
    if law.has_long_tail:
        share = mpq(3, 4)
    first, enough = _quantiles(wait, [mpq(1, 10_000), share])
    if first < _SKIPPED:
        first = 0
    values = []
    for n in itertools.islice(_possible(wait, first), most):
        values.append(plain_point(offset + stride * n))
        if n >= enough:
            break
    return values


def _possible(wait: Law, first: int) -> Iterator[int]:
    """Yield the values from `first` on at which the tail falls.

    An endless game does not know its last value, so a long tail is followed only over short gaps.
    """
    last = wait.last()
    horizon = last
    while horizon is None or (first <= horizon and _falls(wait, first, horizon)):
        first = least(partial(_falls, wait, first), first)
        yield first
        first += 1
        if last is None and wait.has_long_tail:
            horizon = first + _LONGEST_GAP


def _falls(wait: Law, first: int, last: int) -> bool:
    """Tell whether a value from `first` to `last` can occur."""
    if wait.is_symbolic:
        return bool(public(at_least(wait, mpq(first))) != public(wait.sf(last)))
    if first == last:
        return wait.certified_pmf(first) > 0
    return certified_at_least(wait, mpq(first)) > wait.certified_sf(last)


def table(law: Law, unit: str, name: str) -> str:
    """Return the mean and a dozen chances, as HTML. What cannot be worked out is left out."""
    rows: list[tuple[str, Moment]] = []
    with suppress(DiceError):
        rows.append(("mean", _mean(law)))
    with suppress(DiceError):
        if law.is_symbolic:
            rows += [_symbolic_row(law, n) for n in first_values(law, _ROWS)]
        else:
            rows += [_numeric_row(law, n) for n in _notebook_values(law)]
    cells = [decimal_text(label, value) for label, value in rows]
    return html_table(name, (unit, "exact", "decimal"), cells, more=True)


def _mean(law: Law) -> Moment:
    if law.may_not_end():
        return math.inf
    if law.is_symbolic:
        return public(law.mean())
    return law.certified_mean()


def _numeric_row(law: Law, n: int) -> tuple[str, Chance]:
    return f"P(T = {brief(n)})", written(law.certified_pmf(n), n)


def _symbolic_row(law: Law, n: int) -> tuple[str, Chance]:
    return f"P(T = {brief(n)})", public(law.pmf(n))


def _notebook_values(law: Law) -> list[int]:
    """Return the first values that matter, if they hold half the chance; else a spread of them."""
    first, median = _quantiles(law, [mpq(1, 1000), mpq(1, 2)])
    if len(law.values(first, median, 2 * _ROWS)) <= _ROWS or law.has_long_tail:
        last = first + 2 * _ROWS + 2 * (median - first)
        near = law.values(first, last, 10**4)[: 2 * _ROWS]
        possible = [n for n in near if law.certified_pmf(n) != 0]
        return possible[:_ROWS]
    percentiles = _quantiles(law, [mpq(percent, 100) for percent in _PERCENTILES])
    return list(dict.fromkeys(percentiles))


def written(chance: Real, n: int) -> Chance:
    """Return a chance at n, as a fraction where that is within reach."""
    if abs(n) <= _LAST_FRACTION:
        with suppress(LimitError):
            chance = resolved(chance)
    return plainest(chance)
