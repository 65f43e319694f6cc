"""Vectors in which each entry has an error of its own.

A `Vector` has one radius for all entries. Where weights or chances differ by thousands of bits,
its small entries would need thousands of digits. A ball has its own exponent and its own radius.
Arithmetic on balls runs at the current precision.
"""

from collections.abc import Iterable, Sequence
from operator import mul
from typing import NamedTuple, TypeAlias

from flint import arb

from exactdice.arith.convert import to_ball
from exactdice.arith.rings import Element
from exactdice.linalg.system import Vector, as_integer, as_integers

BALL_GUARD = 64  # the bits beyond those asked for, at which balls are worked out


class BallVector(NamedTuple):
    """Entry i lies in balls[i]."""

    balls: Sequence[arb]

    def at(self, places: Iterable[int]) -> "BallVector":
        """Return the vector of some entries."""
        return BallVector([self.balls[place] for place in places])

    def scaled(self, factors: Sequence[Element]) -> "BallVector":
        """Return each entry times its whole factor."""
        pairs = zip(self.balls, as_integers(factors), strict=True)
        return BallVector([ball * to_ball(factor) for ball, factor in pairs])


AnyVector: TypeAlias = Vector | BallVector


def balls_of(vector: AnyVector) -> Sequence[arb]:
    """Return a ball around each entry of a vector without symbols."""
    if isinstance(vector, BallVector):
        return vector.balls
    error = arb(0, to_ball(vector.radius))
    denominator = to_ball(as_integer(vector.denominator))
    return [(to_ball(entry) + error) / denominator for entry in as_integers(vector.numerators)]


def ball_dot(left: AnyVector, right: AnyVector) -> arb:
    """Return a ball around the inner product of two vectors without symbols."""
    if isinstance(left, Vector) and isinstance(right, Vector):
        return left.ball_dot(right)
    return sum(map(mul, balls_of(left), balls_of(right)), arb(0))


def as_exact(vector: AnyVector) -> Vector:
    """Return a vector that the caller knows to be exact."""
    if isinstance(vector, BallVector) or vector.radius:
        raise AssertionError("the vector is not exact")
    return vector
