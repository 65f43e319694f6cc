"""The table of `game --all-starts`, against the textbook's matrices and closed forms."""

import json
import random
from fractions import Fraction as F

import pytest
import sympy

from exactdice import limits
from exactdice.linalg import solver

RUIN = """
from exactdice import *
def step(purse, face):
    if purse + face in (0, {goal}):
        return Stop(purse + face)
    return purse + face
game = Game(step, 1, {die})
"""


@pytest.fixture
def table(tmp_path, run):
    def rows(text, name="m.csv"):
        (tmp_path / name).write_text(text)
        output = run("game", tmp_path / name, "--all-starts", "--format", "json")
        return {row["state"]: row for row in json.loads(output)["all_starts"]}

    return rows


@pytest.mark.parametrize(("size", "ends"), [(4, 1), (6, 3), (5, 40)])
def test_it_is_the_fundamental_matrix(table, size, ends, monkeypatch):
    generator = random.Random(size)
    weights = [[generator.randint(1, 9) for _ in range(ends + size)] for _ in range(size)]
    chances = sympy.Matrix([[F(weight, sum(row)) for weight in row] for row in weights])
    rows = sympy.eye(ends, ends + size).tolist() + chances.tolist()
    factorings = []
    make = solver.ComponentSolver
    monkeypatch.setattr(solver, "ComponentSolver", lambda s: factorings.append(s) or make(s))
    found = table("\n".join(",".join(map(str, row)) for row in rows))

    fundamental = (sympy.eye(size) - chances[:, ends:]).inv()
    absorption = fundamental * chances[:, :ends]
    assert list(found) == list(range(ends, ends + size))
    for place, row in enumerate(found.values()):
        assert F(row["mean"]) == sum(fundamental[place, :])
        assert [F(row[f"P(outcome {end})"]) for end in range(ends)] == list(absorption[place, :])
    assert len(factorings) == 1


def test_a_game_that_may_never_end(table):
    found = table("from,to,p\na,b,1/4\na,x,3/4\nb,b,1/2\nb,end,1/2\nx,y,1\ny,x,1\nend,end,1")
    answers = {s: (row["mean"], row["P(outcome end)"], row["P(never)"]) for s, row in found.items()}
    assert answers == {
        "a": ("inf", "1/4", "3/4"),
        "b": ("2/1", "1/1", "0/1"),
        "x": ("inf", "0/1", "1/1"),
        "y": ("inf", "0/1", "1/1"),
    }


def test_a_python_game_and_its_condition(table):
    script = RUIN.format(goal=7, die=[-1, 1])
    for k, row in table(script, "g.py").items():
        assert (F(row["mean"]), F(row["P(outcome 7)"])) == (k * (7 - k), F(k, 7))
    found = table(script + "game = game.given(7)", "g.py")
    assert len(found) == 6
    for k, row in found.items():
        assert (F(row["mean"]), F(row["P(outcome 7)"])) == (F(49 - k * k, 3), 1)


def test_symbols(table):
    script = "import sympy\np = sympy.Symbol('p')" + RUIN.format(goal=3, die="{1: p, -1: 1 - p}")
    p = sympy.Symbol("p")
    chance = sympy.sympify(table(script, "g.py")[1]["P(outcome 3)"])
    assert sympy.cancel(chance - p**2 / (1 - p + p**2)) == 0


def test_past_the_limit_the_decimals_are_certified(table, monkeypatch):
    monkeypatch.setattr(limits, "POLYNOMIAL", limits.Limit(2000, "digits"))
    found = table(RUIN.format(goal=60, die={1: 10, -1: 11}), "g.py")
    assert len(found) == 59
    for k, row in found.items():
        chance = (F(11, 10) ** k - 1) / (F(11, 10) ** 60 - 1)
        for name, right in (("P(outcome 60)", chance), ("mean", 21 * (k - 60 * chance))):
            assert row[name] is None
            shown = F(row[f"{name} decimal"].removesuffix("..."))
            assert 0 <= right - shown < right / 10**7


def test_only_chances_are_in_percent(tmp_path, run):
    (path := tmp_path / "m.csv").write_text("1,0,0\n1/8,1/2,3/8\n0,0,1")
    *_, header, row = run("game", path, "--all-starts", "--percent").splitlines()
    assert header.split()[:3] == ["start", "mean", "decimal"]
    assert row.split() == ["1", "2", "2", "1/4", "25%", "3/4", "75%"]


@pytest.mark.parametrize(
    ("script", "flag", "cause"),
    [
        ("game = EndlessGame(lambda s, f: s + f)", "--full", "--all-starts does not apply"),
        ("game = Game.from_matrix([[1]])", "--full", "every state is an end"),
        ("game = until.run(2)", "--prove", "no other question"),
        ("game = until.run(2)", "--counts", "for a saved matrix"),
    ],
)
def test_refusals(tmp_path, run, script, flag, cause):
    (path := tmp_path / "g.py").write_text(f"from exactdice import *\n{script}")
    assert cause in run("game", path, "--all-starts", flag, status=2)
