"""Estimate a piece of sympy's work before it starts, and raise OutOfReach if it is too large.

sympy works out 2**(2**60) or (x + y + z)**1000 as soon as it is asked, and cannot be stopped.
The estimates only choose what is tried, so a rough one never makes a verdict wrong.

Two counts bound an expansion. A sum of t terms to the power n has at most C(n + t - 1, n) terms,
and there are C(d + v, d) monomials of degree up to d in v variables.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import sympy
from sympy.core.function import AppliedUndef

from exactdice.arith.types import Expression
from exactdice.proofs.algebra.balls import ball_of, is_number
from exactdice.proofs.algebra.budget import OutOfReach, check_time, is_bounded

_POWER_BITS = 200_000
_OPERAND_BITS = 1_000_000  # of all the terms of one sum, or the factors of one product
_ROOT_BITS = 2_000  # sympy factors a number to take its root
_COUNTING_ARGUMENT = 10_000
_OTHER_ARGUMENT = 200
_PRODUCTS = 60_000  # of two terms, in one expansion
_DIVISORS = 64
_FACTORED_DEGREE = 120
_FACTORED_TERMS = 1_000
_MINOR_TERMS = 5_000
_SHORT_OPERATIONS = 16
_SHORT_NUMBER = 100

# The powers of these do not grow.
_SMALL_BASES = frozenset([sympy.S.Zero, sympy.S.One, sympy.S.NegativeOne, sympy.I, -sympy.I])

# Their cost follows the length of an argument, and not its size.
_CHEAP = (
    *(sympy.Abs, sympy.sign, sympy.floor, sympy.ceiling, sympy.frac, sympy.Mod),
    *(sympy.re, sympy.im, sympy.arg, sympy.conjugate, sympy.Heaviside, sympy.KroneckerDelta),
    *(sympy.log, sympy.atan, sympy.asin, sympy.acos, sympy.asinh, sympy.acosh, sympy.atanh),
    *(sympy.Piecewise, AppliedUndef),
)
_TRIGONOMETRIC = (sympy.sin, sympy.cos, sympy.tan, sympy.cot, sympy.sec, sympy.csc)
_EXPONENTIALS = (sympy.exp, sympy.sinh, sympy.cosh, sympy.tanh, sympy.coth)
# The second argument of each is its number of factors.
_FACTORIAL_POWERS = (sympy.binomial, sympy.rf, sympy.ff)
# At a whole number n, each takes about n multiplications.
_COUNTING = (
    *(sympy.factorial, sympy.factorial2, sympy.gamma, sympy.binomial, sympy.catalan),
    *(sympy.rf, sympy.ff, sympy.fibonacci, sympy.lucas, sympy.harmonic),
    *(sympy.totient, sympy.mobius, sympy.primepi),
)


def bits_in(value: Expression) -> int:
    """Estimate the length of the numbers in an expression, once it is multiplied out."""
    if value.is_Rational:
        return int(max(abs(value.p), value.q).bit_length())
    if value.is_Symbol:
        return 0
    if value.is_Pow and value.exp.is_Rational:
        return bits_in(value.base) * int(abs(value.exp.p) // value.exp.q + 1)
    return 1 + sum(map(bits_in, value.args))


def _size(number: Expression) -> int:
    """Return a whole number that is about as large as this one, or larger."""
    if number.is_Rational:
        return int(max(abs(number.p), number.q))
    ball = ball_of(number)
    if ball is None or not ball.is_finite():
        return 1 << min(bits_in(number), _ROOT_BITS)
    return math.ceil(min(float(ball.abs_upper()), 1e300))


def _check(size: int, most: int) -> None:
    if size > most:
        raise OutOfReach


def check_power(base: Expression, exponent: Expression) -> None:
    """Refuse base**exponent if it is too long."""
    if not is_number(exponent):
        return
    if exponent.is_Rational and base in _SMALL_BASES:
        return
    _check(bits_in(base) * _size(exponent), _POWER_BITS)
    if not exponent.is_Integer:
        _check(bits_in(base), _ROOT_BITS)


def check_call(function: type[Expression], arguments: Sequence[Expression]) -> None:
    """Refuse function(*arguments) if sympy would take long over it."""
    if function is sympy.Add or function is sympy.Mul:
        _check(sum(map(bits_in, arguments)), _OPERAND_BITS)
    elif function is sympy.Pow:
        check_power(*arguments)
    elif issubclass(function, sympy.Function) and not issubclass(function, _CHEAP):
        _check_special_function(function, arguments)


def _check_special_function(function: type[Expression], arguments: Sequence[Expression]) -> None:
    numbers = [x for x in arguments if isinstance(x, sympy.Expr) and is_number(x)]
    if function in _TRIGONOMETRIC:
        for number in numbers:
            _check(bits_in(number), _ROOT_BITS)
            if not number.is_Rational:
                check_power(sympy.E, number.coeff(sympy.I))  # sin(i x) grows as exp(x)
    elif function in _EXPONENTIALS:
        for number in numbers:
            check_power(sympy.E, number)
    elif function in _FACTORIAL_POWERS and _is_few(arguments[1]):
        check_power(*arguments)
    elif function in _COUNTING and all(x.is_Integer for x in arguments):
        _check(max(map(_size, numbers)), _COUNTING_ARGUMENT)
        if function is sympy.harmonic:
            _check(math.prod(map(_size, numbers)), 2 * _COUNTING_ARGUMENT)
        if function is sympy.fibonacci and len(arguments) > 1:  # a polynomial
            _check(_size(arguments[0]), _OTHER_ARGUMENT)
    else:
        _check(max(map(_size, numbers), default=0), _OTHER_ARGUMENT)


def _is_few(count: Expression) -> bool:
    return bool(count.is_Integer and abs(count) <= _OTHER_ARGUMENT)


class _PolynomialSize(NamedTuple):
    """Bounds on a polynomial. Whatever is no sum, product or power counts as a variable."""

    terms: int
    degree: int
    variables: frozenset[Expression]


def _count_monomials(degree: int, variables: int) -> int:
    return math.comb(degree + variables, degree)


def _collect(terms: int, degree: int, variables: frozenset[Expression]) -> _PolynomialSize:
    """Return the size of a polynomial once its like terms are collected."""
    return _PolynomialSize(min(terms, _count_monomials(degree, len(variables))), degree, variables)


class _ExpansionMeter:
    """Follows sympy.expand, and counts the products of terms that it would form."""

    def __init__(self) -> None:
        self._products = 0
        self._sizes: dict[Expression, _PolynomialSize] = {}
        self.degree = 0  # the highest of any part

    def measure(self, value: Expression) -> _PolynomialSize:
        if value not in self._sizes:
            size = self._measure_new(value)
            self.degree = max(self.degree, size.degree)
            self._sizes[value] = size
        return self._sizes[value]

    def _count(self, products: int) -> None:
        self._products += products
        _check(self._products, _PRODUCTS)

    def _measure_new(self, value: Expression) -> _PolynomialSize:
        if value.is_Rational:
            return _PolynomialSize(1, 0, frozenset())
        parts = [self.measure(argument) for argument in value.args]
        if value.is_Add:
            terms = sum(part.terms for part in parts)
            degree = max(part.degree for part in parts)
            variables = frozenset[Expression]().union(*(part.variables for part in parts))
            return _collect(terms, degree, variables)
        if value.is_Mul:
            return self._measure_product(parts)
        if value.is_Pow or isinstance(value, sympy.exp):
            return self._measure_power(value)
        if value.is_Function and is_number(value):
            check_call(value.func, value.args)
        return _PolynomialSize(1, 1, frozenset([value]))

    def _measure_product(self, factors: list[_PolynomialSize]) -> _PolynomialSize:
        product = factors[0]
        for factor in factors[1:]:
            terms = product.terms * factor.terms
            self._count(terms)
            degree = product.degree + factor.degree
            product = _collect(terms, degree, product.variables | factor.variables)
        return product

    def _measure_power(self, value: Expression) -> _PolynomialSize:
        """b**(2x + 3) becomes (b**x)**2 times b**3 multiplied out."""
        base, exponent = value.as_base_exp()
        constant, rest = sympy.expand(exponent).as_coeff_Add()
        if not constant.is_Rational:
            raise OutOfReach
        check_power(base, constant)
        power = abs(constant.p) // constant.q
        inner = self.measure(base)
        terms = 1
        if inner.terms > 1:
            _check(power, _PRODUCTS)
            terms = math.comb(power + inner.terms - 1, power)
            self._count(terms)
        if exponent.is_Integer:
            return _collect(terms, inner.degree * power, inner.variables)
        multiples = [term.as_coeff_Mul(rational=True)[0] for term in sympy.Add.make_args(rest)]
        degree = inner.degree * power + max(1, *(abs(x.p) for x in multiples))
        return _collect(terms, degree, inner.variables | {value})


# The next three checks do nothing outside `within`: the library's own proofs must not give up.


def check_expansion(value: Expression) -> None:
    """Refuse an expression that is too large to multiply out."""
    if is_bounded():
        check_time()
        _ExpansionMeter().measure(value)


def check_divisors(value: Expression) -> None:
    """Refuse an expression that has too many divisors to bring over one denominator."""
    if is_bounded():
        powers = value.atoms(sympy.Pow)
        divisors = {power.base for power in powers if power.base.is_Add and power.exp.is_negative}
        _check(len(divisors), _DIVISORS)


def check_factoring(value: Expression) -> None:
    """Refuse an expression that is too large to factor, cancel or find the roots of."""
    if not is_bounded():
        return
    check_expansion(value)
    check_divisors(value)
    meter = _ExpansionMeter()
    for side in value.as_numer_denom():
        _check(meter.measure(side).terms, _FACTORED_TERMS)
    _check(meter.degree, _FACTORED_DEGREE)


def check_elimination(matrix: sympy.Matrix) -> None:
    """Refuse a matrix of polynomials whose minors may have too many terms."""
    meter = _ExpansionMeter()
    degree = 0
    variables: set[Expression] = set()
    for column in range(matrix.cols):
        sizes = [meter.measure(entry) for entry in matrix.col(column)]
        degree += max(size.degree for size in sizes)
        variables.update(*(size.variables for size in sizes))
    _check(_count_monomials(degree, len(variables)), _MINOR_TERMS)


def is_short(value: Expression) -> bool:
    """Tell whether sympy's own sums, integrals and limits may be tried on an expression."""
    if sympy.count_ops(value) > _SHORT_OPERATIONS:
        return False
    powers = value.atoms(sympy.Pow)
    exponentials = {power for power in powers if power.exp.free_symbols}
    functions = value.atoms(sympy.Function) | exponentials
    is_elementary = all(x.is_Pow or isinstance(x, sympy.exp | sympy.Abs) for x in functions)
    if isinstance(value, sympy.Integral | sympy.Limit) and is_elementary and len(functions) <= 1:
        # A large number costs only as a degree, or as the ratio of two functions' arguments.
        numbers = {power.exp for power in powers if power.exp.is_Rational}
    else:
        numbers = value.atoms(sympy.Rational)
    return all(_size(number) <= _SHORT_NUMBER for number in numbers)
