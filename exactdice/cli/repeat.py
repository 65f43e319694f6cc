"""`exactdice repeat`: the birthday problem for one die, a range of dice, or the least die."""

import re

from gmpy2 import mpq

from exactdice.arith.inputs import probability, rational, whole
from exactdice.arith.progress import progress
from exactdice.arith.text import brief
from exactdice.cli import arguments, questions
from exactdice.cli.arguments import Commands, Options
from exactdice.cli.formats import show
from exactdice.cli.questions import Question
from exactdice.cli.report import Cell, Report, Table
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
    ways = [options.sides is not None, options.die is not None, options.fewest_sides]
    if ways.count(True) > 1:
        raise DiceError("give only one of SIDES, --die and --fewest-sides")
    if not options.fewest_sides and (options.mean_over or options.chance_over):
        raise DiceError("--mean-over and --chance-over go with --fewest-sides")
    puzzle = _Puzzle(options)
    if options.fewest_sides:
        report = puzzle.fewest()
    elif options.sides is not None and ".." in options.sides:
        report = puzzle.several(arguments.read_range(options.sides, "the number of sides", 1))
    else:
        [die] = arguments.read_dice(options, _die_text(options))
        report = puzzle.one(die)
    show(report, options)


def _die_text(options: Options) -> str:
    sides: str | None = options.sides
    if sides is None:
        if options.die is None:
            return "6"
        return str(options.die)
    if re.fullmatch(r"[1-9][0-9]{0,2}(,[0-9]{3})+", sides):
        raise DiceError(
            f"{sides} may be a number of sides or a list of faces; write {sides.replace(',', '')} "
            f"for the one, or --die '[{sides.replace(',', ', ')}]' for the other"
        )
    return sides


class _Puzzle:
    """What the flags ask, whatever the die."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._asked = questions.asked(options)
        self._times = whole(options.times, "--times", 1)
        self._noun = "rolls"
        if options.added:
            self._noun = "added rolls"
        how_often = f"{brief(self._times)} times"
        if self._times == 2:
            how_often = "twice"
        self._title = f"{self._noun.capitalize()} until some face has come up {how_often}"

    def _counted(self, repeat: FirstRepeat) -> WaitingTime:
        if self._options.added:
            return added(repeat)
        return repeat

    def _prepared(self, die: Die, asked: list[Question]) -> tuple[WaitingTime, Simulation | None]:
        wait = self._counted(FirstRepeat(die, times=self._times))
        play = play_repeat(die, self._times, counts_first=not self._options.added)
        return wait, questions.simulation(wait, play, asked, self._options)

    def one(self, die: Die, *first: Question) -> Report:
        """Answer for one die. These questions come before those of the flags."""
        asked = self._asked
        if first:
            asked = list(dict.fromkeys([*first, *asked]))
        wait, plays = self._prepared(die, asked)
        if not asked and self._options.table is None:
            asked = questions.summary(wait)
            if self._options.added:
                asked.append(_FOUR_OR_MORE)
        tables = questions.tables(wait, self._noun, asked, self._options, plays)
        return Report(f"{self._title}, on {brief(die)}", tables)

    def several(self, sizes: range) -> Report:
        """Answer for fair dice with these numbers of sides, in one table."""
        options = self._options
        if options.table or options.plot:
            raise DiceError("--table and --plot need one die, not a range of them")
        if self._asked:
            asked = list(dict.fromkeys(self._asked))
        elif options.added:
            asked = [Question("mean"), _FOUR_OR_MORE]
        else:
            asked = [Question("mean"), Question("median")]
        columns = ["sides"]
        for question in asked:
            label = question.label(self._noun)
            columns.append(label)
            if options.simulate is not None:
                columns += [f"{label} simulated", f"{label} standard error"]
        rows = []
        for sides in progress(sizes[::-1], "dice", len(sizes)):  # the largest may be refused
            wait, plays = self._prepared(Die(sides), asked)
            values = [question.value(wait, full=options.full) for question in asked]
            questions.check_size(values, len(sizes))
            row: list[Cell] = [sides]
            for question, value in zip(asked, values, strict=True):
                row.append(value)
                if plays is not None:
                    row += questions.simulated_cells(question.estimate(plays), value, options)
            rows.append(row)
        return Report(self._title, [Table("table", columns, rows[::-1])])

    def fewest(self) -> Report:
        """Answer for the least fair die whose mean or chance is above the bound."""
        question, bound = self._threshold()

        def qualifies(repeat: FirstRepeat) -> bool:
            return bool(question.put_to(self._counted(repeat).certified) > bound)

        sides = fewest_sides(qualifies, times=self._times)
        listed, *others = self.one(Die(sides), question).tables
        title = f"{self._title}: the least die with {question.label(self._noun)} > {brief(bound)}"
        return Report(title, [listed.with_first_answer("fewest sides", sides), *others])

    def _threshold(self) -> tuple[Question, mpq]:
        options = self._options
        if options.mean_over is not None and options.chance_over is None:
            return Question("mean"), rational(options.mean_over, "--mean-over")
        tails = [question for question in self._asked if question.name == "sf"]
        if options.chance_over is not None and options.mean_over is None and len(tails) == 1:
            bound = probability(options.chance_over)
            if bound == 1:
                raise DiceError("no chance is above 1; give --chance-over a smaller one")
            return tails[0], bound
        raise DiceError("--fewest-sides needs --mean-over X, or else --sf N --chance-over P")
