import math
from collections import Counter
from fractions import Fraction as F

import gmpy2
import numpy
import pytest
import scipy.sparse
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdice import DiceError, DiceWarning, Die, Gain, Game, Stop, until
from tests import naive

WEATHER = [["9/10", "1/10"], ["1/2", "1/2"]]
p = sympy.Symbol("p")


def face_of(state, face):
    return face


def test_known_totals():
    exploding = Game(lambda s, f: s if f == 6 else Stop()).total(face_of)
    assert (exploding.pmf(6), exploding.pmf(7)) == (0, F(1, 36))
    assert (exploding.mean, exploding.variance) == (F(21, 5), F(266, 25))
    to_six = Game(lambda s, f: Stop() if f == 6 else s).total(face_of)
    assert (to_six.mean, to_six.variance) == (21, 280)
    bet = Game(lambda s, f: Gain(-3, Stop()) if f == 1 else Gain(1, s))
    assert (bet.total().mean, bet.total().variance, bet.expected()) == (2, 30, 2)
    evens = Game(lambda s, f: s if f in (2, 4) else Stop(f == 6)).given(True).total(face_of)
    assert (evens.mean, evens.pmf(6), evens.pmf(8)) == (F(15, 2), F(2, 3), F(1, 9))


def test_a_reward_sees_the_die_that_was_rolled():
    games = [Game(lambda s, f: Stop() if f == 1 else 0, 0, lambda s: n) for n in (4, 6)]  # noqa: B023
    assert [game.expected(lambda s, f: 1) for game in games] == [4, 6]


def test_step_is_called_once_for_each_state_and_face():
    calls = Counter()

    def step(state, face):
        calls[state, face] += 1
        return Stop(face) if state + face > 6 else state + face

    game = Game(step)
    game.total(face_of).pmf(9), game.given(3).expected(face_of), game.start_at(2).after(2)
    assert set(calls.values()) == {1}


def test_known_long_runs():
    weather = Game.from_matrix(WEATHER)
    assert dict(weather.long_run) == {0: F(5, 6), 1: F(1, 6)}
    assert weather.start_at(1).until({1}).duration.mean == 6
    assert weather.after(10**6)[1] == (1 - gmpy2.mpq(2, 5) ** 10**6) / 6
    assert weather.certified.after(10**15)[0].decimal(9) == "0.833333333"
    swap = Game.from_matrix([[0, 1], [1, 0]])
    assert (dict(swap.long_run), dict(swap.after(7))) == ({0: F(1, 2), 1: F(1, 2)}, {1: 1})


def test_matrices_of_every_kind():
    rows = [[0.1, 0.9, 0], [0.45, 0.1, 0.45], [0, 0, 1]]
    named = {i: dict(enumerate(row)) for i, row in enumerate(rows)}
    for matrix in (rows, numpy.array(rows), scipy.sparse.csr_array(rows), named):
        game = Game.from_matrix(matrix)
        assert game.duration.mean == F(40, 9)
    assert tuple(game.states) == (0, 1, Stop(2))
    assert Game.from_matrix(game.matrix()).duration.mean == F(40, 9)
    floats = Game.from_matrix(numpy.array([[1 / 3, 2 / 3], [1 - 0.9, 0.9]]))
    assert floats.matrix() == sympy.Matrix([["1/3", "2/3"], ["1/10", "9/10"]])
    with pytest.warns(DiceWarning):
        assert Game.from_matrix([[0.3333] * 3] * 3).long_run[0] == F(1, 3)


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([[0.1, 0.9, 0], [0.45, 0.9, 0.45], [0, 0, 1]], r"row.* 1.*1\.8"),
        ([[0.9, 0.5], [0.1, 0.5]], "transpose"),
        ([[1, 0], [1]], "row.* 1"),
        ([[1, 0, 0], [0, 1, 0]], "square|3 entries"),
        ([[1.5, -0.5], [0, 1]], "row.* 0.*negative"),
        ([], "empty|no rows"),
    ],
)
def test_bad_matrices(rows, words):
    with pytest.raises(DiceError, match=words):
        Game.from_matrix(rows)


