"""Find the values of a symbol at which a denominator, a range or a branch changes.

A claim that is false from n = 44,721 on shows it nowhere else. Each such change is a change of
sign of some expression, called a switch here. If a switch is a rational function, FLINT isolates
its real zeros and poles. Any other is searched by doubling and bisection, which may miss a change:
no proof rests on it.
"""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import sympy
from flint import fmpq_poly
from sympy.core.relational import Relational

from exactdice.arith.convert import from_ball, to_mpq, to_sympy
from exactdice.arith.precision import precision
from exactdice.arith.types import Expression
from exactdice.proofs.algebra.balls import complex_roots, sign_of
from exactdice.proofs.algebra.budget import NO_ANSWER
from exactdice.proofs.algebra.evaluation import value_at
from exactdice.proofs.algebra.expressions import Case, as_rational_function
from exactdice.proofs.algebra.substitution import write_out

_MOST_VALUES = 60
_DOUBLINGS = 128
_UNDEFINED_DOUBLINGS = 4  # a switch may be undefined at its first values
_ROOT_BITS = 64
_POLYNOMIAL_BITS = 20_000

_COMPARING = (Relational, sympy.Max, sympy.Min, sympy.KroneckerDelta, sympy.Mod)
_SIGNED = (sympy.Abs, sympy.sign, sympy.Heaviside)
_ROUNDING = (sympy.floor, sympy.ceiling, sympy.frac)


class IsolatingInterval(NamedTuple):
    """A closed interval with one root, and apart from all others. A rational root is a point."""

    low: Expression
    high: Expression


class _Switch(NamedTuple):
    """An expression whose sign matters. Only one that picks a branch is worth a long search."""

    value: Expression
    picks_branch: bool


def boundary_values(
    symbol: Expression, values: tuple[Expression, ...], others: Case
) -> list[Expression]:
    """Return the boundaries and their neighbours, smallest first, with the other symbols fixed."""
    boundaries: set[Expression] = set()
    branch_points: set[IsolatingInterval] = set()
    for switch, picks_branch in dict.fromkeys(_switches(values)):
        if switch.free_symbols - set(others) != {symbol}:
            continue
        roots = real_zeros_and_poles(switch, symbol, others)
        if roots is not None:
            boundaries.update(map(_rational_near, roots))
            if picks_branch:
                branch_points.update(roots)
        elif picks_branch:
            boundaries.update(_crossings(switch, symbol, others))
    near: set[Expression] = set()
    for boundary in boundaries:
        for middle in (boundary, sympy.floor(boundary)):
            near.update((middle - 1, middle, middle + 1))
    for before, after in itertools.pairwise(sorted(branch_points)):
        if after.low - before.high <= 1:  # a branch that may hold no whole number
            near.add((before.high + after.low) / 2)
    return sorted(near, key=lambda x: (abs(x), x))[:_MOST_VALUES]


def _rational_near(root: IsolatingInterval) -> Expression:
    if root.low == root.high:
        return root.low
    return sympy.floor(root.high)


def _switches(values: tuple[Expression, ...]) -> Iterator[_Switch]:
    for value in values:
        for part in sympy.preorder_traversal(value):
            arguments = [x for x in part.args if isinstance(x, sympy.Expr)]
            for switch in _branch_switches(part, arguments):
                yield _Switch(switch, picks_branch=True)
            if part.is_Function or part.is_Pow:
                for switch in _argument_switches(arguments):
                    yield _Switch(switch, picks_branch=False)
            elif isinstance(part, sympy.Sum | sympy.Product):
                yield from _switches_at_ends(part)


def _branch_switches(part: Expression, arguments: list[Expression]) -> list[Expression]:
    if isinstance(part, _COMPARING):
        return _differences(arguments)
    if isinstance(part, _SIGNED):
        return [arguments[0]]
    if isinstance(part, _ROUNDING):
        return [arguments[0] - whole for whole in (-1, 0, 1)]
    return []


def _argument_switches(arguments: list[Expression]) -> Iterator[Expression]:
    """Many functions have a pole or an exception where arguments are 0, 1 or the same."""
    for argument in arguments:
        yield argument
        yield argument - 1
    yield from _differences(arguments)


def _differences(arguments: list[Expression]) -> list[Expression]:
    return [one - other for one, other in itertools.combinations(arguments, 2)]


def _switches_at_ends(series: sympy.Sum | sympy.Product) -> Iterator[_Switch]:
    """A branch in the term first matters when an end of the range reaches it."""
    for switch, picks_branch in _switches((series.function,)):
        if not picks_branch:
            continue
        for index, *ends in series.limits:
            for end in ends:
                if switch.has(index) and end.free_symbols:
                    yield _Switch(switch.subs(index, end), picks_branch=True)


def real_zeros_and_poles(
    value: Expression, symbol: Expression, others: Case
) -> list[IsolatingInterval] | None:
    """Return them in order; None unless it is a rational function with rational coefficients."""
    try:
        quotient = as_rational_function(write_out(value, others), symbol)
    except NO_ANSWER:
        return None
    if quotient is None:
        return None
    polynomial = (quotient.numerator * quotient.denominator).numer()
    if polynomial.degree() < 1:
        return []
    if polynomial.degree() * polynomial.height_bits() > _POLYNOMIAL_BITS:
        return None
    rational_roots = [to_sympy(to_mpq(root)) for root, _ in fmpq_poly(polynomial).roots()]
    roots = []
    # No root is longer than the coefficients, so each ball is far narrower than 1.
    with precision(_ROOT_BITS + polynomial.height_bits()):
        for ball, _ in complex_roots(polynomial):
            if ball.imag.is_zero():
                middle = to_sympy(from_ball(ball.real))
                radius = to_sympy(from_ball(ball.real.rad()))
                roots.append(IsolatingInterval(middle - radius, middle + radius))
    for place, (low, high) in enumerate(roots):
        for root in rational_roots:
            if low <= root <= high:
                roots[place] = IsolatingInterval(root, root)
    return sorted(roots)


def _crossings(switch: Expression, symbol: Expression, others: Case) -> Iterator[Expression]:
    """Yield whole numbers next to changes of sign, which are found by doubling and bisection."""

    def sign_at(place: int) -> int | None:
        value = value_at(switch, {**others, symbol: sympy.Integer(place)})
        if value is None:
            return None
        return sign_of(value)

    directions = [1]
    if not symbol.is_nonnegative:
        directions.append(-1)
    for direction in directions:
        near = 0
        before = sign_at(near)
        for doubling in range(_DOUBLINGS):
            far = direction * 2**doubling
            after = sign_at(far)
            if after is None and before is not None:
                break
            if before is not None and after != before:
                yield sympy.Integer(_bisect(sign_at, near, far, before))
            if after is None and doubling > _UNDEFINED_DOUBLINGS:
                break
            near = far
            before = after


def _bisect(sign_at: Callable[[int], int | None], near: int, far: int, sign: int) -> int:
    """Return a place without this sign whose neighbour has it. `near` has it, and `far` has not."""
    while abs(far - near) > 1:
        middle = (near + far) // 2
        if sign_at(middle) == sign:
            near = middle
        else:
            far = middle
    return far
