"""Decide a sign, a floor or a rounding by raising the precision: Ziv's strategy.

A ball that excludes 0 proves a sign, and a ball between two integers proves a floor. So more bits
decide every case but a tie, where the number lies on the boundary itself. A tie needs a proof:

    - the terms of the form cancel, perhaps after its computed rationals are written out; or
    - the form is algebraic, and its ball lies inside the gap of Liouville's inequality.

No method is known that proves every tie. So the search ends after a budget of extra bits, the
patience, and raises UndecidedError. It never guesses.
"""

import decimal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction

import gmpy2
from flint import arb
from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.convert import fraction, from_ball, to_ball
from exactdice.arith.precision import is_below, magnitude, precision
from exactdice.arith.types import Integer
from exactdice.errors import LimitError, LooseBounds, UndecidedError
from exactdice.reals import liouville
from exactdice.reals.balls import enclose
from exactdice.reals.forms import Computed, Form, height, number

PATIENCE = 2**16  # extra bits that are always tried
MOST_EXTRA = 2**22  # extra bits that are tried while they still tighten a loose ball
_GUARD = 64  # the extra bits of the first try
_QUICK_EXTRA = 16 * _GUARD  # up to these, the form's size is not even measured
_BOUND_FIGURES = 8
_OVERFLOW = 2**1024 - 2**970  # from here on, a number rounds past the largest float
_TIE_BITS = 1024  # a ball this tight that still holds zero is probably a tie


class OnBoundary(UndecidedError):
    """A floor is `above` or the integer below it, and nothing tells which."""

    above: mpz


def refinements(
    form: Form, bits: int = 0, patience: int = 0, scale: Integer = 1
) -> Iterator[tuple[int, arb]]:
    """Yield (precision, a ball around scale * form) with ever more than `bits` bits.

    The extra bits start at 64, and grow four times at each try, up to the patience. That is the
    caller's or, if it is more, one that grows with the numbers in the form. Past it, only a ball
    that cancellation keeps loose earns more bits. At last raise UndecidedError.
    """
    extra = _GUARD
    while True:
        try:
            ball = enclose(form, bits + extra, scale)
        except LimitError:
            if extra <= _QUICK_EXTRA:
                raise
            break
        yield bits + extra, ball
        if extra == _QUICK_EXTRA:
            patience = max(patience, PATIENCE + 4 * _GUARD + 2 * _size(form))
            patience = min(patience, MOST_EXTRA)
        if extra >= MOST_EXTRA:
            break
        if extra < patience:
            extra = min(4 * extra, patience)
        elif extra > _QUICK_EXTRA and _is_tight(ball):
            break
        else:
            extra = min(4 * extra, MOST_EXTRA)
    if any(atom.name == "computed" for atom in form.atoms()) and not _is_tight(ball):
        raise LooseBounds("the bounds on the number did not close in far enough")
    raise UndecidedError(f"{extra:,} extra bits of precision did not pin the number down")


@contextmanager
def naming_bounds(form: Form) -> Iterator[None]:
    """If the bounds on the form stay apart, let the error say what they are."""
    try:
        yield
    except LooseBounds as error:
        ball = enclose(form, _GUARD)
        if not is_below(ball, PATIENCE) or is_below(ball, -PATIENCE):
            raise
        with precision(_GUARD):
            low = _rounded(ball.lower(), decimal.ROUND_FLOOR)
            high = _rounded(ball.upper(), decimal.ROUND_CEILING)
        message = f"the number lies between {low} and {high}, and these bounds close in no further"
        raise UndecidedError(message, error.prefix) from None


def _rounded(point: arb, direction: str) -> decimal.Decimal:
    value = fraction(from_ball(point))
    return decimal.Context(_BOUND_FIGURES, direction).divide(value.numerator, value.denominator)


def _is_tight(ball: arb) -> bool:
    return is_below(ball.rad(), -PATIENCE)


def _size(form: Form) -> int:
    """Return the bits that it takes to write the form's rationals."""
    parts = [form]
    size = 0
    for atom in form.atoms():
        if isinstance(atom.argument, Form):
            parts.append(atom.argument)
        elif isinstance(atom.argument, mpz | mpq):
            size += height(atom.argument)
    for part in parts:
        size += sum(height(c) for c in part.terms.values())
        size += sum(height(exponent) for _, exponent in part.factors())
    return size


def sign(form: Form, bits: int = 0) -> int:
    """Return -1, 0 or 1. Zero needs a proof: exact values, or a ball inside the algebraic gap."""
    if form.is_rational:
        return gmpy2.sign(form.constant)
    gap = liouville.gap(form)
    patience = 0
    if gap is not None and gap < MOST_EXTRA:
        patience = gap + _GUARD
    may_resolve = True
    try:
        for _, ball in refinements(form, bits, patience):
            if ball > 0:
                return 1
            if ball < 0:
                return -1
            if ball.is_zero() or (gap is not None and is_below(ball, -gap)):
                return 0
            if may_resolve and is_below(ball, -_TIE_BITS) and is_below(ball, -_tie_bits(form)):
                from exactdice.reals.resolve import resolved  # which decides signs itself

                may_resolve = False
                exact = resolved(form)
                if exact != form:
                    return sign(exact, bits)
    except LooseBounds as error:
        raise LooseBounds(f"cannot tell which of two numbers is larger: {error}") from None
    except UndecidedError as error:
        raise UndecidedError(f"cannot tell whether two numbers are equal: {error}") from None
    raise AssertionError("refinements end by raising")


