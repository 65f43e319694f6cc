"""A table of a wait's first values. What it leaves out has a row too, so the chances add up."""

from contextlib import suppress

from gmpy2 import mpq

from exactdice.arith.convert import public
from exactdice.arith.text import fraction_text
from exactdice.display import chance_cells, text_table
from exactdice.errors import LimitError
from exactdice.waiting.law import Chance, Law, at_least, certified_at_least
from exactdice.waiting.plot_range import written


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
