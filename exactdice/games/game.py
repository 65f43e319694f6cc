"""The public class of games."""

import os
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, Self

from exactdice import limits
from exactdice.arith.convert import public
from exactdice.arith.inputs import Number, amount, whole
from exactdice.arith.lazy import lazy
from exactdice.arith.sums import sum_of_products
from exactdice.arith.text import brief
from exactdice.arith.types import Exact, Expression, Rational
from exactdice.chains import Chain, ChainLaw, TotalLaw, after, long_run, mean_total, mean_visits
from exactdice.die import Chances, Die, Face, chances_of, selected, sides
from exactdice.display import ROWS, decimal_text, html_table
from exactdice.errors import DiceError, LimitError
from exactdice.games import matrices
from exactdice.games.certified import CertifiedGame, visiting
from exactdice.games.end_states import with_end_states
from exactdice.games.explore import Explorer
from exactdice.games.rule import Rule, State, Target, checked_rule, note_move
from exactdice.games.state_space import Reward, StateSpace, under_policy
from exactdice.reals import Real, plainest
from exactdice.storing import Stored, name_of, named, stored_as
from exactdice.waiting import Law, WaitingTime

_ADVICE = (
    "if it is finite, raise max_states. If a score grows in the state, leave it out and ask "
    "total(); for a walk or a population, see until.ruin with an infinite goal, until.total and "
    "until.extinct; for any other rule without a bound, use EndlessGame"
)
_READY_ADVICE = "choose smaller numbers, or write the rule as a Game with a larger max_states"


class Formulas(NamedTuple):
    """What a ready rule knows without its states."""

    law: Law
    outcomes: Callable[[], Die[Any]] | None  # None leaves them to the states
    is_symmetric: bool  # the duration is the same whatever the outcome
    die: Die | None = None  # if set, a reward sees no state, and this die is always rolled


