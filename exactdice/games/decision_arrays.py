"""From a Markov decision process in arrays to a model, as pymdptoolbox lays the arrays out.

A state is a choice among its actions, and each action is a roll for the next state. With a horizon,
all of that stands once for each number of steps that are left.
"""

import math
from collections.abc import Collection, Hashable, Mapping, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import is_sympy
from exactdice.arith.inputs import infinity, is_number, rational, whole
from exactdice.arith.progress import progress
from exactdice.arith.text import brief
from exactdice.chains import END, FIRST, PLAIN, ROLL, Effect, Entry, Model, ModelBuilder
from exactdice.die import Die, weights
from exactdice.errors import DiceError, warn
from exactdice.games.matrix_rows import dense_rows, sparse_rows
from exactdice.games.rule import State, Stop
from exactdice.games.transition_rows import row_weights

_REWARD_SHAPES = "R[from], R[from][action] or R[action][from][to]"
_STATES = limits.Limit(limits.STATES, "states")
_MOVES = limits.Limit(limits.STATES * limits.MOVES_PER_STATE, "moves")


class ArrayModel(NamedTuple):
    """A model, with the name of each node, and the action or next state of each weight id."""

    model: Model
    start: list[Entry]
    states: list[State]
    faces: list[int]


class _Action(NamedTuple):
    """An action in one state."""

    number: int
    gain: mpq
    weights: Mapping[int, int]  # of the next states
    later_gains: Mapping[int, mpq]  # by the next state; it may be empty

    @property
    def roll(self) -> Hashable:
        """What follows the action. Where two share that, their tie needs no arithmetic."""
        return frozenset(self.weights.items()), frozenset(self.later_gains.items())


class _Layer(NamedTuple):
    """The choices and rolls of one step."""

    options: list[list[tuple[_Action, int]]]  # of each state, with the place of its roll
    rolls: list[_Action]  # for each, the first action that makes it
    names: list[tuple[int, int]]  # of the rolls: the state, and that action


def model_of_arrays(
    transitions: Any,
    rewards: Any,
    start: object,
    horizon: int | None,
    *,
    minimize: bool,
    is_discounted: bool,
) -> ArrayModel:
    """Return the model. If it is discounted, an action earns its mean reward before its roll."""
    matrices = _matrices(transitions, "P")
    size = len(matrices[0])
    table = _RewardTable(rewards, len(matrices), size, minimize=minimize)
    rows = {}
    for state in range(size):
        for number, matrix in enumerate(matrices):
            if not table.forbids_all(number, state, matrix[state]):
                rows[number, state] = _not_empty(matrix[state], number, state, table.forbidden)
    actions: list[list[_Action]] = [[] for _ in range(size)]
    for (number, state), row in row_weights(rows, _row_name, matrix_of=itemgetter(0)).items():
        if any(map(is_sympy, row.values())):
            raise DiceError(f"{_row_name((number, state))} has symbols; best play needs numbers")
        if any(table.forbids(number, state, target) for target in row):
            continue
        whole_row = {target: int(weight) for target, weight in row.items()}
        unpaid = _Action(number, mpq(0), whole_row, {})
        actions[state].append(table.with_rewards(unpaid, state, is_discounted=is_discounted))
    if not all(actions):
        raise DiceError(
            f"the state {actions.index([])} has no allowed action, since each has the reward "
            f"{table.forbidden}; to end there, give it an action that stays and earns 0"
        )
    table.warn_of_long_floats()
    return _model(_layer(actions), _start_weights(start, size), horizon)


def _row_name(key: tuple[int, int]) -> str:
    action, state = key
    return f"P[{action}][{state}]"


def _not_empty(
    row: dict[int, object], action: int, state: int, forbidden: float
) -> dict[int, object]:
    if not row:
        raise DiceError(
            f"{_row_name((action, state))} adds up to 0, not 1; if the action is not allowed "
            f"there, give it the reward {forbidden}"
        )
    return row


# The arrays


def _is_array(value: object) -> bool:
    """Tell whether the value has entries in an order, and gives them as often as it is read."""
    if hasattr(value, "columns"):  # a DataFrame would give its labels
        raise DiceError("the states and actions count from 0, so pass a DataFrame's to_numpy()")
    return isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) > 0


