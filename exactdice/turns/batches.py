"""The order in which a game without cycles is solved: level by level, and many turns at a time.

Two turns are equal if they have the same menu, and their moves have the same effects and lead to
equal nodes. Then they have the same value, which is worked out once. In Yahtzee, the points of the
upper section no longer count once the bonus is out of reach, and that saves two turns in five.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from exactdice.linalg.arrays import Indices, view
from exactdice.tuning import TUNING
from exactdice.turns.model import TurnModel

Equals: TypeAlias = list[int]  # nodes that have one value


def batches(
    model: TurnModel, nodes: Sequence[int], is_known: Sequence[bool]
) -> Iterator[list[Equals]]:
    """Yield all that some nodes lead to and that is not known, each after its targets.

    A batch has turns with the same keeps, rolls and player; or it has no turns.
    """
    graph = model.outline.graph
    stand_ins = np.arange(model.size, dtype=np.intc)  # for each node, the first that equals it
    for level in graph.condensation.levels(graph.reach(nodes)):
        by_dice: dict[object, list[int]] = {}
        others = []
        for node in level.singles:
            if is_known[node]:
                continue
            if model.is_turn(node):
                menu = model.menu(node)
                by_dice.setdefault((menu.keeps, menu.rolls, menu.player), []).append(node)
            else:
                others.append([node])
        if others:
            yield others
        for turns in by_dice.values():
            turns.sort(key=model.menu_ids.__getitem__)
            distinct: list[Equals] = []
            for _, with_one_menu in itertools.groupby(turns, model.menu_ids.__getitem__):
                distinct += _lumped(model, with_one_menu, stand_ins)
            size = 1 + TUNING.batch_hands // model.menu(turns[0]).keeps.hand_count
            for first in range(0, len(distinct), size):
                yield distinct[first : first + size]


def _lumped(model: TurnModel, turns: Iterable[int], stand_ins: Indices) -> Iterable[Equals]:
    """Return the equal turns among some with one menu, and note their stand-ins."""
    targets = view(model.targets)
    by_moves: dict[tuple[bytes, bytes], Equals] = {}
    for node in turns:
        moves = slice(model.row_starts[node], model.row_starts[node + 1])
        key = stand_ins.take(targets[moves]).tobytes(), model.effect_ids[moves].tobytes()
        equals = by_moves.setdefault(key, [])
        equals.append(node)
        stand_ins[node] = equals[0]
    return by_moves.values()
