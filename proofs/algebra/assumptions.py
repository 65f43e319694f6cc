"""Check that the assumptions of a proof can hold together. From a contradiction, all follows.

They are those of the symbols, that some ratios are below 1 in size, that some divisors are not 0,
and that every term is defined. A witness is one exact value for each symbol that meets them all.

A rational function r passes from |r| < 1 to |r| >= 1 only where it is 1, -1 or infinite. So one
sample from each interval between those points finds a witness, or shows that there is none. That
is a cylindrical decomposition in one variable.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field

import sympy
from sympy.core.function import AppliedUndef

from exactdice.arith.types import Expression
from exactdice.proofs.algebra.balls import is_below_one, is_zero_at
from exactdice.proofs.algebra.boundaries import real_zeros_and_poles
from exactdice.proofs.algebra.budget import NO_ANSWER, OutOfReach, check_time
from exactdice.proofs.algebra.counterexamples import (
    ValueLists,
    cases,
    first_combinations,
    usual_values,
)
from exactdice.proofs.algebra.evaluation import value_at
from exactdice.proofs.algebra.expressions import Case, slope_of, symbols_in, variables_of, without
from exactdice.proofs.algebra.series import is_infinite_sum
from exactdice.proofs.algebra.signs import is_positive, singular_parts
from exactdice.proofs.algebra.sizes import check_factoring
from exactdice.proofs.algebra.substitution import write_out

_SCALES = (1, 2, 3, 6, 12, 30)  # powers of 10, for ratios that are small only far out or near 0
_NEAR = sympy.Rational(1, 10**6)
_GRID_CASES = 600
_VARIED_CASES = 30  # in so many of them, each symbol is moved to where the ratios may be small


@dataclass
class Conditions:
    """What a claim assumes, beyond what its symbols say."""

    terms: list[Expression]  # each is defined
    divisors: list[Expression] = field(default_factory=list)  # none is 0
    ratios: list[Expression] = field(default_factory=list)  # each is below 1 in size


def find_witness(conditions: Conditions) -> Case | None:
    """Return values that meet all the conditions, or None if none were found."""
    conditions = Conditions(
        _commuting(conditions.terms), _commuting(conditions.divisors), conditions.ratios
    )
    for case in _candidates(conditions):
        check_time()
        if _is_witness(case, conditions):
            return case
    return None


def _is_witness(case: Case, conditions: Conditions) -> bool:
    return (
        all(_is_small(ratio, case) for ratio in conditions.ratios)
        and all(_is_nonzero(divisor, case) for divisor in conditions.divisors)
        and all(_is_defined(term, case) for term in conditions.terms)
    )


def _commuting(values: list[Expression]) -> list[Expression]:
    """A symbol that need not commute may still be a number."""
    plain = {}
    for value in values:
        for symbol in value.atoms(sympy.Symbol):
            if not symbol.is_commutative:
                plain[symbol] = sympy.Symbol(symbol.name)
    return [value.xreplace(plain) for value in values]


def _is_small(ratio: Expression, case: Case) -> bool:
    value = value_at(ratio, case)
    return value is not None and is_below_one(value) is True


def _is_nonzero(divisor: Expression, case: Case) -> bool:
    value = value_at(divisor, case)
    if value is None:
        return False
    # An unknown function may have any values, so give it some that are unlikely to cancel.
    unknowns = sorted(value.atoms(AppliedUndef, sympy.Derivative, sympy.Subs), key=str)
    chosen: Case = {}
    for j, unknown in enumerate(unknowns):
        chosen[unknown] = sympy.Integer(sympy.prime(j + 20))
    value = value_at(value, chosen)
    if value is None:
        return False
    return is_zero_at(value) is False


def _is_defined(term: Expression, case: Case) -> bool:
    """A finite sum or an integral need not be worked out, but an infinite sum must converge."""
    if any(map(is_infinite_sum, term.atoms(sympy.Sum))):
        return value_at(term, case) is not None
    if not term.has(sympy.nan, sympy.zoo) and not singular_parts(term, list(case)):
        return True
    try:
        return not write_out(term, case).has(sympy.nan, sympy.zoo)
    except NO_ANSWER:
        return False


def _candidates(conditions: Conditions) -> Iterator[Case]:
    values = (*conditions.terms, *conditions.divisors, *conditions.ratios)
    if not conditions.ratios:
        yield from cases(*values)
        return
    choices = {symbol: _wide_values(symbol) for symbol in variables_of(*values)}
    if not all(choices.values()):
        return
    grid = list(itertools.islice(_grid(choices), _GRID_CASES))
    for case in grid[:_VARIED_CASES]:
        yield case
        yield from _vary_each_symbol(case, conditions.ratios)
    yield from grid[_VARIED_CASES:]


def _vary_each_symbol(case: Case, ratios: list[Expression]) -> Iterator[Case]:
    """Yield cases that differ in one symbol, at which the ratios may be small."""
    for symbol in case:
        others = without(case, symbol)
        samples = _samples(ratios, symbol, others)
        if samples is None:
            samples = _near_zeros(ratios, symbol, others)
        for value in samples:
            if sympy.check_assumptions(value, symbol):
                yield {**others, symbol: value}


def _wide_values(symbol: Expression) -> list[Expression]:
    """Return values of many sizes within a symbol's assumptions."""
    scaled = []
    for scale in _SCALES:
        for size in (sympy.Rational(1, 10**scale), sympy.Integer(10**scale)):
            scaled += [size, -size]
    eighths = [sympy.Rational(j, 8) for j in range(-8, 41)]
    irrational = [x * sympy.sqrt(2) for x in scaled]
    allowed = [x for x in (*scaled, *eighths, *irrational) if sympy.check_assumptions(x, symbol)]
    usual = usual_values(symbol)
    return list(dict.fromkeys([*usual[:2], *allowed[:8], *usual, *allowed]))


