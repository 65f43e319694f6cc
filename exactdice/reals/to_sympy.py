"""Write a form as a sympy expression."""

import sympy
from gmpy2 import mpq, mpz

from exactdice.arith.convert import to_sympy
from exactdice.arith.types import Expression
from exactdice.errors import DiceError
from exactdice.reals.forms import Atom, Computed, Form

_CONSTANTS = {"pi": sympy.pi, "euler": sympy.EulerGamma, "catalan": sympy.Catalan}


def as_expression(form: Form) -> Expression:
    """Return the form exactly."""
    known: dict[Atom, Expression] = {}
    for atom in form.atoms():
        known[atom] = _atom_expression(atom, known)
    return _sum_expression(form, known)


def _sum_expression(form: Form, known: dict[Atom, Expression]) -> Expression:
    terms = []
    for monomial, c in form.terms.items():
        powers = [known[atom] ** to_sympy(exponent) for atom, exponent in monomial]
        terms.append(sympy.Mul(to_sympy(c), *powers))
    return sympy.Add(*terms)


def _atom_expression(atom: Atom, known: dict[Atom, Expression]) -> Expression:
    argument = atom.argument
    if argument is None:
        return _CONSTANTS[atom.name]
    if isinstance(argument, Form):
        return _applied(atom.name, _sum_expression(argument, known))
    if isinstance(argument, Computed):
        raise DiceError("this Real is known by its digits alone, so it has no formula")
    if isinstance(argument, mpz):
        return to_sympy(argument)
    if isinstance(argument, mpq):
        return _applied("cos", sympy.pi * to_sympy(argument))
    coefficients, index = argument
    polynomial = sympy.Poly(coefficients[::-1], sympy.Symbol("x"))
    root: Expression = sympy.CRootOf(polynomial, index)
    return root


def _applied(name: str, argument: Expression) -> Expression:
    if name == "group":
        return argument
    if name == "zeta_tail":
        return _applied("zeta", argument) - 1
    value: Expression = getattr(sympy, name)(argument)
    return value
