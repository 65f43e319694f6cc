"""The public class of rules with a size n."""

import inspect
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from exactdice.arith.inputs import Number, whole
from exactdice.arith.lazy import lazy
from exactdice.arith.text import brief
from exactdice.die import Die, DieLike, Face
from exactdice.errors import DiceError, warn
from exactdice.formulas.families.attempts import Question, answer
from exactdice.formulas.families.quantities import CHANCE, MEAN, VARIANCE, Quantity
from exactdice.formulas.families.rule import FamilyRule
from exactdice.formulas.result import Formula
from exactdice.games import Game
from exactdice.games.rule import State, Target, check_hashable
from exactdice.proofs.algebra.step_function import constants_named_by
from exactdice.storing import Stored, stored_as


class Family(Stored):
    """A game for each whole number n. Its answers are formulas, proved where that can be done.

    A proof needs states that are whole numbers, or tuples of those and labels, and a rule that
    adds and compares them. Any other formula is checked, and its verdict says why.

    Args:
        step: step(n, state, face) returns the next state or a Stop.
        start: The first state, a Die over states, or a function of n that gives either.
        die: The die, or a function of n and the state.
        first: The least n.

    Raises:
        DiceError: If a function does not take these arguments.

    Examples:
        Roll an n-sided die until every face has come up. The state is the number of faces so far.

        >>> from exactdice import Stop
        >>> def step(n, seen, face):
        ...     if face <= seen:
        ...         return seen
        ...     if seen + 1 == n:
        ...         return Stop()
        ...     return seen + 1
        >>> coupons = Family(step, die=lambda n, seen: n)
        >>> coupons.mean
        <proved: n*harmonic(n) for n >= 1>
        >>> coupons(6).duration.mean
        Fraction(147, 10)
    """

    def __init__(
        self,
        step: Callable[[int, State, Face], Target],
        start: Target | Callable[[int], Target] = 0,
        die: DieLike | Callable[[int, State], DieLike] = 6,
        *,
        first: Number = 1,
    ) -> None:
        _check_arguments(step, "step", "n, state, face")
        if callable(start):
            _check_arguments(start, "start", "n")
        self._die: Die[Face] | Callable[[int, State], DieLike]
        if callable(die):
            _check_arguments(die, "die", "n, state")
            self._die = die
        else:
            self._die = Die(die)
        self._step = step
        self._start = start
        self._first = whole(first, "first", None)

    def _recipe(self) -> tuple[Any, ...]:
        return _restored, self._step, self._start, self._die, self._first

    def __call__(self, n: Number) -> Game:
        """Return the game for one n.

        Raises:
            DiceError: If n is no whole number from `first` on, and as for a Game.
        """
        return self._rule().game(whole(n, "n", self._first))

    def _rule(self, outcome: Callable[[int], Hashable] | None = None) -> FamilyRule:
        if callable(self._start):
            return FamilyRule(self._step, self._start, self._die, outcome)
        return FamilyRule(self._step, partial(_constant, self._start), self._die, outcome)

    @property
    def mean(self) -> Formula:
        """The mean number of rolls.

        Raises:
            DiceError: If the rule raises, or a game may never end.
            UndecidedError: If no formula is found.

        Examples:
            >>> from exactdice import Stop
            >>> Family(lambda n, sixes, face: Stop() if face == 6 else sixes).mean
            <proved: 6 for n >= 1>
        """
        return self._mean

    @property
    def variance(self) -> Formula:
        """The variance of the number of rolls. It raises as `mean` does.

        Examples:
            >>> from exactdice import Stop
            >>> Family(lambda n, _, face: Stop() if face == 1 else 0, die=lambda n, _: n).variance
            <proved: n*(n - 1) for n >= 1>
        """
        return self._variance

    def chance(self, outcome: Hashable | Callable[[int], Hashable]) -> Formula:
        """Return the chance of an outcome, which may be given as a function of n.

        Raises:
            DiceError: If the rule raises.
            UndecidedError: If no formula is found.

        Examples:
            >>> from exactdice import Stop
            >>> def step(n, money, face):
            ...     if money + face in (0, n):
            ...         return Stop(money + face)
            ...     return money + face
            >>> Family(step, start=1, die=[1, -1], first=2).chance(lambda n: n)
            <proved: 1/n for n >= 2>
        """
        if callable(outcome):
            _check_arguments(outcome, "the outcome", "n")
            try:
                example = outcome(self._first)
            except Exception as error:
                raised = f"the outcome raised {type(error).__name__}"
                raise DiceError(f"{raised} at n = {self._first}: {error}") from error
            wanted = outcome
            name = f"that is {brief(example)} for n = {self._first}"
        else:
            example = outcome
            wanted = partial(_constant, outcome)
            name = brief(outcome)
        check_hashable(example, "the outcome is")
        found = self._formula(CHANCE, f"The chance of the outcome {name}", wanted)
        if found.expr == 0:
            warn(f"the outcome {name} does not occur; family(n).outcomes has those that do")
        return found

    @lazy
    def _mean(self) -> Formula:
        return self._formula(MEAN, "The mean number of rolls")

    @lazy
    def _variance(self) -> Formula:
        return self._formula(VARIANCE, "The variance of the number of rolls")

    def _formula(
        self, quantity: Quantity, subject: str, outcome: Callable[[int], Hashable] | None = None
    ) -> Formula:
        rule = self._rule(outcome)
        named = {constant for part in (*rule, self._start) for constant in constants_named_by(part)}
        return answer(Question(rule, self._first, sorted(named), quantity, subject))

    def __repr__(self) -> str:
        return f"<Family({self._rule().name}) for n >= {self._first}>"


def _constant(value: Any, n: int) -> Any:
    return value


@stored_as("family")
def _restored(step: Any, start: Any, die: Any, first: int) -> Family:
    return Family(step, start, die, first=first)


def _check_arguments(function: object, name: str, arguments: str) -> None:
    """Refuse a function that cannot be called with so many arguments."""
    message = f"{name} must be a function of ({arguments}), got {brief(function)}"
    if not callable(function):
        raise DiceError(message)
    try:
        inspect.signature(function).bind(*arguments.split())
    except TypeError:
        raise DiceError(message) from None
    except ValueError:  # it is built in, and does not tell
        return
