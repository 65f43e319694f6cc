"""Matrices as other programs save them. Here " / " is a line break."""

import warnings
from fractions import Fraction as F

import numpy
import pandas
import pytest
import scipy.io
import scipy.sparse

from exactdice import DiceError, DiceWarning, Die, Game

MARKET = "%%MatrixMarket matrix "


@pytest.fixture
def read(tmp_path):
    def read_text(text, name="m.csv", **options):
        path = tmp_path / name
        path.write_text(text.replace(" / ", "\n") + "\n", encoding="utf-8")
        return Game.read(path, **options)

    return read_text


def weather(first, second):
    """The long run of [[0.9, 0.1], [0.5, 0.5]]."""
    return Die({first: 5, second: 1})


@pytest.mark.parametrize(
    ("text", "states"),
    [
        ("state,0.0,1.0 / 0,0.9,0.1 / 1,0.5,0.5", (0, 1)),
        (",1,0 / 0,0.1,0.9 / 1,0.5,0.5", (0, 1)),
        (",state,a,b / 0,a,0.9,0.1 / 1,b,0.5,0.5", "ab"),
        ("     0    1 / 0  0.9  0.1 / 1  0.5  0.5", (0, 1)),
        ("to b a / from / a 0.1 0.9 / b 0.5 0.5", "ab"),
        ('"","V1","V2" / "1",0.9,0.1 / "2",0.5,0.5', (1, 2)),
        ('"X1" "X2" / "1" 0.9 0.1 / "2" 0.5 0.5', (1, 2)),
        ("     [,1] [,2] / [1,]  0.9  0.1 / [2,]  0.5  0.5", (1, 2)),
        (",b,New.York / New York,0.1,0.9 / b,0.5,0.5", ("New York", "b")),
        (",To_b,To_a / From_a,0.1,0.9 / From_b,0.5,0.5", "ab"),
        (",to 1,to 2 / from 1,0.9,0.1 / from 2,0.5,0.5", (1, 2)),
        (",A,a / a,0.1,0.9 / A,0.5,0.5", "aA"),
        (",,To, / ,,a,b / From,a,0.9,0.1 / ,b,0.5,0.5", "ab"),
        (",a,b,Total / a,0.9,0.1,1 / b,0.5,0.5,1 / Total,1.4,0.6,2", "ab"),
        (",ok,total / ok,0.9,0.1 / total,0.5,0.5", ("ok", "total")),
        ("[[0.9, 0.1], /  [0.5, 0.5]]", (0, 1)),
        ("P = np.array([[0.9, 0.1], [0.5, 0.5]])", (0, 1)),
        ("[[0.9 0.1] /  [0.5 0.5]]", (0, 1)),
        ("P = [0.9 0.1; 0.5 0.5];", (0, 1)),
        ("# my chain / 9.000000000000000222e-01 1.000000000000000056e-01 / 0.5 0.5", (0, 1)),
        (",source,target / source,0.9,0.1 / target,0.5,0.5", ("source", "target")),
        ("state,source,target / source,0.9,0.1 / target,0.5,0.5", ("source", "target")),
        ("source,target / 0.9,0.1 / 0.5,0.5", ("source", "target")),
        ("from,to,p,note / a,a,0.9,dry / a,b,0.1, / b,a,0.5,wet / b,b,0.5,wet", "ab"),
        ("note,from,to,x / dry,a,a,0.9 / ,a,b,0.1 / wet,b,a,0.5 / wet,b,b,0.5", "ab"),
        ("a,a,0.9,dry / a,b,0.1,dry / b,a,0.5,wet / b,b,0.5,wet", "ab"),
        (",from,to,p / 0,0,0,0.9 / 1,0,1,0.1 / 2,1,0,0.5 / 3,1,1,0.5", (0, 1)),
    ],
)
def test_layouts_that_need_no_warning(read, text, states):
    assert read(text).long_run == weather(*states)


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        (",a,b / a,90,10 / b,50,50", "percentages"),
        (",a,b,n / a,0.9,0.1,120 / b,0.5,0.5,24", "column 'n' is skipped"),
        (",a,b / a,0.9,0.1 / b,0.5,0.5 / All,0.8,0.2", "line 4.*'All' is skipped"),
        (",a,b / 0,0.9,0.1 / 1,0.5,0.5", "by their order"),
        (",V1,V2 / a,0.9,0.1 / b,0.5,0.5", "by their order"),
        (",b later,a later / a now,0.1,0.9 / b now,0.5,0.5", "taken for one state"),
        ("from,to,n,p / a,a,9,0.9 / a,b,1,0.1 / b,a,3,0.5 / b,b,3,0.5", "column 'p' is read"),
    ],
)
def test_what_is_assumed_is_said(read, text, doubt):
    with pytest.warns(DiceWarning, match=doubt):
        assert read(text).long_run == weather("a", "b")


