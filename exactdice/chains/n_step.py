"""The n-step law v P^n: where a play is after n rolls.

For a small n, or a large chain, the play is followed roll by roll. Else the exact answer comes from
the minimal polynomial m of P: if x^n = r(x) modulo m, then v P^n = v r(P), which combines the first
few rolls. Balls come from repeated squaring of P.

Exact answers are for a chain without a condition. With one, whose chance from node j is h[j], the
ball of node j is multiplied by h[j] / (v h). So it needs no fractions for Doob's h-transform.
"""

from typing import Any, NamedTuple, cast

from flint import arb, arb_mat, fmpz_mat, fmpz_poly
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import to_ball
from exactdice.arith.lazy import lazy
from exactdice.arith.precision import cached_precision, precision
from exactdice.arith.recurrence import power_of_x
from exactdice.arith.rings import INTEGERS, Element
from exactdice.arith.sums import power
from exactdice.chains.chain import Chain, Scalar
from exactdice.chains.fundamental import FIRST_BITS
from exactdice.chains.length import bits_of_multiple, has_short_fractions
from exactdice.chains.paths import PathsToEnds
from exactdice.chains.step_exact import FEWER_ROLLS, ExactMasses, ExactStepper, TransitionRows
from exactdice.chains.transforms import h_transform
from exactdice.linalg import AnyVector, as_integer, nodes_in
from exactdice.reals import Real, computed
from exactdice.storing import Stored, stored_as
from exactdice.tuning import TUNING

_SUBJECT = "the chances after so many rolls"


def _horizon(chain: Chain, n: int) -> int:
    """Return n, or the roll by which every play has ended."""
    if chain.recurrent_classes:
        return n
    last = PathsToEnds(chain).longest
    if last is None:
        return n
    return min(n, last)


class _DenseChain(NamedTuple):
    """The nodes that are reached, their start weights, and P = matrix / denominator on them."""

    nodes: list[int]
    start: list[int]
    matrix: fmpz_mat
    denominator: int


def _dense(chain: Chain) -> _DenseChain:
    nodes = nodes_in(chain.reached)
    places = {node: place for place, node in enumerate(nodes)}
    rows = TransitionRows(INTEGERS, chain.model.row)
    moves = [rows[node] for node in nodes]
    denominator = int(as_integer(INTEGERS.lcm(*rows.totals.values())))
    matrix = fmpz_mat(len(nodes), len(nodes))
    for node, row in zip(nodes, moves, strict=True):
        factor = denominator // rows.totals[node]
        for target, weight in row:
            matrix[places[node], places[target]] = int(as_integer(weight * factor))
    start = [int(as_integer(chain.start_weights.get(node, 0))) for node in nodes]
    return _DenseChain(nodes, start, matrix, denominator)


def after(chain: Chain, n: int) -> ExactMasses:
    """Return the weight of each node after n rolls."""
    n = _horizon(chain, n)
    size = sum(chain.reached)
    advice = FEWER_ROLLS
    if chain.ring is INTEGERS:
        if size <= TUNING.squared_exact_nodes and n > 4 * size:
            return _by_minimal_polynomial(chain, n)
        advice = limits.USE_CERTIFIED
    stepper = ExactStepper(TransitionRows(chain.ring, chain.model.row), chain.start_weights)
    stepper.advance(n, advice)
    return stepper.masses


def _by_minimal_polynomial(chain: Chain, n: int) -> ExactMasses:
    nodes, start, matrix, denominator = _dense(chain)
    digits = limits.check_fraction(denominator, n)
    limits.POLYNOMIAL.check(digits * len(nodes), _SUBJECT, limits.USE_CERTIFIED)
    with precision(4 * digits):
        coefficients = power_of_x(n, fmpz_poly(matrix.minpoly())).coeffs()
    first_rolls = [fmpz_mat([start])]
    while len(first_rolls) < len(coefficients):
        first_rolls.append(first_rolls[-1] * matrix)
    masses = fmpz_mat([coefficients]) * fmpz_mat([row.entries() for row in first_rolls])
    return {node: int(mass) for node, mass in zip(nodes, masses.entries(), strict=True) if mass}


def _balls_by_stepping(chain: Chain, n: int, bits: int) -> dict[int, arb]:
    from exactdice.chains.step_matrix import StepMatrix
    from exactdice.chains.step_rounded import RoundedStepper

    matrix = StepMatrix(chain, chain.reached, goals=())
    *balls, _ = RoundedStepper(matrix).masses(n, bits)
    return dict(zip(matrix.nodes.tolist(), balls, strict=True))


