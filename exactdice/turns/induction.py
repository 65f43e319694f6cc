"""The values of a game without cycles, by backward induction: from its ends to its start.

    v(s) = per_roll + discount * (the mean worth of the move)      at a roll or a turn
    v(s) = the highest or the lowest worth of a move               at a choice

For certain digits, each value is rounded down to a multiple of 2**-bits. A mean, a maximum, a swap
and a discount never enlarge an error. So each level adds less than 2**-bits to it, even where the
rounding makes another option look best.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, cast

from flint import arb
from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.convert import to_ball
from exactdice.arith.lazy import lazy
from exactdice.arith.progress import progress
from exactdice.chains import FIRST, ROLL, Effect
from exactdice.decisions.scaling import gain_of
from exactdice.errors import LimitError
from exactdice.reals import Real, computed
from exactdice.storing import Stored, stored_as
from exactdice.tuning import TUNING
from exactdice.turns.batches import batches
from exactdice.turns.model import TurnModel
from exactdice.turns.values import TurnValues

# A Real asks for many guard bits, and then for more if it must. Another pass takes long, so the
# first has enough for some 20 places, and any may fall a little short of what is asked.
_LEAST_BITS = 120
_SPARED_BITS = 32


class Values(NamedTuple):
    """The value of each node, or None. Each is rounded down to so many bits, or else exact."""

    by_node: list[mpq | None]
    bits: int | None = None

    @property
    def known(self) -> Sequence[mpq]:
        """The values, for a caller that looks only at those which are known."""
        return cast(Sequence[mpq], self.by_node)


@stored_as("backward induction")
class Induction(Stored):
    """A game without cycles, and the values that are known: at first, the payoffs of its ends.

    A value is written once, when it is final. So after an interrupt, the work goes on from there.
    """

    def __init__(
        self,
        model: TurnModel,
        values: list[mpq | None],
        per_roll: mpq,
        discount: mpq,
        minimize: bool,
    ) -> None:
        self.model = model
        self.exact = Values(values)
        self.rounded = Values([None] * len(values), bits=0)
        self._per_roll = per_roll
        self._discount = discount
        self._minimize = minimize
        self._turn_values = TurnValues(model)

    def _recipe(self) -> tuple[Any, ...]:
        stakes = self._per_roll, self._discount, self._minimize
        return Induction, self.model, self.exact.by_node, *stakes

    def sign(self, player: int) -> int:
        """Return 1 if a player wants the value high, and -1 if low."""
        if bool(player) == self._minimize:
            return 1
        return -1

    @stored_as("value by backward induction")
    def value_at(self, node: int) -> mpq:
        """Return the exact value of a node."""
        self.solve(self.exact, [node])
        return self.exact.known[node]

    # The options at a node whose value is known

    def worths(self, values: Values, node: int) -> list[mpq]:
        """Return what each move of a node is worth."""
        model = self.model
        outline = model.outline
        if model.is_turn(node):
            moves = range(model.row_starts[node], model.row_starts[node + 1])
            targets = model.targets
            effects = [outline.effects[model.effect_ids[move]] for move in moves]
        else:
            moves = outline.graph.moves(node)
            targets = outline.targets
            effects = list(map(outline.effect, moves))
        known = values.known
        return [_worth(effect, known[targets[k]]) for k, effect in zip(moves, effects, strict=True)]

    def stages(self, values: Values, node: int) -> list[list[mpq]]:
        """Return the mean worth of the keeps of a turn, with 1, 2, ... rolls left."""
        return self._turn_values.stages(node, values.known, self.sign(self.model.menu(node).player))

    # Certain digits

    @lazy
    def _levels(self) -> int:
        """The number of levels that are no ends."""
        return max(self.model.outline.graph.condensation.depths)

    @lazy
    def _exact_bits(self) -> int:
        """About the length of the longest denominator."""
        model = self.model
        of_turns = max(menu.denominator_bits for menu in model.menus)
        of_rolls = max(model.outline.whole_weights).bit_length()
        of_discount = self._discount.denominator.bit_length() - 1
        gain_denominators = {gain_of(effect).denominator for effect in model.outline.effects}
        of_gains = sum(denominator.bit_length() - 1 for denominator in gain_denominators)
        return self._levels * (max(of_turns, of_rolls) + of_discount) + of_gains

    def error(self, values: Values) -> mpq:
        """Return how far any of these values, or the worth of any option, may be from the truth."""
        if values.bits is None:
            return mpq(0)
        return mpq(self._levels, mpz(1) << values.bits)

    def certified_value_at(self, node: int) -> Real:
        """Return the value of a node; without its fraction, if that takes long."""
        is_short = self._exact_bits * self.model.size <= TUNING.written_solution_bits
        if is_short or self.exact.by_node[node] is not None:
            with suppress(LimitError):
                return Real(self.value_at(node))
        return computed(Induction.ball_at, self, node, exact=Induction.value_at)

    @stored_as("ball of a value by backward induction")
    def ball_at(self, node: int, bits: int) -> arb:
        """Return a ball around the value of a node, with a radius of 2**(_SPARED_BITS - bits)."""
        bits = max(_LEAST_BITS, bits + self._levels.bit_length() - _SPARED_BITS)
        if self.exact.by_node[node] is not None or TUNING.rounded_share * bits > self._exact_bits:
            return to_ball(self.value_at(node))
        rounded = self.rounded
        known_bits = rounded.bits or 0
        if known_bits < bits:
            rounded = Values(list(self.exact.by_node), max(bits, 2 * known_bits))
            self.rounded = rounded
        self.solve(rounded, [node])
        return to_ball(rounded.known[node]) + arb(0, to_ball(self.error(rounded)).upper())

    # The induction

    def solve(self, values: Values, nodes: Sequence[int]) -> None:
        """Work out the values of some nodes, and of all that they lead to."""
        by_node, bits = values
        if all(by_node[node] is not None for node in nodes):
            return
        limits.ARRAY_STEPS.check(self.model.steps, "solving the turns", limits.FEWER_STATES)
        planned = list(batches(self.model, nodes, [value is not None for value in by_node]))
        length = 0
        for batch in progress(planned, "solving", len(planned)):
            found = self._values_of([equals[0] for equals in batch], values)
            if bits is None:
                length += 2 * sum(value.denominator.bit_length() for value in found)
                digits = limits.digits_in_bits(length)
                limits.MEMORY.check(digits, "the exact solution", limits.USE_CERTIFIED)
            else:
                found = _rounded_down(found, bits)
            for equals, value in zip(batch, found, strict=True):
                for node in equals:
                    by_node[node] = value

    def _values_of(self, batch: Sequence[int], values: Values) -> list[mpq]:
        if not self.model.is_turn(batch[0]):
            return [self._plain_value(node, values) for node in batch]
        sign = self.sign(self.model.menu(batch[0]).player)
        return list(map(self._before_roll, self._turn_values.means(batch, values.known, sign)))

    def _plain_value(self, node: int, values: Values) -> mpq:
        """Return the value of a roll or a choice."""
        outline = self.model.outline
        moves = outline.graph.moves(node)
        worths = self.worths(values, node)
        if outline.kinds[node] == ROLL:
            weights = [outline.whole_weights[outline.weight_ids[move]] for move in moves]
            weighted = sum((w * worth for w, worth in zip(weights, worths, strict=True)), mpq(0))
            return self._before_roll(weighted / sum(weights))
        if self.sign(outline.kinds[node] - FIRST) == 1:
            return max(worths)
        return min(worths)

    def _before_roll(self, mean: mpq) -> mpq:
        return self._per_roll + self._discount * mean


def _worth(effect: Effect, value: mpq) -> mpq:
    if effect.swaps:
        return gain_of(effect) + 1 - value
    return gain_of(effect) + value


def _rounded_down(values: Sequence[mpq], bits: int) -> list[mpq]:
    unit = mpz(1) << bits
    return [mpq((value.numerator << bits) // value.denominator, unit) for value in values]
