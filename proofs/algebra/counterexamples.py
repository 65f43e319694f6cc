"""The cases in which a claim is tried. One can refute it; agreement is only evidence."""

import itertools
from collections.abc import Iterator

import sympy

from exactdice.arith.types import Exact
from exactdice.proofs.algebra.boundaries import places
from exactdice.proofs.algebra.expressions import Case, variables_of

_USUAL = [
    "0",
    "1",
    "2",
    "3",
    "-1",
    "1/2",
    "5",
    "-2",
    "4",
    "7/3",
    "-1/3",
    "6",
    "11",
    "-7/2",
    "12",
    "I",
    "1+I",
    "-1+2*I",
    "1/4-I/3",
    "-3",
    "100",
    "-10",
    "10/3+4*I",
]
_USUAL_VALUES = [sympy.sympify(text) for text in _USUAL]
_WHOLE = 60  # each whole number up to here is tried
_LARGE = (101, 1000, 10**6, -1000)
_LARGE_FOR_SUMS = (101, 10**6)  # a thousand terms would be written out, slowly


def _allowed(symbol: Exact, values: list[Exact]) -> list[Exact]:
    return [x for x in dict.fromkeys(values) if sympy.check_assumptions(x, symbol)]


def _further_values(large: tuple[int, ...]) -> list[Exact]:
    whole = map(sympy.Integer, [*range(_WHOLE + 1), *large, *range(-12, 0)])
    small = [sympy.Rational(1, x) for x in (10, -10, 100)]  # at which a power series converges
    return [*small, *whole, sympy.sqrt(2), -sympy.pi, sympy.pi]


def usual_values(symbol: Exact) -> list[Exact]:
    """Return a few simple values within a symbol's assumptions."""
    return _allowed(symbol, _USUAL_VALUES) or _allowed(symbol, _further_values(_LARGE))[:5]


def cases(*values: Exact) -> Iterator[Case]:
    """Yield values for the symbols within their assumptions, simplest first."""
    symbols = variables_of(*values)
    seen = set()
    for point in _points(symbols, values):
        if point not in seen:
            seen.add(point)
            yield dict(zip(symbols, point, strict=True))


def _points(symbols: list[Exact], values: tuple[Exact, ...]) -> Iterator[tuple[Exact, ...]]:
    few = [usual_values(symbol) for symbol in symbols]
    if not all(few):
        return
    yield from itertools.islice(itertools.product(*(each[:3] for each in few)), 30)
    for x in _USUAL_VALUES:
        yield tuple(x if x in each else each[0] for each in few)
    # Strides give each symbol a different value.
    for k in range(60):
        yield tuple(each[(k + j * (1 + k // len(each))) % len(each)] for j, each in enumerate(few))
    for case in boundary_cases(*values):
        yield tuple(case.values())
    large: tuple[int, ...] = _LARGE
    if any(value.has(sympy.Sum, sympy.Product) for value in values):
        large = _LARGE_FOR_SUMS
    for symbol in symbols:
        for k, x in enumerate(_allowed(symbol, [*_USUAL_VALUES, *_further_values(large)])):
            yield tuple({**_mixed(symbols, few, k), symbol: x}.values())


def boundary_cases(*values: Exact) -> Iterator[Case]:
    """Yield the cases at which a denominator, a range or a branch changes."""
    symbols = variables_of(*values)
    few = [usual_values(symbol) for symbol in symbols]
    if not all(few):
        return
    # Such a place may depend on the other symbols, so those get three values if there are any.
    for k in range(min(3, 2 * len(symbols) - 1)):
        base = _mixed(symbols, few, k)
        for symbol in symbols:
            others = {x: value for x, value in base.items() if x != symbol}
            for x in _allowed(symbol, places(symbol, values, others)):
                yield {**base, symbol: x}


def _mixed(symbols: list[Exact], few: list[list[Exact]], k: int) -> Case:
    return {symbols[j]: each[(k + j) % len(each)] for j, each in enumerate(few)}
