"""Action elimination: rule options out by values in floats, with a proved bound on their error.

The nodes are taken in batches of whole components, in reverse topological order. In each batch:

1. `value_iteration` finds floats x that obey the Bellman equations up to a residual of at most r.
2. Options far below the best are left out.
3. If some t has t >= 1 + (the mean t after any move that is left), then every play on those moves
   leaves the batch. The value of their game is within e + r * max(t) of x, where e is the error of
   the earlier batches.
4. If each option that was left out is worse by more than twice that, it is truly worse. A player
   who goes round for ever by such options loses without bound, so that value is the whole game's.

Where this cannot be shown, the error is infinite and every option stays.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray
from scipy.sparse import csr_array

from exactdice.arith.progress import progress
from exactdice.decisions.quotient import earning_nodes, effect_ids
from exactdice.decisions.subgame import NOBODY, ScaledGame
from exactdice.decisions.value_iteration import ROUNDING, BellmanEquations, Choices, Rolls
from exactdice.errors import UndecidedError
from exactdice.linalg import arrays
from exactdice.linalg.arrays import Flags, Floats, Indices, WholeArray, view
from exactdice.tuning import TUNING

_HEAVIEST = 2**300  # a larger gain or payoff is not left to floats, nor a sum of such weights
_MARGIN_TRIES = 3


class _FloatTables(NamedTuple):
    """The tables of a `ScaledGame`, rounded, and without its scale."""

    weights: Floats | WholeArray  # heavy ones stay whole, until they are divided
    signs: Floats
    gains: Floats
    amounts: Floats


class _Batch(NamedTuple):
    """The Bellman equations of some nodes, in which the earlier batches are constants."""

    equations: BellmanEquations
    nodes: Indices  # in the order of the equations: the rolls and ends, then the choices
    choices: Indices
    options: Indices  # the moves of the choices
    most_terms: int  # the most moves of a roll, with those that leave the batch
    input_size: float  # the largest gain, amount and earlier value, together
    input_error: float  # the largest error of an earlier value


class ActionElimination:
    """Each node is worth values[node], give or take errors[node].

    `is_live` has the moves that are not ruled out, and `hints` the best of each choice in floats.
    """

    def __init__(self, game: ScaledGame) -> None:
        model = game.model
        size = model.graph.size
        self.game = game
        self.row_starts = view(model.row_starts)
        self.targets = view(model.targets)
        self.effect_ids = effect_ids(model)
        self.owners = np.array(game.owners, np.int8)[np.frombuffer(model.kinds, np.uint8)]
        self.values = np.zeros(size)
        self.errors = np.zeros(size)
        self.is_live = np.ones(len(model.targets), bool)
        self.hints = self.row_starts[:-1].copy()
        self._places = np.full(size, -1, np.intc)  # in the batch that is being set up
        tables = _float_tables(game)
        if tables is None:
            self.errors[:] = np.inf
            return
        batches = list(self._batches())
        with np.errstate(all="ignore"):
            for nodes in progress(batches, "weighing the options", len(batches)):
                self._eliminate_in(self._set_up(nodes, tables))

    def _can_earn(self) -> Flags:
        """Return the nodes that may be worth anything but 0. The others may well go on for ever."""
        backward = arrays.turned_round(self.row_starts, self.targets)
        return arrays.reach(backward, np.flatnonzero(earning_nodes(self.game)))

    def _batches(self) -> Iterator[Indices]:
        """Yield the nodes that can earn, a few whole levels at a time."""
        condensation = self.game.model.graph.condensation
        depths = view(condensation.depths)[view(condensation.labels)]
        order = np.argsort(depths, kind="stable")
        order = order[self._can_earn()[order]]
        level_ends = np.append(np.flatnonzero(np.diff(depths[order])) + 1, len(order))
        low = 0
        while low < len(order):
            least_end = min(low + TUNING.batch_nodes, len(order))
            high = int(level_ends[np.searchsorted(level_ends, least_end)])
            yield order[low:high]
            low = high

    def _set_up(self, nodes: Indices, tables: _FloatTables) -> _Batch:
        """Return the equations of these nodes."""
        is_choice = self.owners[nodes] != NOBODY
        rolls = nodes[~is_choice]
        choices = nodes[is_choice]
        nodes = np.concatenate([rolls, choices])
        moves, row_starts = arrays.moves_of(self.row_starts, nodes)
        roll_starts = row_starts[: len(rolls) + 1]
        split = roll_starts[-1]  # the moves of the rolls come before it, and the options after
        targets = self.targets[moves]
        self._places[nodes] = np.arange(len(nodes))
        places = self._places[targets]
        self._places[nodes] = -1

        effects = self.effect_ids[moves]
        gains = tables.gains[effects]
        signs = tables.signs[effects]
        earlier_values = self.values[targets]  # those of this batch are still 0
        known = gains + signs * earlier_values

        weights = tables.weights[view(self.game.model.weight_ids)[moves[:split]]]
        chances = _chances(weights, roll_starts)
        amounts = tables.amounts[view(self.game.amount_ids)[rolls]]
        roll_equations = Rolls(
            _inner_matrix(roll_starts, places[:split], chances * signs[:split], len(nodes) + 1),
            amounts + arrays.row_sums(chances * known[:split], roll_starts),
        )
        choice_equations = Choices(
            row_starts=row_starts[len(rolls) :] - split,
            targets=np.where(places[split:] < 0, len(nodes), places[split:]).astype(np.intp),
            signs=signs[split:],
            gains=known[split:],
            owners=self.owners[choices].astype(float),
        )
        return _Batch(
            equations=BellmanEquations(roll_equations, choice_equations),
            nodes=nodes,
            choices=choices,
            options=moves[split:],
            most_terms=arrays.most_moves(roll_starts),
            input_size=_norm(gains) + _norm(amounts) + _norm(earlier_values),
            input_error=_norm(self.errors[targets]),
        )

    def _eliminate_in(self, batch: _Batch) -> None:
        equations = batch.equations
        x = equations.solve()
        if not np.isfinite(x).all():
            self.errors[batch.nodes] = np.inf
            return
        worths = equations.worths(x)
        shortfalls = equations.shortfalls(worths)
        rounding = _rounding_bound(batch.most_terms, _norm(x) + batch.input_size)
        residual = _norm(equations.residuals(x)) + rounding
        error = _error_bound(batch, shortfalls, residual, rounding)
        self.hints[batch.choices] = batch.options[equations.greedy_policy(worths)]
        self.values[batch.nodes] = x[:-1]
        self.errors[batch.nodes] = error
        if error < np.inf:
            self.is_live[batch.options] = shortfalls <= _safe_margin(error, rounding)

    def check(self, node: int, value: mpq | float) -> None:
        """Raise UndecidedError unless the exact value of a node lies within its bounds."""
        error = float(self.errors[node])
        if error == np.inf:
            return
        if isinstance(value, float) or abs(value - mpq(float(self.values[node]))) > mpq(error):
            raise UndecidedError(
                "the exact value lies outside the bounds that ruled options out, so neither can "
                "be trusted; this is a fault in exactdice"
            )

    def is_left(self, nodes: Sequence[int] | Indices) -> Flags:
        """Return which of these nodes no policy of live moves comes back to for ever.

        A finite error proves that. But it is 0, with no such proof, where nothing can be earned.
        """
        errors = self.errors[nodes]
        is_left: Flags = np.isfinite(errors) & (errors > 0)
        return is_left

    def live_moves(self, node: int) -> list[int]:
        """Return the moves of a node that may be the best."""
        low, high = self.row_starts[node : node + 2].tolist()
        return list(itertools.compress(range(low, high), self.is_live[low:high].tolist()))

    def undecided(self) -> list[int]:
        """Return the choices with several live moves."""
        counts = arrays.row_sums(self.is_live.astype(np.intc), self.row_starts)
        nodes: list[int] = np.flatnonzero((counts > 1) & (self.owners != NOBODY)).tolist()
        return nodes


def _float_tables(game: ScaledGame) -> _FloatTables | None:
    """Return the tables in floats; None if a gain or an amount is above _HEAVIEST."""
    largest_earning = max(arrays.largest(game.gains), arrays.largest(game.amounts)) // game.scale
    if largest_earning > _HEAVIEST:
        return None
    weights = game.model.whole_weights
    weight_type: type = float
    if arrays.largest(weights) > _HEAVIEST:
        weight_type = object
    return _FloatTables(
        weights=np.array(weights, weight_type),
        signs=np.array(game.signs, float),
        gains=np.array([gain / game.scale for gain in game.gains]),
        amounts=np.array([amount / game.scale for amount in game.amounts]),
    )


def _chances(weights: NDArray[Any], row_starts: Indices) -> Floats:
    """Return each weight over its row's total. Python rounds a quotient of integers correctly."""
    totals = np.repeat(arrays.row_sums(weights, row_starts), np.diff(row_starts))
    return np.asarray(weights / totals, np.float64)


