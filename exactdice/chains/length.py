"""How long a chain's fractions are, estimated before any is worked out.

By Cramer's rule, their denominators divide the determinant of the first-step equations. That of a
strongly connected component is at most the product of its pivots: the weights with which its nodes
are left. Single nodes at one depth never follow one another, so they need only a common multiple of
their pivots. The estimate is the length of the product of all these.
"""

import math
from collections.abc import Iterable, Iterator
from weakref import WeakKeyDictionary

import gmpy2

from exactdice.arith.types import Integer
from exactdice.chains.model import Model
from exactdice.linalg import as_integer, full_mask
from exactdice.tuning import TUNING

_LONGEST_MULTIPLE = 50_000  # bits, past which a common multiple is taken to be a product

# For each model, the estimate and the bound at which its count was broken off.
_KNOWN_BITS: WeakKeyDictionary[Model, tuple[float, float]] = WeakKeyDictionary()


def has_short_fractions(model: Model) -> bool:
    """Tell whether exact answers cost little more than their digits. The model has no symbols."""
    most = min(TUNING.written_bits, TUNING.written_solution_bits / model.graph.size)
    return has_fractions_below(model, most)


def has_fractions_below(model: Model, most: float) -> bool:
    """Tell whether the estimate is below so many bits. A huge model is not looked at."""
    if model.graph.size > TUNING.written_nodes:
        return False
    bits, bound = _KNOWN_BITS.get(model, (0, 0))
    if bound <= bits < most:
        bits = 0
        for factor_bits in _factors(model):
            bits += factor_bits
            if bits >= most:
                break
        _KNOWN_BITS[model] = bits, most
    return bits < most


def _factors(model: Model) -> Iterator[float]:
    """Yield the bits of each factor of the estimate."""

    def pivot(node: int) -> Integer:
        weights = [as_integer(weight) for target, weight in model.row(node) if target != node]
        return sum(weights) or 1

    for singles, components in model.graph.condensation.levels(full_mask(model.graph.size)):
        yield bits_of_multiple(map(pivot, singles))
        for nodes in components:
            for node in nodes:
                yield math.log2(int(pivot(node)))


def bits_of_multiple(numbers: Iterable[Integer]) -> float:
    """Return the bits of the least common multiple of positive numbers; if it is long, a bound."""
    multiple = gmpy2.mpz(1)
    further_bits = 0
    for number in sorted(set(numbers), reverse=True):
        if multiple.bit_length() <= _LONGEST_MULTIPLE:
            multiple = gmpy2.lcm(multiple, number)
        elif multiple % number:
            further_bits += number.bit_length()
    return math.log2(int(multiple)) + further_bits
