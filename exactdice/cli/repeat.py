"""exactdice repeat"""

import re

from exactdice.arith.inputs import probability, rational, whole
from exactdice.arith.progress import progress
from exactdice.arith.text import brief
from exactdice.cli import arguments, questions
from exactdice.cli.arguments import Commands, Options
from exactdice.cli.formats import show
from exactdice.cli.questions import Question
from exactdice.cli.report import Cell, Report, Table, answers
from exactdice.die import Die
from exactdice.errors import DiceError
from exactdice.repeats import FirstRepeat, added, fewest_sides
from exactdice.simulation import Simulation, play_repeat
from exactdice.waiting import WaitingTime

_FOUR_OR_MORE = Question("sf", 3)  # the puzzle's own question


def register(commands: Commands) -> None:
    """Add the command."""
    parser = arguments.add_command(
        commands,
        "repeat",
        "rolls until a face repeats: the birthday problem",
        _run,
        "repeat 2..20 --added",
        "repeat 365 --times 3 --quantile 1/2",
        "repeat 2^128",
        "repeat --added --fewest-sides --mean-over 4",
        "repeat --added --fewest-sides --sf 3 --chance-over 1/2",
    )
    parser.add_argument("sides", nargs="?", metavar="SIDES", help="a number, or a range A..B")
    arguments.add_die(parser, None)
    parser.add_argument("--times", default="2", metavar="K", help="wait for a face to come K times")
    parser.add_argument("--added", action="store_true", help="do not count the first roll")
    search = parser.add_argument_group("finding a die")
    search.add_argument("--fewest-sides", action="store_true", help="the least die that qualifies")
    search.add_argument("--mean-over", metavar="X", help="its mean must be above X")
    search.add_argument("--chance-over", metavar="P", help="its --sf N must be above P")
    questions.add_questions(parser)


def _run(options: Options) -> None:
    if sum([options.sides is not None, options.die is not None, options.fewest_sides]) > 1:
        raise DiceError("give only one of SIDES, --die and --fewest-sides")
    if not options.fewest_sides and (options.mean_over or options.chance_over):
        raise DiceError("--mean-over and --chance-over go with --fewest-sides")
    puzzle = _Puzzle(options)
    if options.fewest_sides:
        report = puzzle.fewest()
    elif options.sides is not None and ".." in options.sides:
        report = puzzle.several(arguments.read_range(options.sides, "the number of sides", 1))
    else:
        die = next(text for text in (options.sides, options.die, "6") if text is not None)
        if options.sides is not None and re.fullmatch(r"[1-9][0-9]{0,2}(,[0-9]{3})+", die):
            raise DiceError(
                f"{die} may be a number of sides or a list of faces; write {die.replace(',', '')} "
                f"for the one, or --die '[{die.replace(',', ', ')}]' for the other"
            )
        report = puzzle.one(*arguments.read_dice(options, die))
    show(report, options)


class _Puzzle:
    def __init__(self, options: Options) -> None:
        self.options, self.asked = options, questions.asked(options)
        self.times = whole(options.times, "--times", 1)
        self.noun = "added rolls" if options.added else "rolls"
        count = "twice" if self.times == 2 else f"{brief(self.times)} times"
        self.title = f"{self.noun.capitalize()} until some face has come up {count}"

    def counted(self, repeat: FirstRepeat) -> WaitingTime:
        return added(repeat) if self.options.added else repeat

    def prepared(self, die: Die) -> tuple[WaitingTime, Simulation | None]:
        wait = self.counted(FirstRepeat(die, times=self.times))
        play = play_repeat(die, self.times, self.options.added)
        return wait, questions.simulation(wait, play, self.asked, self.options)

    def one(self, die: Die) -> Report:
        wait, plays = self.prepared(die)
        if not self.asked and self.options.table is None:
            self.asked = questions.summary(wait) + [_FOUR_OR_MORE] * self.options.added
        tables = questions.tables(wait, self.noun, self.asked, self.options, plays)
        return Report(f"{self.title}, on {brief(die)}", tables)

    def several(self, sizes: range) -> Report:
        options = self.options
        if options.table or options.plot:
            raise DiceError("--table and --plot need one die, not a range of them")
        usual = [Question("mean"), _FOUR_OR_MORE if options.added else Question("median")]
        self.asked = list(dict.fromkeys(self.asked or usual))
        columns, rows = ["sides"], []
        for label in (question.label(self.noun) for question in self.asked):
            extra = [f"{label} simulated", f"{label} standard error"]
            columns += [label, *extra * (options.simulate is not None)]
        for sides in progress(sizes[::-1], "dice", len(sizes)):  # the largest may be refused
            wait, plays = self.prepared(Die(sides))
            values = [question.value(wait, full=options.full) for question in self.asked]
            questions.check_size(values, len(sizes))
            row: list[Cell] = [sides]
            for question, value in zip(self.asked, values, strict=True):
                guess = question.estimate(plays) if plays else None
                row += [value, *questions.beside(plays, guess)]
            rows.append(row)
        return Report(self.title, [Table("table", columns, rows[::-1])])

    def fewest(self) -> Report:
        options = self.options
        chances = [question for question in self.asked if question.name == "sf"]
        if options.mean_over is not None and options.chance_over is None:
            question, bound = Question("mean"), rational(options.mean_over, "--mean-over")
        elif options.chance_over is not None and options.mean_over is None and len(chances) == 1:
            question, bound = chances[0], probability(options.chance_over)
            if bound == 1:
                raise DiceError("no chance is above 1; give --chance-over a smaller one")
        else:
            raise DiceError("--fewest-sides needs --mean-over X, or else --sf N --chance-over P")
        sides = fewest_sides(
            lambda repeat: question.put_to(self.counted(repeat).certified) > bound, times=self.times
        )
        self.asked = list(dict.fromkeys([question, *self.asked]))
        listed, *others = self.one(Die(sides)).tables
        first: list[Cell] = ["fewest sides", sides, *[None] * (len(listed.columns) - 2)]
        title = f"{self.title}: the least die with {question.label(self.noun)} > {brief(bound)}"
        return Report(title, [answers([first, *listed.rows], *listed.columns[2:]), *others])
