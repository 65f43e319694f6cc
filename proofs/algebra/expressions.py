"""Read a user's term as a sympy expression, and take an expression apart."""

from decimal import Decimal
from typing import NamedTuple, TypeAlias

import sympy
from flint import fmpq, fmpq_poly

from exactdice.arith.convert import to_sympy
from exactdice.arith.inputs import rational, without_floats
from exactdice.arith.text import brief
from exactdice.arith.types import Exact, Expression
from exactdice.errors import DiceError
from exactdice.proofs.algebra.sizes import check_expansion, check_factoring
from exactdice.reals import Real

# What a user may give as a term. Text is a number, such as "1/6".
ExpressionLike: TypeAlias = Exact | Real | Decimal | float | str

# A value for each of some symbols.
Case: TypeAlias = dict[Expression, Expression]


class RationalFunction(NamedTuple):
    """A quotient of polynomials in one variable, over the rationals. It need not be reduced."""

    numerator: fmpq_poly
    denominator: fmpq_poly


def as_expression(value: object) -> Expression:
    """Return a sympy expression without floats. Text is read as a number only, never run."""
    if isinstance(value, Real):
        return value.to_sympy()
    if not isinstance(value, sympy.Basic):
        return to_sympy(rational(value, "a term that is not a sympy expression"))
    if not isinstance(value, sympy.Expr) or value.is_Matrix:
        raise DiceError(f"expected one expression for a number, got {brief(value)}")
    for total in value.atoms(sympy.Sum):
        if any(first == sympy.oo or last == -sympy.oo for _, first, last in total.limits):
            raise DiceError(f"the limits of {brief(total)} are reversed; write the lower one first")
    return without_floats(value, "a number")


def symbols_in(*values: Expression) -> set[Expression]:
    """Return the free symbols of all the values."""
    symbols: set[Expression] = set()
    for value in values:
        symbols |= value.free_symbols
    return symbols


def variables_of(*values: Expression) -> list[Expression]:
    """Return the symbols that a case gives numbers to. A[k] has the variable k, as f(k) has."""
    symbols = symbols_in(*values)
    for value in values:
        symbols -= {base.label for base in value.atoms(sympy.IndexedBase)}
    return sorted((x for x in symbols if isinstance(x, sympy.Symbol)), key=str)


def unused_index(name: str, *values: Expression) -> Expression:
    """Return a whole symbol that is free in none of the values, and prints plainly if it can."""
    if any(str(symbol) == name for symbol in symbols_in(*values)):
        return sympy.Dummy(name, integer=True)
    return sympy.Symbol(name, integer=True)


def without(case: Case, symbol: Expression) -> Case:
    """Return the values of the other symbols."""
    return {other: value for other, value in case.items() if other != symbol}


def split_shift(argument: Expression) -> tuple[Expression, int]:
    """Split off the whole part of the constant term: x + 7/2 gives x + 1/2 and 3."""
    constant, _ = sympy.expand(argument).as_coeff_Add()
    shift = 0
    if constant.is_Rational:
        shift = int(sympy.floor(constant))
    return sympy.expand(argument - shift), shift


def slope_of(value: Expression, symbol: Expression) -> Expression | None:
    """Return s if the value is s * symbol + c, where neither has the symbol.

    A constant derivative does not show that: a Piecewise may jump.
    """
    check_expansion(value)
    expanded = sympy.expand(value)
    slope = expanded.coeff(symbol)
    if slope.has(symbol) or sympy.expand(expanded - slope * symbol).has(symbol):
        return None
    return slope


def as_rational_function(value: Expression, symbol: Expression) -> RationalFunction | None:
    """Return the value as a rational function of the symbol, if its coefficients are rational."""
    if value.has(sympy.Sum, sympy.Product) or not value.is_rational_function(symbol):
        return None
    check_factoring(value)
    sides = []
    for side in value.as_numer_denom():
        coefficients = sympy.Poly(side, symbol).all_coeffs()[::-1]
        if not all(x.is_Rational for x in coefficients):
            return None
        sides.append(fmpq_poly([fmpq(x.p, x.q) for x in coefficients]))
    return RationalFunction(*sides)
