"""The values of a user's function that are known so far, and the calls that give more."""

import numbers
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

import numpy
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import is_sympy
from exactdice.arith.inputs import infinity, is_number
from exactdice.arith.text import brief
from exactdice.errors import DiceError, LimitError
from exactdice.formulas.clock import Clock
from exactdice.formulas.guessing.relations import Point
from exactdice.formulas.parameters import Parameters, as_arguments, point_text
from exactdice.reals import Real, plainest

FEWEST_POINTS = 8  # they may take all of the time; any more must leave half for the check
_EMPTY_SIZES = 1_000  # in a row, after which `where` is taken to allow no more


class TooLarge(Exception):
    """The function cannot be followed any further. The message says where, and why."""


class Samples:
    """A function with its known values. `near` has the points of the smallest sizes, in order."""

    def __init__(
        self, function: Callable[..., object], parameters: Parameters, seconds: float
    ) -> None:
        self.parameters = parameters
        self.clock = Clock(seconds)
        self.values: dict[Point, mpq] = {}
        self.near: dict[Point, None] = {}
        self.near_size = 0
        self.counterexamples: set[Point] = set()  # each has refuted a guess
        self.obstacle = ""  # why no more near points can be had at any price
        self._function = function

    def value(self, point: Point) -> mpq:
        """Return the value at a point, or raise TooLarge."""
        if point not in self.values:
            self.values[point] = self._called(point)
        return self.values[point]

    def _called(self, point: Point) -> mpq:
        place = point_text(self.parameters.names, point)
        with naming_the_place(place):
            value = self._function(*as_arguments(self.parameters.names, point))
        return exact_value(value, place)

    def first(self, count: int) -> dict[Point, mpq]:
        """Return the values at so many of the smallest points, or at as many as time allows."""
        while len(self.near) < count:
            share = 1.0
            if len(self.near) >= FEWEST_POINTS:
                share = 0.5
            if not self.add_near(self.clock.left(share)):
                break
        return {point: self.values[point] for point in list(self.near)[:count]}

    def add_near(self, seconds: float) -> bool:
        """Add the points of the next size that has any. Tell whether that could be done in time."""
        if self.obstacle:
            return False
        for size in range(self.near_size + 1, self.near_size + _EMPTY_SIZES):
            points = self.parameters.near(size)
            if points:
                break
        else:
            self.obstacle = "where allows no more"
            return False
        if self.near and size > self.clock.reach(self.near_size, seconds / len(points)):
            return False
        are_new = any(point not in self.values for point in points)
        began = monotonic()
        try:
            for point in points:
                check_length(self.value(point))
                self.near[point] = None
        except TooLarge as error:
            self.obstacle = str(error)
            return False
        if are_new:
            self.clock.record(size, began, len(points))
        self.near_size = size
        return True


@contextmanager
def naming_the_place(place: str) -> Iterator[None]:
    """Turn what the user's code raises into TooLarge or a DiceError, which tell where that was."""
    try:
        yield
    except LimitError as error:
        raise TooLarge(f"at {place}, {error.cause}") from error
    except (MemoryError, RecursionError) as error:
        raise TooLarge(f"at {place}, the function raised {type(error).__name__}") from error
    except Exception as error:
        cause = "; ".join([str(error), *getattr(error, "__notes__", ())])
        if type(error) is DiceError:
            raise DiceError(f"at {place}, {cause}") from error
        raise DiceError(
            f"the function raised {type(error).__name__} at {place}: {cause}"
        ) from error


def check_length(value: mpq) -> None:
    """Raise TooLarge if larger sizes would give values that take too long to compare."""
    bits = value.numerator.bit_length() + value.denominator.bit_length()
    if limits.digits_in_bits(bits) > limits.TRIED_DIGITS:
        raise TooLarge(f"the values have more than {limits.TRIED_DIGITS:,} digits")


def exact_value(value: object, place: str) -> mpq:
    """Return what the function gave at a place as a rational, or say why it is none."""
    if isinstance(value, Real):
        value = plainest(value)
    if isinstance(value, numpy.bool_):
        value = bool(value)
    if isinstance(value, numbers.Rational):
        return mpq(int(value.numerator), int(value.denominator))
    returned = f"the function returned {brief(value)} at {place}"
    if is_sympy(value) and value.free_symbols:
        advice = "make each symbol a parameter, as in lambda n, p: ..."
        raise DiceError(f"{returned}, which has a symbol; {advice}")
    if (is_number(value) or is_sympy(value)) and infinity(value) is not None:
        raise DiceError(f"{returned}; a formula needs finite values")
    if is_number(value):
        advice = "return an int or a Fraction, and divide with Fraction(a, b)"
        raise DiceError(f"{returned}, a float that may be rounded; {advice}")
    if isinstance(value, Real) or is_sympy(value):
        raise DiceError(f"{returned}, which is not known to be rational; a formula needs fractions")
    raise DiceError(f"{returned}; a formula needs an int or a Fraction, such as a mean or a chance")
