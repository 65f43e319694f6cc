"""A state that was turned into its Stop is still found by its own name."""

import pickle
from fractions import Fraction as F

import pytest

from exactdice import Die, Game, Stop
from tests import naive

LOANS = ",good,late,lost\ngood,0.8,0.15,0.05\nlate,0.4,0.4,0.2\nlost,0,0,1\n"


@pytest.fixture
def loans(tmp_path):
    (path := tmp_path / "loans.csv").write_text(LOANS)
    return Game.read(path)


@pytest.mark.parametrize("lost", ["lost", Stop("lost")])
def test_the_end_of_a_matrix(loans, lost):
    for game in (loans, pickle.loads(pickle.dumps(loans)), loans.given("lost")):
        assert (game.after(3)[lost], game.long_run[lost]) == (F(191, 1000), 1)
        assert naive.is_enclosed(game.certified.after(3)[lost], F(191, 1000))
        assert game.certified.long_run[lost] == 1
    assert loans.start_at("late").after(1)[lost] == F(1, 5)
    die = pickle.loads(pickle.dumps(loans.after(1)))
    assert lost in die and die.get(lost) == die.pmf(lost) == F(1, 20)
    assert die.given(lambda state: state != "good")[lost] == F(1, 4)
    assert die.given(lost)[lost] == 1
    assert pickle.loads(pickle.dumps(loans.certified.after(1)))[lost] == F(1, 20)
    assert lost not in loans.after(0) and loans.after(0)[lost] == 0


def test_the_keys_stay_stops(loans):
    plain = Die({"good": 16, "late": 3, Stop("lost"): 1})
    assert loans.after(1) == plain == loans.after(1)
    assert (hash(loans.after(1)), repr(loans.after(1))) == (hash(plain), repr(plain))
    assert Die(["lost"]) != loans.long_run != Die(["lost"])
    assert loans.after(1)[["no", "state"]] == 0


def test_numbered_states_and_until():
    ruin = Game.from_matrix([[1, 0, 0], ["1/3", 0, "2/3"], [0, 0, 1]], start=1)
    assert [ruin.long_run[state] for state in range(3)] == [F(1, 3), 0, F(2, 3)]
    rain = Game.from_matrix([["9/10", "1/10"], ["1/2", "1/2"]]).until({1})
    assert (rain.after(2)[1], rain.long_run[1]) == (F(19, 100), 1)
    assert (rain.start_at(1).after(0)[1], rain.start_at(1).after(1)[1]) == (1, F(1, 2))


def test_an_outcome_is_not_taken_for_the_state_that_equals_it():
    game = Game(lambda state, face: Stop(0) if face == 1 else 1, 0, 2)
    assert (game.after(1)[0], game.after(1)[Stop(0)]) == (0, F(1, 2))
