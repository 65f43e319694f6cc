"""From rows of chances as users give them to exact weights.

Long floats are read by the rule of `arith.computed_floats`. Then a row that misses 1 by up to 1%,
as 0.333 three times does, is rescaled with a warning. Any other is refused.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import NamedTuple, TypeVar

import gmpy2
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith import computed_floats
from exactdice.arith.computed_floats import Chance, Reading
from exactdice.arith.convert import alike, is_sympy, public
from exactdice.arith.inputs import amount, is_number
from exactdice.arith.text import brief
from exactdice.arith.types import Exact, Expression
from exactdice.die import Die, weights
from exactdice.errors import DiceError, warn
from exactdice.reals import Real, readable

K = TypeVar("K", bound=Hashable)
T = TypeVar("T", bound=Hashable)


class _ExactRow(NamedTuple):
    chances: list[mpq | Expression]
    total: mpq | Expression
    reading: Reading
    weights: Mapping[int, Exact]  # by the place in the row, without the zeros


def row_weights(
    rows: Mapping[K, Mapping[T, object]],
    where: Callable[[K], str],
    *,
    is_file: bool = False,
    are_counts: bool = False,
    advice_on_counts: str = "",
    matrix_of: Callable[[K], Hashable] = lambda key: None,
) -> dict[K, dict[T, Exact]]:
    """Return the coprime whole weights of each row, without the zeros. An empty row stays empty.

    Args:
        rows: For each key, the chance of each target.
        where: It names the row of a key in a message.
        is_file: Whether the entries are the values of text, in which a long decimal was a float.
        are_counts: Whether a row may have any sum.
        advice_on_counts: What a refusal adds if the rows look like counts.
        matrix_of: If the rows are those of several matrices, it tells to which a key belongs.
    """
    exact_rows = _exact_rows(rows, where, is_file)
    for key, row in exact_rows.items():
        if are_counts or _is_near_one(row.total):
            if row.reading is Reading.REFUSED:
                raise _float_refusal(rows[key], where(key))
        elif not isinstance(row.total, mpq):
            raise DiceError(f"{where(key)} adds up to {row.total}, not 1")
        else:
            own = {other: rows[other] for other in rows if matrix_of(other) == matrix_of(key)}
            advice = _advice(own, exact_rows, row.total, advice_on_counts)
            raise DiceError(f"{where(key)} adds up to {_shown(row.total)}, not 1{advice}")
    _warn_of_doubts(exact_rows, where, are_counts)

    found = {}
    for key, row in exact_rows.items():
        targets = list(rows[key])
        found[key] = {targets[place]: weight for place, weight in row.weights.items()}
    return found


# Exact entries


def _exact_rows(
    rows: Mapping[K, Mapping[T, object]], where: Callable[[K], str], is_file: bool
) -> dict[K, _ExactRow]:
    """Read each row. Large matrices repeat a few rows of entries, and those are read once."""
    known: dict[tuple[Hashable, ...], _ExactRow] = {}
    exact_rows = {}
    for key, row in rows.items():
        entries = tuple(map(_identity, row.values()))
        if entries not in known:
            known[entries] = _exact_row(row, key, where, is_file)
        exact_rows[key] = known[entries]
    return exact_rows


def _identity(entry: object) -> Hashable:
    """Return what is equal for two entries only if they are read alike."""
    if isinstance(entry, float | int | str | mpq) or is_number(entry) or is_sympy(entry):
        return type(entry), entry
    return object()  # which equals nothing else


def _exact_row(
    row: Mapping[T, object], key: K, where: Callable[[K], str], is_file: bool
) -> _ExactRow:
    if not row:
        return _ExactRow([], mpq(1), Reading.EXACT, {})
    given: list[Chance] = []
    for target, entry in row.items():
        chance: Chance | None
        if is_file and isinstance(entry, mpq):
            chance = computed_floats.from_file(entry)
        else:
            chance = computed_floats.from_float(entry)
        if chance is None:
            chance = amount(entry, _name(where(key), target))
        given.append(chance)
    chances, reading = computed_floats.read_chances(given)
    for (target, entry), exact in zip(row.items(), chances, strict=True):
        if _is_negative(exact):
            raise DiceError(f"{_name(where(key), target)} cannot be negative, got {brief(entry)}")

    rationals = [chance for chance in chances if isinstance(chance, mpq)]
    if len(rationals) == len(chances):
        return _ExactRow(chances, sum(rationals, mpq(0)), reading, _coprime(rationals))
    total = amount(public(_sum(chances)), "a sum")
    if total == 0:
        return _ExactRow(chances, total, reading, {})
    return _ExactRow(chances, total, reading, weights(Die(dict(enumerate(chances)))))


def _coprime(chances: list[mpq]) -> dict[int, Exact]:
    """Return whole numbers in the same ratio, by their place, without the zeros."""
    scale = gmpy2.lcm(*[chance.denominator for chance in chances])
    limits.MEMORY.check(scale.num_digits() * len(chances), "putting a row over one denominator")
    wholes = [(chance * scale).numerator for chance in chances]
    common = gmpy2.gcd(*wholes)
    return {place: int(whole // common) for place, whole in enumerate(wholes) if whole}


def _name(row_name: str, target: Hashable) -> str:
    return f"{row_name}: the chance of {brief(target)}"


def _float_refusal(row: Mapping[T, object], row_name: str) -> DiceError:
    return computed_floats.refusal({_name(row_name, target): row[target] for target in row})


def _sum(chances: Iterable[Exact]) -> mpq | Expression:
    total, *others = alike(0, *chances)
    for chance in others:
        total += chance
    return total


def _is_negative(chance: mpq | Expression) -> bool:
    if isinstance(chance, mpq):
        return chance < 0
    return bool(chance.is_negative)


# The sums of the rows


def _is_near_one(total: mpq | Expression) -> bool:
    return isinstance(total, mpq) and abs(total - 1) * 100 <= 1


def _advice(
    rows: Mapping[K, Mapping[T, object]],
    exact_rows: Mapping[K, _ExactRow],
    total: mpq,
    advice_on_counts: str,
) -> str:
    """Return the likely cause of a sum that is far from 1."""
    columns: dict[T, list[Exact]] = {}
    for key, row in rows.items():
        for target, chance in zip(row, exact_rows[key].chances, strict=True):
            columns.setdefault(target, []).append(chance)
    if all(_is_near_one(_sum(column)) for column in columns.values()):
        return "; the columns do, so transpose it: row i holds the chances from state i"
    if total == 0 and advice_on_counts:
        return "; a state that cannot be left has the chance 1 of staying"
    advice = ""
    if abs(total - 100) <= 1:
        advice += "; if these are percentages, give them % signs"
    are_whole = all(
        isinstance(chance, mpq) and chance.denominator == 1
        for column in columns.values()
        for chance in column
    )
    if advice_on_counts and (total >= 2 or are_whole):
        advice += f"; {advice_on_counts}"
    return advice


def _warn_of_doubts(
    exact_rows: Mapping[K, _ExactRow], where: Callable[[K], str], are_counts: bool
) -> None:
    """Give one warning, which names a row of the gravest kind."""
    rescaled = []
    rounded = []
    for key, row in exact_rows.items():
        if row.total != 1 and not are_counts and row.reading is not Reading.AS_PRINTED:
            rescaled.append(key)
        elif row.reading is not Reading.EXACT:
            rounded.append(key)
    if rescaled:
        total = exact_rows[rescaled[0]].total
        assert isinstance(total, mpq)
        message = f"{where(rescaled[0])} adds up to {_shown(total)}, not 1, and is rescaled"
    elif rounded:
        printed = [key for key in rounded if exact_rows[key].reading is Reading.AS_PRINTED]
        key = (printed or rounded)[0]
        message = f"{where(key)} has {computed_floats.doubt(exact_rows[key].reading)}"
    else:
        return
    others = len(rescaled) + len(rounded) - 1
    if others == 1:
        message += ", and 1 more row is in doubt"
    elif others > 1:
        message += f", and {others:,} more rows are in doubt"
    warn(f"{message}; fractions such as 1/3 are exact")


def _shown(total: mpq) -> str:
    if total != 1 and abs(total - 1) * 10**5 < 1:  # six figures would not show the miss
        miss = readable(Real(abs(total - 1)), 2)
        if total > 1:
            return f"1 + {miss}"
        return f"1 - {miss}"
    decimal = readable(Real(total), 6)
    if 1 < total.denominator < 10**6:
        return f"{brief(total)} ({decimal})"
    return decimal
