"""The public class of games that may have infinitely many states.

The rule is explored only as far as a question needs. The first n rolls reach finitely many states,
so their chances are exact. The chance of an outcome lies between the bounds of `frontier`.
"""

import math
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NoReturn, cast

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.inputs import Number, whole
from exactdice.arith.lazy import lazy
from exactdice.arith.precision import precision
from exactdice.arith.rings import INTEGERS
from exactdice.arith.text import brief
from exactdice.arith.types import Integer
from exactdice.chains import ChainLaw, ExactStepper, absorption_chance
from exactdice.die import Die, DieLike, Face
from exactdice.errors import DiceError, LimitError, UndecidedError, warn
from exactdice.games.frontier import ADVICE, NEVER, Frontier
from exactdice.games.process import Condition, Process
from exactdice.games.rule import (
    DieFunction,
    StepFunction,
    Stop,
    Target,
    check_hashable,
    checked_rule,
)
from exactdice.games.state_formulas import rolls_without_symbols
from exactdice.reals import Real, computed
from exactdice.storing import stored_as
from exactdice.waiting import Chance, Law, Quantile, WaitingTime, as_ratio

_STEPS = 150_000_000  # of following the play, which is under a minute
_FIRST_LOOK = 64  # rolls, after which the search for a quantile looks for recurrent classes
_LATER_LOOKS = 4  # each comes after so many times the rolls of the last
_PLOTTED_ROLLS = 100  # who plays on after so many is taken never to stop, to frame a picture


@stored_as("endless law")
class _EndlessLaw(Law):
    has_long_tail = True

    def __init__(self, frontier: Frontier) -> None:
        self._frontier = frontier

    def _recipe(self) -> tuple[Any, ...]:
        return _EndlessLaw, self._frontier

    @lazy
    def _stepper(self) -> ExactStepper:
        return self._frontier.stepper(to_the_end=True)

    def sf(self, n: int) -> Chance:
        return 1 - INTEGERS.exact(self._stepper.chance_within(n, ADVICE, _STEPS))

    def last(self) -> None:
        return None

    def never(self) -> Real:
        return computed(Frontier.ball, self._frontier, NEVER)

    def plausible_never(self) -> mpq:
        return mpq(as_ratio(self.sf(_PLOTTED_ROLLS)))

    def may_not_end(self) -> NoReturn:
        raise _no_moments()

    def mean(self) -> NoReturn:
        raise _no_moments()

    def variance(self) -> NoReturn:
        raise _no_moments()

    def quantile(self, p: mpq) -> Quantile:
        """Follow the play. Now and then, see if the states found so far settle the question."""
        next_look = _FIRST_LOOK
        for n in range(_STEPS):  # each roll takes a step, so the stepper's limit comes first
            try:
                ended, total = self._ended_within(n)
            except LimitError as error:
                settled = self._settled_quantile(p)
                if settled is None:
                    raise self._out_of_reach(n - 1, error) from None
                return settled
            if ended * p.denominator >= p.numerator * total:
                return n
            if n == next_look:
                next_look *= _LATER_LOOKS
                settled = self._settled_quantile(p)
                if settled is not None:
                    return settled
        raise AssertionError("the limit comes first")

    def _ended_within(self, n: int) -> tuple[Integer, Integer]:
        """Return cdf(n) as two whole numbers, which spares a gcd."""
        return cast(tuple[Integer, Integer], self._stepper.weights_within(n, ADVICE, _STEPS))

    def _settled_quantile(self, p: mpq) -> Quantile | None:
        """Return the quantile if all states are known, or if recurrent classes rule it out."""
        truncation = self._frontier.truncated()
        if truncation.is_whole:
            return ChainLaw(truncation.chain).quantile(p)
        if truncation.recurrent:
            with suppress(LimitError, UndecidedError):
                if truncation.chain.certified(absorption_chance, truncation.recurrent) > 1 - p:
                    return math.inf
        return None

    def _out_of_reach(self, rolls: int, error: LimitError) -> UndecidedError:
        ended = mpq(0)
        if rolls >= 0:
            ended = mpq(*self._ended_within(rolls))
        return UndecidedError(
            f"after {rolls:,} rolls, only {Real(ended).decimal(6)} of the plays have "
            f"ended, and the others may never do so; {error.cause}"
        )


def _no_moments() -> UndecidedError:
    return UndecidedError(
        "no finite part of an endless game certifies its mean or variance; "
        "duration.capped(n).mean is exact, and is a lower bound"
    )


