"""The values of a solution that is found level by level, over one denominator.

That denominator grows by just what each level needs. So no gcd of two long numbers is taken.
"""

import itertools
from collections.abc import Collection, Iterable, Iterator, Sequence

from exactdice import limits
from exactdice.arith.progress import progress
from exactdice.arith.rings import INTEGERS, Element, Ring
from exactdice.linalg.graph import Graph
from exactdice.linalg.indices import Level
from exactdice.linalg.system import Vector

SUBJECT = "the exact solution"  # of a refusal
_CHECK_EVERY = 64  # levels, or inputs of one level
_TREND_LEVELS = 2000  # after so many, the denominator is taken to grow on as it has


def advice_for(ring: Ring) -> str:
    """Return what to do about an exact solution that is too large."""
    if ring is INTEGERS:
        return limits.USE_CERTIFIED
    return limits.FEWER_STATES


def check_growth(
    ring: Ring, denominator: Element, depth: int, levels: int, *, values: int, moves: int
) -> None:
    """Refuse early, from the digits that the denominator is heading for after so many levels."""
    digits = limits.digits_in_bits(ring.bits(denominator))
    if depth >= _TREND_LEVELS:
        digits = digits * levels // depth
    advice = advice_for(ring)
    limits.FRACTION.check(digits, SUBJECT, advice)
    limits.MEMORY.check(digits * values, SUBJECT, advice)
    limits.STEPS.check(limits.steps(moves, digits // 2), SUBJECT, advice)


class Sweep:
    """The values found so far. Iterate over the levels, and `record` the values of each.

    While a level is at work, the `numerators` of its inputs stand over `denominator`. Any other
    value stays over an older denominator until it is used. It is dropped after its last use,
    unless it is wanted. None wants all. Where levels were merged, `spans` tells of how many.
    """

    def __init__(
        self,
        ring: Ring,
        graph: Graph,
        levels: list[Level],
        wanted: Collection[int] | None,
        spans: Sequence[int] | None = None,
    ) -> None:
        self._spans = spans or [1] * len(levels)
        self._level_count = sum(self._spans)
        self.inputs: tuple[int, ...] = ()  # of the level at work
        self._ring = ring
        self._levels = levels
        self._wanted = wanted
        self.denominator = ring.lift(1)
        self.numerators: list[Element] = [0] * graph.size
        self._own_denominators = [self.denominator] * graph.size
        self._inputs: list[tuple[int, ...]] = []  # the earlier nodes that each level uses
        self._last_use: dict[int, int] = {}  # the last level that has a node among its inputs
        self._move_count = 0
        row_starts = graph.row_starts
        targets = graph.targets
        for depth, (singles, components) in enumerate(levels):
            nodes = itertools.chain(singles, *components)
            rows = [targets[row_starts[node] : row_starts[node + 1]] for node in nodes]
            self._move_count += sum(map(len, rows))
            inputs = tuple(set[int]().union(*rows).difference(*components, singles))
            self._inputs.append(inputs)
            self._last_use.update(dict.fromkeys(inputs, depth))

    def is_needed(self, node: int) -> bool:
        """Tell whether a node's value is wanted, or is used outside its component."""
        return self._wanted is None or node in self._last_use or node in self._wanted

    def __iter__(self) -> Iterator[Level]:
        numerators = self.numerators
        last_use = self._last_use
        wanted = self._wanted
        done = 0
        checked = -_CHECK_EVERY
        for depth, level in enumerate(progress(self._levels, "solving", len(self._levels))):
            inputs = self._inputs[depth]
            self._bring_up_to_date(inputs)
            self.inputs = inputs
            yield level
            if wanted is not None:
                for node in inputs:
                    if last_use[node] == depth and node not in wanted:
                        numerators[node] = 0
            done += self._spans[depth]
            if done >= checked + _CHECK_EVERY or len(inputs) > _CHECK_EVERY:
                self._check_limits(done, len(inputs) + len(level.singles))
                checked = done

    def _check_limits(self, depth: int, in_use: int) -> None:
        kept = len(self.numerators)
        if self._wanted is not None:
            kept = len(self._wanted)
        levels = self._level_count
        values = in_use + kept
        moves = self._move_count
        check_growth(self._ring, self.denominator, depth, levels, values=values, moves=moves)

    def _bring_up_to_date(self, nodes: Iterable[int]) -> None:
        """Put these values over the present denominator."""
        numerators = self.numerators
        own_denominators = self._own_denominators
        denominator = self.denominator
        # Long numbers are slow to hash, so they go by id. Each stays here, so that its id does.
        factors: dict[int, tuple[Element, Element]] = {}
        for node in nodes:
            old = own_denominators[node]
            if old is not denominator and numerators[node]:
                if id(old) not in factors:
                    factors[id(old)] = denominator // old, old
                numerators[node] = numerators[node] * factors[id(old)][0]
                own_denominators[node] = denominator

    def record(
        self, nodes: Sequence[int], numerators: Sequence[Element], pivots: Sequence[Element]
    ) -> None:
        """Record a level, in which each value is numerator / (pivot * self.denominator)."""
        ring = self._ring
        if ring is INTEGERS:
            factor = ring.lcm(*set(pivots))
        else:
            factor = ring.lcm(*pivots)  # polynomials cannot be hashed
        if factor != 1:
            widened = []
            for numerator, pivot in zip(numerators, pivots, strict=True):
                if pivot != factor:
                    numerator = numerator * (factor // pivot)
                widened.append(numerator)
            numerators = widened
            common = ring.gcd(factor, *numerators)
            if common != 1:
                numerators = [numerator // common for numerator in numerators]
                factor = factor // common
            if factor != 1:
                self.denominator = self.denominator * factor
        for node, numerator in zip(nodes, numerators, strict=True):
            self.numerators[node] = numerator
            self._own_denominators[node] = self.denominator

    def finished(self) -> Vector:
        """Return the values. Only those that are wanted can be relied on."""
        if self._wanted is None:
            self._bring_up_to_date(range(len(self.numerators)))
        else:
            self._bring_up_to_date(self._wanted)
        return Vector(self.numerators, self.denominator)
