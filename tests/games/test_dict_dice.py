"""A die that comes as a dict is read as `Die` reads it, however often its weights come."""

import random
import warnings
from collections import Counter
from fractions import Fraction as F
from types import MappingProxyType

import numpy as np
import pytest
import sympy
from gmpy2 import mpq
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdice import BestPlay, Choice, DiceError, DiceWarning, Die, EndlessGame, Gain, Game, Stop
from exactdice.games import sides

FACES = [0, 1, True, 2, np.int64(2), np.int64(3), "1", 1.0, F(1), (1, 2), None]
WEIGHTS = [0, 1, True, 2, 6, F(0), F(1, 2), F(2), F(1, 3), 0.5, 2.0, "1/3", mpq(1, 2), 10**30]


def random_dict(rng, patterns):
    weights = rng.choice(patterns)
    die = dict(zip(rng.sample(FACES, len(weights)), weights, strict=True))
    if not any(die.values()):
        return {0: 1}
    return rng.choice([dict, Counter])(die)


def calls_and_mean(dice):
    calls = []

    def step(state, face):
        calls.append((state, face, type(face)))
        if state + 1 == len(dice):
            return Stop()
        return state + 1

    game = Game(step, 0, dice.__getitem__)
    return calls, game.expected(lambda state, face: len(repr(face)) * (state + 1))


@given(st.integers())
@settings(max_examples=60)
def test_dicts_are_read_as_their_dice(seed):
    rng = random.Random(seed)
    patterns = [rng.choices(WEIGHTS, k=rng.randint(1, 3)) for _ in range(3)]
    dicts = [random_dict(rng, patterns) for _ in range(40)]
    expected_calls = []
    expected_mean = 0
    for state, written in enumerate(dicts):
        for face, chance in Die(written).items():
            expected_calls.append((state, face, type(face)))
            expected_mean += chance * len(repr(face)) * (state + 1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sides, "_PATIENCE", rng.choice([0, 1, 1000]))
        patch.setattr(sides, "_MOST_IDENTITIES", rng.choice([1, 1000]))
        patch.setattr(sides, "_MOST_REMEMBERED", rng.choice([0, 2, 1000]))
        assert calls_and_mean(dicts) == (expected_calls, expected_mean)


def test_fresh_weights_are_not_taken_for_earlier_ones_at_their_address():
    def die(state):
        return {"on": F(state + 1, state + 2), "off": F(1, state + 2)}

    def step(state, face):
        if face == "off" or state == 4999:
            return Stop(face)
        return state + 1

    assert Game(step, 0, die).outcomes["on"] == F(1, 5001)


def test_a_dict_that_the_rule_changes_is_read_again():
    table = {}

    def die(state):
        table.update({0: 1, 1: state + 1})
        return table

    def step(state, face):
        if face == 0 or state == 3:
            return Stop(face)
        return state + 1

    assert Game(step, 0, die).outcomes[1] == F(1, 5)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({}, "at least one face"),
        ({1: F(0), 2: 0}, "at least one face"),
        ({1: F(-1, 2), 2: F(1, 2)}, "the weight of 1 cannot be negative"),
        ({1: [1], 2: F(1, 2)}, "the weight of 1 must be a rational number"),
        ({1: float("nan"), 2: F(1, 2)}, "the weight of 1"),
        ({1: (1, 2), 2: (1, 2)}, "the weight of 1 must be a rational number"),
    ],
)
def test_a_bad_dict_is_refused_after_good_ones(bad, message):
    dice = [{1: F(1, 2), 2: F(1, 2)}] * 3 + [bad]
    with pytest.raises(DiceError, match=message) as refusal:
        calls_and_mean(dice)
    assert refusal.value.__notes__ == ["while choosing the die for the state 3"]


def test_doubtful_weights_warn():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        calls_and_mean([{1: 1}, {1: "20%", 2: "30%"}, {3: "20%", 4: "30%"}])
    assert [warning.category for warning in caught] == [DiceWarning]


def test_symbols_in_dicts_with_other_faces():
    p = sympy.Symbol("p")

    def step(state, face):
        if face in (-1, 3):
            return Stop(face)
        return face

    game = Game(step, 0, lambda state: {state + 1: p, -1: 1 - p})
    assert game.outcomes[3] == p**3


def test_gains_that_look_alike_stay_apart():
    def step(state, face):
        return Choice({"half": Gain(F(1, 2), Stop()), "pair": Gain((1, 2), Stop())})

    with pytest.raises(DiceError, match="a Gain must be a rational number"):
        BestPlay(step)


def test_an_endless_game_refuses_a_choice_each_time():
    game = EndlessGame(lambda state, face: Choice({"stop": Stop(), "on": state + 1}), 0, 2)
    for _ in range(2):
        with pytest.raises(DiceError, match="has a Choice"):
            game.duration.cdf(300)


def test_a_player_may_be_any_number_that_equals_one():
    def step(state, face):
        return Choice(lambda at: {"face": Stop(at), "three": Stop(3)}, at=face, player=1.0)

    assert BestPlay(step).value == F(15, 6)


def test_options_may_be_any_mapping():
    def step(state, face):
        return Choice(MappingProxyType({"face": Stop(face), "three": Stop(3)}))

    assert BestPlay(step).value == 4
    with pytest.raises(DiceError, match="must map labels to targets"):
        BestPlay(lambda state, face: Choice(lambda at: [Stop(1)], at=face))


def test_nameless_choices_may_lead_back_to_each_other():
    def step(state, face):
        outer = Choice({"face": Stop(face)})
        outer.options["on"] = Choice({"back": outer, "three": Stop(3)})
        return outer

    play = BestPlay(step)
    assert play.value == 4
    assert len(play.policy) == 12
