"""Try a guess against the function: on what is known, on the next sizes, then on doubling sizes.

A natural false formula passes any fixed number of held-out terms. The mean rolls of a d20 to reach
n is (21/20)**(n - 1) as far as n = 21, and no further. So the trial goes on while time is left.
"""

import itertools
from collections.abc import Collection
from contextlib import suppress
from time import monotonic

import sympy
from gmpy2 import mpq

from exactdice import limits
from exactdice.errors import LimitError
from exactdice.formulas.evaluation import Undefined
from exactdice.formulas.guessing.cases import LONGEST_PERIOD
from exactdice.formulas.guessing.relations import Point
from exactdice.formulas.guessing.sequences import Guess
from exactdice.formulas.samples import Samples, TooLarge, check_length

_NEXT_POINTS = 1_000  # with no gap between their sizes, in at most this share of the time:
_NEXT_SHARE = 0.05
_LEAST_SHARE = 0.3  # for doubling, however long the guessing took
_OUT_OF_TIME = "the time ran out"


class Trial:
    """The points at which a guess gives the function's value, and one at which it does not.

    Each whole parameter may have `leeway` exceptions at its start.
    """

    def __init__(self, guess: Guess, samples: Samples, leeway: int) -> None:
        self.guess = guess
        self.matches: dict[Point, None] = {}
        self.failure: Point | None = None
        self.why_no_further = ""
        self._samples = samples
        self._parameters = samples.parameters
        self._least = [self._parameters.start] * len(self._parameters.wholes)
        self._leeway = leeway

    def fits_what_is_known(self) -> bool:
        """Tell whether the guess gives all known values from some start on, and note the least."""
        latest = [self._parameters.start + self._leeway] * len(self._least)
        misses = []
        for point in sorted(self._samples.values, key=max):
            try:
                is_match = self._is_match(point)
            except TooLarge:
                continue
            if is_match:
                self.matches[point] = None
            elif self._is_from(point, latest):
                self.failure = point
                return False
            else:
                misses.append(point)
        starts = range(self._parameters.start, self._parameters.start + self._leeway + 1)
        for least in sorted(itertools.product(starts, repeat=len(self._least)), key=sum):
            if not any(self._is_from(point, least) for point in misses):
                self._least = list(least)
                break
        self.matches = {point: None for point in self.matches if self._is_from(point, self._least)}
        return bool(self.matches)

    def holds_next(self) -> bool:
        """Try the next sizes for a short time, and tell whether the guess holds at all."""
        with suppress(TooLarge):
            self._try_next_sizes()
        return self.failure is None

    def holds_further(self, suspects: Collection[int]) -> bool:
        """Try doubling sizes, the suspects among them, and tell whether the guess holds at all."""
        try:
            self._try_doubling_sizes(suspects)
        except TooLarge as error:
            self.why_no_further = str(error)
        return self.failure is None

    def _try_next_sizes(self) -> None:
        samples = self._samples
        deadline = monotonic() + _NEXT_SHARE * samples.clock.seconds
        while self.failure is None and len(samples.near) < _NEXT_POINTS:
            known = len(samples.near)
            if not samples.add_near(deadline - monotonic()):
                return
            self._try(list(itertools.islice(samples.near, known, None)))

    def _try_doubling_sizes(self, suspects: Collection[int]) -> None:
        clock = self._samples.clock
        deadline = monotonic() + max(clock.left(), _LEAST_SHARE * clock.seconds)
        in_a_row = 1
        if self.guess.formula.has(sympy.Piecewise, sympy.floor, sympy.Mod):
            in_a_row = LONGEST_PERIOD
        size = self._samples.near_size
        self.why_no_further = self._samples.obstacle
        for turn in itertools.count():
            if self.failure is not None:
                return
            if size >= limits.TRIED_SIZE:
                raise TooLarge("no larger ones are tried")
            reach = clock.reach(size, (deadline - monotonic()) / in_a_row)
            if 16 * reach <= 17 * size:
                raise TooLarge(self.why_no_further or _OUT_OF_TIME)
            doubled = 2 * size + turn % 2  # so that every remainder has its turn
            size = min(doubled, reach, *(suspect for suspect in suspects if suspect > size))
            points = self._parameters.far(size, in_a_row)
            began = monotonic()
            self._try(points)
            if points:
                self.why_no_further = ""
                clock.record(size, began)
            for point in filter(self.matches.__contains__, points):
                check_length(self._samples.value(point))

    def _try(self, points: list[Point]) -> None:
        for point in points:
            if self._is_from(point, self._least):
                if not self._is_match(point):
                    self.failure = point
                    return
                self.matches[point] = None

    def _is_from(self, point: Point, least: Collection[int]) -> bool:
        pairs = zip(self._parameters.whole_axes, least, strict=True)
        return all(point[axis] >= bound for axis, bound in pairs)

    def _is_match(self, point: Point) -> bool:
        value: mpq = self._samples.value(point)
        try:
            return (
                self.guess.value(dict(zip(self._parameters.symbols, point, strict=True))) == value
            )
        except Undefined:
            return False
        except LimitError as error:
            raise TooLarge(error.cause) from error
