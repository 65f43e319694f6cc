"""`Family`: what is proved, and what must not be."""

import contextlib
import pickle
from collections import namedtuple
from fractions import Fraction as F

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdice import (
    DiceError,
    DiceWarning,
    Die,
    Family,
    Gain,
    Stop,
    Swap,
    UndecidedError,
    limits,
)
from exactdice.formulas import search
from exactdice.formulas.families import attempts
from exactdice.formulas.families.proof import Proof
from exactdice.formulas.families.quantities import CHANCE, MEAN, VARIANCE
from exactdice.formulas.families.small_games import SmallGames
from exactdice.formulas.families.symbolic import NotProved

pytestmark = pytest.mark.usefixtures("short_trials")

n, s = sympy.symbols("n s")


@pytest.fixture(autouse=True)
def no_hurry(monkeypatch):
    monkeypatch.setattr(limits, "FORMULA_SECONDS", 600)
    monkeypatch.setattr(limits, "PROOF_SECONDS", 600)
    monkeypatch.setattr(search, "_TERMS", (8, 12))


def n_sides(n, state):
    return n


def coupons(n, seen, face):
    if face <= seen:
        return seen
    return Stop() if seen + 1 == n else seen + 1


def ruin(n, money, face):
    money += face
    return Stop(money > 0) if abs(money) == n else money


def heads(n, run, face):
    if face == "T":
        return 0
    return Stop() if run + 1 == n else Gain(run, run + 1)


Arc = namedtuple("Arc", "place length")


def cover(n, arc, face):
    place = arc.place + face
    length = arc.length + (not 0 <= place < arc.length)
    return Stop() if length >= n else Arc(max(place, 0), length)


def passing(n, total, face):
    return Stop() if total + face >= n else total + face


def any_run(n, state, face):
    last, length = state
    length = length + 1 if face == last else 1
    return Stop() if length >= n else (face, length)


def two_purses(n, purses, face):
    mine, yours = purses[0] + face, purses[1] - face
    return Stop() if min(mine, yours) == 0 else (mine, yours)


def until_back(n, place, face):
    return (place + face) % n or Stop()


def downwards(n, place, face):
    return face - 1 or Stop()


def answer(family, question):
    return family.chance(True) if question == "chance" else getattr(family, question)


def real_value(family, question, size):
    game = family(size)
    return game.outcomes[True] if question == "chance" else getattr(game.duration, question)


@pytest.mark.parametrize(
    ("family", "question", "published"),
    [
        (Family(coupons, die=n_sides), "mean", "n*harmonic(n)"),
        (Family(coupons, die=n_sides), "variance", "n**2*harmonic(n, 2) - n*harmonic(n)"),
        (Family(ruin, die=[1, -1]), "chance", "1/2"),
        (Family(ruin, die=[1, -1]), "variance", "2*n**2*(n**2 - 1)/3"),
        (Family(ruin, die={1: 2, -1: 1}), "chance", "2**n/(2**n + 1)"),
        (Family(ruin, die={1: 2, -1: 1}), "mean", "3*n*(2**n - 1)/(2**n + 1)"),
        (
            *(Family(ruin, die={1: 2, -1: 1}), "variance"),
            "12*n*(2*4**n - 3*n*2**n - 2)/(2**n + 1)**2",
        ),
        (Family(heads, die="H,T"), "variance", "4**(n + 1) - (2*n + 1)*2**(n + 1) - 2"),
        (Family(heads, Die([0, 1]), "H,T", first=2), "mean", "2**(n + 1) - 3"),
        (Family(cover, Arc(0, 1), [1, -1], first=2), "mean", "n*(n - 1)/2"),
        (Family(passing, die=n_sides), "mean", "(1 + 1/n)**(n - 1)"),
        (Family(any_run, (None, 0), 3), "mean", "(3**n - 1)/2"),
        (Family(until_back, die=[1, -1]), "mean", "n"),
        (
            Family(downwards, lambda n: n, lambda n, s: s),
            "variance",
            "harmonic(n) - harmonic(n, 2)",
        ),
        (Family(two_purses, lambda n: (n, n), [1, -1]), "mean", "n**2"),
        (Family(coupons, die=lambda n, s: 2 * n), "mean", "2*n*(harmonic(2*n) - harmonic(n))"),
        (Family(lambda n, s, f: Stop() if f == 1 else s, die=365), "mean", "365"),
        (Family(passing, die=lambda n, s: n - s), "mean", "harmonic(n)"),
        (Family(passing, die=lambda n, s: {1: n - s, 0: s}), "mean", "n*harmonic(n)"),
        (Family(ruin, die=lambda n, s: dict.fromkeys([1, -1], n * n - s * s)), "mean", "n**2"),
        (Family(lambda n, s, f: Stop(f <= 2), die=lambda n, s: n + 40), "chance", "2/(n + 40)"),
    ],
)
def test_proofs(family, question, published):
    found = answer(family, question)
    assert (found.verdict.status, found.start) == ("proved", family._first)
    for size in (found.start, found.start + 1, 37):
        value = sympy.sympify(published).subs(n, size)
        assert found(size) == found.expr.subs(n, size) == value
        assert real_value(family, question, size) == value


