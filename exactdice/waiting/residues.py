"""The chances of a wait's remainders: whose turn it is when the game ends.

Setting z^m = 1 in the generating function P(z)/Q(z) adds up the chances of each class modulo m. The
series converges on the unit circle, so Q shares no root with z^m - 1, and has an inverse modulo it:

    the sum of P(T = r modulo m) * z^r  =  P * Q^-1  modulo  z^m - 1.

Without a rational generating function, the chances are added as balls. The tail bounds the rest.
"""

from collections.abc import Iterable, Mapping
from typing import cast

from flint import arb, fmpq_poly
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import public, to_mpq
from exactdice.arith.precision import is_below, precision
from exactdice.arith.progress import progress
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.sums import sum_of_products
from exactdice.arith.types import Exact
from exactdice.errors import DiceError, LimitError, UndecidedError
from exactdice.reals import Real, ball_of, computed
from exactdice.storing import stored_as
from exactdice.waiting.lattice import plain_point
from exactdice.waiting.law import Chance, Lattice, Law

_SUBJECT = "the remainders of the wait"
_GUARD_BITS = 32  # for the rounding of a long sum
_LONG_TAIL_TERMS = 500  # a long tail that is not small by then will not be in time
_SYMBOLIC_PERIOD = limits.Limit(60, "remainders with symbols")


def remainder_chances(law: Law, modulus: int) -> dict[int, Chance]:
    """Return the chance of each value of T % modulus that can occur."""
    lattice = law.lattice()
    chances = _chances_by_class(lattice.wait, _period(lattice, modulus))
    by_remainder = _by_remainder(lattice, modulus, chances.items())
    return {remainder: public(chance) for remainder, chance in by_remainder.items() if chance != 0}


def certified_remainder_chances(law: Law, modulus: int) -> dict[int, Real]:
    """Return the chance of each value of T % modulus, as a Real."""
    try:
        exact = remainder_chances(law, modulus)
    except LimitError:
        lattice = law.lattice()
        period = _period(lattice, modulus)
        limits.ROWS.check(period, _SUBJECT)
        chances = [(n, computed(_ball_of_class, lattice.wait, period, n)) for n in range(period)]
        exact = _by_remainder(lattice, modulus, chances)
    return {remainder: Real(chance) for remainder, chance in exact.items()}


def _period(lattice: Lattice, modulus: int) -> int:
    """Return the least number of strides that make a multiple of the modulus."""
    return int((modulus / lattice.stride).numerator)


def _by_remainder(
    lattice: Lattice, modulus: int, chances: Iterable[tuple[int, Chance]]
) -> dict[int, Chance]:
    terms: dict[int, list[tuple[Chance]]] = {}
    for n, chance in chances:
        value = lattice.offset + lattice.stride * n
        remainder = plain_point(value - modulus * (value // modulus))
        terms.setdefault(remainder, []).append((chance,))
    return {remainder: sum_of_products(terms[remainder]) for remainder in sorted(terms)}


def _chances_by_class(wait: Law, period: int) -> Mapping[int, Chance]:
    """Return chances whose sum over each class modulo the period is that of the wait."""
    if wait.is_symbolic and wait.last() is None:
        return _symbolic_chances(wait, period)
    try:
        if wait.last() is not None:
            return {int(n): chance for n, chance in wait.chances().items()}
        tail = wait.recurrence()
    except DiceError as error:  # as in a race, only balls reach it then
        message = f"{_SUBJECT} have no exact answer: {getattr(error, 'cause', error)}"
        raise LimitError(message, limits.USE_CERTIFIED) from None
    return _rational_chances(tail, period)


def _rational_chances(tail: Recurrence, period: int) -> dict[int, mpq]:
    numerator, denominator = tail.drops().polynomials()
    limits.ROWS.check(period, _SUBJECT)
    bits = denominator.height_bits() + denominator.length().bit_length()
    limits.POLYNOMIAL.check(
        limits.digits_in_bits(period * period * bits), _SUBJECT, limits.USE_CERTIFIED
    )
    cycle = fmpq_poly([-1, *[0] * (period - 1), 1])
    common, inverse, _ = (fmpq_poly(denominator) % cycle).xgcd(cycle)
    assert common.is_one()  # the quotient is in lowest terms, and has no pole on the unit circle
    folded = fmpq_poly(numerator) * inverse % cycle
    return dict(enumerate(map(to_mpq, folded.coeffs())))


def _symbolic_chances(wait: Law, period: int) -> dict[int, Exact]:
    import sympy

    _SYMBOLIC_PERIOD.check(period, _SUBJECT)
    z = sympy.Dummy("z")
    numerator, denominator = wait.pgf(z).cancel().as_numer_denom()
    polynomials, _ = sympy.parallel_poly_from_expr(
        [numerator, denominator, z**period - 1], z, field=True
    )
    top, bottom, cycle = polynomials
    folded = (top * bottom.rem(cycle).invert(cycle)).rem(cycle)
    return dict(enumerate(cast(list[Exact], folded.all_coeffs()[::-1])))


@stored_as("ball of a remainder's chance")
def _ball_of_class(wait: Law, period: int, first: int, bits: int) -> arb:
    """Add the terms. All later ones together are at most the chance of ending later."""
    most = limits.ROWS.most
    if wait.has_long_tail:
        most = _LONG_TAIL_TERMS
    places = range(first, max(most, first + 1), period)
    bits += _GUARD_BITS
    with precision(bits):
        never = ball_of(wait.certified_never(), bits)
        total = arb(0)
        for n in progress(places, "adding"):
            total += ball_of(wait.certified_pmf(n), bits)
            rest = ball_of(wait.certified_sf(n), bits) - never
            if is_below(rest, _GUARD_BITS - bits):
                return total + arb(0, rest.abs_upper())
    raise UndecidedError(f"too much of the wait's chance lies past {most:,} to tell its remainders")
