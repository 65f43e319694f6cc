"""Prove that an expression with finite sums is 0, by induction on their upper limit n.

The expression must be linear in its sums: D(n) = c1 S1(n) + c2 S2(n) + ... + R(n). If no term
depends on n, each sum only gains its last terms from n to n + 1, so D(n + 1) - D(n) has no sum
left. If that and the first value of D are 0 in the normal form, D is 0 throughout. The same step
leads downwards, so it also covers an n that may be negative.

A sum whose term depends on n goes to `zeilberger`.
"""

import sympy

from exactdice.arith.types import Expression
from exactdice.proofs.algebra.expressions import slope_of, symbols_in
from exactdice.proofs.algebra.normal_form import is_zero
from exactdice.proofs.algebra.proof import Proof
from exactdice.proofs.algebra.signs import is_nonzero, singular_parts
from exactdice.proofs.algebra.sizes import check_factoring
from exactdice.proofs.algebra.substitution import write_out
from exactdice.proofs.algebra.zeilberger import prove_by_recurrence

_STEEPEST = 19  # the s of an upper limit s n + c


def prove_finite_sums(difference: Expression, proof: Proof) -> bool:
    """Tell whether the expression is shown to be 0, and if so add the steps."""
    sums = sorted(difference.atoms(sympy.Sum), key=str)
    if not all(map(_is_single_sum, sums)) or not _is_linear(difference):
        return False
    upper_limits = [_upper_limit(total) for total in sums]
    symbols = symbols_in(*upper_limits)
    if len(symbols) != 1:
        return False
    [n] = symbols
    if not n.is_integer or not all(_is_rising(limit, n) for limit in upper_limits):
        return False
    first = 0
    if n.is_positive:
        first = 1
    if not any(_term_depends_on(total, n) for total in sums):
        return _prove_by_differences(difference, sums, n, first, proof)
    if len(sums) > 1 or not n.is_nonnegative:
        return False
    return prove_by_recurrence(difference, sums[0], n, first, proof)


def _is_single_sum(total: Expression) -> bool:
    """Tell whether a sum has one index, which starts at a whole number."""
    if len(total.limits) > 1 or total.function.has(sympy.Sum):
        return False
    _, low, _ = total.limits[0]
    return bool(low.is_Integer)


def _upper_limit(total: Expression) -> Expression:
    high: Expression = total.limits[0][2]
    return high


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


def _is_rising(limit: Expression, n: Expression) -> bool:
    """Tell whether the limit is s n + c, with whole numbers s > 0 and c."""
    slope = slope_of(limit, n)
    if slope is None or not slope.is_Integer:
        return False
    return bool(0 < slope <= _STEEPEST) and sympy.expand(limit - slope * n).is_Integer


def _prove_by_differences(
    difference: Expression, sums: list[Expression], n: Expression, first: int, proof: Proof
) -> bool:
    """Show that D(first) and D(n + 1) - D(n) are 0."""
    scale, factors, rest = _split_linear(difference, sums, n)
    # n is first + m, so that the assumptions on m say all that is known of n.
    if n.is_nonnegative:
        m = sympy.Dummy(str(n), integer=True, nonnegative=True)
    else:
        m = sympy.Dummy(str(n), integer=True)
    rest = rest.subs(n, first + m)
    gained = sympy.S.Zero
    for total, factor in zip(sums, factors, strict=True):
        gained += factor * _new_terms(total, n, first + m)
    base_case = write_out(difference, {n: sympy.Integer(first)})

    if any(factor.has(n) for factor in factors):
        return False
    if singular_parts(rest, [m]) or singular_parts(gained, [m]):
        return False
    if not is_nonzero(scale.subs(n, first + m)):
        return False
    if base_case.has(sympy.Sum) or not is_zero(base_case):
        return False
    next_rest = rest.subs(m, m + 1)
    if not is_zero(gained + next_rest - rest):
        return False

    proof.fact(f"It holds for {n} = {first}.", True)
    proof.show(
        f"From {n} to {n} + 1, both sides gain the same:",
        gained.subs(m, n - first),
        "=",
        (rest - next_rest).subs(m, n - first),
    )
    proof.fact(f"No term has a pole, so by induction it holds for every {n}.", True)
    return True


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
    if factors[0].has(n):
        scale = factors[0]
    for factor in factors:
        check_factoring(factor / scale)
    return scale, [sympy.cancel(factor / scale) for factor in factors], rest / scale


def _new_terms(total: Expression, n: Expression, value: Expression) -> Expression:
    """Return what a sum gains when n goes from this value to the next."""
    index, _, high = total.limits[0]
    last = high.subs(n, value)
    gained = sympy.S.Zero
    for j in range(int(sympy.diff(high, n))):
        gained += total.function.subs(index, last + j + 1)
    return gained