def _rows(matrix: Any, name: str) -> tuple[list[dict[int, object]], set[int]]:
    """Return the entries of a matrix that are not 0, and the widths of its rows."""
    refusal = DiceError(f"{name} must be a matrix, got {brief(matrix)}")
    if not _is_array(matrix):
        raise refusal
    try:
        if hasattr(matrix, "tocsr"):
            numbered, widths = sparse_rows(matrix)
        else:
            numbered, widths = dense_rows(matrix)
    except DiceError:
        raise refusal from None
    rows = []
    for row in numbered:
        rows.append({place: entry for place, entry in row if not is_number(entry) or entry != 0})
    return rows, set(widths)


def _matrices(arrays: Any, name: str) -> list[list[dict[int, object]]]:
    """Return the rows of a square matrix for each action."""
    shape = f"{name}[action][from][to]"
    if not _is_array(arrays) or getattr(arrays, "ndim", 3) == 2:
        raise DiceError(
            f"{name} must list a matrix for each action, as {shape}; got {_shape(arrays)}"
        )
    matrices: list[list[dict[int, object]]] = []
    for action, matrix in enumerate(arrays):
        rows, widths = _rows(matrix, f"in {shape}, {name}[{action}]")
        if widths != {len(rows)}:
            raise DiceError(
                f"{name}[{action}] has {len(rows)} rows of {brief(sorted(widths))[1:-1] or 0} "
                f"entries, but {shape} needs a square matrix for each action"
            )
        if matrices and len(rows) != len(matrices[0]):
            raise DiceError(
                f"{name}[{action}] has {len(rows)} states, but {name}[0] has {len(matrices[0])}"
            )
        matrices.append(rows)
    if not matrices:
        raise DiceError(f"{name} is empty; it needs a matrix for each action")
    return matrices


def _shape(value: object) -> str:
    if hasattr(value, "shape"):
        return f"the shape {value.shape}"
    return brief(value)


def _dimensions(array: Any) -> int:
    """Return how deeply the first entry is nested."""
    if not _is_array(array):
        return 0
    if hasattr(array, "dtype") and not array.dtype.hasobject:
        return int(array.ndim)
    return 1 + _dimensions(next(iter(array), None))


class _RewardTable:
    """The rewards, in any of their three shapes."""

    def __init__(self, rewards: Any, actions: int, size: int, *, minimize: bool) -> None:
        self.forbidden = -math.inf
        if minimize:
            self.forbidden = math.inf
        self._long_floats: list[str] = []
        self._by_move: list[list[dict[int, object]]] = []
        self._by_action: list[dict[int, object]] = []
        dimensions = _dimensions(rewards)
        if dimensions == 3:
            self._by_move = _matrices(rewards, "R")
            found = [len(self._by_move), len(self._by_move[0])]
            needed = [actions, size]
        elif dimensions == 2:
            self._by_action, widths = _rows(rewards, "R")
            found = [len(self._by_action), *sorted(widths)]
            needed = [size, actions]
        elif dimensions == 1 and not hasattr(rewards, "tocsr"):
            self._by_action = [dict.fromkeys(range(actions), entry) for entry in rewards]
            found = [len(self._by_action)]
            needed = [size]
        else:
            raise DiceError(
                f"R must be {_REWARD_SHAPES}, in lists or an array; got {_shape(rewards)}"
            )
        if found != needed:
            raise DiceError(
                f"P has {actions} actions and {size} states, but R has the lengths "
                f"{brief(found)[1:-1]}; it must be {_REWARD_SHAPES}"
            )

    def forbids(self, action: int, state: int, target: int) -> bool:
        """Tell whether a move has the reward that rules its action out."""
        if self._by_move:
            return infinity(self._by_move[action][state].get(target, 0)) == self.forbidden
        return infinity(self._by_action[state].get(action, 0)) == self.forbidden

    def forbids_all(self, action: int, state: int, targets: Collection[int]) -> bool:
        """Tell whether all these moves have it, or any if there are none. Their row is not read."""
        if not self._by_move:
            return self.forbids(action, state, state)
        if targets:
            return all(self.forbids(action, state, target) for target in targets)
        return any(self.forbids(action, state, target) for target in self._by_move[action][state])

    def with_rewards(self, action: _Action, state: int, *, is_discounted: bool) -> _Action:
        """Return the action with what it earns."""
        if not self._by_move:
            entry = self._by_action[state].get(action.number, 0)
            name = f"the reward of the action {action.number} in the state {state}"
            return action._replace(gain=self._exact(entry, name))
        row = self._by_move[action.number][state]
        gains = {}
        for target in action.weights:
            gains[target] = self._exact(
                row.get(target, 0), f"R[{action.number}][{state}][{target}]"
            )
        if not is_discounted:
            return action._replace(later_gains=gains)
        weighted = sum((weight * gains[to] for to, weight in action.weights.items()), mpq(0))
        return action._replace(gain=weighted / sum(action.weights.values()))

    def _exact(self, entry: object, name: str) -> mpq:
        if infinity(entry) is not None:
            raise DiceError(
                f"{name} is {entry}; only {self.forbidden} may stand there, for an action that is "
                "not allowed"
            )
        try:
            return rational(entry, name)
        except DiceError:
            if not is_number(entry):
                raise
        self._long_floats.append(f"{name} is the float {entry}")
        return rational(str(entry), name)

    def warn_of_long_floats(self) -> None:
        """Warn once if rewards were floats that are probably rounded."""
        if self._long_floats:
            warn(
                f"{self._long_floats[0]}, which is probably rounded. Such rewards "
                f"({len(self._long_floats):,} in all) count as they print, and a tie between them "
                'may be lost; text such as "1/3" is exact'
            )


