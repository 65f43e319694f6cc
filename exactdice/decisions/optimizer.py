"""The answers about a game with choices. Only what a question needs is worked out exactly."""

import math
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, TypeVar

import gmpy2
from gmpy2 import mpq

from exactdice.arith.lazy import lazy
from exactdice.arith.types import Exact
from exactdice.chains.model import FIRST, PLAIN, ROLL, SECOND, Effect, Entry, Model
from exactdice.chains.transforms import unfolded
from exactdice.decisions.subgame import ScaledGame, Subgame, attractor
from exactdice.decisions.topological import Settlement
from exactdice.errors import DiceError, LimitError
from exactdice.linalg import Mask, index_array
from exactdice.tuning import TUNING

if TYPE_CHECKING:
    from exactdice.decisions.action_elimination import Pruning

T = TypeVar("T")
Value: TypeAlias = tuple[Exact, Exact] | float | None  # a quotient, an infinity, or undefined

_HALF = mpq(1, 2)


class Undefined(DiceError):
    """The value is no number, and neither of the infinities."""

    def __init__(self, message: str = "") -> None:
        super().__init__(
            message
            or "the value is undefined: the play may go on for ever with both gains and losses, so "
            "their sum has no mean"
        )


class _Unfold(Exception):
    """The two players must be told apart."""


class Objective(NamedTuple):
    """What the players want."""

    payoffs: Mapping[int, mpq]  # at the ends
    per_roll: mpq
    never: mpq
    minimize: bool


class Decision(NamedTuple):
    """The places of a choice's best options, and of the one to take.

    Where the value is undefined, none is best, and the policy secures as much as its owner can.
    """

    best: list[int]
    policy: int


class Optimizer:
    """A model with payoffs at its ends. `side` is 1 while the second mover of a swap decides.

    Swaps are signs, since every value is taken less `never`, which is 1/2. With another `never`,
    or with both infinities, the players are not alike, and each node stands once for each.
    """

    def __init__(self, model: Model, start: Sequence[Entry], objective: Objective) -> None:
        self._given = model, start, objective
        self._lock = threading.RLock()
        is_unfolded = _has_swaps(model, start) and objective.never != _HALF
        self._solution = _Solution(model, start, objective, is_unfolded)

    def _asked(self, question: Callable[["_Solution"], T]) -> T:
        with self._lock:
            try:
                return question(self._solution)
            except _Unfold:
                self._solution = _Solution(*self._given, is_unfolded=True)
                return question(self._solution)

    @property
    def are_players_apart(self) -> bool:
        """Whether the two sides of a swap have turned out not to be alike."""
        return self._solution.sides == 2

    def value(self) -> Exact:
        """Return the value of the start."""
        return self._asked(_Solution.value)

    def is_proved_finite(self) -> bool:
        """Tell whether floats have shown that the start's value is a number."""
        return self._asked(_Solution.is_proved_finite)

    def values(self, node: int) -> list[Exact]:
        """Return the value of each option of a choice, to the one who makes it."""
        return self._asked(lambda solution: solution.values(node))

    def decide(self, node: int, side: int | None = None) -> Decision:
        """Return the decision at a choice, or raise Undefined."""
        decision = self.decision(node, side)
        if not decision.best:
            raise Undefined
        return decision

    def decision(self, node: int, side: int | None = None) -> Decision:
        """Return the decision at a choice, also where the value is undefined."""
        return self._asked(lambda solution: solution.decision(node, side))

    def policy(self, node: int) -> int:
        """Return the place of the option to take at a choice, whichever player makes it."""
        place = self.decide(node).policy
        if not self._solution.is_shared(node):
            return place
        other = self.decide(node, 1).policy
        if self._asked(lambda solution: solution.may_take(node, 1, place)):
            return place
        if self._asked(lambda solution: solution.may_take(node, 0, other)):
            return other
        raise DiceError(
            "the two players need different policies here, since an endless play is not worth "
            "the same to both; `game` follows them"
        )

    def prepare(self, *, everywhere: bool) -> None:
        """Work out the choices that floats left open: all, or those that the start meets."""
        self._asked(lambda solution: solution.prepare(everywhere))


def _has_swaps(model: Model, start: Sequence[Entry]) -> bool:
    return any(effect.swaps for effect in [*model.effects, *(entry.effect for entry in start)])


