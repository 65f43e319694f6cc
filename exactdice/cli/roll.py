"""exactdice roll"""

import math
from typing import Any

from exactdice.arith.reading import is_number, whole
from exactdice.cli import arguments, questions
from exactdice.cli.arguments import Commands, Options
from exactdice.cli.formats import show
from exactdice.cli.questions import Question
from exactdice.cli.report import Report, Value
from exactdice.die import Die, exploding, is_notation, ordered_faces, sides
from exactdice.errors import DiceError
from exactdice.simulation import Simulation, play_total
from exactdice.tables import read_face

_LISTED = 1000  # faces, up to which a summary has their table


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
    text = " ".join(options.dice) or options.die
    source: Any
    if "!" in text and is_notation(text) and not arguments.is_table(text):
        arguments.read_dice(options)  # which refuses the flags for weights
        source, (finite, parts) = exploding(text)
        dice = [(Die(die), count, factor) for die, count, factor in parts]
        play, is_numeric = play_total(Die(finite), dice), True
    else:
        [source] = arguments.read_dice(options, text)
        faces = ordered_faces(source)
        play, is_numeric = (
            play_total(source),
            isinstance(faces, range) or all(map(is_number, faces)),
        )
    if is_numeric:
        asked = questions.asked(options, is_count=False)
    elif (
        options.mean
        or options.variance
        or options.cdf
        or options.sf
        or options.quantile
        or options.table
        or options.simulate
    ):
        raise DiceError(
            "the faces of this die are not all numbers, so it has only --pmf and --plot"
        )
    else:
        asked = [Question("pmf", read_face(face)) for face in options.pmf or ()]
    is_summary = not asked and options.table is None
    if is_summary and is_numeric:
        asked = list(map(Question, ("mean", "variance", "median")))
    plays = None
    if options.simulate is not None:
        count = whole(options.simulate, "--simulate", 1)
        plays = Simulation(play, count, questions.seed_of(options), math.inf, 1)
    report = Report(text, questions.tables(source, "roll", asked, options, plays))
    if is_summary and isinstance(source, Die) and (sides(source) <= _LISTED or not is_numeric):
        report.tables.append(questions.chance_table("table", "face", Value(source)))
    elif is_summary:
        report.notes.append("--table A..B gives the chances of the totals from A to B.")
    show(report, options)
