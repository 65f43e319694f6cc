"""Exact answers to "roll until..." questions: fractions, guaranteed digits and proofs."""

import importlib.util
import os

from exactdice.cards import card_trick
from exactdice.die import Die
from exactdice.errors import DiceError, LimitError, UndecidedError
from exactdice.games import Game, Stop, until
from exactdice.reals import Real
from exactdice.repeats import FirstRepeat, fewest_sides
from exactdice.schemes import Scheme
from exactdice.snake import Snake
from exactdice.waiting import WaitingTime

__version__ = "0.1.0"

# Installing puts proofs/ inside this package. In a plain checkout, it lies beside it.
if importlib.util.find_spec("exactdice.proofs") is None:
    __path__.append(os.path.dirname(__path__[0]))

__all__ = [
    "DiceError",
    "Die",
    "FirstRepeat",
    "Game",
    "LimitError",
    "Real",
    "Scheme",
    "Snake",
    "Stop",
    "UndecidedError",
    "WaitingTime",
    "card_trick",
    "fewest_sides",
    "until",
]
