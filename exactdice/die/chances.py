"""A read-only table of chances, which need not add up to 1."""

import itertools
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any, cast, overload

from exactdice import limits
from exactdice.arith.convert import is_sympy, public
from exactdice.arith.inputs import is_number
from exactdice.arith.text import brief, fraction_text
from exactdice.arith.types import Rational
from exactdice.die.weight_table import Face, Uniform, Weight, Weights, count_of, ratio
from exactdice.display import (
    LONGEST_NAME,
    ROWS,
    Axes,
    chance_cells,
    check_kind,
    decimal_text,
    draw,
    html_table,
    text_table,
)
from exactdice.errors import DiceError
from exactdice.reals import Real
from exactdice.storing import Stored, stored_as

if TYPE_CHECKING:
    from typing_extensions import TypeVar

    V = TypeVar("V", covariant=True, default=Rational)
else:
    from typing import TypeVar

    V = TypeVar("V", covariant=True)

T = TypeVar("T")

SHOWN = 30  # the entries of a repr


class Chances(Stored, Mapping[Face, V]):
    """A mapping from outcome to probability, in which what cannot occur has chance 0.

    A game returns these where its chances fall short of 1, since it may never end.

    Examples:
        >>> from exactdice import Game, Stop
        >>> def step(state, face):
        ...     if state == "start" and face == 6:
        ...         return Stop("out")
        ...     return "stuck"
        >>> outcomes = Game(step, "start").outcomes
        >>> outcomes["out"], outcomes["anything else"]
        (Fraction(1, 6), Fraction(0, 1))
    """

    __slots__ = ("_total", "_weights")
    _label = "outcome"

    def __init__(self, weights: Weights, total: Weight = 1) -> None:
        self._weights = weights
        self._total = total

    def _recipe(self) -> tuple[Any, ...]:
        if isinstance(self._weights, Uniform):
            return _restored, self._weights.faces, self._total
        return _restored, self._weights, self._total

    def _answer(self, value: Weight) -> V:
        return cast(V, public(value))

    def _chance(self, face: Face) -> Weight:
        """Return the same as self[face], under its true type."""
        return cast(Weight, self[face])

    def __getitem__(self, face: Face) -> V:
        if face in self:
            return self._answer(ratio(self._weights[as_key(face)], self._total))
        first = next(iter(self._weights.values()), None)
        if isinstance(first, Real) or isinstance(self._total, Real):
            return self._answer(Real(0))
        return self._answer(0)

    def __contains__(self, face: object) -> bool:
        try:
            return as_key(face) in self._weights
        except TypeError:  # it is unhashable
            return False

    @overload
    def get(self, face: Face) -> V | None: ...
    @overload
    def get(self, face: Face, default: T) -> V | T: ...
    def get(self, face: Face, default: object = None) -> object:
        """Return the chance of a face that can occur, else the default.

        Examples:
            >>> from exactdice import Die
            >>> Die(6).get(6), Die(6).get(7, "no such face")
            (Fraction(1, 6), 'no such face')
        """
        if face in self:
            return self[face]
        return default

    def __iter__(self) -> Iterator[Face]:
        return iter(self._weights)

    def __len__(self) -> int:
        return len(self._weights)

    def __bool__(self) -> bool:
        return sides(self) > 0

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Mapping):
            return NotImplemented
        theirs = other
        if isinstance(other, Chances):
            theirs = other._weights
        if sides(self) != count_of(theirs):
            return False
        mine = self._weights
        if isinstance(mine, Uniform) and isinstance(theirs, Uniform):
            return mine.faces in (theirs.faces, theirs.faces[::-1])
        return all(face in other and self[face] == other[face] for face in self)

    def __hash__(self) -> int:
        if sides(self) > limits.FACES.most:
            return hash(sides(self))
        return hash(frozenset(self))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {abridged(self, sides(self))}>"

    def _repr_html_(self) -> str:
        faces, caption = self._shown_faces()
        rows = (decimal_text(str(face), self._chance(face)) for face in faces)
        return html_table(caption, (self._label, "exact", "decimal"), rows, more=sides(self) > ROWS)

    def _shown_faces(self) -> tuple[list[Face], str]:
        """Return the faces that a notebook shows, the likeliest if possible, and their caption."""
        weights = self._weights
        first_faces = list(itertools.islice(self, ROWS))
        is_long = ROWS < sides(self) <= limits.FACES.most
        if not is_long or type(weights[first_faces[0]]) not in (int, Fraction):
            return first_faces, "probabilities"
        ranked = sorted(weights, key=weights.__getitem__, reverse=True)
        likeliest = set(ranked[:ROWS])
        faces = [face for face in self if face in likeliest]
        if weights[ranked[ROWS - 1]] == weights[ranked[ROWS]]:
            return faces, f"{ROWS} of {sides(self):,}; no other has a higher chance"
        return faces, f"the {ROWS} likeliest of {sides(self):,}"

    def table(self) -> str:
        """Return the chances as text: each face with its fraction and its percentage, cut off.

        Raises:
            LimitError: If there are too many rows.

        Examples:
            >>> from exactdice import Die
            >>> print(Die({"H": 3, "T": 1}).table())
            face  chance  percent
            H     3/4     75%
            T     1/4     25%
        """
        limits.ROWS.check(sides(self), "the table")
        rows = [(self._label, "chance", "percent")]
        rows += [_table_row(face, self._chance(face)) for face in self]
        return text_table(rows)

    def plot(self, ax: Axes | None = None, *, label: str | None = None, kind: str = "pmf") -> Axes:
        """Draw the chances with matplotlib, beside what the Axes has already, and return the Axes.

        Args:
            ax: The Axes. The default is the current one.
            label: The name in the legend.
            kind: "pmf", "cdf", "sf" or "at-least".

        Raises:
            DiceError: If the chances have symbols, or any but the pmf is asked of faces that are
                no numbers.

        Examples:
            >>> from matplotlib.figure import Figure
            >>> from exactdice import Die
            >>> Die("2d6").plot(Figure().subplots()).get_title()
            '2d6'
        """
        check_kind(kind)
        limits.ROWS.check(sides(self), "the plot")
        faces = list(self)
        if all(map(is_number, faces)):
            faces.sort()
        elif kind != "pmf":
            raise DiceError(f"a plot of the {kind} needs faces that are numbers")
        weights = [self._weights[face] for face in faces]
        if kind == "cdf":
            weights = list(itertools.accumulate(weights))
        elif kind == "sf":
            weights = [self._total - weight for weight in itertools.accumulate(weights)]
        elif kind == "at-least":
            weights = list(itertools.accumulate(weights[::-1]))[::-1]
        heights: list[Weight] = [public(ratio(weight, self._total)) for weight in weights]
        name = self._title()
        return draw(
            ax, faces, heights, unit=self._label, name=name, title=name, label=label, kind=kind
        )

    def _title(self) -> str:
        """Return a name for a plot. The likeliest face tells apart two dice with as many."""
        if sides(self) == 1:
            return f"one {self._label}"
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


