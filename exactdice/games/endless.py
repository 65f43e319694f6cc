"""Any rule, explored only as far as a question needs."""

import threading
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NoReturn

from flint import arb
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import Exact, fraction
from exactdice.arith.lazy import lazy
from exactdice.arith.precision import is_below, magnitude, precision
from exactdice.arith.reading import Number, whole
from exactdice.arith.rings import INTEGERS
from exactdice.arith.text import brief
from exactdice.chains import END, ROLL, Chain, Follower, Model, Rows, numbers
from exactdice.die import Die, Face
from exactdice.errors import DiceError, LimitError, UndecidedError, warn
from exactdice.games.explore import Explorer
from exactdice.games.rule import Rule, State, Stop, Target, checked_rule
from exactdice.reals import Real, computed
from exactdice.storing import Stored, stored_as
from exactdice.waiting import Law, WaitingTime

_ADVICE = "ask about fewer rolls, or raise max_states"
_STEPS = 150_000_000  # of following the play, which is under a minute
_FIRST_STATES, _GROWTH = 64, 4
_PATIENT_STATES = 50_000  # past so many, the bounds must be closing in quickly
_SOLVED_BITS = 10**8  # over all the states of one solution
_NEVER = "never"


def _no_choice(name: Hashable, options: object) -> NoReturn:
    raise DiceError(
        f"the rule has a Choice, at {brief(name)}; BestPlay solves those in a finite game"
    )


