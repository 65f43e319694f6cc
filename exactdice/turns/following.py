"""A game with turns under a policy, in which each turn is one roll again.

Once the keeps and the options are fixed, the chances flow forwards: from the hands to the keeps
that the policy takes, and by a roll to the next hands. That gives each move of a turn a weight.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from exactdice.arith.progress import progress
from exactdice.chains import END, ROLL, Entry, Model, ModelBuilder
from exactdice.die import Face
from exactdice.turns.model import TurnModel


class Followed(NamedTuple):
    """A model whose choices have one option each. Node i stands for the (node, side) origins[i].

    A move with the weight id k has the face faces[k].
    """

    model: Model
    start: list[Entry]
    origins: list[tuple[int, int]]
    faces: list[Face]


def followed(
    model: TurnModel,
    start: Sequence[Entry],
    faces: Sequence[Face],
    policy: Callable[[int, int], int],
) -> Followed:
    """Return what the start leads to, if policy(choice or position, side) is the option taken.

    The side is 1 after an odd number of swaps. The two sides of a node stand apart, since their
    policies may differ. `faces` are those of the outline.
    """
    return _Search(model, faces, policy).run(start)


class _Search:
    """A breadth-first search for the nodes that a policy meets, on each side."""

    def __init__(
        self, model: TurnModel, faces: Sequence[Face], policy: Callable[[int, int], int]
    ) -> None:
        self._model = model
        self._policy = policy
        self._builder = ModelBuilder(model.outline.weights, model.outline.effects)
        self._outline_faces = faces
        self._origins: list[tuple[int, int]] = []
        self._nodes: dict[tuple[int, int], int] = {}
        self._labels: dict[tuple[object, int], int] = {}  # for each option and reading
        self._turn_faces: list[Face] = []  # by label

    def run(self, start: Sequence[Entry]) -> Followed:
        entries = []
        for node, weight, effect in start:
            entries.append(Entry(self._node(node, int(effect.swaps)), weight, effect))
        for node, side in progress(self._origins, "following the policy"):
            if self._model.is_turn(node):
                self._add_turn(node, side)
            else:
                self._add_other(node, side)
        # Weight id k rolls faces[k]. The builder numbers its own weights after those of the
        # outline, of which the last may have no face.
        unnamed = len(self._model.outline.weights) - len(self._outline_faces)
        faces = [*self._outline_faces, *[None] * unnamed]
        faces += [self._turn_faces[label] for label in self._builder.labels]
        return Followed(self._builder.build(), entries, self._origins, faces)

    def _node(self, node: int, side: int) -> int:
        if (node, side) not in self._nodes:
            self._nodes[node, side] = len(self._origins)
            self._origins.append((node, side))
        return self._nodes[node, side]

    def _add_move(self, target: int, weight_id: int, effect_id: int, side: int) -> None:
        next_side = side ^ self._model.outline.effects[effect_id].swaps
        self._builder.add_move(self._node(target, next_side), weight_id, effect_id)

    def _add_other(self, node: int, side: int) -> None:
        outline = self._model.outline
        moves: Sequence[int] = outline.graph.moves(node)
        if outline.kinds[node] not in (ROLL, END):
            moves = [moves[self._policy(node, side)]]
        for move in moves:
            target = outline.targets[move]
            self._add_move(target, outline.weight_ids[move], outline.effect_id(move), side)
        self._builder.close_node(outline.kinds[node])

    def _add_turn(self, node: int, side: int) -> None:
        model = self._model
        weights = self._move_weights(node, side)
        common = math.gcd(*weights)
        place = 0
        for option in model.menu(node).options:
            for reading, face in enumerate(option.faces):
                if weights[place]:
                    label = self._labels.setdefault((option, reading), len(self._labels))
                    if label == len(self._turn_faces):
                        self._turn_faces.append(face)
                    weight_id = self._builder.weight_id(weights[place] // common, label)
                    move = model.row_starts[node] + place
                    self._add_move(model.targets[move], weight_id, model.effect_ids[move], side)
                place += 1
        self._builder.close_node(ROLL)

    def _move_weights(self, node: int, side: int) -> list[int]:
        """Return the weight of each move with which a turn may end."""
        menu = self._model.menu(node)
        keeps = menu.keeps
        hand_weights = keeps.hand_weights
        for rolls_left in range(menu.rolls - 1, 0, -1):
            first = self._model.number_of(node, rolls_left, 0)
            keep_weights = [0] * keeps.count
            for hand, weight in enumerate(hand_weights):
                keep_weights[keeps.parts(hand)[self._policy(first + hand, side)]] += weight
            hand_weights = keeps.rolled(keep_weights)
        if not menu.does_pick:
            return hand_weights  # each hand is a move
        first = self._model.number_of(node, 0, 0)
        weights = [0] * menu.first_moves[-1]
        for hand, weight in enumerate(hand_weights):
            moves = list(menu.moves_of(hand).values())
            weights[moves[self._policy(first + hand, side)]] += weight
        return weights
