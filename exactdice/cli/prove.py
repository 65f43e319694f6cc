"""exactdice prove"""

import difflib
import json
from collections import Counter
from typing import TYPE_CHECKING, Any

from exactdice.arith.progress import progress
from exactdice.arith.text import brief
from exactdice.cli import arguments
from exactdice.cli.arguments import Commands, Options
from exactdice.cli.formats import show
from exactdice.cli.report import Report, Table
from exactdice.display import escaped
from exactdice.errors import DiceError

if TYPE_CHECKING:
    from exactdice.proofs import Verdict


def register(commands: Commands) -> None:
    """Add the command."""
    parser = arguments.add_command(
        commands,
        "prove",
        "check the library's identities symbolically",
        _run,
        "prove",
        "prove rejection-fraction",
        "prove snake-mean --format latex",
    )
    parser.add_argument("name", nargs="?", metavar="NAME", help="show the steps of this claim")


def _run(options: Options) -> int:
    from exactdice.proofs import claims  # it brings in sympy, which the other commands avoid

    known = claims()
    if options.name is not None and options.name not in known:
        near = difflib.get_close_matches(options.name[:60], known, 3, 0.4)
        hint = f"did you mean {' or '.join(near)}?" if near else "exactdice prove lists them"
        raise DiceError(f"no claim is named {brief(options.name)}; {hint}")
    names = list(known) if options.name is None else [options.name]
    verdicts = {name: known[name]() for name in progress(names, "proving", len(names))}
    return _show(verdicts, options, with_steps=options.name is not None)


def show_solution(game: Any, options: Options) -> int:
    """Print the proof of a game's answers, and return the exit status."""
    from exactdice.proofs import solution

    return _show({repr(game)[1:-1]: solution(game)}, options, with_steps=True)


def _show(verdicts: dict[str, "Verdict"], options: Options, *, with_steps: bool) -> int:
    own = None
    if options.format == "json":
        own = json.dumps([_record(*pair) for pair in verdicts.items()], indent=2)
    elif options.format == "latex":
        own = "\n\n".join(
            rf"\paragraph{{{escaped(name)}.}} {x.latex()}" for name, x in verdicts.items()
        )
    elif options.format == "text" and with_steps:
        own = "\n\n".join(f"{name}: {verdict}" for name, verdict in verdicts.items())
    rows = [[name, verdict.status, verdict.statement] for name, verdict in verdicts.items()]
    tally = Counter(verdict.status for verdict in verdicts.values())
    note = ", ".join(f"{count} {status}" for status, count in tally.items())
    show(Report("", [Table("claims", ["name", "status", "statement"], rows)], [note]), options, own)
    return 0 if all(verdicts.values()) else 1


def _record(name: str, verdict: "Verdict") -> dict[str, object]:
    return {
        "name": name,
        "statement": verdict.statement,
        "status": verdict.status,
        "assumptions": verdict.assumptions,
        "steps": list(map(str, verdict.steps)),
        "theorems": list(verdict.theorems),
    }
