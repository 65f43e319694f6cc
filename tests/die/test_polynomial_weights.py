"""Operators on symbolic dice, against the same on numbers."""

import copy
import operator
import pickle
import random
from math import comb

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdice import DiceError, Die, LimitError, limits, until

p, q = sympy.symbols("p q")
WEIGHTS = [1, 2, p, 1 - p, 2 * p, q, p * q, 1 + q**2, 1 / (1 + p), sympy.sqrt(q)]
POINT = {p: sympy.Rational(2, 7), q: sympy.Rational(9, 25)}


def test_fifty_coins_are_binomial():
    coin = Die({1: p, 0: 1 - p})
    for heads in (coin.total(50), sum([coin] * 50)):
        assert list(heads) == list(range(51))
        assert heads[20] == sympy.expand(comb(50, 20) * p**20 * (1 - p) ** 30)
    assert coin.total(9).mean == 9 * p


@given(st.integers())
@settings(max_examples=25)
def test_operators_commute_with_substitution(seed):
    rng = random.Random(seed)
    tables = [{face: rng.choice(WEIGHTS) for face in rng.sample([-1, 1, 2], 2)} for _ in range(3)]
    first, second = rng.choices([operator.add, operator.sub, operator.mul, operator.mod], k=2)

    def rolled(a, b, c):
        return second(first(Die(a).total(2), Die(b)), Die(c)) / 2

    numbers = [{face: sympy.sympify(w).subs(POINT) for face, w in t.items()} for t in tables]
    found = {face: sympy.sympify(x).subs(POINT) for face, x in rolled(*tables).items()}
    assert list(found.items()) == list(rolled(*numbers).items())


def test_a_result_is_a_die_like_any_other():
    coin = Die({1: p, 0: 1 - p})
    pair = coin + coin
    written = Die({0: (1 - p) ** 2, 1: 2 * p * (1 - p), 2: p**2})
    assert (pair, repr(pair), hash(pair)) == (written, repr(written), hash(written))
    assert pickle.loads(pickle.dumps(pair)) == copy.deepcopy(pair) == written
    assert b"polynomial_weights" not in pickle.dumps(pair)
    assert until.pattern([2], die=pair).duration.mean == 1 / p**2


def test_symbols_that_cancel_leave_numbers():
    assert repr(Die({1: p, 0: q}) * 0) == repr(Die([0]))
    assert (Die({1: p, 0: q}) + Die(2)) % 2 == Die([0, 1])


def test_too_many_terms_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MEMORY", limits.MEMORY._replace(most=10_000))
    with pytest.raises(LimitError):
        Die({0: 1, 1: p, 2: q}).total(30)


def test_a_negative_constant_in_a_sum_is_refused():
    with pytest.raises(DiceError, match="the weight of 2 cannot be negative"):
        Die({0: p - 1, 1: -p}) + Die(3)


def test_a_common_factor_leaves_no_negative_weight():
    assert Die({0: 1 - p, 1: 2 - 2 * p}) == Die({0: 1, 1: 2})
    die = Die({0: 1 - p, 1: (1 - p) * q})
    assert pickle.loads(pickle.dumps(die)) == die == Die({0: 1, 1: q})
