"""The shortest linear recurrence of a sequence of integers, as a Padé approximant.

We seek P and Q with Q(0) = 1, for which P/Q begins with 2B given terms. Two quotients with
deg P < B and deg Q <= B that share 2B terms are equal. So if the caller knows that the whole
sequence has such a quotient, the one that is found holds for every n.

Modulo a prime, the extended Euclidean algorithm finds Q, as the algorithm of Berlekamp and Massey
would. The Chinese remainder theorem joins the images until Q stops changing. Then Q is verified
over the integers, so an unlucky prime can cost time, but cannot give a wrong answer.
"""

from collections.abc import Iterator, Sequence

import gmpy2
from flint import fmpz_poly, nmod_poly

from exactdice.arith.progress import progress
from exactdice.arith.types import Integer
from exactdice.errors import UndecidedError

_PRIME_BITS = 62
_SPARE_PRIMES = 50  # for the unlucky ones
_NONE = "the chances obey no recurrence of the length that they must have"


def rational_function(terms: Sequence[Integer], ratio: Integer) -> tuple[list[int], list[int]]:
    """Return the coefficients of P and Q, whose quotient is sum(terms[n] * z**n).

    The terms grow no faster than ratio**n, so Q's coefficients are at most (1 + ratio)**B. That
    bounds the primes that are needed.

    >>> rational_function([0, 1, 1, 2, 3, 5], 2)
    ([0, 1], [1, -1, -1])
    """
    series = fmpz_poly([int(term) for term in terms])
    length = len(terms)
    count = length // 2 * (int(ratio) + 1).bit_length() // _PRIME_BITS + _SPARE_PRIMES
    denominator = fmpz_poly([])
    modulus = 1
    for prime in progress(_primes(count), "finding the recurrence"):
        image = _denominator(nmod_poly(series, prime), length)
        if image.degree() < denominator.degree():
            continue  # an unlucky prime, modulo which P and Q share a factor
        if image.degree() > denominator.degree():  # all the earlier ones were unlucky
            denominator = fmpz_poly([])
            modulus = 1
        change = (image - nmod_poly(denominator, prime)) * pow(modulus, -1, prime)
        if not change:
            numerator = series.mul_low(denominator, length)
            if numerator.degree() < length // 2:
                return list(map(int, numerator.coeffs())), list(map(int, denominator.coeffs()))
        nearest_to_zero = [(int(c) + prime // 2) % prime - prime // 2 for c in change.coeffs()]
        denominator += fmpz_poly(nearest_to_zero) * modulus
        modulus *= prime
    raise UndecidedError(_NONE)


def _primes(count: int) -> Iterator[int]:
    prime = 2**_PRIME_BITS
    for _ in range(count):
        prime = int(gmpy2.next_prime(prime))
        yield prime


def _denominator(series: nmod_poly, length: int) -> nmod_poly:
    """Run Euclid's algorithm on z**length and the series, half way.

    Each remainder is its cofactor times the series, modulo z**length.
    """
    one = nmod_poly([1], series.modulus())
    last_remainder = one.left_shift(length)
    last_cofactor = one * 0
    remainder = series
    cofactor = one
    while remainder.degree() >= length // 2:
        quotient, rest = divmod(last_remainder, remainder)
        last_remainder, remainder = remainder, rest
        last_cofactor, cofactor = cofactor, last_cofactor - quotient * cofactor
    if not cofactor[0]:
        raise UndecidedError(_NONE)
    return cofactor * cofactor[0] ** -1
