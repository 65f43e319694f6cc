"""Find the shortest linear recurrence of a sequence of integers from its first terms."""

from collections.abc import Iterator, Sequence

import gmpy2
from flint import fmpz_poly, nmod_poly

from exactdice.arith.progress import progress
from exactdice.errors import UndecidedError

_SPARE_PRIMES = 50  # for the unlucky ones
_NONE = "the chances obey no recurrence of the length that they must have"


def rational_function(terms: Sequence[int], ratio: int) -> tuple[list[int], list[int]]:
    """Return the coefficients of P and Q, with Q(0) = 1, whose quotient is sum(terms[n] * z**n).

    The caller passes 2B terms, and knows that some such quotient has deg P < B and deg Q <= B.
    Q is found modulo primes until its coefficients stop changing, and then verified over the
    integers. Two quotients within those degrees that share 2B terms are equal, so the result
    holds for every n.

    The terms grow no faster than ratio**n, so Q's coefficients are at most (1 + ratio)**B. That
    bounds the primes that are needed.

    >>> rational_function([0, 1, 1, 2, 3, 5], 2)
    ([0, 1], [1, -1, -1])
    """
    series, length = fmpz_poly([int(term) for term in terms]), len(terms)
    bottom, modulus = fmpz_poly([]), 1
    count = length // 2 * (int(ratio) + 1).bit_length() // 62 + _SPARE_PRIMES
    for prime in progress(_primes(count), "finding the recurrence"):
        image = _denominator(nmod_poly(series, prime), length)
        if image.degree() < bottom.degree():
            continue  # an unlucky prime, modulo which P and Q share a factor
        if image.degree() > bottom.degree():
            bottom, modulus = fmpz_poly([]), 1
        change = (image - nmod_poly(bottom, prime)) * pow(modulus, -1, prime)
        if not change:
            top = series.mul_low(bottom, length)
            if top.degree() < length // 2:
                return list(map(int, top.coeffs())), list(map(int, bottom.coeffs()))
        nearest = [(int(c) + prime // 2) % prime - prime // 2 for c in change.coeffs()]
        bottom += fmpz_poly(nearest) * modulus
        modulus *= prime
    raise UndecidedError(_NONE)


def _primes(count: int) -> Iterator[int]:
    prime = 2**62
    for _ in range(count):
        prime = int(gmpy2.next_prime(prime))
        yield prime


def _denominator(series: nmod_poly, length: int) -> nmod_poly:
    """Run Euclid's algorithm on z**length and the series, half way."""
    one = nmod_poly([1], series.modulus())
    before, remainder = one.left_shift(length), series
    earlier, factor = one * 0, one
    while remainder.degree() >= length // 2:
        quotient, rest = divmod(before, remainder)
        before, remainder = remainder, rest
        earlier, factor = factor, earlier - quotient * factor
    if not factor[0]:
        raise UndecidedError(_NONE)
    return factor * factor[0] ** -1
