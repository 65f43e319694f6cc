"""The equations of a proof are read back from its text, and solved again by sympy."""

import re
from fractions import Fraction as F
from itertools import pairwise

import pytest
import sympy

from exactdice import Die, Game, Stop, until
from exactdice.proofs import checker, solution
from exactdice.proofs.solutions import lumping
from exactdice.proofs.solutions.groupings import Grouping

UNKNOWN = re.compile(r"[mpqu]\([^()]*\)")


def systems(verdict):
    """Return the lines of each system of equations, and those of its values."""
    found = []
    for step, following in pairwise(verdict.steps):
        if "By the first roll" in step.reason:
            found.append((step.formula.splitlines(), following.formula.splitlines()))
    return found


def unknowns(verdict, system=0):
    equations, _ = systems(verdict)[system]
    return [line.split(" = ")[0] for line in equations]


def parsed(text):
    text = re.sub(r"(?<=\d) (?=[mpqu]\()", "*", text)
    return sympy.sympify(UNKNOWN.sub(lambda found: "x" + found[0].encode().hex(), text))


def solved_again(verdict):
    """Return the one solution of the printed equations, which must be the printed one."""
    known = {}
    for equations, values in systems(verdict):
        sides = [list(map(parsed, line.split(" = "))) for line in equations]
        names = [left for left, _ in sides]
        [found] = sympy.linsolve([left - right.subs(known) for left, right in sides], names)
        printed = dict(map(parsed, line.split(" = ")) for line in values)
        assert dict(zip(names, found, strict=True)) == printed
        known |= printed
    return known


def assert_the_text_is_a_proof(verdict):
    assert verdict.status == "proved"
    assert "frozenset" not in str(verdict) + verdict.latex()
    known = solved_again(verdict)
    conclusions = re.findall(r"So from the start, .* is (.*) = (.*)\.", str(verdict))
    assert conclusions
    for formula, value in conclusions:
        assert parsed(formula).subs(known) == parsed(value)


@pytest.mark.parametrize(("die", "n"), [("H,T", 2), (4, 4), (6, 6), (10, 10)])
def test_a_fair_collection_has_the_textbook_equations(die, n):
    game = until.collect(die)
    verdict = solution(game)
    assert_the_text_is_a_proof(verdict)
    [(equations, values)] = systems(verdict)
    m = [parsed(f"m({k})") for k in range(n)] + [0]
    assert unknowns(verdict) == [f"m({k})" for k in range(n)]
    for k, line in enumerate(equations):
        assert parsed(line.split(" = ")[1]) == 1 + F(k, n) * m[k] + F(n - k, n) * m[k + 1]
    assert values == [f"m({k}) = {sum(F(n, n - j) for j in range(k, n))}" for k in range(n)]
    assert f"the {2**n - 1:,} states that a play can visit into {n}." in verdict.steps[0].reason
    assert len(game.states) == 2**n and game.states[0] == frozenset()


def seen(*faces):
    return frozenset((face, 1) for face in faces)


def own_collection(faces, face):
    if len(faces | {face}) == 4:
        return Stop()
    return faces | {face}


def is_high(face):
    return face > 2


@pytest.mark.parametrize(
    ("game", "sizes"),
    [
        (until.collect(3, times=2), [9]),
        (until.collect("H,T", times=3), [9]),
        (until.collect(1, times=3), [3]),
        (until.collect("2d2"), [7]),
        (until.collect(6).start_at(seen(2, 5)), [4]),
        (until.collect(6).start_at(Die([seen(2), seen(3, 4), Stop()])), [5]),
        (until.collect(6).start_at(seen(2)).start_at(seen(2, 5)).given(None), [4, 4]),
        (until.collect(4).until(lambda tally: len(tally) == 2), [2, 5]),
        (until.run(3), [3, 5]),
        (until.run(3).given(6), [5, 5]),
        (until.run(3).given(is_high), [5, 5, 5]),
        (until.run(3).start_at((2, 2)), [2, 4]),
        (until.run(3).start_at(Die([(2, 2), (5, 1)])).given(is_high), [4, 4, 4]),
        (until.run(2, "2d2"), [4, 4]),
        (until.count(2), [7, 12]),
        (until.count(2, 4).given(is_high), [9, 9, 8]),
        (until.count(3, "H,T"), [6, 9]),
        (Game(own_collection, frozenset(), 4), [4]),
    ],
    ids=repr,
)
def test_the_printed_equations_prove_the_answers(game, sizes):
    verdict = solution(game)
    assert_the_text_is_a_proof(verdict)
    assert [len(equations) for equations, _ in systems(verdict)] == sizes


