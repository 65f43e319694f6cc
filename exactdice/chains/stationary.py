"""The long-run share of the time at each node: the limit of the averages of v P^n.

A play ends, or enters a recurrent class. There it spends its time by the class's stationary law,
also if the class is periodic. So a node's share is the chance of reaching its class, times its
stationary chance.

The stationary law is in proportion to the mean visits in one cycle from a fixed node back to it
(the cycle formula; Norris, Markov Chains, theorem 1.7.5). Those visits are the flow of the chain
that is stopped at the fixed node.

Elimination would meet long numbers in a large class, even where symmetry makes the answer short. So
a short answer is first guessed from its digits, and checked. A long one may come from `laps`.
"""

from weakref import WeakKeyDictionary, proxy

from exactdice.arith.precision import cached_precision
from exactdice.arith.rings import INTEGERS, Element
from exactdice.chains.chain import Chain, Scalar, question
from exactdice.chains.fundamental import EXACT, FIRST_BITS
from exactdice.chains.model import Model
from exactdice.linalg import AnyVector, Solver, Vector, as_exact
from exactdice.tuning import TUNING


class CycleVisits:
    """The mean visits to the nodes of each recurrent class between two visits to its first node.

    They are multiplied by the total weight of that node.
    """

    def __init__(self, model: Model) -> None:
        free = {node for nodes in model.recurrent_classes for node in nodes[1:]}
        system, totals = model.system(node for node in range(model.graph.size) if node not in free)
        self._model: Model = proxy(model)  # it is the weak key under which this object is kept
        self._system = system
        self._solver = Solver(system)
        self._is_large = model.ring is INTEGERS and len(free) > TUNING.guessed_class_nodes
        self._totals = list(totals)
        first_moves: list[Element] = [0] * system.size
        for nodes in model.recurrent_classes:
            self._totals[nodes[0]] = 1  # what flows back into it is its total weight
            for target, weight in model.row(nodes[0]):
                first_moves[target] += weight
        self._first_moves = Vector(first_moves)
        self._known: dict[int, AnyVector] = {}

    def exact(self) -> Vector:
        """Return the visits."""
        if EXACT not in self._known:
            self._known[EXACT] = self._flow().scaled(self._totals)
        return as_exact(self._known[EXACT])

    def _flow(self) -> Vector:
        if not self._is_large:
            return self._solver.exact(self._first_moves, None, transposed=True)
        flow = self._short_flow() or _flow_by_laps(self._model)
        if flow is not None:
            return flow
        # With factors of the transpose itself, back substitution keeps to one denominator.
        return Solver(self._system.transposed).exact(self._first_moves, None, transposed=False)

    def _short_flow(self) -> Vector | None:
        from exactdice.linalg.reconstruction import Reconstruction

        condensation = self._system.graph.condensation
        if condensation.count == self._system.size:  # without cycles, one sweep is quicker
            return None
        guesser = Reconstruction(self._system, condensation)
        return guesser.solve_if_short(self._first_moves.numerators, transposed=True)

    def enclosed(self, bits: int) -> AnyVector:
        """Return the visits to about so many bits; exactly, if that is the better way."""
        bits = cached_precision(bits, least=FIRST_BITS)
        if bits not in self._known:
            flow = self._solver.balls.enclosed(self._first_moves, None, bits, transposed=True)
            if flow is None:
                self._known[bits] = self.exact()
            else:
                self._known[bits] = flow.scaled(self._totals)
        return self._known[bits]


def _flow_by_laps(model: Model) -> Vector | None:
    """Return the flow of a cycle, if there is one recurrent class and it is played in laps."""
    from exactdice.chains.laps import balanced_flow

    if len(model.recurrent_classes) > 1:
        return None
    [nodes] = model.recurrent_classes
    y = balanced_flow(model, nodes)
    if y is None:
        return None
    first = y[nodes[0]]
    numerators: list[Element] = [y.get(node, 0) for node in range(model.graph.size)]
    numerators[nodes[0]] = first * sum(weight for _, weight in model.row(nodes[0]))
    return Vector(numerators, first)


_CYCLE_VISITS: WeakKeyDictionary[Model, CycleVisits] = WeakKeyDictionary()


def _cycle_visits_of(model: Model) -> CycleVisits:
    if model not in _CYCLE_VISITS:
        _CYCLE_VISITS[model] = CycleVisits(model)
    return _CYCLE_VISITS[model]


def long_run(chain: Chain) -> dict[int, Element]:
    """Return the weight of each node on which the play spends a share of all time."""
    if not chain.recurrent_classes:
        end_weights, _ = chain.outcomes()
        return end_weights
    ring = chain.ring
    visits = _cycle_visits_of(chain.model).exact().numerators
    classes = chain.recurrent_classes + [[end] for end in chain.ends]
    if len(classes) == 1:
        return {node: visits[node] for node in classes[0]}
    arrivals = as_exact(chain.flow(EXACT, set[int]().union(*classes))).numerators
    # An end has no cycle. It counts as visited once.
    shares_of_a_visit = []
    for nodes in classes:
        arrived = sum(arrivals[node] for node in nodes)
        cycle_length = sum(visits[node] for node in nodes) or 1
        shares_of_a_visit.append(ring.quotient(arrived, ring.lift(cycle_length)))
    visit_weights, _ = ring.common(shares_of_a_visit)
    weights = {}
    for nodes, visit_weight in zip(classes, visit_weights, strict=True):
        for node in nodes:
            weights[node] = visit_weight * (visits[node] or 1)
    return weights


@question("lasting")
def cycle_visits(chain: Chain, class_index: int, node: int | None, bits: int) -> Scalar:
    """Return the visits in a cycle to one node of a recurrent class, or to all of them."""
    visits: AnyVector
    if bits == EXACT:
        visits = _cycle_visits_of(chain.model).exact()
    else:
        visits = _cycle_visits_of(chain.model).enclosed(bits)
    if node is None:
        return chain.entry_sum(visits, chain.recurrent_classes[class_index], bits)
    return chain.entry_sum(visits, [node], bits)
