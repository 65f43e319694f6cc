"""Bring a sympy expression to lowest terms.

sympy's `cancel` is slow on a long quotient, even where there is nothing to cancel. FLINT's gcd of
the two polynomials tells that case quickly.
"""

from typing import TypeAlias

from flint import fmpz_mpoly_ctx

from exactdice.arith.types import Expression
from exactdice.tuning import TUNING

# A term of a polynomial: the exponent of each of its symbols, and its coefficient.
Powers: TypeAlias = tuple[dict[Expression, int], int]


def in_lowest_terms(value: Expression) -> Expression:
    """Return the expression as a quotient of coprime, expanded polynomials."""
    if _is_long_and_reduced(value):
        return value
    return value.cancel()


def _is_long_and_reduced(value: Expression) -> bool:
    if not value.is_Mul or len(value.args) != 2:
        return False
    bases: dict[Expression | int, Expression] = {}  # by exponent; sympy's 1 is the key 1
    for factor in value.args:
        base, exponent = factor.as_base_exp()
        bases[exponent] = base
    if set(bases) != {1, -1}:
        return False
    if len(bases[1].args) + len(bases[-1].args) < TUNING.flint_gcd_terms:
        return False
    numerator = monomials_of(bases[1])
    denominator = monomials_of(bases[-1])
    if numerator is None or denominator is None:
        return False
    return _are_coprime(numerator, denominator)


def monomials_of(polynomial: Expression) -> list[Powers] | None:
    """Return the terms of an expanded polynomial with whole coefficients; else None."""
    import sympy

    monomials = []
    for term in sympy.Add.make_args(polynomial):
        coefficient, factors = term.as_coeff_mul()
        if not coefficient.is_Integer:
            return None
        exponents = {}
        for factor in factors:
            symbol, exponent = factor.as_base_exp()
            if not (symbol.is_Symbol and exponent.is_Integer and exponent.p > 0):
                return None
            exponents[symbol] = exponent.p
        monomials.append((exponents, coefficient.p))
    return monomials


def _are_coprime(first: list[Powers], second: list[Powers]) -> bool:
    symbols: set[Expression] = set()
    for exponents, _ in first + second:
        symbols.update(exponents)
    context = fmpz_mpoly_ctx.get(("x", len(symbols)), "lex")
    polynomials = []
    for monomials in (first, second):
        terms = {}
        for exponents, coefficient in monomials:
            terms[tuple(exponents.get(symbol, 0) for symbol in symbols)] = coefficient
        polynomials.append(context.from_dict(terms))
    return bool(polynomials[0].gcd(polynomials[1]).is_one())
