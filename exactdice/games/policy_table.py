"""A policy as a table that people can read: the `thresholds` of its labels, in words or in a grid.

For each shape of name, every coordinate that is a number is tried as the n of the thresholds, and
the one with the fewest rows wins. With only two labels, the thresholds alone say it all. If two
more coordinates vary, they may then fill a grid, whose columns are one of those, m.
"""

import itertools
import math
import numbers
import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from enum import Enum
from typing import Any, NamedTuple, TypeAlias

from exactdice.arith.inputs import rational
from exactdice.arith.text import fraction_text
from exactdice.games.thresholds import (
    Point,
    Run,
    Shape,
    Span,
    by_shape,
    is_on_a_scale,
    lines,
    merged,
    runs,
    varying_axes,
)

_FEW_ROWS = 12  # up to so many are read at a glance, so no table is much shorter
_PAGE = 40  # rows, up to which words beat a grid
_RUNS_IN_A_ROW = 3
_GRID_WIDTH = 66  # characters, beside the names
_PLAIN_WORDS = re.compile(r"[^\W\d][\w-]*( [\w-]+)*")
_WORDS_OF_VALUES = frozenset(["None", "True", "False", "inf", "nan"])  # such strings get quotes

Labels: TypeAlias = Mapping[Point, Hashable]
Rules: TypeAlias = Mapping[Point, tuple[Run, ...]]


class _Letter(NamedTuple):
    """What stands in a point for the coordinate that varies."""

    text: str


_N = _Letter("n")
_M = _Letter("m")


