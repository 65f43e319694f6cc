"""Exact solution of the sparse linear systems of absorbing chains.

The unknowns balance a flow: what leaves node j, totals[j] * x[j], is its source plus
rows[i][j] * x[i] from each node i. The matrix is a nonsingular M-matrix, so any diagonal entry
can be the next pivot.

Components are solved in the order of the flow. One with a single node needs only a division. In
a larger one, fraction-free elimination removes the unknowns that cause little fill, and FLINT's
p-adic solver takes the dense core that is left.
"""

from collections.abc import Iterator, Mapping, Sequence
from heapq import heapify, heappop, heappush

from flint import fmpz_mat

from exactdice.arith import limits
from exactdice.arith.progress import progress
from exactdice.arith.rings import INTEGERS, Element, Ring, Value

Row = dict[int, Element]

_SOURCE = -1  # the source rides in each equation, as the coefficient of an unknown that is 1
_FREE = 4  # a pivot that touches so few entries adds none
_ADVICE = "describe the game with fewer states"


def solve(
    ring: Ring,
    totals: Sequence[Element],
    rows: Sequence[Row],
    sources: Mapping[int, Value],
    parts: Sequence[Sequence[int]],
) -> list[Value]:
    """Return x, given components in the order of the flow.

    For a node that is in none of the parts, the entry is all that flows into it.
    """
    x = [ring.quotient(0, 1)] * len(rows)
    for i, source in sources.items():
        x[i] = source
    divide, bits = ring.divide, ring.bits
    stored, room = 0, limits.MEMORY.most * 10 // 6  # two numbers each, at 0.3 digits a bit
    for part in progress(parts, "solving", len(parts)):
        if len(part) == 1:
            i = part[0]
            solved = {i: divide(x[i], totals[i] - rows[i].get(i, 0))}
        else:
            solved = _solve_cycles(ring, totals, rows, {i: x[i] for i in part})
        for i, value in solved.items():
            x[i] = value
            stored += bits(value.denominator)
            for j, weight in rows[i].items():
                if j not in solved:
                    x[j] += value * weight
        if stored > room:
            limits.MEMORY.check(stored * 6 // 10 + 1, "the exact solution", _ADVICE)
    return x


def _solve_cycles(
    ring: Ring, totals: Sequence[Element], rows: Sequence[Row], sources: Mapping[int, Value]
) -> dict[int, Value]:
    """Return the solution on one component, whose nodes are the keys of `sources`."""
    scale = ring.lcm(*[source.denominator for source in sources.values() if source])
    pivots = {i: ring.lift(totals[i] - rows[i].get(i, 0)) for i in sources}
    system: dict[int, Row] = {i: {} for i in sources}
    for i, source in sources.items():
        if source:
            system[i][_SOURCE] = source.numerator * (scale // source.denominator)
        for j, weight in rows[i].items():
            if j != i and j in system:
                system[j][i] = ring.lift(weight)
    eliminated = list(progress(_eliminate(ring, pivots, system), "eliminating", len(system)))
    x = _solve_dense(pivots, system) if system else {}
    x[_SOURCE], zero = ring.quotient(1, 1), ring.quotient(0, 1)
    for i, row in progress(reversed(eliminated), "substituting", len(eliminated)):
        x[i] = ring.divide(sum([x[j] * c for j, c in row.items()], zero), pivots[i])
        if len(x) == 2 or len(x) % 256 == 0:
            size = len(sources) * ring.bits(x[i].denominator) * 6 // 10
            limits.MEMORY.check(size, "the exact solution", _ADVICE)
    del x[_SOURCE]
    return x if scale == 1 else {i: ring.divide(value, scale) for i, value in x.items()}


def _eliminate(
    ring: Ring, pivots: dict[int, Element], system: dict[int, Row]
) -> Iterator[tuple[int, Row]]:
    """Take equations out of the system, cheapest first, until only a dense core is left.

    Equation i reads pivots[i] * x[i] = sum(c * x[j] for j, c in system[i].items()). The cost
    of a pivot is Markowitz's count of the entries that it touches. Among equals the shortest
    goes first, so a long thin chain is halved again and again, and its numbers grow as in a
    product tree.
    """
    users: dict[int, set[int]] = {i: set() for i in (*system, _SOURCE)}
    for i, row in system.items():
        for j in row:
            users[j].add(i)

    def rank(i: int) -> tuple[int, int, int]:
        row = system[i]
        return max(_FREE, len(users[i]) * (len(row) - (_SOURCE in row))), ring.bits(pivots[i]), i

    queue = [rank(i) for i in system]
    heapify(queue)
    while system:
        cost, _, k = entry = heappop(queue)
        if k not in system or entry != rank(k):
            continue
        if ring is INTEGERS and cost > max(16, 2 * len(system)):  # the measured break-even
            return
        pivot, equation, changed = pivots[k], system.pop(k), users.pop(k)
        for i in changed:
            factor = system[i].pop(k)
            common = ring.gcd(factor, pivot)
            factor, stretch = factor // common, pivot // common
            row = {j: c * stretch for j, c in system[i].items()}
            for j, c in equation.items():
                row[j] = row[j] + c * factor if j in row else c * factor
            own = pivots[i] * stretch - row.pop(i, 0)
            if (content := ring.gcd(own, *row.values())) != 1:
                own, row = own // content, {j: c // content for j, c in row.items()}
            pivots[i], system[i] = own, row
        for j in equation:
            users[j] |= changed
            users[j] -= {j, k}
        for i in changed.union(equation) - {_SOURCE}:
            heappush(queue, rank(i))
        yield k, equation


def _solve_dense(pivots: Mapping[int, Element], system: Mapping[int, Row]) -> dict[int, Value]:
    size = len(system)
    limits.DENSE.check(size, "the densely linked part of the game", _ADVICE)
    digits = sum(pivots[i].bit_length() * len(row) for i, row in system.items()) * 3 // 10
    limits.POLYNOMIAL.check(digits, "the densely linked part of the game", _ADVICE)
    index = {i: place for place, i in enumerate(system)}
    matrix, right = fmpz_mat(size, size), fmpz_mat(size, 1)
    for i, place in index.items():
        matrix[place, place] = int(pivots[i])
        for j, c in system[i].items():
            if j == _SOURCE:
                right[place, 0] = int(c)
            else:
                matrix[place, index[j]] = int(-c)
    tops, bottom = matrix.solve(right).numer_denom()
    return {i: INTEGERS.quotient(int(tops[place, 0]), int(bottom)) for i, place in index.items()}
