import csv
import io
import json
import re
import shutil
import subprocess

import gmpy2
import pytest

from exactdice import FirstRepeat, Snake

FACES = ["=1+1", "a_b", "$x$", "\\end{tabular}", "[50%]&#~^", "é⚀"]


def test_json_fractions_read_back_exactly(run):
    report = json.loads(run("snake", 20_000, "--mean", "--format", "json"))
    chance, _, mean, _ = (row["exact"] for row in report["answers"])
    assert len(chance) > 4300 and gmpy2.mpq(chance) == Snake().cdf(20_000)
    assert mean == "11/1"


def test_json_marks_certified_answers_and_keeps_long_integers(run):
    report = json.loads(run("repeat", "2^128", "--format", "json"))
    mean, _, median, *_ = report["answers"]
    assert (mean["exact"], median["exact"]) == (None, str(FirstRepeat(2**128).median))
    assert "certified" in report["notes"][0]


def test_csv_is_a_table(run):
    rows = list(csv.DictReader(io.StringIO(run("snake", "--table", "1..3", "--format", "csv"))))
    assert [(row["n"], row["cdf"]) for row in rows] == [
        ("1", "1/6"),
        ("2", "7/36"),
        ("3", "25/108"),
    ]


@pytest.mark.parametrize("face", ["=1+1", "+cmd", "-1+1", "@sum"])
def test_a_face_is_no_formula_in_csv(run, face):
    output = run("scheme", f"{face}:1,b:1", "--play", 1, "--format", "csv")
    assert list(csv.reader(io.StringIO(output)))[1][1] == "'" + face


def latex_outputs(run):
    lines = [
        ["until", "run", 2, "--die", ",".join(FACES)],
        ["snake", 20_000],
        ["snake", "--die", "2,4", "--table", "0..90", "--mean", "--simulate", 9],
        ["scheme", ",".join(FACES), "--die", 4],
        ["repeat", "2..20", "--added"],
        ["digits", "2^0.5", "--count", 40_000],
    ]
    return [run(*line, "--format", "latex") for line in lines]


def test_latex_is_balanced_and_faces_stay_text(run):
    outputs = latex_outputs(run)
    assert all(
        text in outputs[0] for text in [r"a\_b", r"\$x\$", r"\textbackslash{}end\{", r"\'{e}"]
    )
    for output in outputs:
        bare = re.sub(r"\\[\\{}$&%]", "", output)
        assert output.isascii() and bare.count("{") == bare.count("}") and bare.count("$") % 2 == 0
        assert re.findall(r"\\begin{(\w+)}", bare) == re.findall(r"\\end{(\w+)}", bare)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_without_packages(run, tmp_path, without_cross_checks):
    body = "\n\n".join([*latex_outputs(run), run("prove", "--format", "latex")])
    (tmp_path / "all.tex").write_text(
        f"\\documentclass{{article}}\\begin{{document}}\n{body}\\end{{document}}"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, result.stdout[-1000:]
