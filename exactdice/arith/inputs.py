"""Read the numbers that users pass, exactly."""

import math
import numbers
import re
import sys
from decimal import Decimal
from fractions import Fraction
from typing import Any, SupportsFloat, TypeAlias

from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.convert import fraction, is_sympy, to_sympy
from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.errors import DiceError

Number: TypeAlias = SupportsFloat | str  # what may go in wherever a number does

_FLOAT_FIGURES, _FLOAT_BITS = 12, 53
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
    if isinstance(value, int | mpq):
        return mpq(value)
    if isinstance(value, Fraction):  # GMP takes no gcd of it, but chokes on foreign integers in it
        return mpq(fraction(value))
    if isinstance(value, numbers.Rational):
        return mpq(int(value.numerator), int(value.denominator))
    if _is_numpy_bool(value):
        return mpq(bool(value))
    if isinstance(value, str | Decimal):
        return _from_text(str(value), name)
    if isinstance(value, numbers.Real) or (is_sympy(value) and getattr(value, "is_Float", False)):
        return _from_float(value, name)
    raise DiceError(f"{name} must be a rational number, got {brief(value)}")


def is_number(value: object) -> bool:
    """Tell whether the value is a plain number of any library."""
    is_float = is_sympy(value) and getattr(value, "is_Float", False)
    return isinstance(value, numbers.Real | Decimal) or is_float or _is_numpy_bool(value)


def _is_numpy_bool(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("numpy"), "bool_", ()))


def amount(value: object, name: str) -> Exact:
    """Return a rational as an mpq, or an expression with symbols as it is, but without floats."""
    if is_sympy(value) and not getattr(value, "is_Number", False):
        return without_floats(value, name)
    return rational(value, name)


def infinity(value: Any) -> float | None:
    """Return inf, -inf or nan, if the value is any library's or is the text for an infinity."""
    if isinstance(value, numbers.Rational) or not (
        is_number(value) or is_sympy(value) or isinstance(value, str)
    ):
        return None
    match = re.fullmatch(r"(?i)([-+]?)(?:(inf|infinity|oo|∞)|s?nan)", str(value).strip())
    return float(match[1] + ("inf" if match[2] else "nan")) if match else None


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


def _from_float(value: Any, name: str) -> mpq:
    """Return the decimal that a float prints as, if that is short for its width and is the float.

    sympy and mpmath print fewer digits than they hold, and a narrow float has few to print.
    """
    text = str(value)
    try:
        figures = len("".join(map(str, Decimal(text).as_tuple().digits)).strip("0"))
        finite = Decimal(text).is_finite()
    except ArithmeticError:
        finite = False
    if not finite:
        raise DiceError(f"{name} must be a finite number, got {brief(value)}")
    if figures <= _FLOAT_FIGURES:
        printed = _from_text(text, name)
        if isinstance(value, float):
            return printed
        held, bits = _binary(value)
        is_short = figures <= max(1, bits * _FLOAT_FIGURES // _FLOAT_BITS)
        if (is_short and abs(printed - held) * 2**bits <= abs(held)) or (
            printed == held and abs(held) < 2 ** (bits - 1)
        ):
            return printed
    raise DiceError(
        f"{name} is the float {text}, which is probably rounded; "
        'pass the exact value as text, such as "1/3"'
    )


def _binary(value: Any) -> tuple[mpq, int]:
    """Return the exact value of a float of gmpy2, numpy, sympy or mpmath, and its bits."""
    if hasattr(value, "precision"):
        return mpq(value), value.precision
    if hasattr(value, "dtype"):
        return mpq(*value.as_integer_ratio()), sys.modules["numpy"].finfo(value).nmant + 1
    if not hasattr(value, "_mpf_"):
        return mpq(float(value)), _FLOAT_BITS
    sign, mantissa, exponent, _ = value._mpf_
    bits = value._prec if is_sympy(value) else max(_FLOAT_BITS, value.context.prec)
    return (-1) ** sign * int(mantissa) * mpq(2) ** int(exponent), bits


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
