"""What a Turn takes, how its positions are named, and what it refuses."""

import enum
import pickle
from collections import Counter
from fractions import Fraction as F

import pytest
import sympy

from exactdice import (
    BestPlay,
    Choice,
    DiceError,
    DiceWarning,
    EndlessGame,
    Gain,
    Game,
    LimitError,
    Stop,
    Turn,
    limits,
)
from exactdice.games import turn_menus
from exactdice.proofs import solution


def pay_sum(state, hand):
    return Stop(sum(hand))


def pay_reading(state, face):
    return Stop(face[1])


def count(option, hand):
    return hand.count(option)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"dice": 0}, "the number of dice must be at least 1"),
        ({"dice": 2.5}, "must be a whole number"),
        ({"rolls": 0}, "rolls must be at least 1"),
        ({"player": -1}, "player"),
        ({"options": []}, "needs at least one option"),
        ({"options": "abc"}, "give a list, a tuple or a set"),
        ({"options": 3}, "give a list, a tuple or a set"),
        ({"options": [[1]]}, "one is unhashable"),
        ({"read": count}, "read needs options"),
        ({"options": [1], "read": 5}, "read must be a function"),
        ({"die": {1: sympy.Symbol("p"), 2: 1 - sympy.Symbol("p")}}, "needs rational chances"),
    ],
)
def test_a_bad_turn_is_refused(arguments, message):
    with pytest.raises(DiceError, match=message):
        Turn(**arguments)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"dice": 30}, "too many hands"),
        ({"die": 100}, "too many hands"),
        ({"dice": 10**30, "die": 10**30}, "too many hands"),
        ({"dice": 1, "die": 10**12}, "too many hands"),
        ({"dice": 1000, "die": 2}, "take fewer dice"),
        ({"rolls": 10**5}, "take fewer rolls"),
        ({"dice": 1, "die": 1, "rolls": 10**9}, "take fewer rolls"),
    ],
)
def test_a_turn_that_is_too_large_is_refused_as_it_is_made(arguments, message):
    with pytest.raises(LimitError, match=message):
        Turn(**arguments)


@pytest.mark.parametrize(
    ("step", "turn", "message"),
    [
        (
            lambda state, face: Stop() if face[1] else None,
            Turn(2, options=[1, 2], read=count),
            r"in the state 0, the hand \(3, 3\) has no option that is allowed",
        ),
        (lambda state, face: None, Turn(1, options=[1]), r"the hand \(1,\) has no option"),
        (lambda state, hand: None, Turn(2), r"step\(0, \(1, 1\)\) returned None"),
        (lambda state, face: Gain(1, None), Turn(1, options=[1]), "returned None"),
        (lambda state, hand: list(hand), Turn(2), "unhashable"),
        (lambda state, hand: Gain(1, list(hand)), Turn(2), "unhashable"),
        (lambda state, hand: Stop("win"), Turn(2), "pays no number"),
        (lambda state, hand: Gain(sympy.Symbol("x"), Stop()), Turn(2), "needs numbers"),
        (pay_reading, Turn(options=lambda state: set()), "the options of 0 are empty"),
        (pay_reading, Turn(options=lambda state: None), "the options of 0 are None"),
        (pay_reading, Turn(options=[1], read=lambda *_: []), r"read\(1, \(1, 1, 1, 1, 1\)\)"),
        (
            lambda state, hand: Choice({"stop": Stop()}, at=(state, 1, hand)),
            Turn(2),
            "has the name of a decision in a Turn",
        ),
    ],
)
def test_a_bad_rule_is_refused(step, turn, message):
    with pytest.raises(DiceError, match=message):
        BestPlay(step, die=turn)


@pytest.mark.parametrize(
    ("step", "turn", "note"),
    [
        (lambda *_: 1 / 0, Turn(2), "in step, for the state 0 and the face (1, 1)"),
        (pay_sum, Turn(options=lambda _: 1 / 0), "while listing the options of the state 0"),
        (
            pay_sum,
            Turn(1, options=["a"], read=lambda *_: 1 / 0),
            "in read, for the option 'a' and the hand (1,)",
        ),
    ],
)
def test_an_exception_in_a_users_function_tells_its_arguments(step, turn, note):
    with pytest.raises(ZeroDivisionError) as caught:
        BestPlay(step, die=turn)
    assert caught.value.__notes__ == [note]


