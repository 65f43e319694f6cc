import math
import pickle
from fractions import Fraction as F

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdice import (
    DiceError,
    DiceWarning,
    Die,
    EndlessGame,
    Game,
    LimitError,
    Real,
    Stop,
    UndecidedError,
    until,
)
from tests import naive


def test_the_cliff():
    fall = until.ruin(1, math.inf, die={1: 2, -1: 1})
    assert type(fall.outcomes[0]) is F and fall.outcomes[0] == fall.duration.never == F(1, 2)
    fair = until.ruin(1, math.inf).duration
    assert (fair.never, fair.mean, fair.pmf(5), fair.median) == (0, math.inf, F(1, 16), 1)
    assert until.ruin(3, math.inf, die={1: 1, -1: 2}).duration.mean == 9
    assert until.total(3, die={1: 2, -1: 1}).duration.mean == 9


def test_a_tiny_drift_is_decided_exactly():
    n = 10**30
    assert until.ruin(1, math.inf, die={1: n, -1: n + 1}).duration.mean == 2 * n + 1
    assert until.ruin(1, math.inf, die={1: n + 1, -1: n}).duration.never == F(1, n + 1)


def test_algebraic_answers():
    up = until.ruin(1, math.inf, die={2: 1, -1: 1})
    assert up.outcomes[0] == Real("(sqrt(5) - 1)/2")
    assert sympy.simplify(up.given(0).duration.mean.to_sympy() - 1 - 3 / sympy.sqrt(5)) == 0
    down = until.ruin(4, math.inf, die={1: 1, -2: 1})
    assert down.outcomes[0].decimal(25) == "0.6737620787507360625678921"
    assert down.duration.mean.decimal(25) == "8.6524758424985278748642156"
    assert pickle.loads(pickle.dumps(down)).outcomes[0] == down.outcomes[0]
    assert pickle.loads(pickle.dumps(down.duration)).mean == down.duration.mean


@given(
    st.dictionaries(st.integers(-3, 3), st.integers(1, 4), min_size=1, max_size=4),
    st.integers(1, 4),
    st.sampled_from([1, 2, F(1, 2)]),
)
@settings(max_examples=40)
def test_walks_against_a_far_wall(weights, start, scale):
    die = Die({step * scale: weight for step, weight in weights.items()})
    walk, walled = until.ruin(start, math.inf, die=die), until.ruin(start, 150 * scale, die=die)
    assert [walk.duration.pmf(n) for n in range(9)] == [walled.duration.pmf(n) for n in range(9)]
    if abs(die.mean) < F(scale) / 2:
        assert (walk.duration.never == 0) == (die.mean <= 0 and min(die) < 0)
        return
    ruined = {x: chance for x, chance in walled.outcomes.items() if x <= 0}
    assert set(walk.outcomes) == set(ruined)
    for outcome, chance in ruined.items():
        own, other = walk.given(outcome).duration, walled.given(outcome).duration
        found = [float(x) for x in (walk.outcomes[outcome], own.mean, own.variance, own.cdf(6))]
        assert found == pytest.approx(
            [chance, other.mean, other.variance, other.cdf(6)], rel=1e-5, abs=1e-9
        )


def test_known_branching():
    assert 1 - until.extinct([0, 1, 2, 3]).duration.never == Real("sqrt(2) - 1")
    critical = until.extinct([0, 2]).duration
    assert (critical.never, critical.mean, critical.cdf(3)) == (0, math.inf, F(89, 128))
    assert until.extinct([1]).duration.never == 1
    assert until.extinct([0, 1]).duration.mean == 2
    assert until.extinct({0: 1, 2: 2}, start=3).duration.never == F(7, 8)
    pair = until.extinct(lambda kind: Die([(), ("a", "b")]), start=("a",)).duration
    assert (pair.never, pair.cdf(3)) == (0, F(89, 128))


broods = st.lists(st.lists(st.integers(0, 1), max_size=3).map(tuple), min_size=1, max_size=3)


