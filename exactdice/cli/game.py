"""`exactdice game`: the answers about a user's own game, from a Python file or a saved matrix."""

import os
from typing import NamedTuple

from exactdice.arith.inputs import whole
from exactdice.arith.text import brief
from exactdice.cli import arguments, markdown, prove, questions
from exactdice.cli.arguments import Commands, Options
from exactdice.cli.best_play import policy_tables, with_value
from exactdice.cli.formats import is_for_people, show
from exactdice.cli.plots import save_plot
from exactdice.cli.questions import within_limit
from exactdice.cli.report import AnyChances, Report, Table, answers
from exactdice.cli.scripts import as_users_code, game_in, script_named
from exactdice.cli.summaries import game_report
from exactdice.errors import DiceError
from exactdice.games import (
    BestPlay,
    EndlessGame,
    Game,
    Process,
    ReadyGame,
    matrices,
    state_space_of,
)
from exactdice.games.game import game_on
from exactdice.simulation import play_states
from exactdice.tables import read_face


class _StateChances(NamedTuple):
    """A distribution over the states. `name` is its key in JSON."""

    name: str
    heading: str
    chances: AnyChances
    is_past_limit: bool


def register(commands: Commands) -> None:
    """Add the command."""
    parser = arguments.add_command(
        commands,
        "game",
        "your own game, from a Python file or a saved matrix",
        _run,
        "game craps.py",
        "game weather.csv --long-run",
        "game craps.py --all-starts",
        "game pig.py --policy",
        "game games.py:tennis --prove",
    )
    parser.add_argument(
        "file",
        metavar="FILE",
        help="a matrix; or FILE.py, which is run for its variable game; FILE.py:name picks another",
    )
    parser.add_argument("--start", metavar="STATE", help="start from this state")
    parser.add_argument(
        "--all-starts", action="store_true", help="the mean and the outcomes from each state"
    )
    parser.add_argument("--after", metavar="N", help="where the play is after N rolls")
    parser.add_argument("--long-run", action="store_true", help="the long-run share of each state")
    parser.add_argument(
        "--policy", action="store_true", help="the best options; with --full, a row for each choice"
    )
    parser.add_argument(
        "--diagram", nargs="?", const="mermaid", choices=["mermaid", "dot"], help="draw it as text"
    )
    parser.add_argument("--prove", action="store_true", help="the working that proves the answers")
    matrix = parser.add_argument_group("a saved matrix")
    matrix.add_argument("--counts", action="store_true", help="divide each row by its sum")
    arguments.add_worksheet(matrix)
    questions.add_questions(parser)


def _run(options: Options) -> int | None:
    script = script_named(options.file)
    if script is None:
        return _answer(_saved_game(options), options)
    if options.counts or options.worksheet is not None:
        raise DiceError("--counts and --worksheet are for a saved matrix, and not a Python file")
    with as_users_code(script.path):  # a question may call the user's functions too
        game = game_in(script.path, script.variable, may_print=options.format == "text")
        return _answer(game, options)


def _saved_game(options: Options) -> Game:
    start = None
    if options.start is not None:
        start = read_face(options.start)  # so that there is no doubt about the first state
    is_start_used = (
        not options.all_starts
        or questions.is_any_asked(options)
        or _asks_for_distributions(options)
        or options.plot is not None
    )
    space = matrices.from_file(
        options.file, start, options.counts, options.worksheet, is_start_used=is_start_used
    )
    return game_on(space, matrices.name_of_file(options.file))


def _does_not_apply(flag: str, game: Process | BestPlay) -> DiceError:
    return DiceError(f"{flag} does not apply to {brief(game)}")


def _name(game: Process | BestPlay) -> str:
    if isinstance(game, BestPlay):
        return repr(game)[1:-1]
    return game.name


def _asks_for_distributions(options: Options) -> bool:
    return options.after is not None or options.long_run


def _asks_about_states(options: Options) -> bool:
    return _asks_for_distributions(options) or options.all_starts


def _answer(game: Process | BestPlay, options: Options) -> int | None:
    if options.start is not None:
        if not isinstance(game, Game):
            raise _does_not_apply("--start", game)
        game = game.start_at(read_face(options.start))
    if options.title is None and is_for_people(options) and "<lambda>" in _name(game):
        options.title = os.path.basename(options.file)  # the step has no name of its own
    if options.prove or options.diagram:
        return _show_one_text(game, options)
    if isinstance(game, BestPlay):
        show(_best_play_report(game, options), options)
    elif options.policy:
        raise DiceError(f"--policy needs a BestPlay, and this is {brief(game)}")
    else:
        is_summary = not _asks_about_states(options)
        show(_process_report(game, game.name, options, is_summary=is_summary), options)
    return None


