"""The closed form of a sequence whose rational generating function has symbols in it.

The method is that of `closed_form`, over the field of rational functions of the symbols. Let the
characteristic polynomial be f**m * h, with f irreducible, and let E shift a sequence by one place.
Then h(E) wipes out all that the other factors contribute. So m * deg f terms of what is left fix
the weights of f's own sequences, by a small linear system.

For each n, the result is an identity between functions of the symbols, and a chance is continuous
in them. So where values are put in, the formula is right unless it divides by 0. It may do that
where two roots meet, or where a root is 0. A root that is 0 needs 0**0 = 1, as sympy has it.
"""

from collections.abc import Iterable
from typing import TypeAlias

import sympy
from flint import fmpz_mpoly_ctx

from exactdice import limits
from exactdice.arith.rational_functions import FlintPolynomial, RationalFunction
from exactdice.arith.types import Expression
from exactdice.errors import DiceError
from exactdice.waiting.sum_over_roots import ClosedForm, SumOverRoots

_Row: TypeAlias = list[RationalFunction]
_Symbols: TypeAlias = tuple[Expression, ...]  # the first is z

_SUBJECT = "a closed form with symbolic weights"
_ADVICE = "put numbers in for some symbols, or describe the game with fewer states"


def check_free(n: Expression, expressions: Iterable[Expression]) -> None:
    """Refuse an n that has the name of a symbol in the weights."""
    for expression in expressions:
        if any(symbol.name == n.name for symbol in expression.free_symbols):
            raise DiceError(
                f"the formula is in {n.name}, which the weights have too; "
                "give one of the two another name"
            )


