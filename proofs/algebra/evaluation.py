"""Work out an expression in one case: exactly, or with balls for infinite sums and integrals.

These values give counterexamples and the verdict "checked". In a proof they only show that its
assumptions can be met.
"""

from functools import lru_cache

import sympy
from sympy.core.function import AppliedUndef

from exactdice.arith.types import Expression
from exactdice.proofs.algebra.balls import as_number, is_below_one, is_zero_at
from exactdice.proofs.algebra.budget import NO_ANSWER, OutOfReach, check_time
from exactdice.proofs.algebra.expressions import Case, RationalFunction, as_rational_function
from exactdice.proofs.algebra.quadrature import enclose_integral
from exactdice.proofs.algebra.series import (
    INDEX,
    geometric_tail,
    geometric_terms,
    has_near_poles,
    is_infinite_sum,
    term_of,
)
from exactdice.proofs.algebra.series_enclosure import enclose_series, term_ratio
from exactdice.proofs.algebra.signs import singular_parts
from exactdice.proofs.algebra.sizes import check_factoring, is_short
from exactdice.proofs.algebra.special_functions import as_gammas
from exactdice.proofs.algebra.substitution import write_out

_UNDEFINED = (sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.AccumBounds)

_LONGEST = 5_000  # terms, up to which a sum is written out
_COUNT = sympy.Dummy("count", integer=True, positive=True)

# What sympy is asked to sum.
_DEFINED_TERMS = 20  # so many first terms must be defined
_RATIO_DEGREE = 3
_RATIO_COEFFICIENT = 40
_SIMPLE_OPERATIONS = 6
_SIMPLE_NUMBER = 6


def value_at(value: Expression, case: Case) -> Expression | None:
    """Return the value in one case; None if it is undefined, or out of reach."""
    check_time()
    try:
        found = write_out(value, case, longest=_LONGEST, evaluate=_evaluate)
    except NO_ANSWER:
        return None
    if found.has(*_UNDEFINED):
        return None
    return found


def holds_at(left: Expression, right: Expression, case: Case) -> bool | None:
    """Tell whether both sides agree in one case; None if that cannot be told."""
    left_value = value_at(left, case)
    if left_value is None:
        return None
    right_value = value_at(right, case)
    if right_value is None:
        return None
    difference = left_value - right_value
    holds = is_zero_at(difference)
    if holds is None and _can_be_nonzero(difference):
        return False
    return holds


def _can_be_nonzero(difference: Expression) -> bool:
    """Tell whether some values of the unknowns, such as f(1) and A[2], show that it is not 0."""
    unknowns = sorted(difference.atoms(AppliedUndef, sympy.Indexed), key=str)
    if not unknowns or difference.has(sympy.Subs, sympy.Derivative):
        return False
    chosen: Case = {}
    for place, unknown in enumerate(unknowns):
        chosen[unknown] = sympy.Integer(place + 2)
        arguments = unknown.args
        if isinstance(unknown, sympy.Indexed):
            arguments = unknown.indices
        if not all(x.is_Rational for x in arguments):  # two of them may be the same
            return False
        if not sympy.check_assumptions(chosen[unknown], unknown):
            return False
    value = value_at(difference, chosen)
    return value is not None and is_zero_at(value) is False


def _evaluate(value: Expression) -> Expression:
    """Return the value of what cannot be written out, or raise OutOfReach.

    Each of our own methods returns None to leave the question to sympy.
    """
    found = None
    if is_infinite_sum(value):
        found = _evaluate_series(value)
    elif isinstance(value, sympy.Sum):
        found = _evaluate_long_sum(value)
    elif isinstance(value, sympy.Integral):
        found = enclose_integral(value)
    if found is None:
        return _ask_sympy(value)
    return found


def _evaluate_series(series: Expression) -> Expression | None:
    term = term_of(series)
    if term is None:
        if not _is_simple(series.function):
            raise OutOfReach
        return None
    if term.has(*_UNDEFINED):
        return sympy.nan
    parts = geometric_terms(term)
    if parts is not None:
        if not all(is_below_one(part.ratio) for part in parts):
            raise OutOfReach
        return sympy.Add(*(geometric_tail(part).subs(INDEX, 0) for part in parts))
    ball = enclose_series(term)
    if ball is not None:
        return as_number(ball)
    if not _is_of_low_order(term):
        raise OutOfReach
    for k in sympy.Range(_DEFINED_TERMS):
        if write_out(term, {INDEX: k}).has(*_UNDEFINED):
            return sympy.nan
    return None


