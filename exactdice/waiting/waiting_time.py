"""The public class of waiting times. It checks arguments, and leaves the mathematics to a Law."""

import itertools
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Generic, cast

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import public
from exactdice.arith.inputs import Number, is_number, rational, whole
from exactdice.arith.resumable import resumable
from exactdice.arith.sampling import Source, drawn, source_of
from exactdice.arith.text import brief
from exactdice.arith.types import Expression, Rational
from exactdice.display import Axes
from exactdice.errors import DiceError, IrrationalChance
from exactdice.reals import Real
from exactdice.storing import Stored, named, stored_as
from exactdice.waiting import listing, plot_range
from exactdice.waiting.arithmetic import added, multiplied
from exactdice.waiting.capped import capped
from exactdice.waiting.certified import Certified
from exactdice.waiting.dominant_root import dominant_term
from exactdice.waiting.inversion import Sampler
from exactdice.waiting.lattice import LatticeLaw, plain_point
from exactdice.waiting.law import Law, Moment, Quantile, at_least, checked_value
from exactdice.waiting.residues import remainder_chances

# The type of the answers.
if TYPE_CHECKING:
    from typing_extensions import TypeVar

    V = TypeVar("V", covariant=True, default=Rational)
else:
    from typing import TypeVar

    V = TypeVar("V", covariant=True)

_TABLE_ROWS = 300


