"""Games from files, rounding, warnings and workbooks."""

import csv
import io
import json
import re
import runpy
import subprocess
import sys
from fractions import Fraction

import gmpy2
import openpyxl
import pytest

from exactdice import Snake
from exactdice.cli import main
from exactdice.proofs import solution

GAMES = """
from exactdice import *
game = Game(lambda s, f: Stop("=win") if f == 6 else 1 - s)
best = BestPlay(lambda s, f: Choice({"take": Stop(f), "pay": Gain(-1, 0)}))
endless = EndlessGame(lambda s, f: Stop(f) if f > 4 else s + 1, max_states=300)
scheme = Scheme("1/7")
"""
TEXT_KEYS = ("title", "notes")


@pytest.fixture
def games(tmp_path):
    (path := tmp_path / "games.py").write_text(GAMES)
    return path


def answer_rows(run, *words):
    return json.loads(run(*words, "--format", "json"))["answers"]


def cells(output, form):
    """Return the rows of a report as lists of text, whatever its format."""
    if form == "json":
        tables = [table for key, table in json.loads(output).items() if key not in TEXT_KEYS]
        rows = [list(map(str, row.values())) for table in tables for row in table]
        return [[cell.removesuffix("/1") for cell in row] for row in rows]
    if form == "csv":
        rows = csv.reader(io.StringIO(output))
        return [[cell.removeprefix("'") for cell in row] for row in rows]
    if form == "text":  # a line is "name = fraction = decimal", or has columns
        rows = []
        for line in output.splitlines():
            name, value = re.match(r"(P\(.*?\)(?= +=)|\S*)(?: +=)? *(\S*)", line).groups()
            rows.append([name, value])
        return rows
    rows = []
    for line in output.splitlines():
        line = re.sub(r"\\frac{(\d+)}{(\d+)}", r"\1/\2", line.removesuffix(r" \\[2pt]"))
        line = line.replace(r"\textless{}", "<").replace("$", "")
        rows.append(line.split(" & "))
    return rows


# The game is a wait for a six, of mean 6 and variance 30. Best play rolls again on 1 and 2, so
# v = (3 + 4 + 5 + 6) / 6 + (v - 1) / 3 = 4. The endless game stops on a third of the rolls.
@pytest.mark.parametrize("form", ["text", "json", "csv", "latex"])
@pytest.mark.parametrize(
    ("name", "flags", "expected"),
    [
        ("game", [], {"mean": "6", "variance": "30", "median": "4"}),
        ("game", ["--after", 2], {"0": "25/36", "Stop('=win')": "11/36"}),
        ("game", ["--long-run"], {"Stop('=win')": "1"}),
        ("game", ["--cdf", 2, "--simulate", 50], {"P(rolls <= 2)": "11/36"}),
        ("best", [], {"value": "4"}),
        ("best", ["--policy"], {"value": "4", "0,2": "pay", "0,4": "take"}),
        ("endless", [], {"median": "2"}),
        ("endless", ["--pmf", 2], {"P(rolls = 2)": "2/9"}),
    ],
)
def test_a_game_from_a_file(run, games, name, flags, expected, form):
    rows = cells(run("game", f"{games}:{name}", *flags, "--format", form), form)
    found = {row[0]: row[1] for row in rows if len(row) > 1}
    assert {key: found.get(key) for key in expected} == expected


@pytest.mark.parametrize(
    ("name", "title", "statement"),
    [
        (
            "game",
            "Game(<lambda>)",
            "The mean number of rolls is 6; the chance of the outcome '=win' is 1.",
        ),
        ("best", "BestPlay(<lambda>)", "The value under best play is 4."),
    ],
)
def test_a_game_from_a_file_is_proved(run, games, name, title, statement):
    def proof(form):
        return run("game", f"{games}:{name}", "--prove", "--format", form)

    [record] = json.loads(proof("json"))
    assert (record["name"], record["status"], record["statement"]) == (title, "proved", statement)
    assert cells(proof("csv"), "csv")[1] == [title, "proved", statement]
    verdict = solution(runpy.run_path(games)[name])
    assert proof("text") == f"games.py:{name}: {verdict}\n"
    assert proof("latex").endswith(f" {verdict.latex()}\n")


def test_any_process_in_a_file_is_answered_under_its_name(run, games):
    report = json.loads(run("game", f"{games}:scheme", "--mean", "--format", "json"))
    assert report["title"] == "Scheme('1/7', Die(6), method='digit'): the number of throws"
    assert report["answers"][0]["exact"] == "6/5"
    assert "--after does not apply" in run("game", f"{games}:scheme", "--after", 1, status=2)


def test_a_file_that_is_no_game(run, games):
    assert "other" in run("game", f"{games}:other", status=2)
    assert "capped" in run("game", f"{games}:endless", "--mean", status=3)
    games.write_text("\n1 / 0")
    assert "line 2" in run("game", games, status=2)


def test_rounding_is_correct(run):
    [row] = answer_rows(run, "roll", "9d4-6d6", "--sf", 0, "--round", 7)
    assert row["decimal"] == "0.5731441"
    assert run("digits", "2/3", "--round", 3) == "0.667\n"


def test_a_warning_goes_to_standard_error_and_the_notes(capsys):
    assert main(["roll", "--die", "Gem:5%", "--format", "json"]) == 0
    output, errors = capsys.readouterr()
    assert "1/20" in errors and "1/20" in json.loads(output)["notes"][0]


def test_brackets_and_separators_are_no_faces(run):
    for die in ("[1,1,2]", "{1,1,2}", "d{1,1,2}"):
        [row] = answer_rows(run, "until", "collect", "--die", die, "--mean")
        assert row["exact"] == "7/2"
    assert "1000" in run("repeat", "1,000", "--mean", status=2)


def test_a_workbook_holds_every_digit(run, tmp_path):
    def saved(*words):
        run(*words, "--sheet", tmp_path / "out.xlsx")
        book = openpyxl.load_workbook(tmp_path / "out.xlsx")
        return [cell for sheet in book for row in sheet.iter_rows() for cell in row]

    kinds = {c.value: c.data_type for c in saved("roll", "--die", "=1+1:1,b:7")}
    assert (kinds["=1+1"], kinds["1/8"], kinds[0.125]) == ("s", "s", "n")
    texts = [c.value for c in saved("snake", "--cdf", 30_000) if isinstance(c.value, str)]
    long = "".join(text for text in texts if len(text) > 1000)
    assert Fraction(gmpy2.mpq(long)) == Snake().cdf(30_000)


def test_missing_streams_give_no_traceback():
    line = f'"{sys.executable}" -m exactdice snake 5 >&-'
    assert b"Traceback" not in subprocess.run(line, shell=True, capture_output=True).stderr
