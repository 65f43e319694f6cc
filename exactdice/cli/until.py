"""`exactdice until`: the ready rules, each as a command of its own."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from exactdice import until
from exactdice.arith.inputs import whole
from exactdice.cli import arguments, prove, questions
from exactdice.cli.arguments import Commands, Options, Parser
from exactdice.cli.formats import show
from exactdice.cli.summaries import game_report
from exactdice.die import Die, Face, read_faces
from exactdice.errors import DiceError
from exactdice.games import Process, ReadyGame
from exactdice.infinite import Walk
from exactdice.simulation import play_branching, play_rule
from exactdice.tables import read_face

Maker: TypeAlias = Callable[[Options, Die], Process]


def register(commands: Commands) -> None:
    """Add the command and its rules."""
    summary = "roll until a pattern, a run, a count, a collection, a total, ruin or extinction"
    parser = commands.add_parser(
        "until",
        help=summary,
        description=f"{summary.capitalize()}. Each rule has its own --help.",
        epilog=arguments.examples("until pattern 66", "until collect --die 2d6", "until total 13"),
    )
    rules = parser.add_subparsers(title="rules", metavar="RULE", required=True)

    def add_rule(name: str, what: str, make: Maker, *lines: str, die: str | None = "6") -> Parser:
        shown = [f"until {name} {line}" for line in lines]
        own = arguments.add_command(rules, name, f"roll until {what}", partial(_run, make), *shown)
        arguments.add_die(own, die)
        own.add_argument("--prove", action="store_true", help="the working that proves the answers")
        questions.add_questions(own)
        return own

    pattern = add_rule(
        "pattern",
        "the last rolls spell a pattern; with several, which comes first",
        _patterns,
        "66",
        "HHT TTT --die H,T",
        "20,20,1 --die 20 --cdf 1000",
    )
    pattern.add_argument(
        "patterns", nargs="+", metavar="PATTERN", help="faces; long ones need commas"
    )

    run = add_rule(
        "run",
        "some face comes up K times in a row",
        lambda options, die: until.run(options.length, die),
        "3",
    )
    run.add_argument("length", metavar="K")

    count = add_rule("count", "a face has come up K times in all", _count, "3", "3 --face 6")
    count.add_argument("times", metavar="K")
    count.add_argument("--face", help="the face to count (default: any)")

    collect = add_rule(
        "collect",
        "every face has come up",
        lambda options, die: until.collect(die, options.times),
        "--die 2d6",
        "--times 2 --quantile 95%",
        "--prove",
    )
    collect.add_argument("--times", default="1", metavar="K", help="each face K times (default: 1)")

    total = add_rule(
        "total",
        "the total reaches a target",
        lambda options, die: until.total(options.target, die),
        "13",
        "4d8+4 --die 1d6+2",
        "5 --die 1:1,-1:2",
    )
    total.add_argument("target", metavar="TARGET", help="a number, or dice that are rolled first")

    ruin = add_rule(
        "ruin",
        "a purse is empty or reaches a goal",
        lambda options, die: until.ruin(options.start, options.goal, die),
        "3 10",
        "10 20 --die 1:18,-1:19",
        "1 inf --die '{2,-1}'",
        die="1,-1",
    )
    ruin.add_argument("start", metavar="START")
    ruin.add_argument("goal", metavar="GOAL", help="a number, or inf for no upper wall")

    extinct = add_rule(
        "extinct",
        "a population has died out; --die gives each member's children",
        lambda options, die: until.extinct(die, options.start),
        "--die '{0,1,2,3}'",
        "--die 0:2,2:1 --start 5",
        die=None,
    )
    extinct.add_argument(
        "--start", default="1", metavar="N", help="the members at first (default: 1)"
    )


def _patterns(options: Options, die: Die) -> Process:
    return until.pattern(*(_pattern(text, die) for text in options.patterns), die=die)


def _pattern(text: str, die: Die) -> str | list[Face]:
    """Read faces that stand apart; else one face if the text is one; else one face a character."""
    face = read_face(text)
    is_spelled = all(read_face(character) in die for character in text)
    if len(text) > 1 and face in die:
        if is_spelled:
            raise DiceError(
                f"the pattern {text} may be one face or several; "
                f"write {text}, with a final comma, or {','.join(text)}"
            )
        return [face]
    if "," in text:
        return read_faces(text)
    if " " in text and not is_spelled:
        return read_faces(",".join(text.split()))
    return text


def _count(options: Options, die: Die) -> Process:
    if options.face is None:
        return until.count(options.times, die)
    return until.count(options.times, die, read_face(options.face))


def _run(make: Maker, options: Options) -> int | None:
    if options.die is None:
        raise DiceError("give the numbers of children with --die, such as --die '{0,1,2,3}'")
    [die] = arguments.read_dice(options, options.die)
    game = make(options, die)
    if options.prove:
        return _prove(game, options)
    if isinstance(game, ReadyGame | Walk):
        play = play_rule(game.rule)
    else:
        play = play_branching(die, whole(options.start, "--start"))
    show(game_report(game, play, options, is_summary=True), options)
    return None


def _prove(game: Process, options: Options) -> int:
    if questions.is_any_asked(options) or options.plot:
        raise DiceError("--prove prints one text, and takes no other question")
    if not isinstance(game, ReadyGame):
        raise DiceError(f"--prove needs finitely many states, and {game.name} has no such bound")
    return prove.show_solution(game, game.name, options)
