"""What the higher layers may ask about a die, and how they make one. Users see none of it."""

import numbers
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple, cast

from exactdice import limits
from exactdice.arith.convert import is_sympy, to_sympy
from exactdice.arith.inputs import whole
from exactdice.arith.rings import INTEGERS, Element, Ring
from exactdice.arith.types import Exact, Expression, Integer
from exactdice.die import notation, unbounded
from exactdice.die.chances import Chances, sides
from exactdice.die.die import Die, DieLike
from exactdice.die.face_lists import is_list, is_notation
from exactdice.die.weight_table import Face, Uniform, listed, numeric
from exactdice.errors import DiceError
from exactdice.reals import Real, resolved
from exactdice.waiting import Law, WaitingTime, law_of

_SIGNED = 50  # terms, past which sympy is slow to look for a polynomial's sign


def weights(die: Die[object]) -> Mapping[Face, Exact]:
    """Return the table of whole or polynomial weights."""
    if is_irrational(die):
        return weights(_written_out(die))
    return cast(Mapping[Face, Exact], listed(die._weights))


def _written_out(die: Die[object]) -> Die[object]:
    """Return a die of Reals with its fractions, if it is made of certified rationals."""
    table = {face: resolved(Real(weight)) for face, weight in die._weights.items()}
    written: Die[object] = Die(table)
    if is_irrational(written):
        raise DiceError(
            "this needs a die with rational or symbolic chances, not irrational ones; "
            "a Scheme plays those"
        )
    return written


def total_weight(die: Die[object]) -> Exact:
    """Return the sum of the weights that `weights` gives."""
    if is_irrational(die):
        die = _written_out(die)
    return cast(Exact, die._total)


def weight_counts(die: Die[object]) -> Mapping[Exact, int]:
    """Return how many faces have each weight."""
    if isinstance(die._weights, Uniform):
        return {1: sides(die)}
    return Counter(weights(die).values())


def ordered_faces(die: Die[object]) -> range | list[Face]:
    """Return the faces in order, as a range if there may be too many to list."""
    if isinstance(die._weights, Uniform):
        return die._weights.faces
    return list(die)


def by_value(die: Die[object]) -> Die:
    """Return the die over the numbers that the faces stand for."""
    return Die(numeric(die._weights))


def is_fair(die: Die[object]) -> bool:
    """Tell whether all faces are equally likely."""
    return len(weight_counts(die)) == 1


def is_symbolic(die: Die[object]) -> bool:
    """Tell whether the weights have symbols."""
    return is_sympy(die._total)


def is_irrational(die: Die[object]) -> bool:
    """Tell whether the chances are Reals."""
    return isinstance(die._total, Real)


def counting_die(value: object, name: str, limit: limits.Limit) -> Die:
    """Return a die whose faces are whole numbers from 1 on. A plain number is its only face."""
    is_text = isinstance(value, str) and not (is_notation(value) or is_list(value))
    if is_text or isinstance(value, numbers.Number):
        value = [value]
    die: Die = Die(cast(DieLike, value))
    limit.check(sides(die), name)
    die = die.map(lambda face: whole(face, name, 1))
    limit.check(max(die), name)
    if is_fair(die) and max(die) == sides(die):
        return Die(sides(die))
    return die


class Roll(NamedTuple):
    """Notation, with its total: a die, or a wait if it has no highest value."""

    total: Die | WaitingTime
    tree: notation.Node
    readings: list[str]  # sentences on what rollers disagree about


def read_roll(text: str) -> Roll:
    """Return what notation stands for."""
    total, tree, readings = notation.evaluate(text)
    if isinstance(total, Law):
        return Roll(WaitingTime(total, text, "total"), tree, readings)
    return Roll(Die(total), tree, readings)


def versus(first: Die[Any] | WaitingTime[Any], second: Die[Any] | WaitingTime[Any]) -> Die:
    """Return the die that shows 1 if the first total is the higher, -1 if the lower, and else 0."""
    below, tie, above = unbounded.contest_of_totals(_as_total(first), _as_total(second))
    return Die({-1: below, 0: tie, 1: above})


def _as_total(source: Die[Any] | WaitingTime[Any]) -> unbounded.Total:
    if isinstance(source, Die):
        return source._weights
    return law_of(source)


def chances_of(ring: Ring, table: Mapping[Face, Element], total: Element | None = None) -> Any:
    """Return a solver's weights as a Die, or as Chances if they fall short of a total."""
    if ring is not INTEGERS:
        return _symbolic_chances(ring, table, total)
    whole_weights = {face: int(cast(Integer, weight)) for face, weight in table.items()}
    if total is None or total == sum(whole_weights.values()):
        return Die(whole_weights)
    return Chances(whole_weights, int(cast(Integer, total)))


def _symbolic_chances(ring: Ring, table: Mapping[Face, Element], total: Element | None) -> Chances:
    if total is None:
        total = sum(table.values())
    is_complete = total == sum(table.values())
    common = ring.gcd(total, *table.values())

    def reduced(element: Element) -> Expression:
        return to_sympy(ring.weight(ring.lift(element) // common))

    lowest = {face: reduced(weight) for face, weight in table.items()}
    lowest_total = reduced(total)
    if any(len(weight.args) < _SIGNED and weight.is_negative for weight in lowest.values()):
        lowest = {face: -weight for face, weight in lowest.items()}
        lowest_total = -lowest_total
    if not is_complete:
        return Chances(lowest, lowest_total)
    if all(weight.is_Rational for weight in lowest.values()):
        return Die({face: int(weight) for face, weight in lowest.items()})
    die: Die = Die(1)
    Chances.__init__(die, lowest, lowest_total)  # sympy is slow to see that they are lowest terms
    return die
