"""What counts as equal for all values. True comes only with a proof; False means "not shown".

An expression becomes a quotient of polynomials in generators, by rewritings that each hold
wherever the expression is defined. sympy's `simplify` and `doit` hold for generic values only, and
are not used.

| Part | Rewriting |
|---|---|
| Trigonometric and hyperbolic functions | As exponentials |
| fibonacci, lucas of a whole number | By Binet's formula |
| Powers of one base, harmonic numbers, gamma functions | By the lowest of those whose arguments are
a whole number apart | | binomial(a, b), for a >= 0 or a generic a | As gamma functions |

The last is an identity of meromorphic functions. Both sides are continuous where they are
defined, since 1/gamma is, so it holds there too.
"""

from collections.abc import Collection

import sympy
from flint import fmpq, fmpq_poly
from sympy.functions.elementary.hyperbolic import HyperbolicFunction
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from exactdice.arith.convert import to_sympy
from exactdice.arith.inputs import rational, without_floats
from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.errors import DiceError
from exactdice.proofs.algebra.sizes import check_divisors, check_expansion, check_factoring
from exactdice.reals import Real

_LONGEST_SHIFT = 200
_ROOT_5 = sympy.sqrt(5)


def expression(value: Exact) -> Exact:
    """Return a sympy expression without floats. Text is read as a number only, never run."""
    if isinstance(value, Real):
        return value.to_sympy()
    if not isinstance(value, sympy.Basic):
        return to_sympy(rational(value, "a term that is not a sympy expression"))
    if not isinstance(value, sympy.Expr) or value.is_Matrix:
        raise DiceError(f"expected one expression for a number, got {brief(value)}")
    return without_floats(value, "a number")


def variables_of(*values: Exact) -> list[Exact]:
    """Return the symbols that a case gives numbers to. A[k] has the variable k, as f(k) has."""
    symbols = set().union(*(value.free_symbols for value in values))
    labels = {base.label for value in values for base in value.atoms(sympy.IndexedBase)}
    return sorted((x for x in symbols - labels if isinstance(x, sympy.Symbol)), key=str)


def is_positive(value: Exact, *, or_zero: bool = False) -> bool:
    """Tell whether the assumptions on the symbols force the sign."""
    if value.has(sympy.Sum, sympy.Product, sympy.Integral):
        return False
    if value.is_number and not value.is_Rational:
        try:
            return Real(value) >= 0 if or_zero else Real(value) > 0
        except DiceError:
            return False
    check_factoring(value)
    forms = (rewrite(value) for rewrite in (sympy.S, sympy.factor, sympy.cancel, sympy.expand))
    return any(form.is_nonnegative if or_zero else form.is_positive for form in forms)


def is_nonzero(value: Exact) -> bool:
    """Tell whether the assumptions on the symbols rule out 0."""
    if value.is_Pow or value.is_Mul:
        return all(map(is_nonzero, value.args[:1] if value.is_Pow else value.args))
    if isinstance(value, sympy.exp | sympy.gamma | sympy.factorial):
        return True
    if is_positive(value) or is_positive(-value):
        return True
    if value.is_number:
        return any(is_positive(side * part) for part in value.as_real_imag() for side in (1, -1))
    if (
        len(symbols := list(value.free_symbols)) == 1
        and symbols[0].is_integer
        and value.is_polynomial()
    ):
        polynomial = sympy.Poly(value, *symbols)
        if polynomial.domain in (sympy.ZZ, sympy.QQ) and not polynomial.is_zero:
            return all(
                sympy.check_assumptions(x, symbols[0]) is False for x in polynomial.ground_roots()
            )
    return False


def shifted(argument: Exact) -> tuple[Exact, int]:
    """Split off the whole part of an expression's constant term."""
    constant = sympy.expand(argument).as_coeff_Add()[0]
    whole = int(sympy.floor(constant)) if constant.is_Rational else 0
    return sympy.expand(argument - whole), whole


