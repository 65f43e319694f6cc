import json
import re
import shlex
from fractions import Fraction

import gmpy2
import pytest

from exactdice import FirstRepeat, Snake, __version__

COMMANDS = ["snake", "repeat", "digits", "scheme", "until", "cards", "prove", "roll", "game"]
RULES = [
    f"until {rule}" for rule in ("pattern", "run", "count", "collect", "total", "ruin", "extinct")
]


@pytest.fixture
def answers(run):
    def answers(line):
        report = json.loads(run(*shlex.split(line), "--format", "json"))
        return {row["quantity"]: row["exact"] for row in report["answers"]}

    return answers


def test_the_snake(run):
    lines = run("snake", 50).splitlines()
    assert re.fullmatch(rf"P\(place <= 50\) += {Snake().cdf(50)} = 0.99167977\d+\.\.\.", lines[2])
    assert lines[-1] == "With 50 dice the trick works: about 0.99168."


def test_a_long_fraction_is_printed_whole(run):
    fraction = re.search(r"= (\d+/\d+) =", run("snake", 100_000, "--full"))[1]
    assert gmpy2.mpq(fraction) == Snake().cdf(100_000)


def test_past_the_limit_the_answer_is_a_certified_decimal(run):
    report = json.loads(run("snake", "1e12", "--format", "json"))
    tail = report["answers"][1]
    assert (tail["exact"], tail["decimal"]) == (None, "3.0037163577585909065...e-41743029756")
    assert "certified decimal" in report["notes"][-1]
    [mean] = json.loads(run("repeat", "2^64", "--mean", "--format", "json"))["answers"]
    assert (mean["exact"], mean["decimal"]) == (None, "5382943232.0511934795...")


def test_a_row_is_walked(answers):
    found = answers("snake --row 6,4,2,5,3,2,1,6,1 --start 2")
    assert list(found.values()) == [[1, 7, 8], 8, 6, [2, 6, 8], 8]


def test_the_repeat_table_and_its_two_answers(run, answers):
    table = json.loads(run("repeat", "2..20", "--added", "--format", "json"))["table"]
    assert [row["sides"] for row in table] == list(range(2, 21))
    assert [Fraction(row["mean"]) + 1 for row in table] == [
        FirstRepeat(n).mean for n in range(2, 21)
    ]
    assert table[10]["P(added rolls > 3)"] == "55/96"
    fewest = "repeat --added --fewest-sides"
    assert answers(f"{fewest} --mean-over 4")["fewest sides"] == 12
    assert answers(f"{fewest} --sf 3 --chance-over 1/2")["fewest sides"] == 10


@pytest.mark.parametrize(
    ("line", "quantity", "value"),
    [
        ("repeat 365 --times 3 --quantile 1/2", "quantile 1/2", 88),
        ("repeat 6 --added --quantile 1 --pmf 1", "quantile 1", 6),
        ("repeat 6 --added --pmf 1", "P(added rolls = 1)", "1/6"),
        ("repeat --fewest-sides --times 3 --mean-over 7", "fewest sides", 6),
        ("snake --die 1:1,2:3 --start 2 --cdf 2", "P(place <= 2)", "1/4"),
        ("snake --die 2,4", "mean", "inf"),
        ("until pattern 66", "mean", "42/1"),
        ("until pattern HHT TTT --die H,T", "P(outcome HHT)", "7/10"),
        ("until pattern 20,20 --die 20", "mean", "420/1"),
        ("until pattern 20 --die 20", "mean", "20/1"),
        ("until pattern -+ --die +,-", "mean", "4/1"),
        ("until run 3", "mean", "43/1"),
        ("until count 3 --face 6", "mean", "18/1"),
        ("until collect --die 2d6 --mean", "mean", "769767316159/12574325400"),
        ("until total 13", "P(outcome 13)", "3647371105/13060694016"),
        ("until ruin 3 10 --die -1,1 --variance", "variance", "392/1"),
        ("scheme 1/pi --play 6 6 2", "outcome", "win"),
        ("scheme 1/pi --play 6,6", "outcome", "not yet decided: more rolls are needed"),
        ("scheme 'log(3,2)-1' --mean", "mean", "6/5"),
        ("scheme 1/7 --die 2 --die 6 --method rejection --mean", "mean", "12/7"),
        ("scheme 1/7 --die 2 --die 6 --method rejection --play 2 2 1 1", "outcome", "win"),
        ("scheme a:1,b:1 --die H,T --play T", "outcome", "b"),
        ("cards --deck 1:2,2:1 --start 3", "with the real deck", "2/3"),
        ("cards --deck 1:2,2:1 --start 3", "with independent cards", "7/9"),
    ],
)
def test_answers(answers, line, quantity, value):
    assert answers(line)[quantity] == value


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("1/pi --base 6 --count 40", "0.1524310221333414141131214012545534211352"),
        ("-1/e --count 5", "-0.36787"),
        ("100*pi --base 16 --count 2", "13a.28"),
        ("pi --start 762 --count 7", "9999998"),
        ("1/7 --base 6 --expansion", "0.(05)"),
    ],
)
def test_digits_writes_the_number_and_nothing_else(run, line, output):
    assert run("digits", *line.split()) == output + "\n"


