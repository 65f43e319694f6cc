"""Write a form in a base. Digits are those of |x|, cut off and never rounded.

The first n digits after the point in base b are those of the integer floor(|x| * b**n). So all of
them cost one floor and one conversion. For a fraction p/q, the digits from place k on are those of
(p * b**(k - 1) mod q) / q, and a modular power skips to any place.

If the floor is undecided between two neighbours, the digits that those share are still certain.
They go with the error, as its prefix.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import gmpy2
from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith import radix
from exactdice.arith.convert import from_ball
from exactdice.arith.precision import is_below, precision
from exactdice.arith.text import integer_text
from exactdice.errors import LimitError, UndecidedError
from exactdice.reals import decide, forms
from exactdice.reals.balls import enclose
from exactdice.reals.forms import Form
from exactdice.reals.products import checked_sign, times_power

_FIRST_BLOCK = 16
_RATIONAL_BLOCK = 2**16
_FEWER = "ask for fewer digits"


class _Floor(NamedTuple):
    """A floor. If there is an error, the floor is either this value or the integer below it."""

    value: mpz
    error: UndecidedError | None = None


def _scale(base: int, places: int) -> mpz:
    limits.REAL.check(limits.digits_in_power(base, places), "the expansion", _FEWER)
    return mpz(base) ** places


def _truncated(form: Form, scale: mpz) -> _Floor:
    """Return floor(|x| * scale)."""
    try:
        sign = decide.sign(form)
    except UndecidedError:
        low, high, _ = decide.bracket(form, 2 * scale)
        if abs(low) > 1 or abs(high) > 1:
            raise
        return _Floor(mpz(0))  # whichever its sign, |x| is below one unit of the last place
    try:
        return _Floor(decide.floor(form.scaled(sign), scale))
    except decide.OnBoundary as error:
        return _Floor(error.above, error)


def _window(form: Form, base: int, start: int, count: int) -> _Floor:
    """Return `count` digits from place `start` on, as one number."""
    if form.is_rational:
        numerator = abs(form.constant.numerator)
        denominator = form.constant.denominator
        remainder = numerator * gmpy2.powmod(base, start - 1, denominator) % denominator
        return _Floor(remainder * _scale(base, count) // denominator)
    scale = _scale(base, start - 1 + count)
    number, error = _truncated(form, scale)
    if start > 1:
        scale = _scale(base, count)
    return _Floor(number % scale, error)


def _shared(above: Sequence[object], below: Sequence[object]) -> int:
    """Return how many leading digits the two candidates agree on."""
    for place, (a, b) in enumerate(zip(above, below, strict=False)):
        if a != b:
            return place
    return min(len(above), len(below))


def _with_prefix(above: str, below: str, error: UndecidedError) -> UndecidedError:
    """Return the error, with the digits that both candidates have as its prefix."""
    return UndecidedError(str(error), above[: _shared(above, below)])


def within_bounds(form: Form, write: Callable[[Form], str], frame: Callable[[Form], object]) -> str:
    """Return write(form). If its bounds stay apart, give what their own digits share.

    `frame` is the part of a number that must be equal at both bounds before any digit counts. In
    scientific notation it is the exponent: 1.25e3 and 1.25e4 share no digit.
    """
    try:
        with decide.naming_bounds(form):
            return write(form)
    except UndecidedError as error:
        ball = enclose(form, 64)
        if error.prefix or not is_below(ball, 2**16) or is_below(ball.rad(), -decide.PATIENCE):
            raise
        with precision(decide.PATIENCE):
            low = forms.number(from_ball(ball.lower()))
            high = forms.number(from_ball(ball.upper()))
        if frame(low) != frame(high) or low.constant < 0 < high.constant:
            raise
        below = write(low)
        above = write(high)
        if below == above:
            return above
        raise _with_prefix(above, below, error) from None


def text(form: Form, base: int, start: int, count: int) -> str:
    """Return `count` digits after the point."""
    if count == 0:
        return ""
    number, error = _window(form, base, start, count)
    digits = radix.digit_text(number, base, count)
    if error:
        below = (number - 1) % _scale(base, count)
        raise _with_prefix(digits, radix.digit_text(below, base, count), error)
    return digits


def blocks(form: Form, base: int, start: int) -> Iterator[bytes | list[int]]:
    """Yield the digits from place `start` on, in blocks that double the places so far."""
    count = _FIRST_BLOCK
    last_place = limits.REAL.most * 2**32 // limits.digits_in_power(base, 2**32)
    while True:
        if not form.is_rational:
            count = max(1, min(count, last_place - start + 1))
        number, error = _window(form, base, start, count)
        digits = radix.digit_values(number, base, count)
        if error:
            below = radix.digit_values((number - 1) % _scale(base, count), base, count)
            yield digits[: _shared(digits, below)]
            raise UndecidedError(str(error))
        yield digits
        start += count
        if form.is_rational:
            count = min(2 * count, _RATIONAL_BLOCK)
        else:
            count = start - 1


def positional(form: Form, base: int, places: int) -> str:
    """Return the sign, the whole part and `places` digits after the point."""
    scale = _scale(base, places)
    if _is_below_last_place(form, scale):
        sign = 0
    else:
        sign = checked_sign(form, "the number")

    def written(number: mpz) -> str:
        return _sign_text(sign) + with_point(number, places, base)

    if sign == 0:
        return written(mpz(0))
    number, error = _truncated(form, scale)
    if error:
        raise _with_prefix(written(number), written(number - 1), error)
    return written(number)


def with_point(number: mpz, places: int, base: int = 10) -> str:
    """Return the digits of a number from 0 on, with the last `places` of them after a point."""
    digits = integer_text(number, base).zfill(places + 1)
    if places == 0:
        return digits
    return f"{digits[:-places]}.{digits[-places:]}"


def without_last_zeros(numeral: str) -> str:
    """Drop the zeros that end the part after the point, and the point if nothing follows it."""
    if "." not in numeral:
        return numeral
    return numeral.rstrip("0").rstrip(".")


def _sign_text(sign: int) -> str:
    if sign < 0:
        return "-"
    return ""


def _is_below_last_place(form: Form, scale: mpz) -> bool:
    """Tell whether x is not negative and below the last place. Then it need not be told from 0."""
    if form.is_rational:
        return False
    rough = enclose(form, 64)
    if not (rough.contains(0) and rough >= 0):
        return False
    return is_below(enclose(form, scale.bit_length() + 64), -scale.bit_length())


def scientific(form: Form, figures: int) -> str:
    """Return the first figures and the power of ten, which may be of any size."""
    smallest = _scale(10, figures - 1)
    sign = checked_sign(form, "the number")
    form = form.scaled(sign)

    def written(number: mpz, exponent: int) -> str:
        return f"{_sign_text(sign)}{with_point(number, figures - 1)}e{integer_text(exponent)}"

    if sign == 0:
        return written(mpz(0), 0)
    exponent = decide.decade(form)  # which may be too large by one
    while True:
        number, error = _shifted_floor(form, figures - 1 - exponent)
        if number >= smallest:
            break
        exponent -= 1
    if error:
        if number > smallest:
            below = written(number - 1, exponent)
        else:  # just below a power of ten, every figure differs
            below = _sign_text(sign)
        raise _with_prefix(written(number, exponent), below, error)
    return written(number, exponent)


def _shifted_floor(form: Form, shift: int) -> _Floor:
    """Return floor(x * 10**shift) for a positive x."""
    if not form.is_rational:
        return _truncated(times_power(form, 10, shift), mpz(1))
    numerator = form.constant.numerator
    denominator = form.constant.denominator
    if shift >= 0:
        return _Floor(numerator * mpz(10) ** shift // denominator)
    return _Floor(numerator // (denominator * mpz(10) ** -shift))


def expansion(value: mpq, base: int) -> str:
    """Return the whole expansion of a rational, with its repeating block in brackets."""
    preperiod, cyclic = radix.preperiod(int(value.denominator), base)
    form = forms.number(value)
    head = positional(form, base, preperiod)
    if cyclic == 1:
        return head
    period = radix.period(cyclic, base)
    if period is None:
        raise LimitError(
            f"the repeating block is longer than the limit of {limits.PERIOD.most:,} places; "
            "digits and stream give any part of it"
        )
    if preperiod == 0:
        head += "."
    return f"{head}({text(form, base, preperiod + 1, period)})"
