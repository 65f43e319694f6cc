from fractions import Fraction

import pytest

from exactdice import DiceError, DiceWarning, Die, LimitError, limits, until

DIE = Die({1: 2, 2: 1, "König": 5})
CLEAN = "face,weight\n1,2\n2,1\nKönig,5\n"


@pytest.fixture
def read(tmp_path):
    def read(content, encoding="utf-8"):
        path = tmp_path / "weights.csv"
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return Die.read(path)

    return read


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
def test_encodings_and_line_ends(read, encoding, ending):
    assert read(CLEAN.replace("\n", ending), encoding) == DIE


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.replace(",", separator) for separator in [";", "\t", "|", " ", ", ", " : ", "   "]),
        "1,2\n2,1\nKönig,5",
        "sep=;\n1;0,25\n2;0,125\nKönig;0,625\n",
        "1\t0,25\n2\t0,125\nKönig\t0,625\n",
        '"1","0,25"\n"2","0,125"\n"König","0,625"\n',
        "1,25%\n2,12.5 %\nKönig,62.5%\n",
        "1;25\u00a0%\n2;12,5\u00a0%\nKönig;62,5\u00a0%\n",
        "1,1/4\n2,⅛\nKönig,0.625\n",
        "1,2.5E-01\n2,1.25E-01\nKönig,6.25E-01\n",
        '1,"2,000"\n2,"1,000"\nKönig,"5,000"\n',
        "1;1.000,5\n2;500,25\nKönig;2.501,25\n",
        "1;1 000\n2;500\nKönig;2'500\n",
        "1.0,2.0\n2.00,1.0\nKönig,5.0\n",
        "My die, as weighed in 2020\n\n" + CLEAN,
        "Loaded die,\n,\n" + CLEAN + ",\n,\n",
        "# a comment\n1,2\n\n2,1\n# another\nKönig,5\n",
        CLEAN + "Total,8\n",
        "```csv\n" + CLEAN + "```\n",
        "1E+00,2E+00\n2.0E+00,1E+00\nKönig,5E+00\n",
        'face,count\n1,"1,200"\n2,600\nKönig,"3,000"\n',
        "face;count\n1;1.200\n2;600\nKönig;3.000\n",
        "x,y\n1,2\n2,1\nKönig,5\n",
        CLEAN + ",8\n",
        CLEAN + "\nSource: our own throws\n",
        ",face,weight\n0,1,2\n1,2,1\n2,König,5\n",
        ",,\n,face,weight,\n,1,2,\n,2,1,\n,König,5,\n",
        "weight,face\n2,1\n1,2\n5,König\n",
        "Face,Count,Percent,Note\n1,2,25%,\n2,1,13%,rare\nKönig,5,63%,\n",
        "face,weight\n1,2\nface,weight\n2,1\nKönig,5\n",
        "| face | weight |\n|---|---|\n| 1 | 2 |\n| 2 | 1 |\n| König | 5 |\n",
        '="1",2\n\'2,1\nKo\u0308nig,5\n9,0\n',
    ],
)
def test_files_as_people_save_them_give_the_same_die(read, content):
    die = read(content)
    assert die == DIE
    assert [type(face) for face in die] == [int, int, str]


def test_faces_that_are_not_whole_numbers_stay_text(read):
    die = read('=1+1,1\na_b,1\n$x$,1\n1.5,1\n-3,1\n"a, b",1\nJan 1,1\n-,1\n')
    assert die == dict.fromkeys(
        ["=1+1", "a_b", "$x$", "1.5", -3, "a, b", "Jan 1", "-"], Fraction(1, 8)
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1;1,234\n2;987\n", "line 1.*decimal sign or a thousands"),
        ("1,0,5\n2,0,25\n", "line 1.*more than one cell"),
        ("face,weight\n1,1\n2,0,25\n", "line 3.*more than one cell"),
        ("1 0,5\n2 0,25\n", "line 1.*decimal comma"),
        ("1,2\n2,1\n1,3\n", "line 3.*on line 1 too"),
        ("1,1O\n2,1\n3,1\n", "line 1.*not a number"),
        ("1,x\n2,1\n3,1\n", "line 1.*not a number"),
        ("face,weight\nH,abc\nT,1\n", "line 2.*not a number"),
        ("x,y\nH,abc\nT,1\n", "line 2.*not a number"),
        ("H,NaN\nT,1\n", "line 1.*not a number"),
        ("H,about 2\nT,1\n", "line 1.*not a number"),
        ("H,1\nT,abc\nE,1\n", "line 2.*not a number"),
        ("H,1\nE,1\nT,abc\n", "line 3.*not a number"),
        ("H,\nT,1\nE,1\n", "line 1.*no weight"),
        ("H,1\nE,1\nT,\n", "line 3.*no weight"),
        ("1,2\n2,1\n\n3,\n", "line 4.*no weight"),
        ("H,1\n,2\nT,1\n", "line 2.*no face"),
        ("H,1\nT,-1\n", "line 2.*negative"),
        ("H,50%\nT,50\n", "line 2.*no % sign"),
        ("H,1\nT,06-Jan\n", "line 2.*date"),
        ("H,1\nT,1/0\n", "line 2.*zero"),
        ("H,1\nT,1\nTotal,7\n", "line 3.*total"),
        ("H,0\nT,0\n", "every weight is 0"),
        ("", "expected rows"),
        ("1\n2\n3\n", "line 1.*expected rows"),
        (b"PK\x03\x04rest", "workbook is damaged"),
        (bytes(range(256)), "not a text file"),
    ],
)
def test_what_is_ambiguous_or_damaged_names_its_line(read, content, message):
    with pytest.raises(DiceError, match=message):
        read(content)


