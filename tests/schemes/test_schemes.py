import itertools
import math
import pickle
import random
import re
from collections import Counter
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactdice import DiceError, Die, Real, Scheme, UndecidedError, until
from exactdice.tuning import TUNING
from tests import naive

TARGETS = st.fractions(0, 1, max_denominator=30) | naive.loaded_dice(5, 7)
METHODS = st.sampled_from(["digit", "rejection"])


def as_die(target):
    return Die(target if isinstance(target, dict) else {True: target, False: 1 - target})


def decided(scheme, sides, depth):
    """Return the chance of each result of play, over all rolls of this length."""
    plays = Counter(map(scheme.play, itertools.product(range(1, sides + 1), repeat=depth)))
    return Counter({outcome: Fraction(n, sides**depth) for outcome, n in plays.items()})


@pytest.mark.parametrize(
    ("scheme", "throws", "rounds"),
    [
        (Scheme("1/5", method="rejection"), "6/5", "6/5"),
        (Scheme("1/7", method="rejection"), "72/7", "36/7"),
        (Scheme("1/7", Die(2).together(6), method="rejection"), "12/7", "12/7"),
        (Scheme("1/3", 2, method="rejection"), "8/3", "4/3"),
        (Scheme("1/7"), "6/5", "6/5"),
        (Scheme("1/7", 2), "2", "2"),
        (Scheme("1/pi"), "6/5", "6/5"),
        (Scheme("1/1000003"), "6/5", "6/5"),
        (Scheme("0.123", 10), "1.11", "1.11"),
        (Scheme(Die(7)), "72/35", "72/35"),
        (Scheme(Die(10), 7), "329/150", "329/150"),
        *(
            (Scheme(p, method=method), "0", "0")
            for p in (0, 1)
            for method in ("digit", "rejection")
        ),
    ],
    ids=str,
)
def test_known_costs(scheme, throws, rounds):
    assert (scheme.duration.mean, scheme.trials.mean) == (Fraction(throws), Fraction(rounds))


def test_knuth_and_yao_on_a_coin():
    costs = ["1", "8/3", "2", "18/5", "11/3", "24/7", "3"]
    assert [Scheme(Die(n), 2).duration.mean for n in range(2, 9)] == list(map(Fraction, costs))


@given(TARGETS, st.integers(2, 4), METHODS)
def test_play_decides_what_outcomes_and_duration_say(target, sides, method):
    scheme = pickle.loads(pickle.dumps(Scheme(target, sides, method=method)))
    assert scheme.outcomes == as_die(target)
    for depth in range(6):
        mass = decided(scheme, sides, depth)
        assert scheme.duration.sf(depth) == mass[None]
        for outcome, chance in scheme.outcomes.items():
            assert mass[outcome] <= chance <= mass[outcome] + mass[None]
            assert scheme.given(outcome).duration.cdf(depth) * chance == mass[outcome]


@given(TARGETS, st.integers(2, 10), st.booleans())
def test_the_moments_are_the_sums_of_the_chances(target, sides, is_given):
    scheme = Scheme(target, sides)
    wait = (scheme.given(next(iter(scheme.outcomes))) if is_given else scheme).duration
    pmfs = list(itertools.islice(wait.pmfs(), 120))
    for moment, order in ((wait.mean, 1), (wait.variance + wait.mean**2, 2)):
        assert 0 <= moment - sum(n**order * chance for n, chance in enumerate(pmfs)) < 1e-25
    assert naive.is_enclosed(wait.certified.variance, wait.variance)
    assert wait.certified.sf(9) == wait.sf(9)
    value = wait.pgf().subs(sympy.Symbol("z"), sympy.Rational(1, 2))
    assert 0 <= value - sympy.Rational(sum(chance / 2**n for n, chance in enumerate(pmfs))) < 1e-50


def test_an_irrational_chance():
    scheme, chance = pickle.loads(pickle.dumps(Scheme("1/pi"))), Real("1/pi")
    mass = decided(scheme, 6, 4)
    assert scheme.outcomes[True] == chance
    assert mass[True] < chance < mass[True] + mass[None]
    won = scheme.given(True).duration
    assert won.cdf(4) * chance == mass[True]
    assert won.median == 1
    digits = list(enumerate(map(int, chance.digits(80, base=6)), 1))
    for moment, order in ((won.mean, 1), (won.variance + won.mean**2, 2)):
        start = sum(Fraction(n**order * digit, 6**n) for n, digit in digits)
        assert 0 < moment * chance - start < Fraction(1, 10**50)
    deep = [6] * 499
    digit = int(chance.digits(1, base=6, start=500))
    assert [scheme.play([*deep, face]) for face in range(1, 6)] == [f <= digit for f in range(1, 6)]


