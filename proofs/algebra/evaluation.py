"""Work out an expression in one case: exactly, or with balls for infinite sums and integrals."""

from functools import lru_cache

import sympy
from flint import fmpq_poly
from sympy.core.function import AppliedUndef

from exactdice.arith.types import Exact
from exactdice.proofs.algebra.balls import as_number, is_below_one, is_zero_at
from exactdice.proofs.algebra.budget import NO_ANSWER, OutOfReach, check_time
from exactdice.proofs.algebra.normal_form import as_gammas, obstacles, rational_quotient
from exactdice.proofs.algebra.quadrature import enclosed_integral
from exactdice.proofs.algebra.series import (
    INDEX,
    geometric_parts,
    geometric_tail,
    has_near_poles,
    is_infinite_sum,
    term_of,
)
from exactdice.proofs.algebra.series_enclosure import enclosed_sum, term_ratio
from exactdice.proofs.algebra.sizes import check_factoring, is_short
from exactdice.proofs.algebra.substitution import Case, written_out

UNDEFINED = (sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.AccumBounds)

_LONGEST = 5_000  # terms, up to which a sum is written out
_LOOKED_AT = 20  # first terms of a series, which must be defined before sympy is asked
_ORDER = 3
_COEFFICIENT = 40
_SIMPLE_OPERATIONS = 6
_SIMPLE_NUMBER = 6
_COUNT = sympy.Dummy("count", integer=True, positive=True)


def value_at(value: Exact, case: Case) -> Exact | None:
    """Return the value in one case; None if it is undefined, or out of reach."""
    check_time()
    try:
        found = written_out(value, case, longest=_LONGEST, evaluate=_evaluated)
    except NO_ANSWER:
        return None
    if found.has(*UNDEFINED):
        return None
    return found


def holds_at(left: Exact, right: Exact, case: Case) -> bool | None:
    """Tell whether both sides agree in one case; None if that cannot be told."""
    sides = []
    for side in (left, right):
        found = value_at(side, case)
        if found is None:
            return None
        sides.append(found)
    difference = sides[0] - sides[1]
    holds = is_zero_at(difference)
    if holds is None and _can_be_nonzero(difference):
        return False
    return holds


def _can_be_nonzero(difference: Exact) -> bool:
    """Tell whether some values of the unknowns, such as f(1) and A[2], show that it is not 0."""
    unknowns = sorted(difference.atoms(AppliedUndef, sympy.Indexed), key=str)
    if not unknowns or difference.has(sympy.Subs, sympy.Derivative):
        return False
    chosen = {}
    for place, unknown in enumerate(unknowns):
        chosen[unknown] = sympy.Integer(place + 2)
        arguments = getattr(unknown, "indices", unknown.args)
        if not all(x.is_Rational for x in arguments):  # two of them may be the same
            return False
        if not sympy.check_assumptions(chosen[unknown], unknown):
            return False
    value = value_at(difference, chosen)
    return value is not None and is_zero_at(value) is False


def _evaluated(value: Exact) -> Exact:
    """Return the value of what cannot be written out, or raise OutOfReach.

    Each of our own methods returns None to leave the question to sympy.
    """
    found = None
    if is_infinite_sum(value):
        found = _infinite_sum(value)
    elif isinstance(value, sympy.Sum):
        found = _long_sum(value)
    elif isinstance(value, sympy.Integral):
        found = enclosed_integral(value)
    if found is None:
        return _by_sympy(value)
    return found


def _infinite_sum(series: Exact) -> Exact | None:
    term = term_of(series)
    if term is None:
        if not _is_simple(series.function):
            raise OutOfReach
        return None
    if term.has(*UNDEFINED):
        return sympy.nan
    parts = geometric_parts(term)
    if parts is not None:
        if not all(is_below_one(part.ratio) for part in parts):
            raise OutOfReach
        return sympy.Add(*(geometric_tail(part).subs(INDEX, 0) for part in parts))
    ball = enclosed_sum(term)
    if ball is not None:
        return as_number(ball)
    if not _is_of_low_order(term):
        raise OutOfReach
    if any(written_out(term, {INDEX: k}).has(*UNDEFINED) for k in sympy.Range(_LOOKED_AT)):
        return sympy.nan
    return None


def _is_of_low_order(term: Exact) -> bool:
    """Tell whether sympy may try this series.

    It reduces a hypergeometric function one unit of one parameter at a time, on matrices of that
    function's order. So the parameters must be few and small.
    """
    gammas = as_gammas(term)
    if any(x.args[0].has(INDEX) for x in gammas.atoms(sympy.binomial)):
        return False  # its top may be negative, where sympy's gamma functions have poles
    ratio = term_ratio(gammas)
    if ratio is None:
        return _is_simple(term)
    check_factoring(ratio)
    sides = rational_quotient(sympy.cancel(ratio), INDEX)
    if sides is None:
        return False
    top, bottom = sides
    if not _converges(top, bottom):
        return False
    for side in sides:
        monic = side / side.leading_coefficient()
        if side.degree() > _ORDER or any(abs(x) > _COEFFICIENT for x in monic.coeffs()):
            return False
    return True


def _converges(top: fmpq_poly, bottom: fmpq_poly) -> bool:
    """Gauss's test, for terms whose ratio is top/bottom = limit * (1 + growth/k + ...)."""
    degree = bottom.degree()
    if top.degree() != degree:
        return top.degree() < degree
    limit = top[degree] / bottom[degree]
    if abs(limit) != 1 or degree == 0:
        return abs(limit) < 1
    growth = top[degree - 1] / top[degree] - bottom[degree - 1] / bottom[degree]
    if limit == 1:
        return growth < -1
    return growth < 0


def _is_simple(term: Exact) -> bool:
    if sympy.count_ops(term) > _SIMPLE_OPERATIONS or term.has(sympy.I):
        return False
    return all(abs(x) <= _SIMPLE_NUMBER for x in term.atoms(sympy.Rational))


def _is_simple_algebraic(term: Exact) -> bool:
    return _is_simple(term) and not term.has(sympy.Function)


def _long_sum(series: Exact) -> Exact | None:
    """Put the number of terms into a closed form, which is found without that number."""
    *inner, (index, low, high) = series.limits
    if not (low.is_Integer and high.is_Integer and low <= high):
        return None
    term = series.function
    for own, first, last in inner:
        term = _closed_form(term.subs(own, INDEX + first)).subs(_COUNT, last - first + 1)
    total = _closed_form(written_out(term, {index: INDEX + low}))
    return written_out(total, {_COUNT: high - low + 1})


@lru_cache(maxsize=64)
def _closed_form(term: Exact) -> Exact:
    """Return the sum of a term over the first _COUNT values of INDEX."""
    parts = geometric_parts(term)
    if parts is None:
        check_factoring(term)
        is_rational = term.is_rational_function(INDEX) and not obstacles(term, [INDEX])
        if not (is_rational and has_near_poles(term, INDEX) and is_short(term)):
            raise OutOfReach
        total = sympy.summation(term.subs(INDEX, INDEX - 1), (INDEX, 1, _COUNT))
        if total.has(sympy.Sum):
            raise OutOfReach
        return total
    total = sympy.S.Zero
    for part in parts:
        if part.ratio == 1:
            check_factoring(part.polynomial)
            total += sympy.summation(sympy.expand(part.polynomial), (INDEX, 0, _COUNT - 1))
        else:
            tail = geometric_tail(part)
            total += tail.subs(INDEX, 0) - tail.subs(INDEX, _COUNT) * part.ratio**_COUNT
    return total


def _by_sympy(value: Exact) -> Exact:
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
