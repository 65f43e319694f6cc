"""The time to absorption T of a Markov chain, whose law is a discrete phase-type distribution.

With the start v, the matrix Q among the transient nodes, N = (I - Q)^-1, and the chances h of the
condition (all 1 if there is none):

    P(T > n) = v Q^n h,        E[T] = v N h,        E[T (T + 1) / 2] = v N N h,

each over the chance of the condition. That holds if the play surely ends. Else the plays that have
entered a recurrent class add to the tail, and the moments are infinite.

The tail is found in one of these ways:

- For a small n, the play is followed roll by roll, in whole numbers.
- By the Cayley-Hamilton theorem, the tail obeys a linear recurrence. If its order is at most d, the
  first 2d terms fix it, and it reaches any far n.
- Where both are long and digits are enough, the play is followed in fixed point. If its weights are
  long, a small chain reaches a far n by squaring its matrix in balls.
"""

import dataclasses
from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast

from flint import arb
from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.convert import fraction, to_sympy
from exactdice.arith.lazy import lazy
from exactdice.arith.pade import rational_function
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.rings import INTEGERS, Polynomials
from exactdice.arith.types import Exact, Expression
from exactdice.chains.builder import ModelBuilder
from exactdice.chains.chain import Chain, Scalar, absorption_chance, question
from exactdice.chains.fundamental import RightSide
from exactdice.chains.model import ROLL, Model
from exactdice.chains.n_step import ball_of_playing
from exactdice.chains.paths import PathsToEnds
from exactdice.chains.step_exact import FEWER_ROLLS, ExactStepper, TransitionRows
from exactdice.errors import DiceError, LimitError
from exactdice.linalg import AnyVector, Vector, as_integers
from exactdice.reals import Real, ball_of, computed
from exactdice.storing import stored_as
from exactdice.tuning import TUNING
from exactdice.waiting import Law, SeriesLaw, exact_sf
from exactdice.waiting.law import Chance

if TYPE_CHECKING:
    from exactdice.chains.step_rounded import RoundedStepper

_LEAST_FLOAT_CHANCE = 1e-80  # floats do not search for a quantile that is nearer to 0 or 1
_BITS_OF_AN_ADDITION = 200  # a product with so many bits costs as much as a sum
_USES_OF_A_RECURRENCE = 20  # it serves any n to any precision, where a squaring serves one
_COSTLY_ORDER = 100  # of a recurrence, above which a limit is checked before it is found


def _per_roll(chain: Chain, values: AnyVector | None) -> AnyVector:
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

    def rolls_to_come() -> AnyVector:
        return _per_roll(chain, chain.values(_rolls_side(chain, bits), bits))

    pairs = chain.value_by_flow(RightSide(("pairs", chain.condition), rolls_to_come), bits)
    mean = mean_rolls(chain, bits)
    return 2 * chain.conditional(pairs, bits) - mean * (mean + 1)


