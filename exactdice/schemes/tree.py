"""The tree of Knuth and Yao in base N. For a win or a loss, it is the digit method.

Level i of the tree gives each outcome as many cases as digit i of its chance says. The lowest
cases end the game, and each of the others becomes N cases of the next level.

A case of level i has the chance N**-i, so an outcome's cases add up to its expansion in base N.
No rule that is exact can have ended more often within i throws. So none takes fewer on average.
The tree is also called the discrete distribution generating (DDG) tree.
"""

import itertools
import math
import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import gmpy2
from gmpy2 import mpq

from exactdice.arith import radix
from exactdice.arith.lazy import Forgetful, lazy
from exactdice.arith.sums import geometric_sum, horner
from exactdice.arith.types import Exact, Expression, Rational
from exactdice.reals import Real, as_fraction
from exactdice.schemes.cases import Deal, Run
from exactdice.schemes.laws import DigitsLaw, ExpansionsLaw, TreeLaw
from exactdice.tuning import TUNING
from exactdice.waiting import Law, RoundsLaw

D = TypeVar("D", int, Expression)  # the proofs put symbols in

_TABLE = 2**15  # the entries of the table that settles the first throws of a sample
_KEPT_LEVELS = 256


def block_chance(block: Exact, scale: mpq | Rational) -> Exact:
    """Return the value of a block of digits that repeats, where scale is N**(its length)."""
    return geometric_sum(block / scale, 1 / scale)


def bet_shares(digit: D, base: D) -> list[D]:
    """Return the faces that win and those that lose, at a digit that is not the last."""
    return [digit, base - 1 - digit]


class Cycle(NamedTuple):
    """The levels after the whole part: so many come once, and then so many repeat."""

    preperiod: int
    period: int  # 0 if the tree ends after the preperiod

    @property
    def levels(self) -> int:
        """How many levels it takes to show the whole tree."""
        return self.preperiod + self.period


@dataclass(slots=True)  # whose fields are quicker to read than those of a NamedTuple
class _FirstThrows:
    """The first throws of a sample, which are read as one number."""

    table: list[int]  # the outcome for each reading that ends the game; those are the lowest
    depth: int  # how many throws they are
    readings: int  # N**depth
    bits: int  # that it takes to draw a reading


class Tree(Forgetful, ABC):
    """The rule for a die with `base` sides. Throws are numbered from 0."""

    base: int
    sizes: Sequence[int]  # of the runs of outcomes

    @abstractmethod
    def digits(self, level: int) -> list[int]:
        """Return the digit of each run's chance; level 0 is the whole part."""

    @abstractmethod
    def cycle(self, most: int) -> Cycle | None:
        """Return how the levels repeat, if neither the preperiod nor the period is above `most`."""

    @abstractmethod
    def chances(self) -> Sequence[Exact | Real]:
        """Return the chance of one outcome of each run."""

    @abstractmethod
    def duration(self, kept: Sequence[int] | None) -> Law:
        """Return the law of the throws, given one of kept[r] outcomes of each run r."""

    def trials(self, kept: Sequence[int] | None) -> Law:
        """Return the law of the rounds, each of which is one throw."""
        return self.duration(kept)

    @lazy
    def _deals(self) -> dict[int, Deal]:
        return {}

    def deal(self, level: int) -> Deal:
        """Return the cases that end the game on a level."""
        deal = self._deals.get(level)
        if deal is None:
            deal = Deal(self.digits(level), self.sizes)
            if level < _KEPT_LEVELS:
                self._deals[level] = deal
        return deal

    def play(self, throws: Iterable[int], level: int = 0, case: int = 0) -> int | None:
        """Return the index of the outcome, from a case of a level; None if the throws run out."""
        rest = iter(throws)
        while True:
            deal = self.deal(level)
            if case < deal.size:
                return deal.outcome(case)
            throw = next(rest, None)
            if throw is None:
                return None
            level += 1
            case = (case - deal.size) * self.base + throw

    @lazy
    def _first_throws(self) -> _FirstThrows:
        depth = 0
        while self.base ** (depth + 1) <= _TABLE:
            depth += 1
        table: list[int] = []
        for level in range(depth + 1):
            for index, cases in self.deal(level).spans():
                table += [index] * (len(cases) * self.base ** (depth - level))
        readings = self.base**depth
        return _FirstThrows(table, depth, readings, (readings - 1).bit_length())

    def sample(self, rng: random.Random) -> int:
        """Return the index of an outcome, with the first throws made at once."""
        first = self._first_throws
        reading = rng.getrandbits(first.bits)
        while reading >= first.readings:
            reading = rng.getrandbits(first.bits)
        if reading < len(first.table):
            return first.table[reading]
        case = self.deal(first.depth).size + reading - len(first.table)
        throws = map(rng.randrange, itertools.repeat(self.base))
        index = self.play(throws, first.depth, case)
        assert index is not None  # the throws never run out
        return index


