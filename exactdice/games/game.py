"""The public class of games: finite Markov chains, whose absorbing states are the Stops."""

import os
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Self, cast, overload

from exactdice import limits
from exactdice.arith.convert import public
from exactdice.arith.inputs import Number, whole
from exactdice.arith.lazy import lazy
from exactdice.arith.text import brief
from exactdice.arith.types import Expression, Rational
from exactdice.chains import ChainLaw, Rewards, TotalLaw, certified_mean_total, mean_total
from exactdice.die import Chances, Die, DieLike, selected
from exactdice.errors import DiceError
from exactdice.games import matrices, questions
from exactdice.games.process import (
    CertifiedProcess,
    Condition,
    Process,
    conditioned_name,
    html_summary,
    label_of,
)
from exactdice.games.rule import DieFunction, State, StateKind, StepFunction, Target, checked_rule
from exactdice.games.state_formulas import StateFormulas, has_symbols, rolls_without_symbols
from exactdice.games.state_space import Reward, StateSpace
from exactdice.games.strategy import Strategy, explored
from exactdice.reals import Real
from exactdice.storing import stored_as
from exactdice.waiting import Law, WaitingTime

if TYPE_CHECKING:
    from sympy import Symbol

_ADVICE = (
    "if it is finite, raise max_states. If a score grows in the state, leave it out and ask "
    "total(); for a walk or a population, see until.ruin with an infinite goal, until.total and "
    "until.extinct; for any other rule without a bound, use EndlessGame"
)


