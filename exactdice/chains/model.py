"""A game as numbers alone, in flat arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gmpy2 import mpq

from exactdice.arith.convert import alike
from exactdice.arith.lazy import lazy
from exactdice.arith.rings import INTEGERS, Element, Polynomials, Ring
from exactdice.arith.types import Exact
from exactdice.linalg import Graph, IndexArray, System, index_array, nodes_in
from exactdice.storing import Stored, stored_as

ROLL, END, FIRST, SECOND = range(4)  # a die decides, nobody, player 0 or player 1


class Effect(NamedTuple):
    """A move is worth `gain`, plus what follows it. After a swap, what follows is 1 - its worth."""

    gain: Exact = mpq(0)
    swaps: bool = False

    def then(self, other: "Effect") -> "Effect":
        """Return this effect followed by another."""
        first, later = alike(self.gain, other.gain)
        return Effect(first - later if self.swaps else first + later, self.swaps != other.swaps)


PLAIN = Effect()


class Entry(NamedTuple):
    """One way in which a play starts."""

    node: int
    weight: Exact = 1
    effect: Effect = PLAIN


@dataclass(eq=False, repr=False)
class Model(Stored):
    """Nodes with their moves. A model without choices and swaps is a Markov chain.

    Move k leads to targets[k]. codes[k] numbers its face or its label, and picks its weight from
    the table `weights`, which holds numbers of any length, or polynomials. marks[k] picks its
    effect; `marks` is empty if every move is plain.
    """

    row_starts: IndexArray
    targets: IndexArray
    weight_ids: IndexArray
    weights: list[Exact]
    kinds: bytearray
    effect_ids: IndexArray = field(default_factory=index_array)
    effects: list[Effect] = field(default_factory=lambda: [PLAIN])

    @staticmethod
    def of(rows: Iterable[Iterable[tuple[int, Exact]]]) -> "Model":
        """Return the chain with these (target, weight) from each node.

        One without any is an end.
        """
        model = Model(index_array([0]), index_array(), index_array(), [], bytearray())
        weight_ids: dict[Exact, int] = {}
        for row in rows:
            for target, weight in row:
                model.targets.append(target)
                model.weight_ids.append(weight_ids.setdefault(weight, len(weight_ids)))
            model.kinds.append(END if len(model.targets) == model.row_starts[-1] else ROLL)
            model.row_starts.append(len(model.targets))
        model.weights = list(weight_ids)
        return model

    def _recipe(self) -> tuple[Any, ...]:
        tables = self.weights, self.kinds, self.effect_ids, list(map(tuple, self.effects))
        return _restored, self.row_starts, self.targets, self.weight_ids, *tables

    @lazy
    def graph(self) -> Graph:
        """The moves, without their weights."""
        return Graph(self.row_starts, self.targets)

    @lazy
    def ends(self) -> list[int]:
        """The nodes at which a play stops."""
        return nodes_in(self.kinds.translate(bytes(kind == END for kind in range(256))))

    @lazy
    def ring(self) -> Ring:
        """The integers, or the polynomials if a weight has symbols."""
        return INTEGERS if set(map(type, self.weights)) <= {int} else Polynomials(set(self.weights))

    @lazy
    def elements(self) -> Sequence[Element]:
        """The weights, in the ring."""
        return self.weights if self.ring is INTEGERS else list(map(self.ring.lift, self.weights))

    def row(self, node: int) -> Iterable[tuple[int, Element]]:
        """Return the (target, weight) of a node's moves."""
        low, high = self.row_starts[node], self.row_starts[node + 1]
        return zip(
            self.targets[low:high],
            map(self.elements.__getitem__, self.weight_ids[low:high]),
            strict=True,
        )

    def system(self, fixed: Iterable[int]) -> tuple[System, Sequence[Element]]:
        """Return the first-step equations of the chain, and each node's total weight."""
        return System.of_walk(self.graph, self.weight_ids, self.elements, self.ring, fixed)

    def effect(self, move: int) -> Effect:
        """Return the effect of a move."""
        return self.effects[self.effect_ids[move]] if self.effect_ids else PLAIN


@stored_as("model")
def _restored(*data: Any) -> Model:
    model = Model(*data)
    model.effects = [Effect(*effect) for effect in model.effects]
    return model
