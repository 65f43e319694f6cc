"""Rolls until a pattern, by the automaton of Aho and Corasick."""

import itertools
import operator
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.sums import AffineMap, nested_value
from exactdice.arith.text import brief
from exactdice.die import Die, DieLike, Face, as_key, is_symbolic, total_weight, weights
from exactdice.errors import DiceError
from exactdice.games import Formulas, Game, Stop, ready
from exactdice.storing import stored_as
from exactdice.until.shared import KnownMoments, check_face, title
from exactdice.waiting import law_of


def pattern(*patterns: Any, die: DieLike = 6) -> Game:
    """Roll until the last rolls spell one of the patterns; the outcome is that pattern.

    If several end on the same roll, the first that is listed wins.

    >>> pattern("HHT", "TTT", die=["H", "T"]).outcomes["HHT"]
    Fraction(7, 10)
    """
    if not patterns:
        raise DiceError("give at least one pattern, such as [6, 6]")
    die = Die(die)
    listed = [x if isinstance(x, str) else tuple(_faces(x, die)) for x in patterns]
    return watching(listed, die, title("pattern", *patterns, die=die))


@stored_as("until.pattern")
def watching(patterns: Sequence[Any], die: Die, name: str) -> Game:
    """Return the game for patterns that are text or tuples."""
    origin, watcher, formulas = (watching, patterns, die, name), Watcher(patterns, die), None
    if len(patterns) == 1 and not is_symbolic(die):
        moment = partial(_moment, _faces(patterns[0], die), watcher.borders, die)
        law = KnownMoments(
            origin, moment, lambda: law_of(ready(origin, name, watcher, 0, die).duration)
        )
        formulas = Formulas(law, lambda: Die(patterns), is_symmetric=True)
    return ready(origin, name, watcher, 0, die, formulas)


def _moment(faces: Sequence[Face], borders: set[int], die: Die, order: int) -> mpq:
    """Return the mean or the variance of the wait for one pattern, by Conway's rule.

    For each length k at which the pattern's start is also its end, the mean gains 1/P(that start).
    The variance is the mean's square, less the same sum with the factors 2k - 1.
    """
    total = mpz(total_weight(die))
    table = {face: mpq(die[face]) * total for face in set(faces)}  # a huge die is not listed
    limits.FRACTION.check(limits.digits_in_power(total, order * len(faces)), "the pattern")

    def summed(slope: int) -> mpq:
        factors = ((slope * (k - 1) + 1) * (k in borders) for k in range(1, len(faces) + 1))
        maps = (
            AffineMap(total, total * c, mpz(table[face]))
            for face, c in zip(faces, factors, strict=True)
        )
        top, bottom = nested_value(maps)
        return mpq(top, bottom)

    return summed(0) if order == 1 else summed(0) ** 2 - summed(2)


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
                if state == len(self._next):
                    self._next.append({})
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
        fallbacks, state = dict(queue), len(self._next) - 1
        self.borders = set()  # the last state, and all that it falls back on
        while state:
            self.borders.add(state)
            state = fallbacks[state]

    def __call__(self, state: int, face: Face) -> int | Stop:
        after = self._next[state].get(face, 0)
        return self._stops.get(after, after)


def _faces(pattern: Any, die: Die) -> Sequence[Face]:
    """Return the faces of a pattern. A character of text may stand for the face that prints so."""
    if not isinstance(pattern, Iterable) or isinstance(pattern, set | frozenset):
        raise DiceError(
            f"a pattern is a list of faces or text, such as [6, 6]; got {brief(pattern)}"
        )
    faces = list(map(as_key, itertools.islice(pattern, limits.ROWS.most + 1)))
    if not faces:
        raise DiceError("a pattern needs at least one face")
    limits.ROWS.check(max(len(faces), operator.length_hint(pattern)), "the pattern")
    if isinstance(pattern, str) and not all(face in die for face in faces):
        printed = {str(face): face for face in weights(die)}
        faces = [face if face in die else printed.get(face, face) for face in faces]
    for face in faces:
        check_face(face, die)
    return faces
