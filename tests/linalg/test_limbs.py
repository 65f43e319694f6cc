"""Arrays of limbs against Python's integers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactdice.linalg.limbs import Limbs, Objects

NEAR_POWERS = st.builds(
    lambda sign, bits, offset: sign * 2**bits + offset,
    st.sampled_from([1, -1]),
    st.integers(0, 25).map(lambda count: 8 * count),
    st.integers(-2, 2),
)
NUMBERS = st.one_of(st.integers(-(2**200), 2**200), NEAR_POWERS)
GROWTHS = st.sampled_from([2, 31, 32, 7776, 2**13 - 1, 2**21 - 1, 2**45 - 1])


@given(st.lists(st.tuples(NUMBERS, NUMBERS), min_size=1, max_size=6), GROWTHS, st.booleans())
def test_numbers_that_grow_as_much_as_they_may_keep_their_order(pairs, growth, as_objects):
    integers = Objects() if as_objects else Limbs(growth)
    numbers = [number for pair in pairs for number in pair]
    values = integers.array_of(numbers)
    assert integers.numbers_in(values) == numbers
    for _ in range(3):
        values = integers.carried(values) * growth
        numbers = [number * growth for number in numbers]
    greater = values[:, ::2].copy()
    integers.raise_to(greater, values[:, 1::2].copy())
    assert integers.numbers_in(greater) == list(map(max, numbers[::2], numbers[1::2]))


def test_equal_numbers_with_unequal_limbs_are_equal():
    limbs = Limbs(7776)
    one_way = np.array([[2**48, 2**48], [0, 0]])
    other_way = np.array([[0, 1], [1, 1]])
    limbs.raise_to(one_way, other_way)
    assert limbs.numbers_in(one_way) == [2**48, 2**48 + 1]


def test_a_growth_without_room_is_refused():
    assert not Limbs.can_grow_by(2**45)
    with pytest.raises(OverflowError):
        Limbs(2**45)