class Game(Process):
    """A dice game with finitely many states, solved exactly.

    Args:
        step: step(state, face) returns the next state or a Stop, perhaps inside a Gain or a Swap.
        start: The first state, or a Die over states.
        die: The die, or a function that gives the die for a state.
        max_states: The most states that are looked for.
        choose: The label to take at each Choice: a function of its name, or a mapping.

    Raises:
        DiceError: If a state is unhashable, the rule has a Choice that `choose` does not make,
            or it has both Swaps and Gains that are tuples.
        LimitError: If the rule has too many states.

    Examples:
        Roll until two sixes in a row. The state is the number of sixes so far.

        >>> from exactdice import Stop
        >>> def step(sixes, face):
        ...     if face != 6:
        ...         return 0
        ...     if sixes == 1:
        ...         return Stop()
        ...     return 1
        >>> Game(step).duration.mean
        Fraction(42, 1)
    """

    # Pickles of a user's subclass hold these two, and `_name`.
    _whole: StateSpace  # without the condition
    _kept: frozenset[Hashable] | None = None  # the condition: the outcome is one of these

    _state_kind: StateKind | None = None  # if the states are those of a ready rule

    def __init__(
        self,
        step: StepFunction,
        start: Target = 0,
        die: DieLike | DieFunction = 6,
        *,
        max_states: int = limits.STATES,
        choose: Strategy | None = None,
    ) -> None:
        if not (choose is None or callable(choose) or isinstance(choose, Mapping)):
            raise DiceError(f"choose must be a function of a choice's name, got {brief(choose)}")
        rule = checked_rule(step, start, die)
        self._name = f"Game({getattr(step, '__name__', 'step')})"
        self._whole = explored(rule, whole(max_states, "max_states", 1), _ADVICE, choose)

    @classmethod
    def _on(cls, space: StateSpace, name: str) -> Self:
        """Return the game on states that are already known."""
        game = cls.__new__(cls)
        game._whole = space
        game._name = name
        if space.chain.condition is not None:
            game._kept = frozenset(space.outcomes(space.chain.condition))
        return game

    def _changed(self, space: StateSpace, name: str) -> Self:
        """Return the game with another start or other ends, whose states mean the same."""
        game = self._on(space, name)
        game._state_kind = self._state_kind
        return game

    def _recipe(self) -> tuple[Any, ...]:
        return _restored, self._space, self._name

    @classmethod
    def from_matrix(
        cls,
        rows: object,
        *,
        states: Iterable[State] | None = None,
        start: State = None,
        counts: bool = False,
    ) -> Self:
        """Return the Markov chain with this transition matrix.

        The face that is rolled is the next state, and a state that cannot be left is its Stop.

        Args:
            rows: Row i has the chances from state i. The rows are lists, an array of numpy, scipy
                or sympy, a DataFrame, or {from: {to: chance}}. A state with no row is an end.
            states: The names of the rows; by default 0, 1, 2, ...
            start: A state, or a Die over states; by default the first.
            counts: Whether each row is to be divided by its sum.

        Raises:
            DiceError: If the matrix is not square, a chance is negative, or a row misses 1 by
                more than 1%. A row that misses it by less is rescaled, with a DiceWarning.

        Examples:
            >>> Game.from_matrix([["9/10", "1/10"], ["1/2", "1/2"]]).long_run
            Die({0: 5, 1: 1})
        """
        return cls._on(matrices.from_matrix(rows, states, start, counts), "Game.from_matrix(...)")

    @classmethod
    def read(
        cls,
        path: str | os.PathLike[str],
        *,
        start: State = None,
        counts: bool = False,
        sheet: str | None = None,
    ) -> Self:
        """Return the Markov chain in a file.

        Args:
            path: A matrix, with labels or without, or rows of from, to, chance. The file is
                text, a workbook, Matrix Market or PRISM's .tra.
            start: As for `from_matrix`.
            counts: Whether each row is to be divided by its sum.
            sheet: The name of the worksheet; by default the first that is not empty.

        Raises:
            DiceError: If the file cannot be read or is ambiguous, and as for `from_matrix`.

        Examples:
            >>> import pathlib, tempfile
            >>> with tempfile.TemporaryDirectory() as folder:
            ...     path = pathlib.Path(folder, "weather.csv")
            ...     _ = path.write_text(",sun,rain\\nsun,0.9,0.1\\nrain,0.5,0.5\\n")
            ...     Game.read(path).long_run["rain"]
            Fraction(1, 6)
        """
        space = matrices.from_file(path, start, counts, sheet)
        return cls._on(space, matrices.name_of_file(path))

    # These three depend on the condition.

    @lazy
    def _space(self) -> StateSpace:
        space = self._whole
        if self._kept is None:
            return space
        ends = [end for end in space.chain.model.ends if space.states[end].outcome in self._kept]
        return space.with_chain(space.chain.given(ends))

    @lazy
    def _law(self) -> Law:
        return ChainLaw(self._space.chain)

    @lazy
    def _outcomes(self) -> Chances:
        return questions.outcomes(self._space)

    def _keeping(self, kept: frozenset[Hashable] | None, name: str) -> Self:
        """Return a copy under another condition. It has any attributes of a user's subclass too."""
        attributes = dict(vars(self))
        for answer in ("_space", "_law", "_outcomes"):
            attributes.pop(answer, None)
        game = type(self).__new__(type(self))
        vars(game).update(attributes)
        game._kept = kept
        game._name = name
        return game

    # A ready rule answers these by formulas, where it has them.

    def _possible_outcomes(self) -> Chances:
        return questions.possible_outcomes(self._space)

    def _certified_outcomes(self) -> Chances[Real]:
        return questions.certified_outcomes(self._space)

    def _rewards(self, reward: Reward | None) -> Rewards:
        return self._space.rewards(reward)

    def _certified_expected(self, reward: Reward | None) -> Real | float | Any:
        if reward is None and self._space.players:
            by_player = self._space.gains_by_player()
            return tuple(certified_mean_total(self._space.chain, gains) for gains in by_player)
        return certified_mean_total(self._space.chain, self._rewards(reward))

    @property
    def outcomes(self) -> Chances:
        """The chance of each outcome. It is a Die if the game surely ends.

        Examples:
            >>> from exactdice import until
            >>> until.ruin(3, 10).outcomes
            Die({0: 7, 10: 3})
        """
        return self._outcomes

    @property
    def duration(self) -> WaitingTime:
        """The number of rolls.

        Examples:
            >>> from exactdice import until
            >>> until.ruin(3, 10).duration.mean
            Fraction(21, 1)
        """
        return WaitingTime(self._law, self._name)

    def given(self, outcome: Condition) -> Self:
        """Return the game under a condition on how it ends.

        Args:
            outcome: An outcome, or a function that tells which outcomes count.

        Raises:
            DiceError: If the condition is impossible.

        Examples:
            >>> from exactdice import until
            >>> until.ruin(3, 10).given(10).duration.mean
            Fraction(91, 3)
        """
        kept = frozenset(selected(self._possible_outcomes(), outcome))
        return self._keeping(kept, conditioned_name(self._name, outcome))

    def expected(self, reward: Reward | None = None) -> Rational | float | Any:
        """Return the mean of what a play earns; math.inf or -math.inf if it earns for ever.

        If the Gains are tuples, so is their mean. If no play meets a Gain, as under a `choose` that
        avoids them all, it is the number 0.

        Args:
            reward: reward(state, face) is what one roll earns. By default, its Gains count.

        Raises:
            DiceError: If a reward is no number, or the mean is not defined.

        Examples:
            >>> from exactdice import until
            >>> until.pattern([6]).expected(lambda state, face: face)
            Fraction(21, 1)
        """
        if reward is None and self._space.players:
            by_player = self._space.gains_by_player()
            return tuple(public(mean_total(self._space.chain, gains)) for gains in by_player)
        return public(mean_total(self._space.chain, self._rewards(reward)))

    def total(self, reward: Reward | None = None) -> WaitingTime:
        """Return the distribution of what a play earns. The argument is that of `expected`.

        Raises:
            DiceError: If a reward is no number, as when the Gains are tuples.

        Examples:
            >>> from exactdice import until
            >>> until.pattern([6]).total(lambda state, face: face).pmf(7)
            Fraction(1, 36)
        """
        law = TotalLaw(self._space.chain, self._rewards(reward))
        name = f"{self._name}.total({getattr(reward, '__name__', '')})"
        return WaitingTime(law, name, "total")

    @overload
    def after(self, n: int | Fraction | str) -> Die: ...
    @overload
    def after(self, n: "Symbol") -> Mapping[State, Expression]: ...
    @overload
    def after(self, n: Number) -> Any: ...
    def after(self, n: Number) -> Die | Mapping[State, Expression]:
        """Return the die over the states and Stops at which the play stands after n rolls.

        For a sympy symbol, return a mapping from the states and Stops to their chances, as formulas
        that hold for every whole n from 0 on. It is written as `WaitingTime.closed_form` is.

        Raises:
            DiceError: If n is neither a whole number from 0 on, nor a symbol that no weight has.
            LimitError: If the fractions are too long, or the game is too large for formulas.

        Examples:
            >>> import sympy
            >>> from exactdice import until
            >>> until.ruin(1, 3).after(2)
            Die({1: 1, Stop(0): 2, Stop(3): 1})
            >>> weather = Game.from_matrix([[0.9, 0.1], [0.5, 0.5]])
            >>> weather.after(sympy.Symbol("n"))[0]
            (2/5)**n/6 + 5/6
        """
        if has_symbols(n):
            return StateFormulas(self._space, cast(Expression, n))
        return questions.after(self._space, whole(n, "n"))

    @property
    def long_run(self) -> Die:
        """The die over the states and Stops that has the long-run share of the time.

        For an irreducible chain, it is the stationary distribution.

        Examples:
            >>> Game(lambda place, face: (place + face) % 3).long_run[0]
            Fraction(1, 3)
        """
        return questions.long_run(self._space)

    @property
    def visits(self) -> Mapping[State, Rational | float]:
        """The mean number of rolls that are made in each state; math.inf where they never stop.

        Examples:
            >>> from exactdice import until
            >>> until.ruin(1, 3).visits[2]
            Fraction(2, 3)
        """
        return questions.visits(self._space)

    def start_at(self, start: State) -> Self:
        """Return the same game from another start.

        Args:
            start: One of its states, or a Die over them.

        Raises:
            DiceError: If the game has no such state, or its condition is impossible from there.

        Examples:
            >>> from exactdice import until
            >>> until.ruin(3, 10).start_at(5).outcomes[10]
            Fraction(1, 2)
        """
        name = f"{self._name}.start_at({brief(start)})"
        return self._changed(self._space.starting(start), name)

    def until(self, states: Collection[State] | Callable[[State], object]) -> Self:
        """Return the game that ends with Stop(state) when a roll lands on one of these states.

        Its duration is their hitting time.

        Args:
            states: Some states, or a function that tells which states count.

        Raises:
            DiceError: If the game has no such state.

        Examples:
            >>> Game(lambda place, face: (place + face) % 3).until([0]).duration.mean
            Fraction(3, 1)
        """
        name = f"{self._name}.until({label_of(states)})"
        return self._changed(self._space.stopping(states), name)

    @property
    def states(self) -> tuple[State, ...]:
        """The states, and then the Stops.

        Examples:
            >>> from exactdice import until
            >>> until.ruin(1, 3).states
            (1, 2, Stop(0), Stop(3))
        """
        space = self._space
        return tuple(space.states[node] for node in space.order)

    def matrix(self) -> Expression:
        """Return the transition matrix P[from, to] as a sympy Matrix, in the order of `states`.

        Raises:
            LimitError: If there are too many states to write it.

        Examples:
            >>> from exactdice import until
            >>> until.pattern([6]).matrix().tolist()
            [[5/6, 1/6], [0, 1]]
        """
        return self._space.matrix()

    def diagram(self, format: str = "mermaid") -> str:
        """Return the states and their moves as text.

        Args:
            format: "mermaid", or "dot" for Graphviz.

        Raises:
            DiceError: If the format is another.
            LimitError: If there are too many states to draw.

        Examples:
            >>> from exactdice import until
            >>> until.pattern([6]).diagram("dot").startswith("digraph")
            True
        """
        return self._space.diagram(format)

    @property
    def certified(self) -> "CertifiedGame":
        """The same answers as Reals, found without their fractions where that is faster.

        Raises:
            DiceError: If the weights have symbols.

        Examples:
            >>> from exactdice import until
            >>> until.ruin(1, 3).certified.outcomes[3].decimal(4)
            '0.3333'
        """
        return CertifiedGame(self)

    def _repr_html_(self) -> str:
        answers: Game | CertifiedGame = self
        if not self._law.is_symbolic:
            answers = self.certified
        return html_summary(
            self._name, "rolls", lambda: answers.duration.mean, lambda: answers.outcomes
        )


