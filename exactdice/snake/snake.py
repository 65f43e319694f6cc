"""The dice snake, or Kruskal's count: two walkers on one row of dice, until their paths meet.

Slide a window along the row, one place at a time. The state is how far each walker stands ahead of
the window's first place. A die is rolled only when a walker stands on it, and the walkers have met
when both do. That is an absorbing Markov chain on pairs of offsets, whose duration is the place of
the meeting. Once met, the walkers stay together: it is a coupling.
"""

import itertools
import re
from collections.abc import Iterable
from typing import Any, TypeAlias, TypeVar, cast

from exactdice import limits
from exactdice.arith.convert import to_sympy
from exactdice.arith.inputs import Number, whole
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.text import brief
from exactdice.arith.types import Expression
from exactdice.die import Die, DieLike, counting_die, sides
from exactdice.errors import DiceError
from exactdice.games import Game, Stop
from exactdice.reals import Real
from exactdice.storing import stored_as
from exactdice.waiting import WaitingTime, law_of

N = TypeVar("N", Real, Expression)

Offsets: TypeAlias = tuple[int, int]  # of the rear walker and of the front one

_NO_ROLL = Die(1)


def slide(offsets: Offsets, face: int) -> Offsets | Stop:
    """Move the window on by one place. A walker at offset 0 jumps first."""
    rear, front = offsets
    if front == 0:
        return Stop()
    if rear == 0:
        rear = face
    return min(rear, front) - 1, max(rear, front) - 1


def rule_of_thumb(faces: N, mean: N, n: N | int) -> N:
    """Return the chance if each of n / mean jumps hit the other's path with chance 1 / faces."""
    return 1 - (1 - 1 / faces) ** (n / mean)


class Snake(WaitingTime):
    """The first place that two walkers both visit, on a row of rolled dice.

    A walker on a die that shows k moves k places on. So cdf(n) is the chance that the trick works
    with n dice.

    Args:
        die: The die of the row. Its faces are whole numbers from 1 on.
        start: The spectator's first place, or a Die over places. By default it is any of the first
            places, up to the largest face.
        magician: The same for the magician.

    Raises:
        DiceError: If a face or a start is no such number.
        LimitError: If one is too large.

    Examples:
        >>> Snake().cdf(2), Snake().mean
        (Fraction(7, 36), Fraction(11, 1))
    """

    __slots__ = ("_die", "_starts")

    def __init__(
        self,
        die: DieLike = 6,
        *,
        start: Number | DieLike | None = None,
        magician: Number | DieLike = 1,
    ) -> None:
        rolled = counting_die(Die(die), "a face of the snake's die", limits.SNAKE_FACE)
        name = f"Snake({brief(rolled)}"
        if start is None:
            start = Die(max(rolled))
        else:
            name += f", start={brief(start)}"
        magician_start = counting_die(magician, "a start", limits.PLACE)
        spectator_start = counting_die(start, "a start", limits.PLACE)
        if list(magician_start) != [1]:
            name += f", magician={brief(magician)}"
        self._die = rolled
        self._starts = [magician_start, spectator_start]
        offsets = magician_start.together(spectator_start).map(_first_offsets)
        game = Game(slide, offsets, self._die_at)
        super().__init__(law_of(game.duration), name + ")", "place")

    def _die_at(self, offsets: Offsets) -> Die:
        rear, _ = offsets
        if rear == 0:
            return self._die
        return _NO_ROLL

    def _recipe(self) -> tuple[Any, ...]:
        return _restored, self._die, *self._starts, self._name

    @staticmethod
    def walk(row: Iterable[int] | str, start: int) -> list[int]:
        """Return the places that a walker visits on a given row.

        Args:
            row: The faces, as a list or as text.
            start: The walker's first place. The row starts at place 1.

        Raises:
            DiceError: If a face is not a whole number from 1 on, or the start is not on the row.

        Examples:
            >>> Snake.walk("2 5 1 3 4", 1)
            [1, 3, 4]
        """
        faces = read_row(row)
        place = whole(start, "the start", 1)
        if place > len(faces):
            raise DiceError(f"the start {brief(place)} is past the row of {len(faces)} dice")
        places = []
        while place <= len(faces):
            places.append(place)
            place += faces[place - 1]
        return places

    def estimate(self, n: int) -> Real:
        """Return the rule of thumb for cdf(n): 1 - (1 - 1/sides)**(n / mean face).

        Raises:
            DiceError: If n is not a whole number from 0 on.

        Examples:
            >>> Snake().estimate(50).decimal(4), Snake().certified.cdf(50).decimal(4)
            ('0.9260', '0.9916')
        """
        return rule_of_thumb(Real(sides(self._die)), Real(self._die.mean), whole(n, "n"))

    def matrix(self) -> Expression:
        """Return the sympy Matrix M[to, from] on the offsets (0,0), (0,1), ..., (1,1), ... .

        Raises:
            LimitError: If there are too many offsets to write it.

        Examples:
            >>> Snake(2).matrix().tolist()
            [[0, 1/2, 1], [0, 1/2, 0], [0, 0, 0]]
        """
        import sympy

        pairs = list(itertools.combinations_with_replacement(range(max(self._die)), 2))
        limits.MATRIX.check(len(pairs), "the matrix")
        index = {pair: place for place, pair in enumerate(pairs)}
        matrix = sympy.zeros(len(pairs))
        for pair in pairs:
            for face, chance in self._die_at(pair).items():
                after = slide(pair, face)
                if not isinstance(after, Stop):
                    matrix[index[after], index[pair]] += to_sympy(chance)
        return cast(Expression, matrix)


def _first_offsets(places: tuple[int, int]) -> Offsets:
    return min(places) - 1, max(places) - 1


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
    words: Iterable[object] = row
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
