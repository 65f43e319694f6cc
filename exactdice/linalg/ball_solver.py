"""Enclose the solution of a system without its fractions: the choice among three methods.

| Method | For | Its error |
|---|---|---|
| `refinement` | Short weights | One bound for all entries |
| `truncated` | Long weights, in a large system | One bound, in the scale of each row |
| `gth` | Long weights otherwise; systems on which floats fail | Relative to each entry |

The first two give no digit of an entry that lies below their bound. So where many bits are asked
for and still leave such an entry, the last is tried too.
"""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Protocol

from exactdice import limits
from exactdice.arith.lazy import lazy
from exactdice.arith.precision import precision
from exactdice.linalg.ball_vector import BALL_GUARD, AnyVector, BallVector, balls_of
from exactdice.linalg.graph import Condensation
from exactdice.linalg.gth import GthFactors, TooDense
from exactdice.linalg.system import System, Vector, as_integers
from exactdice.tuning import TUNING

if TYPE_CHECKING:
    from exactdice.linalg.truncated import TruncatedSystem

_STEPS_OF_A_MOVE = 100  # that elimination may take for each move, where it is not the only way


class Refine(Protocol):
    """Encloses a solution by `refinement`; None if floats fail."""

    def __call__(
        self, right: Vector, wanted: Collection[int] | None, bits: int, *, transposed: bool
    ) -> Vector | None: ...


class BallSolver:
    """Encloses solutions of a system without symbols or negative weights, or of its transpose."""

    def __init__(self, system: System, condensation: Condensation, refine: Refine) -> None:
        if min(as_integers(system.weights), default=0) < 0:
            raise AssertionError("the error bounds need weights that are not negative")
        self._system = system
        self._condensation = condensation
        self._refine = refine
        # Each is kept for the last precision only.
        self._factors: dict[int, GthFactors] = {}
        self._truncated: dict[int, TruncatedSystem] = {}
        self._too_few_steps = -1  # with so many, elimination has failed

    @lazy
    def _has_long_weights(self) -> bool:
        return max(as_integers(self._system.pivots)).bit_length() > TUNING.long_weight_bits

    @lazy
    def _components(self) -> list[list[int]]:
        """The nodes of each component, after those that it leads to."""
        components: list[list[int]] = [[] for _ in range(self._condensation.count)]
        for node, label in enumerate(self._condensation.labels):
            components[label].append(node)
        return components

    def enclosed(
        self, right: AnyVector, wanted: Collection[int] | None, bits: int, *, transposed: bool
    ) -> AnyVector | None:
        """Return the solution to about so many bits; None if the exact one is the better way."""
        with precision(bits + BALL_GUARD):
            found = self._by_floats(right, wanted, bits, transposed)
            if found is not None:
                if bits < TUNING.relative_bits:
                    return found
                if not self._hides_an_entry(found, right, wanted, transposed):
                    return found
            most_steps = TUNING.gth_steps + _STEPS_OF_A_MOVE * len(self._system.weight_ids)
            if found is None and self._has_long_weights:
                most_steps = limits.STEPS.most
            factors = self._factored(bits, most_steps)
            if factors is None:
                return found
            return factors.solve(balls_of(right), wanted, transposed=transposed)

    def _by_floats(
        self, right: AnyVector, wanted: Collection[int] | None, bits: int, transposed: bool
    ) -> AnyVector | None:
        """Return the solution by refinement; None if floats fail, or elimination is quicker."""
        if isinstance(right, Vector) and not self._has_long_weights:
            return self._refine(right, wanted, bits, transposed=transposed)
        if not self._system.graph.is_large or bits in self._factors:
            return None
        from exactdice.linalg.float_solvers import FloatsFail
        from exactdice.linalg.truncated import TruncatedSystem

        truncated = self._truncated.get(bits)
        if truncated is None:
            truncated = TruncatedSystem(self._system, self._condensation.labels, bits)
            self._truncated = {bits: truncated}
        try:
            return truncated.solve(balls_of(right), wanted, transposed=transposed)
        except FloatsFail:
            return None

    def _hides_an_entry(
        self, found: AnyVector, right: AnyVector, wanted: Collection[int] | None, transposed: bool
    ) -> bool:
        """Tell whether a wanted entry may be 0 by its enclosure, though not by the graph."""
        if wanted is None:
            wanted = range(self._system.size)
        hidden = [node for node in wanted if _may_be_zero(found, node)]
        if not hidden:
            return False
        sources = _not_zero(right)
        if transposed:
            is_fed = self._system.graph.reach(sources)
        else:
            is_fed = self._system.graph.leading_to(sources)
        return any(is_fed[node] for node in hidden)

    def _factored(self, bits: int, most_steps: int) -> GthFactors | None:
        factors = self._factors.get(bits)
        if factors is not None or most_steps <= self._too_few_steps:
            return factors
        try:
            factors = GthFactors(self._system, self._components, bits, most_steps)
        except TooDense:
            self._too_few_steps = most_steps
            return None
        self._factors = {bits: factors}
        return factors


def _may_be_zero(vector: AnyVector, node: int) -> bool:
    if isinstance(vector, BallVector):
        return bool(vector.balls[node].contains(0))
    return -vector.radius <= as_integers(vector.numerators)[node] <= vector.radius


def _not_zero(vector: AnyVector) -> Sequence[int]:
    """Return the places at which the middle of a vector is not 0."""
    if isinstance(vector, BallVector):
        return [node for node, ball in enumerate(vector.balls) if not ball.mid().is_zero()]
    return [node for node, numerator in enumerate(vector.numerators) if numerator]