@stored_as("certified game")
class CertifiedGame(CertifiedProcess):
    """The answers of a Game as Reals, for games whose fractions are too long.

    `Game.certified` returns one. Its members take the arguments of the game's own, and raise the
    same errors.

    Examples:
        >>> clock = Game(lambda place, face: (place + face) % 12).certified
        >>> clock.after(10**6)[0].decimal(6), clock.long_run[0]
        ('0.083333', Real('1/12'))
    """

    _process: Game

    def _recipe(self) -> tuple[Any, ...]:
        return CertifiedGame, self._process

    @property
    def outcomes(self) -> Chances[Real]:
        """The chance of each outcome."""
        return self._process._certified_outcomes()

    def expected(self, reward: Reward | None = None) -> Real | float | Any:
        """Return the mean sum of reward(state, face) over a play; by default, of the Gains."""
        return self._process._certified_expected(reward)

    def after(self, n: Number) -> Chances[Real]:
        """Return the chance of each state and Stop after n rolls."""
        rolls = rolls_without_symbols(n, "a Real has no symbols; the game's own after(n) takes one")
        return questions.certified_after(self._process._space, rolls)

    @property
    def long_run(self) -> Chances[Real]:
        """The long-run share of the time of each state and Stop."""
        return questions.certified_long_run(self._process._space)

    @property
    def visits(self) -> Mapping[State, Real | float]:
        """The mean number of rolls that are made in each state."""
        return questions.certified_visits(self._process._space)

    def __repr__(self) -> str:
        return "<the certified answers of a Game>"


def game_on(space: StateSpace, name: str) -> Game:
    """Return the game on states that are already known."""
    return Game._on(space, name)


def state_space_of(game: Game) -> StateSpace:
    """Return the states of a game, under its condition."""
    return game._space


@stored_as("game")
def _restored(space: StateSpace, name: str) -> Game:
    """Version 2 did not keep the end states. Only its name tells that a game was a matrix."""
    if not space.end_states and name.startswith(("Game.from_matrix(", "Game.read(")):
        space.end_states = frozenset(space.outcomes(space.chain.model.ends))
    return game_on(space, name)
