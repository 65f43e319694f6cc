"""The mean and the variance of the total reward of a Markov reward process.

Move k, from i to j with the chance p, earns r(k). For a vector f, let R f be the vector whose entry
i is the sum of p r(k) f[j] over the moves of i. With the start v, the fundamental matrix N and the
chances h of the condition (all 1 if there is none), the total S has

    E[S]   = v N R h
    E[S^2] = v N R2 h + 2 v N R (N R h),    where R2 has the squared rewards,

since the square of a sum has each term's own square, and twice its product with all later terms.
Both are divided by the chance of the condition. The start may earn too, as one more move.

Both moments are multilinear in the rewards. So those are split into units, such as 1/6 or a symbol,
times whole numbers, and the solvers see only the whole numbers.
"""

import itertools
import math
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from operator import mul
from typing import Any, NamedTuple, cast

import gmpy2
from flint import arb
from gmpy2 import mpq

from exactdice.arith.convert import is_sympy, to_ball
from exactdice.arith.lazy import lazy
from exactdice.arith.rings import Element
from exactdice.arith.sums import sum_of_products
from exactdice.arith.types import Exact
from exactdice.chains.chain import Chain, Scalar, question
from exactdice.chains.fundamental import EXACT, RightSide
from exactdice.errors import DiceError
from exactdice.linalg import AnyVector, BallVector, IndexArray, Vector, as_integer, as_integers
from exactdice.reals import Real
from exactdice.storing import Stored, stored_as


class _UnitRewards(NamedTuple):
    """One summand of the rewards: of amount i, it has multiples[i] times the unit."""

    unit: Exact
    multiples: list[int]


@stored_as("rewards")
class Rewards(Stored):
    """Move k earns amounts[amount_ids[k]], and a start amounts[starts[its place]]."""

    def __init__(
        self, amount_ids: IndexArray, amounts: Sequence[Exact], starts: Sequence[int]
    ) -> None:
        self.amount_ids = amount_ids
        self.amounts = amounts
        self.starts = starts
        self.is_symbolic = any(map(is_sympy, amounts))

    def _recipe(self) -> tuple[Any, ...]:
        return Rewards, self.amount_ids, self.amounts, self.starts

    @lazy
    def by_unit(self) -> list[_UnitRewards]:
        """The amounts as a sum of units, which may be symbols, times whole numbers."""
        coefficients: dict[Exact, list[mpq]] = {}
        for place, amount in enumerate(self.amounts):
            for monomial, coefficient in _terms(amount).items():
                if monomial not in coefficients:
                    coefficients[monomial] = [mpq(0)] * len(self.amounts)
                coefficients[monomial][place] = coefficient
        summands = []
        for monomial, column in coefficients.items():
            scale = gmpy2.lcm(*(coefficient.denominator for coefficient in column))
            unit = sum_of_products([(monomial, mpq(1, scale))])
            summands.append(_UnitRewards(unit, [int(c * scale) for c in column]))
        return summands


def _terms(amount: Exact) -> dict[Exact, mpq]:
    """Return the coefficient of each monomial in an amount. That of a number is 1."""
    if not is_sympy(amount):
        return {1: mpq(int(amount.numerator), int(amount.denominator))}
    terms: dict[Exact, mpq] = {}
    for monomial, coefficient in amount.expand().as_coefficients_dict().items():
        ratio = mpq(int(coefficient.numerator), int(coefficient.denominator))
        if monomial == 1:
            terms[1] = ratio  # and not under sympy's own 1
        else:
            terms[monomial] = ratio
    return terms


def endless_total(chain: Chain, rewards: Rewards) -> float | None:
    """Return the infinity that recurrent classes make of the total, if they earn anything."""
    amount_ids: set[int] = set()
    for nodes in chain.recurrent_classes:
        for node in nodes:
            amount_ids.update(map(rewards.amount_ids.__getitem__, chain.model.graph.moves(node)))
    amounts = [rewards.amounts[i] for i in amount_ids if rewards.amounts[i] != 0]
    if not amounts:
        return None
    if all(_is_surely_positive(amount) for amount in amounts):
        return math.inf
    if all(_is_surely_positive(-amount) for amount in amounts):
        return -math.inf
    raise DiceError(
        "the game may go on for ever with both gains and losses, so their sum has no mean; "
        "condition on an outcome with given()"
    )


def _is_surely_positive(amount: Exact) -> bool:
    if is_sympy(amount):
        return bool(amount.is_positive)
    return amount > 0


def _earned(chain: Chain, rewards: Rewards, multiples: list[int], f: AnyVector | None) -> AnyVector:
    """Return R f, times each node's total weight. None stands for an f that is 1 everywhere."""
    if isinstance(f, BallVector):
        return _earned_in_balls(chain, rewards, multiples, f)
    model = chain.model
    totals = chain.fundamental.totals
    weights = map(model.elements.__getitem__, model.weight_ids)
    terms = map(mul, weights, map(multiples.__getitem__, rewards.amount_ids))
    if f is not None:
        terms = map(mul, terms, map(f.numerators.__getitem__, model.targets))
    sums: list[Element] = []
    for (low, high), total in zip(itertools.pairwise(model.row_starts), totals, strict=True):
        row_sum = sum(itertools.islice(terms, high - low))
        if total:
            sums.append(row_sum)
        else:
            sums.append(0)
    if f is None:
        return Vector(sums)
    if not f.radius:
        return Vector(sums, f.denominator)
    radius = f.radius * max(as_integers(totals)) * max(map(abs, multiples))
    return Vector(sums, f.denominator, radius)


