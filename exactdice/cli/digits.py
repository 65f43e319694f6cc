"""`exactdice digits`: guaranteed digits of a number, in any base up to 36."""

import itertools
import sys

from exactdice.arith.inputs import whole
from exactdice.arith.radix import ALPHABET
from exactdice.arith.text import brief
from exactdice.cli import arguments, latex
from exactdice.cli.arguments import Commands, Options
from exactdice.cli.formats import show
from exactdice.cli.report import Report, Table
from exactdice.display import escaped
from exactdice.errors import DiceError
from exactdice.reals import Real, positional

_USUAL_COUNT = 50

# A stream writes its first digits at once, and then ever longer blocks.
_FIRST_WRITE = 16
_LONGEST_WRITE = 4096


def register(commands: Commands) -> None:
    """Add the command."""
    parser = arguments.add_command(
        commands,
        "digits",
        "guaranteed digits of a number, cut off or correctly rounded",
        _run,
        "digits 1/pi --base 6 --count 40",
        "digits 'exp(pi*sqrt(163))' --count 15",
        "digits pi --start 762 --count 7",
        "digits 1/7 --base 6 --expansion",
        "digits 2pi --round 7",
        "digits 1/e --stream | head -c 60",
    )
    parser.add_argument("number", metavar="NUMBER", help="an expression, such as 1/pi or sqrt(2)")
    parser.add_argument("--base", default="10", help="from 2 to 36 (default: 10)")
    parser.add_argument("--start", metavar="K", help="write only the digits from place K on")
    amount = parser.add_mutually_exclusive_group()
    amount.add_argument("--count", metavar="N", help="the digits after the point (default: 50)")
    amount.add_argument("--stream", action="store_true", help="write digits without end")
    amount.add_argument("--expansion", action="store_true", help="a fraction's repeating block")


def _run(options: Options) -> None:
    base = whole(options.base, "base", 2)
    if base > len(ALPHABET):
        raise DiceError(f"base must be from 2 to 36, got {brief(base)}")
    if options.expansion and options.start is not None:
        raise DiceError("--expansion writes the whole number, so it takes no --start")
    number = Real(options.number)
    count = _USUAL_COUNT
    if options.count is not None:
        count = whole(options.count, "--count")
    has_amount = any([options.stream, options.expansion, options.start, options.count])
    if options.round is not None and (base != 10 or has_amount):
        raise DiceError("--round gives so many decimal places, so it takes no other amount or base")
    if options.stream:
        _stream(number, base, options)
        return
    if options.round is not None:
        text = f"{number:.{whole(options.round, '--round')}f}"
    elif options.expansion:
        text = number.expansion(base=base)
    elif options.start is None:
        text = positional(number, base, count)
    else:
        text = number.digits(count, base=base, start=options.start)
    table = Table("answers", ["number", "base", "digits"], [[options.number, base, text]])
    own = None
    if options.format == "text":
        own = text
    elif options.format == "latex":
        own = "\n\n".join([escaped(f"{options.number} in base {base}:"), *latex.flowing(text)])
    show(Report("Guaranteed digits", [table]), options, own)


def _stream(number: Real, base: int, options: Options) -> None:
    if options.format != "text" or options.sheet is not None:
        raise DiceError("--stream never ends, so it can only be written as text")
    if options.start is None:
        digits = number.stream(base=base)
        sys.stdout.write(positional(number, base, 0) + ".")
    else:
        digits = number.stream(base=base, start=options.start)
    written = 0
    while True:
        length = min(_LONGEST_WRITE, max(_FIRST_WRITE, written))
        block: list[int] = []
        try:
            block.extend(itertools.islice(digits, length))
        finally:  # the digits before an undecided one are certain
            print("".join([ALPHABET[digit] for digit in block]), end="", flush=True)
        written += len(block)
