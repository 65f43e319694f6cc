import itertools
import math
import pickle
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdice import DiceError, Die, Game, LimitError, Real, Stop, until
from exactdice.arith.convert import to_ball
from exactdice.arith.precision import precision
from exactdice.waiting import law_of
from tests import naive
from tests.benchmarks import chains

p, q, z = sympy.symbols("p q z")


@st.composite
def tables(draw, most=6):
    size = draw(st.integers(1, most))
    after = st.integers(0, size - 1) | st.sampled_from([Stop("a"), Stop("b")])
    row = st.lists(st.tuples(st.integers(1, 4), after), min_size=1, max_size=4)
    return draw(st.lists(row, min_size=size, max_size=size))


def game_of(table, weigh=lambda face, weight: weight):
    dice = [Die({face: weigh(face, w) for face, (w, _) in enumerate(row)}) for row in table]
    return Game(lambda state, face: table[state][face][1], 0, dice.__getitem__)


def reward(state, face):
    return Fraction(state + 1, 3) + face


@settings(max_examples=250)
@given(tables(), st.sampled_from([None, "a"]))
def test_random_games_agree_with_a_dense_solver_and_enumeration(table, condition):
    def is_kept(outcome):
        return condition in (None, outcome)

    dense, game = naive.DenseGame(table), game_of(table)
    chance, first, second, earned = dense.answers(is_kept, reward)
    scale = Fraction(1)
    if condition:
        assert game.outcomes["a"] == chance
        if not chance:
            with pytest.raises(DiceError, match="impossible"):
                game.given("a")
            return
        game, scale = game.given("a"), chance
    wait = pickle.loads(pickle.dumps(game.duration))
    assert wait.never == 1 - chance / scale
    if wait.never:
        assert wait.mean == wait.variance == game.expected(reward) == math.inf
    else:
        assert (wait.mean, game.expected(reward)) == (first / scale, earned / scale)
        assert wait.variance == second / scale - wait.mean**2
    pmfs = [x / scale for x in dense.pmfs(is_kept, 36)]
    cdfs = list(itertools.accumulate(pmfs))
    assert [wait.pmf(n) for n in range(36)] == list(itertools.islice(wait.pmfs(), 36)) == pmfs
    assert [wait.cdf(n) for n in range(36)] == cdfs
    assert naive.is_enclosed(wait.certified.sf(35), 1 - cdfs[35])
    assert naive.is_enclosed(wait.certified.pmf(34), pmfs[34])
    for n in (2, 30):  # each is an exact tie
        assert wait.quantile(cdfs[n]) == cdfs.index(cdfs[n])


@settings(max_examples=30)
@given(tables(4))
def test_the_generating_function_has_the_chances_as_coefficients(table):
    wait = game_of(table).duration
    top, bottom = wait.pgf().as_numer_denom()
    start = sum(sympy.Rational(wait.pmf(n)) * z**n for n in range(14))
    assert sympy.rem(sympy.expand(top - start * bottom), z**14, z) == 0


@settings(max_examples=25)
@given(tables(3))
def test_symbolic_answers_are_the_numeric_ones_at_each_value(table):
    values = {p: sympy.Rational(2, 7), q: 3}
    weights = [p, 1 - p, q / 2, 1]
    symbolic = game_of(table, lambda face, w: w * weights[face])
    numeric = game_of(table, lambda face, w: sympy.S(w * weights[face]).subs(values))

    def answers(game):
        wait = game.duration
        found = [game.outcomes["a"], wait.never, wait.mean, wait.variance, wait.cdf(3), wait.pmf(2)]
        found += [game.expected(reward), wait.pgf().subs(z, sympy.Rational(1, 3))]
        if "a" in game.outcomes:
            found += [game.given("a").duration.variance, game.given("a").expected(reward)]
        return [sympy.sympify(x) for x in found]

    found = answers(symbolic)
    assert not any(x.has(sympy.Float) for x in found)
    assert [x.subs(values) for x in found] == answers(numeric)


@pytest.mark.parametrize(
    "rule", [chains.board(60), chains.grid(6), chains.ruin(30), chains.collect(4)]
)
def test_the_benchmark_chains_agree_with_a_dense_solver(rule):
    step, start, weights = rule
    states, table = [start], []
    for state in states:
        moves = [(weight, step(state, face)) for face, weight in weights.items()]
        states += {x: 0 for _, x in moves if not isinstance(x, Stop) and x not in states}
        table.append([(w, x if isinstance(x, Stop) else states.index(x)) for w, x in moves])
    assert Game(*rule).duration.mean == naive.DenseGame(table).values(lambda *_: 1)[0]


