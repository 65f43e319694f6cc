"""Two walkers on a row of dice, as a game on their offsets in a sliding window."""

import itertools
import re
from collections.abc import Iterable
from typing import Any

from exactdice import limits
from exactdice.arith.convert import to_sympy
from exactdice.arith.inputs import whole
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.text import brief
from exactdice.arith.types import Exact, Expression
from exactdice.die import Die, DieLike, counting_die, sides
from exactdice.errors import DiceError
from exactdice.games import Game, Stop
from exactdice.reals import Real
from exactdice.storing import stored_as
from exactdice.waiting import WaitingTime, law_of

Offsets = tuple[int, int]

_NO_ROLL = Die(1)


def slide(offsets: Offsets, face: int) -> Offsets | Stop:
    """Move the window on by one place. A walker at offset 0 jumps first."""
    rear, front = offsets
    if front == 0:
        return Stop()
    rear = rear or face
    return min(rear, front) - 1, max(rear, front) - 1


def rule_of_thumb(faces: Exact, mean: Exact, n: Exact) -> Exact:
    """Return the chance if each of n / mean jumps hit the other's path with chance 1 / faces."""
    return 1 - (1 - 1 / faces) ** (n / mean)


class Snake(WaitingTime):
    """The first place that two walkers both visit, on a row of rolled dice.

    A walker on a die that shows k moves k places on. The magician starts at place `magician`,
    and the spectator at `start`, by default any of the first places up to the largest face. Both
    may be dice. So cdf(n) is the chance that the trick works with n dice.

    >>> Snake().cdf(2), Snake().mean
    (Fraction(7, 36), Fraction(11, 1))
    """

    __slots__ = ("_die", "_starts")

    def __init__(self, die: DieLike = 6, *, start: Any = None, magician: Any = 1) -> None:
        rolled = self._die = counting_die(Die(die), "a face of the snake's die", limits.SNAKE_FACE)
        spectator = Die(max(rolled)) if start is None else start
        self._starts = [counting_die(x, "a start", limits.PLACE) for x in (magician, spectator)]
        pairs = self._starts[0].together(self._starts[1])
        offsets = pairs.map(lambda places: (min(places) - 1, max(places) - 1))
        game = Game(slide, offsets, lambda state: _NO_ROLL if state[0] else rolled)
        name = f"Snake({brief(rolled)}"
        name += f", start={brief(start)}" * (start is not None)
        name += f", magician={brief(magician)}" * (list(self._starts[0]) != [1])
        super().__init__(law_of(game.duration), name + ")", "place")

    def _recipe(self) -> tuple[Any, ...]:
        return _restored, self._die, *self._starts, self._name

    @staticmethod
    def walk(row: Iterable[int] | str, start: int) -> list[int]:
        """Return the places that a walker visits on a given row; the first place is 1.

        >>> Snake.walk("2 5 1 3 4", 1)
        [1, 3, 4]
        """
        faces, place, places = read_row(row), whole(start, "the start", 1), []
        if place > len(faces):
            raise DiceError(f"the start {brief(place)} is past the row of {len(faces)} dice")
        while place <= len(faces):
            places.append(place)
            place += faces[place - 1]
        return places

    def estimate(self, n: int) -> Real:
        """Return the rule of thumb for cdf(n): 1 - (1 - 1/sides)**(n / mean face)."""
        estimate: Real = rule_of_thumb(Real(sides(self._die)), Real(self._die.mean), whole(n, "n"))
        return estimate

    def matrix(self) -> Expression:
        """Return the sympy Matrix M[to, from] on the pairs (0,0), (0,1), ..., (1,1), ... ."""
        import sympy

        pairs = list(itertools.combinations_with_replacement(range(max(self._die)), 2))
        limits.MATRIX.check(len(pairs), "the matrix")
        index = {pair: place for place, pair in enumerate(pairs)}
        matrix = sympy.zeros(len(pairs))
        for pair in pairs[1:]:
            for face, chance in (_NO_ROLL if pair[0] else self._die).items():
                matrix[index[slide(pair, face)], index[pair]] += to_sympy(chance)  # type: ignore[index]
        return matrix


@stored_as("snake")
def _restored(die: Die, magician: Die, start: Die, name: str) -> Snake:
    snake = Snake(die, start=start, magician=magician)
    snake._name = name
    return snake


def recurrence_of(snake: Snake) -> Recurrence:
    """Return the recurrence from which sf(n) is computed."""
    return snake._law.recurrence()


def dice_of(snake: Snake) -> list[Die]:
    """Return the die of the row, and those of the magician's and the spectator's starts."""
    return [snake._die, *snake._starts]


def read_row(row: Iterable[int] | str) -> list[int]:
    """Return the faces of a row. In text, they stand apart, or else each digit is one."""
    if not isinstance(row, Iterable):
        raise DiceError(f"a row is a list of faces or text such as '6 4 2', got {brief(row)}")
    words: Iterable[Any] = row
    if isinstance(row, str):
        words = re.findall(r"[^\s,;\[\]()]+", row)
        if row.strip().isdigit():
            words = row.strip()
    words = list(itertools.islice(words, limits.FACES.most + 1))
    limits.FACES.check(len(words), "the row")
    faces = [whole(word, f"die {place} of the row", 1) for place, word in enumerate(words, 1)]
    if not faces:
        raise DiceError("the row has no dice")
    return faces