def _tie_bits(form: Form) -> int:
    """Return the most that a computed number in the form asks for, within the patience."""
    hints = [atom.argument.tie_bits for atom in form.atoms() if isinstance(atom.argument, Computed)]
    return min(max(hints, default=0), PATIENCE // 2)


def size_bound(form: Form) -> int:
    """Return e with |x| < 2**e, which is nearly the least unless |x| is below 1."""
    for bits, ball in refinements(form):
        if ball.is_finite() and (ball.rel_accuracy_bits() > 8 or is_below(ball, 0)):
            with precision(bits):
                return magnitude(ball)
    raise AssertionError("refinements end by raising")


def _accurate_ball(form: Form, bits: int) -> arb:
    """Return a ball around a nonzero form, with this many correct bits."""
    return next(ball for _, ball in refinements(form, bits) if ball.rel_accuracy_bits() >= bits)


def decade(form: Form) -> int:
    """Return floor(log10 |x|) for a nonzero form, or one more than that."""
    ball = abs(_accurate_ball(form, 32))
    _, binary_exponent = ball.mid().man_exp()
    with precision(64 + abs(binary_exponent).bit_length()):
        return int(from_ball(ball.log_base(10).upper()) // 1)


def nearest_float(form: Form) -> float:
    """Return the nearest float. Between two, the side of their midpoint is decided exactly."""
    if form.is_rational:
        return float(fraction(form.constant))
    for bits, ball in refinements(form):
        if is_below(ball, -1100):  # less than half of the least float, 2**-1074
            if ball < 0:
                return -0.0
            return 0.0
        with precision(bits):
            if ball.abs_lower() > arb((1, 1024)):
                raise OverflowError("the Real is too large for a float")
            if ball.rel_accuracy_bits() < 60:
                continue
            lower = from_ball(ball.lower())
            upper = from_ball(ball.upper())
        if upper >= _OVERFLOW and sign(form - number(_OVERFLOW)) < 0:
            return sys.float_info.max
        if lower <= -_OVERFLOW and sign(form + number(_OVERFLOW)) > 0:
            return -sys.float_info.max
        low = float(fraction(lower))
        high = float(fraction(upper))
        if low == high:
            return low
        middle = (mpq(low) + mpq(high)) / 2  # with 60 correct bits, the two are neighbours
        side = sign(form - number(middle))
        if side > 0:
            return high
        if side < 0:
            return low
        return float(fraction(middle))  # a tie, which goes to the even one
    raise AssertionError("refinements end by raising")


def bracket(form: Form, scale: mpz) -> tuple[mpz, mpz, int]:
    """Return (low, high, bits): floor(x * scale) is low or high, which are at most 1 apart.

    The rational part is scaled exactly, so a tiny rest needs no more bits than its own size does.
    """
    constant = form.constant
    rest = form.rest
    whole, part = divmod(constant.numerator * scale, constant.denominator)
    if not rest.terms:
        return whole, whole, 0
    size = size_bound(rest) + scale.bit_length()
    advice = "scientific notation shows its first digits"
    limits.REAL.check(limits.digits_in_bits(size), "the number", advice)
    for bits, ball in refinements(rest, max(0, size), scale=scale):
        with precision(bits):
            scaled = ball + to_ball(part) / to_ball(constant.denominator)
            if is_below(scaled.rad(), -8):
                low = _floor(scaled.lower())
                high = _floor(scaled.upper())
                return whole + low, whole + high, max(0, size)
    raise AssertionError("refinements end by raising")


def _floor(point: arb) -> mpz:
    return mpz(from_ball(point.floor()))


def floor(form: Form, scale: Integer = 1) -> mpz:
    """Return floor(x * scale), or raise OnBoundary."""
    low, high, bits = bracket(form, mpz(scale))
    if low == high:
        return low
    try:
        side = sign(form - number(mpq(high, scale)), bits)
    except UndecidedError:
        error = OnBoundary(
            f"the number is on a digit boundary, or too near it for {PATIENCE:,} extra bits to "
            "tell the side; if it is rational, write it as a fraction"
        )
        error.above = high
        raise error from None
    if side < 0:
        return low
    return high


def likely_sign(form: Form) -> int:
    """Guess the sign as -1 or 1, to choose between two formulas that both hold for every x."""
    if enclose(form, _GUARD).mid() < 0:
        return -1
    return 1


def guess_rational(form: Form, denominator: int) -> mpq | None:
    """Return a simple rational that the form may equal. It is for the caller to prove that."""
    ball = enclose(form, 4 * _GUARD)
    if not (is_below(ball, _GUARD) and is_below(ball.rad(), -2 * _GUARD)):
        return None
    with precision(4 * _GUARD):
        scaled = _floor(ball.mid() * 2 ** (3 * _GUARD))
        guess = Fraction(int(scaled), 2 ** (3 * _GUARD)).limit_denominator(denominator)
        if ball.overlaps(to_ball(guess)):
            return mpq(guess)
    return None


def is_proved_zero(form: Form) -> bool:
    """Tell whether the form is an algebraic zero that a short proof reaches."""
    gap = liouville.gap(form)
    if gap is None or gap >= PATIENCE:
        return False
    try:
        return sign(form) == 0
    except UndecidedError:
        return False


def simplified(form: Form) -> Form:
    """Return the rational that an algebraic form is in disguise, else the form."""
    if form.is_rational or not form.is_algebraic:
        return form
    guess = guess_rational(form, 2**48)
    if guess is not None and is_proved_zero(form - number(guess)):
        return number(guess)
    return form
