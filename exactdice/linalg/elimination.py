"""Sparse fraction-free elimination, for whole and for symbolic weights.

The unknowns that cause little fill go first, and FLINT's p-adic solver takes any dense core that
is left. The row operations are kept, so that each further solution only repeats them.
"""

from collections.abc import Container, Iterator, Sequence
from heapq import heapify, heappop, heappush
from typing import Any, NamedTuple

from flint import fmpz_mat

from exactdice import limits
from exactdice.arith.lazy import lazy
from exactdice.arith.progress import progress
from exactdice.arith.rings import INTEGERS, Element, FieldElement, Ring
from exactdice.linalg.system import System
from exactdice.linalg.topological import Answer
from exactdice.tuning import TUNING

SparseRow = dict[int, Element]

_FREE = 4  # a pivot that touches so few entries adds none
_SUBJECT = "the exact solution"


class Step(NamedTuple):
    """An unknown's last equation, and how it was put into the others.

    For each (i, stretch, factor, content), row i became (stretch*it + factor*this row) / content.
    """

    node: int
    row: SparseRow
    changes: list[tuple[int, Element, Element, Element]]


def eliminate(
    ring: Ring,
    pivots: dict[int, Element],
    rows: dict[int, SparseRow],
    kept: Container[int] | None = None,
) -> Iterator[Step]:
    """Take equations out of `rows`, cheapest first: all but `kept`, or until they are dense.

    Equation i reads pivots[i] * x[i] = sum(c * x[j] for j, c in rows[i].items()). The cost of a
    pivot is Markowitz's count of the entries that it touches. Among equals the shortest goes
    first, so a long thin chain is halved again and again, and its numbers grow as in a product
    tree.
    """
    users: dict[int, set[int]] = {i: set() for i in rows}
    for i, row in rows.items():
        for j in row:
            users.setdefault(j, set()).add(i)
    free = {i for i in rows if kept is None or i not in kept}
    gcd, bits, work, stored = ring.gcd, ring.bits, 0, 0
    advice = limits.USE_CERTIFIED if ring is INTEGERS else limits.FEWER_STATES

    def rank(i: int) -> tuple[int, int, int]:
        return max(_FREE, len(users[i]) * len(rows[i])), bits(pivots[i]), i

    queue = list(map(rank, free))
    heapify(queue)
    while free:
        cost, size, k = entry = heappop(queue)
        if k not in free or entry != rank(k):
            continue
        is_dense = cost > TUNING.sparse_pivot * max(8, len(rows))
        if is_dense and ring is INTEGERS and kept is None:
            return
        work, stored = work + cost * (3 + size // 200) * (1 + size // 20_000), stored + cost * size
        if work > limits.STEPS.most or stored > 3 * limits.MEMORY.most:
            limits.STEPS.check(work, _SUBJECT, advice)
            limits.MEMORY.check(stored // 3, _SUBJECT, advice)
        free.remove(k)
        pivot, changed, step = pivots[k], users.pop(k), Step(k, rows.pop(k), [])
        for i in changed:
            factor = rows[i].pop(k)
            common = gcd(factor, pivot)
            factor, stretch = factor // common, pivot // common
            row = rows[i] if stretch == 1 else {j: c * stretch for j, c in rows[i].items()}
            for j, c in step.row.items():
                row[j] = row[j] + c * factor if j in row else c * factor
            own = pivots[i] * stretch - row.pop(i, 0)
            if (content := gcd(own, *row.values())) != 1:
                own, row = own // content, {j: c // content for j, c in row.items()}
            pivots[i], rows[i] = own, row
            step.changes.append((i, stretch, factor, content))
        for j in step.row:
            users[j] |= changed
            users[j] -= {j, k}
        for i in free.intersection(changed.union(step.row)):
            heappush(queue, rank(i))
        yield step


class Elimination:
    """A system, factored."""

    def __init__(self, system: System) -> None:
        ring = self._ring = system.ring
        self._pivots = dict(enumerate(map(ring.lift, system.pivots)))
        self._core: dict[int, SparseRow] = {node: {} for node in self._pivots}
        for node, row in self._core.items():
            for target, weight in system.row(node):
                row[target] = row[target] + weight if target in row else ring.lift(weight)
        steps = eliminate(ring, self._pivots, self._core)
        self._steps = list(progress(steps, "eliminating", system.size))

    def solve(self, right: Sequence[Element], wanted: Sequence[int], *, forward: bool) -> Answer:
        """Return the wanted entries of the solution."""
        ring, one = self._ring, self._ring.lift(1)
        x = [ring.quotient(top, one) for top in right]
        if self._steps:
            size = ring.bits(self._pivots[self._steps[-1].node]) * len(x if forward else wanted)
            advice = limits.USE_CERTIFIED if ring is INTEGERS else limits.FEWER_STATES
            limits.MEMORY.check(size * 6 // 10, _SUBJECT, advice)
        if forward:
            self._solve_transposed(x)
        else:
            self._solve(x, wanted)
        return ring.common([x[place] for place in wanted])

    def _solve(self, x: list[FieldElement], wanted: Sequence[int]) -> None:
        divide, needed = self._ring.divide, set(wanted)
        for k, row, changes in self._steps:
            for i, stretch, factor, content in changes:
                value = x[i] * stretch + x[k] * factor
                x[i] = value if content == 1 else divide(value, content)
            if k in needed:
                needed.update(row)
        self._solve_core(x, self._matrix)
        for k, row, _ in progress(reversed(self._steps), "substituting", len(self._steps)):
            if k in needed:
                x[k] = divide(sum([x[j] * c for j, c in row.items()], x[k]), self._pivots[k])

    def _solve_transposed(self, x: list[FieldElement]) -> None:
        """Do the transposes of the operations of `_solve`, last first."""
        divide = self._ring.divide
        for k, row, _ in self._steps:
            if x[k]:
                x[k] = divide(x[k], self._pivots[k])
                for j, c in row.items():
                    x[j] += x[k] * c
        self._solve_core(x, self._matrix.transpose())
        for k, _, changes in progress(reversed(self._steps), "substituting", len(self._steps)):
            for i, stretch, factor, content in changes:
                value = x[i] if content == 1 else divide(x[i], content)
                x[k], x[i] = x[k] + value * factor, value * stretch

    @lazy
    def _matrix(self) -> fmpz_mat:
        size, subject = len(self._core), "the densely linked part of the game"
        limits.DENSE.check(size, subject, limits.FEWER_STATES)
        digits = (
            sum(self._pivots[i].bit_length() * len(row) for i, row in self._core.items()) // 3
            if size
            else 0
        )
        limits.POLYNOMIAL.check(digits, subject, limits.USE_CERTIFIED)
        places = {node: place for place, node in enumerate(self._core)}
        matrix = fmpz_mat(size, size)
        for node, place in places.items():
            matrix[place, place] = int(self._pivots[node])
            for target, c in self._core[node].items():
                matrix[place, places[target]] = int(-c)
        return matrix

    def _solve_core(self, x: list[FieldElement], matrix: fmpz_mat) -> None:
        if self._core:
            right, scale = INTEGERS.common([x[node] for node in self._core])
            solved: Any = matrix.solve(fmpz_mat([[int(top)] for top in right]))
            tops, bottom = solved.numer_denom()
            scale *= int(bottom)
            for place, node in enumerate(self._core):
                x[node] = INTEGERS.quotient(int(tops[place, 0]), scale)