class RationalTree(Tree):
    """The tree for whole weights. A modular power gives any level, so no period is walked."""

    def __init__(self, runs: Sequence[Run], base: int) -> None:
        self.base = base
        self.sizes = [run.size for run in runs]
        self._weights = [run.weight for run in runs]
        self._total = sum(run.weight * run.size for run in runs)

    def _remainders(self, level: int) -> Iterator[int]:
        """Yield, over the total, what each chance still lacks after a level, times N**level."""
        shift = int(gmpy2.powmod(self.base, level, self._total))
        return (weight * shift % self._total for weight in self._weights)

    def digits(self, level: int) -> list[int]:
        if level == 0:
            return [weight // self._total for weight in self._weights]
        return [rest * self.base // self._total for rest in self._remainders(level - 1)]

    def cycle(self, most: int) -> Cycle | None:
        preperiod, cyclic = radix.preperiod(self._total, self.base)
        if preperiod > most:
            return None
        if cyclic == 1:
            return Cycle(preperiod, 0)
        period = radix.period(cyclic, self.base, most)
        if period is None:
            return None
        return Cycle(preperiod, period)

    def chances(self) -> list[Exact]:
        """Add up the cases of the levels.

        If they are too many, add the first ones, and the remainder of the long division that
        gives the later digits.
        """
        level_size = len(self.sizes) + self._total.bit_length() // 64
        most = max(2, TUNING.summed_tree_digits // level_size)
        cycle = self.cycle(most)
        if cycle is None:
            cycle = Cycle(min(most, 64), 0)
        preperiod, period = cycle
        levels = [self.digits(level) for level in range(cycle.levels + 1)]
        expansions = zip(*levels, strict=True)
        chances: list[Exact] = []
        for digits, remainder in zip(expansions, self._remainders(preperiod), strict=True):
            head = horner(digits[: preperiod + 1], self.base)
            if period > 0:
                block = horner(digits[preperiod + 1 :], self.base)
                rest = block_chance(block, mpq(self.base) ** period)
            else:
                rest = mpq(remainder, self._total)  # 0 where the tree ends
            chances.append((head + rest) / mpq(self.base) ** preperiod)
        return chances

    def duration(self, kept: Sequence[int] | None) -> Law:
        if kept is None and sum(self.sizes) == 2:
            _, cyclic = radix.preperiod(self._total, self.base)
            if cyclic > 1:
                return RoundsLaw(self.base - 1, self.base)  # one case goes on, on every level
        counts = zip(self._weights, kept or self.sizes, strict=True)
        return TreeLaw(counts, self._total, self.base)


class IrrationalTree(Tree):
    """The tree for chances that add up to 1, whose digits are drawn as they are needed."""

    def __init__(self, chances: Sequence[Real], base: int) -> None:
        self.base = base
        self.sizes = [1] * len(chances)
        self._chances = chances
        # A fraction in disguise has no certain digit where its digits end. If that is within the
        # first levels, say so now and not in the middle of a play.
        self.digits(64)

    def digits(self, level: int) -> list[int]:
        if level == 0:
            return [0] * len(self.sizes)
        if len(self._chances) == 2:
            return bet_shares(self._digit(self._chances[0], level), self.base)
        return [self._digit(chance, level) for chance in self._chances]

    def _digit(self, chance: Real, level: int) -> int:
        return next(chance.stream(base=self.base, start=level))

    def cycle(self, most: int) -> None:
        return None

    def chances(self) -> list[Real]:
        """The cases of the levels are the digits of each chance, so they add up to it."""
        return list(self._chances)

    def duration(self, kept: Sequence[int] | None) -> Law:
        if kept is None:
            if len(self.sizes) == 2:
                return RoundsLaw(self.base - 1, self.base)
            return ExpansionsLaw(list(self._chances), Real(1), self.base)
        chances = list(itertools.compress(self._chances, kept))
        fractions = [known for known in map(as_fraction, chances) if known is not None]
        if len(fractions) == len(chances):
            total = math.lcm(*(known.denominator for known in fractions))
            return TreeLaw([(int(known * total), 1) for known in fractions], total, self.base)
        if len(chances) == 1:
            return DigitsLaw(chances[0], self.base)
        return ExpansionsLaw(chances, sum(chances, Real(0)), self.base)
