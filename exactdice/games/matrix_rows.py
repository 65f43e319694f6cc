"""A transition matrix from any library, as {from: {to: entry}}. The entries stay as they are.

numpy, scipy, sympy and pandas are told apart by their methods, so that none has to be imported.
"""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from exactdice.arith.inputs import is_number
from exactdice.arith.text import brief
from exactdice.errors import DiceError, warn
from exactdice.games.rule import State, check_hashable
from exactdice.tables import spells_number

NamedRows: TypeAlias = Mapping[State, Mapping[State, object]]
NumberedRow: TypeAlias = Iterable[tuple[int, object]]  # (column, entry)


class NamedMatrix(NamedTuple):
    """The rows of a matrix, and the states of its columns if those have labels of their own."""

    rows: NamedRows
    columns: Sequence[State] | None = None


def named_matrix(matrix: Any, states: Iterable[State] | None, are_counts: bool) -> NamedMatrix:
    """Return the rows of a matrix, under these names or else under its own."""
    names = None
    if states is not None:
        names = _checked_names(states)
    if hasattr(matrix, "columns") and hasattr(matrix, "iloc"):
        if are_counts:
            matrix = _without_margins(matrix)
        return _from_data_frame(matrix, names)
    if hasattr(matrix, "tocsr"):  # one of scipy's formats is a Mapping too
        return NamedMatrix(_with_names(*sparse_rows(matrix), names))
    if isinstance(matrix, Mapping):
        return NamedMatrix(_from_mapping(matrix, names))
    return NamedMatrix(_with_names(*dense_rows(matrix), names))


def _without_margins(frame: Any) -> Any:
    """Drop a last column and a last row that are labelled as totals, and are the others' sums."""
    from exactdice.tables.totals import says_total

    def is_total(label: object, sums: Any, entries: Any) -> bool:
        return says_total(str(label)) and bool((sums == entries).all())

    if min(frame.shape) < 2 or frame.select_dtypes("number").shape != frame.shape:
        return frame
    has_column = is_total(frame.columns[-1], frame.iloc[:, :-1].sum(axis=1), frame.iloc[:, -1])
    has_row = is_total(frame.index[-1], frame.iloc[:-1].sum(axis=0), frame.iloc[-1])
    if frame.columns[-1] == frame.index[-1] and has_column != has_row:
        return frame  # a state that is named total, with one sum by accident
    if has_column:
        frame = frame.iloc[:, :-1]
    if has_row:
        frame = frame.iloc[:-1]
    return frame


def _from_data_frame(frame: Any, names: list[State] | None) -> NamedMatrix:
    """Match the columns to the rows by their labels. Any names then replace those of the rows."""
    from exactdice.tables.labels import match_labels

    labels = frame.index.tolist()
    titles = frame.columns.tolist()
    # Column by column, so that each keeps its type: a float32 must not be widened.
    columns = [frame.iloc[:, place].to_numpy() for place in range(len(titles))]
    if columns and any(entry in titles for entry in columns[0] if _is_name(entry)):
        raise DiceError(
            f"the column {brief(titles[0])} holds states; set_index({brief(titles[0])}) makes "
            "them the labels of the rows"
        )
    are_different = len(set(labels)) == len(labels) and len(set(titles)) == len(titles)
    if names is not None:
        if set(names) == set(labels) and names != labels:
            warn(
                f"states renames the rows {brief(labels)} to {brief(names)}, and does not sort "
                "them; to keep their labels, leave it out"
            )
        if are_different:
            labels, titles, _ = match_labels(labels, titles)
        if are_different and set(labels) == set(titles):
            by_title = dict(zip(titles, columns, strict=True))
            columns = [by_title[label] for label in labels]
        return NamedMatrix(_with_names(*dense_rows(zip(*columns, strict=True)), names))
    if not are_different:
        raise DiceError(
            f"the rows are labelled {brief(labels)} and the columns {brief(titles)}; a state may "
            "have only one of each"
        )
    labels, titles, doubt = match_labels(labels, titles)
    if doubt:
        warn(doubt)
    rows = {}
    for label, entries in zip(labels, zip(*columns, strict=True), strict=False):
        rows[label] = dict(zip(titles, entries, strict=True))
    return NamedMatrix(rows, titles)


