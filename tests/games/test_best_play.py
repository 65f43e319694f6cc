import dataclasses
import math
import pickle
import sys
from fractions import Fraction as F

import pytest
import sympy

from exactdice import BestPlay, Choice, DiceError, Die, Gain, Game, LimitError, Stop, Swap
from tests import naive
from tests.benchmarks import games
from tests.tunings import tuned


def decide(options, **keywords):
    """A game of decisions: `options(again)` may lead back by the state "again"."""
    choice = Choice(options, at="here")
    return BestPlay(lambda state, face: choice, choice, **keywords)


def paid(rolls_left, face):
    if rolls_left == 1:
        return Stop(face)
    return Choice({"take": Stop(face), "roll": rolls_left - 1})


@pytest.mark.parametrize(
    ("arguments", "value"),
    [
        (games.pig(10), F(7776, 10961)),
        (games.pig(2, faces=(0, 1), bust=0), F(4, 7)),
        ({"step": paid, "start": 3}, F(14, 3)),
        (
            {"step": lambda _, x: Choice({"take": Stop(x), "pay": Gain(-1, 0)}), "die": 100},
            F(1223, 14),
        ),
        (games.euler_640(2), F(8936, 1575)),
        (games.shut_the_box(), F(466473281, 6530347008)),
        (games.red_or_black(52), F(41984711742427, 15997372030584)),
    ],
)
def test_known_values(arguments, value):
    best = BestPlay(**arguments)
    assert naive.is_enclosed(best.certified.value, value)
    game, per_roll = best.game, arguments.get("per_roll", 0)
    assert best.value == value
    assert game.outcomes.mean + game.expected() + per_roll * game.duration.mean == value


@pytest.mark.parametrize(
    ("arguments", "digits"),
    [
        (games.solitaire_pig(100), "12.54523235195544278497"),
        (games.euler_232(), "0.83648555584694685875"),
    ],
)
def test_published_digits(arguments, digits):
    assert BestPlay(**arguments).certified.value.decimal(20) == digits


@pytest.mark.parametrize(
    ("options", "keywords", "value", "best", "chosen"),
    [
        ({"wait": 0, "take": Stop(1)}, {}, 1, ("wait", "take"), "take"),
        ({"wait": 0, "take": Stop(-1)}, {}, 0, ("wait",), "wait"),
        ({"wait": 0, "take": Stop(-1)}, {"never": -5}, -1, None, "take"),
        ({"wait": 0, "go": Gain(1, Stop(-2))}, {}, 0, ("wait",), "wait"),
        ({"take": Stop(5), "gain": Gain(1, 0)}, {}, math.inf, ("gain",), "gain"),
        ({"a": Stop(1), "b": Stop(1 + F(1, 10**20))}, {}, 1 + F(1, 10**20), ("b",), "b"),
        ({"move": Stop(0), "pass": Swap(0)}, {}, F(1, 2), ("pass",), "pass"),
    ],
)
def test_stalling_and_near_ties(options, keywords, value, best, chosen):
    game = decide(options, **keywords)
    assert (game.value, game.policy["here"]) == (value, chosen)
    assert best is None or game.best("here") == best


def test_free_retries():
    assert BestPlay(lambda _, face: Choice({"keep": Stop(face), "again": 0})).value == 6
    choice = Choice({"take": Stop(1), "try": 0}, at=0)
    rare = BestPlay(lambda _, won: Stop(2) if won else choice, choice, {1: 1, 0: 10**20 - 1})
    assert rare.value == 2 and rare.certified.value == 2


def test_a_pit_is_avoided_and_a_value_may_be_undefined():
    def step(state, face):
        if state == "pit" or face == 1:
            return "pit" if state == "pit" else Stop()
        return "pit" if state == "risky" else "safe"

    start = Choice({"risky": "risky", "safe": "safe"})
    assert BestPlay(step, start, 2, minimize=True, per_roll=1).value == 2
    with pytest.raises(DiceError, match="for ever"):
        _ = BestPlay(lambda s, f: Gain(s, s) if s else 2 * f - 3, 0, 2).value


