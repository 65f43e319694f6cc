"""The table of a policy, read back as a person would read it."""

import enum
import itertools
import math
import random
import re
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction as F

import numpy as np
import pytest

from exactdice import BestPlay, Choice, LimitError, Stop
from exactdice.games.lazy_mapping import LazyPolicy


def policy_of(labels):
    taken = list(labels.values())
    nodes = {name: node for node, name in enumerate(labels)}
    return LazyPolicy(nodes, taken.__getitem__, ("choice", "take"))


def number(text):
    return re.sub(r"-?\d+(/\d+)?", r"F('\g<0>')", text)


def fits(pattern, name, letters):
    """Tell whether a name fits a pattern, and note the numbers that its letters stand for."""
    if isinstance(pattern, tuple):
        is_alike = isinstance(name, tuple) and len(name) == len(pattern)
        return is_alike and all(fits(*pair, letters) for pair in zip(pattern, name, strict=True))
    is_number = isinstance(name, int | F)
    if isinstance(pattern, list):
        return is_number and pattern[0] <= name <= pattern[1]
    if isinstance(pattern, set):
        letters[min(pattern)] = name
        return is_number
    return pattern == name


def read(table, names):
    """Return every label that the table gives to each name."""
    found = {name: [] for name in names}
    both = re.match(r"Take (\w+) while .* and (\w+) from", table)
    for block in table.split("\n\n")[bool(both) :]:
        heading, *rows = block.split("\n")
        starts = [match.start() for match in re.finditer(r"\S+", heading)]
        for row in rows:
            text, *cells = (row[a:b].strip() for a, b in itertools.pairwise([*starts, None]))
            text = number(re.sub(r"([-\d/]+) to ([-\d/]+)", r"[\1, \2]", text))
            pattern = eval(text, {"F": F, "n": {"n"}, "m": {"m"}})
            for name in names:
                letters = {}
                if not fits(pattern, name, letters):
                    continue
                if "m" in letters:
                    cell = dict(zip(heading.split()[1:], cells, strict=True)).get(
                        f"m={letters['m']}"
                    )
                    if cell:
                        changes = [F(text) for text in cell.split(";") if text != "-"]
                        found[name].append(both[1 + sum(x <= letters["n"] for x in changes) % 2])
                    continue
                for clause in cells[0].split("; "):
                    label, _, condition = clause.partition(" if ")
                    if not condition or eval(
                        number(condition).replace(" = ", " == "), {"F": F}, letters
                    ):
                        found[name].append(label)
    return found


def assert_true_table(labels):
    table = policy_of(labels).table()
    assert read(table, list(labels)) == {name: [label] for name, label in labels.items()}
    return table


