"""What the graph of a chain says about its duration, before any chance is worked out.

The fewest and the most rolls are the shortest and the longest path to an end. The period is the gcd
of the differences between the lengths of such paths. The components bound the degree of the
transition matrix's minimal polynomial.
"""

import math

from gmpy2 import mpq

from exactdice.arith.lazy import lazy
from exactdice.arith.rings import INTEGERS
from exactdice.arith.types import Integer
from exactdice.chains.chain import Chain
from exactdice.chains.length import bits_of_multiple
from exactdice.linalg import Level, Mask, as_integer, as_integers, intersection, nodes_in


class PathsToEnds:
    """The paths from the start of a chain to its ends."""

    def __init__(self, chain: Chain) -> None:
        self._chain = chain
        self._graph = chain.model.graph

    @lazy
    def nodes(self) -> Mask:
        """The nodes on these paths."""
        chain = self._chain
        if not chain.recurrent_classes:
            return chain.reached
        return intersection(chain.reached, self._graph.leading_to(chain.ends))

    @lazy
    def _levels(self) -> list[Level]:
        return self._graph.condensation.levels(self.nodes)

    @lazy
    def shortest(self) -> int:
        """The fewest rolls in which an end can be reached, by breadth-first search."""
        ends = set(self._chain.ends)
        front = set(self._chain.start_weights)
        seen = set(front)
        rolls = 0
        while front and front.isdisjoint(ends):
            front = set[int]().union(*map(self._graph.row, front)) - seen
            seen |= front
            rolls += 1
        return rolls

    @lazy
    def longest(self) -> int | None:
        """The most rolls in which an end can be reached; None if a path has a cycle."""
        is_on_path = self.nodes
        rolls: dict[int, int] = {}
        for singles, components in self._levels:
            if components:
                return None
            for node in singles:
                targets = self._graph.row(node)
                if node in targets:
                    return None
                onward = [rolls[target] for target in targets if is_on_path[target]]
                rolls[node] = 1 + max(onward, default=-1)
        return max((rolls.get(node, 0) for node in self._chain.start_weights), default=0)

    @lazy
    def period(self) -> int:
        """A number that divides the difference of any two durations, or 0 if there is just one."""
        is_on_path = self.nodes
        depths = {node: 0 for node in self._chain.start_weights if is_on_path[node]}
        queue = list(depths)
        period = 0
        for node in queue:
            for target in filter(is_on_path.__getitem__, self._graph.row(node)):
                if target not in depths:
                    depths[target] = depths[node] + 1
                    queue.append(target)
                period = math.gcd(period, depths[node] + 1 - depths[target])
                if period == 1:
                    return 1
        return math.gcd(period, *(depths[end] - self.shortest for end in self._chain.ends))

    def may_have_length(self, n: int) -> bool:
        """Tell False only if no path has n rolls."""
        return math.gcd(n - self.shortest, self.period) == self.period

    @lazy
    def recurrence_order(self) -> int:
        """A bound on the order of the tail's recurrence, in a chain without symbols.

        The matrix is block triangular by level, and block diagonal within one. So its minimal
        polynomial divides the product, over the levels, of one characteristic polynomial for each
        kind of component. Single nodes with the same chance of staying are one kind. One more is
        for the constant that the tail tends to.
        """
        order = 1
        for singles, components in self._levels:
            loops = [node for node in singles if node in self._graph.row(node)]
            order += 1 + len(set(map(self._chance_of_staying, loops)))
            order += sum(map(len, components))
        return order

    def _chance_of_staying(self, node: int) -> mpq:
        moves = self._chain.model.row(node)
        staying = sum(as_integers([weight for target, weight in moves if target == node]))
        return mpq(staying, as_integer(self._chain.fundamental.totals[node]))

    @lazy
    def _totals(self) -> set[Integer]:
        """The total weights of the nodes that roll, in a chain without symbols."""
        totals = as_integers(self._chain.fundamental.totals)
        return set(map(totals.__getitem__, nodes_in(self.nodes))) - {0}

    @lazy
    def roll_denominator(self) -> int:
        """A common denominator of the chances of one roll."""
        return int(as_integer(INTEGERS.lcm(*self._totals)))

    @lazy
    def roll_bits(self) -> int:
        """About the length of that, which is found without it if it is long."""
        return math.ceil(bits_of_multiple(self._totals))

    @lazy
    def weight_bits(self) -> int:
        """The length of the longest total weight."""
        return max(self._totals, default=1).bit_length()
