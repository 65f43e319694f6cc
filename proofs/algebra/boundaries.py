"""Find the values of a symbol at which a denominator, a range or a branch changes.

A claim that is false from n = 44,721 on shows it nowhere else. Each such change is a change of
sign of some expression, called a switch here.
"""

import itertools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import sympy
from flint import fmpq_poly
from sympy.core.relational import Relational

from exactdice.arith.convert import from_ball, to_sympy
from exactdice.arith.precision import precision
from exactdice.arith.types import Exact
from exactdice.proofs.algebra.balls import sign_of
from exactdice.proofs.algebra.budget import NO_ANSWER
from exactdice.proofs.algebra.evaluation import value_at
from exactdice.proofs.algebra.expressions import Case, as_rational_function
from exactdice.proofs.algebra.substitution import write_out

_PLACES = 60
_DOUBLINGS = 128
_ROOT_BITS = 64
_POLYNOMIAL_BITS = 20_000

_COMPARING = (sympy.Max, sympy.Min, sympy.KroneckerDelta, sympy.Mod)
_SIGNED = (sympy.Abs, sympy.sign, sympy.Heaviside)
_ROUNDING = (sympy.floor, sympy.ceiling, sympy.frac)


class Root(NamedTuple):
    """A closed interval with one root, and apart from all others. A rational root is a point."""

    low: Exact
    high: Exact


def places(symbol: Exact, values: tuple[Exact, ...], others: Case) -> list[Exact]:
    """Return those values and their neighbours, with the other symbols fixed."""
    roots = set()
    branching: set[Root] = set()
    for switch, is_branch in dict.fromkeys(_switches(values)):
        if symbol not in switch.free_symbols or switch.free_symbols - {symbol, *others}:
            continue
        own = polynomial_roots(switch, symbol, others)
        if own is not None:
            if is_branch:
                branching.update(own)
            for low, high in own:
                if low == high:
                    roots.add(low)
                else:
                    roots.add(sympy.floor(high))
        elif is_branch:
            roots.update(_crossings(switch, symbol, others))
    near: set[Exact] = set()
    for root in roots:
        for middle in (root, sympy.floor(root)):
            near.update((middle - 1, middle, middle + 1))
    for before, after in itertools.pairwise(sorted(branching)):
        if after.low - before.high <= 1:  # a branch that may hold no whole number
            near.add((before.high + after.low) / 2)
    return sorted(near, key=lambda x: (abs(x), x))[:_PLACES]


def _switches(values: tuple[Exact, ...]) -> Iterator[tuple[Exact, bool]]:
    """Yield each switch, and whether it picks a branch. Only those are worth a long search."""
    for value in values:
        for part in sympy.preorder_traversal(value):
            arguments = [x for x in part.args if isinstance(x, sympy.Expr)]
            if isinstance(part, (Relational, *_COMPARING)):
                for one, other in itertools.combinations(arguments, 2):
                    yield one - other, True
            elif isinstance(part, _SIGNED):
                yield arguments[0], True
            elif isinstance(part, _ROUNDING):
                for whole in (-1, 0, 1):
                    yield arguments[0] - whole, True
            if part.is_Function or part.is_Pow:
                for argument in arguments:
                    yield argument, False
                    yield argument - 1, False
                for one, other in itertools.combinations(arguments, 2):
                    yield one - other, False
            elif isinstance(part, sympy.Sum | sympy.Product):
                yield from _switches_at_ends(part)


def _switches_at_ends(series: Exact) -> Iterator[tuple[Exact, bool]]:
    """A branch in the term first matters when an end of the range reaches it."""
    for switch, is_branch in _switches((series.function,)):
        for index, *ends in series.limits:
            if is_branch and switch.has(index):
                for end in ends:
                    if end.free_symbols:
                        yield switch.subs(index, end), True


def polynomial_roots(value: Exact, symbol: Exact, others: Case) -> list[Root] | None:
    """Return the real zeros and poles in order; None unless it is a quotient over the rationals."""
    try:
        value = write_out(value, others)
        sides = as_rational_function(value, symbol)
    except NO_ANSWER:
        return None
    if sides is None:
        return None
    polynomial = (sides[0] * sides[1]).numer()
    if polynomial.degree() < 1:
        return []
    if polynomial.degree() * polynomial.height_bits() > _POLYNOMIAL_BITS:
        return None
    exact = [sympy.Rational(int(x.p), int(x.q)) for x, _ in fmpq_poly(polynomial).roots()]
    roots = []
    # No root is longer than the coefficients, so each ball is far narrower than 1.
    with precision(_ROOT_BITS + polynomial.height_bits()):
        balls: Any = polynomial.complex_roots()  # FLINT's stubs leave out the orders
        for ball, _ in balls:
            if ball.imag.is_zero():
                middle = to_sympy(from_ball(ball.real))
                radius = to_sympy(from_ball(ball.real.rad()))
                roots.append(Root(middle - radius, middle + radius))
    for place, (low, high) in enumerate(roots):
        for x in exact:
            if low <= x <= high:
                roots[place] = Root(x, x)
    return sorted(roots)


def _crossings(switch: Exact, symbol: Exact, others: Case) -> Iterator[Exact]:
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
                yield sympy.Integer(_bisected(sign_at, near, far, before))
            if after is None and doubling > 4:  # a switch may be undefined at its first values
                break
            near = far
            before = after


def _bisected(sign_at: Callable[[int], int | None], near: int, far: int, sign: int) -> int:
    """Return a place without this sign whose neighbour has it. `near` has it, and `far` has not."""
    while abs(far - near) > 1:
        middle = (near + far) // 2
        if sign_at(middle) == sign:
            near = middle
        else:
            far = middle
    return far
