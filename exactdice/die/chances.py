"""A read-only table of chances, which need not add up to 1."""

import itertools
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from gmpy2 import mpq

from exactdice.arith import limits
from exactdice.arith.convert import Exact, public
from exactdice.arith.text import brief
from exactdice.die.weights import Face, Uniform, Weights
from exactdice.display import notebook
from exactdice.display.plot import Axes, draw
from exactdice.errors import DiceError

SHOWN = 30  # the entries of a repr


class Chances(Mapping[Face, Exact]):
    """A mapping from outcome to probability, in which what cannot occur has chance 0."""

    __slots__ = ("_total", "_weights")
    _label = "outcome"

    def __init__(self, weights: Weights, total: Exact = 1) -> None:
        self._weights, self._total = weights, total

    def __getitem__(self, face: Face) -> Exact:
        if face not in self:
            return Fraction(0)
        weight = self._weights[as_key(face)]
        return public((mpq(weight) if isinstance(weight, int) else weight) / self._total)

    def __contains__(self, face: object) -> bool:
        try:
            return as_key(face) in self._weights
        except TypeError:  # it is unhashable
            return False

    def get(self, face: Face, default: Any = None) -> Exact:
        """Return the chance of a face that can occur, else the default."""
        return self[face] if face in self else default  # noqa: SIM401

    def __iter__(self) -> Iterator[Face]:
        return iter(self._weights)

    def __len__(self) -> int:
        return len(self._weights)

    def __bool__(self) -> bool:
        return sides(self) > 0

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Mapping):
            return NotImplemented
        if sides(self) != (sides(other) if isinstance(other, Chances) else len(other)):
            return False
        mine, theirs = self._weights, getattr(other, "_weights", None)
        if isinstance(mine, Uniform) and isinstance(theirs, Uniform):
            return mine.faces in (theirs.faces, theirs.faces[::-1])
        return all(face in other and self[face] == other[face] for face in self)

    def __hash__(self) -> int:
        return hash(frozenset(self) if sides(self) <= limits.FACES.most else sides(self))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {abridged(self, sides(self))}>"

    def _repr_html_(self) -> str:
        rows = ((str(face), self[face]) for face in itertools.islice(self, notebook.ROWS))
        return notebook.table("probabilities", self._label, rows, more=sides(self) > notebook.ROWS)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the chances on the current matplotlib Axes, or on `ax`, and return it."""
        limits.ROWS.check(sides(self), "the plot")
        return draw(ax, list(self), list(self.values()), self._label, "")


def as_key(face: Face) -> Face:
    """Return a list as a tuple, so that the pattern [6, 6] finds the outcome (6, 6)."""
    return tuple(face) if isinstance(face, list) else face


def sides(chances: Chances) -> int:
    """Return the number of faces, which `len` cannot do past 2**63."""
    weights = chances._weights
    return weights.count if isinstance(weights, Uniform) else len(weights)


def abridged(table: Mapping[Face, Exact], size: int) -> str:
    """Return the start of a table, as a dict is written."""
    entries = [f"{brief(face)}: {brief(table[face])}" for face in itertools.islice(table, SHOWN)]
    return "{" + ", ".join(entries + ["..."] * (size > SHOWN)) + "}"


def selected(chances: Chances, outcome: Any) -> list[Face]:
    """Return the outcome, or those that pass a predicate, if any of them can occur."""
    if outcome in chances:
        return [as_key(outcome)]
    if not callable(outcome):
        raise DiceError(
            f"the outcome {brief(outcome)} is impossible, so it cannot be given; "
            f"the outcomes are {brief(list(itertools.islice(chances, 7)))}"
        )
    limits.FACES.check(sides(chances), "the condition")
    if not (kept := [face for face in chances if outcome(face)]):
        raise DiceError("the condition is impossible, so it cannot be given: no outcome passes it")
    return kept
