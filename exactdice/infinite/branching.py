"""Generations until a population dies out."""

import math
import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import gmpy2
from flint import arb, arb_mat
from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.components import components
from exactdice.arith.convert import to_ball
from exactdice.arith.inputs import whole
from exactdice.arith.lazy import lazy
from exactdice.arith.pade import rational_function
from exactdice.arith.precision import is_below, precision
from exactdice.arith.progress import progress
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.sums import power
from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.die import Chances, Die, DieLike, is_symbolic, weights
from exactdice.errors import DiceError
from exactdice.games import offspring_of
from exactdice.infinite.fixed_point import Brood, Extinction, generating
from exactdice.reals import Real, computed, plainest
from exactdice.storing import stored_as
from exactdice.tuning import TUNING
from exactdice.until.shared import Process, title
from exactdice.waiting import SeriesLaw, TailSumLaw, ball_tail_sum, exact_sf

_FEW_LINES = 6  # founders times kinds, up to which the recurrence is found at once
_SUBJECT = "following the generations"


def extinct(offspring: DieLike | Callable[[Any], DieLike], start: Any = 1) -> "Branching":
    """Count the generations until nobody is left; the outcome is None.

    `offspring` is a die over numbers of children, and `start` a number. For several kinds, it is a
    function from the kind to a die over tuples of kinds, and `start` is such a tuple.

    >>> extinct([0, 1, 2, 3]).outcomes[None] == Real("sqrt(2) - 1")
    True
    """
    if not callable(offspring):
        dice = [
            Die(offspring),
            start if isinstance(start, Die) else Die([whole(start, "the start")]),
        ]
        brood, first = (
            [
                (p, ((0, n),) * (n > 0))
                for face, p in _chances(die)
                for n in [whole(face, "a number of children")]
            ]
            for die in dice
        )
        shown = start if isinstance(start, Die) else max(dice[1])
        return Branching(BranchingLaw([brood], first), title("extinct", dice[0], start=shown))
    founders = (start if isinstance(start, Die) else Die([_family(start)])).map(_family)
    by_kind = offspring_of(offspring, (kind for family in founders for kind in family))
    places = {kind: place for place, kind in enumerate(by_kind)}
    *broods, first = (
        [
            (p, tuple(Counter(map(places.__getitem__, family)).items()))
            for family, p in _chances(die)
        ]
        for die in (*by_kind.values(), founders)
    )
    name = f"until.extinct({getattr(offspring, '__name__', 'offspring')}, start={brief(start)})"
    return Branching(BranchingLaw(broods, first), name)


def _family(start: Any) -> tuple[Hashable, ...]:
    return tuple(start) if isinstance(start, tuple | list | set | frozenset) else (start,)


def _chances(die: Die) -> Iterable[tuple[Any, mpq]]:
    if is_symbolic(die):
        raise DiceError("extinction needs numbers as weights, since the mean offspring decides")
    return ((face, mpq(die[face])) for face in weights(die))


