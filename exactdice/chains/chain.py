"""An absorbing Markov chain with a start and perhaps a condition: where it ends, and its visits.

With the start v and the fundamental matrix N (see `fundamental`):

    the chance of coming to rest in a set G       v N 1_G
    the mean visits to node j                     (v N)[j]

A condition is a set of ends. With h = N 1_condition, its chance from each node, whatever happens at
node j counts h[j] times, and the sum is divided by v h. That is Doob's h-transform.

Each question is a function (chain, ..., bits), written once. With bits=EXACT its answer is exact,
and else it is a ball. `Chain.exact`, `Chain.ball` and `Chain.certified` ask it.
"""

import dataclasses
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, Protocol, TypeAlias, TypeVar, cast, overload

from flint import arb

from exactdice.arith.convert import to_ball
from exactdice.arith.lazy import lazy
from exactdice.arith.precision import cached_precision, precision
from exactdice.arith.rings import INTEGERS, Element
from exactdice.arith.types import Exact
from exactdice.chains.fundamental import EXACT, FIRST_BITS, FundamentalMatrix, NeedsExact, RightSide
from exactdice.chains.length import has_fractions_below, has_short_fractions
from exactdice.chains.model import Effect, Entry, Model
from exactdice.errors import LimitError
from exactdice.linalg import AnyVector, Mask, Vector, as_exact, ball_dot, index_array, intersection
from exactdice.linalg.ball_vector import BALL_GUARD
from exactdice.reals import Real, computed
from exactdice.storing import Stored, stored_as
from exactdice.tuning import TUNING


class Scalar(Protocol):
    """An exact number if bits is EXACT, and else a ball. Those in one formula are of one kind."""

    def __add__(self, other: "Scalar | int", /) -> "Scalar": ...
    def __sub__(self, other: "Scalar", /) -> "Scalar": ...
    def __mul__(self, other: "Scalar", /) -> "Scalar": ...
    def __rmul__(self, other: int, /) -> "Scalar": ...
    def __truediv__(self, other: "Scalar", /) -> "Scalar": ...


ChainQuestion: TypeAlias = Callable[..., Scalar]
Q = TypeVar("Q", bound=ChainQuestion)


