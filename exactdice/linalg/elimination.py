"""Sparse fraction-free Gaussian elimination, for whole and for symbolic weights.

Equation i reads pivots[i] * x[i] = right[i] + the sum of c * x[j] over its row. To eliminate x[k]
from it, multiply it by just enough to make its c a multiple of pivots[k], put equation k in, and
divide by the gcd of what is left. On a Markov chain, this is state elimination.

The matrix is diagonally dominant, so the order is free. The unknown with the least Markowitz count
goes first: the entries of its row times those of its column, which bounds the fill. Among equals
the shortest pivot goes first, so a long thin chain is halved again and again, and its numbers grow
as in a product tree. FLINT's dense solver takes any dense core that is left.

The row operations are kept, so each further solution only repeats them.
"""

from collections.abc import Container, Iterator, Sequence
from heapq import heapify, heappop, heappush
from typing import NamedTuple, TypeAlias, cast

from flint import fmpq_mat, fmpz_mat

from exactdice import limits
from exactdice.arith.lazy import lazy
from exactdice.arith.progress import progress
from exactdice.arith.rings import INTEGERS, Element, FieldElement, Ring
from exactdice.linalg.sweep import SUBJECT, advice_for
from exactdice.linalg.system import System, Vector, as_integer, as_integers
from exactdice.tuning import TUNING

SparseRow: TypeAlias = dict[int, Element]

# (i, stretch, factor, content): row i became (stretch * it + factor * the pivot's row) / content.
# These are many, and a plain tuple is much quicker to make and to unpack than a named one.
_RowOperation: TypeAlias = tuple[int, Element, Element, Element]

_NO_FILL = 4  # a pivot that touches so few entries adds none


class EliminationStep(NamedTuple):
    """An unknown's last equation, and how it was put into the others."""

    node: int
    row: SparseRow
    operations: list[_RowOperation]


