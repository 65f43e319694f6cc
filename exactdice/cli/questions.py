"""The questions that every waiting time answers, from their flags to their tables."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.arith.convert import fraction
from exactdice.arith.inputs import probability, rational, whole
from exactdice.arith.progress import progress
from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.cli.arguments import Options, Parser, read_range
from exactdice.cli.report import Cell, Table, Value, answers, name_of
from exactdice.die import Chances, number, sides
from exactdice.errors import DiceError, LimitError
from exactdice.extras import require
from exactdice.simulation import Estimate, Play, Simulation
from exactdice.waiting import WaitingTime, law_of

Answer = tuple[str, Cell, Estimate | None]

_CHANCES = {"pmf": "=", "cdf": "<=", "sf": ">"}
_PICTURES = (".png", ".svg", ".pdf")
_ALMOST_ALL = 1 - Fraction(1, 10**9)


class Question(NamedTuple):
    """The name of a method or property of a WaitingTime, with its argument if it takes one."""

    name: str
    argument: Exact = None

    def label(self, noun: str) -> str:
        """Return the question in words, for a wait that counts the noun."""
        if self.name in _CHANCES:
            return f"P({noun} {_CHANCES[self.name]} {brief(self.argument)})"
        if self.name == "quantile":
            return f"quantile {brief(self.argument)}"
        return "P(never)" if self.name == "never" else self.name

    def put_to(self, source: object) -> Exact:
        """Return the answer of a WaitingTime, or of something with the same names."""
        member = getattr(source, self.name)
        return member if self.argument is None else member(self.argument)

    def value(self, source: Any, *, full: bool) -> Value:
        """Return the exact answer, or past the limit the certified one, unless `full` forbids."""
        try:
            return Value(self.put_to(source))
        except LimitError as error:
            if full or error.advice != limits.USE_CERTIFIED:
                raise
        return Value(self.put_to(source.certified), is_past_limit=True)

    def estimate(self, plays: Simulation) -> Estimate | None:
        """Return the answer of a simulation."""
        n = self.argument
        events: dict[str, Callable[[float], bool]] = {
            "pmf": lambda wait: wait == n,
            "cdf": lambda wait: wait <= n,
            "sf": lambda wait: wait > n,
            "never": math.isinf,
        }
        if self.name in events:
            return plays.chance(events[self.name])
        return plays.quantile(Fraction(1, 2)) if self.name == "median" else self.put_to(plays)


def add_questions(parser: Parser, *, can_simulate: bool = True) -> None:
    """Add the flags that all waiting times share."""
    group = parser.add_argument_group("questions about the wait T (with none, a summary)")
    group.add_argument("--mean", action="store_true", help="the mean of T")
    group.add_argument("--variance", action="store_true", help="the variance of T")
    for name, sign in _CHANCES.items():
        group.add_argument(f"--{name}", metavar="N", action="append", help=f"P(T {sign} N)")
    group.add_argument(
        "--quantile", metavar="P", action="append", help="the least N with P(T <= N) >= P"
    )
    group.add_argument("--table", metavar="A..B", help="the three chances for each N from A to B")
    group.add_argument("--plot", metavar="FILE", help="draw the chances, as PNG, SVG or PDF")
    if can_simulate:
        group.add_argument("--simulate", metavar="N", help="also play N times, as a check")
    group.add_argument("--seed", metavar="S", help="a whole number that makes the rolls repeatable")


def asked(options: Options, *, is_count: bool = True) -> list[Question]:
    """Return the questions that the flags ask."""
    questions = [Question(name) for name in ("mean", "variance") if getattr(options, name)]
    for name in _CHANCES:
        for text in getattr(options, name) or ():
            n = whole(text, f"--{name}") if is_count else number(rational(text, f"--{name}"))
            questions.append(Question(name, n))
    levels = (fraction(probability(p)) for p in options.quantile or ())
    return questions + [Question("quantile", p) for p in levels]


def summary(wait: WaitingTime[Any]) -> list[Question]:
    """Return the questions that are answered when none is asked."""
    law = law_of(wait)
    names = ["mean", "variance", "median", *["never"] * law.may_not_end()]
    if law.is_symbolic:
        return [Question(name) for name in names if name != "median"]
    return [*map(Question, names), *(Question("quantile", Fraction(p, 100)) for p in (90, 99))]


def seed_of(options: Options) -> int | None:
    """Return the seed, if one was given."""
    return None if options.seed is None else whole(options.seed, "--seed", None)


def simulation(
    wait: WaitingTime[Any], play: Play, questions: Sequence[Question], options: Options
) -> Simulation | None:
    """Return the plays, if any were asked for. Each is followed as far as the questions need."""
    if options.simulate is None:
        return None
    count = whole(options.simulate, "--simulate", 1)
    places = [question.argument for question in questions if question.name in _CHANCES]
    places += read_range(options.table, "--table")[-1:] if options.table else []
    horizon: Exact = max(places, default=0)
    law = law_of(wait)
    law.check_numeric()
    ends = 1 - law.plausible_never()
    if not places or any(question.name not in _CHANCES for question in questions):
        if law.has_long_tail:
            raise DiceError("some of these plays are too long to simulate; ask --cdf N with it")
        horizon = max(horizon, wait.quantile(ends * _ALMOST_ALL)) if ends < 1 else math.inf
    rolls = horizon if ends < 1 or law.has_long_tail else min(horizon, 3 * wait.median // 2)
    return Simulation(play, count, seed_of(options), horizon, int(rolls))


def tables(
    wait: Any,
    noun: str,
    questions: Sequence[Question],
    options: Options,
    plays: Simulation | None = None,
    more: Sequence[Answer] = (),
) -> list[Table]:
    """Answer the questions and --table, and draw --plot. `more` are further named answers."""
    if options.plot is not None:
        save_plot(wait, options.plot)
    found: list[Answer] = [
        (q.label(noun), q.value(wait, full=options.full), q.estimate(plays) if plays else None)
        for q in questions
    ]
    extra = ["simulated", "standard error"] if plays else []
    rows = [[name, value, *beside(plays, guess)] for name, value, guess in [*found, *more]]
    if options.table is None:
        return [answers(rows, *extra)]
    columns = ["n", *_CHANCES, *(f"pmf {name}" for name in extra)]
    return [answers(rows, *extra), Table("table", columns, list(_chances(wait, options, plays)))]


def beside(plays: Simulation | None, guess: Estimate | None) -> Sequence[Cell]:
    """Return the cells that a simulation adds to an answer."""
    return (guess or (None, None)) if plays else ()


def chance_table(name: str, heading: str, found: Value) -> Table:
    """Return the table of a die that a question gave."""
    chances: Chances[Any] = found.number
    limits.ROWS.check(sides(chances), "the table")
    rows: list[list[Cell]] = []
    for face, chance in progress(chances.items(), "filling the table", len(chances)):
        rows.append(
            [face if type(face) is int else name_of(face), Value(chance, found.is_past_limit)]
        )
        if len(rows) == 1 and not found.is_past_limit:
            check_size([Value(chance)], len(chances))
    return Table(name, [heading, "chance"], rows)


def _chances(wait: Any, options: Options, plays: Simulation | None) -> Iterator[list[Cell]]:
    places = read_range(options.table, "--table", None)
    check_size([Question("sf", places[-1]).value(wait, full=options.full)], 2 * len(places))
    for n in progress(places, "filling the table", len(places)):
        values = [Question(name, n).value(wait, full=options.full) for name in _CHANCES]
        yield [n, *values, *beside(plays, Question("pmf", n).estimate(plays) if plays else None)]


def check_size(values: Sequence[Value], rows: int) -> None:
    """Refuse a table of so many rows, if they are as long as this one."""
    bits = sum(getattr(value.number, "denominator", 0).bit_length() for value in values)
    if any(value.is_past_limit for value in values):
        bits = 10**6  # the rows before the limit are long, and certified ones take as much time
    limits.POLYNOMIAL.check(rows * bits * 6 // 10, "the table", "choose a shorter range")


def save_plot(wait: Any, path: str) -> None:
    """Save the picture of a wait or a die."""
    if os.path.splitext(path)[1].lower() not in _PICTURES:
        raise DiceError(f"--plot needs a file that ends in .png, .svg or .pdf, got {brief(path)}")
    figure = require("matplotlib.figure", "plot").Figure(figsize=(7, 3.6), layout="constrained")
    wait.plot(figure.add_subplot())
    try:
        figure.savefig(path, dpi=130)
    except OSError as error:
        raise DiceError(f"cannot write {path}: {error.strerror}") from None
