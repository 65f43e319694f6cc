import itertools
import random
from collections import Counter
from fractions import Fraction as F

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactdice import DiceError, Die, LimitError, Real, Scheme


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("4d6kh3", F(15869, 1296)),
        ("4 D6 dl 1", F(15869, 1296)),
        ("2d20kh1", F(553, 40)),
        ("2d20kl1", F(287, 40)),
        ("5dFkl3", F(-110, 81)),
        ("10d10kh3", F(2596209171, 10**8)),
        ("1d20+-5", F(11, 2)),
        ("1d20\N{MINUS SIGN}5", F(11, 2)),
        ("1d6*4", 14),
        ("(1d4+1)*2", 7),
        ("max(1d4,1d6)", F(47, 12)),
        ("[1,1,2]", F(4, 3)),
        ("{1,1,2}", F(4, 3)),
        ("d{1,1,2}", F(4, 3)),
    ],
)
def test_known_means(text, mean):
    assert Die(text).mean == mean


def test_project_euler():
    assert Die(12).highest(10, of=20).pmf(70) == F(7448717393364181966, 12**20)
    assert f"{Real((Die('9d4') - Die('6d6')).sf(0)):.7f}" == "0.5731441"


@given(
    st.lists(st.integers(-3, 5), min_size=1, max_size=4),
    st.integers(1, 4),
    st.integers(1, 4),
    st.sampled_from(["kh", "kl", "dh", "dl"]),
    st.sampled_from(["{}+{}", "{} - {}", "max({},{})", "min({}, {})*2", "({}+1)*{}"]),
)
def test_notation_against_enumeration(faces, count, some, mode, form):
    some = min(some, count)
    cut = {"kh": slice(count - some, None), "kl": slice(some), "dh": slice(count - some)}
    totals = [
        sum(sorted(row)[cut.get(mode, slice(some, None))])
        for row in itertools.product(faces, repeat=count)
    ]
    counts = Counter(eval(form.format(f"({x})", y)) for x in totals for y in (1, 2, 3))
    pool = f"{count}d{{{','.join(map(str, faces))}}}{mode}{some}"
    assert dict(Die(form.format(pool, "d3"))) == dict(Die(counts))


def test_dice_compute():
    d4 = Die(4)
    assert dict(Die(2).total(Die(2))) == {1: F(1, 4), 2: F(3, 8), 3: F(1, 4), 4: F(1, 8)}
    assert (dict(3 * d4), (-d4).median) == (dict(Die([3, 6, 9, 12])), -3)
    assert (d4.given(lambda x: x > 2).mean, d4.cdf(2.5), d4.quantile("76%")) == (3.5, 0.5, 4)
    assert "1/4" in d4.table() and "25" in d4.table()


def test_exploding_dice(run):
    die = Die(6).exploded()
    assert (die.pmf(6), die.pmf(7), die.mean, die.variance) == (0, F(1, 36), F(21, 5), F(266, 25))
    assert run("roll", "3d6!+2", "--mean").splitlines()[-1] == "mean = 73/5 = 14.6"
    with pytest.raises(DiceError, match="exploded"):
        Die("d6!")


@pytest.mark.parametrize(("text", "total"), [("0*d6!", 0), ("d6!*0+3", 3), ("(1-1)*2d4!-2", -2)])
def test_exploding_dice_times_zero_leave_a_constant(run, text, total):
    assert run("roll", text, "--mean").splitlines()[-1] == f"mean = {total}"
    assert run("roll", text).splitlines()[3:5] == ["variance = 0", f"median   = {total}"]


@pytest.mark.parametrize("source", [random.Random(1), random, numpy.random.default_rng(1)])
def test_samples(source):
    random.seed(1)
    for sampler in (Die({"a": 10**30, "b": 3 * 10**30 + 1}), Scheme({"a": 1, "b": 3})):
        assert sampler.sample(source) in "ab"
        assert 420 < list(sampler.sample(source, size=2000)).count("a") < 580


def test_refusals():
    for make in (lambda: Die("9999999d9999999kh5"), lambda: Real("99999999!").decimal()):
        with pytest.raises(LimitError):
            make()
    with pytest.raises(DiceError, match="4"):
        Die("4d6xx3")


def test_a_scheme_for_irrational_chances():
    scheme = Scheme({"a": "1/pi", "b": "1 - 1/pi"})
    assert scheme.outcomes["a"] == Real("1/pi")
    played = Counter(map(scheme.play, itertools.product(range(1, 7), repeat=4)))
    assert played == {"a": 412, "b": 883, None: 1}
