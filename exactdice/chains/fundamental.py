"""The fundamental matrix of an absorbing Markov chain, as a solver that remembers its solutions.

With Q the transition matrix among the transient nodes, the fundamental matrix is N = (I - Q)^-1.
N[i, j] is the mean number of visits to j from i (Kemeny and Snell, Finite Markov Chains, ch. 3).
N is never written down. A question is a product v N b with the start v, which takes one sparse
system from either side:

    values:  N b,  the mean sum of b over the nodes that a play from each node visits
    flow:    v N,  the mean visits to each node

Ends and recurrent classes have no moves in the system, so a play is counted there once, when it
arrives. To keep the numbers whole, the system is A = D (I - Q), where D is the diagonal matrix of
the nodes' total weights, and is 1 where a play rests. So the code's vectors are scaled:

    A x = right  gives  x = N (D^-1 right),  and the right side for b is D b
    y A = v      gives  y = (v N) D^-1,      and the mean visits are y D
"""

from collections.abc import Callable, Collection, Hashable, Sequence
from typing import Final, NamedTuple

from exactdice.arith.lazy import lazy
from exactdice.arith.precision import cached_precision
from exactdice.arith.rings import Element
from exactdice.chains.model import Model
from exactdice.linalg import AnyVector, BallVector, Solver

EXACT: Final = 0  # in place of a number of bits, it asks for the exact answer
FIRST_BITS = 192  # enough for the usual 20 digits, so that they take one refinement


class NeedsExact(ArithmeticError):
    """Floats failed half way through a certified answer."""


class RightSide(NamedTuple):
    """A right side that is made only if no solution is known under its key."""

    key: Hashable
    make: Callable[[], AnyVector]


class _KnownSolution(NamedTuple):
    vector: AnyVector
    bits: int
    entries: Collection[int] | None  # those that were worked out; None for all

    def serves(self, wanted: Collection[int] | None, bits: int) -> bool:
        """Tell whether it has the wanted entries, to the wanted precision."""
        if self.bits != EXACT and (bits == EXACT or bits > self.bits):
            return False
        if self.entries is None or self.entries is wanted:
            return True
        return wanted is not None and set(wanted) <= set(self.entries)


class FundamentalMatrix:
    """What all starts and conditions of one model share: its system, and what is solved."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.is_shared = False  # several starts are asked about, so whole vectors are kept
        self._known: dict[Hashable, _KnownSolution] = {}

    @lazy
    def _solver_and_totals(self) -> tuple[Solver, Sequence[Element]]:
        model = self.model
        system, totals = model.system(node for nodes in model.recurrent_classes for node in nodes)
        return Solver(system, model.graph.condensation), totals

    @property
    def totals(self) -> Sequence[Element]:
        """The total weight of each node; 0 at ends and in recurrent classes."""
        _, totals = self._solver_and_totals
        return totals

    def solve(
        self,
        right: RightSide,
        wanted: Collection[int] | None,
        bits: int,
        *,
        transposed: bool = False,
    ) -> AnyVector:
        """Return the values for a right side, or if transposed its flow. None wants all entries."""
        known = self._known.get(right.key)
        if known is None or not known.serves(wanted, bits):
            known = self._new_solution(right.make(), wanted, bits, transposed)
            self._known[right.key] = known
        return known.vector

    def _new_solution(
        self, right: AnyVector, wanted: Collection[int] | None, bits: int, transposed: bool
    ) -> _KnownSolution:
        solver, _ = self._solver_and_totals
        if bits != EXACT:
            bits = cached_precision(bits, least=FIRST_BITS)
            enclosure = solver.balls.enclosed(right, wanted, bits, transposed=transposed)
            if enclosure is not None:
                return _KnownSolution(enclosure, bits, wanted)
        if isinstance(right, BallVector) or right.radius:
            raise NeedsExact
        return _KnownSolution(solver.exact(right, wanted, transposed=transposed), EXACT, wanted)
