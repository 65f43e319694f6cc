"""Inputs at the edge of a float bound or of a fixed-width integer."""

import math
from fractions import Fraction as F

import numpy as np
import pytest

from exactdice import BestPlay, Choice, Gain, Game, LimitError, Stop, Swap, UndecidedError, until
from exactdice.decisions import live_moves
from exactdice.linalg import arrays
from tests import naive
from tests.tunings import tuned


def test_a_quantile_on_a_wide_die():
    wait = Game(lambda s, f: s if f > 2000 else Stop() if s == 5 else s + 1, die=20_000).duration
    for n in (40, 61):
        cdf = 1 - sum(math.comb(n, k) * F(1, 10) ** k * F(9, 10) ** (n - k) for k in range(6))
        assert wait.quantile(cdf) == n
        assert wait.quantile(cdf + F(1, 10**30)) == n + 1


def test_a_quantile_of_a_total_whose_faces_are_no_floats():
    assert until.total(3, die=[1, 10**400]).duration.quantile("0.7") == 2


@pytest.mark.parametrize("sides", [10_000, 3_001, 7_777])
def test_an_endless_gain_on_a_wide_die_is_not_ruled_out(sides):
    def step(state, face):
        return Gain(1, "farm") if state == "farm" else state - 1 if state else "farm"

    start = Choice({"farm": 7000, "cash": Gain(10**18, Stop(0))})
    play = BestPlay(step, start, lambda state: sides if state == "farm" else 1)
    assert (play.value, play.policy["start"]) == (math.inf, "farm")


def test_a_swap_does_not_cancel_a_plain_move_in_the_bound():
    """Half the rolls swap, so the signed chances cancel, yet the play never stops."""

    def step(state, face):
        return Gain(1, state) if face == 1 else Gain(1, Swap(state))

    with tuned(pruned_moves=0):
        assert not BestPlay(step, 0, 2)._adviser.optimizer.is_proved_finite()


@pytest.mark.parametrize(
    ("gain", "choices", "weight", "faces"),
    [(130_000, 20_000, 130_000, 30_000), (2**58, 40, 1, 2), (2**30, 8, 2**30, 3), (3, 3, 2**61, 5)],
)
def test_gains_along_forced_choices_do_not_wrap_round(gain, choices, weight, faces):
    def options(at):
        onward = Choice(options, at=at + 1) if at < choices else Stop(0)
        return {"take": Gain(gain, onward), "quit": Stop(0)}

    die = {face: weight + face % 2 for face in range(faces)}
    with tuned(pruned_moves=0):
        assert BestPlay(lambda s, f: Choice(options, at=1), die=die).value == gain * choices


@pytest.mark.parametrize("weight", [2**23, 2**36, 2**59, 2**60, 2**62])
def test_heavy_moves_into_one_state_do_not_wrap_round(weight):
    def step(state, face):
        return Stop(state) if face == 0 else face if state == 0 else 0

    die = {0: weight + 1} | dict.fromkeys(range(1, 7), weight)
    stops = F(weight + 1, 7 * weight + 1)
    with tuned(array_moves=0, written_nodes=0, exact_steps=0, array_roll_steps=0):
        game = Game(step, 0, die)
        assert naive.is_enclosed(game.certified.visits[0], 1 / (1 - (1 - stops) ** 2))
        assert naive.is_enclosed(game.duration.certified.sf(5), (1 - stops) ** 5)
        assert game.duration.mean == 1 / stops


def test_an_exact_value_outside_its_float_bounds_is_not_given(monkeypatch):
    live_subgame = live_moves.live_subgame

    def spoiled(bounds, wanted):
        subgame = live_subgame(bounds, wanted)
        return subgame._replace(constants=[constant + 1 for constant in subgame.constants])

    monkeypatch.setattr(live_moves, "live_subgame", spoiled)
    with tuned(pruned_moves=0), pytest.raises(UndecidedError, match="outside the bounds"):
        _ = BestPlay(lambda s, f: Choice({"take": Stop(f), "leave": Stop(3)})).value


def test_widths_are_checked():
    assert arrays.integers([-(2**61)], 3).dtype == np.int64
    assert arrays.integers(np.array([-(2**61)]), 4).dtype == object
    with pytest.raises(LimitError):
        arrays.flat(np.array([2**31]))
    assert arrays.from_limbs([np.array([2**61]), np.array([-1])], 8) == [2**69 - 1]
    with pytest.raises(OverflowError):
        arrays.from_limbs([np.array([2**62])], 8)
