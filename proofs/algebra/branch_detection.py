"""Run a user's step on symbols, and notice if it decides anything by them.

To Python, `n % 2 == 0` is simply False for a symbol, so one branch would stand for all n.
No scan finds every such test. This one spares the user a surprise, and no proof rests on it.
"""

import contextlib
import cProfile
import dis
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

import sympy

from exactdice.arith.types import Exact
from exactdice.errors import DiceError

_TESTS = ("__eq__", "__ne__", "__bool__", "__hash__", "__contains__")
_LIBRARIES = {"sympy", "mpmath", "exactdice", *sys.stdlib_module_names}


def _is_symbolic(value: object) -> bool:
    return isinstance(value, sympy.Basic) and bool(value.free_symbols)


def _is_users(frame: FrameType | None) -> bool:
    return frame is not None and frame.f_globals.get("__name__", "").partition(".")[
        0
    ] not in _LIBRARIES - {"__main__"}


def _tests_a_symbol(frame: FrameType) -> bool:
    """Tell whether the condition of some jump or `not` in a frame's code loads a symbol."""
    code, names = list(dis.get_instructions(frame.f_code)), {**frame.f_globals, **frame.f_locals}
    for place, instruction in enumerate(code):
        if "_IF_" in instruction.opname or instruction.opname == "UNARY_NOT":
            needed = 1
            for earlier in reversed(code[:place]):
                loaded = earlier.argval if isinstance(earlier.argval, tuple) else (earlier.argval,)
                is_name = earlier.opname.startswith(
                    ("LOAD_FAST", "LOAD_DEREF", "LOAD_GLOBAL", "LOAD_NAME")
                )
                if is_name and any(_is_symbolic(names.get(name)) for name in loaded):
                    return True
                if (
                    needed := needed - dis.stack_effect(earlier.opcode, earlier.arg, jump=False)
                ) <= 0:
                    break
    return False


def _is_branch(frame: FrameType, event: str) -> bool:
    name = frame.f_code.co_name
    if event == "call" and not _is_users(frame) and _is_users(frame.f_back):
        is_test = name in _TESTS or name.startswith("is_") or name == "getit"  # an assumption
        return is_test and _is_symbolic(frame.f_locals.get("self"))
    return event == "return" and _is_users(frame) and _tests_a_symbol(frame)


def stepped(step: Callable[..., Exact], *values: Exact) -> Exact:
    """Return step(*values), or raise DiceError if it is seen to branch on a symbol."""
    found: list[FrameType] = []

    def watch(frame: FrameType, event: str, _: Any) -> None:
        # An error here would surface in the user's code. A branch that is missed does no harm.
        with contextlib.suppress(Exception):
            if _is_branch(frame, event):
                found.append(frame)

    before = sys.getprofile()
    if not (before is None or callable(before) or isinstance(before, cProfile.Profile)):
        return step(*values)  # this profiler could not be put back
    try:
        sys.setprofile(watch)
        result = step(*values)
    except TypeError:
        if not found:
            raise
    finally:
        if isinstance(before, cProfile.Profile):
            before.enable()
        else:
            sys.setprofile(before)
    if found:
        raise DiceError(
            "step branches on a symbol, so one branch would stand for every value; write the cases "
            "as sympy.Piecewise((a + 1, Eq(Mod(n, 2), 0)), (a + 2, True))"
        )
    return result
