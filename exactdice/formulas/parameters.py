"""The parameters of a user's function, and the points at which it is tried.

Points come by *size*. A point has size 1 if each whole parameter is at its start, and size s if the
largest is s - 1 past it. Chances are seeded random fractions, whose denominators grow with it.
"""

import inspect
import itertools
import random
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import gmpy2
import sympy
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import fraction
from exactdice.arith.text import brief
from exactdice.arith.types import Expression
from exactdice.errors import DiceError
from exactdice.formulas.guessing.relations import Point

CHANCES = ("p", "q")

_WHOLE_SHELL = 64  # if no more points have a size, all of them are tried
_DRAWS = 6  # else so many
_ATTEMPTS = 200  # to find points that `where` allows


def parameter_names(function: Callable[..., Any]) -> tuple[str, ...]:
    """Return the names of the positional parameters that have no default."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        raise DiceError(
            f"formula needs a function with named parameters, as in lambda n: ...; "
            f"got {brief(function)}"
        ) from None
    names = []
    for parameter in parameters:
        is_positional = parameter.kind <= parameter.POSITIONAL_OR_KEYWORD
        if is_positional and parameter.default is parameter.empty:
            names.append(parameter.name)
    if not names:
        raise DiceError("the function has no parameter without a default; write lambda n: ...")
    limits.PARAMETERS.check(len(names), "the function")
    return tuple(names)


def point_text(names: tuple[str, ...], point: Point) -> str:
    """Return a point as in "n = 5, p = 1/3"."""
    return ", ".join(f"{name} = {brief(value)}" for name, value in zip(names, point, strict=True))


def as_arguments(names: tuple[str, ...], point: Point) -> list[int | Fraction]:
    """Return a point as a user's function gets it."""
    arguments: list[int | Fraction] = []
    for name, value in zip(names, point, strict=True):
        if name in CHANCES:
            arguments.append(fraction(value))
        else:
            arguments.append(int(value))
    return arguments


class Parameters:
    """The names, the least value of the whole ones, and the user's test of a point."""

    def __init__(
        self, names: tuple[str, ...], start: int, where: Callable[..., object] | None
    ) -> None:
        self.names = names
        self.start = start
        self.where = where
        self.symbols: tuple[Expression, ...] = tuple(map(sympy.Symbol, names))
        self.whole_axes = [axis for axis, name in enumerate(names) if name not in CHANCES]
        self.wholes = [self.symbols[axis] for axis in self.whole_axes]
        self.is_sequence = len(names) == len(self.wholes) == 1

    def allows(self, point: Point) -> bool:
        """Tell whether `where` holds at the point."""
        if self.where is None:
            return True
        try:
            return bool(self.where(*as_arguments(self.names, point)))
        except Exception as error:
            place = point_text(self.names, point)
            raise DiceError(f"where raised {type(error).__name__} at {place}: {error}") from error

    def near(self, size: int) -> list[Point]:
        """Return points of a small size to fit to. They have neighbours, for ratios and rates."""
        count = len(self.names)
        if count == len(self.wholes) and size**count - (size - 1) ** count <= _WHOLE_SHELL:
            return list(filter(self.allows, self._shell(size)))
        points = []
        for point in self._drawn(size, min(size, _DRAWS), is_skewed=False):
            points.append(point)
            for axis in self.whole_axes:
                before = (*point[:axis], point[axis] - 1, *point[axis + 1 :])
                if before[axis] >= self.start and self.allows(before):
                    points.append(before)
        return points

    def far(self, size: int, count: int) -> list[Point]:
        """Return so many points of about this size to check at; of a sequence, in a row."""
        if not self.is_sequence:
            return self._drawn(size, count, is_skewed=True)
        points = ((mpq(self.start + size - 1 + k),) for k in range(_ATTEMPTS))
        return list(itertools.islice(filter(self.allows, points), count))

    def _shell(self, size: int) -> Iterator[Point]:
        top = self.start + size - 1
        others = range(self.start, top + 1)
        for axis in self.whole_axes:  # the first that is at the top
            ranges = [others[:-1]] * axis + [others[-1:]] + [others] * (len(self.names) - axis - 1)
            for values in itertools.product(*ranges):
                yield tuple(map(mpq, values))

    def _drawn(self, size: int, count: int, *, is_skewed: bool) -> list[Point]:
        generator = random.Random(size)
        points: dict[Point, None] = {}
        for _ in range(_ATTEMPTS):
            point = self._random_point(size, generator, is_skewed=is_skewed)
            if self.allows(point):
                points[point] = None
            if len(points) == count:
                break
        return list(points)

    def _random_point(self, size: int, generator: random.Random, *, is_skewed: bool) -> Point:
        """Return a point of this size. A skewed one often has values near the ends of a range."""

        def below(end: int) -> int:
            if not is_skewed or generator.random() < 0.5:
                return generator.randrange(end)
            offset = generator.randrange(min(end, 3))
            return generator.choice([offset, end - 1 - offset])

        # The denominators are distinct primes past every whole parameter. So a chance is never
        # 1/2, k/n, q or 1 - q, where a formula often reads 0/0.
        prime = abs(self.start) + size + 10 + generator.randrange(size + 30)
        values = []
        for name in self.names:
            if name in CHANCES:
                prime = int(gmpy2.next_prime(prime))
                values.append(mpq(1 + below(prime - 1), prime))
            else:
                values.append(mpq(self.start + below(size)))
        if self.whole_axes:
            values[generator.choice(self.whole_axes)] = mpq(self.start + size - 1)
        return tuple(values)