def test_files_that_cannot_be_read(read, tmp_path):
    for path in (tmp_path / "missing.csv", tmp_path):
        with pytest.raises(DiceError, match="cannot read"):
            Die.read(path)
    with pytest.raises(LimitError):
        read(b"1,1\n" * (limits.FILE.most // 4 + 1))


@pytest.mark.parametrize("separator", [" ", ","])
def test_a_long_weight_is_read_whole(read, separator):
    assert read(f"H{separator}1\nT{separator}{10**1200}\n") == Die({"H": 1, "T": 10**1200})


@pytest.mark.parametrize(
    ("content", "faces"),
    [
        ("id,face,Rate\n1,Hide,0.8\n2,Gem,0.2", {"Hide": 4, "Gem": 1}),
        ("no,Face,Odds\n7,cup,3\n8,coin,1", {"cup": 3, "coin": 1}),
        ("id,thing,weight\n7,cup,3\n8,coin,1", {"cup": 3, "coin": 1}),
        ("n,face\n10,1\n20,2", {1: 1, 2: 2}),
        ("face,cumulative count,probability\n1,1,0.25\n2,4,0.75", {1: 1, 2: 3}),
        ('" ",18\ne,10', {" ": 18, "e": 10}),
    ],
)
def test_the_header_picks_the_columns(read, content, faces):
    assert read(content) == Die(faces)


def test_names_are_the_faces_beside_other_columns_of_weights(tmp_path):
    (path := tmp_path / "letters.csv").write_text("letter;Dutch;Polish\na;1;3\nb;3;1")
    assert Die.read(path, weight="Polish") == Die({"a": 3, "b": 1})
    path.write_text("d6,monster,weight\n1,orc,3\n2,imp,1")
    with pytest.raises(DiceError, match="several columns may hold the faces"):
        Die.read(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("face,count\n1,10\n2,20\n3,30\nAll,60", "line 5.*(sum|total)"),
        ("face,count\n1,10\n2,20\n3,30\nThe lot,60", "line 5.*sum"),
        ("Heads,three\nTails,2\nEdge,1", "line 1"),
        ("colour,2024\nred,5\nblue,3", "line 1.*header"),
        ("0.9,0.1\n0.5,0.5", "matrix"),
        ("Throws,800\n" + CLEAN, "line 1.*skipped"),
        ("item,probability\nGem,1/400\nHide,1/100", "1/80"),
    ],
)
def test_a_doubtful_row_is_reported(read, content, message):
    with pytest.warns(DiceWarning, match=message):
        read(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("face,weight\nsun,5\ncloud,3\nstorm,", "line 4"),
        ("H,T\n10,20", "line 1"),
        ('face,weight\na,5\n"b,3\nc,2', "line 3.*quote"),
    ],
)
def test_no_row_is_lost(read, content, message):
    with pytest.raises(DiceError, match=message):
        read(content)


def test_columns_and_the_rest_can_be_named(tmp_path):
    (path := tmp_path / "loot.csv").write_text("tier,item,probability\n1,Gem,1/400\n2,Hide,1/100")
    loot = Die.read(path, face="item", rest="nothing")
    assert until.pattern(["Gem"], die=loot).duration.mean == 400
    assert Die.read(path, face=["tier", 2], weight=1 + 2, rest=0)[2, "Hide"] == Fraction(1, 100)