@pytest.mark.parametrize("die", [Turn(), lambda state: Turn()])
def test_a_game_without_choices_takes_no_turn(die):
    with pytest.raises(DiceError, match="needs a BestPlay"):
        Game(pay_sum, die=die)
    with pytest.raises(DiceError, match="needs a BestPlay"):
        EndlessGame(pay_sum, die=die).duration.cdf(1)


def test_an_option_that_is_never_allowed_brings_a_warning():
    def step(state, face):
        return Stop(face[1]) if face[0] != 2 else None

    with pytest.warns(DiceWarning, match=r"never allowed.*\[2\]"):
        play = BestPlay(step, die=Turn(1, rolls=1, options=[1, 2, 3], read=count))
    assert play.values((0, 0, (3,))) == {1: 0, 3: 1}


def test_step_and_read_are_called_once_for_each_reading():
    calls = Counter()

    def read(option, hand):
        calls["read", option, hand] += 1
        return hand.count(option)

    def step(state, face):
        calls["step", state, face] += 1
        return state - 1 or Stop()

    play = BestPlay(step, 3, lambda state: Turn(2, options=[1, 2], read=read))
    assert play.game.duration.mean == 3
    assert set(calls.values()) == {1}
    assert Counter(call[0] for call in calls) == {"read": 2 * 21, "step": 3 * 2 * 3}


@pytest.mark.parametrize("remembered", [1, 100])
def test_a_new_read_for_each_state(remembered, monkeypatch):
    monkeypatch.setattr(turn_menus, "_MOST_REMEMBERED", remembered)

    def die(state):
        return Turn(1, rolls=1, options=["only"], read=lambda option, hand: hand[0] * state)

    play = BestPlay(lambda state, face: Gain(face[1], state - 1 or Stop()), 30, die)
    assert play.value == F(7, 2) * sum(range(31))


def test_options_of_any_collection():
    class Box(enum.Enum):
        B = 2
        A = 1

    def labels(options):
        return BestPlay(lambda *_: Stop(), die=Turn(1, options=options)).best((0, 0, (1,)))

    assert labels(Box) == (Box.B, Box.A)
    assert labels({"b", "c", "a"}) == labels(lambda state: set("cab")) == ("a", "b", "c")
    assert labels(iter([2, 1, 2])) == labels(lambda state: [2, 1]) == labels({2: 0, 1: 0}) == (2, 1)


def test_the_positions_of_a_policy():
    play = BestPlay(pay_sum, die=Turn(2, 2))
    hands = [(1, 1), (1, 2), (2, 2)]
    assert list(play.policy) == [(0, left, hand) for left in (2, 1) for hand in hands]
    assert len(play.policy) == 6
    assert list(play.policy.values()) == [(), (2,), (2, 2)] * 2
    assert list(play.values((0, 1, (1, 2)))) == [(1, 2), (1,), (2,), ()]
    assert play.best((0, 1, [2, 1])) == play.best((0, 1, (2, 1))) == ((2,),)
    assert (0, 1, (1, 2)) in play.policy
    assert (0, 0, (1, 2)) not in play.policy


@pytest.mark.parametrize(
    ("at", "message"),
    [
        ((0, (1, 2)), r"is named \(state, rolls left, hand\)"),
        ((5, 1, (1, 2)), "never leads to the state 5"),
        (([], 1, (1, 2)), "never leads to the state"),
        ((0, 3, (1, 2)), "the rolls that are left go from 2 to 1"),
        ((0, 0, (1, 2)), "the rolls that are left go from 2 to 1"),
        ((0, 1, (1, 7)), "a hand is a tuple with 2 of"),
        ((0, 1, (1, 2, 3)), "a hand is a tuple with 2 of"),
        ((0, 1, 12), "a hand is a tuple with 2 of"),
        ((1, 1, (1, 2)), "the state 1 has no Turn"),
        ((2, 0, (1, 2)), "has nothing to decide"),
    ],
)
def test_an_unknown_position_is_told_why(at, message):
    dice = [Turn(2), 6, Turn(2, rolls=1)]
    play = BestPlay(lambda state, face: state + 1 if state < 2 else Stop(), die=dice.__getitem__)
    for ask in (play.best, play.values, play.policy.__getitem__):
        with pytest.raises(KeyError, match=message):
            ask(at)


