"""Choose the states in which a proof is written: the rule's own, or classes of them.

A partition is lumpable if the states of one class all have the same chance to move into each class.
Then the classes are a Markov chain themselves, and a state has the value of its class. The goals
are one class, and the other ends another.

This only shortens the text. The values are checked on every state of the rule all the same.
"""

from collections.abc import Callable, Collection, Hashable
from typing import NamedTuple

from exactdice.games import State, StateKind
from exactdice.proofs import checker
from exactdice.proofs.solutions.first_step_analysis import FirstStepEquations
from exactdice.proofs.solutions.groupings import Grouping, own_names, proposals


class Lumping(NamedTuple):
    """The classes of the nodes that have an equation. The first node of a class stands for it."""

    representatives: dict[int, int]
    name_of: Callable[[State], str]
    meaning: str

    def classes(self) -> list[int]:
        """Return the node that stands for each class."""
        return [node for node, first in self.representatives.items() if node == first]


def checked_lumping(
    equations: FirstStepEquations, kind: StateKind | None, goals: Collection[int]
) -> Lumping:
    """Return the first proposal that saves states and is lumpable; else the rule's own states."""
    space = equations.space
    states = [space.states[node] for node in equations.unknowns]
    for grouping in proposals(kind, space, states, set(space.outcomes(goals))):
        lumping = _lumping_by(grouping, equations)
        if len(lumping.classes()) < len(states) and _is_lumpable(lumping, equations, goals):
            return lumping
    return Lumping({node: node for node in equations.unknowns}, *own_names(kind, space))


def _lumping_by(grouping: Grouping, equations: FirstStepEquations) -> Lumping:
    first_nodes: dict[str, int] = {}
    representatives = {}
    for node in equations.unknowns:
        name = grouping.name_of(equations.space.states[node])
        representatives[node] = first_nodes.setdefault(name, node)
    return Lumping(representatives, *grouping)


def _is_lumpable(lumping: Lumping, equations: FirstStepEquations, goals: Collection[int]) -> bool:
    classes: list[Hashable] = []
    for node in range(len(equations.nodes)):
        if node in lumping.representatives:
            classes.append(lumping.representatives[node])
        elif node in goals:
            classes.append("goal")
        elif node in equations.stuck:
            classes.append("stuck")
        else:
            classes.append("other end")
    return not checker.lumping_fault(equations.nodes, classes)