class _Solution:
    """What has been worked out so far, with the players alike or told apart."""

    def __init__(
        self, model: Model, start: Sequence[Entry], objective: Objective, is_unfolded: bool
    ) -> None:
        payoffs, per_roll, self.never, minimize = objective
        self._swaps = _has_swaps(model, start)
        self.sides, amounts = 1 + is_unfolded, [per_roll, -per_roll, mpq(0), mpq(0)]
        if is_unfolded:
            model, start = unfolded(model, start)
            payoffs = {2 * i + s: 1 - x if s else x for i, x in payoffs.items() for s in (0, 1)}
        bases = index_array(iter(model.kinds))  # the kinds pick the first four amounts
        for node in range(1, len(bases), 2) if is_unfolded else ():
            bases[node] += bases[node] == ROLL
        for node, payoff in payoffs.items():
            bases[node] = len(amounts)
            amounts.append(payoff - self.never)
        gains = [effect.gain for effect in model.effects]
        self.scale = int(gmpy2.lcm(*(x.denominator for x in (*gains, *amounts))))
        owners = [0] * 4
        owners[FIRST], owners[SECOND] = (-1, 1) if minimize else (1, -1)
        signs = [-1 if effect.swaps else 1 for effect in model.effects]
        wholes = [[int(x * self.scale) for x in table] for table in (gains, amounts)]
        self.arena, self.start = (
            ScaledGame(model, owners, wholes[0], signs, bases, wholes[1]),
            start,
        )
        self._values: dict[int, Value] = {}
        self._decisions: dict[int, tuple[list[int], int]] = {}  # the best moves, and the policy's
        self._spent = 0.0

    @lazy
    def _pruning(self) -> "Pruning | None":
        if len(self.arena.model.targets) <= TUNING.pruned_moves:
            return None
        from exactdice.decisions.action_elimination import Pruning

        return Pruning(self.arena, self.scale)

    @lazy
    def _reached(self) -> Mask:
        return self.arena.model.graph.reach(entry.node for entry in self.start)

    def side_of(self, node: int) -> int:
        """Return a side on which the play can come to a node, the first mover's if it can."""
        return int(self.sides == 2 and not self._reached[2 * node])

    def _place(self, node: int, side: int) -> int:
        return node if self.sides == 1 else 2 * node + side

    def _settle(self, nodes: Collection[int]) -> None:
        """Work out these values, and the choices that they lead to.

        Once the questions have cost as much as the whole game would, that is worked out.
        """
        size = self.arena.model.graph.size
        if self._pruning is None:
            self._record(Subgame.of(self.arena), None)
            return
        if 2 * size < self._spent < math.inf:
            self._spent = math.inf
            with suppress(LimitError):
                self._record(self._pruning.cone(range(size)), None)
                return
        contest = self._pruning.cone(nodes)
        self._spent += contest.graph.size + size / 100
        wanted = set(nodes)
        self._record(contest, {k for k, node in enumerate(contest.nodes) if node in wanted})

    def _record(self, contest: Subgame, wanted: Collection[int] | None) -> None:
        low = high = Settlement(contest, wanted, -1)
        if low.is_mixed and self._swaps and self.sides == 1:
            raise _Unfold
        undefined = low.undefined
        if low.is_mixed:
            low, high = Settlement(contest, None, -1), Settlement(contest, None, 1)
            undefined = (
                low.undefined
                | high.undefined
                | {
                    k
                    for k in range(contest.graph.size)
                    if low.endless.get(k) != high.endless.get(k)
                    or low.numerators[k] * high.denominator != high.numerators[k] * low.denominator
                }
            )
        values: dict[int, Value] = {}
        for k in range(contest.graph.size) if wanted is None else wanted:
            own = low.endless.get(k) or (low.numerators[k], low.denominator * self.scale)
            values[contest.nodes[k]] = None if k in undefined else own
        decisions = {}
        for k in low.best:
            if contest.nodes[k] not in self._decisions:
                cautious = low if contest.owners[k] > 0 else high
                best = [
                    contest.moves[m]
                    for m in cautious.best[k]
                    if k not in undefined and contest.graph.targets[m] not in undefined
                ]
                decisions[contest.nodes[k]] = best, contest.moves[cautious.policy[k]]
        # All at once: parts of two policies may lead to each other for ever, though neither stalls.
        self._decisions.update(decisions)
        self._values.update(values)

    def _value_of(self, node: int) -> Exact:
        """Return a value that has been worked out, less `never`."""
        value = self._values[node]
        if value is None:
            raise Undefined
        exact = value if isinstance(value, float) else mpq(*value)
        if self._pruning is not None:
            self._pruning.check(node, exact)
        return exact

    def _worths(self, moves: list[tuple[int, Effect]]) -> list[Exact]:
        """Return what these moves are worth to the one who makes them."""
        if lacking := {node for node, _ in moves} - self._values.keys():
            self._settle(lacking)
        worths = []
        for node, effect in moves:
            value = self._value_of(node)
            if isinstance(value, float):
                worths.append(-value if effect.swaps else value)
            else:
                worth = value + self.never
                worths.append(effect.gain + (1 - worth if effect.swaps else worth))
        return worths

    def value(self) -> Exact:
        worths = self._worths([(node, effect) for node, _, effect in self.start])
        if endless := {worth for worth in worths if isinstance(worth, float)}:
            if len(endless) > 1:
                raise Undefined
            return endless.pop()
        weights = [entry.weight for entry in self.start]
        return sum(w * worth for w, worth in zip(weights, worths, strict=True)) / sum(weights)

    def is_proved_finite(self) -> bool:
        pruning = self._pruning
        return pruning is not None and all(pruning.errors[e.node] < math.inf for e in self.start)

    def values(self, node: int) -> list[Exact]:
        model, side = self.arena.model, self.side_of(node)
        moves = model.graph.moves(self._place(node, side))
        worths = self._worths([(model.targets[k], model.effect(k)) for k in moves])
        return [1 - worth for worth in worths] if side else worths

    def is_shared(self, node: int) -> bool:
        """Tell whether the players are told apart, and both can come to a node."""
        return self.sides == 2 and bool(self._reached[2 * node] and self._reached[2 * node + 1])

    @lazy
    def _leaky(self) -> Collection[int]:
        """The nodes from which the play can leave their part, whatever the players choose."""
        model = self.arena.model
        labels = model.graph.structure.labels
        outside = model.graph.size
        options = [
            [target if labels[target] == label else outside for target in model.graph.row(node)]
            for node, label in enumerate(labels)
        ]
        is_choice = [self.arena.owners[kind] for kind in model.kinds]
        return attractor([*options, []], [outside], [*is_choice, 0])

    def may_take(self, node: int, side: int, place: int) -> bool:
        """Tell whether an option surely earns the value, if it is taken in place of the policy's.

        To be among the best is not enough, since going round for ever keeps the value too. But
        after an option into a leaky node, the play can leave the part whatever is chosen later.
        So however many choices are changed in this way, it surely meets them only finitely often,
        each time keeps its mean value, and from then on follows the policy. An infinite value is
        not kept like that.
        """
        decision = self.decision(node, side)
        if place not in decision.best:
            return False
        model = self.arena.model
        node = self._place(node, side)
        move = model.row_starts[node] + place
        if self._kind(move) == self._kind(model.row_starts[node] + decision.policy):
            return True
        labels = model.graph.structure.labels
        if labels[model.targets[move]] != labels[node]:
            return True
        [value] = self._worths([(node, PLAIN)])
        return model.targets[move] in self._leaky and not isinstance(value, float)

    def decision(self, node: int, side: int | None) -> Decision:
        model = self.arena.model
        node = self._place(node, self.side_of(node) if side is None else side)
        low = model.row_starts[node]
        if node not in self._decisions:
            if self._pruning is not None and 0 < self._pruning.errors[node] < math.inf:
                live = self._pruning.live_moves(node)
                if self._is_forced(live):
                    return Decision([k - low for k in live], live[0] - low)
            self._settle([node])
        best, policy = self._decisions[node]
        kinds = set(map(self._kind, best))
        places = [k - low for k in model.graph.moves(node) if self._kind(k) in kinds]
        return Decision(places, policy - low)

    def _kind(self, move: int) -> tuple[int, int]:
        model = self.arena.model
        return model.targets[move], model.effect_ids[move] if model.effect_ids else 0

    def _is_forced(self, moves: list[int]) -> bool:
        return len(moves) == 1 or len(set(map(self._kind, moves))) == 1

    def prepare(self, everywhere: bool) -> None:
        pruning = self._pruning
        if pruning is None:
            if not self._values:
                self._settle(())
            return
        undecided = set(pruning.undecided()) - self._decisions.keys()
        if undecided and not everywhere:
            undecided &= set(pruning.cone([entry.node for entry in self.start]).nodes)
        undecided = {node for node in undecided if not self._is_forced(pruning.live_moves(node))}
        if undecided:
            self._settle(undecided)