def _is_of_low_order(term: Expression) -> bool:
    """Tell whether sympy may try this series.

    It reduces a hypergeometric function one unit of one parameter at a time, on matrices of that
    function's order. So the parameters must be few and small.
    """
    gammas = as_gammas(term)
    if any(x.args[0].has(INDEX) for x in gammas.atoms(sympy.binomial)):
        return False  # its upper index may be negative, where sympy's gamma functions have poles
    ratio = term_ratio(gammas)
    if ratio is None:
        return _is_simple(term)
    check_factoring(ratio)
    quotient = as_rational_function(sympy.cancel(ratio), INDEX)
    if quotient is None or not _converges(quotient):
        return False
    for side in quotient:
        monic = side / side.leading_coefficient()
        if side.degree() > _RATIO_DEGREE:
            return False
        if any(abs(x) > _RATIO_COEFFICIENT for x in monic.coeffs()):
            return False
    return True


def _converges(ratio: RationalFunction) -> bool:
    """Gauss's test, for terms whose ratio is limit * (1 + growth/k + ...)."""
    numerator, denominator = ratio
    degree = denominator.degree()
    if numerator.degree() != degree:
        return numerator.degree() < degree
    limit = numerator[degree] / denominator[degree]
    if abs(limit) != 1 or degree == 0:
        return abs(limit) < 1
    growth = numerator[degree - 1] / numerator[degree]
    growth -= denominator[degree - 1] / denominator[degree]
    if limit == 1:
        return growth < -1
    return growth < 0


def _is_simple(term: Expression) -> bool:
    if sympy.count_ops(term) > _SIMPLE_OPERATIONS or term.has(sympy.I):
        return False
    return all(abs(x) <= _SIMPLE_NUMBER for x in term.atoms(sympy.Rational))


def _is_simple_algebraic(term: Expression) -> bool:
    return _is_simple(term) and not term.has(sympy.Function)


def _evaluate_long_sum(series: sympy.Sum) -> Expression | None:
    """Put the number of terms into a closed form, which is found without that number."""
    *inner, (index, low, high) = series.limits
    if not (low.is_Integer and high.is_Integer and low <= high):
        return None
    term = series.function
    for inner_index, first, last in inner:
        term = _closed_form(term.subs(inner_index, INDEX + first)).subs(_COUNT, last - first + 1)
    total = _closed_form(write_out(term, {index: INDEX + low}))
    return write_out(total, {_COUNT: high - low + 1})


@lru_cache(maxsize=64)
def _closed_form(term: Expression) -> Expression:
    """Return the sum of a term over the first _COUNT values of INDEX."""
    parts = geometric_terms(term)
    if parts is None:
        return _rational_closed_form(term)
    total = sympy.S.Zero
    for part in parts:
        if part.ratio == 1:
            check_factoring(part.polynomial)
            total += sympy.summation(sympy.expand(part.polynomial), (INDEX, 0, _COUNT - 1))
        else:
            tail = geometric_tail(part)
            total += tail.subs(INDEX, 0) - tail.subs(INDEX, _COUNT) * part.ratio**_COUNT
    return total


def _rational_closed_form(term: Expression) -> Expression:
    check_factoring(term)
    if not term.is_rational_function(INDEX) or singular_parts(term, [INDEX]):
        raise OutOfReach
    if not has_near_poles(term, INDEX) or not is_short(term):
        raise OutOfReach
    total = sympy.summation(term.subs(INDEX, INDEX - 1), (INDEX, 1, _COUNT))
    if total.has(sympy.Sum):
        raise OutOfReach
    return total


def _ask_sympy(value: Expression) -> Expression:
    """Take sympy's word, for "checked" or a counterexample, but never for a proof.

    Only short questions are put, and none of a kind that it is known to get wrong.
    """
    if not is_short(value):
        raise OutOfReach
    if any(power.base == 0 for power in value.atoms(sympy.Pow)):
        raise OutOfReach  # sympy takes 0**k for 0 in a sum, also where k is 0
    if isinstance(value, sympy.Integral) and not _is_simple_algebraic(value.function):
        found = value.doit(heurisch=False, manual=False)  # those two searches may never end
    else:
        found = value.doit()
    if found.has(sympy.Sum, sympy.Product, sympy.Integral):
        raise OutOfReach  # sympy would go on with it in floats
    return found
