"""exactdice game"""

import os
import re
import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

from exactdice import limits
from exactdice.arith.inputs import whole
from exactdice.arith.text import brief
from exactdice.cli import arguments, prove, questions
from exactdice.cli.arguments import Commands, Options
from exactdice.cli.formats import show
from exactdice.cli.questions import Question
from exactdice.cli.report import Cell, Report, Table, answers, name_of
from exactdice.cli.summaries import game_report
from exactdice.errors import DiceError, LimitError, UndecidedError
from exactdice.games import BestPlay, Game, ReadyGame, state_space_of
from exactdice.simulation import play_board
from exactdice.tables import read_face


def register(commands: Commands) -> None:
    """Add the command."""
    parser = arguments.add_command(
        commands,
        "game",
        "your own game, from a Python file or a saved matrix",
        _run,
        "game craps.py",
        "game weather.csv --long-run",
        "game pig.py --policy",
        "game games.py:tennis --prove",
    )
    parser.add_argument(
        "file",
        metavar="FILE",
        help="a matrix; or FILE.py, which is run for its variable game; FILE.py:name picks another",
    )
    parser.add_argument("--start", metavar="STATE", help="start from this state")
    parser.add_argument("--after", metavar="N", help="where the play is after N rolls")
    parser.add_argument("--long-run", action="store_true", help="the long-run share of each state")
    parser.add_argument("--policy", action="store_true", help="the best option at each choice")
    parser.add_argument(
        "--diagram", nargs="?", const="mermaid", choices=["mermaid", "dot"], help="draw it as text"
    )
    parser.add_argument("--prove", action="store_true", help="the working that proves the answers")
    questions.add_questions(parser)


def _run(options: Options) -> int | None:
    if not (script := re.fullmatch(r"(?is)(.*\.py)(?::(\w+))?", options.file)):
        start = None
        if options.start is not None:
            start = read_face(options.start)  # so that there is no doubt about the first state
        return _answer(Game.read(options.file, start=start), options)
    with _as_users_code(script[1]):
        # What the file prints must not spoil output that a program reads.
        with redirect_stdout(sys.stdout if options.format == "text" else sys.stderr):
            names = runpy.run_path(script[1], run_name="__game__")
        name = script[2] or "game"
        if not _is_game(names.get(name)):
            others = [key for key, value in names.items() if _is_game(value)]
            hint = (
                f"pick one as {script[1]}:{others[0]}" if others else f"write {name} = Game(step)"
            )
            raise DiceError(f"{script[1]} has no game in the variable {name}; {hint}")
        return _answer(names[name], options)


def _is_game(value: object) -> bool:
    return isinstance(value, BestPlay) or all(
        hasattr(type(value), x) for x in ("outcomes", "duration")
    )


@contextmanager
def _as_users_code(path: str) -> Iterator[None]:
    """Let the file import its neighbours, and turn an exception into one line with its place."""
    if not os.path.isfile(path):
        raise DiceError(f"cannot read {path}: there is no such file")
    sys.path.insert(0, folder := os.path.dirname(os.path.abspath(path)))
    try:
        yield
    except (LimitError, UndecidedError, MemoryError, BrokenPipeError):
        raise
    except (Exception, SystemExit) as error:
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == path]
        if not lines and not isinstance(error, SyntaxError):
            raise
        kind = "" if isinstance(error, DiceError) else f"{type(error).__name__}: "
        cause = "; ".join([f"{kind}{error}", *getattr(error, "__notes__", ())])
        raise DiceError(f"{path}: {f'line {lines[-1]}: ' if lines else ''}{cause}") from None
    finally:
        sys.path.remove(folder)


def _member(game: Any, name: str, flag: str) -> Any:
    """Return the game, if it can answer the flag."""
    if not hasattr(type(game), name):
        raise DiceError(f"{flag} does not apply to {brief(game)}")
    return game


def _answer(game: Any, options: Options) -> int | None:
    if options.start is not None:
        game = _member(game, "start_at", "--start").start_at(read_face(options.start))
    has_own = options.after is not None or options.long_run or options.policy
    has_shared = questions.asked(options) or options.table or options.simulate
    if options.prove or options.diagram:
        if has_own or has_shared or options.plot or (options.prove and options.diagram):
            raise DiceError("--prove and --diagram each print one text, and take no other question")
        if options.prove:
            return prove.show_solution(game, options)
        text = _member(getattr(game, "game", game), "diagram", "--diagram").diagram(options.diagram)
        report = Report(repr(game)[1:-1], [answers([["diagram", text]])])
        show(report, options, text if options.format == "text" else None)
        return None
    report = Report(repr(game)[1:-1], [])
    if isinstance(game, BestPlay):
        report.tables = _best_play(game, options)
        has_own = True
        if not (has_shared or options.plot or options.after is not None or options.long_run):
            show(report, options)
            return None
        game = game.game
    elif options.policy:
        raise DiceError(f"--policy needs a BestPlay, and this is {brief(game)}")
    never_ends = (
        isinstance(game, Game)
        and not has_own
        and not has_shared
        and not (isinstance(game, ReadyGame) and game.formulas)
        and not state_space_of(game).chain.ends
    )
    dice = []
    if options.after is not None:
        asked = Question("after", whole(options.after, "--after"))
        dice.append(("after", asked.value(_member(game, "after", "--after"), full=options.full)))
    if options.long_run or never_ends:
        found = Question("long_run").value(
            _member(game, "long_run", "--long-run"), full=options.full
        )
        dice.append(("long_run", found))
    if dice and options.plot is not None:
        questions.save_plot(dice[-1][1].number, options.plot)
        options.plot = None
    if has_shared or not dice:
        play = (
            play_board(state_space_of(game))
            if isinstance(game, Game) and options.simulate
            else None
        )
        own = game_report(game, play, options, is_summary=not has_own)
        if report.tables:  # the value goes first among the answers
            padding = [None] * (len(own.tables[0].columns) - 2)
            rows = [[*report.tables.pop(0).rows[0], *padding], *own.tables[0].rows]
            own.tables[0] = own.tables[0]._replace(rows=rows)
        report = Report(own.title, own.tables + report.tables, own.notes)
    for name, found in dice:
        heading = "state in the long run" if name == "long_run" else f"state after {options.after}"
        report.tables.append(
            questions.chance_table(name, heading if options.format == "text" else "state", found)
        )
    show(report, options)
    return None


def _best_play(game: BestPlay, options: Options) -> list[Table]:
    tables = [answers([["value", Question("value").value(game, full=options.full)]])]
    if options.policy:
        limits.FACES.check(len(game.policy), "the table of the policy")
        rows: list[list[Cell]] = [
            [name_of(at), name_of(label)] for at, label in game.policy.items()
        ]
        tables.append(Table("policy", ["choice", "take"], rows))
    return tables
