"""Guess which states a family has: a few patterns, each with a domain of whole numbers.

A *mode* is a pattern such as s, (s1, s2) or ("heads", s). A whole number in a state is a variable
of the mode if its range grows with n, and else a label, as any text is. The domain is cut out by
the inequalities a . state + b n + c >= 0 that are tight in every small game.
"""

import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import sympy

from exactdice import limits
from exactdice.arith.types import Expression
from exactdice.formulas.families.inequalities import Conditions, without_redundant
from exactdice.formulas.families.symbolic import NotProved, form_of
from exactdice.games.rule import State

N = sympy.Symbol("n")

_MOST_VARIABLES = 3
_SIZES_APART = 3  # a range that does not grow over so many games is taken to be fixed


class _Tuple(NamedTuple):
    """In a skeleton, a tuple or a named tuple."""

    kind: Any
    members: tuple[Hashable, ...]


class _Number:
    """In a skeleton, the class itself stands for a whole number."""


def taken_apart(state: State) -> tuple[Hashable, list[Any]]:
    """Return the skeleton of a state, and the whole numbers in it, which may be symbols."""
    if form_of(state) is not None:
        return _Number, [state]
    if type(state) is not tuple and not (isinstance(state, tuple) and hasattr(state, "_make")):
        return state, []
    members = []
    numbers = []
    for member in state:
        skeleton, own = taken_apart(member)
        members.append(skeleton)
        numbers += own
    return _Tuple(type(state), tuple(members)), numbers


def _put_together(skeleton: Hashable, numbers: Iterator[Any]) -> State:
    if skeleton is _Number:
        return next(numbers)
    if not isinstance(skeleton, _Tuple):
        return skeleton
    members = tuple(_put_together(member, numbers) for member in skeleton.members)
    if skeleton.kind is tuple:
        return members
    return skeleton.kind._make(members)


@dataclass(frozen=True)
class Mode:
    """A pattern of states. `labels` has each whole number of the skeleton, or None if it varies."""

    skeleton: Hashable
    labels: tuple[int | None, ...]

    @property
    def variables(self) -> tuple[Expression, ...]:
        """The symbols for the numbers that vary."""
        count = self.labels.count(None)
        if count == 1:
            return (sympy.Symbol("s"),)
        return tuple(sympy.Symbol(f"s{number + 1}") for number in range(count))

    def state(self, values: Iterable[Any]) -> State:
        """Return the state in which the variables have these values."""
        remaining = iter(values)
        numbers = []
        for label in self.labels:
            if label is None:
                numbers.append(next(remaining))
            else:
                numbers.append(label)
        return _put_together(self.skeleton, iter(numbers))

    def values_in(self, state: State) -> list[Any] | None:
        """Return the values of the variables in a state; None if it has another mode."""
        skeleton, numbers = taken_apart(state)
        if skeleton != self.skeleton:
            return None
        pairs = list(zip(numbers, self.labels, strict=True))
        if not all(label is None or number == label for number, label in pairs):
            return None
        return [number for number, label in pairs if label is None]


class Place(NamedTuple):
    """A state whose variables are formulas."""

    mode: Mode
    forms: tuple[Expression, ...]

    def substitution(self) -> dict[Expression, Expression]:
        """Return what turns a formula for the mode into the one for this state."""
        return dict(zip(self.mode.variables, self.forms, strict=True))


def states_by_mode(states: Mapping[int, Sequence[State]]) -> dict[Mode, list[tuple[int, ...]]]:
    """Return the points (n, variables) of each mode, from the states of each small game."""
    by_skeleton: dict[Hashable, list[tuple[int, list[int]]]] = defaultdict(list)
    for n, own in states.items():
        for state in own:
            skeleton, numbers = taken_apart(state)
            by_skeleton[skeleton].append((n, numbers))
    points: dict[Mode, list[tuple[int, ...]]] = defaultdict(list)
    for skeleton, found in by_skeleton.items():
        are_labels = _which_are_labels(found, max(states))
        for n, numbers in found:
            labels: list[int | None] = []
            values = []
            for number, is_label in zip(numbers, are_labels, strict=True):
                if is_label:
                    labels.append(number)
                else:
                    labels.append(None)
                    values.append(int(number))
            points[Mode(skeleton, tuple(labels))].append((n, *values))
    if len(points) > limits.MODES or any(len(mode.variables) > _MOST_VARIABLES for mode in points):
        raise NotProved(
            f"the states are not of a few kinds, with up to {_MOST_VARIABLES} whole numbers each"
        )
    return points


def _which_are_labels(found: list[tuple[int, list[int]]], largest: int) -> list[bool]:
    are_labels = []
    for axis in range(len(found[0][1])):
        earlier = {numbers[axis] for n, numbers in found if n <= largest - _SIZES_APART}
        are_labels.append(earlier == {numbers[axis] for _, numbers in found})
    return are_labels


def domain_of(mode: Mode, points: Sequence[tuple[int, ...]], least: int) -> Conditions:
    """Return n >= least, and the tight inequalities that all points of a mode meet."""
    conditions = [N - least]
    reach = 1 + (len(mode.variables) == 2)
    directions = itertools.product(range(reach, -reach - 1, -1), repeat=len(mode.variables))
    for direction in sorted(directions, key=lambda direction: sum(map(abs, direction)))[1:]:
        lowest: dict[int, int] = {}
        for n, *values in points:
            height = sum(a * value for a, value in zip(direction, values, strict=True))
            lowest[n] = min(height, lowest.get(n, height))
        line = _line_under(lowest)
        if line is not None:
            terms = zip(direction, mode.variables, strict=True)
            conditions.append(sympy.Add(*(a * variable for a, variable in terms)) - line)
    return without_redundant(conditions)


def _line_under(heights: Mapping[int, int]) -> Expression | None:
    """Return b n + c, if that is each height of the later half, and no more than any other."""
    last = max(heights)
    if last - 1 not in heights:
        return None
    slope = heights[last] - heights[last - 1]
    gaps = [height - heights[last] - slope * (n - last) for n, height in heights.items()]
    if min(gaps) < 0 or any(gaps[len(gaps) // 2 :]):
        return None
    return slope * (N - last) + heights[last]
