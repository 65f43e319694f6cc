"""The estimates of a simulation at the edges of what floats hold, and its bounds."""

import math
from fractions import Fraction as F

import pytest

from exactdice import DiceWarning, Die, LimitError, limits
from exactdice.simulation import CROWD, Simulation, play_branching


def simulation_of(values, **settings):
    remaining = iter(values)
    return Simulation(
        lambda roll, horizon: (next(remaining), None), len(values), 1, math.inf, 1, **settings
    )


@pytest.mark.parametrize("base", [0, F(1, 3), 10**18, 10**70 - 3])
def test_a_large_mean_does_not_swallow_the_spread(base):
    plays = simulation_of([base + 1, base + 2, base + 3])
    assert plays.variance.value == 1
    assert plays.mean == pytest.approx((base + 2, math.sqrt(1 / 3)))


def test_values_whose_fourth_power_is_no_float_are_refused(run):
    assert simulation_of([-(10**70), 0, 10**70]).variance.value == pytest.approx(1e140, rel=1e-15)
    assert "10^70" in run("roll", f"d{10**400}", "--simulate", 3, status=3)
    with pytest.raises(LimitError):
        simulation_of([0, 10**70 + 1]).quantile(F(1, 2))


def test_a_quantile_has_its_exact_rank():
    plays = simulation_of(range(1, 101))
    assert [plays.quantile(F(k, 100)).value for k in range(101)] == list(range(101))
    assert simulation_of([3, 4], is_count=False).quantile(F(0)).value == 3


def test_a_play_that_is_longer_than_foreseen_meets_the_limit(monkeypatch, run):
    assert "simulation" in run("roll", "d{1:1,2:1000000000}!", "--simulate", 1, status=3)
    monkeypatch.setattr(limits, "SIMULATION", limits.Limit(50, "rolls"))

    def rolling(times):
        return lambda roll, horizon: (sum(roll(Die(1)) for _ in range(times)), None)

    assert Simulation(rolling(50), 1, 1, math.inf, 1).mean.value == 50
    with pytest.raises(LimitError):
        Simulation(rolling(51), 1, 1, math.inf, 1)


def test_giving_up_a_crowd_that_may_die_out_is_said():
    # One line dies out with the chance 97/100 under the first die, and 98/100 under the second.
    lasting = play_branching(Die({0: 97, 2: 100}), CROWD + 1)
    assert Simulation(lasting, 1, 1, math.inf, 1).never.value == 1
    with pytest.warns(DiceWarning, match="may still die out"):
        Simulation(play_branching(Die({0: 98, 2: 100}), CROWD + 1), 1, 1, math.inf, 1)
