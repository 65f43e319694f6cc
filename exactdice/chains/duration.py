"""The law of the number of rolls that a chain takes."""

import dataclasses
import math
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from flint import arb
from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.convert import fraction, to_sympy
from exactdice.arith.lazy import lazy
from exactdice.arith.pade import rational_function
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.rings import INTEGERS
from exactdice.arith.types import Exact
from exactdice.chains.builder import model_of_rows
from exactdice.chains.chain import Chain, Scalar, absorption_chance, question
from exactdice.chains.fundamental import RightSide
from exactdice.chains.model import ROLL
from exactdice.chains.step_exact import FEWER_ROLLS, ExactStepper, TransitionRows
from exactdice.errors import DiceError, LimitError
from exactdice.linalg import Mask, Vector, intersection
from exactdice.reals import Real, ball_of, computed
from exactdice.storing import stored_as
from exactdice.tuning import TUNING
from exactdice.waiting import Law, SeriesLaw, exact_sf

if TYPE_CHECKING:
    from exactdice.chains.step_rounded import RoundedStepper


def _per_roll(chain: Chain, values: Vector | None) -> Vector:
    """Return the right side that counts `values`, or else 1, on each roll."""
    totals = chain.fundamental.totals
    if values is None:
        return Vector(totals)
    return values.scaled(totals)


def _rolls_side(chain: Chain, bits: int) -> RightSide:
    """Return h, as the right side whose values are N h."""
    key = "rolls", chain.condition
    return RightSide(key, lambda: _per_roll(chain, chain.condition_chances(bits)))


@question("mean_rolls")
def mean_rolls(chain: Chain, bits: int) -> Scalar:
    """Return E[T] = v N h, over the chance of the condition."""
    return chain.conditional(chain.conditional_value(_rolls_side(chain, bits), bits), bits)


@question("variance_of_rolls")
def variance_of_rolls(chain: Chain, bits: int) -> Scalar:
    """Return the variance, from E[T (T + 1) / 2] = v N N h."""

    def rolls_to_come() -> Vector:
        return _per_roll(chain, chain.values(_rolls_side(chain, bits), bits))

    pairs = chain.value_by_flow(RightSide(("pairs", chain.condition), rolls_to_come), bits)
    mean = mean_rolls(chain, bits)
    return 2 * chain.conditional(pairs, bits) - mean * (mean + 1)


