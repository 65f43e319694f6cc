"""A transition matrix as a board."""

import itertools
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import alike, fraction, is_sympy, public
from exactdice.arith.inputs import amount, infinity, is_number
from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.chains import END, ROLL, Chain, Entry, ModelBuilder
from exactdice.die import Die, weights
from exactdice.errors import DiceError, warn
from exactdice.games.rule import State, Stop, check_hashable
from exactdice.games.state_space import StateSpace
from exactdice.reals import Real, readable
from exactdice.tables import read_matrix

Rows: TypeAlias = dict[State, dict[State, Any]]

_LONG = 10**12  # a longer denominator in a file comes from a float


def from_matrix(given: Any, states: Iterable[State] | None, start: State) -> StateSpace:
    """Return the board of any kind of matrix."""
    if states is not None and (isinstance(states, Mapping) or not isinstance(states, Iterable)):
        raise DiceError(f"states must list the names of the rows, got {brief(states)}")
    names = None if states is None else [getattr(x, "item", lambda x=x: x)() for x in states]
    for name in names or ():
        check_hashable(name, "a state is")
    if names is not None and len(set(names)) < len(names):
        raise DiceError(f"states must be different from one another, got {brief(names)}")
    if hasattr(given, "columns") and hasattr(given, "to_dict"):  # a DataFrame iterates by columns
        given = given.to_dict("index") if names is None else given.to_numpy()
    rows = (
        _from_mapping(given, names)
        if isinstance(given, Mapping) and not hasattr(given, "tocsr")
        else _from_rows(given, names)
    )
    return _board(rows, start, lambda state: f"row {brief(state)}", from_file=False)


def from_file(path: str | os.PathLike[str], start: State) -> StateSpace:
    """Return the board of a saved matrix."""
    rows, lines = read_matrix(path)
    return _board(
        rows, start, lambda x: f"{os.fspath(path)}: line {lines[x]}: row {brief(x)}", from_file=True
    )


def _from_mapping(given: Mapping[State, Any], names: list[State] | None) -> Rows:
    for state, row in given.items():
        if not isinstance(row, Mapping):
            raise DiceError(
                f"row {brief(state)} must map each next state to its chance, got {brief(row)}"
            )
    if names is None:
        return {state: dict(row) for state, row in given.items()}
    known = set(names)
    for state, row in given.items():
        if unknown := [x for x in (state, *row) if x not in known]:
            raise DiceError(
                f"row {brief(state)}: the state {brief(unknown[0])} is not among states"
            )
    return {state: dict(given.get(state, {})) for state in names}


def _from_rows(given: Any, names: list[State] | None) -> Rows:
    table: list[Iterable[tuple[int, Any]]]
    if hasattr(given, "tocsr"):
        sparse = given.tocsr(copy=True)
        sparse.sum_duplicates()
        widths = [sparse.shape[1]] * sparse.shape[0]
        ends, columns = sparse.indptr.tolist(), sparse.indices.tolist()
        table = [
            zip(columns[a:b], sparse.data[a:b], strict=True) for a, b in itertools.pairwise(ends)
        ]
    else:
        listed = (
            given.tolist()
            if is_sympy(given) or hasattr(given, "rows")
            else getattr(given, "A", given)
        )
        if isinstance(listed, str) or not isinstance(listed, Iterable):
            raise DiceError(
                f"a matrix is a list of rows or {{from: {{to: chance}}}}, "
                f"got {brief(given)}; Game.read reads a file"
            )
        listed = list(listed)
        for place, row in enumerate(listed):
            if isinstance(row, str | Mapping) or not hasattr(row, "__len__"):
                raise DiceError(f"row {place} must be a list of chances, got {brief(row)}")
        widths, table = list(map(len, listed)), list(map(enumerate, listed))
    size = len(table)
    if odd := [place for place, width in enumerate(widths) if width != size]:
        kind = "not square" if len(set(widths)) == 1 else "ragged"
        raise DiceError(
            f"the matrix is {kind}: row {odd[0]} has "
            f"{widths[odd[0]]} entries, and there are {size} rows"
        )
    if names is not None and len(names) != size:
        raise DiceError(f"states has {len(names)} names, but the matrix has {size} rows")
    states: Sequence[State] = range(size) if names is None else names
    # A row of zeros keeps one, so that it is not taken for a state that was given no row.
    return {
        state: {states[j]: x for j, x in row if not is_number(x) or x != 0} or {state: 0}
        for state, row in zip(states, table, strict=True)
    }


def _near(value: Any) -> mpq | None:
    """Return the short fraction that a long float is next to, if there is one."""
    is_narrow = getattr(value, "itemsize", 8) < 8
    exact = fraction(value) if isinstance(value, mpq) else Fraction(float(value))
    short = exact.limit_denominator(1000 if is_narrow else 10**6)
    return (
        mpq(short) if short > 0 and abs(exact - short) <= (2**-23 if is_narrow else 1e-15) else None
    )


