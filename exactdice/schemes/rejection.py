"""Rejection: a round of throws is one number; the lowest decide, and the rest start again."""

import random
from collections.abc import Iterable, Sequence

from gmpy2 import mpq, mpz

from exactdice.arith.search import least
from exactdice.arith.sums import geometric_sum
from exactdice.arith.types import Exact
from exactdice.schemes.cases import Deal, Run
from exactdice.waiting import Law, RoundsLaw


def rejection_chance(share: Exact, deciding: Exact, cases: Exact) -> Exact:
    """Return the chance of an outcome with `share` of the cases. Symbols work too."""
    return geometric_sum(share / cases, (cases - deciding) / cases)


class Rejection:
    """The rule for whole weights and a die with `base` sides. Throws are numbered from 0."""

    def __init__(self, runs: Sequence[Run], base: int) -> None:
        self.base, self.sizes = base, [run.size for run in runs]
        self.deal = Deal([run.weight for run in runs], self.sizes)
        self.throws = least(lambda count: mpz(base) ** count >= self.deal.size)
        self.cases: int = base**self.throws

    def play(self, throws: Iterable[int]) -> int | None:
        """Return the index of the outcome, or None if the throws run out."""
        if not self.throws:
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
