"""Waits in sums, multiples, dice, remainders, tables and samples."""

import itertools
import math
import pickle
import random
from collections import Counter
from fractions import Fraction as F

import numpy
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactdice import (
    DiceError,
    Die,
    EndlessGame,
    FirstRepeat,
    Game,
    LimitError,
    Real,
    Stop,
    UndecidedError,
    until,
)

P = sympy.Symbol("p")
SIX = until.pattern([6]).duration
EXPLODED = Die(3).exploded()
COIN = until.pattern("H", die={"H": P, "T": 1 - P}).duration


def step(state, face):
    return Stop() if face == 3 else state


HALVES = Game(step, 0, 3).total(lambda state, face: F(face, 2))
SPARSE = Game(lambda state, face: Stop(), 0, 2).total(lambda state, face: [0, -7, 1000][face])
NO_LEAST = Game(step, 0, 3).total(lambda state, face: [0, -1, 2, 0][face])
MAY_NOT_END = Game(lambda state, face: Stop() if (state, face) == (0, 1) else 1, 0, 3).duration
FAR = 60


def halves():
    chances, going = Counter(), Counter({0: F(1)})
    while going:
        total = min(going)
        chance = going.pop(total) / 3
        chances[total + F(3, 2)] += chance
        if total < FAR:
            going.update({total + F(1, 2): chance, total + 1: chance})
    return chances


