"""A read-only mapping whose values are worked out when they are asked for."""

import itertools
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, TypeVar

from exactdice.arith.text import brief
from exactdice.display import ROWS, html_table
from exactdice.errors import DiceError

V = TypeVar("V")

_SHOWN = 10  # entries of a repr
_NAMED_KEYS = 5  # in the message about an unknown one


class UnknownKey(DiceError, KeyError):
    """The game has no such state or choice."""

    def __str__(self) -> str:
        return str(self.args[0])


class LazyMapping(Mapping[Any, V]):
    """Maps each key of `nodes` to value(its node). prepare() comes before a look at them all."""

    def __init__(
        self,
        nodes: Mapping[Any, int],
        value: Callable[[int], V],
        headings: tuple[str, str],
        prepare: Callable[[], None] = lambda: None,
    ) -> None:
        self._nodes = nodes
        self._value = value
        self._headings = headings
        self._prepare = prepare

    def __getitem__(self, key: Hashable) -> V:
        return self._value(node_named(self._nodes, key, self._headings[0]))

    def __contains__(self, key: object) -> bool:
        return isinstance(key, Hashable) and key in self._nodes

    def __iter__(self) -> Iterator[Any]:
        self._prepare()
        return iter(self._nodes)

    def __len__(self) -> int:
        return len(self._nodes)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (list(self.items()),)

    def _rows(self, count: int) -> list[tuple[str, str]]:
        return [(brief(key), brief(self[key])) for key in itertools.islice(self._nodes, count)]

    def __repr__(self) -> str:
        entries = [f"{key}: {value}" for key, value in self._rows(_SHOWN)]
        if len(self) > _SHOWN:
            entries.append("...")
        return "{" + ", ".join(entries) + "}"

    def _repr_html_(self) -> str:
        caption = f"{len(self):,} {self._headings[0]}s"
        return html_table(caption, self._headings, self._rows(ROWS), more=len(self) > ROWS)


def node_named(nodes: Mapping[Any, int], key: Hashable, kind: str) -> int:
    """Return the node of a key, or say which keys there are."""
    try:
        return nodes[key]
    except UnknownKey:  # which says why
        raise
    except (KeyError, TypeError):
        known = ", ".join(map(brief, itertools.islice(nodes, _NAMED_KEYS)))
        if not nodes:
            known = "none"
        elif len(nodes) > _NAMED_KEYS:
            known += ", ..."
        raise UnknownKey(f"the game has no {kind} {brief(key)}; it has {known}") from None
