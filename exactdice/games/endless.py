"""Any rule, explored only as far as a question needs."""

import math
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, NoReturn

from flint import arb
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.inputs import Number, whole
from exactdice.arith.lazy import lazy
from exactdice.arith.precision import is_below, magnitude, precision
from exactdice.arith.rings import INTEGERS
from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.chains import (
    END,
    ROLL,
    Chain,
    ChainLaw,
    ExactStepper,
    ModelBuilder,
    TransitionRows,
    absorption_chance,
)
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
_FIRST_LOOK = 64  # rolls, after which the search for a quantile looks for traps
_PATIENT_STATES = 50_000  # past so many, the bounds must be closing in quickly
_SOLVED_BITS = 10**8  # over all the states of one solution
_NEVER = "never"


def _no_choice(name: Hashable, options: object) -> NoReturn:
    raise DiceError(
        f"the rule has a Choice, at {brief(name)}; BestPlay solves those in a finite game"
    )


class _Truncation(NamedTuple):
    """The states that are known, as a chain. Its last node stands for all that lies beyond."""

    chain: Chain
    earlier_bits: int = 0  # the chance of leaving the truncation before it was about 2**-this
    is_widest: bool = False  # the limit on states is reached

    @property
    def beyond(self) -> int:
        """The last node. A state that is found later has this number or a higher one."""
        return self.chain.model.graph.size - 1

    @property
    def is_whole(self) -> bool:
        """Whether the game has no more states."""
        return not self.chain.reached[self.beyond]

    @property
    def trapped(self) -> frozenset[int]:
        """The nodes in which the play surely goes on for ever."""
        return frozenset().union(*self.chain.recurrent_classes)