# Each with its chances up to FAR.
PARTS = [
    (SIX, {n: F(5 ** (n - 1), 6**n) for n in range(1, FAR)}),
    (EXPLODED, {n: F(1, 3 ** (n // 3 + 1)) for n in range(1, FAR) if n % 3}),
    (HALVES, halves()),
    (SPARSE, {-7: F(1, 2), 1000: F(1, 2)}),
    (Die([-2, F(1, 3), 4]), dict.fromkeys([-2, F(1, 3), 4], F(1, 3))),
]


@given(
    st.sampled_from(PARTS[:4]),
    st.sampled_from(PARTS),
    st.sampled_from([1, 2, F(2, 3)]),
    st.sampled_from([0, -1, F(-5, 2), 3]),
    st.sampled_from([-3, F(1, 2), 6]),
)
def test_sums_against_all_pairs(first, second, factor, shift, cap):
    chances = Counter()
    for (a, a_chance), (b, b_chance) in itertools.product(first[1].items(), second[1].items()):
        if factor * a + b + shift <= 8:
            chances[factor * a + b + shift] += a_chance * b_chance
    total = second[0] + factor * first[0] - -shift
    for x in (-9, -1, F(1, 3), 2, F(9, 2), 8):
        below = sum(chance for value, chance in chances.items() if value < x)
        assert (total.pmf(x), total.cdf(x)) == (chances[x], below + chances[x])
        assert total.at_least(x) == total.certified.at_least(x) == 1 - below
    assert total.mean == factor * first[0].mean + second[0].mean + shift
    assert total.variance == factor**2 * first[0].variance + second[0].variance
    capped = {value: chance for value, chance in chances.items() if value < cap}
    capped[cap] = 1 - sum(capped.values())
    assert Die(pickle.loads(pickle.dumps(total.capped(cap)))) == Die(capped)


def test_a_wait_less_one_counts_the_failures():
    failures = SIX - 1
    assert list(itertools.islice(failures.pmfs(), 2)) == [F(1, 6), F(5, 36)]
    assert failures.closed_form().subs("n", 1).doit() == sympy.Rational(11, 36)
    assert until.first(failures, SIX).outcomes[0] == F(1, 6) + F(5, 6) * F(6, 11)
    assert next((COIN - 1).pmfs()) == P
    with pytest.raises(DiceError, match="not negative"):
        (SIX - 2).pmfs()


def test_differences_and_multiples():
    assert Die(10 - SIX.capped(2)) == Die({9: 1, 8: 5})
    assert Die(Die(2) - SIX.capped(2)) == Die(2) - Die({1: 1, 2: 5})
    assert (SIX - Die(4)).mean == (SIX - SIX.capped(1) - F(3, 2)).mean == F(7, 2)
    assert (Die(0 * SIX), (numpy.int64(2) * SIX).pmf(2)) == (Die([0]), F(1, 6))
    assert repr(2 * (SIX.capped(3) - 1) + Die("2d4")).endswith(".capped(3) - 1) + Die('2d4')>")
    assert (COIN + Die(2)).pmf(2) == P / 2
    for refused in (lambda: -SIX, lambda: Die(4) - SIX, lambda: SIX - SIX, lambda: 0 * MAY_NOT_END):
        with pytest.raises(DiceError, match="capped"):
            refused()
    with pytest.raises(DiceError, match="not both"):
        _ = (until.ruin(1, math.inf, {2: 1, -1: 1}).duration + Die({0: P, 1: 1})).never
    with pytest.raises(DiceError, match="irrational"):
        SIX + Die({0: "1/pi"}, rest=1)


def test_a_total_without_a_least_value_keeps_its_moments():
    total = pickle.loads(pickle.dumps(sum([NO_LEAST] * 300) + Die(4)))
    assert total.mean == total.certified.mean == 300 + F(5, 2)
    assert total.variance == total.certified.variance == 300 * NO_LEAST.variance + F(5, 4)
    assert total.never == 0
    for ask in (total.cdf, total.at_least, total.capped, total.mod):
        with pytest.raises(DiceError, match="no least value"):
            ask(3)


def test_a_sum_keeps_the_sign_of_endless_losses():
    sink = Game(lambda state, face: 0).total(lambda state, face: -1)
    assert (sink + Die(4)).mean == (SIX + sink).certified.mean == -math.inf
    assert (sink + sink).variance == math.inf
    for endless in (MAY_NOT_END, until.ruin(1, math.inf).duration):
        with pytest.raises(DiceError, match="their sum has none"):
            _ = (sink + endless).mean
    with pytest.raises(DiceError, match="losses"):
        0 * sink


def test_a_wait_with_finitely_many_values_is_a_die():
    assert Die(FirstRepeat(3)) == Die({2: 3, 3: 4, 4: 2})
    assert Die(COIN.capped(2)) == Die({1: P, 2: 1 - P})
    assert until.total(4, EXPLODED.capped(4)).duration.pmf(1) == F(1, 3)
    for wait in (SIX, MAY_NOT_END):
        with pytest.raises(DiceError, match="capped"):
            Die(wait)
    for cap in (50_000, 10**9):
        with pytest.raises(LimitError):
            Die(SIX.capped(cap))


def test_whose_turn_it_is():
    assert SIX.mod(3) == Die({1: 36, 2: 30, 0: 25})
    assert (list(SIX.mod(3)), SIX.mod(1)) == ([0, 1, 2], Die([0]))
    assert (2 * SIX - 5).mod(4) == Die({1: 6, 3: 5})
    assert EXPLODED.mod(3) == Die([1, 2])
    assert FirstRepeat(3).mod(2) == Die({0: 5, 1: 4})
    assert COIN.mod(2)[1].equals(1 / (2 - P))
    assert dict(MAY_NOT_END.mod(2)) == {1: F(1, 3)}
    assert SIX.certified.mod(3)[1].decimal(4) == "0.3956"
    with pytest.raises(DiceError, match="at least 1"):
        SIX.mod(0)
    with pytest.raises(LimitError):
        SIX.mod(10**9)


@pytest.mark.parametrize("modulus", [1, 2, 5])
@pytest.mark.parametrize(("wait", "chances"), PARTS[1:4])
def test_remainders_lie_near_those_of_the_first_values(wait, chances, modulus):
    found = wait.mod(modulus)
    for remainder in {value % modulus for value in chances} | set(found):
        listed = sum(chance for value, chance in chances.items() if value % modulus == remainder)
        assert 0 <= found[remainder] - listed <= 1 - sum(chances.values()) < F(1, 10**8)


def test_remainders_without_a_fraction_are_certified():
    """From 1, a walk with the steps -1 and 1 first comes to 0 with the generating function g."""
    wait = until.ruin(1, math.inf, die={-1: 9, 1: 1}).duration
    with pytest.raises(LimitError, match="certified"):
        wait.mod(4)
    g_at_i_over_i = Real("(sqrt(1 + 4*9/100) - 1) / (2/10)")
    assert wait.certified.mod(4)[1].decimal(12) == ((1 + g_at_i_over_i) / 2).decimal(12)
    with pytest.raises(UndecidedError, match="remainders"):
        until.ruin(1, math.inf).duration.certified.mod(4)[1].decimal(3)


def rows(table):
    return [line.split("  ")[0] for line in table.splitlines()[1:]]


def test_tables_account_for_all_of_the_chance():
    assert rows(EXPLODED.table(3)) == ["1", "2", "4", "more than 4"]
    assert EXPLODED.table(3).splitlines()[3].split() == ["4", "1/9", "11.11...%", "33.33...%"]
    assert rows(SIX.table())[-2:] == ["38", "more than 38"]
    assert rows(SIX.capped(50).table()) == [str(n) for n in range(1, 51)]
    assert rows(SPARSE.table()) == rows(SPARSE.table(9)) == ["-7", "1000"]
    assert rows(HALVES.table(2)) == ["3/2", "2", "more than 2"]
    assert rows(EndlessGame(lambda state, face: Stop()).duration.table(2)) == ["1"]
    assert rows(MAY_NOT_END.table()) == ["1", "never"]
    assert rows(Game(lambda state, face: 0).duration.table()) == ["never"]
    assert rows(FirstRepeat(10**12).table())[0].startswith("less than 14")
    assert COIN.table().splitlines()[3].split("  ")[-1].strip() == "p*(1 - p)**2"
    assert rows(EndlessGame(lambda x, face: x + face or Stop(), 1, [-1, 1]).duration.table(2)) == [
        "1",
        "3",
        "more than 3",
    ]


class Bits(random.Random):
    """A source that gives these numbers of 64 bits."""

    def __init__(self, *numbers):
        self.numbers = iter(numbers)

    def getrandbits(self, count):
        return next(self.numbers)


def test_samples_invert_the_cdf_exactly():
    wait = until.pattern([6]).duration
    edge, rest = divmod(2**128 // 6, 2**64)  # the first 128 bits of 1/6
    for _ in range(2):  # the second time, the stretches are known
        assert [wait.sample(Bits(edge + step)) for step in (-1, 1)] == [1, 2]
        assert [wait.sample(Bits(edge, rest + step)) for step in (-1, 1)] == [1, 2]
    assert wait.sample(Bits(0, 5)) == 1
    with pytest.raises(DiceError, match="not random"):
        until.pattern([6]).duration.sample(Bits(*[0] * 99))


@pytest.mark.parametrize("wait", [SIX, HALVES - 2, SPARSE, MAY_NOT_END])
def test_samples_have_the_right_shares(wait):
    counts = Counter(wait.sample(numpy.random.default_rng(1), 3000))
    for value, count in counts.most_common(3):
        chance = wait.never if value == math.inf else wait.pmf(value)
        assert abs(F(count, 3000) - chance) < F(3, 100)


def test_a_rolled_target_is_a_mixture_of_fixed_ones():
    targets = Die([-1, 3, 3, F(11, 2), 9])
    damage = Die([0, 1, 4])
    game = pickle.loads(pickle.dumps(until.total(targets, damage)))
    fixed = [(until.total(target, damage), chance) for target, chance in targets.items()]
    for n in range(5):
        assert game.duration.pmf(n) == sum(g.duration.pmf(n) * chance for g, chance in fixed)
    assert game.duration.mean == sum(g.duration.mean * chance for g, chance in fixed)
    assert game.outcomes == targets.then(lambda target: until.total(target, damage).outcomes)
    assert game.given(3).duration.mean == until.total(3, damage).given(3).duration.mean
    assert until.total(Die([5]), [-1, 2]).duration.mean == until.total(5, [-1, 2]).duration.mean
    assert until.total("d2", {0: 1 - P, 1: P}).duration.mean == 3 / (2 * P)
    assert until.total("d2", [0]).duration.mean == math.inf
    with pytest.raises(DiceError, match="negative faces"):
        until.total("2d6", "1d4-2")
