"""`after(n)` for a symbol, and closed forms with symbolic weights, against numeric answers."""

import itertools
import pickle
import random
from fractions import Fraction as F

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdice import DiceError, Die, EndlessGame, Game, LimitError, Stop, Swap, until

n, p, a, b = sympy.symbols("n p a b")
COIN = {"H": p, "T": 1 - p}


def at(formula, k):
    return formula.subs(n, k).doit()


def assert_agrees(game, rolls=(0, 1, 2, 3, 8)):
    formulas = game.after(n)
    for k in rolls:
        chances = game.after(k)
        for state in game.states:
            assert at(formulas[state], k) == chances[state], (state, k)


def random_game(rng, weights):
    size = rng.randint(1, 4)
    targets = [*range(size), *range(size), Stop("a"), Stop("b")]
    moves = [rng.choices(targets, k=rng.randint(1, 3)) for _ in range(size)]
    dice = [dict(enumerate(rng.choices(weights, k=len(row)))) for row in moves]
    start = Die(rng.choices(range(size), k=2))
    game = Game(lambda state, face: moves[state][face], start, dice.__getitem__)
    if "a" in game.outcomes and rng.random() < 0.4:
        return game.given("a")
    return game


@settings(max_examples=25)
@given(st.integers(0, 10**6))
def test_random_games_agree_with_their_rolls(seed):
    assert_agrees(random_game(random.Random(seed), [1, 2, 5]), rolls=(0, 1, 2, 11))


@settings(max_examples=12)
@given(st.integers(0, 10**6))
def test_random_symbolic_games_agree_with_the_same_in_numbers(seed):
    symbolic = random_game(random.Random(seed), [p, 1 - p, 1])
    numeric = random_game(random.Random(seed), [F(2, 7), F(5, 7), 1])
    for state, formula in symbolic.after(n).items():
        for k in (0, 1, 6):
            assert at(formula.subs(p, F(2, 7)), k) == numeric.after(k)[state]
    cdf = symbolic.duration.closed_form().subs(p, F(2, 7))
    assert [at(cdf, k) for k in (0, 1, 6)] == [numeric.duration.cdf(k) for k in (0, 1, 6)]


def first_six(state, face):
    if face == 6:
        return Stop()
    return Swap(state)


@pytest.mark.parametrize(
    "game",
    [
        Game(lambda place, face: (place + 1) % 3),  # periodic, with complex roots
        until.total(3, die=2),  # nilpotent
        until.count(3, face=6),  # defective
        until.pattern("HHH", die="H,T"),  # cubic
        until.ruin(1, 4).given(4),
        until.ruin(1, 4).start_at(Die([1, 2, 2])).until([3]),
        Game(first_six),
        Game(first_six, Stop(1)),
    ],
    ids=lambda game: game.name,
)
def test_each_kind_of_chain(game):
    assert_agrees(game)


def test_many_states_may_have_few_roots():
    def step(state, face):
        if state > 0:
            return Stop()
        return face

    def die(state):
        if state > 0:
            return 1
        return range(600)

    assert Game(step, 0, die).after(n)[0] == sympy.Rational(1, 600) ** n


def test_an_end_state_is_found_by_its_name_and_an_unknown_one_is_refused():
    formulas = Game.from_matrix({"good": {"good": 0.9, "lost": 0.1}, "lost": {"lost": 1}}).after(n)
    assert "lost" in formulas and [] not in formulas
    assert formulas["lost"] == formulas[Stop("lost")] == 1 - sympy.Rational(9, 10) ** n
    assert repr(formulas) == "{'good': (9/10)**n, Stop('lost'): 1 - (9/10)**n}"
    with pytest.raises(DiceError, match="no state 'bad'"):
        formulas["bad"]


def test_the_two_state_chain():
    formulas = Game.from_matrix([[1 - a, a], [b, 1 - b]]).after(n)
    assert (formulas[0] - (b + a * (1 - a - b) ** n) / (a + b)).expand() == 0


@pytest.mark.parametrize(
    "rows",
    [
        [[1 - a, a, 0], [0, 1 - b, b], [0, 0, 1]],
        [[1 - a, a, 0], [0, 1 - b, b], [1, 0, 0]],
        [[0, 1, 0], [0, 1 - a, a], [0, b, 1 - b]],
    ],
)
def test_where_roots_meet_or_vanish_a_formula_is_right_or_undefined(rows):
    formula = next(itertools.islice(Game.from_matrix(rows).after(n).values(), 1, None))
    defined = 0
    for x, y in itertools.product([0, F(1, 4), F(1, 2), 1], repeat=2):
        matrix = sympy.Matrix(rows).subs({a: x, b: y})
        special = formula.subs(a, x).subs(b, y)
        for k in (0, 1, 4):
            value = at(special, k)
            if not value.has(sympy.nan, sympy.zoo):
                defined += 1
                assert value == (matrix**k)[0, 1]
    assert defined > 24


@pytest.mark.parametrize(
    "make",
    [
        lambda coin: until.pattern("HTH", die=coin).duration,
        lambda coin: until.pattern("HH", die=coin).duration + until.run(2, coin).duration,
        lambda coin: until.pattern("H", die=coin).duration.capped(3),
        lambda coin: 2 * until.count(2, coin, face="H").duration + 1,
    ],
)
def test_closed_forms_with_a_symbolic_coin(make):
    form = pickle.loads(pickle.dumps(make(COIN).closed_form())).subs(p, F(1, 3))
    wait = make({"H": 1, "T": 2})
    assert [at(form, k) for k in range(8)] == [wait.cdf(k) for k in range(8)]


def test_a_sum_over_symbolic_roots_evaluates_and_names_its_root_apart():
    r = sympy.Symbol("r")
    form = until.pattern("HHH", die={"H": r, "T": 1 - r}).duration.closed_form()
    assert at(form, 5).expand() == 3 * r**3 - 2 * r**4
    assert "Lambda(rr," in str(form)
    with pytest.raises(LimitError):
        at(form, 10**6)


def test_what_is_refused():
    positive = sympy.Symbol("n", positive=True)
    clash = until.pattern("H", die={"H": 1, "T": positive})
    for ask in (lambda: clash.after(n), clash.duration.closed_form):
        with pytest.raises(DiceError, match="another name"):
            ask()
    with pytest.raises(DiceError, match="single symbol"):
        until.ruin(1, 3).after(2 * n)
    with pytest.raises(DiceError, match="a Real has no symbols"):
        until.ruin(1, 3).certified.after(n)
    with pytest.raises(DiceError, match="needs a Game"):
        EndlessGame(lambda total, face: total + face).after(n)
    with pytest.raises(DiceError, match="not negative"):
        (until.pattern("H", die=COIN).duration - 3).closed_form()


def test_a_large_game_is_refused_at_once():
    symbolic = until.ruin(1, 100, die={1: p, -1: 1 - p})
    with pytest.raises(LimitError):
        until.ruin(1, 2000).after(n)
    with pytest.raises(LimitError):
        symbolic.after(n)
    with pytest.raises(LimitError):
        symbolic.duration.closed_form()