def coefficient(series: Expression, z: Expression, n: Expression) -> Expression:
    """Return the coefficient of z**n in a rational function, for every n from 0 on."""
    quotient, symbols = _read(series, z)
    top = _coefficients(quotient.numerator)
    bottom = _coefficients(quotient.denominator)
    order = len(bottom) - 1
    delay = max(0, len(top) - order)
    limits.SYMBOLIC_ORDER.check(order, _SUBJECT, _ADVICE)
    limits.DEGREE.check(delay, _SUBJECT)
    terms = _first_terms(top, bottom, delay + order)
    gaps = terms[:delay]
    written = []
    has_square_roots = False
    _, factors = quotient.denominator.factor()
    for factor, multiplicity in factors:
        f = _monic(_coefficients(factor))
        degree = len(f) - 1
        if degree == 0:
            continue
        h = _coefficients(quotient.denominator // factor**multiplicity)[::-1]
        sums = _root_sums(f, len(terms) + degree)
        for power, g in enumerate(_weights(terms, delay, h, sums, degree, multiplicity)):
            written.append(n**power * _over_roots(f, g, n, symbols))
            for k in range(delay):
                gaps[k] -= _dot(g, sums[k:]).scaled(k**power)
        if degree == 2:
            has_square_roots = True
    for k, gap in enumerate(gaps):
        written.append(_factored(gap, symbols) * sympy.KroneckerDelta(n, k))
    formula = sympy.Add(*written)
    if formula.has(sympy.nan, sympy.zoo):
        raise DiceError("the roots of the closed form meet at these irrational weights")
    if has_square_roots:
        return ClosedForm(*sympy.Add.make_args(formula))
    return formula


# From sympy to FLINT


def _read(series: Expression, z: Expression) -> tuple[RationalFunction, _Symbols]:
    """Return the series in lowest terms. Whatever is no rational number counts as a symbol."""
    parts, options = sympy.parallel_poly_from_expr([*series.as_numer_denom(), z])
    found: _Symbols = options.gens
    places = sorted(range(len(found)), key=lambda place: found[place] != z)
    symbols = tuple(found[place] for place in places)
    if any(symbol.has(z) for symbol in symbols[1:]):
        raise DiceError("this wait has no rational generating function that we know of")
    context = fmpz_mpoly_ctx.get(("x", len(symbols)), "lex")
    quotients = []
    for part in parts[:2]:
        denominator, polynomial = part.clear_denoms(convert=True)
        terms = {}
        for exponents, c in polynomial.terms():
            terms[tuple(exponents[place] for place in places)] = int(c)
        quotients.append(_checked(RationalFunction.of(context.from_dict(terms), int(denominator))))
    return quotients[0] / quotients[1], symbols


def _coefficients(polynomial: FlintPolynomial) -> _Row:
    """Return the coefficients of the powers of z, lowest first."""
    by_power: list[dict[tuple[int, ...], int]] = [{} for _ in range(polynomial.degrees()[0] + 1)]
    for (power, *others), c in polynomial.terms():
        by_power[power][0, *others] = c
    return [RationalFunction.of(polynomial.context().from_dict(terms)) for terms in by_power]


# Algebra in the field


def _checked(value: RationalFunction) -> RationalFunction:
    size = len(value.numerator) + len(value.denominator)
    limits.SYMBOLIC_TERMS.check(size, _SUBJECT, _ADVICE)
    return value


def _dot(weights: _Row, values: _Row) -> RationalFunction:
    """Return the sum of products, as far as the shorter row goes. There is at least one weight."""
    total = weights[0].scaled(0)
    for weight, value in zip(weights, values, strict=False):
        if weight and value:
            total = _checked(total + weight * value)
    return total


def _first_terms(top: _Row, bottom: _Row, count: int) -> _Row:
    """Return the start of the series top/bottom, by long division."""
    zero = bottom[0].scaled(0)
    terms: _Row = []
    for k in range(count):
        rest = -_dot(bottom, [zero, *reversed(terms)])
        if k < len(top):
            rest += top[k]
        terms.append(rest / bottom[0])
    return terms


def _monic(factor: _Row) -> _Row:
    """Return the monic polynomial whose roots are the reciprocals of the factor's."""
    return [c / factor[0] for c in reversed(factor)]


def _root_sums(f: _Row, count: int) -> _Row:
    """Return the sums of r**k / f'(r) over the roots of f. They obey f's recurrence."""
    degree = len(f) - 1
    one = f[-1]
    sums = [one.scaled(0)] * (degree - 1) + [one]
    while len(sums) < count:
        sums.append(-_dot(f[:-1], sums[-degree:]))
    return sums


def _weights(
    terms: _Row, delay: int, h: _Row, sums: _Row, degree: int, multiplicity: int
) -> list[_Row]:
    """Return, for each j, the weights of n**j * sums[n + i]. Both sides have h(E) applied."""
    basis = []
    for j in range(multiplicity):
        for i in range(degree):
            basis.append([sums[k + i].scaled(k**j) for k in range(len(terms))])
    rows = []
    for k in range(delay, delay + len(basis)):
        rows.append([_dot(h, sequence[k:]) for sequence in [*basis, terms]])
    solution = _solved(rows)
    return [solution[j * degree : (j + 1) * degree] for j in range(multiplicity)]


def _solved(rows: list[_Row]) -> _Row:
    """Solve a regular system by Gaussian elimination. A row ends in its right side."""
    if not rows:
        return []
    pivot_row = min((row for row in rows if row[0]), key=lambda row: len(row[0].numerator))
    pivot = [_checked(entry / pivot_row[0]) for entry in pivot_row[1:]]
    smaller = []
    for row in rows:
        if row is not pivot_row:
            pairs = zip(row[1:], pivot, strict=True)
            smaller.append([_checked(entry - row[0] * above) for entry, above in pairs])
    others = _solved(smaller)
    return [pivot[-1] - _dot(pivot, others), *others]


# From FLINT to sympy


def _over_roots(f: _Row, g: _Row, n: Expression, symbols: _Symbols) -> Expression:
    """Return the sum of g(r) * r**n / f'(r) over the roots of f; in radicals up to degree 2."""
    if not any(g):
        return sympy.S.Zero
    if len(g) == 1:
        return _factored(g[0], symbols) * _factored(-f[0], symbols) ** n
    if len(g) == 2:
        return _in_radicals(f, g, n, symbols)
    return SumOverRoots([_factored(c, symbols) for c in f], [_factored(c, symbols) for c in g], n)


def _in_radicals(f: _Row, g: _Row, n: Expression, symbols: _Symbols) -> Expression:
    """The roots are middle + s, where s**2 = middle**2 - f[0], and f' is 2s there."""
    middle = f[1].scaled(-1, 2)
    outside, inside = _square_root(middle * middle - f[0])
    radical = sympy.sqrt(_expanded(inside, symbols))
    even = _factored(g[1].scaled(1, 2), symbols)
    odd = _factored((g[0] + g[1] * middle) / outside.scaled(2), symbols) / radical
    centre = _factored(middle, symbols)
    s = _factored(outside, symbols) * radical
    return (even + odd) * (centre + s) ** n + (even - odd) * (centre - s) ** n


def _square_root(value: RationalFunction) -> tuple[RationalFunction, FlintPolynomial]:
    """Return (a, b) with value = a**2 * b, where b is a polynomial without repeated factors."""
    whole = value.numerator * value.denominator
    content, factors = whole.factor()
    square, _ = sympy.sqrt(abs(int(content))).as_coeff_Mul()
    outside = whole.context().constant(int(square))
    for factor, multiplicity in factors:
        outside *= factor ** (multiplicity // 2)
    return RationalFunction.of(outside, value.denominator), whole // outside**2


def _factored(value: RationalFunction, symbols: _Symbols) -> Expression:
    """Return a quotient as a product of powers, which shows where it is undefined."""
    powers = []
    for polynomial, sign in ((value.numerator, 1), (value.denominator, -1)):
        content, factors = polynomial.factor()
        powers.append(sympy.Integer(int(content)) ** sign)
        for factor, multiplicity in factors:
            powers.append(_expanded(factor, symbols) ** (sign * int(multiplicity)))
    return sympy.Mul(*powers)


def _expanded(polynomial: FlintPolynomial, symbols: _Symbols) -> Expression:
    terms = []
    for exponents, c in polynomial.terms():
        powers = [symbol ** int(k) for symbol, k in zip(symbols, exponents, strict=True) if k]
        terms.append(sympy.Mul(int(c), *powers))
    return sympy.Add(*terms)