class Chain(Stored):
    """The play from `start`; given that it ends in `condition`, unless that is None."""

    def __init__(
        self,
        model: Model,
        start: Sequence[Entry],
        condition: frozenset[int] | None = None,
        fundamental: FundamentalMatrix | None = None,
    ) -> None:
        symbols = [entry.weight for entry in start if type(entry.weight) is not int]
        if symbols and not set(symbols) <= set(model.weights):  # they must be in the ring
            model = dataclasses.replace(model, weights=model.weights + symbols)
            fundamental = None
        self.model = model
        self.start = start
        self.condition = condition
        self.fundamental = fundamental or FundamentalMatrix(model)
        self.ring = model.ring

    def _recipe(self) -> tuple[Any, ...]:
        start = [(node, weight, tuple(effect)) for node, weight, effect in self.start]
        return _restored, self.model, start, self.condition

    def starting(self, start: Sequence[Entry]) -> "Chain":
        """Return the chain from another start."""
        self.fundamental.is_shared = True
        return Chain(self.model, start, self.condition, self.fundamental)

    def given(self, ends: Collection[int] | None) -> "Chain":
        """Return the chain under another condition, or under none."""
        if ends is None:
            return Chain(self.model, self.start, None, self.fundamental)
        return Chain(self.model, self.start, frozenset(ends), self.fundamental)

    # What the graph alone tells

    @lazy
    def start_weights(self) -> dict[int, Element]:
        """The weight with which the play starts at each node."""
        weights: dict[int, Element] = {}
        for node, weight, _ in self.start:
            weights[node] = weights.get(node, 0) + self.ring.lift(weight)
        return weights

    @lazy
    def reached(self) -> Mask:
        """The nodes that the play can visit, also under its condition."""
        graph = self.model.graph
        reached = graph.reach(self.start_weights)
        if self.condition is None:
            return reached
        return intersection(reached, graph.leading_to(self.condition))

    @lazy
    def ends(self) -> list[int]:
        """The ends that can be reached."""
        return [node for node in self.model.ends if self.reached[node]]

    @lazy
    def recurrent_classes(self) -> list[list[int]]:
        """The recurrent classes that can be reached."""
        return [nodes for nodes in self.model.recurrent_classes if self.reached[nodes[0]]]

    @lazy
    def _resting_nodes(self) -> frozenset[int]:
        """All ends, and all nodes of recurrent classes."""
        return frozenset(self.model.ends).union(*self.model.recurrent_classes)

    # Products with the fundamental matrix

    def dot(self, left: AnyVector, right: AnyVector, bits: int) -> Scalar:
        """Return an inner product, exactly or as a ball."""
        if bits == EXACT:
            return cast(Scalar, as_exact(left).exact_dot(as_exact(right), self.ring))
        return cast(Scalar, ball_dot(left, right))

    def entry_sum(self, vector: AnyVector, nodes: Collection[int], bits: int) -> Scalar:
        """Return the sum of some entries of a vector."""
        return self.dot(vector.at(nodes), Vector([1] * len(nodes)), bits)

    def _vector(self, entries: Mapping[int, Element], denominator: Element = 1) -> Vector:
        """Return the vector that is 0 but for these entries."""
        numerators: list[Element] = [0] * self.model.graph.size
        for node, numerator in entries.items():
            numerators[node] = numerator
        return Vector(numerators, denominator)

    def indicator(self, nodes: frozenset[int]) -> RightSide:
        """Return the right side whose values are the chances of coming to rest on these nodes."""

        def ones() -> Vector:
            entries = index_array([0]) * self.model.graph.size  # numpy views this without a copy
            for node in nodes:
                entries[node] = 1
            return Vector(entries)

        return RightSide(nodes, ones)

    def flow(self, bits: int, wanted: Collection[int] | None = None) -> AnyVector:
        """Return v N D^-1: each node's mean visits, divided by its total weight.

        Where a play rests, that is the chance of arriving. The condition plays no part.
        """
        weights = self.start_weights
        key = "flow", *((entry.node, entry.weight) for entry in self.start)
        start = RightSide(key, lambda: self._vector(weights, sum(weights.values())))
        return self.fundamental.solve(start, wanted, bits, transposed=True)

    @overload
    def values(self, right: RightSide, bits: Literal[0]) -> Vector: ...
    @overload
    def values(self, right: RightSide, bits: int) -> AnyVector: ...
    def values(self, right: RightSide, bits: int) -> AnyVector:
        """Return N b, where the right side is D b: from each node, the mean sum of b on its way."""
        return self.fundamental.solve(right, None, bits)

    def _start_values(self, right: RightSide, bits: int) -> AnyVector:
        """Return the entries of N b at the nodes of the start."""
        if self.fundamental.is_shared:
            values = self.values(right, bits)
        else:
            values = self.fundamental.solve(right, self.start_weights.keys(), bits)
        return values.at(self.start_weights)

    def value(self, right: RightSide, bits: int) -> Scalar:
        """Return v (N b)."""
        weights = list(self.start_weights.values())
        return self.dot(Vector(weights, sum(weights)), self._start_values(right, bits), bits)

    def value_by_flow(self, right: RightSide, bits: int) -> Scalar:
        """Return the same as (v N) b. That is quicker if b has long numbers, which v has not."""
        if self.fundamental.is_shared:
            return self.value(right, bits)
        return self.dot(self.flow(bits), right.make(), bits)

    # Absorption

    @overload
    def condition_chances(self, bits: Literal[0]) -> Vector | None: ...
    @overload
    def condition_chances(self, bits: int) -> AnyVector | None: ...
    def condition_chances(self, bits: int) -> AnyVector | None:
        """Return h, the chance of the condition from each node, if there is a condition."""
        if self.condition is None:
            return None
        return self.values(self.indicator(self.condition), bits)

    def chance(self, goals: frozenset[int], bits: int) -> Scalar:
        """Return the chance of coming to rest on these nodes. The condition plays no part.

        One flow gives all ends from one start, and one vector of values gives one end from all
        starts. So values are quicker if the ends are few, the more so if starts share them.
        """
        places = len(self.model.ends) + len(self.model.recurrent_classes)
        if self.fundamental.is_shared:
            is_few = places <= TUNING.shared_ends
        else:
            is_few = places <= 2
        if is_few or goals == frozenset(self.model.ends):
            return self.value(self.indicator(goals), bits)
        return self.entry_sum(self.flow(bits, self._resting_nodes), goals, bits)

    def conditional(self, amount: Scalar, bits: int) -> Scalar:
        """Return an amount over the chance of the condition."""
        if self.condition is None:
            return amount
        return amount / self.chance(self.condition, bits)

    def conditional_value(self, right: RightSide, bits: int) -> Scalar:
        """Return v N b for a right side that has h as a factor, and so is long if there is one."""
        if self.condition is None:
            return self.value(right, bits)
        return self.value_by_flow(right, bits)

    def outcomes(self) -> tuple[dict[int, Element], Element]:
        """Return the weight of each end that can be reached, and of all plays.

        Values or the flow are chosen as in `chance`. Of two fates, one is the rest of the other.
        """
        ends = self.ends
        is_sure = not self.recurrent_classes
        is_shared = self.fundamental.is_shared
        if is_sure and len(ends) == 1:
            return {ends[0]: 1}, 1
        has_two_fates = len(ends) + (not is_sure) == 2
        if has_two_fates and self.condition is None and not is_shared:
            weight, denominator = self._weight_of(ends[:1])
            total = denominator * sum(self.start_weights.values())
            return dict(zip(ends, [weight, total - weight], strict=False)), total
        if is_shared and len(self.model.ends) <= TUNING.shared_ends:
            chances = [self.ring.quotient(*self._weight_of([end])) for end in ends]
            weights, total = self.ring.common(chances)
            total *= sum(self.start_weights.values())
        else:
            flow = as_exact(self.flow(EXACT, frozenset(self.model.ends)))
            weights = [flow.numerators[end] for end in ends]
            total = flow.denominator
        if is_sure:
            total = sum(weights)
        return dict(zip(ends, weights, strict=True)), total

    def _weight_of(self, ends: list[int]) -> tuple[Element, Element]:
        """Return the chance of some ends, times the start's total weight, as a quotient."""
        chances = as_exact(self._start_values(self.indicator(frozenset(ends)), EXACT))
        pairs = zip(chances.numerators, self.start_weights.values(), strict=True)
        return sum(chance * weight for chance, weight in pairs), chances.denominator

    # Asking a question

    def exact(self, question: ChainQuestion, *arguments: Hashable) -> Exact:
        """Return the exact answer to a question."""
        return cast(Exact, question(self, *arguments, EXACT))

    def ball(self, question: ChainQuestion, *arguments: Hashable, bits: int) -> arb:
        """Return a ball around the answer to a question, about 2**-bits wide."""
        if bits >= TUNING.long_ball_bits and has_fractions_below(self.model, bits):
            with suppress(LimitError):
                return to_ball(self.exact(question, *arguments))
        try:
            # Solutions are kept, so their right sides need all the bits that they are kept under.
            with precision(cached_precision(bits, least=FIRST_BITS) + BALL_GUARD):
                return cast(arb, question(self, *arguments, bits))
        except NeedsExact:
            return to_ball(self.exact(question, *arguments))

    def certified(self, question: ChainQuestion, *arguments: Hashable) -> Real:
        """Return the answer to a question as a Real; without its fraction, if that is long."""
        if self.ring is not INTEGERS or has_short_fractions(self.model):
            with suppress(LimitError):
                return Real(self.exact(question, *arguments))
        name = _STORED_NAMES[question]
        return computed(_ball, name, self, *arguments, exact=_exact, tie_bits=self.tie_bits)

    @lazy
    def tie_bits(self) -> int:
        """The bits to which two rare moves in a row can bring an answer near to a round number."""
        if self.ring is not INTEGERS:
            return 0
        return 2 * max(self.model.whole_weights, default=0).bit_length()


