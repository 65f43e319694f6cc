"""Choose a solver for each part of a system, and keep its factors."""

from collections.abc import Collection, Hashable, Sequence
from typing import TYPE_CHECKING, Protocol

from exactdice.arith.lazy import lazy
from exactdice.arith.rings import INTEGERS, Element
from exactdice.linalg.elimination import Elimination
from exactdice.linalg.graph import Condensation, Graph
from exactdice.linalg.system import System, Vector
from exactdice.linalg.topological import Answer, by_levels
from exactdice.tuning import TUNING

if TYPE_CHECKING:
    from exactdice.linalg.refinement import Refinement

_FEW = 4


class Method(Protocol):
    """A factored system. None means that floats failed."""

    def solve(
        self, right: Sequence[Element], wanted: Sequence[int], *, forward: bool
    ) -> Answer | None: ...


class Part:
    """A strongly connected system, factored once."""

    def __init__(self, system: System) -> None:
        self._system = system
        self._rows: dict[tuple[int, bool], Answer] = {}
        self._method: Method
        is_small = system.size <= TUNING.eliminated_nodes
        if system.ring is not INTEGERS or is_small or _is_thin(system.graph):
            self._method = Elimination(system)
        else:
            from exactdice.linalg.reconstruction import Lifting

            self._method = Lifting(system)

    def _solve(self, right: Sequence[Element], wanted: Sequence[int], forward: bool) -> Answer:
        while (answer := self._method.solve(right, wanted, forward=forward)) is None:
            self._method = Elimination(self._system)
        return answer

    def solve(self, right: Sequence[Element], wanted: Sequence[int], *, forward: bool) -> Answer:
        """Return the wanted entries.

        For a few from long numbers, rows of the inverse are quicker.
        """
        ring, size = self._system.ring, self._system.size
        if (
            not 0 < len(wanted) <= _FEW < size
            or ring is not INTEGERS
            or max(map(ring.bits, right)) < TUNING.long_right_bits
        ):
            return self._solve(right, wanted, forward)
        for place in wanted:
            if (place, forward) not in self._rows:
                unit = [int(k == place) for k in range(size)]
                self._rows[place, forward] = self._solve(unit, range(size), not forward)
        rows = [self._rows[place, forward] for place in wanted]
        bottom = ring.lcm(*(own for _, own in rows))
        tops = (sum([c * b for c, b in zip(row, right, strict=True) if b]) for row, _ in rows)
        return [top * (bottom // own) for top, (_, own) in zip(tops, rows, strict=True)], bottom


def _is_thin(graph: Graph) -> bool:
    seen, front = {0}, {0}
    while 0 < len(front) <= TUNING.thin_front:
        front = {target for node in front for target in graph.row(node)} - seen
        seen |= front
    return not front


class Solver:
    """Solves one system many times. `forward` solves the transposed one, which has the flows."""

    def __init__(self, system: System, structure: Condensation | None = None) -> None:
        self.system, self.structure = system, structure or system.graph.structure
        self._parts: dict[tuple[int, int], Part] = {}
        self._alike: dict[Hashable, Part] = {}

    def part(self, nodes: Sequence[int]) -> Part:
        """Return the factored part. Equal parts share their factors."""
        # The nodes of a trap have no moves here, so any number of them may come as a part.
        key = nodes[0], len(nodes)
        if key not in self._parts:
            self._parts[key] = shared_part(self.system.restricted(nodes), self._alike)
        return self._parts[key]

    def exact(self, right: Vector, wanted: Collection[int] | None, *, forward: bool) -> Vector:
        """Return the solution. Entries that are not wanted may be 0; None wants all."""

        def solve_part(nodes: Sequence[int], tops: list[Element], places: list[int]) -> Answer:
            return self.part(nodes).solve(tops, places, forward=forward)

        tops, bottom = by_levels(
            self.system, self.structure, right.numerators, wanted, solve_part, forward
        )
        return Vector(tops, bottom * right.denominator)

    @lazy
    def _refinement(self) -> "Refinement":
        from exactdice.linalg.refinement import Refinement

        return Refinement(self.system, self.structure)

    def enclosed(
        self, right: Vector, wanted: Collection[int] | None, bits: int, *, forward: bool
    ) -> Vector | None:
        """Return the solution to about so many bits after the point; None if floats fail."""
        return self._refinement.enclosed(right, wanted, bits, forward=forward)


def shared_part(system: System, known: dict[Hashable, Part]) -> Part:
    """Return the factored system, from those that are known if it is among them."""
    if system.ring is not INTEGERS or system.size > TUNING.eliminated_nodes:
        return Part(system)
    weights = tuple(map(system.weights.__getitem__, system.weight_ids))
    key = (
        system.graph.row_starts.tobytes(),
        system.graph.targets.tobytes(),
        weights,
        tuple(system.pivots),
    )
    if key not in known:
        known[key] = Part(system)
    return known[key]
