"""The questions that every waiting time answers, from their flags to their tables."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeVar

from exactdice import limits
from exactdice.arith.convert import fraction
from exactdice.arith.inputs import probability, rational, whole
from exactdice.arith.progress import progress
from exactdice.arith.text import brief
from exactdice.cli.arguments import Options, Parser, read_range
from exactdice.cli.formats import is_for_people
from exactdice.cli.plots import save_plot
from exactdice.cli.report import (
    AT_LEAST,
    AT_MOST,
    AnyChances,
    AnyWait,
    Cell,
    Distribution,
    Table,
    Value,
    answers,
    face_cell,
)
from exactdice.die import Die, Face, is_symbolic, number, sides
from exactdice.display import KINDS
from exactdice.errors import DiceError, LimitError
from exactdice.simulation import Estimate, Playing, Simulation
from exactdice.waiting import Certified, law_of

E = TypeVar("E")
C = TypeVar("C")

_CHANCES = {"pmf": "=", "cdf": "<=", "sf": ">", "at_least": ">="}
_COLUMNS = ["pmf", "cdf", "sf"]  # of --table, for programs
_SIMULATED = ["simulated", "standard error"]
_TYPESET = {"<=": AT_MOST, ">=": AT_LEAST}
_ALMOST_ALL = 1 - Fraction(1, 10**9)


def within_limit(
    exact: Callable[[], E], certified: Callable[[], C], *, full: bool
) -> tuple[E | C, bool]:
    """Return the exact answer, or past the limit the certified one; and whether it is past.

    `full` forbids the certified one.
    """
    try:
        return exact(), False
    except LimitError as error:
        if full or error.advice != limits.USE_CERTIFIED:
            raise
    return certified(), True


class Question(NamedTuple):
    """The name of a method or property of a WaitingTime, with its argument if it takes one."""

    name: str
    argument: Face = None  # a number, or the face of a die

    def label(self, noun: str) -> str:
        """Return the question in words, for a wait that counts the noun."""
        if self.name in _CHANCES:
            return f"P({noun} {_CHANCES[self.name]} {brief(self.argument)})"
        if self.name == "quantile":
            return f"quantile {brief(self.argument)}"
        if self.name == "never":
            return "P(never)"
        return self.name

    def put_to(self, source: Distribution | Certified | Simulation) -> Any:
        """Return the answer of anything that has a member of this name."""
        member = getattr(source, self.name)
        if self.argument is None:
            return member
        return member(self.argument)

    def value(self, source: Distribution, *, full: bool) -> Value:
        """Return the exact answer, or past the limit the certified one, unless `full` forbids."""
        is_chance = self.name in _CHANCES or self.name == "never"
        if isinstance(source, Die):
            return Value(self.put_to(source), is_chance=is_chance)
        answer, is_past_limit = within_limit(
            lambda: self.put_to(source), lambda: self.put_to(source.certified), full=full
        )
        return Value(answer, is_past_limit, is_chance)

    def estimate(self, plays: Simulation) -> Estimate | None:
        """Return the answer of a simulation."""
        estimate: Estimate | None = self.put_to(plays)
        return estimate


class NamedAnswer(NamedTuple):
    """A row of the list of answers."""

    name: str
    value: Cell
    estimate: Estimate | None = None


def add_questions(parser: Parser, *, can_simulate: bool = True) -> None:
    """Add the flags that all waiting times share."""
    group = parser.add_argument_group("questions about the wait T (with none, a summary)")
    group.add_argument("--mean", action="store_true", help="the mean of T")
    group.add_argument("--variance", action="store_true", help="the variance of T")
    for name, sign in _CHANCES.items():
        group.add_argument(_flag(name), metavar="N", action="append", help=f"P(T {sign} N)")
    group.add_argument(
        "--quantile", metavar="P", action="append", help="the least N with P(T <= N) >= P"
    )
    group.add_argument("--table", metavar="A..B", help="those chances for each N from A to B")
    group.add_argument("--plot", metavar="FILE", help="draw the chances, as PNG, SVG or PDF")
    group.add_argument("--plot-kind", choices=list(KINDS), help="what is drawn (default: pmf)")
    if can_simulate:
        group.add_argument("--simulate", metavar="N", help="also play N times, as a check")
    group.add_argument("--seed", metavar="S", help="a whole number that makes the rolls repeatable")


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def asked(options: Options, *, is_count: bool = True) -> list[Question]:
    """Return the questions that the flags ask."""
    questions = [Question(name) for name in ("mean", "variance") if getattr(options, name)]
    for name in _CHANCES:
        for text in getattr(options, name) or ():
            if is_count:
                questions.append(Question(name, whole(text, _flag(name))))
            else:
                questions.append(Question(name, number(rational(text, _flag(name)))))
    for text in options.quantile or ():
        questions.append(Question("quantile", fraction(probability(text))))
    return questions


def is_any_asked(options: Options) -> bool:
    """Tell whether the flags ask for any answer about the wait."""
    return bool(asked(options) or options.table or options.simulate)


def summary(wait: AnyWait) -> list[Question]:
    """Return the questions that are answered when none is asked."""
    law = law_of(wait)
    questions = [Question("mean"), Question("variance")]
    if not law.is_symbolic:
        questions.append(Question("median"))
    if law.may_not_end():
        questions.append(Question("never"))
    if not law.is_symbolic:
        questions.append(Question("quantile", Fraction(90, 100)))
        questions.append(Question("quantile", Fraction(99, 100)))
    return questions


def has_symbols(source: Distribution) -> bool:
    """Tell whether the chances are formulas."""
    if isinstance(source, Die):
        return is_symbolic(source)
    return law_of(source).is_symbolic


def seed_of(options: Options) -> int | None:
    """Return the seed, if one was given."""
    if options.seed is None:
        return None
    return whole(options.seed, "--seed", None)


def simulation(
    wait: AnyWait, play: Playing, questions: Sequence[Question], options: Options
) -> Simulation | None:
    """Return the plays, if any were asked for. Each is followed as far as the questions need."""
    if options.simulate is None:
        return None
    count = whole(options.simulate, "--simulate", 1)
    places = [question.argument for question in questions if question.name in _CHANCES]
    if options.table:
        places.append(read_range(options.table, "--table")[-1])
    horizon = max(places, default=0)
    law = law_of(wait)
    law.check_numeric()
    ending = 1 - law.plausible_never()
    needs_whole_plays = not places or any(question.name not in _CHANCES for question in questions)
    if needs_whole_plays:
        if law.has_long_tail:
            raise DiceError("some of these plays are too long to simulate; ask --cdf N with it")
        if ending == 1:
            horizon = math.inf
        else:
            horizon = max(horizon, wait.quantile(ending * _ALMOST_ALL))
    usual_rolls = horizon
    if ending == 1 and not law.has_long_tail:
        usual_rolls = min(horizon, 3 * wait.median // 2)
    return Simulation(play, count, seed_of(options), horizon, int(usual_rolls))


def tables(
    source: Distribution,
    noun: str,
    questions: Sequence[Question],
    options: Options,
    plays: Simulation | None = None,
    more: Sequence[NamedAnswer] = (),
) -> list[Table]:
    """Answer the questions and --table, and draw --plot. `more` are further named answers."""
    save_plot([source], options)
    found = named_answers(source, noun, questions, options, plays)
    listed = answer_table([*found, *more], options, has_plays=plays is not None)
    if options.table is None:
        return [listed]
    return [listed, range_table(source, noun, options, plays)]


def named_answers(
    source: Distribution,
    noun: str,
    questions: Sequence[Question],
    options: Options,
    plays: Simulation | None,
) -> list[NamedAnswer]:
    """Answer the questions, and give what the plays show."""
    found = []
    for question in questions:
        value = question.value(source, full=options.full)
        estimate = None
        if plays is not None:
            estimate = question.estimate(plays)
        found.append(NamedAnswer(question.label(noun), value, estimate))
    return found


def answer_table(found: Sequence[NamedAnswer], options: Options, *, has_plays: bool) -> Table:
    """Return the list of answers."""
    if not has_plays:
        return answers([[answer.name, answer.value] for answer in found])
    rows = []
    for name, value, estimate in found:
        rows.append([name, value, *simulated_cells(estimate, value, options)])
    return answers(rows, *_SIMULATED)


def range_table(
    source: Distribution, noun: str, options: Options, plays: Simulation | None
) -> Table:
    """Return the table of --table. For people, it has the chance of at least n too."""
    names = _COLUMNS
    if is_for_people(options):
        names = list(_CHANCES)
    places = read_range(options.table, "--table", None)
    longest = Question("sf", places[-1]).value(source, full=options.full)
    check_size([longest], (len(names) - 1) * len(places))
    rows = []
    rows_for_people = []
    for n in progress(places, "filling the table", len(places)):
        chances = [Question(name, n).value(source, full=options.full) for name in names]
        simulated = []
        if plays is not None:
            simulated = simulated_cells(plays.pmf(n), chances[0], options)
        rows.append([n, *chances[: len(_COLUMNS)], *simulated])
        rows_for_people.append([n, *chances, *simulated])
    columns = ["n", *_COLUMNS]
    signs = [_TYPESET.get(_CHANCES[name], _CHANCES[name]) for name in names]
    headings = ["n", *(f"P({noun} {sign} n)" for sign in signs)]
    if plays is not None:
        columns += [f"pmf {name}" for name in _SIMULATED]
        headings += [f"P({noun} = n) simulated", "standard error"]
    return Table("table", columns, rows, Table("table", headings, rows_for_people))


def simulated_cells(estimate: Estimate | None, answer: Cell, options: Options) -> list[Cell]:
    """Return the two cells that a simulation adds to an answer."""
    if estimate is None:
        return [None, None]
    if options.percent and isinstance(answer, Value) and answer.is_chance:
        return [f"{100 * share:.6g}%" for share in estimate]
    return [estimate.value, estimate.error]


def chance_table(name: str, heading: str, chances: AnyChances, *, is_past_limit: bool) -> Table:
    """Return the table of a die."""
    limits.ROWS.check(sides(chances), "the table")
    rows: list[list[Cell]] = []
    for face, chance in progress(chances.items(), "filling the table", len(chances)):
        if not rows and not is_past_limit:
            check_size([Value(chance)], len(chances))
        rows.append([face_cell(face), Value(chance, is_past_limit, is_chance=True)])
    return Table(name, [heading, "chance"], rows)


def check_size(values: Sequence[Value], rows: int) -> None:
    """Refuse a table of so many rows, if they are as long as this one."""
    bits = 0
    for value in values:
        if isinstance(value.number, Fraction | int):
            bits += value.number.denominator.bit_length()
    if any(value.is_past_limit for value in values):
        bits = 10**6  # the rows before the limit are long, and certified ones take as much time
    digits = limits.digits_in_bits(2 * bits * rows)  # with the numerators
    limits.POLYNOMIAL.check(digits, "the table", "choose a shorter range")
