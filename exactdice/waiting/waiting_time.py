"""The public class of waiting times."""

import itertools
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Generic, cast

from exactdice.arith.convert import public
from exactdice.arith.inputs import Number, is_number, whole
from exactdice.arith.resumable import resumable
from exactdice.arith.text import brief
from exactdice.arith.types import Exact, Expression, Rational
from exactdice.display import Axes
from exactdice.errors import DiceError, IrrationalChance
from exactdice.reals import Real
from exactdice.storing import Stored, stored_as
from exactdice.waiting import plot_range
from exactdice.waiting.certified import Certified, Quantile
from exactdice.waiting.convolution import added, capped
from exactdice.waiting.dominant_root import dominant_term
from exactdice.waiting.lattice import LatticeLaw
from exactdice.waiting.law import Law

if TYPE_CHECKING:
    from typing_extensions import TypeVar

    V = TypeVar("V", covariant=True, default=Rational)
else:
    from typing import TypeVar

    V = TypeVar("V", covariant=True)


@stored_as("wait")
class WaitingTime(Stored, Generic[V]):
    """The distribution of a wait T on 0, 1, 2, ..., which may never end.

    Puzzles and games make these. Answers are Fractions, sympy expressions where the weights have
    symbols, and Reals where they are irrational; `certified` gives all as Reals.
    """

    __slots__ = ("_law", "_name", "_unit")

    def __init__(self, law: Law, name: str, unit: str = "rolls") -> None:
        self._law, self._name, self._unit = law, name, unit

    def _recipe(self) -> tuple[Any, ...]:
        return WaitingTime, self._law, self._name, self._unit

    def _answer(self, value: Exact) -> V:
        return cast(V, public(value))

    def pmf(self, n: Number) -> V:
        """Return P(T = n)."""
        return self._answer(self._law.pmf(self._law.point(n)))

    def cdf(self, n: Number) -> V:
        """Return P(T <= n)."""
        return self._answer(1 - self._law.sf(self._law.point(n)))

    def sf(self, n: Number) -> V:
        """Return P(T > n)."""
        return self._answer(self._law.sf(self._law.point(n)))

    def pmfs(self) -> Iterator[V]:
        """Return an endless iterator over P(T = 0), P(T = 1), and so on."""
        self._law.pmfs()  # which refuses now, if the values are not 0, 1, 2, ...

        def after(count: int) -> Iterator[V]:
            return map(self._answer, itertools.islice(self._law.pmfs(), count, None))

        return resumable(after)

    def quantile(self, p: Number) -> Quantile:
        """Return the least n with cdf(n) >= p, as an int of any size, or math.inf."""
        return self.certified.quantile(p)

    @property
    def median(self) -> Quantile:
        """The least n with cdf(n) >= 1/2, or math.inf."""
        return self.certified.median

    @property
    def mean(self) -> V | float:
        """The mean; math.inf if the wait may never end."""
        return math.inf if self._law.may_not_end() else self._answer(self._law.mean())

    @property
    def variance(self) -> V | float:
        """The variance; math.inf if the wait may never end."""
        return math.inf if self._law.may_not_end() else self._answer(self._law.variance())

    @property
    def never(self) -> V:
        """The chance that the wait never ends."""
        return self._answer(self._law.never())

    @property
    def certified(self) -> Certified:
        """The same answers as Reals, for sizes at which the fraction is too long."""
        return Certified(self._law)

    def pgf(self) -> Expression:
        """Return the sum of pmf(n) * z**n, as a sympy expression in Symbol("z")."""
        import sympy

        return self._law.pgf(sympy.Symbol("z"))

    def closed_form(self) -> Expression:
        """Return cdf(n) as a sympy expression in Symbol("n"); .subs(n, 50).doit() is exact."""
        import sympy

        from exactdice.waiting.closed_form import complement, listed

        n = sympy.Symbol("n")
        try:
            return complement(self._law.recurrence(), n)
        except IrrationalChance:
            if self._law.last() is None:
                raise
            return listed(self._law, n)

    def tail(self) -> tuple[Real, Real]:
        """Return (constant, rate), for which sf(n) / (constant * rate**n) tends to 1."""
        if self._law.may_not_end():
            raise DiceError(
                "no single root dominates a decaying tail: the wait may never end, so sf(n) tends "
                f"to {brief(self.never)}"
            )
        if self._law.last() is not None:
            raise DiceError("no single root dominates: the tail is 0 from some place on")
        return dominant_term(self._law.recurrence())

    def capped(self, n: Number) -> "WaitingTime[V]":
        """Return min(T, n)."""
        cap = whole(n, "the cap")
        law = capped(counting_law(self), cap)
        return WaitingTime(law, f"{self._name}.capped({brief(cap)})", self._unit)

    def __add__(self, other: "WaitingTime[Any] | int") -> "WaitingTime[V]":
        """Return the sum with an independent wait, or with a whole number."""
        law: Law
        if isinstance(other, WaitingTime):
            law, name = added(counting_law(self), counting_law(other)), other._name
        elif is_number(other):
            shift = whole(other, "the number that is added to a wait")
            law, name = LatticeLaw(self._law, shift, 1), brief(shift)
        else:
            return NotImplemented
        return WaitingTime(law, f"{self._name} + {name}", self._unit)

    __radd__ = __add__

    def plot(self, ax: Axes | None = None, *, label: str | None = None, kind: str = "pmf") -> Axes:
        """Draw the pmf, cdf or sf on the current matplotlib Axes, or on `ax`, and return it."""
        return plot_range.plot(self._law, ax, self._unit, self._name, label, kind)

    def __repr__(self) -> str:
        return self._name if type(self) is not WaitingTime else f"<WaitingTime: {self._name}>"

    def _repr_html_(self) -> str:
        return plot_range.table(self._law, self._unit, self._name)


def law_of(wait: WaitingTime[Any]) -> Law:
    """Return the mathematics behind a waiting time."""
    return wait._law


def counting_law(wait: WaitingTime[Any]) -> Law:
    """Return the law of a wait that is to be combined with others."""
    if not wait._law.is_count:
        raise DiceError(f"this needs whole values that are not negative, unlike {wait._name}")
    return wait._law


@stored_as("sum over roots")
def _sum_over_roots(*arguments: Exact) -> Exact:
    from exactdice.waiting.closed_form import SumOverRoots

    return SumOverRoots(*arguments)


@stored_as("closed form")
def _closed_form(*terms: Exact) -> Exact:
    from exactdice.waiting.closed_form import ClosedForm

    return ClosedForm(*terms)
