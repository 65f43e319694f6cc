"""Balls around the real roots of a squarefree polynomial with whole coefficients.

Arb isolates the roots, and the interval Newton method refines one. If the ball X holds a root of f,
then so does m - f(m) / f'(X) for its middle m, by the mean value theorem.
"""

from functools import lru_cache
from typing import cast

from flint import acb, arb, arb_poly, fmpz_poly

from exactdice.arith.precision import cached_precision, doublings, precision

Coefficients = tuple[int, ...]  # lowest first


@lru_cache(maxsize=32)
def real_roots(coefficients: Coefficients, bits: int = 64) -> list[arb]:
    """Return disjoint balls around the real roots, in rising order."""
    with precision(bits):
        roots = complex_roots(fmpz_poly(list(coefficients)))
        return sorted((z.real for z, _ in roots if z.imag.is_zero()), key=arb.mid)


def complex_roots(polynomial: fmpz_poly) -> list[tuple[acb, int]]:
    """Return each root with its multiplicity. FLINT's stubs leave out the second."""
    return cast(list[tuple[acb, int]], polynomial.complex_roots())


def real_root(coefficients: Coefficients, index: int, bits: int) -> arb:
    """Return one of the real roots, to so many bits."""
    return _refined(coefficients, index, cached_precision(bits + 1))


@lru_cache(maxsize=32)
def _refined(coefficients: Coefficients, index: int, bits: int) -> arb:
    isolations = doublings(128, "a real root")
    root = real_roots(coefficients)[index]
    guard = 64 + 2 * max(abs(c) for c in coefficients).bit_length() + 4 * len(coefficients)
    while root.rel_accuracy_bits() < bits:
        known = root.rel_accuracy_bits()
        with precision(min(2 * known, bits) + guard):
            f = arb_poly(list(coefficients))
            better = root.mid() - f(root.mid()) / f.derivative()(root)
        if better.is_finite() and better.rel_accuracy_bits() > known:
            root = better
        else:  # the ball is too wide for Newton's method
            isolated = next(isolations)
            if isolated > known:
                root = real_roots(coefficients, isolated)[index]
            guard *= 2
    return root
