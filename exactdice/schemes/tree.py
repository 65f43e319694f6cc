"""The tree of Knuth and Yao in base N. For a win or a loss, it is the digit method.

Level i of the tree gives each outcome as many cases as digit i of its chance says. The lowest
cases end the game, and each of the others becomes N cases of the next level.
"""

import itertools
import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import cast

import gmpy2
from gmpy2 import mpq, mpz

from exactdice.arith import radix
from exactdice.arith.lazy import Forgetful, lazy
from exactdice.arith.sums import geometric_sum, horner
from exactdice.arith.types import Exact
from exactdice.reals import Real, as_fraction
from exactdice.schemes.cases import Deal, Run
from exactdice.schemes.laws import DigitsLaw, ExpansionsLaw, TreeLaw
from exactdice.waiting import Law, RoundsLaw

_TABLE = 2**15  # the entries of the table that settles the first throws of a sample
_KEPT_LEVELS = 256
_SUMMED_DIGITS = 20_000


def block_chance(block: Exact, scale: Exact) -> Exact:
    """Return the value of a block of digits that repeats, where scale is N**(its length)."""
    return geometric_sum(block / scale, 1 / scale)


def bet_shares(digit: Exact, base: Exact) -> list[Exact]:
    """Return the faces that win and those that lose, at a digit that is not the last."""
    return [digit, base - 1 - digit]


class Tree(Forgetful, ABC):
    """The rule for a die with `base` sides. Throws are numbered from 0."""

    base: int
    sizes: Sequence[int]  # of the runs of outcomes

    @abstractmethod
    def digits(self, level: int) -> list[int]:
        """Return the digit of each run's chance; level 0 is the whole part."""

    @abstractmethod
    def cycle(self, most: int) -> tuple[int, int | None] | None:
        """Return the levels before they repeat, and how many repeat, if it is at most `most`.

        The second is None if the tree ends there.
        """

    @abstractmethod
    def chances(self) -> list[Exact]:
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
        deal = self._deals.get(level) or Deal(self.digits(level), self.sizes)
        if level < _KEPT_LEVELS:
            self._deals[level] = deal
        return deal

    def play(self, throws: Iterable[int], level: int = 0, case: int = 0) -> int | None:
        """Return the index of the outcome, from a case of a level; None if the throws run out."""
        rest = iter(throws)
        while case >= (deal := self.deal(level)).size:
            if (throw := next(rest, None)) is None:
                return None
            level, case = level + 1, (case - deal.size) * self.base + throw
        return deal.outcome(case)

    @lazy
    def _table(self) -> tuple[list[int], int, int, int]:
        """The outcomes of the lowest readings of the first throws as one number.

        With them go the number of those throws, of their readings, and of bits to draw one.
        """
        depth = next(k for k in itertools.count() if self.base ** (k + 1) > _TABLE)
        table: list[int] = []
        for level in range(depth + 1):
            for index, cases in self.deal(level).spans():
                table += [index] * (len(cases) * self.base ** (depth - level))
        return table, depth, self.base**depth, (self.base**depth - 1).bit_length()

    def sample(self, rng: random.Random) -> int:
        """Return the index of an outcome, with the first throws made at once."""
        table, depth, readings, bits = self._table
        while (reading := rng.getrandbits(bits)) >= readings:
            pass
        if reading < len(table):
            return table[reading]
        endless = map(rng.randrange, itertools.repeat(self.base))
        return cast(int, self.play(endless, depth, reading - len(table) + self.deal(depth).size))


class RationalTree(Tree):
    """The tree for whole weights. A modular power gives any level, so no period is walked."""

    def __init__(self, runs: Sequence[Run], base: int) -> None:
        self.base, self.sizes = base, [run.size for run in runs]
        self._weights = [run.weight for run in runs]
        self._total = sum(run.weight * run.size for run in runs)

    def _remainders(self, level: int) -> Iterator[int]:
        """Yield, over the total, what each chance still lacks after a level, times N**level."""
        shift = int(gmpy2.powmod(self.base, level, self._total))
        return (weight * shift % self._total for weight in self._weights)

    def digits(self, level: int) -> list[int]:
        if not level:
            return [weight // self._total for weight in self._weights]
        return [rest * self.base // self._total for rest in self._remainders(level - 1)]

    def cycle(self, most: int) -> tuple[int, int | None] | None:
        before, cyclic = radix.preperiod(self._total, self.base)
        length = None if cyclic == 1 else radix.period(cyclic, self.base, most)
        return None if before > most or (cyclic > 1 and not length) else (before, length)

    def chances(self) -> list[Exact]:
        """Add up the cases of the levels. If they are too many, the rule's carry ends the sum."""
        most = max(2, _SUMMED_DIGITS // (len(self.sizes) + self._total.bit_length() // 64))
        cycle = self.cycle(most)
        before, length = cycle or (min(most, 64), None)
        levels = [self.digits(level) for level in range(before + (length or 0) + 1)]
        chances = []
        for digits, carry in zip(zip(*levels, strict=True), self._remainders(before), strict=True):
            if length:
                block = horner(digits[before + 1 :], self.base)
                rest = block_chance(block, mpq(self.base) ** length)
            else:
                rest = mpq(carry, self._total)  # 0 where the tree ends
            chances.append(
                (horner(digits[: before + 1], self.base) + rest) / mpz(self.base) ** before
            )
        return chances

    def duration(self, kept: Sequence[int] | None) -> Law:
        if kept is None and sum(self.sizes) == 2 and radix.preperiod(self._total, self.base)[1] > 1:
            return RoundsLaw(self.base - 1, self.base)  # one case goes on, on every level
        return TreeLaw(zip(self._weights, kept or self.sizes, strict=True), self._total, self.base)


class IrrationalTree(Tree):
    """The tree for chances that add up to 1, whose digits are drawn as they are needed."""

    def __init__(self, chances: Sequence[Real], base: int) -> None:
        self.base, self._chances, self.sizes = base, chances, [1] * len(chances)
        self.digits(64)  # a rational in disguise whose digits end is undecided here, and not later

    def digits(self, level: int) -> list[int]:
        if not level:
            return [0] * len(self.sizes)
        streams = (chance.stream(base=self.base, start=level) for chance in self._chances)
        return (
            bet_shares(next(next(streams)), self.base)
            if len(self.sizes) == 2
            else list(map(next, streams))
        )

    def cycle(self, most: int) -> None:
        return None

    def chances(self) -> list[Exact]:
        """The cases of the levels are the digits of each chance, so they add up to it."""
        return list(self._chances)

    def duration(self, kept: Sequence[int] | None) -> Law:
        if kept is None and len(self.sizes) == 2:
            return RoundsLaw(self.base - 1, self.base)
        chances = list(itertools.compress(self._chances, kept or self.sizes))
        if len(chances) > 1:
            return ExpansionsLaw(chances, sum(chances, Real(0)) if kept else Real(1), self.base)
        if (exact := as_fraction(chances[0])) is None:
            return DigitsLaw(chances[0], self.base)
        return TreeLaw([(exact.numerator, 1)], exact.denominator, self.base)