def slope_of(value: Exact, symbol: Exact) -> Exact | None:
    """Return s if the value is s * symbol + c, where neither has the symbol.

    A constant derivative does not show that: a Piecewise may jump.
    """
    check_expansion(value)
    expanded = sympy.expand(value)
    slope = expanded.coeff(symbol)
    if slope.has(symbol) or sympy.expand(expanded - slope * symbol).has(symbol):
        return None
    return slope


def rational_quotient(value: Exact, symbol: Exact) -> tuple[fmpq_poly, fmpq_poly] | None:
    """Return the top and the bottom, if they are polynomials with rational coefficients."""
    if value.has(sympy.Sum, sympy.Product) or not value.is_rational_function(symbol):
        return None
    check_factoring(value)
    sides = []
    for side in value.as_numer_denom():
        coefficients = sympy.Poly(side, symbol).all_coeffs()[::-1]
        if not all(x.is_Rational for x in coefficients):
            return None
        sides.append(fmpq_poly([fmpq(x.p, x.q) for x in coefficients]))
    return sides[0], sides[1]


def as_gammas(value: Exact, generic: Collection[Exact] = ()) -> Exact:
    """Write factorials as gamma functions, and binomials and Catalan numbers where that is safe."""

    def binomial(top: Exact, bottom: Exact) -> Exact:
        if bottom.is_Integer and bottom <= _LONGEST_SHIFT:
            return (
                sympy.prod(top - j for j in range(bottom)) / sympy.factorial(bottom)
                if bottom >= 0
                else sympy.S.Zero
            )
        if not (top.free_symbols & set(generic) or is_positive(top + 1)):
            return sympy.binomial(top, bottom)
        return sympy.gamma(top + 1) / sympy.gamma(bottom + 1) / sympy.gamma(top - bottom + 1)

    def catalan(x: Exact) -> Exact:
        if not is_positive(2 * x + 1):
            return sympy.catalan(x)
        return sympy.gamma(2 * x + 1) / sympy.gamma(x + 1) / sympy.gamma(x + 2)

    value = value.replace(sympy.catalan, catalan)
    return value.replace(sympy.binomial, binomial).replace(
        sympy.factorial, lambda x: sympy.gamma(x + 1)
    )


def as_powers(value: Exact) -> Exact:
    """Write Fibonacci and Lucas numbers, and trigonometric and hyperbolic functions, by powers."""
    return _binet(value).replace(
        lambda x: isinstance(x, TrigonometricFunction | HyperbolicFunction),
        lambda x: x.rewrite(sympy.exp, deep=False),
    )


def _binet(value: Exact) -> Exact:
    for function, sign, scale in ((sympy.fibonacci, -1, _ROOT_5 / 5), (sympy.lucas, 1, 1)):
        value = value.replace(
            lambda x, function=function: (
                isinstance(x, function) and len(x.args) == 1 and x.args[0].is_integer
            ),
            lambda x, sign=sign, scale=scale: (
                scale * (_golden(x.args[0]) + sign * (-1) ** x.args[0] * _golden(-x.args[0]))
            ),
        )
    return value


def _golden(exponent: Exact) -> Exact:
    return sympy.Pow(sympy.GoldenRatio, exponent)


