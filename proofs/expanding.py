"""Write out short sums, and sum the infinite ones that telescope."""

import sympy
from exactdice.proofs.normal_form import (
    obstacles,
)
from exactdice.proofs.verdict import Proof

from exactdice.arith.convert import Exact

_WRITTEN = 300  # terms, up to which a sum is written out


def written_out(value: Exact) -> Exact:
    """Write out each sum and product whose limits are a small whole number apart."""

    def is_short(part: Exact) -> bool:
        if not isinstance(part, sympy.Sum | sympy.Product):
            return False
        count = sympy.expand(part.limits[-1][2] - part.limits[-1][1])
        return bool(count.is_Integer and abs(count) <= _WRITTEN)

    def written(part: Exact) -> Exact:
        *inner, (index, low, high) = part.limits
        term, count = (
            part.func(part.function, *inner) if inner else part.function,
            int(sympy.expand(high - low)) + 1,
        )
        terms = [
            written_out(term.subs(index, low + j)) for j in range(min(0, count), max(0, count))
        ]
        side = (
            1 if count >= 0 else -1
        )  # sympy follows Karr where the limits are the wrong way round
        return (
            side * sympy.Add(*terms) if isinstance(part, sympy.Sum) else sympy.Mul(*terms) ** side
        )

    return value.replace(is_short, written) if value.has(sympy.Sum, sympy.Product) else value


def geometric_terms(series: Exact) -> list[tuple[Exact, Exact, Exact]] | None:
    """Return (polynomial, ratio, index), if an infinite sum's term is a sum of polynomial *
    ratio**index.
    """
    if (
        len(series.limits) != 1
        or series.limits[0][2] != sympy.oo
        or not series.limits[0][1].is_Integer
    ):
        return None
    index = sympy.Dummy("k", integer=True, nonnegative=True)
    term = series.function.subs(series.limits[0][0], index + series.limits[0][1])
    found: dict[Exact, Exact] = {}
    for part in sympy.Add.make_args(sympy.expand_mul(term, deep=False)):
        factor, ratio = sympy.S.One, sympy.S.One
        for piece in sympy.Mul.make_args(part):
            base, exponent = piece.as_base_exp()
            if piece.is_polynomial(index):
                factor *= piece
            elif (
                not base.has(index)
                and (slope := sympy.diff(exponent, index)).is_Integer
                and exponent.subs(index, 0).is_Integer
            ):
                factor, ratio = factor * base ** exponent.subs(index, 0), ratio * base**slope
            else:
                return None
        found[ratio] = found.get(ratio, 0) + factor
    return [(factor, ratio, index) for ratio, factor in found.items() if sympy.expand(factor) != 0]


def series_value(series: Exact, proof: Proof) -> tuple[Exact, list[Exact]] | None:
    """Return an infinite sum and the ratios that must be below 1 in size, if it telescopes."""
    if (terms := geometric_terms(series)) is None:
        return _rational_series(series, proof)
    total = sympy.S.Zero
    for factor, ratio, index in terms:
        if ratio == 1:
            return None
        # With t(k) = factor(k) + ratio * t(k + 1), the term is the drop of t(k) * ratio**k.
        rest, tail = sympy.Poly(factor, index), sympy.S.Zero
        while not rest.is_zero:
            leading = rest.LC() / (1 - ratio) * index ** rest.degree()
            tail += leading
            lower = rest.as_expr() - leading + ratio * leading.subs(index, index + 1)
            rest = sympy.Poly(
                [sympy.cancel(c) for c in sympy.Poly(lower, index).all_coeffs()], index
            )
        tail = sympy.factor(tail)
        k = sympy.Symbol(str(series.limits[0][0]), integer=True, nonnegative=True)
        proof.equal(
            f"With t({k}) = {tail.subs(index, k)}, term {k} is the drop of t({k}) ({ratio})^{k}:",
            factor.subs(index, k),
            (tail - ratio * tail.subs(index, index + 1)).subs(index, k),
        )
        total += tail.subs(index, 0)
    proof.cite("A polynomial in k times r^k tends to 0 if |r| < 1")
    return total, [ratio for _, ratio, _ in terms]


def _rational_series(series: Exact, proof: Proof) -> tuple[Exact, list[Exact]] | None:
    from sympy.concrete.gosper import gosper_term

    (index, low, high), k = series.limits[0], sympy.Dummy("k", integer=True, nonnegative=True)
    term = series.function.subs(index, k + low)
    if (
        len(series.limits) > 1
        or high != sympy.oo
        or term.free_symbols != {k}
        or not term.is_rational_function(k)
    ):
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
    return tail.subs(k, 0) - sympy.cancel(tail).subs(k, 1 / k).cancel().subs(k, 0), []
