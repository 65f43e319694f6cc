"""Sums, shifts and caps that are long, irrational, or asked about any value."""

import functools
import itertools
import math
from fractions import Fraction as F

import pytest
import sympy

from exactdice import DiceError, Die, Game, Real, Scheme, Stop, until

SIX = until.pattern([6]).duration
TO_SIX = Game(lambda state, face: Stop() if face == 6 else state)


def test_a_long_sum():
    wait = sum([SIX] * 400)
    assert (wait.mean, wait.variance, wait.never) == (2400, 12_000, 0)
    assert wait.certified.mean == 2400
    assert wait.pmf(402) == math.comb(401, 2) * F(5, 6) ** 2 / 6**400
    assert sum(SIX + k for k in range(1200)).mean == 7200 + math.comb(1200, 2)
    assert sum([1] * 1200, SIX).median == 1204
    assert functools.reduce(lambda w, cap: w.capped(cap), range(1201, 1, -1), SIX).mean == F(11, 6)


def test_a_shift_inside_a_sum_costs_nothing():
    assert (SIX + 6000 + SIX).median == 6010
    assert (SIX + (SIX + 10**30)).median == 10**30 + 10
    assert ((SIX + 6000).capped(10**5) + SIX).median == 6010
    late = until.first(SIX + 6000, SIX + 6000).duration + SIX
    early = until.first(SIX, SIX).duration + SIX
    assert late.certified.cdf(6009).decimal(15) == Real(early.cdf(9)).decimal(15)


def test_a_capped_wait_with_irrational_chances():
    wait = Scheme("pi-3").given(True).duration.capped(6)
    at_two = sympy.Rational(5, 36) / (sympy.pi - 3)  # pi is 3.0503... in base 6
    z, n = sympy.symbols("z n")
    assert sympy.cancel(wait.pgf().coeff(z, 2) - at_two) == 0
    assert sympy.cancel(wait.pgf().subs(z, 1)) == 1
    form = wait.closed_form()
    assert [sympy.cancel(form.subs(n, k) - x) for k, x in ((1, 0), (2, at_two), (6, 1))] == [0] * 3
    with pytest.raises(DiceError, match="0 from some place on"):
        wait.tail()
    with pytest.raises(DiceError, match="rational chances"):
        (wait + SIX).closed_form()
    assert (wait + SIX + SIX).pmf(4) == Real(at_two) / 36


def test_a_total_is_asked_about_any_value():
    total = TO_SIX.total(lambda state, face: face)
    assert (total.cdf(7.5), total.cdf(-1), total.pmf("15/2"), total.sf(-1)) == (F(7, 36), 0, 0, 1)
    assert total.certified.cdf(7.5) == (total + 3).cdf(10.5) == total.capped(9).cdf(7.5) == F(7, 36)
    assert (total + total).cdf(12.5) == F(1, 36)
    assert Die(6).exploded().cdf(2.5) == F(1, 3)


def test_a_shifted_total_without_a_least_value_has_its_moments():
    total = TO_SIX.total(lambda state, face: face - 3) + 3
    assert (total.mean, total.variance, total.certified.mean) == (6, 10, 6)
    with pytest.raises(DiceError, match="no least value"):
        total.cdf(0)


def test_the_moments_of_a_huge_collection():
    n = 10**8  # by Euler and Maclaurin, the harmonic numbers are these to 30 places
    first = Real(f"log({n}) + euler_gamma") + F(1, 2 * n) - F(1, 12 * n**2)
    second = Real("pi^2/6") - F(1, n) + F(1, 2 * n**2) - F(1, 6 * n**3)
    wait = until.collect(n).duration.certified
    assert wait.mean.decimal(15) == (n * first).decimal(15)
    assert wait.variance.decimal(15) == (n**2 * second - n * first).decimal(15)


def test_a_certified_race_whose_rest_is_a_difference():
    population = until.extinct([0, 1, 2, 3]).duration
    tails = [1.0]  # at -1, 0, 1, ...
    gone = 0.0
    for _ in range(300):
        tails.append(1 - gone)
        gone = (1 + gone + gone**2 + gone**3) / 4
    first_wins = sum((before - after) * before for before, after in itertools.pairwise(tails))
    twins = until.first(population, population)
    assert float(twins.certified.outcomes[0]) == pytest.approx(first_wins, abs=1e-12)

    six = until.pattern([6]).duration
    mean = sum(tail * (5 / 6) ** n for n, tail in enumerate(tails[1:]))
    race = until.first(six, population).certified.duration
    assert float(race.mean) == pytest.approx(mean, abs=1e-12)
    assert round(until.first(six).certified.duration.variance, 9) == 30
