"""A game with turns as an ordinary model, which any solver takes.

The nodes keep their numbers, and a turn becomes its first roll. Each position becomes a choice,
under its own number. After those come the rerolls: one for each turn, number of rolls left, and
keep that is no hand. A reroll adds one die to its keep, which takes far fewer moves than rolling
all at once.
"""

from collections.abc import Iterator
from typing import NamedTuple

from exactdice.arith.progress import progress
from exactdice.chains import FIRST, ROLL, Model, ModelBuilder
from exactdice.turns.model import Menu, TurnModel


class Reroll(NamedTuple):
    """A keep of a turn, before the rest of its dice are rolled."""

    node: int
    rolls_left: int
    keep: int


def count_moves(model: TurnModel) -> int:
    """Return the most moves that the unfolded model can have."""
    by_menu = list(map(_count_moves_of_turn, model.menus))
    return len(model.outline.targets) + sum(by_menu[model.menu_ids[node]] for node in model.turns)


def _count_moves_of_turn(menu: Menu) -> int:
    keeps = menu.keeps
    of_one_reroll = keeps.part_count + keeps.first_hand * len(keeps.faces)
    return (1 + len(menu.options)) * keeps.hand_count + (menu.rolls - 1) * of_one_reroll


def rerolls(model: TurnModel) -> Iterator[Reroll]:
    """Yield the rerolls, in the order of their nodes."""
    for node in model.turns:
        menu = model.menu(node)
        for rolls_left in range(1, menu.rolls):
            for keep in range(menu.keeps.first_hand):
                yield Reroll(node, rolls_left, keep)


def unfolded(model: TurnModel) -> Model:
    """Return the model without turns."""
    return _Unfolding(model).build()


class _Unfolding:
    """Adds the nodes in their order. A move is (target, effect id)."""

    def __init__(self, model: TurnModel) -> None:
        self._model = model
        self._builder = ModelBuilder(model.outline.weights, model.outline.effects)
        self._unit_weight = self._builder.weight_id(1)
        self._first_rerolls = {}
        count = model.positions.stop
        for node in model.turns:
            self._first_rerolls[node] = count
            menu = model.menu(node)
            count += (menu.rolls - 1) * menu.keeps.first_hand

    def build(self) -> Model:
        model = self._model
        for node in range(model.size):
            if model.is_turn(node):
                self._add_first_roll(node)
            else:
                self._copy(node)
        for node in progress(model.turns, "unfolding the turns", len(model.turns)):
            for rolls_left in model.menu(node).rolls_left:
                self._add_choices(node, rolls_left)
        for node in model.turns:
            for rolls_left in range(1, model.menu(node).rolls):
                self._add_rerolls(node, rolls_left)
        return self._builder.build()

    def _move(self, node: int, place: int) -> tuple[int, int]:
        """Return one of the moves with which a turn ends."""
        model = self._model
        move = model.row_starts[node] + place
        return model.targets[move], model.effect_ids[move]

    def _to_hands(self, node: int, rolls_left: int) -> list[tuple[int, int]]:
        """Return the move by which a roll comes to each hand."""
        menu = self._model.menu(node)
        if rolls_left not in menu.rolls_left:
            [option] = menu.options
            return [self._move(node, reading) for reading in option.readings]
        first = self._model.number_of(node, rolls_left, 0)
        return [(first + hand, 0) for hand in range(menu.keeps.hand_count)]

    def _to_keeps(self, node: int, rolls_left: int) -> list[tuple[int, int]]:
        """Return the move to each keep. To keep a whole hand uses up a roll too."""
        count = self._model.menu(node).keeps.first_hand
        first = self._first_rerolls[node] + (rolls_left - 1) * count
        to_rerolls = [(first + keep, 0) for keep in range(count)]
        return to_rerolls + self._to_hands(node, rolls_left - 1)

    def _copy(self, node: int) -> None:
        outline = self._model.outline
        for move in outline.graph.moves(node):
            target = outline.targets[move]
            self._builder.add_move(target, outline.weight_ids[move], outline.effect_id(move))
        self._builder.close_node(outline.kinds[node])

    def _add_first_roll(self, node: int) -> None:
        menu = self._model.menu(node)
        moves = self._to_hands(node, menu.rolls - 1)
        for (target, effect_id), weight in zip(moves, menu.keeps.hand_weights, strict=True):
            self._builder.add_move(target, self._builder.weight_id(weight), effect_id)
        self._builder.close_node(ROLL)

    def _add_choices(self, node: int, rolls_left: int) -> None:
        menu = self._model.menu(node)
        hands = range(menu.keeps.hand_count)
        if rolls_left == 0:
            moves = [self._move(node, place) for place in range(menu.first_moves[-1])]
            options = [list(menu.moves_of(hand).values()) for hand in hands]
        else:
            moves = self._to_keeps(node, rolls_left)
            options = [menu.keeps.parts(hand) for hand in hands]
        for places in options:
            for place in places:
                target, effect_id = moves[place]
                self._builder.add_move(target, self._unit_weight, effect_id)
            self._builder.close_node(FIRST + menu.player)

    def _add_rerolls(self, node: int, rolls_left: int) -> None:
        keeps = self._model.menu(node).keeps
        moves = self._to_keeps(node, rolls_left)
        weight_ids = [self._builder.weight_id(weight) for weight in keeps.weights]
        for larger in keeps.added:
            for keep, weight_id in zip(larger, weight_ids, strict=True):
                target, effect_id = moves[keep]
                self._builder.add_move(target, weight_id, effect_id)
            self._builder.close_node(ROLL)
