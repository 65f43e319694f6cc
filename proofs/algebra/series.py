"""The exact values of infinite sums that telescope: geometric ones, and some rational ones.

If term k is the drop T(k) - T(k + 1) of some T, the sum for k = 0, 1, 2, ... is T(0) - lim T(k).

    The term          T(k)                               Its limit
    p(k) r**k         t(k) r**k, with a polynomial t     0, if |r| < 1
    p(k) / q(k)       from Gosper's algorithm            that of a rational function

The search for T is not trusted. That the term is its drop is checked as a step of the proof.
"""

from typing import NamedTuple

import sympy

from exactdice.arith.types import Expression
from exactdice.proofs.algebra.budget import check_time
from exactdice.proofs.algebra.expressions import slope_of
from exactdice.proofs.algebra.normal_form import is_zero
from exactdice.proofs.algebra.proof import GEOMETRIC_DECAY, Proof, text
from exactdice.proofs.algebra.signs import is_nonzero, singular_parts
from exactdice.proofs.algebra.sizes import check_expansion, check_factoring, check_power, is_short
from exactdice.proofs.algebra.special_functions import as_powers
from exactdice.proofs.algebra.substitution import write_out

INDEX = sympy.Dummy("k", integer=True, nonnegative=True)

_FACTORED_OPERATIONS = 60
_WIDEST_SHIFT = 30  # between the poles of a term; Gosper's polynomials have such a degree


class GeometricTerm(NamedTuple):
    """The term polynomial * ratio**INDEX."""

    polynomial: Expression
    ratio: Expression


def is_infinite_sum(value: Expression) -> bool:
    """Tell whether this is a sum with an infinite limit."""
    if not isinstance(value, sympy.Sum):
        return False
    return any(limit.has(sympy.oo, -sympy.oo) for limit in value.args[1:])


def term_of(series: Expression) -> Expression | None:
    """Return the term in INDEX = 0, 1, 2, ..., if the sum has one end, at a whole number."""
    if len(series.limits) != 1:
        return None
    index, low, high = series.limits[0]
    if low == -sympy.oo and high.is_integer:
        return write_out(series.function, {index: high - INDEX})
    if high != sympy.oo or not low.is_integer:
        return None
    return write_out(series.function, {index: INDEX + low})


def geometric_terms(term: Expression) -> list[GeometricTerm] | None:
    """Write a term as a sum of geometric ones with different ratios, if it is such."""
    term = as_powers(term)
    check_expansion(term)
    parts = _split(term)
    if parts is None:
        return None
    return [part for part in parts if not is_zero(part.polynomial)]


def _split(term: Expression) -> list[GeometricTerm] | None:
    """Sums and products of sums of geometric terms are such sums again."""
    if not term.has(INDEX) or term == INDEX:
        return [GeometricTerm(term, sympy.S.One)]
    if term.is_Add or term.is_Mul:
        operands = list(term.args)
    elif term.is_Pow and term.exp.is_Integer and term.exp > 0:
        check_factoring(term)
        operands = [term.base] * int(term.exp)
    else:
        return _split_power(*term.as_base_exp())
    found = _split(operands[0])
    for operand in operands[1:]:
        parts = _split(operand)
        if found is None or parts is None:
            return None
        if term.is_Add:
            found = _merge(found + parts)
        else:
            found = _merge(_multiply(found, parts))
    return found


def _split_power(base: Expression, exponent: Expression) -> list[GeometricTerm] | None:
    """b**(s k + c) is b**c (b**s)**k, if b is not 0 or the exponents are whole."""
    slope = slope_of(exponent, INDEX)
    if slope is None or base.has(INDEX):
        return None
    offset = sympy.expand(exponent - slope * INDEX)
    are_whole = slope.is_Integer and offset.is_integer
    if not are_whole and not is_nonzero(base):
        return None
    check_power(base, slope)
    check_power(base, offset)
    return [GeometricTerm(base**offset, base**slope)]


def _multiply(left: list[GeometricTerm], right: list[GeometricTerm]) -> list[GeometricTerm]:
    products = []
    for one in left:
        for other in right:
            polynomial = one.polynomial * other.polynomial
            products.append(GeometricTerm(polynomial, one.ratio * other.ratio))
    return products