def test_a_state_with_no_row_is_an_end(read):
    with pytest.warns(DiceWarning, match="no row starts from 'buy', 'leave'"):
        game = read(",ad,mail,buy,leave / ad,0,0.5,0.1,0.4 / mail,0.2,0,0.3,0.5")
    assert game.outcomes["buy"] == F(5, 18)


@pytest.mark.parametrize("end", ["total", "n", "2"])
def test_a_rare_end_is_no_total(read, end):
    with pytest.warns(DiceWarning, match="no row starts"):
        assert read(f",1,{end} / 1,0.999,0.001").duration.mean == 1000


def test_a_state_with_no_column_can_only_be_left(read):
    with pytest.warns(DiceWarning, match="no column for 'start'"):
        game = read(",ad,buy,leave / start,1,0,0 / ad,0.5,0.2,0.3 / buy,0,1,0 / leave,0,0,1")
    assert game.duration.mean == 3


def test_both_together_need_the_start(read):
    text = ",ad,buy / start,1,0 / ad,0.5,0.5"
    for start in (None, "ad"):
        with pytest.raises(DiceError, match=r"line 2: row 'start' has no column.*'buy'.*start="):
            read(text, start=start)
    with pytest.warns(DiceWarning):
        assert read(text, start="start").duration.mean == 3


@pytest.mark.parametrize(
    ("text", "states"),
    [
        (",a,b / a,18,2 / b,3,3", "ab"),
        ("18,2 / 3,3", (0, 1)),
        ("18,2 / 2,2", (0, 1)),
        (",0,1 / 0,18,2 / 1,3,3", (0, 1)),
        (",V1,V2 / 1,18,2 / 2,3,3", (1, 2)),
        ("0,0,18 / 0,1,2 / 1,0,3 / 1,1,3", (0, 1)),
        ('from,a,b,All / a,"1,800",200,2000 / b,3,3,6 / All,1803,203,2006', "ab"),
        (",Var1,Var2,Freq / 1,a,a,18 / 2,b,a,3 / 3,a,b,2 / 4,b,b,3", "ab"),
    ],
)
def test_counts(read, text, states):
    assert read(text, counts=True).long_run == weather(*states)
    with pytest.raises(DiceError, match=r"line \d.*counts=True or --counts"):
        read(text)


def test_counted_moves_with_two_spellings(read):
    with pytest.warns(DiceWarning, match="line 3: 'a' and 'A' are read as two states"):
        read("from,to,count / A,a,18 / a,b,2 / b,a,3", counts=True)


def test_counts_of_zero_are_an_end():
    with pytest.warns(DiceWarning, match="no row starts from 1"):
        assert Game.from_matrix([[3, 1], [0, 0]], counts=True).duration.mean == 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (",sun,rain / sun,0.9,0.1 / rian,0.5,0.5", "line 3: row 'rian' has no column.*'rain'"),
        (",a,b / a,0.9,0.1 / a,0.5,0.5", "line 3: 'a' has a row on line 2"),
        (",a,a / a,0.9,0.1 / b,0.5,0.5", "line 1: 2 columns are labelled 'a'"),
        (",From_a,From_b / To_a,0.9,0.5 / To_b,0.1,0.5", "line 1.*transpose"),
        (",a,b / a,0.9,0.5 / b,0.1,0.5", "line 2.*transpose"),
        (",a,b / a,0,9,0,1 / b,0,5,0,5", "line 2.*comma in quotes"),
        (",a,b / a,0.9,0.1 / b,0.5", "line 3.*ragged"),
        (",a,b,end / a,0.9,0.1,0.1 / b,0.5,0.5,0", "line 2: row 'a' adds up to 11/10"),
        (",a,b,Total / a,0.9,0.2,1.1 / b,0.5,0.5,1", "line 2: row 'a' adds up to 11/10"),
        ("a,b,c / 0.9,0.1,0 / 0.5,0.4,0.1", "line 2.*not square"),
        ("[[0.9, 0.1], /  [0.5, x]]", "line 2.*'x' is not a number"),
        ("from,to,x,y / a,a,1,1 / b,b,1,1", r"line 1.*\['x', 'y'\] may hold the chances"),
        (MARKET + "array complex general / 1 1 / 1 0", "line 1: expected a real matrix"),
        (MARKET + "array real general", "line 1: expected the numbers"),
        (MARKET + "array real general / 0 0", "empty"),
        (MARKET + "array real general / 1 2 / 1 / 1", "line 2.*not square"),
        (MARKET + "array real symmetric / 1 1 / 1 / 1", "line 2 declares 1 entries"),
        (MARKET + "array real general / 1000000 1000000 / 1", "line 2 declares"),
        (MARKET + "coordinate real general / 2 2 1 / 0 1 1", "line 3: there is no state 0"),
        (MARKET + "coordinate real general / 1 1 2 / 1 1 1 / 1 1 1", "line 4.*twice"),
    ],
)
def test_a_refusal_names_the_cause_and_its_line(read, text, cause):
    with pytest.raises(DiceError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("5,1,2 / 1,3,3 / 2,4,4", "line 1.*counts or the labels"),
        (",a,b,Total / a,18,2,25 / b,3,3,6", "line 2.*looks like a total"),
        (",a,b / a,18,2 / b,3,3 / Total,1,1", "line 4.*looks like a total"),
    ],
)
def test_ambiguous_counts_are_refused(read, text, cause):
    with pytest.raises(DiceError, match=cause):
        read(text, counts=True)