def test_schemes_are_compared_and_sampled(run, answers):
    assert re.search(r"digit +6/5 .*\nrejection +72/7 .* 36/7", run("scheme", "1/7"))
    samples = answers("scheme d7 --sample 200 --seed 5")["samples"]
    assert (len(samples), len(set(samples))) == (200, 7)
    assert answers("scheme d7 --sample 200 --seed 5")["samples"] == samples


@pytest.mark.parametrize(
    "line",
    [
        "snake 10 --mean --variance --die 1:2,4:1,5:1 --start 2..9",
        "snake --die 2,4 --cdf 6",
        "repeat 20 --added --mean --sf 3 --pmf 2",
        "repeat --die 1,1,2,3 --times 3 --mean",
        "until pattern HHT TTT --die H,T",
        "until run 2 --die 1,1,2",
        "until count 2 --die 1,1,2",
        "until collect --times 2 --mean",
        "until ruin 2 5",
    ],
)
def test_a_simulation_lands_near_the_exact_value(run, line):
    arguments = [*line.split(), "--simulate", 3000, "--seed", 1, "--format", "json"]
    rows = json.loads(run(*arguments))["answers"]
    rows = [row for row in rows if isinstance(row["exact"], str)]
    assert rows
    for row in rows:
        assert 0 < abs(row["simulated"] - Fraction(row["exact"])) < 4 * row["standard error"]


def test_a_die_comes_from_a_file(answers, tmp_path):
    path = tmp_path / "weights.csv"
    path.write_text("face;weight\nH;0,75\nT;0,25\n")
    assert answers(f"until pattern H --die '{path}'")["mean"] == "4/3"
    assert answers(f"scheme '{path}' --die 4 --play 4")["outcome"] == "T"


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_plots_are_saved(run, tmp_path, suffix, start):
    run("repeat", 365, "--plot", tmp_path / f"plot.{suffix}")
    assert (tmp_path / f"plot.{suffix}").read_bytes().startswith(start)


def test_prove_shows_the_steps_of_one_claim(run, without_cross_checks):
    assert "telescopes" in run("prove", "rejection-fraction")


def test_a_bare_command_shows_what_it_can_do(run):
    assert all(f"exactdice {name}" in run() for name in COMMANDS)
    assert run("--version") == f"exactdice {__version__}\n"


@pytest.mark.parametrize("command", COMMANDS + RULES)
def test_the_examples_in_each_help_run(run, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "weather.csv").write_text(",sun,rain\nsun,0.9,0.1\nrain,0.5,0.5\n")
    for name, line in {
        "craps": "game = until.run(2)",
        "games": "tennis = until.ruin(2, 4)",
        "pig": "game = BestPlay(**pig(6))",
    }.items():
        imports = "from exactdice import *\nfrom tests.benchmarks.games import pig\n"
        (tmp_path / f"{name}.py").write_text(imports + line)
    examples = run(*command.split(), "--help").partition("examples:\n")[2].splitlines()
    assert examples
    for line in examples:
        if "|" not in line and line.strip() not in ("exactdice prove", "exactdice cards --court 5"):
            assert run(*shlex.split(line)[1:])


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("snake --die 0", 2, "sides"),
        ("snake -1", 2, "at least 0"),
        ("snake 5 --ful", 2, "unrecognized"),
        ("snake --die missing.csv", 2, "cannot read missing.csv"),
        ("snake --row 6,x", 2, "die 2 of the row"),
        ("snake --row '642 531'", 2, "642"),
        ("snake --plot picture.txt", 2, ".png"),
        ("snake --plot /no/such/folder/picture.png", 2, "cannot write"),
        ("snake --table 5..1", 2, "empty"),
        ("repeat 0", 2, "at least 1"),
        ("repeat --fewest-sides", 2, "--mean-over"),
        ("digits pi --base 1", 2, "base"),
        ("digits 1/0", 2, "division by zero"),
        ("digits tau", 2, "unknown name"),
        ("scheme 1/7 --play 7", 2, "not a face"),
        ("until pattern 11 --die 20", 2, "one face or several"),
        ("prove snake-meen", 2, "did you mean snake-mean"),
        ("shake", 2, "invalid choice"),
        ("snake 1e12 --full", 3, "limit"),
        ("snake --table 0..99999", 3, "limit"),
        ("repeat 2..1e9", 3, "limit"),
        ("digits pi --count 1e12", 3, "limit"),
        ("digits 9^9^9", 3, "limit"),
        ("digits 'sin(1)^2+cos(1)^2-0.877'", 3, "certain so far: 0.12"),
        ("until run 14 --simulate 10", 3, "simulation"),
    ],
)
def test_a_refusal_is_one_clear_line(run, line, status, cause):
    assert cause in run(*shlex.split(line), status=status)
