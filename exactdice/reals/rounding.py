"""Round a form correctly, with ties to even, and write it as `format` writes a float."""

import re
from contextlib import suppress

from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.text import brief, integer_text
from exactdice.errors import DiceError, UndecidedError
from exactdice.reals import decide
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
        is_odd_tie = above % 2 and decide.sign(shifted - number(above)) == 0
    except decide.OnBoundary:
        raise UndecidedError(
            "the number is half way between two roundings, or too near that to tell the side; "
            "if it is rational, write it as a fraction"
        ) from None
    return above - 1 if is_odd_tie else above


def _fixed(units: mpz, places: int) -> str:
    digits = integer_text(abs(units)).zfill(places + 1)
    return f"{digits[:-places]}.{digits[-places:]}" if places else digits


def _significant(form: Form, figures: int) -> tuple[mpz, int]:
    """Return the rounded figures, and the power of ten of the first."""
    if not checked_sign(form, "the number"):
        return mpz(0), 0
    exponent = decide.decade(form) - 1
    while abs(units := nearest(form, figures - 1 - exponent)) >= mpz(10) ** figures:
        exponent += 1
    return units, exponent


def _unsigned(form: Form, kind: str, places: int) -> tuple[mpz, str]:
    """Return the rounded number in some unit, and its text without a sign."""
    limits.REAL.check(places, "the rounded number", "ask for fewer digits")
    if kind in ("f", "%"):
        units = nearest(form, places + (2 if kind == "%" else 0))
        return units, _fixed(units, places) + kind.strip("f")
    figures = places + 1 if kind == "e" else max(1, places)
    units, exponent = _significant(form, figures)
    if kind == "g" and -4 <= exponent < figures:
        text, power = _fixed(units, figures - 1 - exponent), ""
    else:
        text, power = _fixed(units, figures - 1), f"e{exponent:+03}"
    return units, (text.rstrip("0").rstrip(".") if kind == "g" and "." in text else text) + power


def formatted(form: Form, spec: str) -> str:
    """Return the number by a specification such as ".7f", ">12.3e" or ".1%"."""
    if not (parts := _SPEC.fullmatch(spec)):
        raise DiceError(f"a Real takes a format such as .7f, .3e, .5g or .1%, got {brief(spec)}")
    units, text = _unsigned(form, parts["kind"].lower() or "g", int(parts["places"] or 6))
    is_negative = units < 0
    if not units and not parts["z"]:
        with suppress(UndecidedError):
            is_negative = decide.sign(form) < 0
    if parts["group"]:
        head = re.split(r"\D", text, maxsplit=1)[0]
        groups = [head[max(0, end - 3) : end] for end in range(len(head), 0, -3)]
        text = parts["group"].join(reversed(groups)) + text[len(head) :]
    text = text.upper() if parts["kind"].isupper() else text
    sign, width = "-" if is_negative else parts["sign"].strip("-"), int(parts["width"] or 0)
    fill = parts["fill"] or parts["zero"] or " "
    align = parts["align"] or ("=" if parts["zero"] else ">")
    if align == "=":
        return sign + text.rjust(width - len(sign), fill)
    return format(sign + text, f"{fill}{align}{width or ''}")
