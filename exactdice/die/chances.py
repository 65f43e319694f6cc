"""A read-only table of chances, which need not add up to 1."""

import itertools
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any, cast

from exactdice import limits
from exactdice.arith.convert import is_sympy, public
from exactdice.arith.inputs import is_number
from exactdice.arith.text import brief, fraction_text
from exactdice.arith.types import Exact, Rational
from exactdice.die.sums import count_of
from exactdice.die.weight_table import Face, Uniform, Weights, ratio
from exactdice.display import (
    LONGEST_NAME,
    ROWS,
    Axes,
    check_kind,
    decimal_text,
    draw,
    html_table,
    text_table,
)
from exactdice.errors import DiceError
from exactdice.reals import Real, readable
from exactdice.storing import Stored, stored_as

if TYPE_CHECKING:
    from typing_extensions import TypeVar

    V = TypeVar("V", covariant=True, default=Rational)
else:
    from typing import TypeVar

    V = TypeVar("V", covariant=True)

SHOWN = 30  # the entries of a repr
_TITLE = 30  # characters, up to which the repr is the title of a plot


class Chances(Stored, Mapping[Face, V]):
    """A mapping from outcome to probability, in which what cannot occur has chance 0."""

    __slots__ = ("_total", "_weights")
    _label = "outcome"

    def __init__(self, weights: Mapping[Face, Exact | Real], total: Exact | Real = 1) -> None:
        self._weights, self._total = weights, total

    def _recipe(self) -> tuple[Any, ...]:
        weights = self._weights
        return _restored, weights.faces if isinstance(weights, Uniform) else weights, self._total

    def __getitem__(self, face: Face) -> V:
        if face not in self:
            first = next(iter(self._weights.values()), None)
            is_real = isinstance(first, Real) or isinstance(self._total, Real)
            return cast(V, Real(0) if is_real else Fraction(0))
        return cast(V, public(ratio(self._weights[as_key(face)], self._total)))

    def __contains__(self, face: object) -> bool:
        try:
            return as_key(face) in self._weights
        except TypeError:  # it is unhashable
            return False

    def get(self, face: Face, default: Any = None) -> Any:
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
        faces, caption = list(itertools.islice(self, ROWS)), "probabilities"
        weights = self._weights
        if ROWS < sides(self) <= limits.FACES.most and type(weights[faces[0]]) in (int, Fraction):
            ranked = sorted(weights, key=weights.__getitem__, reverse=True)
            likeliest = set(ranked[:ROWS])
            faces = [face for face in self if face in likeliest]
            caption = f"the {ROWS} likeliest of {sides(self):,}"
            if weights[ranked[ROWS - 1]] == weights[ranked[ROWS]]:
                caption = f"{ROWS} of {sides(self):,}; no other has a higher chance"
        rows = (decimal_text(str(face), self[face]) for face in faces)
        return html_table(caption, (self._label, "exact", "decimal"), rows, more=sides(self) > ROWS)

    def table(self) -> str:
        """Return the chances as text: each face with its fraction and its percentage, cut off."""
        limits.ROWS.check(sides(self), "the table")
        rows = [(self._label, "chance", "percent")]
        for face, chance in self.items():
            name = fraction_text(face) if type(face) in (int, Fraction) else str(face)
            if is_sympy(chance):
                rows.append((name, str(chance), ""))
            else:
                exact = fraction_text(chance) if isinstance(chance, Fraction) else ""
                rows.append((name, exact, f"{readable(100 * Real(cast(Real, chance)), 4)}%"))
        return text_table(rows)

    def plot(self, ax: Axes | None = None, *, label: str | None = None, kind: str = "pmf") -> Axes:
        """Draw the pmf, cdf or sf on the current matplotlib Axes, or on `ax`, and return it."""
        check_kind(kind)
        limits.ROWS.check(sides(self), "the plot")
        faces: list[Face] = list(self)
        if all(map(is_number, faces)):
            faces.sort()
        elif kind != "pmf":
            raise DiceError(f"a plot of the {kind} needs faces that are numbers")
        heights: list[Exact] = [self[face] for face in faces]
        if kind != "pmf":
            sums = itertools.accumulate(self._weights[face] for face in faces)
            heights = [
                public(ratio(w if kind == "cdf" else self._total - w, self._total)) for w in sums
            ]
        name = self._title()
        return draw(ax, faces, heights, unit=self._label, name=name, label=label, kind=kind)

    def _title(self) -> str:
        """Return a name for a plot. The likeliest face tells apart two dice with as many."""
        name = repr(self)
        if len(name) <= _TITLE:
            return name
        name = f"{sides(self):,} {self._label}s"
        weights = self._weights
        if any(isinstance(weight, Real) or is_sympy(weight) for weight in weights.values()):
            return name  # whether two of these tie may be past deciding
        most = max(weights.values(), default=0)
        likeliest = [face for face, weight in weights.items() if weight == most]
        if len(likeliest) == sides(self):
            return f"{name}, equally likely"
        if len(likeliest) > 2:
            return f"{name}, of which {len(likeliest):,} tie for the highest chance"
        named = f"{name}, likeliest {' and '.join(map(brief, likeliest))}"
        if len(named) > LONGEST_NAME:  # cut short, it could lose the second of two
            return name
        return named


def as_reals(chances: Chances[Any]) -> Chances[Real]:
    """Return the same chances as Reals."""
    return Chances(chances._weights, Real(chances._total))


def as_key(face: Face) -> Face:
    """Return a list as a tuple, so that the pattern [6, 6] finds the outcome (6, 6)."""
    return tuple(face) if isinstance(face, list) else face


@stored_as("chances")
def _restored(weights: Weights | range, total: Exact) -> Chances:
    return Chances(Uniform(weights) if isinstance(weights, range) else weights, total)


def sides(chances: Chances[Any]) -> int:
    """Return the number of faces, which `len` cannot do past 2**63."""
    return count_of(chances._weights)


def abridged(table: Mapping[Face, Exact], size: int) -> str:
    """Return the start of a table, as a dict is written."""
    entries = [f"{brief(face)}: {brief(table[face])}" for face in itertools.islice(table, SHOWN)]
    return "{" + ", ".join(entries + ["..."] * (size > SHOWN)) + "}"


def selected(chances: Chances[Any], outcome: Any) -> list[Face]:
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