@pytest.mark.parametrize("kind", [numpy.array, scipy.sparse.coo_array])
@pytest.mark.parametrize("is_symmetric", [False, True])
def test_matrix_market_as_scipy_saves_it(tmp_path, kind, is_symmetric):
    counts = numpy.random.default_rng(4).integers(0, 4, size=(6, 6))
    if is_symmetric:
        counts += counts.T
    path = tmp_path / "m.mtx"
    expected = [F(int(count), int(row.sum())) for row in counts for count in row]
    scipy.io.mmwrite(path, kind(counts))
    assert ("symmetric" in path.read_text()) == is_symmetric
    assert list(Game.read(path, counts=True).matrix()) == expected
    scipy.io.mmwrite(path, kind(counts / counts.sum(axis=1, keepdims=True)))
    assert list(Game.read(path).matrix()) == expected


def test_prism(read):
    moves = "0 0 0.9 / 0 1 0.1 go / 1 0 1/2 / 1 1 0.5"
    assert read(f"# Transitions (DTMC) / 2 4 / {moves}", "m.tra").long_run == weather(0, 1)
    with pytest.raises(DiceError, match="line 1 declares 5 entries, but there are 4"):
        read(f"2 5 / {moves}", "m.tra")
    with pytest.raises(DiceError, match="line 3: there is no state 1"):
        read(f"1 4 / {moves}", "m.tra")
    with pytest.raises(DiceError, match=r"line 1.*decision process"):
        read("2 2 2 / 0 0 1 1 / 1 0 1 1", "m.tra")


def test_data_frames():
    frame = pandas.DataFrame([[0.1, 0.9], [0.5, 0.5]], index=["a", "b"], columns=["b", "a"])
    assert Game.from_matrix(frame).long_run == weather("a", "b")
    assert Game.from_matrix(frame.astype("float32"), states="xy").long_run == weather("x", "y")
    with pytest.warns(DiceWarning, match="no row starts from 'b'"):
        assert Game.from_matrix(frame.iloc[:1]).duration.mean == 10
    with pytest.raises(DiceError, match="row 'c' has no column"):
        Game.from_matrix(frame.rename(index={"b": "c"}))
    with pytest.raises(DiceError, match="set_index"):
        Game.from_matrix(frame.reset_index())
    counts = pandas.DataFrame([[9, 1], [1, 1]], index=["a", "b"], columns=["a", "b"])
    counts["All"] = counts.sum(axis=1)
    counts.loc["All"] = counts.sum()
    assert Game.from_matrix(counts, counts=True).long_run == weather("a", "b")


def test_a_mapping_may_have_a_start_and_an_end():
    with warnings.catch_warnings(record=True, action="always") as caught:
        game = Game.from_matrix({"start": {"a": 1}, "a": {"a": 0.5, "end": 0.5}})
    assert game.duration.mean == 3
    assert len(caught) == 1


@pytest.mark.parametrize(
    "text",
    [
        "18,2,20 / 3,3,6 / 21,5,26",
        ",a,b,Totaal / a,18,2,20 / b,3,3,6 / Totaal,21,5,26",
    ],
)
def test_totals_under_any_label_are_doubted(read, text):
    with pytest.warns(DiceWarning, match="sum of the others in every row"):
        read(text, counts=True)