def test_an_exception_among_the_first_games_moves_the_start():
    found = Family(cover, Arc(0, 1), [1, -1]).mean  # on a cycle of 1, it takes a roll too
    assert (found.verdict.status, found.start, found.expr) == ("proved", 2, n * (n - 1) / 2)
    with pytest.raises(DiceError, match="holds from n = 2"):
        found(1)


def test_an_early_game_that_the_proof_misses_is_solved_by_itself():
    def step(n, state, face):
        return Stop() if face == 1 else state + (n == 1 and state == 0)

    found = Family(step).mean
    assert (found.verdict.status, found.start, found.expr) == ("proved", 1, 6)
    assert "n = 1 was solved by itself" in str(found.verdict)


def hidden_by_except(n, run, face):
    with contextlib.suppress(BaseException):
        if run in {10**6}:
            return Stop()
    return heads(n, run, face)


def or_stop(condition):
    return lambda n, run, face: Stop() if condition(n, run) else heads(n, run, face)


@pytest.mark.parametrize(
    ("step", "obstacle"),
    [
        (or_stop(lambda n, run: run == 10**6), "first-step equation where s = 1000000"),
        (or_stop(lambda n, run: n == 10**9), "first-step equation where n = 1000000000"),
        (or_stop(lambda n, run: 3 * run == 2 * n + 10**6), "first-step equation"),
        (or_stop(lambda n, run: n * run == 10**12 + 39), "which is not linear"),
        (or_stop(lambda n, run: run % 10**6 == 999_999), "no small bound"),
        (or_stop(lambda n, run: isinstance(n, int) and n > 10**6), "tests the type"),
        (or_stop(lambda n, run: type(n) is int and n == 10**6), "otherwise on numbers"),
        (or_stop(lambda n, run: hasattr(n, "real") and n > 10**6), "its attribute real"),
        (or_stop(lambda n, run: str(n) == "1000000"), "as text"),
        (or_stop(lambda n, run: n >> 30), "reads bits"),
        (or_stop(lambda n, run: n > 1e6), "mixes a symbol with a float"),
        (or_stop(lambda n, run: 1 // (n != 10**6) == 0), "raised ZeroDivisionError"),
        (or_stop(lambda n, run: any(False for _ in range(run))), "in a range"),
        (hidden_by_except, "in a set or a dict"),
        (lambda n, run, face: -5 if n == 10**6 else heads(n, run, face), "may leave the states"),
        (lambda n, run, face: "x" if n == 10**6 else heads(n, run, face), "kind of state"),
        (lambda n, run, face: run if n == 10**6 else heads(n, run, face), "first-step equation"),
    ],
)
def test_a_far_exception_is_never_proved(step, obstacle):
    found = Family(step, die="H,T").mean
    assert (found.verdict.status, found.expr.subs(n, 5)) == ("checked", 62)
    assert obstacle in found.verdict.steps[-1].reason


@pytest.mark.parametrize(
    "family",
    [
        Family(heads, lambda n: 1 if n == 10**6 else 0, "H,T"),
        Family(heads, die=lambda n, run: {"H": 1 + (n == 10**6), "T": 1}),
        Family(heads, die=lambda n, run: {"H": 10**6 - n, "T": 10**6 - n}),
        Family(lambda n, seen, f: seen if f == 10**6 else coupons(n, seen, f), die=n_sides),
        Family(lambda n, seen, f: coupons(n, seen, f), die=lambda n, seen: min(n, 10**6)),
    ],
)
def test_a_far_exception_in_the_start_or_the_die_is_never_proved(family):
    assert family.mean.verdict.status == "checked"


@pytest.mark.parametrize("kept", [lambda n: n, lambda n: 10**6 <= n < 10**6 + 50])
def test_what_the_start_keeps_for_the_step_is_never_proved(kept):
    memory = []

    def start(n):
        memory[:] = [kept(n)]
        return 0

    def step(n, state, face):
        is_special = memory[0] is True or 10**6 <= memory[0] < 10**6 + 50
        return Stop() if face == 6 or is_special else 0

    found = Family(step, start).mean
    assert (found.verdict.status, found.expr) == ("checked", 6)


def test_constants_in_a_table_or_a_class_are_tried():
    class Rule:
        special = ({"sizes": [10**6]},)

        def step(self, n, state, face):
            is_special = type(n) is int and n in self.special[0]["sizes"]
            return Stop() if face == 6 or is_special else 0

    assert "otherwise on numbers" in str(Family(Rule().step).mean.verdict)


def test_an_exception_that_the_proof_points_at_is_tried():
    with pytest.raises(UndecidedError, match=r"but not n = 111;.*where n = 111"):
        _ = Family(or_stop(lambda n, run: n - 100 == 11), die="H,T").mean


def test_a_chance_needs_a_game_that_ends():
    """h(s) = 1 meets every equation, also where the walk is stuck for ever."""

    def step(n, place, face):
        if place == 10**6:
            return place
        return Stop(True) if place + 1 == n else place + 1

    assert Family(step).chance(True).verdict.status == "checked"


@pytest.mark.parametrize(
    ("quantity", "wrong"),
    [
        (MEAN, n**2 - s**2 + 1),
        (MEAN, n**2 - s**2 + s),
        (MEAN, n**2 - s**2 + 1 / (s - 10**6) - 1 / (s - 10**6) * (s + 1) + s / (s - 10**6)),
        (VARIANCE, sympy.S.Zero),
        (CHANCE, (s + n + 1) / (2 * n)),
    ],
)
def test_a_wrong_guess_does_not_pass(monkeypatch, quantity, wrong):
    """The third equals the right one, except that it has no value in one state."""
    small = SmallGames(Family(ruin, die=[1, -1])._rule(lambda n: True), 3)
    right = small.function
    monkeypatch.setattr(
        small, "function", lambda q, *rest: wrong if q is quantity else right(q, *rest)
    )
    with pytest.raises(NotProved):
        Proof(small, 1, quantity, [])


def far(n):
    return n == 10**6


@pytest.mark.parametrize(
    ("family", "obstacle"),
    [
        (
            Family(lambda n, s, f: Stop() if s + 1 >= n * n else s + 1),
            "not bounded by linear forms",
        ),
        (Family(lambda n, s, f: s * s if far(n) else passing(n, s, 1)), "which is not linear"),
        (Family(lambda n, s, f: Stop() if 2 * f > n else s, die=n_sides), "multiple of the face"),
        (Family(passing, die=lambda n, s: n * n), "not a positive linear form"),
        (Family(passing, die=lambda n, s: {1: n, 0: F(1, 2)}), "both symbols and fractions"),
        (Family(passing, die=lambda n, s: {1: n - n * far(n), 0: s * 0}), "raised DiceError"),
        (Family(passing, die=lambda n, s: {1: n, 0: 10**6 - n}), "may be negative"),
        (Family(passing, die=lambda n, s: n + (type(n) is int and far(n))), "otherwise on numbers"),
        (
            Family(passing, die=lambda n, s: [1 // (type(n) is not int or not far(n))]),
            "raised Zero",
        ),
        (Family(heads, lambda n: int(n > 7), "H,T"), "the start of the small games"),
    ],
)
def test_what_stands_in_the_way_of_a_proof(family, obstacle):
    small = SmallGames(family._rule(), 3)
    with pytest.raises(NotProved, match=obstacle):
        Proof(small, 3, MEAN, [10**6])


def test_a_chance_without_a_rank_rests_on_the_mean():
    def step(n, state, face):
        if state == "waiting":
            return 0
        if face == 1:
            return "waiting"
        return Stop(face == 2) if state + 1 == n else state + 1

    found = Family(step, die=3).chance(True)
    assert (found.verdict.status, found.expr) == ("proved", F(1, 2))
    assert "it is the mean number of rolls" in str(found.verdict)


@settings(max_examples=3)
@given(st.integers(1, 3), st.integers(1, 3), st.integers(0, 2), st.integers(1, 2), st.booleans())
def test_random_walks_agree_with_their_games(up, down, stay, width, reflects):
    def step(n, place, face):
        place += face
        if place < 0 and reflects:
            return 0
        return Stop(place > 0) if place < 0 or place >= width * n else place

    family = Family(step, lambda n: n - 1, {1: up, -1: down, 0: stay})
    assert family.mean.verdict.status == "proved"
    for size in (1, 2, 45):
        assert family.mean(size) == family(size).duration.mean


def test_the_verdict_states_the_rule_as_it_was_read():
    """A test of types hides the exception, so the assumptions must show that it is not there."""
    sneaky = or_stop(lambda n, run: type(n) is int and n * n == 31337**2)
    verdict = Family(sneaky, die="H,T").mean.verdict
    assert verdict.assumptions == (
        "the rule is as it was read on symbols:\n"
        "    at first: 0;\n"
        "    from s, if n = s + 1: Stop with chance 1/2, 0 with chance 1/2;\n"
        "    from s, if s + 2 <= n: s + 1 with chance 1/2, 0 with chance 1/2"
    )


def test_labels_stay_text_in_latex():
    def step(n, state, face):
        return Stop() if state[1] + 1 == n else (r"$a_%\x", state[1] + 1)

    found = Family(step, (r"$a_%\x", 0)).mean
    assert found.expr == n
    assert r"\$a\_\%\textbackslash{}" in found.verdict.latex()
    assert "$a_%" not in found.verdict.latex()


@pytest.mark.parametrize(
    ("family", "obstacle"),
    [
        (
            Family(lambda n, s, f: Stop() if len(s) + 1 == n else s | {len(s)}, frozenset()),
            "kind of state",
        ),
        (Family(lambda n, s, f: Stop() if s + 1 == n else Swap(Swap(s + 1))), "has a Swap"),
        (Family(coupons, die=lambda n, s: Die(n)), "tests the type"),
        (Family(passing, die=lambda n, s: {1: F(1, n), 0: 1 - F(1, n)}), "tests the type"),
    ],
)
def test_a_rule_that_cannot_be_read_is_checked(family, obstacle):
    assert family.mean.verdict.status == "checked"
    assert obstacle in family.mean.verdict.steps[-1].reason
    assert family.mean(5) == family(5).duration.mean


def test_a_proof_that_takes_too_long_is_given_up(monkeypatch):
    monkeypatch.setattr(attempts.limits, "PROOF_SECONDS", -1)
    assert "the time for a proof ran out" in str(Family(heads, die="H,T").mean.verdict)


def test_a_family_and_its_formulas_pickle():
    family = pickle.loads(pickle.dumps(Family(coupons, die=n_sides)))
    again = pickle.loads(pickle.dumps(family.mean))
    assert (again(6), again.verdict) == (F(147, 10), family.mean.verdict)


def test_bad_input():
    for make, message in [
        (lambda: Family(lambda state, face: 0), r"step must be a function of \(n, state, face\)"),
        (lambda: Family(heads, die=lambda state: 6), r"die must be a function of \(n, state\)"),
        (lambda: Family(heads, lambda: 0), r"start must be a function of \(n\)"),
        (lambda: Family(heads, die="H,T", first=2)(1), "n must be at least 2"),
        (lambda: Family(heads).chance([]), "unhashable"),
        (lambda: Family(heads).chance(lambda n: 1 // (n - 1)), "ZeroDivisionError at n = 1"),
        (lambda: Family(heads).chance(lambda n: [n]), "unhashable"),
        (lambda: Family(lambda n, s, f: s).mean, "at n = 1, the game may never end"),
        (lambda: Family(lambda n, s, f: Stop(1 // (n - 7))).mean, "ZeroDivisionError at n = 7"),
        (lambda: Family(heads, die={"H": s, "T": 1}).mean, "at n = 1, which has a symbol"),
    ]:
        with pytest.raises(DiceError, match=message):
            make()
    with pytest.warns(DiceWarning, match="does not occur"):
        assert Family(ruin, die=[1, -1]).chance("win").expr == 0
