"""The law of a total whose chain of delays would be dense.

Its tail up to n comes from n sparse systems (`reward_layers`). The chain of delays
(`reward_delays`) is made for a recurrence, which a far n needs. It also takes over a far tail or a
long search, if making it takes no more work than the layers would.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import starmap
from typing import TYPE_CHECKING, Any

from flint import arb
from gmpy2 import mpq

from exactdice.arith.convert import fraction
from exactdice.arith.lazy import lazy
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.rings import Element
from exactdice.chains.chain import Chain, absorption_chance
from exactdice.chains.duration import ChainLaw
from exactdice.chains.length import has_short_fractions
from exactdice.chains.reward_delays import FillsIn, timed_chain
from exactdice.chains.reward_graph import (
    RewardMove,
    greatest_total,
)
from exactdice.errors import LimitError
from exactdice.reals import Real, computed
from exactdice.storing import stored_as
from exactdice.tuning import TUNING
from exactdice.waiting import Law, exact_sf
from exactdice.waiting.law import Chance, Moment

if TYPE_CHECKING:
    from exactdice.chains.reward_layers import Layers


@stored_as("layered law")
class LayeredLaw(Law):
    """The total in strides, for a graph whose rewards are not negative and have no symbols."""

    def __init__(
        self,
        chain: Chain,
        graph: Mapping[int, Sequence[tuple[int, Element, mpq]]],
        stride: mpq,
        endless: frozenset[int],
    ) -> None:
        self._chain = chain
        self._graph = {node: list(starmap(RewardMove, moves)) for node, moves in graph.items()}
        self._stride = stride
        self._endless = endless
        self._moves = sum(map(len, graph.values()))
        self._known_timed: ChainLaw | None = None
        self._too_little_work: float = TUNING.layered_fill * self._moves  # to make that

    def _recipe(self) -> tuple[Any, ...]:
        graph = {node: list(map(tuple, moves)) for node, moves in self._graph.items()}
        return LayeredLaw, self._chain, graph, self._stride, self._endless

    @lazy
    def _layers(self) -> "Layers":
        from exactdice.chains.reward_layers import Layers

        return Layers(self._graph, self._stride)

    def _made_timed(self, most_work: float) -> ChainLaw:
        if self._known_timed is None:
            timed = timed_chain(self._chain, self._graph, self._stride, most_work)
            self._known_timed = ChainLaw(timed)
        return self._known_timed

    @property
    def _timed(self) -> ChainLaw:
        return self._made_timed(math.inf)

    def _timed_for(self, n: int) -> ChainLaw | None:
        """Return the law of the chain of delays, if it is no more work to make than n layers."""
        work = n * self._moves
        if work > 2 * self._too_little_work:  # so that all tries together cost twice the last
            try:
                return self._made_timed(work)
            except FillsIn:
                self._too_little_work = work
            except LimitError:
                self._too_little_work = math.inf
        return self._known_timed

    @lazy
    def _last(self) -> int | None:
        greatest = greatest_total(self._chain, self._graph)
        if greatest is None:
            return None
        return int(greatest / self._stride)

    @lazy
    def _far(self) -> int:
        """About the terms that the timed chain needs for its recurrence, which reaches any n."""
        longest: dict[int, mpq] = {}
        for moves in self._graph.values():
            for target, _, reward in moves:
                longest[target] = max(longest.get(target, reward), reward)
        return 2 * int(sum(longest.values()) / self._stride) + 2

    def _is_far(self, n: int) -> bool:
        return self._last is None and n > self._far

    def _is_past_the_last(self, n: int) -> bool:
        return self._last is not None and n >= self._last

    def last(self) -> int | None:
        return self._last

    def may_not_end(self) -> bool:
        return bool(self._endless)

    def never(self) -> Chance:
        if not self._endless:
            return mpq(0)
        return self._chain.exact(absorption_chance, self._endless)

    def certified_never(self) -> Real:
        if not self._endless:
            return Real(0)
        return self._chain.certified(absorption_chance, self._endless)

    def mean(self) -> Moment:
        return self._timed.mean()

    def variance(self) -> Moment:
        return self._timed.variance()

    def certified_mean(self) -> Real:
        return self._timed.certified_mean()

    def certified_variance(self) -> Real:
        return self._timed.certified_variance()

    def recurrence(self) -> Recurrence:
        if self._last is None:
            return self._timed.recurrence()
        return super().recurrence()

    def sf(self, n: int) -> Chance:
        if self._is_past_the_last(n):
            return self.never()
        if self._is_far(n):
            return self._timed.sf(n)
        done = self._layers.chance_within(n)
        if self._chain.condition is not None:
            done /= fraction(self._chain.exact(Chain.chance, self._chain.condition))
        return 1 - done

    @stored_as("ball of a layered tail")
    def _ball_sf(self, n: int, bits: int) -> arb:
        done = self._layers.ball_within(n, bits)
        if self._chain.condition is not None:
            done /= self._chain.ball(Chain.chance, self._chain.condition, bits=bits)
        return 1 - done

    def certified_sf(self, n: int) -> Real:
        if self._is_past_the_last(n):
            return self.certified_never()
        if self._is_far(n):
            timed = self._timed_for(n)
            if timed is not None:
                return timed.certified_sf(n)
        if has_short_fractions(self._chain.model) and self._layers.advance(n, TUNING.written_bits):
            return Real(self.sf(n))
        tie_bits = self._chain.tie_bits
        return computed(LayeredLaw._ball_sf, self, n, exact=exact_sf, tie_bits=tie_bits)

    def search(self, p: mpq) -> int:
        """Go layer by layer, since each needs those before it."""
        n = 0
        while self.certified_sf(n) > 1 - p:  # the layers have a limit
            n += 1
            timed = self._timed_for(n)
            if timed is not None:
                return timed.search(p)
        return n
