"""Cut out the subgame that some values depend on, once options have been ruled out.

It has what the wanted nodes lead to by live moves. Options that do the same are one, and a choice
that has one option left is passed through. None of this changes a value.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from exactdice.decisions.action_elimination import ActionElimination
from exactdice.decisions.subgame import NOBODY, Subgame
from exactdice.decisions.substitution import Substitution, pass_through
from exactdice.linalg import Graph, arrays
from exactdice.linalg.arrays import Flags, Indices, WholeArray, flat, view


class _KeptMoves(NamedTuple):
    """Some nodes and moves of the whole game, by their indices there, as a graph of their own."""

    nodes: Indices
    moves: Indices
    row_starts: Indices
    targets: Indices


def live_subgame(bounds: ActionElimination, wanted: Collection[int]) -> Subgame:
    """Return the subgame that the values of the wanted nodes depend on."""
    game = bounds.game
    selection = _without_repeated_options(bounds, _reached_by_live_moves(bounds, wanted))
    effect_ids = bounds.effect_ids[selection.moves]
    # A move gets the gains of the forced choices after it, of which no play meets one twice.
    gains = arrays.integers(game.gains, len(selection.nodes) + 1)[effect_ids]
    signs = np.array(game.signs, np.int64)[effect_ids]

    is_forced = _is_forced(bounds, selection, wanted)
    forced = np.flatnonzero(is_forced)
    only = selection.row_starts[forced]
    forced_moves = Substitution[WholeArray](selection.targets[only], signs[only], gains[only])
    through = pass_through(len(selection.nodes), forced, forced_moves)

    kept_nodes = np.flatnonzero(~is_forced)
    kept_moves, row_starts = arrays.moves_of(selection.row_starts, kept_nodes)
    targets = selection.targets[kept_moves]
    new_places = np.cumsum(~is_forced) - 1
    return _as_subgame(
        bounds,
        _KeptMoves(
            selection.nodes[kept_nodes],
            selection.moves[kept_moves],
            row_starts,
            new_places[through.targets[targets]],
        ),
        gains=gains[kept_moves] + signs[kept_moves] * through.gains[targets],
        signs=signs[kept_moves] * through.signs[targets],
    )


def _reached_by_live_moves(bounds: ActionElimination, wanted: Collection[int]) -> _KeptMoves:
    live = view(flat(np.flatnonzero(bounds.is_live)))  # C ints take half the room
    live_starts = arrays.kept_row_starts(bounds.row_starts, bounds.is_live)
    reached = Graph(flat(live_starts), flat(bounds.targets[live])).reach(wanted)
    nodes = np.flatnonzero(arrays.flags(reached))
    places_in_live, row_starts = arrays.moves_of(live_starts, nodes)
    moves = live[places_in_live]
    targets = arrays.places_of(nodes, len(reached))[bounds.targets[moves]]
    return _KeptMoves(nodes, moves, row_starts, targets)


def _without_repeated_options(bounds: ActionElimination, selection: _KeptMoves) -> _KeptMoves:
    """Keep the first of a choice's options with one target and effect.

    `Solution.decision` tells them apart again.
    """
    nodes, moves, row_starts, targets = selection
    sources = arrays.sources(row_starts)
    has_several = (bounds.owners[nodes] != NOBODY) & (np.diff(row_starts) > 1)
    options = np.flatnonzero(has_several[sources])
    keys = np.stack([bounds.effect_ids[moves[options]], targets[options], sources[options]])
    order = np.lexsort(keys)
    is_kept = np.ones(len(moves), bool)
    is_kept[options[order[1:]]] = (np.diff(keys[:, order]) != 0).any(axis=0)
    kept_starts = arrays.kept_row_starts(row_starts, is_kept)
    return _KeptMoves(nodes, moves[is_kept], kept_starts, targets[is_kept])


def _is_forced(bounds: ActionElimination, selection: _KeptMoves, wanted: Collection[int]) -> Flags:
    """Return the choices to pass through. They form no cycle, since the play leaves them."""
    is_forced: Flags = bounds.owners[selection.nodes] != NOBODY
    is_forced &= np.diff(selection.row_starts) == 1
    is_forced &= bounds.is_left(selection.nodes)
    is_forced[np.searchsorted(selection.nodes, list(wanted))] = False
    return is_forced


def _as_subgame(
    bounds: ActionElimination, selection: _KeptMoves, gains: WholeArray, signs: WholeArray
) -> Subgame:
    """Return the Bellman equations of a selection whose moves have these gains and signs."""
    game = bounds.game
    nodes, moves, row_starts, targets = selection
    owners = bounds.owners[nodes]
    weights = arrays.integers(game.model.whole_weights, arrays.most_moves(row_starts))
    weights = weights[view(game.model.weight_ids)[moves]]
    is_roll = (owners == NOBODY) & (np.diff(row_starts) > 0)
    totals = np.where(is_roll, arrays.row_sums(weights, row_starts), 1)
    # A constant is a total times an amount, plus at most that total times a gain.
    growth = 2 * arrays.largest(totals)
    gains = arrays.integers(gains, growth)
    amounts = arrays.integers(game.amounts, growth)[view(game.amount_ids)[nodes]]
    earned = np.where(is_roll, arrays.row_sums(weights * gains, row_starts), 0)
    last_moves = np.maximum(row_starts[:-1], row_starts[1:] - 1)
    hints = np.searchsorted(moves, bounds.hints[nodes]).clip(row_starts[:-1], last_moves)
    return Subgame(
        graph=Graph(flat(row_starts), flat(targets)),
        weights=(weights * signs).tolist(),
        gains=gains.tolist(),
        original_moves=flat(moves),
        constants=(totals * amounts + earned).tolist(),
        totals=totals.tolist(),
        owners=owners.tolist(),
        hints=hints.tolist(),
        original_nodes=nodes.tolist(),
    )
