"""Products of two linear recurrences, term by term, and the sum of those products."""

from flint import fmpz_mat, fmpz_poly
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import to_mpq
from exactdice.arith.pade import rational_function
from exactdice.arith.recurrence import Recurrence

_SUBJECT = "the product of the waits"


def product(a: Recurrence, b: Recurrence) -> Recurrence:
    """Return the sequence a(n) * b(n). Its rates are products of theirs, which are at most 1."""
    order = a.order * b.order
    limits.ORDER.check(order, _SUBJECT, limits.USE_CERTIFIED)
    count = 2 * (order + max(a.delay, b.delay) + 1)
    terms = [int(x * y) for x, y in zip(a.series(count), b.series(count), strict=True)]
    ratio = a.ratio * b.ratio
    return Recurrence(*rational_function(terms, ratio), a.scale * b.scale, ratio)


def inner_product(a: Recurrence, b: Recurrence) -> mpq:
    """Return the sum of a(n) * b(n), for rates whose products are all below 1 in size.

    With A = P/Q and B = R/S, it is the constant term of A(z) * B(1/z). Let S~ and R~ be S and R
    backwards. That function is U/Q + V/S~ with deg V < deg S~, where the second part has only
    negative powers of z. So the sum is U(0)/Q(0), and U and V solve one linear system.
    """
    (p, q), (r, s) = a.polynomials(), b.polynomials()
    if not p or not r:
        return mpq(0)
    degree = max(r.degree(), s.degree())
    top, bottom = (fmpz_poly(f.coeffs()[::-1]).left_shift(degree - f.degree()) for f in (r, s))
    size = degree + max(p.degree() + 1, q.degree())
    limits.DENSE.check(3 * size, _SUBJECT, limits.USE_CERTIFIED)
    digits = size * max(q.height_bits(), s.height_bits()) * 3 // 10
    limits.STEPS.check(limits.steps(size**2, digits) * 20, _SUBJECT, limits.USE_CERTIFIED)
    columns = [bottom.left_shift(k) for k in range(size - degree)]
    columns += [q.left_shift(k) for k in range(degree)]
    matrix = fmpz_mat([[column[i] for column in columns] for i in range(size)])
    right = p * top
    solution = matrix.solve(fmpz_mat([[right[i]] for i in range(size)]))
    return to_mpq(solution[0, 0]) / int(q[0])