def eliminate(
    ring: Ring,
    pivots: dict[int, Element],
    rows: dict[int, SparseRow],
    kept: Container[int] | None = None,
) -> Iterator[EliminationStep]:
    """Take equations out of `rows`, cheapest first, and put them into the others.

    Those in `kept` stay. If it is None, whole numbers are eliminated only until they are dense.
    """
    columns = _columns(rows)
    free = {i for i in rows if kept is None or i not in kept}
    may_leave_core = ring is INTEGERS and kept is None
    bits = ring.bits

    def rank(i: int) -> tuple[int, int, int]:
        return max(_NO_FILL, len(columns[i]) * len(rows[i])), bits(pivots[i]), i

    queue = list(map(rank, free))
    heapify(queue)
    work = 0
    stored_bits = 0
    while free:
        queued = heappop(queue)
        count, pivot_bits, k = queued
        if k not in free or queued != rank(k):  # a newer entry has taken its place
            continue
        if may_leave_core and count > TUNING.sparse_pivot * max(8, len(rows)):
            return
        work += count * (3 + pivot_bits // 200) * (1 + pivot_bits // 20_000)
        stored_bits += count * pivot_bits
        if work > limits.STEPS.most or stored_bits > 3 * limits.MEMORY.most:
            limits.STEPS.check(work, SUBJECT, advice_for(ring))
            limits.MEMORY.check(stored_bits // 3, SUBJECT, advice_for(ring))
        free.remove(k)
        changed = columns.pop(k)
        step = _substitute(ring, pivots, rows, k, changed)
        for j in step.row:
            columns[j] |= changed
            columns[j] -= {j, k}
        for i in free.intersection(changed.union(step.row)):
            heappush(queue, rank(i))
        yield step


def _columns(rows: dict[int, SparseRow]) -> dict[int, set[int]]:
    """Return, for each unknown, the rows that have it."""
    columns: dict[int, set[int]] = {i: set() for i in rows}
    for i, row in rows.items():
        for j in row:
            columns.setdefault(j, set()).add(i)
    return columns


def _substitute(
    ring: Ring, pivots: dict[int, Element], rows: dict[int, SparseRow], k: int, column: set[int]
) -> EliminationStep:
    """Take equation k out, and put it into the rows of its column."""
    gcd = ring.gcd
    pivot = pivots[k]
    pivot_row = rows.pop(k)
    operations = []
    for i in column:
        row = rows[i]
        entry = row.pop(k)
        common = gcd(entry, pivot)
        factor = entry // common
        stretch = pivot // common
        if stretch != 1:
            row = {j: c * stretch for j, c in row.items()}
        for j, c in pivot_row.items():
            if j in row:
                row[j] = row[j] + c * factor
            else:
                row[j] = c * factor
        diagonal = pivots[i] * stretch - row.pop(i, 0)
        content = gcd(diagonal, *row.values())
        if content != 1:
            diagonal = diagonal // content
            row = {j: c // content for j, c in row.items()}
        pivots[i] = diagonal
        rows[i] = row
        operations.append((i, stretch, factor, content))
    return EliminationStep(k, pivot_row, operations)


class Elimination:
    """A system, factored into row operations, triangular rows, and perhaps a dense core."""

    def __init__(self, system: System) -> None:
        ring = system.ring
        self._ring = ring
        self._pivots = dict(enumerate(map(ring.lift, system.pivots)))
        self._core: dict[int, SparseRow] = {}  # the rows that are not eliminated
        for node in range(system.size):
            row: SparseRow = {}
            for target, weight in system.row(node):
                if target in row:
                    row[target] = row[target] + weight
                else:
                    row[target] = ring.lift(weight)
            self._core[node] = row
        steps = eliminate(ring, self._pivots, self._core)
        self._steps = list(progress(steps, "eliminating", system.size))

    def solve(self, right: Sequence[Element], wanted: Sequence[int], *, transposed: bool) -> Vector:
        """Return the wanted entries of the solution, in their order."""
        ring = self._ring
        one = ring.lift(1)
        x = [ring.quotient(entry, one) for entry in right]
        if transposed:
            self._check_memory(len(x))
            self._solve_transposed(x)
        else:
            self._check_memory(len(wanted))
            self._solve(x, wanted)
        return Vector(*ring.common([x[place] for place in wanted]))

    def _check_memory(self, entries: int) -> None:
        """Take each entry to have a numerator and a denominator as long as the last pivot."""
        if self._steps:
            bits = entries * self._ring.bits(self._pivots[self._steps[-1].node])
            limits.MEMORY.check(bits * 6 // 10, SUBJECT, advice_for(self._ring))

    def _solve(self, x: list[FieldElement], wanted: Sequence[int]) -> None:
        """Turn a right side into the solution, as far as the wanted entries need it."""
        divide = self._ring.divide
        needed = set(wanted)
        for k, row, operations in self._steps:
            for i, stretch, factor, content in operations:
                value = x[i] * stretch + x[k] * factor
                if content != 1:
                    value = divide(value, content)
                x[i] = value
            if k in needed:
                needed.update(row)
        self._solve_core(x, self._core_matrix)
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
        self._solve_core(x, self._core_matrix.transpose())
        for k, _, operations in progress(reversed(self._steps), "substituting", len(self._steps)):
            for i, stretch, factor, content in operations:
                value = x[i]
                if content != 1:
                    value = divide(value, content)
                x[k] = x[k] + value * factor
                x[i] = value * stretch

    @lazy
    def _core_matrix(self) -> fmpz_mat:
        """The dense core. With symbols it is empty."""
        size = len(self._core)
        subject = "the densely linked part of the game"
        limits.DENSE.check(size, subject, limits.FEWER_STATES)
        bits = sum(INTEGERS.bits(self._pivots[i]) * len(row) for i, row in self._core.items())
        limits.POLYNOMIAL.check(bits // 3, subject, limits.USE_CERTIFIED)
        places = {node: place for place, node in enumerate(self._core)}
        matrix = fmpz_mat(size, size)
        for node, place in places.items():
            matrix[place, place] = int(as_integer(self._pivots[node]))
            for target, c in self._core[node].items():
                matrix[place, places[target]] = -int(as_integer(c))
        return matrix

    def _solve_core(self, x: list[FieldElement], matrix: fmpz_mat) -> None:
        if not self._core:
            return
        right, denominator = INTEGERS.common([x[node] for node in self._core])
        column = fmpz_mat([[int(entry)] for entry in as_integers(right)])
        solution = cast(fmpq_mat, matrix.solve(column))  # FLINT's stubs name only its base
        numerators, solved_denominator = solution.numer_denom()
        denominator *= int(solved_denominator)
        for place, node in enumerate(self._core):
            x[node] = INTEGERS.quotient(int(numerators[place, 0]), denominator)
