import itertools
import math
import pickle
from fractions import Fraction as F

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdice import BestPlay, Choice, DiceError, Die, Gain, Game, LimitError, Stop, Swap
from exactdice.tuning import TUNING
from tests import naive
from tests.benchmarks import games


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
        (lambda: Choice({1: 0}, player=2), "player"),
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


@st.composite
def small_games(draw):
    """State i tosses a coin between two decisions or Stops; a decision picks states or Stops."""
    size = draw(st.integers(1, 4))
    target = st.integers(0, size - 1) | st.integers(0, size - 1) | st.integers(-3, 3).map(Stop)
    tosses = [draw(st.tuples(target, target)) for _ in range(size)]
    options = [draw(st.lists(target, min_size=1, max_size=3)) for _ in range(size)]
    owners = [draw(st.integers(0, 1)) for _ in range(size)]
    return tosses, options, owners, draw(st.integers(-2, 2))


def rule_of(drawn):
    tosses, options, owners, _ = drawn

    def step(state, face):
        x = tosses[state][face - 1]
        return (
            x
            if isinstance(x, Stop)
            else Choice(dict(enumerate(options[x])), player=owners[x], at=x)
        )

    return step


def worth(tosses, options, picks, never):
    """The value of a pair of policies, by a plain linear system."""
    after = [[x if isinstance(x, Stop) else options[x][picks[x]] for x in pair] for pair in tosses]
    live = set()
    for _ in after:
        live |= {
            i for i, pair in enumerate(after) if any(isinstance(x, Stop) or x in live for x in pair)
        }
    size = range(len(after))
    matrix = [[(i == j) - F(after[i].count(j) * (i in live), 2) for j in size] for i in size]
    right = [
        sum(F(x.outcome, 2) for x in after[i] if isinstance(x, Stop)) if i in live else F(never)
        for i in size
    ]
    return naive.solve(matrix, right)[0]


@pytest.mark.parametrize("pruned", [0, 10**9])
@given(small_games(), st.booleans())
@settings(max_examples=150)
def test_against_every_pair_of_policies(pruned, drawn, minimize):
    tosses, options, owners, never = drawn
    values = {
        picks: worth(tosses, options, picks, never)
        for picks in itertools.product(*(range(len(each)) for each in options))
    }
    mine = [i for i, owner in enumerate(owners) if owner == minimize]

    def secured(picks):
        return min(v for other, v in values.items() if all(other[i] == picks[i] for i in mine))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(TUNING, "pruned_moves", pruned)
        best = BestPlay(rule_of(drawn), 0, 2, never=never, minimize=minimize)
        value = max(map(secured, values))
        assert naive.is_enclosed(best.certified.value, value)
        assert best.value == value
        picks = tuple(best.policy.get(i, 0) for i in range(len(options)))
    assert values[picks] == secured(picks) == value
