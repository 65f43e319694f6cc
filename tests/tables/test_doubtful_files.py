"""Files that have two readings get a warning or a refusal. Here " / " is a line break."""

from fractions import Fraction as F

import pytest

from exactdice import DiceError, DiceWarning, Die, Game
from exactdice.cli import main

SHOP = ",gone,shop,queue / gone,1,0,0 / shop,0.1,0.6,0.3 / queue,0.5,0,0.5"
MOVES = "a,b,1 / b,end,1 / end,end,1"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        path = tmp_path / "table.csv"
        path.write_text(text.replace(" / ", "\n") + "\n", encoding="utf-8")
        return path

    return save


@pytest.mark.parametrize(
    "header",
    [
        *("value,cdf", "value,Cumulative", "x,cum_prob", "x,CumFreq", "x,ECDF", "Wert,kumuliert"),
        *("x,P(X<=x)", "x,P(X \u2264 x)", "x,F(x)", "roll,at most", "roll,this or less"),
        *("x,running total", "x,cmf", "x,cf", "Cumulative odds / x,y"),
    ],
)
def test_rising_totals_are_doubted(saved, header):
    with pytest.warns(DiceWarning, match="line 1.*cumulative"):
        assert Die.read(saved(f"{header} / 1,0.25 / 2,0.5 / 3,1")) == Die({1: 1, 2: 2, 3: 4})


@pytest.mark.parametrize(
    "text",
    [
        "value,cumulative probability / 1,0.25 / 2,0.5 / 3,1",
        "roll,at least / 1,1 / 2,0.75 / 3,0.5",
        "roll,AtLeast / 2,50 / 1,100 / 3,25",
        "x;P(X>x) / 1;0,75 / 2;0,5 / 3;0",
        "x P(X >= x) / 1 4 / 2 3 / 3 2",
        "cdf,face / 0.25,a / 0.5,b / 1,c",
    ],
)
def test_other_running_totals_are_doubted(saved, text):
    with pytest.warns(DiceWarning, match="line 1.*suggests cumulative"):
        Die.read(saved(text))


@pytest.mark.parametrize(
    ("text", "weights", "words"),
    [
        ("face,weight / partial,1 / total,1", {"partial": 1}, "line 3.*skipped as the total"),
        ("none,0 / some,100% / Total,100%", {"some": 1}, "line 3.*skipped as the total"),
        ("none,1 / partial,2 / total,3", {"none": 1, "partial": 2}, "line 3.*skipped"),
        ("a,100 / b,101 / sum,200", {"a": 100, "b": 101}, "line 3.*skipped"),
        ("Total,5 / H,3 / T,2", {"Total": 5, "H": 3, "T": 2}, "line 1.*is it a total"),
        ("H,3 / T,2 / Total throws,5", {"H": 3, "T": 2, "Total throws": 5}, "line 3.*a total"),
        ("a,1 / b,2 / all,3", {"a": 1, "b": 2, "all": 3}, "line 3.*a total"),
        ("2 4 6 / 30 20 10", {"2 4": 6, "30 20": 10}, "line 1.*several columns"),
        ("1 10 0.25 / 2 30 0.75", {"1 10": 1, "2 30": 3}, "line 1.*several columns"),
        ("a 10 25% / b 30 75%", {"a 10": 1, "b 30": 3}, "line 1.*several columns"),
        ("roll 2 4 / odds 3 1", {"roll 2": 4, "odds 3": 1}, "line 1.*several columns"),
        ("1 5 / 2 3 4 / 3 2", {1: 5, "2 3": 4, 3: 2}, "line 2.*several columns"),
    ],
)
def test_doubtful_totals_and_columns(saved, text, weights, words):
    with pytest.warns(DiceWarning, match=words):
        assert Die.read(saved(text)) == Die(weights)


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("x,f(x) / 1,1 / 2,1 / 3,2", {1: 1, 2: 1, 3: 2}),
        ("x,F(x) / 1,0.25 / 2,0.25 / 3,0.5", {1: 1, 2: 1, 3: 2}),
        ("x,P(X=x) / 1,0.25 / 2,0.25 / 3,0.5", {1: 1, 2: 1, 3: 2}),
        ("x,at least count,probability / 1,4,0.25 / 2,3,0.25 / 3,2,0.5", {1: 1, 2: 1, 3: 2}),
        ("face,count (age > 18) / 1,2 / 2,5 / 3,1", {1: 2, 2: 5, 3: 1}),
        ("cumulative damage,weight / 1,1 / 2,2", {1: 1, 2: 2}),
        ("H,3 / T,2 / total,5", {"H": 3, "T": 2}),
        ("a,33 / b,33 / c,33 / Total,100", {"a": 1, "b": 1, "c": 1}),
        ("total,1 / partial,1", {"total": 1, "partial": 1}),
        ("Jan 1 5 / Jan 2 6 / Feb 1 3", {"Jan 1": 5, "Jan 2": 6, "Feb 1": 3}),
        ("red gem 1 / coin 2", {"red gem": 1, "coin": 2}),
        ("2 4,6 / 30 20,10 / 5,1", {"2 4": 6, "30 20": 10, 5: 1}),
    ],
)
def test_their_plain_neighbours_have_no_warning(saved, text, weights):
    assert Die.read(saved(text)) == Die(weights)