def test_low_rolls_win():
    scheme = Scheme("2/7", method="rejection")
    rolls = [[1, 2], [1, 3], [2, 1], [2, 2], [2, 2, 1, 1, 6], [1]]
    assert list(map(scheme.play, rolls)) == [True, False, False, None, True, None]
    assert [Scheme(Die("d3"), ["x", "y", "z"]).play([face]) for face in "xyz"] == [1, 2, 3]
    assert [Scheme("1/2").play([face]) for face in (3, 4, 6)] == [True, False, False]
    assert Scheme(0).play([]) is False


class Counting(random.Random):
    """Gives each first reading in turn, and then random bits."""

    def __init__(self, first):
        super().__init__(first)
        self.first = first

    def getrandbits(self, bits):
        first, self.first = self.first, None
        return super().getrandbits(bits) if first is None else first


def test_the_samplers_table_is_the_rule_that_play_follows():
    scheme = Scheme(Die({"a": 3, "b": 1, "c": 1, "d": 6}), 2)
    for reading in [*range(0, 2**15, 37), *range(2**15 - 40, 2**15)]:
        rest = random.Random(reading)
        flips = [int(bit) for bit in f"{reading:015b}"] + [rest.randrange(2) for _ in range(60)]
        assert scheme.sample(Counting(reading)) == scheme.play([flip + 1 for flip in flips])


@pytest.mark.parametrize(
    "scheme",
    [
        Scheme("1/e"),
        Scheme({1: 1, 2: 5, 3: 2}, 10**6),
        Scheme(Die(7), method="rejection"),
        Scheme(Die(7)).given(lambda face: face > 4),
    ],
    ids=repr,
)
def test_samples_have_the_right_frequencies(scheme):
    rng, count = random.Random(1), 20_000
    tally = Counter(scheme.sample(rng) for _ in range(count))
    assert {*tally, scheme.sample()} == set(scheme.outcomes)
    for outcome, chance in scheme.outcomes.items():
        assert abs(tally[outcome] - count * float(chance)) < 4 * math.sqrt(count / 4)


def test_long_periods_and_huge_dice():
    assert Scheme(Fraction(1, 2**127 - 1)).outcomes[True] == Fraction(1, 2**127 - 1)
    assert Scheme(Die(2**128), 16).duration.mean == 32
    assert Scheme(Die(10**30)).duration.certified.mean > 39
    assert Scheme("1/3", 2**64).play([2**64, 1]) is True


def test_the_simplest_instructions():
    assert Scheme("1/7").explain().splitlines() == [
        "Roll until you get something other than 6.",
        "You win if that took an even number of rolls; otherwise you lose.",
    ]
    assert "a multiple of 3" in Scheme("1/7", 2).explain()
    assert "more than 8 rolls is 1/1679616" in Scheme("1/pi").explain()
    assert Scheme(1).explain() == "No roll is needed: you win."
    assert "from 2 2 to 6 6: start again" in Scheme("1/7", method="rejection").explain()


def follow(text, sides, rolls):
    """Play by the table of the instructions alone."""
    rows = re.findall(r"Roll \d+\. ([^.]*)\.", " ".join(text.split()))
    again, row, score = re.search(r"row for roll (\d+)", text), 0, 0
    for roll in rolls:
        if row == len(rows):
            if not again:
                return None
            row = int(again[1]) - 1
        score = score * sides + roll - 1 if "score" in text else roll
        for phrase in rows[row].split("; "):
            cases, action = phrase.split(": ")
            ends = list(map(int, re.findall(r"\d+", cases)))
            if ends[0] <= score <= ends[-1]:
                break
        if "again" not in action:
            return {"you win": True, "you lose": False}.get(action, action.split()[-1])
        row, score = row + 1, score - sum(map(int, re.findall(r"\d+", action)))
    return None


