"""A function of tuples, in few pieces: its runs along one coordinate, merged along the others.

A name such as ((3, "red"), 7) has a shape, here ((_, _), _), and a point, here (3, "red", 7).
Points of one shape that differ in one number alone lie on a line. Along it, the labels fall into
runs: that is run-length encoding. Lines with equal runs then merge into boxes.

Nothing is lost. A point that exists lies in exactly one box, and in one run of it, which has its
label. Runs and boxes may span points that do not exist, and say nothing of those.
"""

import itertools
import math
import numbers
import operator
from collections.abc import Hashable, Iterable, Mapping
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias, TypeVar

V = TypeVar("V", bound=Hashable)

COORDINATE = "_"  # in a shape, anything that is no tuple

Shape: TypeAlias = "str | tuple[Shape, ...]"
Point: TypeAlias = tuple[Any, ...]


class Span(NamedTuple):
    """The numbers from `low` to `high`, in place of one coordinate. No point has a tuple there."""

    low: Any
    high: Any


class Run(NamedTuple):
    """The label from `low` to `high`. An end is None where the line has no further run."""

    label: Hashable
    low: Any
    high: Any


def by_shape(items: Iterable[tuple[Hashable, V]]) -> list[tuple[Shape, dict[Point, V]]]:
    """Return the value at the point of each name, in tables with their shapes.

    The points of one table have one shape, and have their numbers at the same places.
    """
    shaped: dict[Shape, dict[Point, V]] = {}
    for name, value in items:
        coordinates: list[object] = []
        shape = _flatten(name, coordinates)
        shaped.setdefault(shape, {})[tuple(coordinates)] = value
    tables = []
    for shape, table in shaped.items():
        for part in _by_places_of_numbers(table):
            tables.append((shape, part))
    return tables


def _flatten(name: object, coordinates: list[object]) -> Shape:
    """Append the coordinates of a name, and return its shape."""
    if isinstance(name, tuple):
        return tuple([_flatten(part, coordinates) for part in name])
    coordinates.append(name)
    return COORDINATE


def _by_places_of_numbers(table: dict[Point, V]) -> list[dict[Point, V]]:
    """Part the points of one shape by where they have numbers."""
    mixed_axes = []
    for axis, column in enumerate(zip(*table, strict=True)):
        if set(map(is_on_a_scale, column)) == {True, False}:
            mixed_axes.append(axis)
    if not mixed_axes:
        return [table]
    parts: dict[tuple[bool, ...], dict[Point, V]] = {}
    for point, value in table.items():
        for axis in mixed_axes:
            point = _replaced(point, axis, _among_numbers(point[axis]))
        places = tuple(is_on_a_scale(point[axis]) for axis in mixed_axes)
        parts.setdefault(places, {})[point] = value
    return list(parts.values())


def _among_numbers(coordinate: object) -> object:
    """Return a bool or a Decimal as the number that it equals, since a run would cover that."""
    if isinstance(coordinate, bool):
        return int(coordinate)
    if isinstance(coordinate, Decimal) and coordinate.is_finite():
        return Fraction(coordinate)
    return coordinate


def is_on_a_scale(value: object) -> bool:
    """Tell whether a coordinate is a number, along which there can be thresholds."""
    if type(value) is int:  # the usual case, which is quick to tell
        return True
    if isinstance(value, bool | Enum):
        return False
    if isinstance(value, numbers.Rational):
        return True
    return isinstance(value, numbers.Real) and not math.isnan(value)


def varying_axes(points: Iterable[Point]) -> list[int]:
    """Return the places at which points of one shape have numbers, and not all the same."""
    axes = []
    for axis, column in enumerate(zip(*points, strict=True)):
        if is_on_a_scale(column[0]) and len(set(column)) > 1:
            axes.append(axis)
    return axes


def lines(table: Mapping[Point, V], axis: int, blank: object) -> dict[Point, list[tuple[Any, V]]]:
    """Return the (coordinate, value) on each line, in order. Its point has `blank` on the axis."""
    found: dict[Point, list[tuple[Any, V]]] = {}
    for point, value in table.items():
        found.setdefault(_replaced(point, axis, blank), []).append((point[axis], value))
    for line in found.values():
        line.sort(key=operator.itemgetter(0))
    return found


def _replaced(point: Point, axis: int, coordinate: object) -> Point:
    return *point[:axis], coordinate, *point[axis + 1 :]


def runs(line: Iterable[tuple[Any, Hashable]]) -> tuple[Run, ...]:
    """Return the runs of a line. The outer two are open, so that lines of any length can match."""
    found = []
    for label, entries in itertools.groupby(line, operator.itemgetter(1)):
        coordinates = [coordinate for coordinate, _ in entries]
        found.append(Run(label, coordinates[0], coordinates[-1]))
    found[0] = found[0]._replace(low=None)
    found[-1] = found[-1]._replace(high=None)
    return tuple(found)


def merged(table: Mapping[Point, V], axes: Iterable[int]) -> Mapping[Point, V]:
    """Return the table with neighbours of equal value as one, along each of the axes in turn.

    Two points are neighbours only if no point of the whole table has a coordinate between theirs.
    So a span covers nothing but what it was made of.
    """
    for axis in axes:
        ordered = sorted({point[axis] for point in table})
        following = dict(itertools.pairwise(ordered))
        boxes = {}
        for point, line in lines(table, axis, None).items():
            spans: list[tuple[Span, V]] = []
            for coordinate, value in line:
                low = coordinate
                if spans and spans[-1][1] == value and following[spans[-1][0].high] == coordinate:
                    last_span, _ = spans.pop()
                    low = last_span.low
                spans.append((Span(low, coordinate), value))
            for span, value in spans:
                boxes[_replaced(point, axis, span)] = value
        table = boxes
    return table