def test_a_true_tie_in_a_turn_of_pig():
    def options(points):
        return {"roll": points, "hold": Stop(points)} if points < 40 else {"hold": Stop(points)}

    turn = BestPlay(lambda s, f: Stop(0) if f == 1 else Choice(options, at=s + f))
    assert [turn.best(n) for n in (19, 20, 21)] == [("roll",), ("roll", "hold"), ("hold",)]
    assert turn.values(19) == {"roll": F(115, 6), "hold": 19}
    assert "<table" in turn.policy._repr_html_()


def test_a_strategy_of_ones_own():
    pig = games.pig(10)
    best = BestPlay(**pig)
    assert Game(**pig, choose=best.policy.__getitem__).outcomes.mean == best.value
    assert Game(paid, 3, choose=lambda at: "take").outcomes.mean == F(7, 2)
    with pytest.raises(DiceError, match="BestPlay"):
        Game(paid, 3)
    with pytest.raises(DiceError, match="fold"):
        Game(paid, 3, choose=lambda at: "fold")
    copy = pickle.loads(pickle.dumps(BestPlay(paid, 3)))
    assert (copy.value, copy.policy[3, 5]) == (F(14, 3), "take")


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: decide({}), "option"),
        (lambda: Choice({1: 0}, player=-1), "player"),
        (lambda: decide({1: Stop("win")}), "number"),
        (lambda: BestPlay(paid, 3, Die({1: sympy.Symbol("p"), 2: 1})), "symbol"),
        (lambda: BestPlay(paid, 3).best("nowhere"), "nowhere"),
        (lambda: BestPlay(lambda s, f: Choice({f: Stop(f)}, at="same")), "same"),
    ],
)
def test_errors_name_the_cause(make, words):
    with pytest.raises(DiceError, match=words):
        _ = make().value


def test_endless_states_are_refused():
    with pytest.raises(LimitError):
        BestPlay(lambda s, f: Choice({"on": s + 1, "off": Stop(s)}), max_states=500)


@pytest.mark.parametrize("pruned_moves", [0, 4000])
def test_choices_that_go_round_pay_for_no_roll(pruned_moves):
    def circle(at):
        return {"wait": Choice(circle, at=at)}

    def step(state, face):
        return Choice(circle, at="circle") if state == 700 or face == 1 else state + 1

    with tuned(pruned_moves=pruned_moves):
        play = BestPlay(step, per_roll=1)
        assert naive.is_enclosed(play.certified.value, 6 - 6 * F(5, 6) ** 701)


def test_a_gain_that_per_roll_cancels_is_no_gain():
    assert BestPlay(lambda s, f: Gain(-2, s), Gain(5, 0), per_roll=2).value == 5


def test_one_policy_for_both_players_stalls_for_neither():
    """Never stopping is best for the first mover alone, though it ties for the other too."""
    choice = Choice(lambda _: {"wait": choice, "stop": Stop(0)}, at="here")
    play = BestPlay(lambda s, f: choice if f == 1 else Swap(choice), 0, 2, never=2)
    assert (play.value, play.best("here")) == (F(3, 2), ("wait",))
    with pytest.raises(DiceError, match="different policies"):
        play.policy["here"]
    assert play.game.duration.never == F(1, 2)


@dataclasses.dataclass(frozen=True)
class Square:
    place: int


@pytest.mark.parametrize(
    "wrapped",
    [
        lambda x: x,
        lambda x: (x, 0),
        lambda x: (0, (x,)),
        lambda x: frozenset([x]),
        Square,
        lambda x: Stop((x, 0)),
        lambda x: Gain(x, 5),
        lambda x: 5 + x * sys.hash_info.modulus,
        lambda x: Swap((x, 0)),
        lambda x: Choice({"on": 5}, at=(x, 0)),
    ],
)
def test_two_decisions_under_one_name_are_refused_though_their_hashes_agree(wrapped):
    def step(state, face):
        if state == 0:
            return Choice({"go": wrapped(-face)}, at="one name")
        return Stop(1)

    with pytest.raises(DiceError, match="two different sets of options"):
        BestPlay(step, 0, 2)


def test_a_strategy_that_lacks_a_choice_is_refused():
    with pytest.raises(DiceError, match="choose has no label for the choice 'bet'"):
        Game(lambda state, face: Choice({"stop": Stop(face)}, at="bet"), die=[1], choose={})
