"""Counting the faces as they come up, as a rule whose state is the tally."""

from functools import partial
from typing import TypeAlias

from exactdice.die import Die, Face
from exactdice.games import Rule, Stop, checked_rule

Tally: TypeAlias = frozenset[tuple[Face, int]]  # it has (face, k) once the face has come k times


def next_count(tally: Tally, face: Face) -> int:
    """Return how often the face has come up, with this roll."""
    count = 1
    while (face, count) in tally:
        count += 1
    return count


def count_any(times: int, tally: Tally, face: Face) -> Tally | Stop:
    """Count every face, until one is complete."""
    count = next_count(tally, face)
    if count == times:
        return Stop(face)
    return tally | {(face, count)}


def repeat_rule(die: Die, times: int) -> Rule:
    """Return the rule that rolls until some face has come up so many times."""
    return checked_rule(partial(count_any, times), frozenset(), die)
