"""Solve a system by block substitution, in the reverse topological order of its components.

In that order the matrix is block triangular. A node that is a component by itself has

    x[i] = (right[i] + the sum of weight * x[target]) / pivots[i],

where every target is known already. A larger component is a smaller system with such a right side.

The components of one depth make a level. They are solved together, over the denominator of a
`Sweep`. Wide levels go to `array_sweep`. Thin ones are merged into runs. Once the denominator is
multiplied by a common multiple of each level's pivots, every division in a run is exact.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from operator import mul
from typing import NamedTuple, TypeAlias

from exactdice.arith.rings import INTEGERS, Element
from exactdice.linalg.graph import Condensation
from exactdice.linalg.indices import Level, Mask, full_mask, intersection, nodes_in
from exactdice.linalg.sweep import Sweep
from exactdice.linalg.system import System, Vector
from exactdice.tuning import TUNING

# From a component's nodes, its right side and some places in it, to the solution at those places.
SolveComponent: TypeAlias = Callable[[Sequence[int], list[Element], list[int]], Vector]

_RUN_NODES = 200  # with more, a run would keep many long numbers


class _Run(NamedTuple):
    """So many levels in a row, as one. If they are several, they have only singles, in order."""

    level: Level
    span: int = 1
    factor: Element = 1  # the product of a common multiple of each level's pivots


def solve_by_levels(
    system: System,
    condensation: Condensation,
    right: Sequence[Element],
    wanted: Collection[int] | None,
    solve_component: SolveComponent,
    *,
    transposed: bool,
) -> Vector:
    """Return the solution. Only the wanted entries can be relied on; None wants all."""
    nodes = _relevant_nodes(system, right, wanted, transposed)
    levels = condensation.levels(nodes)
    if transposed:
        system = system.transposed
        levels.reverse()
    is_wide = system.graph.is_large and nodes.count(1) > TUNING.array_width * len(levels)
    if system.ring is INTEGERS and is_wide:
        from exactdice.linalg.array_sweep import ArraySweep

        return ArraySweep(system, levels, right, wanted).solve(solve_component)
    return _substitute(system, levels, right, wanted, solve_component)


def _relevant_nodes(
    system: System, right: Sequence[Element], wanted: Collection[int] | None, transposed: bool
) -> Mask:
    """Return the nodes between the wanted ones and the right side. Any other is 0, or of no use."""
    sources = nodes_in(bytes(map(bool, right)))
    if 2 * len(sources) >= system.size:
        nodes = full_mask(system.size)
    elif transposed:
        nodes = system.graph.reach(sources)
    else:
        nodes = system.graph.leading_to(sources)
    if wanted is None:
        return nodes
    if transposed:
        return intersection(nodes, system.graph.leading_to(wanted))
    return intersection(nodes, system.graph.reach(wanted))


def _substitute(
    system: System,
    levels: list[Level],
    right: Sequence[Element],
    wanted: Collection[int] | None,
    solve_component: SolveComponent,
) -> Vector:
    runs = list(_runs(system, levels))
    spans = [run.span for run in runs]
    sweep = Sweep(system.ring, system.graph, [run.level for run in runs], wanted, spans)
    value_of = sweep.numerators.__getitem__

    def right_sides(nodes: Iterable[int]) -> list[Element]:
        """Return what is known of these equations. The values of their level are still 0."""
        return list(_right_sides(system, right, nodes, value_of, sweep.denominator))

    for (singles, components), run in zip(sweep, runs, strict=True):
        if run.span > 1:
            _solve_run(system, right, run, sweep)
            continue
        nodes = list(singles)
        numerators = right_sides(singles)
        pivots = list(map(system.pivots.__getitem__, singles))
        for component in components:
            places = [place for place, node in enumerate(component) if sweep.is_needed(node)]
            solution = solve_component(component, right_sides(component), places)
            nodes += [component[place] for place in places]
            numerators += solution.numerators
            pivots += [solution.denominator] * len(places)
        sweep.record(nodes, numerators, pivots)
    return sweep.finished()


def _right_sides(
    system: System,
    right: Sequence[Element],
    nodes: Iterable[int],
    value_of: Callable[[int], Element],
    denominator: Element,
) -> Iterator[Element]:
    """Yield right + the sum of weight * x[target] for each node, over the values' denominator."""
    row_starts = system.graph.row_starts
    targets = system.graph.targets
    weight_ids = system.weight_ids
    weight_of = system.weights.__getitem__
    for node in nodes:
        low = row_starts[node]
        high = row_starts[node + 1]
        constant = right[node]
        if constant:
            constant = constant * denominator
        terms = map(mul, map(weight_of, weight_ids[low:high]), map(value_of, targets[low:high]))
        yield sum(terms, constant)


def _runs(system: System, levels: list[Level]) -> Iterator[_Run]:
    """Merge the levels without components, as long as their factor stays short."""
    pivot_of = system.pivots.__getitem__
    nodes: list[int] = []
    span = 0
    factor: Element = 1
    for level in levels:
        is_plain = system.ring is INTEGERS and not level.components
        own_factor: Element = 1
        if is_plain:
            own_factor = INTEGERS.lcm(*map(pivot_of, level.singles))
        is_full = INTEGERS.bits(factor * own_factor) > TUNING.run_bits or len(nodes) > _RUN_NODES
        if span and (is_full or not is_plain):
            yield _Run(Level(nodes, []), span, factor)
            nodes = []
            span = 0
            factor = 1
        if is_plain:
            nodes += level.singles
            span += 1
            factor = factor * own_factor
        else:
            yield _Run(level)
    if span:
        yield _Run(Level(nodes, []), span, factor)


def _solve_run(system: System, right: Sequence[Element], run: _Run, sweep: Sweep) -> None:
    """Record the values of a run that are needed after it."""
    nodes = run.level.singles
    numerators = {node: sweep.numerators[node] * run.factor for node in sweep.inputs}
    value_of = numerators.__getitem__
    sides = _right_sides(system, right, nodes, value_of, sweep.denominator * run.factor)
    for node, side in zip(nodes, sides, strict=True):  # each side reads the values before it
        numerators[node] = side // system.pivots[node]
    needed = list(filter(sweep.is_needed, nodes))
    sweep.record(needed, list(map(value_of, needed)), [run.factor] * len(needed))
