"""Prove that an expression with finite sums is 0, by induction on a symbol n of their limits.

The expression must be linear in its sums: D(n) = c1 S1(n) + c2 S2(n) + ... + R(n). If no term
depends on n, each sum only gains or loses terms at its ends from n to n + 1, so D(n + 1) - D(n) has
no sum left. If that and one value of D are 0 in the normal form, D is 0 throughout. The same step
leads downwards, so it also covers an n that may be negative. The one value may be any: for a sum
from r to n, it is where that sum is empty or nearly so.

A term such as f(n - k) loses its n when k is counted from an end of the range. Any other sum whose
term depends on n goes to `zeilberger`.
"""

from collections.abc import Iterator

import sympy

from exactdice.arith.types import Expression
from exactdice.proofs.algebra.expressions import Case, slope_of, symbols_in, unused_index
from exactdice.proofs.algebra.normal_form import is_zero
from exactdice.proofs.algebra.proof import Proof, text
from exactdice.proofs.algebra.signs import is_nonzero, is_positive, singular_parts
from exactdice.proofs.algebra.sizes import check_factoring
from exactdice.proofs.algebra.substitution import write_out
from exactdice.proofs.algebra.zeilberger import prove_by_recurrence

_STEEPEST = 19  # the size of s in a limit s n + c
_BASE_CASES = 4  # so many n are tried, from the one at which a sum is empty


def prove_finite_sums(difference: Expression, proof: Proof) -> bool:
    """Tell whether the expression is shown to be 0, and if so add the steps."""
    sums = _sums_in(difference)
    if not all(map(is_single_sum, sums)) or not _is_linear(difference):
        return False
    limits = [limit for total in sums for limit in total.limits[0][1:]]
    symbols = sorted(symbols_in(*limits), key=str)
    for n in symbols:
        if not n.is_integer or not all(_has_whole_slope(limit, n) for limit in limits):
            continue
        if _prove_by_differences(difference, n, proof):
            return True
        if len(symbols) == 1 and len(sums) == 1 and _suits_zeilberger(sums[0], n):
            return prove_by_recurrence(difference, sums[0], n, _first_value(n), proof)
    return False


def note_reversed_ranges(difference: Expression, proof: Proof) -> None:
    """Add a step that says what a sum means, if its limits may be the wrong way round."""
    for total in filter(is_single_sum, _sums_in(difference)):
        _, low, high = total.limits[0]
        if not is_positive(high - low + 2):
            reason = "As in sympy, a sum from a to b < a - 1 is minus the sum from b + 1 to a - 1."
            proof.fact(reason, True)
            return


def _sums_in(value: Expression) -> list[Expression]:
    return sorted(value.atoms(sympy.Sum), key=str)


def is_single_sum(total: Expression) -> bool:
    """Tell whether a sum has one index, which runs between whole numbers."""
    if len(total.limits) > 1 or total.function.has(sympy.Sum):
        return False
    _, low, high = total.limits[0]
    return bool(low.is_integer and high.is_integer)


def _first_value(n: Expression) -> int:
    if n.is_positive:
        return 1
    return 0


def _term_depends_on(total: Expression, n: Expression) -> bool:
    index, _, _ = total.limits[0]
    return bool(index != n and total.function.has(n))


def _is_linear(value: Expression) -> bool:
    """Tell whether the sums are only added up, and multiplied by what has no sum.

    The proofs take the factor of each sum by a derivative, which misses a sum in a condition.
    """
    if isinstance(value, sympy.Sum):
        return True
    with_sums = [argument for argument in value.args if argument.has(sympy.Sum)]
    if value.is_Add or (value.is_Mul and len(with_sums) == 1):
        return all(map(_is_linear, with_sums))
    return not with_sums


def _has_whole_slope(limit: Expression, n: Expression) -> bool:
    """Tell whether the limit is s n + c, with a small whole number s."""
    slope = slope_of(limit, n)
    return slope is not None and slope.is_Integer and bool(abs(slope) <= _STEEPEST)


def _slope(limit: Expression, n: Expression) -> int:
    return int(sympy.expand(limit).coeff(n))


def _suits_zeilberger(total: Expression, n: Expression) -> bool:
    """Tell whether the term has n, and the range grows from a fixed number as n >= 0 does."""
    _, low, high = total.limits[0]
    if not n.is_nonnegative or not _term_depends_on(total, n):
        return False
    slope = _slope(high, n)
    return low.is_Integer and slope > 0 and sympy.expand(high - slope * n).is_Integer


