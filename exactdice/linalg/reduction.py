"""Shrink the equations of a chain or a game on arrays, before any long arithmetic.

Each node has one equation, in the values of the targets of its moves: a weighted sum, a maximum or
a minimum. Three steps each let one node stand for others that have its value:

1. A dead node leads to nothing that earns, so it is worth 0. Those that lead to an end become one
   end. The others become one node that goes round for ever.
2. A forced node earns nothing and has one plain move, so it is worth what its target is. Pointer
   jumping skips any chain of them. They form no cycle, since the nodes of that would be dead.
3. Nodes whose equations agree, up to the nodes that these steps merge, are lumped. See `lumping`.

What earns is all that a question adds: a roll for a duration, a goal for a chance. So the steps
hold for any question, and each question has its own reduction.
"""

from typing import NamedTuple

import numpy as np

from exactdice.linalg import arrays, lumping
from exactdice.linalg.arrays import Flags, Indices, WholeArray, flat, view
from exactdice.linalg.graph import Graph
from exactdice.tuning import TUNING


class Equations(NamedTuple):
    """The equations of a graph's nodes. The weights of one node add up without overflow."""

    graph: Graph
    # For each move:
    weights: WholeArray  # above 0
    effects: Indices  # the id of what else it does; 0 if it is plain
    # For each node:
    marks: list[WholeArray]  # all else that its equation has, such as a constant
    earns: Flags  # it may be worth more than 0, or less, though all its targets are worth 0
    passes_on: Flags  # if it has one plain move and earns nothing, it may be skipped


class Reduction(NamedTuple):
    """A graph of some of the nodes, each with all its moves, whose targets are the stand-ins."""

    graph: Graph
    nodes: Indices  # the original of each node
    moves: Indices  # the original of each move
    stand_ins: Indices  # for each original node, the node that has its value
    is_dead: Flags  # for each original node


def reduced(equations: Equations) -> Reduction | None:
    """Return the reduction; None if it would keep most of the nodes."""
    graph = equations.graph
    originals = np.arange(graph.size, dtype=np.intc)
    representatives = originals.copy()
    is_dead = _merge_dead_nodes(equations, representatives)
    _skip_forced_nodes(equations, is_dead, representatives)
    if np.array_equal(representatives, originals):
        all_moves = np.arange(len(graph.targets), dtype=np.intc)
        reduction = Reduction(graph, originals, all_moves, originals, is_dead)
        classes = lumping.lump(graph, equations.weights, equations.effects, equations.marks)
    else:
        reduction = _quotient(graph, representatives, is_dead)
        classes = lumping.lump(
            reduction.graph,
            equations.weights[reduction.moves],
            equations.effects[reduction.moves],
            [mark[reduction.nodes] for mark in equations.marks],
        )
    if classes is not None:
        reduction = _quotient(graph, reduction.nodes[classes][reduction.stand_ins], is_dead)
    if 100 * reduction.graph.size > TUNING.reduced_percent * graph.size:
        return None
    return reduction


def _merge_dead_nodes(equations: Equations, representatives: Indices) -> Flags:
    """Give the dead nodes their representatives, and return those nodes."""
    graph = equations.graph
    if equations.earns.all():
        return np.zeros(graph.size, bool)
    backward = arrays.turned_round(view(graph.row_starts), view(graph.targets))
    is_dead = ~arrays.reach(backward, np.flatnonzero(equations.earns))
    is_endless = is_dead
    dead_ends = np.flatnonzero(is_dead & (np.diff(view(graph.row_starts)) == 0))
    if len(dead_ends):
        can_end = is_dead & arrays.reach(backward, dead_ends)
        representatives[can_end] = dead_ends[0]
        is_endless = is_dead & ~can_end
    if is_endless.any():
        representatives[is_endless] = np.argmax(is_endless)  # all its moves lead back to it
    return is_dead


def _skip_forced_nodes(equations: Equations, is_dead: Flags, representatives: Indices) -> None:
    """Let the first node after each chain of forced nodes stand for them. It is not dead."""
    row_starts = view(equations.graph.row_starts)
    may_be_forced = equations.passes_on & ~(equations.earns | is_dead)
    nodes = np.flatnonzero(may_be_forced & (np.diff(row_starts) == 1))
    nodes = nodes[equations.effects[row_starts[nodes]] == 0]
    targets: Indices = view(equations.graph.targets)[row_starts[nodes]]
    representatives[nodes] = targets
    while len(nodes):  # each round doubles the length that a pointer spans
        later = representatives.take(targets)
        representatives[nodes] = later
        has_moved = later != targets
        nodes = nodes[has_moved]
        targets = later[has_moved]


def _quotient(graph: Graph, representatives: Indices, is_dead: Flags) -> Reduction:
    """Keep the representatives, each of which stands for itself."""
    nodes = np.flatnonzero(representatives == np.arange(graph.size))
    stand_ins = arrays.places_of(nodes, graph.size).take(representatives)
    moves, row_starts = arrays.moves_of(view(graph.row_starts), nodes)
    targets = stand_ins.take(view(graph.targets).take(moves))
    smaller = Graph(flat(row_starts), flat(targets), on_arrays=True)
    return Reduction(smaller, nodes, moves, stand_ins, is_dead)
