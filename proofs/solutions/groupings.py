"""Propose which states a textbook would take together, and say what they mean.

On a fair die it does not matter which faces have come up, only how many. For the chance that the
game ends on certain faces, those must be told from the others. Nothing here is trusted: `lumping`
has each proposal checked against the explored moves.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from exactdice.die import Face
from exactdice.games import State, StateKind, StateSpace
from exactdice.proofs.solutions.equation_text import SHOWN
from exactdice.proofs.solutions.names import (
    DistinctNames,
    argument_text,
    in_order,
    name_text,
    one_of,
    set_text,
)
from exactdice.repeats import Tally
from exactdice.until.runs import Streak

_MEANINGS: dict[StateKind | None, str] = {
    StateKind.MATCH: "how many faces of the pattern the last rolls match",
    StateKind.MATCHES: "which beginning of a pattern the last rolls match, by a number; 0 is none",
    StateKind.TARGET_AND_TOTAL: "the target, and the total so far",
}


class Grouping(NamedTuple):
    """A name for each state, and what such a name records. States of one name are one class."""

    name_of: Callable[[State], str]
    meaning: str


def proposals(
    kind: StateKind | None, space: StateSpace, states: Sequence[State], goals: Collection[Face]
) -> Iterator[Grouping]:
    """Yield groupings of these states, the coarsest first. `goals` are the outcomes that count."""
    faces = dict.fromkeys(space.faces)
    marked = [face for face in faces if face in goals]
    others = [face for face in faces if face not in goals]
    if kind is StateKind.TALLY:
        highest = _highest_count(space)
        yield _by_counts(faces, "different faces", highest)
        if marked and others:
            yield _by_counts_of_two_kinds(marked, others, highest)
    elif kind is StateKind.STREAK:
        yield Grouping(_length_name, "the length of the current run")
        if marked and others:
            meaning = f"the length of the current run, and whether its face is {one_of(marked)}"
            yield Grouping(partial(_marked_length_name, frozenset(marked)), meaning)
    elif len(states) > SHOWN and all(isinstance(state, frozenset) for state in states):
        yield Grouping(_size_name, "the size of the set that the rule keeps")


def own_names(kind: StateKind | None, space: StateSpace) -> Grouping:
    """Return a name for each state alone. The states of a user's rule need no explaining."""
    if kind is StateKind.STREAK:
        return Grouping(_streak_name, "the last face, and how often in a row it has come up")
    if kind is StateKind.TALLY:
        highest = _highest_count(space)
        if highest <= 1:
            return Grouping(_faces_name, "the set of the faces that have come up")
        meaning = f"the faces that have come up, each with its count (up to {highest})"
        return Grouping(_counts_name, meaning)
    return Grouping(DistinctNames(), _MEANINGS.get(kind, ""))


def _size_name(state: frozenset[object]) -> str:
    return str(len(state))


# Streaks


def _length_name(streak: Streak) -> str:
    _, length = streak
    return str(length)


def _marked_length_name(marked: Collection[Face], streak: Streak) -> str:
    face, length = streak
    if length == 0:
        return "0"
    if face in marked:
        return f"{length}, yes"
    return f"{length}, no"


def _streak_name(streak: Streak) -> str:
    _, length = streak
    if length == 0:
        return "start"
    return argument_text(streak)


# Tallies


def _counts(tally: Tally) -> Mapping[Face, int]:
    """Return how often each face has come up."""
    return Counter(face for face, _ in tally)


def _highest_count(space: StateSpace) -> int:
    highest = 0
    for state in space.states:
        if isinstance(state, frozenset):
            highest = max([highest, *(count for _, count in state)])
    return highest


def _faces_name(tally: Tally) -> str:
    return name_text(frozenset(_counts(tally)))


def _counts_name(tally: Tally) -> str:
    counts = _counts(tally)
    return set_text([f"{name_text(face)}: {counts[face]}" for face in in_order(counts)])


def _by_counts(faces: Collection[Face], noun: str, highest: int) -> Grouping:
    """Return the grouping that forgets which of these faces has which count, in few numbers."""

    def faces_with_each_count(tally: Tally) -> str:
        having = Counter(count for face, count in tally if face in faces)
        return ", ".join(str(having[count]) for count in range(1, highest + 1))

    def sorted_counts(tally: Tally) -> str:
        counts = _counts(tally)
        return ", ".join(map(str, sorted((counts[face] for face in faces), reverse=True)))

    if len(faces) == 1:
        meaning = f"how often the face {one_of(faces)} has come up (counted up to {highest})"
        if highest <= 1:
            meaning = f"whether the face {one_of(faces)} has come up (1) or not (0)"
        return Grouping(sorted_counts, meaning)
    if highest > len(faces):
        meaning = f"the counts of the {noun} (up to {highest}), from the highest to the lowest"
        return Grouping(sorted_counts, meaning)
    meaning = f"how many {noun} have come up"
    if highest == 2:
        meaning += " at least once, and how many at least twice"
    elif highest > 2:
        meaning += f" at least once, at least twice, and so on up to {highest} times"
    return Grouping(faces_with_each_count, meaning)


def _by_counts_of_two_kinds(
    marked: Collection[Face], others: Collection[Face], highest: int
) -> Grouping:
    """Return the grouping that counts the marked faces apart from the others."""
    marked = frozenset(marked)
    first = _by_counts(marked, f"faces of {name_text(marked)}", highest)
    second = _by_counts(frozenset(others), "other faces", highest)

    def name_of(tally: Tally) -> str:
        return f"{first.name_of(tally)}; {second.name_of(tally)}"

    return Grouping(name_of, f"{first.meaning}, and then {second.meaning}")
