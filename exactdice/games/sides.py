"""The faces of the dice and the labels of the choices that a rule has, numbered as they are met.

A rule may give a die for every state, and making a `Die` of each would take far longer than the
steps. But a die's checks and its whole weights depend only on its pattern: the weights as they
were written, and the types of its faces. Patterns repeat even where faces never do, as when each
face is the next state. So `Die` reads each pattern once.
"""

import itertools
import operator
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

from exactdice.arith.types import Exact
from exactdice.die import Die, DieLike, Face, weights
from exactdice.die.weight_table import plain_face
from exactdice.linalg import index_array

_MOST_REMEMBERED = 50_000  # patterns, and as many dice and sets of labels
_MOST_IDENTITIES = 2_000
_PATIENCE = 700  # new dice in a row, for each face, after which a pattern's are not looked up
_HAVE_RATIOS = frozenset([int, Fraction])
_ratio = operator.methodcaller("as_integer_ratio")

# The faces of a die or the labels of a choice, and the ids of their weights.
Sides: TypeAlias = tuple[Sequence[Face], Sequence[int]]


@dataclass(eq=False, repr=False, slots=True)
class _Reading:
    """What `Die` makes of a pattern."""

    weights: list[Exact]  # of the faces that can come up
    can_come_up: list[bool]  # for each face
    keeps_faces: bool  # all can come up, and none changes its type
    misses: int = 0  # dice in a row that had this pattern, and new faces


class SideTable:
    """The id k stands for faces[k], with weights[k].

    A die that comes again keeps its ids, as long as remembering dice pays. That only saves memory.
    """

    def __init__(self, weights: list[Exact]) -> None:
        self.faces: list[Face] = []
        self.weights = weights
        self._known: dict[Hashable, Sides] = {}
        self._by_pattern: dict[Hashable, _Reading] = {}
        # The very same weights need not be compared. They stay here, so that their ids do.
        self._by_identity: dict[Hashable, tuple[_Reading, tuple[object, ...]]] = {}

    def roll_back(self, count: int) -> None:
        """Keep only so many ids."""
        self._known.clear()
        del self.faces[count:]
        del self.weights[count:]

    def of_labels(self, options: Iterable[Face]) -> Sides:
        """Return the sides of a choice. Each has the weight 1."""
        labels = tuple(options)
        key = labels, *map(type, labels)  # so that True is not taken for 1
        return self._known.get(key) or self._added(key, labels, [1] * len(labels))

    def of_die(self, die: DieLike) -> Sides:
        """Return the sides of anything that `Die` takes."""
        if not isinstance(die, dict):
            return self._of_other_die(die)
        identity: tuple[object, ...]
        if len(die) == 1:  # the commonest die of all, and this is quicker
            [(face, weight)] = die.items()
            faces: tuple[Face, ...] = (face,)
            identity = id(weight), type(face)
        else:
            faces = tuple(die)
            identity = *map(id, die.values()), *map(type, faces)
        reading, _ = self._by_identity.get(identity) or self._identified(die, identity)
        if not reading.keeps_faces:
            faces = tuple(map(plain_face, itertools.compress(faces, reading.can_come_up)))
        if reading.misses > _PATIENCE * len(faces):
            first = len(self.faces)
            self.faces += faces
            self.weights += reading.weights
            return faces, range(first, len(self.faces))
        key = reading, faces
        sides = self._known.get(key)
        if sides is None:
            reading.misses += 1
            return self._added(key, faces, reading.weights)
        reading.misses = 0
        return sides

    def _of_other_die(self, die: DieLike) -> Sides:
        key: Hashable
        if isinstance(die, int | str):
            key = die, isinstance(die, bool)  # since True is no number of sides
            if key in self._known:
                return self._known[key]
            table = weights(Die(die))
        else:
            if not isinstance(die, Die):
                die = Die(die)
            table = weights(die)
            key = *table, *table.values(), *map(type, table), Die
        return self._known.get(key) or self._added(key, tuple(table), table.values())

    def _identified(
        self, table: Mapping[Face, Any], identity: Hashable
    ) -> tuple[_Reading, tuple[object, ...]]:
        """Return the reading of a table, and its weights. Remember both by their identity."""
        written = tuple(table.values())
        found = self._reading(table, written), written
        if len(self._by_identity) >= _MOST_IDENTITIES:
            self._by_identity.clear()
        self._by_identity[identity] = found
        return found

    def _reading(self, table: Mapping[Face, Any], written: tuple[object, ...]) -> _Reading:
        types = tuple(map(type, written))
        if Fraction in types and _HAVE_RATIOS.issuperset(types):
            written = tuple(map(_ratio, written))  # a Fraction is slow to hash
        pattern = written, types, *map(type, table)
        try:
            reading = self._by_pattern.get(pattern)
        except TypeError:  # a weight is unhashable, which Die will name
            return _read(table)
        if reading is None:
            reading = _read(table)
            if len(self._by_pattern) < _MOST_REMEMBERED:
                self._by_pattern[pattern] = reading
        return reading

    def _added(self, key: Hashable, faces: Sequence[Face], weights: Iterable[Exact]) -> Sides:
        """Give new ids to some faces."""
        first = len(self.faces)
        self.faces += faces
        self.weights += weights
        sides = faces, index_array(range(first, first + len(faces)))
        if len(self._known) < _MOST_REMEMBERED:
            self._known[key] = sides
        return sides


def _read(table: Mapping[Face, Any]) -> _Reading:
    read = weights(Die(table))
    return _Reading(
        weights=list(read.values()),
        can_come_up=list(map(read.__contains__, table)),
        keeps_faces=list(map(type, read)) == list(map(type, table)),
    )
