"""Text that has two readings gets the right one, a warning or a refusal."""

import json
from fractions import Fraction as F

import pytest

from exactdice import DiceError, DiceWarning, Die, Real, until
from exactdice.cli import main


@pytest.fixture
def roll(capsys):
    """Return the first answer of the command, and its notes."""

    def command(*arguments):
        assert main(["roll", *arguments, "--format", "json"]) == 0
        report = json.loads(capsys.readouterr().out)
        return F(report["answers"][0]["exact"]), report["notes"]

    return command


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("1d10x+3", F(82, 9)),
        ("1d4x-1", F(7, 3)),
        ("1D4X - 1", F(7, 3)),
        ("d6x", F(21, 5)),
        ("(2d6x)*2", F(84, 5)),
        ("2d6x+1d4x", F(42, 5) + F(10, 3)),
        ("d6x-d4", F(21, 5) - F(5, 2)),
        ("[[d6x]]", F(21, 5)),
        ("3xd6!", F(63, 5)),
    ],
)
def test_x_without_a_factor_explodes(roll, text, mean):
    assert roll(text, "--mean") == (mean, [])
    with pytest.raises(DiceError, match="exploded"):
        Die(text)


def test_an_x_that_stands_apart_from_a_sign_is_explained(roll):
    mean, [note] = roll("1d4 x -1", "--mean")
    assert mean == F(7, 3)
    assert "x explodes" in note


@pytest.mark.parametrize("text", ["4d6kh3x+1", "4d6xkh3"])
def test_exploding_dice_in_a_pool_are_refused(text):
    with pytest.raises(DiceError, match="exploding dice can only"):
        Die(text)


@pytest.mark.parametrize(
    ("text", "mean", "words"),
    [
        ("4d8x8", 144, r"explode on 8.*\*.*!"),
        ("3D6 X 5 + 1", F(107, 2), "explode on 5"),
        ("2d20kh1x2", F(553, 20), "explode on 2"),
        ("4d6 d1", F(15869, 1296), r"dl1.*\+d1"),
        ("3d2 D2", F(15, 8), r"dl2.*\+d2"),
        ("2d6+3 d4", F(29, 2), "3 is read as the number of the dice"),
        ("d66", F(67, 2), r"tens and units.*d6\*10\+d6"),
        ("2D666+1", 668, r"d6\*100\+d6\*10\+d6"),
        ("d88", F(89, 2), "tens and units"),
    ],
)
def test_notation_that_rollers_disagree_on_keeps_its_value_and_warns(roll, text, mean, words):
    with pytest.warns(DiceWarning, match=words) as caught:
        assert Die(text).mean == mean
    assert roll(*text.split(), "--mean") == (mean, [str(caught[0].message)])


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("2d6x10", 70),
        ("4d8*8", 144),
        ("3d6\N{MULTIPLICATION SIGN}5", F(105, 2)),
        ("d6x1d4", F(35, 4)),
        ("1d4*-1", F(-5, 2)),
        ("4d6d1", F(15869, 1296)),
        ("4d6 dl1", F(15869, 1296)),
        ("2 d6 + 3 d4", F(29, 2)),
        ("d{1..66}", F(67, 2)),
        ("66", F(67, 2)),
        ("d6*10+d6", F(77, 2)),
        ("[[3d4]]", F(15, 2)),
        (" [[ max(d4, d6) ]] ", F(47, 12)),
        ("[[d4]]+[[d6]]", 6),
        ("[[4dFdl4]]", 0),
    ],
)
def test_plain_notation_has_no_warning(text, mean):
    assert Die(text).mean == mean


@pytest.mark.parametrize("text", ["4d6 d4", "4d6d4", "d20 d4", "2d6 D8+1"])
def test_a_bare_d_may_not_drop_every_die(text):
    with pytest.raises(DiceError, match=r"drops every die.*\+d"):
        Die(text)


def test_double_brackets_hold_a_roll(roll):
    assert roll("[[3d4]]", "--pmf", "6") == (F(5, 32), [])
    assert until.run(2, die="[[d8]]").duration.mean == 9
    with pytest.raises(DiceError, match="found 'q'"):
        Die("[[2d6q1]]")


@pytest.mark.parametrize(
    ("text", "faces"),
    [
        ("[d8]", ["d8"]),
        ("{2D6+1}", ["2D6+1"]),
        ("d4,d6", ["d4", "d6"]),
        ("3, 4dF", [3, "4dF"]),
        ("d1,000", ["d1", 0]),
        ("d6:1,d8:1", ["d6", "d8"]),
        ("[[d4,d6]]", ["[d4,d6]"]),
        ("1..3,5", ["1..3", 5]),
        ("[1 2 3]", ["1 2 3"]),
        ("[1-6]", ["1-6"]),
    ],
)
def test_a_face_that_looks_like_notation_stays_text_and_warns(text, faces):
    with pytest.warns(DiceWarning, match="is read as text"):
        assert Die(text) == Die(faces)


