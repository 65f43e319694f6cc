"""Find a rational r such that a sequence is a rational function of n and r**n.

If it is, the columns n**i * r**(j*n), and the same times a(n), are linearly dependent. So r is a
root of their determinant, on any window of as many terms as there are columns. The determinant is
a polynomial in r, which is interpolated modulo the prime. Two windows have few roots in common.

For (A + B r**n) / (C + D r**n) this is the rule that the cross ratio of four terms is constant.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

from flint import nmod_mat, nmod_poly
from gmpy2 import mpq

from exactdice.formulas.guessing.relations import PRIME, residue

_DEGREES = [(0, 1), (1, 1), (2, 1), (1, 2), (2, 2)]  # in n, and in r**n
_HEIGHT = 2**24  # of a numerator or a denominator, far below the root of the prime


def rates(terms: Sequence[mpq]) -> list[mpq]:
    """Return candidates for r, other than 0, 1 and -1, from the last of some terms in a row.

    >>> rates([mpq(3**n, 3**n + 2**n) for n in range(6)])
    [mpq(2,3), mpq(3,2)]
    """
    for in_n, in_power in _DEGREES:
        size = 2 * (in_n + 1) * (in_power + 1)
        if len(terms) <= size:
            break
        residues = tuple(map(residue, terms[-size - 1 :]))
        one = _determinant(residues[:-1], in_n, in_power)
        common = one.gcd(_determinant(residues[1:], in_n, in_power))
        if common.is_zero():  # any r will do, so none is needed
            break
        fractions = [_small_fraction(int(root)) for root, _ in common.roots()]
        found = sorted(rate for rate in fractions if rate not in (0, 1, -1))
        if found:
            return found
    return []


@lru_cache(maxsize=100)
def _determinant(window: tuple[int, ...], in_n: int, in_power: int) -> nmod_poly:
    """Return the determinant as a polynomial in r, by Newton's interpolation."""
    plain_rows = []
    for n, term in enumerate(window):
        powers = [n**i for i in range(in_n + 1)]
        plain_rows.append(powers + [term * power for power in powers])
    degree = (in_n + 1) * in_power * (in_power + 1) * (len(window) - 1)
    polynomial = nmod_poly([], PRIME)
    vanishing = nmod_poly([1], PRIME)  # at each r so far
    for r in range(degree + 1):
        rows = []
        for n, plain in enumerate(plain_rows):
            scales = [pow(r, j * n, PRIME) for j in range(in_power + 1)]
            rows.append([scale * entry % PRIME for scale in scales for entry in plain])
        gap = nmod_mat(rows, PRIME).det() - polynomial(r)
        polynomial += vanishing * (gap / vanishing(r))
        vanishing *= nmod_poly([-r, 1], PRIME)
    return polynomial


def _small_fraction(root: int) -> mpq:
    """Return the small fraction that has this residue, by a continued fraction; 0 if none has."""
    nearest = Fraction(root, PRIME).limit_denominator(_HEIGHT)
    numerator = root * nearest.denominator - nearest.numerator * PRIME
    if abs(numerator) > _HEIGHT:
        return mpq(0)
    return mpq(numerator, nearest.denominator)