@stored_as("branching law")
class BranchingLaw(TailSumLaw):
    """cdf(n) is the start's pgf at f(f(...f(0))), with the offspring's f n times."""

    def __init__(self, broods: Sequence[Brood], start: Brood) -> None:
        self._broods, self._start, self._process = broods, start, Extinction(broods)
        self._followed: dict[int, tuple[list[Any], list[Any]]] = {}
        self._lock = threading.RLock()
        self._sizes = [max(sum(n for _, n in family) for _, family in b) for b in (*broods, start)]

    def _recipe(self) -> tuple[Any, ...]:
        return BranchingLaw, self._broods, self._start

    @property
    def has_long_tail(self) -> bool:  # type: ignore[override]
        """Whether the population is critical."""
        return self._process.is_critical

    @stored_as("ball of extinction")
    def _ball(self, bits: int) -> arb:
        start = [(to_ball(p), family) for p, family in self._start]
        return arb(generating(start, self._process.balls(bits)))

    @stored_as("extinction")
    def _rational(self) -> mpq:
        return mpq(generating(self._start, self._process.rational()))

    @lazy
    def chance(self) -> Exact:
        """The chance of extinction."""
        known = self._process.known
        if all(
            any(known.get(k) == 0 for k, _ in f) or all(k in known for k, _ in f)
            for _, f in self._start
        ):
            return mpq(generating(self._start, [known.get(k, 0) for k in range(len(self._broods))]))
        if (exact := self._process.algebraic()) is None:
            return computed(BranchingLaw._ball, self, exact=BranchingLaw._rational)
        return plainest(Real(generating(self._start, exact)))

    def never(self) -> Exact:
        return 1 - self.chance

    def may_not_end(self) -> bool:
        return any(self._process.known.get(k) != 1 for _, family in self._start for k, _ in family)

    @lazy
    def _last(self) -> int | None:
        """The most generations of a family that dies out, if there is a most."""
        known = self._process.known
        children = [
            {
                k
                for _, family in brood
                if all(known.get(k) != 0 for k, _ in family)
                for k, _ in family
            }
            for brood in (*self._broods, self._start)
        ]
        depths: dict[int, float] = {}
        for part in reversed(components(children)):
            for kind in part:  # on a cycle, some child has no depth yet
                depths[kind] = 1 + max((depths.get(k, math.inf) for k in children[kind]), default=0)
        return None if (depth := depths[len(self._broods)]) == math.inf else int(depth) - 1

    def last(self) -> int | None:
        return self._last

    def _follow(self, n: int, bits: int) -> tuple[list[Any], list[Any]]:
        """Return each kind's chance to be gone by generation n or later, and all the cdf so far."""
        broods = [*self._broods, self._start]
        if bits:
            broods = [[(to_ball(p), family) for p, family in brood] for brood in broods]
        limits.TERMS.check(n * (1 + sum(map(len, broods)) // 8 + bits // 512), _SUBJECT)
        with self._lock:
            gone: list[Any] = [arb(0) if bits else mpq(0)] * len(self._broods)
            gone, cdfs = self._followed.pop(bits, (gone, [generating(broods[-1], gone)]))
            for k in progress(range(len(cdfs), n + 1), "breeding", n):
                if not bits:
                    self._check_length(gone, n - k + 1, len(cdfs))
                gone = [generating(brood, gone) for brood in broods[:-1]]
                cdfs.append(generating(broods[-1], gone))
            self._followed[bits] = gone, cdfs
        return gone, cdfs

    def _check_length(self, gone: list[mpq], more: int, done: int) -> None:
        """Refuse before the next generation. With one kind, each multiplies the length alike."""
        digits = max((x.denominator.num_digits() - 1 for x in gone), default=0) * max(
            1, self._sizes[-1]
        )
        digits *= max(self._sizes[:-1], default=1) ** (min(more, 64) if len(gone) == 1 else 1)
        limits.FRACTION.check(digits, "the exact fraction", limits.USE_CERTIFIED)
        limits.MEMORY.check(
            digits * (len(gone) + done) * 2, "the exact fraction", limits.USE_CERTIFIED
        )

    def sf(self, n: int) -> mpq:
        if self._last is not None:
            return self._followed_sf(min(n, self._last))
        if series := self._series_for(n):
            return mpq(series.sf(n))
        return self._followed_sf(n)

    def _series_for(self, n: int) -> SeriesLaw | None:
        """Return the recurrence, if it is a quicker way to generation n than following."""
        if n > TUNING.direct_terms and self._sizes[-1] * len(self._broods) <= _FEW_LINES:
            return self._series
        return None

    def _followed_sf(self, n: int) -> mpq:
        return 1 - mpq(self._follow(n, 0)[1][n])

    @property
    def _is_linear(self) -> bool:
        """Whether nobody has two children. Then each line of descent is a Markov chain."""
        return max(self._sizes[:-1], default=0) <= 1

    def _gone_by_squaring(self, n: int) -> list[arb]:
        """Return each kind's chance to be gone by generation n, if the process is linear."""
        nobody = len(self._broods)
        matrix = arb_mat(nobody + 1, nobody + 1)
        matrix[nobody, nobody] = 1
        for kind, brood in enumerate(self._broods):
            for chance, family in brood:
                child = family[0][0] if family else nobody
                matrix[kind, child] += to_ball(chance)
        far = power(arb_mat.__mul__, matrix, n)
        return [far[kind, nobody] for kind in range(nobody)]

    @stored_as("ball of a branching tail")
    def _ball_sf(self, n: int, bits: int) -> arb:
        bits = max(128, 1 << (bits - 1).bit_length())
        squaring = len(self._broods) ** 2 * n.bit_length()  # its cost, in generations
        if self._is_linear and squaring < n:
            limits.TERMS.check(squaring * len(self._broods) // 8 * (1 + bits // 512), _SUBJECT)
            with precision(bits + 2 * n.bit_length()):
                start = [(to_ball(p), family) for p, family in self._start]
                return 1 - arb(generating(start, self._gone_by_squaring(n)))
        with precision(bits):
            return 1 - arb(self._follow(n, bits)[1][n])

    def certified_sf(self, n: int) -> Real:
        if self._last is not None or n < 2:
            return Real(self.sf(n))
        if series := self._series_for(n):
            return series.certified_sf(n)
        return computed(BranchingLaw._ball_sf, self, n, exact=exact_sf)

    def earliest(self, p: mpq) -> int:
        """The last generation has a member without children, which bounds each pmf(n)."""
        childless = max(
            sum(q for q, family in brood if not family) for brood in self._broods or [()]
        )
        if not childless:
            return 0
        return max(0, int((p - 1 + self.sf(0)) // childless))

    @lazy
    def _series(self) -> SeriesLaw | None:
        """The law with its recurrence, if nobody has two children."""
        order = math.comb(len(self._broods) + self._sizes[-1], len(self._broods)) + 1
        if not self._is_linear or order > TUNING.recurrent_families:
            return None
        ratio = (
            gmpy2.lcm(*(p.denominator for brood in self._broods for p, _ in brood))
            ** self._sizes[-1]
        )
        scale = gmpy2.lcm(*(p.denominator for p, _ in self._start))
        terms = [int(self._followed_sf(n) * scale * mpz(ratio) ** n) for n in range(2 * order)]
        return SeriesLaw(Recurrence(*rational_function(terms, ratio), scale, ratio))

    def recurrence(self) -> Recurrence:
        return self._series.recurrence() if self._series else super().recurrence()

    def tail_sum(self, slope: int) -> Exact:
        if self._last is not None:
            return sum(((slope * n + 1) * self.sf(n) for n in range(self._last)), mpq(0))
        if self._series:
            return self._series.recurrence().weighted(slope, 1).total()
        return computed(ball_tail_sum, self, slope)

    def ball_tail_sum(self, slope: int, bits: int) -> arb:
        """Add the terms.

        With the means M and v = 1 + M v, survival falls by 1 - 1/max(v) or faster.
        """
        kinds = range(len(self._broods))
        v = to_ball(
            max(row[0] for row in self._process.solved(kinds, [[mpq(1)] for _ in kinds]) or ())
        )
        n, own = 16, 2 << bits.bit_length()
        limits.TERMS.check(
            int(float(v.min(10**18))) * bits // 2, "the mean of a nearly critical population"
        )
        with precision(own):
            while True:
                gone, cdfs = self._follow(n, own)
                n, alive = len(cdfs) - 1, max((1 - x).abs_upper() for x in gone)
                if is_below(rest := self._sizes[-1] * alive * v * v * (slope * (n + v) + 1), -bits):
                    head = sum(((slope * k + 1) * (1 - cdfs[k]) for k in range(n)), arb(0))
                    return head + arb(0, rest.abs_upper())
                n += n // 2

    def mean(self) -> Exact:
        return math.inf if self._process.is_critical else super().mean()

    def variance(self) -> Exact:
        return math.inf if self._process.is_critical else super().variance()

    def certified_mean(self) -> Exact:
        return math.inf if self._process.is_critical else Real(self.mean())

    def certified_variance(self) -> Exact:
        return math.inf if self._process.is_critical else Real(self.variance())


@stored_as("branching")
class Branching(Process[BranchingLaw]):
    """A population in which each member has children by the same die, and then dies."""

    _unit = "generations"

    @property
    def outcomes(self) -> Chances[Any]:
        """The chance of the outcome None, which is extinction. It is a Die if that is sure."""
        chance = self._law.chance
        if not self._law.may_not_end():
            return Die([None])
        return Chances({None: chance} if isinstance(chance, Real) or chance else {})
