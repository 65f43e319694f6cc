"""The stationary law of a long class that is played in laps, such as a board that is a ring.

With the pivot p(j), the weight with which node j is left, the balance equations are

    p(j) y(j) = the sum of y(i) w(i, j) over the moves into j,

and the stationary chance of j is in proportion to y(j) times its total weight. A few nodes, the
cuts, break every cycle: they are a feedback vertex set. Given y at the cuts, one sweep in
topological order finds it everywhere. So one sweep from each cut gives the equations among the cuts
alone, which are the Schur complement, and a last sweep gives the answer.

By the Markov chain tree theorem, one solution consists of minors of the whole matrix. Bareiss's
elimination finds that one, and all its divisions are exact. So no gcd is taken, and a sweep only
multiplies long numbers by short ones.
"""

import math
from collections import Counter
from collections.abc import Sequence
from heapq import heappop, heappush
from operator import mul
from typing import NamedTuple

from gmpy2 import divexact, mpz

from exactdice import limits
from exactdice.arith.progress import progress
from exactdice.arith.sums import balanced
from exactdice.chains.model import Model
from exactdice.linalg import as_integer
from exactdice.tuning import TUNING

_SUBJECT = "the exact solution"


class _Balance(NamedTuple):
    """The equation of a node: its pivot, and the moves into it from others."""

    pivot: mpz
    sources: list[int]
    weights: list[mpz]

    def inflow(self, y: dict[int, mpz]) -> mpz:
        """Return the sum of y(i) w(i, j)."""
        return sum(map(mul, map(y.__getitem__, self.sources), self.weights), mpz(0))


class _Lap(NamedTuple):
    """The cuts, and the other nodes in topological order."""

    cuts: list[int]
    others: list[int]


def balanced_flow(model: Model, nodes: Sequence[int]) -> dict[int, mpz] | None:
    """Return y in a recurrent class without symbols; None unless it is long and has few cuts."""
    lap = _lap(model, nodes)
    if lap is None:
        return None
    equations = _equations(model, nodes)
    bits = sum(math.log2(int(equation.pivot)) for equation in equations.values())
    digits = limits.digits_in_bits(bits)
    moves = sum(len(equation.sources) for equation in equations.values())
    limits.FRACTION.check(digits, _SUBJECT, limits.USE_CERTIFIED)
    limits.MEMORY.check(digits * len(nodes), _SUBJECT, limits.USE_CERTIFIED)
    work = limits.steps(moves * (len(lap.cuts) + 1), digits // 2)
    limits.STEPS.check(work, _SUBJECT, limits.USE_CERTIFIED)

    def swept(at_cuts: Sequence[mpz]) -> dict[int, mpz]:
        y = dict(zip(lap.cuts, at_cuts, strict=True))
        for node in lap.others:
            equation = equations[node]
            y[node] = divexact(equation.inflow(y), equation.pivot)
        return y

    def net_outflows(source: int) -> list[mpz]:
        """Return one column of the Schur complement, times the determinant."""
        at_cuts = dict.fromkeys(lap.cuts, mpz(0))
        at_cuts[source] = determinant
        y = swept(list(at_cuts.values()))
        return [equations[cut].pivot * y[cut] - equations[cut].inflow(y) for cut in lap.cuts]

    determinant = balanced(mul, (equations[node].pivot for node in lap.others), mpz(1))
    columns = [net_outflows(cut) for cut in progress(lap.cuts, "sweeping", len(lap.cuts))]
    return swept(_null_vector([list(row) for row in zip(*columns, strict=True)], determinant))


def _lap(model: Model, nodes: Sequence[int]) -> _Lap | None:
    """Sort topologically, as Kahn does. Where no node is free, cut the first of those that wait.

    None if the cuts are many. Also if the class is wide: there the product of the pivots may be
    much longer than the answer.
    """
    targets = {node: set(model.graph.row(node)) - {node} for node in nodes}
    missing = Counter(target for row in targets.values() for target in row)
    depths = {nodes[0]: 0}
    waiting = [nodes[0]]
    free: list[int] = []
    lap = _Lap([], [])
    done: set[int] = set()
    while len(done) < len(nodes):
        if free:
            node = free.pop()
            lap.others.append(node)
        else:
            node = heappop(waiting)
            if node in done:
                continue
            lap.cuts.append(node)
            if len(lap.cuts) > TUNING.lap_cuts:
                return None
        done.add(node)
        for target in targets[node] - done:
            if target not in depths:
                heappush(waiting, target)
            depths[target] = max(depths.get(target, 0), depths[node] + 1)
            missing[target] -= 1
            if missing[target] == 0:
                free.append(target)
    if len(nodes) > TUNING.lap_width * max(depths.values()):
        return None
    return lap


def _equations(model: Model, nodes: Sequence[int]) -> dict[int, _Balance]:
    pivots = dict.fromkeys(nodes, mpz(0))
    inflows: dict[int, dict[int, mpz]] = {node: {} for node in nodes}
    for node in nodes:
        for target, element in model.row(node):
            if target != node:
                weight = mpz(as_integer(element))
                pivots[node] += weight
                inflows[target][node] = inflows[target].get(node, 0) + weight
    return {j: _Balance(pivots[j], list(row), list(row.values())) for j, row in inflows.items()}


def _null_vector(rows: list[list[mpz]], last_pivot: mpz) -> list[mpz]:
    """Go on with Bareiss's elimination after this pivot, and return the solution in minors.

    The matrix is singular, and its smaller leading minors are positive, since the class is
    irreducible.
    """
    size = len(rows)
    for k in range(size - 1):
        pivot_row = rows[k]
        for row in rows[k + 1 :]:
            for j in range(k + 1, size):
                row[j] = divexact(row[j] * pivot_row[k] - row[k] * pivot_row[j], last_pivot)
        last_pivot = pivot_row[k]
    y = [last_pivot]
    for k in reversed(range(size - 1)):
        y.insert(0, divexact(-sum(map(mul, rows[k][k + 1 :], y)), rows[k][k]))
    return y
