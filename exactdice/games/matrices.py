"""From a transition matrix to a state space: its states, its moves and its ends.

A state with no row is an end, and one with no column can only be left. A mapping or a list of moves
has no columns: it leaves out the chances that are 0.
"""

import os
from collections.abc import Callable, Iterable
from typing import TypeAlias

from exactdice import limits
from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.chains import END, ROLL, Chain, Entry, ModelBuilder
from exactdice.die import Die
from exactdice.errors import DiceError, warn
from exactdice.games.matrix_rows import NamedMatrix, named_matrix
from exactdice.games.rule import State, Stop
from exactdice.games.state_space import StateSpace
from exactdice.games.transition_rows import row_weights

WeightRows: TypeAlias = dict[State, dict[State, Exact]]

_ON_COUNTS = "if these are counts, counts=True or --counts divides each row by its sum"


def from_matrix(
    matrix: object, states: Iterable[State] | None, start: State, are_counts: bool
) -> StateSpace:
    """Return the states of any kind of matrix."""

    def where(state: State) -> str:
        return f"row {brief(state)}"

    named = named_matrix(matrix, states, are_counts)
    declared_ends = {state for state, row in named.rows.items() if not row}
    weights = _checked_weights(named, start, where, is_file=False, are_counts=are_counts)
    _warn_of_lone_states(named, weights, declared_ends)
    return _started(_state_space(weights), start)


def from_file(
    path: str | os.PathLike[str],
    start: State,
    are_counts: bool,
    sheet: str | None,
    *,
    is_start_used: bool = True,
) -> StateSpace:
    """Return the states of a saved matrix."""
    from exactdice.tables.matrices import read_matrix

    rows, lines, columns = read_matrix(path, sheet, are_counts)

    def where(state: State) -> str:
        if state in lines:
            return f"{os.fspath(path)}: line {lines[state]}: row {brief(state)}"
        return f"{os.fspath(path)}: row {brief(state)}"

    named = NamedMatrix(rows, columns)
    weights = _checked_weights(named, start, where, is_file=True, are_counts=are_counts)
    _warn_of_lone_states(named, weights, set())
    space = _state_space(weights)
    if start is None and not is_start_used:
        return space
    return _started(space, start)


def name_of_file(path: str | os.PathLike[str]) -> str:
    """Return the name of the game in a file."""
    return f"Game.read({os.fspath(path)!r})"


def _checked_weights(
    matrix: NamedMatrix,
    start: State,
    where: Callable[[State], str],
    *,
    is_file: bool,
    are_counts: bool,
) -> WeightRows:
    """Return a row for each state; one with no row gets an empty one. where(state) names a row."""
    if not matrix.rows:
        raise DiceError("the matrix is empty; it needs at least one row")
    limits.FACES.check(len(matrix.rows), "the matrix")
    _check_labels(matrix, start, where)
    weights = row_weights(
        matrix.rows, where, is_file=is_file, are_counts=are_counts, advice_on_counts=_ON_COUNTS
    )
    for state in _states_without_row(matrix):
        weights[state] = {}
    if are_counts:
        _warn_of_totals(weights)
    return weights


def _warn_of_totals(weights: WeightRows) -> None:
    """Doubt a last state that has half of each row, as totals do under any label or none."""
    *others, last = weights
    rows = [row for row in weights.values() if row]
    if len(others) < 2 or len(rows) < 2:
        return
    if all(2 * row.get(last, 0) == sum(row.values()) for row in rows):
        warn(
            f"the count of {brief(last)} is the sum of the others in every row, but it is read as "
            "a state; if it holds totals, remove it"
        )


def _states_without_row(matrix: NamedMatrix) -> list[State]:
    found: dict[State, None] = {}
    for row in matrix.rows.values():
        for target in row:
            if target not in matrix.rows:
                found[target] = None
    return list(found)


def _states_without_column(matrix: NamedMatrix) -> list[State]:
    if matrix.columns is None:
        return []
    columns = set(matrix.columns)
    return [state for state in matrix.rows if state not in columns]


def _check_labels(matrix: NamedMatrix, start: State, where: Callable[[State], str]) -> None:
    """Refuse a row with no column beside a column with no row, unless the game starts there."""
    sources = _states_without_column(matrix)
    if not sources or start in sources:
        return
    if isinstance(start, Die) and any(state in sources for state in start):
        return
    ends = _states_without_row(matrix)
    if ends:
        raise DiceError(
            f"{where(sources[0])} has no column, and there is no row for {_listed(ends)}. If a "
            "label is misspelt, mend it; if the game starts in that row, say so with start= or "
            "--start"
        )


def _warn_of_lone_states(
    matrix: NamedMatrix, weights: WeightRows, declared_ends: set[State]
) -> None:
    """Warn of the states that have no row, or only counts of 0, and of those with no column."""
    ends = [state for state, row in weights.items() if not row and state not in declared_ends]
    if ends:
        warn(
            f"no row starts from {_listed(ends)}, so the game stops there; to be sure of that, "
            "give each a move to itself"
        )
    sources = _states_without_column(matrix)
    if sources:
        warn(
            f"there is no column for {_listed(sources)}, so no move leads there; to be sure of "
            "that, give each a column of zeros"
        )


def _listed(states: list[State]) -> str:
    return brief(states)[1:-1]


def _state_space(weights: WeightRows) -> StateSpace:
    """Return the chain that starts in the first state."""
    names = list(weights)
    nodes = {state: node for node, state in enumerate(names)}
    builder = ModelBuilder()
    for state, row in weights.items():
        if all(nodes[target] == nodes[state] for target in row):
            builder.close_node(END)
            continue
        for target, weight in row.items():
            builder.add_move(nodes[target], builder.weight_id(weight, label=nodes[target]))
        builder.close_node(ROLL)
    model = builder.build()

    states = list(names)
    for end in model.ends:
        if not isinstance(names[end], Stop):
            states[end] = Stop(names[end])
    faces = [names[node] for node in builder.labels]
    end_states = frozenset(names[end] for end in model.ends)
    return StateSpace(Chain(model, [Entry(0)]), states, faces, end_states=end_states)


def _started(space: StateSpace, start: State) -> StateSpace:
    model = space.chain.model
    if start is not None:
        return space.with_chain(Chain(model, space.starting(start).chain.start))
    if model.kinds[0] == END and ROLL in model.kinds:
        warn(
            f"the game starts in its first state, {brief(space.states[0].outcome)}, which cannot "
            f"be left, so it is over at once; start= or --start picks another, such as "
            f"{brief(space.states[model.kinds.index(ROLL)])}"
        )
    return space
