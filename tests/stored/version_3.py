"""The values in version-3.pickle: the kinds that this version of the format added.

`python -m tests.stored.version_3 FILE` writes them. The test knows their answers by other roads.
"""

import pickle
import sys
from pathlib import Path

from exactdice import BestPlay, Deck, Die, Game, Stop, until
from tests.tunings import tuned

MACHINE = [[[0.9, 0.1], [0, 1]], [[1, 0], [0.75, 0.25]]], [[10, 6], [2, -5]]


def certified_mean_reward():
    with tuned(pruned_moves=0):
        return BestPlay.from_arrays(*MACHINE, average=True).certified.value


def to_three(state, face):
    if face == 3:
        return Stop()
    return state


def up_or_down(state, face):
    return {1: -1, 2: 2, 3: 0}[face]


def values():
    matrix = Game.from_matrix({"on": {"on": "2/3", "off": "1/3"}, "off": {"off": 1}})
    six = until.pattern([6]).duration
    return {
        "matrix": matrix,
        "after": matrix.after(2),
        "certified after": matrix.certified.after(2),
        "long sum": six + 2 + six + six,
        "collection": until.collect(10**8).duration.certified.mean,
        "deck": Deck({"ace": 4, "other": 48}),
        "comparison": Die(6) >= 5,
        "sum without a least value": Game(to_three, 0, 3).total(up_or_down) + Die(4),
        "certified remainder": until.ruin(1, "inf", {-1: 9, 1: 1}).duration.certified.mod(4)[1],
        "rolled target": until.total("1d4", die=2),
        "discounted play": BestPlay.from_arrays(*MACHINE, discount=0.95),
        "certified mean reward": certified_mean_reward(),
        "certified race": until.first(six, six).certified,
    }


if __name__ == "__main__":
    table = {name: pickle.dumps(value) for name, value in values().items()}
    Path(sys.argv[1]).write_bytes(pickle.dumps(table))
