"""The value in layered-total.pickle: the chance of more than one 2 in the rolls to a total of 4.

`python -m tests.stored.layered_total FILE` writes it.
"""

import pickle
import sys
from pathlib import Path

from exactdice import until
from tests.tunings import tuned


def value():
    with tuned(layered_nodes=0, layered_fill=0, written_bits=0):
        return until.total(4, {1: 1, 2: 2}).total(lambda so_far, face: face == 2).certified.sf(1)


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(pickle.dumps(value()))