def _is_name(entry: object) -> bool:
    return isinstance(entry, str) and not spells_number(entry)


def _checked_names(states: Iterable[State]) -> list[State]:
    if isinstance(states, Mapping) or not isinstance(states, Iterable):
        raise DiceError(f"states must list the names of the rows, got {brief(states)}")
    names = []
    for name in states:
        if hasattr(name, "item"):  # a scalar of numpy
            name = name.item()
        check_hashable(name, "a state is")
        names.append(name)
    if len(set(names)) < len(names):
        raise DiceError(f"states must be different from one another, got {brief(names)}")
    return names


def _from_mapping(matrix: NamedRows, names: list[State] | None) -> NamedRows:
    for state, row in matrix.items():
        if not isinstance(row, Mapping):
            raise DiceError(
                f"row {brief(state)} must map each next state to its chance, got {brief(row)}"
            )
    if names is None:
        return {state: dict(row) for state, row in matrix.items()}
    known = set(names)
    for state, row in matrix.items():
        for name in (state, *row):
            if name not in known:
                raise DiceError(f"row {brief(state)}: the state {brief(name)} is not among states")
    return {state: dict(matrix.get(state, {})) for state in names}


def sparse_rows(matrix: Any) -> tuple[list[NumberedRow], list[int]]:
    """Return the rows of a sparse matrix of scipy, and their widths."""
    compressed = matrix.tocsr(copy=True)
    compressed.sum_duplicates()
    columns = compressed.indices.tolist()
    rows: list[NumberedRow] = []
    for low, high in itertools.pairwise(compressed.indptr.tolist()):
        rows.append(zip(columns[low:high], compressed.data[low:high], strict=True))
    height, width = compressed.shape
    return rows, [width] * height


def dense_rows(matrix: Any) -> tuple[list[NumberedRow], list[int]]:
    """Return the rows of an array or of nested lists, and their widths."""
    listed: Any
    if hasattr(matrix, "rows"):  # those of sympy and mpmath iterate by entries
        listed = matrix.tolist()
    else:
        listed = getattr(matrix, "A", matrix)  # the rows of a numpy.matrix are matrices again
    if isinstance(listed, str) or not isinstance(listed, Iterable):
        raise DiceError(
            f"a matrix is a list of rows or {{from: {{to: chance}}}}, "
            f"got {brief(matrix)}; Game.read reads a file"
        )
    rows: list[NumberedRow] = []
    widths = []
    for place, row in enumerate(listed):
        if isinstance(row, str | Mapping) or not hasattr(row, "__len__"):
            raise DiceError(f"row {place} must be a list of chances, got {brief(row)}")
        rows.append(enumerate(row))
        widths.append(len(row))
    return rows, widths


def _with_names(rows: list[NumberedRow], widths: list[int], names: list[State] | None) -> NamedRows:
    size = len(rows)
    for place, width in enumerate(widths):
        if width != size:
            fault = "ragged"
            if len(set(widths)) == 1:
                fault = "not square"
            raise DiceError(
                f"the matrix is {fault}: row {place} has {width} entries, and there are {size} rows"
            )
    states: Sequence[State] = range(size)
    if names is not None:
        if len(names) != size:
            raise DiceError(f"states has {len(names)} names, but the matrix has {size} rows")
        states = names
    named = {}
    for state, row in zip(states, rows, strict=True):
        entries = {states[j]: entry for j, entry in row if not is_number(entry) or entry != 0}
        if not entries:  # keep one zero, or it would be taken for a state that was given no row
            entries = {state: 0}
        named[state] = entries
    return named
