"""Round a form correctly, with ties to even, and write it as `format` writes a float.

The integer nearest to y is floor(y + 1/2). If y + 1/2 is that very integer, y is a tie, and an odd
result gives way to the even one below it.
"""

import re
from contextlib import suppress

from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.text import brief
from exactdice.errors import DiceError, UndecidedError
from exactdice.reals import decide
from exactdice.reals.digits import with_point, without_last_zeros
from exactdice.reals.forms import Form, number
from exactdice.reals.products import checked_sign, times_power

_SPEC = re.compile(
    r"(?:(?P<fill>.)?(?P<align>[<>=^]))?(?P<sign>[-+ ]?)(?P<z>z?)(?P<zero>0?)(?P<width>[0-9]{0,7})"
    r"(?P<group>[,_]?)(?:\.(?P<places>[0-9]{1,12}))?(?P<kind>[eEfFgG%]?)",
    re.DOTALL,
)


def nearest(form: Form, places: int) -> mpz:
    """Return the whole number that is nearest to x * 10**places."""
    shifted = times_power(form, 10, places) + number(mpq(1, 2))
    try:
        above = decide.floor(shifted)
        is_odd_tie = above % 2 == 1 and decide.sign(shifted - number(above)) == 0
    except decide.OnBoundary:
        raise UndecidedError(
            "the number is half way between two roundings, or too near that to tell the side; "
            "if it is rational, write it as a fraction"
        ) from None
    if is_odd_tie:
        return above - 1
    return above


def _significant(form: Form, figures: int) -> tuple[mpz, int]:
    """Return the rounded figures, and the power of ten of the first."""
    if checked_sign(form, "the number") == 0:
        return mpz(0), 0
    exponent = decide.decade(form) - 1
    while True:
        units = nearest(form, figures - 1 - exponent)
        if abs(units) < mpz(10) ** figures:
            return units, exponent
        exponent += 1


def _unsigned(form: Form, kind: str, places: int) -> tuple[mpz, str]:
    """Return the rounded number in some unit, and its text without a sign."""
    limits.REAL.check(places, "the rounded number", "ask for fewer digits")
    if kind == "f":
        units = nearest(form, places)
        return units, with_point(abs(units), places)
    if kind == "%":
        units = nearest(form, places + 2)
        return units, with_point(abs(units), places) + "%"
    if kind == "e":
        units, exponent = _significant(form, places + 1)
        return units, f"{with_point(abs(units), places)}e{exponent:+03}"
    figures = max(1, places)
    units, exponent = _significant(form, figures)
    if -4 <= exponent < figures:
        return units, without_last_zeros(with_point(abs(units), figures - 1 - exponent))
    mantissa = without_last_zeros(with_point(abs(units), figures - 1))
    return units, f"{mantissa}e{exponent:+03}"


def formatted(form: Form, spec: str) -> str:
    """Return the number by a specification such as ".7f", ">12.3e" or ".1%"."""
    parts = _SPEC.fullmatch(spec)
    if parts is None:
        raise DiceError(f"a Real takes a format such as .7f, .3e, .5g or .1%, got {brief(spec)}")
    kind = parts["kind"] or "g"
    units, text = _unsigned(form, kind.lower(), int(parts["places"] or 6))
    is_negative = units < 0
    if units == 0 and not parts["z"]:  # like a float, a tiny negative number keeps its sign
        with suppress(UndecidedError):
            is_negative = decide.sign(form) < 0
    if kind.isupper():
        text = text.upper()
    if is_negative:
        sign = "-"
    else:
        sign = parts["sign"].strip("-")
    return _padded(sign, text, parts)


def _in_thousands(text: str, separator: str, width: int) -> str:
    """Return the text with its leading digits in groups of three, and zeros up to a width."""
    head = re.split(r"\D", text, maxsplit=1)[0]
    tail = text[len(head) :]
    room = width - len(tail)
    head = head.zfill(room - (room - 1) // 4)  # each fourth place holds a separator
    groups = [head[max(0, end - 3) : end] for end in range(len(head), 0, -3)]
    return separator.join(reversed(groups)) + tail


def _padded(sign: str, text: str, parts: re.Match[str]) -> str:
    width = int(parts["width"] or 0)
    fill = parts["fill"] or parts["zero"] or " "
    if parts["align"]:
        align = parts["align"]
    elif parts["zero"]:
        align = "="
    else:
        align = ">"
    if parts["group"] and fill == "0" and align == "=":
        text = _in_thousands(text, parts["group"], width - len(sign))
    elif parts["group"]:
        text = _in_thousands(text, parts["group"], 0)
    if align == "=":
        return sign + text.rjust(width - len(sign), fill)
    return format(sign + text, f"{fill}{align}{width or ''}")
