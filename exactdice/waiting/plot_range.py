"""Choose the values of a wait that a picture or a table shows: those where the chance lies."""

import itertools
import math
from contextlib import suppress

from gmpy2 import mpq

from exactdice.arith.convert import public
from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.display import BARS, Axes, check_kind, decimal_text, draw, html_table
from exactdice.errors import DiceError, LimitError
from exactdice.reals import Real, plainest, resolved
from exactdice.waiting.law import Law

_ROWS = 13
_WRITTEN = 2000  # up to this n, a table tries for the fraction


def _quantiles(law: Law, *shares: mpq) -> list[Exact]:
    """Return the quantiles among the plays that end."""
    ends = 1 - law.plausible_never()
    return [law.quantile(ends * share) for share in shares]


def plot(law: Law, ax: Axes | None, unit: str, name: str, label: object, kind: str) -> Axes:
    """Draw the wait."""
    check_kind(kind)
    law.check_numeric()
    # Without a mean, the last of the chance lies so far out that the rest would be one bar.
    top = mpq(3, 4) if law.has_long_tail else mpq(199, 200)
    first, last = _quantiles(law, mpq(1, 20_000), top)
    if law.is_count and last <= BARS:
        first, last = 0, max(last, min(law.last() or 0, 30))
    values = law.values(first, last, 2 * BARS)
    chances = [law.certified_pmf(n) if kind == "pmf" else law.certified_sf(n) for n in values]
    heights = [1 - chance for chance in chances] if kind == "cdf" else chances
    return draw(ax, values, heights, unit=unit, name=name, label=label, kind=kind)


def table(law: Law, unit: str, name: str) -> str:
    """Return the mean and a dozen chances, as HTML."""
    rows: list[tuple[str, Exact]] = []
    with suppress(DiceError):
        mean = law.mean if law.is_symbolic else law.certified_mean
        rows.append(("mean", math.inf if law.may_not_end() else public(mean())))
    with suppress(DiceError):
        if law.is_symbolic:
            chances = enumerate(map(public, itertools.islice(law.pmfs(), 200)))
            shown = itertools.islice(((n, p) for n, p in chances if p != 0), _ROWS)
            rows += [(f"P(T = {n})", chance) for n, chance in shown]
        else:
            rows += [(f"P(T = {brief(n)})", _chance(law, n)) for n in _likely(law)]
    cells = [decimal_text(*row) for row in rows]
    return html_table(name, (unit, "exact", "decimal"), cells, more=True)


def _likely(law: Law) -> list[Exact]:
    """Return the first values that matter, if they hold half the chance; else a spread of them."""
    first, middle = _quantiles(law, mpq(1, 1000), mpq(1, 2))
    if len(law.values(first, middle, 2 * _ROWS)) <= _ROWS or law.has_long_tail:
        near = law.values(first, first + 2 * _ROWS + 2 * (middle - first), 10**4)[: 2 * _ROWS]
        return [n for n in near if law.certified_pmf(n) != 0][:_ROWS]
    shares = (mpq(k, 100) for k in (1, 5, *range(10, 100, 10), 95, 99))
    return list(dict.fromkeys(_quantiles(law, *shares)))


def _chance(law: Law, n: Exact) -> Exact:
    chance: Real = law.certified_pmf(n)
    with suppress(LimitError):
        return plainest(resolved(chance) if abs(n) <= _WRITTEN else chance)
    return chance
