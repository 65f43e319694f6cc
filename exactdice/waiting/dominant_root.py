"""The leading term of a sequence of chances, from its isolated dominant root."""

from flint import acb, arb, fmpq_poly, fmpz_poly

from exactdice import limits
from exactdice.arith.precision import doublings, precision
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.roots import complex_roots
from exactdice.errors import DiceError, UndecidedError
from exactdice.reals import Real, computed, root_within, value_at
from exactdice.storing import stored_as

Coefficients = tuple[int, ...]

_PRECISIONS = (64, 256, 2048)
_WRITTEN = 40  # up to this degree, the constant is a polynomial in the rate


def dominant_term(sequence: Recurrence) -> tuple[Real, Real]:
    """Return (constant, rate), where one simple root is larger in size than all the others.

    If m is the smallest root of the generating function's bottom, then a[n] is nearly
    -top(m) / (m * bottom'(m)) * m**-n. Arb isolates the roots, with proved radii.
    """
    if not sequence.order:
        raise DiceError("no single root dominates: the tail is 0 from some place on")
    limits.ORDER.check(sequence.order, "the tail")
    key = tuple(map(int, _dominant_factor(sequence).coeffs()))
    rates = fmpz_poly([c * sequence.ratio**k for k, c in enumerate(key[::-1])])
    factor, rate = root_within(rates, lambda bits: 1 / (smallest_root(key, bits) * sequence.ratio))
    # In terms of the rate r = 1/m, the constant is r**(deg bottom - deg top - 1) * top~ / bottom~',
    # where ~ turns the coefficients round.
    top, bottom = (fmpq_poly(part.coeffs()[::-1]) for part in sequence.polynomials())
    power = sequence.order - len(sequence.top)
    upper, lower = top.left_shift(max(0, power)), bottom.derivative().left_shift(max(0, -power))
    modulus = fmpq_poly(factor)
    if factor.degree() > _WRITTEN:
        return computed(dominant_constant, sequence, key), rate
    return value_at(upper * lower.xgcd(modulus)[1] % modulus, rate), rate


def _dominant_factor(sequence: Recurrence) -> fmpz_poly:
    """Return the irreducible factor of the bottom whose root is strictly the smallest."""
    if sequence.period > 1:
        raise DiceError(f"no single root dominates: the tail has the period {sequence.period}")
    factors = fmpz_poly(list(sequence.bottom)).factor()[1]
    for bits in _PRECISIONS:
        with precision(bits):
            roots = [(abs(root), f, power) for f, power in factors for root, _ in complex_roots(f)]
            (size, factor, power), *others = sorted(roots, key=lambda entry: entry[0].mid())
            if all(size < other for other, _, _ in others):
                if power > 1:
                    raise DiceError("no single root dominates: the largest is a multiple root")
                return factor
    raise UndecidedError(f"no single root dominates: the largest agree in size to {bits} bits")


@stored_as("smallest root")
def smallest_root(factor: Coefficients, bits: int) -> arb:
    """Return the smallest root, which is real because it has no equal in size."""
    for own in doublings(bits, "the smallest root"):
        with precision(own):
            roots = sorted((r for r, _ in complex_roots(fmpz_poly(list(factor)))), key=_size)
            if all(abs(roots[0]) < abs(r) for r in roots[1:]):
                return roots[0].real
    raise AssertionError("doublings end by raising")


def _size(root: acb) -> arb:
    return abs(root).mid()


@stored_as("dominant constant")
def dominant_constant(sequence: Recurrence, factor: Coefficients, bits: int) -> arb:
    """Return a ball around the constant, for the factor that has the dominant root."""
    root = smallest_root(factor, bits)
    slope = fmpz_poly(list(sequence.bottom)).derivative()(root)
    return -fmpz_poly(list(sequence.top))(root) / (root * slope * sequence.scale)