def test_other_faces_have_no_warning():
    assert Die("'d4','d6'") == Die('"d4":1,"d6":1') == Die(["d4", "d6"])
    assert list(Die("a,b,c,d,1,red 5,1-3")) == ["a", "b", "c", "d", 1, "red 5", "1-3"]


def test_the_command_warns_of_a_face_that_looks_like_notation(capsys):
    assert main(["until", "run", "2", "--die", "[d8]", "--mean"]) == 0
    assert "'d8' is read as text" in capsys.readouterr().err


def test_a_die_as_a_face_is_explained_with_a_way_that_works():
    dice = Die(3).map(Die)
    for ask in (lambda: dice.mean, lambda: dice.median, lambda: dice + 1):
        with pytest.raises(DiceError, match="use then"):
            ask()
    with pytest.warns(DiceWarning, match="does not roll"):
        assert Die([1, Die(2)]).pmf(1) == F(1, 2)
    assert Die(3).then(Die) == Die({1: 11, 2: 5, 3: 2})


def test_text_faces_that_spell_numbers_have_their_values(roll, run):
    die = Die("0.5,1,2")
    assert list(die) == ["0.5", 1, 2]
    assert (die.mean, die.variance, die.median) == (F(7, 6), F(7, 18), 1)
    assert (die.cdf("3/4"), die.pmf("1/2"), die.pmf(0.5)) == (F(1, 3),) * 3
    assert die.total(2)[F(3, 2)] == F(2, 9)
    assert Die(["0.5", "-1/4", "1.250"]).mean == F(1, 2)
    assert roll("--die", "0.5,1,2", "--mean") == (F(7, 6), [])
    assert roll("--die", "1/2:3,1.5:1", "--sf", "0.5", "--simulate", "5") == (F(1, 4), [])
    assert roll("--die", "0.5,1,2", "--pmf", "1/2") == (F(1, 3), [])
    table = json.loads(run("roll", "--die", "0.5,1,2", "--format", "json"))["table"]
    assert [row["face"] for row in table] == ["0.5", 1, 2]


def test_text_faces_that_spell_no_one_number():
    with pytest.warns(DiceWarning, match="read as a decimal"):
        assert Die(["1.500", 2]).mean == F(7, 4)
    with pytest.warns(DiceWarning, match="the same number"):
        assert Die(["1.1", "1.10"]).pmf("11/10") == 1
    assert list(Die("R2D2,C3PO")) == ["R2D2", "C3PO"]
    for faces, words in [(["1,2", "3,4"], "'1,2'"), (["0.5", "H"], "'H'"), (["01", "10"], "01")]:
        with pytest.raises(DiceError, match=words):
            Die(faces).cdf(1)


@pytest.mark.parametrize("die", [Die(6), Die(range(12, 0, -2)), Die("2d6"), Die("0.5,2,7")])
def test_pmf_takes_every_number_that_cdf_takes(die):
    for x in (-1, F(1, 2), 1, 2, 3, 7, 12, 13):
        jump = die.cdf(x) - die.cdf(x - F(1, 9))
        assert die.pmf(Real(x)) == die.pmf(f" {x}") == die.pmf(x) == jump
    assert die.pmf(Real("pi")) == 0
    assert die.pmf(Real("sqrt(2)^2")) == die.pmf(2) > 0


@pytest.mark.parametrize("text", ["\N{MINUS SIGN}1", "\N{EN DASH}1", "½", " 3+4"])
def test_pmf_refuses_a_number_that_it_cannot_read(text):
    with pytest.raises(DiceError, match="must be a number"):
        Die("4dF").pmf(text)


def test_pmf_adds_up_the_spellings_of_one_number():
    with pytest.warns(DiceWarning, match="count as one") as warnings:
        assert Die("0.5,1/2,2").pmf("0.5") == F(2, 3)
    assert len(warnings) == 1
    assert Die([0.1, F(1, 10), 1]).pmf(0.1) == Die([0.1, F(1, 10), 1]).pmf(F(1, 10)) == F(2, 3)
    assert Die([0.1 + 0.2, 1]).pmf(0.1 + 0.2) == F(1, 2)
    assert Die([1, "1.0", 2]).pmf(1) == F(2, 3)
    assert Die([1, "1.0", "miss"]).pmf(1) == F(1, 3)
