"""Elimination without subtraction, in long floats, with a proved relative error in every entry.

This is the algorithm of Grassmann, Taksar and Heyman (GTH). No weight may be negative. In one
component, row i has the weights w(i, j), and what its pivot has beyond them is its exit e(i). To
eliminate k, with the pivot p = e(k) + the sum of w(k, j) and the share f = w(i, k) / p:

    w(i, j) += f w(k, j)   for j != i,        e(i) += f e(k),        right(i) += f right(k)

A pivot is always found as that sum. So nothing cancels, however near to singular the matrix is.

The error. A rounding multiplies a number by at most exp(u) and at least exp(-u), with
u = 2**(1 - precision). By the matrix-tree theorem, an entry of the inverse is a quotient of two
sums of products, each with at most one factor from each row. So if the entries of one row are off
by r roundings, every entry of the inverse is off by at most 2 r. Each step above is an exact one,
after which each changed row is off by 4 roundings, and the right side by 4. Finding x(k) from the
later unknowns takes 4 more, and a move between components takes 2. If the right side is not
negative, these all add up: no entry of the solution is off by more than 16 roundings for each
changed row, node and move. Any other right side is split by its signs.

Balls in place of the floats would not do: their radii can double with each pivot.
"""

from collections.abc import Collection, Iterator, Sequence
from heapq import heapify, heappop, heappush
from typing import NamedTuple

import gmpy2
from flint import arb
from gmpy2 import mpfr

from exactdice import limits
from exactdice.arith.progress import progress
from exactdice.arith.types import Integer
from exactdice.errors import UndecidedError
from exactdice.linalg.ball_vector import BallVector
from exactdice.linalg.system import System, as_integer, as_integers

_GUARD = 64  # bits, for the roundings to add up in
_ROUNDINGS = 16  # for each changed row, node and move
_EXIT = -1  # the column of the exits
_SUBJECT = "the certified solution"


class TooDense(ArithmeticError):
    """The elimination would take more steps than it is allowed."""


class _Step(NamedTuple):
    """An unknown's last equation, and the share of it that each other row got."""

    node: int
    pivot: mpfr
    row: dict[int, mpfr]
    shares: dict[int, mpfr]


class _Block(NamedTuple):
    """A component. A single node has no steps."""

    nodes: Sequence[int]
    steps: list[_Step]


