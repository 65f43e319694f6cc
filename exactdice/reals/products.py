"""Products, quotients and rational powers of forms.

Short sums are multiplied out, so that equal terms can cancel. A long sum, or one that is a divisor
or stands under a root, is kept whole as one atom, a group.

The rule (ab)**r = a**r * b**r holds for a fractional r only if a and b are positive. So a base is
split into factors only where each of them is proved positive.
"""

from collections.abc import Iterable, Iterator

import gmpy2
from gmpy2 import mpq, mpz

from exactdice.arith.types import Integer
from exactdice.errors import DiceError, LooseBounds, UndecidedError
from exactdice.reals.balls import enclose
from exactdice.reals.decide import likely_sign, sign, simplified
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

# These shape the normal form, and so decide which ties are seen. They are no mere tuning.
_EXPANDED_TERMS = 64
_EXPANDED_BITS = 2**14
_EXPANDED_POWER = 16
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
    for base, count in _powers_in(value.numerator):
        yield Atom("integer", base), mpq(count)
    for base, count in _powers_in(value.denominator):
        yield Atom("integer", base), mpq(-count)


def _powers_in(rest: mpz) -> Iterator[tuple[mpz, int]]:
    for prime in _SMALL_PRIMES:
        if rest % prime == 0:
            rest, count = gmpy2.remove(rest, prime)
            yield mpz(prime), count
        if rest == 1:
            return
    count = 1
    while rest.bit_length() < _ROOT_SEARCH_BITS and gmpy2.is_power(rest):
        for index in range(2, rest.bit_length()):
            root, is_exact = gmpy2.iroot(rest, index)
            if is_exact:
                rest = root
                count *= index
                break
    yield rest, count


def grouped(form: Form) -> tuple[mpq, list[Factor]]:
    """Return the nonzero form as one term: a coefficient and its factors.

    A sum becomes a group whose largest coefficient has size 1, so its multiples cancel.
    """
    if len(form.terms) == 1:
        [(monomial, c)] = form.terms.items()
        return c, list(monomial)
    content = likely_sign(form) * max(abs(c) for c in form.terms.values())
    return content, [(Atom("group", form.scaled(1 / content)), mpq(1))]


def positive_factors(form: Form) -> list[Factor]:
    """Return powers of positive atoms whose product is the positive form."""
    c, factors = grouped(form)
    if c > 0 and all(_is_plainly_positive(atom) for atom, _ in factors):
        return [*integer_factors(c), *factors]
    return [(Atom("group", form), mpq(1))]


def _is_plainly_positive(atom: Atom) -> bool:
    form = product(mpq(1), [(atom, mpq(1))])
    return bool(enclose(form, 64) > 0)


def multiply(left: Form, right: Form) -> Form:
    """Return the product. Short sums are multiplied out, unless one cancels a group."""
    if left.is_rational:
        return right.scaled(left.constant)
    if right.is_rational:
        return left.scaled(right.constant)
    if _is_short(left, right) and not _cancels(left, right) and not _cancels(right, left):
        return total(_term_products(left, right))
    a, left_factors = grouped(left)
    b, right_factors = grouped(right)
    return product(a * b, left_factors + right_factors)


def _term_products(left: Form, right: Form) -> Iterator[Form]:
    for first, a in left.terms.items():
        for second, b in right.terms.items():
            yield product(a * b, [*first, *second])


def _is_short(left: Form, right: Form) -> bool:
    """Tell whether the product stays short when it is multiplied out."""
    if len(left.terms) == 1 or len(right.terms) == 1:
        return True
    bits = max(map(height, left.terms.values())) + max(map(height, right.terms.values()))
    return len(left.terms) * len(right.terms) <= _EXPANDED_TERMS and bits <= _EXPANDED_BITS


def _cancels(term: Form, other: Form) -> bool:
    """Tell whether the first is one term, which has the second as a group among its factors."""
    if len(term.terms) > 1 or len(other.terms) == 1:
        return False
    groups = {atom for atom, _ in term.factors() if atom.name == "group"}
    if not groups:
        return False
    _, [(group, _)] = grouped(other)
    return group in groups


def divide(dividend: Form, divisor: Form) -> Form:
    """Return the quotient."""
    return multiply(dividend, rational_power(divisor, mpq(-1)))


def rational_power(base: Form, exponent: mpq) -> Form:
    """Return base**exponent, where that is a real number. 0**0 is 1, as in Python."""
    if exponent == 0:
        return ONE
    base = simplified(base)
    if exponent.denominator > 1:
        return _fractional_power(base, exponent)
    # With a positive exponent any base will do, so its sign may stay unknown.
    if exponent < 0 and checked_sign(base, "a divisor") == 0:
        raise DivisionByZero("division by zero")
    if base == ZERO:
        return ZERO
    return _whole_power(base, exponent.numerator)


def _fractional_power(base: Form, exponent: mpq) -> Form:
    base_sign = checked_sign(base, "the number under a root")
    if base_sign < 0:
        raise DiceError(
            "a negative number has no real square root or fractional power; "
            "for a cube root, use cbrt"
        )
    if base_sign == 0:
        if exponent < 0:
            raise DivisionByZero("division by zero")
        return ZERO
    return product(mpq(1), _raised(positive_factors(base), exponent))


def _whole_power(base: Form, exponent: mpz) -> Form:
    if len(base.terms) > 1 and 1 < exponent <= _EXPANDED_POWER:
        half = rational_power(base, mpq(exponent // 2))
        square = multiply(half, half)
        if exponent % 2 == 0:
            return square
        return multiply(square, base)
    c, factors = grouped(base)
    if abs(c) == 1:
        c **= int(exponent % 2)
    elif abs(exponent) == 1 or is_foldable(max(abs(c.numerator), c.denominator), exponent):
        c **= int(exponent)
    else:  # the coefficient's power is too long to write out, so only its sign stays
        factors = [*factors, *integer_factors(abs(c))]
        if c < 0 and exponent % 2 == 1:
            c = mpq(-1)
        else:
            c = mpq(1)
    return product(c, _raised(factors, exponent))


def _raised(factors: Iterable[Factor], exponent: Integer | mpq) -> list[Factor]:
    return [(atom, own * exponent) for atom, own in factors]


def times_power(form: Form, base: int, exponent: Integer) -> Form:
    """Return form * base**exponent. Powers that are too long to write out still cancel."""
    if not form.terms:
        return form
    scale = _raised(integer_factors(mpq(base)), exponent)
    return total(product(c, [*monomial, *scale]) for monomial, c in form.terms.items())


def sqrt(form: Form) -> Form:
    """Return the square root."""
    return rational_power(form, mpq(1, 2))