def _start_weights(start: Any, size: int) -> Mapping[int, Any]:
    if isinstance(start, Mapping):
        die: Die = Die(start)
    elif _is_array(start):
        raise DiceError(
            f"start is a state, or a mapping from state to weight such as {{0: 0.5, 1: 0.5}}; got "
            f"{brief(start)}"
        )
    else:
        die = Die([start])
    die = die.map(lambda state: whole(state, "the start"))
    if max(die) >= size:
        raise DiceError(f"the start is {brief(max(die))}, but the states are 0 to {size - 1}")
    return weights(die)


# The model


def _layer(actions: Sequence[Sequence[_Action]]) -> _Layer:
    layer = _Layer([], [], [])
    for state, own in enumerate(actions):
        places: dict[Hashable, int] = {}
        options = []
        for action in own:
            place = places.setdefault(action.roll, len(layer.rolls))
            if place == len(layer.rolls):
                layer.rolls.append(action)
                layer.names.append((state, action.number))
            options.append((action, place))
        layer.options.append(options)
    return layer


def _model(layer: _Layer, start: Mapping[int, Any], horizon: int | None) -> ArrayModel:
    """A layer has a choice for each state, and then the rolls. The most steps are left first."""
    size = len(layer.options)
    width = size + len(layer.rolls)
    builder = ModelBuilder()
    names: list[State] = []
    if horizon is None:
        _add_layer(builder, layer, 0, next_first=0)
        names += [*range(size), *layer.names]
    else:
        advice = "choose a shorter horizon, or a discount without one"
        _STATES.check(horizon * len(layer.rolls), "the process with its horizon", advice)
        moves = sum(len(roll.weights) for roll in layer.rolls)
        _MOVES.check(horizon * moves, "the process with its horizon", advice)
        for left in progress(range(horizon, 0, -1), "laying out the steps", horizon):
            _add_layer(builder, layer, len(names), next_first=len(names) + width)
            names += [(left, state) for state in range(size)]
            names += [(left, *name) for name in layer.names]
        for _ in range(size):
            builder.close_node(END)
            names.append(Stop())
    entries = [Entry(state, weight) for state, weight in start.items()]
    return ArrayModel(builder.build(), entries, names, builder.labels)


def _add_layer(builder: ModelBuilder, layer: _Layer, first: int, *, next_first: int) -> None:
    """Add a layer from the node `first` on. A roll leads to the state t at next_first + t."""
    first_roll = first + len(layer.options)
    for options in layer.options:
        for action, place in options:
            weight_id = builder.weight_id(1, label=action.number)
            builder.add_move(first_roll + place, weight_id, builder.effect_id(_effect(action.gain)))
        builder.close_node(FIRST)
    for roll in layer.rolls:
        for target, weight in roll.weights.items():
            effect_id = 0
            if roll.later_gains:
                effect_id = builder.effect_id(_effect(roll.later_gains[target]))
            builder.add_move(
                next_first + target, builder.weight_id(weight, label=target), effect_id
            )
        builder.close_node(ROLL)


def _effect(gain: mpq) -> Effect:
    if gain == 0:
        return PLAIN
    return Effect(gain)
