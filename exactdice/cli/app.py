"""Choose the command, run it, and turn each way of failing into one line and an exit status."""

import argparse
import errno
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from exactdice import __version__
from exactdice.cli import cards, digits, formula, game, prove, repeat, roll, scheme, snake, until
from exactdice.cli.arguments import Parser, examples, shielded
from exactdice.errors import DiceError, DiceWarning, LimitError, UndecidedError
from exactdice.limits import USE_CERTIFIED

# Exit statuses. A claim that fails gives 1.
_BAD_INPUT = 2
_UNANSWERED = 3


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line, and return the exit status."""
    if sys.stdout is None:
        return _fail("cannot write the results: standard output is closed", _BAD_INPUT)
    if arguments is None:
        arguments = sys.argv[1:]
    try:
        with _dying_on_interrupt(), _spoken_doubts() as doubts:
            status = _run(arguments, doubts)
            sys.stdout.flush()
            return status
    except UndecidedError as error:
        message = f"undecided: {error}"
        if error.prefix:
            message += f"; certain so far: {error.prefix[:200]}"
        return _fail(message, _UNANSWERED)
    except LimitError as error:
        message = str(error)
        if error.advice == USE_CERTIFIED:
            message = f"{error.cause}; leave out --full for a certified decimal"
        return _fail(message, _UNANSWERED)
    except DiceError as error:
        return _fail("; ".join([str(error), *getattr(error, "__notes__", ())]), _BAD_INPUT)
    except MemoryError:
        return _fail("the machine's memory is past its limit; ask a smaller question", _UNANSWERED)
    except OSError as error:
        with suppress(OSError):  # Python flushes once more on its way out, and would complain
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError) or (os.name == "nt" and error.errno == errno.EINVAL):
            return 0
        return _fail(f"cannot write the results: {error.strerror}", _BAD_INPUT)


def _run(arguments: Sequence[str], doubts: list[str]) -> int:
    parser = _parser()
    try:
        options = parser.parse_args(list(map(shielded, arguments)))
    except SystemExit:  # after --help or --version; mistakes are DiceErrors
        return 0
    if "run" not in options:
        parser.print_help()
        return 0
    if getattr(options, "plot_kind", None) is not None and options.plot is None:
        raise DiceError("--plot-kind goes with --plot FILE")
    options.doubts = doubts
    status: int | None = options.run(options)
    if status is None:
        return 0
    return status


def _parser() -> argparse.ArgumentParser:
    parser = Parser(
        prog="exactdice",
        description='Exact answers to "roll until..." questions. Each command has its own --help.',
        epilog=examples(
            "snake 50",
            "repeat 2..20 --added",
            "digits 1/pi --base 6 --count 40",
            "scheme 1/7 --die 6",
            "until pattern 66",
            "roll 4d6kh3 --cdf 15",
            "game craps.py",
            "formula coupons.py",
            "cards --court 5",
            "prove",
        ),
    )
    parser.add_argument("--version", action="version", version=f"exactdice {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in (roll, until, game, formula, snake, repeat, digits, scheme, cards, prove):
        module.register(commands)
    return parser


def _fail(message: str, status: int) -> int:
    _say(message)
    return status


def _say(message: str) -> None:
    if sys.stderr is not None:
        with suppress(OSError, ValueError):
            print("exactdice:", " ".join(message.splitlines()), file=sys.stderr)


@contextmanager
def _spoken_doubts() -> Iterator[list[str]]:
    """Print each DiceWarning once, in one line, and give the list of them."""
    doubts: list[str] = []
    usual = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *place: Any) -> None:
        if not issubclass(category, DiceWarning):
            usual(message, category, *place)
        elif str(message) not in doubts:
            doubts.append(str(message))
            _say(f"warning: {message}")

    with warnings.catch_warnings():
        warnings.simplefilter("always", DiceWarning)
        warnings.showwarning = show  # type: ignore[assignment]
        yield doubts


@contextmanager
def _dying_on_interrupt() -> Iterator[None]:
    """Let Ctrl-C end the process at once. Python would wait until GMP or FLINT returns."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