@stored_as("frontier")
class _Frontier(Stored):
    """The part of the game that is known.

    Only what lies before `_checkpoint` counts. The rest is what an exception left.
    """

    def __init__(self, step: Any, start: Die, die: Any, most: int) -> None:
        self._given = step, start, die, most
        self.found = Explorer(Rule(step, start, die), most, _ADVICE, _no_choice)
        self.lock = threading.RLock()
        self._checkpoint = self.found.checkpoint()
        self._truncation: _Truncation | None = None

    def _recipe(self) -> tuple[Any, ...]:
        return _Frontier, *self._given

    def __contains__(self, node: object) -> bool:
        return isinstance(node, int) and self.found.model.kinds[node] == END

    def _check_rule(self, weights: Iterable[Exact]) -> None:
        if self.found.swaps or any(type(weight) is not int for weight in weights):
            raise DiceError("an EndlessGame takes no Swap and no symbols; a Game does")

    def _extend(self, count: int) -> None:
        """Find the moves of the first `count` nodes."""
        found = self.found
        found.roll_back(self._checkpoint)
        if found.done == 0:
            self._check_rule(found.model.weights)
            self._check_rule(entry.weight for entry in found.start)
        while found.done < min(count, len(found.states)):
            # A run that passes a limit is lost, so the first ones are short.
            found.run(min(64, 1 + found.done // 8, count - found.done))
            self._check_rule(found.model.weights[self._checkpoint.weights :])
            self._checkpoint = found.checkpoint()

    def _row(self, node: int) -> Iterator[tuple[int, int]]:
        with self.lock:
            if node >= self._checkpoint.done:
                self._extend(node + 1)
        model = self.found.model
        moves = range(model.row_starts[node], model.row_starts[node + 1])
        return ((model.targets[k], model.weights[model.weight_ids[k]]) for k in moves)

    def follower(self, *, to_the_end: bool) -> ExactStepper:
        """Return a play at its start. If it goes to the end, the Stops are its goals."""
        with self.lock:
            self._extend(0)
        masses: dict[int, int] = {}
        for node, weight, _ in self.found.start:
            masses[node] = masses.get(node, 0) + weight
        return ExactStepper(
            TransitionRows(INTEGERS, self._row), masses, self if to_the_end else None
        )

    def truncated(self) -> _Truncation:
        """Return the truncation to all the states that have been found."""
        found, model = self.found, self.found.model
        with self.lock:
            self._extend(0)
            beyond = len(found.states)
            builder = ModelBuilder.continuing(model)
            unit_weight = builder.weight_id(1)
            for node in range(found.done, beyond):
                if model.kinds[node] == END:
                    builder.close_node(END)
                else:
                    builder.add_move(beyond, unit_weight)
                    builder.close_node(ROLL)
            builder.close_node(END)
            known = builder.build()
        return _Truncation(Chain(known, found.start))

    def _widened(self, earlier_bits: int) -> _Truncation:
        """Find more states, and return the truncation to them."""
        is_widest = False
        try:
            self._extend(max(_FIRST_STATES, _GROWTH * self._checkpoint.done))
        except LimitError:
            is_widest = True
        return _Truncation(self.truncated().chain, earlier_bits, is_widest)

    def closed_in(self, bits: int) -> tuple[_Truncation, arb, int]:
        """Return a truncation, the chance of leaving it, and the bits that it is solved to.

        That chance is below 2**-bits, unless the limits are reached or it shrinks too slowly.
        Each round multiplies the states, so the limit on those ends the loop.
        """
        with self.lock:
            if self._truncation is None:
                self._truncation = self._widened(0)
            while True:
                truncation = self._truncation
                size = truncation.chain.model.graph.size
                own = min(bits + 8, 2**16, max(192, _SOLVED_BITS // size))
                if truncation.is_whole:
                    return truncation, arb(0), own
                gap = truncation.chain.ball(
                    absorption_chance, frozenset([truncation.beyond]), bits=own
                )
                if truncation.is_widest or is_below(gap, 4 - own):
                    return truncation, gap, own
                gap_bits = -magnitude(gap)
                if size > _PATIENT_STATES and gap_bits < 1.4 * truncation.earlier_bits + 3:
                    return truncation, gap, own
                self._truncation = self._widened(gap_bits)

    def _resting_places(self, stop: Stop | str, truncation: _Truncation) -> frozenset[int]:
        """Return the nodes of a truncation that stand for a Stop, or for never stopping."""
        if stop == _NEVER:
            return truncation.trapped
        node = self.found.nodes.get(stop)
        if node is None or node >= truncation.beyond:
            return frozenset()
        return frozenset([node])

    @stored_as("ball of an endless game")
    def ball(self, stop: Stop | str, bits: int) -> arb:
        """Return the chances from that of having come to rest so, to that plus all in play."""
        try:
            truncation, gap, own = self.closed_in(bits)
            goals = self._resting_places(stop, truncation)
            sure = truncation.chain.ball(absorption_chance, goals, bits=own) if goals else arb(0)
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
    def _follower(self) -> ExactStepper:
        return self._frontier.follower(to_the_end=True)

    def sf(self, n: int) -> Exact:
        return 1 - INTEGERS.exact(self._follower.chance_within(n, _ADVICE, _STEPS))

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

    def quantile(self, p: mpq) -> Exact:
        """Follow the play. Now and then, see if the states found so far settle the question."""
        ended = mpq(0)
        next_look = _FIRST_LOOK
        for n in range(_STEPS):  # each roll takes a step, so the follower's limit comes first
            try:
                top, bottom = self._follower.weights_within(n, _ADVICE, _STEPS)
            except LimitError as error:
                if (settled := self._settled_quantile(p)) is not None:
                    return settled
                if n > 0:
                    ended = mpq(*self._follower.weights_within(n - 1, _ADVICE, _STEPS))
                raise UndecidedError(
                    f"after {n - 1:,} rolls, only {Real(ended).decimal(6)} of the plays have "
                    f"ended, and the others may never do so; {error.cause}"
                ) from None
            if top * p.denominator >= p.numerator * bottom:
                return n
            if n == next_look:
                next_look *= _GROWTH
                if (settled := self._settled_quantile(p)) is not None:
                    return settled
        raise AssertionError("the limit comes first")

    def _settled_quantile(self, p: mpq) -> Exact | None:
        """Return the quantile if all states are known, or if their traps rule it out."""
        truncation = self._frontier.truncated()
        if truncation.is_whole:
            return ChainLaw(truncation.chain).quantile(p)
        if truncation.trapped:
            with suppress(LimitError, UndecidedError):
                if truncation.chain.certified(absorption_chance, truncation.trapped) > 1 - p:
                    return math.inf
        return None


class _Outcomes(Mapping[Hashable, Real]):
    """The chance of any outcome. Those that can be listed are the ones that were met."""

    def __init__(self, frontier: _Frontier) -> None:
        self._frontier = frontier

    def __getitem__(self, outcome: Hashable) -> Real:
        return computed(_Frontier.ball, self._frontier, Stop(outcome))

    def _met(self) -> tuple[list[Hashable], bool]:
        with precision(128):
            truncation, _, _ = self._frontier.closed_in(64)
        states = self._frontier.found.states
        ends = truncation.chain.model.ends[:-1]
        return [states[end].outcome for end in ends], truncation.is_whole

    def __iter__(self) -> Iterator[Hashable]:
        outcomes, is_all = self._met()
        if not is_all:
            warn("these are the outcomes that were met so far, and an endless game may have more")
        return iter(outcomes)

    def __len__(self) -> int:
        return len(self._met()[0])

    def __contains__(self, outcome: object) -> bool:
        if Stop(outcome) in self._frontier.found.nodes:
            return True
        outcomes, is_all = self._met()
        if outcome not in outcomes and not is_all:
            warn(f"the outcome {brief(outcome)} was not met so far, but may lie further on")
        return outcome in outcomes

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