def test_totals_in_a_data_frame():
    table = pandas.crosstab([*"aabb"], [*"abab"], margins=True, margins_name="Overall")
    with pytest.warns(DiceWarning, match="'Overall' is the sum of the others"):
        Game.from_matrix(table, counts=True)
    states = ["partial", "total"]
    frame = pandas.DataFrame([[3, 1], [3, 1]], index=states, columns=states)
    assert Game.from_matrix(frame, counts=True).long_run == Die({"partial": 3, "total": 1})


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("to\\from,a,b / a,18,3 / b,2,3", True),
        ("to,a,b / a,18,3 / b,2,3", True),
        (",,From, / ,,a,b / To,a,18,3 / ,b,2,3", True),
        ("to_id,from_id,n / a,a,18 / b,a,2 / a,b,3", True),
        ("state,prev_state,n / a,a,18 / b,a,2 / a,b,3", True),
        ("To/From,a,b,c / a,0,1,0 / b,0,0,1 / c,1,0,0", False),
    ],
)
def test_titles_the_wrong_way_round_are_doubted(read, text, counts):
    with pytest.warns(DiceWarning, match=r"line \d: the titles suggest.*transpose"):
        read(text, counts=counts)


@pytest.mark.parametrize(
    ("text", "states"),
    [
        ("from\\to,a,b / a,18,2 / b,3,3", "ab"),
        ("to a b / from / a 18 2 / b 3 3", "ab"),
        ("to 0 1 / from / 0 18 2 / 1 3 3", (0, 1)),
        (",to,be / to,18,2 / be,3,3", ("to", "be")),
        ("to,from,n / a,a,18 / b,a,2 / a,b,3 / b,b,3", "ab"),
        ("previous,current,n / a,a,18 / a,b,2 / b,a,3 / b,b,3", "ab"),
    ],
)
def test_titles_the_right_way_round(read, text, states):
    assert read(text, counts=True).long_run == weather(*states)


def test_as_markovchain_prints_it(read):
    text = (
        "Weather /  A  2 - dimensional discrete Markov Chain defined by the following states:  / "
        " 1, 2  /  The transition matrix  (by rows)  is defined as follows:  / "
        "    1   2 / 1 0.9 0.1 / 2 0.5 0.5"
    )
    assert read(text).long_run == weather(1, 2)
    with pytest.raises(DiceError, match=r"line 4.*transpose"):
        read(text.replace("rows", "cols"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (",a,b / a,2020-01-02,2020-01-02 / b,0.5,0.5", "line 2.*fraction into a date"),
        (",a,b,c / a,NA,NA,NA / b,NA,NA,NA / c,1,0,0", "line 2.*'NA' is not a number"),
        (",a,b,c / a,0,1,0 / b,0,0,1 / c;1;0;0", "line 4.*looks like the row of"),
    ],
)
def test_a_damaged_first_or_last_row_is_refused(read, text, cause):
    with pytest.raises(DiceError, match=cause):
        read(text)


def test_a_last_row_without_numbers_is_named(read):
    with pytest.warns(DiceWarning) as caught:
        assert read(",a,b / a,0.9,0.1 / b,,").duration.mean == 10
    assert "line 3: the row of 'b' has no numbers" in str(caught[0].message)


@pytest.mark.parametrize("header", ["level_0,level_1,0", ",,0"])
def test_a_stacked_data_frame(read, header):
    text = f"{header} / a,a,0.9 / a,b,0.1 / b,a,0.5 / b,b,0.5"
    assert read(text).long_run == weather("a", "b")


@pytest.mark.parametrize("text", ["s,s,0.2 / s,1,0.8 / 1,1,1", "s,2,0.2 / s,1,0.8 / 1,1,1 / 2,2,1"])
def test_a_list_among_names_and_numbers(read, text):
    assert read(text).after(1)[1] == F(4, 5)


def test_three_counted_moves_may_be_a_square(read):
    with pytest.warns(DiceWarning, match="line 1: this is read as a list of moves"):
        read("buy,hold,share / 0,1,2 / 1,2,6 / 2,0,3", counts=True)


def test_states_that_shuffle_the_labels_of_a_data_frame():
    frame = pandas.DataFrame([[0.9, 0.1], [0.5, 0.5]], index=["a", "b"], columns=["a", "b"])
    assert Game.from_matrix(frame, states=["a", "b"]).long_run == weather("a", "b")
    with pytest.warns(DiceWarning, match="renames the rows"):
        assert Game.from_matrix(frame, states=["b", "a"]).long_run == weather("b", "a")
