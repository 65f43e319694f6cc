"""The values in turns.pickle: a Turn, a game of two turns, unsolved and solved, and a Real.

`python -m tests.stored.turns FILE` writes them.
"""

import pickle
import sys
from pathlib import Path

from exactdice import BestPlay, Gain, Stop, Turn
from tests.tunings import tuned


def step(left, face):
    option, hand = face
    if option == "pair" and hand[0] != hand[1]:
        return None
    return Gain({"pair": 5, "sum": sum(hand)}[option], left - 1 or Stop())


def values():
    turn = Turn(2, {1: 1, 2: 1, 3: 2}, rolls=2, options=["pair", "sum"])
    solved = BestPlay(step, 2, turn)
    assert solved.value
    with tuned(written_solution_bits=0):
        certified = BestPlay(step, 2, turn).certified.value
    return turn, BestPlay(step, 2, turn), solved, certified


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(pickle.dumps(values()))
