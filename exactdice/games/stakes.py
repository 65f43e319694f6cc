"""What a best play is played for: its settings, checked."""

from typing import NamedTuple

from gmpy2 import mpq

from exactdice.arith.inputs import Number, rational
from exactdice.arith.text import brief
from exactdice.errors import DiceError


class Stakes(NamedTuple):
    """Pickles hold these in their order, so a new one goes last, with a default."""

    per_roll: mpq
    never: mpq
    minimize: bool
    discount: mpq = mpq(1)
    is_average: bool = False
    do_states_choose: bool = False  # as in arrays; under a rule, a state rolls

    def with_criterion(self, discount: Number | None, average: bool) -> "Stakes":
        """Return the stakes with the user's discount or mean, checked."""
        if discount is None:
            return self._replace(is_average=bool(average))
        if average:
            raise DiceError("give a discount or average=True, but not both")
        factor = rational(discount, "the discount")
        if not 0 <= factor <= 1:
            raise DiceError(
                f"the discount must be from 0 to 1, such as 0.95; got {brief(discount)}"
            )
        return self._replace(discount=factor)
