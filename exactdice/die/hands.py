"""Dice over sorted tuples: a pool of equal dice, and a draw from a deck.

A hand of n that has k1 of the first face, k2 of the second, and so on, has the weight

    n! / (k1! k2! ...) * w1^k1 * w2^k2 * ...      in a pool: the multinomial distribution,
    C(c1, k1) * C(c2, k2) * ...                   in a draw: the multivariate hypergeometric one,

where w is the weight of a face, and c the number of its cards. The hands are built from the highest
face down, by putting some of the next face in front of shorter hands. No ordered roll is listed.
"""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import TypeAlias

from exactdice import limits
from exactdice.arith.inputs import is_number
from exactdice.arith.progress import progress
from exactdice.die.weight_table import (
    Face,
    Weight,
    Weights,
    count_of,
    face_values,
    listed,
    total_of,
)
from exactdice.tables import spells_number

Hand: TypeAlias = tuple[Face, ...]

_UNCOUNTED = 10**15  # past so many hands, the counting stops
_HANDS_PER_FORMULA = 1_000  # what a weight that is no integer costs, in hands


def sorted_faces(faces: Iterable[Face]) -> list[Face]:
    """Return the faces in order. Of those that do not compare, numbers come first, then text.

    Faces such as 0.5 are text when a list is read, but go by their values.
    """
    faces = list(faces)
    texts = [face for face in faces if isinstance(face, str)]
    has_decimals = not all(map(str.isdigit, texts))
    if has_decimals and all(is_number(face) or spells_number(face) for face in faces):
        return sorted(faces, key=face_values(faces).__getitem__)
    if not any(isinstance(face, frozenset) for face in faces):  # whose < is no total order
        with suppress(TypeError):
            return sorted(faces)
    return sorted(faces, key=_rank)


def _rank(face: Face) -> tuple[int, Face]:
    if is_number(face):
        return 0, face
    if isinstance(face, str):
        return 1, face
    if isinstance(face, tuple):
        return 2, tuple(map(_rank, face))
    if isinstance(face, frozenset):
        return 3, sorted(map(_rank, face))
    return 4, repr(face)


def pool(die: Weights, count: int) -> Weights:
    """Return the weight of each hand of so many rolls."""
    subject = "the pool"
    limits.ROWS.check(count, "a hand")
    if count == 0:
        return {(): 1}
    hands = _count_multisets(count_of(die), count, subject)
    total = total_of(die)
    if type(total) is int:
        _check_size(hands, count, limits.digits_in_power(total, count), subject)
    else:
        limits.FACES.check(hands * _HANDS_PER_FORMULA, "a pool whose weights are no integers")
        _check_size(hands, count, 0, subject)
    die = listed(die)

    def ways(face: Face, copies: int, size: int) -> Weight:
        return math.comb(size, copies) * die[face] ** copies

    return _hands(dict.fromkeys(die, count), count, ways)


def draw(deck: Mapping[Face, int], count: int) -> Weights:
    """Return the weight of each hand of so many cards, which the deck has."""
    subject = "the draw"
    cards = sum(deck.values())
    fewer = min(count, cards - count)  # a hand is known by what it leaves, too
    limits.ROWS.check(count, "a hand")
    hands = _count_draws(deck, fewer)
    limits.FACES.check(hands, subject, "let cards that count alike be one, as in {rank: 4}")
    _check_size(hands, count, limits.digits_in_power(max(1, cards), fewer), subject)

    def ways(face: Face, copies: int, size: int) -> Weight:
        return math.comb(deck[face], copies)

    weights = _hands(deck, fewer, ways)
    if fewer == count:
        return weights
    every_card = Counter({face: deck[face] for face in sorted_faces(deck)})
    return {_rest_of(every_card, left): weights[left] for left in reversed(weights)}


def _rest_of(cards: Counter[Face], hand: Hand) -> Hand:
    rest = cards.copy()
    rest.subtract(hand)
    return tuple(rest.elements())


def _count_multisets(sides: int, count: int, subject: str) -> int:
    """Return C(sides + count - 1, count), if that is short enough to be worked out."""
    fewer = min(count, sides - 1)
    if fewer > math.log2(_UNCOUNTED):
        limits.FACES.check(_UNCOUNTED, f"a part of {subject}")
    return math.comb(sides + count - 1, fewer)


def _count_draws(deck: Mapping[Face, int], count: int) -> int:
    """Return the number of hands, for a count of at most half the deck.

    It is a coefficient of the product of the polynomials 1 + x + ... + x^copies. Those rise as far
    as the middle, so no lower coefficient of a part of the product is larger.
    """
    hands = [1] + [0] * count
    for copies in deck.values():
        sums = list(itertools.accumulate(hands))
        hands = sums[: copies + 1]
        hands += [high - low for high, low in zip(sums[copies + 1 :], sums, strict=False)]
        if max(hands) > _UNCOUNTED:
            limits.FACES.check(max(hands), "a part of the draw")
    return hands[count]


def _check_size(hands: int, count: int, digits: int, subject: str) -> None:
    limits.FACES.check(hands, subject)
    limits.HAND_CARDS.check(hands * count, subject)
    limits.POLYNOMIAL.check(hands * digits, subject)


def _hands(
    most: Mapping[Face, int], count: int, ways: Callable[[Face, int, int], Weight]
) -> dict[Hand, Weight]:
    """Return the hands in which no face stands more than `most` times, in rising order.

    So many copies of a face multiply the weight by ways(face, copies, the size that they make).
    """
    by_size: dict[int, dict[Hand, Weight]] = {0: {(): 1}}
    to_come = sum(most.values())
    for face in progress(sorted_faces(most)[::-1], "dealing", len(most)):
        to_come -= most[face]
        least = count - to_come  # a shorter hand cannot be filled any more
        # The longest hands go first, so that none is extended twice by one face.
        for old_size in sorted(by_size, reverse=True):
            old = by_size[old_size]
            for size in range(max(least, old_size + 1), min(count, old_size + most[face]) + 1):
                front = (face,) * (size - old_size)
                factor = ways(face, size - old_size, size)
                longer = {front + hand: factor * weight for hand, weight in old.items()}
                by_size.setdefault(size, {}).update(longer)
            if old_size < least:
                del by_size[old_size]
    return dict(reversed(by_size[count].items()))
