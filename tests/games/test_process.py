"""What every process has: a name, outcomes, a duration, their certified twins, and `given`."""

import math
import pickle
from fractions import Fraction as F

import pytest
import sympy

from exactdice import DiceError, EndlessGame, Game, Real, Scheme, Stop, until
from exactdice.games import Process


def until_high(state, face):
    if face > 4:
        return Stop(face)
    return state


def counting_rolls(rolls, face):
    if face > 4:
        return Stop(face)
    return rolls + 1


SIX = until.pattern([6]).duration

# A process, one outcome, its chance, and the chance that it is over after one roll.
PROCESSES = {
    "game": (lambda: Game(until_high), 6, F(1, 2), F(1, 3)),
    "ready game": (lambda: until.count(1, face=6), 6, F(1), F(1, 6)),
    "endless game": (lambda: EndlessGame(counting_rolls), 6, F(1, 2), F(1, 3)),
    "walk": (lambda: until.ruin(1, math.inf, {1: 2, -1: 1}), 0, F(1, 2), F(1, 3)),
    "population": (lambda: until.extinct({0: 1, 2: 2}), None, F(1, 2), F(1, 3)),
    "race": (lambda: until.first(SIX, SIX), 0, F(6, 11), F(11, 36)),
    "scheme": (lambda: Scheme("1/7"), True, F(1, 7), F(5, 6)),
}


def encloses(number, exact):
    lower, upper = number.enclose(40)
    return lower <= exact <= upper


@pytest.mark.parametrize("kind", PROCESSES)
def test_every_process_has_certified_outcomes_and_a_certified_duration(kind):
    make, outcome, chance, first_roll = PROCESSES[kind]
    process = make()
    assert isinstance(process, Process)
    assert repr(process).strip("<>") == process.name
    assert process.duration.cdf(1) == first_roll
    for certified in (process.certified, pickle.loads(pickle.dumps(process.certified))):
        assert isinstance(certified.outcomes[outcome], Real)
        assert encloses(certified.outcomes[outcome], chance)
        assert encloses(certified.outcomes["no such outcome"], 0)
        assert encloses(certified.duration.cdf(1), first_roll)


@pytest.mark.parametrize("kind", ["game", "ready game", "walk", "scheme"])
def test_a_condition_is_sure_once_it_is_given(kind):
    make, outcome, _, _ = PROCESSES[kind]
    given = make().given(outcome)
    assert given.outcomes == {outcome: 1}
    assert given.certified.outcomes[outcome] == 1
    assert given.name == f"{make().name}.given({outcome})"


@pytest.mark.parametrize(
    ("kind", "reason"),
    [("endless game", "only between bounds"), ("population", "may survive"), ("race", "one Game")],
)
def test_a_process_that_takes_no_condition_says_why(kind, reason):
    make, outcome, _, _ = PROCESSES[kind]
    with pytest.raises(DiceError, match=reason):
        make().given(outcome)


def test_a_population_that_surely_dies_out_may_be_given_that():
    population = until.extinct([0, 0, 1])
    assert population.given(None).duration.mean == F(3, 2)
    with pytest.raises(DiceError, match="impossible"):
        population.given("survival")


def test_irrational_outcomes_are_certified_too():
    assert Scheme("1/pi").certified.outcomes[True].decimal(10) == "0.3183098861"
    walk = until.ruin(1, math.inf, {2: 1, -1: 1})
    assert walk.certified.outcomes[0].decimal(10) == "0.6180339887"


def test_symbols_have_no_certified_answers():
    p = sympy.Symbol("p", positive=True)
    heads = until.pattern("H", die={"H": p, "T": 1})
    for process in (heads, until.first(heads.duration, SIX)):
        with pytest.raises(DiceError, match="symbols"):
            _ = process.certified


def test_a_subclass_may_have_a_name_of_its_own():
    class Named(Game):
        def __init__(self):
            self.name = "high rolls"
            super().__init__(until_high)

    assert Named().given(6).name == "high rolls"


def test_another_start_leaves_the_formulas_of_a_ready_rule_behind():
    two_sixes = until.pattern([6, 6])
    assert two_sixes.duration.mean == 42
    assert two_sixes.start_at(1).duration.mean == 36
    assert two_sixes.until([1]).duration.mean == 6
