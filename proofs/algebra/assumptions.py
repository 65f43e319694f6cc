"""Check that the assumptions of a proof can hold together. From a contradiction, all follows.

They are those of the symbols, that some ratios are below 1 in size, that some divisors are not 0,
and that every term is defined. A witness is one exact value for each symbol that meets them all.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field

import sympy
from sympy.core.function import AppliedUndef

from exactdice.arith.types import Exact
from exactdice.proofs.algebra.balls import is_below_one, is_zero_at
from exactdice.proofs.algebra.boundaries import polynomial_roots
from exactdice.proofs.algebra.budget import NO_ANSWER, OutOfReach, check_time
from exactdice.proofs.algebra.counterexamples import cases, usual_values
from exactdice.proofs.algebra.evaluation import value_at
from exactdice.proofs.algebra.expressions import Case, slope_of, variables_of
from exactdice.proofs.algebra.series import is_infinite_sum
from exactdice.proofs.algebra.signs import is_positive, singular_parts
from exactdice.proofs.algebra.sizes import check_factoring
from exactdice.proofs.algebra.substitution import write_out

_SCALES = (1, 2, 3, 6, 12, 30)  # powers of 10, for ratios that are small only far out or near 0
_NEAR = sympy.Rational(1, 10**6)
_BASES = 30
_GRID = 600


@dataclass
class Conditions:
    """What a claim assumes, beyond what its symbols say."""

    terms: list[Exact]  # each is defined
    divisors: list[Exact] = field(default_factory=list)  # none is 0
    ratios: list[Exact] = field(default_factory=list)  # each is below 1 in size


def witness(conditions: Conditions) -> Case | None:
    """Return values that meet all the conditions, or None if none were found."""
    conditions = Conditions(
        _commuting(conditions.terms), _commuting(conditions.divisors), conditions.ratios
    )
    for case in _candidates(conditions):
        check_time()
        if (
            all(_is_small(ratio, case) for ratio in conditions.ratios)
            and all(_is_nonzero(divisor, case) for divisor in conditions.divisors)
            and all(_is_defined(term, case) for term in conditions.terms)
        ):
            return case
    return None


def _commuting(values: list[Exact]) -> list[Exact]:
    """A symbol that need not commute may still be a number."""
    symbols = set().union(*(value.atoms(sympy.Symbol) for value in values))
    plain = {x: sympy.Symbol(x.name) for x in symbols if not x.is_commutative}
    return [value.xreplace(plain) for value in values]


def _is_small(ratio: Exact, case: Case) -> bool:
    value = value_at(ratio, case)
    return value is not None and is_below_one(value) is True


def _is_nonzero(divisor: Exact, case: Case) -> bool:
    value = value_at(divisor, case)
    if value is None:
        return False
    # An unknown function may have any values, so give it some that are unlikely to cancel.
    unknowns = sorted(value.atoms(AppliedUndef, sympy.Derivative, sympy.Subs), key=str)
    chosen = {unknown: sympy.Integer(sympy.prime(j + 20)) for j, unknown in enumerate(unknowns)}
    value = value_at(value, chosen)
    if value is None:
        return False
    return is_zero_at(value) is False


def _is_defined(term: Exact, case: Case) -> bool:
    """A finite sum or an integral need not be worked out, but an infinite sum must converge."""
    if any(map(is_infinite_sum, term.atoms(sympy.Sum))):
        return value_at(term, case) is not None
    if not term.has(sympy.nan, sympy.zoo) and not (case and singular_parts(term, list(case))):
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
    symbols = variables_of(*values)
    choices = [_wide_values(symbol) for symbol in symbols]
    if not all(choices):
        return
    bases = list(itertools.islice(_grid(symbols, choices), _GRID))
    for base in bases[:_BASES]:
        yield base
        for symbol in symbols:
            others = {x: value for x, value in base.items() if x != symbol}
            samples = _samples(conditions.ratios, symbol, others)
            if samples is None:
                samples = _near_zeros(conditions.ratios, symbol, others)
            for value in samples:
                if sympy.check_assumptions(value, symbol):
                    yield {**others, symbol: value}
    yield from bases[_BASES:]


def _wide_values(symbol: Exact) -> list[Exact]:
    usual = usual_values(symbol)
    scaled = []
    for scale in _SCALES:
        for size in (sympy.Rational(1, 10**scale), sympy.Integer(10**scale)):
            scaled += [size, -size]
    scaled += [sympy.Rational(j, 8) for j in range(-8, 41)]
    scaled += [x * sympy.sqrt(2) for x in scaled[: 4 * len(_SCALES)]]
    allowed = [x for x in scaled if sympy.check_assumptions(x, symbol)]
    return list(dict.fromkeys([*usual[:2], *allowed[:8], *usual, *allowed]))


def _grid(symbols: list[Exact], choices: list[list[Exact]]) -> Iterator[Case]:
    """Yield all symbols at their first choice, at their second, ...; then mix the choices."""
    longest = max(map(len, choices), default=1)
    for rank in range(longest):
        yield {x: own[rank % len(own)] for x, own in zip(symbols, choices, strict=True)}
    if len(symbols) > 1:
        for point in itertools.product(*(own[:10] for own in choices)):
            yield dict(zip(symbols, point, strict=True))


def _samples(ratios: list[Exact], symbol: Exact, others: Case) -> list[Exact] | None:
    """Return real values among which the sizes of the ratios, against 1, take every pattern.

    The places where a ratio is 1, -1 or infinite cut the line into intervals, and so does 0.
    Each interval gets a fraction, and a whole number if it has one. It is None unless the ratios
    are quotients of polynomials over the rationals.
    """
    product = symbol
    for ratio in ratios:
        top, bottom = ratio.as_numer_denom()
        for factor in (top - bottom, top + bottom, bottom):
            product *= factor
    roots = polynomial_roots(product, symbol, others)
    if roots is None:
        return None
    found = []
    for before, after in itertools.pairwise(roots):
        found.append((before.high + after.low) / 2)
    for low, high in roots:
        found += [low, sympy.floor(low) - 1, sympy.floor(low), sympy.floor(high) + 1]
    return list(dict.fromkeys(found))


def _near_zeros(ratios: list[Exact], symbol: Exact, others: Case) -> list[Exact]:
    """Return values at and near the zero of each ratio whose top is linear in the symbol."""
    found = []
    for ratio in ratios:
        try:
            top = write_out(ratio.as_numer_denom()[0], others)
            slope = slope_of(top, symbol)
        except NO_ANSWER:
            continue
        if slope is not None and slope != 0:
            zero = sympy.expand(symbol - top / slope)
            found += [zero + _NEAR, zero - _NEAR, zero]
    return found


def are_contradictory(ratios: list[Exact]) -> bool:
    """Tell whether it is certain that these ratios cannot all be below 1 in size."""
    try:
        if any(map(_is_never_small, ratios)):
            return True
        if any(_is_never_small(one * other) for one, other in itertools.combinations(ratios, 2)):
            return True
    except OutOfReach:
        return False
    symbols = set().union(*(ratio.free_symbols for ratio in ratios))
    return any(_rule_out(ratios, symbol) for symbol in symbols if symbol.is_real)


def _is_never_small(ratio: Exact) -> bool:
    check_factoring(ratio)
    ratio = sympy.cancel(ratio)
    if ratio.is_number:
        return is_below_one(ratio) is False
    return is_positive(ratio - 1, or_zero=True) or is_positive(-1 - ratio, or_zero=True)


def _rule_out(ratios: list[Exact], symbol: Exact) -> bool:
    """Tell whether the ratios in this real symbol alone leave it no value."""
    own = [ratio for ratio in ratios if polynomial_roots(ratio, symbol, {}) is not None]
    samples = _samples(own, symbol, {})
    if not own or not samples:
        return False
    for value in samples:
        # The samples stand for their intervals only as far as signs and whole numbers go.
        if symbol.is_integer and not value.is_Integer:
            continue
        if (symbol.is_nonnegative and value < 0) or (symbol.is_nonpositive and value > 0):
            continue
        if symbol.is_nonzero and value == 0:
            continue
        sizes = [abs(ratio.subs(symbol, value)) for ratio in own]
        if all(size.is_Rational and size < 1 for size in sizes):
            return False
    return True
