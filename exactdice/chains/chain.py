"""A Markov chain with a start and perhaps a condition, and the flows through it.

Each question is written once. With bits=0 its answer is exact, and else it is a ball.
"""

import dataclasses
from collections.abc import Callable, Collection, Hashable, Sequence
from contextlib import suppress
from typing import Any

from flint import arb

from exactdice.arith.convert import to_ball
from exactdice.arith.lazy import lazy
from exactdice.arith.rings import INTEGERS, Element
from exactdice.arith.types import Exact
from exactdice.chains.model import END, Effect, Entry, Model
from exactdice.errors import LimitError
from exactdice.linalg import Mask, Solver, Vector, intersection
from exactdice.reals import Real, computed
from exactdice.storing import Stored, stored_as
from exactdice.tuning import TUNING

EXACT = 0  # in place of a number of bits, it asks for the exact answer
_FIRST_BITS = 192  # enough for the usual 20 digits, so that they take one refinement


class FundamentalMatrix:
    """What all starts and conditions of one model share: its system, and what is solved.

    In the system, ends and traps have no moves. A trap is a part that the play never leaves.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self.is_shared = False  # several starts are asked about, so whole vectors are kept
        self._known: dict[Hashable, tuple[int, Collection[int] | None, Vector]] = {}

    @lazy
    def recurrent_classes(self) -> list[list[int]]:
        """The closed classes that are not ends."""
        kinds = self.model.kinds
        return [part for part in self.model.graph.structure.closed if kinds[part[0]] != END]

    @lazy
    def _built(self) -> tuple[Solver, Sequence[Element]]:
        system, totals = self.model.system(node for part in self.recurrent_classes for node in part)
        return Solver(system, self.model.graph.structure), totals

    @property
    def totals(self) -> Sequence[Element]:
        """The weights of each node together; 0 at ends and in traps."""
        return self._built[1]

    def solved(
        self,
        key: Hashable,
        right: Callable[[], Vector],
        wanted: Collection[int] | None,
        bits: int,
        *,
        forward: bool = False,
    ) -> Vector:
        """Return the solution that is known by this key, or find it."""
        if key in self._known:
            own, have, vector = self._known[key]
            is_whole = (
                have is None or have is wanted or (wanted is not None and set(wanted) <= set(have))
            )
            if is_whole and (not own or 0 < bits <= own):
                return vector
        bits, solver = bits and max(_FIRST_BITS, 1 << (bits - 1).bit_length()), self._built[0]
        given = right()
        found = solver.enclosed(given, wanted, bits, forward=forward) if bits else None
        if found is None:
            if given.radius:
                raise NeedsExact
            bits, found = 0, solver.exact(given, wanted, forward=forward)
        self._known[key] = bits, wanted, found
        return found


class NeedsExact(ArithmeticError):
    """Floats failed half way through a certified answer."""


class Chain(Stored):
    """The play from `start`; given that it ends in `kept`, unless that is None."""

    def __init__(
        self,
        model: Model,
        start: Sequence[Entry],
        kept: frozenset[int] | None = None,
        flows: FundamentalMatrix | None = None,
    ) -> None:
        symbols = [e.weight for e in start if type(e.weight) is not int]
        if symbols and not set(symbols) <= set(model.weights):  # they must be in the ring
            model, flows = dataclasses.replace(model, weights=model.weights + symbols), None
        self.model, self.start, self.condition = model, start, kept
        self.fundamental, self.ring = flows or FundamentalMatrix(model), model.ring

    def _recipe(self) -> tuple[Any, ...]:
        start = [(node, weight, tuple(effect)) for node, weight, effect in self.start]
        return _restored, self.model, start, self.condition

    def starting(self, start: Sequence[Entry]) -> "Chain":
        """Return the chain from another start."""
        self.fundamental.is_shared = True
        return Chain(self.model, start, self.condition, self.fundamental)

    def given(self, kept: Collection[int] | None) -> "Chain":
        """Return the chain under another condition."""
        return Chain(
            self.model, self.start, kept if kept is None else frozenset(kept), self.fundamental
        )

    @lazy
    def start_weights(self) -> dict[int, Element]:
        """The weight with which the play starts at each node."""
        masses: dict[int, Element] = {}
        for node, weight, _ in self.start:
            masses[node] = masses.get(node, 0) + self.ring.lift(weight)
        return masses

    @lazy
    def reached(self) -> Mask:
        """The nodes that the play can visit, also under its condition."""
        seen = self.model.graph.reach(self.start_weights)
        return (
            seen
            if self.condition is None
            else intersection(seen, self.model.graph.leading_to(self.condition))
        )

    @lazy
    def ends(self) -> list[int]:
        """The ends that can be reached."""
        return [node for node in self.model.ends if self.reached[node]]

    @lazy
    def recurrent_classes(self) -> list[list[int]]:
        """The traps that can be reached."""
        return [part for part in self.fundamental.recurrent_classes if self.reached[part[0]]]

    def vector(self, entries: dict[int, Element], bottom: Element = 1) -> Vector:
        """Return the vector that is 0 but for these entries."""
        tops = [0] * self.model.graph.size
        for node, top in entries.items():
            tops[node] = top
        return Vector(tops, bottom)

    def flow(self, bits: int, wanted: Collection[int] | None = None) -> Vector:
        """Return the mean visits of each node over its total; at ends and traps, what arrives.

        The condition plays no part.
        """
        masses = self.start_weights
        key = "flow", *((node, weight) for node, weight, _ in self.start)
        return self.fundamental.solved(
            key, lambda: self.vector(masses, sum(masses.values())), wanted, bits, forward=True
        )

    def values(self, key: Hashable, right: Callable[[], Vector], bits: int) -> Vector:
        """Return, from every node, the mean sum of right / total over the nodes that it visits."""
        return self.fundamental.solved(key, right, None, bits)

    def value(self, key: Hashable, right: Callable[[], Vector], bits: int) -> Exact:
        """Return the same from the start."""
        wanted = None if self.fundamental.is_shared else self.start_weights.keys()
        tops, bottom, radius = self.fundamental.solved(key, right, wanted, bits)
        weights = list(self.start_weights.values())
        own = Vector([tops[node] for node in self.start_weights], bottom, radius)
        return Vector(weights, sum(weights)).dot(own, self.ring, as_ball=bits > 0)

    def long_value(self, key: Hashable, right: Callable[[], Vector], bits: int) -> Exact:
        """Return `value`, for a right side of long numbers: the flow needs only short ones."""
        if self.fundamental.is_shared:
            return self.value(key, right, bits)
        return self.flow(bits).dot(right(), self.ring, as_ball=bits > 0)

    def _reaching(self, goals: frozenset[int]) -> tuple[Hashable, Callable[[], Vector]]:
        return goals, lambda: self.vector(dict.fromkeys(goals, 1))

    def condition_chances(self, bits: int) -> Vector | None:
        """Return the chance of the condition from each node, if there is one."""
        return (
            None if self.condition is None else self.values(*self._reaching(self.condition), bits)
        )

    def chance(self, goals: frozenset[int], bits: int) -> Exact:
        """Return the chance of coming to rest on these nodes. The condition plays no part."""
        count = len(self.model.ends) + len(self.fundamental.recurrent_classes)
        if count <= (TUNING.shared_ends if self.fundamental.is_shared else 2):
            return self.value(*self._reaching(goals), bits)
        tops, bottom, radius = self.flow(bits, self._rests)
        own = Vector([tops[node] for node in goals], bottom, radius)
        return own.dot(Vector([1] * len(goals)), self.ring, as_ball=bits > 0)

    @lazy
    def _rests(self) -> frozenset[int]:
        return frozenset(self.model.ends).union(*self.fundamental.recurrent_classes)

    def share(self, amount: Exact, bits: int) -> Exact:
        """Return an amount over the chance of the condition."""
        return amount if self.condition is None else amount / self.chance(self.condition, bits)

    def outcomes(self) -> tuple[dict[int, Element], Element]:
        """Return the weight of each end that can be reached, and of all plays."""
        ends, is_sure, ring = self.ends, not self.recurrent_classes, self.ring
        if is_sure and len(ends) == 1:
            return {ends[0]: 1}, 1
        if (
            self.condition is None
            and len(ends) == 2 - len(self.recurrent_classes)
            and not self.fundamental.is_shared
        ):
            tops, bottom, _ = self.fundamental.solved(
                *self._reaching(frozenset(ends[:1])), self.start_weights.keys(), 0
            )
            top = sum(tops[node] * weight for node, weight in self.start_weights.items())
            total = bottom * sum(self.start_weights.values())
            return dict(zip(ends, [top, total - top], strict=False)), total
        if self.fundamental.is_shared and len(self.model.ends) <= TUNING.shared_ends:
            chances = []
            for end in ends:
                tops, bottom, _ = self.values(*self._reaching(frozenset([end])), 0)
                chances.append(
                    ring.quotient(sum(tops[i] * w for i, w in self.start_weights.items()), bottom)
                )
            weights, total = ring.common(chances)
            total *= sum(self.start_weights.values())
        else:
            tops, total, _ = self.flow(0, self._rests)
            weights = [tops[end] for end in ends]
        return dict(zip(ends, weights, strict=True)), sum(weights) if is_sure else total

    def exact(self, question: Callable[..., Exact], *arguments: Hashable) -> Exact:
        """Return the exact answer to a question."""
        return question(self, *arguments, EXACT)

    def ball(self, question: Callable[..., Exact], *arguments: Hashable, bits: int) -> arb:
        """Return a ball around the answer to a question, about 2**-bits wide."""
        return _ball(_STORED_NAMES[question], self, *arguments, bits)

    def certified(self, question: Callable[..., Exact], *arguments: Hashable) -> Real:
        """Return question(chain, *arguments, bits) as a Real; if large, without its fraction."""
        if self.ring is not INTEGERS or self.model.graph.size <= TUNING.written_nodes:
            with suppress(LimitError):
                return Real(question(self, *arguments, 0))
        return computed(_ball, _STORED_NAMES[question], self, *arguments, exact=_exact)


@stored_as("chain")
def _restored(model: Model, start: list[Any], kept: frozenset[int] | None) -> Chain:
    return Chain(
        model, [Entry(node, weight, Effect(*effect)) for node, weight, effect in start], kept
    )


_QUESTIONS: dict[str, Callable[..., Exact]] = {}
_STORED_NAMES: dict[Callable[..., Exact], str] = {}


def question(stored_name: str) -> Callable[[Any], Any]:
    """Let `Chain.certified` ask a function. Pickles know it by this name, which must stay."""

    def register(function: Any) -> Any:
        _QUESTIONS[stored_name] = function
        _STORED_NAMES[function] = stored_name
        return function

    return register


@stored_as("answer of a chain")
def _exact(name: str, *arguments: Any) -> Exact:
    return _QUESTIONS[name](*arguments, 0)


@stored_as("ball of an answer of a chain")
def _ball(name: str, *arguments: Any) -> Exact:
    try:
        return _QUESTIONS[name](*arguments)
    except NeedsExact:
        return to_ball(_exact(name, *arguments[:-1]))


@question("visits")
def mean_visits(chain: Chain, node: int, bits: int) -> Exact:
    """Return the mean number of rolls at a node that is in no trap."""
    total, (flows, scale, radius) = chain.fundamental.totals[node], chain.flow(bits)
    onward = chain.condition_chances(bits)
    onward = (
        Vector([1]) if onward is None else onward._replace(numerators=[onward.numerators[node]])
    )
    own = Vector([flows[node] * total], scale, radius and radius * total)
    return chain.share(own.dot(onward, chain.ring, as_ball=bits > 0), bits)


@question("arrival")
def absorption_chance(chain: Chain, goals: frozenset[int], bits: int) -> Exact:
    """Return the chance of coming to rest on these nodes, under the condition."""
    return chain.share(chain.chance(goals, bits), bits)
