"""The law of a sum of rewards, with no cut-off.

If the sum has a least value, the rewards are made whole and not negative. Then the moves that earn
nothing are eliminated, and one that earns r becomes r rolls: the total is the duration of that
chain. If it has few values that lie far apart, it is the outcome of the chain on (node, sum).
"""

import math
from collections.abc import Iterator
from typing import Any

import gmpy2
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.progress import progress
from exactdice.arith.rings import INTEGERS, Element
from exactdice.arith.types import Exact
from exactdice.chains.builder import model_of_rows
from exactdice.chains.chain import Chain
from exactdice.chains.duration import ChainLaw
from exactdice.chains.model import Entry
from exactdice.chains.reward_moments import (
    Rewards,
    certified_mean_total,
    endless_total,
    mean_total,
    variance_of_reward,
)
from exactdice.errors import DiceError
from exactdice.linalg import SparseRow, eliminate
from exactdice.storing import stored_as
from exactdice.tuning import TUNING
from exactdice.waiting import FiniteLaw, LatticeLaw, Law, LazyLaw

_SUBJECT = "the law of the total"
_STATES = limits.Limit(limits.STATES, "states")
_DONE, _LOST, _ENDLESS, _START = -1, -2, -3, -4  # nodes that stand for all of their kind

Moves = list[tuple[int, Element, Exact]]  # target, weight, reward


