"""The generations until a Galton–Watson process dies out.

Let f be the generating function of the offspring, and g that of the founders. A member's line is
gone by generation n + 1 just if each child's is gone by n. So

    cdf(n) = g(f(f(...f(0)))),    with f taken n times.

Each f multiplies the length of the fractions, so far generations are followed in balls. If nobody
has two children, f is linear. Then a far generation is a power of a matrix, and the tail obeys a
linear recurrence.
"""

import math
import threading
from collections.abc import Sequence
from typing import Any

import gmpy2
from flint import arb, arb_mat
from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.components import components
from exactdice.arith.convert import to_ball
from exactdice.arith.lazy import lazy
from exactdice.arith.pade import rational_function
from exactdice.arith.precision import cached_precision, is_below, precision
from exactdice.arith.progress import progress
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.sums import power
from exactdice.infinite.fixed_point import Extinction, family_size
from exactdice.infinite.newton import Brood, Family, generating, in_balls
from exactdice.reals import Real, computed, plainest
from exactdice.storing import stored_as
from exactdice.tuning import TUNING
from exactdice.waiting import (
    Chance,
    Moment,
    SeriesLaw,
    TailSumLaw,
    as_certified,
    ball_tail_sum,
    exact_sf,
)

_SUBJECT = "following the generations"
_FEW_LINES = 6  # founders times kinds, up to which the recurrence is found at once
_FEWEST_BITS = 128