class _Generators:
    """Writes an expression as a rational function of symbols, one for each part that is kept."""

    def __init__(self, value: Exact) -> None:
        self.symbols: dict[Exact, Exact] = {}
        self.signs: list[Exact] = []  # the generators whose square is 1
        self._lowest: dict[tuple[Exact, ...], int] = {}
        self.parts: dict[tuple[Exact, Exact], int] = {}  # b**(x/2) needs b**x to be its square
        for part in value.atoms(sympy.gamma, sympy.harmonic):
            rest, shift = shifted(part.args[0])
            key = part.func, rest, *part.args[1:]
            self._lowest[key] = min(shift, self._lowest.get(key, shift))

    def _symbol(self, *key: Exact) -> Exact:
        return self.symbols.setdefault(key, sympy.Dummy())

    def _has_sign(self, value: Exact) -> bool:
        """Tell whether a value depends on some (-1)**n.

        It may then be 0, or at a pole, for every other n. No limit leads there, so a rewriting
        that holds only by continuity does not hold.
        """
        return not self(value).free_symbols.isdisjoint(self.signs)

    def __call__(self, value: Exact) -> Exact:
        if value is sympy.GoldenRatio:
            return (1 + _ROOT_5) / 2
        if value is sympy.E:
            return self._power(value, sympy.S.One)
        if value.is_Atom or (value.is_Pow and value.base.is_Rational and value.exp.is_Rational):
            return value
        if value.is_Add or value.is_Mul:
            return value.func(*map(self, value.args))
        if value.is_Pow or isinstance(value, sympy.exp):
            return (
                self._power(*value.as_base_exp())
                if not value.is_Pow
                else self._power(value.base, value.exp)
            )
        if isinstance(value, sympy.gamma | sympy.harmonic):
            rest, shift = shifted(value.args[0])
            lowest = self._lowest[key := (value.func, rest, *value.args[1:])]
            if shift - lowest <= _LONGEST_SHIFT and not self._has_sign(rest):
                steps = [self(rest) + j for j in range(lowest, shift)]
                if isinstance(value, sympy.gamma):
                    return self._symbol(*key) * sympy.prod(steps)
                if (order := (*value.args[1:], sympy.S.One)[0]).is_Integer and is_positive(
                    rest + lowest + 1
                ):
                    return self._symbol(*key) + sympy.Add(*((x + 1) ** -order for x in steps))
        if (
            isinstance(value, sympy.log)
            and (spread := sympy.expand_log(value, deep=False)) != value
        ):
            return self(spread)  # only where the assumptions make the factors positive
        if isinstance(value, sympy.Function) and all(isinstance(x, sympy.Expr) for x in value.args):
            return self._symbol(value.func, *(sympy.expand(x, log=False) for x in value.args))
        return self._symbol(value)

    def _power(self, base: Exact, exponent: Exact) -> Exact:
        """Write b**(x + 2y + 3) as (b**x) * (b**y)**2 * b**3, which holds for the principal value.

        If b may be 0, the exponent must be whole. Then both are rational functions of b.
        """
        if exponent.is_Integer and base is not sympy.E:
            return self(base) ** exponent
        whole = exponent.is_integer
        if whole and base.is_rational_function() and not base.is_number:
            check_factoring(base)
            base = sympy.factor(base)
        if base.is_Rational and abs(base.p) * base.q < 10**20 and base != 0:
            factors = sympy.factorrat(base)
            if list(factors.values()) != [1]:
                return sympy.prod(
                    self._power(sympy.Integer(p), exponent * e) for p, e in factors.items()
                )
        if base.is_Mul and (whole or all(is_positive(x) for x in base.args)):
            return sympy.prod(self._power(x, exponent) for x in base.args)
        if base.is_Pow and (whole or (is_positive(base.base) and base.exp.is_real)):
            return self._power(base.base, base.exp * exponent)
        is_rational_in_base = whole and not self._has_sign(base)
        if base == 0 or not (is_rational_in_base or is_nonzero(base)):
            return self._symbol(sympy.Pow, sympy.expand(base), sympy.expand(exponent))
        product = sympy.S.One
        for term in sympy.Add.make_args(sympy.expand(exponent)):
            count, rest = term.as_coeff_Mul()
            if rest == 1 and base is not sympy.E and (count.is_Integer or base.is_Rational):
                check_expansion(sympy.Pow(base, count, evaluate=False))
                product *= self(base) ** count
                continue
            key = sympy.expand(base), rest
            parts = self.parts[key] = sympy.ilcm(self.parts.get(key, 1), count.q)
            symbol = self._symbol(sympy.Pow, key[0], rest / parts)
            if base == -1 and (rest / parts).is_integer and symbol not in self.signs:
                self.signs.append(symbol)
            product *= symbol ** (count * parts)
        return product


def rational_form(value: Exact) -> tuple[Exact, list[Exact]]:
    """Return the expression as a rational function of generators, and those that are 1 or -1."""
    check_expansion(value)
    generators = _Generators(value)
    generators(value)  # which finds the finest part of each exponent
    return generators(value), generators.signs


