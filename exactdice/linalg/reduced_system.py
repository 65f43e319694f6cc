"""A smaller system that has the wanted entries of a solution. `reduction` has the method.

A solution of the smaller system, copied to the nodes that each stands for, obeys every equation of
the larger. So it is the solution.

The transposed system y A = v has its own equations, which are reduced in the same way. But where
only some entries are wanted, y[j] = v x, for the x with A x = (1 at j, and else 0). So any
reduction of A serves in which each wanted node stays apart, and those merge many more nodes.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from exactdice.arith.rings import Element
from exactdice.linalg import arrays
from exactdice.linalg.arrays import Indices, WholeArray, flat, view
from exactdice.linalg.graph import Condensation, Graph
from exactdice.linalg.reduction import Equations, Reduction, reduced
from exactdice.linalg.system import System, as_integers


class ReducedSystem(NamedTuple):
    """Each wanted entry i of the solution is the entry stand_ins[i] of this system's."""

    system: System
    condensation: Condensation
    right: Sequence[Element]
    is_transposed: bool  # its transpose is to be solved; not so if it was made from a transpose
    stand_ins: Sequence[int]


def reduced_system(
    system: System, right: Sequence[Element], wanted: Collection[int] | None, *, transposed: bool
) -> ReducedSystem | None:
    """Return the smaller system; None if there is none. No weight may be negative."""
    constants = arrays.integers(as_integers(right), 1)
    keeps_wanted_apart = transposed and wanted is not None and 2 * len(wanted) < system.size
    if keeps_wanted_apart:
        assert wanted is not None
        marks = np.zeros(system.size, np.int64)
        marks[list(wanted)] = np.arange(1, len(wanted) + 1)
        found = _smaller(system, marks)
    elif transposed:
        found = _smaller(system.transposed, constants)
    else:
        found = _smaller(system, constants)
    if found is None:
        return None
    smaller, reduction = found
    smaller_right: Sequence[Element]
    if keeps_wanted_apart:
        smaller_right = _summed_by_class(constants, reduction.stand_ins, smaller.size)
    else:
        smaller_right = arrays.listed(constants[reduction.nodes])
    condensation = reduction.graph.condensation
    stand_ins = flat(reduction.stand_ins)
    return ReducedSystem(smaller, condensation, smaller_right, keeps_wanted_apart, stand_ins)


def _smaller(system: System, constants: WholeArray) -> tuple[System, Reduction] | None:
    """Return the reduction of a system with this right side, and its system."""
    row_starts = view(system.graph.row_starts)
    weights = arrays.integers(as_integers(system.weights), arrays.most_moves(row_starts))
    weights = weights.take(view(system.weight_ids))
    pivots = arrays.integers(as_integers(system.pivots), 1)
    if len(weights) == 0 or weights.min() <= 0:
        return None
    first_weights = weights.take(row_starts[:-1], mode="clip")
    equations = Equations(
        graph=system.graph,
        weights=weights,
        effects=np.zeros(len(weights), np.int8),
        marks=[pivots, constants],
        earns=constants != 0,
        passes_on=first_weights == pivots,
    )
    reduction = reduced(equations)
    if reduction is None:
        return None
    return _system_of(reduction, weights[reduction.moves], pivots[reduction.nodes]), reduction


def _system_of(reduction: Reduction, weights: WholeArray, pivots: WholeArray) -> System:
    """Return the equations without the moves to dead nodes. Loops move into the pivot."""
    row_starts = view(reduction.graph.row_starts)
    targets = view(reduction.graph.targets)
    is_alive = ~reduction.is_dead[reduction.nodes].take(targets)
    is_loop = is_alive & (arrays.sources(row_starts) == targets)
    if is_loop.any():
        pivots = pivots - arrays.row_sums(np.where(is_loop, weights, 0), row_starts)
    is_kept = is_alive & ~is_loop
    graph = Graph(flat(arrays.kept_row_starts(row_starts, is_kept)), flat(targets[is_kept]))
    weight_ids = flat(np.arange(len(graph.targets), dtype=np.intc))
    return System(graph, weight_ids, arrays.listed(weights[is_kept]), arrays.listed(pivots))


def _summed_by_class(values: WholeArray, classes: Indices, count: int) -> list[Element]:
    sums: list[Element] = [0] * count
    nodes = np.flatnonzero(values)
    for own_class, value in zip(classes[nodes].tolist(), values[nodes].tolist(), strict=True):
        sums[own_class] += value
    return sums