def test_a_game_with_a_cycle_pickles():
    play = BestPlay(lambda state, hand: Stop() if 6 in hand else state, die=Turn(2), per_roll=-1)
    assert pickle.loads(pickle.dumps(play)).value == -1 / (1 - F(5, 6) ** 6)


def test_the_limits_of_a_game_with_turns(monkeypatch):
    def ring(state, hand):
        return (state + 1) % 2000

    with pytest.raises(LimitError, match=r"each keep is a choice.*raise max_states"):
        BestPlay(ring, die=Turn())
    with pytest.raises(LimitError, match="more states than the limit of 100"):
        BestPlay(lambda state, hand: state + 1, die=Turn(2), max_states=100)
    line = BestPlay(lambda left, hand: left - 1 or Stop(), 300, Turn())
    with pytest.raises(LimitError, match="the proof of best play"):
        solution(line)
    monkeypatch.setattr(limits, "STEPS", limits.Limit(10**6, "steps"))
    with pytest.raises(LimitError, match="the game under the policy"):
        _ = line.game
    monkeypatch.setattr(limits, "TURN_MOVES_PER_STATE", 0)
    with pytest.raises(LimitError, match="more readings in its turns"):
        BestPlay(pay_sum, die=Turn())


def test_fractions_that_fill_the_memory_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MEMORY", limits.Limit(2000, "digits"))
    play = BestPlay(lambda left, hand: Stop(1) if 6 in hand else left - 1 or Stop(), 90, Turn(2))
    with pytest.raises(LimitError, match="certified"):
        _ = play.value
    assert (play.certified.value / 7).decimal(6) == "0.142857"


def test_the_player_of_a_turn_must_be_in_the_game():
    with pytest.raises(DiceError, match="give BestPlay players="):
        BestPlay(pay_sum, die=Turn(2, player=2))
    with pytest.raises(DiceError, match="the last is player 2"):
        BestPlay(lambda *_: Stop(), die=Turn(2, player=3), players=3)
    with pytest.raises(DiceError, match="must be a tuple of length 3"):
        BestPlay(lambda state, hand: Stop(hand), die=Turn(2), players=3)
    with pytest.raises(DiceError, match="players="):
        BestPlay(lambda state, hand: Gain(hand, Stop()), die=Turn(2))


def test_each_player_pays_once_for_a_whole_turn():
    def step(state, hand):
        return Stop((hand[0], 0, -hand[0]))

    play = BestPlay(step, die=Turn(1, player=2), players=3, per_roll=(0, -1, 0))
    assert play.value == pickle.loads(pickle.dumps(play)).value == (F(7, 3), -1, F(-7, 3))
    assert play.game.duration.mean == 1


def test_keeping_all_dice_passes_one_roll():
    play = BestPlay(lambda state, hand: Stop(hand[0]), die=Turn(1, 6))
    assert play.values((0, 2, (1,))) == {(1,): F(7, 2), (): F(17, 4)}
    assert play.values((0, 1, (1,))) == {(1,): 1, (): F(7, 2)}


def test_value_at_tells_why_a_name_is_no_position():
    play = BestPlay(lambda state, hand: Stop(sum(hand)), die=Turn(2, 3))
    with pytest.raises(DiceError, match="the rolls that are left go from 2 to 1"):
        play.value_at((0, 3, (1, 2)))


def test_a_turn_in_the_wrong_place_is_named():
    turn = Turn(2, 3)
    with pytest.raises(DiceError, match="the start is a Turn"):
        BestPlay(lambda state, hand: Stop(sum(hand)), turn)
    with pytest.raises(DiceError, match="the class Turn"):
        BestPlay(lambda state, hand: Stop(sum(hand)), die=Turn)
    with pytest.warns(DiceWarning, match="a Turn is taken as a state"):
        BestPlay(lambda state, hand: turn, die=turn)