def _prove_by_differences(difference: Expression, n: Expression, proof: Proof) -> bool:
    """Show that D(n + 1) - D(n) and one value of D are 0."""
    recounted = _recounted_sums(difference, n)
    if recounted is None:
        return False
    difference = difference.xreplace(recounted)
    sums = _sums_in(difference)
    first = _first_value(n)
    # n is first + m, so that the assumptions on m say all that is known of n.
    if n.is_nonnegative:
        m = sympy.Dummy(str(n), integer=True, nonnegative=True)
    else:
        m = sympy.Dummy(str(n), integer=True)
    scale, factors, rest = _split_linear(difference, sums, n)
    scale = scale.subs(n, first + m)
    rest = rest.subs(n, first + m)
    changes = []
    for total, factor in zip(sums, factors, strict=True):
        changes += [factor * term for term in _new_terms(total, n, first + m)]

    if any(factor.has(n) for factor in factors):
        return False
    # Each term is looked at alone, since the poles of two may cancel. A scale such as 1/gamma(n)
    # is 0 at its singular places, where it would make any base case hold.
    if any(singular_parts(part, [m]) for part in (scale, rest, *changes)):
        return False
    if not is_nonzero(scale):
        return False
    base = _base_case(difference, n)
    if base is None:
        return False
    gained = sympy.Add(*changes)
    next_rest = rest.subs(m, m + 1)
    if not is_zero(gained + next_rest - rest):
        return False

    for total, other in recounted.items():
        proof.show("Counted from an end of its range, the sum is", total, "=", other)
    proof.fact(f"It holds for {n} = {text(base)}.", True)
    proof.show(
        f"From {n} to {n} + 1, both sides gain the same:",
        gained.subs(m, n - first),
        "=",
        (rest - next_rest).subs(m, n - first),
    )
    proof.fact(f"No term has a pole, so by induction it holds for every {n}.", True)
    return True


def _recounted_sums(difference: Expression, n: Expression) -> Case | None:
    """Return, for each sum whose term has n, an equal one whose term has not; or None."""
    recounted: Case = {}
    for total in _sums_in(difference):
        if not _term_depends_on(total, n):
            continue
        index, low, high = total.limits[0]
        j = unused_index("j", difference)
        terms = [write_out(total.function, {index: place}) for place in (high - j, low + j)]
        without_n = [term for term in terms if not term.has(n)]
        if not without_n:
            return None
        recounted[total] = sympy.Sum(without_n[0], (j, 0, high - low))
    return recounted


def _base_case(difference: Expression, n: Expression) -> Expression | None:
    """Return a value that n can take, and at which the expression is 0."""
    first = _first_value(n)
    for place in dict.fromkeys([sympy.Integer(first), *_places_of_short_sums(difference, n)]):
        if n.is_nonnegative and not is_positive(place - first, or_zero=True):
            continue
        value = write_out(difference, {n: place})
        if not value.has(sympy.Sum) and is_zero(value):
            return place
    return None


def _places_of_short_sums(difference: Expression, n: Expression) -> Iterator[Expression]:
    """Yield the n at which a sum is empty, and the next few."""
    for total in _sums_in(difference):
        _, low, high = total.limits[0]
        count = high - low + 1
        slope = _slope(count, n)
        if abs(slope) == 1:
            for j in range(_BASE_CASES):
                yield sympy.expand(n - slope * count) + j


def _split_linear(
    difference: Expression, sums: list[Expression], n: Expression
) -> tuple[Expression, list[Expression], Expression]:
    """Write it as scale * (c1 S1 + c2 S2 + ... + R), and return the scale, the c and R.

    The scale takes n out of the first factor, and so out of all if they have it in common.
    """
    unknowns = [sympy.Dummy() for _ in sums]
    linear = difference.xreplace(dict(zip(sums, unknowns, strict=True)))
    rest = linear.subs(dict.fromkeys(unknowns, 0))
    factors = [sympy.diff(linear, unknown) for unknown in unknowns]
    scale = sympy.S.One
    if factors and factors[0].has(n):
        scale = factors[0]
    for factor in factors:
        check_factoring(factor / scale)
    return scale, [sympy.cancel(factor / scale) for factor in factors], rest / scale


def _new_terms(total: Expression, n: Expression, value: Expression) -> list[Expression]:
    """Return what a sum gains when n goes from this value to the next. A loss is negative."""
    index, low, high = total.limits[0]
    terms = []
    # The sum is T(high) - T(low - 1), where T(k) - T(k - 1) is term k.
    for end, sign in ((high, 1), (low - 1, -1)):
        last = end.subs(n, value)
        slope = _slope(end, n)
        for j in range(slope):
            terms.append(sign * total.function.subs(index, last + j + 1))
        for j in range(-slope):
            terms.append(-sign * total.function.subs(index, last - j))
    return terms
