"""`exactdice scheme`: any probability from a fair die, with its cost and its instructions."""

import random
from collections import Counter
from collections.abc import Sequence

from exactdice import limits
from exactdice.arith.inputs import whole
from exactdice.arith.progress import progress
from exactdice.cli import arguments, questions
from exactdice.cli.arguments import Commands, Options
from exactdice.cli.formats import show
from exactdice.cli.questions import NamedAnswer, Question
from exactdice.cli.report import Cell, Report, Table, name_of
from exactdice.die import Die, Face, is_irrational, read_faces
from exactdice.errors import DiceError
from exactdice.schemes import METHODS, Scheme

_TALLIED = 100  # outcomes, up to which a sample has their counts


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
    die_texts = options.die or ["6"]
    if arguments.is_table(options.target):
        target, *dice = arguments.read_dice(options, options.target, *die_texts)
    else:
        target = options.target
        dice = arguments.read_dice(options, *die_texts)
    die = _thrown_together(dice)
    scheme = Scheme(target, die, method=options.method)
    more = []
    if options.play is not None:
        more.append(NamedAnswer("outcome", _played(scheme, options.play, len(dice))))
    if options.sample is not None:
        more += _sampled(scheme, options)
    asked = questions.asked(options)
    tables = questions.tables(scheme.duration, "throws", asked, options, None, more)
    report = Report(scheme.name, tables)
    if not (more or asked or options.table):
        methods: Sequence[str] = METHODS
        if is_irrational(scheme.outcomes):
            methods = ["digit"]
        costs = [_cost(Scheme(target, die, method=method), method, options) for method in methods]
        report.tables = [Table("methods", ["method", "mean throws", "mean rounds"], costs)]
        report.notes = [f"By the {options.method} method:", scheme.explain()]
    show(report, options)


def _thrown_together(dice: Sequence[Die]) -> Die:
    """Return the only die, or the die over the tuples of several."""
    if len(dice) == 1:
        return dice[0]
    throw: Die = Die([()])
    for die in dice:
        throw = throw.together(die).map(lambda pair: (*pair[0], pair[1]))
    return throw


def _cost(scheme: Scheme, method: str, options: Options) -> list[Cell]:
    throws = Question("mean").value(scheme.duration, full=options.full)
    rounds = Question("mean").value(scheme.trials, full=options.full)
    return [method, throws, rounds]


def _name(outcome: Face) -> str:
    if outcome is True:
        return "win"
    if outcome is False:
        return "lose"
    return name_of(outcome)


def _played(scheme: Scheme, words: Sequence[str], together: int) -> str:
    rolls: list[Face] = []
    for word in " ".join(words).split():
        rolls += read_faces(word)
    if len(rolls) % together != 0:
        raise DiceError(f"each throw has {together} dice, but --play has {len(rolls)} rolls")
    throws = rolls
    if together > 1:
        throws = [tuple(rolls[k : k + together]) for k in range(0, len(rolls), together)]
    outcome = scheme.play(throws)
    if outcome is None:
        return "not yet decided: more rolls are needed"
    return _name(outcome)


def _sampled(scheme: Scheme, options: Options) -> list[NamedAnswer]:
    count = whole(options.sample, "--sample", 1)
    seed = questions.seed_of(options)
    limits.SAMPLES.check(count, "--sample")
    rng = None
    if seed is not None:
        rng = random.Random(seed)
    samples = [scheme.sample(rng) for _ in progress(range(count), "sampling", count)]
    tally = Counter(samples)
    names = {outcome: _name(outcome) for outcome in tally}
    found = [NamedAnswer("samples", [names[outcome] for outcome in samples])]
    if len(tally) <= _TALLIED:
        for outcome, hits in tally.most_common():
            found.append(NamedAnswer(f"count of {names[outcome]}", hits))
    return found