class Game(Stored):
    """A dice game with finitely many states, solved exactly.

    step(state, face) returns the next state or a Stop, perhaps inside a Gain or a Swap. `start` is
    one of those or a Die over them. `die` is a die, or a function that gives the die for a state.
    choose(at) gives the label to take at a Choice.

    >>> from exactdice import Stop
    >>> Game(lambda sixes, face: (Stop() if sixes else 1) if face == 6 else 0).duration.mean
    Fraction(42, 1)
    """

    _rule: Rule | None = None  # only a ready rule keeps it, since its states can wait
    _origin: tuple[Any, ...] | None = None  # the ready rule and its arguments
    _formulas: Formulas | None = None
    _kept: frozenset[Hashable] | None = None  # the outcomes that are taken as given

    def __init__(
        self,
        step: Callable[[State, Face], Target],
        start: Target = 0,
        die: Any = 6,
        *,
        max_states: int = limits.STATES,
        choose: Callable[[Any], Hashable] | Mapping[Any, Hashable] | None = None,
    ) -> None:
        if not (choose is None or callable(choose) or isinstance(choose, Mapping)):
            raise DiceError(f"choose must be a function of a choice's name, got {brief(choose)}")
        self._name = f"Game({getattr(step, '__name__', 'step')})"
        self._whole = explored(
            checked_rule(step, start, die), whole(max_states, "max_states", 1), _ADVICE, choose
        )

    @classmethod
    def _on(cls, board: StateSpace, name: str) -> Self:
        game = cls.__new__(cls)
        game._whole, game._name = board, name
        if board.chain.condition is not None:
            game._kept = frozenset(board.outcomes(board.chain.condition))
        return game

    def _recipe(self) -> tuple[Any, ...]:
        if self._origin is None:
            return _restored, self._board, self._name
        return _again, name_of(self._origin[0]), self._origin[1:], self._kept, self._name

    @classmethod
    def from_matrix(
        cls, rows: Any, *, states: Iterable[State] | None = None, start: State = None
    ) -> Self:
        """Return the chain whose row i has the chances from state i.

        The rows are lists, an array of numpy, scipy or sympy, or {from: {to: chance}}. The face
        that is rolled is the next state, and a state that cannot be left is its Stop.

        >>> Game.from_matrix([["9/10", "1/10"], ["1/2", "1/2"]]).long_run
        Die({0: 5, 1: 1})
        """
        return cls._on(matrices.from_matrix(rows, states, start), "Game.from_matrix(...)")

    @classmethod
    def read(cls, path: str | os.PathLike[str], *, start: State = None) -> Self:
        """Return the chain in a file: a matrix, labelled or not, or rows of from, to, chance."""
        return cls._on(matrices.from_file(path, start), f"Game.read({os.fspath(path)!r})")

    @lazy
    def _whole(self) -> StateSpace:
        return explored(rule_of(self), limits.STATES, _READY_ADVICE, None)

    @lazy
    def _board(self) -> StateSpace:
        board = self._whole
        if self._kept is None:
            return board
        ends = [end for end in board.chain.model.ends if board.states[end].outcome in self._kept]
        return board.with_chain(board.chain.given(ends))

    @property
    def _has_outcomes(self) -> bool:
        """Whether a formula gives the outcomes."""
        return bool(self._formulas and self._formulas.outcomes)

    @lazy
    def _all_outcomes(self) -> Chances:
        """The outcomes without the condition; with their true chances only if by a formula."""
        if self._formulas and self._formulas.outcomes:
            return self._formulas.outcomes()
        chain = self._whole.chain
        return Chances(dict.fromkeys(self._whole.outcomes(chain.ends), 1))

    @lazy
    def _known(self) -> Formulas | None:
        """The formulas, if the condition leaves their law as it is."""
        known = self._formulas
        is_free = not known or self._kept is None or known.is_symmetric
        return known if is_free or len(self._kept or ()) == sides(self._all_outcomes) else None

    @lazy
    def _law(self) -> Law:
        return self._known.law if self._known else ChainLaw(self._board.chain)

    @lazy
    def _outcomes(self) -> Chances:
        if not self._has_outcomes:
            chain = self._board.chain
            table, total = chain.outcomes()
            by_outcome = dict(zip(self._board.outcomes(table), table.values(), strict=True))
            outcomes: Chances = chances_of(chain.ring, by_outcome, total)
            return outcomes
        if self._kept is None:
            return self._all_outcomes
        if len(self._kept) == 1:  # which spares listing a huge die
            return Die(self._kept)
        return Die(self._all_outcomes).given(self._kept.__contains__)

    @property
    def outcomes(self) -> Chances:
        """The chance of each outcome. It is a Die if the game surely ends."""
        return self._outcomes

    @property
    def duration(self) -> WaitingTime:
        """The number of rolls."""
        return WaitingTime(self._law, self._name)

    def given(self, outcome: Any) -> Self:
        """Return the game conditioned on an outcome, or on the outcomes that pass a predicate."""
        possible = self._all_outcomes
        if self._kept is not None:
            possible = (
                self.outcomes
                if self._has_outcomes
                else Chances(dict.fromkeys(self._board.outcomes(self._board.chain.ends), 1))
            )
        label = getattr(outcome, "__name__", None) or brief(outcome)
        return self._keeping(frozenset(selected(possible, outcome)), f"{self._name}.given({label})")

    def _keeping(self, kept: frozenset[Hashable] | None, name: str) -> Self:
        game = type(self).__new__(type(self))
        own = ("_board", "_known", "_law", "_outcomes")
        vars(game).update(
            {key: x for key, x in vars(self).items() if key not in own}, _kept=kept, _name=name
        )
        return game

    def _reward(self, reward: Reward | None) -> Reward | None:
        is_blind = callable(reward) and self._formulas and self._formulas.die is not None
        return (lambda _, face: reward(None, face)) if is_blind and reward else reward

    def expected(self, reward: Reward | None = None) -> Rational | float:
        """Return the mean sum of reward(state, face) over a play; by default, of the Gains."""
        die = self._formulas and self._formulas.die
        is_free = die and (self._kept is None or len(self._kept) == sides(self._all_outcomes))
        if die and is_free and callable(reward):
            # Wald's identity: the mean total is the mean duration times the mean of one roll.
            limits.FACES.check(sides(die), "the mean reward")
            each = sum_of_products((_earned(reward, face), chance) for face, chance in die.items())
            return public(sum_of_products([(self._law.mean(), each)]))
        mean: Rational = public(
            mean_total(self._board.chain, self._board.rewards(self._reward(reward)))
        )
        return mean

    def total(self, reward: Reward | None = None) -> WaitingTime:
        """Return the law of the sum that `expected` is the mean of."""
        law = TotalLaw(self._board.chain, self._board.rewards(self._reward(reward)))
        return WaitingTime(law, f"{self._name}.total({getattr(reward, '__name__', '')})", "total")

    def after(self, n: Number) -> Die:
        """Return the die over the states and Stops after n rolls."""
        chain = self._board.sure.chain
        return self._die_of_states(chain, after(chain, whole(n, "n")))

    def _die_of_states(self, chain: Chain, weights: Mapping[int, Exact]) -> Die:
        board = self._board
        die: Die = with_end_states(chances_of(chain.ring, board.named(weights)), board.end_states)
        return die

    @property
    def long_run(self) -> Die:
        """The die over the states and Stops that has the long-run share of the time."""
        chain = self._board.chain
        return self._die_of_states(chain, long_run(chain))

    @property
    def visits(self) -> Mapping[State, Rational | float]:
        """The mean number of rolls that are made in each state; math.inf where they never stop."""
        chain = self._board.chain
        return visiting(self._board, lambda node: public(chain.exact(mean_visits, node)))

    def start_at(self, start: State) -> Self:
        """Return the same game from another of its states, or from a Die over them."""
        return self._on(self._board.starting(start), f"{self._name}.start_at({brief(start)})")

    def until(self, states: Collection[State] | Callable[[State], object]) -> Self:
        """Return the game that stops with Stop(state) when a roll lands on one of these states."""
        label = getattr(states, "__name__", None) or brief(states)
        return self._on(self._board.stopping(states), f"{self._name}.until({label})")

    @property
    def states(self) -> tuple[State, ...]:
        """The states, and then the Stops."""
        return tuple(map(self._board.states.__getitem__, self._board.order))

    def matrix(self) -> Expression:
        """Return the sympy Matrix P[from, to], in the order of `states`."""
        return self._board.matrix()

    def diagram(self, format: str = "mermaid") -> str:
        """Return the states and their moves as text for Mermaid, or with "dot" for Graphviz."""
        return self._board.diagram(format)

    @property
    def certified(self) -> CertifiedGame:
        """The same answers as Reals, found without their fractions where that is faster."""
        return CertifiedGame(self)

    def __repr__(self) -> str:
        return f"<{self._name}>"

    def _repr_html_(self) -> str:
        answers: Any = self if self._law.is_symbolic else self.certified
        rows, count = [], 0
        with suppress(LimitError):
            rows.append(decimal_text("mean rolls", _written(answers.duration.mean)))
            outcomes = self.outcomes if self._has_outcomes else answers.outcomes
            count = sides(outcomes)
            for outcome, _ in zip(outcomes, range(ROWS), strict=False):
                rows.append(decimal_text(f"P({outcome})", _written(outcomes[outcome])))
        return html_table(self._name, ("", "exact", "decimal"), rows, more=count > ROWS)


