"""The tail of a chain's duration: roll by roll at first, and then by its recurrence."""

import threading
from collections.abc import Collection

from gmpy2 import mpz

from exactdice.arith import limits
from exactdice.arith.convert import Exact
from exactdice.arith.lazy import lazy
from exactdice.arith.pade import rational_function
from exactdice.arith.progress import progress
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.rings import Element, Polynomials
from exactdice.games.chain import Chain

_ADVICE = "ask about fewer rolls, or describe the game with fewer states"


class Stepper:
    """Follows the play toward some goals, in whole numbers.

    The chance of having reached a goal within n rolls is reached(n) / (scale * ratio**n).
    """

    def __init__(self, chain: Chain, goals: Collection[int]) -> None:
        ring = self._ring = chain.ring
        self._goals = frozenset(goals)
        self._parts = list(chain.leading_to(goals))
        nodes = {i for part in self._parts for i in part}
        self.scale = ring.lift(sum(chain.start))
        self.ratio = ring.lcm(*{chain.sums[i]: chain.totals[i] for i in nodes}.values())
        self._rows = {
            i: [
                (j, weight * (self.ratio // chain.totals[i]))
                for j, weight in chain.rows[i].items()
                if j in nodes or j in self._goals
            ]
            for i in nodes
        }
        self._moves = sum(map(len, self._rows.values()))
        self._masses = {i: ring.lift(w) for i, w in enumerate(chain.start) if i in nodes}
        self._reached = [ring.lift(sum(w for i, w in enumerate(chain.start) if i in self._goals))]
        self._lock = threading.Lock()

    @lazy
    def _levels(self) -> list[set[object]]:
        """The kinds of part at each distance from the goals, by the longest way.

        Single nodes with the same chance of staying are one kind.
        """
        level = dict.fromkeys(self._goals, -1)
        levels: list[set[object]] = []
        for part in self._parts:
            here = 1 + max(level.get(j, -1) for i in part for j, _ in self._rows[i])
            level.update(dict.fromkeys(part, here))
            levels += [set()] * (here == len(levels))
            stays = str(dict(self._rows[part[0]]).get(part[0], ""))
            levels[here].add(stays if len(part) == 1 else tuple(part))
        return levels

    @lazy
    def order(self) -> int:
        """A bound on the order of the recurrence of the tail.

        The matrix is block triangular by level, and block diagonal within one. So its minimal
        polynomial divides the product, over the levels, of one characteristic polynomial for each
        kind. One more is for the constant that the tail tends to.
        """
        return 1 + sum(len(k) if isinstance(k, tuple) else 1 for ks in self._levels for k in ks)

    @lazy
    def last(self) -> int | None:
        """The most rolls that a play can take to reach a goal, if there is a most."""
        return len(self._levels) if all(kinds == {""} for kinds in self._levels) else None

    def reached(self, n: int) -> Element:
        """Return the numerator of the chance of having reached a goal within n rolls."""
        with self._lock:
            if n >= len(self._reached):
                self._check(n)
                for _ in progress(range(len(self._reached), n + 1), "rolling", n):
                    self._roll()
        return self._reached[n]

    def _check(self, n: int) -> None:
        if isinstance(self._ring, Polynomials):
            digits = 10 * n * self._ring.terms_in_power(n)
        else:
            digits = limits.digits_in_power(self.ratio, n)
        limits.MEMORY.check(digits * (n // 2 + len(self._rows)), "following the game", _ADVICE)
        limits.STEPS.check(
            limits.steps(self._moves * n, digits // 2), "following the game", _ADVICE
        )

    def _roll(self) -> None:
        masses: dict[int, Element] = {}
        for i, mass in self._masses.items():
            for j, weight in self._rows[i]:
                part = mass if weight == 1 else mass * weight
                masses[j] = masses[j] + part if j in masses else part
        arrived = sum(masses.pop(j) for j in self._goals.intersection(masses))
        self._reached.append(self._reached[-1] * self.ratio + arrived)
        self._masses = masses

    def tail(self, condition: Exact) -> Recurrence:
        """Return the sequence 1 - P(a goal within n rolls) / condition."""
        length = 2 * self.order
        self.reached(length - 1)
        whole, part = self.scale * condition.numerator, condition.denominator
        ratio = mpz(self.ratio)
        terms = [whole * ratio**n - part * c for n, c in enumerate(self._reached[:length])]
        return Recurrence(*rational_function(terms), whole, ratio)
