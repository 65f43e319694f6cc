"""The exact values of finite sums of rational terms, such as the coupon collector's.

In partial fractions, a term with linear divisors is a polynomial plus multiples of 1/(k - r)**s.
The polynomial telescopes. With the harmonic numbers H of order s, the sum of 1/(k - r)**s for k
from a to b is

    H(b - r) - H(a - r - 1),
    (-1)**s (H(r - a) - H(r - b - 1))     counted from the other end.

Each holds if both its H are defined: neither argument is a negative whole number. It is enough to
know that of one. For if only the other were undefined, the pole k = r would lie in the range, and a
claim is only about where its terms are defined. All this holds for a range that is reversed, too.
"""

from collections.abc import Iterator
from typing import NamedTuple

import sympy

from exactdice.arith.types import Expression
from exactdice.proofs.algebra.assumptions import Conditions
from exactdice.proofs.algebra.budget import check_time
from exactdice.proofs.algebra.expressions import Case, split_shift, unused_index
from exactdice.proofs.algebra.finite_sums import is_single_sum
from exactdice.proofs.algebra.normal_form import is_zero
from exactdice.proofs.algebra.proof import Proof, text
from exactdice.proofs.algebra.signs import is_always_defined, is_positive, singular_parts
from exactdice.proofs.algebra.sizes import check_call, check_factoring
from exactdice.proofs.algebra.special_functions import MOST_FACTORS
from exactdice.proofs.algebra.substitution import write_out

_HIGHEST_DEGREE = 12  # of the denominator of a term


class _PartialFraction(NamedTuple):
    """The term coefficient / (k - pole)**order."""

    coefficient: Expression
    pole: Expression
    order: int


class _ClosedForm(NamedTuple):
    """The term of a sum in partial fractions, its value, and the arguments of H in that value."""

    term: Expression
    fractions: Expression
    value: Expression
    ends: list[Expression]


def prove_harmonic_sums(difference: Expression, proof: Proof, conditions: Conditions) -> bool:
    """Tell whether the expression is shown to be 0, and if so add the steps and assumptions."""
    defined = [number.args[0] for number in _harmonic_numbers(difference)]
    forms = {}
    for part in _needed_parts(difference):
        if isinstance(part, sympy.Sum) and is_single_sum(part):
            form = _closed_form(part, defined, conditions.divisors)
            if form is not None:
                forms[part] = form
    if not forms:
        return False
    summed = write_out(difference, {total: form.value for total, form in forms.items()})
    if not is_zero(_by_lowest_arguments(summed)):
        return False

    ends: set[Expression] = set()
    for total, form in forms.items():
        proof.show("In partial fractions, the term is", form.term, "=", form.fractions)
        proof.show("No pole lies in the range, so the sum is", total, "=", form.value)
        ends.update(form.ends)
    proof.fact("With that, the difference reduces to 0.", True)
    for end in sorted(ends, key=text):
        if end.is_integer and not is_positive(end + 1):
            proof.assume(f"{text(end)} >= 0")
        if not end.is_number:
            conditions.terms.append(sympy.harmonic(end))
    return True


def _needed_parts(value: Expression) -> Iterator[Expression]:
    """Yield parts that are defined wherever the whole is. A branch of a Piecewise is not one."""
    if value.is_Add or value.is_Mul:
        for argument in value.args:
            yield from _needed_parts(argument)
    elif value.is_Pow and value.exp.is_Integer and value.exp > 0:
        yield from _needed_parts(value.base)
    else:
        yield value


def _harmonic_numbers(value: Expression) -> Iterator[Expression]:
    """Yield the needed harmonic numbers whose order is one of 1, 2, 3, ..."""
    for part in _needed_parts(value):
        if isinstance(part, sympy.harmonic) and _order(part).is_Integer and _order(part) > 0:
            yield part


def _order(number: Expression) -> Expression:
    if len(number.args) == 1:
        return sympy.S.One
    return number.args[1]


