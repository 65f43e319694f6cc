"""Output for people: plain headings, bars, percentages, Markdown, titles, and two rolls at once."""

import io
import json
import re
import sys
from fractions import Fraction as F

import pytest
import sympy
from matplotlib.figure import Figure

from exactdice import Die
from exactdice.cli import main
from exactdice.display import factored, markdown_text


def cells(line):
    return re.split(r"  +", line)


def answers(output):
    return {row["quantity"]: row["exact"] for row in json.loads(output)["answers"]}


@pytest.fixture
def drawn(monkeypatch):
    """The Axes of the plots that are saved."""
    found = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, path, dpi: found.extend(figure.axes))
    return found


def test_a_roll_shows_each_total_with_its_at_least_and_a_bar(run):
    lines = run("roll", "3d6").splitlines()
    assert cells(lines[6]) == ["n", "P(total = n)", "percent", "P(total ≥ n)", "percent"]
    assert cells(lines[14]) == ["10", "1/8", "12.5%", "5/8", "62.5%", "█" * 24]
    assert cells(lines[8])[-1] == "█" * 3
    assert cells(run("roll", "H:3,T:1").splitlines()[-1]) == ["T", "1/4", "25%", "█" * 8]
    exploding = run("roll", "d6!").splitlines()
    assert cells(exploding[12])[:4] == ["7", "1/36", "2.777...%", "1/6"]
    assert cells(exploding[-3]) == ["> 23", "1/1296", "0.07716...%"]
    assert cells(run("roll", "1:1,2:1/pi").splitlines()[-1])[:3] == ["2", "24.14...%", "24.14...%"]


@pytest.mark.parametrize("text", ["10d10!", "d2!+100*d2"])
def test_the_table_of_exploding_dice_has_all_of_the_chance(run, text):
    rows = [cells(line) for line in run("roll", text).splitlines()[7:-2]]
    assert sum(F(row[1]) for row in rows) == 1
    assert sum(F(row[1]) for row in rows if row[0][0] in "<>") < F(2, 1000)


def test_programs_get_the_same_keys_and_columns(run):
    table = run("roll", "d2", "--format", "csv").split("\n\n")[1]
    assert table == "face,chance,chance decimal\n1,1/2,0.5\n2,1/2,0.5\n"
    assert list(json.loads(run("roll", "2d4r1!", "--format", "json"))) == [
        "title",
        "answers",
        "notes",
    ]


def test_a_range_has_plain_headings(run):
    head, row = run("until", "pattern", "6", "--table", "2..2", "--percent").splitlines()[2:]
    assert cells(head)[1::2] == [f"P(rolls {sign} n)" for sign in "=≤>≥"]
    assert cells(row)[1::2] == ["5/36", "11/36", "25/36", "5/6"]
    assert cells(row)[2] == "13.888888...%"


def test_an_encoding_without_our_signs_gets_ascii(monkeypatch):
    output = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr(sys, "stdout", output)
    assert main(["roll", "d2"]) == 0
    *_, head, _, row = output.buffer.getvalue().decode().splitlines()
    assert head.index("percent", 20) == row.index("50%", 20)
    assert (cells(head)[3], cells(row)[-1]) == ("P(total >= n)", "#" * 24)


def test_at_least_and_percent(run):
    output = run("roll", "2d6", "--at-least", "8", "--mean", "--percent", "--round", "1")
    assert output.splitlines()[2:] == ["mean         = 7 = 7.0", "P(roll >= 8) = 5/12 = 41.7%"]
    output = run("repeat", "6", "--at-least", "4", "--simulate", "400", "--format", "json")
    [row] = json.loads(output)["answers"]
    assert row["exact"] == "5/9"
    assert abs(row["simulated"] - 5 / 9) < 0.2
    output = run("roll", "d1", "--pmf", "1", "--percent", "--simulate", "9")
    assert output.endswith("= 100%   (simulated: 100%, standard error 0%)\n")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("2d6r1", "until it shows something else"),
        ("2d6ro<=2", "at most 2 is rerolled once"),
        ("8d6/2", "divides exactly"),
        ("2d6>=7", "compares totals"),
        ("8d10cs>=7", "the dice that show at least 7"),
        ("2d6x10", "x multiplies"),
        ("1d10x+3", "x explodes"),
    ],
)
def test_roll_says_how_it_read_the_notation(run, text, words):
    assert words in run("roll", text, "--mean").splitlines()[1]


