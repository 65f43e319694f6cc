"""Balls around the named constants, under the precision lock."""

from flint import arb

# mpmath's directed rounding is sound for pi and e, and for nothing else that we need.
EVERYDAY_BITS = 20_000


def from_mpmath(name: str, bits: int) -> arb:
    """Return the ball from "pi" or "e" rounded down to the same rounded up."""
    from mpmath import libmp

    rounded = getattr(libmp, f"mpf_{name}")
    low, high = (
        arb((int(mantissa), int(exponent)))
        for _, mantissa, exponent, _ in (rounded(bits, "f"), rounded(bits, "c"))
    )
    return low.union(high)


def pi(bits: int) -> arb:
    """Return a ball around pi."""
    return from_mpmath("pi", bits) if bits <= EVERYDAY_BITS else arb.pi()


def exp(power: arb, bits: int) -> arb:
    """Return a ball around e**power."""
    if power == 1:
        return from_mpmath("e", bits) if bits <= EVERYDAY_BITS else arb.const_e()
    return power.exp()
