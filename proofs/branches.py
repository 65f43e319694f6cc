"""Run a user's step on symbols, and notice if it decides anything by them.

To Python, `n % 2 == 0` is simply False for a symbol, so one branch would stand for all n.
"""

import dis
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

import sympy

from exactdice.arith.convert import Exact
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


def stepped(step: Callable[[Exact], Exact], value: Exact) -> Exact:
    """Return step(value), or raise DiceError if it branches on a symbol."""
    found: list[FrameType] = []

    def watch(frame: FrameType, event: str, _: Any) -> None:
        name = frame.f_code.co_name
        if event == "call" and not _is_users(frame) and _is_users(frame.f_back):
            is_test = name in _TESTS or name.startswith("is_") or name == "getit"  # an assumption
            if is_test and _is_symbolic(frame.f_locals.get("self")):
                found.append(frame)
        elif event == "return" and _is_users(frame) and _tests_a_symbol(frame):
            found.append(frame)

    before = sys.getprofile()
    sys.setprofile(watch)
    try:
        result = step(value)
    except TypeError:
        if not found:
            raise
    finally:
        sys.setprofile(before if callable(before) else None)
    if found:
        raise DiceError(
            "step branches on a symbol, so one branch would stand for every value; write the cases "
            "as sympy.Piecewise((a + 1, Eq(Mod(n, 2), 0)), (a + 2, True))"
        )
    return result