@stored_as("total law")
class TotalLaw(LazyLaw):
    """The sum of the rewards over a play. Where they never stop, it is infinite."""

    is_total = True

    def __init__(self, chain: Chain, rewards: Rewards) -> None:
        super().__init__(self._law_of_total)
        self._chain, self._rewards = chain, rewards
        self.is_symbolic = chain.ring is not INTEGERS or rewards.is_symbolic

    def _recipe(self) -> tuple[Any, ...]:
        return TotalLaw, self._chain, self._rewards

    @property
    def is_count(self) -> bool:  # type: ignore[override]
        return self._law.is_count

    def may_not_end(self) -> bool:
        return endless_total(self._chain, self._rewards) == math.inf

    def never(self) -> Exact:
        return self._law.never() if self.may_not_end() else mpq(0)

    def mean(self) -> Exact:
        return mean_total(self._chain, self._rewards)

    def certified_mean(self) -> Exact:
        return certified_mean_total(self._chain, self._rewards)

    def variance(self) -> Exact:
        is_endless = endless_total(self._chain, self._rewards)
        return math.inf if is_endless else variance_of_reward(self._chain, self._rewards, 0)

    def certified_variance(self) -> Exact:
        is_endless = endless_total(self._chain, self._rewards)
        return math.inf if is_endless else self._chain.certified(variance_of_reward, self._rewards)

    def _law_of_total(self) -> Law:
        if self._rewards.is_symbolic:
            raise DiceError("the chances of a total need rewards that are numbers, not symbols")
        rows = self._rows()
        least, is_finite = self._least(rows)
        if least is None:
            raise DiceError(
                "this total has no least value, so only its mean and variance are known; its "
                "chances need rewards that are not negative, or finitely many totals"
            )
        lifted = {
            node: [(j, w, r + least[j] - least[node] if j in least else 0) for j, w, r in row]
            for node, row in rows.items()
        }
        amounts = {r for row in lifted.values() for _, _, r in row if r}
        stride = mpq(
            gmpy2.gcd(*(r.numerator for r in amounts)) or 1,
            gmpy2.lcm(*(r.denominator for r in amounts)),
        )
        if is_finite and max(amounts, default=0) > TUNING.listed_stride * stride:
            return self._listed(rows)
        return LatticeLaw(ChainLaw(self._timed(lifted, stride)), least[_START], stride)

    def _rows(self) -> dict[int, Moves]:
        """Return the moves of the nodes that the play passes, and of its start."""
        chain, (weight_ids, amounts, starts) = self._chain, self._rewards._recipe()[1:]
        model, graph = chain.model, chain.model.graph
        names = dict.fromkeys(chain.ends, _DONE)
        for part in chain.recurrent_classes:
            earned = [amounts[weight_ids[k]] for node in part for k in graph.moves(node)]
            if min(earned) < 0:
                raise DiceError("the game may go on for ever with losses, so its total has no law")
            names |= dict.fromkeys(part, _ENDLESS if any(earned) else _DONE)

        def name(node: int) -> int:
            return names.get(node, node) if chain.reached[node] else _LOST

        rows = {
            node: [
                (name(j), w, amounts[weight_ids[k]])
                for k, (j, w) in zip(graph.moves(node), model.row(node), strict=True)
            ]
            for node in range(graph.size)
            if name(node) >= 0
        }
        entries = zip(chain.start, starts, strict=True)
        rows[_START] = [(name(e.node), chain.ring.lift(e.weight), amounts[k]) for e, k in entries]
        return rows

    def _least(self, rows: dict[int, Moves]) -> tuple[dict[int, Exact] | None, bool]:
        """Return a bound on what each node has still to earn, which no move undercuts.

        With it goes whether the total is finite. Within a part, either every cycle earns nothing,
        or no move may lose.
        """
        least: dict[int, Exact] = {_DONE: mpq(0)}
        is_finite = True
        for part in self._parts(rows):
            inside, heights = set(part), {part[0]: mpq(0)}
            for node in (queue := part[:1]):
                for target, _, reward in rows[node]:
                    if target in inside and target not in heights:
                        heights[target] = heights[node] - reward
                        queue.append(target)
            inner = [(i, j, r) for i in part for j, _, r in rows[i] if j in inside]
            if any(heights[i] != r + heights[j] for i, j, r in inner):
                if any(r < 0 for _, _, r in inner):
                    return None, False
                heights, is_finite = dict.fromkeys(part, mpq(0)), False
            exits = (r + least[j] - heights[i] for i in part for j, _, r in rows[i] if j in least)
            base = min(exits, default=mpq(0))
            least |= {node: base + height for node, height in heights.items()}
        return least, is_finite

    def _parts(self, rows: dict[int, Moves]) -> Iterator[list[int]]:
        for singles, parts in self._chain.model.graph.condensation.levels(self._chain.reached):
            yield from (part for part in [*([node] for node in singles), *parts] if part[0] in rows)
        yield [_START]

    def _chained(
        self,
        rows: list[list[tuple[int, Element]]],
        start: list[tuple[int, Element]],
        ends: list[int],
    ) -> Chain:
        weight = self._chain.ring.weight
        model = model_of_rows([(j, weight(w)) for j, w in row] for row in rows)
        entries = [Entry(node, weight(w)) for node, w in start]
        return Chain(model, entries, None if self._chain.condition is None else frozenset(ends))

    def _listed(self, rows: dict[int, Moves]) -> Law:
        pairs: list[tuple[int, Exact]] = [(_START, mpq(0))]
        places, table = {pairs[0]: 0}, []
        for node, total in progress(pairs, "listing the totals"):
            row = []
            for target, weight, reward in rows.get(node, [(node, 1, 0)] * (node == _ENDLESS)):
                pair = target, total + reward if target >= _DONE else 0
                if pair not in places:
                    places[pair] = len(pairs)
                    pairs.append(pair)
                row.append((places[pair], weight))
            table.append(row)
            _STATES.check(
                len(pairs), _SUBJECT, "round the rewards, or ask for its mean and variance"
            )
        ends = [place for (node, _), place in places.items() if node == _DONE]
        chain = self._chained(table, [(0, 1)], ends)
        weights, total = chain.outcomes()
        ring = chain.ring
        return FiniteLaw(
            {pairs[end][1]: ring.exact(ring.quotient(w, total)) for end, w in weights.items()}
        )

    def _timed(self, rows: dict[int, Moves], stride: mpq) -> Chain:
        """Return the chain whose duration is the total in strides."""
        ring = self._chain.ring
        columns: list[tuple[int, int]] = []  # (target, strides), numbered from `base` on
        base, numbered = self._chain.model.graph.size, {}
        equations: dict[int, SparseRow] = {}
        pivots: dict[int, Element] = {}
        for node, row in rows.items():
            equation = equations[node] = {}
            for target, weight, reward in row:
                if reward or target < 0:
                    if (column := (target, int(reward / stride))) not in numbered:
                        numbered[column] = base + len(columns)
                        columns.append(column)
                    target = numbered[column]
                if target != node:
                    equation[target] = equation.get(target, 0) + ring.lift(weight)
            pivots[node] = sum(equation.values())
        # A node on which a reward lands gets a copy of its equation, which stays.
        copies = {j: -5 - j for j, strides in columns if j >= 0}
        for node, copy in copies.items():
            equations[copy], pivots[copy] = {node: ring.lift(1)}, ring.lift(1)
        waits: dict[int, int] = {}
        for target, strides in columns:
            waits[target] = max(waits.get(target, 0), strides)
        _STATES.check(
            sum(waits.values()), _SUBJECT, "round the rewards, or ask for its mean and variance"
        )
        for _ in progress(
            eliminate(ring, pivots, equations, {_START, *copies.values()}), "eliminating"
        ):
            pass
        # The new node (j, k) has k strides to wait before it is at j. Arriving takes no roll, so
        # the moves of (j, 1) are those of j.
        places = {
            pair: k
            for k, pair in enumerate((j, k) for j in waits for k in range(j >= 0, waits[j] + 1))
        }

        def moves(node: int) -> list[tuple[int, Element]]:
            return [(places[columns[c - base]], weight) for c, weight in equations[node].items()]

        table = [
            moves(copies[j])
            if j >= 0 and k == 1
            else [(places[j, max(0, k - 1)], 1)] * (k > 0 or j == _ENDLESS)
            for j, k in places
        ]
        return self._chained(table, moves(_START), [places[_DONE, 0]] if _DONE in waits else [])
