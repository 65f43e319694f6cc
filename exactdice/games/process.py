"""The base of all that is played until it ends: games, walks, populations, races and schemes.

A process has two random results. Its outcome is where it stops, and its duration is when.
"""

import itertools
from abc import abstractmethod
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from typing import Any, Generic, Self, TypeAlias, TypeVar

from exactdice.arith.text import brief
from exactdice.arith.types import Rational
from exactdice.die import Chances, Face, as_reals, sides
from exactdice.display import ROWS, decimal_text, html_table
from exactdice.errors import LimitError
from exactdice.reals import Real, plainest
from exactdice.storing import Stored, stored_as
from exactdice.waiting import Certified, Law, Moment, WaitingTime, law_of

L = TypeVar("L", bound=Law)

Condition: TypeAlias = Face | Callable[[Face], object]  # an outcome, or a test of outcomes


class _Name:
    """Reads `_name`. Unlike a property, it lets a user's subclass set a `name` of its own."""

    def __get__(self, process: "Process | None", owner: type) -> str:
        if process is None:
            return owner.__name__
        return process._name


class Process(Stored):
    """Something that is played until it ends, if it ever does.

    Attributes:
        name: The call that made it, in short.

    Examples:
        >>> from exactdice import Scheme, until
        >>> for process in (until.run(2), until.extinct([0, 0, 1]), Scheme("1/7")):
        ...     print(process.duration.mean, sum(process.outcomes.values()))
        7 1
        3/2 1
        6/5 1
    """

    _name: str
    name = _Name()

    @property
    @abstractmethod
    def outcomes(self) -> Mapping[Face, Rational | Real]:
        """The chance of each outcome."""

    @property
    @abstractmethod
    def duration(self) -> WaitingTime[Rational | Real]:
        """How long it takes."""

    @abstractmethod
    def given(self, outcome: Condition) -> Self:
        """Return the process under a condition on its outcome, or say why that cannot be done."""

    @abstractmethod
    def _certified_outcomes(self) -> Mapping[Face, Real]:
        """Return `outcomes` as Reals."""

    @property
    def certified(self) -> "CertifiedProcess":
        """The outcomes and the duration as Reals.

        Raises:
            DiceError: If the weights have symbols.

        Examples:
            >>> from exactdice import until
            >>> until.extinct([0, 1, 2, 3]).certified.outcomes[None].decimal(5)
            '0.41421'
        """
        return CertifiedProcess(self)

    def __repr__(self) -> str:
        return f"<{self._name}>"


class CertifiedProcess(Stored):
    """The answers of a process as Reals. `certified` returns one.

    Examples:
        >>> from exactdice import Scheme
        >>> certified = Scheme("1/7").certified
        >>> certified.outcomes[True].decimal(6), certified.duration.mean
        ('0.142857', Real('6/5'))
    """

    def __init__(self, process: Process) -> None:
        law_of(process.duration).check_numeric()
        self._process = process

    def _recipe(self) -> tuple[Any, ...]:
        return _certified, self._process

    @property
    def duration(self) -> Certified:
        """How long it takes."""
        return self._process.duration.certified

    @property
    def outcomes(self) -> Mapping[Face, Real]:
        """The chance of each outcome."""
        return self._process._certified_outcomes()

    def __repr__(self) -> str:
        return f"<the certified answers of {self._process._name}>"


@stored_as("certified process")
def _certified(process: Process) -> CertifiedProcess:
    return process.certified


class LawProcess(Process, Generic[L]):
    """A process without a list of states. Its outcomes and its duration come from one law."""

    _unit = "rolls"

    def __init__(self, law: L, name: str) -> None:
        self._law = law
        self._name = name

    def _recipe(self) -> tuple[Any, ...]:
        return type(self), self._law, self._name

    @property
    @abstractmethod
    def outcomes(self) -> Chances[Rational | Real]:
        """The chance of each outcome."""

    def _certified_outcomes(self) -> Chances[Real]:
        return as_reals(self.outcomes)

    @property
    def duration(self) -> WaitingTime[Rational | Real]:
        """How long it takes."""
        return WaitingTime(self._law, self._name, self._unit)

    def _repr_html_(self) -> str:
        return html_summary(
            self._name, self._unit, lambda: self.duration.mean, lambda: self.outcomes
        )


def label_of(argument: object) -> str:
    """Return how an argument stands in a name: a function by its own name."""
    own_name: str | None = getattr(argument, "__name__", None)
    if own_name:
        return own_name
    return brief(argument)


def conditioned_name(name: str, outcome: Hashable) -> str:
    """Return the name of a process under a condition."""
    return f"{name}.given({label_of(outcome)})"


def html_summary(
    name: str,
    unit: str,
    mean: Callable[[], Moment],
    outcomes: Callable[[], Chances[Rational | Real]],
) -> str:
    """Return a table of the mean duration and the first outcomes, as far as the limits allow."""
    rows = []
    count = 0
    with suppress(LimitError):
        rows.append(decimal_text(f"mean {unit}", _written(mean())))
        chances = outcomes()
        count = sides(chances)
        for outcome in itertools.islice(chances, ROWS):
            rows.append(decimal_text(f"P({outcome})", _written(chances[outcome])))
    return html_table(name, ("", "exact", "decimal"), rows, more=count > ROWS)


def _written(value: Moment) -> Moment:
    if isinstance(value, Real):
        return plainest(value)
    return value
