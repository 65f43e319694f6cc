"""What counts as equal for all values. True comes only with a proof; False means "not shown".

An expression becomes a rational function of generators: new symbols, one for each part that is no
sum, product or whole power. If its numerator expands to 0, the expression is 0, whatever values
the generators have. The converse fails, since generators may be related in ways that are not seen.

Each rewriting holds wherever the expression is defined. sympy's `simplify` and `doit` hold for
generic values only, and are not used. After those of `special_functions`, these bring related parts
to one generator:

    gamma(x + 2)    = gamma(x) x (x + 1)
    harmonic(x + 2) = harmonic(x) + 1/(x + 1) + 1/(x + 2)
    !(n + 1)        = (n + 1) !n - (-1)**n     for the subfactorial, if n is one of 0, 1, 2, ...
    b**(x + 2y + 3) = (b**x) (b**y)**2 b**3
    (a b)**x        = a**x b**x                if x is whole, or a and b are positive
    (b**x)**y       = b**(x y)                 if y is whole, or b is positive and x is real
    log(a b)        = log(a) + log(b)          if a and b are positive
    ((-1)**n)**2    = 1                        if n is whole
"""

from collections.abc import Collection, Hashable
from typing import NamedTuple

import sympy

from exactdice.arith.types import Expression
from exactdice.proofs.algebra.constants import is_zero_constant
from exactdice.proofs.algebra.expressions import split_shift
from exactdice.proofs.algebra.signs import is_nonzero, is_positive
from exactdice.proofs.algebra.sizes import check_divisors, check_expansion, check_factoring
from exactdice.proofs.algebra.special_functions import (
    MOST_FACTORS,
    ROOT_5,
    as_gammas,
    as_powers,
    by_pascals_rule,
)

_FACTORED_BASE = 10**20  # numerator times denominator, below which a base is split into primes
_RECURRENT = (sympy.gamma, sympy.harmonic, sympy.subfactorial)


class NormalForm(NamedTuple):
    """A rational function of generators, and those of them that are 1 or -1."""

    quotient: Expression
    signs: list[Expression]


def is_zero(difference: Expression, generic: Collection[Expression] = ()) -> bool:
    """Tell whether the expression is 0 wherever it is defined.

    The `generic` symbols occur only rationally, so it is enough that it is 0 for most values.
    """
    # An infinity may be the limit of a sum.
    if difference.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo) and not difference.has(sympy.Sum):
        return False
    if difference == 0:
        return True
    if difference.is_Rational:
        return False
    check_expansion(difference)
    if not difference.is_commutative:
        return sympy.expand(difference) == 0
    value = as_powers(as_gammas(difference, generic))
    if value.has(sympy.nan, sympy.zoo):
        return False
    if _vanishes(normal_form(value)):
        return True
    lowered = by_pascals_rule(difference)
    if lowered != difference:
        value = as_powers(as_gammas(lowered, generic))
        if not value.has(sympy.nan, sympy.zoo) and _vanishes(normal_form(value)):
            return True
    return difference.is_number and is_zero_constant(difference)


def _vanishes(form: NormalForm) -> bool:
    """Tell whether the numerator is the polynomial 0, and the denominator is not."""
    check_divisors(form.quotient)
    numerator, denominator = sympy.together(form.quotient).as_numer_denom()
    check_expansion(numerator)
    numerator = sympy.expand(numerator)
    reduced = {}
    for power in numerator.atoms(sympy.Pow):
        if power.base in form.signs and power.exp.is_Integer:
            reduced[power] = power.base ** (power.exp % 2)
    numerator = numerator.xreplace(reduced)
    return sympy.expand(numerator) == 0 and not _is_zero_polynomial(denominator)


def _is_zero_polynomial(value: Expression) -> bool:
    if value.is_Mul:
        return any(map(_is_zero_polynomial, value.args))
    if value.is_Pow:
        return _is_zero_polynomial(value.base)
    check_expansion(value)
    return sympy.expand(value) == 0


def normal_form(value: Expression) -> NormalForm:
    """Return the expression as a rational function of generators."""
    check_expansion(value)
    generators = _Generators(value)
    generators.rewrite(value)  # a first pass, which finds the root of each power that is needed
    return NormalForm(generators.rewrite(value), generators.signs)


