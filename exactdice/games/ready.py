"""Games for the ready rules of `until`, which know some answers by formulas.

Such a game looks for its states only when a question has no formula. So `until.collect(10**8)` has
a mean, though its states could never be listed.

Runs, repeats and collections do not show their states to a reward, so it depends on the face alone.
They always roll the same die. So by Wald's identity, the mean sum of the rewards is

    E[total] = E[rolls] * E[reward of one roll].
"""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, Self, cast

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import public
from exactdice.arith.inputs import amount
from exactdice.arith.lazy import lazy
from exactdice.arith.sums import sum_of_products
from exactdice.arith.types import Exact, Rational
from exactdice.chains import ChainLaw, Rewards
from exactdice.die import Chances, Die, Face, as_reals, sides
from exactdice.games import questions
from exactdice.games.game import Game
from exactdice.games.rule import Rule, StateKind, note_move
from exactdice.games.state_space import Reward, StateSpace
from exactdice.games.strategy import explored
from exactdice.reals import Real
from exactdice.storing import name_of, named, stored_as
from exactdice.waiting import Law, LazyLaw, Moment, Quantile, as_ratio, law_of

_ADVICE = "choose smaller numbers, or write the rule as a Game with a larger max_states"


class Call(NamedTuple):
    """The call that made a ready rule. A pickle holds this, and makes the rule anew."""

    function: Callable[..., object]  # it has a stored name
    arguments: tuple[object, ...]


class Formulas(NamedTuple):
    """What a ready rule knows without its states."""

    law: Law  # of the duration
    outcomes: Callable[[], Die] | None = None  # None leaves them to the states
    is_symmetric: bool = False  # the duration is independent of the outcome
    wald_die: Die | None = None  # if set, it is always rolled, and a reward gets None as its state


class ReadyGame(Game):
    """A Game that keeps its rule, finds its states late, and asks its formulas first."""

    def __init__(
        self,
        call: Call,
        name: str,
        rule: Rule,
        formulas: Formulas | None = None,
        state_kind: StateKind | None = None,
    ) -> None:
        self._call = call
        self._name = name
        self.rule = rule
        self.formulas = formulas
        self._state_kind = state_kind

    @classmethod
    def _on(cls, space: StateSpace, name: str) -> Self:
        """The formulas hold for no other start and no other ends, so this is a plain Game."""
        return cast(Self, Game._on(space, name))

    def _recipe(self) -> tuple[Any, ...]:
        function, arguments = self._call
        return _restored, name_of(function), arguments, self._kept, self._name

    @lazy
    def _whole(self) -> StateSpace:
        return explored(self.rule, limits.STATES, _ADVICE, None)

    @lazy
    def _outcomes_by_formula(self) -> Die | None:
        """The outcomes without the condition, if a formula gives them."""
        if self.formulas is None or self.formulas.outcomes is None:
            return None
        return self.formulas.outcomes()

    def _keeps_every_outcome(self) -> bool:
        if self._kept is None:
            return True
        possible: Chances | None = self._outcomes_by_formula
        if possible is None:
            possible = questions.possible_outcomes(self._whole)
        return len(self._kept) == sides(possible)

    @lazy
    def _law(self) -> Law:
        if self.formulas is None:
            return super()._law
        if self.formulas.is_symmetric or self._keeps_every_outcome():
            return self.formulas.law
        return super()._law

    @lazy
    def _outcomes(self) -> Chances:
        every_outcome = self._outcomes_by_formula
        if every_outcome is None:
            return super()._outcomes
        if self._kept is None:
            return every_outcome
        if len(self._kept) == 1:  # which spares listing a huge die
            return Die(self._kept)
        return every_outcome.given(self._kept.__contains__)

    def _possible_outcomes(self) -> Chances:
        if self._outcomes_by_formula is None:
            return super()._possible_outcomes()
        return self.outcomes

    def _certified_outcomes(self) -> Chances[Real]:
        if self._outcomes_by_formula is None:
            return super()._certified_outcomes()
        return as_reals(self.outcomes)

    @property
    def _only_die(self) -> Die | None:
        """The die that is always rolled, if rewards depend on the face alone."""
        if self.formulas is None:
            return None
        return self.formulas.wald_die

    def _rewards(self, reward: Reward | None) -> Rewards:
        if self._only_die is None or not callable(reward):
            return super()._rewards(reward)
        return super()._rewards(lambda state, face: reward(None, face))

    def expected(self, reward: Reward | None = None) -> Rational | float:
        """Return the mean of what a play earns, by Wald's identity where that holds."""
        die = self._only_die
        if die is None or not callable(reward) or not self._keeps_every_outcome():
            return super().expected(reward)
        one_roll = _mean_of_a_roll(die, reward)
        rolls = cast(Exact, self._law.mean())  # such a rule surely ends, and its mean is rational
        return public(sum_of_products([(rolls, one_roll)]))

    def _certified_expected(self, reward: Reward | None) -> Real | float:
        die = self._only_die
        if die is None or not callable(reward) or self._kept is not None:
            return super()._certified_expected(reward)
        return Real(_mean_of_a_roll(die, reward)) * cast(Real, self._law.certified_mean())


def law_by_states(rule: Rule) -> Law:
    """Return the law of a ready rule's duration, from its Markov chain."""
    return ChainLaw(explored(rule, limits.STATES, _ADVICE, None).chain)


def _mean_of_a_roll(die: Die, reward: Reward) -> Exact:
    limits.FACES.check(sides(die), "the mean reward")
    return sum_of_products((_earned(reward, face), chance) for face, chance in die.items())


def _earned(reward: Reward, face: Face) -> Exact:
    try:
        return amount(reward(None, face), "a reward")
    except Exception as error:
        note_move(error, "reward", None, face)
        raise


@stored_as("ready game")
def _restored(
    rule: str, arguments: tuple[object, ...], kept: frozenset[Hashable] | None, name: str
) -> Game:
    game: Game = named(rule)(*arguments)
    return game._keeping(kept, name)


class ReadyLaw(LazyLaw):
    """The duration of a ready rule that surely ends. What has no formula comes from make()."""

    def __init__(
        self,
        call: Call,
        make: Callable[[], Law],
        mean: Callable[[], Moment] | None = None,
        variance: Callable[[], Moment] | None = None,
    ) -> None:
        super().__init__(make, mean, variance)
        self._call = call

    def _recipe(self) -> tuple[Any, ...]:
        function, arguments = self._call
        return _duration_of, name_of(function), arguments

    def quantile(self, p: mpq) -> Quantile:
        """Refuse at once where a formula for the mean shows that the quantile is too long."""
        if self._mean_formula is not None and 0 < p < 1:
            about = int(as_ratio(cast(Exact, self.mean())) * p)
            limits.COUNT.check(limits.digits_in_bits(about.bit_length()), "the quantile")
        return super().quantile(p)


@stored_as("duration of a ready rule")
def _duration_of(rule: str, arguments: tuple[object, ...]) -> Law:
    game: Game = named(rule)(*arguments)
    return law_of(game.duration)
