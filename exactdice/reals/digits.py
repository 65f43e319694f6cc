"""Write a form in a base. Digits are those of |x|, cut off and never rounded."""

from collections.abc import Callable, Iterator, Sequence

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


def _scale(base: int, places: int) -> mpz:
    limits.REAL.check(limits.digits_in_power(base, places), "the expansion", _FEWER)
    return mpz(base) ** places


def _truncated(form: Form, scale: mpz) -> tuple[mpz, UndecidedError | None]:
    """Return floor(|x| * scale); with an error, it is this or the integer below."""
    try:
        side = decide.sign(form)
    except UndecidedError:
        if any(abs(end) > 1 for end in decide.bracket(form, 2 * scale)[:2]):
            raise
        return mpz(0), None  # whichever its sign, |x| is below one unit of the last place
    try:
        return decide.floor(form.scaled(side), scale), None
    except decide.OnBoundary as error:
        return error.above, error


def _window(form: Form, base: int, start: int, count: int) -> tuple[mpz, UndecidedError | None]:
    """Return the digits from place `start` on, as `_truncated` does."""
    if form.is_rational:  # a modular power skips to any start
        top, bottom = abs(form.constant.numerator), form.constant.denominator
        skipped = top * gmpy2.powmod(base, start - 1, bottom) % bottom
        return skipped * _scale(base, count) // bottom, None
    scale = _scale(base, start - 1 + count)
    number, error = _truncated(form, scale)
    return number % (scale if start == 1 else _scale(base, count)), error


def _shared(above: Sequence[object], below: Sequence[object]) -> int:
    """Return how many leading digits the two candidates agree on."""
    differences = (k for k, (a, b) in enumerate(zip(above, below, strict=False)) if a != b)
    return next(differences, min(len(above), len(below)))


def _certain(above: str, below: str, error: UndecidedError) -> UndecidedError:
    return UndecidedError(str(error), above[: _shared(above, below)])


def within_bounds(form: Form, write: Callable[[Form], str], frame: Callable[[Form], object]) -> str:
    """Return write(form). If its bounds stay apart, give what their own digits share.

    `frame` is the part of a number that must be equal at both bounds before any digit counts.
    """
    try:
        with decide.naming_bounds(form):
            return write(form)
    except UndecidedError as error:
        ball = enclose(form, 64)
        if error.prefix or not is_below(ball, 2**16) or is_below(ball.rad(), -decide.PATIENCE):
            raise
        with precision(decide.PATIENCE):
            low, high = (forms.number(from_ball(end)) for end in (ball.lower(), ball.upper()))
        if frame(low) != frame(high) or low.constant < 0 < high.constant:
            raise
        if (below := write(low)) == (above := write(high)):
            return above
        raise _certain(above, below, error) from None


def text(form: Form, base: int, start: int, count: int) -> str:
    """Return `count` digits after the point."""
    if not count:
        return ""
    number, error = _window(form, base, start, count)
    digits = radix.digit_text(number, base, count)
    if error:
        below = (number - 1) % _scale(base, count)
        raise _certain(digits, radix.digit_text(below, base, count), error)
    return digits


def blocks(form: Form, base: int, start: int) -> Iterator[bytes | list[int]]:
    """Yield the digits from place `start` on, in blocks that double the places so far."""
    count = _FIRST_BLOCK
    last = limits.REAL.most * 2**32 // limits.digits_in_power(base, 2**32)
    while True:
        if not form.is_rational:
            count = max(1, min(count, last - start + 1))
        number, error = _window(form, base, start, count)
        digits = radix.digit_values(number, base, count)
        if error:
            below = radix.digit_values((number - 1) % _scale(base, count), base, count)
            yield digits[: _shared(digits, below)]
            raise UndecidedError(str(error))
        yield digits
        start += count
        count = min(2 * count, _RATIONAL_BLOCK) if form.is_rational else start - 1


def positional(form: Form, base: int, places: int) -> str:
    """Return the sign, the whole part and `places` digits after the point."""
    scale = _scale(base, places)
    side = 0 if _is_unseen(form, scale) else checked_sign(form, "the number")

    def written(number: mpz) -> str:
        digits = integer_text(number, base).zfill(places + 1)
        point = len(digits) - places
        return "-" * (side < 0) + digits[:point] + "." * (places > 0) + digits[point:]

    number, error = _truncated(form, scale) if side else (mpz(0), None)
    if error:
        raise _certain(written(number), written(number - 1), error)
    return written(number)


def _is_unseen(form: Form, scale: mpz) -> bool:
    """Tell whether x is not negative and below the last place. Then it need not be told from 0."""
    if form.is_rational or not (rough := enclose(form, 64)).contains(0) or not rough >= 0:
        return False
    return is_below(enclose(form, scale.bit_length() + 64), -scale.bit_length())


def scientific(form: Form, figures: int) -> str:
    """Return the first figures and the power of ten, which may be of any size."""
    smallest = _scale(10, figures - 1)
    side = checked_sign(form, "the number")
    form = form.scaled(side)

    def written(number: mpz, exponent: int) -> str:
        digits = integer_text(number).zfill(figures)
        mantissa = digits[0] + "." * (figures > 1) + digits[1:]
        return f"{'-' * (side < 0)}{mantissa}e{integer_text(exponent)}"

    if not side:
        return written(mpz(0), 0)
    exponent = decide.decade(form)
    while True:
        shift = figures - 1 - exponent
        if form.is_rational:
            top, bottom = form.constant.numerator, form.constant.denominator
            number, error = (
                top * mpz(10) ** max(0, shift) // (bottom * mpz(10) ** max(0, -shift)),
                None,
            )
        else:
            number, error = _truncated(times_power(form, 10, shift), mpz(1))
        if number >= smallest:
            break
        exponent -= 1
    if error:
        below = written(number - 1, exponent) if number > smallest else "-" * (side < 0)
        raise _certain(written(number, exponent), below, error)
    return written(number, exponent)


def expansion(value: mpq, base: int) -> str:
    """Return the whole expansion of a rational, with its repeating block in brackets."""
    before, cyclic = radix.preperiod(value.denominator, base)
    form = forms.number(value)
    head = positional(form, base, before)
    if cyclic == 1:
        return head
    length = radix.period(cyclic, base)
    if length is None:
        raise LimitError(
            f"the repeating block is longer than the limit of {limits.PERIOD.most:,} places; "
            "digits and stream give any part of it"
        )
    return f"{head}{'.' * (not before)}({text(form, base, before + 1, length)})"
