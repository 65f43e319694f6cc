"""The exact values of infinite sums that telescope: geometric ones, and some rational ones."""

from typing import NamedTuple

import sympy

from exactdice.arith.types import Exact
from exactdice.proofs.algebra.budget import check_time
from exactdice.proofs.algebra.normal_form import as_powers, is_nonzero, is_zero, obstacles, slope_of
from exactdice.proofs.algebra.proof import Proof, text
from exactdice.proofs.algebra.sizes import check_expansion, check_factoring, check_power, is_short
from exactdice.proofs.algebra.substitution import written_out

INDEX = sympy.Dummy("k", integer=True, nonnegative=True)

_FACTORED_OPERATIONS = 60
_WIDEST_SHIFT = 30  # between the poles of a term; Gosper's polynomials have such a degree


class Geometric(NamedTuple):
    """The term polynomial * ratio**INDEX."""

    polynomial: Exact
    ratio: Exact


def is_infinite_sum(value: Exact) -> bool:
    """Tell whether this is a sum with an infinite limit."""
    if not isinstance(value, sympy.Sum):
        return False
    return any(limit.has(sympy.oo, -sympy.oo) for limit in value.limits)


def term_of(series: Exact) -> Exact | None:
    """Return the term in INDEX = 0, 1, 2, ..., if the sum has one end, at a whole number."""
    if len(series.limits) != 1:
        return None
    index, low, high = series.limits[0]
    if low == -sympy.oo and high.is_integer:
        return written_out(series.function, {index: high - INDEX})
    if high != sympy.oo or not low.is_integer:
        return None
    return written_out(series.function, {index: INDEX + low})


def geometric_parts(term: Exact) -> list[Geometric] | None:
    """Write a term as a sum of geometric ones with different ratios, if it is such."""
    term = as_powers(term)
    check_expansion(term)
    parts = _parts(term)
    if parts is None:
        return None
    return [part for part in parts if not is_zero(part.polynomial)]


def _parts(term: Exact) -> list[Geometric] | None:
    if not term.has(INDEX) or term == INDEX:
        return [Geometric(term, sympy.S.One)]
    if term.is_Add or term.is_Mul:
        arguments = term.args
    elif term.is_Pow and term.exp.is_Integer and term.exp > 0:
        check_factoring(term)
        arguments = [term.base] * int(term.exp)
    else:
        return _power(*term.as_base_exp())
    found = _parts(arguments[0])
    for argument in arguments[1:]:
        own = _parts(argument)
        if found is None or own is None:
            return None
        if term.is_Add:
            found = _merged(found + own)
        else:
            found = _merged([_times(one, other) for one in found for other in own])
    return found


def _power(base: Exact, exponent: Exact) -> list[Geometric] | None:
    """b**(s k + c) is b**c (b**s)**k, if b is not 0 or the exponents are whole."""
    slope = slope_of(exponent, INDEX)
    if slope is None or base.has(INDEX):
        return None
    offset = sympy.expand(exponent - slope * INDEX)
    if not ((slope.is_Integer and offset.is_integer) or is_nonzero(base)):
        return None
    check_power(base, slope)
    check_power(base, offset)
    return [Geometric(base**offset, base**slope)]


def _times(one: Geometric, other: Geometric) -> Geometric:
    return Geometric(one.polynomial * other.polynomial, one.ratio * other.ratio)


def _merged(parts: list[Geometric]) -> list[Geometric]:
    found: dict[Exact, Geometric] = {}
    for polynomial, ratio in parts:
        check_expansion(ratio)
        key = sympy.expand(ratio)
        if key in found:
            polynomial += found[key].polynomial
        check_expansion(polynomial)
        found[key] = Geometric(polynomial, ratio)
    return list(found.values())


def geometric_tail(part: Geometric) -> Exact:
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


def geometric_value(parts: list[Geometric], name: str, proof: Proof) -> Exact:
    """Return the sum, and add its steps. Every ratio must be below 1 in size."""
    k = sympy.Symbol(name, integer=True, nonnegative=True)
    if any(part.polynomial.has(k) or part.ratio.has(k) for part in parts):
        k = INDEX
    total = sympy.S.Zero
    for part in parts:
        tail = geometric_tail(part)
        if sympy.count_ops(tail) <= _FACTORED_OPERATIONS:  # only to read better
            check_factoring(tail)
            tail = sympy.factor(tail)
        proof.equal(
            f"With t({k}) = {text(tail.subs(INDEX, k))}, "
            f"term {k} is the drop of t({k}) ({text(part.ratio)})^{k}:",
            part.polynomial.subs(INDEX, k),
            (tail - part.ratio * tail.subs(INDEX, INDEX + 1)).subs(INDEX, k),
        )
        total += tail.subs(INDEX, 0)
    proof.cite("A polynomial in k times r^k tends to 0 if |r| < 1")
    return total


def rational_value(series: Exact, term: Exact, proof: Proof) -> Exact | None:
    """Return the sum of a rational term and add its step, if it telescopes."""
    from sympy.concrete.gosper import gosper_term

    index, low, _ = series.limits[0]
    k = INDEX
    if not low.is_integer or term.free_symbols != {k} or not term.is_rational_function(k):
        return None
    check_factoring(term)
    if not has_near_poles(term, k):
        return None
    if (ratio := gosper_term(term, k)) is None:
        return None
    tail = sympy.factor(-ratio * term)
    top, bottom = tail.as_numer_denom()
    if (
        obstacles(tail, [k])
        or obstacles(term, [k])
        or sympy.degree(top, k) > sympy.degree(bottom, k)
    ):
        return None
    proof.equal(
        f"The terms telescope, as the drops of {tail.subs(k, index - low)}:",
        term,
        tail - tail.subs(k, k + 1),
    )
    return tail.subs(k, 0) - sympy.cancel(tail).subs(k, 1 / k).cancel().subs(k, 0)


def has_near_poles(term: Exact, index: Exact) -> bool:
    """Tell whether the factors of a rational term lie close enough for Gosper's algorithm.

    Factors that are shifts of each other differ by that shift in the mean of their roots.
    """
    means = []
    for side in term.as_numer_denom():
        for factor, _ in sympy.Poly(side, index).factor_list()[1]:
            first, second = factor.all_coeffs()[:2]
            means.append(second / first / factor.degree())
    if not all(mean.is_Rational for mean in means):
        return is_short(term)
    return bool(max(means, default=0) - min(means, default=0) <= _WIDEST_SHIFT)