def _grid(choices: ValueLists) -> Iterator[Case]:
    """Yield all symbols at their first choice, at their second, ...; then mix the choices."""
    longest = max(map(len, choices.values()), default=1)
    for rank in range(longest):
        yield {symbol: values[rank % len(values)] for symbol, values in choices.items()}
    if len(choices) > 1:
        yield from first_combinations(choices, 10)


def _samples(ratios: list[Expression], symbol: Expression, others: Case) -> list[Expression] | None:
    """Return real values among which the sizes of the ratios, against 1, take every pattern.

    The places where a ratio is 1, -1 or infinite cut the line into intervals, and so does 0.
    Each interval gets a fraction, and a whole number if it has one. It is None unless the ratios
    are quotients of polynomials over the rationals.
    """
    product = symbol
    for ratio in ratios:
        numerator, denominator = ratio.as_numer_denom()
        for factor in (numerator - denominator, numerator + denominator, denominator):
            product *= factor
    roots = real_zeros_and_poles(product, symbol, others)
    if roots is None:
        return None
    found = []
    for before, after in itertools.pairwise(roots):
        found.append((before.high + after.low) / 2)
    for low, high in roots:
        found += [low, sympy.floor(low) - 1, sympy.floor(low), sympy.floor(high) + 1]
    return list(dict.fromkeys(found))


def _near_zeros(ratios: list[Expression], symbol: Expression, others: Case) -> list[Expression]:
    """Return values at and near the zero of each ratio whose numerator is linear in the symbol."""
    found = []
    for ratio in ratios:
        try:
            numerator, _ = ratio.as_numer_denom()
            numerator = write_out(numerator, others)
            slope = slope_of(numerator, symbol)
        except NO_ANSWER:
            continue
        if slope is not None and slope != 0:
            zero = sympy.expand(symbol - numerator / slope)
            found += [zero + _NEAR, zero - _NEAR, zero]
    return found


def are_contradictory(ratios: list[Expression]) -> bool:
    """Tell whether it is certain that these ratios cannot all be below 1 in size."""
    try:
        if any(map(_is_never_small, ratios)):
            return True
        if any(_is_never_small(one * other) for one, other in itertools.combinations(ratios, 2)):
            return True
    except OutOfReach:
        return False
    return any(_rule_out(ratios, symbol) for symbol in symbols_in(*ratios) if symbol.is_real)


def _is_never_small(ratio: Expression) -> bool:
    check_factoring(ratio)
    ratio = sympy.cancel(ratio)
    if ratio.is_number:
        return is_below_one(ratio) is False
    return is_positive(ratio - 1, or_zero=True) or is_positive(-1 - ratio, or_zero=True)


def _rule_out(ratios: list[Expression], symbol: Expression) -> bool:
    """Tell whether the ratios in this real symbol alone leave it no value."""
    ratios = [ratio for ratio in ratios if real_zeros_and_poles(ratio, symbol, {}) is not None]
    samples = _samples(ratios, symbol, {})
    if not ratios or not samples:
        return False
    for sample in samples:
        if _is_excluded(sample, symbol):
            continue
        sizes = [abs(ratio.subs(symbol, sample)) for ratio in ratios]
        if all(size.is_Rational and size < 1 for size in sizes):
            return False
    return True


def _is_excluded(sample: Expression, symbol: Expression) -> bool:
    """The samples stand for their intervals only as far as signs and whole numbers go."""
    if symbol.is_integer and not sample.is_Integer:
        return True
    if sample < 0:
        return bool(symbol.is_nonnegative)
    if sample > 0:
        return bool(symbol.is_nonpositive)
    return bool(symbol.is_nonzero)
