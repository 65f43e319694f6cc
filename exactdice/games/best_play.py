"""The public class of games with choices: Markov decision processes and stochastic games.

`exactdice.decisions` solves their Bellman equations, on numbered nodes. This module gives its
answers the user's names.
"""

from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import is_sympy, public
from exactdice.arith.inputs import Number, rational, whole
from exactdice.arith.lazy import lazy
from exactdice.arith.types import Exact
from exactdice.chains import FIRST, SECOND, Effect, Entry, Model, certified_mean_total
from exactdice.decisions import Objective, Optimizer
from exactdice.die import DieLike, Face
from exactdice.errors import DiceError
from exactdice.games.explore import Explorer
from exactdice.games.game import Game, game_on, state_space_of
from exactdice.games.lazy_mapping import LazyMapping, node_named
from exactdice.games.rule import DieFunction, Labelled, State, StepFunction, Target, checked_rule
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
        max_states: The most states that are looked for.

    Raises:
        DiceError: If an outcome is no number, a choice is ambiguous, or there are symbols.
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
        max_states: int = limits.STATES,
    ) -> None:
        roll_worth = rational(per_roll, "per_roll")
        endless_worth = None
        if never is not None:
            endless_worth = rational(never, "never")
        rule = checked_rule(step, start, die)
        explorer = Explorer(rule, whole(max_states, "max_states", 1), _ADVICE, _every_option)
        model = explorer.finished()
        if endless_worth is None:
            if explorer.swaps:
                endless_worth = mpq(1, 2)
            else:
                endless_worth = mpq(0)
        settings = _Stakes(roll_worth, endless_worth, bool(minimize))
        name = f"BestPlay({getattr(step, '__name__', 'step')})"
        self._set(model, explorer.start, explorer.states, explorer.faces, settings, name)
        self._names = explorer.choices

    def _set(
        self,
        model: Model,
        start: Sequence[Entry],
        states: Sequence[State],
        faces: Sequence[Face],
        settings: "_Stakes",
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
        self._play = Optimizer(model, start, Objective(payoffs, *settings))

    def _recipe(self) -> tuple[Any, ...]:
        start = [(node, weight, tuple(effect)) for node, weight, effect in self._start]
        return _restored, self._model, start, self._states, self._faces, *self._settings, self._name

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

    @lazy
    def _game(self) -> Game:
        self._play.prepare(everywhere=False)
        model = self._model

        def choose(node: int, side: int) -> int:
            return model.row_starts[node] + self._play.decide(node, side).policy

        space = under_policy(model, self._start, self._states, self._faces, choose, pays=True)
        return game_on(space, f"{self._name}.game")

    @property
    def game(self) -> Game:
        """The Game under the policy. Its outcomes are the first mover's payoffs.

        Examples:
            >>> from exactdice import Choice, Stop
            >>> play = BestPlay(lambda state, face: Choice({"roll": state, "keep": Stop(face)}))
            >>> play.game.duration.mean
            Fraction(6, 1)
        """
        return self._game

    def __repr__(self) -> str:
        return f"<{self._name}>"


class _Stakes(NamedTuple):
    per_roll: mpq
    never: mpq
    minimize: bool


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
) -> BestPlay:
    entries = [Entry(node, weight, Effect(*effect)) for node, weight, effect in start]
    play = BestPlay.__new__(BestPlay)
    play._set(model, entries, states, faces, _Stakes(per_roll, never, minimize), name)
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
        if self._play._play.is_proved_finite():
            return self._mean_worth()
        return as_certified(self._play.value)

    def _mean_worth(self) -> Real | float:
        """Return the mean worth of a play under the policy, whose gains and paid rolls must end."""
        per_roll, never, _ = self._play._settings
        certified = self._play.game.certified
        space = state_space_of(self._play.game)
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
