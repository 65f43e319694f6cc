"""Rejection sampling: a round of throws is one number; the lowest decide, the rest start again.

Let the weights add up to b, and let a round be the fewest throws k with N**k >= b. An outcome of
weight a gets a of the N**k cases. It may come after any number of failed rounds, so its chance is

    the sum over j >= 0 of (1 - b / N**k)**j * a / N**k  =  a / b.

The number of rounds is geometric, with mean N**k / b, and is independent of the outcome.
"""

import random
from collections.abc import Iterable, Sequence

from gmpy2 import mpq, mpz

from exactdice.arith.search import least
from exactdice.arith.sums import geometric_sum
from exactdice.arith.types import Exact, Rational
from exactdice.schemes.cases import Deal, Run
from exactdice.waiting import Law, RoundsLaw


def rejection_chance(share: Exact, deciding: Exact, cases: mpq | Rational) -> Exact:
    """Return the chance of an outcome with `share` of the cases. Symbols work too."""
    return geometric_sum(share / cases, (cases - deciding) / cases)


class Rejection:
    """The rule for whole weights and a die with `base` sides. Throws are numbered from 0."""

    def __init__(self, runs: Sequence[Run], base: int) -> None:
        self.base = base
        self.sizes = [run.size for run in runs]
        self.deal = Deal([run.weight for run in runs], self.sizes)
        self.throws = least(lambda count: mpz(base) ** count >= self.deal.size)
        self.cases: int = base**self.throws

    def play(self, throws: Iterable[int]) -> int | None:
        """Return the index of the outcome, or None if the throws run out."""
        if self.throws == 0:
            return self.deal.outcome(0)
        case = 0
        for count, throw in enumerate(throws, 1):
            case = case * self.base + throw
            if count % self.throws == 0:
                if case < self.deal.size:
                    return self.deal.outcome(case)
                case = 0
        return None

    def sample(self, rng: random.Random) -> int:
        """Return the index of an outcome. The round that decides is uniform on its cases."""
        return self.deal.outcome(rng.randrange(self.deal.size))

    def chances(self) -> list[Exact]:
        """Return the chance of one outcome of each run."""
        cases = mpq(self.cases)
        return [rejection_chance(share, self.deal.size, cases) for share in self.deal.shares]

    def duration(self, kept: Sequence[int] | None) -> Law:
        """Return the law of the throws, which is the same whatever the outcome."""
        return RoundsLaw(self.deal.size, self.cases, self.throws)

    def trials(self, kept: Sequence[int] | None) -> Law:
        """Return the law of the rounds."""
        return RoundsLaw(self.deal.size, self.cases, min(1, self.throws))
