"""Read the numbers that users pass, exactly."""

import math
import numbers
import re
from decimal import Decimal
from fractions import Fraction

from gmpy2 import mpq, mpz

from exactdice.arith import limits
from exactdice.arith.convert import Exact, is_sympy, to_sympy
from exactdice.arith.text import brief
from exactdice.errors import DiceError

_FLOAT_FIGURES = 12
_DIGITS = r"[0-9]+(?:_[0-9]+)*"
DECIMAL = (
    rf"(?=\.?[0-9])(?P<whole>{_DIGITS})?"
    rf"(?:\.(?P<places>{_DIGITS})?(?:\((?P<block>[0-9]+)\))?)?"
    r"(?:[eE](?P<exponent>[-+]?[0-9]+))?(?P<percent> ?%)?"
)
_NUMBER = re.compile(rf"(?P<sign>[-+]?){DECIMAL}(?:\s*(?:\^|\*\*)\s*(?P<power>[-+]?[0-9]+))?")


def decimal_parts(match: re.Match[str]) -> tuple[mpq, mpz]:
    """Return (m, e) such that a match of DECIMAL stands for m * 10**e."""
    whole, places = ((match[name] or "").replace("_", "") for name in ("whole", "places"))
    mantissa = mpq(mpz(whole + places, 10))
    if block := match["block"]:
        mantissa += mpq(mpz(block, 10), mpz(10) ** len(block) - 1)
    exponent = mpz((match["exponent"] or "0").lstrip("+"), 10)
    return mantissa, exponent - len(places) - (2 if match["percent"] else 0)


def rational(value: object, name: str) -> mpq:
    """Return any kind of rational number, or text for one, as an mpq.

    >>> rational("95%", "p") == rational(0.95, "p") == rational("19/20", "p")
    True
    """
    if isinstance(value, int | Fraction | mpq):  # in lowest terms, so GMP takes no gcd
        return mpq(value)
    if isinstance(value, numbers.Rational):
        return mpq(int(value.numerator), int(value.denominator))
    if isinstance(value, str | Decimal):
        return _from_text(str(value), name)
    if isinstance(value, numbers.Real) or (is_sympy(value) and getattr(value, "is_Float", False)):
        return _from_float(value, name)
    raise DiceError(f"{name} must be a rational number, got {brief(value)}")


def whole(value: object, name: str, least: int | None = 0) -> int:
    """Return a whole number that is at least `least`."""
    number = rational(value, name)
    if number.denominator != 1:
        raise DiceError(f"{name} must be a whole number, got {brief(number)}")
    if least is not None and number < least:
        raise DiceError(f"{name} must be at least {least}, got {brief(number)}")
    limits.COUNT.check(number.numerator.num_digits() - 1, name)
    return int(number)


def probability(value: object) -> mpq:
    """Return a rational between 0 and 1."""
    number = rational(value, "probability")
    if not 0 <= number <= 1:
        raise DiceError(f"probability must be between 0 and 1, got {brief(number)}")
    return number


def without_floats(expression: Exact, name: str) -> Exact:
    """Return a sympy expression with each float in it read as a rational."""
    import sympy

    floats = expression.atoms(sympy.Float)
    return expression.xreplace({x: to_sympy(rational(x, name)) for x in floats})


def _from_float(value: object, name: str) -> mpq:
    # Wider floats must not pass as the short double that they round to.
    text = str(value)
    try:
        figures = "".join(map(str, Decimal(text).as_tuple().digits)).strip("0")
        finite = Decimal(text).is_finite()
    except ArithmeticError:
        finite = False
    if not finite:
        raise DiceError(f"{name} must be a finite number, got {brief(value)}")
    if len(figures) > _FLOAT_FIGURES:
        raise DiceError(
            f"{name} is the float {text}, which is probably rounded; "
            'pass the exact value as text, such as "1/3"'
        )
    return _from_text(text, name)


def _from_text(text: str, name: str) -> mpq:
    limits.FRACTION.check(len(text) // 2, name)
    parts = [_NUMBER.fullmatch(part.strip()) for part in text.split("/", 2)]
    values = [_value(part, name) for part in parts if part]
    if not len(values) == len(parts) <= 2:
        raise DiceError(
            f"{name} must be a number such as 12, 1/7, 0.95, 95% or 1e6, got {brief(text)}"
        )
    if 0 in values[1:]:
        raise DiceError(f"{name} divides by zero: {brief(text)}")
    return values[0] / math.prod(values[1:])


def _value(match: re.Match[str], name: str) -> mpq:
    mantissa, exponent = decimal_parts(match)
    limits.FRACTION.check(int(abs(exponent)), name)
    value = mantissa * mpq(10) ** int(exponent)
    if match["power"]:
        power = int(mpz(match["power"].lstrip("+"), 10))
        height = max(value.numerator, value.denominator, 2)
        limits.FRACTION.check(limits.digits_in_power(height, abs(power)), name)
        if not value and power < 0:
            raise DiceError(f"{name} divides by zero: {brief(match[0])}")
        value **= power
    return -value if match["sign"] == "-" else value
