"""The long-run share of the time: each trap's stationary law, times the chance of reaching it."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from exactdice.arith.rings import Element
from exactdice.arith.types import Exact
from exactdice.chains.chain import EXACT, Chain, FundamentalMatrix, question
from exactdice.chains.model import Model
from exactdice.linalg import Solver, Vector


class Returns:
    """The mean visits to the nodes of each trap between two visits to its first node.

    They are in proportion to the stationary law, and exist for periodic traps too.
    """

    def __init__(self, model: Model, traps: Sequence[list[int]]) -> None:
        inside = {node for part in traps for node in part[1:]}
        system, totals = model.system(i for i in range(model.graph.size) if i not in inside)
        self._solver, self._totals = Solver(system), list(totals)
        self._sources: list[Element] = [0] * system.size
        self._known: dict[int, Vector] = {}
        for part in traps:
            self._totals[part[0]] = 1  # what flows back into it is its total weight
            for target, weight in model.row(part[0]):
                self._sources[target] += weight

    def visits(self, bits: int) -> Vector:
        """Return the visits, times the total weight of the first node."""
        bits = bits and max(192, 1 << (bits - 1).bit_length())
        if bits not in self._known:
            right = Vector(self._sources)
            found = self._solver.enclosed(right, None, bits, forward=True) if bits else None
            tops, bottom, radius = found or self._solver.exact(right, None, forward=True)
            tops = [top * total for top, total in zip(tops, self._totals, strict=True)]
            self._known[bits] = Vector(tops, bottom, radius and radius * max(self._totals))
        return self._known[bits]


_RETURNS: WeakKeyDictionary[FundamentalMatrix, Returns] = WeakKeyDictionary()


def _returns(chain: Chain) -> Returns:
    if chain.fundamental not in _RETURNS:
        _RETURNS[chain.fundamental] = Returns(chain.model, chain.fundamental.recurrent_classes)
    return _RETURNS[chain.fundamental]


def long_run(chain: Chain) -> dict[int, Element]:
    """Return the weight of each node on which the play spends a share of all time."""
    if not chain.recurrent_classes:
        return chain.outcomes()[0]
    ring, visits = chain.ring, _returns(chain).visits(EXACT).numerators
    parts = [*chain.recurrent_classes, *([end] for end in chain.ends)]
    if len(parts) == 1:
        return {node: visits[node] for node in parts[0]}
    arrivals = chain.flow(0, {node for part in parts for node in part}).numerators
    shares = [
        ring.quotient(sum(arrivals[i] for i in part), ring.lift(sum(visits[i] for i in part) or 1))
        for part in parts
    ]
    weights = zip(parts, ring.common(shares)[0], strict=True)
    return {node: weight * (visits[node] or 1) for part, weight in weights for node in part}


@question("lasting")
def cycle_visits(chain: Chain, trap: int, node: int | None, bits: int) -> Exact:
    """Return the visits to one node of a trap, or to all of them."""
    nodes = chain.recurrent_classes[trap] if node is None else [node]
    visits = _returns(chain).visits(bits)
    own = visits._replace(numerators=[visits.numerators[i] for i in nodes])
    return own.dot(Vector([1] * len(nodes)), chain.ring, as_ball=bits > 0)
