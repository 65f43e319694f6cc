import sys

import matplotlib
import pytest
import sympy
from matplotlib.figure import Figure

from exactdice import DiceError, Die, FirstRepeat, Game, Real, Scheme, Snake, until

matplotlib.use("agg")


@pytest.fixture
def ax():
    return Figure().add_subplot()


def test_a_wait_is_drawn_as_bars_with_labelled_axes(ax):
    assert Snake().plot(ax=ax) is ax
    assert [bar.get_height() for bar in ax.patches[:3]] == [0, 1 / 6, 1 / 36]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("place", "probability")


def test_the_default_is_the_current_axes():
    from matplotlib import pyplot

    assert Die(6).plot() is pyplot.gca()
    pyplot.close()


def test_a_huge_wait_is_drawn_as_a_curve_around_its_peak(ax):
    [line] = FirstRepeat(2**128).plot(ax).lines
    assert line.get_xdata()[line.get_ydata().argmax()] == pytest.approx(2**64, rel=0.02)


@pytest.mark.parametrize(
    "wait", [Game(lambda s, f: s).duration, Scheme("1/pi").given(True).duration, Scheme(1).duration]
)
def test_unusual_waits_are_drawn(ax, wait):
    assert wait.plot(ax).patches[0].get_height() == float(wait.pmf(0))


def test_faces_stay_text_in_a_plot(ax, tmp_path):
    faces = ["=1+1", "a_b", "$x$", r"$\nonsense{$"]
    Die(faces).plot(ax).figure.savefig(tmp_path / "die.png")
    assert [(t.get_text(), t.get_parse_math()) for t in ax.get_xticklabels()] == [
        (f, False) for f in faces
    ]


def test_symbols_cannot_be_drawn(ax):
    with pytest.raises(DiceError, match="symbols"):
        Die({0: 1, 1: sympy.Symbol("p")}).plot(ax)


def test_without_matplotlib_there_is_a_hint(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(DiceError, match="'plot' extra"):
        Die(6).plot()


def test_notebooks_get_tables_and_mathematics():
    table = Die(["<b>", "$x$"])._repr_html_()
    assert "&lt;b&gt;" in table and "$x$" not in table and "<td>1/2</td>" in table
    assert "<td>1/27</td>" in Snake()._repr_html_()
    assert "5382943232.05" in FirstRepeat(2**64)._repr_html_()
    assert "p**2" in until.pattern([1, 1], die={1: sympy.Symbol("p"), 0: 1}).duration._repr_html_()
    assert Real("pi/10^30")._repr_latex_() == r"$3.1415926535897932384\ldots \times 10^{-30}$"


@pytest.mark.parametrize(
    ("die", "title"),
    [
        (Die("3d6"), "3d6"),
        (Die(Die("4d6kh3")), "4d6kh3"),
        (Die(6), "d6"),
        (Die(6).total(2), "11 faces, likeliest 7"),
        (Die("3d6") + 0, "16 faces, likeliest 10 and 11"),
        (Die(8) + Die(4), "11 faces, of which 5 tie for the highest chance"),
        (Die("a,b,c,d,e,f"), "6 faces, equally likely"),
        (Die({"a": 10**20, "b": 10**20 + 1}), "2 faces, likeliest 'b'"),
        (Die({"a": 1, "b": sympy.sqrt(2), "c": sympy.sqrt(3)}), "3 faces"),
        (Die({"a" * 30: 2, "b" * 30: 2, "c": 1}), "3 faces"),
    ],
)
def test_a_title_is_the_notation_or_is_true(ax, die, title):
    assert die.plot(ax).get_title() == title


def test_the_command_gives_the_notation_as_the_title(run, monkeypatch):
    titles = []
    monkeypatch.setattr(
        Figure, "savefig", lambda figure, *_, **__: titles.append(figure.axes[0].get_title())
    )
    run("roll", "3d6", "--plot", "x.png")
    assert titles == ["3d6"]


def test_a_table_claims_no_likeliest_among_faces_that_tie():
    assert "40 of 100; no other has a higher chance" in Die(100)._repr_html_()
    assert "the 40 likeliest of 50" in Die({k: k for k in range(1, 51)})._repr_html_()


@pytest.mark.parametrize("first", [10**11, 10**18, 10**400])
def test_faces_that_floats_cannot_tell_apart_get_bars_of_their_own(ax, first):
    one, two = Die([first, first + 1]).plot(ax).patches
    assert two.get_x() - one.get_x() == pytest.approx(1)
    low, high = ax.get_xlim()
    assert 1 < high - low < 3
