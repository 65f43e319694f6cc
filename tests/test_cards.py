import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sympy.utilities.iterables import multiset_permutations

from exactdice import DiceError, Die, LimitError, Snake, card_trick, cards, limits
from tests import naive

DECKS = st.lists(st.integers(1, 4) | st.integers(1, 12), min_size=1, max_size=7)
PLACES = st.lists(st.integers(1, 8), min_size=1, max_size=3)


@given(DECKS, PLACES, PLACES)
def test_small_decks_agree_with_all_their_orderings(values, starts, magicians):
    meetings = [
        bool(naive.visited(row, a) & naive.visited(row, b))
        for row in multiset_permutations(values)
        for a in starts
        for b in magicians
    ]
    deck = {value: values.count(value) for value in values}
    found = card_trick(deck=deck, start=Die(starts), magician=Die(magicians))
    assert found == Fraction(sum(meetings), len(meetings))


def test_counts_past_a_machine_integer_are_carried():
    """Follow the walkers on a long deck of 2s and 3s, with Python's own integers."""
    twos, threes = 150, 130
    size, met, orders = twos + threes, Fraction(0), {(1, 2, 0, 0): 1}
    largest = 0
    while orders:
        following = {}
        for (rear, front, a, b), count in orders.items():
            if rear == front:
                ways = count * math.perm(twos, a) * math.perm(threes, b)
                met, largest = met + Fraction(ways, math.perm(size, a + b)), max(largest, count)
                continue
            for value, hand in ((2, (a + 1, b)), (3, (a, b + 1))):
                if rear + value <= size and hand[0] <= twos and hand[1] <= threes:
                    key = (*sorted([rear + value, front]), *hand)
                    following[key] = following.get(key, 0) + count
        orders = following
    assert largest > 2**64
    assert card_trick(deck={2: twos, 3: threes}, start=2) == met


def test_narrow_counters_carry_until_their_assumptions_fail(monkeypatch):
    deck = {1: 4, 2: 4, 3: 4, 5: 3}  # with four values, a sum needs three bits more than a limb
    expected = card_trick(deck=deck)
    monkeypatch.setattr(cards, "_HALF", 2)
    monkeypatch.setattr(cards, "_WORD", 7)
    assert card_trick(deck=deck) == expected
    monkeypatch.setattr(cards, "_WORD", 6)
    with pytest.raises(LimitError, match="counters"):
        card_trick(deck=deck)


def test_more_hands_than_a_sum_can_hold_are_refused(monkeypatch):
    assert cards._TERMS.most * (2**cards._HALF - 1) < 2**63
    monkeypatch.setattr(cards, "_TERMS", limits.Limit(1, "hands"))
    assert card_trick(deck={1: 3}, start=2) == 1
    with pytest.raises(LimitError):
        card_trick(deck={1: 4, 2: 4, 3: 4})


@pytest.mark.parametrize("twos", [254, 255, 256])
def test_decks_on_both_sides_of_what_a_byte_counts(twos):
    """Walkers on odd and even places meet if one turns the 1, and the next place is in the deck."""
    size = twos + 1
    assert card_trick(deck={1: 1, 2: twos}, start=2) == Fraction(size - 1, size)


@pytest.mark.parametrize(
    ("court", "real", "independent"),
    [
        (5, "372183226546689819366818578194829/436064440968385678972287765000000", 0.847342),
        (10, "944222480351805207133956227107861/1308193322905157036916863295000000", 0.715940),
    ],
)
def test_the_real_deck(court, real, independent):
    assert card_trick(court=court) == Fraction(real)
    snake = Snake([*range(1, 11), court, court, court], start=Die(10))
    assert float(snake.cdf(52)) == pytest.approx(independent, abs=1e-6)


@pytest.mark.parametrize(
    "deck", [{1: 10**9}, dict.fromkeys(range(1, 14), 16), dict.fromkeys(range(1, 5), 50)]
)
def test_decks_that_are_too_large_are_refused(deck):
    with pytest.raises(LimitError):
        card_trick(deck=deck)


@pytest.mark.parametrize(
    "given", [{"deck": {}}, {"deck": {0: 4}}, {"deck": {1: -1}}, {"court": 0}, {"start": 0}]
)
def test_bad_decks_are_refused(given):
    with pytest.raises(DiceError):
        card_trick(**given)