def test_the_names_of_the_classes_mean_what_is_said():
    # With all three faces seen and two of them twice, one face is waited for.
    assert solved_again(solution(until.collect(3, times=2)))[parsed("m(3, 2)")] == 3
    # With three heads and one tail, two more tails are waited for.
    assert solved_again(solution(until.collect("H,T", times=3)))[parsed("m(3, 1)")] == 4
    # With all six faces seen, the next roll repeats one.
    assert solved_again(solution(until.count(2)))[parsed("p(1; 5)")] == F(1, 6)
    runs = solved_again(solution(until.run(2, 3), outcomes={1: "1/3"}))
    assert (runs[parsed("p(1, yes)")], runs[parsed("p(1, no)")]) == (F(1, 2), F(1, 4))


def test_a_loaded_die_keeps_its_sets_of_faces():
    verdict = solution(until.collect("2d6"), mean="769767316159/12574325400")
    assert verdict.status == "proved" and "frozenset" not in str(verdict) + verdict.latex()
    assert unknowns(verdict) == ["m({})", *(f"m({{{face}}})" for face in range(2, 13))]
    assert "m({2, 3})" in str(verdict)


def test_a_die_with_symbols_is_lumped_only_if_it_is_fair():
    p = sympy.Symbol("p")
    loaded = solution(until.collect(Die({"H": p, "T": 1 - p})), mean=1 / (p * (1 - p)) - 1)
    assert loaded.status == "proved" and unknowns(loaded) == ["m({})", "m({'H'})", "m({'T'})"]
    runs = solution(until.run(2, Die({1: 1 - 2 * p, 2: p, 3: p})))
    assert runs.status == "proved"
    assert unknowns(runs) == ["m(start)", "m(1, 1)", "m(2, 1)", "m(3, 1)"]
    assert unknowns(runs, 1) == ["P(0)", "P(1, yes)", "P(1, no)"]


def test_claims_about_a_lumped_game_are_proved_or_refuted():
    game = until.collect(6)
    assert solution(game, mean="147/10", outcomes={None: 1, 6: 0}).status == "proved"
    assert solution(game, mean=15).counterexample == {"the mean number of rolls": F(147, 10)}
    assert solution(game, outcomes={6: "1/6"}).counterexample == {"the chance of the outcome 6": 0}
    ahead = until.run(2, "H,T").start_at(("H", 1))
    assert solution(ahead, outcomes={"H": "2/3", "T": "1/3"}).status == "proved"
    assert not solution(ahead, outcomes={"H": "2/3", "T": "1/2"})


def test_a_game_in_the_textbook_states_keeps_them():
    assert unknowns(solution(until.ruin(2, 4))) == ["m(2)", "m(3)", "m(1)"]  # though m(1) = m(3)
    small = Game(own_collection, frozenset({1, 2}), 4)
    assert unknowns(solution(small)) == ["m({1, 2})", "m({1, 2, 3})", "m({1, 2, 4})"]


@pytest.mark.parametrize(
    "name_of",
    [
        lambda tally: str(min(len(tally), 1)),
        lambda tally: str(len(tally) == 3),
        lambda tally: str(len(tally) - (tally == seen(1, 2))),  # one state is out of place
        lambda tally: "all",
    ],
)
def test_a_wrong_grouping_is_caught(monkeypatch, name_of):
    monkeypatch.setattr(lumping, "proposals", lambda *_: [Grouping(name_of, "a wrong thing")])
    game = until.collect(4).start_at(seen(1))
    verdict = solution(game)
    assert_the_text_is_a_proof(verdict)
    assert unknowns(verdict)[:2] == ["m({1})", "m({1, 2})"]

    # Without the check, the text would be false.
    monkeypatch.setattr(checker, "lumping_fault", lambda *_: "")
    with pytest.raises((AssertionError, ValueError)):
        assert_the_text_is_a_proof(solution(game))


def test_the_checker_compares_chances_and_not_weights():
    def fault(first, second):
        nodes = [checker.Node(first), checker.Node(second), checker.Node([])]
        return checker.lumping_fault(nodes, ["rolling", "rolling", "end"])

    half = [(0, 1, 0), (2, 1, 0)]
    assert not fault(half, [(0, 1, 0), (1, 2, 0), (2, 3, 0)])
    assert fault(half, [(1, 10**30, 0), (2, 10**30 + 1, 0)])
    assert fault(half, [(2, 1, 0)]) and fault([(2, 1, 0)], half)
    assert fault(half, [])
