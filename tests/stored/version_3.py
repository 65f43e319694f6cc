"""The values in version-3.pickle: the kinds that this version of the format added.

`python -m tests.stored.version_3 FILE` writes them. The test knows their answers by other roads.
"""

import pickle
import sys
from pathlib import Path

from exactdice import Game, until


def values():
    matrix = Game.from_matrix({"on": {"on": "2/3", "off": "1/3"}, "off": {"off": 1}})
    six = until.pattern([6]).duration
    return {
        "matrix": matrix,
        "after": matrix.after(2),
        "certified after": matrix.certified.after(2),
        "long sum": six + 2 + six + six,
        "collection": until.collect(10**8).duration.certified.mean,
        "certified race": until.first(six, six).certified,
    }


if __name__ == "__main__":
    table = {name: pickle.dumps(value) for name, value in values().items()}
    Path(sys.argv[1]).write_bytes(pickle.dumps(table))