@given(st.tuples(broods, broods))
def test_branching_against_iteration(litters):
    def later(dead):
        return [
            sum(math.prod(dead[k] for k in b) for b in own) / (len(own) + 0 * dead[0])
            for own in litters
        ]

    wait = until.extinct(lambda kind: Die(litters[kind]), start=(0,)).duration
    dead = [F(0), F(0)]
    for n in range(1, 4):
        dead = later(dead)
        assert wait.cdf(n) == dead[0]
    dead = [0.0, 0.0]
    for _ in range(4000):
        before, dead = dead, later(dead)
    assert float(1 - wait.never) == pytest.approx(dead[0], abs=1e-9 if before == dead else 0.05)


def to_prime(total, face):
    return Stop(total + face) if sympy.isprime(total + face) else total + face


def test_roll_until_the_total_is_prime():
    game = EndlessGame(to_prime)
    assert (game.duration.pmf(1), game.duration.pmf(2)) == (F(1, 2), F(2, 9))
    assert game.outcomes[7].decimal(30) == Real(F(127, 1296)).decimal(30)
    assert Real(game.duration.capped(300).mean).decimal(20) == "2.42849791369350423036"
    assert (game.duration.median, game.after(1)[4]) == (1, F(1, 6))
    with pytest.raises(UndecidedError, match="capped"):
        _ = game.duration.mean


def test_what_stays_in_play_is_never_cut_off():
    escape = EndlessGame(
        lambda s, f: Stop() if s + f == 0 else s + f, 1, [1, 1, -1], max_states=300
    )
    with pytest.raises(UndecidedError):
        escape.outcomes[None].decimal(5)
    with pytest.raises(LimitError, match="EndlessGame"):
        Game(to_prime, max_states=1000)


def test_an_outcome_that_is_met_later_is_not_taken_for_all_beyond():
    game = EndlessGame(lambda s, f: Stop(s + 1) if f == 1 else s + 1)
    assert game.outcomes[1] > 0
    game.duration.cdf(600)
    for n in (129, 257, 513, 514):
        assert naive.is_enclosed(game.outcomes[n], F(5, 6) ** (n - 1) / 6, 40)
    with pytest.warns(DiceWarning, match="not met so far"):
        assert "no outcome" not in game.outcomes


def test_a_quantile_that_a_trap_puts_out_of_reach():
    two_states = EndlessGame(lambda s, f: "pit" if s == "pit" or f == 1 else Stop(), 0, 3).duration
    assert (two_states.quantile("0.9"), two_states.quantile("2/3")) == (math.inf, 1)

    def climb(state, face):
        return "pit" if state == "pit" or face == 1 else Stop() if face == 2 else state + 1

    assert EndlessGame(climb, 0, 3).duration.quantile("0.51") == math.inf
    assert EndlessGame(climb, 0, 3).duration.quantile(F(1, 2) - F(1, 2 * 3**70)) == 70


def test_bounds_that_stay_apart_are_given():
    walk = EndlessGame(lambda x, d: x + d or Stop(), 0, [-1, 2], max_states=300)
    for ask in (lambda never: never.decimal(9), float, lambda never: round(never, 2)):
        with pytest.raises(UndecidedError, match=r"between 0 and 0\.42705099"):
            ask(walk.duration.never)  # it is (3 sqrt(5) - 5)/4 = 0.427050983...


def test_a_population_that_cannot_grow_reaches_far():
    rate = Real(f"log(1 + 1/{10**9})")
    line = {0: 1, 1: 10**9}
    assert until.extinct(line).duration.median == math.ceil(Real("log(2)") / rate)
    for start in (3, 90, 1000):
        median = math.ceil(Real(f"-log(1 - 2^(-1/{start}))") / rate)
        assert until.extinct(line, start=start).duration.median == median
    with pytest.raises(LimitError) as refusal:
        _ = until.extinct({0: 2, 1: 10**9, 2: 1}).duration.median
    assert refusal.value.size > 10**8  # it was refused before any generation was followed


@pytest.mark.parametrize("founders", [10**11, 10**30])
def test_a_huge_number_of_founders_is_refused_where_the_fraction_is_too_long(founders):
    wait = until.extinct([0, 1], founders).duration
    assert (wait.cdf(0), wait.never) == (0, 0)
    with pytest.raises(LimitError, match="exact fraction"):
        wait.pmf(1)


def test_an_unhashable_outcome_of_an_endless_game_is_refused():
    game = EndlessGame(lambda state, face: Stop() if face == 6 else state + 1)
    with pytest.raises(DiceError, match="unhashable"):
        game.outcomes[[]]