def _written(value: Exact) -> Exact:
    return plainest(value) if isinstance(value, Real) else value


def _earned(reward: Reward, face: Face) -> Exact:
    try:
        return amount(reward(None, face), "a reward")
    except Exception as error:
        note_move(error, "reward", None, face)
        raise


def explored(rule: Rule, most: int, advice: str, choose: Any) -> StateSpace:
    """Return the board of a rule, under the user's strategy if it has choices."""

    def chosen(name: Hashable, options: Mapping[Any, Target]) -> Mapping[Any, Target]:
        if choose is None:
            raise DiceError(
                f"the rule has a Choice, at {brief(name)}; BestPlay finds the best strategy, and "
                "choose= plays one of your own"
            )
        try:
            label = choose[name] if isinstance(choose, Mapping) else choose(name)
        except Exception as error:
            error.add_note(f"in choose, for the choice {brief(name)}")
            raise
        if not isinstance(label, Hashable) or label not in options:
            raise DiceError(
                f"choose gave {brief(label)} for the choice {brief(name)}, whose labels are "
                f"{brief(list(options))}"
            )
        return {label: options[label]}

    found = Explorer(rule, most, advice, chosen)
    model = found.finished()
    if not found.names and not found.swaps:
        return StateSpace(Chain(model, found.start), found.states, found.faces, found.nodes)
    return under_policy(
        model,
        found.start,
        found.states,
        found.faces,
        lambda node, _: model.row_starts[node],
        pays=found.swaps,
    )


def on_board(board: StateSpace, name: str) -> Game:
    """Return the game on a board."""
    return Game._on(board, name)


@stored_as("game")
def _restored(board: StateSpace, name: str) -> Game:
    """Version 2 did not keep the end states. Only its name tells that a game was a matrix."""
    if not board.end_states and name.startswith(("Game.from_matrix(", "Game.read(")):
        board.end_states = frozenset(board.outcomes(board.chain.model.ends))
    return on_board(board, name)


def ready(
    origin: tuple[Any, ...],
    name: str,
    step: Callable[[State, Any], Target],
    start: Target,
    die: Any,
    formulas: Formulas | None = None,
) -> Game:
    """Return a ready rule. `origin` is its function and arguments, from which pickles make it."""
    game = Game.__new__(Game)
    game._origin, game._name, game._formulas = origin, name, formulas
    game._rule = checked_rule(step, start, die)
    return game


@stored_as("ready game")
def _again(
    rule: str, arguments: tuple[Any, ...], kept: frozenset[Hashable] | None, name: str
) -> Game:
    game: Game = named(rule)(*arguments)
    return game._keeping(kept, name)


def state_space_of(game: Game) -> StateSpace:
    """Return the board of a game."""
    return game._board


def rule_of(game: Game) -> Rule:
    """Return the rule of a ready game."""
    if game._rule is None:
        raise DiceError("this game keeps its states, and not its rule")
    return game._rule
