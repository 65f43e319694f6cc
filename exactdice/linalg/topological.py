"""Solve level by level, over one common denominator, so that no long gcd is taken."""

import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from operator import mul
from typing import TypeAlias

from exactdice import limits
from exactdice.arith.progress import progress
from exactdice.arith.rings import INTEGERS, Element, Ring
from exactdice.linalg.graph import Condensation, Graph, Level
from exactdice.linalg.indices import intersection, nodes_in
from exactdice.linalg.system import System
from exactdice.tuning import TUNING

Answer: TypeAlias = tuple[list[Element], Element]  # numerators, and their denominator

_SUBJECT = "the exact solution"


class Sweep:
    """The values found so far. Iterating gives the levels, each with its inputs over `bottom`.

    The denominator grows by just what each level needs. A value is brought up to date when it is
    used, and is dropped after its last use unless it is wanted.
    """

    def __init__(
        self, ring: Ring, graph: Graph, levels: list[Level], wanted: Collection[int] | None
    ) -> None:
        self._ring, self._graph, self._levels, self._wanted = ring, graph, levels, wanted
        self.denominator = ring.lift(1)
        self.numerators: list[Element] = [0] * graph.size
        self._over = [self.denominator] * graph.size
        self._inputs: list[tuple[int, ...]] = []
        self._last: dict[int, int] = {}  # the last level that uses each node from outside its part
        self._moves = 0
        first, targets = graph.row_starts, graph.targets
        for depth, (singles, parts) in enumerate(levels):
            rows = [targets[first[i] : first[i + 1]] for i in itertools.chain(singles, *parts)]
            self._moves += sum(map(len, rows))
            self._inputs.append(tuple(set().union(*rows).difference(*parts, singles)))
            self._last.update(dict.fromkeys(self._inputs[-1], depth))

    def is_needed(self, node: int) -> bool:
        """Tell whether a node's value is wanted, or is used outside its part."""
        return self._wanted is None or node in self._last or node in self._wanted

    def __iter__(self) -> Iterator[Level]:
        tops, last, wanted = self.numerators, self._last, self._wanted
        for depth, level in enumerate(progress(self._levels, "solving", len(self._levels))):
            self._update(inputs := self._inputs[depth])
            yield level
            for node in inputs if wanted is not None else ():
                if last[node] == depth and node not in wanted:  # type: ignore[operator]
                    tops[node] = 0
            if depth % 64 == 0 or len(inputs) > 64:
                self._check(depth, len(inputs) + len(level[0]))

    def _check(self, depth: int, live: int) -> None:
        """Refuse early, taking the denominator to grow on as it has so far."""
        digits = self._ring.bits(self.denominator) * 3 // 10
        if depth >= 2000:
            digits = digits * len(self._levels) // depth
        kept = self._graph.size if self._wanted is None else len(self._wanted)
        advice = limits.USE_CERTIFIED if self._ring is INTEGERS else limits.FEWER_STATES
        limits.FRACTION.check(digits, _SUBJECT, advice)
        limits.MEMORY.check(digits * (live + kept), _SUBJECT, advice)
        limits.STEPS.check(limits.steps(self._moves, digits // 2), _SUBJECT, advice)

    def _update(self, nodes: Iterable[int]) -> None:
        tops, over, bottom = self.numerators, self._over, self.denominator
        stretches: dict[int, tuple[Element, Element]] = {}  # the old one stays, to keep its id
        for node in nodes:
            if (old := over[node]) is not bottom and tops[node]:
                if id(old) not in stretches:
                    stretches[id(old)] = bottom // old, old
                tops[node], over[node] = tops[node] * stretches[id(old)][0], bottom

    def settle(self, nodes: Sequence[int], tops: list[Element], pivots: Sequence[Element]) -> None:
        """Record a level, in which each value is top / (pivot * bottom)."""
        ring = self._ring
        factor = ring.lcm(*(set(pivots) if ring is INTEGERS else pivots))
        if factor != 1:
            tops = [
                x if p == factor else x * (factor // p) for x, p in zip(tops, pivots, strict=True)
            ]
            if (common := ring.gcd(factor, *tops)) != 1:
                tops, factor = [top // common for top in tops], factor // common
            if factor != 1:
                self.denominator = self.denominator * factor
        values, over, bottom = self.numerators, self._over, self.denominator
        for node, top in zip(nodes, tops, strict=True):
            values[node], over[node] = top, bottom

    def finished(self) -> Answer:
        """Return the values, with the wanted ones over the last denominator."""
        self._update(range(len(self.numerators)) if self._wanted is None else self._wanted)
        return self.numerators, self.denominator


def by_levels(
    system: System,
    structure: Condensation,
    right: Sequence[Element],
    wanted: Collection[int] | None,
    solve_part: Callable[[Sequence[int], list[Element], list[int]], Answer],
    forward: bool,
) -> Answer:
    """Return the solution. Only the nodes between the wanted ones and `right` are worked on."""
    sources = nodes_in(bytes(map(bool, right)))
    solved = system.transposed if forward else system
    nodes = bytes([1]) * system.size
    if 2 * len(sources) < system.size:
        nodes = bytes(system.graph.reach(sources) if forward else system.graph.leading_to(sources))
    if wanted is not None:
        nodes = intersection(nodes, solved.graph.reach(wanted))
    levels = structure.levels(nodes)[:: -1 if forward else 1]
    graph, twins = solved.graph, None
    is_wide = graph.is_large and sum(nodes) > TUNING.lumped_width * len(levels)
    if system.ring is INTEGERS and is_wide:
        from exactdice.linalg.lumping import lumped

        graph, levels, twins = lumped(solved, levels, right)
    kept = wanted if wanted is None else {twins[node] if twins else node for node in wanted}
    sweep = Sweep(system.ring, graph, levels, kept)
    first, targets, weight_ids, all_pivots = (
        graph.row_starts,
        graph.targets,
        solved.weight_ids,
        solved.pivots,
    )
    weight, value = solved.weights.__getitem__, sweep.numerators.__getitem__

    def inflows(part: Iterable[int], bottom: Element) -> list[Element]:
        return [
            sum(
                map(mul, map(weight, weight_ids[low:high]), map(value, targets[low:high])),
                right[i] and right[i] * bottom,
            )
            for i in part
            for low, high in [(first[i], first[i + 1])]
        ]

    for singles, parts in sweep:
        found, tops = list(singles), inflows(singles, sweep.denominator)
        pivots = list(map(all_pivots.__getitem__, singles))
        for part in parts:
            places = [place for place, node in enumerate(part) if sweep.is_needed(node)]
            values, bottom = solve_part(part, inflows(part, sweep.denominator), places)
            found += map(part.__getitem__, places)
            tops += values
            pivots += [bottom] * len(places)
        sweep.settle(found, tops, pivots)
    tops, bottom = sweep.finished()
    if wanted is None:
        return (list(map(tops.__getitem__, twins)) if twins else tops), bottom
    chosen = [0] * system.size
    for node in wanted:
        chosen[node] = tops[twins[node] if twins else node]
    return chosen, bottom
