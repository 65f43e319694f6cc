"""Best play on every path: against all pairs of policies, and against the checker."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdice import BestPlay, DiceError
from exactdice.proofs import solution
from tests import naive
from tests.naive_play import SWINGING, Enumeration, random_table
from tests.tunings import tuned_at_random


def or_undefined(ask):
    try:
        return ask()
    except DiceError as error:
        assert "undefined" in str(error)
        return None


def check_certified(table, value):
    certified = BestPlay(**table.arguments()).certified.value
    if isinstance(value, float):
        assert certified == value
    else:
        assert naive.is_enclosed(certified, value, 80)


def check_policy(play, every, value):
    """Whoever keeps to the policy gets the value, whatever the other does."""
    picks = []
    for at, _ in every.decisions:
        try:
            picks.append(play.policy[at])
        except DiceError as error:
            assert "undefined" in str(error) or "different policies" in str(error)
            return
    assert every.secured(picks, 1) == value == every.secured(picks, -1)


@given(st.integers())
@settings(max_examples=200)
def test_small_games_against_every_pair_of_policies(seed):
    rng = random.Random(seed)
    table = random_table(rng, rng.randint(1, 3), rng.randint(1, 3), most_options=2)
    every = Enumeration(table)
    with tuned_at_random(rng):
        play = BestPlay(**table.arguments())
        value = or_undefined(lambda: play.value)
        if SWINGING not in every.worths.values():
            low, high = every.bounds()
            assert value == (low if low == high else None)
            if value is not None:
                check_policy(play, every, value)
        if value is None:
            with pytest.raises(DiceError, match="undefined"):
                solution(play)
        else:
            check_certified(table, value)
            assert solution(play).status == "proved"


@given(st.integers())
@settings(max_examples=60)
def test_larger_games_are_proved_and_the_same_on_every_path(seed):
    rng = random.Random(seed)
    table = random_table(rng, rng.randint(2, 12), rng.randint(2, 12))
    plain = BestPlay(**table.arguments())
    value = or_undefined(lambda: plain.value)
    with tuned_at_random(rng, pruned_moves=0):
        play = BestPlay(**table.arguments())
        assert or_undefined(lambda: play.value) == value
        if value is not None:
            check_certified(table, value)
            assert solution(play).status == "proved"
    if value is not None:
        assert solution(plain).status == "proved"
