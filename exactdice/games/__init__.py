"""From a user's rule to a model, and from its numbers back to the user's states."""

from exactdice.games.best_play import BestPlay
from exactdice.games.endless import EndlessGame
from exactdice.games.explore import offspring_of
from exactdice.games.game import Formulas, Game, ready, rule_of, state_space_of
from exactdice.games.rule import Choice, Gain, Rule, State, Stop, Swap
from exactdice.games.state_space import StateSpace

__all__ = [
    "BestPlay",
    "Choice",
    "EndlessGame",
    "Formulas",
    "Gain",
    "Game",
    "Rule",
    "State",
    "StateSpace",
    "Stop",
    "Swap",
    "offspring_of",
    "ready",
    "rule_of",
    "state_space_of",
]
