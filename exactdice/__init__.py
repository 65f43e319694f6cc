"""Exact answers to "roll until..." questions: fractions, guaranteed digits and proofs."""

from exactdice import legacy, storing, until
from exactdice.cards import card_trick
from exactdice.die import Deck, Die
from exactdice.errors import DiceError, DiceWarning, LimitError, UndecidedError
from exactdice.games import BestPlay, Choice, EndlessGame, Gain, Game, Stop, Swap, Turn
from exactdice.reals import Real
from exactdice.repeats import FirstRepeat, fewest_sides
from exactdice.schemes import Scheme
from exactdice.snake import Snake
from exactdice.solving import maximize, solve
from exactdice.waiting import WaitingTime

__version__ = "0.3.0"

__all__ = [
    "BestPlay",
    "Choice",
    "Deck",
    "DiceError",
    "DiceWarning",
    "Die",
    "EndlessGame",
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
    "maximize",
    "solve",
    "until",
]

legacy.install()
storing.LATE_MODULES.append("exactdice.turns.induction")
