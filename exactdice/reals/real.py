"""The public class of certain numbers."""

import itertools
import math
import numbers
import operator
import sys
from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from typing import Any, NoReturn, overload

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
from exactdice.reals import balls, decide, digits, exponentials, flat, forms, products, rounding
from exactdice.reals.forms import Form
from exactdice.reals.from_sympy import from_sympy
from exactdice.reals.parser import parse
from exactdice.storing import recipe, stored_as

_SHOWN_BITS = 256


def _arithmetic(
    operation: Callable[[Form, Form], Form], *, reflected: bool = False
) -> Callable[["Real", Number], "Real"]:
    def method(self: "Real", other: Number) -> "Real":
        if not _is_number(other):
            return NotImplemented  # type: ignore[no-any-return]
        operands = self._form, _form_of(other)
        return Real(operation(*(operands[::-1] if reflected else operands)))

    return method


def _comparison(test: Callable[[Exact, Exact], bool]) -> Callable[["Real", object], bool]:
    def method(self: "Real", other: object) -> bool:
        if not _is_number(other):
            return NotImplemented  # type: ignore[no-any-return]
        if (endless := infinity(other)) is not None:
            return test(0, endless)
        return test(decide.sign(self._form - _form_of(other)), 0)

    return method


def _quotient(top: Form, bottom: Form) -> Form:
    return forms.number(decide.floor(products.divide(top, bottom)))


def _remainder(top: Form, bottom: Form) -> Form:
    return top - products.multiply(_quotient(top, bottom), bottom)


