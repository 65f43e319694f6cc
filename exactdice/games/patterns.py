"""The automaton that watches the rolls for patterns, after Aho and Corasick."""

from collections.abc import Iterable, Sequence
from typing import Any

from exactdice.arith import limits
from exactdice.arith.text import brief
from exactdice.die import Die
from exactdice.die.chances import as_key
from exactdice.die.die import weights
from exactdice.die.weights import Face
from exactdice.errors import DiceError
from exactdice.games.rule import Stop


class Watcher:
    """A step whose state numbers the longest run of last rolls with which some pattern begins.

    For one pattern, that number is the length of the run.
    """

    def __init__(self, patterns: Iterable[Any], die: Die) -> None:
        self._next: list[dict[Face, int]] = [{}]
        outcomes: list[Any] = []
        ranks: dict[int, int] = {}  # a state -> the first listed pattern that ends there
        for rank, pattern in enumerate(patterns):
            faces = _faces(pattern, die)
            outcomes.append(pattern if isinstance(pattern, str) else tuple(faces))
            state = 0
            for face in faces:
                state = self._next[state].setdefault(face, len(self._next))
                self._next += [{}] * (state == len(self._next))
            ranks.setdefault(state, rank)
        # Breadth first, each state inherits from its fallback, the state of its longest suffix.
        queue = [(state, 0) for state in self._next[0].values()]
        for state, fallback in queue:
            if fallback in ranks:
                ranks[state] = min(ranks[fallback], ranks.get(state, ranks[fallback]))
            inherited = self._next[fallback]
            queue += [(after, inherited.get(face, 0)) for face, after in self._next[state].items()]
            self._next[state] = inherited | self._next[state]
        self._stops = {state: Stop(outcomes[rank]) for state, rank in ranks.items()}

    def __call__(self, state: int, face: Face) -> int | Stop:
        after = self._next[state].get(face, 0)
        return self._stops.get(after, after)


def _faces(pattern: Any, die: Die) -> Sequence[Face]:
    """Return the faces of a pattern. A character of text may stand for the face that prints so."""
    if not isinstance(pattern, Iterable) or isinstance(pattern, set | frozenset):
        raise DiceError(
            f"a pattern is a list of faces or text, such as [6, 6]; got {brief(pattern)}"
        )
    faces = list(map(as_key, pattern))
    if not faces:
        raise DiceError("a pattern needs at least one face")
    limits.ROWS.check(len(faces), "the pattern")
    if isinstance(pattern, str) and not all(face in die for face in faces):
        printed = {str(face): face for face in weights(die)}
        faces = [face if face in die else printed.get(face, face) for face in faces]
    for face in faces:
        check_face(face, die)
    return faces


def check_face(face: Face, die: Die) -> None:
    """Raise DiceError unless the die can show the face."""
    if face not in die:
        raise DiceError(f"{brief(face)} is not a face of {brief(die)}")
