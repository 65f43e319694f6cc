"""`exactdice prove`: the verdicts on the library's claims, and on a game's answers."""

import difflib
import json
from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, cast

from exactdice.arith.progress import progress
from exactdice.arith.text import brief
from exactdice.cli import arguments
from exactdice.cli.arguments import Commands, Options
from exactdice.cli.formats import show
from exactdice.cli.report import Report, Table
from exactdice.display import escaped, markdown_text
from exactdice.errors import DiceError
from exactdice.games import BestPlay, Game, Process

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
    if options.name is None:
        names = list(known)
    elif options.name in known:
        names = [options.name]
    else:
        near = difflib.get_close_matches(options.name[:60], known, n=3, cutoff=0.4)
        hint = "exactdice prove lists them"
        if near:
            hint = f"did you mean {' or '.join(near)}?"
        raise DiceError(f"no claim is named {brief(options.name)}; {hint}")
    verdicts = {name: known[name]() for name in progress(names, "proving", len(names))}
    return show_verdicts(verdicts, options, with_steps=options.name is not None)


def show_solution(game: Process | BestPlay, name: str, options: Options) -> int:
    """Print the proof of a game's answers, and return the exit status."""
    from exactdice.proofs import solution

    verdict = solution(cast(Game, game))  # it refuses any other process, and says why
    return show_verdicts({name: verdict}, options, with_steps=True)


def show_verdicts(
    verdicts: dict[str, "Verdict"],
    options: Options,
    *,
    with_steps: bool,
    more: Mapping[str, object] | None = None,
) -> int:
    """Print verdicts, and return the exit status. `more` goes into each record of JSON."""
    if options.title is not None and with_steps:
        [verdict] = verdicts.values()
        verdicts = {options.title: verdict}
    own = None
    if options.format == "json":
        records = [{**_record(*named), **(more or {})} for named in verdicts.items()]
        own = json.dumps(records, indent=2)
    elif options.format == "latex":
        paragraphs = []
        for name, verdict in verdicts.items():
            paragraphs.append(rf"\paragraph{{{escaped(name)}.}} {verdict.latex()}")
        own = "\n\n".join(paragraphs)
    elif options.format == "markdown" and with_steps:
        sections = []
        for name, verdict in verdicts.items():
            sections.append(f"### {markdown_text(name)}\n\n{verdict._repr_markdown_()}")
        own = "\n\n".join(sections)
    elif options.format == "text" and with_steps:
        own = "\n\n".join(f"{name}: {verdict}" for name, verdict in verdicts.items())
    rows = [[name, verdict.status, verdict.statement] for name, verdict in verdicts.items()]
    tally = Counter(verdict.status for verdict in verdicts.values())
    note = ", ".join(f"{count} {status}" for status, count in tally.items())
    show(Report("", [Table("claims", ["name", "status", "statement"], rows)], [note]), options, own)
    if all(verdicts.values()):
        return 0
    return 1


def _record(name: str, verdict: "Verdict") -> dict[str, object]:
    return {
        "name": name,
        "statement": verdict.statement,
        "status": verdict.status,
        "assumptions": verdict.assumptions,
        "steps": list(map(str, verdict.steps)),
        "theorems": list(verdict.theorems),
    }
