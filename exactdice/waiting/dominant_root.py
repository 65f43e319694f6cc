"""The asymptotics of a tail: sf(n) ~ constant * rate**n.

Let the sequence have the generating function P(z) / Q(z). If one simple root m of Q is smaller in
size than all the others, then partial fractions give

    a[n] ~ -P(m) / (m * Q'(m)) * m**-n.

Arb isolates the roots, with proved radii, so it is certain that m is the smallest.
"""

from typing import NamedTuple

from flint import arb, fmpq_poly, fmpz_poly

from exactdice import limits
from exactdice.arith.precision import doublings, precision
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.roots import Coefficients, complex_roots
from exactdice.errors import DiceError, UndecidedError
from exactdice.reals import Real, computed, root_within, value_at
from exactdice.storing import stored_as
from exactdice.tuning import TUNING

_PRECISIONS = (64, 256, 2048)


class _RootOfFactor(NamedTuple):
    size: arb
    factor: fmpz_poly
    multiplicity: int


def dominant_term(sequence: Recurrence) -> tuple[Real, Real]:
    """Return (constant, rate), where one simple rate is larger in size than all the others."""
    if sequence.order == 0:
        raise DiceError("no single root dominates: the tail is 0 from some place on")
    limits.ORDER.check(sequence.order, "the tail")
    factor = tuple(map(int, _dominant_factor(sequence).coeffs()))

    def rate_ball(bits: int) -> arb:
        return 1 / (smallest_root(factor, bits) * sequence.ratio)

    rates = fmpz_poly([c * sequence.ratio**k for k, c in enumerate(factor[::-1])])
    minimal_polynomial, rate = root_within(rates, rate_ball)
    if minimal_polynomial.degree() > TUNING.written_constant_degree:
        return computed(dominant_constant, sequence, factor), rate
    return value_at(_constant_in_the_rate(sequence, minimal_polynomial), rate), rate


def _constant_in_the_rate(sequence: Recurrence, minimal_polynomial: fmpz_poly) -> fmpq_poly:
    """Return the constant as a polynomial in the rate r = 1/m.

    It is r**(deg Q - deg P - 1) * P~(r) / Q~'(r), where ~ turns the coefficients round.
    """
    p, q = sequence.polynomials()
    numerator = fmpq_poly(p.coeffs()[::-1])
    denominator = fmpq_poly(q.coeffs()[::-1]).derivative()
    power = sequence.order - len(sequence.top)
    if power >= 0:
        numerator = numerator.left_shift(power)
    else:
        denominator = denominator.left_shift(-power)
    modulus = fmpq_poly(minimal_polynomial)
    _, inverse, _ = denominator.xgcd(modulus)
    return numerator * inverse % modulus


def _dominant_factor(sequence: Recurrence) -> fmpz_poly:
    """Return the irreducible factor of Q whose root is strictly the smallest."""
    if sequence.period > 1:
        raise DiceError(f"no single root dominates: the tail has the period {sequence.period}")
    _, factors = fmpz_poly(list(sequence.bottom)).factor()
    for bits in _PRECISIONS:
        with precision(bits):
            roots = []
            for factor, multiplicity in factors:
                for root, _ in complex_roots(factor):
                    roots.append(_RootOfFactor(abs(root), factor, multiplicity))
            smallest, *others = sorted(roots, key=lambda root: root.size.mid())
            if all(smallest.size < other.size for other in others):
                if smallest.multiplicity > 1:
                    raise DiceError("no single root dominates: the largest is a multiple root")
                return smallest.factor
    raise UndecidedError(f"no single root dominates: the largest agree in size to {bits} bits")


@stored_as("smallest root")
def smallest_root(factor: Coefficients, bits: int) -> arb:
    """Return the smallest root, which is real because it has no equal in size."""
    for working_bits in doublings(bits, "the smallest root"):
        with precision(working_bits):
            roots = [root for root, _ in complex_roots(fmpz_poly(list(factor)))]
            smallest, *others = sorted(roots, key=lambda root: abs(root).mid())
            if all(abs(smallest) < abs(other) for other in others):
                return smallest.real
    raise AssertionError("doublings end by raising")


@stored_as("dominant constant")
def dominant_constant(sequence: Recurrence, factor: Coefficients, bits: int) -> arb:
    """Return a ball around the constant, for the factor that has the dominant root."""
    root = smallest_root(factor, bits)
    slope = fmpz_poly(list(sequence.bottom)).derivative()(root)
    return -fmpz_poly(list(sequence.top))(root) / (root * slope * sequence.scale)