def _earned_in_balls(
    chain: Chain, rewards: Rewards, multiples: list[int], f: BallVector
) -> BallVector:
    model = chain.model
    sums = []
    for node, total in enumerate(chain.fundamental.totals):
        row_sum = arb(0)
        if total:
            for move, (target, weight) in enumerate(model.row(node), model.row_starts[node]):
                multiple = multiples[rewards.amount_ids[move]]
                if multiple:
                    row_sum += f.balls[target] * int(as_integer(weight) * multiple)
        sums.append(row_sum)
    return BallVector(sums)


def _earned_at_start(
    chain: Chain,
    rewards: Rewards,
    multiples: list[int],
    f: Callable[[], AnyVector | None],
    bits: int,
) -> Scalar:
    """Return R f for the moves by which the play starts. It asks for f only if they earn."""
    weights = [chain.ring.lift(entry.weight) for entry in chain.start]
    earned = [weight * multiples[i] for weight, i in zip(weights, rewards.starts, strict=True)]
    at_targets: AnyVector = Vector([1] * len(earned))
    if any(earned):
        everywhere = f()
        if everywhere is not None:
            at_targets = everywhere.at(entry.node for entry in chain.start)
    return chain.dot(Vector(earned, sum(weights)), at_targets, bits)


def _sum_in_units(terms: list[tuple[Scalar, list[Exact]]], bits: int) -> Scalar:
    """Return the sum of the products of a value and its units."""
    if bits == EXACT:
        products = [(cast(Exact, value), *units) for value, units in terms]
        return cast(Scalar, sum_of_products(products))
    total = arb(0)
    for value, units in terms:
        total += cast(arb, value) * to_ball(sum_of_products([tuple(units)]))
    return cast(Scalar, total)


def _mean_side(chain: Chain, rewards: Rewards, multiples: list[int], bits: int) -> RightSide:
    """Return R h."""
    key = "reward", rewards.amount_ids.tobytes(), tuple(multiples), chain.condition
    return RightSide(key, lambda: _earned(chain, rewards, multiples, chain.condition_chances(bits)))


@question("mean_reward")
def mean_reward(chain: Chain, rewards: Rewards, bits: int) -> Scalar:
    """Return E[S], where recurrent classes earn nothing."""
    h = partial(chain.condition_chances, bits)
    terms = []
    for unit, multiples in rewards.by_unit:
        later = chain.conditional_value(_mean_side(chain, rewards, multiples, bits), bits)
        first = _earned_at_start(chain, rewards, multiples, h, bits)
        terms.append((chain.conditional(first + later, bits), [unit]))
    return _sum_in_units(terms, bits)


@question("variance_of_reward")
def variance_of_reward(chain: Chain, rewards: Rewards, bits: int) -> Scalar:
    """Return E[S^2] - E[S]^2, where recurrent classes earn nothing."""

    def weighted(key: Hashable, multiples: list[int], f: Callable[[], AnyVector | None]) -> Scalar:
        """Return v N R f, with the start's own rewards and under the condition."""
        right = RightSide(key, lambda: _earned(chain, rewards, multiples, f()))
        later = chain.value_by_flow(right, bits)
        first = _earned_at_start(chain, rewards, multiples, f, bits)
        return chain.conditional(first + later, bits)

    h = partial(chain.condition_chances, bits)
    terms = []
    for first, second in itertools.product(rewards.by_unit, repeat=2):
        mean_side = _mean_side(chain, rewards, second.multiples, bits)
        key = mean_side.key, tuple(first.multiples)
        squares = weighted((key, "squares"), list(map(mul, first.multiples, second.multiples)), h)
        still_to_earn = partial(chain.values, mean_side, bits)
        products = weighted((key, "products"), first.multiples, still_to_earn)
        terms.append((squares + 2 * products, [first.unit, second.unit]))
    mean = mean_reward(chain, rewards, bits)
    return _sum_in_units(terms, bits) - mean * mean


def mean_total(chain: Chain, rewards: Rewards) -> Exact | float:
    """Return the mean of the total, which may be infinite."""
    infinity = endless_total(chain, rewards)
    if infinity is not None:
        return infinity
    return chain.exact(mean_reward, rewards)


def certified_mean_total(chain: Chain, rewards: Rewards) -> Real | float:
    """Return the same as a Real."""
    if rewards.is_symbolic:
        raise DiceError("this needs numbers, but the rewards have symbols; substitute them")
    infinity = endless_total(chain, rewards)
    if infinity is not None:
        return infinity
    return chain.certified(mean_reward, rewards)
