"""The law of the number of rolls that a chain takes."""

from collections.abc import Collection

from flint import arb
from gmpy2 import mpq

from exactdice.arith import limits
from exactdice.arith.convert import Exact, to_ball, to_sympy
from exactdice.arith.lazy import lazy
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.rings import INTEGERS
from exactdice.errors import DiceError
from exactdice.games.chain import Chain
from exactdice.games.stepping import Stepper
from exactdice.reals.real import Real, computed
from exactdice.reals.sequences import real_term
from exactdice.waiting import Law

_SHORT_WORK = 10**6


class ChainLaw(Law):
    """The rolls until an end is reached; given that it is one of `kept`, unless that is None.

    With the start v, the matrix M, N = (E - M)**-1 and the column e of moves into the ends,
    pmf(n) is v M**(n-1) e. So E[T] is v N**2 e and E[T(T+1)/2] is v N**3 e. Without a
    condition N e is all ones, which saves one solution.
    """

    def __init__(self, chain: Chain, kept: Collection[int] | None = None) -> None:
        self.chain, self._kept = chain, kept
        self.is_symbolic = chain.ring is not INTEGERS

    @lazy
    def _condition(self) -> Exact:
        return self.chain.arrivals(self._kept) if self._kept else self._constant(1)

    def _constant(self, value: int) -> Exact:
        return to_sympy(value) if self.is_symbolic else mpq(value)

    @lazy
    def _never(self) -> Exact:
        traps = () if self._kept else self.chain.traps
        return self.chain.arrivals(traps) if traps else self._constant(0)

    def never(self) -> Exact:
        return self._never

    def _moment(self, order: int) -> Exact:
        if self._kept:
            return self.chain.arrivals(self._kept, order + 1) / self._condition
        return self.chain.visits(order)

    def mean(self) -> Exact:
        return self._moment(1)

    def variance(self) -> Exact:
        mean = self._moment(1)
        return 2 * self._moment(2) - mean * (mean + 1)

    @lazy
    def _stepper(self) -> Stepper:
        return Stepper(self.chain, self._kept or self.chain.ends)

    def last(self) -> int | None:
        return self._stepper.last

    @lazy
    def tail(self) -> Recurrence:
        """The sequence sf(n), for weights that are numbers."""
        return self._stepper.tail(self._condition)

    @lazy
    def _drops(self) -> Recurrence:
        return self.tail.drops()

    @lazy
    def _decaying(self) -> Recurrence:
        return self.tail.split_limit()[1]

    def _is_stepped(self, n: int) -> bool:
        """Tell whether stepping to n is the only way, or shorter than finding the recurrence."""
        return self.is_symbolic or self.last() is not None or n < 2 * self._stepper.order

    def sf(self, n: int) -> Exact:
        if not self._is_stepped(n):
            self._check_length(n)
            return self.tail.term(n)
        stepper, ring, last = self._stepper, self.chain.ring, self.last()
        n = n if last is None else min(n, last)
        reached = ring.quotient(stepper.reached(n), stepper.scale * ring.lift(stepper.ratio) ** n)
        return 1 - ring.exact(reached) / self._condition

    def pmf(self, n: int) -> Exact:
        if self._is_stepped(n):
            return super().pmf(n)
        self._check_length(n)
        return self._drops.term(n)

    def _check_length(self, n: int) -> None:
        """Refuse a fraction that is too long before, and not after, the recurrence is found."""
        if self._stepper.order > 100:
            limits.check_fraction(self._stepper.ratio, n)

    def _is_rounded(self, n: int) -> bool:
        """Tell whether stepping with rounded masses is much shorter than the exact ways."""
        stepper = self._stepper
        exact = stepper.work(min(n, self.last() or 2 * stepper.order))
        return exact > _SHORT_WORK and stepper.work(n, is_exact=False) < 4 * exact

    def _ball_sf(self, n: int, bits: int) -> arb:
        return 1 - self._stepper.ball(n, bits) / to_ball(self._condition)

    def real_sf(self, n: int) -> Real:
        last = self.last()
        if last is not None and n >= last:
            return Real(self.never())
        if n < self._stepper.first:
            return Real(1)
        if self._is_rounded(n):
            return computed(ChainLaw._ball_sf, self, n, exact=ChainLaw.sf)
        if self._is_stepped(n):
            return super().real_sf(n)
        return real_term(self._decaying, n) + Real(self.never())

    def real_pmf(self, n: int) -> Real:
        is_long = self._stepper.work(min(n, 2 * self._stepper.order)) > 30 * _SHORT_WORK
        if is_long and self._is_rounded(n):
            return super().real_pmf(n)  # a last resort, since a chance of 0 is then a slow tie
        return Real(self.pmf(n)) if self._is_stepped(n) else real_term(self._drops, n)

    def pgf(self, z: Exact) -> Exact:
        if self.is_symbolic:
            return self._symbolic_pgf(z)
        if self.last() is not None:
            return super().pgf(z)
        return self._drops.generating_function(z)

    def _symbolic_pgf(self, z: Exact) -> Exact:
        """Solve the chain in which each roll also ends the play with chance 1 - z."""
        chain = self.chain
        if any(z in to_sympy(w).free_symbols for row in chain.weights for w in row.values()):
            raise DiceError("the generating function is in z, so give the weights another symbol")
        lost = len(chain.weights)
        rows = [
            {**{j: w * z for j, w in row.items()}, lost: total * (1 - z)} if row else row
            for row, total in zip(chain.weights, chain.sums, strict=True)
        ]
        sums = [*map(to_sympy, chain.sums), 1]
        damped = Chain([*rows, {}], sums, chain.start, {**chain.ends, lost: None})
        return (damped.arrivals(self._kept or chain.ends) / self._condition).cancel()
