"""From a user's Turn to the faces that the step gets, and from the step's answers to a menu.

A rule may make a new Turn for every state. So all is remembered by what it is made of, and `read`
is called once for each option and hand.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from exactdice.arith.text import brief
from exactdice.die import Face, weights
from exactdice.die.hands import sorted_faces
from exactdice.errors import DiceError, warn
from exactdice.games.rule import State, check_hashable
from exactdice.games.turn import ReadFunction, Turn, ordered_options
from exactdice.turns.keeps import Keeps
from exactdice.turns.model import NOT_ALLOWED, Menu, Option

_MOST_REMEMBERED = 100_000  # offers, and as many options; a new `read` for each state fills both

Refused: TypeAlias = tuple[int, ...]  # the places of the faces for which the step returned None


@dataclass(eq=False, repr=False)
class Offer:
    """A menu before the step has refused any of its faces."""

    menu: Menu
    faces: list[Face]
    read: ReadFunction | None  # it is known by its id, so it must stay alive
    menu_ids: dict[Refused, int] = field(default_factory=dict)


class MenuTable:
    """The menus of a rule, numbered as they are met. Equal ones have one number."""

    def __init__(self) -> None:
        self.menus: list[Menu] = []
        self._menu_ids: dict[Hashable, int] = {}
        self._keeps: dict[Hashable, Keeps] = {}
        self._last_dice: tuple[Turn | None, Keeps | None] = None, None
        self._options: dict[Hashable, Option] = {}
        self._read_options: dict[Hashable, tuple[Option, ReadFunction | None]] = {}
        self._narrowed_options: dict[tuple[Option, Refused], Option] = {}
        self._offers: dict[Hashable, Offer] = {}
        self._is_ever_allowed: dict[Hashable, bool] = {}  # by label

    # Before the step

    def offer(self, turn: Turn, state: State) -> Offer:
        """Return what a turn offers in a state."""
        last_turn, keeps = self._last_dice
        if turn is not last_turn or keeps is None:
            keeps = self._keeps_of(turn)
            self._last_dice = turn, keeps
        labels = self._labels(turn, state)
        key = keeps, turn.rolls, turn.player, id(turn.read), labels
        if key not in self._offers:
            if labels is None:
                options = [self._option(None, keeps.hands, range(keeps.hand_count))]
            else:
                ordered = ordered_options(labels, f"the options of {brief(state)} are")
                options = [self._read_option(keeps, turn.read, label) for label in ordered]
            menu = Menu(keeps, turn.rolls, turn.player, options, does_pick=labels is not None)
            faces = [face for option in options for face in option.faces]
            if len(self._offers) >= _MOST_REMEMBERED:
                self._offers.clear()
            self._offers[key] = Offer(menu, faces, turn.read)
        return self._offers[key]

    def _keeps_of(self, turn: Turn) -> Keeps:
        table = weights(turn.die)
        key = turn.dice, *table, *table.values(), *map(type, table)
        if key not in self._keeps:
            faces = sorted_faces(table)
            self._keeps[key] = Keeps(turn.dice, faces, [int(table[face]) for face in faces])
        return self._keeps[key]

    def _labels(self, turn: Turn, state: State) -> Hashable:
        """Return the options of a state, as a key; None if the turn has none."""
        if not callable(turn.options):
            return turn.options
        try:
            options = turn.options(state)
        except Exception as error:
            error.add_note(f"while listing the options of the state {brief(state)}")
            raise
        if isinstance(options, set | frozenset):
            return frozenset(options)  # to sort them for every state would take long
        return ordered_options(options, f"the options of {brief(state)} are")

    def _read_option(self, keeps: Keeps, read: ReadFunction | None, label: Hashable) -> Option:
        key = keeps, id(read), label, type(label)
        if key not in self._read_options:
            places: dict[Hashable, int] = {}
            readings = []
            for hand in keeps.hands:
                readings.append(places.setdefault(_reading(read, label, hand), len(places)))
            faces = [(label, reading) for reading in places]
            if len(self._read_options) >= _MOST_REMEMBERED:
                self._read_options.clear()
            self._read_options[key] = self._option(label, faces, readings), read
        option, _ = self._read_options[key]
        return option

    def _option(self, label: Hashable, faces: Sequence[Face], readings: Sequence[int]) -> Option:
        """Return the one option that has these parts. Their text tells 1 from True and 1.0."""
        option = Option(label, tuple(faces), tuple(readings))
        key = option.faces, option.readings, repr(option.faces)
        return self._options.setdefault(key, option)

    # After the step

    def menu_id(self, offer: Offer, refused: Refused, state: State) -> int:
        """Return the number of the menu that is left when some faces are refused."""
        if refused not in offer.menu_ids:
            offered = offer.menu
            options = self._allowed_options(offered, refused)
            key = offered.keeps, offered.rolls, offered.player, offered.does_pick, *options
            if key not in self._menu_ids:
                menu = Menu(
                    offered.keeps, offered.rolls, offered.player, options, offered.does_pick
                )
                _check_every_hand(menu, state)
                self._menu_ids[key] = len(self.menus)
                self.menus.append(menu)
            offer.menu_ids[refused] = self._menu_ids[key]
        return offer.menu_ids[refused]

    def _allowed_options(self, menu: Menu, refused: Refused) -> list[Option]:
        options = []
        for option, first in zip(menu.options, menu.first_moves, strict=False):
            count = len(option.faces)
            own = tuple(place - first for place in refused if first <= place < first + count)
            self._is_ever_allowed.setdefault(option.label, False)
            if len(own) < count:
                self._is_ever_allowed[option.label] = True
                options.append(self._narrowed(option, own))
        return options

    def _narrowed(self, option: Option, refused: Refused) -> Option:
        """Return an option without some of its faces."""
        if not refused:
            return option
        if (option, refused) not in self._narrowed_options:
            kept = sorted(set(range(len(option.faces))).difference(refused))
            places = {old: new for new, old in enumerate(kept)}
            faces = [option.faces[old] for old in kept]
            readings = [places.get(old, NOT_ALLOWED) for old in option.readings]
            self._narrowed_options[option, refused] = self._option(option.label, faces, readings)
        return self._narrowed_options[option, refused]

    def warn_of_unused_options(self) -> None:
        """Warn of the options that no state allows with any hand."""
        unused = [label for label, is_allowed in self._is_ever_allowed.items() if not is_allowed]
        if unused:
            warn(
                f"these options are never allowed, since step returns None for them: "
                f"{brief(unused)}; is a return missing?"
            )


def _reading(read: ReadFunction | None, label: Hashable, hand: tuple[Face, ...]) -> Hashable:
    if read is None:
        return hand
    try:
        reading = read(label, hand)
    except Exception as error:
        error.add_note(f"in read, for the option {brief(label)} and the hand {brief(hand)}")
        raise
    if type(reading) is not int:
        check_hashable(reading, f"read({brief(label)}, {brief(hand)}) returned")
    return reading


def _check_every_hand(menu: Menu, state: State) -> None:
    if any(NOT_ALLOWED not in option.readings for option in menu.options):
        return
    for number, hand in enumerate(menu.keeps.hands):
        if not menu.moves_of(number):
            raise DiceError(
                f"in the state {brief(state)}, the hand {brief(hand)} has no option that is "
                "allowed: step returns None for each; every hand needs one, such as to score 0"
            )
