"""Products, quotients and rational powers of forms."""

import math
from collections.abc import Iterator

import gmpy2
from gmpy2 import mpq, mpz

from exactdice.errors import DiceError, LooseBounds, UndecidedError
from exactdice.reals.balls import enclose
from exactdice.reals.decide import leans_negative, settled, sign
from exactdice.reals.forms import (
    ONE,
    ZERO,
    Atom,
    Factor,
    Form,
    height,
    is_foldable,
    product,
    total,
)

_EXPANDED_TERMS = 64
_EXPANDED_BITS = 2**14
_SMALL_PRIMES = [p for p in range(2, 1000) if gmpy2.is_prime(p)]
_ROOT_SEARCH_BITS = 2**14


class DivisionByZero(DiceError):
    """A divisor is exactly 0."""


def checked_sign(form: Form, role: str) -> int:
    """Return the sign of a number on which an operation's meaning depends."""
    try:
        return sign(form)
    except LooseBounds:
        raise LooseBounds(f"the bounds on {role} do not close in enough to tell its sign") from None
    except UndecidedError:
        raise UndecidedError(f"{role} is zero, or too near zero to tell its sign") from None


def integer_factors(value: mpq) -> Iterator[Factor]:
    """Yield powers of integers whose product is the positive rational.

    Small primes are split off and the rest is written as a perfect power if it is one. A missed
    factor costs only a simplification.
    """
    for rest, side in ((value.numerator, 1), (value.denominator, -1)):
        for prime in _SMALL_PRIMES:
            if rest % prime == 0:
                rest, count = gmpy2.remove(rest, prime)
                yield Atom("integer", mpz(prime)), mpq(side * count)
            if rest == 1:
                break
        else:
            count = 1
            while rest.bit_length() < _ROOT_SEARCH_BITS and gmpy2.is_power(rest):
                index = next(k for k in range(2, rest.bit_length()) if gmpy2.iroot(rest, k)[1])
                rest, count = gmpy2.iroot(rest, index)[0], count * index
            yield Atom("integer", rest), mpq(side * count)


def grouped(form: Form) -> tuple[mpq, list[Factor]]:
    """Return the nonzero form as one term: a coefficient and its factors.

    A sum becomes a group whose largest coefficient has size 1, so its multiples cancel.
    """
    if len(form.terms) == 1:
        [(monomial, c)] = form.terms.items()
        return c, list(monomial)
    content = max(map(abs, form.terms.values())) * (-1 if leans_negative(form) else 1)
    return content, [(Atom("group", form.scaled(1 / content)), mpq(1))]


def positive_factors(form: Form) -> list[Factor]:
    """Return powers of positive atoms whose product is the positive form."""
    c, factors = grouped(form)
    if c > 0 and all(enclose(product(mpq(1), [(atom, mpq(1))]), 64) > 0 for atom, _ in factors):
        return [*integer_factors(c), *factors]
    return [(Atom("group", form), mpq(1))]


def multiply(left: Form, right: Form) -> Form:
    """Return the product. Short sums are multiplied out, unless one cancels a group."""
    for one, other in ((left, right), (right, left)):
        if one.is_rational:
            return other.scaled(one.constant)
    if _is_short(left, right) and not _cancels(left, right) and not _cancels(right, left):
        return total(
            product(a * b, [*first, *second])
            for first, a in left.terms.items()
            for second, b in right.terms.items()
        )
    (a, first), (b, second) = grouped(left), grouped(right)
    return product(a * b, first + second)


def _is_short(left: Form, right: Form) -> bool:
    counts = len(left.terms), len(right.terms)
    bits = sum(max(map(height, form.terms.values())) for form in (left, right))
    return min(counts) == 1 or (math.prod(counts) <= _EXPANDED_TERMS and bits <= _EXPANDED_BITS)


def _cancels(term: Form, other: Form) -> bool:
    if len(term.terms) > 1 or len(other.terms) == 1:
        return False
    groups = {atom for atom, _ in term.factors() if atom.name == "group"}
    return bool(groups) and grouped(other)[1][0][0] in groups


def divide(top: Form, bottom: Form) -> Form:
    """Return the quotient."""
    return multiply(top, rational_power(bottom, mpq(-1)))


def rational_power(base: Form, exponent: mpq) -> Form:
    """Return base**exponent, where that is a real number. 0**0 is 1, as in Python."""
    if not exponent:
        return ONE
    base = settled(base)
    is_whole = exponent.denominator == 1
    if is_whole and exponent > 0:
        side = 1 if base.terms else 0  # any base will do, so its sign may stay unknown
    else:
        side = checked_sign(base, "a divisor" if is_whole else "the number under a root")
    if not side:
        if exponent < 0:
            raise DivisionByZero("division by zero")
        return ZERO
    if not is_whole:
        if side < 0:
            raise DiceError(
                "a negative number has no real square root or fractional power; "
                "for a cube root, use cbrt"
            )
        return product(mpq(1), [(atom, e * exponent) for atom, e in positive_factors(base)])
    if len(base.terms) > 1 and 1 < exponent <= _EXPANDED_TERMS // 4:
        half = rational_power(base, mpq(exponent // 2))
        return multiply(multiply(half, half), base if exponent % 2 else ONE)
    c, factors = grouped(base)
    if abs(exponent) == 1 or is_foldable(max(abs(c.numerator), c.denominator), exponent.numerator):
        c = c ** int(exponent % 2) if abs(c) == 1 else c ** int(exponent)
    else:
        factors, c = [*factors, *integer_factors(abs(c))], mpq(-1 if c < 0 and exponent % 2 else 1)
    return product(c, [(atom, e * exponent) for atom, e in factors])


def times_power(form: Form, base: int, exponent: int) -> Form:
    """Return form * base**exponent. Powers that are too long to write out still cancel."""
    if not form.terms:
        return form
    scale = [(atom, e * exponent) for atom, e in integer_factors(mpq(base))]
    return total(product(c, [*monomial, *scale]) for monomial, c in form.terms.items())


def sqrt(form: Form) -> Form:
    """Return the square root."""
    return rational_power(form, mpq(1, 2))
