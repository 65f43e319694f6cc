"""exactdice until"""

from collections.abc import Callable
from functools import partial
from typing import Any

from exactdice import until
from exactdice.arith.inputs import whole
from exactdice.cli import arguments, questions
from exactdice.cli.arguments import Commands, Options, Parser
from exactdice.cli.formats import show
from exactdice.cli.summaries import game_report
from exactdice.die import Die, Face, read_faces
from exactdice.errors import DiceError
from exactdice.games import ReadyGame
from exactdice.infinite import Walk
from exactdice.simulation import play_branching, play_rule
from exactdice.tables import read_face

Maker = Callable[[Options, Die], Any]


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

    def rule(name: str, what: str, make: Maker, *lines: str) -> Parser:
        shown = (f"until {name} {line}" for line in lines)
        own = arguments.add_command(rules, name, f"roll until {what}", partial(_run, make), *shown)
        arguments.add_die(own, {"ruin": "1,-1", "extinct": None}.get(name, "6"))
        questions.add_questions(own)
        return own

    rule(
        "pattern",
        "the last rolls spell a pattern; with several, which comes first",
        lambda o, die: until.pattern(*(_pattern(text, die) for text in o.patterns), die=die),
        "66",
        "HHT TTT --die H,T",
        "20,20,1 --die 20 --cdf 1000",
    ).add_argument("patterns", nargs="+", metavar="PATTERN", help="faces; long ones need commas")
    rule(
        "run", "some face comes up K times in a row", lambda o, die: until.run(o.length, die), "3"
    ).add_argument("length", metavar="K")
    count = rule("count", "a face has come up K times in all", _count, "3", "3 --face 6")
    count.add_argument("times", metavar="K")
    count.add_argument("--face", help="the face to count (default: any)")
    rule(
        "collect",
        "every face has come up",
        lambda o, die: until.collect(die, o.times),
        "--die 2d6",
        "--times 2 --quantile 95%",
    ).add_argument("--times", default="1", metavar="K", help="each face K times (default: 1)")
    rule(
        "total",
        "the total reaches a target",
        lambda o, die: until.total(o.target, die),
        "13",
        "5 --die 1:1,-1:2",
    ).add_argument("target", metavar="TARGET")
    ruin = rule(
        "ruin",
        "a purse is empty or reaches a goal",
        lambda o, die: until.ruin(o.start, o.goal, die),
        "3 10",
        "10 20 --die 1:18,-1:19",
        "1 inf --die '{2,-1}'",
    )
    ruin.add_argument("start", metavar="START")
    ruin.add_argument("goal", metavar="GOAL", help="a number, or inf for no upper wall")
    rule(
        "extinct",
        "a population has died out; --die gives each member's children",
        lambda o, die: until.extinct(die, o.start),
        "--die '{0,1,2,3}'",
        "--die 0:2,2:1 --start 5",
    ).add_argument("--start", default="1", metavar="N", help="the members at first (default: 1)")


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
    if "," in text or (" " in text and not is_spelled):
        return read_faces(text if "," in text else ",".join(text.split()))
    return text


def _count(options: Options, die: Die) -> Any:
    face = None if options.face is None else read_face(options.face)
    return until.count(options.times, die, face)


def _run(make: Maker, options: Options) -> None:
    if options.die is None:
        raise DiceError("give the numbers of children with --die, such as --die '{0,1,2,3}'")
    [die] = arguments.read_dice(options, options.die)
    game = make(options, die)
    if isinstance(game, ReadyGame | Walk):
        play = play_rule(game.rule)
    else:
        play = play_branching(die, whole(options.start, "--start"))
    show(game_report(game, play, options, is_summary=True), options)
