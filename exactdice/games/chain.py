"""An absorbing Markov chain with whole weights: its structure, and the flows through it."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from exactdice.arith.convert import Exact
from exactdice.arith.graph import components
from exactdice.arith.lazy import Forgetful, lazy
from exactdice.arith.linear import Row, solve
from exactdice.arith.rings import INTEGERS, Element, Polynomials, Ring, Value


@dataclass(eq=False, repr=False)
class Chain(Forgetful):
    """Node i moves to node j with chance weights[i][j] / sums[i].

    The play starts at node i in proportion to start[i]. The nodes in `ends` have no moves, and
    stand for outcomes. Nothing here refers to the user's states or functions, so it pickles.
    """

    weights: Sequence[dict[int, Exact]]
    sums: Sequence[Exact]
    start: Sequence[Exact]
    ends: dict[int, Hashable]

    @lazy
    def ring(self) -> Ring:
        """The integers, or the polynomials if a weight has symbols."""
        if {*map(type, self.sums), *map(type, self.start)} == {int}:
            return INTEGERS
        return Polynomials({*self.start, *(w for row in self.weights for w in row.values())})

    @lazy
    def rows(self) -> Sequence[Row]:
        """The weights, in the ring."""
        if self.ring is INTEGERS:
            return self.weights
        return [{j: self.ring.lift(w) for j, w in row.items()} for row in self.weights]

    @lazy
    def totals(self) -> Sequence[Element]:
        """The sums, in the ring."""
        return self.sums if self.ring is INTEGERS else list(map(self.ring.lift, self.sums))

    @lazy
    def parts(self) -> list[list[int]]:
        """The strongly connected parts that the play is sure to leave, in the order of the flow."""
        return [part for part in components(self.weights) if self._is_left(part)]

    def _is_left(self, part: list[int]) -> bool:
        if len(part) == 1:
            row = self.weights[part[0]]
            return len(row) > (part[0] in row)
        inside = set(part)
        return not all(inside.issuperset(self.weights[i]) for i in part)

    @lazy
    def passing(self) -> list[int]:
        """The nodes of `parts`."""
        return [node for part in self.parts for node in part]

    @lazy
    def traps(self) -> set[int]:
        """The nodes of the parts that are never left, and in which the play goes on for ever."""
        return set(range(len(self.weights))).difference(self.passing, self.ends)

    @lazy
    def _flows(self) -> dict[int, list[Value]]:
        return {}

    def flow(self, power: int) -> list[Value]:
        """Return v N**power, for the start v and the fundamental matrix N = (E - M)**-1.

        The entry of a passing node is over its total, so that it is what each unit of weight
        carries. The entry of an end or a trap is what arrives there.
        """
        if power not in self._flows:
            if power == 1:
                ring, scale = self.ring, self.ring.lift(sum(self.start))
                sources = {i: ring.quotient(ring.lift(w), scale) for i, w in enumerate(self.start)}
            else:
                before = self.flow(power - 1)
                sources = {i: before[i] * self.totals[i] for i in self.passing}
            self._flows[power] = solve(self.ring, self.totals, self.rows, sources, self.parts)
        return self._flows[power]

    def add(self, values: Iterable[Value]) -> Exact:
        """Return the exact sum of values of the solver."""
        return self.ring.exact(sum(values, self.ring.quotient(0, 1)))

    def arrivals(self, nodes: Collection[int], power: int = 1) -> Exact:
        """Return what reaches these ends or traps; for power 1, that is their chance."""
        return self.add(self.flow(power)[i] for i in nodes)

    def visits(self, power: int) -> Exact:
        """Return the sum of v N**power over the passing nodes; for power 1, the mean duration."""
        flow, totals = self.flow(power), self.totals
        return self.add(flow[i] * totals[i] for i in self.passing)

    def prospects(self, goals: Collection[int]) -> list[Value]:
        """Return the chance of reaching one of these ends, from each node."""
        ring = self.ring
        columns: list[Row] = [{} for _ in self.rows]
        for i in self.passing:
            for j, weight in self.rows[i].items():
                columns[j][i] = weight
        sources = dict.fromkeys(goals, ring.quotient(1, 1))
        return solve(ring, self.totals, columns, sources, [[i] for i in goals] + self.parts[::-1])

    def leading_to(self, goals: Collection[int]) -> Iterator[list[int]]:
        """Yield the parts from which one of these nodes can be reached, against the flow."""
        useful = set(goals)
        for part in reversed(self.parts):
            if any(not useful.isdisjoint(self.weights[i]) for i in part):
                useful.update(part)
                yield part
