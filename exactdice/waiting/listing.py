"""A table of a wait's first values. What it leaves out has a row too, so the chances add up."""

import itertools
from collections.abc import Iterator
from contextlib import suppress

from gmpy2 import mpq

from exactdice.arith.convert import public
from exactdice.arith.search import least
from exactdice.arith.text import fraction_text
from exactdice.display import ROWS, chance_cells, text_table
from exactdice.errors import LimitError
from exactdice.waiting.lattice import plain_point
from exactdice.waiting.law import Chance, Law, at_least, certified_at_least
from exactdice.waiting.plot_range import quantiles, written

_WHOLE = 200  # a wait with no more values than this is listed in full
_SKIPPED = 20  # fewer unlikely values than this at the start are listed too
_SYMBOLIC_ROWS = 10


def first_values(law: Law, count: int) -> list[int]:
    """Return the least values that can occur."""
    wait, offset, stride = law.lattice()
    return [plain_point(offset + stride * n) for n in itertools.islice(_possible(wait, 0), count)]


def likely_values(law: Law) -> list[int]:
    """Return a page of values: all of few, or else the first of those where the chance lies."""
    wait, offset, stride = law.lattice()
    last = wait.last()
    if last is not None and last <= _WHOLE:
        return first_values(law, _WHOLE + 1)
    if law.is_symbolic:
        return first_values(law, _SYMBOLIC_ROWS)
    share = mpq(999, 1000)
    if law.has_long_tail:
        share = mpq(3, 4)
    first, enough = quantiles(wait, [mpq(1, 10_000), share])
    if first < _SKIPPED:
        first = 0
    values = []
    for n in itertools.islice(_possible(wait, first), ROWS):
        values.append(plain_point(offset + stride * n))
        if n >= enough:
            break
    return values


def _possible(wait: Law, first: int) -> Iterator[int]:
    """Yield the values from `first` on at which the tail falls."""
    last = wait.last()
    while last is None or first <= last:
        if last is not None and not _falls(wait, first, last):
            return
        first = _next_possible(wait, first)
        yield first
        first += 1


def _next_possible(wait: Law, first: int) -> int:
    return least(lambda n: _falls(wait, first, n), first)


def _falls(wait: Law, first: int, last: int) -> bool:
    """Tell whether a value from `first` to `last` can occur."""
    if wait.is_symbolic:
        return bool(public(at_least(wait, mpq(first))) != public(wait.sf(last)))
    if first == last:
        return wait.certified_pmf(first) > 0
    return certified_at_least(wait, mpq(first)) > wait.certified_sf(last)


def table(law: Law, values: list[int], unit: str) -> str:
    """Return each value with its chance and that of at least it, and what lies around them."""
    rows = [(unit, "chance", "percent", "at least")]
    for value in values:
        _, reached = chance_cells(_at_least(law, value))
        rows.append((fraction_text(value), *chance_cells(_pmf(law, value)), reached))
    if not values:
        return text_table([*rows, ("never", *chance_cells(public(law.never())), "")])
    before = 1 - _at_least(law, values[0])
    if before != 0:
        rows.insert(1, (f"less than {fraction_text(values[0])}", *chance_cells(before), ""))
    after = _sf(law, values[-1])
    if after != 0:
        label = f"more than {fraction_text(values[-1])}"
        with suppress(LimitError):
            if values[-1] == law.last():
                label = "never"
        rows.append((label, *chance_cells(after), ""))
    return text_table(rows)


def _pmf(law: Law, value: int) -> Chance:
    if law.is_symbolic:
        return public(law.pmf(value))
    return written(law.certified_pmf(value), value)


def _sf(law: Law, value: int) -> Chance:
    if law.is_symbolic:
        return public(law.sf(value))
    return written(law.certified_sf(value), value)


def _at_least(law: Law, value: int) -> Chance:
    if law.is_symbolic:
        return public(at_least(law, mpq(value)))
    return written(certified_at_least(law, mpq(value)), value)
