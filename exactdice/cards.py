"""Kruskal's count with a real shuffled deck, in which a card that is turned cannot come again.

Always move the walker who trails. It turns a card of value v, and the gap g between the walkers
becomes |g - v|. If they start at a and b and the cards turned add up to s, they meet at place
(a + b + s)/2. So success depends only on the hand, which is the multiset of the cards turned, and
on the order of turning.

Let W(H, g) count the orders of the values in a hand H that close the gap g with their last card.
Dynamic programming over the first card, by rising sum of the hand, gives

    W(H, g) = sum over the values v in H of W(H - v, |g - v|),    for g > 0,

where W(H, 0) is 1 for the empty hand, and else 0. In a deck of n cards with c(v) copies of v, each
order of a hand of k cards, h(v) of them of value v, has the chance

    (product over v of c(v) falling h(v)) / (n falling k).

Hands with the same numerator and the same k are of one kind, and are weighed together. The counts W
outgrow a machine word, so each is a column of limbs in an array of int64.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from flint import fmpz_poly
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import fraction
from exactdice.arith.inputs import Number, whole
from exactdice.arith.progress import progress
from exactdice.arith.text import brief
from exactdice.die import Die, DieLike, counting_die, is_symbolic
from exactdice.errors import DiceError, LimitError

if TYPE_CHECKING:  # numpy is slow to import, so each function imports it on use
    import numpy as np
    from numpy.typing import NDArray

_Integers: TypeAlias = "NDArray[np.int64]"

_FIRST_TEN = Die(10)
_ADVICE = "choose fewer cards or fewer different values"
_WORD = 62  # bits of an int64 that a sum of limbs may fill, which leaves one for the carry
_HALF = 31  # limbs are added up in halves of so many bits
_TERMS = limits.Limit(2 ** (63 - _HALF) - 1, "hands with one sum")  # whose halves fit an int64


def card_trick(
    *,
    court: int = 5,
    deck: Mapping[int, int] | None = None,
    start: Number | DieLike = _FIRST_TEN,
    magician: Number | DieLike = 1,
) -> Fraction:
    """Return the chance that two walkers visit a common card of a shuffled deck.

    This is Kruskal's count. A walker on a card of value v goes on by v places.

    Args:
        court: The value of each jack, queen and king in the deck of 52 cards.
        deck: The copies of each value, in place of those 52 cards.
        start: The place of the spectator's first card, from 1 on, or a die over such places.
        magician: The same for the magician.

    Raises:
        DiceError: If the deck is empty, or a value, a count or a place is out of range.
        LimitError: If the deck has too many cards, or too many different values.

    Examples:
        >>> card_trick(deck={1: 2, 2: 1}, start=3)
        Fraction(2, 3)
    """
    copies = deck_of(court, deck)
    size = sum(copies.values())
    starts = _starts(magician, start, size)
    largest_sum = 0
    for gap, by_room in starts.items():
        if gap > 0:
            largest_sum = max(largest_sum, *by_room)
    usable = {value: count for value, count in copies.items() if value <= largest_sum}
    hands = _Hands(usable, size, largest_sum, max(starts, default=0))
    success = mpq(0)
    for total, layer in enumerate(progress(hands.layers(), "counting hands", largest_sum + 1)):
        for gap in starts.keys() & layer.orders.keys():
            share = sum(chance for room, chance in starts[gap].items() if room >= total)
            if share > 0:
                success += hands.chance(layer, gap) * share
    return fraction(success)


def _starts(
    magician: Number | DieLike, spectator: Number | DieLike, size: int
) -> dict[int, dict[int, Fraction]]:
    """Return the chance of each start within the deck, by its gap and then by its room.

    The room is the largest sum of turned cards with which the walkers meet inside the deck.
    """
    first = counting_die(magician, "a start", limits.PLACE)
    second = counting_die(spectator, "a start", limits.PLACE)
    if is_symbolic(first) or is_symbolic(second):
        raise DiceError("the starts need numbers as weights, not symbols")
    starts: dict[int, dict[int, Fraction]] = {}
    for (a, b), chance in first.together(second).items():
        if max(a, b) <= size:
            by_room = starts.setdefault(abs(a - b), defaultdict(Fraction))
            by_room[2 * size - a - b] += fraction(chance)
    return starts


def deck_of(court: int, deck: Mapping[int, int] | None) -> dict[int, int]:
    """Return the copies of each value, in rising order of value."""
    copies: Counter[int] = Counter()
    if deck is None:
        copies.update(dict.fromkeys(range(1, 11), 4))
        copies[whole(court, "the value of a court card", 1)] += 12
    elif not isinstance(deck, Mapping):
        raise DiceError(f"a deck maps each value to its copies, as {{1: 4}}; got {brief(deck)}")
    else:
        for value, count in deck.items():
            copies[whole(value, "the value of a card", 1)] += whole(count, "the number of copies")
    if copies.total() == 0:
        raise DiceError("the deck has no cards")
    limits.DECK.check(copies.total(), "the deck")
    return {value: count for value, count in sorted(copies.items()) if count > 0}


class _Layer(NamedTuple):
    """The hands with one sum, in colexicographic order.

    Adding a card keeps that order. So the hands here that hold a value line up, with no search,
    with those of an earlier layer that have room for it.
    """

    held: _Integers  # [value, hand]: the copies in the hand
    ends: list[int]  # for each value, the number of hands with no higher one
    kinds: _Integers  # [hand]: a number that it shares with the hands that are as likely
    orders: dict[int, _Integers]  # gap -> [limb, hand]: W(hand, gap), and a last column of zeros


class _Card(NamedTuple):
    """A value that a hand of some sum may hold."""

    row: int  # of the value in `held`
    value: int
    before: _Layer  # the hands whose sum is less by this value


class _Hands:
    """Builds the layers for the sums from 0 to the largest."""

    def __init__(
        self, copies: Mapping[int, int], size: int, largest_sum: int, start_gap: int
    ) -> None:
        self._copies = copies
        self._size = size
        self._largest_sum = largest_sum
        self._highest_value = max(copies, default=1)
        self._widest_gap = min(size, max(self._highest_value - 1, start_gap))
        # One limb from each value is added before the carry, and their sum must fit an int64.
        spare = len(copies).bit_length()
        self._limb_bits = _WORD - spare
        # The carry out of the top limb has at most spare + 1 bits, and becomes a limb as it is.
        if self._limb_bits <= spare:
            raise LimitError("the deck has too many different values for its counters", _ADVICE)
        self._kinds = {(1, 0): 0}  # (the ways to draw the hand in one order, its cards) -> number
        self._words = self._checked_size()

    def _checked_size(self) -> int:
        """Return the most words that are held at once, for each limb of the counters."""
        series = fmpz_poly([1])  # the generating function of the hands, by their sum
        for value, copies in self._copies.items():
            most_held = min(copies, self._largest_sum // value)
            factor = fmpz_poly([1] * (most_held + 1)).inflate(value)
            series = series.mul_low(factor, self._largest_sum + 1)
        hands = [int(count) for count in series.coeffs()]
        values = len(self._copies)
        words_each = (self._widest_gap + 1) // 2 + 2 + values // 8
        kept_layers = self._highest_value + 2
        kept_hands = max(sum(hands[k : k + kept_layers]) for k in range(len(hands)))
        limits.HANDS.check(kept_hands * words_each, "the deck", _ADVICE)
        limits.STEPS.check(sum(hands) * words_each * values // 30, "the deck", _ADVICE)
        # Each kind of hand is weighed in Python, which outweighs the rest if copies are many.
        kinds = 1
        for copies, alike in Counter(self._copies.values()).items():
            kinds *= math.comb(alike + copies, alike)
        limits.STEPS.check(400 * sum(min(count, kinds) for count in hands), "the deck", _ADVICE)
        return kept_hands * words_each

    def layers(self) -> Iterator[_Layer]:
        """Yield the layers, and keep only those that later ones draw on."""
        import numpy as np

        empty_hand = _Layer(
            held=self._no_copies(1),
            ends=[1] * len(self._copies),
            kinds=np.zeros(1, np.intp),
            orders={0: np.array([[1, 0]], np.int64)},
        )
        recent = {0: empty_hand}
        yield empty_hand
        for total in range(1, self._largest_sum + 1):
            cards = []
            for row, value in enumerate(self._copies):
                if value <= total:
                    cards.append(_Card(row, value, recent[total - value]))
            layer = self._list_hands(cards)
            self._count_orders(layer, total, cards)
            self._carry(layer)
            recent[total] = layer
            recent.pop(total - self._highest_value, None)
            yield layer

    def _no_copies(self, hands: int) -> _Integers:
        """Return `held` for so many empty hands. No hand holds more than the deck has cards."""
        import numpy as np

        return np.zeros((len(self._copies), hands), np.min_scalar_type(self._size))

    def _list_hands(self, cards: list[_Card]) -> _Layer:
        """List each hand once, as an earlier hand and a card at least as high as its own."""
        import numpy as np

        blocks = [self._no_copies(0)]
        kinds: list[_Integers] = [np.zeros(0, np.intp)]
        ends = []
        count = 0
        for row, value, before in cards:
            copies = self._copies[value]
            chosen = np.flatnonzero(before.held[row, : before.ends[row]] < copies)
            block = before.held.take(chosen, axis=1)
            kinds.append(self._kinds_after_draw(before.kinds[chosen], copies - block[row], copies))
            block[row] += 1
            blocks.append(block)
            count += len(chosen)
            ends.append(count)
        ends += [count] * (len(self._copies) - len(cards))
        return _Layer(np.concatenate(blocks, axis=1), ends, np.concatenate(kinds), {})

    def _kinds_after_draw(self, kinds: _Integers, left: _Integers, copies: int) -> _Integers:
        """Return the kinds after one of `left` equal cards is drawn."""
        import numpy as np

        # A pair is packed into one index, so the largest must fit that type.
        indices = limits.Limit(int(np.iinfo(kinds.dtype).max), "kinds of hands")
        indices.check(len(self._kinds) * (copies + 1), "the deck", _ADVICE)
        pairs, places = np.unique(kinds * (copies + 1) + left, return_inverse=True)
        known = list(self._kinds)
        after = []
        for pair in pairs.tolist():
            kind, choices = divmod(pair, copies + 1)
            ways, drawn = known[kind]
            after.append(self._kinds.setdefault((ways * choices, drawn + 1), len(self._kinds)))
        return np.array(after, np.intp)[places]

    def _count_orders(self, layer: _Layer, total: int, cards: list[_Card]) -> None:
        """Fill in the orders: whichever card is turned first, the rest close the gap it leaves."""
        import numpy as np

        count = len(layer.kinds)
        if count == 0:
            return
        limbs = 1
        for card in cards:
            for orders in card.before.orders.values():
                limbs = max(limbs, len(orders))
        first_gap = 2 - total % 2  # a hand closes only gaps with the parity of its sum
        for row, value, before in cards:
            # The index of each hand without this card; that of the zeros if it holds none.
            without = np.full(count + 1, len(before.kinds))
            has_room = before.held[row] < self._copies[value]
            without[:-1][layer.held[row] > 0] = np.flatnonzero(has_room)
            for gap in range(first_gap, self._widest_gap + 1, 2):
                rest = before.orders.get(abs(gap - value))
                if rest is None:
                    continue
                if gap not in layer.orders:
                    layer.orders[gap] = np.zeros((limbs, count + 1), np.int64)
                layer.orders[gap][: len(rest)] += rest.take(without, axis=1)

    def _carry(self, layer: _Layer) -> None:
        """Bring each limb of the orders back to its width, with a new limb on top if needed."""
        import numpy as np

        mask = (1 << self._limb_bits) - 1
        for gap, orders in layer.orders.items():
            carry: _Integers | int = 0
            for limb in orders:
                limb += carry
                carry = limb >> self._limb_bits
                limb &= mask
            if np.any(carry):
                limits.HANDS.check(self._words * (len(orders) + 1), "the deck", _ADVICE)
                layer.orders[gap] = np.vstack([orders, carry])

    def chance(self, layer: _Layer, gap: int) -> mpq:
        """Return the chance that the walkers close the gap with a hand of this layer."""
        import numpy as np

        _TERMS.check(len(layer.kinds), "the deck", _ADVICE)
        known = list(self._kinds)
        numerators: Counter[int] = Counter()  # by the number of cards drawn
        for shift, half in self._halves(layer.orders[gap][:, :-1]):
            sums = np.zeros(len(known), np.int64)
            np.add.at(sums, layer.kinds, half)
            for kind in np.flatnonzero(sums).tolist():
                ways, drawn = known[kind]
                numerators[drawn] += (ways * int(sums[kind])) << shift
        chance = mpq(0)
        for drawn, numerator in numerators.items():
            chance += mpq(numerator, math.perm(self._size, drawn))
        return chance

    def _halves(self, orders: _Integers) -> Iterator[tuple[int, _Integers]]:
        """Yield the halves of the limbs, each after the place of its lowest bit."""
        mask = (1 << _HALF) - 1
        for place, limb in enumerate(orders):
            shift = place * self._limb_bits
            yield shift, limb & mask
            yield shift + _HALF, limb >> _HALF
