"""`exactdice roll`: the chances of one die, or of a total with exploding dice."""

import math

from gmpy2 import mpq

from exactdice.arith.inputs import is_number, whole
from exactdice.cli import arguments, questions
from exactdice.cli.arguments import Commands, Options
from exactdice.cli.formats import show
from exactdice.cli.questions import Distribution, Question
from exactdice.cli.report import Report
from exactdice.die import (
    Die,
    by_value,
    explodes,
    exploding,
    has_values,
    is_notation,
    ordered_faces,
    sides,
)
from exactdice.errors import DiceError
from exactdice.simulation import Playing, Simulation, play_total
from exactdice.tables import read_face
from exactdice.waiting import as_ratio

_LISTED = 1000  # faces, up to which a summary has their table
_MORE = "--table A..B gives the chances of the totals from A to B."


def register(commands: Commands) -> None:
    """Add the command."""
    parser = arguments.add_command(
        commands,
        "roll",
        "the chances of a die, in tabletop notation or from a file",
        _run,
        "roll 4d6kh3 --cdf 15",
        "roll '3d6!+2' --mean",
        "roll 2d20kl1 --round 4",
        "roll --die gem:5%,hide:20% --rest nothing",
    )
    parser.add_argument("dice", nargs="*", metavar="DICE", help="such as 2d6+1, 4dF or 3d6!")
    arguments.add_die(parser, None)
    questions.add_questions(parser)


def _run(options: Options) -> None:
    if bool(options.dice) == (options.die is not None):
        raise DiceError("give one die, such as 4d6kh3, or else --die")
    text = options.die
    if text is None:
        text = " ".join(options.dice)
    if not arguments.is_table(text) and is_notation(text) and explodes(text):
        arguments.read_dice(options)  # which refuses the flags for weights
        report = _exploding_report(text, options)
    else:
        [die] = arguments.read_dice(options, text)
        report = _die_report(die, text, options)
    show(report, options)


def _exploding_report(text: str, options: Options) -> Report:
    total, (finite, parts) = exploding(text)
    dice = [(Die(die), count, factor) for die, count, factor in parts]
    # A die is rolled until it misses its highest face, which is a geometric wait.
    rolls = mpq(0)
    for die, count, _ in dice:
        rolls += count / (1 - mpq(as_ratio(die[max(die)])))
    play = play_total(Die(finite), dice)
    report = _numeric_report(total, play, int(math.ceil(rolls)), text, options)
    if _is_summary(options):
        report.notes.append(_MORE)
    return report


def _die_report(die: Die, text: str, options: Options) -> Report:
    faces = ordered_faces(die)
    are_numbers = isinstance(faces, range) or all(map(is_number, faces))
    if are_numbers:
        report = _numeric_report(die, play_total(die), 1, text, options)
    elif not _needs_numbers(options):
        asked = [Question("pmf", read_face(face)) for face in options.pmf or ()]
        report = Report(text, questions.tables(die, "roll", asked, options))
    elif has_values(die):
        values = by_value(die)
        report = _numeric_report(values, play_total(values), 1, text, options)
    else:
        raise DiceError(
            "the faces of this die are not all numbers, so it has only --pmf and --plot"
        )
    if _is_summary(options):
        if sides(die) <= _LISTED or not are_numbers:
            report.tables.append(questions.chance_table("table", "face", die, is_past_limit=False))
        else:
            report.notes.append(_MORE)
    return report


def _numeric_report(
    source: Distribution, play: Playing, rolls: int, text: str, options: Options
) -> Report:
    """Answer for a die or a total. One play takes about so many rolls."""
    asked = questions.asked(options, is_count=False)
    if _is_summary(options):
        asked = list(map(Question, ("mean", "variance", "median")))
    plays = None
    if options.simulate is not None:
        count = whole(options.simulate, "--simulate", 1)
        seed = questions.seed_of(options)
        plays = Simulation(play, count, seed, math.inf, rolls, is_count=False)
    return Report(text, questions.tables(source, "roll", asked, options, plays))


def _is_summary(options: Options) -> bool:
    flags = [options.mean, options.variance, options.pmf, options.cdf, options.sf, options.quantile]
    return not any(flags) and options.table is None


def _needs_numbers(options: Options) -> bool:
    flags = [options.mean, options.variance, options.cdf, options.sf, options.quantile]
    return any(flags) or bool(options.table or options.simulate)
