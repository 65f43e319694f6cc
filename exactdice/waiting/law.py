"""What a puzzle must work out to become a WaitingTime."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator

from gmpy2 import mpq

from exactdice.arith import limits
from exactdice.arith.convert import Exact, to_sympy
from exactdice.arith.lazy import Forgetful
from exactdice.errors import DiceError
from exactdice.reals import Real


class Law(Forgetful, ABC):
    """The mathematics of a waiting time T. Its arguments are already checked.

    The `real_` methods should be overridden wherever a fraction can grow too long.
    """

    is_symbolic = False

    @abstractmethod
    def sf(self, n: int) -> Exact:
        """Return P(T > n)."""

    @abstractmethod
    def mean(self) -> Exact:
        """Return E[T], for a T that surely ends."""

    @abstractmethod
    def variance(self) -> Exact:
        """Return the variance of a T that surely ends."""

    @abstractmethod
    def last(self) -> int | None:
        """Return the least n with sf(n) == never(), or None if sf only tends to it."""

    def check_numeric(self) -> None:
        """Raise DiceError if the weights have symbols."""
        if self.is_symbolic:
            raise DiceError("this needs numbers, but the weights have symbols; substitute them")

    def never(self) -> Exact:
        """Return the chance that T is infinite."""
        return mpq(0)

    def earliest(self, p: mpq) -> int:
        """Return a lower bound on the quantile, from which its search starts."""
        return 0

    def pmf(self, n: int) -> Exact:
        """Return P(T = n)."""
        return (self.sf(n - 1) if n else 1) - self.sf(n)

    def pmfs(self) -> Iterator[Exact]:
        """Yield P(T = 0), P(T = 1), and so on."""
        tails = itertools.chain([1], map(self.sf, itertools.count()))
        return (before - after for before, after in itertools.pairwise(tails))

    def pgf(self, z: Exact) -> Exact:
        """Return the sum of pmf(n) * z**n. This default serves a T with a last value."""
        import sympy

        count = (self.last() or 0) + 1
        limits.DEGREE.check(count, "the generating function")
        chances = itertools.islice(self.pmfs(), count)
        return sympy.Add(*(to_sympy(chance) * z**n for n, chance in enumerate(chances)))

    def real_sf(self, n: int) -> Real:
        """Return sf(n) as a Real."""
        return Real(self.sf(n))

    def real_pmf(self, n: int) -> Real:
        """Return pmf(n) as a Real."""
        return (self.real_sf(n - 1) if n else 1) - self.real_sf(n)

    def real_mean(self) -> Real:
        """Return the mean as a Real."""
        return Real(self.mean())

    def real_variance(self) -> Real:
        """Return the variance as a Real."""
        return Real(self.variance())
