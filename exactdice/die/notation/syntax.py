"""The tree of a roll. Each node is rolled on its own, so its parts are independent."""

from fractions import Fraction
from typing import NamedTuple, TypeAlias

from exactdice.die.arithmetic import RELATIONS
from exactdice.die.weight_table import Face, Weights

Amount: TypeAlias = int | Fraction


class Test(NamedTuple):
    """A condition on one die, such as >=7."""

    relation: str  # one of RELATIONS
    bound: Amount

    def passes(self, face: Face) -> bool:
        """Tell whether the face meets the condition."""
        return RELATIONS[self.relation](face, self.bound)


class Reroll(NamedTuple):
    """r1 or ro1. The new die gets the rerolls and clamps that stand before this one."""

    test: Test
    is_once: bool


class Clamp(NamedTuple):
    """min2 or max5."""

    bound: Amount
    is_least: bool

    def apply(self, face: Face) -> Face:
        """Return what the face counts as."""
        if self.is_least:
            return max(face, self.bound)
        return min(face, self.bound)


class Selection(NamedTuple):
    """kh3, dl1 and their kin."""

    number: int
    is_drop: bool
    keeps_highest: bool

    def kept_of(self, count: int) -> int:
        """Return how many of so many dice are kept."""
        if self.is_drop:
            return count - self.number
        return self.number

    def apply(self, hand: tuple[Face, ...]) -> tuple[Face, ...]:
        """Return what is kept of a sorted hand."""
        kept = self.kept_of(len(hand))
        if self.keeps_highest:
            return hand[len(hand) - kept :]
        return hand[:kept]


class Explosion(NamedTuple):
    """! adds another die for each highest face. !! adds that roll to the same die."""

    is_compound: bool


class Successes(NamedTuple):
    """cs>=7."""

    test: Test

    def apply(self, face: Face) -> int:
        """Return what the face counts as."""
        return int(self.test.passes(face))


Modifier: TypeAlias = Reroll | Clamp | Selection | Explosion | Successes


class Constant(NamedTuple):
    """A number."""

    value: Amount


class Dice(NamedTuple):
    """The sum of so many dice, after their modifiers, from left to right."""

    number: "Node"
    die: Weights
    modifiers: tuple[Modifier, ...] = ()


class Sum(NamedTuple):
    """The sum of two or more terms."""

    terms: tuple["Node", ...]


class Product(NamedTuple):
    """A first factor, and then each other with its sign: *, / or //."""

    first: "Node"
    others: tuple[tuple[str, "Node"], ...]


class Function(NamedTuple):
    """max, min, floor, ceil, abs, or - for the negative."""

    name: str
    arguments: tuple["Node", ...]


class Bracket(NamedTuple):
    """A total in brackets. Dice in it are no longer single dice to a comparison."""

    inner: "Node"


class Comparison(NamedTuple):
    """1 if the totals stand in the relation, and else 0."""

    relation: str
    left: "Node"
    right: "Node"


Node: TypeAlias = Constant | Dice | Sum | Product | Function | Bracket | Comparison
