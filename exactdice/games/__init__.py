"""From a user's rule to a model, and from its numbers back to the user's states."""

from exactdice.games.best_play import BestPlay
from exactdice.games.endless import EndlessGame
from exactdice.games.explore import offspring_of
from exactdice.games.game import Formulas, Game, board_of, ready, rule_of
from exactdice.games.rule import Choice, Gain, Rule, State, Stop, Swap
from exactdice.games.state_space import Board

__all__ = [
    "BestPlay",
    "Board",
    "Choice",
    "EndlessGame",
    "Formulas",
    "Gain",
    "Game",
    "Rule",
    "State",
    "Stop",
    "Swap",
    "board_of",
    "offspring_of",
    "ready",
    "rule_of",
]
