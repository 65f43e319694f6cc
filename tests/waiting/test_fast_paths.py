"""Sums, walks, populations and collections on every path, against plain stepping."""

import itertools
import math
import random
from collections import Counter
from fractions import Fraction as F

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdice import Die, until
from exactdice.arith.convert import public
from tests import naive
from tests.tunings import tuned, tuned_at_random

COUNT = 14


def check(wait, pmfs, rng):
    n = rng.randrange(len(pmfs))
    cdf = sum(pmfs[: n + 1])
    assert naive.is_enclosed(wait.certified.sf(n), 1 - cdf, 80)
    assert (wait.pmf(n), wait.cdf(n)) == (pmfs[n], cdf)
    if pmfs[n]:
        assert wait.quantile(cdf) == wait.quantile(cdf - pmfs[n] / 2) == n


def walk_pmfs(start, die):
    masses, pmfs = {start: F(1)}, [F(0)]
    while len(pmfs) < COUNT:
        later = Counter()
        for place, mass in masses.items():
            for step, chance in die.items():
                later[max(0, place + step)] += mass * chance
        pmfs.append(later.pop(0, F(0)))
        masses = later
    return pmfs


def random_wait(rng, depth):
    """Return a wait, and its first chances."""
    kind = rng.choice(["sum", "sum", "shift", "cap"] if depth else ["rounds", "rounds", "walk"])
    if kind == "rounds":
        sides = rng.randint(2, 4)
        pmfs = [F(0)] + [F(sides - 1, sides) ** k / sides for k in range(COUNT - 1)]
        return until.pattern([1], die=sides).duration, pmfs
    if kind == "walk":
        die = Die({1: 1, -1: 2})
        return until.ruin(1, math.inf, die).duration, walk_pmfs(1, die)
    wait, pmfs = random_wait(rng, depth - 1)
    number = rng.randint(0, 5)
    if kind == "shift":
        return wait + number, ([F(0)] * number + pmfs)[:COUNT]
    if kind == "cap":
        return wait.capped(number), (pmfs[:number] + [1 - sum(pmfs[:number])] + [0] * COUNT)[:COUNT]
    other, theirs = rng.choice([(wait, pmfs), random_wait(rng, rng.randrange(depth))])
    return wait + other, [sum(pmfs[k] * theirs[n - k] for k in range(n + 1)) for n in range(COUNT)]


@given(st.integers())
def test_sums_shifts_and_caps(seed):
    rng = random.Random(seed)
    with tuned_at_random(rng):
        check(*random_wait(rng, 3), rng)


@given(st.integers())
@settings(max_examples=30)
def test_walks(seed):
    rng = random.Random(seed)
    die = Die({step: rng.randint(1, 4) for step in (-rng.randint(1, 3), 0, rng.randint(1, 3))})
    start = rng.randint(1, 9)
    never = until.ruin(start, math.inf, die).duration.never
    with tuned_at_random(rng):
        wait = until.ruin(start, math.inf, die).duration
        assert float(wait.never) == float(never)
        pmfs = walk_pmfs(start, die)
        check(wait, pmfs, rng)


@given(st.integers())
@settings(max_examples=30)
def test_populations(seed):
    rng = random.Random(seed)
    most = rng.choice([1, 1, 2])
    litters = [
        [(), *(tuple(rng.choices([0, 1], k=rng.randint(1, most))) for _ in range(3))]
        for _ in range(2)
    ]
    start = tuple(rng.choices([0, 1], k=rng.randint(1, 3)))
    gone, cdfs = [F(0), F(0)], [F(0), F(0)]
    for _ in range(7 if most > 1 else 40):
        gone = [sum(F(math.prod(gone[k] for k in x)) for x in own) / len(own) for own in litters]
        cdfs.append(math.prod(gone[kind] for kind in start))
    never = until.extinct(litters.__getitem__, start).duration.never
    with tuned_at_random(rng):
        wait = until.extinct(litters.__getitem__, start).duration
        assert float(wait.never) == float(never)
        check(wait, [after - before for before, after in itertools.pairwise(cdfs)], rng)


@given(st.integers(1, 40))
@settings(max_examples=10)
def test_the_moments_of_a_collection(sides):
    chances = [F(k, sides) for k in range(1, sides + 1)]
    with tuned(summed_harmonic_terms=0):
        wait = until.collect(sides).duration.certified
        assert naive.is_enclosed(wait.mean, sum(1 / p for p in chances))
        assert naive.is_enclosed(wait.variance, sum((1 - p) / p**2 for p in chances))


@pytest.mark.parametrize("direct_terms", [0, 300])
def test_the_moments_of_a_capped_wait(direct_terms):
    tails = [F(5, 6) ** n for n in range(9)]
    variance = sum((2 * n + 1) * tail for n, tail in enumerate(tails)) - sum(tails) ** 2
    with tuned(direct_terms=direct_terms):
        wait = until.pattern([6]).duration.capped(9)
        assert (wait.mean, wait.variance) == (sum(tails), variance)
        assert naive.is_enclosed(wait.certified.variance, variance)


def test_a_race_of_three_multiplies_their_recurrences():
    race = until.first(*(until.pattern([1], die=sides).duration for sides in (4, 3, 2)))
    assert dict(race.outcomes) == {0: F(1, 3), 1: F(1, 3), 2: F(1, 3)}
    assert (race.duration.mean, race.duration.tail()[1]) == (F(4, 3), F(1, 4))


@pytest.mark.parametrize("die", [6, [0, 1, 1, 5], [2, 6]])
def test_the_quantiles_of_a_running_total_start_from_a_guess(die):
    wait = until.total(31, die).duration
    cdfs = [Die(die).total(n).sf(30) for n in range(60)]
    for p in (F(1, 1000), F(1, 2), F(99, 100), cdfs[9]):
        assert wait.quantile(p) == next(n for n, cdf in enumerate(cdfs) if cdf >= p)


def test_a_periodic_wait_on_arrays_has_exact_zeros():
    plain = until.ruin(2, 6).duration
    chances = [plain.pmf(n) for n in range(12)]
    with tuned(exact_steps=0, array_roll_steps=0):
        wait = until.ruin(2, 6).duration.certified
        assert [round(wait.pmf(n), 20) for n in range(12)] == chances


def test_the_mean_of_a_population_that_dies_out():
    gone, mean = 0.0, 0.0
    for _ in range(200):
        mean += 1 - gone
        gone = (2 + gone + gone**2) / 4
    assert float(until.extinct([0, 0, 1, 2]).duration.mean) == pytest.approx(mean, rel=1e-13)


@pytest.mark.parametrize("listed_stride", [0, 50])
def test_a_total_whose_cycles_earn_nothing(listed_stride):
    """The winnings of a gambler's ruin are where it ends, less where it starts."""
    with tuned(listed_stride=listed_stride):
        total = until.ruin(2, 5).total(lambda purse, face: face)
        assert [total.pmf(x) for x in (-2, 0, 3)] == [F(3, 5), 0, F(2, 5)]


def test_a_long_symbolic_answer_is_in_lowest_terms():
    p = sympy.Symbol("p")
    top, bottom = (sum((k + shift) * p**k for k in range(60)) for shift in (1, 2))
    assert public(top / bottom) == top / bottom
    widened = (top * (p + 3)).expand() / (bottom * (p + 3)).expand()
    assert public(widened) == top / bottom
