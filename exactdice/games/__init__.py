"""Any dice game with finitely many states."""

from exactdice.games.game import Game
from exactdice.games.rule import Stop

__all__ = ["Game", "Stop"]