@stored_as("frontier")
class _Frontier(Stored):
    """The part of the game that is known. All that lies beyond it is one more end."""

    def __init__(self, step: Any, start: Die, die: Any, most: int) -> None:
        self._given = step, start, die, most
        self.found = Explorer(Rule(step, start, die), most, _ADVICE, _no_choice)
        self.lock = threading.RLock()
        self._chain: Chain | None = None
        self._gap_bits, self._is_spent, self._checked = 0, False, 0

    def _recipe(self) -> tuple[Any, ...]:
        return _Frontier, *self._given

    def __contains__(self, node: object) -> bool:
        return isinstance(node, int) and self.found.model.kinds[node] == END

    def _extend(self, count: int) -> None:
        found = self.found
        while found.done < min(count, len(found.states)):
            found.run(min(64, count - found.done))
        weights = [
            *found.model.weights[self._checked :],
            *(e.weight for e in found.start[: 99 * (not self._checked)]),
        ]
        if found.swaps or any(type(weight) is not int for weight in weights):
            raise DiceError("an EndlessGame takes no Swap and no symbols; a Game does")
        self._checked = len(found.model.weights)

    def _row(self, node: int) -> Iterator[tuple[int, int]]:
        with self.lock:
            if node >= self.found.done:
                self._extend(node + 1)
        model = self.found.model
        moves = range(model.first[node], model.first[node + 1])
        return ((model.targets[k], model.weights[model.codes[k]]) for k in moves)

    def follower(self, *, to_the_end: bool) -> Follower:
        """Return a play at its start. If it goes to the end, the Stops are its goals."""
        self._extend(0)
        masses: dict[int, int] = {}
        for node, weight, _ in self.found.start:
            masses[node] = masses.get(node, 0) + weight
        return Follower(Rows(INTEGERS, self._row), masses, self if to_the_end else ())

    def _widen(self) -> None:
        """Find more states, and make the chain on all that are known."""
        found, model = self.found, self.found.model
        try:
            self._extend(max(_FIRST_STATES, _GROWTH * found.done))
        except LimitError:
            self._is_spent = True
        size, first, targets = len(found.states), model.first[:], model.targets[: model.first[-1]]
        for node in range(found.done, size):
            targets.extend([size] * (model.kinds[node] != END))
            first.append(len(targets))
        codes = model.codes + numbers([len(model.weights)]) * (len(targets) - len(model.codes))
        kinds = bytearray(END if kind == END else ROLL for kind in model.kinds) + bytes([END])
        self._chain = Chain(
            Model(first + first[-1:], targets, codes, [*model.weights, 1], kinds), found.start
        )

    def closed_in(self, bits: int) -> tuple[Chain, arb, int]:
        """Return a chain, the chance of leaving it, and the bits that it is solved to.

        That chance is below 2**-bits, unless the limits are reached or it shrinks too slowly.
        """
        with self.lock:
            while True:
                if self._chain is None:
                    self._widen()
                    continue
                chain = self._chain
                size = chain.model.graph.size
                own = min(bits + 8, 2**16, max(192, _SOLVED_BITS // size))
                gap = (
                    chain.chance(frozenset([size - 1]), own) if chain.reached[size - 1] else arb(0)
                )
                if self._is_spent or is_below(gap, 4 - own):
                    return chain, gap, own
                known = -magnitude(gap)
                if size > _PATIENT_STATES and known < 1.4 * self._gap_bits + 3:
                    self._is_spent = True
                else:
                    self._gap_bits = known
                    with suppress(LimitError):
                        self._widen()

    @stored_as("ball of an endless game")
    def ball(self, stop: Stop | str, bits: int) -> arb:
        """Return the chances from that of having come to rest so, to that plus all in play."""
        try:
            chain, gap, own = self.closed_in(bits)
            if stop == _NEVER:
                goals = frozenset().union(*chain.traps)
            else:
                goals = frozenset({self.found.nodes.get(stop, -1)}.intersection(chain.ends))
            sure = chain.chance(goals, own) if goals else arb(0)
        except LimitError:  # floats failed, and the exact solution is too long
            sure, gap = arb(0), arb(1)
        return sure.union(sure + gap).nonnegative_part()


@stored_as("endless law")
class _EndlessLaw(Law):
    has_long_tail = True

    def __init__(self, frontier: _Frontier) -> None:
        self._frontier = frontier

    def _recipe(self) -> tuple[Any, ...]:
        return _EndlessLaw, self._frontier

    @lazy
    def _follower(self) -> Follower:
        return self._frontier.follower(to_the_end=True)

    def sf(self, n: int) -> Exact:
        return 1 - INTEGERS.exact(self._follower.reached(n, _ADVICE, _STEPS))

    def last(self) -> None:
        return None

    def never(self) -> Real:
        return computed(_Frontier.ball, self._frontier, _NEVER)

    def plausible_never(self) -> mpq:
        return mpq(self.sf(100))

    def mean(self) -> NoReturn:
        raise UndecidedError(
            "no finite part of an endless game certifies its mean or variance; "
            "duration.capped(n).mean is exact, and is a lower bound"
        )

    variance = may_not_end = mean

    def quantile(self, p: mpq) -> int:
        follower, n = self._follower, 0
        try:
            while follower.tops[n] * p.denominator < p.numerator * follower.bottoms[n]:
                follower.advance(n := n + 1, _ADVICE, _STEPS)
        except LimitError as error:
            ended = Real(fraction(mpq(follower.tops[n - 1], follower.bottoms[n - 1]))).decimal(6)
            raise UndecidedError(
                f"after {n - 1:,} rolls, only {ended} of the plays have ended, and the others may "
                f"never do so; {error.cause}"
            ) from None
        return n


class _Outcomes(Mapping[Hashable, Real]):
    """The chance of any outcome. Those that can be listed are the ones that were met."""

    def __init__(self, frontier: _Frontier) -> None:
        self._frontier = frontier

    def __getitem__(self, outcome: Hashable) -> Real:
        return computed(_Frontier.ball, self._frontier, Stop(outcome))

    def _met(self) -> tuple[list[Hashable], bool]:
        with precision(128):
            chain, gap, _ = self._frontier.closed_in(64)
        states = self._frontier.found.states
        return [states[end].outcome for end in chain.model.ends[:-1]], gap.is_zero()

    def __iter__(self) -> Iterator[Hashable]:
        outcomes, is_all = self._met()
        if not is_all:
            warn("these are the outcomes that were met so far, and an endless game may have more")
        return iter(outcomes)

    def __len__(self) -> int:
        return len(self._met()[0])

    def __contains__(self, outcome: object) -> bool:
        return Stop(outcome) in self._frontier.found.nodes or outcome in self._met()[0]

    def __repr__(self) -> str:
        return "<the outcomes of an EndlessGame: look one up for its chance>"


class EndlessGame(Stored):
    """A game that may have endless states. `step`, `start` and `die` are those of a Game.

    >>> from sympy import isprime
    >>> game = EndlessGame(lambda s, face: Stop(s + face) if isprime(s + face) else s + face)
    >>> game.duration.pmf(2), game.outcomes[7].decimal(8)
    (Fraction(2, 9), '0.09799382')
    """

    def __init__(
        self,
        step: Callable[[State, Face], Target],
        start: Target = 0,
        die: Any = 6,
        *,
        max_states: int = limits.STATES,
    ) -> None:
        self._frontier = _Frontier(
            *checked_rule(step, start, die), whole(max_states, "max_states", 1)
        )
        self._law = _EndlessLaw(self._frontier)
        self._name = f"EndlessGame({getattr(step, '__name__', 'step')})"

    def _recipe(self) -> tuple[Any, ...]:
        return _restored, *self._frontier._given

    @property
    def outcomes(self) -> Mapping[Hashable, Real]:
        """The chance of each outcome. Its digits are those that the play so far makes certain."""
        return _Outcomes(self._frontier)

    @property
    def duration(self) -> WaitingTime:
        """The number of rolls. Its chances and quantiles are exact; its mean is undecided."""
        return WaitingTime(self._law, self._name)

    def after(self, n: Number) -> Die:
        """Return the die over the states and Stops after n rolls."""
        follower, found = self._frontier.follower(to_the_end=False), self._frontier.found
        follower.advance(whole(n, "n"), _ADVICE, _STEPS)
        nodes = sorted(follower.masses, key=lambda node: (found.model.kinds[node], node))
        return Die({found.states[node]: follower.masses[node] for node in nodes})

    def __repr__(self) -> str:
        return f"<{self._name}>"


@stored_as("endless game")
def _restored(step: Any, start: Die, die: Any, most: int) -> EndlessGame:
    return EndlessGame(step, start, die, max_states=most)
