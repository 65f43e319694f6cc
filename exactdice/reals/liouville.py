"""Liouville's inequality: how near to zero an algebraic form can come without being zero.

A nonzero number of degree at most D and absolute height at most 2**h is at least 2**(-D*h) in size.
This is a root separation bound, and both D and h are read off the form:

    h(xy) <= h(x) + h(y)
    h(x**r) = |r| h(x)
    h(a sum of k terms) <= the sum of their h, plus log2(k)

A root of index q multiplies the degree by at most q. Cosines of multiples of pi/q lie in one field
of degree at most q. Twice such a cosine is an algebraic integer with no conjugate above 2, so the
cosine's h is at most 2. A root of a polynomial of degree d has d*h at most the logarithm of the sum
of the coefficients' sizes.
"""

import math

from gmpy2 import mpq, mpz

from exactdice.reals.forms import Atom, Form, height


def gap(form: Form) -> int | None:
    """Return g such that the form is 0 or at least 2**-g in size; None if it is not algebraic."""
    if not form.is_algebraic:
        return None
    heights: dict[Atom, mpq] = {}
    indices: dict[Atom, int] = {}  # every power of the atom is a power of its root of this index

    def measure(part: Form) -> mpq:
        """Return a bound on the part's h, and note the roots that it takes."""
        bound = mpq(len(part.terms).bit_length() + sum(map(height, part.terms.values())))
        for atom, exponent in part.factors():
            bound += abs(exponent) * heights[atom]
            indices[atom] = math.lcm(indices.get(atom, 1), int(exponent.denominator))
        return bound

    cosines_degree = 1
    roots_degree = 1
    for atom in form.atoms():
        match atom.argument:
            case Form() as group:
                heights[atom] = measure(group)
            case mpz() as integer:
                heights[atom] = mpq(integer.bit_length())
            case mpq() as angle:
                heights[atom] = mpq(2)
                cosines_degree = math.lcm(cosines_degree, int(angle.denominator))
            case (tuple() as coefficients, _):
                own_degree = len(coefficients) - 1
                length = sum(abs(c) for c in coefficients)
                heights[atom] = mpq(length.bit_length(), own_degree)
                roots_degree *= own_degree
    height_bound = int(measure(form)) + 1
    degree = cosines_degree * roots_degree * math.prod(indices.values())
    return degree * height_bound
