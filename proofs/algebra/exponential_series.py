"""The exact values of series with a factorial below the line, such as the moments of Poisson's law.

By Newton's formula, a polynomial is q(j) = a0 + a1 j + a2 j (j - 1) + ..., where ad is its forward
difference of order d at 0, over d!. Each of these products cancels the top of j!, and leaves an
exponential series. So for every complex r,

    the sum of q(j) r**j / j! over j >= 0   is   (a0 + a1 r + a2 r**2 + ...) exp(r).

A series that starts at j = c lacks the first c of those terms. As in sympy, 1/j! is 0 for j < 0.
"""

from typing import NamedTuple

import sympy

from exactdice.arith.types import Expression
from exactdice.proofs.algebra.budget import check_time
from exactdice.proofs.algebra.expressions import Case, split_shift, unused_index
from exactdice.proofs.algebra.normal_form import is_zero
from exactdice.proofs.algebra.proof import Proof, text
from exactdice.proofs.algebra.series import INDEX, GeometricTerm, geometric_terms
from exactdice.proofs.algebra.signs import is_always_defined, is_positive, singular_parts
from exactdice.proofs.algebra.sizes import check_factoring, check_power
from exactdice.proofs.algebra.special_functions import MOST_FACTORS, as_gammas
from exactdice.proofs.algebra.substitution import write_out

EXPONENTIAL_SERIES = "The exponential series: the sum of x^k / k! for k >= 0 is exp(x), for every x"

_MOST_DIVISORS = 3  # that join the factorial, as in 1/((k + 1) k!) = 1/(k + 1)!


class ExponentialTerm(NamedTuple):
    """The term polynomial * rate**INDEX / INDEX!, for INDEX from `start` on."""

    polynomial: Expression
    rate: Expression
    start: Expression


def exponential_terms(term: Expression, divisors: list[Expression]) -> list[ExponentialTerm] | None:
    """Write a series as a sum of exponential ones, if it is such. No divisor is 0."""
    term = as_gammas(term)
    starts = {x: x.args[0] - 1 - INDEX for x in term.atoms(sympy.gamma) if x.has(INDEX)}
    least_start = _least_start(list(starts.values()))
    if least_start is None or _may_have_poles(term):
        return None
    for extra in range(_MOST_DIVISORS + 1):
        start = least_start + extra
        numerator = _times_factorial(term, starts, start)
        if numerator is None:
            return None
        parts = geometric_terms(numerator)
        if parts is not None:
            return _shifted(parts, start, divisors)
    return None


def _least_start(starts: list[Expression]) -> Expression | None:
    """Return a whole c >= 0 that is at most a few above each of these, and below none."""
    if not starts or any(start.has(INDEX) or not start.is_integer for start in starts):
        return None
    rests, shifts = zip(*map(split_shift, starts), strict=True)
    if len(set(rests)) > 1 or max(map(abs, shifts)) > MOST_FACTORS:
        return None
    for shift in (max(shifts), 0):
        start: Expression = rests[0] + shift
        if shift >= max(shifts) and is_positive(start + 1):
            return start
    return None


def _may_have_poles(term: Expression) -> bool:
    """A divisor that is 0 in the range must not cancel against a part of the factorial."""
    return any(part.is_Pow and part.base.has(INDEX) for part in singular_parts(term, [INDEX]))


def _times_factorial(term: Expression, starts: Case, start: Expression) -> Expression | None:
    """Return term * (INDEX + start)!, if each summand has one of the factorials below the line."""
    reciprocal = sympy.Dummy()  # of (INDEX + start)!
    multiples = {}
    for factorial, own_start in starts.items():
        missing = [INDEX + start - j for j in range(int(sympy.expand(start - own_start)))]
        multiples[1 / factorial] = sympy.Mul(reciprocal, *missing)
    linear = term.xreplace(multiples)
    numerator = linear.xreplace({reciprocal: sympy.S.One})
    if not is_zero(linear - reciprocal * numerator):
        return None
    return numerator


def _shifted(
    parts: list[GeometricTerm], start: Expression, divisors: list[Expression]
) -> list[ExponentialTerm] | None:
    """Write each part, over (INDEX + start)!, in the argument of that factorial."""
    found = []
    for polynomial, rate in parts:
        check_power(rate, start)
        moved = polynomial.subs(INDEX, INDEX - start)
        check_factoring(moved / rate**start)
        shifted = sympy.powsimp(sympy.factor(moved / rate**start), combine="exp")
        if not is_zero(shifted * rate**start - moved):
            return None
        # The rate may be 0, so the division by its power must have come out.
        if start != 0 and not is_always_defined(shifted, divisors):
            return None
        found.append(ExponentialTerm(shifted, rate, start))
    return found


def _newton_coefficients(polynomial: Expression) -> list[Expression]:
    difference = sympy.Poly(polynomial, INDEX)
    coefficients = []
    for order in range(len(difference.all_coeffs())):
        check_time()
        coefficients.append(difference.as_expr().subs(INDEX, 0) / sympy.factorial(order))
        difference = difference.shift(1) - difference
    return coefficients


def sum_exponential_series(parts: list[ExponentialTerm], proof: Proof) -> Expression:
    """Return the sum, and add its steps."""
    total = sympy.S.Zero
    for part in parts:
        total += _sum_one_series(part, proof)
    proof.cite(EXPONENTIAL_SERIES)
    return total


def _sum_one_series(part: ExponentialTerm, proof: Proof) -> Expression:
    polynomial, rate, start = part
    j = unused_index("j", *part)
    in_products = sympy.S.Zero
    in_powers = sympy.S.Zero
    for order, coefficient in enumerate(_newton_coefficients(polynomial)):
        in_products += coefficient * sympy.ff(j, order)
        in_powers += coefficient * rate**order
    term = polynomial.subs(INDEX, j) * rate**j / sympy.factorial(j)
    total = in_powers * sympy.exp(rate) - write_out(sympy.Sum(term, (j, 0, start - 1)))
    proof.equal(
        f"The series has the terms q({j}) ({text(rate)})^{j} / {j}! for {j} >= {start}, "
        f"where q({j}) is",
        polynomial.subs(INDEX, j),
        in_products,
    )
    reason = f"Each falling product in q({j}) leaves an exponential series, so the sum is"
    proof.show(reason, total, "", total)
    return total
