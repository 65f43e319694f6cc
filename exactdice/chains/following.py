"""Follow a play roll by roll, in whole numbers."""

import threading
from collections.abc import Callable, Container, Iterable
from typing import TypeAlias

from exactdice import limits
from exactdice.arith.progress import progress
from exactdice.arith.rings import INTEGERS, Element, Ring, Value

Masses: TypeAlias = dict[int, Element]
Moves: TypeAlias = list[tuple[int, Element]]

_SUBJECT = "following the game"
FEWER_ROLLS = "ask about fewer rolls, or describe the game with fewer states"


class Rows(dict[int, Moves]):
    """Each node's moves to useful targets, one for each. They are made when first asked for."""

    def __init__(
        self,
        ring: Ring,
        row: Callable[[int], Iterable[tuple[int, Element]]],
        is_useful: Callable[[int], object] = lambda node: True,
    ) -> None:
        self.ring, self._row, self.is_useful = ring, row, is_useful
        self.totals: dict[int, Element] = {}

    def __missing__(self, node: int) -> Moves:
        merged: Masses = {}
        for target, weight in list(self._row(node)) or [(node, 1)]:  # an end keeps what it has
            merged[target] = merged.get(target, 0) + weight
        self.totals[node] = sum(merged.values())
        self[node] = [move for move in merged.items() if self.is_useful(move[0])]
        return self[node]

    def rolled(self, masses: Masses) -> tuple[Masses, Element, int]:
        """Return the masses after one more roll, their denominator's new factor, and the moves."""
        rows, totals = (
            list(map(self.__getitem__, masses)),
            list(map(self.totals.__getitem__, masses)),
        )
        if self.ring is INTEGERS:  # on short numbers, Python's own are faster than GMP's
            factor = int(self.ring.lcm(*set(totals)))
        else:
            factor = self.ring.lcm(*{str(total): total for total in totals}.values())
        after: Masses = {}
        known = after.get
        for mass, total, row in zip(masses.values(), totals, rows, strict=True):
            share = mass if total == factor else mass * (factor // total)
            for target, weight in row:
                after[target] = known(target, 0) + (share if weight == 1 else share * weight)
        return after, factor, sum(map(len, rows))


class Follower:
    """The masses of a play, and the chance of having reached a goal after each roll so far."""

    def __init__(self, rows: Rows, start: Masses, goals: Container[int] = ()) -> None:
        self.rows, self._goals, self._work = rows, goals, 0
        lift = int if rows.ring is INTEGERS else rows.ring.lift
        self.masses = {node: lift(mass) for node, mass in start.items() if rows.is_useful(node)}
        self.bottoms = [lift(sum(start.values()))]
        self.tops = [self._arrived()]
        self.rolls = 0
        self._lock = threading.RLock()

    def _arrived(self) -> Element:
        return sum(map(self.masses.pop, list(filter(self._goals.__contains__, self.masses))))

    def advance(self, n: int, advice: str, most: int = limits.STEPS.most) -> None:
        """Follow the play to roll n. The work is foreseen from that of the last roll."""
        with self._lock:
            for _ in progress(range(self.rolls, n), "rolling", n):
                self.masses, factor, moves = self.rows.rolled(self.masses)
                top, bottom = self.tops[-1] * factor + self._arrived(), self.bottoms[-1] * factor
                if self._goals == ():  # nobody asks for the earlier ones
                    del self.tops[:], self.bottoms[:]
                self.tops.append(top)
                self.bottoms.append(bottom)
                self.rolls += 1
                digits = self.rows.ring.bits(self.rows.ring.lift(bottom)) * 3 // 10
                self._work += limits.steps(2 * moves + 20, digits)
                final = digits * n // self.rolls if self.rolls >= 16 else digits
                work = limits.steps((2 * moves + 20) * (n - self.rolls), (digits + final) // 2)
                limits.Limit(most, "steps").check(self._work + work, _SUBJECT, advice)
                kept = len(self.masses) + (n if len(self.tops) > 1 else 0)
                limits.MEMORY.check(final * kept, _SUBJECT, advice)

    def reached(self, n: int, advice: str, most: int = limits.STEPS.most) -> Value:
        """Return the chance of having reached a goal within n rolls."""
        self.advance(n, advice, most)
        return self.rows.ring.quotient(self.tops[n], self.bottoms[n])
