"""Bounds on a Markov chain with infinitely many states, by truncation.

Cut the chain off after the states that are known, and let every move past them end in one new
absorbing state, "beyond". If this finite chain comes to rest in a set A with the chance p(A), then
the true chance of A obeys

    p(A) <= P(A) <= p(A) + p(beyond).

More states are found until p(beyond) is small enough, or stops shrinking. It need not tend to 0,
since the play may drift away for ever. Then only the digits that both bounds share are given.
"""

import threading
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, NamedTuple, NoReturn

from flint import arb

from exactdice.arith.precision import is_below, magnitude
from exactdice.arith.rings import INTEGERS, Element
from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.chains import (
    END,
    ROLL,
    Chain,
    ExactStepper,
    ModelBuilder,
    TransitionRows,
    absorption_chance,
)
from exactdice.die import Die
from exactdice.errors import DiceError, LimitError
from exactdice.games.explore import Explorer
from exactdice.games.rule import DieFunction, Rule, StepFunction, Stop
from exactdice.storing import Stored, stored_as

ADVICE = "ask about fewer rolls, or raise max_states"
NEVER = "never"  # in place of a Stop, it stands for playing on for ever

_FIRST_STATES = 64
_GROWTH = 4  # each truncation has so many times the states of the last
_LONGEST_RUN = 64  # nodes between two checkpoints
_PATIENT_STATES = 50_000  # past so many, the bounds must be closing in quickly
_SOLVED_BITS = 10**8  # over all the states of one solution
_FEWEST_BITS = 192
_MOST_BITS = 2**16


class Truncation(NamedTuple):
    """The states that are known, as a chain. Its last node stands for all that lies beyond."""

    chain: Chain
    earlier_bits: int = 0  # the chance of leaving the truncation before it was about 2**-this
    is_widest: bool = False  # the limit on states is reached

    @property
    def beyond(self) -> int:
        """The last node. A state that is found later has this number or a higher one."""
        return self.chain.model.graph.size - 1

    @property
    def is_whole(self) -> bool:
        """Whether the game has no more states."""
        return not self.chain.reached[self.beyond]

    @property
    def recurrent(self) -> frozenset[int]:
        """The nodes in which the play surely goes on for ever."""
        return frozenset[int]().union(*self.chain.recurrent_classes)


