"""Dice together with totals that have no highest value, such as those of exploding dice.

Such a total is offset + stride * T, and the tail of T obeys a linear recurrence. On one lattice,

    the tail of min(S, T)  is  sf_S * sf_T,        that of max(S, T)  is  sf_S + sf_T - sf_S * sf_T,

and P(S > T) is the sum of sf_S(n) * pmf_T(n). Products of recurrences are recurrences again, so all
of this stays exact.
"""

import functools
import math
from typing import TypeAlias, cast

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith import hadamard
from exactdice.arith.pade import rational_function
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.sums import common_measure, sum_of_products
from exactdice.arith.types import Exact
from exactdice.die import pools
from exactdice.die.arithmetic import Contest, contest
from exactdice.die.weight_table import Weights, count_of, normalised, number, ratio, total_of
from exactdice.errors import DiceError, LimitError
from exactdice.reals import Real
from exactdice.waiting import (
    FiniteLaw,
    LatticeLaw,
    Law,
    SeriesLaw,
    added,
    as_ratio,
    finite_chances,
    refined,
)

Total: TypeAlias = Weights | Law

_SUBJECT = "the exploding dice"


def law_of_die(die: Weights) -> Law:
    """Return a die as a law."""
    die = pools.ordered(die)
    total = total_of(die)
    if isinstance(total, Real):
        raise DiceError("this needs a die with rational or symbolic chances, not irrational ones")
    return FiniteLaw({mpq(face): cast(Exact, ratio(weight, total)) for face, weight in die.items()})


def weights_of_law(law: Law) -> Weights:
    """Return the weights of a law with finitely many values."""
    chances = finite_chances(law, "is no Die")
    return normalised((number(value), chances[value]) for value in sorted(chances))


def plus_die(law: Law, die: Weights) -> Law:
    """Return the law of a total plus a roll."""
    if count_of(die) > 1:
        return added(law_of_die(die), law)
    [shift] = pools.ordered(die)
    return LatticeLaw(law, mpq(shift), 1)


def summed(laws: list[Law], die: Weights) -> Law:
    """Return the law of exploding dice plus a roll: as one recurrence, if that is short enough."""
    law = plus_die(functools.reduce(added, laws), die)
    wait, offset, stride = law.lattice()
    try:
        return LatticeLaw(SeriesLaw(wait.recurrence()), offset, stride)
    except LimitError:
        return law


def _aligned(laws: list[Law]) -> tuple[list[Recurrence], mpq, mpq]:
    """Return the tails of the laws on one lattice, with its offset and its stride."""
    lattices = [law.lattice() for law in laws]
    offset = min(lattice.offset for lattice in lattices)
    gaps = [lattice.offset - offset for lattice in lattices]
    stride = common_measure(gaps + [lattice.stride for lattice in lattices])
    tails = [refined(lattice, offset, stride).recurrence() for lattice in lattices]
    return tails, offset, stride


def _without_advice(error: LimitError) -> LimitError:
    """Return the refusal without its way round: these totals have no certified twin."""
    return LimitError(error.cause, "use smaller or fewer exploding dice", error.limit, error.size)


def extreme(totals: list[Total], *, is_highest: bool) -> Total:
    """Return the highest or the lowest of independent totals."""
    dice = [total for total in totals if not isinstance(total, Law)]
    laws = [total for total in totals if isinstance(total, Law)]
    if not laws:
        return pools.extreme(dice, is_highest=is_highest)
    if dice:
        laws.append(law_of_die(pools.extreme(dice, is_highest=is_highest)))
    tails, offset, stride = _aligned(laws)
    try:
        if is_highest:
            tail = functools.reduce(_tail_of_highest, tails)
        else:
            tail = functools.reduce(hadamard.product, tails[::-1])  # a die first keeps it short
    except LimitError as error:
        raise _without_advice(error) from None
    law = LatticeLaw(SeriesLaw(tail), offset, stride)
    if law.last() is None:
        return law
    return weights_of_law(law)


