"""A smaller game with the same values, and the way back. `linalg.reduction` has the method.

A choice that was lumped with another has options of the same effects into the same classes. If it
takes one like its stand-in's, the play goes through the classes just as in the smaller game. So it
earns as much, and stalls no more. A dead choice takes its first option, as any tie does, unless
the play could then never end: in that case it heads for where it can.

Forced nodes are skipped only where all that can be earned again and again has one sign. Otherwise
a play may swing between gains and losses for ever, and how such a play compares with an end
depends on how long it dwells on each side.
"""

from typing import cast

import numpy as np
from scipy.sparse import csgraph

from exactdice.arith.lazy import lazy
from exactdice.chains.model import ROLL, Model
from exactdice.decisions.subgame import ScaledGame
from exactdice.linalg import arrays, index_array
from exactdice.linalg.arrays import Flags, Floats, Indices, flat, view
from exactdice.linalg.reduction import Equations, Reduction, reduced


class Quotient:
    """Node i of the whole game has the value of node stand_ins[i] of `game`."""

    def __init__(self, whole: ScaledGame, reduction: Reduction, *, skips_forced: bool) -> None:
        self.game = _smaller_game(whole, reduction)
        self.stand_ins = flat(reduction.stand_ins)
        self._graph = whole.model.graph
        self._is_roll = np.frombuffer(whole.model.kinds, np.uint8) == ROLL
        self._is_dead = reduction.is_dead
        self._skips_forced = skips_forced

    def obvious_option(self, choice: int) -> int | None:
        """Return the place of the option to take, if all are equal as the node is dead or forced.

        Such a node may have a stand-in that is no choice.
        """
        targets = self._graph.row(choice)
        if self._is_dead[choice]:
            if self._distances[choice] == 0:
                return 0
            return int(np.argmin(self._distances[targets]))
        if self._skips_forced and len(targets) == 1:
            return 0
        return None

    @lazy
    def _distances(self) -> Floats:
        """The fewest moves to a node from which the play can end if it takes only first options."""
        row_starts = view(self._graph.row_starts)
        targets = view(self._graph.targets)
        ends = np.flatnonzero(np.diff(row_starts) == 0)
        if len(ends) == 0:
            return np.zeros(self._graph.size)
        sources = arrays.sources(row_starts)
        is_taken = self._is_roll[sources] | (row_starts[sources] == np.arange(len(targets)))
        taken_starts = arrays.kept_row_starts(row_starts, is_taken).astype(np.intc)
        can_end = arrays.reach(arrays.turned_round(taken_starts, targets[is_taken]), ends)
        backward = arrays.matrix(*arrays.turned_round(row_starts, targets))
        nearest = np.flatnonzero(can_end)
        distances = csgraph.dijkstra(backward, indices=nearest, unweighted=True, min_only=True)
        return cast(Floats, distances)


def quotient_of(game: ScaledGame) -> Quotient | None:
    """Return the smaller game; None if it would keep most of the nodes."""
    model = game.model
    weights = arrays.integers(model.whole_weights, arrays.most_moves(view(model.row_starts)))
    amounts = arrays.integers(game.amounts, 1).take(view(game.amount_ids))
    skips_forced = not _may_swing(game)
    equations = Equations(
        graph=model.graph,
        weights=weights.take(view(model.weight_ids)),
        effects=effect_ids(model),
        marks=[np.frombuffer(model.kinds, np.uint8).astype(np.int64), amounts],
        earns=earning_nodes(game),
        passes_on=np.full(model.graph.size, skips_forced),
    )
    reduction = reduced(equations)
    if reduction is None:
        return None
    return Quotient(game, reduction, skips_forced=skips_forced)


def effect_ids(model: Model) -> Indices:
    """Return the id of each move's effect."""
    if model.effect_ids:
        return view(model.effect_ids)
    return np.zeros(len(model.targets), np.int8)


def earning_nodes(game: ScaledGame) -> Flags:
    """Return the nodes that add an amount, or have a move with a gain."""
    model = game.model
    earns: Flags = np.array([amount != 0 for amount in game.amounts]).take(view(game.amount_ids))
    if any(game.gains):
        has_gain = np.array([gain != 0 for gain in game.gains]).take(effect_ids(model))
        earns[arrays.sources(view(model.row_starts))[has_gain]] = True
    return earns


def _may_swing(game: ScaledGame) -> bool:
    """Tell whether the moves and the rolls can both gain and lose."""
    has_moves = np.diff(view(game.model.row_starts)) > 0
    amount_ids = np.flatnonzero(np.bincount(view(game.amount_ids)[has_moves]))
    earnings = [*game.gains, *map(game.amounts.__getitem__, amount_ids.tolist())]
    if min(game.signs) < 0:
        return any(earnings)
    return min(earnings) < 0 < max(earnings)


def _smaller_game(game: ScaledGame, reduction: Reduction) -> ScaledGame:
    model = game.model
    used_ids, weight_ids = np.unique(view(model.weight_ids)[reduction.moves], return_inverse=True)
    own_effect_ids = index_array()
    if model.effect_ids:
        own_effect_ids = flat(view(model.effect_ids)[reduction.moves])
    smaller = Model(
        row_starts=reduction.graph.row_starts,
        targets=reduction.graph.targets,
        weight_ids=flat(weight_ids),
        weights=list(map(model.weights.__getitem__, used_ids.tolist())),
        kinds=bytearray(np.frombuffer(model.kinds, np.uint8)[reduction.nodes].tobytes()),
        effect_ids=own_effect_ids,
        effects=model.effects,
    )
    amount_ids = flat(view(game.amount_ids)[reduction.nodes])
    return game._replace(model=smaller, amount_ids=amount_ids)
