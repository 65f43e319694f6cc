"""The parts that a proof trusts, against enumeration."""

import itertools

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactdice.formulas.families.face_sums import sum_over_faces
from exactdice.formulas.families.identities import is_defined, is_zero
from exactdice.formulas.families.inequalities import is_empty, solution
from exactdice.formulas.families.reading import End, Move
from exactdice.formulas.families.symbolic import NotProved, form_of, paths

n, s, f = sympy.symbols("n s f")
BOX = (n + 4, 4 - n, s + 4, 4 - s)
POINTS = [{n: a, s: b} for a, b in itertools.product(range(-4, 5), repeat=2)]
forms = st.builds(lambda a, b, c: a * n + b * s + c, *[st.integers(-3, 3)] * 3)


def meets(conditions, point):
    return all(condition.xreplace(point) >= 0 for condition in conditions)


@given(st.lists(forms, max_size=4))
def test_only_empty_systems_are_called_empty(more):
    conditions = (*BOX, *more)
    if any(meets(conditions, point) for point in POINTS):
        assert not is_empty(conditions)
    found = solution(conditions)
    assert found is None or meets(conditions, found)


@pytest.mark.parametrize(
    "function",
    [
        lambda a, b: max(a, 2 - b) - abs(a + b) * -3,
        lambda a, b: (a - b) % 5 + (a + 1) // 3 + 3 % (b + 5) + 2 // (b + 5),
        lambda a, b: (a != b) + (a > b) * 2 + (a <= -b) * 4 + bool(+a) * 8 + (1 - a < b) * 16,
        lambda a, b: (a * b >= 0) + (a**2 == b**2) * 2 + (a in (1, "x", None, b)) * 4,
    ],
)
def test_the_paths_split_the_domain_and_give_the_values_of_plain_integers(function):
    def work(run):
        result = function(run.number(n), run.number(s))
        return sympy.S(result) if type(result) is int else form_of(result)

    found = paths(work, BOX)
    for point in POINTS:
        [value] = [result for conditions, result in found if meets(conditions, point)]
        assert value.xreplace(point) == function(point[n], point[s])


def test_a_loop_over_a_symbol_is_refused():
    def work(run):
        number = run.number(n)
        while number > 0:
            number -= 1

    with pytest.raises(NotProved, match="too many comparisons"):
        paths(work, (n,))


DOMAIN = (n - 1, s, n - 1 - s)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1/(n - s) + harmonic(n - s - 1, 2)", True),
        ("1/(2**n - 1) + 1/(3**n - 2**s) + 1/(4**n + 2**n + 1) + 1/(n**2 + s)", True),
        ("1/(2*s - 1) + (1 + 1/n)**(s - n)", True),
        ("1/s", False),
        ("1/(n - 1000)", False),
        ("harmonic(s - 1)", False),
        ("harmonic(n/2)", False),
        ("1/(2**s - 1)", False),
        ("1/(2**n - 1024)", False),
        ("1/(4**s - 2**n)", False),
        ("1/((-1)**n + 1)", False),
        ("1/(2**n - n**2)", False),
        ("1/harmonic(s)", False),
        ("(1 - 1/n)**s", False),
        ("2**(n*s)", False),
        ("factorial(n)", False),
    ],
)
def test_where_a_formula_is_defined(text, expected):
    assert is_defined(sympy.sympify(text), DOMAIN) == expected


@pytest.mark.parametrize(
    ("text", "more", "expected"),
    [
        ("harmonic(s + 2, 2) - harmonic(s, 2) - 1/(s + 1)**2 - 1/(s + 2)**2", (), True),
        ("harmonic(s + 1) - harmonic(s) - 1/(s + 2)", (), False),
        ("(-6)**(n - s + 1) + 6*(-2)**(n - s)*3**n/3**s", (), True),
        ("(-2)**n - 2**n", (), False),
        ("(1 + 1/n)**(s + 1)*n**(s + 1) - (n + 1)**(s + 1)", (), True),
        ("s*(s - 1)", (1 - s,), True),
        ("s*(s - 1)", (2 - s,), False),
        ("s*(s - 1)*(s - 2)", (2 - s,), True),
        ("2**s - 1", (s - 10**5, 10**5 - s), False),
    ],
)
def test_where_a_formula_is_zero(text, more, expected):
    formula = sympy.sympify(text)
    assert is_zero(formula, (*DOMAIN, *more)) == expected


@pytest.mark.parametrize(
    "text", ["f**3*s", "f*(1 + 1/n)**(n - f)", "harmonic(n - f)*f", "harmonic(f)**2", "(-1)**f"]
)
def test_sums_over_faces(text):
    term = sympy.sympify(text)
    total = sum_over_faces(term, Move(sympy.S.One, End(False), (s + 1, n)), DOMAIN)
    for point in ({n: 1, s: 0}, {n: 7, s: 2}, {n: 7, s: 6}):
        faces = range(point[s] + 1, point[n] + 1)
        assert total.subs(point) == sum(term.subs({**point, f: face}) for face in faces)


def test_a_sum_without_a_closed_form_is_no_proof():
    with pytest.raises(NotProved, match="no closed form"):
        sum_over_faces(2**f / f, Move(sympy.S.One, End(False), (s + 1, n)), DOMAIN)
