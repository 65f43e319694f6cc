"""Estimate a piece of sympy's work before it starts, and raise OutOfReach if it is too large.

sympy works out 2**(2**60) or (x + y + z)**1000 as soon as it is asked, and cannot be stopped.
The estimates only choose what is tried, so a rough one never makes a verdict wrong.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import sympy
from sympy.core.function import AppliedUndef

from exactdice.arith.types import Exact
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

_SMALL_POWERS = frozenset(map(sympy.S, (0, 1, -1, sympy.I, -sympy.I)))

# Their cost follows the length of an argument, and not its size.
_CHEAP = (
    *(sympy.Abs, sympy.sign, sympy.floor, sympy.ceiling, sympy.frac, sympy.Mod),
    *(sympy.re, sympy.im, sympy.arg, sympy.conjugate, sympy.Heaviside, sympy.KroneckerDelta),
    *(sympy.log, sympy.atan, sympy.asin, sympy.acos, sympy.asinh, sympy.acosh, sympy.atanh),
    *(sympy.Piecewise, AppliedUndef),
)
_WAVES = (sympy.sin, sympy.cos, sympy.tan, sympy.cot, sympy.sec, sympy.csc)
_EXPONENTIALS = (sympy.exp, sympy.sinh, sympy.cosh, sympy.tanh, sympy.coth)
# At a whole number n, each takes about n multiplications.
_COUNTING = (
    *(sympy.factorial, sympy.factorial2, sympy.gamma, sympy.binomial, sympy.catalan),
    *(sympy.rf, sympy.ff, sympy.fibonacci, sympy.lucas, sympy.harmonic),
    *(sympy.totient, sympy.mobius, sympy.primepi),
)


def bits_in(value: Exact) -> int:
    """Estimate the length of the numbers in an expression, once it is multiplied out."""
    if value.is_Rational:
        return int(max(abs(value.p), value.q).bit_length())
    if value.is_Symbol:
        return 0
    if value.is_Pow and value.exp.is_Rational:
        return bits_in(value.base) * int(abs(value.exp.p) // value.exp.q + 1)
    return 1 + sum(map(bits_in, value.args))


def _size(number: Exact) -> int:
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


def check_power(base: Exact, exponent: Exact) -> None:
    """Refuse base**exponent if it is too long."""
    if not is_number(exponent):
        return
    if exponent.is_Rational and base in _SMALL_POWERS:
        return
    _check(bits_in(base) * _size(exponent), _POWER_BITS)
    if not exponent.is_Integer:
        _check(bits_in(base), _ROOT_BITS)


def check_call(function: Exact, arguments: Sequence[Exact]) -> None:
    """Refuse function(*arguments) if sympy would take long over it."""
    if function is sympy.Add or function is sympy.Mul:
        _check(sum(map(bits_in, arguments)), _OPERAND_BITS)
        return
    if function is sympy.Pow:
        check_power(*arguments)
        return
    if not issubclass(function, sympy.Function) or issubclass(function, _CHEAP):
        return
    numbers = [x for x in arguments if isinstance(x, sympy.Expr) and is_number(x)]
    if function in _WAVES:
        for number in numbers:
            _check(bits_in(number), _ROOT_BITS)
            if not number.is_Rational:
                check_power(sympy.E, number.coeff(sympy.I))
    elif function in _EXPONENTIALS:
        for number in numbers:
            check_power(sympy.E, number)
    elif function in (sympy.binomial, sympy.rf, sympy.ff) and _is_few(arguments[1]):
        check_power(*arguments)
    elif function in _COUNTING and all(x.is_Integer for x in arguments):
        _check(max(map(_size, numbers)), _COUNTING_ARGUMENT)
        if function is sympy.harmonic:
            _check(math.prod(map(_size, numbers)), 2 * _COUNTING_ARGUMENT)
        if function is sympy.fibonacci and len(arguments) > 1:  # a polynomial
            _check(_size(arguments[0]), _OTHER_ARGUMENT)
    else:
        _check(max(map(_size, numbers), default=0), _OTHER_ARGUMENT)


def _is_few(count: Exact) -> bool:
    return bool(count.is_Integer and abs(count) <= _OTHER_ARGUMENT)


class _Shape(NamedTuple):
    """Bounds on a polynomial. Whatever is no sum, product or power counts as a variable."""

    terms: int
    degree: int
    variables: frozenset[Exact]


def _shape(terms: int, degree: int, variables: frozenset[Exact]) -> _Shape:
    """Allow for like terms: there are only so many monomials of a degree."""
    return _Shape(min(terms, math.comb(degree + len(variables), degree)), degree, variables)


class _Expansion:
    """Follows sympy.expand, and counts the products of terms that it would form."""

    def __init__(self) -> None:
        self._products = 0
        self._shapes: dict[Exact, _Shape] = {}
        self.degree = 0  # the highest of any part

    def __call__(self, value: Exact) -> _Shape:
        if value not in self._shapes:
            shape = self._measured(value)
            self.degree = max(self.degree, shape.degree)
            self._shapes[value] = shape
        return self._shapes[value]

    def _count(self, products: int) -> None:
        self._products += products
        _check(self._products, _PRODUCTS)

    def _measured(self, value: Exact) -> _Shape:
        if value.is_Rational:
            return _Shape(1, 0, frozenset())
        parts = [self(argument) for argument in value.args]
        if value.is_Add:
            variables = frozenset().union(*(part.variables for part in parts))
            return _shape(sum(x.terms for x in parts), max(x.degree for x in parts), variables)
        if value.is_Mul:
            product = parts[0]
            for part in parts[1:]:
                terms = product.terms * part.terms
                self._count(terms)
                product = _shape(
                    terms, product.degree + part.degree, product.variables | part.variables
                )
            return product
        if value.is_Pow or isinstance(value, sympy.exp):
            return self._power(value)
        if value.is_Function and is_number(value):
            check_call(value.func, value.args)
        return _Shape(1, 1, frozenset([value]))

    def _power(self, value: Exact) -> _Shape:
        """b**(2x + 3) becomes (b**x)**2 times b**3 multiplied out."""
        base, exponent = value.as_base_exp()
        constant, rest = sympy.expand(exponent).as_coeff_Add()
        if not constant.is_Rational:
            raise OutOfReach
        check_power(base, constant)
        power = abs(constant.p) // constant.q
        inner = self(base)
        terms = 1
        if inner.terms > 1:
            _check(power, _PRODUCTS)
            terms = math.comb(power + inner.terms - 1, power)
            self._count(terms)
        if exponent.is_Integer:
            return _shape(terms, inner.degree * power, inner.variables)
        multiples = [term.as_coeff_Mul(rational=True)[0] for term in sympy.Add.make_args(rest)]
        degree = inner.degree * power + max(1, *(abs(x.p) for x in multiples))
        return _shape(terms, degree, inner.variables | {value})


# The checks below do nothing outside `within`: the library's own proofs must not give up.


def check_expansion(value: Exact) -> None:
    """Refuse an expression that is too large to multiply out."""
    if is_bounded():
        check_time()
        _Expansion()(value)


def check_divisors(value: Exact) -> None:
    """Refuse an expression that has too many divisors to bring over one denominator."""
    if is_bounded():
        powers = value.atoms(sympy.Pow)
        _check(len({x.base for x in powers if x.base.is_Add and x.exp.is_negative}), _DIVISORS)


def check_factoring(value: Exact) -> None:
    """Refuse an expression that is too large to factor, cancel or find the roots of."""
    if not is_bounded():
        return
    check_expansion(value)
    check_divisors(value)
    expansion = _Expansion()
    for side in value.as_numer_denom():
        _check(expansion(side).terms, _FACTORED_TERMS)
    _check(expansion.degree, _FACTORED_DEGREE)


def check_elimination(matrix: Exact) -> None:
    """Refuse a matrix of polynomials whose minors may have too many terms."""
    expansion = _Expansion()
    degree = 0
    variables: set[Exact] = set()
    for column in range(matrix.cols):
        shapes = [expansion(entry) for entry in matrix.col(column)]
        degree += max(shape.degree for shape in shapes)
        variables.update(*(shape.variables for shape in shapes))
    _check(math.comb(degree + len(variables), degree), _MINOR_TERMS)


def is_short(value: Exact) -> bool:
    """Tell whether sympy's own sums, integrals and limits may be tried on an expression."""
    if sympy.count_ops(value) > _SHORT_OPERATIONS:
        return False
    numbers = value.atoms(sympy.Rational)
    functions = value.atoms(sympy.Function) | {
        x for x in value.atoms(sympy.Pow) if x.exp.free_symbols
    }
    is_elementary = all(x.is_Pow or isinstance(x, (sympy.exp, sympy.Abs)) for x in functions)
    if isinstance(value, sympy.Integral | sympy.Limit) and is_elementary and len(functions) <= 1:
        # A large number costs only as a degree, or as the ratio of two functions' arguments.
        numbers = {power.exp for power in value.atoms(sympy.Pow) if power.exp.is_Rational}
    return all(_size(number) <= _SHORT_NUMBER for number in numbers)
