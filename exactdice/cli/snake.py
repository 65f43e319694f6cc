"""`exactdice snake`: the chances of the dice snake, or the walks on one given row."""

import math
from fractions import Fraction

from exactdice.arith.inputs import whole
from exactdice.arith.text import brief
from exactdice.cli import arguments, questions
from exactdice.cli.arguments import Commands, Options
from exactdice.cli.formats import show
from exactdice.cli.questions import NamedAnswer, Question
from exactdice.cli.report import Cell, Report, Value, answers
from exactdice.errors import DiceError
from exactdice.reals import Real
from exactdice.simulation import play_snake
from exactdice.snake import Snake, dice_of, read_row


def register(commands: Commands) -> None:
    """Add the command."""
    parser = arguments.add_command(
        commands,
        "snake",
        "the dice snake: where two walkers on a row of dice first meet",
        _run,
        "snake 50",
        "snake --die 10 --quantile 99%",
        "snake 1e12",
        'snake --row "6 4 2 5 3 2 1 6 1 4 4 4" --start 4',
        "snake 50 --simulate 10000 --seed 1",
    )
    parser.add_argument("n", nargs="?", metavar="N", help="the number of dice in the row")
    arguments.add_die(parser)
    arguments.add_starts(parser, "1 to the largest face")
    parser.add_argument("--row", help="walk these dice; with spaces, commas or neither between")
    questions.add_questions(parser)


def _run(options: Options) -> None:
    places = [options.magician]
    if options.start is not None:
        places.append(options.start)
    die, starts = arguments.read_starts(options, *places)
    assert die is not None
    if options.start is None:
        snake = Snake(die, magician=starts[0])
    else:
        snake = Snake(die, magician=starts[0], start=starts[1])
    if options.row is None:
        show(_chances(snake, options), options)
    else:
        show(_walks(snake, options), options)


def _chances(snake: Snake, options: Options) -> Report:
    asked = questions.asked(options)
    more = []
    if options.n is not None:
        n = whole(options.n, "the number of dice")
        asked = [Question("cdf", n), Question("sf", n), *asked]
        more.append(NamedAnswer("rule of thumb", Value(snake.estimate(n), is_chance=True)))
    elif not asked and options.table is None:
        asked = questions.summary(snake)
    plays = questions.simulation(snake, play_snake(*dice_of(snake)), asked, options)
    tables = questions.tables(snake, "place", asked, options, plays, more)
    report = Report(f"{snake!r}: the first place that both walkers visit", tables)
    if options.n is not None:
        _, chance, *_ = tables[0].rows[0]
        assert isinstance(chance, Value)
        report.notes = [f"With {brief(n)} dice the trick works: {_in_words(chance)}."]
    return report


def _in_words(chance: Value) -> str:
    """Return a chance to five places, but never as 0 or 1 unless it is that."""
    units = math.floor(Real(chance.number) * 10**5 + Fraction(1, 2))
    if 0 < units < 10**5:
        return f"about 0.{units:05}"
    if chance.exact == 1:
        return "always"
    if chance.exact == 0:
        return "never"
    if units == 0:
        return "below 0.00001"
    return "above 0.99999"


def _walks(snake: Snake, options: Options) -> Report:
    if questions.asked(options) or options.n or options.table or options.plot or options.simulate:
        raise DiceError("--row walks one given row, so it takes no N and no other question")
    row = read_row(options.row)
    die, magicians, spectators = dice_of(snake)
    if max(row) > max(99, *die):
        raise DiceError(
            f"{brief(max(row))} is not a face of the die; put a space between all dice or none"
        )
    if len(magicians) > 1:
        raise DiceError("--row needs one place for --magician")
    [first] = magicians
    own = Snake.walk(row, first)
    rows: list[list[Cell]] = [
        [f"magician's walk from {first}", own],
        ["the magician names the die at place", own[-1]],
        ["that die shows", row[own[-1] - 1]],
    ]
    for start in spectators:
        if options.start is None and start > len(row):
            continue
        walk = Snake.walk(row, start)
        shared = set(own).intersection(walk)
        meeting: Cell = f"none; this walk ends at {walk[-1]}"
        if shared:
            meeting = min(shared)
        rows.append([f"spectator's walk from {start}", walk])
        rows.append([f"from {start}, they meet at place", meeting])
    return Report(f"The dice snake on a row of {len(row)} dice", [answers(rows)])
