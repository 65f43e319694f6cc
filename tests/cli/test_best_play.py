"""The values of several players, and the thresholds of a policy, in each format."""

import json

import openpyxl
import pytest

GAMES = """
from exactdice import *
def offer(state, face):
    return Choice({"*keep*": Stop((face, 1, 0)), "pass": Stop((10.5, 0, 1))})
game = BestPlay(offer, die=20, players=3)

def bet(state, face):
    return Choice({"low": Stop(face[2]), "high": Stop((face[0] * 7 + face[1] * 3) % 11)}, at=face)
faces = [(a, b, c) for a in range(9) for b in range(15) for c in range(11)]
grid = BestPlay(bet, die=faces)

def taking(labels):
    return BestPlay(lambda state, at: Choice({labels[at]: Stop()}, at=at), die=list(labels))
flat = taking({((1, 2), (3,)): (1, 2), ((1,), (2, 4)): (1, 2)})
alike_names = taking({((1, 2), (3,)): (1, 2), ((1,), (2, 3)): "go"})
alike_labels = taking({(0, 1): 1, (0, 2): "1"})
empty_label = taking({(0, 1): (), (0, 2): (5,)})
turn = BestPlay(lambda state, hand: Stop(sum(hand)), die=Turn(1, 2, rolls=2))
"""


@pytest.fixture
def games(tmp_path):
    (path := tmp_path / "games.py").write_text(GAMES)
    return path


def test_each_player_has_a_row_and_programs_get_every_choice(run, games):
    found = json.loads(run("game", games, "--policy", "--mean", "--format", "json"))
    assert [(row["quantity"], row["exact"]) for row in found["answers"]] == [
        ("value for player 0", "13/1"),
        ("value for player 1", "1/2"),
        ("value for player 2", "1/2"),
        ("mean", "1/1"),
    ]
    assert found["policy"][9:11] == [
        {"choice": "0,10", "take": "pass"},
        {"choice": "0,11", "take": "*keep*"},
    ]
    assert len(run("game", games, "--policy", "--format", "csv").splitlines()) == 4 + 1 + 21


@pytest.mark.parametrize(
    ("form", "row"),
    [
        ("text", "(0, n)  pass if n <= 10; '*keep*' if n >= 11"),
        ("markdown", r"| (0, n) | pass if n <= 10; '\*keep\*' if n >= 11 |"),
        (
            "latex",
            r"(0, n) & pass if n \textless{}= 10; '{*}keep{*}' if n \textgreater{}= 11 \\[2pt]",
        ),
    ],
)
def test_people_get_the_thresholds(run, games, form, row):
    assert row in run("game", games, "--policy", "--format", form).splitlines()


def test_full_gives_every_choice(run, games):
    assert run("game", games, "--policy", "--full").splitlines()[-2:] == [
        "0,19    *keep*",
        "0,20    *keep*",
    ]


@pytest.mark.parametrize(
    ("game", "rows"),
    [
        ("flat", {"1,2,3": "1,2", "1,2,4": "1,2"}),
        ("alike_names", {"((1, 2), (3,))": "1,2", "((1,), (2, 3))": "go"}),
        ("alike_labels", {"0,1": "1", "0,2": "'1'"}),
        ("empty_label", {"0,1": "()", "0,2": "(5,)"}),
        ("turn", {"(0, 1, (1,))": "()", "(0, 1, (2,))": "(2,)"}),
    ],
)
def test_a_column_has_brackets_only_where_flat_text_is_unclear(run, games, game, rows):
    found = json.loads(run("game", f"{games}:{game}", "--policy", "--format", "json"))
    assert {row["choice"]: row["take"] for row in found["policy"]} == rows


def test_a_grid_comes_with_its_legend_and_a_workbook_has_every_choice(run, games, tmp_path):
    output = run("game", f"{games}:grid", "--policy", "--sheet", tmp_path / "book.xlsx")
    namespace = {}
    exec(GAMES, namespace)
    legend, *blocks = namespace["grid"].policy.table().split("\n\n")
    title, _, *printed = output.rstrip("\n").split("\n\n")
    assert (title, printed) == (f"BestPlay(bet)\n{legend}", blocks)
    assert openpyxl.load_workbook(tmp_path / "book.xlsx")["policy"].max_row == 1 + 9 * 15 * 11


def test_a_proof_is_refused(run, games):
    assert "since it has players=" in run("game", games, "--prove", status=2)
