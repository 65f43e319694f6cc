import itertools
import math
import pickle
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactdice import UndecidedError
from exactdice.arith import radix
from exactdice.arith.components import components
from exactdice.arith.convert import over_smooth, to_ball
from exactdice.arith.pade import rational_function
from exactdice.arith.precision import doublings, precision
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.search import least
from exactdice.arith.sums import balanced, horner, power
from exactdice.arith.text import brief, integer_text

coefficients = st.lists(st.integers(-9, 9), max_size=6)


def series(top, bottom, count):
    terms = []
    for n in range(count):
        known = sum(c * terms[n - j] for j, c in enumerate(bottom) if 0 < j <= n)
        terms.append((top[n] if n < len(top) else 0) - known)
    return terms


@given(coefficients, coefficients, st.integers(1, 12), st.integers(1, 12), st.integers(0, 70))
def test_a_recurrence_gives_the_terms_of_its_series(top, rest, scale, ratio, n):
    sequence = pickle.loads(pickle.dumps(Recurrence(top, [1, *rest], scale, ratio)))
    expected = Fraction(series(top, [1, *rest], n + 1)[n], scale * ratio**n)
    assert sequence.term(n) == expected
    with precision(2000):
        assert sequence.ball(n, 64).overlaps(to_ball(expected))


@given(coefficients, coefficients)
def test_twice_the_order_in_terms_gives_all_the_others(top, rest):
    terms = series(top, [1, *rest], 40)
    assert series(*rational_function(terms[:14], 1 + max(map(abs, rest), default=0)), 40) == terms


def test_a_recurrence_with_coefficients_longer_than_a_prime_is_found():
    bottom = [1, 3**200, -(7**150)]
    assert rational_function(series([5], bottom, 8), 3**201) == ([5], bottom)


def test_terms_without_a_recurrence_end_the_search():
    with pytest.raises(UndecidedError, match="no recurrence"):
        rational_function([2, 3, 5, 7, 11, 17, 19, 31], 2)


def test_a_check_that_never_passes_ends_the_doubling():
    with pytest.raises(UndecidedError, match="did not settle the question"):
        list(doublings(64, "the question"))


@given(st.integers(-(10**9), 10**9), st.integers(2, 60), st.integers(0, 40), st.integers(0, 40))
def test_reducing_by_known_primes_is_reducing(top, radix, shared, places):
    found = over_smooth(top * radix**shared, radix**places, radix)
    expected = Fraction(top * radix**shared, radix**places)
    assert (found.numerator, found.denominator) == (expected.numerator, expected.denominator)
    assert type(found.numerator) is type(found.denominator) is int


@given(st.lists(st.sets(st.integers(0, 6)), min_size=7, max_size=7))
def test_components_are_the_classes_that_reach_each_other_in_flow_order(edges):
    reach = [{i} | targets for i, targets in enumerate(edges)]
    for k, i in itertools.product(range(7), repeat=2):
        reach[i] = reach[i] | reach[k] if k in reach[i] else reach[i]
    place = {node: k for k, part in enumerate(components(edges)) for node in part}
    for i, j in itertools.product(range(7), repeat=2):
        assert (place[i] == place[j]) == (j in reach[i] and i in reach[j])
        assert j not in reach[i] or place[i] <= place[j]


@given(st.integers(0, 10**30), st.integers(0, 50))
def test_the_search_finds_the_threshold(threshold, start):
    assert least(lambda n: n >= threshold, start) == max(threshold, start)


@given(st.lists(st.integers(0, 99), max_size=150), st.integers(2, 40))
def test_balanced_folds_keep_the_order(digits, base):
    assert balanced(str.__add__, map(str, digits), "") == "".join(map(str, digits))
    assert horner(digits, base) == sum(d * base**k for k, d in enumerate(digits[::-1]))
    assert power(str.__add__, "ab", base) == "ab" * base


@given(st.integers(2, 3000), st.integers(2, 40))
def test_the_period_is_the_order_of_the_base(denominator, base):
    places, cyclic = radix.preperiod(denominator, base)
    assert places == next(k for k in range(99) if base**k * cyclic % denominator == 0)
    assert math.gcd(cyclic, base) == 1
    order = next(k for k in itertools.count(1) if pow(base, k, cyclic) == 1 % cyclic)
    assert radix.period(cyclic, base) == order
    assert order < 3 or radix.period(cyclic, base, order - 1) in (None, order)


def test_long_numbers_become_text_within_pythons_limit():
    assert integer_text(-(10**5000)) == "-1" + "0" * 5000
    assert len(brief({"a": Fraction(10**5000, 3)})) < 60
