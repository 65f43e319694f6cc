"""The public class of Galton–Watson branching processes."""

from typing import Self

from exactdice.arith.types import Rational
from exactdice.die import Chances, Die, selected
from exactdice.errors import DiceError
from exactdice.games import Condition, LawProcess, conditioned_name
from exactdice.infinite.generations import BranchingLaw
from exactdice.reals import Real
from exactdice.storing import stored_as


@stored_as("branching")
class Branching(LawProcess[BranchingLaw]):
    """A population in which each member has children by a die, and then dies.

    `until.extinct` returns one. Its duration counts the generations.

    Examples:
        >>> from exactdice import until
        >>> population = until.extinct({0: 1, 2: 2})
        >>> population.outcomes[None], population.duration.cdf(2)
        (Fraction(1, 2), Fraction(11, 27))
    """

    _unit = "generations"

    @property
    def outcomes(self) -> Chances[Rational | Real]:
        """The chance of the outcome None, which is extinction. It is a Die if that is sure."""
        chance = self._law.extinction_chance
        if not self._law.may_not_end():
            return Die([None])
        if not isinstance(chance, Real) and chance == 0:
            return Chances({})
        return Chances({None: chance})

    def given(self, outcome: Condition) -> Self:
        """Return the same population, if it surely dies out.

        Args:
            outcome: None, or a function that it passes.

        Raises:
            DiceError: If the condition is impossible, or is not sure.
        """
        selected(self.outcomes, outcome)
        if self._law.may_not_end():
            raise DiceError(
                "a population that may survive takes no condition; for a chance given that it dies "
                "out, divide: duration.cdf(n) / outcomes[None]"
            )
        return type(self)(self._law, conditioned_name(self._name, outcome))
