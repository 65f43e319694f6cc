"""Exact answers to "roll until..." questions: fractions, guaranteed digits and proofs."""

import importlib
from typing import TYPE_CHECKING, Any

from exactdice import legacy, storing, until
from exactdice.cards import card_trick
from exactdice.die import Deck, Die
from exactdice.errors import DiceError, DiceWarning, LimitError, UndecidedError
from exactdice.games import BestPlay, Choice, EndlessGame, Gain, Game, Stop, Swap, Turn
from exactdice.reals import Real
from exactdice.repeats import FirstRepeat, fewest_sides
from exactdice.schemes import Scheme
from exactdice.snake import Snake
from exactdice.waiting import WaitingTime

if TYPE_CHECKING:
    from exactdice.formulas import Family, formula
    from exactdice.solving import maximize, solve

__version__ = "0.3.0"

__all__ = [
    "BestPlay",
    "Choice",
    "Deck",
    "DiceError",
    "DiceWarning",
    "Die",
    "EndlessGame",
    "Family",
    "FirstRepeat",
    "Gain",
    "Game",
    "LimitError",
    "Real",
    "Scheme",
    "Snake",
    "Stop",
    "Swap",
    "Turn",
    "UndecidedError",
    "WaitingTime",
    "card_trick",
    "fewest_sides",
    "formula",
    "maximize",
    "solve",
    "until",
]

legacy.install()
storing.LATE_MODULES.extend(
    ["exactdice.turns.induction", "exactdice.solving", "exactdice.formulas"]
)

# These are imported when they are first asked for, so that the command starts quickly.
_LATE_NAMES = {
    "Family": "exactdice.formulas",
    "formula": "exactdice.formulas",
    "maximize": "exactdice.solving",
    "solve": "exactdice.solving",
}

if not TYPE_CHECKING:  # or a type checker would take any misspelt name

    def __getattr__(name: str) -> Any:
        if name not in _LATE_NAMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(_LATE_NAMES[name]), name)

    def __dir__() -> list[str]:
        return sorted([*globals(), *_LATE_NAMES])
