"""Run a user's Python file for its game or its function, and tell its exceptions in one line."""

import os
import re
import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, redirect_stdout
from typing import Any, NamedTuple

from exactdice.errors import DiceError, LimitError, UndecidedError
from exactdice.games import BestPlay, Process


class Script(NamedTuple):
    """A Python file, and the variable in it that was named, if any."""

    path: str
    variable: str | None


def script_named(argument: str) -> Script | None:
    """Return what FILE.py or FILE.py:name stands for; None for any other file."""
    match = re.fullmatch(r"(?is)(.*\.py)(?::(\w+))?", argument)
    if match is None:
        return None
    return Script(*match.groups())


def users_output(*, may_print: bool) -> AbstractContextManager[object]:
    """Unless the user's code may print, send that to standard error, so JSON and CSV stay whole."""
    if may_print:
        return nullcontext()
    return redirect_stdout(sys.stderr)


def variables_in(path: str) -> dict[str, Any]:
    """Run a file, and return its variables."""
    return runpy.run_path(path, run_name="__game__")


def game_in(path: str, variable: str | None, *, may_print: bool) -> Process | BestPlay:
    """Run a file, and return the game in a variable; by default, in `game`."""
    if variable is None:
        variable = "game"
    with users_output(may_print=may_print):
        names = variables_in(path)
    games = {name: value for name, value in names.items() if isinstance(value, Process | BestPlay)}
    if variable in games:
        return games[variable]
    hint = f"write {variable} = Game(step)"
    if games:
        hint = f"pick one as {path}:{next(iter(games))}"
    raise DiceError(f"{path} has no game in the variable {variable}; {hint}")


@contextmanager
def as_users_code(path: str) -> Iterator[None]:
    """Let the file import its neighbours, and turn an exception into one line with its place."""
    if not os.path.isfile(path):
        raise DiceError(f"cannot read {path}: there is no such file")
    folder = os.path.dirname(os.path.abspath(path))
    sys.path.insert(0, folder)
    try:
        yield
    except (LimitError, UndecidedError, MemoryError, BrokenPipeError):
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == path]
        if lines:
            raise DiceError(f"{path}: line {lines[-1]}: {_cause(error)}") from None
        if isinstance(error, SyntaxError):  # its own message has the line
            raise DiceError(f"{path}: {_cause(error)}") from None
        raise
    finally:
        sys.path.remove(folder)


def _cause(error: BaseException) -> str:
    message = str(error)
    if not isinstance(error, DiceError):
        message = f"{type(error).__name__}: {message}"
    return "; ".join([message, *getattr(error, "__notes__", ())])
