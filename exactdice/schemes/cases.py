"""Outcomes in order, and the equally likely cases that are dealt out to them."""

import bisect
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from exactdice.die import Die, is_fair, sides, weights


class Run(NamedTuple):
    """Neighbouring outcomes with one weight. A fair target is one run, however long."""

    weight: int
    size: int


def runs_of(target: Die) -> list[Run]:
    """Return the runs of a die with whole weights."""
    if is_fair(target):
        return [Run(1, sides(target))]
    groups = itertools.groupby(weights(target).values())
    return [Run(int(weight), len(list(group))) for weight, group in groups]


class Deal:
    """The lowest cases, dealt out in order: shares[r] to each outcome of run r."""

    def __init__(self, shares: Sequence[int], sizes: Sequence[int]) -> None:
        self.shares = shares
        run_cases = [share * size for share, size in zip(shares, sizes, strict=True)]
        self._firsts = [0, *itertools.accumulate(sizes)]  # the first outcome of each run
        self._lows = [0, *itertools.accumulate(run_cases)]  # and its lowest case
        self.size = self._lows[-1]

    def outcome(self, case: int) -> int:
        """Return the index of the outcome that has a case below `size`."""
        run = bisect.bisect_right(self._lows, case) - 1
        return self._firsts[run] + (case - self._lows[run]) // self.shares[run]

    def spans(self) -> Iterator[tuple[int, range]]:
        """Yield the index and the cases of each outcome that has any."""
        for run, share in enumerate(self.shares):
            if share == 0:
                continue
            lows = range(self._lows[run], self._lows[run + 1], share)
            for index, low in enumerate(lows, self._firsts[run]):
                yield index, range(low, low + share)