@stored_as("chain law")
class ChainLaw(Law):
    """The rolls until an end is reached."""

    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        self.is_symbolic = chain.ring is not INTEGERS

    def _recipe(self) -> tuple[Any, ...]:
        return ChainLaw, self.chain

    @lazy
    def _paths(self) -> PathsToEnds:
        return PathsToEnds(self.chain)

    def last(self) -> int | None:
        return self._paths.longest

    # Absorption and moments

    def may_not_end(self) -> bool:
        return bool(self.chain.recurrent_classes)

    @lazy
    def _recurrent_nodes(self) -> frozenset[int]:
        return frozenset[int]().union(*self.chain.recurrent_classes)

    def never(self) -> Exact:
        if not self._recurrent_nodes:
            chance = mpq(0)
        elif not self.chain.ends:
            chance = mpq(1)
        else:
            return self.chain.exact(absorption_chance, self._recurrent_nodes)
        if self.is_symbolic:
            return to_sympy(chance)
        return chance

    def certified_never(self) -> Real:
        if self._recurrent_nodes and self.chain.ends:
            return self.chain.certified(absorption_chance, self._recurrent_nodes)
        return Real(self.never())

    def mean(self) -> Exact:
        return self.chain.exact(mean_rolls)

    def variance(self) -> Exact:
        return self.chain.exact(variance_of_rolls)

    def certified_mean(self) -> Real:
        return self.chain.certified(mean_rolls)

    def certified_variance(self) -> Real:
        return self.chain.certified(variance_of_rolls)

    @lazy
    def _condition_chance(self) -> Exact:
        if self.chain.condition is None:
            return 1
        return self.chain.exact(Chain.chance, self.chain.condition)

    @lazy
    def _certified_condition_chance(self) -> Real:
        if self.chain.condition is None:
            return Real(1)
        return self.chain.given(None).certified(absorption_chance, self.chain.condition)

    # The exact tail

    @lazy
    def _stepper(self) -> ExactStepper:
        chain = self.chain
        rows = TransitionRows(chain.ring, chain.model.row, self._paths.nodes.__getitem__)
        return ExactStepper(rows, chain.start_weights, frozenset(chain.ends))

    @property
    def _terms_for_recurrence(self) -> int:
        return 2 * self._paths.recurrence_order

    @lazy
    def _series(self) -> SeriesLaw:
        """The law by its recurrence: the Pade approximant of the first terms of the tail."""
        self.check_numeric()
        count = self._terms_for_recurrence
        ratio = self._paths.roll_denominator
        condition = mpq(fraction(self._condition_chance))
        advice = limits.USE_CERTIFIED
        digits = self._paths.recurrence_order * limits.digits_in_power(ratio, count)
        limits.POLYNOMIAL.check(digits, "the recurrence", advice)
        self._stepper.advance(count - 1, advice)
        _, start_total = as_integers(self._stepper.weights_within(0, advice))
        scale = start_total * condition.numerator
        terms = []  # sf(n) * scale * ratio**n
        for n in range(count):
            ended, total = as_integers(self._stepper.weights_within(n, advice))
            stretch = start_total * mpz(ratio) ** n // total
            terms.append((total * condition.numerator - ended * condition.denominator) * stretch)
        numerator, denominator = rational_function(terms, ratio)
        return SeriesLaw(Recurrence(numerator, denominator, scale, ratio))

    def recurrence(self) -> Recurrence:
        return self._series.recurrence()

    def _is_stepped(self, n: int) -> bool:
        """Tell whether following to n is the only way, or shorter than finding the recurrence."""
        return self.is_symbolic or self.last() is not None or n < self._terms_for_recurrence

    def _check_length(self, n: int) -> None:
        """Refuse a fraction that is too long before, and not after, the recurrence is found."""
        if self._paths.recurrence_order > _COSTLY_ORDER:
            limits.check_fraction(self._paths.roll_denominator, n)

    def sf(self, n: int) -> Chance:
        if not self._is_stepped(n):
            self._check_length(n)
            return self._series.sf(n)
        last = self.last()
        if last is not None:
            n = min(n, last)
        advice = limits.USE_CERTIFIED
        if self.is_symbolic:
            advice = FEWER_ROLLS
        ended = self.chain.ring.exact(self._stepper.chance_within(n, advice))
        return 1 - ended / self._condition_chance

    def pmf(self, n: int) -> Chance:
        if self._is_stepped(n):
            return super().pmf(n)
        self._check_length(n)
        return self._series.pmf(n)

    def pgf(self, z: Expression) -> Expression:
        if not self.is_symbolic:
            return super().pgf(z)
        return self._symbolic_pgf(z).cancel()

    def pgf_to_solve(self, z: Expression) -> Expression:
        rolling = sum(self._paths.nodes) - len(self.chain.ends)
        check_symbolic_size(self.chain, rolling, self.last())
        return self._symbolic_pgf(z)

    def _symbolic_pgf(self, z: Expression) -> Expression:
        """E[z^T] is the chance of an end in the chain that is killed at 1 - z."""
        chain = self.chain
        if any(z in to_sympy(weight).free_symbols for weight in chain.model.weights):
            raise DiceError("the generating function is in z, so give the weights another symbol")
        killed = Chain(killed_model(chain.model, z), chain.start)
        survival = to_sympy(killed.exact(Chain.chance, frozenset(chain.ends)))
        return survival / self._condition_chance

    # The certified tail

    @lazy
    def _rounded_stepper(self) -> "RoundedStepper":
        from exactdice.chains.step_matrix import StepMatrix
        from exactdice.chains.step_rounded import RoundedStepper

        return RoundedStepper(StepMatrix(self.chain, self._paths.nodes, self.chain.ends))

    def _exact_work(self, n: int) -> int:
        """Estimate the steps that it takes to follow n rolls exactly."""
        digits = limits.digits_in_bits(self._paths.roll_bits * n)
        additions = 1 + self._paths.weight_bits // _BITS_OF_AN_ADDITION  # for one product
        return limits.steps(len(self.chain.model.targets) * n * additions, digits)

    def _is_rounded(self, n: int) -> bool:
        """Tell whether rolling on arrays is much shorter than the exact ways."""
        most_rolls = self.last() or self._terms_for_recurrence
        exact_work = self._exact_work(min(n, most_rolls))
        if exact_work <= TUNING.exact_steps:
            return False
        return n * self._work_of_a_roll < 4 * exact_work

    @property
    def _work_of_a_roll(self) -> int:
        return TUNING.array_roll_steps + len(self.chain.model.targets) // 8

    def _is_squared(self, n: int) -> bool:
        """Tell whether squaring in balls is shorter than rolling, and than a long recurrence."""
        size = self.chain.model.graph.size
        if size > TUNING.squared_ball_nodes or self.last() is not None:
            return False
        terms = self._terms_for_recurrence
        if self._exact_work(min(n, terms)) <= TUNING.exact_steps:
            return False
        work = size**3 * n.bit_length() // 4
        recurrence_bits = terms * terms * self._paths.roll_bits  # each costs about a step
        if recurrence_bits < min(TUNING.recurrence_bits, _USES_OF_A_RECURRENCE * work):
            return False
        return work < n * self._work_of_a_roll

    @stored_as("ball of a chain's tail")
    def _ball_sf(self, n: int, bits: int) -> arb:
        """Return a ball around sf(n), from the rounded masses or from a power of the matrix."""
        if self._is_squared(n):
            return ball_of_playing(self.chain, n, bits)
        ended = self._rounded_stepper.chance_within(n, bits)
        return 1 - ended / ball_of(self._certified_condition_chance, bits)

    def certified_sf(self, n: int) -> Real:
        last = self.last()
        if last is not None and n >= last:
            return self.certified_never()
        if n < self._paths.shortest:
            return Real(1)
        if self._is_squared(n) or self._is_rounded(n):
            tie_bits = self.chain.tie_bits
            return computed(ChainLaw._ball_sf, self, n, exact=exact_sf, tie_bits=tie_bits)
        if self._is_stepped(n):
            return Real(self.sf(n))
        return self._series.certified_sf(n)

    def certified_pmf(self, n: int) -> Real:
        exact_work = self._exact_work(min(n, self._terms_for_recurrence))
        # Where a play may not end, two far tails cancel in all but their last digits.
        is_squared = self._is_squared(n) and not self.may_not_end()
        if is_squared or (exact_work > 3 * TUNING.exact_steps and self._is_rounded(n)):
            if not self._paths.may_have_length(n):
                return Real(0)  # which no ball could show
            return super().certified_pmf(n)
        if self._is_stepped(n):
            return Real(self.pmf(n))
        return self._series.certified_pmf(n)

    def search(self, p: mpq) -> int:
        is_long = (
            self.chain.model.graph.size > TUNING.exact_quantile_nodes
            or self._exact_work(self._terms_for_recurrence) > TUNING.exact_steps
        )
        if not is_long or min(p, 1 - p) < _LEAST_FLOAT_CHANCE:
            return self._search_from(0, p)
        from exactdice.chains.step_float import QuantileSearch

        ended = float(fraction(p) * self._certified_condition_chance)
        left = float(fraction(1 - p) * self._certified_condition_chance)
        search = QuantileSearch(self._rounded_stepper.matrix, ended, left)
        n, is_sure = search.run(lambda: self._likely_rolls(p))
        if is_sure:
            return n
        return self._search_from(n, p)

    def _likely_rolls(self, p: mpq) -> int:
        """Guess low at a quantile, to refuse a hopeless search early. 0 is no guess."""
        if not self._recurrent_nodes:
            with suppress(LimitError):
                least_mean, _ = self.certified_mean().enclose(0)
                return int(least_mean * fraction(p))
        return 0


