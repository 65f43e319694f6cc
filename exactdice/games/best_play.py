"""The public class of games with choices: Markov decision processes and stochastic games.

An `Adviser` solves their Bellman equations, on the numbered nodes of a `DecisionSpace`. This module
picks the adviser, and gives its answers the user's names.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.inputs import Number, rational, whole
from exactdice.arith.lazy import lazy
from exactdice.arith.types import Exact
from exactdice.chains import Effect, Entry, Model
from exactdice.die import DieLike, Face
from exactdice.errors import DiceError
from exactdice.games.adviser import Adviser, CertifiedWorth, Worth
from exactdice.games.decision_space import ActionSpace, DecisionSpace
from exactdice.games.game import Game, game_on
from exactdice.games.lazy_mapping import LazyPolicy, node_named
from exactdice.games.rule import DieFunction, Labelled, State, StepFunction, Target, checked_rule
from exactdice.games.stakes import Stakes, stakes_of_players
from exactdice.games.turn import Turn
from exactdice.games.zero_sum import ZeroSumAdviser
from exactdice.storing import Stored, stored_as

if TYPE_CHECKING:
    from exactdice.games.explore_turns import TurnExplorer
    from exactdice.turns.model import TurnModel

StoredStart: TypeAlias = list[tuple[int, Exact, tuple[Exact, bool]]]

_ADVICE = "if it is finite, raise max_states; else keep a growing score out of the state with Gain"


class BestPlay(Stored):
    """The exact value of a game with choices, and how to play it.

    A play is worth its Stop's outcome, its Gains, and `per_roll` for each roll. Player 0 makes the
    mean of that as high as it can, and player 1 as low. With `players`, each has their own total.

    Args:
        step: step(state, face) returns a state, a Stop or a Choice, perhaps in a Gain or a Swap.
        start: The first state or Choice, or a Die over those.
        die: The die or a Turn, or a function that gives one for a state.
        minimize: Whether player 0 wants the value low, and player 1 high.
        per_roll: What each roll adds.
        never: What a play that never stops is worth, beside its gains. By default it is 0, or 1/2
            if the rule swaps.
        discount: A number from 0 to 1. A state is then worth `per_roll`, plus the discount times
            the mean worth of what its step returns. A rule that swaps takes none.
        average: Whether the value is the mean gain for each roll, in the long run. A play that
            stops then earns 0. This is for one player, without `discount` and `never`.
        players: Their number. Each outcome and gain, `per_roll` and each value is then a tuple with
            an entry for each, and player k makes entry k as high as it can. A tie goes to the first
            option. It excludes `minimize`, `never`, `discount`, `average` and Swaps.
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
        die: DieLike | Turn | DieFunction = 6,
        *,
        minimize: bool = False,
        per_roll: Number | tuple[Number, ...] = 0,
        never: Number | None = None,
        discount: Number | None = None,
        average: bool = False,
        players: int | None = None,
        max_states: int = limits.STATES,
    ) -> None:
        if players is None:
            settings = Stakes(rational(per_roll, "per_roll"), mpq(0), bool(minimize))
        else:
            excluded = {
                "minimize": minimize,
                "never": never is not None,
                "discount": discount is not None,
                "average": average,
            }
            settings = stakes_of_players(players, per_roll, excluded)
        settings = settings.with_criterion(discount, average)
        if never is not None:
            if average:
                raise DiceError("average=True takes no never: an endless play has its mean gain")
            settings = settings._replace(never=rational(never, "never"))
        explorer = _explorer_for(step, start, die, whole(max_states, "max_states", 1))
        space = explorer.decision_space(settings)
        if explorer.swaps and discount is not None:
            raise DiceError(
                "a rule that swaps takes no discount, since a Swap turns a chance to win into 1 "
                "less that; give the other player's choices player=1"
            )
        if explorer.swaps and never is None:
            settings = settings._replace(never=mpq(1, 2))
        self._set(space, settings, f"BestPlay({getattr(step, '__name__', 'step')})")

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
        play._set(ActionSpace(*found), settings, "BestPlay.from_arrays(P, R)")
        return play

    def _set(self, space: DecisionSpace, settings: Stakes, name: str) -> None:
        self._space = space
        self._settings = settings
        self._name = name
        self._adviser = _adviser_for(space, settings)

    def _recipe(self) -> tuple[Any, ...]:
        space = self._space
        start = [(node, weight, tuple(effect)) for node, weight, effect in space.start]
        names = space.states, space.faces
        if space.turns is not None:
            settings = tuple(self._settings)
            solution = self._adviser.solution()
            return _restored_with_turns, space.turns, start, *names, settings, self._name, solution
        per_roll, never, minimize, *later_settings = self._settings
        data = space.model, start, *names, per_roll, never, minimize, self._name
        return _restored, *data, *later_settings

    @property
    def value(self) -> Worth:
        """The value of the start under best play: a Fraction, math.inf or -math.inf.

        With `players`, it is a tuple of Fractions: what each gets in an equilibrium.

        Raises:
            DiceError: If endless gains meet endless losses, so that it is not defined. With
                `players`, also if a total is infinite.
            UndecidedError: If the best replies of `players` do not settle.

        Examples:
            >>> from exactdice import Choice, Stop
            >>> BestPlay(lambda state, face: Choice({"face": Stop(face), "three": Stop(3)})).value
            Fraction(4, 1)
        """
        return self._adviser.value()

    def value_at(self, state: Hashable) -> Worth:
        """Return the value of being about to roll in a state, to the player who rolls.

        After a Swap, a play that never stops is worth 1 - `never` to that player.

        Args:
            state: A state that the start can lead to; or in a Turn, (state, rolls left, hand).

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
        return self._adviser.value_at(self._space.valued_node(state))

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
            at: The name of the choice. By default, that is the (state, face) that led to it. In a
                Turn, it is (state, rolls left, hand).

        Raises:
            DiceError: If the game has no such choice. It is a KeyError too.

        Examples:
            >>> from exactdice import Choice, Stop
            >>> game = BestPlay(lambda state, face: Choice({"face": Stop(face), "three": Stop(3)}))
            >>> game.best((0, 3))
            ('face', 'three')
        """
        node = node_named(self._space.choice_nodes, at, "choice")
        labels = self._space.labels(node)
        return tuple(labels[place] for place in self._adviser.best(node))

    def values(self, at: Hashable) -> dict[Hashable, Worth]:
        """Return the value of each label at a choice. The argument and errors are those of `best`.

        Examples:
            >>> from exactdice import Choice, Stop
            >>> game = BestPlay(lambda state, face: Choice({"keep": Stop(face), "roll": state}))
            >>> game.values((0, 4))
            {'keep': Fraction(4, 1), 'roll': Fraction(6, 1)}
        """
        node = node_named(self._space.choice_nodes, at, "choice")
        return dict(zip(self._space.labels(node), self._adviser.values(node), strict=True))

    @property
    def policy(self) -> LazyPolicy:
        """A label for each choice. Following them earns `value`, so they never stall on a tie.

        It is a mapping, and its `table()` shows the thresholds at which the label changes.

        Examples:
            >>> from exactdice import Choice, Stop
            >>> game = BestPlay(lambda state, face: Choice({"roll": state, "keep": Stop(face)}))
            >>> game.best((0, 6)), game.policy[0, 6]
            (('roll', 'keep'), 'keep')
        """

        def label(node: int) -> Hashable:
            return self._space.labels(node)[self._adviser.policy(node)]

        def prepare() -> None:
            self._adviser.prepare(everywhere=True)

        return LazyPolicy(self._space.choice_nodes, label, ("choice", "take"), prepare)

    @lazy
    def _game(self) -> Game:
        return game_on(self._adviser.game_space, f"{self._name}.game")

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


