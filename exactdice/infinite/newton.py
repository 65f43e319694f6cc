"""The least fixed point q of the offspring's generating function f, by Newton's method.

With the kinds whose chance is 0 or 1 taken out, Newton's method converges to q from 0 (Etessami,
Stewart and Yannakakis, "Polynomial time algorithms for multi-type branching processes and
stochastic context-free grammars", 2012). Nothing trusts its result. Bounds l and u are put around
it, and are verified in balls, with J the Jacobian matrix of f:

- If f(u) <= u, then q <= u, since f is monotone.
- If also J(u) v < v for some v > 0, then f contracts below u, and has no other fixed point there.
- So then f(l) >= l gives l <= q.
"""

from collections.abc import Mapping, Sequence
from typing import TypeAlias, TypeVar

from flint import arb, arb_mat
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import to_ball
from exactdice.arith.precision import is_below, magnitude
from exactdice.arith.progress import progress
from exactdice.reals import Real

N = TypeVar("N", mpq, arb, Real)

Family: TypeAlias = tuple[tuple[int, int], ...]  # the children, as (kind, how many)
Brood: TypeAlias = Sequence[tuple[mpq, Family]]  # the families of one kind, after their chances
BallBrood: TypeAlias = Sequence[tuple[arb, Family]]
Jacobian: TypeAlias = list[dict[int, arb]]  # by rows


def generating(brood: Sequence[tuple[N, Family]], x: Sequence[N] | Mapping[int, N]) -> N:
    """Return the generating function of a brood: the mean of the product of x[child]."""
    total = brood[0][0] * 0
    for chance, family in brood:
        term = chance
        for kind, count in family:
            term = term * _power(x[kind], count)
        total = total + term
    return total


def _power(x: N, count: int) -> N:
    """Return x**count. Refuse a fraction that would be too long."""
    if isinstance(x, mpq):
        if x in (0, 1):  # GMP refuses a long exponent even for these
            return x ** min(count, 1)
        limits.check_fraction(max(abs(x.numerator), x.denominator), count)
    return x**count


def in_balls(brood: Brood) -> BallBrood:
    """Return the brood with its chances at the current precision."""
    return [(to_ball(chance), family) for chance, family in brood]


def least_fixed_point(
    broods: Sequence[BallBrood], bits: int, *, by_floats: bool
) -> list[arb] | None:
    """Return balls around q, or None if they cannot be verified.

    With `by_floats`, each step is solved in sparse floats. That gains few bits, but is cheap.
    """
    steps = 2 * bits
    if by_floats:
        steps = 60 + bits // 16
    x = [arb(0)] * len(broods)
    try:
        for _ in progress(range(steps), "closing in"):
            jacobian = [_gradient(brood, x) for brood in broods]
            residuals = [(generating(brood, x) - x[k]).mid() for k, brood in enumerate(broods)]
            if all(is_below(residual, -bits - bits // 2) for residual in residuals):
                break
            step = _solved(jacobian, residuals, by_floats)
            x = [(old + change).mid() for old, change in zip(x, step, strict=True)]
        v = _solved(jacobian, [arb(1)] * len(x), by_floats)
    except (ZeroDivisionError, RuntimeError, ValueError):  # a step's system is singular
        return None
    return _verified(broods, x, v, bits)


def _verified(
    broods: Sequence[BallBrood], x: list[arb], v: list[arb], bits: int
) -> list[arb] | None:
    """Return the balls from x - v / 2**bits to x + v / 2**bits, if they hold q."""
    lower = []
    upper = []
    for middle, direction in zip(x, v, strict=True):
        margin = direction * arb((1, -bits))
        lower.append(max(arb(0), (middle - margin).mid()))
        upper.append(max(arb(0), (middle + margin).mid()))
    for k, brood in enumerate(broods):
        image = sum((slope * v[j] for j, slope in _gradient(brood, upper).items()), arb(0))
        contracts = 0 <= image.upper() < v[k]
        is_upper_bound = generating(brood, upper) < upper[k]
        is_lower_bound = generating(brood, lower) >= lower[k]
        if not (contracts and is_upper_bound and is_lower_bound):
            return None
    return [low.union(high) for low, high in zip(lower, upper, strict=True)]


def _gradient(brood: BallBrood, x: Sequence[arb]) -> dict[int, arb]:
    """Return the derivatives of a generating function, by kind."""
    gradient: dict[int, arb] = {}
    for chance, family in brood:
        for kind, count in family:
            slope = chance * count
            for other, exponent in family:
                if other == kind:
                    exponent -= 1
                slope *= x[other] ** exponent
            gradient[kind] = gradient.get(kind, 0) + slope
    return gradient


def _solved(jacobian: Jacobian, right: list[arb], by_floats: bool) -> list[arb]:
    """Return about (1 - jacobian)**-1 * right."""
    if by_floats:
        return _solved_in_floats(jacobian, right)
    size = len(right)
    matrix = arb_mat(size, size)
    for i, row in enumerate(jacobian):
        matrix[i, i] = 1
        for j, slope in row.items():
            matrix[i, j] -= slope
    solution = matrix.solve(arb_mat(size, 1, right), algorithm="approx")
    return [entry.mid() for entry in solution.entries()]


def _solved_in_floats(jacobian: Jacobian, right: list[arb]) -> list[arb]:
    import numpy as np
    from scipy.sparse import csc_array, eye_array
    from scipy.sparse.linalg import splu

    size = len(right)
    rows = []
    columns = []
    slopes = []
    for i, row in enumerate(jacobian):
        for j, slope in ({i: arb(0)} | row).items():  # so that the lists are never empty
            rows.append(i)
            columns.append(j)
            slopes.append(float(slope))
    matrix = eye_array(size) - csc_array((slopes, (rows, columns)), (size, size))
    scale = arb((1, max(map(magnitude, right))))  # the residuals are far below the floats' range
    solution = splu(csc_array(matrix)).solve(np.array([float(entry / scale) for entry in right]))
    return [arb(entry) * scale for entry in solution.tolist()]
