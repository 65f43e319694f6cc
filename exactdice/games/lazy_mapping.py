"""A read-only mapping whose values are worked out when they are asked for."""

import itertools
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from exactdice import limits
from exactdice.arith.text import brief
from exactdice.display import ROWS, html_table, text_table
from exactdice.errors import DiceError

if TYPE_CHECKING:
    from exactdice.games.policy_table import PolicyTable

V = TypeVar("V")

_SHOWN = 10  # entries of a repr
_NAMED_KEYS = 5  # in the message about an unknown one
_DISPLAYED_CHOICES = 30_000  # a notebook gets the thresholds of up to so many without asking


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


class LazyPolicy(LazyMapping[Hashable]):
    """The label to take at each choice. `BestPlay.policy` returns one."""

    def table(self) -> str:
        """Return the policy as text, with the thresholds at which its label changes.

        A row holds for every choice of the game whose name fits it. A name with more than three
        ranges of n takes several rows, and each choice lies in just one of the ranges.
        Where options tie, the table has the one that the policy takes.

        Raises:
            LimitError: If there are too many choices.

        Examples:
            >>> from exactdice import BestPlay, Choice, Stop
            >>> def step(left, face):
            ...     if left == 1:
            ...         return Stop(face)
            ...     return Choice({"keep": Stop(face), "roll": left - 1})
            >>> print(BestPlay(step, start=5).policy.table())
            choice       take
            (2, n)       roll if n <= 3; keep if n >= 4
            (3 to 5, n)  roll if n <= 4; keep if n >= 5
        """
        table = self._thresholds()
        paragraphs = [text_table([block.headings, *block.rows]) for block in table.blocks]
        if table.legend:
            paragraphs.insert(0, "\n".join(table.legend))
        return "\n\n".join(paragraphs)

    def _thresholds(self) -> "PolicyTable":
        from exactdice.games.policy_table import policy_table

        limits.FACES.check(len(self), "the table of the policy", "look single choices up")
        return policy_table(self.items())

    def _repr_html_(self) -> str:
        if len(self) <= _DISPLAYED_CHOICES:
            with suppress(DiceError):  # some later choice may have no best option
                table = self._thresholds()
                if table.is_much_shorter_than(len(self)):
                    sentences = [f"{len(self):,} choices.", *table.legend]
                    headings, rows = table.blocks[0]
                    more = len(rows) > ROWS or len(table.blocks) > 1
                    if more:
                        sentences.append("table() has the rest.")
                    return html_table(" ".join(sentences), headings, rows[:ROWS], more=more)
        return super()._repr_html_()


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
