"""The mean and the variance of a sum of rewards over a play."""

import itertools
import math
from collections.abc import Callable, Sequence
from functools import partial
from operator import mul
from typing import Any

import gmpy2
from gmpy2 import mpq

from exactdice.arith.convert import is_sympy, to_ball
from exactdice.arith.lazy import lazy
from exactdice.arith.sums import sum_of_products
from exactdice.arith.types import Exact
from exactdice.chains.chain import Chain, question
from exactdice.errors import DiceError
from exactdice.linalg import IndexArray, Vector
from exactdice.reals import Real
from exactdice.storing import Stored, stored_as


@stored_as("rewards")
class Rewards(Stored):
    """Move k earns amounts[codes[k]], and a start amounts[starts[its place]]."""

    def __init__(
        self, amount_ids: IndexArray, amounts: Sequence[Exact], starts: Sequence[int]
    ) -> None:
        self.amount_ids, self.amounts, self.starts = amount_ids, amounts, starts
        self.is_symbolic = any(map(is_sympy, amounts))

    def _recipe(self) -> tuple[Any, ...]:
        return Rewards, self.amount_ids, self.amounts, self.starts

    @lazy
    def parts(self) -> list[tuple[Exact, list[int]]]:
        """The amounts as a sum of units, which may be symbols, times whole numbers."""
        tables: dict[Exact, list[mpq]] = {}
        for place, amount in enumerate(self.amounts):
            terms = amount.expand().as_coefficients_dict() if is_sympy(amount) else {1: amount}
            for unit, c in terms.items():
                table = tables.setdefault(1 if unit == 1 else unit, [mpq(0)] * len(self.amounts))
                table[place] = mpq(int(c.numerator), int(c.denominator))
        scales = {
            unit: gmpy2.lcm(*(c.denominator for c in table)) for unit, table in tables.items()
        }
        return [
            (
                sum_of_products([(unit, mpq(1, scales[unit]))]),
                [int(c * scales[unit]) for c in table],
            )
            for unit, table in tables.items()
        ]


def endless(chain: Chain, rewards: Rewards) -> float:
    """Return the sum that the traps make infinite, or else 0."""
    moves = (
        k
        for part in chain.recurrent_classes
        for node in part
        for k in chain.model.graph.moves(node)
    )
    amounts = [
        x for code in {rewards.amount_ids[k] for k in moves} if (x := rewards.amounts[code]) != 0
    ]
    if not amounts:
        return 0
    if all(x.is_positive if is_sympy(x) else x > 0 for x in amounts):
        return math.inf
    if all(x.is_negative if is_sympy(x) else x < 0 for x in amounts):
        return -math.inf
    raise DiceError(
        "the game may go on for ever with both gains and losses, so their sum has no mean; "
        "condition on an outcome with given()"
    )


def _earned(chain: Chain, rewards: Rewards, table: list[int], onward: Vector | None) -> Vector:
    """Return, for each node, the sum of weight * reward * onward[target] over its moves."""
    model, totals = chain.model, chain.fundamental.totals
    terms = map(
        mul,
        map(model.elements.__getitem__, model.weight_ids),
        map(table.__getitem__, rewards.amount_ids),
    )
    if onward is not None:
        terms = map(mul, terms, map(onward.numerators.__getitem__, model.targets))
    sums = (
        sum(itertools.islice(terms, high - low))
        for low, high in itertools.pairwise(model.row_starts)
    )
    tops = [top if total else 0 for top, total in zip(sums, totals, strict=True)]
    if onward is None:
        return Vector(tops)
    return Vector(
        tops,
        onward.denominator,
        onward.radius and onward.radius * max(totals) * max(map(abs, table)),
    )


def _at_start(
    chain: Chain, rewards: Rewards, table: list[int], onward: Callable[[], Vector | None], bits: int
) -> Exact:
    """Return the same for the moves by which the play starts."""
    weights = [chain.ring.lift(entry.weight) for entry in chain.start]
    tops = [weight * table[code] for weight, code in zip(weights, rewards.starts, strict=True)]
    values = (onward() if any(tops) else None) or Vector([1] * chain.model.graph.size)
    own = values._replace(numerators=[values.numerators[entry.node] for entry in chain.start])
    return Vector(tops, sum(weights)).dot(own, chain.ring, as_ball=bits > 0)


def _total(terms: list[tuple[Exact, ...]], bits: int) -> Exact:
    """Return the sum of the products of a value and its units."""
    if bits:
        return sum(value * to_ball(math.prod(units)) for value, *units in terms)
    return sum_of_products(terms)


@question("mean_reward")
def mean_reward(chain: Chain, rewards: Rewards, bits: int) -> Exact:
    """Each move adds its reward as often as it is made, times the chance of the condition after."""
    terms = []
    for place, (unit, table) in enumerate(rewards.parts):
        ask = chain.value if chain.condition is None else chain.long_value
        later = ask(*_right(chain, rewards, place, bits), bits)
        first = _at_start(chain, rewards, table, lambda: chain.condition_chances(bits), bits)
        terms.append((chain.share(first + later, bits), unit))
    return _total(terms, bits)


def _right(
    chain: Chain, rewards: Rewards, place: int, bits: int
) -> tuple[Any, Callable[[], Vector]]:
    """Return the key and the right side for the mean of one part of the rewards."""
    table = rewards.parts[place][1]
    key = "reward", rewards.amount_ids.tobytes(), tuple(table), chain.condition
    return key, lambda: _earned(chain, rewards, table, chain.condition_chances(bits))


@question("variance_of_reward")
def variance_of_reward(chain: Chain, rewards: Rewards, bits: int) -> Exact:
    """The square of the sum has each reward's own square, and twice its product with all later."""

    def moment(key: Any, table: list[int], onward: Callable[[], Vector | None]) -> Exact:
        later = chain.long_value(key, lambda: _earned(chain, rewards, table, onward()), bits)
        return chain.share(_at_start(chain, rewards, table, onward, bits) + later, bits)

    terms = []
    for (a, (unit, table)), (b, (other, second)) in itertools.product(
        enumerate(rewards.parts), repeat=2
    ):
        key, right = _right(chain, rewards, b, bits)
        own = moment(
            (key, a, "own", tuple(table)),
            list(map(mul, table, second)),
            lambda: chain.condition_chances(bits),
        )
        later = moment(
            (key, a, "later", tuple(table)), table, partial(chain.values, key, right, bits)
        )
        terms.append((own + 2 * later, unit, other))
    mean = mean_reward(chain, rewards, bits)
    return _total(terms, bits) - mean * mean


def mean_total(chain: Chain, rewards: Rewards) -> Exact:
    """Return the mean of the sum, which may be infinite."""
    return endless(chain, rewards) or mean_reward(chain, rewards, 0)


def certified_mean_total(chain: Chain, rewards: Rewards) -> Real | float:
    """Return the same as a Real."""
    if rewards.is_symbolic:
        raise DiceError("this needs numbers, but the rewards have symbols; substitute them")
    return endless(chain, rewards) or chain.certified(mean_reward, rewards)
