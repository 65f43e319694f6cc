"""Rerolls, mixtures, pools, decks and operators, against listing the rolls."""

import itertools
import math
import operator
import pickle
from collections import Counter
from fractions import Fraction as F

import numpy
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactdice import Deck, DiceError, DiceWarning, Die, Game, LimitError, Real, Stop, until

P = sympy.Symbol("p")
FACES = st.lists(st.sampled_from([-3, -1, 0, F(1, 2), 1, 2, 5]), min_size=1, max_size=5)
RANGES = st.sampled_from([range(1, 5), range(7, -3, -4), range(-6, -1, 2)])


@given(FACES | RANGES, FACES | RANGES)
def test_operators_against_all_pairs(left, right):
    for operation in (operator.lt, operator.le, operator.gt, operator.ge):
        pairs = itertools.product(left, right)
        assert operation(Die(left), Die(right)) == Die(list(itertools.starmap(operation, pairs)))
        assert operation(Die(left), right[0]) == Die([operation(a, right[0]) for a in left])
        assert operation(right[0], Die(left)) == Die([operation(right[0], a) for a in left])
    for operation in (operator.floordiv, operator.mod, operator.truediv):
        if 0 in right:
            with pytest.raises(DiceError, match="zero"):
                operation(Die(left), Die(right))
            continue
        results = [operation(F(a), b) for a in left for b in right]
        assert operation(Die(left), Die(right)) == Die(results)
        assert operation(7, Die(right)) == Die([operation(F(7), b) for b in right])
    assert abs(Die(left)) == Die([abs(a) for a in left])
    assert Die(left).at_least(right[0]) == F(sum(a >= right[0] for a in left), len(left))


def test_a_comparison_is_a_die_without_a_truth_value():
    hit = Die(20) + 5 >= 15
    assert (list(hit), hit[True], hit.total(2).mean) == ([False, True], F(11, 20), F(11, 10))
    for ask in (bool, lambda die: sorted([die, Die(4)]), lambda die: 1 < die < 5):
        with pytest.raises(DiceError, match=r"\[True\]"):
            ask(hit)
    with pytest.raises(TypeError):
        bool(pickle.loads(pickle.dumps(hit)))
    assert Die([False, True])
    assert (Die(6) == Die("d6"), Die(6) != Die(4)) == (True, True)
    assert (Die(6) > Real("pi"))[True] == (numpy.int64(3) < Die(6))[True] == F(1, 2)
    assert (Die(10**30) < math.inf)[True] == 1
    assert (Die({0: 1 - P, 1: P}) > Die({0: 1 - P, 1: P}))[True] == (P * (1 - P)).expand()
    assert (Die({0: "1/pi"}, rest=1) >= Die([0, 1]))[False] == Real("1/(2pi)")
    with pytest.raises(DiceError, match="must be numbers"):
        _ = Die("H,T") > 1


def test_a_comparison_goes_wherever_a_die_does():
    hit = Die(20) >= 11
    assert until.run(2, die=hit).duration.mean == 3
    assert Game(lambda state, face: Stop(face), hit, hit).outcomes == hit
    assert Game(lambda state, face: Stop(face), 0, lambda state: hit).outcomes == hit
    assert Die(2).then(lambda face: hit) == hit
    assert (hit * Die(6)).mean == F(7, 4)


@given(FACES, st.sets(st.sampled_from([-1, 0, 1, 2]), max_size=3), st.integers(0, 3))
def test_rerolls_against_all_rows_of_rolls(faces, again, times):
    again &= set(faces)
    rows = itertools.product(faces, repeat=times + 1)
    kept = [next((face for face in row if face not in again), row[-1]) for row in rows]
    assert Die(faces).reroll(again, times=times) == Die(kept)
    assert Die(faces).reroll(again.__contains__, times=times) == Die(kept)
    if again != set(faces):
        others = [face for face in faces if face not in again]
        assert Die(faces).reroll(list(again), times=math.inf) == Die(others)


def test_other_rerolls():
    assert Die(6).reroll(1) == Die(6).reroll(range(2)) == Die("d6ro1")
    assert Die("H,T").reroll("T")["H"] == F(3, 4)
    assert Die(2).pool(2).reroll((1, 1))[1, 1] == F(1, 16)
    assert Die({"H": P, "T": 1 - P}).reroll("H", times=2)["H"] == P**3
    assert Die({"H": "1/pi"}, rest="T").reroll("H")["H"].decimal() == Real("1/pi^2").decimal()
    assert Die(6).reroll(["1", 2]).mean == F(25, 6)
    assert (Die(6) / 10).reroll([0.1, 0.5]).mean == F(11, 30)
    assert Die("0.5,1,2").reroll([0.5, 1]).mean == F(13, 9)
    with pytest.warns(DiceWarning, match="never rerolled"):
        assert Die(6).reroll([7]) == Die(6)
    with pytest.warns(DiceWarning, match="'t' is not a face"):
        assert Die("H,T").reroll(["H", "t"])["H"] == F(1, 4)
    with pytest.raises(DiceError, match="pass a function"):
        Die(6).reroll(Die(6) < 3)
    with pytest.raises(DiceError, match="never stop"):
        Die(6).reroll(lambda face: True, times=math.inf)
    with pytest.raises(LimitError, match=r"math\.inf"):
        Die(6).reroll(1, times=10**12)


