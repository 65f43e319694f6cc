"""The public class of games with choices: Markov decision processes and stochastic games.

`exactdice.decisions` solves their Bellman equations, on numbered nodes. This module gives its
answers the user's names.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, Self

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import is_sympy, public
from exactdice.arith.inputs import Number, rational, whole
from exactdice.arith.lazy import lazy
from exactdice.arith.types import Exact
from exactdice.chains import FIRST, ROLL, SECOND, Effect, Entry, Model, certified_mean_total
from exactdice.decisions import MeanRewardOptimizer, Objective, Optimizer, discounted
from exactdice.die import DieLike, Face
from exactdice.errors import DiceError
from exactdice.games.explore import Explorer
from exactdice.games.game import Game, game_on, state_space_of
from exactdice.games.lazy_mapping import LazyMapping, node_named
from exactdice.games.rule import (
    DieFunction,
    Labelled,
    State,
    StepFunction,
    Stop,
    Target,
    checked_rule,
)
from exactdice.games.stakes import Stakes
from exactdice.games.state_space import StateSpace
from exactdice.games.strategy import payoff, under_policy
from exactdice.reals import Real
from exactdice.storing import Stored, stored_as
from exactdice.waiting import as_certified, as_ratio

_ADVICE = "if it is finite, raise max_states; else keep a growing score out of the state with Gain"


class BestPlay(Stored):
    """The exact value of a game with choices, and how to play it.

    A play is worth its Stop's outcome, its Gains, and `per_roll` for each roll. Player 0 makes the
    mean of that as high as it can, and player 1 as low.

    Args:
        step: step(state, face) returns a state, a Stop or a Choice, perhaps in a Gain or a Swap.
        start: The first state or Choice, or a Die over those.
        die: The die, or a function that gives the die for a state.
        minimize: Whether player 0 wants the value low, and player 1 high.
        per_roll: What each roll adds.
        never: What a play that never stops is worth, beside its gains. By default it is 0, or 1/2
            if the rule swaps.
        discount: A number from 0 to 1. A state is then worth `per_roll`, plus the discount times
            the mean worth of what its step returns. A rule that swaps takes none.
        average: Whether the value is the mean gain for each roll, in the long run. A play that
            stops then earns 0. This is for one player, without `discount` and `never`.
        max_states: The most states that are looked for.

    Raises:
        DiceError: If an outcome is no number, a choice is ambiguous, there are symbols, or the
            arguments exclude each other.
        LimitError: If the rule has too many states.

    Examples:
        Roll up to three times, and be paid the last face.

        >>> from exactdice import Choice, Stop
        >>> def step(left, face):
        ...     if left == 1:
        ...         return Stop(face)
        ...     return Choice({"keep": Stop(face), "roll": left - 1})
        >>> game = BestPlay(step, start=3)
        >>> game.value, game.best((3, 4)), game.best((2, 4))
        (Fraction(14, 3), ('roll',), ('keep',))
    """

    def __init__(
        self,
        step: StepFunction,
        start: Target = 0,
        die: DieLike | DieFunction = 6,
        *,
        minimize: bool = False,
        per_roll: Number = 0,
        never: Number | None = None,
        discount: Number | None = None,
        average: bool = False,
        max_states: int = limits.STATES,
    ) -> None:
        settings = Stakes(rational(per_roll, "per_roll"), mpq(0), bool(minimize))
        settings = settings.with_criterion(discount, average)
        if never is not None:
            if average:
                raise DiceError("average=True takes no never: an endless play has its mean gain")
            settings = settings._replace(never=rational(never, "never"))
        rule = checked_rule(step, start, die)
        explorer = Explorer(rule, whole(max_states, "max_states", 1), _ADVICE, _every_option)
        model = explorer.finished()
        if explorer.swaps and discount is not None:
            raise DiceError(
                "a rule that swaps takes no discount, since a Swap turns a chance to win into 1 "
                "less that; give the other player's choices player=1"
            )
        if explorer.swaps and never is None:
            settings = settings._replace(never=mpq(1, 2))
        name = f"BestPlay({getattr(step, '__name__', 'step')})"
        self._set(model, explorer.start, explorer.states, explorer.faces, settings, name)
        self._names = explorer.choices

    @classmethod
    def from_arrays(
        cls,
        P: Any,
        R: Any,
        *,
        start: int | Mapping[int, Number] = 0,
        discount: Number | None = None,
        average: bool = False,
        horizon: Number | None = None,
        minimize: bool = False,
    ) -> Self:
        """Return the best play of a Markov decision process. Its states and actions count from 0.

        `policy`, `best`, `values` and `value_at` take a state, or with a horizon the pair of the
        steps that are left and a state. A state that cannot be left goes on earning. Without a
        discount, a mean or a horizon, the value is the total reward.

        Args:
            P: The chances P[action][from][to], as lists, a numpy array or sparse matrices.
            R: The rewards R[from], R[from][action] or R[action][from][to]. A reward of -inf, or of
                inf if they are minimised, marks an action that is not allowed.
            start: The first state, or the weight of each.
            discount: A number from 0 to 1. The first reward is not discounted.
            average: Whether the value is the mean reward for each step, in the long run.
            horizon: The number of steps. It may go with a discount.
            minimize: Whether the rewards are costs.

        Raises:
            DiceError: If an array has the wrong shape, a row does not add up to 1, a state has no
                allowed action, or the arguments exclude each other.
            LimitError: If the horizon makes too many states.

        Examples:
            >>> P = [[[0.9, 0.1], [0, 1]], [[1, 0], [0.75, 0.25]]]
            >>> R = [[10, 6], [2, -5]]
            >>> play = BestPlay.from_arrays(P, R, discount=0.95)
            >>> play.value, play.policy
            (Fraction(57200, 343), {0: 0, 1: 1})
            >>> BestPlay.from_arrays(P, R, average=True).value
            Fraction(140, 17)
        """
        from exactdice.games.decision_arrays import model_of_arrays

        settings = Stakes(mpq(0), mpq(0), bool(minimize), do_states_choose=True)
        settings = settings.with_criterion(discount, average)
        steps = None
        if horizon is not None:
            if average:
                raise DiceError("average=True is for the long run, so it takes no horizon")
            steps = whole(horizon, "the horizon")
        found = model_of_arrays(
            P, R, start, steps, minimize=settings.minimize, is_discounted=settings.discount != 1
        )
        play = cls.__new__(cls)
        play._set(*found, settings, "BestPlay.from_arrays(P, R)")
        return play

    def _set(
        self,
        model: Model,
        start: Sequence[Entry],
        states: Sequence[State],
        faces: Sequence[Face],
        settings: Stakes,
        name: str,
    ) -> None:
        self._model = model
        self._start = start
        self._states = states
        self._faces = faces
        self._settings = settings
        self._name = name
        paid = {end: payoff(states[end]) for end in model.ends}
        amounts = [*model.weights, *paid.values(), *(effect.gain for effect in model.effects)]
        if any(map(is_sympy, amounts)):
            raise DiceError(
                "best play needs numbers, but a weight, gain or outcome has symbols, and the best "
                "option may depend on them; substitute them, or give Game a strategy with choose="
            )
        payoffs = {end: mpq(as_ratio(value)) for end, value in paid.items()}
        objective = Objective(payoffs, settings.per_roll, settings.never, settings.minimize)
        self._solved_model, objective = discounted(model, objective, settings.discount)
        self._play: Optimizer | MeanRewardOptimizer
        if settings.is_average:
            self._play = MeanRewardOptimizer(model, start, objective)
        else:
            self._play = Optimizer(self._solved_model, start, objective)

    def _recipe(self) -> tuple[Any, ...]:
        start = [(node, weight, tuple(effect)) for node, weight, effect in self._start]
        per_roll, never, minimize, *later_settings = self._settings
        data = self._model, start, self._states, self._faces, per_roll, never, minimize, self._name
        return _restored, *data, *later_settings

    @lazy
    def _state_nodes(self) -> dict[Hashable, int]:
        """The node of each state."""
        model = self._model
        if not self._settings.do_states_choose:
            states = zip(self._states, model.kinds, strict=True)
            return {state: node for node, (state, kind) in enumerate(states) if kind == ROLL}
        # With a horizon, each state has an end, where no step is left.
        return self._names | {(0, state): end for state, end in enumerate(model.ends)}

    @lazy
    def _names(self) -> dict[Hashable, int]:
        """The node of each choice."""
        kinds = self._model.kinds
        names = {}
        for node, name in enumerate(self._states):
            if kinds[node] in (FIRST, SECOND):
                names[name] = node
        return names

    def _labels(self, node: int) -> list[Hashable]:
        model = self._model
        return [self._faces[model.weight_ids[move]] for move in model.graph.moves(node)]

    @property
    def value(self) -> Fraction | float:
        """The value of the start under best play: a Fraction, math.inf or -math.inf.

        Raises:
            DiceError: If endless gains meet endless losses, so that it is not defined.

        Examples:
            >>> from exactdice import Choice, Stop
            >>> BestPlay(lambda state, face: Choice({"face": Stop(face), "three": Stop(3)})).value
            Fraction(4, 1)
        """
        return _public(self._play.value())

    def value_at(self, state: Hashable) -> Fraction | float:
        """Return the value of being about to roll in a state, to the player who rolls.

        After a Swap, a play that never stops is worth 1 - `never` to that player.

        Args:
            state: A state that the start can lead to.

        Raises:
            DiceError: If the game has no such state, which is a KeyError too, or the value is not
                defined.

        Examples:
            >>> from exactdice import Choice, Stop
            >>> def step(left, face):
            ...     if left == 1:
            ...         return Stop(face)
            ...     return Choice({"keep": Stop(face), "roll": left - 1})
            >>> BestPlay(step, start=3).value_at(2)
            Fraction(17, 4)
        """
        return _public(self._play.value_at(node_named(self._state_nodes, state, "state")))

    @property
    def certified(self) -> "CertifiedPlay":
        """The value as a Real, found without its fraction where that is faster.

        Examples:
            >>> from exactdice import Choice, Stop
            >>> game = BestPlay(lambda state, face: Choice({"face": Stop(face), "two": Stop(2)}))
            >>> game.certified.value.decimal(4)
            '3.6666'
        """
        return CertifiedPlay(self)

    def best(self, at: Hashable) -> tuple[Hashable, ...]:
        """Return every label of the best value at a choice, in the order given.

        With average=True, those are all that keep the best mean within reach; `policy` earns it.

        Args:
            at: The name of the choice. By default, that is the (state, face) that led to it.

        Raises:
            DiceError: If the game has no such choice. It is a KeyError too.

        Examples:
            >>> from exactdice import Choice, Stop
            >>> game = BestPlay(lambda state, face: Choice({"face": Stop(face), "three": Stop(3)}))
            >>> game.best((0, 3))
            ('face', 'three')
        """
        node = node_named(self._names, at, "choice")
        labels = self._labels(node)
        return tuple(labels[place] for place in self._play.decide(node).best)

    def values(self, at: Hashable) -> dict[Hashable, Fraction | float]:
        """Return the value of each label at a choice. The argument and errors are those of `best`.

        Examples:
            >>> from exactdice import Choice, Stop
            >>> game = BestPlay(lambda state, face: Choice({"keep": Stop(face), "roll": state}))
            >>> game.values((0, 4))
            {'keep': Fraction(4, 1), 'roll': Fraction(6, 1)}
        """
        node = node_named(self._names, at, "choice")
        values = map(_public, self._play.values(node))
        return dict(zip(self._labels(node), values, strict=True))

    @property
    def policy(self) -> Mapping[State, Hashable]:
        """A label for each choice. Following them earns `value`, so they never stall on a tie.

        Examples:
            >>> from exactdice import Choice, Stop
            >>> game = BestPlay(lambda state, face: Choice({"roll": state, "keep": Stop(face)}))
            >>> game.best((0, 6)), game.policy[0, 6]
            (('roll', 'keep'), 'keep')
        """

        def label(node: int) -> Hashable:
            return self._labels(node)[self._play.policy(node)]

        def prepare() -> None:
            self._play.prepare(everywhere=True)

        return LazyMapping(self._names, label, ("choice", "take"), prepare)

    def _under_policy(
        self, model: Model, start: Sequence[Entry], faces: Sequence[Face]
    ) -> StateSpace:
        """Return the chain that the policy makes of the model, or of its discounted twin."""

        def choose(node: int, side: int) -> int:
            return model.row_starts[node] + self._play.decide(node, side).policy

        states = list(self._states)
        if self._settings.do_states_choose:  # only one action of each state is left
            for node, kind in enumerate(self._model.kinds):
                if kind == ROLL:
                    states[node] = _without_action(states[node])
        states.append(Stop())  # at which a discount ends the play
        return under_policy(model, start, states, faces, choose, pays=True)

    @lazy
    def _game(self) -> Game:
        self._play.prepare(everywhere=False)
        space = self._under_policy(self._model, self._start, self._faces)
        return game_on(space, f"{self._name}.game")

    def _solved_space(self, start: Sequence[Entry]) -> StateSpace:
        """Return the chain whose mean worth is the value. A discount is a chance to stop there."""
        model = self._solved_model
        return self._under_policy(model, start, [None] * len(model.weights))

    @lazy
    def _space_from_start(self) -> StateSpace:
        if self._solved_model is self._model:
            return state_space_of(self.game)
        self._play.prepare(everywhere=False)
        return self._solved_space(self._start)

    @lazy
    def _space_from_states(self) -> tuple[StateSpace, dict[int, Entry]]:
        """That chain from all states at once, and the way into it from the node of each."""
        self._play.prepare(everywhere=True)
        nodes = list(self._state_nodes.values())
        space = self._solved_space([Entry(node) for node in nodes])
        return space, dict(zip(nodes, space.chain.start, strict=True))

    @property
    def game(self) -> Game:
        """The Game under the policy. Its outcomes are the first mover's payoffs, with no discount.

        Examples:
            >>> from exactdice import Choice, Stop
            >>> play = BestPlay(lambda state, face: Choice({"roll": state, "keep": Stop(face)}))
            >>> play.game.duration.mean
            Fraction(6, 1)
        """
        return self._game

    def __repr__(self) -> str:
        return f"<{self._name}>"


def _without_action(name: tuple[int, ...]) -> State:
    """Return the state of (state, action), or the pair of (steps left, state, action)."""
    if len(name) == 2:
        return name[0]
    return name[:-1]


def _every_option(name: Hashable, options: Labelled) -> Labelled:
    return options


def _public(value: mpq | float) -> Fraction | float:
    if isinstance(value, float):
        return value
    return public(value)


@stored_as("best play")
def _restored(
    model: Model,
    start: list[tuple[int, Exact, tuple[Exact, bool]]],
    states: Sequence[State],
    faces: Sequence[Face],
    per_roll: mpq,
    never: mpq,
    minimize: bool,
    name: str,
    *later_settings: Any,  # which pickles of version 2 lack
) -> BestPlay:
    entries = [Entry(node, weight, Effect(*effect)) for node, weight, effect in start]
    play = BestPlay.__new__(BestPlay)
    play._set(
        model, entries, states, faces, Stakes(per_roll, never, minimize, *later_settings), name
    )
    return play


class CertifiedPlay:
    """The value of a BestPlay as a Real. `BestPlay.certified` returns one.

    Where floats have proved the policy best and the value finite, the value is the mean worth of a
    play under that policy. That is a question about a Markov chain, whose digits need no fraction.
    """

    def __init__(self, play: BestPlay) -> None:
        self._play = play

    @property
    def value(self) -> Real | float:
        """The value of the start: a Real, math.inf or -math.inf."""
        optimizer = self._play._play
        if isinstance(optimizer, MeanRewardOptimizer):
            return _mean_reward(optimizer, optimizer.value)
        if optimizer.is_proved_finite():
            return self._mean_worth(self._play._space_from_start)
        return as_certified(self._play.value)

    def value_at(self, state: Hashable) -> Real | float:
        """Return the value of a state. The argument and the errors are those of `value_at`."""
        play = self._play
        optimizer = play._play
        node = node_named(play._state_nodes, state, "state")
        if isinstance(optimizer, MeanRewardOptimizer):
            return _mean_reward(optimizer, partial(optimizer.value_at, node))
        if optimizer.are_players_apart or not optimizer.is_proved_finite(everywhere=True):
            return as_certified(play.value_at(state))
        space, entries = play._space_from_states
        first, _, effect = entries[node]  # its gain stays outside, so that all share one solution
        later = self._mean_worth(space.with_chain(space.chain.starting([Entry(first)])))
        return later + Real(effect.gain)

    def _mean_worth(self, space: StateSpace) -> Real | float:
        """Return the mean worth of a play under the policy, whose gains and paid rolls must end."""
        per_roll = self._play._settings.per_roll
        never = self._play._settings.never
        certified = game_on(space, "").certified
        mean = Real(0)
        for paid, chance in certified.outcomes.items():
            if paid != 0:
                mean += paid * chance
        if space.has_gains:
            mean += certified.expected()
        if per_roll != 0:
            mean += certified_mean_total(space.chain, space.signed_rolls()) * Real(per_roll)
        if never != 0:
            mean += certified.duration.never * never
        return mean

    def __repr__(self) -> str:
        return "<the certified answers of a BestPlay>"


def _mean_reward(optimizer: MeanRewardOptimizer, exact: Callable[[], mpq]) -> Real:
    mean = optimizer.certified_mean()
    if mean is None:
        return Real(exact())
    return mean
