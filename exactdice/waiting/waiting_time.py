"""The public class of waiting times."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from exactdice.arith.convert import Exact, public
from exactdice.arith.reading import whole
from exactdice.display import notebook, plot
from exactdice.errors import LimitError
from exactdice.waiting.certified import Certified
from exactdice.waiting.law import Law

_DRAWN = Fraction(199, 200)  # the share of the chances that a plot spans
_NOTEBOOK_ROWS = 12


class WaitingTime:
    """The distribution of a wait T on 0, 1, 2, ..., which may never end.

    Puzzles and games make these. Answers are Fractions, or sympy expressions where the weights
    have symbols; `certified` gives them as Reals.
    """

    __slots__ = ("_law", "_name", "_unit")

    def __init__(self, law: Law, name: str, unit: str = "rolls") -> None:
        self._law, self._name, self._unit = law, name, unit

    def pmf(self, n: int) -> Exact:
        """Return P(T = n)."""
        return public(self._law.pmf(whole(n, "n")))

    def cdf(self, n: int) -> Exact:
        """Return P(T <= n)."""
        return public(1 - self._law.sf(whole(n, "n")))

    def sf(self, n: int) -> Exact:
        """Return P(T > n)."""
        return public(self._law.sf(whole(n, "n")))

    def pmfs(self) -> Iterator[Exact]:
        """Return an endless iterator over P(T = 0), P(T = 1), and so on."""
        return map(public, self._law.pmfs())

    def quantile(self, p: Exact) -> Exact:
        """Return the least n with cdf(n) >= p, as an int of any size, or math.inf."""
        return self.certified.quantile(p)

    @property
    def median(self) -> Exact:
        """The least n with cdf(n) >= 1/2, or math.inf."""
        return self.certified.median

    @property
    def mean(self) -> Exact:
        """The mean; math.inf if the wait may never end."""
        return public(self._law.mean()) if self._law.never() == 0 else math.inf

    @property
    def variance(self) -> Exact:
        """The variance; math.inf if the wait may never end."""
        return public(self._law.variance()) if self._law.never() == 0 else math.inf

    @property
    def never(self) -> Exact:
        """The chance that the wait never ends."""
        return public(self._law.never())

    def pgf(self) -> Exact:
        """Return the sum of pmf(n) * z**n, as a sympy expression in Symbol("z")."""
        import sympy

        return self._law.pgf(sympy.Symbol("z"))

    @property
    def certified(self) -> Certified:
        """The same answers as Reals, for sizes at which the fraction is too long."""
        return Certified(self._law)

    def plot(self, ax: plot.Axes | None = None) -> plot.Axes:
        """Draw the chances on the current matplotlib Axes, or on `ax`, and return it."""
        ends = 1 - self.never
        certified = self.certified
        last = max(certified.quantile(ends * _DRAWN), min(self._law.last() or 0, 30))
        first = certified.quantile(ends * (1 - _DRAWN) / 100) if last > plot.BARS else 0
        stride = (last - first) // (2 * plot.BARS) | 1  # odd, to meet both parities of a wait
        values = range(first, last + 1, stride)
        title = self._name if len(self._name) <= 60 else self._name[:57] + "..."
        return plot.draw(ax, values, [certified.pmf(n) for n in values], self._unit, title)

    def __repr__(self) -> str:
        return self._name if type(self) is not WaitingTime else f"<WaitingTime: {self._name}>"

    def _repr_html_(self) -> str:
        answers = self if self._law.is_symbolic else self.certified
        rows = []
        with suppress(LimitError):
            rows += [(f"P(T = {n})", self.pmf(n)) for n in range(_NOTEBOOK_ROWS + 1)]
            rows.insert(0, ("mean", answers.mean))
        return notebook.table(self._name, self._unit, rows, more=True)


def law_of(wait: WaitingTime) -> Law:
    """Return the mathematics behind a waiting time."""
    return wait._law
