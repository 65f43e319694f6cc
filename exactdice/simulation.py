"""Monte Carlo simulation: really play a puzzle, as a check on its exact answers.

No formula of the puzzle is used. Each estimate comes with its standard error.
"""

import bisect
import itertools
import math
import random
from collections import Counter
from collections.abc import Callable, Hashable
from fractions import Fraction
from functools import cache
from typing import NamedTuple, TypeAlias, cast

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.progress import progress
from exactdice.arith.types import Ratio
from exactdice.die import Die, DieLike, Face, Node, Weights, mean_rolls, played
from exactdice.errors import LimitError, warn
from exactdice.games import Rule, StateSpace, Stop
from exactdice.waiting import as_ratio

Roller: TypeAlias = Callable[[Die[object]], Face]
# Plays once, for at most so many rolls. It returns the wait, or math.inf, and the Stop if any.
Playing: TypeAlias = Callable[[Roller, float], tuple[float, Stop | None]]

CROWD = 1_000  # a population that is given up as one that never dies out
_SAFE = Fraction(979, 1000)  # its power CROWD is below a billionth
_LARGEST = 10**70  # a simulated value; its fourth power, which an error needs, must fit a float


class Estimate(NamedTuple):
    """A simulated value and its standard error."""

    value: float
    error: float


def play_snake(die: Die, magician: Die, spectator: Die) -> Playing:
    """Return the play in which the walker who trails moves, until both stand on one die."""

    def play(roll: Roller, horizon: float) -> tuple[float, None]:
        rear, front = sorted([roll(magician), roll(spectator)])
        while rear < front <= horizon:
            rear, front = sorted([rear + roll(die), front])
        if front > horizon:
            return math.inf, None
        return front, None

    return play


def play_repeat(die: Die, times: int, *, counts_first: bool) -> Playing:
    """Return the play that rolls until a face has come up so often."""

    def play(roll: Roller, horizon: float) -> tuple[float, None]:
        seen: dict[Face, int] = {}
        rolls = 0
        if counts_first:
            rolls = 1
        while rolls <= horizon:
            face = roll(die)
            seen[face] = seen.get(face, 0) + 1
            if seen[face] == times:
                return rolls, None
            rolls += 1
        return math.inf, None

    return play


def play_rule(rule: Rule) -> Playing:
    """Return the play that follows the step of a ready rule, which always rolls one die."""
    die = cast(Die, rule.die)

    def play(roll: Roller, horizon: float) -> tuple[float, Stop | None]:
        state = roll(rule.start)
        rolls = 0
        while not isinstance(state, Stop):
            if rolls >= horizon:
                return math.inf, None
            state = rule.step(state, roll(die))
            rolls += 1
        return rolls, state

    return play


def play_states(space: StateSpace) -> Playing:
    """Return the play that follows the moves that were found for a game."""
    chain = space.h_transformed.chain
    start: Die = Die(chain.start_weights)

    @cache
    def die_at(node: int) -> Die:
        return Die(dict(enumerate(weight for _, weight in chain.model.row(node))))

    def play(roll: Roller, horizon: float) -> tuple[float, Stop | None]:
        node = roll(start)
        rolls = 0
        while not isinstance(space.states[node], Stop):
            if rolls >= horizon:
                return math.inf, None
            move = roll(die_at(node))
            node = chain.model.graph.row(node)[move]
            rolls += 1
        return rolls, space.states[node]

    return play


def play_die(die: Die[object]) -> Playing:
    """Return the play that rolls one die."""

    def play(roll: Roller, horizon: float) -> tuple[float, None]:
        return roll(die), None

    return play


def play_notation(tree: Node) -> tuple[Playing, int]:
    """Return the play that rolls each die of the notation, and about how many those are."""
    dice: dict[int, Die] = {}  # by the id of their weights, which the tree keeps alive

    def play(roll: Roller, horizon: float) -> tuple[float, None]:
        def roll_weights(weights: Weights) -> Face:
            if id(weights) not in dice:
                dice[id(weights)] = Die(cast(DieLike, weights))
            return roll(dice[id(weights)])

        return cast(float, played(tree, roll_weights)), None

    return play, math.ceil(mean_rolls(tree))


def play_versus(first: Playing, second: Playing) -> Playing:
    """Return the play that gives 1 if the first total is the higher, -1 if the lower, or 0."""

    def play(roll: Roller, horizon: float) -> tuple[float, None]:
        mine, _ = first(roll, horizon)
        theirs, _ = second(roll, horizon)
        return (mine > theirs) - (mine < theirs), None

    return play


def _crowd_lasts(offspring: Die) -> bool:
    """Tell whether a crowd surely has less than a billionth chance to die out.

    One line dies out with the least chance q that the generating function f keeps fixed, so
    f(s) <= s proves q <= s. A smaller family in place of a huge one only makes f larger.
    """
    value: Ratio = 0
    for children, chance in offspring.items():
        value += as_ratio(chance) * _SAFE ** min(int(children), CROWD)
    return value <= _SAFE