@given(TARGETS, st.integers(2, 6), st.randoms(use_true_random=True))
def test_following_the_instructions_is_playing(target, sides, rng):
    scheme = Scheme(target, sides)
    text = scheme.explain()
    for _ in range(40 * ("Roll 1." in text)):
        rolls = [sides] * rng.randrange(4) + [rng.randint(1, sides) for _ in range(4)]
        assert str(follow(text, sides, rolls)) == str(scheme.play(rolls))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Scheme("7/6"), "between 0 and 1, got 7/6"),
        (lambda: Scheme("-1/pi"), "between 0 and 1"),
        (lambda: Scheme("1/7", 1), "one side"),
        (lambda: Scheme("1/7", "2d6"), "loaded"),
        (lambda: Scheme("1/pi", method="rejection"), "irrational"),
        (lambda: Scheme("1/7", method="best"), "method"),
        (lambda: Scheme("1/7").play([1, 7]), "7 is not a face"),
        (lambda: Scheme(1).given(False), "impossible"),
        (lambda: Scheme("1/7").sample(5), "random.Random"),
    ],
)
def test_bad_input_names_its_cause(make, message):
    with pytest.raises(DiceError, match=message):
        make()


def test_a_chance_whose_digits_may_end_is_undecided():
    with pytest.raises(UndecidedError):
        Scheme("sin(1)^2 + cos(1)^2 - 1/2")


def test_a_certified_cost_that_is_irrational_is_not_taken_for_a_fraction():
    scheme = Scheme({1: Real("1/pi"), 2: Real("1/e"), 3: Real("1 - 1/pi - 1/e")})
    mean = scheme.duration.certified.mean
    with pytest.raises(DiceError, match="not known as a fraction"):
        mean.expansion()
    with pytest.raises(DiceError, match="digits alone"):
        mean.to_sympy()
    assert Scheme(mean - 1).outcomes[True].digits(20) == scheme.duration.mean.digits(20)


def test_the_rational_outcomes_of_an_irrational_target_have_an_exact_duration():
    scheme = Scheme({"a": "1/6", "b": "1/4", "c": "1/pi", "d": "7/12 - 1/pi"})
    wait = scheme.given(lambda outcome: outcome in "ab").duration
    # In base 6, 1/6 is 0.1 and 1/4 is 0.13. So 12 of their 15 cases in 36 end on the first throw.
    assert (wait.pmf(1), wait.pmf(2)) == (Fraction(4, 5), Fraction(1, 5))
    assert (wait.mean, wait.variance, wait.quantile(1)) == (Fraction(6, 5), Fraction(4, 25), 2)


def test_a_fraction_that_is_too_long_to_write_is_not_taken_to_be_endless():
    tiny = "10^(-10^7)"
    bet = Scheme(tiny, 10).given(True)
    three = Scheme({"a": tiny, "b": "1/2", "c": f"1/2 - {tiny}"}, 10)
    for scheme in (bet, three):
        with pytest.raises(UndecidedError, match="too long to write out"):
            scheme.duration.quantile(1)
    for irrational in ("1/pi", "sqrt(1/2)", "1/(1 + 2^(1/3))"):
        assert Scheme(irrational).given(True).duration.quantile(1) == math.inf


@pytest.mark.parametrize("target", [Die(7), {"a": 1, "b": 4, "c": 15}])
def test_the_recurrence_of_a_periodic_tree_gives_the_mean_of_a_race(target):
    wait = Scheme(target).duration
    head = sum(wait.sf(n) ** 2 for n in range(40))
    assert 0 < until.first(wait, wait).duration.mean - head < Fraction(1, 6**70)


@pytest.mark.parametrize("chance", [Fraction(5, 32), Fraction(3, 11), Fraction(7, 72)])
def test_the_outcomes_are_right_where_the_levels_are_too_many_to_add(chance, monkeypatch):
    monkeypatch.setattr(TUNING, "summed_tree_digits", 0)
    assert Scheme(chance).outcomes[True] == chance


def test_the_moments_for_three_irrational_chances_are_sums_of_their_digits():
    chances = [Real("1/pi"), Real("1/e"), Real("1 - 1/pi - 1/e")]
    wait = Scheme(dict(enumerate(chances))).duration
    digits = [sum(int(x.digits(40, base=6)[n]) for x in chances) for n in range(40)]
    pmfs = {n: Fraction(digit, 6**n) for n, digit in enumerate(digits, 1)}
    mean = sum(n * chance for n, chance in pmfs.items())
    variance = sum(n * n * chance for n, chance in pmfs.items()) - mean**2
    assert wait.sf(3) == 1 - pmfs[1] - pmfs[2] - pmfs[3]
    assert round(wait.mean, 20) == round(mean, 20)
    assert round(wait.variance, 20) == round(variance, 20)
