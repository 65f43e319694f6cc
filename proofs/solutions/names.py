"""Write a user's states, outcomes and rule for a reader who knows no Python."""

import dataclasses
import re
import textwrap
from collections.abc import Collection, Sequence

from exactdice.arith.text import brief
from exactdice.games import Stop, Swap

_LISTED = 20  # members of one set or tuple
_LONGEST_RECORD = 120  # characters
_NESTED = 4  # brackets inside brackets

# A game's name is the call that made it, and then each call that changed it.
_LATER_CALL = re.compile(r"(?:(?<=\))|(?<=\.game))\.(given|start_at|until|game)\b")
_CALL_IN_WORDS = {
    "given": "under a condition on its outcome",
    "start_at": "from another start",
    "until": "stopped at some of its states",
    "game": "under the best policy",
}
_UNNAMED = "<lambda>"


def name_text(value: object, depth: int = _NESTED) -> str:
    """Return a state, a face or an outcome. A set is written as {2, 3}."""
    if not isinstance(value, frozenset | tuple | Stop | Swap):
        if dataclasses.is_dataclass(value):  # whose fields matter, and stand in the middle
            return textwrap.shorten(repr(value), _LONGEST_RECORD, placeholder="...")
        return brief(value)
    if depth == 0:
        return "..."
    if isinstance(value, Stop):
        return f"Stop({name_text(value.outcome, depth - 1)})"
    if isinstance(value, Swap):
        return f"Swap({argument_text(value.then, depth - 1)})"
    if isinstance(value, frozenset):
        return set_text([name_text(member, depth - 1) for member in in_order(value)])
    if not value:
        return "()"
    return f"({argument_text(value, depth)})"


def argument_text(state: object, depth: int = _NESTED) -> str:
    """Return a state as it stands in m(...), where a tuple needs no brackets of its own."""
    if not isinstance(state, tuple) or not state or depth == 0:
        return name_text(state, depth)
    members = [name_text(member, depth - 1) for member in state]
    fields = getattr(state, "_fields", None)
    if fields is not None:
        members = [f"{field}={member}" for field, member in zip(fields, members, strict=True)]
    elif len(members) == 1:
        return f"{members[0]},"  # which tells the state (0,) from the state 0
    return _listed(members)


def set_text(members: Sequence[str]) -> str:
    """Return the members in braces."""
    return f"{{{_listed(members)}}}"


def _listed(members: Sequence[str]) -> str:
    if len(members) > _LISTED:
        members = [*members[:_LISTED], "..."]
    return ", ".join(members)


def in_order(values: Collection[object]) -> list[object]:
    """Return the values in an order that does not depend on their hashes."""
    by_name = sorted(values, key=brief)  # sets compare by inclusion, which leaves ties
    try:
        return sorted(by_name)  # type: ignore[type-var]
    except TypeError:
        return by_name


def one_of(values: Collection[object]) -> str:
    """Return "6", "5 or 6", or "one of {4, 5, 6}"."""
    names = [name_text(value) for value in in_order(values)]
    if len(names) <= 2:
        return " or ".join(names)
    return f"one of {set_text(names)}"


def rule_text(name: str) -> str:
    """Return what a proof assumes of the game with this name.

    The name stands as it is, unless it has Python's words for a function or a set. Then each later
    call is put into words, and the steps of the proof tell the condition and the start.
    """
    if _UNNAMED not in name and "frozenset(" not in name:
        return f"the rule of {name}"
    first_call, *rest = _LATER_CALL.split(name)
    rule = f"the rule of {first_call}"
    if _UNNAMED in first_call:
        rule = "the rule of the game, as its step function gives it"
    return ", ".join([rule, *(_CALL_IN_WORDS[call] for call in rest[::2])])


class DistinctNames:
    """Names for states. Long ones are cut short, so one that looks like another gets a number."""

    def __init__(self) -> None:
        self._alike: dict[str, list[object]] = {}

    def __call__(self, state: object) -> str:
        """Return the state as it stands in m(...)."""
        name = argument_text(state)
        alike = self._alike.setdefault(name, [])
        if state not in alike:
            alike.append(state)
        number = alike.index(state) + 1
        if number == 1:
            return name
        return f"{name}; number {number}"
