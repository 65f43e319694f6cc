"""Symbolic weights that stay in FLINT from one operation on dice to the next.

sympy is slow to expand a product of polynomials, and even to write one down. So the result of an
operator keeps FLINT's polynomials, and writes a weight as an expression when it is first asked for.

This is for polynomials in plain symbols. Others, such as sqrt(p), may obey relations that only
sympy knows.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

from flint import fmpz_mpoly, fmpz_mpoly_ctx

from exactdice import limits
from exactdice.arith.convert import is_sympy, to_sympy
from exactdice.arith.lowest_terms import Powers, monomials_of
from exactdice.arith.progress import progress
from exactdice.arith.types import Expression

Face: TypeAlias = Any
_Symbols: TypeAlias = tuple[Expression, ...]

_SUBJECT = "combining the dice"
_DIGITS_OF_A_TERM = 20  # the room that its exponents take


class PolynomialWeights(Mapping[Face, Expression]):
    """Faces that are numbers, with polynomials in these symbols. It pickles as a dict."""

    def __init__(self, symbols: _Symbols, polynomials: dict[Face, fmpz_mpoly]) -> None:
        self.symbols = symbols
        self.polynomials = polynomials
        self._written: dict[Face, Expression] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def __getitem__(self, face: Face) -> Expression:
        if face not in self._written:
            self._written[face] = self._expression(self.polynomials[face])
        return self._written[face]

    def __contains__(self, face: object) -> bool:
        return face in self.polynomials

    def __iter__(self) -> Iterator[Face]:
        return iter(self.polynomials)

    def __len__(self) -> int:
        return len(self.polynomials)

    def total(self) -> Expression:
        """Return the sum of the weights."""
        return self._expression(sum(self.polynomials.values(), _context(self.symbols).constant(0)))

    def _expression(self, polynomial: fmpz_mpoly) -> Expression:
        import sympy

        terms = []
        for exponents, coefficient in polynomial.terms():
            powers = [x ** int(k) for x, k in zip(self.symbols, exponents, strict=True) if k]
            terms.append(sympy.Mul(sympy.Integer(int(coefficient)), *powers))
        expression: Expression = sympy.Add(*terms)
        return expression


def _context(symbols: _Symbols) -> fmpz_mpoly_ctx:
    return fmpz_mpoly_ctx.get(("x", len(symbols)), "lex")


def combined(
    operation: Callable[[Face, Face], Face],
    left: Mapping[Face, object],
    right: Mapping[Face, object],
) -> PolynomialWeights | None:
    """Return the weights of operation(a, b); None unless they are polynomials in plain symbols."""
    symbols = tuple(dict.fromkeys([*_symbols_of(left), *_symbols_of(right)]))
    if not symbols:
        return None
    lefts = _in_flint(left, symbols)
    rights = _in_flint(right, symbols)
    if lefts is None or rights is None:
        return None
    pairs: dict[Face, list[tuple[fmpz_mpoly, fmpz_mpoly]]] = {}
    for a, a_weight in lefts.items():
        for b, b_weight in rights.items():
            pairs.setdefault(operation(a, b), []).append((a_weight, b_weight))
    _check_size(list(lefts.values()), list(rights.values()), len(pairs), len(symbols))
    zero = _context(symbols).constant(0)
    table = {}
    for face in progress(pairs, "combining", len(pairs)):
        table[face] = sum((a_weight * b_weight for a_weight, b_weight in pairs[face]), zero)
    return PolynomialWeights(symbols, table)


def _check_size(
    lefts: list[fmpz_mpoly], rights: list[fmpz_mpoly], faces: int, symbols: int
) -> None:
    """Refuse too many products of terms, or too many terms in the result."""
    products = 1
    degree = 0
    digits = _DIGITS_OF_A_TERM
    for polynomials in (lefts, rights):
        products *= sum(map(len, polynomials))
        degree += max(0, *(int(polynomial.total_degree()) for polynomial in polynomials))
        bits = [c.bit_length() for polynomial in polynomials for c in polynomial.coeffs()]
        digits += limits.digits_in_bits(max(bits, default=0))
    limits.STEPS.check(limits.steps(products // 10, digits), _SUBJECT)
    terms = min(products, faces * math.comb(degree + symbols, symbols))
    limits.MEMORY.check(terms * digits, _SUBJECT)


def _symbols_of(weights: Mapping[Face, object]) -> _Symbols:
    if isinstance(weights, PolynomialWeights):
        return weights.symbols
    if set(map(type, weights.values())) == {int}:
        return ()
    symbols: set[Expression] = set()
    for weight in filter(is_sympy, weights.values()):
        symbols.update(weight.free_symbols)
    return tuple(sorted(symbols, key=str))


def _in_flint(weights: Mapping[Face, object], symbols: _Symbols) -> dict[Face, fmpz_mpoly] | None:
    """Return the weights as polynomials in these symbols, if they are that."""
    context = _context(symbols)
    if isinstance(weights, PolynomialWeights):
        if weights.symbols == symbols:
            return weights.polynomials
        images = [context.gen(symbols.index(symbol)) for symbol in weights.symbols]
        return {face: w.compose(*images, ctx=context) for face, w in weights.polynomials.items()}
    table = {}
    for face, weight in weights.items():
        monomials: list[Powers] | None = None
        if type(weight) is int or is_sympy(weight):
            monomials = monomials_of(to_sympy(weight))
        if monomials is None:
            return None
        table[face] = context.constant(0)
        for exponents, coefficient in monomials:
            powers = tuple(exponents.get(symbol, 0) for symbol in symbols)
            table[face] += context.from_dict({powers: coefficient})
    return table


def is_in_lowest_terms(weights: PolynomialWeights) -> bool:
    """Tell whether the weights have symbols and no common factor, and any constant is above 0."""
    polynomials = list(weights.polynomials.values())
    if not all(polynomials) or all(polynomial.is_constant() for polynomial in polynomials):
        return False
    if any(p.is_constant() and p.leading_coefficient() < 0 for p in polynomials):
        return False
    common = polynomials[0]
    for polynomial in reversed(polynomials):
        common = common.gcd(polynomial)
        if common.is_one():
            return True
    return False
