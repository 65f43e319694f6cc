"""A hash of the options of a choice, to notice two different decisions under one name.

Equal options always share it, so a rule is never refused wrongly. To keep the options themselves
would take too much memory. What lies deep, or behind a name or a function, is not looked at.
"""

from collections.abc import Hashable, Mapping

from exactdice.die import Die
from exactdice.games.rule import Choice, Gain, Stop, Swap, Target

_DEEPEST = 8  # levels of targets inside targets
_FLAT = frozenset([int, bool, str])


def fingerprint(target: Target, depth: int = 0) -> int:
    """Return the hash of some options, or of one target."""
    if depth > _DEEPEST:
        return 0
    if isinstance(target, Choice):
        if target.at is not None or callable(target.options):
            return _state_hash(target.at)
        return fingerprint(target.options, depth + _DEEPEST // 2)
    if isinstance(target, Gain):
        return hash((fingerprint(target.amount), fingerprint(target.then, depth + 1)))
    if isinstance(target, Swap):
        return hash((None, fingerprint(target.then, depth + 1)))
    if _are_options(target):
        return sum(hash((label, fingerprint(then, depth + 1))) for label, then in target.items())
    try:
        return _state_hash(target)
    except (TypeError, ValueError):
        return 0  # it is unhashable, which is named when the move is made


def _are_options(target: Target) -> bool:
    if type(target) in (dict, tuple):  # this test is quicker than the next
        return type(target) is dict
    return isinstance(target, Mapping) and not isinstance(target, Die)


def _state_hash(state: object) -> int:
    """Return a hash that tells -1 from -2, which Python's own does not."""
    return hash((state, _minus_ones(state)))


def _minus_ones(state: object) -> Hashable:
    """Return the places of -1 in nested tuples, sets and Stops, or False if there are none."""
    if isinstance(state, tuple) and type(state).__eq__ is tuple.__eq__:
        if _FLAT.issuperset(map(type, state)) and -1 not in state:  # the usual case, quickly
            return False
        places = tuple(map(_minus_ones, state))
        if any(places):
            return places
        return False
    if isinstance(state, frozenset):
        marked = frozenset(_state_hash(member) for member in state if _minus_ones(member))
        return marked or False
    if isinstance(state, Stop):
        return _minus_ones(state.outcome)
    return bool(state == -1)
