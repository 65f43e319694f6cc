"""Run a user's step on symbols, and notice if it decides anything by them.

To Python, `n % 2 == 0` is simply False for a symbol, so one branch would stand for all n.
No scan finds every such test. This one spares the user a surprise, and no proof rests on it.
"""

import contextlib
import cProfile
import dis
import sys
from collections.abc import Callable, Iterator
from types import FrameType

import sympy

from exactdice.arith.types import Expression
from exactdice.errors import DiceError

# sympy reads each assumption, such as `is_even`, through a function named getit.
_TESTS = ("__eq__", "__ne__", "__bool__", "__hash__", "__contains__", "getit")
_LOADS = ("LOAD_FAST", "LOAD_DEREF", "LOAD_GLOBAL", "LOAD_NAME")
_LIBRARIES = {"sympy", "mpmath", "exactdice", *sys.stdlib_module_names} - {"__main__"}


def _is_symbolic(value: object) -> bool:
    return isinstance(value, sympy.Basic) and bool(value.free_symbols)


def _is_users(frame: FrameType | None) -> bool:
    if frame is None:
        return False
    package, _, _ = frame.f_globals.get("__name__", "").partition(".")
    return package not in _LIBRARIES


def _names_in_condition(before: list[dis.Instruction]) -> Iterator[str]:
    """Yield the names that are loaded for the value that these instructions leave on the stack."""
    needed = 1
    for instruction in reversed(before):
        if instruction.opname.startswith(_LOADS):
            if isinstance(instruction.argval, tuple):  # one instruction may load two names
                yield from instruction.argval
            else:
                yield instruction.argval
        needed -= dis.stack_effect(instruction.opcode, instruction.arg, jump=False)
        if needed <= 0:
            return


def _tests_a_symbol(frame: FrameType) -> bool:
    """Tell whether the condition of some jump or `not` in a frame's code loads a symbol."""
    code = list(dis.get_instructions(frame.f_code))
    variables = {**frame.f_globals, **frame.f_locals}
    for place, instruction in enumerate(code):
        if "_IF_" in instruction.opname or instruction.opname == "UNARY_NOT":
            for name in _names_in_condition(code[:place]):
                if _is_symbolic(variables.get(name)):
                    return True
    return False


def _is_branch(frame: FrameType, event: str) -> bool:
    """A test shows as a call from the user's code into sympy, or else in the user's bytecode."""
    if _is_users(frame):
        return event == "return" and _tests_a_symbol(frame)
    if event != "call" or not _is_users(frame.f_back):
        return False
    name = frame.f_code.co_name
    is_test = name in _TESTS or name.startswith("is_")
    return is_test and _is_symbolic(frame.f_locals.get("self"))


def call_on_symbols(step: Callable[..., object], *values: Expression) -> object:
    """Return step(*values), or raise DiceError if it is seen to branch on a symbol."""
    found: list[FrameType] = []

    def watch(frame: FrameType, event: str, _: object) -> None:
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
