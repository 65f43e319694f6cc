"""The Hadamard product of two linear recurrences, and the sum of its terms.

The sequence a(n) * b(n) obeys a linear recurrence too. Its rates are the products of theirs, so its
order is at most the product of their orders, and twice as many terms determine it.
"""

import math

from flint import fmpz_mat, fmpz_poly
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import to_mpq
from exactdice.arith.pade import rational_function
from exactdice.arith.recurrence import Recurrence

_SUBJECT = "the product of the waits"


def product(a: Recurrence, b: Recurrence) -> Recurrence:
    """Return the sequence a(n) * b(n). The rates of both must be at most 1 in size."""
    order = _order_of_product(a, b)
    limits.ORDER.check(order, _SUBJECT, limits.USE_CERTIFIED)
    count = 2 * (order + max(a.delay, b.delay) + 1)
    terms = [int(x * y) for x, y in zip(a.series(count), b.series(count), strict=True)]
    ratio = a.ratio * b.ratio
    return Recurrence(*rational_function(terms, ratio), a.scale * b.scale, ratio)


def _order_of_product(a: Recurrence, b: Recurrence) -> int:
    """Return a bound on it. Where each links only terms that are a period apart, it is lower.

    Then take the terms of one class modulo both periods. There, the order of each sequence is at
    most its whole order over its period.
    """
    if a.order == 0 or b.order == 0:
        return 0
    return math.lcm(a.period, b.period) * (a.order // a.period) * (b.order // b.period)


def inner_product(a: Recurrence, b: Recurrence) -> mpq:
    """Return the sum of a(n) * b(n), for rates whose products are all below 1 in size.

    With A = P/Q and B = R/S, it is the constant term of A(z) * B(1/z). Let S~ and R~ be S and R
    backwards. That function is U/Q + V/S~ with deg V < deg S~, where the second part has only
    negative powers of z. So the sum is U(0)/Q(0), and U and V solve one linear system.
    """
    p, q = a.polynomials()
    r, s = b.polynomials()
    if not p or not r:
        return mpq(0)
    degree = max(r.degree(), s.degree())
    r_backwards = _backwards(r, degree)
    s_backwards = _backwards(s, degree)
    size = degree + max(p.degree() + 1, q.degree())
    limits.DENSE.check(3 * size, _SUBJECT, limits.USE_CERTIFIED)
    digits = limits.digits_in_bits(size * max(q.height_bits(), s.height_bits()))
    limits.STEPS.check(limits.steps(size**2, digits) * 20, _SUBJECT, limits.USE_CERTIFIED)
    columns = [s_backwards.left_shift(k) for k in range(size - degree)]
    columns += [q.left_shift(k) for k in range(degree)]
    rows = []
    for i in range(size):
        rows.append([column[i] for column in columns])
    right = p * r_backwards
    solution = fmpz_mat(rows).solve(fmpz_mat([[right[i]] for i in range(size)]))
    return to_mpq(solution[0, 0]) / int(q[0])


def _backwards(polynomial: fmpz_poly, degree: int) -> fmpz_poly:
    """Return z**degree * polynomial(1/z)."""
    return fmpz_poly(polynomial.coeffs()[::-1]).left_shift(degree - polynomial.degree())
