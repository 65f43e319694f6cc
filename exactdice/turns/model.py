"""A game in which some rolls are turns.

A turn ends with a move: an option, together with what it reads in the last hand. Many hands read
alike, so a turn has far fewer moves than hands times options. Its `Menu` tells which move each hand
makes with each option, and is shared by all the states that have those options.

A position is a turn, the rolls that are left, and a hand. Positions are numbered after the nodes,
but nothing is stored for them: Yahtzee has 400 million.
"""

import bisect
import itertools
import math
import zlib
from array import array
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from exactdice.arith.lazy import lazy
from exactdice.chains import Model
from exactdice.die import Face
from exactdice.linalg import IndexArray, index_array
from exactdice.storing import Stored, stored_as
from exactdice.turns.keeps import Keeps

NOT_ALLOWED = -1
NO_TURN = -1
_STORED_INTEGERS = "<i4"


@stored_as("option of a turn")
@dataclass(eq=False, repr=False)
class Option(Stored):
    """With this option, the step gets faces[readings[h]] for hand h, unless that is NOT_ALLOWED."""

    label: Hashable
    faces: Sequence[Face]
    readings: Sequence[int]

    def _recipe(self) -> tuple[Any, ...]:
        return Option, self.label, self.faces, self.readings


@stored_as("menu of a turn")
@dataclass(eq=False, repr=False)
class Menu(Stored):
    """The dice of a turn, and its options. Its moves are the faces of one option after another.

    Every hand has an option that is allowed. If the player does not pick, there is just one.
    """

    keeps: Keeps
    rolls: int
    player: int
    options: Sequence[Option]
    does_pick: bool

    def _recipe(self) -> tuple[Any, ...]:
        return Menu, self.keeps, self.rolls, self.player, self.options, self.does_pick

    @lazy
    def first_moves(self) -> list[int]:
        """Where the moves of each option start, and where the last end."""
        return [0, *itertools.accumulate(len(option.faces) for option in self.options)]

    @property
    def rolls_left(self) -> range:
        """The numbers of rolls that are left when the player decides, in the order of play."""
        if self.does_pick:
            return range(self.rolls - 1, -1, -1)
        return range(self.rolls - 1, 0, -1)

    @property
    def dice_rolled(self) -> int:
        """The most dice that one such turn rolls."""
        return self.rolls * self.keeps.dice

    @property
    def denominator_bits(self) -> int:
        """About the length of the denominator of a chance in one such turn."""
        return math.ceil(self.dice_rolled * math.log2(self.keeps.total))

    @property
    def steps(self) -> int:
        """About how many sums and comparisons the value of one such turn takes."""
        keeps = self.keeps
        with_one_more_die = keeps.first_hand * len(keeps.faces)
        return 2 * self.rolls * with_one_more_die + len(self.options) * keeps.hand_count

    def moves_of(self, hand: int) -> dict[Hashable, int]:
        """Return the move that a hand makes with each option that is allowed, by its label."""
        moves = {}
        for option, first_move in zip(self.options, self.first_moves, strict=False):
            reading = option.readings[hand]
            if reading != NOT_ALLOWED:
                moves[option.label] = first_move + reading
        return moves


class Position(NamedTuple):
    """Where the player of a turn decides: what to keep, or with no roll left, the option."""

    node: int
    rolls_left: int
    hand: int


@dataclass(eq=False, repr=False)
class TurnModel(Stored):
    """Node i of `outline` is a turn with menus[menu_ids[i]], unless that id is NO_TURN.

    In the outline, a turn is a roll with one move to each node that it can lead to. That gives the
    graph of the game. Its true moves are those from row_starts[i] up to row_starts[i + 1] here.
    Their effects are those of the outline.
    """

    outline: Model
    menus: Sequence[Menu]
    menu_ids: IndexArray
    row_starts: IndexArray
    targets: IndexArray
    effect_ids: IndexArray

    def _recipe(self) -> tuple[Any, ...]:
        moves = _compressed(self.targets), _compressed(self.effect_ids)
        return _restored, self.outline, self.menus, self.menu_ids, self.row_starts, *moves

    @property
    def size(self) -> int:
        """The number of nodes."""
        return len(self.menu_ids)

    def is_turn(self, node: int) -> bool:
        """Tell whether a node is a turn."""
        return self.menu_ids[node] != NO_TURN

    def menu(self, node: int) -> Menu:
        """Return the menu of a turn."""
        return self.menus[self.menu_ids[node]]

    @lazy
    def turns(self) -> IndexArray:
        """The nodes that are turns."""
        return index_array(filter(self.is_turn, range(self.size)))

    @lazy
    def steps(self) -> int:
        """About how many sums and comparisons the values of all turns take."""
        by_menu = [menu.steps for menu in self.menus]
        return sum(by_menu[self.menu_ids[node]] for node in self.turns)

    @lazy
    def has_cycles(self) -> bool:
        """Whether a play can come back to a node."""
        graph = self.outline.graph
        if graph.condensation.count < graph.size:
            return True
        return any(node in graph.row(node) for node in range(graph.size))

    # The numbers of positions

    @lazy
    def _first_positions(self) -> Sequence[int]:
        """The number of each node's first position, and the number after the last of all."""
        by_menu = [len(menu.rolls_left) * menu.keeps.hand_count for menu in self.menus]
        counts = [0] * self.size
        for node in self.turns:
            counts[node] = by_menu[self.menu_ids[node]]
        return array("q", itertools.accumulate(counts, initial=self.size))

    @property
    def positions(self) -> range:
        """The numbers of all positions."""
        return range(self.size, self._first_positions[-1])

    def number_of(self, node: int, rolls_left: int, hand: int) -> int:
        """Return the number of a position. Those of the hands of one roll follow each other."""
        menu = self.menu(node)
        rolls_before = menu.rolls - 1 - rolls_left
        return self._first_positions[node] + rolls_before * menu.keeps.hand_count + hand

    def position(self, number: int) -> Position:
        """Return the position that has a number."""
        node = bisect.bisect_right(self._first_positions, number) - 1
        menu = self.menu(node)
        rolls_before, hand = divmod(number - self._first_positions[node], menu.keeps.hand_count)
        return Position(node, menu.rolls - 1 - rolls_before, hand)


def move_array() -> IndexArray:
    """Return an empty array for the targets or effects. It takes lists faster without a sign."""
    return array("I")


def _compressed(values: IndexArray) -> bytes:
    """Return an array in little room. The moves of turns repeat a great deal."""
    import numpy as np

    return zlib.compress(
        np.frombuffer(values, np.intc).astype(_STORED_INTEGERS, copy=False).data, level=1
    )


def _expanded(data: bytes) -> IndexArray:
    import numpy as np

    values = move_array()
    stored = np.frombuffer(zlib.decompress(data), _STORED_INTEGERS)
    values.frombytes(np.asarray(stored, np.intc).view(np.uint8).data)
    return values


@stored_as("model with turns")
def _restored(
    outline: Model,
    menus: Sequence[Menu],
    menu_ids: IndexArray,
    row_starts: IndexArray,
    targets: bytes,
    effect_ids: bytes,
) -> TurnModel:
    return TurnModel(
        outline, menus, menu_ids, row_starts, _expanded(targets), _expanded(effect_ids)
    )
