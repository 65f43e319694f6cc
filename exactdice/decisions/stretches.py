"""Contract each stretch of rolls into one roll, as a turn between two Swaps.

A stretch is a roll, its anchor, with the rolls that only it leads to, on no cycle. Push the
anchor's mass through them, in their topological order. What comes out are the chances of the exits,
and the mean of what is earned on the way. Those are short numbers, however long the values are, and
only the anchors are left for the exact solution.

This keeps the values only where the play cannot go round for ever.
"""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from exactdice.decisions.subgame import NOBODY, Subgame
from exactdice.linalg import Graph, index_array
from exactdice.tuning import TUNING

_NO_WAY_IN = -1  # in place of a count of moves


class _Roll(NamedTuple):
    """v = (constant + the sum of weight * v(target)) / total. A Swap has a weight below 0."""

    targets: list[int]
    weights: list[int]
    constant: int
    total: int


def contracted(game: Subgame, wanted: Collection[int], is_left: Sequence[bool]) -> Subgame:
    """Return the game of the anchors, if those are far fewer. It has the wanted nodes.

    `is_left` has the nodes to which no policy comes back for ever.
    """
    graph = game.graph
    labels = graph.condensation.labels
    sizes = Counter(labels)
    is_free = []
    for node, label in enumerate(labels):
        is_roll = game.owners[node] == NOBODY and is_left[node]
        is_free.append(is_roll and sizes[label] > TUNING.uncontracted_nodes)
    if not _is_worth_it(is_free.count(False), graph.size):
        return game
    anchors = [node for node in range(graph.size) if not is_free[node] or node in wanted]
    entries = _entries(game, anchors)
    is_anchor = set(anchors)
    rolls = {}
    for anchor in anchors:  # the list grows by the free nodes that no stretch has taken
        exits: Sequence[int] = graph.row(anchor)
        if is_free[anchor]:
            stretch = _stretch(game, anchor, entries)
            if len(stretch) > 1:
                rolls[anchor] = _pushed_through(game, stretch)
                exits = rolls[anchor].targets
        for node in exits:
            if node not in is_anchor:
                is_anchor.add(node)
                anchors.append(node)
                entries[node] = _NO_WAY_IN
    if not _is_worth_it(len(anchors), graph.size):
        return game
    return _game_of(game, sorted(anchors), rolls)


def _is_worth_it(kept: int, size: int) -> bool:
    return 100 * kept <= TUNING.reduced_percent * size


def _entries(game: Subgame, anchors: list[int]) -> list[int]:
    """Return how many moves lead to each node; _NO_WAY_IN if no stretch may take it."""
    entries = [0] * game.graph.size
    for node, count in Counter(game.graph.targets).items():
        entries[node] = count
    for node in anchors:
        entries[node] = _NO_WAY_IN
    return entries


def _stretch(game: Subgame, anchor: int, entries: list[int]) -> list[int]:
    """Return the anchor, and each node to which only plain moves of the earlier ones lead."""
    row_starts = game.graph.row_starts
    targets = game.graph.targets
    weights = game.weights
    nodes = [anchor]
    entered: dict[int, int] = {}
    bits = 0
    for place, node in enumerate(nodes):
        bits += game.totals[node].bit_length()
        if bits > TUNING.stretch_bits and place > 0:
            return nodes[:place]
        for move in range(row_starts[node], row_starts[node + 1]):
            if weights[move] > 0:
                target = targets[move]
                count = entered.get(target, 0) + 1
                entered[target] = count
                if count == entries[target]:
                    nodes.append(target)
    return nodes


def _pushed_through(game: Subgame, stretch: list[int]) -> _Roll:
    """Return the roll that does as much as a whole stretch."""
    row_starts = game.graph.row_starts
    targets = game.graph.targets
    weights = game.weights
    total = math.prod(map(game.totals.__getitem__, stretch))  # so that every division is exact
    # The mass that comes by a Swap stands under ~target, so that it cancels no other.
    masses = {stretch[0]: total}
    constant = 0
    for node in stretch:
        share = masses.pop(node) // game.totals[node]
        constant += share * game.constants[node]
        for move in range(row_starts[node], row_starts[node + 1]):
            target = targets[move]
            weight = weights[move]
            if weight < 0:
                target = ~target
            masses[target] = masses.get(target, 0) + share * weight
    common = math.gcd(constant, *masses.values())
    exits = [max(target, ~target) for target in masses]
    exit_weights = [mass // common for mass in masses.values()]
    return _Roll(exits, exit_weights, constant // common, total // common)


def _game_of(game: Subgame, nodes: list[int], rolls: dict[int, _Roll]) -> Subgame:
    """Return the game on these nodes, of which some have new rolls."""
    places = {node: place for place, node in enumerate(nodes)}
    row_starts = index_array([0])
    targets = index_array()
    weights: list[int] = []
    gains: list[int] = []
    original_moves: list[int] = []
    constants = []
    totals = []
    hints = []
    for node in nodes:
        low = game.graph.row_starts[node]
        high = game.graph.row_starts[node + 1]
        hints.append(len(targets) + game.hints[node] - low)
        if node in rolls:
            roll = rolls[node]
            hints[-1] = len(targets)
            gains += [0] * len(roll.targets)  # the constant has them
            original_moves += [game.original_moves[low]] * len(roll.targets)
        else:
            own_targets = list(game.graph.targets[low:high])
            own_weights = list(game.weights[low:high])
            roll = _Roll(own_targets, own_weights, game.constants[node], game.totals[node])
            gains += game.gains[low:high]
            original_moves += game.original_moves[low:high]
        targets.extend(map(places.__getitem__, roll.targets))
        row_starts.append(len(targets))
        weights += roll.weights
        constants.append(roll.constant)
        totals.append(roll.total)
    return Subgame(
        graph=Graph(row_starts, targets),
        weights=weights,
        gains=gains,
        original_moves=original_moves,
        constants=constants,
        totals=totals,
        owners=[game.owners[node] for node in nodes],
        hints=hints,
        original_nodes=[game.original_nodes[node] for node in nodes],
    )