def _show_one_text(game: Process | BestPlay, options: Options) -> int | None:
    """Print the proof or the diagram."""
    others = [questions.is_any_asked(options), _asks_about_states(options), options.policy]
    if any(others) or options.plot or (options.prove and options.diagram):
        raise DiceError("--prove and --diagram each print one text, and take no other question")
    name = _name(game)
    if options.prove:
        return prove.show_solution(game, name, options)
    if isinstance(game, BestPlay):
        game = game.game
    if not isinstance(game, Game):
        raise _does_not_apply("--diagram", game)
    text = game.diagram(options.diagram)
    report = Report(name, [answers([["diagram", text]])])
    if options.format == "text":
        show(report, options, text)
    elif options.format == "markdown":
        show(report, options, markdown.fenced(text, options.diagram))
    else:
        show(report, options)
    return None


def _best_play_report(play: BestPlay, options: Options) -> Report:
    """Give the value, any policy, and any answers about the game under that policy."""
    found = within_limit(lambda: play.value, lambda: play.certified.value, full=options.full)
    own_tables: list[Table] = []
    legend: list[str] = []
    if options.policy:
        own_tables, legend = policy_tables(play.policy, options)
    report = Report(_name(play), [])
    if questions.is_any_asked(options) or _asks_about_states(options) or options.plot:
        report = _process_report(play.game, _name(play), options, is_summary=False)

    # The value goes first among the answers, and the policy before the tables of states.
    names = ("after", "long_run", "all_starts")
    of_states = [table for table in report.tables if table.name in names]
    of_duration = [table for table in report.tables if table not in of_states]
    listed, *others = of_duration or [answers([])]
    report.tables = [with_value(listed, *found), *others, *own_tables, *of_states]
    report.readings += legend
    if play._settings.is_average:
        report.notes.append("The value is the best mean gain for each roll, in the long run.")
    elif play._settings.discount != 1:
        report.notes.append(f"The value has the discount {brief(play._settings.discount)}.")
    return report


def _process_report(game: Process, title: str, options: Options, *, is_summary: bool) -> Report:
    """Answer the questions about the duration and about the states."""
    has_duration = questions.is_any_asked(options)
    distributions = []
    if options.after is not None:
        distributions.append(_after(game, options))
    if options.long_run or (is_summary and not has_duration and _never_ends(game)):
        distributions.append(_long_run(game, options))
    if distributions:
        last = distributions[-1]
        save_plot([last.chances], options, [f"The {last.heading}"], "state")
        options.plot = None

    report = Report(title, [])
    is_only_a_table = options.all_starts and options.plot is None
    if has_duration or not (distributions or is_only_a_table):
        play = None
        if isinstance(game, Game) and options.simulate:
            play = play_states(state_space_of(game))
        report = game_report(game, play, options, is_summary=is_summary)
    for name, heading, chances, is_past_limit in distributions:
        if not is_for_people(options):
            heading = "state"
        table = questions.chance_table(name, heading, chances, is_past_limit=is_past_limit)
        report.tables.append(table)
    if options.all_starts:
        report.tables.append(_all_starts(game, options))
    return report


def _all_starts(game: Process, options: Options) -> Table:
    from exactdice.cli.all_starts import all_starts_table

    if not isinstance(game, Game):
        raise _does_not_apply("--all-starts", game)
    return all_starts_table(game, options)


def _never_ends(game: Process) -> bool:
    if isinstance(game, ReadyGame) and game.formulas is not None:
        return False  # such rules end, and their states may be too many to look for
    return isinstance(game, Game) and not state_space_of(game).chain.ends


def _after(game: Process, options: Options) -> _StateChances:
    n = whole(options.after, "--after")
    heading = f"state after {options.after}"
    if isinstance(game, EndlessGame):
        return _StateChances("after", heading, game.after(n), is_past_limit=False)
    if not isinstance(game, Game):
        raise _does_not_apply("--after", game)
    found = within_limit(lambda: game.after(n), lambda: game.certified.after(n), full=options.full)
    return _StateChances("after", heading, *found)


def _long_run(game: Process, options: Options) -> _StateChances:
    if not isinstance(game, Game):
        raise _does_not_apply("--long-run", game)
    found = within_limit(lambda: game.long_run, lambda: game.certified.long_run, full=options.full)
    return _StateChances("long_run", "state in the long run", *found)