class _Outcomes(Mapping[Hashable, Real]):
    """The chance of any outcome. Those that can be listed are the ones that were met.

    Pickles name this class and its attribute.
    """

    def __init__(self, frontier: Frontier) -> None:
        self._frontier = frontier

    def __getitem__(self, outcome: Hashable) -> Real:
        check_hashable(outcome, "the outcome is")
        return computed(Frontier.ball, self._frontier, Stop(outcome))

    def _met(self) -> tuple[list[Hashable], bool]:
        """Return the outcomes of a truncation that is good for 64 bits, and if they are all."""
        with precision(128):
            truncation, _, _ = self._frontier.closed_in(64)
        states = self._frontier.explorer.states
        ends = truncation.chain.model.ends[:-1]  # the last is "beyond"
        return [states[end].outcome for end in ends], truncation.is_whole

    def __iter__(self) -> Iterator[Hashable]:
        outcomes, is_all = self._met()
        if not is_all:
            warn("these are the outcomes that were met so far, and an endless game may have more")
        return iter(outcomes)

    def __len__(self) -> int:
        outcomes, _ = self._met()
        return len(outcomes)

    def __contains__(self, outcome: object) -> bool:
        check_hashable(outcome, "the outcome is")
        if Stop(outcome) in self._frontier.explorer.nodes:
            return True
        outcomes, is_all = self._met()
        if outcome not in outcomes and not is_all:
            warn(f"the outcome {brief(outcome)} was not met so far, but may lie further on")
        return outcome in outcomes

    def __repr__(self) -> str:
        return "<the outcomes of an EndlessGame: look one up for its chance>"


class EndlessGame(Process):
    """A game that may have infinitely many states.

    Args:
        step: As for a Game, but without Choices and Swaps.
        start: The first state, or a Die over states.
        die: The die, or a function that gives the die for a state. It has no symbols.
        max_states: The most states that are looked for.

    Raises:
        DiceError: If the step is no function, or the start or the die is bad. Any other fault of
            the rule is raised by the question that meets it.

    Examples:
        Add up rolls until the total is a prime.

        >>> from sympy import isprime
        >>> def step(total, face):
        ...     if isprime(total + face):
        ...         return Stop(total + face)
        ...     return total + face
        >>> game = EndlessGame(step)
        >>> game.duration.pmf(2), game.outcomes[7].decimal(8)
        (Fraction(2, 9), '0.09799382')
    """

    def __init__(
        self,
        step: StepFunction,
        start: Target = 0,
        die: DieLike | DieFunction = 6,
        *,
        max_states: int = limits.STATES,
    ) -> None:
        rule = checked_rule(step, start, die)
        self._frontier = Frontier(*rule, whole(max_states, "max_states", 1))
        self._law = _EndlessLaw(self._frontier)
        self._name = f"EndlessGame({getattr(step, '__name__', 'step')})"

    def _recipe(self) -> tuple[Any, ...]:
        return _restored, *self._frontier.arguments

    @property
    def outcomes(self) -> Mapping[Hashable, Real]:
        """The chance of each outcome. Its digits are those that the play so far makes certain.

        Examples:
            >>> game = EndlessGame(lambda rolls, face: Stop(rolls % 2) if face == 6 else rolls + 1)
            >>> game.outcomes[0].decimal(6)
            '0.545454'
        """
        return _Outcomes(self._frontier)

    def _certified_outcomes(self) -> Mapping[Face, Real]:
        return self.outcomes

    @property
    def duration(self) -> WaitingTime:
        """The number of rolls. Its chances and quantiles are exact; its mean is undecided.

        Examples:
            >>> EndlessGame(lambda rolls, face: Stop() if face == 6 else rolls + 1).duration.median
            4
        """
        return WaitingTime(self._law, self._name)

    def given(self, outcome: Condition) -> NoReturn:
        """Refuse, since the chance of a condition is known only between bounds.

        Raises:
            DiceError: Always. The message gives the way round.

        Examples:
            >>> EndlessGame(lambda total, face: total + face).given(7)
            Traceback (most recent call last):
            exactdice.errors.DiceError: an EndlessGame takes no condition, ...
        """
        raise DiceError(
            "an EndlessGame takes no condition, since the chance of an outcome is known only "
            "between bounds; divide by outcomes[x] yourself, or bound the rule and use a Game"
        )

    def after(self, n: Number) -> Die:
        """Return the die over the states and Stops at which the play stands after n rolls.

        Raises:
            DiceError: If n is not a whole number from 0 on.
            LimitError: If so many rolls reach too many states.

        Examples:
            >>> EndlessGame(lambda total, face: total + face).after(2)[7]
            Fraction(1, 6)
        """
        rolls = rolls_without_symbols(n, "a formula in n needs a Game, with finitely many states")
        stepper = self._frontier.stepper(to_the_end=False)
        stepper.advance(rolls, ADVICE, _STEPS)
        explorer = self._frontier.explorer
        nodes = sorted(stepper.masses, key=lambda node: (explorer.model.kinds[node], node))
        return Die({explorer.states[node]: stepper.masses[node] for node in nodes})


@stored_as("endless game")
def _restored(
    step: StepFunction, start: Die, die: Die | DieFunction, max_states: int
) -> EndlessGame:
    return EndlessGame(step, start, die, max_states=max_states)
