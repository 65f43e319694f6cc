"""What the commands share in reading their arguments."""

import argparse
import os
import re
from collections.abc import Callable, Mapping
from typing import Any, NoReturn, TypeAlias

from exactdice import limits
from exactdice.arith.inputs import whole
from exactdice.arith.text import brief
from exactdice.cli.symbols import read_weight
from exactdice.die import Die, Face, is_list, is_notation, read_list, starts_with_command
from exactdice.errors import DiceError
from exactdice.tables import Column, read_face

Options: TypeAlias = argparse.Namespace
Commands: TypeAlias = Any  # argparse keeps the class of add_subparsers private

_FORMATS = ["text", "markdown", "latex", "json", "csv"]
_SHIELD = "\0"  # no real argument can hold it
_FILE = re.compile(r"(?i).*\.(csv|tsv|txt|xlsx?|ods)|[.~]*/.*")


class Parser(argparse.ArgumentParser):
    """A parser without abbreviations, whose mistakes are DiceErrors."""

    def __init__(self, **settings: Any) -> None:
        formatter = argparse.RawDescriptionHelpFormatter
        super().__init__(allow_abbrev=False, formatter_class=formatter, **settings)

    def error(self, message: str) -> NoReturn:
        shown = message.replace(_SHIELD, "").replace(r"\x00", "")[:400]
        raise DiceError(f"{shown} (see {self.prog} --help)")


def shielded(argument: str) -> str:
    """Keep a value such as -1/e from being taken for a flag."""
    if re.match(r"-(?!-|h$)", argument):
        return _SHIELD + argument
    return argument


def examples(*lines: str) -> str:
    """Return the end of a help text."""
    return "examples:\n" + "\n".join(f"  exactdice {line}" for line in lines)


def add_command(
    commands: Commands, name: str, summary: str, run: Callable[[Options], int | None], *lines: str
) -> Parser:
    """Add a command with its examples and the flags for output."""
    description = f"{summary[0].upper()}{summary[1:]}."
    parser: Parser = commands.add_parser(
        name, help=summary, description=description, epilog=examples(*lines)
    )
    parser.set_defaults(run=run)
    parser.register("type", None, lambda text: text.removeprefix(_SHIELD))
    output = parser.add_argument_group("output")
    output.add_argument("--format", choices=_FORMATS, default="text")
    output.add_argument(
        "--full", action="store_true", help="print whole fractions, or refuse if they are too long"
    )
    output.add_argument("--round", metavar="PLACES", help="round the decimals, correctly")
    output.add_argument("--percent", action="store_true", help="give chances as percentages")
    output.add_argument("--title", metavar="TEXT", help="the title of the report and of its plot")
    output.add_argument("--sheet", metavar="FILE.xlsx", help="also save the tables as a workbook")
    return parser


def add_weights(parser: Parser) -> None:
    """Add the flags on how weights are read."""
    group = parser.add_argument_group("weights")
    group.add_argument("--rest", metavar="FACE", help="they are chances, and FACE has what is left")
    group.add_argument(
        "--face-column",
        metavar="C",
        action="append",
        help="the file's column of faces, by header or by number from 1; repeat it for several",
    )
    group.add_argument("--weight-column", metavar="C", help="the file's column of weights")
    add_worksheet(group)


def add_worksheet(parser: argparse._ActionsContainer) -> None:
    """Add the flag that picks the sheet of a workbook."""
    parser.add_argument("--worksheet", metavar="NAME", help="the sheet to read in a workbook")


def add_die(parser: Parser, default: str | None = "6") -> None:
    """Add the flag --die."""
    parser.add_argument(
        "--die",
        default=default,
        help="sides (6), notation (4d6kh3), faces (H,T), weights (H:2,T:1 or H:p,T:1-p) or a file",
    )
    add_weights(parser)


def add_starts(parser: Parser, default: str) -> None:
    """Add the flags for the places at which the two walkers start."""
    parser.add_argument(
        "--start", help=f"the spectator's place, or a choice such as 1..6 (default: {default})"
    )
    parser.add_argument("--magician", default="1", help="the magician's place (default: 1)")


def _is_file(text: str) -> bool:
    if re.fullmatch(r"[0-9dD+\- ]+", text):  # a die, even if a file has that name
        return False
    if starts_with_command(text):
        return os.path.isfile(text)
    return bool(_FILE.fullmatch(text)) or os.path.isfile(text)


def is_table(text: str) -> bool:
    """Tell whether the text lists faces, or names a file of them."""
    return is_list(text) or _is_file(text)


def read_dice(options: Options, *texts: str) -> list[Die]:
    """Return the dice for sides, notation, lists or files.

    The first with weights gets the flags.
    """
    rest = None
    if options.rest is not None:
        rest = read_face(options.rest)
    faces: list[Column] = []
    for text in options.face_column or ():
        faces += map(_column, text.split(","))
    weight = None
    if options.weight_column is not None:
        weight = _column(options.weight_column)
    sheet = options.worksheet
    dice: list[Die] = []
    for text in texts:
        if _is_file(text):
            dice.append(Die.read(text, face=faces, weight=weight, rest=rest, sheet=sheet))
            sheet = None
            faces = []
            weight = None
            rest = None
        elif ":" in text and is_list(text):
            dice.append(_listed_die(text, rest))
            rest = None
        else:
            dice.append(Die(text))
    if rest is not None:
        raise DiceError("--rest needs a die with chances, such as gem:5% or a file")
    if faces or weight is not None:
        raise DiceError("--face-column and --weight-column need a die from a file")
    if sheet is not None:
        raise DiceError("--worksheet needs a die from a workbook")
    return dice


def _listed_die(text: str, rest: Face) -> Die:
    """Return the die of a list, whose weights may have symbols."""
    listed = read_list(text)
    if isinstance(listed, Mapping):
        return Die({face: read_weight(weight) for face, weight in listed.items()}, rest=rest)
    return Die(listed, rest=rest)


def _column(text: str) -> Column:
    if re.fullmatch(r"[0-9]{1,3}", text):  # a longer number, such as 2024, is a header
        return int(text)
    return text.strip()


def read_range(text: str, name: str, least: int | None = 0) -> range:
    """Return the numbers in text such as 2..20, or one number."""
    first, dots, last = text.partition("..")
    low = whole(first, name, least)
    high = low
    if dots:
        high = whole(last, name, least)
    if high < low:
        raise DiceError(f"the range {brief(text)} is empty; put the smaller number first")
    limits.ROWS.check(high - low + 1, f"the range {brief(text)}")
    return range(low, high + 1)


def read_starts(options: Options, *texts: str) -> tuple[Die | None, list[int | Die]]:
    """Return the die, if the command has one; and for each text a place, or a die over places.

    All dice are read together, since only one of them gets the flags for weights.
    """
    listed = [text for text in texts if is_table(text) or is_notation(text)]
    if "die" in options:
        die, *start_dice = read_dice(options, options.die, *listed)
    else:
        die = None
        start_dice = read_dice(options, *listed)
    by_text = dict(zip(listed, start_dice, strict=True))
    starts: list[int | Die] = []
    for text in texts:
        if text in by_text:
            starts.append(by_text[text])
        elif ".." in text:
            starts.append(Die(read_range(text, "a start", 1)))
        else:
            starts.append(whole(text, "a start", 1))
    return die, starts