@pytest.mark.parametrize("seed", range(30))
def test_each_choice_has_its_own_label_and_no_other(seed):
    rng = random.Random(seed)
    shapes = [
        lambda a, b, c: (a, b, c),
        lambda a, b, c: ((a, "xy"[b % 2]), F(c, 2)),
        lambda a, b, c: ("xy"[a % 2], b, c),
        lambda a, b, c: c - 3,
        lambda a, b, c: (c,),
        lambda a, b, c: "start",
    ]
    shapes = rng.sample(shapes, rng.randint(1, 3))
    words = ["roll", "hold", "fold"][: rng.randint(2, 3)]
    kept = rng.choice([0.4, 1])
    noise = rng.choice([0, 0.1, 1])
    labels = {}
    for a, b, c in itertools.product(range(3), range(4), range(7)):
        if rng.random() < kept:
            label = rng.choice(words) if rng.random() < noise else words[c > a + b // 2]
            labels[rng.choice(shapes)(a, b, c)] = label
    assert_true_table(labels)


def test_a_grid_is_true_with_gaps_and_many_changes():
    rng = random.Random(0)
    labels = {"start": "roll"}
    for me, you in itertools.product(range(14), range(5)):
        if rng.random() < 0.9:
            for turn in rng.sample(range(12), 10):
                labels[me, you, turn] = rng.choice(["roll", "hold"])
    table = assert_true_table(labels)
    assert table.startswith("Take ")
    assert table.count("choice") > 3


def test_the_coordinate_with_the_fewest_rows_is_taken():
    labels = {
        (total, dice): "roll" if total < 100 * dice else "bank"
        for total in range(50, 400, 50)
        for dice in (1, 2)
    }
    assert policy_of(labels).table().split("\n")[1:] == [
        "(n, 1)  roll if n <= 50; bank if n >= 100",
        "(n, 2)  roll if n <= 150; bank if n >= 200",
    ]


def test_text_cannot_pass_for_a_number_or_a_condition():
    labels = {("n", True): "1", ("1 to 2", False): 1, (0.5, ()): "go if n >= 1; stop"}
    assert policy_of(labels).table().split("\n")[1:] == [
        "('n', True)        '1'",
        "('1 to 2', False)  1",
        "(0.5, ())          'go if n >= 1; stop'",
    ]
    assert policy_of({}).table() == "choice  take"


def rows_of(labels):
    return [re.split(r"  +", row) for row in policy_of(labels).table().split("\n")[1:]]


def test_enums_show_their_names_and_have_no_ranges():
    Move = enum.IntEnum("Move", ["ROLL", "HOLD"])
    Suit = enum.IntEnum("Suit", ["CLUBS", "HEARTS"])
    Word = enum.StrEnum("Word", ["GO"])
    labels = {(suit, n): Move(1 + n // 2) for suit in Suit for n in range(4)}
    assert rows_of(labels | {"start": Word.GO}) == [
        ["(Suit.CLUBS, n)", "Move.ROLL if n <= 1; Move.HOLD if n >= 2"],
        ["(Suit.HEARTS, n)", "Move.ROLL if n <= 1; Move.HOLD if n >= 2"],
        ["'start'", "Word.GO"],
    ]


def test_a_word_cannot_pass_for_a_constant():
    assert rows_of({0: None, 1: "None", 2: "True"}) == [
        ["n", "None if n <= 0; 'None' if n = 1; 'True' if n >= 2"]
    ]


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_the_values_of_numpy_show_no_type(kind):
    labels = {(np.str_("x"), kind(0.1)): "go", (np.str_("x"), kind(0.2)): (kind(0.3), np.int64(1))}
    assert rows_of(labels) == [["('x', n)", "go if n <= 0.1; (0.3, 1) if n >= 0.2"]]


@pytest.mark.parametrize(
    ("labels", "rule"),
    [
        ({0: "a", 1: "a", Decimal(2): "b", 3: "a"}, "a if n <= 1; b if n = 2; a if n >= 3"),
        ({0: "a", True: "b", 2: "a"}, "a if n <= 0; b if n = 1; a if n >= 2"),
        ({0: "a", 1: "a", math.inf: "b"}, "a if n <= 1; b if n >= inf"),
    ],
)
def test_what_equals_a_number_is_one_among_numbers(labels, rule):
    assert rows_of(labels) == [["n", rule]]


def test_a_tie_shows_what_the_policy_takes():
    play = BestPlay(lambda state, face: Choice({"roll": state, "keep": Stop(face)}, at=face))
    assert play.best(6) == ("roll", "keep")
    assert play.policy.table() == "choice  take\nn       roll if n <= 5; keep if n >= 6"


def test_a_notebook_shows_the_thresholds_as_text():
    page = policy_of({n: "<b>" if n < 50 else "go" for n in range(99)})._repr_html_()
    assert page.count("<tr>") == 2
    assert "<td>&#x27;&lt;b&gt;&#x27; if n &lt;= 49; go if n &gt;= 50</td>" in page


def test_a_huge_policy_shows_its_first_rows_and_refuses_a_table():
    class Huge(Mapping):
        def __len__(self):
            return 900_000_000

        def __iter__(self):
            yield from range(100)
            pytest.fail("it is gone through")

        def __getitem__(self, key):
            return key

    policy = LazyPolicy(Huge(), str, ("choice", "take"), lambda: pytest.fail("it is solved"))
    assert repr(policy).startswith("{0: '0', 1: '1', ")
    assert policy._repr_html_().count("<tr>") == 42
    with pytest.raises(LimitError, match="the table of the policy"):
        policy.table()
