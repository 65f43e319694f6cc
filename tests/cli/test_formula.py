"""`exactdice formula`."""

import json

import pytest

pytestmark = pytest.mark.usefixtures("short_trials")

RUIN = """
from exactdice import Family, Stop

def step(n, money, face):
    money += face
    return Stop(money) if money in (0, n) else money

ruin = Family(step, 1, [1, -1], first=2)
"""
FUNCTIONS = """
from functools import cache
from math import comb

@cache
def pairs(k, n):
    print("working")
    return comb(n - k, 2)

def below(k, n):
    return k <= n
"""


@pytest.fixture
def write(tmp_path):
    def written(text):
        (tmp_path / "mine.py").write_text(text)
        return str(tmp_path / "mine.py")

    return written


@pytest.mark.parametrize(
    ("flags", "expression"),
    [([], "n - 1"), (["--variance"], "n*(n - 2)*(n - 1)/3"), (["--chance", "n"], "1/n")],
)
def test_a_family(run, write, flags, expression):
    [record] = json.loads(run("formula", write(RUIN), *flags, "--format", "json"))
    assert (record["name"], record["status"], record["start"]) == ("ruin", "proved", 2)
    assert record["formula"] == expression


@pytest.mark.parametrize("format", ["text", "csv", "markdown", "latex"])
def test_every_format_shows_the_status(run, write, format):
    path = write("def f(n): return n * n")
    assert "checked" in run("formula", path, "--format", format).lower()


def test_a_function_that_prints_keeps_json_whole(write, capsys):
    from exactdice.cli import main

    flags = ["--where", "below", "--start", "0", "--seconds", "600", "--format", "json"]
    assert main(["formula", write(FUNCTIONS), *flags]) == 0
    [record] = json.loads(capsys.readouterr().out)
    assert (record["formula"], record["start"]) == ("(-k + n)*(-k + n - 1)/2", [0, 0])


@pytest.mark.parametrize(
    ("text", "ending", "flags", "message"),
    [
        (FUNCTIONS, "", [], "has pairs, below; pick one"),
        ("x = 1", "", [], "no function and no Family"),
        ("x = 1", ":x", [], "no function or Family named x"),
        (RUIN, "", ["--start", "3"], "are for a function"),
        (FUNCTIONS, ":below", ["--variance"], "are for a Family"),
        ("def f(n): return n / 2", "", [], "0.5 at n = 1, a float"),
        ("def f(n): return [][n]", "", [], "IndexError at n = 1"),
        ("", ".csv", [], "takes FILE.py"),
    ],
)
def test_bad_input(run, write, text, ending, flags, message):
    assert message in run("formula", write(text) + ending, *flags, status=2)


def test_no_formula_is_undecided(run, write):
    path = write("def f(n): return hash((n * n, 7)) % 1009")
    assert "undecided: no formula" in run("formula", path, "--seconds", "0.1", status=3)
