"""A transition matrix from any library, as {from: {to: entry}}. The entries stay as they are.

numpy, scipy, sympy and pandas are told apart by their methods, so that none has to be imported.
"""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from exactdice.arith.inputs import is_number
from exactdice.arith.text import brief
from exactdice.errors import DiceError
from exactdice.games.rule import State, check_hashable

NamedRows: TypeAlias = Mapping[State, Mapping[State, object]]
NumberedRow: TypeAlias = Iterable[tuple[int, object]]  # (column, entry)


def named_rows(matrix: Any, states: Iterable[State] | None) -> NamedRows:
    """Return the rows of a matrix, under these names or else under its own."""
    names = None
    if states is not None:
        names = _checked_names(states)
    if hasattr(matrix, "columns") and hasattr(matrix, "to_dict"):  # a DataFrame iterates by columns
        if names is None:
            matrix = matrix.to_dict("index")
        else:
            matrix = matrix.to_numpy()
    if hasattr(matrix, "tocsr"):  # one of scipy's formats is a Mapping too
        return _with_names(*sparse_rows(matrix), names)
    if isinstance(matrix, Mapping):
        return _from_mapping(matrix, names)
    return _with_names(*dense_rows(matrix), names)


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