def is_zero(difference: Exact, generic: Collection[Exact] = ()) -> bool:
    """Tell whether the expression is 0 wherever it is defined.

    The `generic` symbols occur only rationally, so it is enough that it is 0 for most values.
    """
    if difference.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo) and not difference.has(sympy.Sum):
        return False
    if difference == 0 or difference.is_Rational:
        return bool(difference == 0)
    check_expansion(difference)
    if not difference.is_commutative:
        return bool(sympy.expand(difference) == 0)
    value = as_powers(as_gammas(difference, generic))
    if value.has(sympy.nan, sympy.zoo):
        return False
    form, signs = rational_form(value)
    check_divisors(form)
    top, bottom = sympy.together(form).as_numer_denom()
    check_expansion(top)
    top = sympy.expand(top)
    squares = (x for x in top.atoms(sympy.Pow) if x.base in signs and x.exp.is_Integer)
    top = top.xreplace({x: x.base ** (x.exp % 2) for x in squares})
    if sympy.expand(top) == 0 and not _is_zero_polynomial(bottom):
        return True
    return bool(difference.is_number) and _is_zero_number(difference)


def _is_zero_polynomial(value: Exact) -> bool:
    if value.is_Mul:
        return any(map(_is_zero_polynomial, value.args))
    if value.is_Pow:
        return _is_zero_polynomial(value.base)
    check_expansion(value)
    return bool(sympy.expand(value) == 0)


def _is_zero_number(value: Exact) -> bool:
    """Decide by the library's Reals, or for arcs of rationals by Gaussian integers."""
    terms = sympy.expand(value).as_coefficients_dict()
    try:
        if all(
            c.is_Rational
            and (x == sympy.pi or (isinstance(x, sympy.atan) and x.args[0].is_Rational))
            for x, c in terms.items()
        ):
            # If a product of the 1 + t*i is real, its angle is a multiple of pi, and so 0 if small.
            scale = sympy.ilcm(1, *(c.q for c in terms.values()))
            turns = [(x.args[0], int(c * scale)) for x, c in terms.items() if x != sympy.pi]
            if sum(abs(count) for _, count in turns) > 10**5:
                return False
            gaussian = sympy.ZZ_I
            product = sympy.prod(
                [gaussian(t.q, t.p * sympy.sign(count)) ** abs(count) for t, count in turns],
                gaussian(1),
            )
            return product.y == 0 and -1 < Real(value * scale) < 1
        return Real(value) == 0
    except DiceError:
        return False


def obstacles(value: Exact, symbols: Collection[Exact]) -> list[Exact]:
    """Return the parts that depend on these symbols, and may be undefined for some values."""
    found = []
    for part in sympy.preorder_traversal(value):
        if (
            not isinstance(part, sympy.Expr)
            or part.is_Atom
            or part.is_Add
            or part.is_Mul
            or not part.has(*symbols)
        ):
            continue
        if part.is_Pow:
            is_fine = part.exp.is_nonnegative or is_nonzero(part.base)
        elif isinstance(part, sympy.gamma):
            is_fine = is_positive(part.args[0])
        elif isinstance(part, sympy.factorial | sympy.harmonic):
            is_fine = is_positive(part.args[0] + 1)
        elif isinstance(part, sympy.binomial):
            is_fine = part.args[1].is_integer or is_positive(part.args[0] + 1)
        elif isinstance(part, sympy.catalan):
            is_fine = is_positive(2 * part.args[0] + 1)
        elif isinstance(part, sympy.log):
            is_fine = is_nonzero(part.args[0])
        else:
            is_fine = isinstance(part, _TOTAL)
        if not is_fine:
            found.append(part)
    return found


_TOTAL = (
    *(
        sympy.exp,
        sympy.sin,
        sympy.cos,
        sympy.sinh,
        sympy.cosh,
        sympy.Abs,
        sympy.floor,
        sympy.ceiling,
    ),
    *(sympy.fibonacci, sympy.lucas, sympy.Max, sympy.Min, sympy.core.function.AppliedUndef),
)
