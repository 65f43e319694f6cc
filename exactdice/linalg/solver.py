"""Solve one system for many right sides: choose a method for each component, and keep its factors.

`Solver` is the way in. For an exact solution, a large system is first made smaller
(`reduced_system`), and is then solved level by level (`topological`). A component with cycles is
eliminated (`elimination`) if it is small, thin or symbolic, or if floats fail on it, and is else
reconstructed from its digits (`reconstruction`). Enclosures come from `refinement`.
"""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from exactdice import limits
from exactdice.arith.lazy import lazy
from exactdice.arith.rings import INTEGERS, Element
from exactdice.linalg.elimination import Elimination
from exactdice.linalg.graph import Condensation, Graph
from exactdice.linalg.sweep import SUBJECT
from exactdice.linalg.system import System, Vector
from exactdice.linalg.topological import solve_by_levels
from exactdice.tuning import TUNING

if TYPE_CHECKING:
    from exactdice.linalg.ball_solver import BallSolver
    from exactdice.linalg.reconstruction import Reconstruction
    from exactdice.linalg.refinement import Refiner


class Solver:
    """Solves A x = right, or the transposed system.

    The condensation may be that of a graph with more moves than the system has.
    """

    def __init__(
        self,
        system: System,
        condensation: Condensation | None = None,
        solvers: "ComponentSolvers | None" = None,
    ) -> None:
        self._system = system
        self._condensation = condensation or system.graph.condensation
        self._by_component: dict[tuple[int, int], ComponentSolver] = {}
        self._solvers = solvers or ComponentSolvers()

    def _solver_for(self, nodes: Sequence[int]) -> "ComponentSolver":
        # Where the system lacks a component's moves, any number of its nodes may come as one.
        key = nodes[0], len(nodes)
        if key not in self._by_component:
            self._by_component[key] = self._solvers.solver_for(self._system.restricted(nodes))
        return self._by_component[key]

    def exact(self, right: Vector, wanted: Collection[int] | None, *, transposed: bool) -> Vector:
        """Return the solution. Only the wanted entries can be relied on; None wants all."""
        system = self._system
        if system.ring is not INTEGERS or not system.graph.is_large:
            return self._by_levels(right, wanted, transposed)
        from exactdice.linalg.reduced_system import reduced_system

        smaller = reduced_system(system, right.numerators, wanted, transposed=transposed)
        if smaller is None:
            return self._by_levels(right, wanted, transposed)
        solver = Solver(smaller.system, smaller.condensation, self._solvers)
        smaller_right = Vector(smaller.right, right.denominator)
        stand_ins = smaller.stand_ins
        needed = None
        count = system.size
        if wanted is not None:
            needed = {stand_ins[node] for node in wanted}
            count = len(wanted)
        solution = solver._by_levels(smaller_right, needed, smaller.is_transposed)
        # The copies of an entry share their memory only until the caller works on them.
        digits = limits.digits_in_bits(INTEGERS.bits(solution.denominator // right.denominator))
        limits.MEMORY.check(digits * count, SUBJECT, limits.USE_CERTIFIED)
        if wanted is None:
            return solution.at(stand_ins)
        numerators: list[Element] = [0] * system.size
        for node in wanted:
            numerators[node] = solution.numerators[stand_ins[node]]
        return Vector(numerators, solution.denominator)

    def _by_levels(self, right: Vector, wanted: Collection[int] | None, transposed: bool) -> Vector:
        def solve_component(nodes: Sequence[int], side: list[Element], places: list[int]) -> Vector:
            return self._solver_for(nodes).solve(side, places, transposed=transposed)

        solution = solve_by_levels(
            self._system,
            self._condensation,
            right.numerators,
            wanted,
            solve_component,
            transposed=transposed,
        )
        return Vector(solution.numerators, solution.denominator * right.denominator)

    @lazy
    def _refiner(self) -> "Refiner":
        from exactdice.linalg.refinement import Refiner

        return Refiner(self._system, self._condensation)

    def enclosed(
        self, right: Vector, wanted: Collection[int] | None, bits: int, *, transposed: bool
    ) -> Vector | None:
        """Return the solution to about so many bits after the point; None if floats fail."""
        return self._refiner.refinement(transposed=transposed).enclose(right, wanted, bits)

    @lazy
    def balls(self) -> "BallSolver":
        """The enclosures for weights of any length, also where floats fail."""
        from exactdice.linalg.ball_solver import BallSolver

        return BallSolver(self._system, self._condensation, self.enclosed)


class ComponentSolver:
    """A strongly connected system, factored once."""

    def __init__(self, system: System) -> None:
        self._system = system
        self._inverse_rows: dict[tuple[int, bool], Vector] = {}
        self._method: Elimination | Reconstruction
        is_small = system.size <= TUNING.eliminated_nodes
        if system.ring is not INTEGERS or is_small or _is_thin(system.graph):
            self._method = Elimination(system)
        else:
            from exactdice.linalg import reconstruction

            self._method = reconstruction.Reconstruction(system)

    def solve(self, right: Sequence[Element], wanted: Sequence[int], *, transposed: bool) -> Vector:
        """Return the wanted entries of the solution, in their order."""
        is_few = 0 < len(wanted) <= TUNING.inverse_rows < self._system.size
        is_whole = self._system.ring is INTEGERS
        if is_few and is_whole and max(map(INTEGERS.bits, right)) >= TUNING.long_right_bits:
            return self._solve_by_inverse(right, wanted, transposed)
        return self._solve_directly(right, wanted, transposed)

    def _solve_directly(
        self, right: Sequence[Element], wanted: Sequence[int], transposed: bool
    ) -> Vector:
        solution = self._method.solve(right, wanted, transposed=transposed)
        if solution is None:  # floats failed
            elimination = Elimination(self._system)
            self._method = elimination
            return elimination.solve(right, wanted, transposed=transposed)
        return solution

    def _solve_by_inverse(
        self, right: Sequence[Element], wanted: Sequence[int], transposed: bool
    ) -> Vector:
        """Multiply by rows of the inverse, which are found without the long numbers of `right`."""
        rows = [self._inverse_row(place, transposed) for place in wanted]
        denominator = INTEGERS.lcm(*(row.denominator for row in rows))
        numerators = []
        for row in rows:
            products = [entry * b for entry, b in zip(row.numerators, right, strict=True) if b]
            numerators.append(sum(products) * (denominator // row.denominator))
        return Vector(numerators, denominator)

    def _inverse_row(self, place: int, transposed: bool) -> Vector:
        key = place, transposed
        if key not in self._inverse_rows:
            unit = [0] * self._system.size
            unit[place] = 1
            self._inverse_rows[key] = self._solve_directly(unit, range(len(unit)), not transposed)
        return self._inverse_rows[key]


def _is_thin(graph: Graph) -> bool:
    """Tell whether every front of a breadth-first search is narrow, so that little fill comes."""
    seen = {0}
    front = {0}
    while 0 < len(front) <= TUNING.thin_front:
        front = set[int]().union(*map(graph.row, front)) - seen
        seen |= front
    return not front


class ComponentSolvers:
    """The solvers that have been made. Small components with equal matrices share one."""

    def __init__(self) -> None:
        self._by_matrix: dict[object, ComponentSolver] = {}

    def solver_for(self, system: System) -> ComponentSolver:
        """Return a solver for a strongly connected system."""
        if system.ring is not INTEGERS or system.size > TUNING.eliminated_nodes:
            return ComponentSolver(system)
        key = (
            system.graph.row_starts.tobytes(),
            system.graph.targets.tobytes(),
            tuple(map(system.weights.__getitem__, system.weight_ids)),
            tuple(system.pivots),
        )
        if key not in self._by_matrix:
            self._by_matrix[key] = ComponentSolver(system)
        return self._by_matrix[key]
