"""Turns whose values are published, or follow from a formula."""

import itertools
import pickle
import runpy
import subprocess
import sys
from fractions import Fraction as F
from pathlib import Path

import pytest

from exactdice import BestPlay, Choice, Die, Gain, Real, Stop, Turn
from exactdice.turns.batches import batches
from exactdice.turns.keeps import Keeps
from exactdice.turns.unfolding import count_moves

YAHTZEE = runpy.run_path(str(Path(__file__).parents[2] / "docs/yahtzee.py"))
FIVE_OF_A_KIND = F(347897, 7558272)
UPPER_SECTION = F(65088625225290546038500069532548157896342037633830601528802107965, 2**76 * 3**84)


@pytest.mark.parametrize(
    ("payoff", "value"),
    [
        (lambda hand: len(set(hand)) == 1, FIVE_OF_A_KIND),
        (sum, F(70, 3)),
        (lambda hand: hand in [(1, 2, 3, 4, 5), (2, 3, 4, 5, 6)], F(319695199, 1224440064)),
    ],
)
def test_one_turn(payoff, value):
    play = BestPlay(lambda state, hand: Stop(payoff(hand)), die=Turn())
    assert play.value == play.certified.value == play.game.outcomes.mean == value
    assert play.game.duration.mean == 1


@pytest.mark.parametrize(("dice", "rolls"), [(1, 40), (10, 2), (3, 7)])
def test_each_die_gets_its_chances_of_a_six(dice, rolls):
    play = BestPlay(lambda state, hand: Stop(hand.count(6)), die=Turn(dice, rolls=rolls))
    assert play.value == dice * (1 - F(5, 6) ** rolls)


def test_many_loaded_coins():
    turn = Turn(60, {"H": "1/3", "T": "2/3"}, rolls=4)
    play = BestPlay(lambda state, hand: Gain(-hand.count("T"), Stop()), die=turn)
    assert play.value == -60 * F(2, 3) ** 4


def test_the_fewest_turns_to_five_of_a_kind():
    def step(state, hand):
        return Stop() if len(set(hand)) == 1 else state

    play = BestPlay(step, die=Turn(), per_roll=1, minimize=True)
    assert play.value == play.certified.value == play.game.duration.mean == 1 / FIVE_OF_A_KIND
    assert play.best((0, 2, (1, 1, 3, 6, 6))) == ((1, 1), (6, 6))
    assert count_moves(play._space.turns) >= len(play._adviser.space.model.targets)


def test_a_policy_does_not_stall_on_a_tie():
    def step(state, face):
        option, is_pair = face
        return Stop(1) if option == "take" and is_pair else state

    turn = Turn(2, options=["pass", "take"], read=lambda option, hand: hand[0] == hand[1])
    play = BestPlay(step, die=turn)
    assert play.best((0, 0, (2, 2))) == ("pass", "take")
    assert play.game.outcomes[1] == play.value == 1


@pytest.fixture(scope="module")
def upper_section():
    return YAHTZEE["best_play"](YAHTZEE["UPPER"])


def test_the_upper_section_of_the_manuals_rule(upper_section):
    """With its Yahtzee box full and empty, the rule has neither a bonus Yahtzee nor a joker."""
    assert upper_section.value == UPPER_SECTION
    assert upper_section.certified.value.decimal(18) == "71.951529733713253233"


def test_equal_turns_are_solved_once(upper_section):
    turns = upper_section._space.turns
    is_end = [not turns.is_turn(node) for node in range(turns.size)]
    found = list(itertools.chain.from_iterable(batches(turns, [0], is_end)))
    assert sorted(itertools.chain.from_iterable(found)) == list(turns.turns)
    assert len(found) < 0.6 * len(turns.turns)


@pytest.mark.parametrize(
    ("box", "value"),
    [
        ("yahtzee", 50 * FIVE_OF_A_KIND),
        ("chance", F(70, 3)),
        ("threes", 15 * (1 - F(5, 6) ** 3)),
    ],
)
def test_the_last_box_of_the_manuals_rule(box, value):
    assert YAHTZEE["best_play"]([box]).value == value


def test_a_bonus_yahtzee_is_a_joker_once_its_upper_box_is_full():
    boxes = frozenset(["large straight", "twos"])
    play = YAHTZEE["best_play"](boxes, has_fifty=True)
    left = play.value_at((frozenset(["twos"]), 0, True))
    assert play.values(((boxes, 0, True), 0, (3,) * 5))["large straight"] == 140 + left
    assert play.values(((boxes, 0, True), 0, (2,) * 5))["large straight"] == 100 + left


def test_a_solved_game_gives_advice_in_a_new_process_without_solving(upper_section, tmp_path):
    at = (frozenset(YAHTZEE["UPPER"]), 0, False), 2, (1, 4, 4, 5, 6)
    expected = upper_section.value, upper_section.values(at), upper_section.policy[at]
    (tmp_path / "game").write_bytes(pickle.dumps((upper_section, at, expected)))
    script = (
        "import pickle, sys\n"
        "play, at, expected = pickle.load(open(sys.argv[1], 'rb'))\n"
        "sys.modules['exactdice.turns.induction'].batches = None\n"
        "assert (play.value, play.values(at), play.policy[at]) == expected\n"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "game"], check=True)


def test_advice_solves_only_what_its_state_leads_to():
    play = BestPlay(lambda left, hand: Gain(sum(hand), left - 1 or Stop()), 9, Turn(2))
    assert play.best((2, 1, (3, 4))) == ((4,),)
    assert sum(value is not None for value in play._adviser.induction.exact.by_node) == 3


def test_a_random_start_with_gains_and_choices():
    start = Die({Gain(1, 0): 1, Choice({"roll": 0, "take": Stop(10)}): 2})
    play = BestPlay(lambda state, hand: Stop(sum(hand)), start, Turn(2))
    assert play.value == play.certified.value == F(1 + F(28, 3) + 2 * 10, 3)
    assert play.policy["start"] == "take"
    assert play.game.outcomes.mean + play.game.expected() == play.value


def test_a_long_game_gets_its_digits_without_its_fraction():
    def step(left, hand):
        if left == 1:
            return Stop(1)
        return left - 1 if 6 in hand else Stop(0)

    play = BestPlay(step, 1500, Turn(2, rolls=6))
    expected = Real((1 - F(5, 6) ** 12) ** 1499)
    assert play.certified.value.scientific(15) == expected.scientific(15)
    assert play._adviser.induction.exact.by_node[0] is None


def test_the_game_has_the_faces_that_the_step_got():
    turn = Turn(2, 2, rolls=2, options=["low", "high"], read=lambda option, hand: sum(hand))
    play = BestPlay(lambda state, face: Stop(face in [("low", 2), ("high", 4)]), die=turn)
    assert play.game.expected(lambda state, face: face == ("low", 3)) == 1 - play.value == F(1, 4)


@pytest.mark.parametrize(("dice", "weights"), [(3, [1, 2, 5]), (1, [1]), (4, [2, 1])])
def test_the_hands_are_those_of_a_pool(dice, weights):
    keeps = Keeps(dice, range(len(weights)), weights)
    chances = [F(weight, sum(weights) ** dice) for weight in keeps.hand_weights]
    assert dict(zip(keeps.hands, chances, strict=True)) == dict(
        Die(dict(enumerate(weights))).pool(dice)
    )
    assert sum(len(keeps.parts(hand)) for hand in range(keeps.hand_count)) == keeps.part_count
