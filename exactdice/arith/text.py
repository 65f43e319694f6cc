"""Numbers as text, past Python's limit of 4,300 digits and without changing it."""

import reprlib
from fractions import Fraction

from gmpy2 import mpq, mpz

from exactdice.arith.types import Integer, Ratio

_WRITTEN_BITS = 270  # a longer integer stands in a message by its length alone


def integer_text(number: Integer, base: int = 10) -> str:
    """Return the integer in a base from 2 to 36, in lower case and with no prefix.

    >>> integer_text(-255, 16)
    '-ff'
    """
    text = mpz(abs(number)).digits(base)
    if base in (2, 8, 16) and text[1:2] in ("b", "o", "x") and text[0] == "0":
        text = text[2:]  # gmpy2 writes 0b, 0o or 0x in these bases
    if number < 0:
        return "-" + text
    return text


def fraction_text(number: Ratio) -> str:
    """Return "p/q", or "p" for a whole number."""
    if number.denominator == 1:
        return integer_text(number.numerator)
    return f"{integer_text(number.numerator)}/{integer_text(number.denominator)}"


def brief(value: object) -> str:
    """Return a short, one-line picture of any value, for a message."""
    return _BRIEF.repr(value).replace("\n", " ")


class _Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxstring = self.maxother = 60

    def repr1(self, x: object, level: int) -> str:
        if isinstance(x, bool) or not isinstance(x, int | Fraction | mpz | mpq):
            return super().repr1(x, level)
        if x.denominator != 1:
            return f"{self.repr1(x.numerator, level)}/{self.repr1(x.denominator, level)}"
        whole = mpz(x.numerator)
        if whole.bit_length() <= _WRITTEN_BITS:
            return integer_text(whole)
        size = f"<about {whole.num_digits():,} digits>"
        if whole < 0:
            return "-" + size
        return size


_BRIEF = _Brief()
