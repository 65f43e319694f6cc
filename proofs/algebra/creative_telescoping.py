"""Find a combination of hypergeometric terms that telescopes: Zeilberger's creative telescoping.

For terms F0(k), ..., Fd(k), it seeks weights that are free of k, and a certificate G, with

    w0 F0(k) + ... + wd Fd(k) = G(k + 1) - G(k).

Every term is a polynomial pj(k) times one base B(k), which has the lowest of each gamma function
above the line and the highest below it. Let B(k + 1)/B(k) = u(k)/v(k), and try
G(k) = x(k) v(k - 1) B(k) with a polynomial x. Divided by B(k), that leaves Gosper's equation

    w0 p0(k) + ... + wd pd(k) = u(k) x(k + 1) - v(k - 1) x(k),

which is linear in the weights and the coefficients of x. Its solution is not trusted: the first
equation is checked in the normal form. G has no pole in the range, because B has none.
"""

from collections.abc import Iterator
from typing import NamedTuple

import sympy
from sympy.polys.matrices import DomainMatrix

from exactdice.arith.types import Expression
from exactdice.proofs.algebra.budget import check_time
from exactdice.proofs.algebra.expressions import slope_of, split_shift, symbols_in
from exactdice.proofs.algebra.normal_form import is_zero, normal_form
from exactdice.proofs.algebra.signs import is_nonzero, is_positive
from exactdice.proofs.algebra.sizes import check_elimination, check_expansion, check_factoring
from exactdice.proofs.algebra.special_functions import as_gammas

_MOST_COEFFICIENTS = 6  # of x


class Telescoper(NamedTuple):
    """The weights, of which the last is not 0, and their certificate G."""

    weights: list[Expression]
    certificate: Expression


def find_telescoper(
    terms: list[Expression],
    k: Expression,
    ends: tuple[Expression, Expression],
    generic: set[Expression],
) -> Telescoper | None:
    """Return weights and a certificate that hold for every k between the ends, or None."""
    # The base is checked for poles below, so every binomial may become gamma functions.
    terms = [as_gammas(term, symbols_in(*terms)) for term in terms]
    base = _common_base(terms, k)
    if base is None or not _is_defined_between(base, k, ends, generic):
        return None
    ratio = _quotient(base.subs(k, k + 1), base)
    polynomials = [_quotient(term, base) for term in terms]
    if not symbols_in(ratio, *polynomials) <= symbols_in(*terms):  # a generator has not cancelled
        return None
    for polynomial in polynomials:
        _, denominator = polynomial.as_numer_denom()
        if not denominator.free_symbols <= generic:
            return None

    u, v = ratio.as_numer_denom()
    v_before = v.subs(k, k - 1)
    for count in range(_MOST_COEFFICIENTS + 1):
        check_time()
        of_coefficients = [v_before * k**d - u * (k + 1) ** d for d in range(count)]
        for solution in _linear_relations(polynomials + of_coefficients, k):
            weights = solution[: len(terms)]
            x = sum(c * k**d for d, c in enumerate(solution[len(terms) :]))
            found = Telescoper(weights, sympy.factor(x * v_before) * base)
            if weights[-1] != 0 and _telescopes(found, terms, k, generic):
                return found
    return None


def _telescopes(
    telescoper: Telescoper, terms: list[Expression], k: Expression, generic: set[Expression]
) -> bool:
    weights, certificate = telescoper
    weighted = sympy.Add(*(weight * term for weight, term in zip(weights, terms, strict=True)))
    return is_zero(weighted - certificate.subs(k, k + 1) + certificate, generic)


def _quotient(term: Expression, base: Expression) -> Expression:
    quotient = normal_form(term / base).quotient
    check_factoring(quotient)
    return sympy.cancel(quotient)