@stored_as("frontier")
class Frontier(Stored):
    """The part of a game that is known. As a container, it holds the nodes of the Stops.

    Only what lies before `_checkpoint` counts. The rest is what an exception left.
    """

    def __init__(
        self, step: StepFunction, start: Die, die: Die | DieFunction, max_states: int
    ) -> None:
        self.arguments = step, start, die, max_states
        self.explorer = Explorer(Rule(step, start, die), max_states, ADVICE, _refuse_choice)
        self._lock = threading.RLock()
        self._checkpoint = self.explorer.checkpoint()
        self._truncation: Truncation | None = None

    def _recipe(self) -> tuple[Any, ...]:
        return Frontier, *self.arguments

    def __contains__(self, node: object) -> bool:
        return isinstance(node, int) and self.explorer.model.kinds[node] == END

    def _check_rule(self, weights: Iterable[Exact]) -> None:
        if self.explorer.swaps or any(type(weight) is not int for weight in weights):
            raise DiceError("an EndlessGame takes no Swap and no symbols; a Game does")

    def _extend(self, count: int) -> None:
        """Find the moves of the first `count` nodes."""
        explorer = self.explorer
        explorer.roll_back(self._checkpoint)
        if explorer.done == 0:
            self._check_rule(explorer.model.weights)
            self._check_rule(entry.weight for entry in explorer.start)
        while explorer.done < min(count, len(explorer.states)):
            # A run that passes a limit is lost, so the first ones are short.
            explorer.run(min(_LONGEST_RUN, 1 + explorer.done // 8, count - explorer.done))
            self._check_rule(explorer.model.weights[self._checkpoint.weights :])
            self._checkpoint = explorer.checkpoint()

    # The first rolls, exactly

    def _row(self, node: int) -> Iterator[tuple[int, int]]:
        """Return a node's (target, weight). `Model.row` caches the weights, which still grow."""
        with self._lock:
            if node >= self._checkpoint.done:
                self._extend(node + 1)
        model = self.explorer.model
        weights = model.whole_weights
        moves = range(model.row_starts[node], model.row_starts[node + 1])
        return ((model.targets[move], weights[model.weight_ids[move]]) for move in moves)

    def stepper(self, *, to_the_end: bool) -> ExactStepper:
        """Return a play at its start. If it goes to the end, the Stops are its goals."""
        with self._lock:
            self._extend(0)
        masses: dict[int, Element] = {}
        for node, weight, _ in self.explorer.start:
            masses[node] = masses.get(node, 0) + INTEGERS.lift(weight)
        rows = TransitionRows(INTEGERS, self._row)
        if to_the_end:
            return ExactStepper(rows, masses, self)
        return ExactStepper(rows, masses)

    # The whole play, between bounds

    def truncated(self) -> Truncation:
        """Return the truncation to all the states that have been found."""
        explorer = self.explorer
        with self._lock:
            self._extend(0)
            beyond = len(explorer.states)
            builder = ModelBuilder.continuing(explorer.model)
            unit_weight = builder.weight_id(1)
            for node in range(explorer.done, beyond):
                if explorer.model.kinds[node] == END:
                    builder.close_node(END)
                else:
                    builder.add_move(beyond, unit_weight)
                    builder.close_node(ROLL)
            builder.close_node(END)
            model = builder.build()
        return Truncation(Chain(model, explorer.start))

    def _widened(self, earlier_bits: int) -> Truncation:
        """Find more states, and return the truncation to them."""
        is_widest = False
        try:
            self._extend(max(_FIRST_STATES, _GROWTH * self._checkpoint.done))
        except LimitError:
            is_widest = True
        return Truncation(self.truncated().chain, earlier_bits, is_widest)

    def closed_in(self, bits: int) -> tuple[Truncation, arb, int]:
        """Return a truncation, the chance of leaving it, and the bits that it is solved to.

        That chance is below 2**-bits, unless the limits are reached or it shrinks too slowly.
        Each round multiplies the states, so the limit on those ends the loop.
        """
        with self._lock:
            if self._truncation is None:
                self._truncation = self._widened(0)
            while True:
                truncation = self._truncation
                size = truncation.chain.model.graph.size
                affordable = max(_FEWEST_BITS, _SOLVED_BITS // size)
                solved_bits = min(bits + 8, _MOST_BITS, affordable)
                if truncation.is_whole:
                    return truncation, arb(0), solved_bits
                beyond = frozenset([truncation.beyond])
                gap = truncation.chain.ball(absorption_chance, beyond, bits=solved_bits)
                if truncation.is_widest or is_below(gap, 4 - solved_bits):
                    return truncation, gap, solved_bits
                gap_bits = -magnitude(gap)
                is_slow = gap_bits < 1.4 * truncation.earlier_bits + 3
                if size > _PATIENT_STATES and is_slow:
                    return truncation, gap, solved_bits
                self._truncation = self._widened(gap_bits)

    def _resting_places(self, stop: Stop | str, truncation: Truncation) -> frozenset[int]:
        """Return the nodes of a truncation that stand for a Stop, or for never stopping."""
        if stop == NEVER:
            return truncation.recurrent
        node = self.explorer.nodes.get(stop)
        if node is None or node >= truncation.beyond:
            return frozenset()
        return frozenset([node])

    @stored_as("ball of an endless game")
    def ball(self, stop: Stop | str, bits: int) -> arb:
        """Return a ball that holds both bounds on the chance of a Stop, or of NEVER."""
        try:
            truncation, gap, solved_bits = self.closed_in(bits)
            goals = self._resting_places(stop, truncation)
            lower = arb(0)
            if goals:
                lower = truncation.chain.ball(absorption_chance, goals, bits=solved_bits)
        except LimitError:  # floats failed, and the exact solution is too long
            lower = arb(0)
            gap = arb(1)
        return lower.union(lower + gap).nonnegative_part()


def _refuse_choice(name: Hashable, options: object) -> NoReturn:
    raise DiceError(
        f"the rule has a Choice, at {brief(name)}; BestPlay solves those in a finite game"
    )