def test_two_rolls_side_by_side(run, drawn):
    output = run("roll", "2d6", "--versus", "1d12", "--format", "json", "--plot", "x.png")
    found = answers(output)
    assert [found[f"P({name})"] for name in ("win", "tie", "lose")] == ["1/2", "1/12", "5/12"]
    assert (found["mean of 2d6"], found["mean of 1d12"]) == ("7/1", "13/2")
    row = json.loads(output)["table"][7]
    assert [row[key] for key in ("n", "at least", "versus chance")] == [8, "5/12", "1/12"]
    [ax] = drawn
    assert ax.get_title() == "2d6 versus 1d12"
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["2d6", "1d12"]
    assert "P(1d12 ≥ n)" in run("roll", "2d6", "--versus", "1d12")
    assert "P(second ≥ n)" in run("roll", "d2", "--versus", "0.5,2", "--table", "1..2")
    assert "'(15)'" in run("roll", "d20+5", "--versus", "15", status=2)
    assert answers(run("roll", "d20+5", "--versus", "(15)", "--format", "json"))["P(win)"] == "1/2"
    assert "not all numbers" in run("roll", "d6", "--versus", "H,T", status=2)


def test_exploding_rolls_side_by_side(run):
    words = [
        "roll",
        "d6!",
        "--versus",
        "d6!",
        "--simulate",
        "900",
        "--seed",
        "1",
        "--format",
        "json",
    ]
    win, tie, *_ = json.loads(run(*words))["answers"]
    assert (win["exact"], tie["exact"]) == ("3/7", "1/7")
    assert abs(win["simulated"] - 3 / 7) < 4 * win["standard error"]
    assert answers(run("roll", "d4", "--versus", "d6!", "--format", "json"))["P(win)"] == "1/4"


@pytest.mark.parametrize(
    ("words", "title"),
    [
        ("roll 3d6!+2", "3d6!+2"),
        ("roll --die H,T", "H,T"),
        ("roll d6 --title $Axe$", "$Axe$"),
        ("until pattern 66", "The distribution of the rolls"),
        ("roll d6 --title a\x01\udcff", "a\ufffd\ufffd"),
        ("roll --die 2,0.5 --plot-kind cdf", "2,0.5"),
        ("snake 5 --title Snake", "Snake"),
    ],
)
def test_the_title_of_a_plot_is_never_code(run, drawn, words, title):
    run(*words.split(), "--plot", "x.png")
    assert drawn[0].get_title() == title


def test_the_kind_of_a_plot(run, drawn):
    run("roll", "d4", "--plot", "x.png", "--plot-kind", "at-least")
    run("roll", "d2!", "--plot", "x.png", "--plot-kind", "at-least")
    assert list(drawn[0].lines[0].get_ydata()) == [1, 0.75, 0.5, 0.25]
    assert list(drawn[1].lines[0].get_ydata()[:3]) == [1, 0.5, 0.5]
    assert "--plot FILE" in run("roll", "d4", "--plot-kind", "cdf", status=2)


def test_a_long_plot_shows_gaps_and_spikes(run, drawn):
    run("roll", "d150+1000*d2", "--plot", "x.png")
    run("roll", "1000*d2+d2!", "--plot", "x.png")
    points = drawn[0].lines[0].get_xydata().tolist()
    assert points[449:451] == [[1150, 0], [2001, 0]]
    assert list(drawn[1].lines[0].get_ydata()).count(0.25) == 2


def test_overlaid_fractions_keep_bars_that_can_be_seen():
    ax = Figure().subplots()
    Die("4d6/7").plot(ax)
    Die("4d6/9").plot(ax)
    low, high = ax.get_xlim()
    assert min(bar.get_width() for bar in ax.patches) > (high - low) / 150


def test_markdown_keeps_text_as_text(run):
    output = run(
        "roll", "--die", "'a|b','*x*','<b>'", "--format", "markdown", "--title", "1. [Loot]"
    )
    assert output.splitlines()[0] == r"### 1\. \[Loot\]"
    faces = [line.split(" | ")[0] for line in output.splitlines()[4:]]
    assert faces == [r"| a\|b", r"| \*x\*", "| &lt;b>"]
    assert markdown_text("a\\<3 $") == "a\\\\<3 <span>$</span>"
    assert [markdown_text(text) for text in ("-3", "- a", "> a", "a\nb", "P(T <= 3)")] == [
        "-3",
        r"\- a",
        r"\> a",
        "a b",
        "P(T <= 3)",
    ]


