"""A place at which a function changes its sign, enclosed ever more tightly.

A bracket has rational ends at which the signs are certain and opposite. It narrows by Abbott's
quadratic interval refinement. The bracket is cut into N cells, and the secant guesses which cell
has the root. If the signs at that cell's ends bear the guess out, N is squared. If not, the bracket
is halved, and N falls to its square root. So the digits double with each step at a simple root, and
bisection is the worst case. The values only guide: the signs alone decide.
"""

from abc import ABC, abstractmethod
from fractions import Fraction
from typing import Any, NamedTuple

from flint import arb
from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.convert import fraction, from_ball, to_ball
from exactdice.arith.precision import precision
from exactdice.reals import Real, computed
from exactdice.storing import Stored, stored_as

_FIRST_BITS = 96  # to which a root is enclosed at once; that finds denominators up to 2**44
_LEAST_CELL_BITS = 2
_GUARD = 128
_SPLITS = (mpq(1, 2), mpq(3, 8), mpq(5, 8))  # the next is tried where a sign is undecided


class Sample(NamedTuple):
    """A function's certain sign at x, and a ball near its value, which may be infinite."""

    x: mpq
    sign: int
    guide: arb


class Function(Stored, ABC):
    """A function of a rational, whose sign can be asked for."""

    @abstractmethod
    def sample(self, x: mpq) -> Sample | None:
        """Return the sample at x, or None if the sign there is undecided."""


def guiding_bits(x: mpq) -> int:
    """Return the bits of a value at x that let the secant double the bits of x."""
    return 3 * max(x.denominator.bit_length(), x.numerator.bit_length()) + _GUARD


class _Bracket(NamedTuple):
    """Two samples of opposite signs, or twice the same one of the sign 0."""

    low: Sample
    high: Sample
    cell_bits: int = _LEAST_CELL_BITS  # N is 2 to this power
    probes: int = 0  # the samples that were taken; it is the limit if no more can be decided

    @property
    def width(self) -> mpq:
        return self.high.x - self.low.x

    def cut(self, sample: Sample) -> "_Bracket":
        """Return the part that a sample from inside leaves."""
        if sample.sign == 0:
            return self._replace(low=sample, high=sample)
        if sample.sign == self.low.sign:
            return self._replace(low=sample)
        return self._replace(high=sample)


class SignChange(Stored):
    """The place between two samples of opposite signs. It keeps its tightest bracket."""

    def __init__(self, function: Function, low: Sample, high: Sample) -> None:
        self._function = function
        self._bracket = _Bracket(low, high)

    def _recipe(self) -> tuple[Any, ...]:
        low, high, _, _ = self._bracket
        return _restored, self._function, (low.x, low.sign), (high.x, high.sign)

    def number(self) -> Fraction | Real:
        """Return a Fraction if the function is 0 at a short one in the bracket, else a Real."""
        self.narrow(_FIRST_BITS)
        root = self.exact()
        if root is not None:
            return fraction(root)
        return computed(SignChange.ball, self, exact=SignChange.exact)

    def narrow(self, bits: int) -> tuple[Sample, Sample]:
        """Return the ends, at most 2**-bits apart unless the probes run out."""
        bracket = self._bracket
        scale = mpz(1) << bits
        while bracket.width * scale > 1 and bracket.probes < limits.PROBES:
            bracket = self._step(bracket, bits)
            self._bracket = bracket
        return bracket.low, bracket.high

    @stored_as("ball of a sign change")
    def ball(self, bits: int) -> arb:
        """Return a ball that holds the bracket."""
        low, high = self.narrow(bits)
        with precision(bits + _GUARD):
            return to_ball(low.x).union(to_ball(high.x))

    @stored_as("exact sign change")
    def exact(self) -> mpq | None:
        """Return the root, if it is a fraction that is short for the width of the bracket."""
        bracket = self._bracket
        if bracket.width == 0:
            return bracket.low.x
        longest = 2 ** max(0, _bits_below(bracket.width) // 2 - 3)
        guess = mpq(fraction(bracket.low.x + bracket.width / 2).limit_denominator(longest))
        if not bracket.low.x < guess < bracket.high.x:
            return None
        sample = self._function.sample(guess)
        if sample is None or sample.sign != 0:
            return None
        self._bracket = bracket.cut(sample)
        return guess

    def _step(self, bracket: _Bracket, bits: int) -> _Bracket:
        """Return a bracket that is one cell, or else at most 5/8, of this one."""
        lacking = bits - _bits_below(bracket.width)
        cell_bits = max(_LEAST_CELL_BITS, min(bracket.cell_bits, lacking + 1))
        cell = bracket.width / 2**cell_bits
        guess = bracket.low.x + cell * _secant_cells(bracket, cell_bits)
        narrower = self._probed(bracket, guess)
        if narrower.low.x == guess:
            narrower = self._probed(narrower, guess + cell)
        elif narrower.high.x == guess:
            narrower = self._probed(narrower, guess - cell)
        if narrower.width <= cell:
            return narrower._replace(cell_bits=max(bracket.cell_bits, 2 * cell_bits))
        return self._halved(narrower._replace(cell_bits=cell_bits // 2))

    def _halved(self, bracket: _Bracket) -> _Bracket:
        for share in _SPLITS:
            narrower = self._probed(bracket, bracket.low.x + bracket.width * share)
            if narrower.width < bracket.width:
                return narrower
        return bracket._replace(probes=limits.PROBES)

    def _probed(self, bracket: _Bracket, x: mpq) -> _Bracket:
        """Return the bracket cut at x, if x is inside and has a certain sign."""
        if not bracket.low.x < x < bracket.high.x:
            return bracket
        sample = self._function.sample(x)
        bracket = bracket._replace(probes=bracket.probes + 1)
        if sample is None:
            return bracket
        return bracket.cut(sample)


def _bits_below(width: mpq) -> int:
    """Return b such that the width is about 2**-b, within a factor of 2."""
    return width.denominator.bit_length() - width.numerator.bit_length()


def _secant_cells(bracket: _Bracket, cell_bits: int) -> int:
    """Return after how many cells the secant meets 0; half of them if there is no secant."""
    cells: int = 2**cell_bits
    low = bracket.low.guide.mid()
    high = bracket.high.guide.mid()
    with precision(cell_bits + _GUARD):
        share = low / (low - high)
        if not 0 <= share <= 1:
            return cells // 2
        return int(from_ball((share * cells + 0.5).mid().floor()))


@stored_as("sign change")
def _restored(function: Function, low: tuple[mpq, int], high: tuple[mpq, int]) -> SignChange:
    """The signs stand in for the values, which later probes renew."""
    return SignChange(function, Sample(*low, arb(low[1])), Sample(*high, arb(high[1])))
