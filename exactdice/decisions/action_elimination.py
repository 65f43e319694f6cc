"""Rule out options by floats, with a proved bound on their error.

The nodes are taken in batches, last first. Floats x are iterated until they nearly obey the
optimality equations, with a residual of at most r. Options far below the best are left out. If
some t has t >= 1 + (the mean t after any move that is left), then every play on those moves stops,
and their game's value is within e + r * max(t) of x, where e is the error of the earlier batches.
If each option that was left out is worse by more than twice that, it is truly worse. Then a player
who goes round for ever by such options loses without bound, so that value is the whole game's.

Where this cannot be shown, the error is infinite and every option stays.
"""

from collections.abc import Collection
from typing import Any

import numpy as np
from gmpy2 import mpq
from scipy.sparse import csr_array, eye_array

from exactdice.arith.progress import progress
from exactdice.arith.types import Exact
from exactdice.decisions.subgame import ScaledGame, Subgame
from exactdice.errors import UndecidedError
from exactdice.linalg import Graph, arrays
from exactdice.linalg.arrays import Array, flat, view
from exactdice.linalg.float_solvers import factored, for_part
from exactdice.tuning import TUNING

_ROUND, _POLICIES = 8, 60
_ROUNDING = 2.0**-51  # of one operation, with room to spare
_DISCOUNT = 1 - 2.0**-44  # keeps the system of a policy that stalls from being singular
_HEAVIEST = 2**300  # a heavier weight, gain or payoff is not left to floats


class _Batch:
    """Equations on x, which has the rolling nodes, then the choices, then a 0 for all the rest.

    A rolling node is its constant plus a row of `matrix`. A choice is the best of
    constant + sign * x[target] over its options, which start at `first`.
    """

    def __init__(
        self, matrix: Any, row_starts: Array, targets: Array, signs: Array, owners: Array
    ) -> None:
        self.matrix, self.row_starts, self.targets, self.signs = matrix, row_starts, targets, signs
        self.rolling, self.size = matrix.shape[0], matrix.shape[1] - 1
        self.owners, self.choosers = owners, arrays.owners(row_starts)
        self._sides = owners[self.choosers]
        counts = np.diff(row_starts)
        # With few options each, a table of them is much quicker than reduceat.
        self._table = None
        if len(counts) and counts.max() * len(counts) <= 2 * len(targets):
            self._table = row_starts[:-1] + np.minimum(np.arange(counts.max())[:, None], counts - 1)

    def worths(self, x: Array, constants: Array) -> Array:
        """Return each option's worth to its owner."""
        return self._sides * (constants + self.signs * x[self.targets])

    def most(self, worths: Array) -> Array:
        """Return the highest worth of each choice."""
        if self._table is not None:
            return worths[self._table].max(axis=0)
        return np.maximum.reduceat(worths, self.row_starts[:-1]) if len(worths) else worths

    def first_best(self, worths: Array) -> Array:
        """Return an option of the highest worth for each choice."""
        places = np.where(
            worths >= self.most(worths)[self.choosers], -np.arange(len(worths)), -len(worths)
        )
        return np.minimum(-self.most(places), self.row_starts[1:] - 1)

    def _swept(self, x: Array, rolls: Array, options: Array, tolerance: float, most: int) -> bool:
        """Iterate the equations. Give up as soon as the changes shrink too slowly."""
        order = slice(None) if self._table is None else self._table
        targets, signs, gains = (
            self.targets[order],
            (self._sides * self.signs)[order],
            (self._sides * options)[order],
        )
        rolling, choosing, last = x[: self.rolling], x[self.rolling : self.size], np.inf
        for sweep in range(0, most, _ROUND):
            for step in range(_ROUND):
                before = x.copy() if step == _ROUND - 1 else x
                np.add(self.matrix @ x, rolls, out=rolling)
                if len(targets):
                    worths = x.take(targets)
                    worths *= signs
                    worths += gains
                    best = self.most(worths) if self._table is None else worths.max(axis=0)
                    np.multiply(best, self.owners, out=choosing)
            change, goal = np.abs(x - before).max(), tolerance or 8 * _ROUNDING * np.abs(x).max()
            if change <= goal:
                return True
            if (
                sweep >= 2 * _ROUND
                and change * min(1, change / last) ** ((2 * most - sweep) / _ROUND) > goal
            ):
                break
            last = change
        return False

    def _evaluate(self, x: Array, rolls: Array, options: Array, policy: Array) -> None:
        """Put the policy's values in x.

        Its choices are passed through, so only rolls are unknown.
        """
        after, signs, gains = (
            np.arange(self.size + 1),
            np.ones(self.size + 1),
            np.zeros(self.size + 1),
        )
        choices = slice(self.rolling, self.size)
        after[choices], signs[choices], gains[choices] = (
            self.targets[policy],
            self.signs[policy],
            options[policy],
        )
        after, signs, gains = _passed(after, signs, gains)
        signs[after >= self.rolling] = 0
        after[after >= self.rolling] = 0
        if self.rolling:
            moves = self.matrix
            onward = arrays.matrix(
                moves.indptr.copy(),
                after[moves.indices],
                _DISCOUNT * moves.data * signs[moves.indices],
            )
            onward.sum_duplicates()
            system = eye_array(self.rolling, format="csr") - onward
            solve = factored(system) if self.rolling < 3 * TUNING.batch_nodes else for_part(system)
            right = rolls + moves @ gains
            found = solve(right, False)
            better = found + solve(right - found + onward @ found / _DISCOUNT, False)
            x[: self.rolling] = (
                better if np.abs(better - found).max() < 1e-4 * np.abs(found).max() else found
            )
        x[choices] = (gains + signs * x[after])[choices]

    def solve(self, rolls: Array, options: Array, tolerance: float = 0) -> Array:
        """Return x: by sweeps if they converge quickly, and else by improving a policy.

        Nothing here is trusted. Where floats fail, x is not finite.
        """
        x = np.zeros(self.size + 1)
        if self._swept(x, rolls, options, tolerance, TUNING.sweeps):
            return x
        policy = self.first_best(self.worths(x, options))
        for _ in range(_POLICIES):
            try:
                self._evaluate(x, rolls, options, policy)
            except RuntimeError:  # in floats, the policy's system is singular
                return np.full(self.size + 1, np.nan)
            worths = self.worths(x, options)
            is_worse = self.most(worths) - worths[policy] > (
                tolerance or 64 * _ROUNDING * np.abs(x).max()
            )
            if not is_worse.any():
                break
            if self._swept(x, rolls, options, tolerance, 2 * _ROUND):
                break
            worths = self.worths(x, options)
            policy = np.where(self.most(worths) > worths[policy], self.first_best(worths), policy)
        return x

    def longest(self, is_live: Array, terms: int) -> float:
        """Return a bound on the mean moves in the batch, under any policy of live options.

        A roll has at most `terms` moves, with those that leave the batch.
        """
        # Not abs(matrix), which would let a swap cancel a plain move to the same node.
        moves = self.matrix
        chances = csr_array((np.abs(moves.data), moves.indices, moves.indptr), moves.shape)
        ones = np.ones(len(self.targets))
        timing = _Batch(chances, self.row_starts, self.targets, ones, np.ones(len(self.owners)))
        options = np.where(is_live, 1, -np.inf)
        t = timing.solve(np.ones(self.rolling), options, 0.2)
        later = np.concatenate([1 + chances @ t, timing.most(timing.worths(t, options))])
        rounding = _rounding(terms, 1 + t.max())
        is_proved = t.min() >= 0 and (later - t[:-1]).max() + rounding <= 0.5
        return 2 * float(t.max()) if is_proved else np.inf  # 2t falls by at least 1 on each move


