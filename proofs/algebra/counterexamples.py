"""The cases in which a claim is tried. One can refute it; agreement is only evidence.

They come in a fixed order, so a counterexample is simple and always the same: a few usual values
in many combinations, then the `boundaries` of the claim, then many values for one symbol at a time.
"""

import itertools
from collections.abc import Iterator
from typing import TypeAlias

import sympy

from exactdice.arith.types import Expression
from exactdice.proofs.algebra.boundaries import boundary_values
from exactdice.proofs.algebra.expressions import Case, variables_of, without

# The values that each symbol takes.
ValueLists: TypeAlias = dict[Expression, list[Expression]]

_USUAL = "0 1 2 3 -1 1/2 5 -2 4 7/3 -1/3 6 11 -7/2 12 I 1+I -1+2*I 1/4-I/3 -3 100 -10 10/3+4*I"
_USUAL_VALUES = [sympy.sympify(text) for text in _USUAL.split()]
_WHOLE = 60  # each whole number up to here is tried
_LARGE = (101, 1000, 10**6, -1000)
_LARGE_FOR_SUMS = (101, 10**6)  # a thousand terms would be written out, slowly
_SIMPLEST_CASES = 30
_STRIDED_CASES = 60


def cases(*values: Expression) -> Iterator[Case]:
    """Yield values for the symbols within their assumptions, simplest first."""
    seen = set()
    for case in _cases_with_repeats(values):
        point = tuple(case.values())
        if point not in seen:
            seen.add(point)
            yield case


def _cases_with_repeats(values: tuple[Expression, ...]) -> Iterator[Case]:
    choices = _usual_choices(values)
    if not all(choices.values()):
        return
    yield from itertools.islice(first_combinations(choices, 3), _SIMPLEST_CASES)
    for value in _USUAL_VALUES:
        yield _diagonal_case(choices, value)
    for k in range(_STRIDED_CASES):
        yield _strided_case(choices, k)
    yield from boundary_cases(*values)
    large: tuple[int, ...] = _LARGE
    if any(value.has(sympy.Sum, sympy.Product) for value in values):
        large = _LARGE_FOR_SUMS
    for symbol in choices:
        for k, value in enumerate(_allowed(symbol, _USUAL_VALUES + _further_values(large))):
            yield {**_staggered_case(choices, k), symbol: value}


def boundary_cases(*values: Expression) -> Iterator[Case]:
    """Yield the cases at which a denominator, a range or a branch changes."""
    choices = _usual_choices(values)
    if not all(choices.values()):
        return
    rounds = 1
    if len(choices) > 1:  # a boundary may depend on the other symbols
        rounds = 3
    for k in range(rounds):
        case = _staggered_case(choices, k)
        for symbol in choices:
            for value in _allowed(symbol, boundary_values(symbol, values, without(case, symbol))):
                yield {**case, symbol: value}


def first_combinations(choices: ValueLists, count: int) -> Iterator[Case]:
    """Yield every combination of the first `count` values of each symbol."""
    for point in itertools.product(*(values[:count] for values in choices.values())):
        yield dict(zip(choices, point, strict=True))


def _diagonal_case(choices: ValueLists, value: Expression) -> Case:
    """Give this value to every symbol that can take it."""
    case = {}
    for symbol, values in choices.items():
        if value in values:
            case[symbol] = value
        else:
            case[symbol] = values[0]
    return case


def _staggered_case(choices: ValueLists, k: int) -> Case:
    """Give the symbols their values number k, k + 1, k + 2, and so on."""
    case = {}
    for j, (symbol, values) in enumerate(choices.items()):
        case[symbol] = values[(k + j) % len(values)]
    return case


def _strided_case(choices: ValueLists, k: int) -> Case:
    """Give the symbols values that lie further apart each time that k has gone through them."""
    case = {}
    for j, (symbol, values) in enumerate(choices.items()):
        stride = 1 + k // len(values)
        case[symbol] = values[(k + j * stride) % len(values)]
    return case


def _usual_choices(values: tuple[Expression, ...]) -> ValueLists:
    return {symbol: usual_values(symbol) for symbol in variables_of(*values)}


def usual_values(symbol: Expression) -> list[Expression]:
    """Return a few simple values within a symbol's assumptions."""
    usual = _allowed(symbol, _USUAL_VALUES)
    if usual:
        return usual
    return _allowed(symbol, _further_values(_LARGE))[:5]


def _further_values(large: tuple[int, ...]) -> list[Expression]:
    whole = map(sympy.Integer, [*range(_WHOLE + 1), *large, *range(-12, 0)])
    small = [sympy.Rational(1, x) for x in (10, -10, 100)]  # at which a power series converges
    return [*small, *whole, sympy.sqrt(2), -sympy.pi, sympy.pi]


def _allowed(symbol: Expression, values: list[Expression]) -> list[Expression]:
    return [x for x in dict.fromkeys(values) if sympy.check_assumptions(x, symbol)]
