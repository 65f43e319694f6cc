"""Powers of x modulo a monic polynomial, in ball arithmetic.

The remainder comes by Barrett's reduction: with the quotient x**(2d) // f of the modulus f of
degree d at hand, it takes two products and no division.
"""

import math

from flint import arb, arb_poly

from exactdice.arith.progress import progress


class BallPowers:
    """The powers at one precision, which the caller holds.

    The powers 2**k and the leading bits of each exponent are kept, so each probe of a bisection
    costs one product.
    """

    def __init__(self, modulus: arb_poly, quotient: arb_poly, degree: int, bits: int) -> None:
        self._modulus = modulus
        self._quotient = quotient
        self._degree = degree
        self._bits = bits
        self._known: dict[int, arb_poly] = {}

    def _reduced(self, f: arb_poly) -> arb_poly:
        multiple = (f.right_shift(self._degree) * self._quotient).right_shift(self._degree)
        return (f - multiple * self._modulus).truncate(self._degree)

    @property
    def kept_bits(self) -> int:
        """An estimate of the memory that the kept powers take."""
        return self._degree * len(self._known) * (256 + self._bits)

    def forget(self) -> None:
        """Free the memory of the powers that are kept."""
        self._known.clear()

    def power(self, exponent: int) -> arb_poly:
        """Return x**exponent, for an exponent from 1 on."""
        known = self._known
        known.setdefault(1, self._reduced(arb_poly([0, 1])))
        for k in progress(range(1, exponent.bit_length()), "squaring"):
            if 2**k not in known:
                root = known[2 ** (k - 1)]
                if not _has_a_correct_bit(root):  # squaring it would fill the memory
                    return arb_poly([arb(0, math.inf)] * self._degree)
                known[2**k] = self._reduced(root * root)
        done = 0
        while done < exponent:
            step = 1 << ((exponent - done).bit_length() - 1)
            if done + step not in known:
                known[done + step] = self._reduced(known[done] * known[step])
            done += step
        return known[exponent]


def _has_a_correct_bit(power: arb_poly) -> bool:
    coefficients = power.coeffs()
    return not coefficients or any(c.rel_accuracy_bits() > 0 for c in coefficients)