def _tail_of_highest(first: Recurrence, second: Recurrence) -> Recurrence:
    return first.plus(second).plus(hadamard.product(first, second), factor=-1)


def times_die(law: Law, die: Weights) -> Law:
    """Return the law of a total times a roll that is not negative. It is a mixture of multiples."""
    chances = law_of_die(die).chances()
    multiples: list[Law] = []
    for factor in chances:
        if factor == 0:
            multiples.append(law_of_die({0: 1}))
        else:
            multiples.append(LatticeLaw(law, 0, factor))
    tails, offset, stride = _aligned(multiples)
    limits.DEGREE.check(sum(tail.order for tail in tails), _SUBJECT)
    mixture = Recurrence([], [1])
    for tail, chance in zip(tails, chances.values(), strict=True):
        mixture = mixture.plus(tail, factor=as_ratio(chance))
    return LatticeLaw(SeriesLaw(mixture), offset, stride)


def contest_of_totals(left: Total, right: Total) -> Contest:
    """Compare two independent totals."""
    if not isinstance(left, Law):
        if not isinstance(right, Law):
            return contest(left, right)
        above, tie, below = contest_of_totals(right, left)
        return Contest(below, tie, above)
    if isinstance(right, Law):
        (left_tail, right_tail), _, _ = _aligned([left, right])
        try:
            above = hadamard.inner_product(left_tail, right_tail.drops())
            tie = hadamard.inner_product(left_tail.drops(), right_tail.drops())
        except LimitError as error:
            raise _without_advice(error) from None
    else:
        limits.DEGREE.check(count_of(right), "the comparison with exploding dice")
        chances = law_of_die(right).chances().items()
        above = sum_of_products((chance, left.sf(left.point(x))) for x, chance in chances)
        tie = sum_of_products((chance, left.pmf(left.point(x))) for x, chance in chances)
    return Contest(sum_of_products([(1,), (-1, above), (-1, tie)]), tie, above)


def compared(left: Total, relation: str, right: Total) -> Weights:
    """Return the weights of 0 and of 1, for whether independent totals stand in a relation."""
    truth = contest_of_totals(left, right).truth(relation)
    return normalised((int(holds), weight) for holds, weight in truth.items())


def rounded(law: Law, *, is_up: bool) -> Law:
    """Return the law of a total that is rounded to a whole number.

    Counted from its least value, the result is above n just if T is above some place(n), which
    rises by c whenever n rises by b, for a stride b/c. Every c-th term of T's tail obeys a
    recurrence of T's order. So the result's tail obeys one of at most b times that order, and twice
    as many terms determine it.
    """
    wait, offset, stride = law.lattice()
    if is_up:  # no value lies between a whole number and that less 1/grid
        grid = math.lcm(int(offset.denominator), int(stride.denominator))
        offset += 1 - mpq(1, grid)
    least = int(math.floor(offset))
    if stride.denominator == 1:
        return LatticeLaw(wait, least, stride)
    tail = wait.recurrence()
    classes = int(stride.numerator)
    limits.ORDER.check(classes * tail.order, _SUBJECT)
    delay = int(math.ceil(stride * tail.delay)) + classes + 1
    length = 2 * (classes * tail.order + delay)
    # T's term at a place is a whole number over ratio**place, and place(n) < pace * (n + 1). So the
    # result's term n is a whole number over growth**(n + 1).
    pace = int(math.ceil(1 / stride))
    growth = tail.ratio**pace
    terms = tail.series(pace * length)
    whole_terms = []
    for n in range(length):
        place = int(math.ceil((least + n + 1 - offset) / stride)) - 1
        whole_terms.append(int(terms[place]) * growth ** (n + 1) // tail.ratio**place)
    rounded_tail = Recurrence(*rational_function(whole_terms, growth), tail.scale * growth, growth)
    return LatticeLaw(SeriesLaw(rounded_tail), least, 1)
