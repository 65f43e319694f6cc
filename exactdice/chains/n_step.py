"""Where a play is after n rolls. The chain has no condition."""

from typing import Any

from flint import arb, arb_mat, fmpz_mat, fmpz_poly
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.lazy import lazy
from exactdice.arith.precision import precision
from exactdice.arith.recurrence import power_of_x
from exactdice.arith.rings import INTEGERS, Element
from exactdice.arith.sums import power
from exactdice.chains.chain import Chain
from exactdice.chains.duration import ChainLaw
from exactdice.chains.step_exact import FEWER_ROLLS, ExactStepper, Masses, TransitionRows
from exactdice.linalg import nodes_in
from exactdice.reals import Real, computed
from exactdice.storing import Stored, stored_as
from exactdice.tuning import TUNING

_SUBJECT = "the chances after so many rolls"


def _horizon(chain: Chain, n: int) -> int:
    """Return n, or the roll by which every play has ended."""
    last = None if chain.recurrent_classes else ChainLaw(chain).last()
    return n if last is None else min(n, last)


def _matrix(chain: Chain) -> tuple[list[int], fmpz_mat, int]:
    """Return the nodes that are reached, their chances times a whole number, and that."""
    nodes, rows = nodes_in(chain.reached), TransitionRows(INTEGERS, chain.model.row)
    places, moves = {node: place for place, node in enumerate(nodes)}, [rows[i] for i in nodes]
    ratio, matrix = int(INTEGERS.lcm(*rows.totals.values())), fmpz_mat(len(nodes), len(nodes))
    for node, row in zip(nodes, moves, strict=True):
        for target, weight in row:
            matrix[places[node], places[target]] = weight * ratio // rows.totals[node]
    return nodes, matrix, ratio


def after(chain: Chain, n: int) -> Masses:
    """Return the weight of each node after n rolls.

    Far out, x**n modulo the minimal polynomial says how to combine the first few rolls.
    """
    n, size = _horizon(chain, n), sum(chain.reached)
    if chain.ring is not INTEGERS or size > TUNING.squared_exact_nodes or n <= 4 * size:
        follower = ExactStepper(TransitionRows(chain.ring, chain.model.row), chain.start_weights)
        follower.advance(n, limits.USE_CERTIFIED if chain.ring is INTEGERS else FEWER_ROLLS)
        return follower.masses
    nodes, matrix, ratio = _matrix(chain)
    digits = limits.check_fraction(ratio, n)
    limits.POLYNOMIAL.check(digits * size, _SUBJECT, limits.USE_CERTIFIED)
    rows = [fmpz_mat([[int(chain.start_weights.get(node, 0)) for node in nodes]])]
    with precision(4 * digits):
        factors = power_of_x(n, fmpz_poly(matrix.minpoly())).coeffs()
    while len(rows) < len(factors):
        rows.append(rows[-1] * matrix)
    masses = fmpz_mat([factors]) * fmpz_mat([row.entries() for row in rows])
    return {node: int(mass) for node, mass in zip(nodes, masses.entries(), strict=True) if mass}


@stored_as("occupancy")
class _Occupancy(Stored):
    """The chances after n rolls, as balls."""

    def __init__(self, chain: Chain, n: int) -> None:
        self._chain, self._n = chain, n
        self._known: dict[int, dict[int, arb]] = {}

    def _recipe(self) -> tuple[Any, ...]:
        return _Occupancy, self._chain, self._n

    def balls(self, bits: int) -> dict[int, arb]:
        """Return the balls. After squaring, one that is exactly 0 shows a node out of reach."""
        chain, n, bits = self._chain, self._n, max(192, 1 << (bits - 1).bit_length())
        if bits in self._known:
            return self._known[bits]
        size = sum(chain.reached)
        if size > TUNING.squared_exact_nodes and size * size * n.bit_length() > n * 20:
            from exactdice.chains.step_rounded import RoundedStepper

            rolling = RoundedStepper(chain, chain.reached, ())
            found = dict(zip(rolling.nodes.tolist(), rolling.masses(n, bits), strict=False))
        else:
            work = size**3 * n.bit_length() * (bits + 2 * n.bit_length()) // 4
            limits.ARRAY_STEPS.check(work, _SUBJECT, FEWER_ROLLS)
            nodes, matrix, ratio = _matrix(chain)
            with precision(bits + 2 * n.bit_length()):
                start = arb_mat([[int(chain.start_weights.get(node, 0)) for node in nodes]])
                far = start * power(arb_mat.__mul__, arb_mat(matrix) / ratio, n)
                found = dict(
                    zip(
                        nodes, (far / int(sum(chain.start_weights.values()))).entries(), strict=True
                    )
                )
        return self._known.setdefault(bits, found)

    @stored_as("ball of an occupancy")
    def ball(self, node: int, bits: int) -> arb:
        """Return the ball of one node."""
        with precision(max(192, 2 * bits)):
            return self.balls(bits)[node]

    @lazy
    def _weights(self) -> tuple[Masses, Element]:
        masses = after(self._chain, self._n)
        return masses, sum(masses.values())

    @stored_as("exact occupancy")
    def exact(self, node: int) -> mpq:
        """Return the chance of one node."""
        return mpq(self._weights[0][node], self._weights[1])


def _support(chain: Chain, n: int) -> list[int]:
    """Return the nodes on which the play can be after n rolls. These sets soon repeat."""
    graph, front = chain.model.graph, frozenset(chain.start_weights)
    mark, marked_at, roll, work = front, 0, 0, 0
    while roll < n:
        front = frozenset().union(*(graph.row(node) or (node,) for node in front))
        roll, work = roll + 1, work + 3 * len(front) + 5
        limits.STEPS.check(work, _SUBJECT, FEWER_ROLLS)
        if front == mark:
            n = roll + (n - roll) % (roll - marked_at)
        if roll >= marked_at + marked_at // 8 + 8:
            mark, marked_at = front, roll
    return sorted(front)


def certified_after(chain: Chain, n: int) -> dict[int, Real]:
    """Return the chance of each node after n rolls, as Reals."""
    n = _horizon(chain, n)
    occupancy, nodes = _Occupancy(chain, n), _support(chain, n)
    if len(nodes) == 1:
        return {nodes[0]: Real(1)}
    if n * len(chain.model.targets) <= TUNING.written_after_moves:
        return {node: Real(occupancy.exact(node)) for node in nodes}
    return {
        node: computed(_Occupancy.ball, occupancy, node, exact=_Occupancy.exact) for node in nodes
    }