class Real:
    """A real number whose digits are certain.

    It is made from text, a rational, a sympy expression or another Real. A digit is given only
    when both ends of an enclosure agree on it, and the precision rises until they do. What no
    precision decides raises UndecidedError.

    >>> Real("1/pi").digits(10, base=6)
    '1524310221'
    >>> Real("sin(pi/6)") == Fraction(1, 2)
    True
    """

    __slots__ = ("_form", "_text")
    __hash__ = None  # type: ignore[assignment]  # equality can be undecidable

    def __init__(self, value: Number | Form) -> None:
        self._form = decide.settled(_form_of(value))
        self._text: str | None = value._text if isinstance(value, Real) else None
        if isinstance(value, str):
            self._text = value
            _refuse_giant_power(self._form)

    def digits(self, count: int, *, base: int = 10, start: int = 1) -> str:
        """Return `count` digits of |x| from place `start` after the point, cut off."""
        place, base, count = whole(start, "start", 1), _text_base(base), whole(count, "count")
        return digits.within_bounds(
            self._form,
            lambda form: digits.text(form, base, place, count),
            lambda end: digits.positional(end, base, place - 1),
        )

    def stream(self, *, base: int = 10, start: int = 1) -> Iterator[int]:
        """Return an endless iterator over the digits of |x| after the point, in any base."""
        base = whole(base, "base", 2)
        start = whole(start, "start", 1)

        def after(count: int) -> Iterator[int]:
            return itertools.chain.from_iterable(digits.blocks(self._form, base, start + count))

        return resumable(after)

    def decimal(self, places: int = 20) -> str:
        """Return the sign, the whole part and `places` decimal places, cut off."""
        return positional(self, 10, places)

    def scientific(self, figures: int = 20) -> str:
        """Return the first figures, cut off, and the power of ten.

        >>> Real("3*10^(-10^10)").scientific(3)
        '3.00e-10000000000'
        """
        figures = whole(figures, "figures", 1)
        return digits.within_bounds(
            self._form,
            lambda form: digits.scientific(form, figures),
            lambda end: (not end.terms, digits.scientific(end, 1).partition("e")[2]),
        )

    def expansion(self, *, base: int = 10) -> str:
        """Return the whole expansion of a rational, with its repeating block in brackets.

        >>> Real("1/7").expansion(base=6)
        '0.(05)'
        """
        form = decide.resolved(self._form)
        if not form.is_rational:
            raise DiceError(
                f"{brief(self)} is not known as a fraction, so it has no repeating block; "
                "use digits or stream"
            )
        return digits.expansion(form.constant, _text_base(base))

    def enclose(self, bits: int) -> tuple[Fraction, Fraction]:
        """Return fractions (lo, hi) around the number, at most 2**-bits apart."""
        places = whole(bits, "bits") + 1
        if self._form.is_rational:
            return (fraction(self._form.constant),) * 2
        limits.REAL.check(places * 3 // 10, "the enclosure", "ask for fewer bits")
        scale = mpz(1) << places
        low, high, _ = decide.bracket(self._form, scale)
        return fraction(mpq(low, scale)), fraction(mpq(high + 1, scale))

    def to_sympy(self) -> Expression:
        """Return the number exactly, if it has a formula or is algebraic.

        >>> Real("2pi + √8").to_sympy()
        2*sqrt(2) + 2*pi
        """
        from exactdice.reals.to_sympy import as_expression

        return as_expression(decide.resolved(self._form))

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
        """Round correctly, with ties to even."""
        count = 0 if places is None else whole(places, "the number of places", None)
        limits.FRACTION.check(abs(count), "the rounded number")
        with decide.naming_bounds(self._form):
            units = rounding.nearest(self._form, count)
        return int(units) if places is None else fraction(units / mpq(10) ** count)

    def __format__(self, spec: str) -> str:
        if not spec:
            return repr(self)
        with decide.naming_bounds(self._form):
            return rounding.formatted(self._form, spec)

    def __floor__(self) -> int:
        try:
            return int(decide.floor(self._form))
        except decide.OnBoundary as error:
            raise UndecidedError(str(error)) from None

    def __ceil__(self) -> int:
        return -math.floor(-self)

    def __trunc__(self) -> int:
        return math.ceil(self) if self <= -1 else math.floor(self) if self >= 1 else 0

    __int__ = __trunc__

    def __float__(self) -> float:
        """Return the nearest float."""
        with decide.naming_bounds(self._form):
            return decide.nearest_float(self._form)

    def __bool__(self) -> bool:
        return decide.sign(self._form) != 0

    def __pos__(self) -> "Real":
        return self

    def __neg__(self) -> "Real":
        return Real(-self._form)

    def __abs__(self) -> "Real":
        return Real(exponentials.absolute(self._form))

    __add__ = __radd__ = _arithmetic(operator.add)
    __mul__ = __rmul__ = _arithmetic(products.multiply)
    __sub__ = _arithmetic(operator.sub)
    __rsub__ = _arithmetic(operator.sub, reflected=True)
    __truediv__ = _arithmetic(products.divide)
    __rtruediv__ = _arithmetic(products.divide, reflected=True)
    __floordiv__ = _arithmetic(_quotient)
    __rfloordiv__ = _arithmetic(_quotient, reflected=True)
    __mod__ = _arithmetic(_remainder)
    __rmod__ = _arithmetic(_remainder, reflected=True)
    __pow__ = _arithmetic(exponentials.power)
    __lt__ = _comparison(operator.lt)
    __le__ = _comparison(operator.le)
    __gt__ = _comparison(operator.gt)
    __ge__ = _comparison(operator.ge)

    def __rpow__(self, base: Number) -> "Real":
        # Before Python 3.14, a Fraction turns itself into a float and only then asks us. The
        # float cannot be told from one that was meant, so the Fraction is taken from that call.
        caller = sys._getframe(1)
        if caller.f_code is Fraction.__pow__.__code__:
            base = caller.f_locals[caller.f_code.co_varnames[0]]
        return _arithmetic(exponentials.power, reflected=True)(self, base)

    def __eq__(self, other: Any) -> bool:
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
        return _comparison(operator.eq)(self, other)

    def __repr__(self) -> str:
        if self._text is not None and len(self._text) <= _SHOWN_BITS:
            return f"Real({self._text!r})"
        if self._form.is_rational and forms.height(self._form.constant) <= _SHOWN_BITS:
            return f"Real({fraction_text(self._form.constant)!r})"
        return f"<Real {_glimpse(self)}>"

    def _repr_latex_(self) -> str:
        mantissa, _, exponent = _glimpse(self).partition("e")
        power = rf" \times 10^{{{exponent}}}" if exponent else ""
        return "$" + mantissa.replace("...", r"\ldots") + power + "$"

    def __reduce__(self) -> tuple[Any, ...]:
        return recipe(_restored, flat.flattened(self._form), self._text)

    def __setstate__(self, state: tuple[object, Form, str | None]) -> None:
        _, self._form, self._text = state  # as version 1 stored it


@stored_as("real")
def _restored(rows: list[Any], text: str | None) -> Real:
    x = Real(0)
    x._form, x._text = flat.rebuilt(rows), text
    return x


def computed(
    ball: Callable[..., arb], *arguments: Hashable, exact: Callable[..., Exact | Real] | None = None
) -> Real:
    """Return the Real that ball(*arguments, bits) encloses; see forms.Computed."""
    return Real(forms.atomic("computed", forms.Computed(ball, arguments, exact)))


def as_fraction(x: Real) -> Fraction | None:
    """Return the fraction that x is known to be, if any."""
    return fraction(x._form.constant) if x._form.is_rational else None


def plainest(x: Real) -> Fraction | Real:
    """Return x as a Fraction if it is known to be one."""
    known = as_fraction(x)
    return x if known is None else known


def resolved(x: Real) -> Real:
    """Return x with each computed rational in it written out, where the limits allow."""
    return Real(decide.resolved(x._form))


def ball_of(x: Real, bits: int) -> arb:
    """Return a ball around x, worked out with this many bits."""
    return balls.enclose(x._form, bits)


def positional(x: Real, base: int, places: int) -> str:
    """Return what `decimal` does, in any base up to 36."""
    base, places = _text_base(base), whole(places, "the count of digits")
    return digits.within_bounds(
        x._form,
        lambda form: digits.positional(form, base, places),
        lambda end: len(digits.positional(end, base, 0)),
    )


def readable(x: Real, figures: int) -> str:
    """Return the first figures of x, with "..." if more follow and an exponent if one helps."""
    mantissa, _, power = x.scientific(figures).partition("e")
    if len(power) < 4 and -5 <= int(power) < 100:
        mantissa, power = x.decimal(max(figures - 1 - int(power), 2)), ""
    known = as_fraction(x)
    if known is not None and known == as_fraction(Real(f"{mantissa}e{power or 0}")):
        mantissa = mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa
    else:
        mantissa += "..."
    return f"{mantissa}e{power}" if power else mantissa


def _glimpse(x: Real) -> str:
    try:
        return readable(x, 20)
    except DiceError as error:
        return getattr(error, "prefix", "") + "?"


def _is_number(value: object) -> bool:
    return isinstance(value, Real | str) or is_number(value) or is_sympy(value)


def _form_of(value: object) -> Form:
    if isinstance(value, Real | Form):
        return value._form if isinstance(value, Real) else value
    if isinstance(value, str):
        return parse(value)
    return from_sympy(value) if is_sympy(value) else forms.number(rational(value, "the number"))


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
        size = decide.size_bound(form) * 30103 // 100000
        limits.REAL.check(size, "this power", "take its logarithm, or divide by it")
