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
from exactdice.arith.types import Expression
from exactdice.errors import DiceError

Number: TypeAlias = SupportsFloat | str  # what may go in wherever a number does

_FLOAT_FIGURES = 12  # a double that prints more figures is probably rounded
_FLOAT_BITS = 53
_DIGITS = r"[0-9]+(?:_[0-9]+)*"
DECIMAL = (
    rf"(?=\.?[0-9])(?P<whole>{_DIGITS})?"
    rf"(?:\.(?P<places>{_DIGITS})?(?:\((?P<block>[0-9]+)\))?)?"
    r"(?:[eE](?P<exponent>[-+]?[0-9]+))?(?P<percent> ?%)?"
)
_NUMBER = re.compile(rf"(?P<sign>[-+]?){DECIMAL}(?:\s*(?:\^|\*\*)\s*(?P<power>[-+]?[0-9]+))?")


def decimal_parts(match: re.Match[str]) -> tuple[mpq, mpz]:
    """Return (m, e) such that a match of DECIMAL stands for m * 10**e."""
    whole = (match["whole"] or "").replace("_", "")
    places = (match["places"] or "").replace("_", "")
    mantissa = mpq(mpz(whole + places, 10))
    block = match["block"]
    if block:
        mantissa += mpq(mpz(block, 10), mpz(10) ** len(block) - 1)
    exponent = mpz((match["exponent"] or "0").lstrip("+"), 10)
    if match["percent"]:
        exponent -= 2
    return mantissa, exponent - len(places)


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
    if isinstance(value, numbers.Real) or _is_sympy_float(value):
        return _from_float(value, name)
    raise DiceError(f"{name} must be a rational number, got {brief(value)}")


def is_number(value: object) -> bool:
    """Tell whether the value is a plain number of any library."""
    if isinstance(value, numbers.Real | Decimal):
        return True
    return _is_sympy_float(value) or _is_numpy_bool(value)


def _is_sympy_float(value: object) -> bool:
    return is_sympy(value) and bool(value.is_Float)


def _is_numpy_bool(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("numpy"), "bool_", ()))


def amount(value: object, name: str) -> mpq | Expression:
    """Return a rational as an mpq, or an expression with symbols as it is, but without floats."""
    if is_sympy(value) and not value.is_Number:
        return without_floats(value, name)
    return rational(value, name)


def infinity(value: object) -> float | None:
    """Return inf, -inf or nan, if the value is any library's or is the text for an infinity."""
    if isinstance(value, numbers.Rational):
        return None
    if not (is_number(value) or is_sympy(value) or isinstance(value, str)):
        return None
    match = re.fullmatch(r"(?i)([-+]?)(?:(inf|infinity|oo|∞)|s?nan)", str(value).strip())
    if match is None:
        return None
    sign, word = match.groups()
    if word is None:
        return math.nan
    return float(sign + "inf")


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


def without_floats(expression: Expression, name: str) -> Expression:
    """Return a sympy expression with each float in it read as a rational."""
    import sympy

    floats = expression.atoms(sympy.Float)
    return expression.xreplace({x: to_sympy(rational(x, name)) for x in floats})


def long_float(value: object) -> tuple[mpq, int] | None:
    """If the value is a float that is probably rounded, return its decimal and its bits."""
    if isinstance(value, float):  # the common case, kept quick for large matrices
        text = float.__repr__(value)
        digits = text.partition("e")[0].replace(".", "").strip("-0")
        if len(digits) <= _FLOAT_FIGURES:
            return None
        return mpq(text), _FLOAT_BITS
    if isinstance(value, numbers.Rational):
        return None
    if not (isinstance(value, numbers.Real) or _is_sympy_float(value)):
        return None
    text = str(value)
    figures = _figures(text)
    if figures is None:
        return None
    printed = _from_text(text, "a float")
    if figures <= _FLOAT_FIGURES and _stands_for(value, printed, figures):
        return None
    return printed, _binary(value)[1]


def rounded_float_error(value: object, name: str) -> DiceError:
    """Return the refusal of a long float."""
    return DiceError(
        f"{name} is the float {value!s}, which is probably rounded; "
        'pass the exact value as text, such as "1/3"'
    )


def _from_float(value: object, name: str) -> mpq:
    """Return the decimal that a float prints as, unless the float is probably rounded."""
    text = str(value)
    if _figures(text) is None:
        raise DiceError(f"{name} must be a finite number, got {brief(value)}")
    if long_float(value) is not None:
        raise rounded_float_error(value, name)
    return _from_text(text, name)


def _figures(text: str) -> int | None:
    """Return the significant figures of a decimal, or None if it is no finite one."""
    try:
        decimal = Decimal(text)
    except ArithmeticError:
        return None
    if not decimal.is_finite():
        return None
    digits = "".join(map(str, decimal.as_tuple().digits))
    return len(digits.strip("0"))


def _stands_for(value: object, printed: mpq, figures: int) -> bool:
    """Tell whether another library's float is the decimal that it prints as.

    sympy and mpmath print fewer digits than they hold, and a narrow float has few to print. So the
    decimal must be short for the float's width, or else be its exact value.
    """
    held, bits = _binary(value)
    if printed == held and abs(held) < 2 ** (bits - 1):
        return True
    is_short = figures <= max(1, bits * _FLOAT_FIGURES // _FLOAT_BITS)
    return is_short and abs(printed - held) * 2**bits <= abs(held)


def _binary(value: Any) -> tuple[mpq, int]:
    """Return the exact value of a float of gmpy2, numpy, sympy or mpmath, and its bits."""
    if hasattr(value, "precision"):
        return mpq(value), value.precision
    if hasattr(value, "dtype"):
        return mpq(*value.as_integer_ratio()), sys.modules["numpy"].finfo(value).nmant + 1
    if not hasattr(value, "_mpf_"):
        return mpq(float(value)), _FLOAT_BITS
    is_negative, mantissa, exponent, _ = value._mpf_
    held = int(mantissa) * mpq(2) ** int(exponent)
    if is_negative:
        held = -held
    if is_sympy(value):
        return held, value._prec
    return held, max(_FLOAT_BITS, value.context.prec)


def _from_text(text: str, name: str) -> mpq:
    """Return a number, or a quotient of two."""
    limits.FRACTION.check(len(text) // 2, name)
    matches = [_NUMBER.fullmatch(part.strip()) for part in text.split("/", 2)]
    values = [_from_match(match, name) for match in matches if match]
    if len(values) < len(matches) or len(values) > 2:
        raise DiceError(
            f"{name} must be a number such as 12, 1/7, 0.95, 95% or 1e6, got {brief(text)}"
        )
    if len(values) == 1:
        return values[0]
    numerator, denominator = values
    if denominator == 0:
        raise DiceError(f"{name} divides by zero: {brief(text)}")
    return numerator / denominator


def _from_match(match: re.Match[str], name: str) -> mpq:
    mantissa, exponent = decimal_parts(match)
    limits.FRACTION.check(abs(exponent), name)
    value = mantissa * mpq(10) ** int(exponent)
    if match["power"]:
        power = int(mpz(match["power"].lstrip("+"), 10))
        height = max(value.numerator, value.denominator, mpz(2))
        limits.FRACTION.check(limits.digits_in_power(height, abs(power)), name)
        if value == 0 and power < 0:
            raise DiceError(f"{name} divides by zero: {brief(match[0])}")
        value **= power
    if match["sign"] == "-":
        return -value
    return value