@stored_as("chain law")
class ChainLaw(Law):
    """The rolls until an end is reached."""

    def __init__(self, chain: Chain) -> None:
        self.chain, self.is_symbolic = chain, chain.ring is not INTEGERS

    def _recipe(self) -> tuple[Any, ...]:
        return ChainLaw, self.chain

    def may_not_end(self) -> bool:
        return bool(self.chain.recurrent_classes)

    @lazy
    def _trapped(self) -> frozenset[int]:
        return frozenset().union(*self.chain.recurrent_classes)

    def never(self) -> Exact:
        if self._trapped and self.chain.ends:
            return absorption_chance(self.chain, self._trapped, 0)
        return (to_sympy if self.is_symbolic else mpq)(int(bool(self._trapped)))

    def certified_never(self) -> Real:
        is_open = self._trapped and self.chain.ends
        return (
            self.chain.certified(absorption_chance, self._trapped)
            if is_open
            else Real(self.never())
        )

    def mean(self) -> Exact:
        return mean_rolls(self.chain, 0)

    def variance(self) -> Exact:
        return variance_of_rolls(self.chain, 0)

    def certified_mean(self) -> Real:
        return self.chain.certified(mean_rolls)

    def certified_variance(self) -> Real:
        return self.chain.certified(variance_of_rolls)

    @lazy
    def _condition(self) -> Exact:
        return 1 if self.chain.condition is None else self.chain.chance(self.chain.condition, 0)

    @lazy
    def _real_condition(self) -> Real:
        kept = self.chain.condition
        return (
            Real(1) if kept is None else self.chain.given(None).certified(absorption_chance, kept)
        )

    @lazy
    def _useful(self) -> Mask:
        """The nodes between the start and the ends."""
        chain = self.chain
        return (
            intersection(chain.reached, chain.model.graph.leading_to(chain.ends))
            if chain.recurrent_classes
            else chain.reached
        )

    @lazy
    def _follower(self) -> ExactStepper:
        rows = TransitionRows(self.chain.ring, self.chain.model.row, self._useful.__getitem__)
        return ExactStepper(rows, self.chain.start_weights, frozenset(self.chain.ends))

    @lazy
    def _rolling(self) -> "RoundedStepper":
        from exactdice.chains.step_rounded import RoundedStepper

        return RoundedStepper(self.chain, self._useful, self.chain.ends)

    @lazy
    def _shape(self) -> tuple[int, int | None, int]:
        """A bound on the order of the tail's recurrence; the last roll; the totals' multiple.

        The matrix is block triangular by level, and block diagonal within one. So its minimal
        polynomial divides the product, over the levels, of one characteristic polynomial for each
        kind of part. Single nodes with the same chance of staying are one kind. One more is for
        the constant that the tail tends to.
        """
        model, useful, totals = self.chain.model, self._useful, self.chain.fundamental.totals
        graph, order, is_finite, longest = model.graph, 1, True, dict[int, int]()
        for singles, parts in graph.condensation.levels(useful):
            loops = [node for node in singles if node in graph.row(node)]
            if not self.is_symbolic:
                order += 1 + len(
                    {mpq(sum(w for j, w in model.row(i) if j == i), totals[i]) for i in loops}
                )
            order += sum(map(len, parts))
            is_finite = is_finite and not loops and not parts
            for node in singles if is_finite else ():
                longest[node] = 1 + max(
                    (longest[j] for j in graph.row(node) if useful[j]), default=-1
                )
        last = (
            max((longest.get(node, 0) for node in self.chain.start_weights), default=0)
            if is_finite
            else None
        )
        own = (
            ()
            if self.is_symbolic
            else {total for total, is_in in zip(totals, useful, strict=True) if is_in}
        )
        return order, last, int(INTEGERS.lcm(*filter(None, own)))

    def last(self) -> int | None:
        return self._shape[1]

    @lazy
    def _first(self) -> int:
        """The fewest rolls in which an end can be reached."""
        graph, ends = self.chain.model.graph, set(self.chain.ends)
        seen, front, rolls = set(self.chain.start_weights), set(self.chain.start_weights), 0
        while front and front.isdisjoint(ends):
            front = set().union(*map(graph.row, front)) - seen
            seen |= front
            rolls += 1
        return rolls

    def _work(self, n: int) -> int:
        """Estimate the steps that it takes to follow n rolls exactly."""
        digits = limits.digits_in_power(self._shape[2], n)
        return limits.steps(len(self.chain.model.targets) * n, digits)

    def recurrence(self) -> Recurrence:
        return self._series.recurrence()

    @lazy
    def _series(self) -> SeriesLaw:
        self.check_numeric()
        order, _, ratio = self._shape
        follower, condition = self._follower, mpq(self._condition)
        limits.POLYNOMIAL.check(
            order * limits.digits_in_power(ratio, 2 * order), "the recurrence", limits.USE_CERTIFIED
        )
        follower.advance(2 * order - 1, limits.USE_CERTIFIED)
        _, at_start = follower.weights_within(0, limits.USE_CERTIFIED)
        scale = at_start * condition.numerator
        terms = []
        for n in range(2 * order):
            top, bottom = follower.weights_within(n, limits.USE_CERTIFIED)
            stretch = at_start * mpz(ratio) ** n // bottom
            terms.append((bottom * condition.numerator - top * condition.denominator) * stretch)
        return SeriesLaw(Recurrence(*rational_function(terms, ratio), scale, ratio))

    def _is_followed(self, n: int) -> bool:
        """Tell whether following to n is the only way, or shorter than finding the recurrence."""
        return self.is_symbolic or self.last() is not None or n < 2 * self._shape[0]

    def sf(self, n: int) -> Exact:
        if not self._is_followed(n):
            self._check_length(n)
            return self._series.sf(n)
        last, advice = self.last(), FEWER_ROLLS if self.is_symbolic else limits.USE_CERTIFIED
        reached = self._follower.chance_within(n if last is None else min(n, last), advice)
        return 1 - self.chain.ring.exact(reached) / self._condition

    def pmf(self, n: int) -> Exact:
        if self._is_followed(n):
            return super().pmf(n)
        self._check_length(n)
        return self._series.pmf(n)

    def _check_length(self, n: int) -> None:
        """Refuse a fraction that is too long before, and not after, the recurrence is found."""
        if self._shape[0] > 100:
            limits.check_fraction(self._shape[2], n)

    def _is_rounded(self, n: int) -> bool:
        """Tell whether rolling on arrays is much shorter than the exact ways."""
        exact = self._work(min(n, self.last() or 2 * self._shape[0]))
        if exact <= TUNING.exact_steps:
            return False
        return n * (TUNING.array_roll_steps + len(self.chain.model.targets) // 8) < 4 * exact

    @stored_as("ball of a chain's tail")
    def _ball_sf(self, n: int, bits: int) -> arb:
        """Return a ball around sf(n), from the rounded masses."""
        return 1 - self._rolling.reached(n, bits) / ball_of(self._real_condition, bits)

    def certified_sf(self, n: int) -> Real:
        last = self.last()
        if last is not None and n >= last:
            return self.certified_never()
        if n < self._first:
            return Real(1)
        if self._is_rounded(n):
            return computed(ChainLaw._ball_sf, self, n, exact=exact_sf)
        return Real(self.sf(n)) if self._is_followed(n) else self._series.certified_sf(n)

    def certified_pmf(self, n: int) -> Real:
        if self._work(min(n, 2 * self._shape[0])) > 3 * TUNING.exact_steps and self._is_rounded(n):
            return super().certified_pmf(n) if self._can_end_at(n) else Real(0)
        return Real(self.pmf(n)) if self._is_followed(n) else self._series.certified_pmf(n)

    @lazy
    def _period(self) -> int:
        """A number that divides the difference of any two durations, or 0 if there is just one."""
        graph, useful, period = self.chain.model.graph, self._useful, 0
        depths = {node: 0 for node in self.chain.start_weights if useful[node]}
        for node in (queue := list(depths)):
            for target in filter(useful.__getitem__, graph.row(node)):
                if target not in depths:
                    depths[target] = depths[node] + 1
                    queue.append(target)
                if (period := math.gcd(period, depths[node] + 1 - depths[target])) == 1:
                    return 1
        return math.gcd(period, *(depths[end] - self._first for end in self.chain.ends))

    def _can_end_at(self, n: int) -> bool:
        """Tell False only where the chance is 0, which no ball could show."""
        return math.gcd(n - self._first, self._period) == self._period

    def search(self, p: mpq) -> int:
        is_long = (
            self.chain.model.graph.size > TUNING.exact_quantile_nodes
            or self._work(2 * self._shape[0]) > TUNING.exact_steps
        )
        if not is_long or min(p, 1 - p) < 1e-80:
            return self._search_from(0, p)
        goal, rest = (float(share * self._real_condition) for share in map(fraction, (p, 1 - p)))

        def likely() -> int:
            with suppress(LimitError):
                return (
                    0
                    if self._trapped
                    else int(self.certified_mean().enclose(0)[0] * min(fraction(1), fraction(p)))
                )
            return 0

        bounds = [(x * (1 - 2**-50), x * (1 + 2**-50)) for x in (goal, rest)]
        n, is_sure = self._rolling.bracket(bounds[0], bounds[1], likely)
        return n if is_sure else self._search_from(n, p)

    def pgf(self, z: Exact) -> Exact:
        """With symbols, solve the chain in which each roll also ends the play with chance 1 - z."""
        if not self.is_symbolic:
            return super().pgf(z)
        chain, model = self.chain, self.chain.model
        if any(z in to_sympy(weight).free_symbols for weight in model.weights):
            raise DiceError("the generating function is in z, so give the weights another symbol")
        lost, rows = model.graph.size, []
        for node in range(lost):
            moves = [
                (model.targets[k], model.weights[model.weight_ids[k]])
                for k in model.graph.moves(node)
            ]
            spent = [(lost, sum(w for _, w in moves) * (1 - z))] * (model.kinds[node] == ROLL)
            rows.append([(target, weight * z) for target, weight in moves] + spent)
        damped = model_of_rows([*rows, []])
        damped = dataclasses.replace(damped, weights=[*damped.weights, z])
        return (
            Chain(damped, chain.start).chance(frozenset(chain.ends), 0) / self._condition
        ).cancel()
