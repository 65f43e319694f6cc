"""`exactdice roll`: the chances of one die or of a total with exploding dice, or of two of them."""

import itertools
import math
from typing import NamedTuple

from exactdice.arith.inputs import is_number, whole
from exactdice.cli import arguments, questions, roll_tables
from exactdice.cli.arguments import Commands, Options
from exactdice.cli.formats import is_for_people, show
from exactdice.cli.plots import save_plot
from exactdice.cli.questions import NamedAnswer, Question
from exactdice.cli.report import Distribution, Report, Table
from exactdice.die import (
    Die,
    Face,
    by_value,
    has_values,
    is_number_of_sides,
    ordered_faces,
    read_roll,
    sides,
    versus,
)
from exactdice.errors import DiceError
from exactdice.simulation import Playing, Simulation, play_die, play_notation, play_versus
from exactdice.tables import read_face
from exactdice.waiting import law_of, likely_values

_LISTED = 1000  # faces, up to which a summary has their table
_MORE = "--table A..B gives the chances of the totals from A to B."
_RESULTS = {"P(win)": 1, "P(tie)": 0, "P(lose)": -1}


class _Roll(NamedTuple):
    """What the user typed, and how it is answered and played."""

    text: str
    total: Distribution
    play: Playing
    rolls: int = 1  # about so many make one play
    readings: tuple[str, ...] = ()


def register(commands: Commands) -> None:
    """Add the command."""
    parser = arguments.add_command(
        commands,
        "roll",
        "the chances of a die, in tabletop notation or from a file",
        _run,
        "roll 3d6",
        "roll 4d6kh3 --at-least 15 --percent",
        "roll '3d6!+2' --mean",
        "roll 2d6 --versus 1d12 --plot weapons.png",
        "roll '8d10cs>=7' --format markdown",
        "roll --die gem:5%,hide:20% --rest nothing",
    )
    parser.add_argument("dice", nargs="*", metavar="DICE", help="such as 2d6+1, 2d6ro1 or 3d6!")
    parser.add_argument(
        "--versus", nargs="+", metavar="DICE", help="a second roll, to set beside it and to beat"
    )
    arguments.add_die(parser, None)
    questions.add_questions(parser)


def _run(options: Options) -> None:
    if bool(options.dice) == (options.die is not None):
        raise DiceError("give one die, such as 4d6kh3, or else --die")
    texts = [options.die]
    if options.die is None:
        texts = [" ".join(options.dice)]
    if options.versus is not None:
        texts.append(_rival(" ".join(options.versus)))
    rolls = _read(texts, options)
    if len(rolls) == 1:
        report = _report(rolls[0], options)
    else:
        report = _versus_report(list(map(_with_numbers, rolls)), options)
    for roll in rolls:
        report.readings += [line for line in roll.readings if line not in report.readings]
    show(report, options)


def _rival(text: str) -> str:
    if is_number_of_sides(text) and not arguments.is_table(text):
        raise DiceError(
            f"--versus {text} may be a number to beat, or a die; write '({text})' for the one, or "
            f"d{text.lstrip('+-')} for the other"
        )
    return text


def _read(texts: list[str], options: Options) -> list[_Roll]:
    """Return the rolls. The dice that are no notation share the flags for weights."""
    listed = [text for text in texts if arguments.is_table(text) or is_number_of_sides(text)]
    dice = dict(zip(listed, arguments.read_dice(options, *listed), strict=True))
    rolls = []
    for text in texts:
        if text in dice:
            rolls.append(_Roll(text, dice[text], play_die(dice[text])))
            continue
        total, tree, readings = read_roll(text)
        if isinstance(total, Die):
            rolls.append(_Roll(text, total, play_die(total), 1, tuple(readings)))
        else:
            rolls.append(_Roll(text, total, *play_notation(tree), tuple(readings)))
    return rolls


def _are_numbers(total: Distribution) -> bool:
    if not isinstance(total, Die):
        return True
    faces = ordered_faces(total)
    return isinstance(faces, range) or all(map(is_number, faces))


def _with_numbers(roll: _Roll) -> _Roll:
    """Return the roll with each face by its value."""
    if _are_numbers(roll.total):
        return roll
    if not isinstance(roll.total, Die) or not has_values(roll.total):
        raise DiceError(
            "the faces of this die are not all numbers, so it has only --pmf and --plot"
        )
    values = by_value(roll.total)
    return roll._replace(total=values, play=play_die(values))


