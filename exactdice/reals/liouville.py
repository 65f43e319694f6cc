"""How near to zero an algebraic form can come without being zero."""

import math

from gmpy2 import mpq

from exactdice.reals.forms import Atom, Form, height


def gap(form: Form) -> int | None:
    """Return g such that the form is 0 or at least 2**-g in size; None if it is not algebraic.

    This is Liouville's inequality: a nonzero number of degree at most D and absolute height at
    most 2**h is at least 2**(-D*h). Heights obey h(xy) <= h(x) + h(y), h(x**r) = |r| h(x), and
    h(a sum of k terms) <= the sum of their h, plus log2(k). A root of index q multiplies the
    degree by at most q. Cosines of multiples of pi/q lie in one field of degree at most q, and
    twice such a cosine is an algebraic integer with no conjugate above 2, so its h is at most 2.
    A root of a polynomial of degree d has d*h at most the logarithm of its coefficients' sum.
    """
    if not form.is_algebraic:
        return None
    heights: dict[Atom, mpq] = {}
    indices: dict[Atom, int] = {}

    def measure(part: Form) -> mpq:
        size = mpq(len(part.terms).bit_length() + sum(map(height, part.terms.values())))
        for atom, exponent in part.factors():
            size += abs(exponent) * heights[atom]
            indices[atom] = math.lcm(indices.get(atom, 1), int(exponent.denominator))
        return size

    angle = degree = 1
    for atom in form.atoms():
        if atom.name == "cos_pi":
            heights[atom], angle = mpq(2), math.lcm(angle, int(atom.argument.denominator))
        elif atom.name == "root":
            own = len(atom.argument[0]) - 1
            heights[atom] = mpq(sum(map(abs, atom.argument[0])).bit_length(), own)
            degree *= own
        elif atom.name == "integer":
            heights[atom] = mpq(atom.argument.bit_length())
        else:
            heights[atom] = measure(atom.argument)
    size = measure(form)
    return (int(size) + 1) * angle * degree * math.prod(indices.values())