def play_branching(offspring: Die, start: int) -> Playing:
    """Return the play in which each member rolls for its children. A crowd counts as endless."""
    is_safe = cache(lambda: _crowd_lasts(offspring))

    def play(roll: Roller, horizon: float) -> tuple[float, Stop | None]:
        alive = start
        generations = 0
        while alive > 0:
            if generations >= horizon:
                return math.inf, None
            if alive > CROWD:
                if not is_safe():
                    warn(
                        f"the simulation counts a population of over {CROWD:,} as endless, but "
                        "this one may still die out, so the simulated values can be off"
                    )
                return math.inf, None
            alive = sum(roll(offspring) for _ in range(alive))
            generations += 1
        return generations, Stop()

    return play


def _limited_roll(rng: random.Random) -> Roller:
    """Return a roll that stops at the limit: a rare play may be far longer than was foreseen."""
    most = limits.SIMULATION.most
    made = 0

    def roll(die: Die[object]) -> Face:
        nonlocal made
        made += 1
        if made > most:
            limits.SIMULATION.check(made, "the simulation", "simulate fewer plays")
        return die.sample(rng)

    return roll


class Simulation:
    """Many plays, each given up past the horizon. `rolls` is about how many one play takes.

    Its members have the names of a WaitingTime's, and give estimates.
    """

    def __init__(
        self,
        play: Playing,
        count: int,
        seed: int | None,
        horizon: float,
        rolls: int,
        *,
        is_count: bool = True,
    ) -> None:
        limits.SIMULATION.check(count * (rolls + 1), "the simulation", "simulate fewer plays")
        roll = _limited_roll(random.Random(seed))
        self._count = count
        self._is_count = is_count
        self._waits: Counter[float] = Counter()
        self._stops: Counter[Stop | None] = Counter()
        for _ in progress(range(count), "playing", count):
            wait, stop = play(roll, horizon)
            self._waits[wait] += 1
            self._stops[stop] += 1

    def _share(self, hits: int) -> Estimate:
        share = hits / self._count
        return Estimate(share, math.sqrt(share * (1 - share) / self._count))

    def _chance(self, event: Callable[[float], bool]) -> Estimate:
        return self._share(sum(count for wait, count in self._waits.items() if event(wait)))

    def pmf(self, n: float) -> Estimate:
        """Return the share of the plays whose wait is n."""
        return self._chance(lambda wait: wait == n)

    def cdf(self, n: float) -> Estimate:
        """Return the share of the plays whose wait is at most n."""
        return self._chance(lambda wait: wait <= n)

    def sf(self, n: float) -> Estimate:
        """Return the share of the plays whose wait is above n."""
        return self._chance(lambda wait: wait > n)

    def at_least(self, n: float) -> Estimate:
        """Return the share of the plays whose wait is n or more."""
        return self._chance(lambda wait: wait >= n)

    @property
    def never(self) -> Estimate:
        """The share of the plays that were given up."""
        return self._chance(math.isinf)

    def outcome(self, outcome: Hashable) -> Estimate:
        """Return the share of the plays with an outcome."""
        return self._share(self._stops[Stop(outcome)])

    def _check_size(self) -> None:
        if any(math.inf > abs(wait) > _LARGEST for wait in self._waits):
            raise LimitError(
                "the simulated values are past 10^70, which is too large for their estimates",
                "leave out --simulate, or ask only for chances",
            )

    def _central(self, order: int, mean: Ratio) -> mpq:
        """Return the moment exactly: in floats, a large mean would swallow a small spread."""
        total = sum((n * (mpq(wait) - mean) ** order for wait, n in self._waits.items()), mpq(0))
        return total / self._count

    @property
    def mean(self) -> Estimate | None:
        """The mean wait, if every play ended."""
        if math.inf in self._waits:
            return None
        self._check_size()
        mean = self._central(1, 0)
        return Estimate(float(mean), math.sqrt(self._central(2, mean) / max(1, self._count - 1)))

    @property
    def variance(self) -> Estimate | None:
        """The variance of the waits, if every play ended."""
        if math.inf in self._waits:
            return None
        self._check_size()
        mean = self._central(1, 0)
        second = self._central(2, mean)
        error = math.sqrt((self._central(4, mean) - second**2) / self._count)
        return Estimate(float(second * self._count / max(1, self._count - 1)), error)

    @property
    def median(self) -> Estimate | None:
        """The sample's median."""
        return self.quantile(Fraction(1, 2))

    def quantile(self, p: Fraction) -> Estimate | None:
        """Return the sample's quantile, with half the span of one standard error in p each way."""
        self._check_size()
        waits = sorted(self._waits)
        ranks = list(itertools.accumulate(self._waits[wait] for wait in waits))
        rank = p * self._count  # as a float, 7% of 100 is above 7
        spread = Fraction(math.sqrt(p * (1 - p) * self._count))

        def wait_at(rank: Fraction) -> float:
            return waits[min(bisect.bisect_left(ranks, rank), len(waits) - 1)]

        low = wait_at(rank - spread)
        middle = wait_at(rank)
        high = wait_at(rank + spread)
        if high == math.inf:
            return None
        if p == 0 and self._is_count:
            middle = 0
        return Estimate(middle, (high - low) / 2)
