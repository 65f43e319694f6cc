import re
from pathlib import Path

from mypy import api

PROGRAM = """
from fractions import Fraction
from exactdice import Die, Real, Snake, until

digits: str = Snake().certified.cdf(5).decimal(3)
rounded: Fraction = round(Real("pi") + 1, 2)
chance: Real = until.run(2).certified.outcomes[1]
Snake().quantile("1/2").upper()  # wrong
Snake().mean.upper()  # wrong
Die(6)[1].upper()  # wrong
Real("pi").digits(3) + 1  # wrong
"""


def test_public_answers_have_their_true_types(tmp_path):
    (path := tmp_path / "program.py").write_text(PROGRAM)
    settings = Path(__file__).parent.parent / "pyproject.toml"
    report, *_ = api.run([str(path), f"--config-file={settings}", "--follow-imports=silent"])
    wrong = {str(k) for k, line in enumerate(PROGRAM.split("\n"), 1) if line.endswith("wrong")}
    assert set(re.findall(r"program.py:(\d+): error", report)) == wrong, report
