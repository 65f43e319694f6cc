"""Show that an expression is positive, is not 0, or is defined, for all values of its symbols.

Each test is sound and not complete: True comes only with a proof, and False means "not shown".
"""

from collections.abc import Collection

import sympy
from sympy.core.function import AppliedUndef

from exactdice.arith.types import Expression
from exactdice.errors import DiceError
from exactdice.proofs.algebra.sizes import check_factoring
from exactdice.reals import Real

_DEFINED_EVERYWHERE = (
    *(sympy.exp, sympy.sin, sympy.cos, sympy.sinh, sympy.cosh),
    *(sympy.Abs, sympy.floor, sympy.ceiling, sympy.Max, sympy.Min),
    *(sympy.fibonacci, sympy.lucas, AppliedUndef),
)


def is_positive(value: Expression, *, or_zero: bool = False) -> bool:
    """Tell whether the assumptions on the symbols force the sign."""
    if value.has(sympy.Sum, sympy.Product, sympy.Integral):
        return False
    if value.is_number and not value.is_Rational:
        return _is_positive_number(value, or_zero=or_zero)
    check_factoring(value)
    if _is_plainly_positive(value, or_zero=or_zero):
        return True
    for rewrite in (sympy.factor, sympy.cancel, sympy.expand):
        if _is_plainly_positive(rewrite(value), or_zero=or_zero):
            return True
    return False


def _is_positive_number(value: Expression, *, or_zero: bool) -> bool:
    """Decide by certain digits, where sympy would use floats."""
    try:
        if or_zero:
            return Real(value) >= 0
        return Real(value) > 0
    except DiceError:
        return False


def _is_plainly_positive(value: Expression, *, or_zero: bool) -> bool:
    """Tell whether sympy sees the sign from those of the terms and factors."""
    if or_zero:
        return bool(value.is_nonnegative)
    return bool(value.is_positive)


def is_nonzero(value: Expression) -> bool:
    """Tell whether the assumptions on the symbols rule out 0."""
    if value.is_Pow:
        return is_nonzero(value.base)
    if value.is_Mul:
        return all(map(is_nonzero, value.args))
    if isinstance(value, sympy.exp | sympy.gamma | sympy.factorial):
        return True
    if _has_one_sign(value):
        return True
    if value.is_number:
        return any(map(_has_one_sign, value.as_real_imag()))
    return _has_no_whole_root(value)


def _has_one_sign(value: Expression) -> bool:
    return is_positive(value) or is_positive(-value)


def _has_no_whole_root(value: Expression) -> bool:
    """Tell whether this is a polynomial in one whole number, which can be none of its roots."""
    if len(value.free_symbols) != 1:
        return False
    [symbol] = value.free_symbols
    if not symbol.is_integer or not value.is_polynomial():
        return False
    polynomial = sympy.Poly(value, symbol)
    if polynomial.domain not in (sympy.ZZ, sympy.QQ) or polynomial.is_zero:
        return False
    return all(sympy.check_assumptions(root, symbol) is False for root in polynomial.ground_roots())


def singular_parts(value: Expression, symbols: Collection[Expression]) -> list[Expression]:
    """Return the parts that depend on these symbols, and may be undefined for some values."""
    found = []
    for part in sympy.preorder_traversal(value):
        if not isinstance(part, sympy.Expr) or part.is_Atom or part.is_Add or part.is_Mul:
            continue
        if part.has(*symbols) and not _is_defined(part):
            found.append(part)
    return found


def is_always_defined(value: Expression, divisors: Collection[Expression]) -> bool:
    """Tell whether the value is defined wherever none of these divisors is 0."""
    assumed: set[Expression] = set()
    for divisor in divisors:
        for factor in _factors_above(divisor):
            assumed.update((factor, -factor))
    for part in singular_parts(value, value.free_symbols):
        if not part.is_Pow:
            return False
        if not all(x in assumed or is_nonzero(x) for x in _factors_above(part.base)):
            return False
    return True


def _factors_above(value: Expression) -> list[Expression]:
    """Return the factors of the numerator, without their multiplicities."""
    check_factoring(value)
    numerator, _ = sympy.factor(value).as_numer_denom()
    factors = []
    for factor in sympy.Mul.make_args(numerator):
        if factor.is_Pow and factor.exp.is_Integer:
            factors.append(factor.base)
        else:
            factors.append(factor)
    return factors


def _is_defined(part: Expression) -> bool:
    """Tell whether a power or a function is defined wherever its arguments are."""
    if part.is_Pow:
        return bool(part.exp.is_nonnegative) or is_nonzero(part.base)
    if isinstance(part, sympy.gamma):
        return is_positive(part.args[0])
    if isinstance(part, sympy.factorial | sympy.harmonic):
        return is_positive(part.args[0] + 1)
    if isinstance(part, sympy.subfactorial):
        return bool(part.args[0].is_integer) and is_positive(part.args[0] + 1)
    if isinstance(part, sympy.binomial):
        return bool(part.args[1].is_integer) or is_positive(part.args[0] + 1)
    if isinstance(part, sympy.catalan):
        return is_positive(2 * part.args[0] + 1)
    if isinstance(part, sympy.log):
        return is_nonzero(part.args[0])
    return isinstance(part, _DEFINED_EVERYWHERE)