def _chances(row: Mapping[State, Any], place: str, from_file: bool) -> list[Exact]:
    """Return the entries exactly.

    Long floats are read as short fractions if they then add up to 1.
    """
    exact, short, refusal = [], [], None
    for target, value in row.items():
        name = f"{place}: the chance of {brief(target)}"
        try:
            exact.append(amount(value, name))
            is_long = from_file and exact[-1].denominator > _LONG
        except DiceError as error:
            if not is_number(value) or infinity(value) is not None:
                raise
            exact.append(mpq(float(value)))
            is_long, refusal = True, refusal or error
        if exact[-1].is_negative if is_sympy(exact[-1]) else exact[-1] < 0:
            raise DiceError(f"{name} cannot be negative, got {brief(value)}")
        short.append(_near(value) if is_long else exact[-1])
    if None not in short and sum(alike(*short)) == 1:
        return short
    if refusal and not any(map(is_sympy, exact)) and abs(sum(exact) - 1) * 100 <= 1:
        raise DiceError(f"{refusal}. No short fractions next to this row's floats add up to 1")
    return exact


def _shown(total: mpq) -> str:
    decimal = readable(Real(total), 6)
    return f"{brief(total)} ({decimal})" if 1 < total.denominator < 10**6 else decimal


def _board(
    rows: Rows, start: State, place: Callable[[State], str], *, from_file: bool
) -> StateSpace:
    if not rows:
        raise DiceError("the matrix is empty; it needs at least one row")
    limits.FACES.check(len(rows), "the matrix")
    known: dict[tuple[Any, ...], tuple[list[Exact], Exact, Mapping[int, Exact]]] = {}
    read = {}
    for state, row in rows.items():
        key = tuple(
            (type(x), x) if is_number(x) or isinstance(x, str) or is_sympy(x) else object()
            for x in row.values()
        )
        if key not in known:
            chances = _chances(row, place(state), from_file)
            total = sum(alike(0, *chances)) if row else 1
            total = amount(public(total), "a sum") if is_sympy(total) else total
            known[key] = (
                chances,
                total,
                weights(Die(dict(enumerate(chances)))) if row and total != 0 else {},
            )
        read[state] = known[key]
    _check_sums(rows, read, place)
    moves = {
        x: [(t, read[x][2][k]) for k, t in enumerate(row) if k in read[x][2]]
        for x, row in rows.items()
    }
    if bare := list(dict.fromkeys(t for row in rows.values() for t in row if t not in rows)):
        warn(
            f"no row starts from {brief(bare)[1:-1]}, so the game stops "
            "there; to be sure of that, give each a move to itself"
        )
    names = [*rows, *bare]
    nodes = {state: node for node, state in enumerate(names)}
    builder = ModelBuilder()
    for state in names:
        if any(target != state for target, _ in moves.get(state, ())):
            for target, weight in moves[state]:
                builder.add_move(nodes[target], builder.weight_id(weight, label=nodes[target]))
            builder.close_node(ROLL)
        else:
            builder.close_node(END)
    model = builder.build()
    if start is None and model.kinds[0] == END and ROLL in model.kinds:
        warn(
            f"the game starts in its first state, {brief(names[0])}, which cannot be left, so it "
            f"is over at once; start= or --start picks another, such as "
            f"{brief(names[model.kinds.index(ROLL)])}"
        )
    states = [
        x if kind == ROLL or isinstance(x, Stop) else Stop(x)
        for x, kind in zip(names, model.kinds, strict=True)
    ]
    faces = [names[node] for node in builder.labels]
    end_states = frozenset(names[end] for end in model.ends)
    board = StateSpace(Chain(model, [Entry(0)]), states, faces, end_states=end_states)
    return (
        board
        if start is None
        else board.with_chain(Chain(model, board.starting(start).chain.start))
    )


def _check_sums(
    rows: Rows, read: Mapping[State, tuple[list[Exact], Exact, Any]], place: Callable[[State], str]
) -> None:
    missing = [(state, total) for state, (_, total, _) in read.items() if total != 1]
    for state, total in missing:
        if is_sympy(total):
            raise DiceError(f"{place(state)} adds up to {total}, not 1")
        if abs(total - 1) * 100 > 1:
            columns: dict[State, Exact] = dict.fromkeys(rows, 0)
            for source, row in rows.items():
                for target, chance in zip(row, read[source][0], strict=True):
                    columns[target] = sum(alike(columns.get(target, 0), chance))
            is_turned = all(not is_sympy(x) and abs(x - 1) * 100 <= 1 for x in columns.values())
            hint = (
                "; the columns do, so transpose it: row i holds the chances from state i"
                * is_turned
            )
            hint += "; if these are percentages, give them % signs" * (abs(total - 100) <= 1)
            raise DiceError(f"{place(state)} adds up to {_shown(total)}, not 1{hint}")
    if missing:
        state, total = missing[0]
        more = f", as are {len(missing) - 1:,} more rows" * (len(missing) > 1)
        warn(
            f"{place(state)} adds up to {_shown(total)}, not 1, "
            f"and is rescaled{more}; fractions such as 1/3 are exact"
        )
