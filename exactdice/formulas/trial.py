"""Try a guess against the function: on what is known, on the next sizes, then on doubling sizes.

A natural false formula passes any fixed number of held-out terms. The mean rolls of a d20 to reach
n is (21/20)**(n - 1) as far as n = 21, and no further. So the trial goes on while time is left.
"""

import itertools
from collections.abc import Collection, Iterable
from time import monotonic

import sympy

from exactdice import limits
from exactdice.errors import LimitError
from exactdice.formulas.evaluation import Undefined
from exactdice.formulas.guessing.cases import LONGEST_PERIOD
from exactdice.formulas.guessing.relations import Point
from exactdice.formulas.guessing.sequences import Guess
from exactdice.formulas.samples import Samples, TooLarge, check_length

_NEXT_POINTS = 1_000  # that are tried with no gap between their sizes
_POINTS_OF_SEVERAL = 6  # parameters, at each doubled size

# Shares of the whole time. The last is granted however long the guessing took.
_SHARE_FOR_KNOWN = 0.1
_SHARE_FOR_NEXT = 0.05
_SHARE_FOR_DOUBLING = 0.3
_SECONDS_FOR_DOUBLING = 1  # at least

_LEAST_GROWTH = 1.05  # from one size to the next; smaller steps are not worth their time


class Trial:
    """One guess on trial. Each of the three `try_` methods tells whether it still stands.

    Attributes:
        matches: The points at which it gave the function's value.
        failure: A point at which it did not.
        why_no_further: What ended the doubling.
    """

    def __init__(self, guess: Guess, samples: Samples, leeway: int) -> None:
        """Each whole parameter may have `leeway` exceptions at its start."""
        self.guess = guess
        self.matches: dict[Point, None] = {}
        self.failure: Point | None = None
        self.why_no_further = ""
        self._samples = samples
        self._parameters = samples.parameters
        self._leeway = leeway
        self._least = [self._parameters.start + leeway] * len(self._parameters.wholes)

    def try_known_values(self) -> bool:
        """Compare with the values that are known, and find from where on the guess holds.

        Far ones may be beyond the guess's own limits, or take too long. But it must give each value
        that refuted another guess, since it may be that very guess in another form.
        """
        samples = self._samples
        required = [*samples.near, *samples.counterexamples]
        early = [point for point in required if not self._is_from(point, self._least)]
        try:
            self._try(samples.near)
            self._try_far_known_values()
            exceptions = [point for point in early if not self._is_match(point)]
        except TooLarge:
            return False
        if self.failure is not None:
            return False
        if not all(point in self.matches for point in self._late(samples.counterexamples)):
            return False
        starts = range(self._parameters.start, self._parameters.start + self._leeway + 1)
        for least in sorted(itertools.product(starts, repeat=len(self._least)), key=sum):
            if not any(self._is_from(point, least) for point in exceptions):
                self._least = list(least)
                break
        self.matches |= dict.fromkeys(self._late(early))
        return bool(self.matches)

    def _try_far_known_values(self) -> None:
        samples = self._samples
        deadline = monotonic() + _SHARE_FOR_KNOWN * samples.clock.seconds
        for point in sorted(samples.values.keys() - samples.near.keys(), key=max):
            if monotonic() > deadline:
                return
            try:
                self._try([point])
            except TooLarge:
                return

    def try_next_sizes(self) -> bool:
        """Go on from the smallest sizes, with no gap, for a short time."""
        samples = self._samples
        deadline = monotonic() + _SHARE_FOR_NEXT * samples.clock.seconds
        while self.failure is None and len(samples.near) < _NEXT_POINTS:
            known = len(samples.near)
            if not samples.add_near(deadline - monotonic()):
                break
            try:
                self._try(list(samples.near)[known:])
            except TooLarge:
                break
        return self.failure is None

    def try_doubling_sizes(self, suspects: Collection[int]) -> bool:
        """Double the size while time is left, and stop at each suspect on the way."""
        try:
            self.why_no_further = self._doubled(suspects)
        except TooLarge as error:
            self.why_no_further = str(error)
        return self.failure is None

    def _doubled(self, suspects: Collection[int]) -> str:
        """Return what ended the doubling."""
        clock = self._samples.clock
        seconds = max(clock.left(), _SHARE_FOR_DOUBLING * clock.seconds, _SECONDS_FOR_DOUBLING)
        deadline = monotonic() + seconds
        count = 1  # of the points of each size
        if not self._parameters.is_sequence:
            count = _POINTS_OF_SEVERAL
        elif self.guess.formula.has(sympy.Piecewise, sympy.floor, sympy.Mod):
            count = LONGEST_PERIOD
        size = self._samples.near_size
        is_odd_turn = False  # every other size is odd, so that each remainder comes up
        while self.failure is None and size < limits.TRIED_SIZE:
            reach = clock.reach(size, (deadline - monotonic()) / count)
            if reach < _LEAST_GROWTH * size:
                return "the time ran out"
            later_suspects = [suspect for suspect in suspects if suspect > size]
            size = min(2 * size + is_odd_turn, reach, *later_suspects)
            is_odd_turn = not is_odd_turn
            points = self._late(self._parameters.far(size, count))
            began = monotonic()
            self._try(points)
            clock.record(size, began, len(points))
            for point in filter(self.matches.__contains__, points):
                check_length(self._samples.values[point])
        return self._samples.obstacle or "no larger sizes are tried"

    def _try(self, points: Iterable[Point]) -> None:
        """Compare at the points from which the guess is to hold, as far as the first failure."""
        for point in self._late(points):
            if self.failure is not None:
                return
            if self._is_match(point):
                self.matches[point] = None
            else:
                self.failure = point
                self._samples.counterexamples.add(point)

    def _late(self, points: Iterable[Point]) -> list[Point]:
        return [point for point in points if self._is_from(point, self._least)]

    def _is_from(self, point: Point, least: Collection[int]) -> bool:
        pairs = zip(self._parameters.whole_axes, least, strict=True)
        return all(point[axis] >= bound for axis, bound in pairs)

    def _is_match(self, point: Point) -> bool:
        """Tell whether the two agree. Raise TooLarge if either is past a limit."""
        value = self._samples.value(point)
        try:
            guessed = self.guess.value(dict(zip(self._parameters.symbols, point, strict=True)))
        except Undefined:
            return False
        except LimitError as error:
            raise TooLarge(error.cause) from error
        return guessed == value