def _inner_matrix(row_starts: Indices, places: Indices, values: Floats, width: int) -> csr_array:
    """Return the matrix of the moves that stay in the batch. The others have the place -1."""
    is_inner = places >= 0
    inner_starts = arrays.kept_row_starts(row_starts, is_inner).astype(np.intc)
    entries = values[is_inner], places[is_inner], inner_starts
    return csr_array(entries, (len(row_starts) - 1, width))


def _norm(values: Floats) -> float:
    """Return the largest absolute value, or 0."""
    return float(np.abs(values).max(initial=0))


def _safe_margin(error: float, rounding: float) -> float:
    """Return the shortfall beyond which an option is truly worse than the best."""
    return 2.01 * (error + rounding)


def _error_bound(batch: _Batch, shortfalls: Floats, residual: float, rounding: float) -> float:
    """Return a bound on the error of the batch's values, or infinity.

    The bound depends on the options that are kept, and those must include all that it cannot rule
    out. So guess a margin, and widen it if it turns out too small.
    """
    if batch.input_error == np.inf:
        return np.inf
    margin = 4 * (batch.input_error + 1000 * residual)
    for _ in range(_MARGIN_TRIES):
        moves = _duration_bound(batch, is_kept=shortfalls <= margin)
        error = (batch.input_error + residual * moves) * (1 + 2**-30)
        needed = _safe_margin(error, rounding)
        if needed <= margin or error == np.inf:
            return error
        margin = 2 * needed
    return np.inf


