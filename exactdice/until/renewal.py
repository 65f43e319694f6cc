"""The rolls until a running total reaches a goal, when no face is negative: a renewal process.

The total never falls, so the wait lasts past n just if the sum of n rolls is below the goal:

    sf(n) = P(X(1) + ... + X(n) < goal).

That is a sum of the first coefficients of f(x)**n, where f is the die's generating polynomial. By
J. C. P. Miller's recurrence, each coefficient c(k) of that power follows from the few before it:

    k f(0) c(k) = the sum of (n j + j - k) f(j) c(k - j) over j from 1 on.
"""

import math
from collections import deque
from collections.abc import Callable

from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.progress import progress
from exactdice.arith.search import least
from exactdice.die import Die, total_weight, weights
from exactdice.games import Call, ReadyLaw
from exactdice.infinite import Amount, common_unit
from exactdice.reals import Real
from exactdice.waiting import Law, Quantile, as_ratio


class RenewalLaw(ReadyLaw):
    """Its tail comes from a power of the die. All else comes from make(), the Markov chain.

    Faces and goal are counted in the largest unit of which every face is a multiple.
    """

    def __init__(self, call: Call, goal: Amount, die: Die, make: Callable[[], Law]) -> None:
        super().__init__(call, make)
        self._die = die
        self._unit = common_unit(die)
        self._goal = mpq(goal) / self._unit
        self._total = int(total_weight(die))
        self._lowest = int(min(die) / self._unit)
        self._terms = sorted(  # the (j, f(j)) that are not 0, with the lowest face at j = 0
            (int(face / self._unit) - self._lowest, int(weight))
            for face, weight in weights(die).items()
        )
        self._degree, _ = self._terms[-1]

    def _coefficients(self, n: int) -> int:
        """Return how many coefficients of the n-th power lie below the goal."""
        return min(int(math.ceil(self._goal)) - n * self._lowest, n * self._degree + 1)

    def _steps(self, n: int) -> int:
        digits = limits.digits_in_power(self._total, n)
        return limits.steps(self._coefficients(n) * len(self._terms), digits) + digits

    def _is_quick(self, n: int) -> bool:
        return self._steps(n) <= limits.STEPS.most // 50

    def sf(self, n: int) -> mpq:
        count = self._coefficients(n)
        if count <= 0:
            return mpq(0)
        limits.check_fraction(self._total, n)
        limits.STEPS.check(self._steps(n), "the exact fraction", limits.USE_CERTIFIED)
        (_, constant), *others = self._terms
        recent = deque([mpz(constant) ** n], maxlen=self._degree + 1)
        below = recent[0]
        for k in progress(range(1, count), "adding", count):
            terms = [(n * j + j - k) * weight * recent[-j] for j, weight in others if j <= k]
            recent.append(sum(terms, mpz(0)) // (k * constant))
            below += recent[-1]
        return mpq(below, mpz(self._total) ** n)

    def pmf(self, n: int) -> mpq:
        if n == 0:
            return 1 - self.sf(0)
        return self.sf(n - 1) - self.sf(n)

    def certified_sf(self, n: int) -> Real:
        if self._is_quick(n):
            return Real(self.sf(n))
        return super().certified_sf(n)

    def quantile(self, p: mpq) -> Quantile:
        """Search on exact tails, outwards from a guess. By symmetry, medians are often ties."""
        guess = self._normal_guess(p)
        if guess is None or not self._is_quick(2 * guess // 3):
            return super().quantile(p)

        def is_reached(n: int) -> bool:
            return self.sf(n) <= 1 - p

        back = least(lambda k: k >= guess or not is_reached(guess - k))
        if back == 0:
            return least(is_reached, guess + 1)
        return guess - back + 1

    def _normal_guess(self, p: mpq) -> int | None:
        """Return where the central limit theorem puts the quantile, if floats can tell.

        That is the n with n * mean - z * deviation * sqrt(n) = goal, for the normal quantile z.
        """
        from statistics import NormalDist

        if max(self._die) > self._unit * 2**64:  # its variance may be no float
            return None
        mean = float(as_ratio(self._die.mean) / self._unit)
        deviation = math.sqrt(as_ratio(self._die.variance) / self._unit**2)
        if not (1e-12 < p < 1 - 1e-12 and mean > 1e-3):
            return None
        shift = NormalDist().inv_cdf(float(p)) * deviation
        root = (shift + math.sqrt(shift**2 + 4 * mean * float(self._goal))) / (2 * mean)
        return int(root**2)