@stored_as("wait")
class WaitingTime(Stored, Generic[V]):
    """The distribution of a wait T on 0, 1, 2, ..., which may never end.

    Puzzles and games make these. Answers are Fractions, sympy expressions where the weights have
    symbols, and Reals where they are irrational. An answer that is too long raises LimitError, and
    `certified` then gives its digits.

    Examples:
        >>> from exactdice import until
        >>> six = until.pattern([6]).duration
        >>> six.mean, six.cdf(2), six.median
        (Fraction(6, 1), Fraction(11, 36), 4)
    """

    __slots__ = ("_law", "_name", "_sampler", "_unit")
    _sampler: Sampler  # unset until it is needed
    __array_ufunc__ = None  # so that numpy's numbers leave their operators to us

    def __init__(self, law: Law, name: str, unit: str = "rolls") -> None:
        self._law = law
        self._name = name
        self._unit = unit

    def _recipe(self) -> tuple[Any, ...]:
        return WaitingTime, self._law, self._name, self._unit

    def __getstate__(self) -> object:
        """Keep the sampler out of the pickle of a user's subclass, so that it can change."""
        in_dict, in_slots = cast(tuple[object, dict[str, object]], super().__getstate__())
        in_slots.pop("_sampler", None)
        return in_dict, in_slots

    def _answer(self, value: Moment) -> V:
        return cast(V, public(value))

    def pmf(self, n: Number) -> V:
        """Return P(T = n).

        Args:
            n: A whole number from 0 on. A total, or a shifted wait, takes any rational.

        Raises:
            DiceError: If n is no such number.
            LimitError: If the fraction is too long.

        Examples:
            >>> from exactdice import until
            >>> until.pattern([6]).duration.pmf(2)
            Fraction(5, 36)
        """
        return self._answer(self._law.pmf(self._law.point(n)))

    def cdf(self, n: Number) -> V:
        """Return P(T <= n). The argument and the errors are those of `pmf`.

        Examples:
            >>> from exactdice import until
            >>> until.pattern([6]).duration.cdf(4)
            Fraction(671, 1296)
        """
        return self._answer(1 - self._law.sf(self._law.point(n)))

    def sf(self, n: Number) -> V:
        """Return P(T > n). The argument and the errors are those of `pmf`.

        Examples:
            >>> from exactdice import until
            >>> until.pattern([6]).duration.sf(4)
            Fraction(625, 1296)
        """
        return self._answer(self._law.sf(self._law.point(n)))

    def at_least(self, x: Number) -> V:
        """Return P(T >= x).

        Args:
            x: Any rational number.

        Raises:
            DiceError: If x is no such number.
            LimitError: If the fraction is too long.

        Examples:
            >>> from exactdice import Die
            >>> Die(6).exploded().at_least(8)
            Fraction(5, 36)
        """
        return self._answer(at_least(self._law, checked_value(x, "x")))

    def pmfs(self) -> Iterator[V]:
        """Return an endless iterator over P(T = 0), P(T = 1), and so on.

        Raises:
            DiceError: If this is a total with values other than 0, 1, 2, ...

        Examples:
            >>> from exactdice import until
            >>> chances = until.pattern([6]).duration.pmfs()
            >>> next(chances), next(chances), next(chances)
            (Fraction(0, 1), Fraction(1, 6), Fraction(5, 36))
        """
        self._law.pmfs()  # which refuses now, if the values are not 0, 1, 2, ...

        def after(count: int) -> Iterator[V]:
            return map(self._answer, itertools.islice(self._law.pmfs(), count, None))

        return resumable(after)

    def quantile(self, p: Number) -> Quantile:
        """Return the least n with cdf(n) >= p, as an int of any size; math.inf if there is none.

        Args:
            p: A chance from 0 to 1, such as 0.95, "95%" or "19/20".

        Raises:
            DiceError: If p is no such chance, or the weights have symbols.

        Examples:
            >>> from exactdice import until
            >>> until.pattern([6]).duration.quantile("95%")
            17
        """
        return self.certified.quantile(p)

    @property
    def median(self) -> Quantile:
        """The least n with cdf(n) >= 1/2, or math.inf.

        Examples:
            >>> from exactdice import FirstRepeat
            >>> FirstRepeat(365).median
            23
        """
        return self.certified.median

    @property
    def mean(self) -> V | float:
        """The mean; math.inf if the wait may never end.

        Examples:
            >>> from exactdice import until
            >>> until.pattern([6, 6]).duration.mean
            Fraction(42, 1)
        """
        if self._law.may_not_end():
            return math.inf
        return self._answer(self._law.mean())

    @property
    def variance(self) -> V | float:
        """The variance; math.inf if the wait may never end.

        Examples:
            >>> from exactdice import until
            >>> until.pattern([6]).duration.variance
            Fraction(30, 1)
        """
        if self._law.may_not_end():
            return math.inf
        return self._answer(self._law.variance())

    @property
    def never(self) -> V:
        """The chance that the wait never ends.

        Examples:
            >>> from exactdice import until
            >>> until.ruin(1, "inf", die={1: 2, -1: 1}).duration.never
            Fraction(1, 2)
        """
        return self._answer(self._law.never())

    @property
    def certified(self) -> Certified:
        """The same answers as Reals, for sizes at which the fraction is too long.

        Raises:
            DiceError: If the weights have symbols.

        Examples:
            >>> from exactdice import until
            >>> until.pattern([6]).duration.certified.sf(10**9).scientific(3)
            '8.96e-79181247'
        """
        return Certified(self._law)

    def pgf(self) -> Expression:
        """Return the sum of pmf(n) * z**n, as a sympy expression in Symbol("z").

        Raises:
            DiceError: If the wait has no generating function in closed form that we know of.

        Examples:
            >>> from exactdice import until
            >>> until.pattern([6]).duration.pgf()
            z/(6 - 5*z)
        """
        import sympy

        return self._law.pgf(sympy.Symbol("z"))

    def closed_form(self) -> Expression:
        """Return cdf(n) as a sympy expression in Symbol("n"); .subs(n, 50).doit() is exact.

        With symbolic weights, the formula may divide by 0 at values for which two of its roots
        meet, or one is 0. Wherever it has a value, that is right.

        Raises:
            DiceError: If the generating function is not rational, or a weight has the symbol n.
            LimitError: If the formula has too many roots or terms.

        Examples:
            >>> from exactdice import until
            >>> until.pattern([6]).duration.closed_form()
            1 - (5/6)**n
        """
        import sympy

        from exactdice.waiting.closed_form import complement, listed, symbolic_cdf

        n = sympy.Symbol("n")
        if self._law.is_symbolic:
            return symbolic_cdf(self._law, n)
        try:
            return complement(self._law.recurrence(), n)
        except IrrationalChance:
            if self._law.last() is None:
                raise
            return listed(self._law, n)

    def tail(self) -> tuple[Real, Real]:
        """Return (constant, rate), for which sf(n) / (constant * rate**n) tends to 1.

        Raises:
            DiceError: If there are none. The message says why.

        Examples:
            >>> from exactdice import until
            >>> until.pattern([6]).duration.tail()
            (Real('1'), Real('5/6'))
        """
        if self._law.may_not_end():
            raise DiceError(
                "no single root dominates a decaying tail: the wait may never end, so sf(n) tends "
                f"to {brief(self.never)}"
            )
        if self._law.last() is not None:
            raise DiceError("no single root dominates: the tail is 0 from some place on")
        return dominant_term(self._law.recurrence())

    def mod(self, m: Number) -> Any:
        """Return the chances of T % m: a Die, or Chances if the wait may never end.

        Of m players who roll in turn, the first ends the game if the remainder is 1.

        Args:
            m: A whole number from 1 on.

        Raises:
            DiceError: If m is no such number.
            LimitError: If the fractions are too long, or do not exist. `certified` has the digits.

        Examples:
            >>> from exactdice import until
            >>> until.pattern([6]).duration.mod(3)[1]
            Fraction(36, 91)
        """
        chances = remainder_chances(self._law, whole(m, "the modulus", 1))
        if self._law.may_not_end():
            return named("chances")(chances, 1)
        return named("die")(chances)  # dice lie a layer above, so they are found by name

    def table(self, rows: Number | None = None) -> str:
        """Return the chances as text: each value's fraction, percentage and "at least", cut off.

        The values before and after those that are listed have a row each.

        Args:
            rows: So many of the least values are listed. The default is up to 300 of those where
                the chance lies.

        Raises:
            DiceError: If rows is no whole number from 1 on.

        Examples:
            >>> from exactdice import until
            >>> print(until.pattern("H", die="H,T").duration.table(2))
            rolls        chance  percent  at least
            1            1/2     50%      100%
            2            1/4     25%      50%
            more than 2  1/4     25%
        """
        if rows is None:
            values = plot_range.likely_values(self._law, _TABLE_ROWS)
        else:
            count = whole(rows, "the number of rows", 1)
            limits.ROWS.check(count, "the table")
            values = plot_range.first_values(self._law, count)
        return listing.table(self._law, values, self._unit)

    def sample(self, rng: Source = None, size: int | None = None) -> Any:
        """Return a random value, without any bias. It is math.inf where the wait does not end.

        Args:
            rng: A random.Random, the module random, or a numpy Generator. The default is the
                system's source.
            size: If given, the answer is a list of so many values.

        Raises:
            DiceError: If rng is none of those, or the weights have symbols.

        Examples:
            >>> import random
            >>> from exactdice import Die
            >>> Die(6).exploded().sample(random.Random(1), size=3)
            [4, 5, 1]
        """
        if not hasattr(self, "_sampler"):
            self._sampler = Sampler(self._law)
        if size is None:
            return self._sampler.draw(source_of(rng))
        return drawn(self._sampler.draw, rng, size)

    def capped(self, n: Number) -> "WaitingTime[V]":
        """Return min(T, n). It has finitely many values, so `Die` takes it.

        Args:
            n: A whole number from 0 on. A total, or a shifted wait, takes any rational.

        Raises:
            DiceError: If n is no such number.

        Examples:
            >>> from exactdice import until
            >>> until.pattern([6]).duration.capped(2).mean
            Fraction(11, 6)
        """
        if self._law.is_total:
            cap = plain_point(checked_value(n, "the cap"))
        else:
            cap = whole(n, "the cap")
        name = f"{_bracketed(self._name)}.capped({brief(cap)})"
        return WaitingTime(capped(self._law, cap), name, self._unit)

    # The operators. Those with a die on one side are the die's.

    def __add__(self, other: "WaitingTime[Rational | Real] | Number") -> "WaitingTime[V]":
        """Return the sum with an independent wait, a die or a rational number.

        Examples:
            >>> from exactdice import Die, until
            >>> six = until.pattern([6]).duration
            >>> (six + six + 1).mean, (2 * six - Die(4)).mean
            (Fraction(13, 1), Fraction(19, 2))
        """
        law: Law
        if isinstance(other, WaitingTime):
            law = added(self._law, other._law)
            name = other._name
        elif is_number(other):
            shift = checked_value(other, "the number that is added to a wait")
            law = LatticeLaw(self._law, shift, 1)
            name = brief(shift)
        else:
            return NotImplemented
        if name.startswith("-"):
            return WaitingTime(law, f"{self._name} - {name[1:]}", self._unit)
        return WaitingTime(law, f"{self._name} + {name}", self._unit)

    __radd__ = __add__

    def __sub__(self, other: "WaitingTime[Rational | Real] | Number") -> "WaitingTime[V]":
        if isinstance(other, WaitingTime):
            return self + -other
        if is_number(other):
            return self + -rational(other, "the number that is taken from a wait")
        return NotImplemented

    def __rsub__(self, other: Number) -> "WaitingTime[V]":
        if not is_number(other):
            return NotImplemented
        return -self + other

    def __neg__(self) -> "WaitingTime[V]":
        law = multiplied(self._law, mpq(-1))
        return WaitingTime(law, f"-{_bracketed(self._name)}", self._unit)

    def __mul__(self, other: Number) -> "WaitingTime[V]":
        """Return one wait times a rational number. That is not the sum of so many waits."""
        if not is_number(other):
            return NotImplemented
        factor = checked_value(other, "the factor of a wait")
        name = f"{brief(factor)} * {_bracketed(self._name)}"
        return WaitingTime(multiplied(self._law, factor), name, self._unit)

    __rmul__ = __mul__

    def plot(self, ax: Axes | None = None, *, label: str | None = None, kind: str = "pmf") -> Axes:
        """Draw the distribution, and return the Axes. Plots on the same Axes overlay.

        Args:
            ax: The matplotlib Axes; by default, the current ones.
            label: The name in the legend.
            kind: "pmf", "cdf", "sf" or "at-least".

        Raises:
            DiceError: If the kind is another, or the weights have symbols.

        Examples:
            >>> from matplotlib.figure import Figure
            >>> from exactdice import until
            >>> until.run(2).duration.plot(Figure().subplots()).get_xlabel()
            'rolls'
        """
        return plot_range.plot(self._law, ax, self._unit, self._name, label, kind)

    def __repr__(self) -> str:
        if type(self) is WaitingTime:
            return f"<WaitingTime: {self._name}>"
        return self._name  # which is the call that made this Snake or FirstRepeat

    def _repr_html_(self) -> str:
        return plot_range.table(self._law, self._unit, self._name)


def _bracketed(name: str) -> str:
    """Return the name of a wait, in brackets if it may be a sum or a product."""
    if name.startswith("-") or any(sign in name for sign in (" + ", " - ", " * ")):
        return f"({name})"
    return name


def law_of(wait: WaitingTime[object]) -> Law:
    """Return the mathematics behind a waiting time."""
    return wait._law


def counting_law(wait: WaitingTime[object]) -> Law:
    """Return the law of a wait that is to be combined with others."""
    if not wait._law.is_count:
        raise DiceError(f"this needs whole values that are not negative, unlike {wait._name}")
    return wait._law


# The two expressions of closed forms have their stored names here, so that sympy is imported late.


@stored_as("sum over roots")
def _sum_over_roots(*arguments: Any) -> Expression:
    from exactdice.waiting.sum_over_roots import SumOverRoots

    return SumOverRoots(*arguments)


@stored_as("closed form")
def _closed_form(*terms: Expression) -> Expression:
    from exactdice.waiting.sum_over_roots import ClosedForm

    return ClosedForm(*terms)