def _merge(parts: list[GeometricTerm]) -> list[GeometricTerm]:
    """Add up the terms that have the same ratio."""
    by_ratio: dict[Expression, GeometricTerm] = {}
    for polynomial, ratio in parts:
        check_expansion(ratio)
        key = sympy.expand(ratio)
        if key in by_ratio:
            polynomial += by_ratio[key].polynomial
        check_expansion(polynomial)
        by_ratio[key] = GeometricTerm(polynomial, ratio)
    return list(by_ratio.values())


def geometric_tail(part: GeometricTerm) -> Expression:
    """Return the polynomial t for which the term is the drop of t(k) * ratio**k.

    With the forward difference D, that says (1 - ratio - ratio D) t = polynomial. So t is the sum
    of ratio**j D**j polynomial / (1 - ratio)**(j + 1), which ends since D lowers the degree.
    """
    check_factoring(part.polynomial)
    difference = sympy.Poly(part.polynomial, INDEX)
    tail = sympy.S.Zero
    for j in range(len(difference.all_coeffs())):
        check_time()
        tail += part.ratio**j * difference.as_expr() / (1 - part.ratio) ** (j + 1)
        difference = difference.shift(1) - difference
    return tail


def sum_geometric_series(parts: list[GeometricTerm], index_name: str, proof: Proof) -> Expression:
    """Return the sum, and add its steps. Every ratio must be below 1 in size."""
    k = sympy.Symbol(index_name, integer=True, nonnegative=True)
    if any(part.polynomial.has(k) or part.ratio.has(k) for part in parts):
        k = INDEX
    total = sympy.S.Zero
    for part in parts:
        tail = geometric_tail(part)
        if sympy.count_ops(tail) <= _FACTORED_OPERATIONS:  # only to read better
            check_factoring(tail)
            tail = sympy.factor(tail)
        drop = tail - part.ratio * tail.subs(INDEX, INDEX + 1)
        proof.equal(
            f"With t({k}) = {text(tail.subs(INDEX, k))}, "
            f"term {k} is the drop of t({k}) ({text(part.ratio)})^{k}:",
            part.polynomial.subs(INDEX, k),
            drop.subs(INDEX, k),
        )
        total += tail.subs(INDEX, 0)
    proof.cite(GEOMETRIC_DECAY)
    return total


def sum_rational_series(series: Expression, term: Expression, proof: Proof) -> Expression | None:
    """Return the sum of a rational term and add its step, if it telescopes."""
    from sympy.concrete.gosper import gosper_term

    index, low, _ = series.limits[0]
    k = INDEX
    if not low.is_integer or term.free_symbols != {k} or not term.is_rational_function(k):
        return None
    check_factoring(term)
    if not has_near_poles(term, k):
        return None
    certificate = gosper_term(term, k)
    if certificate is None:
        return None
    tail = sympy.factor(-certificate * term)
    if singular_parts(tail, [k]) or singular_parts(term, [k]):
        return None
    numerator, denominator = tail.as_numer_denom()
    if sympy.degree(numerator, k) > sympy.degree(denominator, k):
        return None
    proof.equal(
        f"The terms telescope, as the drops of {tail.subs(k, index - low)}:",
        term,
        tail - tail.subs(k, k + 1),
    )
    at_infinity = sympy.cancel(tail).subs(k, 1 / k).cancel().subs(k, 0)
    return tail.subs(k, 0) - at_infinity


def has_near_poles(term: Expression, index: Expression) -> bool:
    """Tell whether the factors of a rational term lie close enough for Gosper's algorithm.

    Factors that are shifts of each other differ by that shift in the mean of their roots.
    """
    means = []
    for side in term.as_numer_denom():
        _, factors = sympy.Poly(side, index).factor_list()
        for factor, _ in factors:
            first, second = factor.all_coeffs()[:2]
            means.append(second / first / factor.degree())
    if not all(mean.is_Rational for mean in means):
        return is_short(term)
    return bool(max(means, default=0) - min(means, default=0) <= _WIDEST_SHIFT)