def _closed_form(
    total: Expression, defined: list[Expression], divisors: list[Expression]
) -> _ClosedForm | None:
    """Return the value of a sum. H is defined at each of `defined`, and no divisor is 0."""
    index, low, high = total.limits[0]
    k = unused_index(str(index), total)
    term = write_out(total.function, {index: k})
    split = _partial_fractions(term, k)
    if split is None:
        return None
    polynomial, fractions = split
    # Two poles may meet for some values of the other symbols. A coefficient is then undefined.
    if not is_always_defined(polynomial, divisors):
        return None
    antidifference = _antidifference(polynomial, k)
    value = write_out(antidifference, {k: high + 1}) - write_out(antidifference, {k: low})
    drops = antidifference.subs(k, k + 1) - antidifference
    poles = sympy.S.Zero
    ends: list[Expression] = []
    for coefficient, pole, order in fractions:
        if not is_always_defined(coefficient, divisors) or not is_always_defined(pole, divisors):
            return None
        poles += coefficient / (k - pole) ** order
        pair = [high - pole, low - pole - 1]
        sign = 1
        if not _are_defined(pair, defined):
            pair = [pole - low, pole - high - 1]
            sign = (-1) ** order
        if not _are_defined(pair, defined):
            return None
        value += sign * coefficient * (_harmonic(pair[0], order) - _harmonic(pair[1], order))
        ends += pair
    if not is_zero(term - drops - poles):
        return None
    return _ClosedForm(term, polynomial + poles, value, ends)


def _partial_fractions(
    term: Expression, k: Expression
) -> tuple[Expression, list[_PartialFraction]] | None:
    """Return the polynomial part and the fractions, if all divisors are linear in k."""
    if not term.is_rational_function(k):
        return None
    check_factoring(term)
    numerator, denominator = (sympy.Poly(side, k) for side in sympy.cancel(term).as_numer_denom())
    if denominator.degree() > _HIGHEST_DEGREE or _has_lost_poles(term, denominator, k):
        return None
    fractions = []
    _, factors = denominator.factor_list()
    for factor, multiplicity in factors:
        if factor.degree() != 1:
            return None
        slope, constant = factor.all_coeffs()
        pole = sympy.expand(-constant / slope)
        # The coefficients are those of Taylor's series of what is left without this pole.
        others = denominator.exquo(factor**multiplicity).as_expr() * slope**multiplicity
        derivative = numerator.as_expr() / others
        for j in range(multiplicity):
            check_factoring(derivative)
            coefficient = sympy.factor(derivative.subs(k, pole) / sympy.factorial(j))
            fractions.append(_PartialFraction(coefficient, pole, multiplicity - j))
            derivative = sympy.diff(derivative, k)
    polynomial = numerator.to_field().quo(denominator.to_field())
    return polynomial.as_expr(), fractions


def _has_lost_poles(term: Expression, denominator: sympy.Poly, k: Expression) -> bool:
    """Tell whether a divisor has cancelled. Nothing would show that it is 0 within the range."""
    for part in singular_parts(term, [k]):
        divisor, _ = part.base.as_numer_denom()
        if not denominator.rem(sympy.Poly(divisor, k).sqf_part()).is_zero:
            return True
    return False


def _antidifference(polynomial: Expression, k: Expression) -> Expression:
    """Return P with P(k + 1) - P(k) = polynomial, by Faulhaber's formula."""
    found = sympy.S.Zero
    for (degree,), coefficient in sympy.Poly(polynomial, k).terms():
        check_time()
        found += coefficient * sympy.bernoulli(degree + 1, k) / (degree + 1)
    return found


def _are_defined(pair: list[Expression], defined: list[Expression]) -> bool:
    """Tell whether H is defined at one of the arguments, and not plainly undefined at the other."""
    if any(end.is_integer and end.is_negative for end in pair):
        return False
    for end in pair:
        if is_positive(end + 1):
            return True
        for argument in defined:
            gap = sympy.expand(end - argument)
            if gap.is_integer and gap.is_nonnegative:
                return True
    return False


def _harmonic(argument: Expression, order: int) -> Expression:
    arguments = [sympy.expand(argument), sympy.Integer(order)]
    check_call(sympy.harmonic, arguments)
    return sympy.harmonic(*arguments)


def _by_lowest_arguments(value: Expression) -> Expression:
    """Write each H(x + j) by the lowest H(x) that is needed, which is defined.

    The normal form does so only if x > -1 for all values.
    """
    lowest: dict[tuple[Expression, Expression], int] = {}
    for number in _harmonic_numbers(value):
        rest, shift = split_shift(number.args[0])
        key = (rest, _order(number))
        lowest[key] = min(shift, lowest.get(key, shift))
    lowered: Case = {}
    for number in _harmonic_numbers(value):
        rest, shift = split_shift(number.args[0])
        order = _order(number)
        least = lowest[rest, order]
        if shift - least <= MOST_FACTORS:
            gained = [(rest + j + 1) ** -order for j in range(least, shift)]
            lowered[number] = sympy.harmonic(rest + least, order) + sympy.Add(*gained)
    return write_out(value, lowered)
