"""Kruskal's count with a real shuffled deck, in which a card that is turned cannot come again.

Always move the walker who trails. It turns a card of value v, and the gap g between the walkers
becomes |g - v|. If they start at a and b and the cards turned add up to s, they meet at place
(a + b + s)/2. So success depends only on the hand, which is the multiset of the cards turned, and
on the order of turning. We count the orders that close each gap for each hand, and apply the
deck's falling-factorial weights last.
"""

import importlib
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpz_poly
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import fraction
from exactdice.arith.inputs import whole
from exactdice.arith.progress import progress
from exactdice.arith.text import brief
from exactdice.die import Die, counting_die, is_symbolic
from exactdice.errors import DiceError, LimitError

Array = Any  # numpy is imported on first use, so its class cannot be named

_FIRST_TEN = Die(10)
_ADVICE = "choose fewer cards or fewer different values"
_WORD = 62  # bits of an int64 that a sum of limbs may fill, which leaves one for the carry
_HALF = 31  # limbs are added up in halves of so many bits
_TERMS = limits.Limit(2 ** (63 - _HALF) - 1, "hands with one sum")  # whose halves fit an int64


def card_trick(
    *,
    court: int = 5,
    deck: Mapping[int, int] | None = None,
    start: Any = _FIRST_TEN,
    magician: Any = 1,
) -> Fraction:
    """Return the chance that two walkers visit a common card of a shuffled deck.

    The deck has 52 cards, with the courts worth `court`, unless `deck` maps values to copies.
    `start` and `magician` are places, or dice over places.

    >>> card_trick(deck={1: 2, 2: 1}, start=2)
    Fraction(1, 1)
    """
    copies = deck_of(court, deck)
    size = sum(copies.values())
    first, second = (counting_die(x, "a start", limits.PLACE) for x in (magician, start))
    if is_symbolic(first) or is_symbolic(second):
        raise DiceError("the starts need numbers as weights, not symbols")
    rooms: dict[int, Counter[int]] = {}  # gap -> the largest sum that meets in the deck -> chance
    for (a, b), chance in first.together(second).items():
        if max(a, b) <= size:
            room: Any = rooms.setdefault(abs(a - b), Counter())
            room[2 * size - a - b] += chance
    most = max((room for gap in rooms for room in rooms[gap] if gap), default=0)
    hands = _Hands(
        {v: c for v, c in copies.items() if v <= most}, size, most, max(rooms, default=0)
    )
    success = mpq(0)
    for total, layer in enumerate(progress(hands.layers(), "counting hands", most + 1)):
        for gap in rooms.keys() & layer.orders.keys():
            if share := sum(chance for room, chance in rooms[gap].items() if room >= total):
                success += hands.chance(layer, gap) * share
    return fraction(success)


def deck_of(court: int, deck: Mapping[int, int] | None) -> dict[int, int]:
    """Return the copies of each value, in rising order of value."""
    copies: Counter[int] = Counter()
    if deck is None:
        copies.update(4 * [*range(1, 11), *3 * [whole(court, "the value of a court card", 1)]])
    elif not isinstance(deck, Mapping):
        raise DiceError(f"a deck maps each value to its copies, as {{1: 4}}; got {brief(deck)}")
    else:
        for value, count in deck.items():
            copies[whole(value, "the value of a card", 1)] += whole(count, "the number of copies")
    if not copies.total():
        raise DiceError("the deck has no cards")
    limits.DECK.check(copies.total(), "the deck")
    return dict(sorted((+copies).items()))


class _Layer(NamedTuple):
    """The hands with one sum, in colexicographic order.

    Adding a card keeps that order. So the hands here that hold a value line up, with no search,
    with those of an earlier layer that have room for it.
    """

    held: Array  # [value, hand]: the copies in the hand
    ends: list[int]  # for each value, the number of hands with no higher one
    kinds: Array  # [hand]: a number that it shares with the hands that are as likely
    orders: dict[int, Array]  # gap -> [limb, hand]: the orders that close it; one spare 0 ends it


