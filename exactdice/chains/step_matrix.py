"""The transition matrix of a large chain in arrays, by columns, for following a play."""

from collections.abc import Collection
from typing import cast

import numpy as np
from numpy.typing import NDArray

from exactdice.chains.chain import Chain
from exactdice.linalg import Mask, arrays, as_integer
from exactdice.linalg.arrays import Indices, WholeArray, view

CALL_STEPS = 6_000  # the cost of one call to numpy, in steps on arrays


class StepMatrix:
    """The moves among some nodes. The goals are one more node, the last, which is never left.

    The moves into place j are those from column_starts[j] up to column_starts[j + 1]. Move k has
    the chance weights[k] / totals[sources[k]]. An end has a move to itself.
    """

    def __init__(self, chain: Chain, inside: Mask, goals: Collection[int]) -> None:
        model = chain.model
        is_inside = arrays.flags(inside)
        is_inside[list(goals)] = False
        self.nodes = np.flatnonzero(is_inside)
        self.size = len(self.nodes) + 1
        places = arrays.places_of(self.nodes, len(is_inside))
        places[list(goals)] = self.size - 1

        moves, row_starts = arrays.moves_of(view(model.row_starts), self.nodes)
        # No sum of weights has more terms than there are moves and nodes.
        weights = arrays.integers(model.whole_weights, len(moves) + self.size)
        weights = weights[view(model.weight_ids)[moves]]
        self.totals: WholeArray = np.append(arrays.row_sums(weights, row_starts), 0)
        ends = np.flatnonzero(self.totals == 0)
        self.totals[ends] = 1

        targets = places[view(model.targets)[moves]]
        is_kept = targets >= 0
        targets = np.concatenate([targets[is_kept], ends])
        order = np.argsort(targets, kind="stable")
        self.sources: Indices = np.concatenate([arrays.sources(row_starts)[is_kept], ends])[order]
        self.weights = cast(WholeArray, np.append(weights[is_kept], self.totals[ends])[order])
        self.column_starts = arrays.starts(np.bincount(targets, minlength=self.size))

        self.is_closed = bool(is_kept.all())  # no mass leaves these nodes
        self.start: NDArray[np.object_] = np.zeros(self.size, object)
        self.start_total = 0
        for node, element in chain.start_weights.items():
            weight = int(as_integer(element))
            self.start_total += weight
            if places[node] >= 0:
                self.start[places[node]] += weight
            else:
                self.is_closed = False
