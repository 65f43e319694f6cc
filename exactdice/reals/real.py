"""The public class of certain numbers. It checks arguments, and leaves the work to its form."""

import itertools
import math
import numbers
import sys
from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from typing import NoReturn, overload

from flint import arb
from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.convert import fraction, is_sympy
from exactdice.arith.inputs import Number, infinity, is_number, rational, whole
from exactdice.arith.radix import ALPHABET
from exactdice.arith.resumable import resumable
from exactdice.arith.text import brief, fraction_text
from exactdice.arith.types import Exact, Expression
from exactdice.errors import DiceError, LimitError, UndecidedError
from exactdice.reals import (
    balls,
    decide,
    digits,
    exponentials,
    flat,
    forms,
    products,
    resolve,
    rounding,
)
from exactdice.reals.forms import Form
from exactdice.reals.from_sympy import from_sympy
from exactdice.reals.parser import parse
from exactdice.storing import recipe, stored_as

_SHOWN_CHARACTERS = 256  # a repr shows a text up to so long
_SHOWN_BITS = 256  # and a fraction up to so long
_SHOWN_FIGURES = 20  # and so many figures of any other number


class Real:
    """A real number whose digits are certain.

    A digit is given only when both ends of an enclosure agree on it, and the precision rises until
    they do. What no precision decides raises UndecidedError, whose `prefix` has the digits that are
    certain. Arithmetic and comparisons take any number, or text for one. A Real has no hash, since
    equality can be undecidable.

    Args:
        value: Text such as "1/pi" or "sqrt(2) - 1", a number, a sympy expression without symbols,
            or another Real.

    Raises:
        DiceError: If the text has a mistake, or the value is not a real number.
        UndecidedError: If a divisor, or the like, cannot be told from zero.
        LimitError: If the text or a number in it is too long.

    Examples:
        >>> Real("1/pi").digits(10, base=6)
        '1524310221'
        >>> Real("sin(pi/6)") == Fraction(1, 2)
        True
        >>> (1 + Real("sqrt(5)")) / 2
        <Real 1.6180339887498948482...>
    """

    __slots__ = ("_form", "_text")
    __hash__ = None  # type: ignore[assignment]  # equality can be undecidable

    def __init__(self, value: Number | Form) -> None:
        self._form = decide.simplified(_form_of(value))
        self._text: str | None = None
        if isinstance(value, Real):
            self._text = value._text
        elif isinstance(value, str):
            self._text = value
            _refuse_giant_power(self._form)

    def digits(self, count: int, *, base: int = 10, start: int = 1) -> str:
        """Return digits of |x| after the point, cut off and not rounded.

        Args:
            count: How many digits.
            base: From 2 to 36. The digits above 9 are letters.
            start: The place of the first digit; 1 is just after the point.

        Raises:
            DiceError: If an argument is not a whole number in its range.
            UndecidedError: If the number cannot be told from one whose digits end here.
            LimitError: If the digits would take too long.

        Examples:
            >>> Real("pi").digits(8, base=16)
            '243f6a88'
            >>> Real("1/7").digits(6, start=10**100)
            '857142'
        """
        start = whole(start, "start", 1)
        base = _text_base(base)
        count = whole(count, "count")
        return digits.within_bounds(
            self._form,
            lambda form: digits.text(form, base, start, count),
            lambda end: digits.positional(end, base, start - 1),
        )

    def stream(self, *, base: int = 10, start: int = 1) -> Iterator[int]:
        """Return an endless iterator over the digits of |x| after the point.

        Args:
            base: Any whole number from 2 on.
            start: The place of the first digit; 1 is just after the point.

        Raises:
            DiceError: If an argument is not a whole number in its range. The iterator itself
                raises the other errors of `digits`.

        Examples:
            >>> sexagesimal = Real("sqrt(2)").stream(base=60)
            >>> next(sexagesimal), next(sexagesimal), next(sexagesimal)
            (24, 51, 10)
        """
        base = whole(base, "base", 2)
        start = whole(start, "start", 1)

        def after(count: int) -> Iterator[int]:
            return itertools.chain.from_iterable(digits.blocks(self._form, base, start + count))

        return resumable(after)

    def decimal(self, places: int = 20) -> str:
        """Return the sign, the whole part and the decimal places, cut off and not rounded.

        The errors are those of `digits`. To round, use `round` or `format`.

        Args:
            places: How many digits follow the point.

        Examples:
            >>> Real("-2/3").decimal(4)
            '-0.6666'
        """
        return positional(self, 10, places)

    def scientific(self, figures: int = 20) -> str:
        """Return the first figures, cut off, and the power of ten.

        The errors are those of `digits`.

        Args:
            figures: How many significant figures, from 1 on.

        Examples:
            >>> Real("3*10^(-10^10)").scientific(3)
            '3.00e-10000000000'
        """
        figures = whole(figures, "figures", 1)

        def order_of_magnitude(end: Form) -> str | None:
            if end == forms.ZERO:
                return None
            _, _, exponent = digits.scientific(end, 1).partition("e")
            return exponent

        return digits.within_bounds(
            self._form, lambda form: digits.scientific(form, figures), order_of_magnitude
        )

    def expansion(self, *, base: int = 10) -> str:
        """Return the whole expansion of a rational, with its repeating block in brackets.

        Args:
            base: From 2 to 36.

        Raises:
            DiceError: If the number is not known as a fraction, or the base is out of range.
            LimitError: If the repeating block is too long.

        Examples:
            >>> Real("1/7").expansion(base=6)
            '0.(05)'
        """
        form = resolve.resolved(self._form)
        if not form.is_rational:
            raise DiceError(
                f"{brief(self)} is not known as a fraction, so it has no repeating block; "
                "use digits or stream"
            )
        return digits.expansion(form.constant, _text_base(base))

    def enclose(self, bits: int) -> tuple[Fraction, Fraction]:
        """Return fractions (lo, hi) around the number, at most 2**-bits apart.

        Args:
            bits: A whole number from 0 on.

        Raises:
            DiceError: If `bits` is no such number.
            UndecidedError: If the bounds on the number do not close in so far.
            LimitError: If so many bits would take too long.

        Examples:
            >>> Real("pi").enclose(3)
            (Fraction(25, 8), Fraction(51, 16))
        """
        places = whole(bits, "bits") + 1
        if self._form.is_rational:
            value = fraction(self._form.constant)
            return value, value
        limits.REAL.check(limits.digits_in_bits(places), "the enclosure", "ask for fewer bits")
        scale = mpz(1) << places
        low, high, _ = decide.bracket(self._form, scale)
        return fraction(mpq(low, scale)), fraction(mpq(high + 1, scale))

    def to_sympy(self) -> Expression:
        """Return the number exactly, if it has a formula or is algebraic.

        Raises:
            DiceError: If the number is known by its digits alone.

        Examples:
            >>> Real("2pi + √8").to_sympy()
            2*sqrt(2) + 2*pi
        """
        from exactdice.reals.to_sympy import as_expression

        return as_expression(resolve.resolved(self._form))

    @property
    def __sympy__(self) -> NoReturn:
        """Keep sympy from making a Float of this, so that it leaves its operators to us.

        sympify looks here first. With `_sympy_` in its place, sympy's == would raise.
        """
        import sympy

        raise sympy.SympifyError("a Real would be rounded; use its to_sympy()")

    @overload
    def __round__(self, places: None = None) -> int: ...
    @overload
    def __round__(self, places: int) -> Fraction: ...
    def __round__(self, places: int | None = None) -> int | Fraction:
        """Round correctly, with ties to even.

        Args:
            places: The decimal places to keep, for a Fraction. Without them, the result is an int.

        Raises:
            UndecidedError: If the number cannot be told from a tie.

        Examples:
            >>> round(Real("e")), round(Real("e"), 2)
            (3, Fraction(68, 25))
        """
        count = 0
        if places is not None:
            count = whole(places, "the number of places", None)
        limits.FRACTION.check(abs(count), "the rounded number")
        with decide.naming_bounds(self._form):
            units = rounding.nearest(self._form, count)
        if places is None:
            return int(units)
        return fraction(units / mpq(10) ** count)

    def __format__(self, spec: str) -> str:
        """Write the number as a float would be written, but correctly rounded to any length.

        Args:
            spec: A float's format, of the type e, f, g or %. One without a type is read as g,
                which has six figures unless it asks for more. An empty one gives the repr.

        Raises:
            DiceError: If it is no such format.
            UndecidedError: If the number cannot be told from a tie.

        Examples:
            >>> f"{Real('1/e'):.1%} and {Real('2/3'):.20f}"
            '36.8% and 0.66666666666666666667'
        """
        if not spec:
            return repr(self)
        with decide.naming_bounds(self._form):
            return rounding.formatted(self._form, spec)

    def __floor__(self) -> int:
        """Round down. A number that cannot be told from an integer raises UndecidedError."""
        try:
            return int(decide.floor(self._form))
        except decide.OnBoundary as error:
            raise UndecidedError(str(error)) from None

    def __ceil__(self) -> int:
        """Round up. A number that cannot be told from an integer raises UndecidedError."""
        return -math.floor(-self)

    def __trunc__(self) -> int:
        """Round toward zero. Near zero, the sign need not be known."""
        if self <= -1:
            return math.ceil(self)
        if self >= 1:
            return math.floor(self)
        return 0

    __int__ = __trunc__

    def __float__(self) -> float:
        """Return the nearest float, or raise OverflowError if the number is too large for one."""
        with decide.naming_bounds(self._form):
            return decide.nearest_float(self._form)

    def __bool__(self) -> bool:
        """Tell whether the number is not zero, or raise UndecidedError."""
        return decide.sign(self._form) != 0

    def __pos__(self) -> "Real":
        """Return the number itself."""
        return self

    def __neg__(self) -> "Real":
        """Return -self."""
        return Real(-self._form)

    def __abs__(self) -> "Real":
        """Return |self|, or raise UndecidedError if its sign cannot be told."""
        return Real(exponentials.absolute(self._form))

    def __add__(self, other: Number) -> "Real":
        """Return self + other."""
        if not _is_number(other):
            return NotImplemented
        return Real(self._form + _form_of(other))

    __radd__ = __add__

    def __sub__(self, other: Number) -> "Real":
        """Return self - other."""
        if not _is_number(other):
            return NotImplemented
        return Real(self._form - _form_of(other))

    def __rsub__(self, other: Number) -> "Real":
        """Return other - self."""
        if not _is_number(other):
            return NotImplemented
        return Real(_form_of(other) - self._form)

    def __mul__(self, other: Number) -> "Real":
        """Return self * other."""
        if not _is_number(other):
            return NotImplemented
        return Real(products.multiply(self._form, _form_of(other)))

    __rmul__ = __mul__

    def __truediv__(self, other: Number) -> "Real":
        """Return self / other. A divisor of zero raises DiceError."""
        if not _is_number(other):
            return NotImplemented
        return Real(products.divide(self._form, _form_of(other)))

    def __rtruediv__(self, other: Number) -> "Real":
        """Return other / self."""
        if not _is_number(other):
            return NotImplemented
        return Real(products.divide(_form_of(other), self._form))

    def __floordiv__(self, other: Number) -> "Real":
        """Return the floor of self / other, as a Real."""
        if not _is_number(other):
            return NotImplemented
        return Real(_floor_quotient(self._form, _form_of(other)))

    def __rfloordiv__(self, other: Number) -> "Real":
        """Return the floor of other / self, as a Real."""
        if not _is_number(other):
            return NotImplemented
        return Real(_floor_quotient(_form_of(other), self._form))

    def __mod__(self, other: Number) -> "Real":
        """Return self - other * (self // other)."""
        if not _is_number(other):
            return NotImplemented
        return Real(_remainder(self._form, _form_of(other)))

    def __rmod__(self, other: Number) -> "Real":
        """Return other - self * (other // self)."""
        if not _is_number(other):
            return NotImplemented
        return Real(_remainder(_form_of(other), self._form))

    def __pow__(self, other: Number) -> "Real":
        """Return self ** other, or raise DiceError if that is not a real number."""
        if not _is_number(other):
            return NotImplemented
        return Real(exponentials.power(self._form, _form_of(other)))

    def __rpow__(self, base: Number) -> "Real":
        """Return base ** self."""
        # Before Python 3.14, a Fraction turns itself into a float and only then asks us. The
        # float cannot be told from one that was meant, so the Fraction is taken from that call.
        caller = sys._getframe(1)
        if caller.f_code is Fraction.__pow__.__code__:
            base = caller.f_locals[caller.f_code.co_varnames[0]]
        if not _is_number(base):
            return NotImplemented
        return Real(exponentials.power(_form_of(base), self._form))

    def _sign_against(self, other: object) -> float:
        """Return a number with the sign of self - other. It is nan if the other is."""
        infinite = infinity(other)
        if infinite is not None:
            return -infinite
        return decide.sign(self._form - _form_of(other))

    def __lt__(self, other: object) -> bool:
        """Tell whether self < other. A tie that cannot be proved raises UndecidedError."""
        if not _is_number(other):
            return NotImplemented
        return self._sign_against(other) < 0

    def __le__(self, other: object) -> bool:
        """Tell whether self <= other. A tie that cannot be proved raises UndecidedError."""
        if not _is_number(other):
            return NotImplemented
        return self._sign_against(other) <= 0

    def __gt__(self, other: object) -> bool:
        """Tell whether self > other. A tie that cannot be proved raises UndecidedError."""
        if not _is_number(other):
            return NotImplemented
        return self._sign_against(other) > 0

    def __ge__(self, other: object) -> bool:
        """Tell whether self >= other. A tie that cannot be proved raises UndecidedError."""
        if not _is_number(other):
            return NotImplemented
        return self._sign_against(other) >= 0

    def __eq__(self, other: object) -> bool:
        """Tell whether the numbers are equal. What is no number is unequal.

        Raises:
            UndecidedError: If no precision tells them apart, and no proof shows them equal.

        Examples:
            >>> Real("sqrt(2) * sqrt(3)") == "sqrt(6)", Real("pi") == "22/7"
            (True, False)
        """
        if isinstance(other, numbers.Complex) and not isinstance(other, numbers.Real):
            return not other.imag and self == other.real
        if is_sympy(other) and (not other.is_number or other.is_real is False):
            return False
        if isinstance(other, str):
            try:
                other = Real(other)
            except (UndecidedError, LimitError):
                raise
            except DiceError:
                return False  # it is not a number at all
        if not _is_number(other):
            return NotImplemented
        return self._sign_against(other) == 0

    def __repr__(self) -> str:
        """Show the text or the fraction if it is short, and else the first figures."""
        if self._text is not None and len(self._text) <= _SHOWN_CHARACTERS:
            return f"Real({self._text!r})"
        if self._form.is_rational and forms.height(self._form.constant) <= _SHOWN_BITS:
            return f"Real({fraction_text(self._form.constant)!r})"
        return f"<Real {_first_figures(self)}>"

    def _repr_latex_(self) -> str:
        """Show the first figures in a notebook."""
        mantissa, _, exponent = _first_figures(self).partition("e")
        latex = mantissa.replace("...", r"\ldots")
        if exponent:
            latex += rf" \times 10^{{{exponent}}}"
        return f"${latex}$"

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle the formula, without the balls that were worked out."""
        return recipe(_restored, flat.flattened(self._form), self._text)

    def __setstate__(self, state: tuple[object, Form, str | None]) -> None:
        """Load a pickle in version 1 of the format."""
        _, self._form, self._text = state


@stored_as("real")
def _restored(rows: list[flat.FlatAtom], text: str | None) -> Real:
    x = Real(0)
    x._form = flat.rebuilt(rows)
    x._text = text
    return x


def _floor_quotient(dividend: Form, divisor: Form) -> Form:
    return forms.number(decide.floor(products.divide(dividend, divisor)))


def _remainder(dividend: Form, divisor: Form) -> Form:
    return dividend - products.multiply(_floor_quotient(dividend, divisor), divisor)


def computed(
    ball: Callable[..., arb],
    *arguments: Hashable,
    exact: Callable[..., Exact | Real | None] | None = None,
    tie_bits: int = 0,
) -> Real:
    """Return the Real that ball(*arguments, bits) encloses; see forms.Computed."""
    return Real(forms.atomic("computed", forms.Computed(ball, arguments, exact, tie_bits)))


def substituted(expression: Expression, value: mpq) -> Real:
    """Return an expression in one symbol at a value. Each of its parts must be real there."""
    return Real(from_sympy(expression, value=forms.number(value)))


def as_fraction(x: Real) -> Fraction | None:
    """Return the fraction that x is known to be, if any."""
    if x._form.is_rational:
        return fraction(x._form.constant)
    return None


def is_fraction_at_any_length(x: Real) -> bool:
    """Tell whether x is a fraction, even one that is not written out, such as 10^(-10^9).

    A computed number that has an exact twin counts as one.
    """
    factors = list(x._form.factors())
    for atom in x._form.atoms():
        is_exact = isinstance(atom.argument, forms.Computed) and atom.argument.exact is not None
        if not is_exact and atom.name not in ("integer", "group"):
            return False
        factors += atom.inner_factors()
    return all(exponent.denominator == 1 for _, exponent in factors)


def plainest(x: Real) -> Fraction | Real:
    """Return x as a Fraction if it is known to be one."""
    known = as_fraction(x)
    if known is None:
        return x
    return known


def resolved(x: Real) -> Real:
    """Return x with each computed rational in it written out, where the limits allow."""
    return Real(resolve.resolved(x._form))


def sign_of(x: Real) -> int:
    """Return -1, 0 or 1, or raise UndecidedError."""
    return decide.sign(x._form)


def ball_of(x: Real, bits: int) -> arb:
    """Return a ball around x, worked out with this many bits."""
    return balls.enclose(x._form, bits)


def positional(x: Real, base: int, places: int) -> str:
    """Return what `decimal` does, in any base up to 36."""
    base = _text_base(base)
    places = whole(places, "the count of digits")
    return digits.within_bounds(
        x._form,
        lambda form: digits.positional(form, base, places),
        lambda end: len(digits.positional(end, base, 0)),
    )


def readable(x: Real, figures: int) -> str:
    """Return the first figures of x, with "..." if more follow and an exponent if one helps."""
    mantissa, _, power = x.scientific(figures).partition("e")
    if len(power) < 4 and -5 <= int(power) < 100:
        mantissa = x.decimal(max(figures - 1 - int(power), 2))
        power = ""
    suffix = ""
    if power:
        suffix = f"e{power}"
    known = as_fraction(x)
    if known is not None and known == as_fraction(Real(mantissa + suffix)):
        return digits.without_last_zeros(mantissa) + suffix
    return f"{mantissa}...{suffix}"


def _first_figures(x: Real) -> str:
    """Return what a repr shows. It never raises: a "?" stands where the figures are unknown."""
    try:
        return readable(x, _SHOWN_FIGURES)
    except UndecidedError as error:
        return error.prefix + "?"
    except DiceError:
        return "?"


def _is_number(value: object) -> bool:
    return isinstance(value, Real | str) or is_number(value) or is_sympy(value)


def _form_of(value: object) -> Form:
    if isinstance(value, Real):
        return value._form
    if isinstance(value, Form):
        return value
    if isinstance(value, str):
        return parse(value)
    if is_sympy(value):
        return from_sympy(value)
    return forms.number(rational(value, "the number"))


def _text_base(base: object) -> int:
    number = whole(base, "base", 2)
    if number > len(ALPHABET):
        raise DiceError(
            f"base must be from 2 to 36 for text, got {brief(number)}; stream takes any"
        )
    return number


def _refuse_giant_power(form: Form) -> None:
    """Refuse text such as 9^9^9, a whole number that cannot be written out."""
    if not form.is_rational and all(atom.name == "integer" for atom, _ in form.factors()):
        size = decide.size_bound(form) * 30103 // 100000  # log10(2)
        limits.REAL.check(size, "this power", "take its logarithm, or divide by it")
