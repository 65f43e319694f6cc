"""exactdice scheme"""

import random
from collections import Counter
from collections.abc import Sequence
from functools import reduce

from exactdice import limits
from exactdice.arith.inputs import whole
from exactdice.arith.progress import progress
from exactdice.cli import arguments, questions
from exactdice.cli.arguments import Commands, Options
from exactdice.cli.formats import show
from exactdice.cli.questions import Answer, Question
from exactdice.cli.report import Cell, Report, Table, name_of
from exactdice.die import Die, Face, is_irrational, read_faces
from exactdice.errors import DiceError
from exactdice.schemes import METHODS, Scheme

_TALLIED = 100


def register(commands: Commands) -> None:
    """Add the command."""
    parser = arguments.add_command(
        commands,
        "scheme",
        "how to get any probability from a fair die, and what it costs",
        _run,
        "scheme 1/7 --die 6",
        "scheme 1/pi --play 2 6 1",
        "scheme 1/7 --die 2 --die 6 --method rejection",
        "scheme d7 --sample 20 --seed 1",
        "scheme sun:5,rain:2 --die 2 --quantile 99%",
    )
    parser.add_argument(
        "target", metavar="TARGET", help="a chance (1/7, 1/pi), a die (d7), weights or a CSV file"
    )
    parser.add_argument(
        "--die", action="append", help="your fair die (default: 6); repeat it for several at once"
    )
    parser.add_argument("--method", choices=METHODS, default="digit", help="(default: digit)")
    parser.add_argument("--play", nargs="+", metavar="ROLL", help="the outcome of your own rolls")
    parser.add_argument("--sample", metavar="N", help="draw N outcomes")
    arguments.add_weights(parser)
    questions.add_questions(parser, can_simulate=False)


def _run(options: Options) -> None:
    is_table = arguments.is_table(options.target)
    dice = arguments.read_dice(options, *[options.target] * is_table, *(options.die or ["6"]))
    target = dice.pop(0) if is_table else options.target
    die = dice[0] if len(dice) == 1 else reduce(_joined, dice, Die([()]))
    scheme = Scheme(target, die, method=options.method)
    more: list[Answer] = []
    if options.play is not None:
        more.append(("outcome", _played(scheme, options.play, len(dice)), None))
    if options.sample is not None:
        more += _sampled(scheme, options)
    asked = questions.asked(options)
    tables = questions.tables(scheme.duration, "throws", asked, options, None, more)
    report = Report(repr(scheme), tables)
    if not (more or asked or options.table):
        methods = METHODS[:1] if is_irrational(scheme.outcomes) else METHODS
        costs = [_cost(Scheme(target, die, method=method), method, options) for method in methods]
        report.tables = [Table("methods", ["method", "mean throws", "mean rounds"], costs)]
        report.notes = [f"By the {options.method} method:", scheme.explain()]
    show(report, options)


def _joined(throw: Die, die: Die) -> Die:
    return throw.together(die).map(lambda pair: (*pair[0], pair[1]))


def _cost(scheme: Scheme, method: str, options: Options) -> list[Cell]:
    waits = scheme.duration, scheme.trials
    return [method, *(Question("mean").value(wait, full=options.full) for wait in waits)]


def _name(outcome: Face) -> str:
    return ("win" if outcome else "lose") if isinstance(outcome, bool) else name_of(outcome)


def _played(scheme: Scheme, words: Sequence[str], together: int) -> str:
    rolls = [face for word in words for part in word.split() for face in read_faces(part)]
    if len(rolls) % together:
        raise DiceError(f"each throw has {together} dice, but --play has {len(rolls)} rolls")
    throws = rolls if together == 1 else list(zip(*[iter(rolls)] * together, strict=True))
    outcome = scheme.play(throws)
    return "not yet decided: more rolls are needed" if outcome is None else _name(outcome)


def _sampled(scheme: Scheme, options: Options) -> list[Answer]:
    count, seed = whole(options.sample, "--sample", 1), questions.seed_of(options)
    limits.SAMPLES.check(count, "--sample")
    rng = None if seed is None else random.Random(seed)
    samples = [scheme.sample(rng) for _ in progress(range(count), "sampling", count)]
    tally = Counter(samples)
    names = {outcome: _name(outcome) for outcome in tally}
    found: list[Answer] = [("samples", [names[outcome] for outcome in samples], None)]
    if len(tally) <= _TALLIED:
        found += [(f"count of {names[x]}", n, None) for x, n in tally.most_common()]
    return found
