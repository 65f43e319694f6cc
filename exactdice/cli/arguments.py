"""What the commands share in reading their arguments."""

import argparse
import os
import re
from collections.abc import Callable
from typing import Any, NoReturn, TypeAlias

from exactdice.arith import limits
from exactdice.arith.reading import whole
from exactdice.arith.text import brief
from exactdice.die import Die
from exactdice.die.cells import read_face
from exactdice.die.weights import Face
from exactdice.errors import DiceError

Options: TypeAlias = argparse.Namespace
Commands: TypeAlias = Any  # argparse keeps the class of add_subparsers private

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
    return _SHIELD + argument if re.match(r"-(?!-|h$)", argument) else argument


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
    output.add_argument("--format", choices=["text", "json", "csv", "latex"], default="text")
    output.add_argument(
        "--full", action="store_true", help="print whole fractions, or refuse if they are too long"
    )
    return parser


def add_die(parser: Parser, default: str | None = "6") -> None:
    """Add the flag --die."""
    parser.add_argument(
        "--die",
        default=default,
        help="sides (6), notation (2d6), faces (H,T), weights (H:2,T:1) or a CSV file",
    )


def add_starts(parser: Parser, default: str) -> None:
    """Add the flags for the places at which the two walkers start."""
    parser.add_argument(
        "--start", help=f"the spectator's place, or a choice such as 1..6 (default: {default})"
    )
    parser.add_argument("--magician", default="1", help="the magician's place (default: 1)")


def _is_file(text: str) -> bool:
    is_plain = re.fullmatch(r"[0-9dD+\- ]+", text)  # a die, even if a file has that name
    return not is_plain and bool(_FILE.fullmatch(text) or os.path.isfile(text))


def is_table(text: str) -> bool:
    """Tell whether the text lists faces, or names a file of them."""
    return bool(re.match(r"[^(]*[,:]", text)) or _is_file(text)


def read_die(text: str) -> Die:
    """Return the die for sides, notation, a list of faces or of weights, or a file."""
    if _is_file(text):
        return Die.read(text)
    if ":" in text:
        return Die(read_pairs(text))
    return Die(read_faces(text) if "," in text else text)


def read_faces(text: str) -> list[Face]:
    """Return the faces in text such as 1,2,H."""
    faces = [read_face(word.strip()) for word in text.removesuffix(",").split(",")]
    if "" in faces:
        raise DiceError(f"{brief(text)} has an empty face")
    return faces


def read_pairs(text: str) -> dict[Face, Any]:
    """Return the pairs in text such as H:2,T:1."""
    pairs: dict[Face, str] = {}
    for item in text.removesuffix(",").split(","):
        name, _, amount = item.rpartition(":")
        face = read_face(name.strip())
        if face == "":
            raise DiceError(f"expected pairs such as 1:4,2:3, but found {brief(item)}")
        if face in pairs:
            raise DiceError(f"{brief(face)} stands twice in {brief(text)}")
        pairs[face] = amount
    return pairs


def read_range(text: str, name: str, least: int = 0) -> range:
    """Return the numbers in text such as 2..20, or one number."""
    first, dots, last = text.partition("..")
    low = whole(first, name, least)
    high = whole(last, name, least) if dots else low
    if high < low:
        raise DiceError(f"the range {brief(text)} is empty; put the smaller number first")
    limits.ROWS.check(high - low + 1, f"the range {brief(text)}")
    return range(low, high + 1)


def read_start(text: str) -> int | Die:
    """Return a place, or a die over places."""
    if is_table(text) or "d" in text:
        return read_die(text)
    return Die(read_range(text, "a start", 1)) if ".." in text else whole(text, "a start", 1)
