"""exactdice until"""

from collections.abc import Callable
from functools import partial
from typing import Any

from exactdice.cli import arguments, questions
from exactdice.cli.arguments import Commands, Options, Parser
from exactdice.cli.formats import show
from exactdice.cli.report import Report, Value, plain
from exactdice.die import Die
from exactdice.die.cells import read_face
from exactdice.die.chances import sides
from exactdice.die.weights import Face
from exactdice.errors import DiceError
from exactdice.games import until
from exactdice.simulation import play_rule

Maker = Callable[[Options, Die], Any]

_LISTED = 100  # more outcomes than this are left out of a summary


def register(commands: Commands) -> None:
    """Add the command and its rules."""
    summary = "roll until a pattern, a run, a count, a collection, a total or ruin"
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
        arguments.add_die(own, "1,-1" if name == "ruin" else "6")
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
        "total", "the total reaches a target", lambda o, die: until.total(o.target, die), "13"
    ).add_argument("target", metavar="TARGET")
    ruin = rule(
        "ruin",
        "a purse is empty or reaches a goal",
        lambda o, die: until.ruin(o.start, o.goal, die),
        "3 10",
        "10 20 --die 1:18,-1:19",
    )
    ruin.add_argument("start", metavar="START")
    ruin.add_argument("goal", metavar="GOAL")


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
        return arguments.read_faces(text if "," in text else ",".join(text.split()))
    return text


def _count(options: Options, die: Die) -> Any:
    face = None if options.face is None else read_face(options.face)
    return until.count(options.times, die, face)


def _run(make: Maker, options: Options) -> None:
    game = make(options, arguments.read_die(options.die))
    wait, asked = game.duration, questions.asked(options)
    is_summary = not asked and options.table is None
    asked = questions.summary(wait) if is_summary else asked
    plays = questions.simulation(wait, play_rule(game.rule), asked, options)
    more: list[questions.Answer] = []
    if is_summary and 1 < sides(game.outcomes) <= _LISTED:
        more = [
            (f"P(outcome {_name(outcome)})", Value(p), plays.outcome(outcome) if plays else None)
            for outcome, p in game.outcomes.items()
        ]
    tables = questions.tables(wait, "rolls", asked, options, plays, more)
    show(Report(f"{repr(game)[1:-1]}: the number of rolls", tables), options)


def _name(outcome: Any) -> str:
    return ",".join(map(plain, outcome)) if isinstance(outcome, tuple) else plain(outcome)