@stored_as("branching law")
class BranchingLaw(TailSumLaw):
    """Kind i has the brood broods[i], and the founders are a family of the brood `start`."""

    def __init__(self, broods: Sequence[Brood], start: Brood) -> None:
        self._broods = broods
        self._start = start
        self._extinction = Extinction(broods)
        self._most_children = max(map(_largest_family, broods), default=0)
        self._most_founders = _largest_family(start)
        # What is followed so far: each kind's chance to be gone by then, and every cdf until then.
        self._exact_generations: dict[None, tuple[list[mpq], list[mpq]]] = {}
        self._ball_generations: dict[int, tuple[list[arb], list[arb]]] = {}
        self._lock = threading.RLock()

    def _recipe(self) -> tuple[Any, ...]:
        return BranchingLaw, self._broods, self._start

    @property
    def has_long_tail(self) -> bool:  # type: ignore[override]  # it is never set
        """Whether the population is critical."""
        return self._extinction.is_critical

    # Whether it dies out

    @lazy
    def extinction_chance(self) -> Chance:
        """The chance that it dies out."""
        known = self._extinction.known
        if all(self._is_settled(family) for _, family in self._start):
            chances = [mpq(known.get(kind, 0)) for kind in range(len(self._broods))]
            return generating(self._start, chances)
        roots = self._extinction.algebraic()
        if roots is None:
            return computed(BranchingLaw._ball, self, exact=BranchingLaw._rational)
        start = [(Real(chance), family) for chance, family in self._start]
        return plainest(generating(start, roots))

    def _is_settled(self, family: Family) -> bool:
        """Tell whether the chance that all of a family's lines die out is known to be 0 or 1."""
        chances = [self._extinction.known.get(kind) for kind, _ in family]
        return 0 in chances or None not in chances

    @stored_as("ball of extinction")
    def _ball(self, bits: int) -> arb:
        return generating(in_balls(self._start), self._extinction.balls(bits))

    @stored_as("extinction")
    def _rational(self) -> mpq:
        return generating(self._start, self._extinction.rational())

    def never(self) -> Chance:
        return 1 - self.extinction_chance

    def may_not_end(self) -> bool:
        founders = {kind for _, family in self._start for kind, _ in family}
        return any(self._extinction.known.get(kind) != 1 for kind in founders)

    def last(self) -> int | None:
        return self._last

    @lazy
    def _last(self) -> int | None:
        """The most generations of a family tree that dies out, if there is a most."""
        children = [self._mortal_children(brood) for brood in (*self._broods, self._start)]
        depths: dict[int, float] = {}
        for component in reversed(components(children)):
            for kind in component:  # on a cycle, some child has no depth yet
                below = [depths.get(child, math.inf) for child in children[kind]]
                depths[kind] = 1 + max(below, default=0)
        depth = depths[len(self._broods)]  # of the founders' parent, who is no generation
        if depth == math.inf:
            return None
        return int(depth) - 1

    def _mortal_children(self, brood: Brood) -> set[int]:
        """Return the kinds in those families that can die out."""
        children = set()
        for _, family in brood:
            kinds = [kind for kind, _ in family]
            if all(self._extinction.known.get(kind) != 0 for kind in kinds):
                children.update(kinds)
        return children

    # Following the generations. Each table is taken out while it grows, so that an interrupt
    # leaves nothing half done.

    def _check_generations(self, n: int, bits: int) -> None:
        families = sum(map(len, self._broods)) + len(self._start)
        limits.TERMS.check(n * (1 + families // 8 + bits // 512), _SUBJECT)

    def _exact_cdf(self, n: int) -> mpq:
        self._check_generations(n, 0)
        with self._lock:
            gone = [mpq(0)] * len(self._broods)
            gone, cdfs = self._exact_generations.pop(None, (gone, [generating(self._start, gone)]))
            for generation in progress(range(len(cdfs), n + 1), "breeding", n):
                self._check_length(gone, generation, n)
                gone = [generating(brood, gone) for brood in self._broods]
                cdfs.append(generating(self._start, gone))
            self._exact_generations[None] = gone, cdfs
        return cdfs[n]

    def _check_length(self, gone: list[mpq], generation: int, n: int) -> None:
        """Refuse before a generation whose fractions would be too long."""
        digits = max((chance.denominator.num_digits() - 1 for chance in gone), default=0)
        ahead = 1
        if len(gone) == 1:  # then each generation multiplies the length alike
            ahead = min(n - generation + 1, 64)
        digits *= max(1, self._most_founders) * self._most_children**ahead
        subject = "the exact fraction"
        limits.FRACTION.check(digits, subject, limits.USE_CERTIFIED)
        limits.MEMORY.check(digits * (len(gone) + generation) * 2, subject, limits.USE_CERTIFIED)

    def _ball_cdfs(self, n: int, bits: int) -> tuple[list[arb], list[arb]]:
        """Follow n generations or more. Return each kind's chance to be gone, and every cdf."""
        self._check_generations(n, bits)
        broods = [in_balls(brood) for brood in self._broods]
        start = in_balls(self._start)
        with self._lock:
            gone = [arb(0)] * len(broods)
            gone, cdfs = self._ball_generations.pop(bits, (gone, [generating(start, gone)]))
            for _ in progress(range(len(cdfs), n + 1), "breeding", n):
                gone = [generating(brood, gone) for brood in broods]
                cdfs.append(generating(start, gone))
            self._ball_generations[bits] = gone, cdfs
        return gone, cdfs

    # The linear case

    @property
    def _is_linear(self) -> bool:
        """Whether nobody has two children. Then each line of descent is a Markov chain."""
        return self._most_children <= 1

    def _gone_by_squaring(self, n: int) -> list[arb]:
        """Return each kind's chance to be gone by generation n."""
        nobody = len(self._broods)
        matrix = arb_mat(nobody + 1, nobody + 1)
        matrix[nobody, nobody] = 1
        for kind, brood in enumerate(self._broods):
            for chance, family in brood:
                child = nobody
                if family:
                    [(child, _)] = family
                matrix[kind, child] += to_ball(chance)
        far = power(arb_mat.__mul__, matrix, n)
        return [far[kind, nobody] for kind in range(nobody)]

    @lazy
    def _series(self) -> SeriesLaw | None:
        """The law with its recurrence, if it is linear and has few enough multisets of members."""
        kinds = len(self._broods)
        order = math.comb(kinds + self._most_founders, kinds) + 1
        if not self._is_linear or order > TUNING.recurrent_families:
            return None
        denominators = [chance.denominator for brood in self._broods for chance, _ in brood]
        ratio = gmpy2.lcm(*denominators) ** self._most_founders
        scale = gmpy2.lcm(*(chance.denominator for chance, _ in self._start))
        terms = [int((1 - self._exact_cdf(n)) * scale * mpz(ratio) ** n) for n in range(2 * order)]
        return SeriesLaw(Recurrence(*rational_function(terms, ratio), scale, ratio))

    def _series_for(self, n: int) -> SeriesLaw | None:
        """Return the recurrence, if it is a quicker way to generation n than following."""
        if n > TUNING.direct_terms and self._most_founders * len(self._broods) <= _FEW_LINES:
            return self._series
        return None

    def recurrence(self) -> Recurrence:
        if self._series is None:
            return super().recurrence()
        return self._series.recurrence()

    # The tail

    def sf(self, n: int) -> Chance:
        if self._last is not None:
            return 1 - self._exact_cdf(min(n, self._last))
        series = self._series_for(n)
        if series is None:
            return 1 - self._exact_cdf(n)
        return series.sf(n)

    @stored_as("ball of a branching tail")
    def _ball_sf(self, n: int, bits: int) -> arb:
        bits = cached_precision(bits, _FEWEST_BITS)
        kinds = len(self._broods)
        squaring = kinds**2 * n.bit_length()  # its cost, in generations
        if self._is_linear and squaring < n:
            limits.TERMS.check(squaring * kinds // 8 * (1 + bits // 512), _SUBJECT)
            with precision(bits + 2 * n.bit_length()):
                return 1 - generating(in_balls(self._start), self._gone_by_squaring(n))
        with precision(bits):
            _, cdfs = self._ball_cdfs(n, bits)
            return 1 - cdfs[n]

    def certified_sf(self, n: int) -> Real:
        if self._last is not None or n < 2:
            return Real(self.sf(n))
        series = self._series_for(n)
        if series is None:
            return computed(BranchingLaw._ball_sf, self, n, exact=exact_sf)
        return series.certified_sf(n)

    def earliest(self, p: mpq) -> int:
        """The last generation has a member without children, whose chance bounds each pmf(n)."""
        childless = mpq(0)
        for brood in self._broods:
            childless = max(childless, sum((q for q, family in brood if not family), mpq(0)))
        if childless == 0:
            return 0
        return max(0, int((p - self._exact_cdf(0)) // childless))

    # The moments

    def tail_sum(self, slope: int) -> Chance:
        if self._last is not None:
            terms = ((slope * n + 1) * (1 - self._exact_cdf(n)) for n in range(self._last))
            return sum(terms, mpq(0))
        if self._series is not None:
            return self._series.recurrence().weighted(slope, 1).total()
        return computed(ball_tail_sum, self, slope)

    def ball_tail_sum(self, slope: int, bits: int) -> arb:
        """Add the terms, until a bound on the rest is small enough.

        With the matrix M of mean children, let v = 1 + M v be the mean sizes of the family trees.
        Then each generation shrinks the chance of survival by a factor 1 - 1 / max(v) or less.
        """
        v = to_ball(self._extinction.largest_progeny())
        generations = int(float(v.min(10**18))) * bits // 2
        limits.TERMS.check(generations, "the mean of a nearly critical population")
        own_bits = 2 << bits.bit_length()
        n = 16
        with precision(own_bits):
            while True:
                gone, cdfs = self._ball_cdfs(n, own_bits)
                n = len(cdfs) - 1
                alive = max((1 - chance).abs_upper() for chance in gone)
                rest = self._most_founders * alive * v * v * (slope * (n + v) + 1)
                if is_below(rest, -bits):
                    head = sum(((slope * k + 1) * (1 - cdfs[k]) for k in range(n)), arb(0))
                    return head + arb(0, rest.abs_upper())
                n += n // 2

    def mean(self) -> Moment:
        if self._extinction.is_critical:
            return math.inf
        return super().mean()

    def variance(self) -> Moment:
        if self._extinction.is_critical:
            return math.inf
        return super().variance()

    def certified_mean(self) -> Real | float:
        return as_certified(self.mean())

    def certified_variance(self) -> Real | float:
        return as_certified(self.variance())


def _largest_family(brood: Brood) -> int:
    return max(family_size(family) for _, family in brood)