def _report(roll: _Roll, options: Options) -> Report:
    if _are_numbers(roll.total) or _needs_numbers(options):
        report = _numeric_report(_with_numbers(roll), options)
    else:
        report = _text_report(roll, options)
    if not _is_summary(options):
        return report
    total = roll.total
    if not isinstance(total, Die):
        values = _listed_values([total])
        if values and is_for_people(options):
            report.tables.append(roll_tables.exploding_table(total, values, options))
        report.notes.append(_MORE)
    elif sides(total) <= _LISTED or not _are_numbers(total):
        report.tables.append(roll_tables.die_table(total, options))
    else:
        report.notes.append(_MORE)
    return report


def _numeric_report(roll: _Roll, options: Options) -> Report:
    save_plot([roll.total], options, [roll.text], "total")
    plays = _simulation(roll.play, roll.rolls, options)
    found = questions.named_answers(roll.total, "roll", _asked([roll], options), options, plays)
    tables = [questions.answer_table(found, options, has_plays=plays is not None)]
    if options.table is not None:
        tables.append(questions.range_table(roll.total, "total", options, plays))
    return Report(roll.text, tables)


def _text_report(roll: _Roll, options: Options) -> Report:
    """Answer for a die with faces that are text. If they spell numbers, it is drawn by those."""
    drawn = roll
    if options.plot is not None and isinstance(roll.total, Die) and has_values(roll.total):
        drawn = _with_numbers(roll)
    save_plot([drawn.total], options, [roll.text])
    asked = [Question("pmf", read_face(face)) for face in options.pmf or ()]
    found = questions.named_answers(roll.total, "roll", asked, options, None)
    return Report(roll.text, [questions.answer_table(found, options, has_plays=False)])


def _versus_report(rolls: list[_Roll], options: Options) -> Report:
    first, second = rolls
    totals = [first.total, second.total]
    names = [first.text, second.text]
    save_plot(totals, options, names, "total")
    found = _results(first, second, options)
    asked = _asked(rolls, options)
    sides_answers = []
    for roll in rolls:
        plays = _simulation(roll.play, roll.rolls, options)
        listed = questions.named_answers(roll.total, "roll", asked, options, plays)
        sides_answers.append([row._replace(name=f"{row.name} of {roll.text}") for row in listed])
    for pair in zip(*sides_answers, strict=True):
        found += pair
    tables: list[Table] = [
        questions.answer_table(found, options, has_plays=options.simulate is not None)
    ]
    notes = [f"To win, {first.text} must be higher than {second.text}."]
    values: list[Face] = []
    if options.table is not None:
        values = list(arguments.read_range(options.table, "--table", None))
    elif _is_summary(options):
        values = _listed_values(totals)
        if not values:
            notes.append(_MORE)
        elif not all(isinstance(total, Die) for total in totals):
            notes.append(f"The table leaves out the unlikeliest totals of exploding dice. {_MORE}")
    tables.append(roll_tables.versus_table(totals, names, values, options))
    return Report(" versus ".join(names), tables, notes)


def _results(first: _Roll, second: _Roll, options: Options) -> list[NamedAnswer]:
    """Return the chances that the first roll is the higher, that they tie, and that it is lower."""
    signs = versus(first.total, second.total)
    plays = _simulation(play_versus(first.play, second.play), first.rolls + second.rolls, options)
    asked = [Question("pmf", sign) for sign in _RESULTS.values()]
    found = questions.named_answers(signs, "sign", asked, options, plays)
    return [row._replace(name=name) for name, row in zip(_RESULTS, found, strict=True)]


def _listed_values(totals: list[Distribution]) -> list[Face]:
    """Return the values that a summary lists; none if they are too many."""
    values: set[Face] = set()
    for total in totals:
        if isinstance(total, Die):
            own = list(itertools.islice(total, _LISTED + 1))
        else:
            own = likely_values(law_of(total), _LISTED + 1)
        if len(own) > _LISTED:
            return []
        values.update(own)
    return sorted(values)


def _asked(rolls: list[_Roll], options: Options) -> list[Question]:
    if not _is_summary(options):
        return questions.asked(options, is_count=False)
    asked = [Question("mean"), Question("variance")]
    if not any(questions.has_symbols(roll.total) for roll in rolls):
        asked.append(Question("median"))
    return asked


def _simulation(play: Playing, rolls: int, options: Options) -> Simulation | None:
    if options.simulate is None:
        return None
    count = whole(options.simulate, "--simulate", 1)
    return Simulation(play, count, questions.seed_of(options), math.inf, rolls, is_count=False)


def _is_summary(options: Options) -> bool:
    return not options.pmf and not _asks_about_values(options)


def _asks_about_values(options: Options) -> bool:
    flags = [options.mean, options.variance, options.cdf, options.sf, options.at_least]
    return any(flags) or bool(options.quantile) or options.table is not None


def _needs_numbers(options: Options) -> bool:
    return _asks_about_values(options) or options.simulate is not None
