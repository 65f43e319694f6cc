"""From a transition matrix to a state space: its states, its moves and its ends."""

import os
from collections.abc import Callable, Iterable

from exactdice import limits
from exactdice.arith.text import brief
from exactdice.chains import END, ROLL, Chain, Entry, ModelBuilder
from exactdice.errors import DiceError, warn
from exactdice.games.matrix_rows import NamedRows, named_rows
from exactdice.games.rule import State, Stop
from exactdice.games.state_space import StateSpace
from exactdice.games.transition_rows import row_weights
from exactdice.tables import read_matrix


def from_matrix(matrix: object, states: Iterable[State] | None, start: State) -> StateSpace:
    """Return the states of any kind of matrix."""

    def where(state: State) -> str:
        return f"row {brief(state)}"

    return _state_space(named_rows(matrix, states), start, where, is_file=False)


def from_file(path: str | os.PathLike[str], start: State) -> StateSpace:
    """Return the states of a saved matrix."""
    rows, lines = read_matrix(path)

    def where(state: State) -> str:
        return f"{os.fspath(path)}: line {lines[state]}: row {brief(state)}"

    return _state_space(rows, start, where, is_file=True)


def _state_space(
    rows: NamedRows, start: State, where: Callable[[State], str], *, is_file: bool
) -> StateSpace:
    """where(state) names a row in a message."""
    if not rows:
        raise DiceError("the matrix is empty; it needs at least one row")
    limits.FACES.check(len(rows), "the matrix")
    weights = row_weights(rows, where, is_file=is_file)
    names = [*rows, *_states_without_rows(rows)]
    nodes = {state: node for node, state in enumerate(names)}
    builder = ModelBuilder()
    for state in names:
        moves = []
        if state in rows:
            for target, weight in weights[state].items():
                moves.append((nodes[target], weight))
        if all(target == nodes[state] for target, _ in moves):
            builder.close_node(END)
            continue
        for target, weight in moves:
            builder.add_move(target, builder.weight_id(weight, label=target))
        builder.close_node(ROLL)
    model = builder.build()

    states = list(names)
    for end in model.ends:
        if not isinstance(names[end], Stop):
            states[end] = Stop(names[end])
    faces = [names[node] for node in builder.labels]
    end_states = frozenset(names[end] for end in model.ends)
    space = StateSpace(Chain(model, [Entry(0)]), states, faces, end_states=end_states)
    if start is not None:
        return space.with_chain(Chain(model, space.starting(start).chain.start))
    if model.kinds[0] == END and ROLL in model.kinds:
        warn(
            f"the game starts in its first state, {brief(names[0])}, which cannot be left, so it "
            f"is over at once; start= or --start picks another, such as "
            f"{brief(names[model.kinds.index(ROLL)])}"
        )
    return space


def _states_without_rows(rows: NamedRows) -> list[State]:
    """Return the states that only stand as targets, with a warning."""
    found: dict[State, None] = {}
    for row in rows.values():
        for target in row:
            if target not in rows:
                found[target] = None
    states = list(found)
    if states:
        warn(
            f"no row starts from {brief(states)[1:-1]}, so the game stops "
            "there; to be sure of that, give each a move to itself"
        )
    return states
