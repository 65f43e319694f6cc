"""Add up the rolls until they reach a wall: a running total, and the gambler's ruin.

Between two walls, or with faces that all lead towards one, there are finitely many states. With
one wall and faces that go both ways, it is a random walk of `infinite`.
"""

import math
from collections.abc import Mapping, Set
from fractions import Fraction
from functools import partial
from typing import cast

from exactdice.arith.convert import fraction, is_sympy
from exactdice.arith.inputs import Number, infinity, rational
from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.chains import ChainLaw
from exactdice.die import Die, DieLike, Face, is_notation, is_symbolic, number
from exactdice.errors import DiceError
from exactdice.games import (
    Call,
    Formulas,
    Game,
    ReadyGame,
    ReadyLaw,
    StateKind,
    Stop,
    checked_rule,
    law_by_states,
    state_space_of,
)
from exactdice.infinite import Amount, Walk, common_unit, walk_to
from exactdice.storing import stored_as
from exactdice.until.renewal import RenewalLaw
from exactdice.until.shared import STATES, title
from exactdice.waiting import Law, WaitingTime

_UP_OR_DOWN: Die = Die({1: 1, -1: 1})


@stored_as("until.total")
def total(target: Number | DieLike, die: DieLike = 6) -> Game | Walk:
    """Roll until the running total is at least `target`. The outcome is that total.

    Args:
        target: Any rational number. Or a die, or notation, that is rolled once at the start, as hit
            points are. The state is then the pair of the target and the total.
        die: Its faces are rational numbers. If one is negative, the result is a Walk.

    Raises:
        DiceError: If the target or a face is no such number.
        LimitError: If the target is too many rolls away.

    Examples:
        >>> total(2).duration.mean
        Fraction(7, 6)
        >>> total(5, die={1: 1, -1: 2}).outcomes[5]
        Fraction(1, 32)
        >>> total("1d4", die=2).duration.mean
        Fraction(61, 32)
    """
    if _is_rolled(target):
        return _rolled_total(cast(DieLike, target), _with_numbers(die))
    goal = _amount(target, "the target")
    die = _with_numbers(die)
    name = title("total", goal, die=die)
    if min(die) < 0 < goal:
        return walk_to(name, 0, goal, die)
    call = Call(total, (goal, die))
    rule = checked_rule(partial(add_to_total, goal), add_to_total(goal, 0, 0), die)

    def law_of_the_chain() -> Law:
        """Use the states of the game below, so that they are found only once."""
        return ChainLaw(state_space_of(game).chain)

    formulas = None
    if goal > 0 and max(die) > 0:
        STATES.check(goal // max(die), "the total")
        if not is_symbolic(die) and goal <= common_unit(die) * STATES.most:
            formulas = Formulas(RenewalLaw(call, goal, die, law_of_the_chain))
    game = ReadyGame(call, name, rule, formulas)
    return game


def _is_rolled(target: object) -> bool:
    if isinstance(target, str):
        return is_notation(target)
    return isinstance(target, Mapping | list | tuple | range | Set | WaitingTime)


def _rolled_total(target: DieLike, die: Die) -> Game | Walk:
    """Return the game for a random target. Its duration depends only on what is still needed."""
    targets = _with_numbers(target)
    if len(targets) == 1:
        return total(min(targets), die)
    if min(die) < 0:
        raise DiceError(
            "a rolled target needs a die without negative faces; if a roll cannot take anything "
            "back, write it as in max(1d4-2, 0)"
        )
    call = Call(total, (targets, die))
    rule = checked_rule(add_to_pair, targets.map(lambda goal: add_to_pair((goal, 0), 0)), die)
    formulas = None
    if max(die) > 0:
        STATES.check(max(targets) // max(die), "the total")
    if max(die) > 0 and not is_symbolic(die) and not is_symbolic(targets):
        countdown = checked_rule(take_from_need, targets.map(partial(take_from_need, face=0)), die)
        formulas = Formulas(ReadyLaw(call, partial(law_by_states, countdown)))
    return ReadyGame(
        call, title("total", target, die=die), rule, formulas, StateKind.TARGET_AND_TOTAL
    )


@stored_as("until.ruin")
def ruin(start: Number, goal: Number, die: DieLike = _UP_OR_DOWN) -> Game | Walk:
    """Add the rolls to a purse until it is at most 0 or at least `goal`. That is the outcome.

    Args:
        start: The purse at first.
        goal: A rational number above 0, or math.inf. With math.inf the result may be a Walk.
        die: Its faces are rational numbers; by default, 1 and -1.

    Raises:
        DiceError: If the start, the goal or a face is no such number.
        LimitError: If a wall is too many rolls away.

    Examples:
        >>> ruin(3, 10).outcomes[10]
        Fraction(3, 10)
        >>> ruin(1, math.inf, die={2: 1, -1: 1}).outcomes[0].to_sympy()
        -1/2 + sqrt(5)/2
    """
    purse = _amount(start, "the start")
    die = _with_numbers(die)
    wall: Amount | float = math.inf
    if infinity(goal) != math.inf:
        wall = _amount(goal, "the goal")
    if wall <= 0:
        raise DiceError(f"the goal must be above 0, got {brief(wall)}")
    name = title("ruin", purse, wall, die=die)
    if wall == math.inf and purse > 0 and max(die) > 0:
        return walk_to(name, purse, 0, die)
    if 0 < purse < wall:
        subject = "the way to ruin or to the goal"
        if max(die) > 0:
            STATES.check((wall - purse) // max(die), subject)
        if min(die) < 0:
            STATES.check(purse // -min(die), subject)
    rule = checked_rule(partial(add_to_purse, wall), add_to_purse(wall, purse, 0), die)
    return ReadyGame(Call(ruin, (purse, wall, die)), name, rule)


def add_to_total(target: Amount, so_far: Amount, face: Amount) -> Amount | Stop:
    """Add the face."""
    after = so_far + face
    if after >= target:
        return Stop(after)
    return after


def add_to_pair(state: tuple[Amount, Amount], face: Amount) -> tuple[Amount, Amount] | Stop:
    """Add the face, in a state that has the target too."""
    target, so_far = state
    after = add_to_total(target, so_far, face)
    if isinstance(after, Stop):
        return after
    return target, after


def take_from_need(need: Amount, face: Amount) -> Amount | Stop:
    """Take the face from what the total still lacks."""
    if face >= need:
        return Stop()
    return need - face


def add_to_purse(goal: Amount | float, purse: Amount, face: Amount) -> Amount | Stop:
    """Add the face, between two walls."""
    after = purse + face
    if 0 < after < goal:
        return after
    return Stop(after)


def _amount(value: object, name: str) -> Amount:
    exact: Fraction = fraction(rational(value, name))
    if exact.denominator == 1:
        return exact.numerator
    return exact


def _with_numbers(die: DieLike) -> Die:
    """Return the die with each face as an int or a Fraction. Text counts by its value."""

    def value_of(face: Face) -> Exact:
        if isinstance(face, str):
            return _amount(face, "a face")
        return number(face)

    numbers: Die = Die(die).map(value_of)
    if any(map(is_sympy, numbers)):
        raise DiceError(f"the faces must be rational numbers for this, got {brief(numbers)}")
    return numbers
