"""Write out the computed rationals in a form, to decide what no ball can: a tie."""

from fractions import Fraction

from gmpy2 import mpq, mpz

from exactdice.errors import LimitError
from exactdice.reals.forms import Atom, Computed, Form, atomic, number, product, total
from exactdice.reals.products import multiply, rational_power
from exactdice.reals.vocabulary import FUNCTIONS


def resolved(form: Form) -> Form:
    """Return the form with each computed rational written out, where the limits allow."""
    values: dict[Atom, Form] = {}
    for atom in form.atoms():
        try:
            value = _value_of(atom, values)
        except LimitError:
            continue
        if value is not None:
            values[atom] = value
    try:
        return _substituted(form, values)
    except LimitError:
        return form


def _value_of(atom: Atom, values: dict[Atom, Form]) -> Form | None:
    """Return an atom's new form, given those of the atoms inside it; None if it stays."""
    argument = atom.argument
    if isinstance(argument, Computed) and argument.exact is not None:
        value = argument.exact(*argument.arguments)
        if isinstance(value, int | mpz | mpq | Fraction):
            return number(mpq(value))
    if not isinstance(argument, Form):
        return None
    inner = _substituted(argument, values)
    if inner == argument:
        return None
    if atom.name == "group":
        return inner
    if atom.name in FUNCTIONS:
        return FUNCTIONS[atom.name](inner)
    return atomic(atom.name, inner)


def _substituted(form: Form, values: dict[Atom, Form]) -> Form:
    terms = []
    for monomial, c in form.terms.items():
        term = product(c, [factor for factor in monomial if factor[0] not in values])
        for atom, exponent in monomial:
            if atom in values:
                term = multiply(term, _power(values[atom], exponent))
        terms.append(term)
    return total(terms)


def _power(base: Form, exponent: mpq) -> Form:
    if base.is_rational and base.constant and abs(exponent) in (1, 2):  # without factoring it
        return number(base.constant ** int(exponent))
    return rational_power(base, exponent)