def _linear_relations(columns: list[Expression], k: Expression) -> Iterator[list[Expression]]:
    """Yield a basis of the combinations of these polynomials in k that are 0, without fractions."""
    check_expansion(sympy.Tuple(*columns))
    polynomials = [sympy.Poly(column, k) for column in columns]
    degree = max(polynomial.degree() for polynomial in polynomials if not polynomial.is_zero)
    rows = []
    for power in range(degree + 1):
        rows.append([polynomial.coeff_monomial(k**power) for polynomial in polynomials])
    matrix = sympy.Matrix(rows)
    check_elimination(matrix)
    nullspace = DomainMatrix.from_Matrix(matrix).to_field().nullspace()
    for solution in nullspace.to_Matrix().tolist():
        for entry in solution:
            check_factoring(entry)
        scale = sympy.lcm_list([sympy.cancel(entry).as_numer_denom()[1] for entry in solution])
        yield [sympy.factor(entry * scale) for entry in solution]


def _is_defined_between(
    base: Expression, k: Expression, ends: tuple[Expression, Expression], generic: set[Expression]
) -> bool:
    """Tell whether the base has no pole between the ends. A generic symbol avoids every pole."""
    for factor in sympy.Mul.make_args(base):
        part, exponent = factor.as_base_exp()
        if not part.free_symbols.isdisjoint(generic):
            continue
        if isinstance(part, sympy.gamma):
            # 1/gamma has no pole. The argument is linear in k, so it is least at an end.
            is_defined = exponent < 0 or all(is_positive(part.args[0].subs(k, end)) for end in ends)
        else:
            is_defined = is_nonzero(part)
        if not is_defined:
            return False
    return True


class _GammaKind(NamedTuple):
    """The functions gamma(argument + j) for whole numbers j, above the line or below it."""

    argument: Expression
    is_above: bool


class _GammaProduct(NamedTuple):
    """A term, but for a polynomial: its powers, and the j of its gamma functions of each kind."""

    powers: Expression
    shifts: dict[_GammaKind, list[int]]

    def counts(self) -> dict[_GammaKind, int]:
        return {kind: len(shifts) for kind, shifts in self.shifts.items()}


def _common_base(terms: list[Expression], k: Expression) -> Expression | None:
    """Return the gamma functions and powers of which each term is a polynomial multiple."""
    products = []
    for term in terms:
        product = _as_gamma_product(term, k)
        if product is None:
            return None
        products.append(product)
    first = products[0]
    if any(product.counts() != first.counts() for product in products):
        return None
    base = first.powers
    for kind in first.shifts:
        in_order = [sorted(product.shifts[kind]) for product in products]
        for shifts in zip(*in_order, strict=True):
            if kind.is_above:
                base *= sympy.gamma(kind.argument + min(shifts))
            else:
                base /= sympy.gamma(kind.argument + max(shifts))
    return base


def _as_gamma_product(term: Expression, k: Expression) -> _GammaProduct | None:
    check_factoring(term)
    powers = sympy.S.One
    gammas = []  # the argument and the exponent of each
    for factor in sympy.Mul.make_args(term):
        part, exponent = factor.as_base_exp()
        if isinstance(part, sympy.gamma) and exponent.is_Integer:
            gammas.append((part.args[0], int(exponent)))
        elif factor.is_polynomial():
            continue
        elif exponent.is_Integer and part.is_polynomial() and sympy.diff(part, k) in (0, 1):
            # x is gamma(x + 1)/gamma(x).
            gammas.append((part + 1, int(exponent)))
            gammas.append((part, -int(exponent)))
        elif part.is_rational_function() and not part.has(k) and exponent.is_integer:
            powers *= factor
        else:
            return None
    shifts: dict[_GammaKind, list[int]] = {}
    for argument, count in gammas:
        slope = slope_of(argument, k)
        if slope is None or not slope.is_Integer:
            return None
        rest, shift = split_shift(argument)
        shifts.setdefault(_GammaKind(rest, count > 0), []).extend([shift] * abs(count))
    return _GammaProduct(powers, shifts)