def check_symbolic_size(chain: Chain, rolling: int, last: int | None) -> None:
    """Refuse a closed form with too many roots, or with too long a generating function.

    Its degree in z is at most the last roll, if there is one, and else the nodes that roll.
    """
    subject = "a closed form with symbolic weights"
    advice = "put numbers in for the symbols, or describe the game with fewer states"
    degree = last
    if degree is None:
        limits.SYMBOLIC_ORDER.check(rolling, subject, advice)
        degree = rolling
    terms = degree * cast(Polynomials, chain.ring).terms_in_power(degree)
    limits.SYMBOLIC_SERIES.check(max(terms, rolling), subject, advice)


def killed_model(model: Model, z: Expression) -> Model:
    """Return the chain in which each roll leads to one more end, with the chance 1 - z."""
    grave = model.graph.size
    builder = ModelBuilder()
    for node, kind in enumerate(model.kinds):
        row: list[tuple[int, Exact]] = []
        total: Exact = 0
        for move in model.graph.moves(node):
            weight = model.weights[model.weight_ids[move]]
            row.append((model.targets[move], weight * z))
            total += weight
        if kind == ROLL:
            row.append((grave, total * (1 - z)))
        builder.add_row(row)
    builder.add_row([])
    killed = builder.build()
    return dataclasses.replace(killed, weights=[*killed.weights, z])  # so that z is in the ring
