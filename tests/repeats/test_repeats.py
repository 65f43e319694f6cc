import itertools
import math
import pickle
from collections import Counter
from fractions import Fraction

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactdice import DiceError, FirstRepeat, LimitError, fewest_sides, until
from exactdice.arith.convert import to_ball
from exactdice.arith.precision import precision
from exactdice.repeats import ramanujan
from tests import naive


def test_known_values():
    means = ["3/2", "17/9", "71/32", "1569/625", "899/324", "355081/117649"]
    assert [FirstRepeat(n).mean - 1 for n in range(2, 8)] == list(map(Fraction, means))
    assert FirstRepeat(12).mean - 1 == Fraction(144619817, 35831808)
    assert [FirstRepeat(n).sf(4) for n in (10, 12, 20)] == [
        *map(Fraction, ["0.504", "55/96", "0.72675"])
    ]
    assert FirstRepeat(365).certified.mean.decimal(20) == "24.61658589459885392307"
    assert (FirstRepeat(10**6).certified.mean - 1).decimal(12) == "1252.980908395386"
    assert float(FirstRepeat(365, times=3).mean) == pytest.approx(88.7389, abs=1e-4)
    assert float(FirstRepeat(365, times=4).mean) == pytest.approx(187.0518, abs=1e-4)


def test_sequences_of_the_oeis():
    a001865 = [1, 3, 17, 142, 1569, 21576, 355081, 6805296]
    assert [n ** (n - 1) * (FirstRepeat(n).mean - 1) for n in range(1, 9)] == a001865
    a033810 = [2, 2, 3, 3, 3, 4, 4, 4, 4, 5]
    assert [FirstRepeat(n).median for n in range(1, 11)] == a033810
    a014088 = [23, 88, 187, 313, 460, 623, 798, 985, 1181]
    assert [FirstRepeat(365, times=k).median for k in range(2, 11)] == a014088
    a225852 = [3, 4, 5, 6, 7, 7, 8, 9, 9, 10]
    assert [FirstRepeat(n, times=3).median for n in range(1, 11)] == a225852


def test_the_least_dice():
    assert fewest_sides(lambda repeat: repeat.mean > 5) == 12
    assert fewest_sides(lambda repeat: repeat.sf(4) > Fraction(1, 2)) == 10
    assert fewest_sides(lambda repeat: repeat.median >= 9, times=3) == 8
    with pytest.raises(LimitError, match="search"):
        fewest_sides(lambda repeat: False)


@given(naive.loaded_dice(3) | st.just(dict.fromkeys(range(4), 1)), st.integers(1, 3))
def test_the_whole_distribution_agrees_with_enumeration(weights, times):
    times = min(times, 2) if len(weights) == 4 else times
    wait, last = FirstRepeat(weights, times=times), len(weights) * (times - 1) + 1
    tails = [
        naive.chance_of(lambda row: max(Counter(row).values(), default=0) < times, weights, m)
        for m in range(last + 1)
    ]
    pmfs = [0, *(a - b for a, b in itertools.pairwise(tails)), 0]
    assert [wait.sf(m) for m in range(last + 1)] == tails
    assert [*itertools.islice(wait.pmfs(), last + 2)] == [*map(wait.pmf, range(last + 2))] == pmfs
    assert wait.mean == sum(tails)
    assert wait.variance == sum((m - wait.mean) ** 2 * chance for m, chance in enumerate(pmfs))
    assert [wait.quantile(1 - tail) for tail in tails] == list(map(tails.index, tails))


@given(st.integers(1, 700))
def test_binary_splitting_agrees_with_the_plain_sum(n):
    expected = sum(Fraction(math.perm(n, m), n**m) for m in range(1, n + 1))
    found = ramanujan.exact_q(n)
    assert (found.numerator, found.denominator) == (expected.numerator, expected.denominator)


@pytest.mark.parametrize(("n", "bits"), [(1000, 5), (13_000, 64), (60_000, 300), (60_000, 2000)])
def test_both_enclosures_of_q_hold_the_exact_value_and_are_tight(n, bits):
    with precision(bits + 60):
        ball = ramanujan.ball_q(n, bits)
    with precision(4 * bits + 200):
        assert ball.contains(to_ball(ramanujan.exact_q(n)))
        assert ball.rad() * 2**bits < 16


@pytest.mark.parametrize(
    ("die", "times"),
    [(300, 2), (300, 3), (40, 6), ({k: k for k in range(1, 90)}, 3)],
    ids=lambda x: str(x)[:9],
)
def test_certified_answers_enclose_the_exact_ones(die, times):
    wait = FirstRepeat(die, times=times)
    certified = pickle.loads(pickle.dumps(wait)).certified
    assert naive.is_enclosed(pickle.loads(pickle.dumps(certified.mean)), wait.mean)
    assert naive.is_enclosed(certified.variance, wait.variance)
    for m in (times, 20, 150):
        assert naive.is_enclosed(certified.cdf(m), wait.cdf(m))
        assert naive.is_enclosed(certified.pmf(m), wait.pmf(m))


def test_two_methods_agree_on_the_birthday_problem():
    special, general = FirstRepeat(365), until.count(2, 365).duration
    assert (special.mean, special.variance) == (general.mean, general.variance)


def test_a_64_bit_hash():
    wait = FirstRepeat(2**64)
    assert (wait.certified.mean.decimal(10), wait.median) == ("5382943232.0511934795", 5056937541)
    assert wait.cdf(2) == Fraction(1, 2**64)


@pytest.mark.parametrize("bits", [128, 256])
def test_longer_hashes_agree_with_mpmath(bits):
    wait = FirstRepeat(2**bits)
    with mpmath.workdps(250):
        n = mpmath.mpf(2) ** bits

        def tail(m):
            return mpmath.exp(
                mpmath.loggamma(n + 1) - mpmath.loggamma(n - m + 1) - m * mpmath.log(n)
            )

        assert tail(wait.median) <= 0.5 < tail(wait.median - 1)
        # The first terms of Ramanujan's asymptotic series
        root = mpmath.sqrt(mpmath.pi / 2 / n)
        mean = 1 + n * root - mpmath.mpf(1) / 3 + root / 12 - 4 / (135 * n)
        assert abs(mpmath.mpf(wait.certified.mean.decimal(60)) - mean) < 1e-55
        assert (
            abs(
                mpmath.mpf(wait.certified.sf(2 ** (bits // 2)).decimal(60)) - tail(2 ** (bits // 2))
            )
            < 1e-59
        )


@pytest.mark.parametrize(
    "ask",
    [
        lambda: FirstRepeat(2**64).mean,
        lambda: FirstRepeat(2**64).sf(2**32),
        lambda: FirstRepeat(365, times=10**6),
        lambda: FirstRepeat(365, times=1000).median,
        lambda: FirstRepeat(365, times=1000).mean,
        lambda: FirstRepeat(2**64, times=3).median,
        lambda: FirstRepeat(2**64, times=3).certified.mean.decimal(),
    ],
)
def test_what_is_too_large_is_refused(ask):
    with pytest.raises(LimitError):
        ask()


def test_a_face_must_come_at_least_once():
    with pytest.raises(DiceError, match="times"):
        FirstRepeat(6, times=0)