def _table_row(face: Face, chance: Weight) -> tuple[str, str, str]:
    if type(face) in (int, Fraction):
        name = fraction_text(face)
    else:
        name = str(face)
    return name, *chance_cells(chance)


def as_reals(chances: Chances[object]) -> Chances[Real]:
    """Return the same chances as Reals."""
    return Chances(chances._weights, Real(chances._total))


def as_key(face: Face) -> Face:
    """Return a list as a tuple, so that the pattern [6, 6] finds the outcome (6, 6)."""
    if isinstance(face, list):
        return tuple(face)
    return face


@stored_as("chances")
def _restored(weights: Weights | range, total: Weight) -> Chances:
    if isinstance(weights, range):
        return Chances(Uniform(weights), total)
    return Chances(weights, total)


def sides(chances: Chances[object]) -> int:
    """Return the number of faces, which `len` cannot do past 2**63."""
    return count_of(chances._weights)


def abridged(table: Mapping[Face, object], size: int) -> str:
    """Return the start of a table, as a dict is written."""
    entries = [f"{brief(face)}: {brief(table[face])}" for face in itertools.islice(table, SHOWN)]
    if size > SHOWN:
        entries.append("...")
    return "{" + ", ".join(entries) + "}"


def selected(chances: Chances[object], outcome: Face) -> list[Face]:
    """Return the outcome, or those that pass a predicate, if any of them can occur."""
    if outcome in chances:
        return [as_key(outcome)]
    if not callable(outcome):
        raise DiceError(
            f"the outcome {brief(outcome)} is impossible, so it cannot be given; "
            f"the outcomes are {brief(list(itertools.islice(chances, 7)))}"
        )
    limits.FACES.check(sides(chances), "the condition")
    kept = [face for face in chances if outcome(face)]
    if not kept:
        raise DiceError("the condition is impossible, so it cannot be given: no outcome passes it")
    return kept