class _Generators:
    """The generators of one expression, each under a key that says what it stands for."""

    def __init__(self, value: Expression) -> None:
        self.signs: list[Expression] = []  # the generators whose square is 1
        self._symbols: dict[Hashable, Expression] = {}
        # By (b, x), the q for which b**(x/q) is the generator: b**x must be the square of b**(x/2).
        self._root_orders: dict[tuple[Expression, Expression], int] = {}
        # Of the functions whose arguments are a whole number apart, the lowest is the generator.
        self._lowest_shifts: dict[Hashable, int] = {}
        for part in value.atoms(*_RECURRENT):
            rest, shift = split_shift(part.args[0])
            key = (part.func, rest, *part.args[1:])
            self._lowest_shifts[key] = min(shift, self._lowest_shifts.get(key, shift))

    def rewrite(self, value: Expression) -> Expression:
        """Return a part of the expression as a rational function of generators."""
        if value is sympy.GoldenRatio:
            return (1 + ROOT_5) / 2
        if value is sympy.E:
            return self._rewrite_power(value, sympy.S.One)
        if value.is_Atom:
            return value
        if value.is_Add:
            return sympy.Add(*map(self.rewrite, value.args))
        if value.is_Mul:
            return sympy.Mul(*map(self.rewrite, value.args))
        if value.is_Pow:
            if value.base.is_Rational and value.exp.is_Rational:
                return value  # sympy multiplies roots of rationals by itself
            return self._rewrite_power(value.base, value.exp)
        if isinstance(value, sympy.exp):
            return self._rewrite_power(*value.as_base_exp())
        return self._rewrite_function(value)

    def _generator(self, *key: Hashable) -> Expression:
        return self._symbols.setdefault(key, sympy.Dummy())

    def _has_sign(self, value: Expression) -> bool:
        """Tell whether a value depends on some (-1)**n.

        It may then be 0, or at a pole, for every other n. No limit leads there, so a rewriting
        that holds only by continuity does not hold.
        """
        return not self.rewrite(value).free_symbols.isdisjoint(self.signs)

    def _rewrite_function(self, value: Expression) -> Expression:
        if isinstance(value, _RECURRENT):
            by_lowest = self._rewrite_by_lowest(value)
            if by_lowest is not None:
                return by_lowest
        if isinstance(value, sympy.log):
            # sympy splits it only where the assumptions make the factors positive.
            split = sympy.expand_log(value, deep=False)
            if split != value:
                return self.rewrite(split)
        if isinstance(value, sympy.Function) and all(isinstance(x, sympy.Expr) for x in value.args):
            arguments = [sympy.expand(argument, log=False) for argument in value.args]
            return self._generator(value.func, *arguments)
        return self._generator(value)

    def _rewrite_by_lowest(self, value: Expression) -> Expression | None:
        """Write a gamma function, harmonic number or subfactorial by its recurrence, if safe."""
        rest, shift = split_shift(value.args[0])
        key = (value.func, rest, *value.args[1:])
        lowest = self._lowest_shifts[key]
        if shift - lowest > MOST_FACTORS or self._has_sign(rest):
            return None
        arguments = [self.rewrite(rest) + j for j in range(lowest, shift)]
        if isinstance(value, sympy.gamma):
            return self._generator(*key) * sympy.prod(arguments)
        if isinstance(value, sympy.subfactorial):
            if not rest.is_integer or not is_positive(rest + lowest + 1):
                return None
            found = self._generator(*key)
            for j, x in enumerate(arguments, lowest):
                found = (x + 1) * found - self._rewrite_power(sympy.S.NegativeOne, rest + j)
            return found
        order = sympy.S.One
        if len(value.args) > 1:
            order = value.args[1]
        if not order.is_Integer or not is_positive(rest + lowest + 1):
            return None
        return self._generator(*key) + sympy.Add(*((x + 1) ** -order for x in arguments))

    def _rewrite_power(self, base: Expression, exponent: Expression) -> Expression:
        """Split the base into its factors, and then the exponent into its terms."""
        if exponent.is_Integer and base is not sympy.E:
            return self.rewrite(base) ** exponent
        is_whole = exponent.is_integer
        if is_whole and base.is_rational_function() and not base.is_number:
            check_factoring(base)
            base = sympy.factor(base)
            if base.is_Add and base.could_extract_minus_sign():  # 1 - p and p - 1 must meet
                base = sympy.Mul(-1, -base, evaluate=False)
        product = sympy.S.One
        simpler = _split_base(base, exponent)
        if simpler is not None:
            for power in simpler:
                product *= self._rewrite_power(*power)
            return product
        # If the base may be 0, the exponent must be whole. Then both sides are rational in it.
        is_rational_in_base = is_whole and not self._has_sign(base)
        if base == 0 or not (is_rational_in_base or is_nonzero(base)):
            return self._generator(sympy.Pow, sympy.expand(base), sympy.expand(exponent))
        # b**(x + y) is b**x b**y for the principal value.
        for term in sympy.Add.make_args(sympy.expand(exponent)):
            product *= self._rewrite_simple_power(base, term)
        return product

    def _rewrite_simple_power(self, base: Expression, exponent: Expression) -> Expression:
        """Write b**(c x), for a rational c, as a whole power of the generator b**(x/q)."""
        multiple, rest = exponent.as_coeff_Mul()
        if rest == 1 and base is not sympy.E and (multiple.is_Integer or base.is_Rational):
            check_expansion(sympy.Pow(base, multiple, evaluate=False))
            return self.rewrite(base) ** multiple
        expanded = sympy.expand(base)
        order = sympy.ilcm(self._root_orders.get((expanded, rest), 1), multiple.q)
        self._root_orders[expanded, rest] = order
        generator = self._generator(sympy.Pow, expanded, rest / order)
        if base == -1 and (rest / order).is_integer and generator not in self.signs:
            self.signs.append(generator)
        return generator ** (multiple * order)


def _split_base(
    base: Expression, exponent: Expression
) -> list[tuple[Expression, Expression]] | None:
    """Return the bases and exponents of simpler powers with this product, or None."""
    if base.is_Rational and base != 0 and abs(base.p) * base.q < _FACTORED_BASE:
        primes = sympy.factorrat(base)
        if list(primes.values()) != [1]:
            return [(sympy.Integer(prime), exponent * count) for prime, count in primes.items()]
    is_whole = exponent.is_integer
    if base.is_Mul and (is_whole or all(map(is_positive, base.args))):
        return [(factor, exponent) for factor in base.args]
    if base.is_Pow and (is_whole or (is_positive(base.base) and base.exp.is_real)):
        return [(base.base, base.exp * exponent)]
    return None
