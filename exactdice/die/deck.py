"""The class Deck: cards that are drawn without replacement."""

import itertools
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from exactdice import limits
from exactdice.arith.inputs import Number, whole
from exactdice.arith.text import brief
from exactdice.die import hands
from exactdice.die.chances import abridged
from exactdice.die.die import Die, die_of
from exactdice.die.face_lists import is_list, read_list
from exactdice.die.weight_table import Face, plain_face
from exactdice.errors import DiceError
from exactdice.storing import Stored, stored_as

Cards: TypeAlias = Mapping[Face, Number] | Iterable[Face]


@stored_as("deck")
class Deck(Stored):
    """Cards that are drawn without replacement. It is immutable and hashable, so it can be a state.

    Decks with the same cards are equal, in whatever order those were given. `len` counts the cards,
    and a loop goes through all of them in sorted order.

    Args:
        cards: A list of cards, a mapping from card to count, or text such as "A:4,K:4". A card is
            anything hashable.

    Raises:
        DiceError: If that is no deck, or a count is no whole number from 0 on.

    Examples:
        >>> deck = Deck({"red": 3, "blue": 2})
        >>> deck.draw(2)["blue", "red"]
        Fraction(3, 5)
        >>> len(deck.without(["red"]))
        4
    """

    __slots__ = ("_counts",)
    _counts: dict[Face, int]

    def __init__(self, cards: Cards) -> None:
        if isinstance(cards, str) and is_list(cards):
            cards = read_list(cards)
        counts = _counted(cards)
        if sum(counts.values()) > sys.maxsize:
            raise DiceError(f"a deck may have at most {sys.maxsize:,} cards")
        self._counts = {card: counts[card] for card in hands.sorted_faces(counts)}

    def _recipe(self) -> tuple[Any, ...]:
        return Deck, self._counts

    def draw(self, count: Number) -> Die:
        """Return the die over the sorted tuples of so many cards.

        Args:
            count: A whole number from 0 on.

        Raises:
            DiceError: If the deck has fewer cards.
            LimitError: If there are too many different hands.

        Examples:
            >>> Deck([1, 1, 2]).draw(2)
            Die({(1, 1): 1, (1, 2): 2})
        """
        count = whole(count, "the number of cards to draw")
        if count > len(self):
            raise DiceError(f"cannot draw {brief(count)} from a deck of only {len(self):,}")
        return die_of(hands.draw(self._counts, count))

    def without(self, cards: Cards) -> "Deck":
        """Return the deck that is left when these cards are taken out.

        Args:
            cards: A hand, a list of cards, a mapping from card to count, or a Deck. One card that
                is no collection may stand alone.

        Raises:
            DiceError: If the deck lacks one of them.

        Examples:
            >>> Deck([1, 1, 2, 3]).without((1, 3))
            Deck({1: 1, 2: 1})
        """
        if isinstance(cards, str) or not isinstance(cards, Iterable):
            cards = [cards]
        left = dict(self._counts)
        for card, count in _counted(cards).items():
            present = left.get(card, 0)
            if count > present:
                message = f"cannot take {count:,} of the card {brief(card)} from a deck that has "
                if isinstance(cards, tuple) and cards in self:
                    raise DiceError(f"{message}{present:,}; put the card {brief(cards)} in a list")
                raise DiceError(f"{message}{present:,}")
            left[card] = present - count
        return Deck(left)

    def __len__(self) -> int:
        return sum(self._counts.values())

    def __iter__(self) -> Iterator[Face]:
        for card, count in self._counts.items():
            yield from itertools.repeat(card, count)

    def __contains__(self, card: object) -> bool:
        return card in self._counts

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Deck):
            return NotImplemented
        return self._counts == other._counts

    def __hash__(self) -> int:
        return hash(frozenset(self._counts.items()))

    def __repr__(self) -> str:
        return f"Deck({abridged(self._counts, len(self._counts))})"


def _counted(cards: Any) -> dict[Face, int]:
    """Return how many there are of each card, without those of which there are none."""
    if isinstance(cards, Deck):
        return cards._counts
    if isinstance(cards, Die):
        raise DiceError("a die has chances and no counts; list(die) has one card for each face")
    counts: Counter[Face] = Counter()
    if hasattr(cards, "items"):  # not only a Mapping: a pandas Series would iterate its counts
        for card, count in cards.items():
            if type(count) is not int or count < 0:
                count = whole(count, f"the count of {brief(card)}")
            if count > 0:
                counts[plain_face(card)] += count
        return counts
    if isinstance(cards, str) or not isinstance(cards, Iterable):
        raise DiceError(
            f"a deck is a list of cards, or a mapping from card to count; got {brief(cards)}"
        )
    counts.update(map(plain_face, itertools.islice(cards, limits.FACES.most + 1)))
    limits.FACES.check(counts.total(), "the list of cards", "give a mapping from card to count")
    return counts
