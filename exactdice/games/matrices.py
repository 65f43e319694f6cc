"""From a transition matrix to a state space: exact entries, rows that add up to 1, and the ends.

People write 0.333 or 0.3333333333333333 for a third. A row of long floats is read as the short
fractions next to them, if those add up to exactly 1. A row that misses 1 by up to 1% is rescaled,
with a warning. Any other is refused.
"""

import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import alike, fraction, is_sympy, public
from exactdice.arith.inputs import amount, infinity, is_number
from exactdice.arith.text import brief
from exactdice.arith.types import Exact, Expression
from exactdice.chains import END, ROLL, Chain, Entry, ModelBuilder
from exactdice.die import Die, weights
from exactdice.errors import DiceError, warn
from exactdice.games.matrix_rows import NamedRows, named_rows
from exactdice.games.rule import State, Stop
from exactdice.games.state_space import StateSpace
from exactdice.reals import Real, readable
from exactdice.tables import read_matrix

_LONG = 10**12  # a longer denominator in a file comes from a float


class _ExactRow(NamedTuple):
    chances: list[mpq | Expression]
    total: mpq | Expression
    weights: Mapping[int, Exact]  # by the place in the row, without the zeros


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
    exact_rows = _exact_rows(rows, where, is_file)
    _check_sums(rows, exact_rows, where)
    names = [*rows, *_states_without_rows(rows)]
    nodes = {state: node for node, state in enumerate(names)}
    builder = ModelBuilder()
    for state in names:
        moves = []
        if state in rows:
            targets = list(rows[state])
            for place, weight in exact_rows[state].weights.items():
                moves.append((nodes[targets[place]], weight))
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


# Exact entries


def _exact_rows(
    rows: NamedRows, where: Callable[[State], str], is_file: bool
) -> dict[State, _ExactRow]:
    """Read each row. Large matrices repeat a few rows of entries, and those are read once."""
    known: dict[tuple[Hashable, ...], _ExactRow] = {}
    exact_rows = {}
    for state, row in rows.items():
        key = tuple(map(_key_of, row.values()))
        if key not in known:
            known[key] = _exact_row(_chances(row, where(state), is_file))
        exact_rows[state] = known[key]
    return exact_rows


def _key_of(entry: object) -> Hashable:
    if is_number(entry) or isinstance(entry, str) or is_sympy(entry):
        return type(entry), entry
    return object()  # which equals nothing else


def _exact_row(chances: list[mpq | Expression]) -> _ExactRow:
    if not chances:  # a state that was given no moves is an end
        return _ExactRow([], mpq(1), {})
    total = _sum(chances)
    if is_sympy(total):
        total = amount(public(total), "a sum")
    if total == 0:
        return _ExactRow(chances, total, {})
    return _ExactRow(chances, total, weights(Die(dict(enumerate(chances)))))


def _sum(chances: Iterable[Exact]) -> mpq | Expression:
    total, *others = alike(0, *chances)
    for chance in others:
        total += chance
    return total


def _chances(row: Mapping[State, Any], where: str, is_file: bool) -> list[mpq | Expression]:
    """Return the entries of a row exactly."""
    as_written: list[mpq | Expression] = []
    shortened: list[mpq | Expression] = []  # it lacks the long floats that are near no fraction
    refusal = None  # of the first float that is too long to be taken as it prints
    for target, entry in row.items():
        name = f"{where}: the chance of {brief(target)}"
        try:
            chance = amount(entry, name)
            is_long = is_file and chance.denominator > _LONG
        except DiceError as error:
            if not is_number(entry) or infinity(entry) is not None:
                raise
            chance = mpq(float(entry))
            is_long = True
            if refusal is None:
                refusal = error
        if _is_negative(chance):
            raise DiceError(f"{name} cannot be negative, got {brief(entry)}")
        as_written.append(chance)
        short: mpq | Expression | None = chance
        if is_long:
            short = _short_fraction_near(entry)
        if short is not None:
            shortened.append(short)
    if len(shortened) == len(row) and _sum(shortened) == 1:
        return shortened
    if refusal is not None and _is_near_one(_sum(as_written)):
        raise DiceError(f"{refusal}. No short fractions next to this row's floats add up to 1")
    return as_written


def _is_negative(chance: mpq | Expression) -> bool:
    if isinstance(chance, mpq):
        return chance < 0
    return bool(chance.is_negative)


def _short_fraction_near(entry: Any) -> mpq | None:
    """Return the short fraction that a long float is next to, if there is one."""
    largest_denominator = 10**6
    tolerance = 1e-15
    if getattr(entry, "itemsize", 8) < 8:  # a narrow float of numpy
        largest_denominator = 1000
        tolerance = 2**-23
    if isinstance(entry, mpq):
        exact = fraction(entry)
    else:
        exact = Fraction(float(entry))
    short = exact.limit_denominator(largest_denominator)
    if short > 0 and abs(exact - short) <= tolerance:
        return mpq(short)
    return None


# The sums of the rows


def _is_near_one(total: mpq | Expression) -> bool:
    return isinstance(total, mpq) and abs(total - 1) * 100 <= 1


def _check_sums(
    rows: NamedRows, exact_rows: Mapping[State, _ExactRow], where: Callable[[State], str]
) -> None:
    rescaled = []
    for state, (_, total, _) in exact_rows.items():
        if total == 1:
            continue
        if not isinstance(total, mpq):
            raise DiceError(f"{where(state)} adds up to {total}, not 1")
        if not _is_near_one(total):
            message = f"{where(state)} adds up to {_shown(total)}, not 1"
            if _columns_add_up(rows, exact_rows):
                message += "; the columns do, so transpose it: row i holds the chances from state i"
            if abs(total - 100) <= 1:
                message += "; if these are percentages, give them % signs"
            raise DiceError(message)
        rescaled.append((state, total))
    if rescaled:
        state, total = rescaled[0]
        message = f"{where(state)} adds up to {_shown(total)}, not 1, and is rescaled"
        if len(rescaled) > 1:
            message += f", as are {len(rescaled) - 1:,} more rows"
        warn(f"{message}; fractions such as 1/3 are exact")


def _columns_add_up(rows: NamedRows, exact_rows: Mapping[State, _ExactRow]) -> bool:
    columns: dict[State, list[Exact]] = {state: [] for state in rows}
    for state, row in rows.items():
        for target, chance in zip(row, exact_rows[state].chances, strict=True):
            columns.setdefault(target, []).append(chance)
    return all(_is_near_one(_sum(column)) for column in columns.values())


def _shown(total: mpq) -> str:
    decimal = readable(Real(total), 6)
    if 1 < total.denominator < 10**6:
        return f"{brief(total)} ({decimal})"
    return decimal
