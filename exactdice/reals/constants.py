"""Balls around the named constants. Call these under the precision lock.

Short values of pi and e come from mpmath, rounded down and rounded up. Its directed rounding is
sound for those two, and for nothing else that we need. All the rest comes from Arb.
"""

from flint import arb

from exactdice.tuning import TUNING


def from_mpmath(name: str, bits: int) -> arb:
    """Return the ball from "pi" or "e" rounded down to the same rounded up."""
    from mpmath import libmp

    def rounded(direction: str) -> arb:
        _, mantissa, exponent, _ = getattr(libmp, f"mpf_{name}")(bits, direction)
        return arb((int(mantissa), int(exponent)))

    return rounded("f").union(rounded("c"))  # floor and ceiling


def named(name: str, bits: int) -> arb:
    """Return a ball around "euler", "catalan" or "pi"."""
    if name == "euler":
        return arb.const_euler()
    if name == "catalan":
        return arb.const_catalan()
    if bits <= TUNING.mpmath_bits:
        return from_mpmath("pi", bits)
    return arb.pi()


def exp(power: arb, bits: int) -> arb:
    """Return a ball around e**power."""
    if power == 1:  # for balls, != is not the negation of ==
        if bits <= TUNING.mpmath_bits:
            return from_mpmath("e", bits)
        return arb.const_e()
    return power.exp()