@pytest.mark.parametrize(
    "text",
    [
        ",sun,rain\nsun,0.9,0.1\nrain,0.5,0.5\n",
        "from\\to;sun;rain\r\nsun;0,9;0,1\r\nrain;0,5;0,5\r\n;;\r\n",
        "sun\train\n90%\t10%\n1/2\t1/2",
        "Weather\n\nstate,rain,sun\nsun,0.1,0.9\nrain,0.5,0.5\n",
        "SUN,state,RAIN,note\n0.9,sun,0.1,dry\n0.5,rain,0.5,\n1.4,Total,0.6,\n",
        "from,to,chance\nsun,sun,0.9\nsun,rain,0.1\nrain,sun,0.5\nrain,rain,0.5\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_matrix_files(tmp_path, text, encoding):
    (path := tmp_path / "m.csv").write_text(text, encoding, newline="")
    assert dict(Game.read(path).long_run) == {"sun": F(5, 6), "rain": F(1, 6)}
    with pytest.raises(DiceError, match="snow"):
        Game.read(path, start="snow")


def test_a_damaged_cell_is_named(tmp_path):
    (path := tmp_path / "m.csv").write_text("state,a,b\na,about 0.9,0.1\nb,0.5,0.5\n")
    with pytest.raises(DiceError, match=r"line 2.*about 0\.9"):
        Game.read(path)


def test_labels_stay_text_in_a_diagram():
    game = Game.from_matrix(WEATHER, states=['a"] --> <b>', "end\\"])
    assert "<b>" not in game.diagram() and game.diagram().count("-->") >= 4
    assert 'a\\"' in game.diagram("dot") and '"end\\\\"' in game.diagram("dot")


def test_waits_combine():
    each = until.total(20).duration
    race = until.first(each, each)
    assert race.outcomes[0] == F(229795089851128495119263145643, 371319292745659279662190166016)
    six, pair = until.pattern([6]).duration, until.pattern([6, 6]).duration
    both, first = six + pair + 3, until.first(six, pair).duration
    assert (both.mean, both.variance) == (51, six.variance + pair.variance)
    for n in range(8):
        assert both.pmf(n + 3) == sum(six.pmf(k) * pair.pmf(n - k) for k in range(n + 1))
        assert first.sf(n) == six.sf(n) * pair.sf(n)
        assert pair.capped(n).mean == sum(pair.sf(k) for k in range(n))
    product = Game(
        lambda s, f: Stop() if f[0] == 6 or (s and f[1] == 6) else f[1] == 6, False, Die(6).rolls(2)
    )
    assert first.mean == product.duration.mean


@pytest.mark.parametrize(
    "wait",
    [
        until.pattern("HH", die="H,T").duration,
        until.count(3, face=6).duration,
        until.pattern([6]).duration + 4,
        until.total(5).duration,
        until.ruin(2, 5).duration,
    ],
)
def test_closed_forms(wait):
    form = wait.closed_form()
    for n in range(9):
        assert sympy.simplify(form.subs(dict.fromkeys(form.free_symbols, n)).doit()) == wait.cdf(n)


def test_a_periodic_wait_has_no_single_rate():
    with pytest.raises(DiceError, match="period 2"):
        until.ruin(1, 4).duration.tail()


def test_symbolic_weights():
    coin = Die({1: p, 0: 1 - p})
    heads = Game(lambda s, f: s if f else Stop(), 0, coin)
    assert sympy.cancel(heads.total(face_of).variance - p / (1 - p) ** 2) == 0
    assert sympy.cancel(heads.visits[0] - 1 / (1 - p)) == 0 and heads.after(2)[0] == p**2
    assert Game(lambda s, f: f, 0, coin).long_run[1] == p


tables = st.integers(1, 5).flatmap(
    lambda n: st.lists(
        st.lists(st.integers(0, n - 1) | st.integers(0, 1).map(Stop), min_size=3, max_size=3),
        min_size=n,
        max_size=n,
    )
)


def stepped(table, rolls, start=0):
    """The chance of each (place, total of face - 1) after so many rolls."""
    now = {(start, 0): F(1)}
    for _ in range(rolls):
        later = Counter()
        for (place, total), chance in now.items():
            for face in range(3):
                is_over = isinstance(place, Stop)
                later[(place, total) if is_over else (table[place][face], total + face)] += (
                    chance / 3
                )
        now = later
    return now


@given(tables, st.integers(0, 6))
@settings(max_examples=100)
def test_against_stepping(table, rolls):
    game = Game(lambda s, f: table[s][f - 1], 0, 3)
    places = Counter()
    for (place, _), chance in stepped(table, rolls).items():
        places[place] += chance
    assert dict(game.after(rolls)) == places
    assert all(naive.is_enclosed(game.certified.after(rolls)[x], places[x]) for x in places)

    states, matrix = list(game.states), numpy.array(game.matrix(), dtype=float)
    lazy = (matrix + numpy.eye(len(states))) / 2
    limit = numpy.linalg.matrix_power(lazy, 2**16)[states.index(0)]
    assert [float(game.long_run[x]) for x in states] == pytest.approx(limit, abs=1e-9)
    assert all(
        naive.is_enclosed(game.certified.long_run[x], game.long_run[x]) for x in game.long_run
    )
    assert sum(game.visits.values()) == game.duration.mean
    for state in game.visits:
        fresh = Game(lambda s, f: table[s][f - 1], state, 3)
        assert game.start_at(state).duration.mean == fresh.duration.mean
        assert dict(game.start_at(state).outcomes) == dict(fresh.outcomes)

    if not game.duration.never:
        total = game.total(lambda s, f: f)
        for n in range(6):  # a roll adds at least 1, so n rolls settle the total n
            ended = Counter()
            for k in range(1, n + 1):
                for sign, when in ((1, k), (-1, k - 1)):
                    for (place, extra), chance in stepped(table, when).items():
                        ended[extra + k] += sign * chance * isinstance(place, Stop)
            assert total.pmf(n) == ended[n]
        assert total.mean == 2 * game.duration.mean
    else:
        assert math.inf in game.visits.values()


def test_a_symbol_is_no_matrix():
    with pytest.raises(DiceError, match="a matrix is a list of rows"):
        Game.from_matrix(sympy.Symbol("p"))