@stored_as("chain")
def _restored(model: Model, start: list[Any], condition: frozenset[int] | None) -> Chain:
    entries = [Entry(node, weight, Effect(*effect)) for node, weight, effect in start]
    return Chain(model, entries, condition)


_QUESTIONS: dict[str, ChainQuestion] = {}
_STORED_NAMES: dict[ChainQuestion, str] = {}


def question(stored_name: str) -> Callable[[Q], Q]:
    """Let `Chain.certified` ask a function. Pickles know it by this name, which must stay."""

    def register(function: Q) -> Q:
        _QUESTIONS[stored_name] = function
        _STORED_NAMES[function] = stored_name
        return function

    return register


@stored_as("answer of a chain")
def _exact(name: str, chain: Chain, *arguments: Hashable) -> Exact:
    return chain.exact(_QUESTIONS[name], *arguments)


@stored_as("ball of an answer of a chain")
def _ball(name: str, chain: Chain, *arguments_and_bits: Any) -> arb:
    *arguments, bits = arguments_and_bits
    return chain.ball(_QUESTIONS[name], *arguments, bits=bits)


@question("visits")
def mean_visits(chain: Chain, node: int, bits: int) -> Scalar:
    """Return the mean number of rolls at a transient node."""
    visits = chain.flow(bits).at([node]).scaled([chain.fundamental.totals[node]])
    chances = chain.condition_chances(bits)
    if chances is None:
        return chain.dot(visits, Vector([1]), bits)
    return chain.conditional(chain.dot(visits, chances.at([node]), bits), bits)


@question("arrival")
def absorption_chance(chain: Chain, goals: frozenset[int], bits: int) -> Scalar:
    """Return the chance of coming to rest on these nodes, under the condition."""
    return chain.conditional(chain.chance(goals, bits), bits)
