"""`exactdice formula`: the formula of a function or a Family in a Python file, with its working."""

import inspect
import sys
from typing import TYPE_CHECKING, Any

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.inputs import rational
from exactdice.cli import arguments, prove
from exactdice.cli.arguments import Commands, Options
from exactdice.cli.scripts import as_users_code, script_named, users_output, variables_in
from exactdice.errors import DiceError
from exactdice.tables import read_face

if TYPE_CHECKING:
    from exactdice.formulas import Family, Formula


def register(commands: Commands) -> None:
    """Add the command."""
    parser = arguments.add_command(
        commands,
        "formula",
        "a formula in n, for a function or a Family in a Python file",
        _run,
        "formula waits.py:mean_wait",
        "formula ruin.py --start 2 --seconds 30",
        "formula coupons.py --variance",
    )
    parser.add_argument(
        "file",
        metavar="FILE",
        help="FILE.py, which is run for its one Family or function; FILE.py:name picks one",
    )
    function = parser.add_argument_group("a function")
    function.add_argument("--start", metavar="N", help="the least value of its parameters")
    function.add_argument(
        "--where", metavar="NAME", help="the file's test of the points that count"
    )
    function.add_argument("--seconds", metavar="S", help="about how long to search and check")
    family = parser.add_argument_group("a Family").add_mutually_exclusive_group()
    family.add_argument("--mean", action="store_true", help="of the rolls; the default")
    family.add_argument("--variance", action="store_true", help="of the rolls")
    family.add_argument("--chance", metavar="OUTCOME", help="the chance of this outcome")


def _run(options: Options) -> int:
    from exactdice.formulas import Family  # it brings in sympy, which the other commands avoid

    script = script_named(options.file)
    if script is None:
        raise DiceError(f"formula takes FILE.py or FILE.py:name, got {options.file}")
    with as_users_code(script.path), users_output(may_print=options.format == "text"):
        variables = variables_in(script.path)
        name = script.variable or _only_candidate(variables, script.path, options.where)
        subject = _variable(variables, name, script.path)
        if isinstance(subject, Family):
            found = _of_family(subject, options)
        else:
            found = _of_function(subject, variables, script.path, options)
    more = {"formula": str(found.expr), "start": found.start}
    return prove.show_verdicts({name: found.verdict}, options, with_steps=True, more=more)


def _variable(variables: dict[str, Any], name: str, path: str) -> Any:
    if not callable(variables.get(name)):
        raise DiceError(f"{path} has no function or Family named {name}")
    return variables[name]


def _only_candidate(variables: dict[str, Any], path: str, where: str | None) -> str:
    """Return the name of the file's one Family; or, if it has none, of its one function."""
    from exactdice.formulas import Family

    names = [name for name, value in variables.items() if isinstance(value, Family)]
    if not names:
        for name, value in variables.items():
            function = inspect.unwrap(value)  # of a cache
            is_own = inspect.isfunction(function) and function.__module__ == variables["__name__"]
            if is_own and name != where:
                names.append(name)
    if not names:
        raise DiceError(f"{path} has no function and no Family; write def f(n): ...")
    if len(names) > 1:
        raise DiceError(f"{path} has {', '.join(names)}; pick one as {path}:name")
    return names[0]


def _of_family(family: "Family", options: Options) -> "Formula":
    if any(flag is not None for flag in (options.start, options.where, options.seconds)):
        raise DiceError("--start, --where and --seconds are for a function, and not a Family")
    if options.variance:
        return family.variance
    if options.chance is not None:
        return family.chance(_outcome(options.chance))
    return family.mean


def _outcome(text: str) -> Any:
    """Return an outcome as a face is read. True, False and None are Python's, and n is the size."""
    if text == "n":
        return lambda n: n
    return {"True": True, "False": False, "None": None}.get(text, read_face(text))


def _of_function(
    function: Any, variables: dict[str, Any], path: str, options: Options
) -> "Formula":
    from exactdice.formulas import formula

    if options.mean or options.variance or options.chance is not None:
        raise DiceError("--mean, --variance and --chance are for a Family, and not a function")
    where = None
    if options.where is not None:
        where = _variable(variables, options.where, path)
    seconds: float = limits.FORMULA_SECONDS
    if options.seconds is not None:
        seconds = float(min(rational(options.seconds, "--seconds"), mpq(sys.maxsize)))
    return formula(function, options.start or 1, where, seconds)