def test_hit_and_then_damage():
    def damage(attack):
        if attack == 20:
            return Die("2d8+3")
        if attack >= 10:
            return Die("1d8+3")
        return 0

    assert Die(20).then(damage).mean == F(87, 20)
    assert list(Die(3).then(lambda face: Die(4 - face))) == [1, 2, 3]
    assert Die(2).then(lambda face: Die(6).exploded().capped(face)) == Die({1: 7, 2: 5})
    assert Die({1: P, 2: 1 - P}).then(Die)[2] == (1 - P) / 2
    assert Die({1: "1/pi"}, rest=2).then(Die)[2] == Real("(1-1/pi)/2")


def test_then_speaks_of_what_it_does_not_roll():
    with pytest.warns(DiceWarning, match=r"return Die\('2d8'\)"):
        assert list(Die(2).then(lambda face: "2d8")) == ["2d8"]
    with pytest.raises(DiceError, match="capped"):
        Die(2).then(lambda face: Die(6).exploded())
    may_not_end = Game(lambda state, face: Stop() if (state, face) == (0, 1) else 1)
    with pytest.raises(DiceError, match="no Die"):
        Die(2).then(lambda face: may_not_end.outcomes)
    with pytest.raises(DiceError, match="not both"):
        Die({1: "1/pi"}, rest=2).then(lambda face: Die({0: P, 1: 1}))
    with pytest.raises(DiceError, match="function"):
        Die(2).then(Die(6))


def test_std_and_modes():
    assert (Die([0, 1]).std, type(Die([0, 1]).std)) == (F(1, 2), F)
    assert Die(6).std == Real("sqrt(35/12)")
    assert Die([3]).std == 0
    assert Die({0: 1 - P, 1: P}).std.subs(P, sympy.Rational(1, 5)) == sympy.Rational(2, 5)
    assert (Die("3d6").modes, Die("H:2,T:1").modes, Die(2).modes) == ((10, 11), ("H",), (1, 2))
    with pytest.raises(DiceError, match="symbols"):
        _ = Die({0: 1 - P, 1: P}).modes


@given(FACES, st.integers(0, 4))
def test_pools_and_draws_against_all_orders(cards, count):
    pool = Die(cards).pool(count)
    assert pool == Die([tuple(sorted(row)) for row in itertools.product(cards, repeat=count)])
    assert list(pool) == sorted(pool)
    count = min(count, len(cards))
    draw = Deck(cards).draw(count)
    assert draw == Die([tuple(sorted(row)) for row in itertools.permutations(cards, count)])
    assert list(draw) == sorted(draw)


def test_a_full_house():
    hands = Deck(dict.fromkeys(range(13), 4)).draw(5)
    assert hands.map(lambda hand: sorted(Counter(hand).values()) == [2, 3])[True] == F(6, 4165)


def test_hands_of_faces_that_do_not_compare():
    assert next(iter(Deck(["K", 10, 2, None]).draw(3))) == (2, 10, "K")
    assert Deck([("J", 1), (2, 1)]).draw(2) == Die([((2, 1), ("J", 1))])
    for die in (Die("0.5,1,2"), Die("1.5,2.5,10.5")):
        assert die.pool(2).map(lambda hand: hand[-1]).mean == die.highest(of=2).mean
    sets = [frozenset("b"), frozenset("a")]
    assert Die(sets).pool(2) == Die(sets[::-1]).pool(2)
    assert Die({"H": P, "T": 1 - P}).pool(2)["H", "T"] == (2 * P * (1 - P)).expand()


def test_a_deck_is_a_state():
    def step(deck, hand):
        if hand == ("ace",):
            return Stop()
        return deck.without(hand)

    deck = Deck({"ace": 4, "other": 48})
    assert Game(step, deck, lambda deck: deck.draw(1)).duration.mean == F(53, 5)
    assert {Deck([1, 2, 2]), Deck({2: 2, 1: 1, 3: 0}), Deck("2:2,1:1")} == {Deck([2, 1, 2])}
    assert (len(deck), len(deck.without("ace")), len(deck.without(deck))) == (52, 51, 0)
    assert (list(Deck([2, 1, 2])), Die(deck)["ace"]) == ([1, 2, 2], F(1, 13))
    assert pickle.loads(pickle.dumps(deck)) == deck
    assert Deck([]).draw(0) == Die([()])
    assert Deck({"red": 10**9, "blue": 1}).draw(2)["blue", "red"] == F(2, 10**9 + 1)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Deck(52), "list of cards"),
        (lambda: Deck("AKQ"), "list of cards"),
        (lambda: Deck(Die(6)), "no counts"),
        (lambda: Deck({"a": -1}), "count of 'a'"),
        (lambda: Deck({"a": 10**30}), "at most"),
        (lambda: Deck([[1]]), "hashable"),
        (lambda: Deck([1, 2]).draw(3), "only 2"),
        (lambda: Deck([1, 2]).without([1, 1]), "2 of the card 1 from a deck that has 1"),
        (lambda: Deck([("A", "s")]).without(("A", "s")), "in a list"),
        (lambda: Die(6).pool(-1), "at least 0"),
    ],
)
def test_bad_decks_and_pools(make, words):
    with pytest.raises(DiceError, match=words):
        make()


@pytest.mark.parametrize(
    "make",
    [
        lambda: Die(20).pool(20),
        lambda: Die(10**30).pool(10**4),
        lambda: Die(2).pool(10**4),
        lambda: Die(1).pool(10**12),
        lambda: Die({0: P, 1: 1, 2: 1}).pool(100),
        lambda: Deck(range(52)).draw(7),
        lambda: Deck(range(10**4)).draw(5000),
        lambda: Deck(range(10**4)).draw(9999),
    ],
)
def test_too_many_hands_are_refused(make):
    with pytest.raises(LimitError):
        make()
