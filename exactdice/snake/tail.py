"""The leading term of a sequence of chances, from its isolated dominant root."""

from flint import arb, fmpq_poly, fmpz_poly

from exactdice.arith import limits
from exactdice.arith.convert import to_mpq
from exactdice.arith.precision import precision
from exactdice.arith.recurrence import Recurrence
from exactdice.errors import DiceError, UndecidedError
from exactdice.reals.real import Real, computed

Coefficients = tuple[int, ...]

_PRECISIONS = (64, 256, 2048)


def dominant_term(sequence: Recurrence) -> tuple[Real, Real]:
    """Return (constant, rate), where one simple root is larger in size than all the others.

    If m is the smallest root of the generating function's bottom, then a[n] is nearly
    -top(m) / (m * bottom'(m)) * m**-n. Arb isolates the roots, with proved radii.
    """
    if not sequence.order:
        raise DiceError("no single root dominates: the tail is 0 from some place on")
    limits.ORDER.check(sequence.order, "the tail")
    factor = _dominant_factor(sequence)
    modulus = fmpq_poly(factor)
    top = fmpq_poly(list(sequence.top)) / -sequence.scale % modulus
    slope = fmpq_poly(list(sequence.bottom)).derivative().left_shift(1) % modulus
    key = tuple(map(int, factor.coeffs()))
    root = Real(to_mpq(-modulus[0] / modulus[1])) if len(key) == 2 else computed(_root, key)
    # The factor is irreducible, so the constant is rational just if these two are proportional.
    ratio = top.leading_coefficient() / slope.leading_coefficient()
    constant = Real(to_mpq(ratio)) if top == slope * ratio else computed(_constant, sequence, key)
    return constant, 1 / (root * sequence.ratio)


def _dominant_factor(sequence: Recurrence) -> fmpz_poly:
    """Return the irreducible factor of the bottom whose root is strictly the smallest."""
    if sequence.period > 1:
        raise DiceError(f"no single root dominates: the tail has the period {sequence.period}")
    factors = fmpz_poly(list(sequence.bottom)).factor()[1]
    for bits in _PRECISIONS:
        with precision(bits):
            roots = [(abs(root), f, power) for f, power in factors for root, _ in f.complex_roots()]
            (size, factor, power), *others = sorted(roots, key=lambda entry: entry[0].mid())
            if all(size < other for other, _, _ in others):
                if power > 1:
                    raise DiceError("no single root dominates: the largest is a multiple root")
                return factor
    raise UndecidedError(f"no single root dominates: the largest agree in size to {bits} bits")


def _root(factor: Coefficients, bits: int) -> arb:
    """Return the smallest root, which is real because it has no equal in size."""
    while True:
        with precision(bits):
            roots = sorted((r for r, _ in fmpz_poly(list(factor)).complex_roots()), key=_size)
            if all(abs(roots[0]) < abs(r) for r in roots[1:]):
                return roots[0].real
        bits *= 2


def _size(root: arb) -> arb:
    return abs(root).mid()


def _constant(sequence: Recurrence, factor: Coefficients, bits: int) -> arb:
    root = _root(factor, bits)
    slope = fmpz_poly(list(sequence.bottom)).derivative()(root)
    return -fmpz_poly(list(sequence.top))(root) / (root * slope * sequence.scale)
