"""exactdice prove"""

import difflib
import json
from collections import Counter
from typing import TYPE_CHECKING

from exactdice.arith.progress import progress
from exactdice.arith.text import brief
from exactdice.cli import arguments
from exactdice.cli.arguments import Commands, Options
from exactdice.cli.formats import show, write
from exactdice.cli.latex import escaped, with_mathematics
from exactdice.cli.report import Report, Table
from exactdice.errors import DiceError

if TYPE_CHECKING:
    from exactdice.proofs.verdict import Step, Verdict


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
    if options.format == "json":
        write(json.dumps([_record(*pair) for pair in verdicts.items()], indent=2))
    elif options.format == "latex":
        write("\n\n".join(_latex(*pair) for pair in verdicts.items()))
    elif options.format == "text" and options.name is not None:
        write(f"{options.name}: {verdicts[options.name]}")
    else:
        rows = [[name, verdict.status, verdict.statement] for name, verdict in verdicts.items()]
        tally = Counter(verdict.status for verdict in verdicts.values())
        note = ", ".join(f"{count} {status}" for status, count in tally.items())
        show(Report("", [Table("claims", ["name", "status", "statement"], rows)], [note]), options)
    return 0 if all(verdicts.values()) else 1


def _record(name: str, verdict: "Verdict") -> dict[str, object]:
    return {
        "name": name,
        "statement": verdict.statement,
        "status": verdict.status,
        "assumptions": verdict.assumptions,
        "steps": list(map(str, verdict.steps)),
    }


def _latex(name: str, verdict: "Verdict") -> str:
    claim = verdict.statement + f" Assumptions: {verdict.assumptions}." * bool(verdict.assumptions)
    head = rf"\paragraph{{{escaped(name)} ({verdict.status}).}} {with_mathematics(claim)}"
    items = map(_item, verdict.steps)
    return "\n".join([head, r"\begin{enumerate}", *items, r"\end{enumerate}"])


def _item(step: "Step") -> str:
    formula = rf" \[ {step.latex} \]" * bool(step.latex)
    if not step.holds:  # its reason may quote an error
        return rf"\item {escaped(step.reason)}{formula} (This step fails.)"
    return rf"\item {with_mathematics(step.reason)}{formula}"