def test_a_first_state_that_cannot_be_left_is_doubted(saved, run, capsys):
    path = saved(SHOP)
    with pytest.warns(DiceWarning, match="'gone', which cannot be left.*start=.*'shop'"):
        assert Game.read(path).duration.mean == 0
    assert Game.read(path, start="shop").duration.mean == 4
    assert Game.read(path, start="gone").duration.mean == 0
    assert run("game", path, "--start", "shop", "--mean").endswith("mean = 4\n")
    assert main(["game", str(path), "--mean"]) == 0
    assert "--start" in capsys.readouterr().err
    with pytest.warns(DiceWarning, match="'end', which cannot be left"):
        Game.read(saved("from,to,chance / end,end,1 / a,end,1"))
    for rows in ([[1, 0], [0.5, 0.5]], {0: {}, 1: {0: 0.5, 1: 0.5}}):
        with pytest.warns(DiceWarning, match="cannot be left"):
            assert Game.from_matrix(rows).start_at(1).duration.mean == 2


@pytest.mark.parametrize(
    "damaged",
    ["start,a,1 (always)", "start,a,one", "start,a,", "start,a,p", "start;a;1", "start,a,~100%"],
)
@pytest.mark.parametrize(
    ("layout", "line"),
    [
        ("from,to,chance / {} / " + MOVES, 2),
        ("My chain / x,y,z / {} / " + MOVES, 3),
        ("{} / " + MOVES, 1),
        ("from,to,chance / a,b,1 / {} / b,end,1 / end,end,1", 3),
        ("from,to,chance / " + MOVES + " / {}", 5),
    ],
)
def test_a_damaged_move_is_refused_at_its_line(saved, damaged, layout, line):
    with pytest.raises(DiceError, match=f"line {line}:"):
        Game.read(saved(layout.format(damaged)))


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("from,to,chance / s,t,one / t,a,one / " + MOVES, 2),
        ("chance,from,to / sure,start,a / 1,a,b / 1,b,b", 2),
        ("0,9,1 (always) / 1,2,1 / 2,3,1 / 3,3,1 / 4,4,1", 1),
        ("from,to,chance / a,b,1 / b,end", 3),
        ("start,a,probably / " + MOVES, 1),
        ("start,a,p(a) / " + MOVES, 1),
    ],
)
def test_other_lost_moves_are_refused(saved, text, line):
    with pytest.raises(DiceError, match=f"line {line}:"):
        Game.read(saved(text))


@pytest.mark.parametrize(
    "header",
    [
        "a,end,probability",
        "begin,end,p",
        "x,end,likelihood",
        "a,end,z",
        "i,j,p",
        "Title / from,to,p / (state),(state),(%)",
    ],
)
def test_headers_and_notes_are_no_moves(saved, header):
    game = Game.read(saved(f"{header} / {MOVES} / Source: our own"))
    assert game.duration.pmf(2) == F(1)


def test_a_square_may_have_from_and_to_above_its_header(saved):
    game = Game.read(saved("from,to,to / ,a,b / a,0.9,0.1 / b,0.5,0.5"))
    assert game.long_run == Die({"a": 5, "b": 1})


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("a,b,c / {}", 1),
        ("a,b,P / {}", 1),
        (",a,b / {}", 1),
        ("from,b,c / {}", 1),
        ("States,s,b / {}", 1),
        ("node,end,p / {}", 1),
        ("Start,s / from,to,p / {}", 1),
        ("Start,s / i,j,p / {}", 1),
        ("from,to,p / {} /  / start,s,", 6),
        ("from,to,p / {} / start,s", 5),
    ],
)
def test_a_header_or_a_note_that_names_a_state_is_doubted(saved, text, line):
    with pytest.warns(DiceWarning, match=f"line {line}:.*names a state"):
        game = Game.read(saved(text.format("s,b,1 / b,end,1 / end,end,1")))
    assert game.duration.pmf(2) == 1


def test_empty_lines_between_all_moves_set_none_apart(saved):
    with pytest.raises(DiceError, match="line 6:"):
        Game.read(saved("from,to,p / a,b,1 /  / b,b,1 /  / start,a,"))


@pytest.mark.parametrize("title", ["Transition matrix", "j p"])
def test_a_title_above_numbered_moves_is_no_header(saved, title):
    assert Game.read(saved(f"{title} / 0 1 1 / 1 0 1")).long_run == Die({0: 1, 1: 1})
    with pytest.warns(DiceWarning, match="line 1.*is skipped"):
        assert Game.read(saved(f"{title} / 1 0 1 / 0 0 1")).duration.mean == 1


def test_a_list_whose_header_has_no_first_title(saved):
    game = Game.read(saved(",b,c / A,A,0.9 / A,B,0.1 / B,A,0.5 / B,B,0.5"))
    assert game.long_run == Die({"A": 5, "B": 1})
