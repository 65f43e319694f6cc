"""The values in solving.pickle: three roots that are known by their brackets, and formulas in n.

`python -m tests.stored.solving FILE` writes them.
"""

import pickle
import sys
from pathlib import Path

import sympy

from exactdice import Game, solve


def square(x):
    return x * x


def values():
    p, n = sympy.symbols("p n")
    return (
        solve(square, 2, between=(1, 2)),
        solve(sympy.exp(p), 2, between=(0, 1)),
        solve(p**101, 2, between=(1, 2)),
        Game.from_matrix({"on": {"on": 1 - p, "off": p}, "off": {"off": 1}}).after(n),
    )


if __name__ == "__main__":
    from tests.stored import solving  # so that the pickle names `square` by its module

    Path(sys.argv[1]).write_bytes(pickle.dumps(solving.values()))
