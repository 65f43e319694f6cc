"""The law of the total reward of a Markov reward process, with no cut-off.

If the total has a least value, a potential makes the rewards not negative (see `reward_graph`), and
they are whole multiples of one stride. Then the moves that earn nothing are eliminated, and one
that earns k strides becomes k rolls. So the total is the duration of another chain (see
`reward_delays`): its law is of phase type too.

Where that elimination would make the chain dense, the chances of the totals up to n come from n
sparse systems instead (see `layered_law`). Only a far n then needs the other chain.

If the total has few values that lie far apart, it is the outcome of the product chain on the pairs
(node, total so far).
"""

import math
from typing import Any

from gmpy2 import mpq

from exactdice.arith.progress import progress
from exactdice.arith.rings import INTEGERS
from exactdice.arith.sums import common_measure
from exactdice.chains.chain import Chain
from exactdice.chains.duration import ChainLaw
from exactdice.chains.layered_law import LayeredLaw
from exactdice.chains.reward_delays import FillsIn, check_states, new_chain, timed_chain
from exactdice.chains.reward_graph import (
    DONE,
    ENDLESS,
    START,
    RewardGraph,
    RewardMove,
    endless_nodes,
    potential,
    reward_graph,
    reweighted,
)
from exactdice.chains.reward_moments import (
    Rewards,
    certified_mean_total,
    endless_total,
    mean_total,
    variance_of_reward,
)
from exactdice.errors import DiceError
from exactdice.reals import Real
from exactdice.storing import stored_as
from exactdice.tuning import TUNING
from exactdice.waiting import FiniteLaw, LatticeLaw, Law, LazyLaw
from exactdice.waiting.law import Chance, Lattice, Moment


@stored_as("total law")
class TotalLaw(LazyLaw):
    """The sum of the rewards over a play. Where they never stop, it is infinite."""

    is_total = True

    def __init__(self, chain: Chain, rewards: Rewards) -> None:
        super().__init__(self._law_of_total)
        self._chain = chain
        self._rewards = rewards
        self.is_symbolic = chain.ring is not INTEGERS or rewards.is_symbolic

    def _recipe(self) -> tuple[Any, ...]:
        return TotalLaw, self._chain, self._rewards

    @property
    def is_count(self) -> bool:  # type: ignore[override]
        return self._law.is_count

    def lattice(self) -> Lattice:
        return self._law.lattice()

    def may_not_end(self) -> bool:
        return endless_total(self._chain, self._rewards) == math.inf

    def never(self) -> Chance:
        if self.may_not_end():
            return self._law.never()
        return mpq(0)

    def mean(self) -> Moment:
        return mean_total(self._chain, self._rewards)

    def certified_mean(self) -> Real | float:
        return certified_mean_total(self._chain, self._rewards)

    def variance(self) -> Moment:
        if endless_total(self._chain, self._rewards) is not None:
            return math.inf
        return self._chain.exact(variance_of_reward, self._rewards)

    def certified_variance(self) -> Real | float:
        if endless_total(self._chain, self._rewards) is not None:
            return math.inf
        return self._chain.certified(variance_of_reward, self._rewards)

    def _law_of_total(self) -> Law:
        chain = self._chain
        if self._rewards.is_symbolic:
            raise DiceError("the chances of a total need rewards that are numbers, not symbols")
        graph = reward_graph(chain, self._rewards)
        least = potential(chain, graph)
        if least is None:
            raise DiceError(
                "this total has no least value, so only its mean and variance are known; its "
                "chances need rewards that are not negative, or finitely many totals"
            )
        gaining = reweighted(graph, least.bounds)
        amounts: set[mpq] = set()
        for moves in gaining.values():
            amounts.update(move.reward for move in moves if move.reward)
        stride = common_measure(amounts)
        is_sparse = max(amounts, default=0) > TUNING.listed_stride * stride
        if least.has_finitely_many_totals and is_sparse:
            return _listed_law(chain, graph)
        return LatticeLaw(self._law_in_strides(gaining, stride), least.bounds[START], stride)

    def _law_in_strides(self, graph: RewardGraph, stride: mpq) -> Law:
        chain = self._chain
        most_work = math.inf
        if chain.ring is INTEGERS and len(graph) > TUNING.layered_nodes:
            most_work = TUNING.layered_fill * sum(map(len, graph.values()))
        try:
            return ChainLaw(timed_chain(chain, graph, stride, most_work))
        except FillsIn:
            return LayeredLaw(chain, graph, stride, endless_nodes(chain, self._rewards))

    def certified_never(self) -> Real:
        if self.may_not_end():
            return self._law.certified_never()
        return Real(0)


def _listed_law(chain: Chain, graph: RewardGraph) -> Law:
    """Return the law of a total with finitely many values, by the product chain."""
    graph = graph | {ENDLESS: [RewardMove(ENDLESS, 1, mpq(0))]}
    pairs = [(START, mpq(0))]
    places = {pairs[0]: 0}
    rows = []
    for node, total in progress(pairs, "listing the totals"):
        row = []
        for target, weight, reward in graph.get(node, []):
            if target >= 0 or target == DONE:
                pair = target, total + reward
            else:
                pair = target, mpq(0)  # the total does not matter here
            if pair not in places:
                places[pair] = len(pairs)
                pairs.append(pair)
            row.append((places[pair], weight))
        rows.append(row)
        check_states(len(pairs))
    done = [place for (node, _), place in places.items() if node == DONE]
    product = new_chain(chain, rows, [(0, 1)], done)
    weights, total_weight = product.outcomes()
    chances = {}
    for end, weight in weights.items():
        node, total = pairs[end]
        chances[total] = product.ring.exact(product.ring.quotient(weight, total_weight))
    return FiniteLaw(chances)
