import pickle
from collections import Counter
from fractions import Fraction

import numpy
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactdice import DiceError, Die, LimitError
from tests import naive

p = sympy.Symbol("p")


def test_the_ways_to_state_a_die_agree():
    same = [Die(3), Die("d3"), Die("3"), Die([3, 2, 1]), Die(range(1, 4)), Die(numpy.arange(1, 4))]
    same += [Die({1: "1/3", 2: Fraction(1, 3), 3: sympy.Rational(1, 3), 4: 0}), Die("d3+1-1")]
    assert len(set(same)) == 1
    assert all(type(face) is int for die in same for face in die)
    assert Die("2d6+1") == Die(6).total(2).map(lambda total: total + 1)
    assert Die("d6-d6") == Die(6).rolls(2).map(lambda pair: pair[0] - pair[1])


def test_a_die_is_an_immutable_mapping():
    die = Die({"H": 2, "T": 1, "edge": 0})
    assert dict(die) == die == {"H": Fraction(2, 3), "T": Fraction(1, 3)}
    assert (die["edge"], "edge" in die, die.get("edge"), die[[]]) == (0, False, None, 0)
    assert type(die["H"].numerator) is int
    assert pickle.loads(pickle.dumps(die)) == die == eval(repr(die))
    with pytest.raises(TypeError):
        die["H"] = 1


def test_a_huge_fair_die_needs_no_table():
    die = Die(2**128)
    assert (die[2**100], die[0], die["x"], die[1.5]) == (Fraction(1, 2**128), 0, 0, 0)
    assert die.mean == Fraction(2**128 + 1, 2)
    assert die == pickle.loads(pickle.dumps(die))


@given(
    st.dictionaries(
        st.integers(-9, 9) | st.fractions(0, 2, max_denominator=3),
        st.integers(1, 5),
        min_size=1,
        max_size=4,
    ),
    st.integers(0, 4),
)
def test_totals_and_moments_agree_with_enumeration(weights, count):
    totals = Counter()
    for row, chance in naive.rows(weights, count):
        totals[sum(row)] += chance
    die = Die(weights).total(count)
    mean = sum(total * chance for total, chance in totals.items())
    assert die == totals
    assert die.mean == mean
    assert die.variance == sum((total - mean) ** 2 * chance for total, chance in totals.items())
    assert Die(weights).rolls(count) == dict(naive.rows(weights, count))


@pytest.mark.parametrize("faces", [range(1, 7), range(10, -5, -3)])
def test_the_moments_of_a_range_are_those_of_its_list(faces):
    assert (Die(faces).mean, Die(faces).variance) == (Die([*faces]).mean, Die([*faces]).variance)


def test_symbolic_weights_never_meet_a_float():
    die = Die({1: p / 3, 0: 1 - p / 3})
    assert (die[1], die.mean) == (p / 3, p / 3)
    assert die.total(2)[2] == die.together(die)[1, 1] == p**2 / 9
    assert Die({1: 0.5 * p, 2: Fraction(1, 3)})[2] == 2 / (3 * p + 2)
    assert Die({1: p, 2: 2 * p}) == Die([1, 2, 2])


@pytest.mark.parametrize(
    "faces",
    [
        0,
        -1,
        2.5,
        [],
        {},
        {1: 0},
        {1: -1},
        {1: "x"},
        {1: 1 / 3},
        "2d",
        "0d6",
        "HT",
        None,
        [[1]],
        True,
    ],
)
def test_bad_dice_are_refused(faces):
    with pytest.raises(DiceError):
        Die(faces)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Die("99999999d99999"),
        lambda: Die(6).rolls(30),
        lambda: Die(6).total(10**9),
        lambda: Die(2**64).map(str),
    ],
)
def test_dice_that_are_too_large_are_refused(make):
    with pytest.raises(LimitError):
        make()


def test_text_faces_have_no_mean():
    with pytest.raises(DiceError, match="'H'"):
        assert Die(["H", "T"]).mean
