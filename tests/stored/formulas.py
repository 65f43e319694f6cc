"""The values of formulas.pickle. Run this file with the path to write."""

import pickle
import sys
from pathlib import Path

from exactdice import Family, Stop, formula, until


def step(n, count, face):
    return Stop() if count + 1 == n else count + 1


def values():
    wait = until.pattern("HHH", die="H,T").duration
    family = Family(step, die=2, first=2)
    checked = formula(lambda k, n: k * (n - k), where=lambda k, n: k < n, seconds=1)
    return family, family.mean, checked, formula(lambda n: wait.sf(n), seconds=3)


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(pickle.dumps(values()))
