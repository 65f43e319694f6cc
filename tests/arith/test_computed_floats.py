"""One rule reads computed floats, for dice and for matrices, in Python and in files."""

import math
import random
import warnings
from fractions import Fraction as F

import numpy
import pytest

from exactdice import DiceError, DiceWarning, Die, Game
from exactdice.games.transition_rows import row_weights


def by_die(row, path):
    return Die(dict(enumerate(row)))


def by_matrix(row, path):
    return Game.from_matrix([row] * len(row)).after(1)


def by_die_file(row, path):
    path.write_text("".join(f"{face},{chance}\n" for face, chance in enumerate(row)))
    return Die.read(path)


def by_matrix_file(row, path):
    path.write_text((",".join(map(str, row)) + "\n") * len(row))
    return Game.read(path).after(1)


IN_PYTHON = [by_die, by_matrix]
ROADS = [*IN_PYTHON, by_die_file, by_matrix_file]


def as_printed(row):
    return Die({face: F(str(chance)) for face, chance in enumerate(row)})


@pytest.mark.parametrize("read", ROADS)
@pytest.mark.parametrize(
    ("row", "weights"),
    [
        ([0.8, 1 - 0.8], [4, 1]),
        ([1 / 3, 2 / 3], [1, 2]),
        ([1 / 7] * 7, [1] * 7),
        ([0.333333333333333, 0.666666666666667], [1, 2]),
        ([0.9999999, 1 - 0.9999999], [9999999, 1]),
        ([k / 999983 for k in (1, 123456, 876526)], [1, 123456, 876526]),
    ],
)
def test_floats_next_to_short_fractions_are_those(read, row, weights, tmp_path):
    assert read(row, tmp_path / "a.csv") == Die(dict(enumerate(weights)))


@pytest.mark.parametrize("read", IN_PYTHON)
@pytest.mark.parametrize("kind", [numpy.float32, numpy.float64])
def test_counts_over_their_sum_come_back(read, kind):
    for counts in numpy.random.default_rng(1).integers(1, 25, size=(100, 4)):
        row = counts.astype(kind) / kind(counts.sum())
        assert read(list(row), None) == Die(dict(enumerate(counts.tolist())))


@pytest.mark.parametrize("read", IN_PYTHON)
@pytest.mark.parametrize("kind", [numpy.float32, numpy.float64])
def test_other_floats_count_as_they_print(read, kind):
    for weights in numpy.random.default_rng(2).random((30, 5)).astype(kind):
        row = list(weights / weights.sum())
        with pytest.warns(DiceWarning, match="count as they print"):
            assert read(row, None) == as_printed(row)


@pytest.mark.parametrize("read", ROADS)
@pytest.mark.parametrize("row", [[0.5, 0.5, 1e-20 / 3], [0.7, 0.3, 1 - 0.7 - 0.3]])
def test_a_tiny_chance_is_kept(read, row, tmp_path):
    with pytest.warns(DiceWarning, match="count as they print"):
        assert read(row, tmp_path / "a.csv") == as_printed(row)


def test_what_rounding_leaves_below_zero_is_zero():
    assert Die({1: 0.9, 2: 0.1, 3: 1 - 0.9 - 0.1}) == Die({1: 9, 2: 1})


def test_a_pair_never_becomes_fractions_in_silence():
    generator = random.Random(3)
    doubtful = 0
    for _ in range(10_000):
        x = generator.random()
        with warnings.catch_warnings(record=True, action="always") as caught:
            Die({0: x, 1: 1 - x})
        if not caught:
            assert len(str(x)) <= 15 or len(str(1 - x)) <= 15
        doubtful += any("accident" in str(warning.message) for warning in caught)
    assert 0 < doubtful < 30


@pytest.mark.parametrize(
    "weights", [{1: 1 / 3}, {1: 1 / 3, 2: 1}, {1: 1 / 3, 2: 0.666667}, {1: math.pi, 2: "pi"}]
)
def test_a_lone_long_float_is_refused(weights):
    with pytest.raises(DiceError, match="probably rounded"):
        Die(weights)


def test_long_floats_are_refused_where_no_sum_vouches_for_them():
    with pytest.raises(DiceError, match="probably rounded"):
        Die({1: 1 / 3}, rest=2)
    with pytest.raises(DiceError, match=r"row 0.*probably rounded"):
        Game.from_matrix([[1 / 3, 0.666], [1, 0]])
    with pytest.raises(DiceError, match=r"row 0.*probably rounded"):
        Game.from_matrix([[1 / 3, 2], [1, 0]], counts=True)


def test_in_a_file_they_count_as_written(tmp_path):
    with pytest.warns(DiceWarning, match="as they are written"):
        assert by_die_file([1 / 3, 1], tmp_path / "a.csv") == as_printed([1 / 3, 1])
    exact = [F(10**15 + 1, 3 * 10**15), F(2 * 10**15 - 1, 3 * 10**15)]
    assert by_matrix_file(exact, tmp_path / "a.csv")[0] == exact[0]


def test_many_rows_get_one_warning():
    rows = {(0, 0): {"a": 0.333, "b": 0.666, "c": 0}, (0, 1): {}}
    rows[1, 0] = {"a": 1 / math.pi, "b": 1 - 1 / math.pi}
    with pytest.warns(DiceWarning, match=r"\(0, 0\) adds up to.*1 more row") as caught:
        weights = row_weights(rows, str)
    assert len(caught) == 1
    assert weights[0, 0] == {"a": 1, "b": 2}
    assert weights[0, 1] == {}


@pytest.mark.parametrize("read", [by_die_file, by_matrix_file])
@pytest.mark.parametrize(
    "row",
    [
        [F(1, 2) + F(1, 2**50), F(1, 2) - F(1, 2**50)],
        [F(1, 2) + F(1, 10**16), F(1, 2) - F(1, 10**16)],
        ["0.50000000000000000000000001", "0.49999999999999999999999999"],
    ],
)
def test_what_no_float_prints_is_exact(read, row, tmp_path):
    assert read(row, tmp_path / "a.csv") == as_printed(row)


@pytest.mark.parametrize("read", [by_die_file, by_matrix_file])
@pytest.mark.parametrize(
    "row",
    [
        [f"{1 / 3:.18e}", f"{1 - 1 / 3:.18e}"],
        [f"{1 / 3:.30f}", f"{2 / 3:.30f}"],
        ["0." + "3" * 28, "0." + "6" * 28],
    ],
)
def test_thirds_that_are_printed_at_length(read, row, tmp_path):
    assert read(row, tmp_path / "a.csv") == Die({0: 1, 1: 2})