def _rounding(terms: int, largest: float) -> float:
    """Return a bound on what floats lose in one equation, whose parts add up to `largest` at most.

    A chance is off by one rounding for each of the `terms` weights in its total, and the mean by
    one more for each term. A few more come from gains and from the residual. Errors add up like
    that only while they are small. What underflows is far below 1e-200, as no weight is above
    _HEAVIEST.
    """
    relative = (2 * terms + 12) * _ROUNDING
    if relative > 2**-10:
        return np.inf
    return relative * largest + 1e-200


def _passed(after: Array, signs: Array, gains: Array) -> tuple[Array, Array, Array]:
    """Follow x[i] = gains[i] + signs[i] * x[after[i]] to a node that leads to itself, if any."""
    for _ in range(len(after).bit_length()):
        if not len(moving := np.flatnonzero(after[after] != after)):
            break
        later = after[moving]
        gains[moving] += signs[moving] * gains[later]
        signs[moving] *= signs[later]
        after[moving] = after[later]
    return after, signs, gains


class Pruning:
    """Each node is worth values[node], give or take errors[node]. `is_live` has the moves left."""

    def __init__(self, arena: ScaledGame, scale: int) -> None:
        model = arena.model
        self._arena, self._first, self._targets = arena, view(model.row_starts), view(model.targets)
        self._marks = (
            view(model.effect_ids) if model.effect_ids else np.zeros(len(model.targets), np.int8)
        )
        self._owners = np.array(arena.owners, np.int8)[view(model.kinds)]
        size = model.graph.size
        self.values, self.errors = np.zeros(size), np.zeros(size)
        self.is_live, self.hints = np.ones(len(model.targets), bool), self._first[:-1].copy()
        if (
            max(*model.weights, *(abs(x) // scale for x in (*arena.gains, *arena.amounts)))
            > _HEAVIEST
        ):
            self.errors[:] = np.inf
            return
        self._weights, self._signs = np.array(model.weights, float), np.array(arena.signs, float)
        self._gains, self._amounts = (
            np.array([x / scale for x in t]) for t in (arena.gains, arena.amounts)
        )
        self._places = np.full(size, -1, np.intc)
        structure = model.graph.structure
        depths = np.array(structure.depths, np.intc)[view(structure.labels)]
        order = np.argsort(depths, kind="stable")
        order = order[self._can_earn()[order]]
        ends = np.append(np.flatnonzero(np.diff(depths[order])) + 1, len(order))
        cuts = [0]
        while cuts[-1] < len(order):
            cuts.append(
                int(
                    ends[
                        min(
                            int(np.searchsorted(ends, cuts[-1] + TUNING.batch_nodes)), len(ends) - 1
                        )
                    ]
                )
            )
        with np.errstate(all="ignore"):
            for k in progress(range(len(cuts) - 1), "weighing the options", len(cuts) - 1):
                self._weigh(order[cuts[k] : cuts[k + 1]])

    def _can_earn(self) -> Array:
        """Return the nodes that may be worth anything but 0. The others may well go on for ever."""
        arena = self._arena
        earns = np.array(list(map(bool, arena.amounts)))[view(arena.bases)]
        if any(arena.gains):
            moves = np.flatnonzero(np.array(list(map(bool, arena.gains)))[self._marks])
            earns[np.searchsorted(self._first, moves, "right") - 1] = True
        structure = arena.model.graph.structure
        labels = view(structure.labels)
        leads = structure.parts.leading_to(np.unique(labels[earns]).tolist())
        return view(leads).astype(bool)[labels]

    def _weigh(self, nodes: Array) -> None:
        is_choice = self._owners[nodes] != 0
        rolling, choosing = nodes[~is_choice], nodes[is_choice]
        nodes, size = np.concatenate([rolling, choosing]), len(nodes)
        self._places[nodes] = np.arange(size)
        moves, row_starts = arrays.gathered(self._first, nodes)
        targets, effect_ids = self._targets[moves], self._marks[moves]
        inner, gains, signs = (
            self._places[targets],
            self._gains[effect_ids],
            self._signs[effect_ids],
        )
        self._places[nodes] = -1
        known = gains + signs * self.values[targets]  # the values in this batch are still 0
        begin, split = row_starts[: len(rolling) + 1], row_starts[len(rolling)]
        weights = self._weights[view(self._arena.model.weight_ids)[moves[:split]]]
        chances = weights / np.repeat(arrays.row_sums(weights, begin), np.diff(begin))
        bases = self._amounts[view(self._arena.bases)[rolling]]
        rolls, options = bases + arrays.row_sums(chances * known[:split], begin), known[split:]
        is_inner = inner[:split] >= 0
        entries = (
            (chances * signs[:split])[is_inner],
            inner[:split][is_inner],
            arrays.starts(is_inner)[begin].astype(np.intc),
        )
        later = np.where(inner[split:] < 0, size, inner[split:]).astype(np.intp)
        batch = _Batch(
            csr_array(entries, (len(rolling), size + 1)),
            row_starts[len(rolling) :] - split,
            later,
            signs[split:],
            self._owners[choosing].astype(float),
        )
        x = batch.solve(rolls, options)
        if not np.isfinite(x).all():
            self.errors[nodes] = np.inf
            return
        worths = batch.worths(x, options)
        most = batch.most(worths)
        slack = most[batch.choosers] - worths
        self.hints[choosing] = moves[split:][batch.first_best(worths)]
        largest = sum(np.abs(a).max(initial=0) for a in (x, gains, bases, self.values[targets]))
        terms = arrays.most_moves(begin)
        rounding = _rounding(terms, largest)
        residual = (
            np.abs(np.concatenate([rolls + batch.matrix @ x, batch.owners * most]) - x[:-1]).max()
            + rounding
        )
        earlier = self.errors[targets].max(initial=0)
        margin = 4 * (earlier + 1000 * residual)
        for _ in range(3):
            error = (
                np.inf
                if earlier == np.inf
                else (earlier + residual * batch.longest(slack <= margin, terms)) * (1 + 2**-30)
            )
            needed = 2.01 * (error + rounding)
            if needed <= margin or error == np.inf:
                break
            margin = 2 * needed
        else:
            error = needed = np.inf
        self.values[nodes], self.errors[nodes] = x[:-1], error
        if error < np.inf:
            self.is_live[moves[split:]] = slack <= needed

    def check(self, node: int, value: Exact) -> None:
        """Raise UndecidedError unless the exact value of a node lies within its bounds."""
        error = float(self.errors[node])
        if error == np.inf:
            return
        if isinstance(value, float) or abs(value - mpq(float(self.values[node]))) > mpq(error):
            raise UndecidedError(
                "the exact value lies outside the bounds that ruled options out, so neither can "
                "be trusted; this is a fault in exactdice"
            )

    def live_moves(self, node: int) -> list[int]:
        """Return the moves of a node that may be the best."""
        low, high = self._first[node : node + 2].tolist()
        return [k for k, is_live in enumerate(self.is_live[low:high].tolist(), low) if is_live]

    def undecided(self) -> list[int]:
        """Return the choices with several live moves."""
        counts = arrays.row_sums(self.is_live.astype(np.intc), self._first)
        nodes: list[int] = np.flatnonzero((counts > 1) & (self._owners != 0)).tolist()
        return nodes

    def cone(self, wanted: Collection[int]) -> Subgame:
        """Return what the wanted nodes lead to by live moves, passing through forced choices."""
        arena, size = self._arena, len(self.values)
        live = flat(np.flatnonzero(self.is_live))
        begin = arrays.starts(self.is_live)[self._first]
        inside = Graph(flat(begin), flat(self._targets[view(live)])).reach(wanted)
        nodes = np.flatnonzero(view(inside))
        moves, row_starts = arrays.gathered(begin, nodes)
        moves, places = view(live)[moves], np.full(size, -1, np.intc)
        places[nodes] = np.arange(len(nodes))
        targets, owners = places[self._targets[moves]], self._owners[nodes]
        # A move gets the gains of the forced choices after it, of which no play meets one twice.
        gains = arrays.integers(arena.gains, len(nodes) + 1)[self._marks[moves]]
        signs = np.array(arena.signs)[self._marks[moves]]
        # Options that do the same are one; `Play.best` tells them apart again.
        is_kept = ~self._repeated(row_starts, targets, self._marks[moves], owners != 0)
        moves, targets, gains, signs = (a[is_kept] for a in (moves, targets, gains, signs))
        row_starts = arrays.starts(is_kept)[row_starts]
        is_forced = (owners != 0) & (np.diff(row_starts) == 1) & np.isfinite(self.errors[nodes])
        is_forced[places[list(wanted)]] = False
        is_forced &= self.errors[nodes] > 0  # those that cannot earn may go round for ever
        forced = np.flatnonzero(is_forced)
        after, turns, added = (
            np.arange(len(nodes)),
            np.ones(len(nodes), np.int64),
            np.zeros(len(nodes), gains.dtype),
        )
        after[forced], turns[forced], added[forced] = (
            targets[row_starts[forced]],
            signs[row_starts[forced]],
            gains[row_starts[forced]],
        )
        after, turns, added = _passed(after, turns, added)
        kept = np.flatnonzero(~is_forced)
        own, row_starts = arrays.gathered(row_starts, kept)
        moves, later = moves[own], targets[own]
        gains, signs = gains[own] + signs[own] * added[later], signs[own] * turns[later]
        targets, nodes, owners = np.cumsum(~is_forced)[after[later]] - 1, nodes[kept], owners[kept]
        weights = arrays.integers(arena.model.weights, arrays.most_moves(row_starts))
        weights = weights[view(arena.model.weight_ids)[moves]]
        is_roll = (owners == 0) & (np.diff(row_starts) > 0)
        totals = np.where(is_roll, arrays.row_sums(weights, row_starts), 1)
        # A constant is a total times an amount, plus at most that total times a gain.
        growth = 2 * arrays.largest(totals)
        gains = arrays.integers(gains, growth)
        constants = totals * arrays.integers(arena.amounts, growth)[view(arena.bases)[nodes]]
        constants = constants + np.where(is_roll, arrays.row_sums(weights * gains, row_starts), 0)
        hints = np.searchsorted(moves, self.hints[nodes]).clip(
            row_starts[:-1], np.maximum(row_starts[:-1], row_starts[1:] - 1)
        )
        lists = (
            a.tolist() for a in (weights * signs, gains, constants, totals, owners, hints, nodes)
        )
        return Subgame(Graph(flat(row_starts), flat(targets)), *lists, flat(moves))  # type: ignore[call-arg]

    @staticmethod
    def _repeated(row_starts: Array, targets: Array, effect_ids: Array, is_choice: Array) -> Array:
        owners = arrays.owners(row_starts)
        options = np.flatnonzero((is_choice & (np.diff(row_starts) > 1))[owners])
        keys = np.stack([effect_ids[options], targets[options], owners[options]])
        order = np.lexsort(keys)
        is_repeated = np.zeros(len(targets), bool)
        is_repeated[options[order[1:]]] = (np.diff(keys[:, order]) == 0).all(axis=0)
        return is_repeated
