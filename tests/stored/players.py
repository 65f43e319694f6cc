"""The values in players.pickle: a best play of three players with gains, and its game.

`python -m tests.stored.players FILE` writes it.
"""

import pickle
import sys
from pathlib import Path

from exactdice import BestPlay, Choice, Gain, Stop


def step(state, face):
    if face == 1:
        return Gain((0, "1/2", 0), state)
    return Choice({"take": Stop((1, 0, face)), "leave": Stop()}, player=2)


def values():
    play = BestPlay(step, 0, 3, players=3, per_roll=(-1, 0, 0))
    return play, play.game


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(pickle.dumps(values()))
