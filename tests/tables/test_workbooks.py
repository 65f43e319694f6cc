"""Dice and matrices in workbooks. xlwt wrote weather.xls."""

import datetime
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest

from exactdice import DiceError, DiceWarning, Die, Game, LimitError, limits

WEATHER = [[None, "sun", "rain"], ["sun", 0.9, 0.1], ["rain", 0.5, 0.5]]
LONG_RUN = Die({"sun": 5, "rain": 1})
COIN = [["Our coin"], [], ["face", "weight"], [1, 1 / 3], ["T", 2 / 3]]


@pytest.fixture
def saved(tmp_path):
    def save(**sheets):
        workbook = openpyxl.Workbook()  # its first sheet stays empty
        for name, rows in sheets.items():
            sheet = workbook.create_sheet(name)
            for row in rows:
                sheet.append(row)
        workbook.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def save_ods(path, rows):
    def cell(value):
        if isinstance(value, float):
            return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        text = f"<text:p>{value or ''}</text:p>"
        return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            "<office:document-content><office:body><office:spreadsheet>"
            f'<table:table table:name="a">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )


def test_each_format(saved, tmp_path):
    save_ods(tmp_path / "book.ods", WEATHER)
    for path in (saved(a=WEATHER), tmp_path / "book.ods", Path(__file__).with_name("weather.xls")):
        assert Game.read(path).long_run == LONG_RUN


def test_a_sheet_is_picked_by_its_name(saved, run):
    path = saved(weather=WEATHER, coin=COIN, counts=[[18, 2], [3, 3]])
    assert Die.read(path, sheet="coin") == Die({1: 1, "T": 2})
    with pytest.warns(DiceWarning, match="'weather' is read, and not 'coin', 'counts'"):
        assert Game.read(path).long_run == LONG_RUN
    with pytest.raises(DiceError, match=r"no sheet is named 'x'.*'weather', 'coin'"):
        Game.read(path, sheet="x")
    flags = ["--worksheet", "counts", "--counts", "--format", "csv"]
    assert run("game", path, *flags).splitlines()[1].startswith("0,5/6,")
    flags = ["--die", path, "--worksheet", "coin", "--mean"]
    assert run("until", "pattern", "T", *flags).endswith("mean = 3/2 = 1.5\n")
    assert "needs a die from a workbook" in run("roll", "d6", "--worksheet", "coin", status=2)


def test_a_text_file_has_no_sheets(tmp_path):
    (path := tmp_path / "m.xls").write_text("H\t1\nT\t2\n")
    assert Die.read(path) == Die({"H": 1, "T": 2})
    with pytest.raises(DiceError, match="no workbook"):
        Die.read(path, sheet="a")


def test_a_number_in_a_cell_has_no_thousands_separator(saved):
    assert Die.read(saved(a=[["H", 1.234], ["T", 1]])) == Die({"H": 1234, "T": 1000})


def test_a_bad_cell_is_named_by_its_row(saved):
    with pytest.raises(DiceError, match=r"line 4.*date"):
        Die.read(saved(a=[[], [], ["H", 1], ["T", datetime.date(2020, 1, 6)]]))
    with pytest.raises(DiceError, match="no visible sheet has any cells"):
        Die.read(saved())


def test_a_failed_formula_is_not_counted_in_silence(saved):
    with pytest.warns(DiceWarning, match="line 2.*formula"):
        Game.read(saved(a=[[1, 1], [1, "#DIV/0!"]]), counts=True)


@pytest.mark.parametrize("kept", [10, 2000, -30])
def test_a_damaged_workbook(saved, kept):
    path = saved(a=WEATHER)
    for data in (path.read_bytes()[:kept], b"\xd0\xcf\x11\xe0" + bytes(abs(kept))):
        path.write_bytes(data)
        with pytest.raises(DiceError, match="damaged"):
            Game.read(path)


@pytest.mark.parametrize("corner", ["XFD1048576", "CA1000000", "Z300000"])
def test_a_cell_very_far_out(saved, corner):
    path = saved(a=WEATHER)
    workbook = openpyxl.load_workbook(path)
    workbook["a"][corner] = "x"
    workbook.save(path)
    with pytest.raises(DiceError, match=r"too large|very far out|up to its last cell"):
        Game.read(path)


def test_a_small_file_that_unpacks_to_a_huge_one(saved):
    path = saved(a=WEATHER)
    with (
        zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet9.xml", "w") as member,
    ):
        for _ in range(limits.UNPACKED.most // 10**6):
            member.write(b" " * 10**6)
    with pytest.raises(LimitError, match="unpacking"):
        Game.read(path)


def test_a_slow_workbook(saved, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_SECONDS", 0.001)
    with pytest.raises(LimitError, match="seconds"):
        Game.read(saved(a=WEATHER))


def test_the_missing_extra_is_named(saved, monkeypatch):
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    with pytest.raises(ImportError, match="'sheet' extra: run pip install python-calamine"):
        Game.read(saved(a=WEATHER))
