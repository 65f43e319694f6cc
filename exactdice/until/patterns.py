"""Rolls until a pattern, as in Penney's game.

The states are those of the automaton of Aho and Corasick: the longest stretch of last rolls with
which some pattern begins.

One pattern has Conway's formula. Call k a border if the pattern's first k faces are also its last
k, and let P(k) be the chance of those faces. Then, summing over the borders,

    mean = the sum of 1 / P(k),        variance = mean**2 - the sum of (2k - 1) / P(k).
"""

import itertools
import operator
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TypeAlias

from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.sums import AffineMap, nested_value
from exactdice.arith.text import brief
from exactdice.die import Die, DieLike, Face, as_key, is_symbolic, total_weight, weights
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
)
from exactdice.storing import stored_as
from exactdice.until.shared import check_face, title
from exactdice.waiting import as_ratio

Pattern: TypeAlias = str | tuple[Face, ...]  # it is its own outcome


def pattern(*patterns: Iterable[Face], die: DieLike = 6) -> Game:
    """Roll until the last rolls spell one of the patterns. The outcome is that pattern.

    Args:
        patterns: Lists of faces, or text in which each character is a face. If several end on
            the same roll, the first that is listed wins.
        die: The die.

    Raises:
        DiceError: If there is no pattern, one is empty, or the die cannot show one of its faces.

    Examples:
        >>> pattern("HHT", "TTT", die=["H", "T"]).outcomes["HHT"]
        Fraction(7, 10)
    """
    if not patterns:
        raise DiceError("give at least one pattern, such as [6, 6]")
    die = Die(die)
    checked: list[Pattern] = []
    for given in patterns:
        if isinstance(given, str):
            checked.append(given)
        else:
            checked.append(tuple(_faces(given, die)))
    return pattern_game(checked, die, title("pattern", *patterns, die=die))


@stored_as("until.pattern")
def pattern_game(patterns: Sequence[Pattern], die: Die, name: str) -> Game:
    """Return the game for patterns that are text or tuples."""
    call = Call(pattern_game, (patterns, die, name))
    automaton = _Automaton(patterns, die)
    rule = checked_rule(automaton.step, 0, die)
    if len(patterns) > 1:
        return ReadyGame(call, name, rule, None, StateKind.MATCHES)
    if is_symbolic(die):
        return ReadyGame(call, name, rule, None, StateKind.MATCH)
    conway = _Conway(_faces(patterns[0], die), automaton.borders(), die)
    law = ReadyLaw(call, partial(law_by_states, rule), conway.mean, conway.variance)
    formulas = Formulas(law, lambda: Die(patterns), is_symmetric=True)
    return ReadyGame(call, name, rule, formulas, StateKind.MATCH)


class _Conway:
    """The moments of the wait for one pattern."""

    def __init__(self, faces: Sequence[Face], borders: set[int], die: Die) -> None:
        self._faces = faces
        self._borders = borders
        self._die = die

    def mean(self) -> mpq:
        self._check_length(1)
        return self._border_sum(0)

    def variance(self) -> mpq:
        self._check_length(2)
        return self._border_sum(0) ** 2 - self._border_sum(2)

    def _check_length(self, order: int) -> None:
        digits = limits.digits_in_power(int(total_weight(self._die)), order * len(self._faces))
        limits.FRACTION.check(digits, "the pattern")

    def _border_sum(self, slope: int) -> mpq:
        """Return the sum of (slope * (k - 1) + 1) / P(k) over the borders, by Horner's rule."""
        total = mpz(total_weight(self._die))
        weight_of = {}  # from the chances, so that a huge die is not listed
        for face in set(self._faces):
            weight_of[face] = mpz(mpq(as_ratio(self._die[face])) * total)

        def map_at(k: int, face: Face) -> AffineMap:
            factor = 0
            if k in self._borders:
                factor = slope * (k - 1) + 1
            return AffineMap(total, total * factor, weight_of[face])

        return mpq(*nested_value(itertools.starmap(map_at, enumerate(self._faces, 1))))


class _Automaton:
    """The states are the nodes of the trie of the patterns, and 0 is its root.

    A state's fallback is the state of its longest proper suffix. For one pattern, the number of a
    state is the length that is matched.
    """

    def __init__(self, patterns: Sequence[Pattern], die: Die) -> None:
        self._next: list[dict[Face, int]] = [{}]
        self._fallbacks: dict[int, int] = {}
        winners: dict[int, int] = {}  # the first listed pattern that ends at a state
        for rank, pattern in enumerate(patterns):
            winners.setdefault(self._added(_faces(pattern, die)), rank)

        # Breadth first, each state inherits the moves and the winner of its fallback.
        queue = [(state, 0) for state in self._next[0].values()]
        for state, fallback in queue:
            self._fallbacks[state] = fallback
            if fallback in winners:
                winners[state] = min(winners[fallback], winners.get(state, len(patterns)))
            inherited = self._next[fallback]
            for face, child in self._next[state].items():
                queue.append((child, inherited.get(face, 0)))
            self._next[state] = inherited | self._next[state]
        self._stops = {state: Stop(patterns[rank]) for state, rank in winners.items()}

    def _added(self, faces: Iterable[Face]) -> int:
        """Put a pattern into the trie, and return its last state."""
        state = 0
        for face in faces:
            if face not in self._next[state]:
                self._next[state][face] = len(self._next)
                self._next.append({})
            state = self._next[state][face]
        return state

    def borders(self) -> set[int]:
        """Return the borders of a single pattern: its last state, and all that it falls back on."""
        borders = set()
        state = len(self._next) - 1
        while state != 0:
            borders.add(state)
            state = self._fallbacks[state]
        return borders

    def step(self, state: int, face: Face) -> int | Stop:
        after = self._next[state].get(face, 0)
        return self._stops.get(after, after)


def _faces(pattern: Iterable[Face], die: Die) -> list[Face]:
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
        for place, character in enumerate(faces):
            if character not in die:
                faces[place] = printed.get(character, character)
    for face in faces:
        check_face(face, die)
    return faces
