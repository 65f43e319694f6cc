"""Write special functions in terms of two kinds alone: gamma functions and powers.

    n!             = gamma(n + 1)
    binomial(a, b) = gamma(a + 1) / (gamma(b + 1) gamma(a - b + 1))     if a > -1, or a is generic
    catalan(n)     = gamma(2n + 1) / (gamma(n + 1) gamma(n + 2))        if 2n > -1
    fibonacci(n)   = (phi**n - (-1)**n phi**-n) / sqrt(5)               if n is whole (Binet)
    lucas(n)       = phi**n + (-1)**n phi**-n                           if n is whole

Trigonometric and hyperbolic functions become exponentials, by Euler's formula.

The one for the binomial is an identity of meromorphic functions. Both sides are continuous where
they are defined, since 1/gamma is, so it holds there too. It fails where a is a negative whole
number, and a generic a is none. There Pascal's rule still holds, for every a and every whole b:

    binomial(a + 1, b) = binomial(a, b) + binomial(a, b - 1)
"""

import math
from collections.abc import Collection

import sympy
from sympy.functions.elementary.hyperbolic import HyperbolicFunction
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from exactdice.arith.types import Expression
from exactdice.proofs.algebra.expressions import split_shift
from exactdice.proofs.algebra.signs import is_positive

MOST_FACTORS = 200  # of a product x (x + 1) (x + 2) ... that is written out
ROOT_5 = sympy.sqrt(5)

_MOST_ROWS = 20  # of Pascal's triangle, between two binomials that are related


def as_gammas(value: Expression, generic: Collection[Expression] = ()) -> Expression:
    """Write factorials as gamma functions, and binomials and Catalan numbers where that is safe."""
    value = value.replace(sympy.catalan, _rewrite_catalan)
    value = value.replace(sympy.binomial, lambda a, b: _rewrite_binomial(a, b, generic))
    return value.replace(sympy.factorial, lambda n: sympy.gamma(n + 1))


def _rewrite_catalan(n: Expression) -> Expression:
    if not is_positive(2 * n + 1):
        return sympy.catalan(n)
    return sympy.gamma(2 * n + 1) / sympy.gamma(n + 1) / sympy.gamma(n + 2)


def _rewrite_binomial(a: Expression, b: Expression, generic: Collection[Expression]) -> Expression:
    if b.is_Integer and b < 0:
        return sympy.S.Zero
    if b.is_Integer and b <= MOST_FACTORS:
        return sympy.prod(a - j for j in range(int(b))) / sympy.factorial(b)
    if a.free_symbols.isdisjoint(generic) and not is_positive(a + 1):
        return sympy.binomial(a, b)
    return sympy.gamma(a + 1) / sympy.gamma(b + 1) / sympy.gamma(a - b + 1)


def by_pascals_rule(value: Expression) -> Expression:
    """Write binomials whose upper indices are a whole number apart by the lowest of their rows."""
    binomials = [x for x in value.atoms(sympy.binomial) if x.args[1].is_integer]
    lowest: dict[Expression, int] = {}
    for binomial in binomials:
        rest, shift = split_shift(binomial.args[0])
        lowest[rest] = min(shift, lowest.get(rest, shift))
    lowered = {}
    for binomial in binomials:
        a, b = binomial.args
        rest, shift = split_shift(a)
        rows = shift - lowest[rest]
        if 0 < rows <= _MOST_ROWS:
            terms = [math.comb(rows, j) * sympy.binomial(a - rows, b - j) for j in range(rows + 1)]
            lowered[binomial] = sympy.Add(*terms)
    return value.xreplace(lowered)


def as_powers(value: Expression) -> Expression:
    """Write Fibonacci and Lucas numbers, and trigonometric and hyperbolic functions, by powers."""
    value = value.replace(lambda x: _has_whole_index(x, sympy.fibonacci), _rewrite_fibonacci)
    value = value.replace(lambda x: _has_whole_index(x, sympy.lucas), _rewrite_lucas)
    return value.replace(
        lambda x: isinstance(x, TrigonometricFunction | HyperbolicFunction),
        lambda x: x.rewrite(sympy.exp, deep=False),
    )


def _has_whole_index(value: Expression, sequence: type[Expression]) -> bool:
    """With a second argument, sympy's fibonacci is a polynomial."""
    return isinstance(value, sequence) and len(value.args) == 1 and bool(value.args[0].is_integer)


def _rewrite_fibonacci(number: Expression) -> Expression:
    [n] = number.args
    return ROOT_5 / 5 * (sympy.GoldenRatio**n - (-1) ** n * sympy.GoldenRatio**-n)


def _rewrite_lucas(number: Expression) -> Expression:
    [n] = number.args
    return sympy.GoldenRatio**n + (-1) ** n * sympy.GoldenRatio**-n
