"""What several ready rules have in common."""

import itertools
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from exactdice import limits
from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.die import Chances, Die, Face, is_fair, weight_counts, weights
from exactdice.display import ROWS, decimal_text, html_table
from exactdice.errors import DiceError
from exactdice.games import Game
from exactdice.storing import Stored, name_of, named, stored_as
from exactdice.waiting import Law, LazyLaw, WaitingTime, law_of

L = TypeVar("L", bound=Law)

STATES = limits.Limit(limits.STATES, "states")

Tally = frozenset[tuple[Face, int]]  # (face, k) is in it once the face has come up k times


def next_count(tally: Tally, face: Face) -> int:
    """Return how often the face has come up, with this roll."""
    return next(count for count in itertools.count(1) if (face, count) not in tally)


def title(rule: str, *values: object, **keywords: object) -> str:
    """Return the call, as a name."""
    arguments = [*map(brief, values), *(f"{key}={brief(x)}" for key, x in keywords.items())]
    return f"until.{rule}({', '.join(arguments)})"


def check_face(face: Face, die: Die) -> None:
    """Raise DiceError unless the die can show the face."""
    if face not in die:
        raise DiceError(f"{brief(face)} is not a face of {brief(die)}")


def spread(die: Die, chance_for: Callable[[Exact], Exact]) -> Die:
    """Return the outcomes, given a number in proportion to one face's chance, by its weight."""
    if is_fair(die):
        return die
    chances = {weight: chance_for(weight) for weight in weight_counts(die)}
    return Die({face: chances[weight] for face, weight in weights(die).items()})


class ReadyLaw(LazyLaw):
    """The duration of a ready rule that surely ends. What has no formula comes from its states."""

    def __init__(self, origin: tuple[Any, ...], *formulas: Any) -> None:
        super().__init__(*formulas)
        self._origin = origin

    def _recipe(self) -> tuple[Any, ...]:
        return _duration_of, name_of(self._origin[0]), self._origin[1:]


class KnownMoments(ReadyLaw):
    """A duration whose mean and variance have a closed form: moment(1) and moment(2)."""

    def __init__(
        self, origin: tuple[Any, ...], moment: Callable[[int], Exact], make: Callable[[], Law]
    ) -> None:
        super().__init__(origin, make, lambda: moment(1), lambda: moment(2))

    def quantile(self, p: Exact) -> Exact:
        if 0 < p < 1:
            digits = int(self._mean * p).bit_length() * 3 // 10
            limits.COUNT.check(digits, "the quantile")
        return super().quantile(p)


@stored_as("duration of a ready rule")
def _duration_of(rule: str, arguments: tuple[Any, ...]) -> Law:
    game: Game = named(rule)(*arguments)
    return law_of(game.duration)


class Process(Stored, Generic[L]):
    """A ready rule that has no list of states: its outcomes and its duration come from one law."""

    _unit = "rolls"

    def __init__(self, law: L, name: str) -> None:
        self._law, self._name = law, name

    def _recipe(self) -> tuple[Any, ...]:
        return type(self), self._law, self._name

    @property
    def outcomes(self) -> Chances[Any]:
        """The chance of each outcome."""
        raise NotImplementedError

    @property
    def duration(self) -> WaitingTime[Any]:
        """How long it takes."""
        return WaitingTime(self._law, self._name, self._unit)

    def __repr__(self) -> str:
        return f"<{self._name}>"

    def _repr_html_(self) -> str:
        pairs = itertools.islice(self.outcomes.items(), ROWS)
        rows = [(f"mean {self._unit}", self.duration.mean), *((f"P({x})", p) for x, p in pairs)]
        return html_table(
            self._name, ("", "exact", "decimal"), [decimal_text(*row) for row in rows]
        )
