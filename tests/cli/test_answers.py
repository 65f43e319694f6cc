"""Games from files, rounding, warnings and workbooks."""

import json
import subprocess
import sys
from fractions import Fraction

import gmpy2
import openpyxl
import pytest

from exactdice import Snake
from exactdice.cli import main

GAMES = """
from exactdice import *
game = Game(lambda s, f: Stop("=win") if f == 6 else 1 - s)
best = BestPlay(lambda s, f: Choice({"take": Stop(f), "pay": Gain(-1, 0)}))
endless = EndlessGame(lambda s, f: Stop(f) if f > 4 else s + 1, max_states=300)
"""


@pytest.fixture
def games(tmp_path):
    (path := tmp_path / "games.py").write_text(GAMES)
    return path


@pytest.mark.parametrize("form", ["text", "json", "csv", "latex"])
@pytest.mark.parametrize(
    ("name", "flags", "shown"),
    [
        ("game", [], "30"),
        ("game", ["--after", 2], "36"),
        ("game", ["--long-run"], "win"),
        ("game", ["--prove"], "roved"),
        ("game", ["--cdf", 2, "--simulate", 50], "36"),
        ("best", [], "4"),
        ("best", ["--policy"], "take"),
        ("best", ["--prove"], "roved"),
        ("endless", [], "median"),
        ("endless", ["--pmf", 2], "9"),
    ],
)
def test_a_game_from_a_file(run, games, name, flags, shown, form):
    assert shown in run("game", f"{games}:{name}", *flags, "--format", form)


def test_a_file_that_is_no_game(run, games):
    assert "other" in run("game", f"{games}:other", status=2)
    assert "capped" in run("game", f"{games}:endless", "--mean", status=3)
    games.write_text("\n1 / 0")
    assert "line 2" in run("game", games, status=2)


def test_rounding_is_correct(run):
    assert "0.5731441" in run("roll", "9d4-6d6", "--sf", 0, "--round", 7)
    assert run("digits", "2/3", "--round", 3) == "0.667\n"


def test_a_warning_goes_to_standard_error_and_the_notes(capsys):
    assert main(["roll", "--die", "Gem:5%", "--format", "json"]) == 0
    output, errors = capsys.readouterr()
    assert "1/20" in errors and "1/20" in json.loads(output)["notes"][0]


def test_brackets_and_separators_are_no_faces(run):
    for die in ("[1,1,2]", "{1,1,2}", "d{1,1,2}"):
        assert "7/2" in run("until", "collect", "--die", die, "--mean")
    assert "1000" in run("repeat", "1,000", "--mean", status=2)


def test_a_workbook_holds_every_digit(run, tmp_path):
    def cells(*words):
        run(*words, "--sheet", tmp_path / "out.xlsx")
        book = openpyxl.load_workbook(tmp_path / "out.xlsx")
        return [cell for sheet in book for row in sheet.iter_rows() for cell in row]

    kinds = {c.value: c.data_type for c in cells("roll", "--die", "=1+1:1,b:7")}
    assert (kinds["=1+1"], kinds["1/8"], kinds[0.125]) == ("s", "s", "n")
    texts = [c.value for c in cells("snake", "--cdf", 30_000) if isinstance(c.value, str)]
    long = "".join(text for text in texts if len(text) > 1000)
    assert Fraction(gmpy2.mpq(long)) == Snake().cdf(30_000)


def test_missing_streams_give_no_traceback():
    line = f'"{sys.executable}" -m exactdice snake 5 >&-'
    assert b"Traceback" not in subprocess.run(line, shell=True, capture_output=True).stderr