def _duration_bound(batch: _Batch, is_kept: Flags) -> float:
    """Return a bound on the mean moves within the batch, under any policy of the kept options.

    Those are the values of the process in which each move earns 1, and every choice maximises.
    """
    matrix = batch.equations.rolls.matrix
    # Not abs(matrix), which would let a swap cancel a plain move to the same node.
    chances = csr_array((np.abs(matrix.data), matrix.indices, matrix.indptr), matrix.shape)
    choices = batch.equations.choices._replace(
        signs=np.ones(len(batch.options)),
        gains=np.where(is_kept, 1, -np.inf),
        owners=np.ones(len(batch.choices)),
    )
    timing = BellmanEquations(Rolls(chances, np.ones(matrix.shape[0])), choices)
    t = timing.solve(tolerance=0.2)
    rounding = _rounding_bound(batch.most_terms, 1 + t.max())
    if t.min() >= 0 and timing.residuals(t).max() + rounding <= 0.5:
        return 2 * float(t.max())  # 2t falls by at least 1 on each move
    return np.inf


def _rounding_bound(terms: int, largest: float) -> float:
    """Return a bound on what floats lose in one equation, whose parts add up to `largest` at most.

    A chance is off by one rounding for each of the `terms` weights in its total, and the mean by
    one more for each term. A few more come from gains and from the residual. Errors add up like
    that only while they are small. A chance that underflows is off by less than 1e-300, which costs
    far less than one rounding of `largest`. Any other underflow is far below 1e-200.
    """
    relative = (2 * terms + 12) * ROUNDING
    if relative > 2**-10:
        return np.inf
    return relative * largest + 1e-200
