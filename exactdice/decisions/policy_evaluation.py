"""The mean reward of one policy for each roll, and its relative values.

    g(s) = the mean of g(t)                     over the moves from s to t
    h(s) = r(s) - rolls(s) * g(s) + the mean of h(t)

Here r is the mean reward of a node, and rolls is 1 at a roll and 0 at a choice. Each recurrent
class has a reference node, at which h is 0. With the reward x and the rolls t until a reference or
an end is met, a class has

    g = (the reward of one cycle from its reference) / (the rolls of that cycle),

which is the renewal-reward theorem, and holds for periodic classes too. At an end g is 0. If g is
the same everywhere, then h = x - g t. Else g and h each take one more solution of the same system.
"""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, cast

from flint import arb
from gmpy2 import mpq

from exactdice.arith.convert import to_ball
from exactdice.arith.lazy import lazy
from exactdice.arith.rings import INTEGERS, FieldElement
from exactdice.arith.types import Integer
from exactdice.chains.model import Model
from exactdice.linalg import Solver, Vector, as_integer, as_integers
from exactdice.linalg.ball_vector import balls_of
from exactdice.storing import Stored, stored_as


class Numerators(NamedTuple):
    """A value for each node, over one positive denominator."""

    numerators: Sequence[Integer]
    denominator: Integer


class Evaluation(NamedTuple):
    """The mean rewards g, and the relative values h."""

    means: Numerators
    relative: Numerators


def _whole(vector: Vector) -> Numerators:
    numerators = as_integers(vector.numerators)
    denominator = as_integer(vector.denominator)
    if denominator < 0:
        return Numerators([-numerator for numerator in numerators], -denominator)
    return Numerators(numerators, denominator)


@stored_as("chain of a policy")
class PolicyChain(Stored):
    """A Markov chain whose nodes earn, and may take a roll. Both are times their total weights.

    Each recurrent class must have a roll.
    """

    def __init__(self, model: Model, rewards: Sequence[int], rolls: Sequence[int]) -> None:
        self._model = model
        self._rewards = rewards
        self._rolls = rolls
        # A class that another policy has too gets the same reference, as policy iteration needs.
        self._references = []
        for nodes in model.recurrent_classes:
            self._references.append(min(node for node in nodes if rolls[node]))

    def _recipe(self) -> tuple[Any, ...]:
        return PolicyChain, self._model, self._rewards, self._rolls

    @property
    def is_unichain(self) -> bool:
        """Whether every node leads to one recurrent class, and none to an end."""
        return len(self._references) == 1 and not self._model.ends

    @lazy
    def _solver(self) -> Solver:
        system, _ = self._model.system(self._references)
        return Solver(system)

    def _until_reference(self, amounts: Sequence[Integer], denominator: Integer = 1) -> Vector:
        """Return the right side for the sum of these amounts, until a reference is met."""
        right = list(amounts)
        for node in self._references:
            right[node] = 0
        return Vector(right, denominator)

    def _solve(self, right: Vector, wanted: Collection[int] | None = None) -> Numerators:
        return _whole(self._solver.exact(right, wanted, transposed=False))

    def _class_mean(self, reference: int, earned: Numerators, taken: Numerators) -> mpq:
        reward: Integer = self._rewards[reference] * earned.denominator
        rolls: Integer = self._rolls[reference] * taken.denominator
        for target, weight in self._model.row(reference):
            reward += as_integer(weight) * earned.numerators[target]
            rolls += as_integer(weight) * taken.numerators[target]
        return mpq(reward * taken.denominator, rolls * earned.denominator)

    def evaluate(self) -> Evaluation:
        """Return g and h exactly."""
        earned = self._solve(self._until_reference(self._rewards))
        taken = self._solve(self._until_reference(self._rolls))
        by_node = dict.fromkeys(self._model.ends, mpq(0))
        for reference in self._references:
            by_node[reference] = self._class_mean(reference, earned, taken)
        if len(set(by_node.values())) == 1:
            return _with_one_mean(next(iter(by_node.values())), earned, taken)
        at_rest = [by_node.get(node, mpq(0)) for node in range(self._model.graph.size)]
        means = self._solve(Vector(*INTEGERS.common(cast(list[FieldElement], at_rest))))
        excess = []
        for reward, rolls, mean in zip(self._rewards, self._rolls, means.numerators, strict=True):
            excess.append(reward * means.denominator - rolls * mean)
        return Evaluation(means, self._solve(self._until_reference(excess, means.denominator)))

    # With one recurrent class

    @stored_as("mean reward of a policy")
    def mean(self) -> mpq:
        """Return g, without the relative values."""
        [reference] = self._references
        wanted = set(self._model.graph.row(reference))
        earned = self._solve(self._until_reference(self._rewards), wanted)
        taken = self._solve(self._until_reference(self._rolls), wanted)
        return self._class_mean(reference, earned, taken)

    @stored_as("ball of the mean reward of a policy")
    def ball_of_mean(self, bits: int) -> arb:
        """Return a ball around g."""
        enclosure = self.enclose(bits)
        if enclosure is None:
            return to_ball(self.mean())
        mean, _ = enclosure
        return mean

    def enclose(self, bits: int) -> tuple[arb, list[arb]] | None:
        """Return balls around g and h, at the current precision; None if floats fail."""
        [reference] = self._references
        solutions = []
        cycles = []
        for amounts in (self._rewards, self._rolls):
            right = self._until_reference(amounts)
            solution = self._solver.balls.enclosed(right, None, bits, transposed=False)
            if solution is None:
                return None
            balls = balls_of(solution)
            cycle = to_ball(amounts[reference])
            for target, weight in self._model.row(reference):
                cycle += to_ball(as_integer(weight)) * balls[target]
            solutions.append(balls)
            cycles.append(cycle)
        mean = cycles[0] / cycles[1]
        return mean, [x - mean * t for x, t in zip(*solutions, strict=True)]


def _with_one_mean(mean: mpq, earned: Numerators, taken: Numerators) -> Evaluation:
    """Return g everywhere, and h = x - g t."""
    x_factor = mean.denominator * taken.denominator
    t_factor = mean.numerator * earned.denominator
    pairs = zip(earned.numerators, taken.numerators, strict=True)
    relative = [x * x_factor - t * t_factor for x, t in pairs]
    return Evaluation(
        Numerators([mean.numerator] * len(relative), mean.denominator),
        Numerators(relative, earned.denominator * x_factor),
    )