def _balls_by_squaring(chain: Chain, n: int, bits: int) -> dict[int, arb]:
    bits += 2 * n.bit_length()
    nodes = nodes_in(chain.reached)
    limits.ARRAY_STEPS.check(len(nodes) ** 3 * n.bit_length() * bits // 4, _SUBJECT, FEWER_ROLLS)
    places = {node: place for place, node in enumerate(nodes)}
    rows = TransitionRows(INTEGERS, chain.model.row, places.__contains__)
    start = [int(as_integer(chain.start_weights.get(node, 0))) for node in nodes]
    start_total = to_ball(as_integer(sum(chain.start_weights.values())))
    with precision(bits):
        matrix = arb_mat(len(nodes), len(nodes))
        for node, place in places.items():
            moves = rows[node]
            total = to_ball(as_integer(rows.totals[node]))
            for target, weight in moves:
                matrix[place, places[target]] = to_ball(as_integer(weight)) / total
        masses = arb_mat([start])
        if n > 0:
            masses *= power(arb_mat.__mul__, matrix, n)
        return dict(zip(nodes, (masses / start_total).entries(), strict=True))


def chance_of_condition(chain: Chain, node: int, bits: int) -> Scalar:
    """Return h[node]."""
    return chain.entry_sum(cast(AnyVector, chain.condition_chances(bits)), [node], bits)


@stored_as("occupancy")
class _Occupancy(Stored):
    """The chances after n rolls, for the Reals of all nodes to share."""

    def __init__(self, chain: Chain, n: int) -> None:
        self._chain = chain
        self._n = n
        self._known: dict[int, dict[int, arb]] = {}

    def _recipe(self) -> tuple[Any, ...]:
        return _Occupancy, self._chain, self._n

    def _balls(self, bits: int) -> dict[int, arb]:
        bits = cached_precision(bits, least=FIRST_BITS)
        if bits not in self._known:
            if self._is_stepped():
                self._known[bits] = _balls_by_stepping(self._chain, self._n, bits)
            else:
                self._known[bits] = _balls_by_squaring(self._chain, self._n, bits)
        return self._known[bits]

    def _is_stepped(self) -> bool:
        """Tell whether following the play is shorter than squaring its matrix."""
        n = self._n
        size = sum(self._chain.reached)
        if size > TUNING.squared_exact_nodes:
            return size * size * n.bit_length() > n * 20
        graph = self._chain.model.graph
        return graph.is_large and size**3 * n.bit_length() > n * len(graph.targets) * 20

    @stored_as("ball of an occupancy")
    def ball(self, node: int, bits: int) -> arb:
        """Return a ball around the chance of one node."""
        chain = self._chain
        with precision(max(FIRST_BITS, 2 * bits)):
            ball = self._balls(bits)[node]
        if chain.condition is None:
            return ball
        condition = chain.ball(Chain.chance, chain.condition, bits=bits)
        return ball * chain.ball(chance_of_condition, node, bits=bits) / condition

    @lazy
    def _weights(self) -> tuple[ExactMasses, Element]:
        chain = self._chain
        if chain.condition is not None:
            model, start, _ = h_transform(chain)
            chain = Chain(model, start)
        masses = after(chain, self._n)
        return masses, sum(masses.values())

    @stored_as("exact occupancy")
    def exact(self, node: int) -> mpq:
        """Return the chance of one node."""
        masses, total = self._weights
        return mpq(as_integer(masses[node]), as_integer(total))


def ball_of_playing(chain: Chain, n: int, bits: int) -> arb:
    """Return a ball around the chance of not having ended after n rolls, by squaring."""
    balls = _balls_by_squaring(chain, n, bits)
    for end in chain.ends:
        del balls[end]
    if chain.condition is None:
        return sum(balls.values(), arb(0))
    chance = arb(0)
    for node, ball in balls.items():
        chance += ball * chain.ball(chance_of_condition, node, bits=bits)
    return chance / chain.ball(Chain.chance, chain.condition, bits=bits)


def _support(chain: Chain, n: int) -> list[int]:
    """Return the nodes on which the play can be after n rolls.

    These sets soon repeat. As in Brent's cycle detection, each is compared with a mark that moves
    on ever more seldom. Whole cycles are then skipped.
    """
    graph = chain.model.graph
    front = frozenset(chain.start_weights)
    mark = front
    marked_at = 0
    roll = 0
    work = 0
    while roll < n:
        front = frozenset[int]().union(*(graph.row(node) or [node] for node in front))
        roll += 1
        work += 3 * len(front) + 5
        limits.STEPS.check(work, _SUBJECT, FEWER_ROLLS)
        if front == mark:
            n = roll + (n - roll) % (roll - marked_at)
        if roll >= marked_at + marked_at // 8 + 8:
            mark = front
            marked_at = roll
    return sorted(front)


def certified_after(chain: Chain, n: int) -> dict[int, Real]:
    """Return the chance of each node after n rolls, as Reals."""
    n = _horizon(chain, n)
    nodes = [node for node in _support(chain, n) if chain.reached[node]]
    if len(nodes) == 1:
        return {nodes[0]: Real(1)}
    occupancy = _Occupancy(chain, n)
    if _is_short(chain, n):
        return {node: Real(occupancy.exact(node)) for node in nodes}
    exact = _Occupancy.exact
    return {
        node: computed(_Occupancy.ball, occupancy, node, exact=exact, tie_bits=chain.tie_bits)
        for node in nodes
    }


def _is_short(chain: Chain, n: int) -> bool:
    """Tell whether the exact chances after n rolls are short, and quickly found."""
    model = chain.model
    if n * len(model.targets) > TUNING.written_after_moves:
        return False
    if chain.condition is not None and not has_short_fractions(model):
        return False
    if n == 0:
        return True
    rows = map(model.row, nodes_in(chain.reached))
    totals = [sum(as_integer(weight) for _, weight in row) or 1 for row in rows]
    return n * bits_of_multiple(totals) < TUNING.written_bits
