"""The tail of a chain's duration: roll by roll at first, and then by its recurrence."""

import threading
from collections.abc import Collection

from flint import arb
from gmpy2 import mpz

from exactdice.arith import limits
from exactdice.arith.convert import Exact
from exactdice.arith.lazy import lazy
from exactdice.arith.pade import rational_function
from exactdice.arith.progress import progress
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.rings import INTEGERS, Element, Polynomials
from exactdice.games.chain import Chain

Masses = dict[int, Element]

_SUBJECT = "following the game"
_FEWER = "ask about fewer rolls, or describe the game with fewer states"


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
        if ring is INTEGERS:  # on short numbers, Python's own are faster than GMP's
            self.ratio = int(self.ratio)
        self._rows = {
            i: [
                (j, weight * (self.ratio // chain.totals[i]))
                for j, weight in chain.rows[i].items()
                if j in nodes or j in self._goals
            ]
            for i in nodes
        }
        self._moves = sum(map(len, self._rows.values()))
        self._start = {i: ring.lift(w) for i, w in enumerate(chain.start) if i in nodes}
        self._masses = self._start
        self._rounded: dict[int, tuple[Masses, list[Element]]] = {}
        self._advice = limits.USE_CERTIFIED if ring is INTEGERS else _FEWER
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
            stays = dict(self._rows[part[0]]).get(part[0], 0)
            kind = stays if isinstance(stays, int) else str(stays)  # a polynomial has no hash
            levels[here].add(kind if len(part) == 1 else tuple(part))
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
        return len(self._levels) if all(kinds == {0} for kinds in self._levels) else None

    @lazy
    def first(self) -> int:
        """The fewest rolls in which a goal can be reached; 0 if none can."""
        seen, front = set(self._start), set(self._start)
        for rolls in range(1, len(self._rows) + 1 if not self._reached[0] else 0):
            front = {j for i in front for j, _ in self._rows[i]} - seen
            if not front.isdisjoint(self._goals):
                return rolls
            seen |= front
        return 0

    def reached(self, n: int, advice: str = "") -> Element:
        """Return the numerator of the chance of having reached a goal within n rolls."""
        with self._lock:
            if n >= len(self._reached):
                size = self._digits(n) * (n // 2 + len(self._rows))
                limits.MEMORY.check(size, _SUBJECT, advice or self._advice)
                limits.STEPS.check(self.work(n), _SUBJECT, advice or self._advice)
            for _ in progress(range(len(self._reached), n + 1), "rolling", n):
                masses, arrived = self._rolled(self._masses)
                self._reached.append(self._reached[-1] * self.ratio + arrived)
                self._masses = masses
        return self._reached[n]

    def _digits(self, n: int) -> int:
        if isinstance(self._ring, Polynomials):
            return 10 * n * self._ring.terms_in_power(n)
        return limits.digits_in_power(self.ratio, n)

    def work(self, n: int, *, is_exact: bool = True) -> int:
        """Estimate the steps that it takes to follow n rolls."""
        return limits.steps(self._moves * n, self._digits(n) * is_exact)

    def _rolled(self, masses: Masses) -> tuple[Masses, Element]:
        """Return the masses after one more roll, times `ratio`, and what has reached a goal."""
        after: Masses = {}
        rows, known = self._rows, after.get
        for i, mass in masses.items():
            for j, weight in rows[i]:
                after[j] = known(j, 0) + mass * weight
        return after, sum(after.pop(j) for j in self._goals.intersection(after))

    def ball(self, n: int, bits: int) -> arb:
        """Return a ball around the chance of having reached a goal within n rolls.

        The masses are kept in units of 2**-bits and rounded down, so they stay short. At the start
        and on each roll, each node and the goals lose less than one unit, which bounds the error.
        """
        limits.STEPS.check(limits.steps(self._moves * n, bits // 3), _SUBJECT, _FEWER)
        bits += 32 - bits % 32  # few sizes, so that a search reuses its rolls
        with self._lock:
            start = {i: int((mass << bits) // self.scale) for i, mass in self._start.items()}
            masses, reached = self._rounded.pop(bits, None) or (
                start,
                [(self._reached[0] << bits) // self.scale],
            )
            for _ in progress(range(len(reached), n + 1), "rolling", n):
                after, arrived = self._rolled(masses)
                masses = {j: units for j, mass in after.items() if (units := mass // self.ratio)}
                reached.append(reached[-1] + arrived // self.ratio)
            self._rounded[bits] = masses, reached
        return arb(int(reached[n]), (n + 1) * (len(self._rows) + 1)) / 2**bits

    def tail(self, condition: Exact) -> Recurrence:
        """Return the sequence 1 - P(a goal within n rolls) / condition."""
        length = 2 * self.order
        self.reached(length - 1, _FEWER)
        whole, part = self.scale * condition.numerator, condition.denominator
        ratio = mpz(self.ratio)
        terms = [whole * ratio**n - part * c for n, c in enumerate(self._reached[:length])]
        return Recurrence(*rational_function(terms), whole, ratio)
