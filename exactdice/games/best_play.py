"""The public class of games with choices."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import is_sympy, public
from exactdice.arith.inputs import Number, rational, whole
from exactdice.arith.lazy import lazy
from exactdice.chains import Effect, Entry, Model, certified_mean_total
from exactdice.decisions import Objective, Optimizer
from exactdice.die import Face
from exactdice.errors import DiceError
from exactdice.games.explore import Explorer
from exactdice.games.game import Game, on_board
from exactdice.games.lazy_mapping import LazyMapping, node_named
from exactdice.games.rule import State, Target, checked_rule
from exactdice.games.state_space import payoff, under_policy
from exactdice.reals import Real
from exactdice.storing import Stored, stored_as

_ADVICE = "if it is finite, raise max_states; else keep a growing score out of the state with Gain"


class BestPlay(Stored):
    """The exact value of a game with choices, and how to play it.

    A play is worth its Stop's outcome, its Gains, and `per_roll` for each roll. Player 0 makes the
    mean of that as high as it can and player 1 as low, or the other way round with `minimize`.
    One that never stops is worth its gains plus `never`, which is 0, or 1/2 if the rule swaps.

    >>> from exactdice import Choice, Stop
    >>> def step(left, face):
    ...     return Choice({"keep": Stop(face), "roll": left - 1}) if left > 1 else Stop(face)
    >>> game = BestPlay(step, start=3)
    >>> game.value, game.best((3, 4)), game.best((2, 4))
    (Fraction(14, 3), ('roll',), ('keep',))
    """

    def __init__(
        self,
        step: Callable[[State, Face], Target],
        start: Target = 0,
        die: Any = 6,
        *,
        minimize: bool = False,
        per_roll: Number = 0,
        never: Number | None = None,
        max_states: int = limits.STATES,
    ) -> None:
        cost, endless = (
            rational(per_roll, "per_roll"),
            None if never is None else rational(never, "never"),
        )
        rule = checked_rule(step, start, die)
        found = Explorer(
            rule, whole(max_states, "max_states", 1), _ADVICE, lambda _, options: options
        )
        model = found.finished()
        endless = mpq(found.swaps, 2) if endless is None else endless
        name = f"BestPlay({getattr(step, '__name__', 'step')})"
        self._set(
            model, found.start, found.states, found.faces, cost, endless, bool(minimize), name
        )
        self._names = found.names

    def _set(
        self,
        model: Model,
        start: Sequence[Entry],
        states: Sequence[State],
        faces: Sequence[Face],
        per_roll: mpq,
        never: mpq,
        minimize: bool,
        name: str,
    ) -> None:
        self._model, self._start, self._states, self._faces = model, start, states, faces
        self._settings, self._name = (per_roll, never, minimize), name
        payoffs = {end: payoff(states[end]) for end in model.ends}
        amounts = [*model.weights, *payoffs.values(), *(effect.gain for effect in model.effects)]
        if any(map(is_sympy, amounts)):
            raise DiceError(
                "best play needs numbers, but a weight, gain or outcome has symbols, and the best "
                "option may depend on them; substitute them, or give Game a strategy with choose="
            )
        payoffs = {end: mpq(x) for end, x in payoffs.items()}
        self._play = Optimizer(model, start, Objective(payoffs, per_roll, never, minimize))

    def _recipe(self) -> tuple[Any, ...]:
        start = [(node, weight, tuple(effect)) for node, weight, effect in self._start]
        return _restored, self._model, start, self._states, self._faces, *self._settings, self._name

    @lazy
    def _names(self) -> dict[Hashable, int]:
        kinds = self._model.kinds
        return {name: node for node, name in enumerate(self._states) if kinds[node] > 1}

    def _labels(self, node: int) -> list[Hashable]:
        return [self._faces[self._model.weight_ids[k]] for k in self._model.graph.moves(node)]

    @property
    def value(self) -> Fraction | float:
        """The value of the start under best play: a Fraction, math.inf or -math.inf."""
        value: Fraction | float = public(self._play.value())
        return value

    @property
    def certified(self) -> "CertifiedPlay":
        """The value as a Real, found without its fraction where that is faster."""
        return CertifiedPlay(self)

    def best(self, at: Hashable) -> tuple[Hashable, ...]:
        """Return every label of the best value at a choice, in the order given."""
        node = node_named(self._names, at, "choice")
        return tuple(map(self._labels(node).__getitem__, self._play.decide(node).best))

    def values(self, at: Hashable) -> dict[Hashable, Fraction | float]:
        """Return the value of each label at a choice."""
        node = node_named(self._names, at, "choice")
        return dict(zip(self._labels(node), map(public, self._play.values(node)), strict=True))

    @property
    def policy(self) -> Mapping[Any, Hashable]:
        """A label for each choice. Following them earns `value`, so they never stall on a tie."""

        def label(node: int) -> Hashable:
            return self._labels(node)[self._play.policy(node)]

        return LazyMapping(
            self._names, label, ("choice", "take"), lambda: self._play.prepare(everywhere=True)
        )

    @lazy
    def _game(self) -> Game:
        self._play.prepare(everywhere=False)
        model = self._model

        def choose(node: int, side: int) -> int:
            return model.row_starts[node] + self._play.decide(node, side).policy

        board = under_policy(model, self._start, self._states, self._faces, choose, pays=True)
        return on_board(board, f"{self._name}.game")

    @property
    def game(self) -> Game:
        """The Game under the policy. Its outcomes are the first mover's payoffs."""
        return self._game

    def __repr__(self) -> str:
        return f"<{self._name}>"


@stored_as("best play")
def _restored(model: Model, start: list[Any], *rest: Any) -> BestPlay:
    play = BestPlay.__new__(BestPlay)
    play._set(
        model, [Entry(node, weight, Effect(*effect)) for node, weight, effect in start], *rest
    )
    return play


class CertifiedPlay:
    """The value of a BestPlay with a proved error bound."""

    def __init__(self, play: BestPlay) -> None:
        self._play = play

    @property
    def value(self) -> Real | float:
        """The value of the start: a Real, math.inf or -math.inf."""
        play = self._play
        if not play._play.is_proved_finite():
            value = play.value
            return value if isinstance(value, float) else Real(value)
        return self._earned()  # the policy is certain, so this is the value

    def _earned(self) -> Real:
        """Return the mean worth of a play of `game`, whose gains and paid rolls must end."""
        per_roll, never, _ = self._play._settings
        game = self._play.game
        board, certified = game._board, game.certified
        mean = sum((x * p for x, p in certified.outcomes.items() if x), Real(0))
        if any(
            effect.gain
            for effect in (*board.chain.model.effects, *(e.effect for e in board.chain.start))
        ):
            mean += certified.expected()
        if per_roll:
            mean += certified_mean_total(board.chain, board.signed_rolls()) * Real(per_roll)
        return mean + certified.duration.never * never if never else mean

    def __repr__(self) -> str:
        return "<the certified answers of a BestPlay>"
