"""A game as numbers alone: a Markov chain, a Markov decision process or a stochastic game.

A node is a roll, an end, or a choice of one of the players. A roll takes each of its moves with a
chance in proportion to the move's weight. An end has no moves: it is an absorbing state. The moves
lie in flat arrays, as the compressed rows of a sparse matrix do.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

from gmpy2 import mpq

from exactdice.arith.convert import alike
from exactdice.arith.lazy import lazy
from exactdice.arith.rings import INTEGERS, Element, Polynomials, Ring
from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.errors import DiceError
from exactdice.linalg import Graph, IndexArray, System, index_array, nodes_in
from exactdice.storing import Stored, stored_as

# The kinds of nodes, by who decides there. Pickles hold these numbers.
ROLL = 0  # a die
END = 1  # nobody
FIRST = 2  # player 0
SECOND = 3  # player 1; and so on, for player k has FIRST + k

_IS_END = bytes(kind == END for kind in range(256))  # a table for bytes.translate


@stored_as("vector gain")
class VectorGain(Stored):
    """A gain with an amount for each player. In an `Effect`, it stands where a number does.

    It adds to others of its length, and to 0, which is the gain of a plain move. Whatever reads the
    gains of a model must take it apart, or refuse it.
    """

    __slots__ = ("amounts",)

    def __init__(self, amounts: Iterable[mpq]) -> None:
        self.amounts = tuple(amounts)

    def _recipe(self) -> tuple[Any, ...]:
        return VectorGain, self.amounts

    def __eq__(self, other: object) -> bool:
        return isinstance(other, VectorGain) and self.amounts == other.amounts

    def __hash__(self) -> int:
        return hash(self.amounts)

    def __repr__(self) -> str:
        return brief(self.amounts)

    def __add__(self, other: object) -> "VectorGain":
        if other == 0:
            return self
        if not isinstance(other, VectorGain) or len(other.amounts) != len(self.amounts):
            raise DiceError(
                f"the Gains {self} and {brief(other)} do not add up; each must be a tuple with an "
                "entry for each player"
            )
        return VectorGain(x + y for x, y in zip(self.amounts, other.amounts, strict=True))

    __radd__ = __add__

    def __neg__(self) -> "VectorGain":
        return VectorGain(-amount for amount in self.amounts)


class Effect(NamedTuple):
    """A move is worth `gain`, plus what follows it. After a swap, what follows is 1 - its worth."""

    gain: Exact = mpq(0)
    swaps: bool = False

    def then(self, other: "Effect") -> "Effect":
        """Return this effect followed by another."""
        first, later = alike(self.gain, other.gain)
        if self.swaps:
            return Effect(first + -later, not other.swaps)
        return Effect(first + later, other.swaps)


PLAIN = Effect()


class Entry(NamedTuple):
    """One way in which a play starts."""

    node: int
    weight: Exact = 1
    effect: Effect = PLAIN


@dataclass(eq=False, repr=False)
class Model(Stored):
    """Nodes with their moves. A model without choices and swaps is a Markov chain.

    Node i is of kinds[i], and has the moves from row_starts[i] up to row_starts[i + 1]. Move k
    leads to targets[k]. It has the weight weights[weight_ids[k]], a whole number of any length or
    a polynomial; its id also stands for its face or its label. It has the effect
    effects[effect_ids[k]]. Effect 0 is PLAIN, and `effect_ids` may be empty if every move is plain.
    """

    row_starts: IndexArray
    targets: IndexArray
    weight_ids: IndexArray
    weights: list[Exact]
    kinds: bytearray
    effect_ids: IndexArray = field(default_factory=index_array)
    effects: list[Effect] = field(default_factory=lambda: [PLAIN])

    def _recipe(self) -> tuple[Any, ...]:
        return (
            _restored,
            self.row_starts,
            self.targets,
            self.weight_ids,
            self.weights,
            self.kinds,
            self.effect_ids,
            [tuple(effect) for effect in self.effects],
        )

    @lazy
    def graph(self) -> Graph:
        """The moves, without their weights."""
        return Graph(self.row_starts, self.targets)

    @lazy
    def ends(self) -> list[int]:
        """The nodes at which a play stops."""
        return nodes_in(self.kinds.translate(_IS_END))

    @lazy
    def recurrent_classes(self) -> list[list[int]]:
        """The closed classes of a chain that are not ends: there a play goes on for ever."""
        closed = self.graph.condensation.closed_components
        return [nodes for nodes in closed if self.kinds[nodes[0]] != END]

    @lazy
    def ring(self) -> Ring:
        """The integers, or the polynomials if a weight has symbols."""
        if set(map(type, self.weights)) <= {int}:
            return INTEGERS
        return Polynomials(set(self.weights))

    @lazy
    def elements(self) -> Sequence[Element]:
        """The weights, in the ring."""
        if self.ring is INTEGERS:
            return self.whole_weights
        return [self.ring.lift(weight) for weight in self.weights]

    @property
    def whole_weights(self) -> Sequence[int]:
        """The weights of a model whose ring is the integers."""
        return cast(Sequence[int], self.weights)

    def row(self, node: int) -> Iterable[tuple[int, Element]]:
        """Return the (target, weight) of a node's moves."""
        low = self.row_starts[node]
        high = self.row_starts[node + 1]
        weights = map(self.elements.__getitem__, self.weight_ids[low:high])
        return zip(self.targets[low:high], weights, strict=True)

    def effect_id(self, move: int) -> int:
        """Return the place of a move's effect in `effects`."""
        if self.effect_ids:
            return self.effect_ids[move]
        return 0

    def effect(self, move: int) -> Effect:
        """Return the effect of a move."""
        if self.effect_ids:
            return self.effects[self.effect_ids[move]]
        return PLAIN

    def system(self, fixed: Iterable[int]) -> tuple[System, Sequence[Element]]:
        """Return the first-step equations, and each node's total weight. See `System.of_walk`."""
        return System.of_walk(self.graph, self.weight_ids, self.elements, self.ring, fixed)


@stored_as("model")
def _restored(*data: Any) -> Model:
    model = Model(*data)
    model.effects = [Effect(*effect) for effect in model.effects]
    return model
