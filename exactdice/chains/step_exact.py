"""Follow a play roll by roll, in whole numbers: the forward equation v(n + 1) = v(n) P.

The masses v(n) are kept over one denominator, and only for the nodes that have any. The moves are
asked for as the play comes to them, so the chain may be infinite.
"""

import threading
from collections.abc import Callable, Container, Iterable
from typing import NamedTuple, TypeAlias

from exactdice import limits
from exactdice.arith.progress import progress
from exactdice.arith.rings import INTEGERS, Element, FieldElement, Ring
from exactdice.linalg import as_integer

ExactMasses: TypeAlias = dict[int, Element]
Moves: TypeAlias = list[tuple[int, Element]]

_SUBJECT = "following the game"
FEWER_ROLLS = "ask about fewer rolls, or describe the game with fewer states"


class TransitionRows(dict[int, Moves]):
    """Each node's moves to useful targets, one for each. They are made when first asked for."""

    def __init__(
        self,
        ring: Ring,
        row: Callable[[int], Iterable[tuple[int, Element]]],
        is_useful: Callable[[int], object] = lambda node: True,
    ) -> None:
        self.ring = ring
        self._row = row
        self.is_useful = is_useful
        self.totals: dict[int, Element] = {}

    def __missing__(self, node: int) -> Moves:
        merged: ExactMasses = {}
        row = list(self._row(node))
        if not row:
            row = [(node, 1)]  # an end keeps what it has
        for target, weight in row:
            merged[target] = merged.get(target, 0) + weight
        self.totals[node] = sum(merged.values())
        self[node] = [move for move in merged.items() if self.is_useful(move[0])]
        return self[node]

    def quick(self, element: Element) -> Element:
        """Return an element in its quickest form. On short numbers, Python's own beat GMP's."""
        if self.ring is INTEGERS:
            return int(as_integer(element))
        return self.ring.lift(element)

    def rolled(self, masses: ExactMasses) -> tuple[ExactMasses, Element, int]:
        """Return the masses after one more roll, their denominator's new factor, and the moves."""
        rows = list(map(self.__getitem__, masses))
        totals = list(map(self.totals.__getitem__, masses))
        distinct: Iterable[Element]
        if self.ring is INTEGERS:
            distinct = set(totals)
        else:
            distinct = {str(total): total for total in totals}.values()  # they have no hash
        factor = self.quick(self.ring.lcm(*distinct))
        after: ExactMasses = {}
        known = after.get
        for mass, total, row in zip(masses.values(), totals, rows, strict=True):
            if total != factor:
                mass = mass * (factor // total)
            for target, weight in row:
                if weight == 1:
                    after[target] = known(target, 0) + mass
                else:
                    after[target] = known(target, 0) + mass * weight
        return after, factor, sum(map(len, rows))


class _Snapshot(NamedTuple):
    """A play after some rolls.

    Of `denominator`, the goals have `arrived`, and the rest `masses`.
    """

    rolls: int
    masses: ExactMasses
    arrived: Element
    denominator: Element
    work: int


class ExactStepper:
    """The masses of a play; if it has goals, also their chance after each roll so far.

    A roll counts once `_position` is assigned, so an exception at any point leaves a whole play.
    """

    def __init__(
        self, rows: TransitionRows, start: ExactMasses, goals: Container[int] | None = None
    ) -> None:
        self._rows = rows
        self._goals = goals
        self._lock = threading.RLock()
        masses = {node: rows.quick(mass) for node, mass in start.items() if rows.is_useful(node)}
        arrived = self._take_arrivals(masses)
        denominator = rows.quick(sum(start.values()))
        self._history = {0: (arrived, denominator)}
        self._position = _Snapshot(0, masses, arrived, denominator, 0)

    @property
    def masses(self) -> ExactMasses:
        """The weight of each node that is no goal, after the last roll."""
        return self._position.masses

    def _take_arrivals(self, masses: ExactMasses) -> Element:
        """Take the goals out of the masses, and return what they had."""
        if self._goals is None:
            return 0
        return sum(map(masses.pop, list(filter(self._goals.__contains__, masses))))

    def advance(self, n: int, advice: str, most: int = limits.STEPS.most) -> None:
        """Follow the play to roll n, unless that takes more than `most` steps in all."""
        with self._lock:
            for _ in progress(range(self._position.rolls, n), "rolling", n):
                position = self._next_position(n, advice, most)
                if self._goals is not None:
                    self._history[position.rolls] = position.arrived, position.denominator
                self._position = position

    def _next_position(self, n: int, advice: str, most: int) -> _Snapshot:
        """Return the play one roll on. From that roll, foresee the work up to roll n."""
        current = self._position
        ring = self._rows.ring
        rolls = current.rolls + 1
        masses, factor, moves = self._rows.rolled(current.masses)
        arrived = current.arrived * factor + self._take_arrivals(masses)
        denominator = current.denominator * factor

        digits = ring.bits(ring.lift(denominator)) * 3 // 10
        final_digits = digits
        if rolls >= 16:
            final_digits = digits * n // rolls
        work = current.work + limits.steps(2 * moves + 20, digits)
        ahead = limits.steps((2 * moves + 20) * (n - rolls), (digits + final_digits) // 2)
        limits.Limit(most, "steps").check(work + ahead, _SUBJECT, advice)
        kept = len(masses)
        if self._goals is not None:
            kept += n
        limits.MEMORY.check(final_digits * kept, _SUBJECT, advice)
        return _Snapshot(rolls, masses, arrived, denominator, work)

    def weights_within(
        self, n: int, advice: str, most: int = limits.STEPS.most
    ) -> tuple[Element, Element]:
        """Return the weight of the plays that reach a goal within n rolls, and that of all."""
        self.advance(n, advice, most)
        return self._history[n]

    def chance_within(self, n: int, advice: str, most: int = limits.STEPS.most) -> FieldElement:
        """Return the chance of having reached a goal within n rolls."""
        return self._rows.ring.quotient(*self.weights_within(n, advice, most))
