"""The values in subclasses-0.1.0.pickle: a user's own subclasses, with an attribute of their own.

`python -m tests.stored.subclasses_0_1_0 FILE` wrote it, with the package of commit 462921f. The
classes here are named in the pickles, so they must stay.
"""

import pickle
import sys
from pathlib import Path

from exactdice import Die, FirstRepeat, Game, Real, Scheme, Snake
from tests.stored.values import answers, craps


class OwnGame(Game):
    pass


class OwnDie(Die):
    pass


class OwnScheme(Scheme):
    pass


class OwnSnake(Snake):
    pass


class OwnRepeat(FirstRepeat):
    pass


class OwnReal(Real):
    pass


def values():
    from tests.stored import subclasses_0_1_0 as own  # by these names, also in a script

    return {
        "game": own.OwnGame(craps, 0, "2d6"),
        "game won": own.OwnGame(craps, 0, "2d6").given("win"),
        "die": own.OwnDie({1: 1, 2: 3}),
        "fair die": own.OwnDie(6),
        "scheme": own.OwnScheme("1/7"),
        "rejection": own.OwnScheme("1/7", method="rejection"),
        "irrational scheme": own.OwnScheme("1/pi"),
        "snake": own.OwnSnake(4),
        "repeat": own.OwnRepeat(6),
        "real": own.OwnReal("1/pi"),
    }


if __name__ == "__main__":
    table = {}
    for name, value in values().items():
        value.note = name
        table[name] = pickle.dumps(value), answers(value)
    Path(sys.argv[1]).write_bytes(pickle.dumps(table))
