"""Ready rules of the kind "roll until...". Each function returns a Game."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from exactdice.arith import limits
from exactdice.arith.convert import Exact, is_sympy, public
from exactdice.arith.reading import rational, whole
from exactdice.arith.text import brief
from exactdice.die.chances import as_key, sides
from exactdice.die.die import Die, DieLike, is_fair, is_symbolic, number, weight_counts, weights
from exactdice.die.weights import Face
from exactdice.errors import DiceError
from exactdice.games import steps
from exactdice.games.collecting import CollectLaw
from exactdice.games.game import Game
from exactdice.games.patterns import Watcher, check_face
from exactdice.games.repeating import RepeatLaw
from exactdice.games.runs import LumpedRun
from exactdice.games.shortcuts import Shortcut, Stock
from exactdice.waiting.waiting_time import law_of

__all__ = ["collect", "count", "pattern", "ruin", "run", "total"]

_UP_OR_DOWN = Die({1: 1, -1: 1})
_STATES = limits.Limit(limits.STATES, "states")


def pattern(*patterns: Any, die: DieLike = 6) -> Game:
    """Roll until the last rolls spell one of the patterns; the outcome is that pattern.

    If several end on the same roll, the first that is listed wins.

    >>> pattern("HHT", "TTT", die=["H", "T"]).outcomes["HHT"]
    Fraction(7, 10)
    """
    if not patterns:
        raise DiceError("give at least one pattern, such as [6, 6]")
    die = Die(die)
    return Stock(_name("pattern", *patterns, die=die), Watcher(patterns, die), 0, die)


def run(length: int, die: DieLike = 6) -> Game:
    """Roll until some face comes up `length` times in a row; the outcome is the face."""
    length, die = whole(length, "the length of the run", 1), Die(die)
    counts = weight_counts(die)
    _STATES.check(length * len(counts), "the run")
    rule, name = LumpedRun(length, counts), _name("run", length, die=die)
    lumped = Stock(name, rule.step, rule.start, rule.die)
    outcomes = partial(_spread, die, partial(_share, lumped, counts))
    return Shortcut(
        name, partial(steps.run, length), (None, 0), die, law_of(lumped.duration), outcomes
    )


def count(times: int, die: DieLike = 6, face: Face = None) -> Game:
    """Roll until `face`, or else any face, has come up `times` times; the outcome is the face."""
    times, die = whole(times, "times", 1), Die(die)
    if face is not None:
        check_face(face, die)
        _STATES.check(times, "the count")
        name = _name("count", times, die=die, face=face)
        return Stock(name, partial(steps.count_face, times, as_key(face)), 0, die)
    name, step = _name("count", times, die=die), partial(steps.count_any, times)
    if is_symbolic(die):
        return Stock(name, step, frozenset(), die)
    law = RepeatLaw(weight_counts(die), times)
    return Shortcut(name, step, frozenset(), die, law, partial(_spread, die, law.chance_for))


def collect(die: DieLike = 6, times: int = 1) -> Game:
    """Roll until every face has come up `times` times; the outcome is None.

    >>> collect(6).duration.mean
    Fraction(147, 10)
    """
    times, die = whole(times, "times", 1), Die(die)
    limits.TIMES.check(times, "the collection")
    name, step = (
        _name("collect", die=die, times=times),
        partial(steps.collect, sides(die) * times, times),
    )
    if is_symbolic(die):
        return Stock(name, step, frozenset(), die)
    law = CollectLaw(weight_counts(die), times)
    return Shortcut(name, step, frozenset(), die, law, partial(Die, [None]))


def total(target: Exact, die: DieLike = 6) -> Game:
    """Roll until the running total is at least `target`; the outcome is the total."""
    goal, die = _amount(target, "the target"), _numeric(die)
    if min(die) < 0:
        raise DiceError(
            f"with the face {brief(min(die))} the total can fall without bound, so there are "
            "endless states; until.ruin puts a floor under it"
        )
    _STATES.check(goal // (max(die) or goal or 1), "the total")
    step = partial(steps.total, goal)
    return Stock(_name("total", goal, die=die), step, step(0, 0), die)


def ruin(start: Exact, goal: Exact, die: DieLike = _UP_OR_DOWN) -> Game:
    """Add the rolls to `start` until the sum is at most 0 or at least `goal`; that is the outcome.

    >>> ruin(3, 10).outcomes[10]
    Fraction(3, 10)
    """
    first, top, die = _amount(start, "the start"), _amount(goal, "the goal"), _numeric(die)
    if top <= 0:
        raise DiceError(f"the goal must be above 0, got {brief(top)}")
    if 0 < first < top:
        for way, stride in ((top - first, max(die)), (first, -min(die))):
            _STATES.check(way // stride if stride > 0 else 0, "the way to ruin or to the goal")
    step = partial(steps.ruin, top)
    return Stock(_name("ruin", first, top, die=die), step, step(first, 0), die)


def _name(rule: str, *values: object, **named: object) -> str:
    arguments = [*map(brief, values), *(f"{key}={brief(value)}" for key, value in named.items())]
    return f"until.{rule}({', '.join(arguments)})"


def _amount(value: Exact, name: str) -> Exact:
    return number(public(rational(value, name)))


def _numeric(die: DieLike) -> Die:
    numbers = Die(die).map(number)
    if any(map(is_sympy, numbers)):
        raise DiceError(f"the faces must be rational numbers for this, got {brief(numbers)}")
    return numbers


def _share(lumped: Game, counts: Mapping[Exact, int], weight: Exact) -> Exact:
    return lumped.outcomes[weight] / counts[weight]


def _spread(die: Die, chance_for: Any) -> Die:
    """Return the outcomes, given the chance of one face as a function of its weight."""
    if is_fair(die):
        return die
    chances = {weight: chance_for(weight) for weight in weight_counts(die)}
    return Die({face: chances[weight] for face, weight in weights(die).items()})
