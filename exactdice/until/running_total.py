"""Add up the rolls until they reach a wall. With one wall alone, the walk may have no bound."""

import math
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, Self

import gmpy2
from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.convert import is_sympy, public
from exactdice.arith.inputs import Number, infinity, rational
from exactdice.arith.lazy import lazy
from exactdice.arith.progress import progress
from exactdice.arith.search import least
from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.chains import ChainLaw
from exactdice.die import (
    Chances,
    Die,
    DieLike,
    Face,
    is_symbolic,
    number,
    selected,
    total_weight,
    weights,
)
from exactdice.errors import DiceError
from exactdice.games import Formulas, Game, Rule, State, Stop, ready, state_space_of
from exactdice.infinite.walk import WalkLaw
from exactdice.reals import Real
from exactdice.storing import stored_as
from exactdice.until.shared import STATES, Process, ReadyLaw, title
from exactdice.waiting import Law

_UP_OR_DOWN: Die = Die({1: 1, -1: 1})


@stored_as("until.total")
def total(target: Number, die: DieLike = 6) -> "Game | Walk":
    """Roll until the running total is at least `target`; the outcome is the total.

    >>> total(5, die={1: 1, -1: 2}).outcomes[5]
    Fraction(1, 32)
    """
    goal, die = _amount(target, "the target"), _numeric(die)
    step, name = partial(add_to_total, goal), title("total", goal, die=die)
    if min(die) < 0 < goal:
        return _walk(name, 0, goal, die)
    STATES.check(goal // (max(die) or goal or 1) if goal > 0 else 0, "the total")
    origin, formulas = (total, goal, die), None
    if goal > 0 and max(die) > 0 and not is_symbolic(die) and goal <= _unit(die) * STATES.most:
        law = _RollsToTotal(origin, goal, die, lambda: ChainLaw(state_space_of(game).chain))
        formulas = Formulas(law, None, is_symmetric=False)
    game = ready(origin, name, step, step(0, 0), die, formulas)
    return game


class _RollsToTotal(ReadyLaw):
    """sf(n) is the chance that n rolls add up to less than the goal, from a power of the die."""

    def __init__(self, origin: tuple[Any, ...], goal: Exact, die: Die, make: Callable[[], Law]):
        super().__init__(origin, make)
        unit, lowest = _unit(die), min(die)
        self._goal, self._least, self._die = mpq(goal) / unit, int(lowest / unit), die
        self._faces = sorted((int((face - lowest) / unit), w) for face, w in weights(die).items())

    def _work(self, n: int) -> tuple[int, int]:
        """Return the coefficients that count, and the steps that they take."""
        count = min(int(-(-self._goal // 1)) - n * self._least, n * self._faces[-1][0] + 1)
        digits = limits.digits_in_power(total_weight(self._die), n)
        return count, limits.steps(count * len(self._faces), digits) + digits

    def sf(self, n: int) -> Exact:
        """By J. C. P. Miller's recurrence, each coefficient follows from the few before it."""
        count, work = self._work(n)
        if count <= 0:
            return mpq(0)
        limits.check_fraction(total_weight(self._die), n)
        limits.STEPS.check(work, "the exact fraction", limits.USE_CERTIFIED)
        (_, first), *others = self._faces
        recent = deque([mpz(first) ** n], maxlen=self._faces[-1][0] + 1)
        top = recent[0]
        for k in progress(range(1, count), "adding", count):
            terms = [(n * j + j - k) * w * recent[-j] for j, w in others if j <= k]
            recent.append(sum(terms) // (k * first))
            top += recent[-1]
        return mpq(top, mpz(total_weight(self._die)) ** n)

    def _is_short(self, n: int) -> bool:
        return self._work(n)[1] <= limits.STEPS.most // 50

    def pmf(self, n: int) -> Exact:
        return Law.pmf(self, n)

    def certified_sf(self, n: int) -> Real:
        return Real(self.sf(n)) if self._is_short(n) else super().certified_sf(n)

    def quantile(self, p: mpq) -> Exact:
        """Search from where the normal law puts it. By symmetry, medians are often exact ties.

        The floats only give that first guess.
        """
        if max(self._die) > _unit(self._die) * 2**64:  # its variance may be no float
            return super().quantile(p)
        mean, spread = (
            float(self._die.mean / _unit(self._die)),
            math.sqrt(self._die.variance / _unit(self._die) ** 2),
        )
        if not (1e-12 < p < 1 - 1e-12 and mean > 1e-3):
            return super().quantile(p)
        from statistics import NormalDist

        shift = NormalDist().inv_cdf(float(p)) * spread
        guess = int(((shift + math.sqrt(shift**2 + 4 * mean * float(self._goal))) / 2 / mean) ** 2)
        if not self._is_short(2 * guess // 3):
            return super().quantile(p)
        back = least(lambda k: k >= guess or self.sf(guess - k) > 1 - p)
        return guess - back + 1 if back else least(lambda n: bool(self.sf(n) <= 1 - p), guess + 1)


def _unit(die: Die) -> mpq:
    """Return the greatest rational of which every face is a whole multiple."""
    return mpq(gmpy2.gcd(*(f.numerator for f in die)), gmpy2.lcm(*(f.denominator for f in die)))


@stored_as("until.ruin")
def ruin(start: Number, goal: Number, die: DieLike = _UP_OR_DOWN) -> "Game | Walk":
    """Add the rolls to `start` until the sum is at most 0 or at least `goal`; that is the outcome.

    >>> ruin(3, 10).outcomes[10], ruin(1, math.inf, die={2: 1, -1: 1}).outcomes[0].to_sympy()
    (Fraction(3, 10), -1/2 + sqrt(5)/2)
    """
    first, die = _amount(start, "the start"), _numeric(die)
    top = math.inf if infinity(goal) == math.inf else _amount(goal, "the goal")
    if top <= 0:
        raise DiceError(f"the goal must be above 0, got {brief(top)}")
    step, name = partial(add_to_purse, top), title("ruin", first, top, die=die)
    if top == math.inf and min(first, max(die)) > 0:
        return _walk(name, first, 0, die)
    if 0 < first < top:
        for way, stride in ((top - first, max(die)), (first, -min(die))):
            STATES.check(way // stride if stride > 0 else 0, "the way to ruin or to the goal")
    return ready((ruin, first, top, die), name, step, step(first, 0), die)


def add_to_total(target: Exact, so_far: Exact, face: Exact) -> State:
    """Add the face."""
    after = so_far + face
    return Stop(after) if after >= target else after


def add_to_purse(goal: Exact, purse: Exact, face: Exact) -> State:
    """Add the face, between two walls."""
    after = purse + face
    return after if 0 < after < goal else Stop(after)


def _amount(value: object, name: str) -> Exact:
    return number(public(rational(value, name)))


def _numeric(die: DieLike) -> Die:
    numbers: Die = Die(die).map(
        lambda face: _amount(face, "a face") if isinstance(face, str) else number(face)
    )
    if any(map(is_sympy, numbers)):
        raise DiceError(f"the faces must be rational numbers for this, got {brief(numbers)}")
    return numbers


@stored_as("walk")
def _walk(
    name: str, start: Exact, wall: Exact, die: Die, kept: frozenset[int] | None = None
) -> "Walk":
    """Return the walk in whole steps without a common factor, with the wall at 0 and below."""
    if is_symbolic(die):
        raise DiceError("a walk without a bound needs numbers as weights, since its drift decides")
    table = weights(die)
    unit = _unit(die) if start > wall else -_unit(die)
    law = WalkLaw(
        {int(face / unit): w for face, w in table.items()},
        int(-((wall - start) // unit)),
        kept,
    )
    return Walk(law, name, (start, wall, die), unit)


class Walk(Process[WalkLaw]):
    """A walk with one wall. Its answers are Fractions where they are rational, and else Reals."""

    def __init__(self, law: WalkLaw, name: str, given: tuple[Exact, Exact, Die], unit: mpq) -> None:
        super().__init__(law, name)
        self._given, self._stride = given, unit

    def _recipe(self) -> tuple[Any, ...]:
        return _walk, self._name, *self._given, self._law.kept

    @lazy
    def _landings(self) -> dict[Face, int]:
        """How many steps past the wall each outcome lies."""
        start, law = self._given[0], self._law
        return {
            number(public(start - (law.distance + k) * self._stride)): k for k in law.overshoots
        }

    @property
    def outcomes(self) -> Chances[Any]:
        """The chance of ending on each sum. It is a Die if the walk surely ends."""
        chances = {face: self._law.outcome(k) for face, k in self._landings.items()}
        return Chances(chances) if self._law.may_not_end() else Die(chances)

    def given(self, outcome: Any) -> Self:
        """Return the walk conditioned on an outcome, or on the outcomes that pass a predicate."""
        faces = selected(Chances(dict.fromkeys(self._landings, 1)), outcome)
        name = f"{self._name}.given({getattr(outcome, '__name__', None) or brief(outcome)})"
        return type(self)(
            self._law.given(frozenset(map(self._landings.__getitem__, faces))),
            name,
            self._given,
            self._stride,
        )

    @property
    def rule(self) -> Rule:
        """The rule, by which a simulation plays."""
        start, wall, die = self._given
        step = partial(add_to_total, wall) if start < wall else partial(add_to_purse, math.inf)
        return Rule(step, Die([start]), die)