def test_a_long_chain_needs_no_recursion():
    assert until.ruin(2000, 5000).duration.mean == 2000 * 3000


def test_the_start_may_be_a_die_or_a_stop():
    game = Game(
        lambda state, _: Stop("late") if state == 1 else state - 1, Die([Stop("now"), 1, 3])
    )
    assert [game.duration.pmf(n) * 3 for n in range(4)] == [1, 1, 0, 1]
    assert game.given(lambda outcome: outcome != "now").duration.mean == 2
    assert game.given("now").duration.quantile(1) == 0


def test_tails_on_a_digit_boundary_are_decided_at_any_size():
    assert Game(lambda _, f: 0 if f == 1 else Stop(), 0, 10).duration.certified.sf(10**12) == Real(
        "10^-(10^12)"
    )
    assert until.ruin(2, 6).duration.certified.pmf(10**12 + 1) == 0


def test_endless_rewards():
    game = Game(lambda state, face: Stop() if (state, face) == (0, 1) else 1)
    assert game.expected(lambda state, face: -1) == -math.inf
    assert game.expected(lambda state, face: state == 0) == 1
    with pytest.raises(DiceError, match="no mean"):
        game.expected(lambda state, face: face - 3)


def test_endless_states_name_the_limit_some_states_and_a_way_on():
    with pytest.raises(LimitError, match=r"limit of 1,000, such as 0, 1, 2, .*max_states"):
        Game(lambda state, face: state + face, max_states=1000)
    assert Game(lambda s, f: Stop() if s == 999 else s + 1, max_states=1000).duration.mean == 1000


@pytest.mark.parametrize(
    ("step", "start"),
    [(lambda s, f: 2 * s, 1), (lambda s, f: (*s, 0), ()), (lambda s, f: (s, 0), 0)],
)
def test_ever_longer_states_are_stopped(step, start):
    with pytest.raises(LimitError, match="grow past"):
        Game(step, start, 1)


@pytest.mark.parametrize(
    ("step", "start", "message"),
    [
        (lambda s, f: [f], 0, "unhashable"),
        (lambda s, f: Stop([f]), 0, "unhashable"),
        (lambda s, f: s, [], "unhashable"),
        (lambda s, f: None, 0, "returned None"),
        (lambda s, f: Stop, 0, "the class Stop"),
        (6, 0, "must be a function"),
    ],
)
def test_mistakes_in_a_rule_are_named(step, start, message):
    with pytest.raises(DiceError, match=message):
        Game(step, start)


def test_an_exception_in_step_arrives_with_the_state_and_the_face():
    with pytest.raises(ZeroDivisionError) as caught:
        Game(lambda state, face: 1 // (face - 4), "begin")
    assert caught.value.__notes__ == ["in step, for the state 'begin' and the face 4"]


def test_symbols_have_no_quantile():
    with pytest.raises(DiceError, match="symbols"):
        until.run(2, {0: p, 1: q}).duration.quantile("1/2")


def test_a_symbolic_die_may_come_after_a_plain_one():
    game = Game(lambda s, f: Stop(f) if s else 1, 0, lambda s: {"H": p, "T": 1 - p} if s else 1)
    assert game.outcomes["H"] == p


@given(tables(), st.integers(0, 40))
def test_rounded_stepping_encloses_the_exact_chance(table, n):
    game = game_of(table)
    wait = (game.given("a") if "a" in game.outcomes else game).duration
    with precision(300):
        ball = law_of(wait)._ball_sf(n, 100)
    with precision(2000):
        assert ball.contains(to_ball(wait.sf(n))) and ball.rad() < 2**-80


def test_quantiles_of_a_large_game_are_those_of_its_formula():
    wait = until.count(400, face=6).duration

    def cdf(n):
        return sum(Fraction(math.comb(n, k) * 5 ** (n - k), 6**n) for k in range(400, n + 1))

    assert cdf(wait.median - 1) < Fraction(1, 2) <= cdf(wait.median)
    assert wait.quantile(cdf(1000)) == 1000
    assert wait.certified.cdf(399) == 0


def test_weights_may_be_longer_than_python_prints():
    rare = Fraction(1, 10**5000)
    wait = until.pattern("H", die={"H": rare, "T": 1 - rare}).duration
    assert (wait.mean, wait.sf(9)) == (1 / rare, (1 - rare) ** 9)
    assert "digits" in repr(wait)