def test_a_diagram_and_a_proof_in_markdown(run, tmp_path):
    path = tmp_path / "chain.csv"
    path.write_text(",a,b\na,0.5,0.5\nb,0,1\n")
    assert run("game", path, "--diagram", "--format", "markdown").startswith("```mermaid\n")
    proof = run("game", path, "--prove", "--format", "markdown", "--title", "Ours")
    assert proof.startswith("### Ours\n\n**Proved.** The mean number of rolls is 2")


def test_a_game_whose_step_has_no_name_is_named_by_its_file(run, tmp_path):
    path = tmp_path / "once.py"
    path.write_text("from exactdice import *\ngame = BestPlay(lambda state, face: Stop(face))")
    for flags in ([], ["--prove"], ["--prove", "--format", "latex"]):
        output = run("game", path, *flags)
        assert "once.py" in output and "lambda" not in output


def test_latex_has_plain_headings_and_bars(run):
    output = run("roll", "d2", "--format", "latex")
    assert r"P(total \(\geq\) n)" in output
    assert output.count(r"\rule{8.00em}") == 2
    assert r"$p \left(1 - p\right)$" in run("roll", "--die", "0:1-p,1:p", "--format", "latex")


def test_symbols_as_weights(run):
    output = run("until", "pattern", "HH", "--die", "H:p,T:1-p", "--mean", "--table", "3..3")
    assert output.splitlines()[2] == "mean = (p + 1)/p**2"
    assert cells(output.splitlines()[-1])[1] == "p**2*(1 - p)"
    p, q = sympy.symbols("p q1")
    found = answers(run("roll", "--die", "0:2p(1-p),1:q1^2/3,2:0.1", "--mean", "--format", "json"))
    expected = Die({0: 2 * p * (1 - p), 1: q**2 / 3, 2: F(1, 10)}).mean
    assert sympy.sympify(found["mean"]).equals(expected)
    assert cells(run("roll", "--die", "H:p", "--rest", "T").splitlines()[-1]) == ["T", "1 - p"]
    assert (
        answers(run("roll", "--die", "0:1e1,1:10", "--mean", "--format", "json"))["mean"] == "1/2"
    )


@pytest.mark.parametrize(
    "weight", ["two", "p+", "p*e", "sqrt(p)", "p^q", "p.real", "p/0", "0x10", "p#x", "1d6"]
)
def test_weights_that_are_no_rational_function(run, weight):
    assert "weight" in run("roll", "--die", f"H:{weight},T:1", status=2)


def test_a_weight_with_too_many_terms_is_refused(run):
    assert "limit" in run("roll", "--die", "1:(a+b+c+d+f+g)^100,2:1", status=3)


def test_factors_have_the_textbooks_signs():
    p = sympy.Symbol("p")
    for text in ("3*(1 - p)", "3*p*(1 - p)**2", "p*(1 - p)**3", "1/(2 - p)", "-p"):
        formula = sympy.sympify(text).expand()
        assert str(factored(formula)) == text
        assert factored(formula).subs(p, 5) == formula.subs(p, 5)
    assert "2*p*(1 - p)" in Die({0: 1 - p, 1: p}).total(2).table()


def test_until_proves_its_answers(run):
    assert "m(5) = 1 + 5/6 m(5)" in run("until", "collect", "--prove")
    assert "P(1) = 1 - p + p P(2)" in run(
        *["until", "ruin", "1", "3", "--die", "1:p,-1:1-p", "--prove"]
    )
    assert "how many faces of the pattern" in run("until", "pattern", "66", "--prove")
    assert "finitely many" in run("until", "ruin", "1", "inf", "--prove", status=2)
    assert "no other question" in run("until", "run", "2", "--prove", "--mean", status=2)


def test_until_takes_a_rolled_target(run):
    words = [
        "until",
        "total",
        "1d4",
        "--die",
        "2",
        "--mean",
        "--simulate",
        "99",
        "--format",
        "json",
    ]
    assert answers(run(*words))["mean"] == "61/32"