class _Hands:
    """Builds the layers for the sums from 0 to `most`."""

    def __init__(self, copies: Mapping[int, int], size: int, most: int, start_gap: int) -> None:
        self._copies, self._size, self._most = copies, size, most
        self._reach = max(copies, default=1)
        self._widest = min(size, max(self._reach - 1, start_gap))
        # One limb from each value is added before the carry, and their sum must fit an int64.
        spare = len(copies).bit_length()
        self._width = _WORD - spare
        # The carry out of the top limb has at most spare + 1 bits, and becomes a limb as it is.
        if self._width <= spare:
            raise LimitError("the deck has too many different values for its counters", _ADVICE)
        self._kinds = {(1, 0): 0}  # (the ways to draw the hand in one order, its cards) -> number
        self._words = self._checked_size()
        self._numpy: Any = importlib.import_module("numpy")

    def _checked_size(self) -> int:
        """Return the most words that are held at once, for each limb of the counters."""
        counts = fmpz_poly([1])  # of the hands with each sum
        for value, copies in self._copies.items():
            factor = fmpz_poly([1] * (min(copies, self._most // value) + 1)).inflate(value)
            counts = counts.mul_low(factor, self._most + 1)
        hands = list(map(int, counts.coeffs()))
        each = (self._widest + 1) // 2 + 2 + len(self._copies) // 8  # in words, with one limb
        held = max(sum(hands[k : k + self._reach + 2]) for k in range(len(hands)))
        limits.HANDS.check(held * each, "the deck", _ADVICE)
        limits.STEPS.check(sum(hands) * each * len(self._copies) // 30, "the deck", _ADVICE)
        # Each kind of hand is weighed in Python, which outweighs the rest if copies are many.
        kinds = math.prod(math.comb(n + c, n) for c, n in Counter(self._copies.values()).items())
        limits.STEPS.check(400 * sum(min(count, kinds) for count in hands), "the deck", _ADVICE)
        return held * each

    def layers(self) -> Iterator[_Layer]:
        """Yield the layers, and keep only those that later ones draw on."""
        np, values = self._numpy, len(self._copies)
        # No hand holds more copies than the deck has cards.
        held = np.zeros((values, 1), np.min_scalar_type(self._size))
        recent = {
            0: _Layer(held, [1] * values, np.zeros(1, np.intp), {0: np.array([[1, 0]], "i8")})
        }
        yield recent[0]
        for total in range(1, self._most + 1):
            earlier = [
                (index, value, recent[total - value])
                for index, value in enumerate(self._copies)
                if value <= total
            ]
            recent[total] = self._hands(earlier, held[:, :0])
            self._count_orders(recent[total], total, earlier)
            recent.pop(total - self._reach, None)
            yield recent[total]

    def _hands(self, earlier: list[tuple[int, int, _Layer]], none: Array) -> _Layer:
        """List each hand once, as an earlier hand and a card at least as high as its own."""
        np = self._numpy
        blocks, kinds, ends = [none], [np.zeros(0, np.intp)], [0]
        for index, value, layer in earlier:
            copies = self._copies[value]
            chosen = np.flatnonzero(layer.held[index, : layer.ends[index]] < copies)
            blocks.append(layer.held.take(chosen, axis=1))
            kinds.append(self._drawn(layer.kinds[chosen], copies - blocks[-1][index], copies))
            blocks[-1][index] += 1
            ends.append(ends[-1] + len(chosen))
        ends += ends[-1:] * (len(self._copies) - len(earlier))
        return _Layer(np.concatenate(blocks, axis=1), ends[1:], np.concatenate(kinds), {})

    def _drawn(self, kinds: Array, left: Array, copies: int) -> Array:
        """Return the kinds after one of `left` equal cards is drawn."""
        # A pair is packed into one index, so the largest must fit that type.
        indices = limits.Limit(int(self._numpy.iinfo(kinds.dtype).max), "kinds of hands")
        indices.check(len(self._kinds) * (copies + 1), "the deck", _ADVICE)
        pairs, places = self._numpy.unique(kinds * (copies + 1) + left, return_inverse=True)
        known, after = list(self._kinds), []
        for kind, choices in (divmod(pair, copies + 1) for pair in pairs.tolist()):
            ways, cards = known[kind]
            after.append(self._kinds.setdefault((ways * choices, cards + 1), len(self._kinds)))
        return self._numpy.array(after, self._numpy.intp)[places]

    def _count_orders(
        self, new: _Layer, total: int, earlier: list[tuple[int, int, _Layer]]
    ) -> None:
        """Fill in the orders: whichever card is turned first, the rest close the gap it leaves."""
        np, count = self._numpy, len(new.kinds)
        limbs = max((len(c) for _, _, layer in earlier for c in layer.orders.values()), default=1)
        for index, value, layer in earlier if count else ():
            without = np.full(count + 1, len(layer.kinds))
            without[:-1][new.held[index] > 0] = np.flatnonzero(
                layer.held[index] < self._copies[value]
            )
            for gap in range(2 - total % 2, self._widest + 1, 2):
                if (rest := layer.orders.get(abs(gap - value))) is not None:
                    if gap not in new.orders:
                        new.orders[gap] = np.zeros((limbs, count + 1), np.int64)
                    new.orders[gap][: len(rest)] += rest.take(without, axis=1)
        for gap, orders in new.orders.items():
            carry = 0
            for limb in orders:
                limb += carry
                carry = limb >> self._width
                limb &= (1 << self._width) - 1
            if np.any(carry):
                limits.HANDS.check(self._words * (len(orders) + 1), "the deck", _ADVICE)
                new.orders[gap] = np.vstack([orders, carry])

    def chance(self, layer: _Layer, gap: int) -> mpq:
        """Return the chance that the walkers close the gap with a hand of this layer."""
        np, known = self._numpy, list(self._kinds)
        _TERMS.check(len(layer.kinds), "the deck", _ADVICE)
        by_cards: Counter[int] = Counter()
        for place, limb in enumerate(layer.orders[gap][:, :-1]):
            for shift, half in ((0, limb & (1 << _HALF) - 1), (_HALF, limb >> _HALF)):
                sums = np.zeros(len(known), np.int64)
                np.add.at(sums, layer.kinds, half)
                for kind in np.flatnonzero(sums).tolist():
                    ways, cards = known[kind]
                    by_cards[cards] += ways * int(sums[kind]) << place * self._width + shift
        return sum((mpq(top, math.perm(self._size, k)) for k, top in by_cards.items()), mpq(0))