def _explorer_for(
    step: StepFunction, start: Target, die: DieLike | Turn | DieFunction, max_states: int
) -> "TurnExplorer":
    from exactdice.games.explore_turns import TurnExplorer

    if die is Turn:
        raise DiceError("the die is the class Turn; write Turn() for five dice and three rolls")
    if isinstance(start, Turn) and not callable(die):
        raise DiceError("the start is a Turn; pass it as the die, with die=Turn(...)")
    if isinstance(die, Turn):
        turn = die
        rule = checked_rule(step, start, lambda state: turn)
    else:
        rule = checked_rule(step, start, die)
    return TurnExplorer(rule, max_states, _ADVICE, _every_option)


def _every_option(name: Hashable, options: Labelled) -> Labelled:
    return options


def _adviser_for(space: DecisionSpace, settings: Stakes) -> Adviser:
    """Return the solver of a game. Its modules are imported late, to start the command quickly."""
    from exactdice.games.turn_space import TurnSpace

    if settings.per_roll_by_player:
        from exactdice.games.players import PlayersAdviser

        return PlayersAdviser(space.unfolded(), settings)
    if isinstance(space, TurnSpace) and not space.must_unfold(settings):
        from exactdice.games.turn_adviser import TurnAdviser

        return TurnAdviser(space, settings)
    return ZeroSumAdviser(space.unfolded(), settings)


@stored_as("best play")
def _restored(
    model: Model,
    start: StoredStart,
    states: Sequence[State],
    faces: Sequence[Face],
    per_roll: mpq,
    never: mpq,
    minimize: bool,
    name: str,
    *later_settings: Any,  # which pickles of version 2 lack
) -> BestPlay:
    settings = Stakes(per_roll, never, minimize, *later_settings)
    kind_of_space = DecisionSpace
    if settings.do_states_choose:
        kind_of_space = ActionSpace
    play = BestPlay.__new__(BestPlay)
    play._set(kind_of_space(model, _entries(start), states, faces), settings, name)
    return play


@stored_as("best play with turns")
def _restored_with_turns(
    turns: "TurnModel",
    start: StoredStart,
    states: Sequence[State],
    faces: Sequence[Face],
    settings: tuple[Any, ...],
    name: str,
    solution: Any,
) -> BestPlay:
    from exactdice.games.turn_space import TurnSpace

    play = BestPlay.__new__(BestPlay)
    play._set(TurnSpace(turns, _entries(start), states, faces), Stakes(*settings), name)
    play._adviser.take_over(solution)
    return play


def _entries(start: StoredStart) -> list[Entry]:
    return [Entry(node, weight, Effect(*effect)) for node, weight, effect in start]


class CertifiedPlay:
    """The value of a BestPlay as a Real. `BestPlay.certified` returns one."""

    def __init__(self, play: BestPlay) -> None:
        self._play = play

    @property
    def value(self) -> CertifiedWorth:
        """The value of the start: a Real, math.inf or -math.inf."""
        return self._play._adviser.certified_value()

    def value_at(self, state: Hashable) -> CertifiedWorth:
        """Return the value of a state. The argument and the errors are those of `value_at`."""
        node = self._play._space.valued_node(state)
        return self._play._adviser.certified_value_at(node)

    def __repr__(self) -> str:
        return "<the certified answers of a BestPlay>"
