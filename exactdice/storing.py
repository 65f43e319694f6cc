"""Pickles as plain data under a name and a version, so that the inside can change freely.

A pickle of ours refers to `restore` alone. A name that was released must keep loading: when its
data changes, raise VERSION and convert the older data in `restore`.
"""

import importlib
from collections.abc import Callable
from typing import Any, SupportsIndex, TypeVar

from exactdice.errors import DiceError

F = TypeVar("F", bound=Callable[..., Any])

VERSION = 3

_BY_NAME: dict[str, Callable[..., Any]] = {}
_NAMES: dict[Callable[..., Any], str] = {}

# Modules that have stored names, but are imported only when needed. `exactdice` lists them.
LATE_MODULES: list[str] = []

# For a class that older pickles name, what turns their attributes into today's. It sees those of a
# user's subclass too, of any version. `exactdice.legacy` fills it.
UPGRADES: dict[type, Callable[[dict[str, Any]], dict[str, Any]]] = {}


def stored_as(name: str) -> Callable[[F], F]:
    """Give a function or a class the name by which pickles know it."""

    def register(function: F) -> F:
        _BY_NAME[name] = function
        _NAMES[function] = name
        return function

    return register


def name_of(function: Callable[..., Any]) -> str:
    """Return the name that `stored_as` gave."""
    return _NAMES[function]


def named(name: str) -> Callable[..., Any]:
    """Return what `stored_as` gave this name."""
    for module in LATE_MODULES:
        if name not in _BY_NAME:
            importlib.import_module(module)
    return _BY_NAME[name]


def restore(version: int, name: str, *data: Any) -> Any:
    """Return the value that a pickle holds."""
    if version > VERSION:
        raise DiceError(f"this pickle has version {version} of the format; upgrade exactdice")
    return named(name)(*data)


def recipe(function: Callable[..., Any], *data: Any) -> tuple[Any, ...]:
    """Return what `__reduce__` must, for the value function(*data)."""
    return restore, (VERSION, name_of(function), *data)


class Stored:
    """A value that pickles as `_recipe()`: a function that has a stored name, and its arguments.

    A user's own subclass pickles in Python's usual way.
    """

    __slots__ = ()

    def _recipe(self) -> tuple[Any, ...]:
        raise NotImplementedError

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        if type(self).__module__.startswith("exactdice."):
            return recipe(*self._recipe())
        return super().__reduce_ex__(protocol)

    def __setstate__(self, state: Any) -> None:
        if isinstance(state, tuple):
            in_dict, in_slots = state
            attributes = {**(in_dict or {}), **(in_slots or {})}
        else:
            attributes = dict(state)
        for base in type(self).__mro__:
            if base in UPGRADES:
                attributes = UPGRADES[base](attributes)
        for name, value in attributes.items():
            setattr(self, name, value)