class Block(NamedTuple):
    """Rows of text under their headings."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


class PolicyTable(NamedTuple):
    """The blocks of a table, and the sentences that tell how to read any grid among them."""

    blocks: list[Block]
    legend: list[str]

    @property
    def length(self) -> int:
        """The number of rows."""
        return sum(len(block.rows) for block in self.blocks)

    def is_much_shorter_than(self, rows: int) -> bool:
        """Tell whether it is worth showing in place of so many rows."""
        return rows > _FEW_ROWS and 2 * self.length <= rows


def policy_table(policy: Iterable[tuple[Hashable, Hashable]]) -> PolicyTable:
    """Return the table of these (name, label). The first shape that repays a grid gets one."""
    table = PolicyTable([], [])
    listed = []
    for shape, labels in by_shape(policy):
        axes = varying_axes(labels)
        axis = _best_axis(labels, axes)
        if axis is None:
            listed += _plain_rows(shape, labels)
            continue
        rows = _rows_of_runs(shape, _rules(labels, axes, axis))
        if len(rows) > _PAGE and not table.legend:
            grid = _best_grid(shape, labels, axes, axis)
            if grid is not None and grid.is_much_shorter_than(len(rows)):
                table = grid
                continue
        listed += rows
    if listed or not table.blocks:
        table.blocks.append(Block(["choice", "take"], listed))
    return table


def _rules(labels: Labels, axes: list[int], axis: int) -> Rules:
    """Return the runs along one axis, in boxes of the others."""
    by_line = {point: runs(line) for point, line in lines(labels, axis, _N).items()}
    return merged(by_line, [other for other in reversed(axes) if other != axis])


def _best_axis(labels: Labels, axes: list[int]) -> int | None:
    """Return the axis with the fewest rows, if any saves a row. Of equals, it is the last."""
    best_axis = None
    fewest = len(labels)
    for axis in reversed(axes):
        rules = _rules(labels, axes, axis).values()
        count = sum(math.ceil(len(rule) / _RUNS_IN_A_ROW) for rule in rules)
        if count < fewest:
            best_axis = axis
            fewest = count
    return best_axis


# Rows in words


def _plain_rows(shape: Shape, labels: Labels) -> list[list[str]]:
    return [[_name(shape, point), label_text(labels[point])] for point in _in_order(labels)]


def _rows_of_runs(shape: Shape, rules: Rules) -> list[list[str]]:
    """Return a row for each box, or several if it has many runs."""
    rows = []
    for box in _in_order(rules):
        clauses = list(map(_clause, rules[box]))
        for first in range(0, len(clauses), _RUNS_IN_A_ROW):
            rows.append([_name(shape, box), "; ".join(clauses[first : first + _RUNS_IN_A_ROW])])
    return rows


def _clause(run: Run) -> str:
    label = label_text(run.label)
    if run.low is None and run.high is None:
        return label
    if run.low is None:
        return f"{label} if n <= {name_text(run.high)}"
    if run.high is None:
        return f"{label} if n >= {name_text(run.low)}"
    if run.low == run.high:
        return f"{label} if n = {name_text(run.low)}"
    return f"{label} if {name_text(run.low)} <= n <= {name_text(run.high)}"


# The grid


def _best_grid(shape: Shape, labels: Labels, axes: list[int], axis: int) -> PolicyTable | None:
    """Return the shortest grid of the thresholds along an axis, if it can have one."""
    both = list(dict.fromkeys(labels.values()))
    others = [other for other in reversed(axes) if other != axis]
    if len(both) != 2 or len(others) < 2:
        return None
    by_line = lines(labels, axis, _N)
    first_labels = [line[0][1] for line in by_line.values()]
    usual, other_label = sorted(both, key=first_labels.count, reverse=True)
    cells = {point: _changes(line, usual) for point, line in by_line.items()}
    legend = [
        f"Take {label_text(usual)} while n is below the number in the grid, and "
        f"{label_text(other_label)} from there on.",
        "At each further number the choice changes again. A dash means that it never changes.",
    ]
    grids = [PolicyTable(_grid(shape, cells, others, across), legend) for across in others]
    return min(grids, key=lambda grid: grid.length)


def _changes(line: Iterable[tuple[Any, Hashable]], label: Hashable) -> str:
    """Return the coordinates at which the label changes, on a line that starts with this one."""
    changes = []
    for coordinate, next_label in line:
        if next_label != label:
            changes.append(name_text(coordinate))
        label = next_label
    return ";".join(changes) or "-"


def _grid(shape: Shape, cells: Mapping[Point, str], axes: list[int], across: int) -> list[Block]:
    """Return the cells with one axis across, in blocks that fit on a page. A gap stays blank."""
    columns: dict[Any, dict[Point, str]] = {}
    for point, line in lines(cells, across, _M).items():
        for m, cell in line:
            columns.setdefault(m, {})[point] = cell
    blocks = []
    for group in _side_by_side(columns):
        rows: dict[Point, tuple[str, ...]] = {}
        for point in itertools.chain.from_iterable(columns[m] for m in group):
            if point not in rows:
                rows[point] = tuple(columns[m].get(point, "") for m in group)
        boxes = merged(rows, [other for other in axes if other != across])
        texts = [[_name(shape, box), *boxes[box]] for box in _in_order(boxes)]
        blocks.append(Block(["choice", *map(_heading, group)], texts))
    return blocks


def _side_by_side(columns: Mapping[Any, Mapping[Point, str]]) -> list[list[Any]]:
    """Return the values of m in order, in groups whose columns fit beside each other."""
    groups: list[list[Any]] = []
    room = 0
    for m in sorted(columns):
        width = 2 + max(map(len, [_heading(m), *columns[m].values()]))
        if width > room:
            groups.append([])
            room = _GRID_WIDTH
        groups[-1].append(m)
        room -= width
    return groups


def _heading(m: object) -> str:
    return f"m={name_text(m)}"


# Text. Nothing is shortened, and nothing of the user's can pass for a word of ours.


def _in_order(points: Iterable[Point]) -> list[Point]:
    """Sort points of one shape: numbers by size, and other things as they first come."""
    ranks: dict[object, int] = {}

    def rank(coordinate: Any) -> Any:
        if isinstance(coordinate, Span):
            return coordinate.low
        if is_on_a_scale(coordinate):
            return coordinate
        return ranks.setdefault(coordinate, len(ranks))

    return sorted(points, key=lambda point: tuple(map(rank, point)))


def _name(shape: Shape, point: Point) -> str:
    return _filled(shape, map(name_text, point))


def _filled(shape: Shape, coordinates: Iterator[str]) -> str:
    if isinstance(shape, str):
        return next(coordinates)
    return _in_brackets([_filled(part, coordinates) for part in shape])


def _in_brackets(parts: Sequence[str]) -> str:
    if len(parts) == 1:
        return f"({parts[0]},)"
    return f"({', '.join(parts)})"


def label_text(label: Hashable) -> str:
    """Return a label as text. Plain words need no quotes."""
    if isinstance(label, str) and not isinstance(label, Enum) and _is_plain(label):
        return str(label)
    return name_text(label)


def _is_plain(words: str) -> bool:
    if words in _WORDS_OF_VALUES or "if" in words.split():
        return False
    return _PLAIN_WORDS.fullmatch(words) is not None


def name_text(value: object) -> str:
    """Return a name, or a part of one, with its brackets and quotes."""
    if isinstance(value, _Letter):
        return value.text
    if isinstance(value, Span):
        if value.low == value.high:
            return name_text(value.low)
        return f"{name_text(value.low)} to {name_text(value.high)}"
    if type(value) is tuple:
        return _in_brackets(list(map(name_text, value)))
    if isinstance(value, Enum) and value.name is not None:  # an empty Flag has no name
        return f"{type(value).__name__}.{value.name}"
    if isinstance(value, numbers.Rational) and is_on_a_scale(value):
        return fraction_text(rational(value, "a coordinate"))
    # The repr of numpy's floats and strings has their type.
    if is_on_a_scale(value):
        return str(value)
    if isinstance(value, str):
        return repr(str(value))
    return repr(value)