class GthFactors:
    """A system that is factored to so many bits. Its components come after those they lead to.

    Raises TooDense if that is foreseen to take more than `most_steps` products.
    """

    def __init__(
        self, system: System, components: Sequence[Sequence[int]], bits: int, most_steps: int
    ) -> None:
        self._system = system
        # The methods of a context of our own neither read nor change gmpy2's settings.
        self._floats = gmpy2.context(precision=bits + _GUARD)
        self._zero = self._floats.fsum([])
        self._check_precision()
        self._steps_left = most_steps
        self._stored = 0
        self._blocks = []
        changed_rows = 0
        for nodes in progress(components, "eliminating", len(components)):
            steps = []
            if len(nodes) > 1:
                steps = list(progress(self._eliminate(nodes), "eliminating", len(nodes)))
                changed_rows += sum(len(step.shares) for step in steps)
            self._blocks.append(_Block(nodes, steps))
        self._roundings = _ROUNDINGS * (changed_rows + system.size + len(system.weight_ids))

    def _check_precision(self) -> None:
        """Refuse a gmpy2 whose division has other bits than its context, as that of 2.2 has."""
        floats = self._floats
        one = floats.add(self._zero, 1)
        if {floats.div(one, 3).precision, floats.div(one, one).precision} != {floats.precision}:
            raise UndecidedError("these digits need gmpy2 2.3 or later; please upgrade it")

    # Factoring

    def _rounded_rows(self, nodes: Sequence[int]) -> dict[int, dict[int, mpfr]]:
        """Return the weights within a component, and its exits. Each is rounded once."""
        inside = set(nodes)
        rows = {}
        for node in nodes:
            row: dict[int, Integer] = {}
            for target, weight in self._system.row(node):
                if target in inside:
                    row[target] = row.get(target, 0) + as_integer(weight)
            row[_EXIT] = as_integer(self._system.pivots[node]) - sum(row.values())
            rows[node] = {j: self._floats.add(self._zero, w) for j, w in row.items() if w}
        return rows

    def _eliminate(self, nodes: Sequence[int]) -> Iterator[_Step]:
        """Eliminate a component, by the least Markowitz count."""
        rows = self._rounded_rows(nodes)
        columns: dict[int, set[int]] = {node: set() for node in nodes}
        for i, row in rows.items():
            for j in row.keys() - {_EXIT}:
                columns[j].add(i)

        def rank(i: int) -> tuple[int, int]:
            return len(columns[i]) * len(rows[i]), i

        queue = list(map(rank, nodes))
        heapify(queue)
        while rows:
            queued = heappop(queue)
            count, k = queued
            if k not in rows or queued != rank(k):  # a newer entry has taken its place
                continue
            self._check_limits(count, len(rows))
            changed = columns.pop(k)
            step = self._substitute(rows, k, changed)
            self._stored += len(step.row) + len(changed)
            for j in step.row:
                columns[j] |= changed
                columns[j] -= {j, k}
            for i in changed.union(step.row):
                heappush(queue, rank(i))
            yield step

    def _check_limits(self, count: int, rows_left: int) -> None:
        """Foresee the work from one pivot's count. In a dense rest, the mean is a third of it."""
        if count * rows_left // 3 > self._steps_left:
            raise TooDense
        self._steps_left -= count
        digits = 300 + self._floats.precision // 3  # of one entry, with its place in a dict
        limits.MEMORY.check((self._stored + count) * digits // 2, _SUBJECT, limits.FEWER_STATES)

    def _substitute(self, rows: dict[int, dict[int, mpfr]], k: int, column: set[int]) -> _Step:
        """Take equation k out, and put it into the rows of its column."""
        fma = self._floats.fma
        zero = self._zero
        pivot_row = rows.pop(k)
        pivot = self._floats.fsum(pivot_row.values())
        shares = {}
        for i in column:
            row = rows[i]
            share = self._floats.div(row.pop(k), pivot)
            for j, weight in pivot_row.items():
                row[j] = fma(share, weight, row.get(j, zero))
            row.pop(i, None)
            shares[i] = share
        pivot_row.pop(_EXIT, None)
        return _Step(k, pivot, pivot_row, shares)

    # Solving

    def solve(
        self, right: Sequence[arb], wanted: Collection[int] | None, *, transposed: bool
    ) -> BallVector:
        """Return the solution, with 0 for each entry that is not wanted. None wants all."""
        gains = [self._zero] * len(right)
        losses = [self._zero] * len(right)
        radii = [self._zero] * len(right)
        # A radius that is small beside its middle joins the relative error, which saves a solution.
        small = arb((1, _GUARD - self._floats.precision))
        given_error = arb(0)
        for node, ball in enumerate(right):
            if ball.is_zero():
                continue
            relative_radius = ball.rad() / abs(ball.mid())
            if relative_radius < small:
                given_error = max(given_error, relative_radius.upper())
            else:
                radii[node] = self._float(ball.rad())
            if ball.mid() > 0:
                gains[node] = self._float(ball.mid())
            else:
                losses[node] = self._float(ball.mid())
        for side in filter(any, (gains, losses, radii)):
            if transposed:
                self._solve_transposed(side)
            else:
                self._solve(side)
        if self._floats.underflow or self._floats.overflow:
            raise UndecidedError("a chance of this game is beyond the range of long floats")
        # exp(t) - 1 <= 2 t for t <= 1, and the guard bits keep t = roundings * u far below that.
        error = arb(1, arb((4 * self._roundings, -self._floats.precision))) * arb(1, given_error)
        balls = [arb(0)] * len(right)
        if wanted is None:
            wanted = range(len(right))
        for node in wanted:
            radius = arb(0, (_ball(radii[node]) * error).upper())
            balls[node] = _ball(gains[node]) * error - _ball(losses[node]) * error + radius
        return BallVector(balls)

    def _float(self, point: arb) -> mpfr:
        """Return the absolute value of an exact ball, rounded once."""
        mantissa, exponent = map(int, point.man_exp())
        rounded = self._floats.add(self._zero, abs(mantissa))
        if exponent < 0:
            return self._floats.div_2exp(rounded, -exponent)
        return self._floats.mul_2exp(rounded, exponent)

    def _moves_out(self, block: _Block) -> Iterator[tuple[int, Sequence[int], Sequence[Integer]]]:
        """Yield each node of a block, with the targets and weights of its moves to others."""
        system = self._system
        inside = set(block.nodes)
        for node in block.nodes:
            moves = system.graph.moves(node)
            targets: Sequence[int] = system.graph.row(node)
            ids: Sequence[int] = system.weight_ids[moves.start : moves.stop]
            if block.steps:
                ids = [i for i, target in zip(ids, targets, strict=True) if target not in inside]
                targets = [target for target in targets if target not in inside]
            yield node, targets, as_integers([system.weights[i] for i in ids])

    def _solve(self, x: list[mpfr]) -> None:
        """Turn a right side that is not negative into the solution."""
        floats = self._floats
        value_of = x.__getitem__
        for block in progress(self._blocks, "solving", len(self._blocks)):
            for node, targets, weights in self._moves_out(block):
                x[node] = floats.fsum([x[node], *map(floats.mul, map(value_of, targets), weights)])
                if not block.steps:
                    x[node] = floats.div(x[node], as_integer(self._system.pivots[node]))
            for k, _, _, shares in block.steps:
                for i, share in shares.items():
                    x[i] = floats.fma(share, x[k], x[i])
            for k, pivot, row, _ in reversed(block.steps):
                terms = map(floats.mul, map(value_of, row), row.values())
                x[k] = floats.div(floats.fsum([x[k], *terms]), pivot)

    def _solve_transposed(self, x: list[mpfr]) -> None:
        """Do the transposes of the operations of `_solve`, last first."""
        floats = self._floats
        value_of = x.__getitem__
        for block in progress(reversed(self._blocks), "solving", len(self._blocks)):
            for k, pivot, row, _ in block.steps:
                x[k] = floats.div(x[k], pivot)
                for j, entry in row.items():
                    x[j] = floats.fma(x[k], entry, x[j])
            for k, _, _, shares in reversed(block.steps):
                x[k] = floats.fsum([x[k], *map(floats.mul, map(value_of, shares), shares.values())])
            for node, targets, weights in self._moves_out(block):
                if not block.steps:
                    x[node] = floats.div(x[node], as_integer(self._system.pivots[node]))
                for target, weight in zip(targets, weights, strict=True):
                    x[target] = floats.add(x[target], floats.mul(x[node], weight))


def _ball(value: mpfr) -> arb:
    """Return a ball around a long float."""
    if not value:
        return arb(0)
    mantissa, exponent = value.as_mantissa_exp()
    return arb((int(mantissa), int(exponent)))
